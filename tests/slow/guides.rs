//! The commands that the guides give.

use crate::support::docs::{blocks, pages};
use crate::support::{Folder, project_file, reference};

#[tokio::test(flavor = "multi_thread")]
async fn every_command_in_the_guides_runs() {
    let (url, folder) = (reference(), Folder::new());
    let guide = std::fs::read_to_string(project_file("docs/add-a-case.md")).unwrap();
    folder.write("my-cases/replies.yaml", &blocks(&guide, "yaml")[0]);
    folder.write("driver.yaml", "capabilities: { events: [poll] }");
    folder.write("relay-docs/guides/new.md", "A new rule.");
    let commands = pages()
        .iter()
        .flat_map(|(page, _)| blocks(page, "sh"))
        .collect::<String>();
    for arguments in commands
        .lines()
        .filter_map(|line| line.strip_prefix("relay-conformance "))
        .filter(|line| !line.starts_with("serve"))
    {
        let arguments = arguments.replace("http://localhost:8080", &url);
        let ran = folder
            .shell(&format!(
                "'{}' {arguments}",
                env!("CARGO_BIN_EXE_relay-conformance")
            ))
            .await;
        // The made-up docs differ from the lock, and once accepted, lack the pages that the suite cites.
        let finds_something =
            arguments.contains("--skeleton") || arguments.starts_with("coverage --suite suite");
        assert_eq!(
            ran.code,
            i32::from(finds_something),
            "{arguments}\n{}",
            ran.said
        );
    }
}
