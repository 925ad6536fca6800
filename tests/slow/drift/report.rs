//! What `drift` says of whole folders, and in which order.

use super::{OPENAPI, SOURCE, locked};

const DRIFT: &str = "drift --suite suite docs";
const ACCEPT: &str = "drift --suite suite docs --accept";

#[tokio::test]
async fn a_folder_answers_for_its_deleted_pages_and_a_file_does_not() {
    let folder = locked().await;
    folder.write("docs/guides/bar.mdx", "The bar opens at noon.");
    folder.write("docs/hours.mdx", "We close on Mondays.");
    folder.cli(ACCEPT).await.exits(0);
    for path in [
        "docs/guides",
        "docs/hours.mdx docs/guides/bar.mdx",
        "docs docs/hours.mdx",
    ] {
        folder
            .cli(&format!("drift --suite suite {path}"))
            .await
            .says("no drift")
            .exits(0);
    }
    folder.shell("rm docs/guides/tables.mdx").await.exits(0);
    for path in ["docs", "docs/guides"] {
        let ran = folder.cli(&format!("drift --suite suite {path}")).await;
        ran.exits(1)
            .says("deleted page guides/tables: it stated table.held");
    }
    folder
        .cli("drift --suite suite docs/guides/bar.mdx")
        .await
        .exits(0);
    folder
        .cli(ACCEPT)
        .await
        .exits(0)
        .says("lost all their statements: table.held");
    folder.cli(DRIFT).await.exits(0);
}

#[tokio::test]
async fn a_new_page_is_one_line_until_someone_decides() {
    let folder = locked().await;
    folder.write("docs/about/us.mdx", "We love food.");
    folder.write(
        "docs/guides/tables.mdx",
        format!("{SOURCE}\n## See also\n\nThe menu.\n"),
    );
    folder.cli(DRIFT).await.exits(0).says("leaves out 1 more");
    folder.write("docs/guides/wine.mdx", "Wine is red.");
    folder.write("docs/guides/menu.mdx", "Soup is hot.");
    let ran = folder.cli(&format!("{DRIFT} --skeleton new.yaml")).await;
    assert!(!ran.said.contains("Wine") && !folder.read("new.yaml").contains("Wine"));
    ran.exits(1)
        .says("new page guides/wine: 1 statement; list it")
        .says("+ Soup is hot.");
    folder
        .cli(&format!("{DRIFT} --all"))
        .await
        .exits(1)
        .says("+ Wine is red.");
    folder.write("suite/cases/docs.ignore", "fine\n[broken\n");
    folder.cli(DRIFT).await.exits(2).says("docs.ignore:2");
}

#[tokio::test]
async fn the_schemas_and_examples_of_the_docs_count() {
    let folder = locked().await;
    let (schema, example) = ("docs/schemas/dish.json", "docs/examples/dish.json");
    folder.write(
        schema,
        r#"{ "properties": { "name": { "maxLength": 8 } } }"#,
    );
    folder.write(example, r#"{ "name": "soup" }"#);
    folder.cli(ACCEPT).await.exits(0);
    folder.write(schema, folder.read(schema).replace('8', "9"));
    folder.write(example, r#"{ "title": "soup" }"#);
    let ran = folder.cli(DRIFT).await;
    ran.exits(1)
        .says("name (+maxLength=9, -maxLength=8)")
        .says("example with title");
    folder.write(example, "{");
    folder.cli(DRIFT).await.exits(2).says("dish.json:1");
}

#[tokio::test]
async fn what_matters_most_comes_first_and_a_long_report_is_cut() {
    let folder = locked().await;
    let mut page = SOURCE.to_owned();
    for index in 0..700 {
        let word: String = index
            .to_string()
            .bytes()
            .map(|it| (it + 49) as char)
            .collect();
        page += &format!("\n## Part {word}\n\nSome {word}a {word}b {word}c {word}d.\n");
    }
    page +=
        "\n## Q\n\nIt says \"table for you\".\n\n## N\n\nWait 3 days.\n\n## F\n\nSend `allergy`.\n";
    folder.write("docs/guides/tables.mdx", page);
    let api = OPENAPI.replace("'409'", "'410'").replace(
        "components:",
        "  /bills: { get: { operationId: getBill, responses: { '200': {} } } }\ncomponents:",
    );
    folder.write("docs/tables-api.yaml", api);
    let brief = folder.cli(DRIFT).await.exits(1).said;
    assert!(brief.lines().count() <= 600 && brief.contains("--all"));
    let places = [
        "#getBill (new)",
        "+GET /bills",
        "#bookTable (POST /tables)",
        "status +410 -409",
        "`allergy`",
        "3 days",
        "table for you",
        "== Prose ==",
    ]
    .map(|words| {
        brief
            .find(words)
            .unwrap_or_else(|| panic!("{words}: {brief}"))
    });
    assert!(places.is_sorted(), "{brief}");
    let all = folder.cli(&format!("{DRIFT} --all")).await.exits(1).said;
    assert_eq!(all.matches("+ Some ").count(), 700);
}

#[tokio::test]
async fn a_skeleton_has_a_stub_per_section_with_since_in_a_later_revision() {
    let folder = locked().await;
    folder.write(
        "docs/guides/tables.mdx",
        format!("{SOURCE}\nDogs wait outside. Cats do not.\n"),
    );
    folder.write("docs/tables-api.yaml", OPENAPI.replace("'409'", "'410'"));
    for (flag, file, since) in [("", "a.yaml", 0), ("--revision 2026-08-22", "b.yaml", 4)] {
        folder
            .cli(&format!("{DRIFT} --skeleton {file} {flag}"))
            .await
            .exits(1);
        let skeleton = folder.read(file);
        assert_eq!(skeleton.matches("- id:").count(), 2, "{skeleton}");
        assert_eq!(skeleton.matches("since: 2026-08-22").count(), since);
        assert!(skeleton.contains(r#"source: "tables-api.yaml#bookTable""#));
    }
}
