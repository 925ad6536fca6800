//! What `drift --accept` writes, and what `coverage` and the reports make of it.

use serde_json::Value;

use super::{OPENAPI, SOURCE, locked};
use crate::support::Folder;

const DRIFT: &str = "drift --suite suite docs";
const ACCEPT: &str = "drift --suite suite docs --accept";
const LOCK: &str = "suite/cases/docs.lock";

/// The places of a requirement's statements.
fn ties(folder: &Folder, id: &str) -> Vec<String> {
    let lock: Value = serde_json::from_str(&folder.read(LOCK)).unwrap();
    let pages = lock["pages"].as_object().unwrap().values();
    let mut places: Vec<String> = pages
        .flat_map(|page| page.as_array().unwrap())
        .filter(|it| it["requirements"].as_array().unwrap().contains(&id.into()))
        .map(|it| it["at"].as_str().unwrap().to_owned())
        .collect();
    places.dedup();
    places
}

fn cite(folder: &Folder, sources: &[&str]) {
    let mut file = "requirements:\n".to_owned();
    for (index, source) in sources.iter().enumerate() {
        file += &format!(
            "  later.r{index}: {{ level: must, says: So., untestable: No., source: '{source}' }}\n"
        );
    }
    folder.write("suite/cases/tables/later.yaml", file);
}

#[tokio::test]
async fn accept_converges_with_two_pages_of_one_name() {
    let folder = locked().await;
    for (path, text) in [
        ("snippets/tables", "One tip."),
        ("reference/tables", "A list."),
    ] {
        folder.write(&format!("docs/{path}.mdx"), text);
        folder.cli(ACCEPT).await.exits(0);
        let lock = folder.read(LOCK);
        folder.cli(ACCEPT).await.exits(0).says("no drift");
        assert_eq!(folder.read(LOCK), lock);
    }
    folder.write("docs/guides/tables.md", SOURCE);
    folder
        .cli(ACCEPT)
        .await
        .exits(2)
        .says("both the page guides/tables");
}

#[tokio::test]
async fn accept_ties_later_requirements_to_sections_operations_and_schemas() {
    let folder = locked().await;
    let sources = [
        "guides/tables#booking",
        "tables-api.yaml#bookTable",
        "tables-api.yaml#Table",
        "guides/tables",
        "guides/tables#nowhere",
    ];
    cite(&folder, &sources);
    let ran = folder.cli(ACCEPT).await;
    ran.exits(0)
        .says("no drift")
        .says("not tied to guides/tables#nowhere (no such anchor): later.r4");
    assert_eq!(ties(&folder, "later.r0"), ["booking"]);
    assert_eq!(
        ties(&folder, "later.r1"),
        ["POST /tables", "POST /tables 201", "POST /tables 409"]
    );
    assert_eq!(ties(&folder, "later.r2").len(), 3);
    assert_eq!(ties(&folder, "later.r3"), [""]);
    folder.write(
        "docs/guides/tables.mdx",
        SOURCE.replace("It can't be extended.", ""),
    );
    folder
        .cli(ACCEPT)
        .await
        .exits(0)
        .says("lost some of their statements: later.r0, table.held");
}

#[tokio::test]
async fn a_link_into_the_openapi_file_takes_its_line_from_the_lock() {
    let folder = locked().await;
    folder.write(
        "mine.yaml",
        "requirements: { mine.rule: { level: must, says: So., source: 'tables-api.yaml#Table' } }\ncases: [{ id: fails, covers: mine.rule, steps: [{ value: 1, matches: 2 }] }]",
    );
    let run = "run --reference --suite suite --cases mine.yaml";
    folder.cli(run).await.exits(1).says("tables-api.yaml#L12");
}

