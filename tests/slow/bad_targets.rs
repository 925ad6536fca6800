//! Targets that are down, silent, endless or slow. Each run ends, with reports.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::io::AsyncWriteExt;
use wiremock::ResponseTemplate;

use crate::support::proxy::{on_events, on_reply};
use crate::support::{
    Folder, REPORTS, answer_ok, listen, mock, raw_server, reference, unused_address, variant,
};

const ME: &str =
    "cases: [{ id: me, steps: [{ request: GET /v1/agents/me, expect: { status: 200 } }] }]";

#[tokio::test]
async fn a_target_that_is_down_gets_one_message() {
    let (folder, (_reserved, url)) = (Folder::new(), unused_address());
    let ran = folder.cli(&format!("run --target {url}")).await.exits(3);
    assert_eq!(
        ran.said.matches("cannot connect").count(),
        1,
        "{}",
        ran.said
    );
    assert!(ran.said.lines().count() < 15);
    assert_eq!(folder.report()["verdict"], "incomplete");
    assert!(folder.read(REPORTS[1]).contains("<error"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_target_that_dies_mid_run_is_incomplete_and_not_failed() {
    let ((listener, url), upstream) = (listen().await, reference());
    tokio::spawn(async move {
        let (mut connections, started) = (tokio::task::JoinSet::new(), Instant::now());
        while connections.len() < 12 && started.elapsed() < Duration::from_secs(60) {
            let (mut stream, _) = listener.accept().await.unwrap();
            let mut behind = tokio::net::TcpStream::connect(upstream.trim_start_matches("http://"))
                .await
                .unwrap();
            connections.spawn(async move {
                tokio::io::copy_bidirectional(&mut stream, &mut behind).await
            });
        }
    });
    let folder = Folder::new();
    folder
        .cli(&format!("run --target {url}"))
        .await
        .exits(3)
        .never_says("FAIL");
    assert!(
        folder
            .column("cases", "outcome")
            .contains(&"not_run".to_owned())
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dropped_connection_is_an_error_inside_its_case() {
    let folder = Folder::with_cases(
        "cases: [{ id: get, rows: { a: { at: /up }, b: { at: /drop } }, steps: [{ request: 'GET ${row.at}', expect: { status: 200 } }] }]",
    );
    let url = raw_server(async |mut stream, request| {
        if request.contains("/up") {
            answer_ok(&mut stream).await
        } else {
            Ok(())
        }
    })
    .await;
    folder.mine(&url, "").await.exits(3);
    let junit = folder.read(REPORTS[1]);
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let cases: Vec<_> = junit
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .collect();
    assert_eq!(
        cases
            .iter()
            .map(|case| case
                .first_element_child()
                .map(|child| child.tag_name().name()))
            .collect::<Vec<_>>(),
        [None, Some("error")]
    );
    assert_eq!(
        ["tests", "failures", "errors"].map(|total| junit.root_element().attribute(total).unwrap()),
        ["2", "0", "1"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_deadline_covers_a_body_that_drips_and_a_target_that_is_silent() {
    let drip = raw_server(async |mut stream, _| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        loop {
            stream.write_all(b" ").await?;
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    });
    let silent = raw_server(async |_stream, _| std::future::pending().await);
    let folder = Folder::with_cases(ME);
    folder
        .mine(&drip.await, "--timeout 1")
        .await
        .exits(3)
        .says("no complete answer within 1 s");
    folder
        .cli(&format!("run --target {} --timeout 1", silent.await))
        .await
        .exits(3)
        .says("no complete answer within 1 s");
    assert_eq!(folder.report()["verdict"], "incomplete");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_body_is_cut_off_at_the_limit() {
    let url = raw_server(async |mut stream, _| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        loop {
            stream.write_all(&[b'['; 65536]).await?;
        }
    });
    Folder::with_cases(ME)
        .mine(&url.await, "")
        .await
        .exits(3)
        .says("limit of 8 MiB");
}

#[tokio::test(flavor = "multi_thread")]
async fn html_and_deep_nesting_are_not_json() {
    for body in [
        "<html>Welcome</html>".to_owned(),
        "[".repeat(100_000) + &"]".repeat(100_000),
    ] {
        let (target, folder) = (
            mock(ResponseTemplate::new(200).set_body_string(body)).await,
            Folder::with_cases(ME),
        );
        folder
            .mine(&target.uri(), "")
            .await
            .exits(1)
            .says("body is not JSON");
        folder
            .cli(&format!("run --target {}", target.uri()))
            .await
            .exits(3)
            .says("the control API is broken");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn endless_events_stop_at_the_limit() {
    let count = AtomicUsize::new(0);
    let flood = on_reply(move |call, reply| {
        if call.path == "/v1/events" {
            let page = count.fetch_add(1, Ordering::Relaxed);
            let events: Vec<_> = (0..100)
                .map(|n| json!({ "event_id": format!("evt_{page}_{n}"), "event_type": "noise" }))
                .collect();
            *reply = crate::support::proxy::Reply {
                status: 200,
                json: json!({ "events": events, "next_cursor": page + 1 }),
                ..Default::default()
            };
        }
    });
    let target = variant(vec![flood]).await;
    Folder::new()
        .run(&target, "second-reply-is-refused")
        .await
        .exits(3)
        .says("limit of 5,000 events");
}

#[tokio::test]
async fn a_target_that_always_throttles_is_given_up() {
    let target = mock(ResponseTemplate::new(429).insert_header("retry-after", "3600")).await;
    Folder::new()
        .cli(&format!("run --target {}", target.uri()))
        .await
        .exits(3)
        .says("keeps answering 429");
}

#[tokio::test]
async fn a_redirect_is_seen_and_not_followed() {
    let second = mock(ResponseTemplate::new(200)).await;
    let first = mock(ResponseTemplate::new(307).insert_header("location", second.uri())).await;
    let folder = Folder::with_cases(
        "cases: [{ id: post, steps: [{ request: POST /v1/messages, json: {}, expect: { status: 307 } }] }]",
    );
    folder.mine(&first.uri(), "").await.exits(0);
    assert_eq!(second.received_requests().await.unwrap().len(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_event_may_come_before_its_trigger_returns_or_late_behind_another() {
    let folder = Folder::with_cases(
        "cases:
          - id: second-invite
            given: { people: [alice, bob], agents: [bot], direct: { a: [alice, bot], b: [bob, bot] } }
            steps:
              - { as: bot, do: invite, with: { user_ids: [$alice.id] }, save: first }
              - { as: bot, do: invite, with: { user_ids: [$bob.id] }, save: second }
              - { as: alice, do: decline, with: { id: $first.invite.id } }
              - { as: bob, do: decline, with: { id: $second.invite.id } }
              - { as: bot, event: group.invite.expired, where: { data: { invite_id: $second.invite.id } } }
              - { as: bot, event: group.invite.expired, matches: { data: { invite_id: $first.invite.id } } }",
    );
    let slow_trigger = on_reply(|call, reply| {
        reply.delay = Duration::from_millis(if call.path.ends_with("/decline") {
            300
        } else {
            0
        })
    });
    folder
        .mine(&variant(vec![slow_trigger]).await.url, "--events webhook")
        .await
        .exits(0);
    let withheld = Mutex::new(None);
    let late = on_events(move |events| {
        let mut withheld = withheld.lock().unwrap();
        let (since, event) = withheld.get_or_insert_with(|| (Instant::now(), events.pop()));
        events.extend(event.take_if(|_| since.elapsed() > Duration::from_millis(1500)));
    });
    folder
        .mine(&variant(vec![late]).await.url, "")
        .await
        .exits(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_leak_that_comes_after_its_case_has_ended_is_caught() {
    let (said, marked) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
    let leak = on_reply(move |call, reply| {
        said.lock().unwrap().extend(call.json.get("text").cloned());
        let has_marker = reply.json.to_string().contains("\"marker\"");
        if let Some(events) = reply
            .json
            .get_mut("events")
            .and_then(|events| events.as_array_mut())
            .filter(|_| call.path == "/v1/events")
            && marked.fetch_add(has_marker.into(), Ordering::Relaxed) > 0
        {
            events.push(json!({ "event_id": "evt_late", "event_type": "digest.ready", "data": *said.lock().unwrap() }));
        }
    });
    let (target, folder) = (variant(vec![leak]).await, Folder::new());
    folder
        .run(&target, "ambient-talk-is-not-delivered")
        .await
        .exits(1);
    assert_eq!(folder.column("findings", "id"), ["boundary.ambient"]);
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_is_stopped_leaves_no_green_report() {
    for (signal, code, verdict) in [
        ("INT", Some(3), Some("incomplete")),
        ("TERM", Some(3), Some("incomplete")),
        ("KILL", None, None),
    ] {
        let folder = Folder::with_cases(ME);
        folder
            .cli("run --reference second-reply-is-refused")
            .await
            .exits(0);
        let (listener, url) = listen().await;
        let run = folder
            .command(&format!(
                "run --cases mine.yaml --target {url} --timeout 600"
            ))
            .spawn()
            .unwrap();
        let _asked = listener.accept().await.unwrap();
        folder
            .shell(&format!("kill -{signal} {}", run.id().unwrap()))
            .await
            .exits(0);
        assert_eq!(run.wait_with_output().await.unwrap().status.code(), code);
        assert_eq!(
            folder
                .path(REPORTS[0])
                .exists()
                .then(|| folder.report()["verdict"].clone()),
            verdict.map(Into::into)
        );
    }
}

#[tokio::test]
async fn a_report_that_cannot_be_written_makes_the_run_incomplete() {
    let folder = Folder::new();
    folder.write("reports/junit.xml/in-the-way", "");
    folder
        .cli("run --reference second-reply-is-refused")
        .await
        .exits(3)
        .says("cannot write reports/junit.xml");
    assert_eq!(folder.report()["verdict"], "incomplete");
}
