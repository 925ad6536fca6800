//! `drift`, on a small set of docs written for these tests.

mod locks;
mod report;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Folder;

const SOURCE: &str = r#"---
title: "Tables"
---

A table seats 8 people. Guests may bring `cake`, e.g. for a birthday.

```mermaid
flowchart TB
  A --> B
```

## Booking

<Warning>
    A booking is held for **5 minutes**.
    It can't be extended.
</Warning>

| Status | Cause |
| --- | --- |
| `409` | The table is taken |
| `422` | Too many guests |

```json
{ "guests": 2 }
```
"#;

const PUBLISHED: &str = r#"> ## Documentation Index
> Fetch the index first.

# Tables

> How to book one.

## Booking

| Status | Cause              |
| ------ | ------------------ |
| `422`  | Too many guests    |
| `409`  | The table is taken |

<Note>A booking is held
for 5 minutes. It can’t be extended.</Note>

```json theme={null}
{
  "guests": 2
}
```

Guests may bring `cake`, e.g. for
a birthday. A table seats 8 people.
"#;

const OPENAPI: &str = "openapi: 3.1.0
paths:
  /tables:
    post:
      operationId: bookTable
      description: Books a table. It is held for a while.
      responses:
        '201': { description: Booked, content: { application/json: { schema: { $ref: '#/components/schemas/Table' } } } }
        '409': { description: Taken }
components:
  schemas:
    Table: { required: [id, seats], properties: { id: { type: string }, seats: { maximum: 8 } } }
";

async fn locked() -> Folder {
    let folder = Folder::new();
    folder.cli("export suite").await.exits(0);
    folder.shell("rm suite/cases/docs*.lock").await.exits(0);
    folder.write(
        "suite/cases/docs.ignore",
        "# Ours\nabout/*\n*#see-also\n!guides/menu\n",
    );
    folder.write(
        "suite/cases/tables/booking.yaml",
        "requirements: { table.held: { level: must, says: Held., source: 'guides/tables#booking' } }\ncases: [{ id: is-held, covers: table.held, steps: [{ value: 1, matches: 1 }] }]",
    );
    folder.write("docs/guides/tables.mdx", SOURCE);
    folder.write("docs/tables-api.yaml", OPENAPI);
    folder.write("docs/README.md", "How to build these docs.");
    folder.write("docs/site.json", "{}");
    folder
        .cli("drift --suite suite docs")
        .await
        .exits(1)
        .says("16 new, 0 changed, 0 removed in 2 pages");
    folder
        .cli("drift --suite suite docs --accept")
        .await
        .exits(0);
    folder
}

#[tokio::test]
async fn layout_is_not_drift_and_the_lock_holds_no_text() {
    let folder = locked().await;
    folder.write(
        "elsewhere/tables.md",
        format!("\u{feff}{}", PUBLISHED.replace('\n', "\r\n")),
    );
    folder.write("renamed.md", PUBLISHED);
    folder.write(
        "api.yml",
        OPENAPI
            .replace("[id, seats]", "[seats, id]")
            .replace("table. It", "table.\n        It"),
    );
    for path in ["docs", "elsewhere", "renamed.md", "api.yml"] {
        folder
            .cli(&format!("drift --suite suite {path}"))
            .await
            .exits(0)
            .says("no drift");
    }
    assert!(
        !["birthday", "is held", "Taken"]
            .iter()
            .any(|word| folder.read("suite/cases/docs.lock").contains(word))
    );
    folder
        .cli("drift docs/site.json")
        .await
        .exits(2)
        .says("neither");
}

