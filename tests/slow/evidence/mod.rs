//! A green verdict rests on evidence. A server that the run could not judge, or that it saw misbehave, never gets one.

mod drivers;
mod late_events;
mod merging;
mod no_answer;
mod optional_features;
mod rate_limits;
mod retries;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use axum::http::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::counting::{Counter, is_send, status, with_route_x};
use crate::support::layers::{without_action, wrong_signing_secret};
use crate::support::proxy::{Call, Layer, Proxy, Reply, on_call, on_events, on_reply};
use crate::support::{Folder, Ran, listen, reference, unused_address, variant};

#[track_caller]
fn assert_finds(folder: &Folder, id: &str) {
    let findings = folder.column("findings", "id");
    assert!(
        findings.iter().any(|found| found == id),
        "no {id} in {findings:?}"
    );
}

fn last_line(ran: &Ran) -> &str {
    ran.said.lines().last().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_last_line_counts_the_rules_that_known_failures_leave_untested() {
    let lose =
        on_events(|events| events.retain(|event| event["data"].get("invocation_id").is_none()));
    let (target, folder) = (variant(vec![lose]).await, Folder::new());
    folder.write("known.txt", "invocation.delivered");
    let cases = "second-reply-is-refused reply-can-have-several-parts token-reads-its-profile";
    let flags = format!("--known-failures known.txt --timeout 5 {cases}");
    let ran = folder.run(&target, &flags).await.exits(0);
    assert_eq!(
        folder.strings("untested"),
        ["invocation.reply", "invocation.single-use"]
    );
    assert!(last_line(&ran).contains("2 rules untested"), "{}", ran.said);
}

#[tokio::test]
async fn a_profile_has_one_verdict_in_the_terminal_the_html_and_the_json() {
    // All of one profile, and a part of another.
    let folder = Folder::new();
    let arguments = "run --reference 'groups/*' token-reads-its-profile";
    let mut ran = folder.cli(arguments).await.exits(0);
    let (report, html) = (folder.report(), folder.read("reports/report.html"));
    assert_eq!(report["profiles"]["messaging"], "passed");
    for profile in ["groups", "messaging"] {
        let verdict = report["profiles"][profile].as_str().unwrap();
        ran = ran.says(&format!("{profile}: {verdict}"));
        let tag = format!(r#"{profile} <span class="tag {verdict}">{verdict}</span>"#);
        assert!(html.contains(&tag), "no {tag} in report.html");
    }
}
