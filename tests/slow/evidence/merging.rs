//! Merging parts makes up no evidence.

use super::*;

const MERGE: &str = "merge part-1/report.json part-2/report.json";
const MERGE_BACKWARDS: &str = "merge part-2/report.json part-1/report.json";

async fn part(folder: &Folder, index: u32, url: &str, flags: &str) -> Ran {
    let part = format!("--partition {index}/2 --report-dir part-{index}");
    folder
        .cli(&format!(
            "run --target {url} {part} {flags} reply-reaches-the-group"
        ))
        .await
}

async fn assert_refused(folder: &Folder, why: &str) {
    for merge in [MERGE, MERGE_BACKWARDS] {
        folder.cli(merge).await.exits(2).says(why);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn parts_name_the_same_implementation() {
    let folder = Folder::new();
    part(&folder, 1, &reference(), "").await.exits(0);
    let other_version = json!({ "name": "relay-conformance-reference", "version": "9.9.9" });
    for implementation in [Some(other_version), None] {
        let renamed = on_reply(move |call, reply| {
            if call.path.ends_with("/capabilities") {
                let fields = reply.json.as_object_mut().unwrap();
                match implementation.clone() {
                    Some(other) => fields.insert("implementation".to_owned(), other),
                    None => fields.remove("implementation"),
                };
            }
        });
        let target = variant(vec![renamed]).await;
        part(&folder, 2, &target.url, "").await.exits(0);
        assert_refused(&folder, "the implementation differs").await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn parts_read_events_the_same_way() {
    let (folder, url) = (Folder::new(), reference());
    part(&folder, 1, &url, "--events poll").await.exits(0);
    part(&folder, 2, &url, "--events webhook").await.exits(0);
    assert_refused(&folder, "the transport differs").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn parts_have_the_same_driver() {
    let (folder, url) = (Folder::new(), reference());
    folder.write("a.yaml", "capabilities: { events: [poll] }");
    folder.write("b.yaml", "capabilities: { events: [poll, webhook] }");
    part(&folder, 1, &url, "--driver a.yaml").await.exits(0);
    for other in ["--driver b.yaml", ""] {
        part(&folder, 2, &url, other).await.exits(0);
        assert_refused(&folder, "the driver differs").await;
    }
    part(&folder, 2, &url, "--driver a.yaml").await.exits(0);
    folder.cli(MERGE).await.exits(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_part_whose_target_was_down_makes_the_whole_incomplete() {
    let (_reserved, down) = unused_address();
    let folder = Folder::new();
    part(&folder, 1, &reference(), "").await.exits(0);
    part(&folder, 2, &down, "").await.exits(3);
    for merge in [MERGE, MERGE_BACKWARDS] {
        folder.cli(merge).await.exits(3).says("\nincomplete: ");
    }
}
