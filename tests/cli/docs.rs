//! The docs' examples work, and what is generated from the code is current.

use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::json;

use crate::support::docs::{blocks, pages};
use crate::support::layers::{missing_field, reworded};
use crate::support::proxy::on_reply;
use crate::support::{Folder, REPORTS, project_file, variant};

const SCHEMAS: [(&str, &str); 2] = [
    ("cases", "docs/case-file.schema.json"),
    ("report", "docs/report.schema.json"),
];

#[tokio::test]
async fn every_yaml_example_runs() {
    let examples: Vec<_> = pages()
        .iter()
        .flat_map(|(page, _)| blocks(page, "yaml"))
        .collect();
    assert!(examples.len() >= 5);
    for example in examples {
        let command = if example.starts_with("capabilities:") {
            "lint --driver mine.yaml"
        } else {
            "run --reference --cases mine.yaml"
        };
        Folder::with_cases(&example)
            .cli(command)
            .await
            .exits(0)
            .never_says("WARN");
    }
}

#[test]
fn every_link_to_a_file_leads_somewhere() {
    for (page, path) in pages() {
        for event in Parser::new(&page) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
                let file = Path::new(&path).with_file_name(dest_url.split('#').next().unwrap());
                assert!(
                    dest_url.starts_with("https://") || file.exists(),
                    "{path}: {dest_url}"
                );
            }
        }
    }
}

#[tokio::test]
async fn the_published_schemas_are_current() {
    for (of, path) in SCHEMAS {
        let published = std::fs::read_to_string(project_file(path))
            .unwrap()
            .replace("\r\n", "\n");
        assert!(
            Folder::new()
                .cli(&format!("schema {of}"))
                .await
                .exits(0)
                .said
                == published,
            "run `cargo test --test cli -- --ignored`"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it rewrites files of the project"]
async fn write_the_example_reports_and_the_schemas() {
    let folder = Folder::new();
    for (of, path) in SCHEMAS {
        std::fs::write(
            project_file(path),
            folder.cli(&format!("schema {of}")).await.exits(0).said,
        )
        .unwrap();
    }
    let late_accept = on_reply(|call, reply| {
        if call.path.ends_with("/accept")
            && reply.status == 409
            && reply.json["error"]["message"]
                .as_str()
                .unwrap()
                .contains("closed")
        {
            (reply.status, reply.json["error"]["code"]) = (404, json!("not_found"));
        }
    });
    let target = variant(vec![
        reworded("invocation belongs to an ended"),
        missing_field("first_name"),
        late_accept,
    ])
    .await;
    let filters =
        "'invite-states/*-new-group' every-removal-ends members-can-be-looked-up --profile groups";
    let ran = folder.run(&target, filters).await.exits(1);
    std::fs::create_dir_all(project_file("reports/example")).unwrap();
    std::fs::write(project_file("reports/example/terminal.txt"), ran.said).unwrap();
    for name in REPORTS {
        std::fs::write(
            project_file(&name.replace("reports/", "reports/example/")),
            folder.read(name),
        )
        .unwrap();
    }
}
