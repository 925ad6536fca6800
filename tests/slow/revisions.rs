//! One suite, several revisions: which is chosen, and what a file says in each.

use relay_conformance::reference::Revision;
use serde_json::{Value, json};

use crate::support::proxy::{Proxy, on_reply};
use crate::support::{Folder, json_answer, mock, reference_of, unused_address};

const ONE_CASE: &str = "second-reply-is-refused";

/// A reference whose capabilities have this under `revisions`, or nothing for null.
async fn listing(revision: Revision, listed: Value) -> Proxy {
    let layer = on_reply(move |call, reply| {
        if let Some(capabilities) = reply
            .json
            .as_object_mut()
            .filter(|_| call.path.ends_with("/capabilities"))
        {
            capabilities.remove("revisions");
            capabilities
                .extend((!listed.is_null()).then(|| ("revisions".to_owned(), listed.clone())));
        }
    });
    Proxy::start(&reference_of(revision), vec![layer]).await
}

#[tokio::test(flavor = "multi_thread")]
async fn the_newest_listed_revision_is_taken_and_the_first_if_there_is_none() {
    let rows = [
        (Revision::July31, Value::Null, "2026-07-31"),
        (
            Revision::August22,
            json!(["2026-08-22", "2026-07-31", "2099-01-01"]),
            "2026-08-22",
        ),
    ];
    for (served, listed, taken) in rows {
        let (target, folder) = (listing(served, listed).await, Folder::new());
        // The receiver of the first try has to give its port back.
        let (reserved, _) = unused_address();
        let address = reserved.local_addr().unwrap();
        folder
            .run(&target, &format!("--webhook-listen {address} {ONE_CASE}"))
            .await
            .exits(0);
        assert_eq!(folder.report()["revision"], taken);
        let again = folder.report()["again"].as_str().unwrap().to_owned();
        assert_eq!(
            again.contains("--revision 2026-08-22"),
            served == Revision::August22
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_revision_that_the_target_does_not_list_is_one_message() {
    let (target, folder) = (listing(Revision::July31, Value::Null).await, Folder::new());
    for (command, code) in [("run", 3), ("explore", 3), ("doctor", 1)] {
        let ran = folder
            .cli(&format!(
                "{command} --target {} --revision 2026-08-22",
                target.url
            ))
            .await;
        assert_eq!(
            ran.said
                .matches("does not list the revision 2026-08-22")
                .count(),
            1,
            "{}",
            ran.said
        );
        ran.exits(code);
    }
    folder
        .cli("list --revision 2026-08-23")
        .await
        .exits(2)
        .says("2026-07-31, 2026-08-22");
}

#[tokio::test(flavor = "multi_thread")]
async fn each_reference_fails_the_other_revision() {
    for (served, claimed) in [
        (Revision::July31, Revision::August22),
        (Revision::August22, Revision::July31),
    ] {
        let target = listing(served, json!([claimed.date()])).await;
        let ran = Folder::new()
            .run(&target, "--fail-fast --timeout 5 messaging/sending")
            .await;
        ran.exits(1).says(claimed.date());
    }
}

const CHANGING: &str = "requirements:
  old.rule: { level: must, says: Old., until: 2026-07-31 }
  new.rule: { level: must, says: New., since: 2026-08-22 }
  any.rule: { level: should, says: Any., 2026-08-22: { level: must } }
actions:
  ask:
    steps: [{ request: GET /old }]
    2026-08-22: { steps: [{ request: GET /new }] }
cases:
  - { id: old, until: 2026-07-31, covers: old.rule, steps: [{ do: ask, matches: {} }] }
  - { id: new, since: 2026-08-22, covers: new.rule, steps: [{ do: ask, matches: {} }] }
  - id: rows
    covers: any.rule
    rows: { gone: { until: 2026-07-31, n: 1 }, kept: { n: 2, 2026-08-22: { n: 3 } } }
    steps:
      - { request: GET /row, query: { n: $row.n, since: 2026-08-22 }, expect: { status: 200 } }
      - { request: GET /step, since: 2026-08-22, expect: { status: 200 } }
      - { repeat: 2, until: {}, steps: [{ request: GET /loop }], 2026-08-22: { until: null, save: all } }";

#[tokio::test]
async fn since_until_and_changes_are_resolved_at_load() {
    let rows = [
        (
            "",
            "/loop /loop /old /row?n=1&since=2026-08-22 /row?n=2&since=2026-08-22",
        ),
        (
            "--revision 2026-08-22",
            "/loop /loop /new /row?n=3&since=2026-08-22 /step",
        ),
    ];
    for (flag, sent) in rows {
        let (target, folder) = (
            mock(json_answer(200, json!({}))).await,
            Folder::with_cases(CHANGING),
        );
        folder.mine(&target.uri(), flag).await.exits(0);
        let requests = target.received_requests().await.unwrap();
        let mut paths: Vec<_> = requests
            .iter()
            .map(|request| &request.url[url::Position::BeforePath..])
            .collect();
        paths.sort_unstable();
        assert_eq!(paths.join(" "), sent);
        let level = &folder.report()["requirements"][0]["level"];
        assert_eq!(level, if flag.is_empty() { "should" } else { "must" });
    }
}

#[tokio::test]
async fn a_name_of_another_revision_is_called_that() {
    let folder = Folder::with_cases(CHANGING);
    for entry in ["new.rule", "mine/new"] {
        folder.write("known.txt", entry);
        let ran = folder
            .cli("run --reference --cases mine.yaml --known-failures known.txt")
            .await;
        ran.exits(2)
            .says("belongs to another revision than 2026-07-31");
    }
    folder.write(
        "mine.yaml",
        CHANGING.replace("id: old, until: 2026-07-31,", "id: old,"),
    );
    folder
        .cli("lint mine.yaml --revision 2026-08-22")
        .await
        .exits(2)
        .says("add `since` or `until`");
    folder.write(
        "mine.yaml",
        CHANGING.replace("id: new, since: 2026-08-22", "id: new, since: 2026-08-21"),
    );
    folder
        .cli("lint mine.yaml")
        .await
        .exits(2)
        .says("mine.yaml:11:23")
        .says("unknown revision");
}

#[tokio::test(flavor = "multi_thread")]
async fn input_is_checked_under_the_revision_that_the_target_lists() {
    let (target, folder) = (reference_of(Revision::August22), Folder::new());
    let run = format!("run --target {target} --known-failures known.txt {ONE_CASE}");
    folder.write("known.txt", "flaky: invocation.by-mention");
    folder.cli(&run).await.exits(0);

    folder.write("known.txt", "flaky: suggestion.count");
    let before = folder.contents();
    folder
        .cli(&run)
        .await
        .exits(2)
        .says("belongs to another revision than 2026-08-22");
    assert_eq!(folder.contents(), before);
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_refuses_two_revisions() {
    let folder = Folder::new();
    for (part, revision) in [(1, "2026-07-31"), (2, "2026-08-22")] {
        let flags = format!("--revision {revision} --partition {part}/2 --report-dir {part}");
        folder
            .cli(&format!("run --reference {flags} delivery/auth"))
            .await
            .exits(0);
    }
    folder
        .cli("merge 1/report.json 2/report.json")
        .await
        .exits(2)
        .says("the revision differs");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_third_revision_is_a_folder_of_schemas() {
    let folder = Folder::new();
    folder.cli("export suite").await.exits(0);
    let contract = folder.read("suite/schemas/2026-08-22/contract.json");
    folder.write(
        "suite/schemas/2026-09-30/contract.json",
        contract.replace("2026-08-22", "2026-09-30"),
    );
    folder.write(
        "suite/schemas/2026-09-30/sent.json",
        r#"{ "required": ["receipt"] }"#,
    );
    let target = listing(Revision::August22, json!(["2026-09-30"])).await;
    let ran = folder
        .run(&target, &format!("--suite suite {ONE_CASE}"))
        .await;
    ran.exits(1)
        .says("schema:sent:/receipt")
        .says("contract of 2026-09-30");
}
