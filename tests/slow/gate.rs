//! The life of a CI gate: known failures, and partitions.

use serde_json::json;

use crate::support::layers::{missing_field, reworded};
use crate::support::proxy::{Layer, Reply, on_call, on_reply};
use crate::support::{Folder, json_answer, mock, unused_address, variant};

const TWO: &str = "requirements: { rule: { level: must, says: A rule. } }
cases:
  - { id: good, steps: [{ value: 1, matches: 1 }] }
  - { id: bad, covers: rule, steps: [{ request: GET /v1/users/x, expect: { status: 200, body: { ok: true } } }] }";

pub fn faults() -> Vec<Layer> {
    vec![
        reworded("invocation belongs to an ended"),
        missing_field("first_name"),
        on_reply(|call, reply| {
            if call.path.ends_with("/typing") && reply.status == 403 {
                *reply = Reply {
                    status: 204,
                    ..Reply::default()
                };
            }
        }),
        on_reply(|_, reply| {
            for event in reply
                .json
                .get_mut("events")
                .and_then(|events| events.as_array_mut())
                .into_iter()
                .flatten()
            {
                if event["event_type"] == "conversation.removed" {
                    event["data"]["actor"]["id"] = json!("usr_someone_else");
                }
            }
        }),
        on_call(|call| {
            if call.json["ttl_seconds"].as_u64() > Some(604_800) {
                call.json["ttl_seconds"] = json!(259_200);
            }
            None
        }),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn a_team_adopts_the_gate_regresses_and_fixes_a_bug() {
    let folder = Folder::new();
    let gate = async |layers, flags: &str| {
        let target = variant(layers).await;
        folder
            .run(&target, &format!("--profile groups {flags}"))
            .await
    };
    gate(faults(), "--write-known-failures known.txt")
        .await
        .exits(1);
    // The typing fault breaks a rule of `groups`, and one that it shares with `messaging`.
    assert_eq!(
        folder.column("findings", "id").len(),
        6,
        "{:?}",
        folder.column("findings", "id")
    );
    gate(faults(), "--known-failures known.txt")
        .await
        .exits(0)
        .says("\npassed: ")
        .never_says("FAIL");

    let sixth = faults()
        .into_iter()
        .chain([reworded("group agent streams require")])
        .collect();
    gate(sixth, "--known-failures known.txt")
        .await
        .exits(1)
        .says("FAIL  invocation.required");
    for (fixed, entry) in [
        (0, "invocation.ended-membership"),
        (1, "schema:user:/user/first_name"),
    ] {
        let mut faults = faults();
        faults.remove(fixed);
        gate(faults, "--known-failures known.txt")
            .await
            .exits(1)
            .says(&format!("STALE {entry} now passes"))
            .never_says("FAIL");
    }
}

#[tokio::test]
async fn what_an_entry_excuses_and_what_it_does_not() {
    let (folder, target) = (
        Folder::with_cases(TWO),
        mock(json_answer(200, json!({}))).await,
    );
    let table = [
        (
            "\u{feff}# why\r\n\r\n  mine/bad  # since May\r\n",
            "",
            0,
            "1 known failure",
        ),
        ("mine/b*", "", 0, "1 known failure"),
        ("rule\nschema:user:/user", "", 0, "1 known failure"),
        ("schema:user:/user", "", 1, "FAIL  rule"),
        ("mine/bad\nmine/good", "", 1, "mine/good now passes"),
        ("mine/*", "good", 0, "1 passed"),
        ("mine/bad\nmine/bda", "", 2, "known.txt:2:1"),
        ("bad", "", 2, "did you mean `mine/bad`"),
        ("schema:user:/nope", "", 2, "names nothing"),
    ];
    for (entries, filter, code, words) in table {
        folder.write("known.txt", entries);
        folder
            .mine(
                &target.uri(),
                &format!("--known-failures known.txt {filter}"),
            )
            .await
            .exits(code)
            .says(words);
    }
    folder.write("known.txt", "mine/bad");
    let (_reserved, down) = unused_address();
    folder
        .mine(
            &down,
            "--known-failures known.txt --write-known-failures known.txt",
        )
        .await
        .exits(3);
    assert_eq!(folder.read("known.txt"), "mine/bad");
}

#[tokio::test(flavor = "multi_thread")]
async fn three_partitions_merge_into_one_run() {
    let (folder, target) = (Folder::new(), variant(faults()).await);
    let run = async |flags: &str| {
        folder
            .run(&target, &format!("--profile groups {flags}"))
            .await
    };
    let summary = || {
        ["cases", "requirements", "findings"]
            .map(|list| ["name", "outcome", "id", "result"].map(|field| folder.column(list, field)))
    };
    run("").await.exits(1);
    let whole = summary();
    let mut sizes = Vec::new();
    for part in 1..=3 {
        let ran = run(&format!("--partition {part}/3 --report-dir p{part}")).await;
        let junit = folder.read(&format!("p{part}/junit.xml"));
        ran.exits(junit.contains("<failure").into());
        sizes.push(junit.matches("<testcase").count());
    }
    assert!(sizes[0] - sizes[2] <= 1, "{sizes:?}");
    folder
        .cli("merge p3/report.json p1/report.json p2/report.json")
        .await
        .exits(1);
    assert_eq!(summary(), whole);
}

#[tokio::test]
async fn merge_certifies_only_all_the_parts_of_one_run() {
    let folder = Folder::new();
    for (name, flags) in [
        ("a", "1/2 --profile groups"),
        ("b", "2/2 --profile groups"),
        ("c", "2/2 --profile messaging"),
        ("d", "2/90 --profile groups"),
    ] {
        folder
            .cli(&format!(
                "run --reference --report-dir {name} --partition {flags}"
            ))
            .await
            .exits(0)
            .never_says("certified");
    }
    folder.write(
        "e/report.json",
        folder
            .read("b/report.json")
            .replace("\"suite_hash\": \"", "\"suite_hash\": \"0"),
    );
    folder.write("f/report.json", r#"{"version": 2}"#);
    folder
        .cli("merge a/report.json b/report.json")
        .await
        .exits(0)
        .says("\ncertified: ");
    folder
        .cli("merge a/report.json")
        .await
        .exits(3)
        .says("partition 2/2 is missing");
    for (other, why) in [
        ("a", "repeats"),
        ("c", "selection differs"),
        ("d", "partitions differs"),
        ("e", "suite differs"),
        ("f", "version 2"),
        ("g", "g/report.json"),
    ] {
        folder
            .cli(&format!("merge a/report.json {other}/report.json"))
            .await
            .exits(2)
            .says(why);
    }
    assert_eq!(folder.report()["verdict"], "incomplete");
}

#[tokio::test]
async fn a_stale_entry_that_no_partition_can_judge_is_found_by_merge() {
    let folder = Folder::with_cases(
        "cases: [{ id: fine, rows: { a: {}, b: {} }, steps: [{ value: 1, matches: 1 }] }]",
    );
    folder.write("known.txt", "mine/*");
    for part in [1, 2] {
        folder
            .cli(&format!(
                "run --reference --cases mine.yaml --known-failures known.txt --partition {part}/2 --report-dir p{part}"
            ))
            .await
            .exits(0);
    }
    folder
        .cli("merge p1/report.json p2/report.json")
        .await
        .exits(1)
        .says("mine/* now passes");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_cannot_judge_an_entry_neither_calls_it_stale_nor_drops_it() {
    let (folder, target) = (
        Folder::new(),
        variant(vec![missing_field("first_name")]).await,
    );
    let listed = "# ours\nschema:webhook:/id  # since May\ninvocation.scope\n";
    folder.write("known.txt", listed);
    let flags = "--profile groups --known-failures known.txt --write-known-failures known.txt";
    folder
        .run(&target, flags)
        .await
        .exits(1)
        .says("STALE invocation.scope")
        .never_says("STALE schema");
    let updated = folder.read("known.txt");
    assert!(
        updated.starts_with(
            "# ours\nschema:webhook:/id  # since May\nschema:user:/user/first_name  # "
        ),
        "{updated}"
    );
}

#[tokio::test]
async fn a_known_schema_finding_explains_nothing_on_another_route() {
    let folder = Folder::with_cases(
        "cases: [{ id: two, steps: [{ request: GET /v1/agents/me, save: me }, { request: GET /other, expect: { body: { agent: 1 } } }] }]",
    );
    folder.write("known.txt", "schema:agent:/agent");
    folder
        .mine(
            &mock(json_answer(200, json!({}))).await.uri(),
            "--known-failures known.txt",
        )
        .await
        .exits(1)
        .says("FAIL  mine/two");
}
