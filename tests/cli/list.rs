//! `list --steps`.

use crate::support::Folder;

#[tokio::test]
async fn anchors_merges_and_rows_are_written_out() {
    let folder = Folder::with_cases(
        r#"define: [&ask { request: "GET /${row.path}", expect: { status: 200 } }]
cases:
  - id: ask
    rows: { old: { path: a, version: 1.10 }, new: { path: b } }
    steps: [{ <<: *ask, query: { v: $row.version, w: "true" } }]"#,
    );
    let ran = folder.cli("list --steps --cases mine.yaml").await.exits(0);
    assert_eq!(
        ran.said,
        r#"cases:
  # mine.yaml:3
  - id: mine/ask/old
    steps:
      - { request: GET /a, expect: { status: 200 }, query: { v: 1.10, w: "true" } }

  # mine.yaml:3
  - id: mine/ask/new
    steps:
      - { request: GET /b, expect: { status: 200 }, query: { w: "true" } }
"#
    );
    let ran = folder.cli("list --steps --cases mine.yaml ask/new").await;
    ran.exits(0).says("GET /b").never_says("GET /a");
    folder.cli("list --steps --json").await.exits(2);
}

#[tokio::test]
async fn own_definitions_and_odd_text_survive() {
    let folder = Folder::with_cases(
        r#"requirements: { same: { level: must, says: "Text stays: as it is." } }
actions: { echo: { params: [it], steps: [{ value: $it }] } }
cases:
  - id: 7
    covers: [same]
    steps:
      - do: echo
        with: { it: ["Null", "0755", "a, b", "a #b", "", "x ", "$$5", "\e\u202e\n\u0085🎉", {}] }
        matches: ["Null", "0755", "a, b", "a #b", "", { $length: 2 }, { $length: 2 }, { $length: 5 }, {}]"#,
    );
    let ran = folder.cli("list --steps --cases mine.yaml").await.exits(0);
    folder.write("again.yaml", &ran.said);
    ran.says(r#""\u001b\u202e\n\u0085🎉""#);
    let ran = folder.cli("run --reference --cases again.yaml").await;
    ran.exits(0);
}

#[tokio::test]
async fn every_built_in_case_loads_again_as_the_same_case() {
    let folder = Folder::new();
    let first = folder.cli("list --steps").await.exits(0).said;
    folder.write("all.yaml", &first);
    let second = folder.cli("list --steps --cases all.yaml").await.exits(0);
    let content = |listing: &str| -> Vec<String> {
        let lines = listing.lines().filter(|line| !line.starts_with("  # "));
        lines
            .map(|line| line.replace("- id: all/", "- id: "))
            .collect()
    };
    assert!(first.matches("- id: ").count() > 1000);
    assert!(content(&first) == content(&second.said));
}
