//! From a red run to a fix: choosing, repeating and comparing, and finding a request in the server's log.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::support::{Folder, json_answer, mock, one_case};

const CASES: &str = "requirements:
  a.rule: { level: must, says: A is 1. }
  b.rule: { level: must, says: B is 1. }
cases:
  - { id: first, covers: a.rule, steps: [{ request: GET /x, expect: { body: { a: 1 } } }] }
  - { id: second, covers: b.rule, steps: [{ request: GET /x, expect: { body: { b: 1 } } }] }";

#[tokio::test]
async fn cases_are_chosen_by_a_rule_or_by_the_last_run() {
    let (folder, target) = (
        Folder::with_cases(CASES),
        mock(json_answer(200, json!({ "a": 1 }))).await,
    );
    let url = target.uri();
    folder
        .mine(&url, "--last-failed")
        .await
        .exits(2)
        .says("needs the report of an earlier run");
    folder.mine(&url, "a.rule").await.exits(0);
    assert_eq!(folder.column("cases", "name"), ["mine/first"]);
    folder
        .mine(&url, "--last-failed")
        .await
        .exits(2)
        .says("none of those chosen failed");
    folder
        .mine(&url, "schema:user:/user")
        .await
        .exits(1)
        .says("2 cases");
    folder.mine(&url, "--last-failed").await.exits(1);
    assert_eq!(folder.column("cases", "name"), ["mine/second"]);
}

#[tokio::test]
async fn again_leaves_the_full_report_and_a_list_can_be_made_from_it() {
    let (folder, target) = (
        Folder::with_cases(CASES),
        mock(json_answer(200, json!({ "a": 1 }))).await,
    );
    let said = folder.mine(&target.uri(), "").await.exits(1).said;
    let again = said
        .lines()
        .find_map(|line| line.trim().strip_prefix("again: relay-conformance "));
    folder
        .cli(again.unwrap())
        .await
        .exits(1)
        .says("1 case: 1 failed");
    assert_eq!(folder.column("cases", "name").len(), 2);

    folder
        .cli("merge reports/report.json --write-known-failures known.txt")
        .await
        .exits(1);
    folder
        .mine(&target.uri(), "--known-failures known.txt")
        .await
        .exits(0)
        .says("1 known failure");
}

#[tokio::test]
async fn repeat_counts_the_failures_and_a_flaky_entry_never_goes_stale() {
    let count = AtomicUsize::new(0);
    let now_and_then = move |_: &wiremock::Request| {
        let fails = [3, 9, 17].contains(&count.fetch_add(1, Ordering::Relaxed));
        json_answer(200, json!({ "a": u8::from(!fails), "b": 1 }))
    };
    let (folder, target) = (Folder::with_cases(CASES), mock(now_and_then).await);
    let url = target.uri();
    folder
        .mine(&url, "first --repeat 20")
        .await
        .exits(1)
        .says("in 3 of 20 runs")
        .says("1 case: 1 failed");

    folder.write("known.txt", "a.rule\n");
    folder
        .mine(&url, "--known-failures known.txt")
        .await
        .exits(1)
        .says("STALE");
    let flaky = "  flaky: a.rule  # a race\r\n";
    folder.write("known.txt", flaky);
    folder
        .mine(
            &url,
            "--known-failures known.txt --write-known-failures known.txt",
        )
        .await
        .exits(0);
    assert_eq!(folder.read("known.txt"), flaky);
    let broken = mock(json_answer(200, json!({ "b": 1 }))).await;
    folder
        .mine(&broken.uri(), "--known-failures known.txt")
        .await
        .exits(0)
        .says("1 known failure");
    folder.write("known.txt", "flaky: a.rul\n");
    folder
        .mine(&url, "--known-failures known.txt")
        .await
        .exits(2)
        .says("known.txt:1:8");
}

#[tokio::test]
async fn compare_calls_a_finding_fixed_only_if_its_cases_ran() {
    let folder = Folder::with_cases(CASES);
    let only_a = mock(json_answer(200, json!({ "a": 1 }))).await;
    let only_b = mock(json_answer(200, json!({ "b": 1 }))).await;
    folder
        .mine(&only_a.uri(), "--report-dir before")
        .await
        .exits(1);
    let compare = "--compare before/report.json";
    folder
        .mine(&only_a.uri(), compare)
        .await
        .exits(1)
        .says("still failing (1): b.rule");
    folder
        .mine(&only_b.uri(), compare)
        .await
        .exits(1)
        .says("new (1): a.rule")
        .says("fixed (1): b.rule");
    assert!(
        folder
            .read("reports/diff.md")
            .contains("**fixed (1):** `b.rule`")
    );
    folder
        .mine(&only_b.uri(), &format!("{compare} first"))
        .await
        .exits(1)
        .says("not checked again (1): b.rule")
        .never_says("fixed");
}

#[tokio::test]
async fn a_finding_gives_the_trace_id_that_its_requests_carried() {
    let step = "{ request: GET /x, expect: { status: 200 } }";
    let folder = Folder::with_cases(&format!(
        "cases: [{{ id: é (1), steps: [{step}, {step}, {{ value: 1, matches: 2 }}] }}]"
    ));
    let target = mock(json_answer(200, json!({}))).await;
    let ran = folder.mine(&target.uri(), "").await.exits(1);
    let requests = target.received_requests().await.unwrap();
    let header = |name| -> BTreeSet<_> {
        requests
            .iter()
            .map(|request| request.headers[name].to_str().unwrap())
            .collect()
    };
    let parents = header("traceparent");
    let traces: BTreeSet<_> = parents.iter().map(|parent| &parent[3..35]).collect();
    assert_eq!((parents.len(), traces.len()), (2, 1));
    ran.says(&format!("trace: {}", traces.first().unwrap()));
    assert!(
        header("user-agent")
            .iter()
            .all(|agent| agent.ends_with(" (mine/_ _1_)"))
    );
}

#[tokio::test]
async fn a_finding_spells_matchers_out() {
    for (pattern, words) in [
        ("{ $length: { $any_of: [24, 25] } }", "a length of 24 or 25"),
        (
            "{ $contains: { n: { $gte: 2 } } }",
            r#"a list that has {"n": at least 2}"#,
        ),
        (
            "[{ $type: string }, { $not: { $regex: ^a } }]",
            "[any string, anything but text that matches /^a/]",
        ),
    ] {
        let folder =
            Folder::with_cases(&one_case(&format!("{{ value: [1], matches: {pattern} }}")));
        folder
            .cli("run --reference --cases mine.yaml")
            .await
            .exits(1)
            .says(&format!("expected: value: {words}\n"));
    }
}
