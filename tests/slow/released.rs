//! What users stored with release 0.1.0 opens whole, and gives the verdict that 0.1.0 gave.

use serde_json::{Value, json};

use crate::support::counting::Counter;
use crate::support::layers::{missing_field, reworded};
use crate::support::proxy::on_call;
use crate::support::{Folder, REPORTS, project_file, variant};

/// A folder with a copy of the samples.
fn samples() -> Folder {
    let (folder, root) = (Folder::new(), project_file("tests/samples/0.1.0"));
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
            folder.write(name, std::fs::read(&path).unwrap());
        }
    }
    folder
}

#[tokio::test]
async fn a_case_file() {
    let folder = samples();
    folder
        .cli("run --reference --cases cases.yaml")
        .await
        .exits(0)
        .says("\npassed: ");
    assert_eq!(
        folder.column("cases", "name"),
        [
            "cases/greeting-is-stored/plain",
            "cases/greeting-is-stored/warm",
            "cases/pin-is-listed",
            "cases/profile-is-there-in-the-end"
        ]
    );
    assert_eq!(
        folder.column("cases", "outcome"),
        ["passed", "passed", "warned", "passed"]
    );
    assert_eq!(folder.column("findings", "id"), ["ours.pins-served"]);
}

#[tokio::test]
async fn an_exported_suite_passes_the_reference_by_either_transport() {
    let folder = samples();
    for transport in ["poll", "webhook"] {
        folder
            .cli(&format!(
                "run --reference --suite suite --events {transport}"
            ))
            .await
            .exits(0)
            .says("\npassed: ");
        assert_eq!(folder.column("cases", "outcome"), ["passed"; 3]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_exported_suite_still_checks_its_schemas() {
    let (target, folder) = (
        variant(vec![missing_field("fallback_text")]).await,
        samples(),
    );
    folder.run(&target, "--suite suite").await.exits(1);
    assert_eq!(
        folder.column("findings", "id"),
        ["schema:message:/fallback_text"]
    );
}

#[tokio::test]
async fn a_docs_lock() {
    let folder = samples();
    folder
        .cli("drift --suite suite docs")
        .await
        .exits(0)
        .says("no drift");
    let page = folder.read("docs/guides/talk.mdx");
    folder.write(
        "docs/guides/talk.mdx",
        page.replace("arrives once", "arrives twice"),
    );
    folder
        .cli("drift --suite suite docs")
        .await
        .exits(1)
        .says("1 changed")
        .says("talk.answered");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_driver_that_replaces_accept() {
    let (signups, accepts) = (Counter::default(), Counter::default());
    let counters = (signups.clone(), accepts.clone());
    let app = on_call(move |call| {
        if call.path == "/app/signup" {
            signups.add();
            call.path = "/_conformance/v1/user.create".to_owned();
        } else if let Some(rest) = call.path.strip_prefix("/app/invites/") {
            accepts.add();
            call.path = format!("/v1/groups/invites/{rest}");
        }
        None
    });
    let (target, folder) = (
        variant(vec![app]).await,
        samples().env("ACME_ADMIN_KEY", "adm1n-key"),
    );
    folder
        .run(&target, "--driver driver.yaml --profile groups")
        .await
        .exits(0)
        .says("\ncertified: acme-relay 1.4.0");
    let (signups, accepts) = counters;
    assert!(signups.total() > 0 && accepts.total() > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_known_failures_file() {
    // Each entry excuses one of these.
    let cases = "second-reply-is-refused name-splits-at-the-first-space/one-word \
                 stream-cannot-carry-the-id-in-its-body reply-without-an-id-is-refused/stream";
    let faults = vec![
        reworded("invocation is invalid"),
        missing_field("first_name"),
        reworded("group agent streams require"),
    ];
    let (target, folder) = (variant(faults).await, samples());
    folder
        .run(
            &target,
            &format!("--known-failures known-failures.txt {cases}"),
        )
        .await
        .exits(0)
        .says("\npassed: ");
    assert_eq!(folder.column("known_failures", "entry").len(), 4);
    assert_eq!(folder.column("cases", "outcome"), ["known_failure"; 4]);
}

#[tokio::test]
async fn the_reports_of_two_partitions() {
    let folder = samples();
    folder
        .cli("merge part-1.json part-2.json")
        .await
        .exits(1)
        .says("4 cases: 2 passed, 2 failed")
        .says("actual:   body.error.message: \"not allowed\"")
        .says("actual:   body.user.first_name: missing");
    let report = folder.report();
    assert_eq!(
        report["profiles"],
        json!({ "groups": "failed", "messaging": "failed" })
    );
    assert_eq!(
        folder.column("findings", "id"),
        ["invocation.single-use", "schema:user:/user/first_name"]
    );
    assert_eq!(
        folder.column("requirements", "result"),
        [
            "passed", "passed", "failed", "passed", "passed", "passed", "passed"
        ]
    );
    for name in REPORTS {
        assert!(
            folder.read(name).contains("invocation.single-use"),
            "{name}"
        );
    }
    for part in ["part-1.json", "part-2.json"] {
        let part: Value = serde_json::from_str(&folder.read(part)).unwrap();
        for stored in part["cases"].as_array().unwrap() {
            let mut merged = report["cases"].as_array().unwrap().iter();
            assert_keeps(
                merged.find(|case| case["name"] == stored["name"]).unwrap(),
                stored,
            );
        }
    }
}

/// `merged` has all that `stored` has, and may have more fields.
fn assert_keeps(merged: &Value, stored: &Value) {
    match stored {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_keeps(&merged[name], field);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                assert_keeps(&merged[index], item);
            }
        }
        _ => assert_eq!(merged, stored),
    }
}