#[tokio::test]
async fn one_change_is_reported_as_that_one_change() {
    let folder = locked().await;
    let table = [
        (
            "tables.md",
            PUBLISHED.replace("5 minutes", "10 minutes"),
            "0 new, 1 changed, 0 removed",
            "case tables/booking/is-held",
        ),
        (
            "tables.md",
            PUBLISHED.replace("`409`", "`410`"),
            "0 new, 1 changed, 0 removed",
            "~ `410` | The table is taken",
        ),
        (
            "tables.md",
            PUBLISHED.replace("\"guests\": 2", "\"guests\": 3"),
            "0 new, 1 changed, 0 removed",
            "requirement table.held",
        ),
        (
            "tables.md",
            SOURCE.replace("A table seats 8 people.", "Dogs wait outside."),
            "0 new, 1 changed, 0 removed",
            "~ Dogs wait outside.",
        ),
        (
            "tables.md",
            format!("{SOURCE}\nDogs wait outside.\n"),
            "1 new, 0 changed, 0 removed",
            "+ Dogs wait outside.",
        ),
        (
            "tables.md",
            SOURCE.replace("It can't be extended.", ""),
            "0 new, 0 changed, 1 removed",
            "guides/tables#booking",
        ),
        (
            "tables.md",
            SOURCE
                .replace("A booking is held for **5 minutes**.", "")
                .replace(
                    "| `422` |",
                    "| Booking | It is held for 5 minutes |\n| `422` |",
                ),
            "0 new, 1 changed, 0 removed",
            "requirement table.held",
        ),
        (
            "tables.md",
            SOURCE.replace(
                "A table seats 8 people.",
                "| Thing | Size |\n| - | - |\n| A table | Seats 8 people |\n\n",
            ),
            "0 new, 1 changed, 0 removed",
            "== Prose ==",
        ),
        (
            "tables.md",
            SOURCE.replace("5 minutes", "5 hours"),
            "0 new, 1 changed, 0 removed",
            "[had: 5 minutes]",
        ),
        (
            "tables-api.yaml",
            OPENAPI.replace("maximum: 8", "maximum: 9"),
            "0 new, 1 changed, 0 removed",
            "seats (+maximum=9, -maximum=8)",
        ),
        (
            "tables-api.yaml",
            OPENAPI.replace("Taken", "Gone"),
            "0 new, 1 changed, 0 removed",
            "409: Gone",
        ),
    ];
    for (name, content, counts, words) in table {
        folder.write(name, content);
        folder
            .cli(&format!("drift --suite suite {name}"))
            .await
            .exits(1)
            .says(counts)
            .says(words);
    }
}

#[tokio::test]
async fn a_skeleton_is_refused_until_it_is_filled_in_and_accept_ties_it_to_the_docs() {
    let folder = locked().await;
    folder.write("tables.md", format!("{SOURCE}\nDogs wait outside.\n"));
    let (skeleton, write) = (
        "suite/cases/tables/new.yaml",
        "drift --suite suite tables.md --skeleton suite/cases/tables/new.yaml",
    );
    folder.cli(write).await.exits(1);
    folder
        .cli("lint --suite suite")
        .await
        .exits(2)
        .says("new.yaml:");
    folder.write(
        skeleton,
        folder
            .read(skeleton)
            .replace("says:", "says: No dogs.")
            .replace("steps: []", "steps: [{ value: 1, matches: 1 }]"),
    );
    folder.cli(write).await.exits(2).says("exists");
    folder
        .cli("drift --suite suite tables.md --accept")
        .await
        .exits(0);
    folder
        .cli("drift --suite suite tables.md docs/tables-api.yaml")
        .await
        .exits(0);
    folder
        .cli("drift --suite suite docs")
        .await
        .exits(1)
        .says("- 1 statement that stated new.tables-booking")
        .says("No dogs.");
}

#[tokio::test]
async fn each_built_in_lock_ties_every_requirement_and_no_other_to_the_docs() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap() {
        let file = file.unwrap();
        let name = file.file_name().into_string().unwrap();
        if let Some(stem) = name.strip_suffix(".lock") {
            let flag = stem.replace("docs.", "--revision ").replace("docs", "");
            ties_every_requirement(&std::fs::read_to_string(file.path()).unwrap(), &flag).await;
        }
    }
}

async fn ties_every_requirement(lock: &str, flag: &str) {
    let lock: Value = serde_json::from_str(lock).unwrap();
    let statements = lock["pages"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|page| page.as_array().unwrap());
    let tied: BTreeSet<&str> = statements
        .flat_map(|it| it["requirements"].as_array().unwrap())
        .filter_map(Value::as_str)
        .collect();
    let coverage = Folder::new()
        .cli(&format!("coverage {flag}"))
        .await
        .exits(0)
        .said;
    let defined: BTreeSet<&str> = coverage
        .lines()
        .filter_map(|line| line.split_once(" (must)").or(line.split_once(" (should)")))
        .map(|(id, _)| id.trim())
        .collect();
    assert!(defined.len() > 400);
    assert_eq!(
        tied.symmetric_difference(&defined).collect::<Vec<_>>(),
        [&""; 0],
        "see docs/add-a-case.md#make-a-case-built-in"
    );
}
