//! The main job: the binary alone, in an empty folder, certifies the reference and fails a broken server.

use std::collections::BTreeSet;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::layers::{missing_field, reworded};
use crate::support::proxy::{on_events, on_reply};
use crate::support::{Folder, REPORTS, mock, variant};

#[tokio::test]
async fn the_reference_is_certified_with_all_reports() {
    let folder = Folder::new();
    folder
        .cli("run --reference")
        .await
        .exits(0)
        .says("\ncertified: ")
        .never_says("\u{1b}");
    let report = folder.report();
    // A stall may cost a case a second attempt, and so a warning, but never a finding.
    assert_eq!(report["findings"], json!([]));
    assert_eq!(
        (&report["version"], &report["verdict"], &report["revision"]),
        (&json!(1), &json!("certified"), &json!("2026-07-31"))
    );
    assert_eq!(
        report["profiles"],
        json!({ "delivery": "certified", "groups": "certified", "messaging": "certified" })
    );
    assert_eq!(
        report["implementation"]["name"],
        "relay-conformance-reference"
    );
    let mut results = BTreeSet::from_iter(folder.column("requirements", "result"));
    results.remove("untestable");
    assert_eq!(Vec::from_iter(results), ["passed"]);
    assert!(
        REPORTS
            .iter()
            .all(|name| folder.read(name).contains("certified"))
    );
}

#[tokio::test]
async fn serve_is_certified_twice_and_guards_its_control_api() {
    let folder = Folder::new().env("RELAY_CONTROL_TOKEN", "s3cret-token");
    let mut server = folder.command("serve").spawn().unwrap();
    let line = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next_line()
        .await
        .unwrap()
        .unwrap();
    let url = line.strip_prefix("listening ").unwrap();
    for transport in ["poll", "webhook"] {
        folder
            .cli(&format!(
                "run --target {url} --profile groups --events {transport}"
            ))
            .await
            .exits(0)
            .says("\ncertified: ");
    }
    Folder::new()
        .cli(&format!("run --target {url}"))
        .await
        .exits(3)
        .says("set RELAY_CONTROL_TOKEN");
    Folder::new()
        .cli("serve --host 0.0.0.0")
        .await
        .exits(2)
        .says("RELAY_CONTROL_TOKEN");
}

#[tokio::test]
async fn a_gate_cannot_test_the_reference_or_production_by_accident() {
    let production = mock(wiremock::ResponseTemplate::new(200)).await;
    let folder = Folder::new()
        .env("RELAY_API_URL", &production.uri())
        .env("RELAY_AGENT_TOKEN", "live");
    for arguments in [
        "run",
        "run --target ''",
        "run --target ' '",
        "run --target localhost:1",
        "run --reference --target http://127.0.0.1:1",
    ] {
        folder.cli(arguments).await.exits(2);
    }
    folder
        .cli("run --reference --header-env X=RELAY_AGENT_TOKEN")
        .await
        .exits(2)
        .says("never read");
    assert_eq!(production.received_requests().await.unwrap().len(), 0);
}

#[tokio::test]
async fn a_part_passes_and_is_never_certified() {
    let folder = Folder::new();
    for part in [
        "second-reply-is-refused",
        "--profile groups --skip 'invite*'",
        "--partition 1/40",
    ] {
        folder
            .cli(&format!("run --reference {part}"))
            .await
            .exits(0)
            .says("\npassed: ")
            .never_says("certified");
    }
}

#[tokio::test]
async fn what_matches_nothing_is_named() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("empty")).unwrap();
    for (arguments, name) in [
        ("'invtes/*'", "invtes/*"),
        ("--cases nope.yaml", "nope.yaml"),
        ("--cases empty", "empty"),
        ("--profile grups", "`groups`"),
        ("--skip nope", "nope"),
    ] {
        folder
            .cli(&format!("run --reference {arguments}"))
            .await
            .exits(2)
            .says(name);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_missing_field_is_one_finding() {
    let (target, folder) = (
        variant(vec![missing_field("fallback_text")]).await,
        Folder::new(),
    );
    // Not the cases with edits, since a revision has a field of that name too.
    folder
        .run(&target, "groups/ --skip walks --skip between-steps")
        .await
        .exits(1);
    assert_eq!(
        folder.column("findings", "id"),
        ["schema:message:/fallback_text"]
    );
    assert!(
        folder.report()["findings"][0]["cases"]
            .as_array()
            .unwrap()
            .len()
            > 200
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_case_that_cannot_reach_its_point_names_what_blocked_it() {
    let lose =
        on_events(|events| events.retain(|event| event["data"].get("invocation_id").is_none()));
    let (target, folder) = (variant(vec![lose]).await, Folder::new());
    folder
        .run(&target, "--timeout 5 second-reply-is-refused")
        .await
        .exits(1)
        .says("no message.received within 5 s");
    let blockers = BTreeSet::from_iter(folder.column("cases", "blocked_by"));
    assert_eq!(Vec::from_iter(blockers), ["invocation.delivered"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn fail_fast_starts_nothing_after_a_failure() {
    let (target, folder) = (
        variant(vec![missing_field("sequence")]).await,
        Folder::new(),
    );
    folder
        .run(&target, "--fail-fast --jobs 1 groups/invocations/")
        .await
        .exits(1);
    assert_eq!(
        folder
            .column("cases", "outcome")
            .iter()
            .filter(|outcome| *outcome == "failed")
            .count(),
        1
    );
}

#[tokio::test]
async fn everything_has_a_case_or_a_reason() {
    let folder =
        Folder::with_cases("requirements: { mine.rule: { level: should, says: Something. } }");
    folder
        .cli("coverage")
        .await
        .exits(0)
        .says("POST /v1/messages 429")
        .says("pending -> active")
        .says("The waitlist");
    folder
        .cli("coverage --cases mine.yaml")
        .await
        .exits(1)
        .says("no reason: mine.rule");
}

#[tokio::test(flavor = "multi_thread")]
async fn rules_that_break_with_one_symptom_are_shown_as_one_cause() {
    let status = on_reply(|_, reply| {
        if reply.status == 202 {
            reply.status = 200;
        }
    });
    let (target, folder) = (variant(vec![status]).await, Folder::new());
    let ran = folder
        .run(&target, "--profile groups")
        .await
        .exits(1)
        .says("it also breaks:");
    assert!(folder.column("findings", "id").len() > 5);
    assert_eq!(ran.said.matches("FAIL").count(), 1, "{}", ran.said);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_own_file_cannot_weaken_a_built_in_rule() {
    let folder = Folder::with_cases(
        "requirements: { invocation.single-use: { level: should, says: Perhaps. } }",
    );
    let target = variant(vec![reworded("invocation is invalid")]).await;
    folder
        .mine(&target.url, "--profile groups second-reply-is-refused")
        .await
        .exits(1)
        .says("FAIL  invocation.single-use");
}