#[tokio::test]
async fn a_revision_starts_from_the_lock_before_it_and_then_has_its_own() {
    let folder = locked().await;
    let first = folder.read(LOCK);
    let later = |command: &str| format!("{command} --revision 2026-08-22");
    let coverage = "coverage --suite suite";
    folder.write(
        "docs/guides/tables.mdx",
        SOURCE
            .replace("5 minutes", "6 minutes")
            .replace("## Booking", "## Reserving"),
    );
    let ran = folder.cli(&later(DRIFT)).await;
    ran.exits(1)
        .says("compares with that of 2026-07-31")
        .says("gone anchor guides/tables#booking: cited by table.held");
    folder
        .cli(&later(coverage))
        .await
        .exits(0)
        .says("2026-08-22 has no lock yet");
    folder
        .cli(&later(ACCEPT))
        .await
        .exits(0)
        .says("docs.2026-08-22.lock");
    folder.cli(&later(DRIFT)).await.exits(0);
    folder.cli(DRIFT).await.exits(1);
    assert_eq!(folder.read(LOCK), first);
    folder
        .cli(&later(coverage))
        .await
        .exits(1)
        .says("table.held cites guides/tables#booking: no such anchor");
    // The built-in rules cite pages that these docs lack.
    folder
        .cli(coverage)
        .await
        .exits(1)
        .never_says("table.held cites");
}

#[tokio::test]
async fn coverage_fails_on_a_source_that_the_lock_lacks() {
    for (source, code, words) in [
        ("guides/webhooks#manage-endpoints", 0, "a case or a reason"),
        (
            "api-reference/openapi.yaml#TextPartInput",
            0,
            "a case or a reason",
        ),
        ("https://example.com/a#b", 0, "a case or a reason"),
        ("guides/webhooks#nowhere", 1, "no such anchor"),
        ("api-reference/openapi.yaml#nothing", 1, "no such anchor"),
        ("guides/nothing", 1, "no such page"),
    ] {
        let folder = Folder::with_cases(&format!(
            "requirements: {{ mine.rule: {{ level: must, says: So., untestable: No., source: '{source}' }} }}"
        ));
        folder
            .cli("coverage --cases mine.yaml")
            .await
            .exits(code)
            .says(words);
    }
}

#[tokio::test]
async fn a_lock_of_format_1_keeps_its_ties_and_a_later_format_is_refused() {
    let folder = locked().await;
    folder.write(LOCK, FORMAT_1);
    let (drift, api) = (
        "drift --suite suite docs/tables-api.yaml",
        "docs/tables-api.yaml",
    );
    folder.cli(drift).await.exits(0);
    folder.write(api, OPENAPI.replace("maximum: 8", "maximum: 9"));
    folder
        .cli(drift)
        .await
        .exits(1)
        .says("0 new, 1 changed, 0 removed");
    folder.cli(&format!("{drift} --accept")).await.exits(0);
    assert_eq!(ties(&folder, "table.held"), ["POST /tables 409"]);
    folder.cli(drift).await.exits(0);
    folder.write(
        LOCK,
        folder
            .read(LOCK)
            .replace(r#""version": 2"#, r#""version": 3"#),
    );
    folder.cli(drift).await.exits(2).says("format version 3");
}

/// What release 0.2.0 wrote for `OPENAPI`, with one tie added.
const FORMAT_1: &str = r#"{"version": 1, "pages": {
"tables-api.yaml": [
{"hash":"b37dad3f333c","words":"4000000004000000000000002000","kind":"sentence","at":"POST /tables","requirements":[]},
{"hash":"7e87d738b92b","words":"4000000000004040000040000010080","kind":"sentence","at":"POST /tables","requirements":[]},
{"hash":"67381729133e","words":"28042080820002088000000080002004","kind":"response","at":"POST /tables 201","requirements":[]},
{"hash":"48cb9dccd1ad","words":"40000020003000000000002000000","kind":"response","at":"POST /tables 409","requirements":["table.held"]},
{"hash":"aef36ab611f5","words":"20000000000100000000002000002000","kind":"schema","at":"schemas.Table","requirements":[]},
{"hash":"f70c1d006364","words":"20000000000000800000002000082000","kind":"schema","at":"schemas.Table.id","requirements":[]},
{"hash":"35e14292c9d1","words":"20000000000000000000102000002400","kind":"schema","at":"schemas.Table.seats","requirements":[]}
]
}}"#;

#[tokio::test]
async fn accepting_a_page_keeps_the_line_of_an_operation_that_is_named_like_its_heading() {
    let folder = locked().await;
    folder.write(
        "docs/tables-api.yaml",
        OPENAPI.replace("bookTable", "booking"),
    );
    folder.cli(ACCEPT).await.exits(0);
    folder
        .cli("drift --suite suite docs/guides/tables.mdx --accept")
        .await
        .exits(0);
    let lock: Value = serde_json::from_str(&folder.read(LOCK)).unwrap();
    assert!(lock["lines"]["booking"].is_u64(), "{}", lock["lines"]);
}
