//! Attaching to targets that are not like the reference.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use crate::acme;
use crate::support::counting::{Counter, HOLD_AND_CUT, is_send, one_in, pause_route};
use crate::support::layers::{without_action, wrong_signing_secret};
use crate::support::proxy::{Proxy, Reply, on_call, on_reply};
use crate::support::{
    Folder, json_answer, listen, mock, project_file, reference, unused_address, variant,
};

const PING: &str =
    "cases: [{ id: ping, steps: [{ request: GET /ping, expect: { status: 200 } }] }]";

#[tokio::test(flavor = "multi_thread")]
async fn the_example_driver_certifies_a_server_with_no_control_api() {
    let target = variant(acme::layers()).await;
    let flags = format!(
        "--target {} --driver {} --profile groups",
        target.url,
        project_file("docs/examples/driver.yaml")
    );
    let folder = Folder::new().env("ACME_ADMIN_KEY", acme::ADMIN_KEY);
    folder
        .cli(&format!("run {flags}"))
        .await
        .exits(0)
        .says("certified: acme-relay 1.4.0");
    folder
        .cli(&format!("doctor {flags}"))
        .await
        .exits(0)
        .says("about optional features that are not served");
    Folder::new()
        .cli(&format!("run {flags}"))
        .await
        .exits(2)
        .says("ACME_ADMIN_KEY is not set");
    // A driver that does not work is no fault of the contract.
    let wrong = Folder::new().env("ACME_ADMIN_KEY", "wrong-key");
    wrong
        .cli(&format!("run {flags}"))
        .await
        .exits(3)
        .says("driver.yaml:")
        .never_says("wrong-key");
}

#[tokio::test(flavor = "multi_thread")]
async fn with_no_control_api_nothing_is_changed() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let seen = calls.clone();
    let hide = on_call(move |call| {
        seen.lock()
            .unwrap()
            .push(format!("{} {}", call.method, call.path));
        call.is_control().then(|| Reply::error(404, "not_found"))
    });
    let upstream = reference();
    let made = crate::support::proxy::client()
        .post(format!("{upstream}/_conformance/v1/agent.create"))
        .header("content-type", "application/json");
    let made = made
        .body(r#"{"world": "w", "name": "live"}"#)
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    let token = serde_json::from_str::<serde_json::Value>(&made).unwrap()["token"]
        .as_str()
        .unwrap()
        .to_owned();
    let target = Proxy::start(&upstream, vec![hide]).await;
    let folder = Folder::new().env("RELAY_TEST_AGENT_TOKEN", &token);
    folder
        .run(&target, "")
        .await
        .exits(3)
        .says("--driver")
        .says("\nincomplete: ");
    let calls = calls.lock().unwrap();
    assert!(calls.contains(&"GET /v1/agents/me".to_owned()));
    assert!(
        calls.iter().all(|call| call.starts_with("GET ")
            && !call.contains("/v1/events")
            && !call.contains("/v1/webhooks")),
        "{calls:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn with_no_clock_the_untested_rules_are_listed() {
    let (target, folder) = (
        variant(vec![without_action("clock.advance")]).await,
        Folder::new(),
    );
    let ran = folder.run(&target, "--profile groups").await;
    ran.exits(3)
        .says("needs the action clock.advance")
        .says("--real-time")
        .says("invite.active-deadline");
    folder
        .cli(&format!("doctor --target {}", target.url))
        .await
        .exits(1)
        .says("missing  clock.advance, used by")
        .says("ok       webhook");
}

#[tokio::test(flavor = "multi_thread")]
async fn real_time_waits_in_place_of_the_clock_up_to_its_limit() {
    let folder = Folder::with_cases(
        "cases:
          - id: wait
            rows: { short: { seconds: 1 }, long: { seconds: 901 } }
            steps:
              - { value: $now, save: start }
              - { do: clock.advance, with: { seconds: $row.seconds } }
              - { value: $now, matches: { $not: { $after: { time: $start, within: 0.99 } } } }",
    );
    let target = variant(vec![without_action("clock.advance")]).await;
    folder
        .mine(&target.url, "--real-time")
        .await
        .exits(3)
        .says("at most 15 minutes");
    assert_eq!(folder.column("cases", "outcome"), ["not_run", "passed"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_broken_control_action_is_an_error_and_no_failure() {
    let broken = on_call(|call| {
        call.path
            .ends_with("/group.add")
            .then(|| Reply::error(500, "internal_error"))
    });
    let (target, folder) = (variant(vec![broken]).await, Folder::new());
    folder
        .run(&target, "groups/lifecycle")
        .await
        .exits(3)
        .says("group.add answered 500")
        .never_says("FAIL");
    folder
        .cli(&format!("doctor --target {}", target.url))
        .await
        .exits(1)
        .says("broken   group.add, used by");
    folder
        .cli("doctor --reference")
        .await
        .exits(0)
        .never_says("missing");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_target_with_only_webhooks_is_read_by_them_and_left_with_none() {
    let webhooks = Arc::new(AtomicUsize::new(0));
    let count = webhooks.clone();
    let layers = vec![
        on_call(|call| (call.path == "/v1/events").then(|| Reply::error(404, "not_found"))),
        on_reply(move |call, reply| match reply.status {
            200 if call.path.ends_with("/capabilities") => {
                reply.json["events"] = json!(["webhook"])
            }
            201 if call.path == "/v1/webhooks" => {
                count.fetch_add(1, Ordering::Relaxed);
            }
            204 if call.path.starts_with("/v1/webhooks/") => {
                count.fetch_sub(1, Ordering::Relaxed);
            }
            _ => {}
        }),
    ];
    let (target, folder) = (variant(layers).await, Folder::new());
    let (_reserved, address) = unused_address();
    let flags = format!(
        "--webhook-listen {} --webhook-url {address}/behind/a/tunnel",
        address.trim_start_matches("http://")
    );
    let cases = "groups/boundary delivery/webhook-delivery --skip replay-reaches-back";
    folder
        .run(&target, &format!("{flags} {cases}"))
        .await
        .exits(0)
        .says("quiet time");
    assert_eq!(webhooks.load(Ordering::Relaxed), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_delivery_with_a_wrong_signature_fails() {
    let (target, folder) = (variant(vec![wrong_signing_secret()]).await, Folder::new());
    folder
        .run(&target, "--events webhook second-reply-is-refused")
        .await
        .exits(1);
    assert_eq!(folder.column("findings", "id"), ["events.webhook"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_gateway_gets_its_header_and_its_429s_are_waited_out() {
    let is_throttled = one_in(11);
    let gateway = on_call(move |call| {
        if call
            .headers
            .get("x-gateway")
            .is_none_or(|key| key != "open sesame")
        {
            return Some(Reply::error(403, "forbidden"));
        }
        // A held request's 429 would race with its case's next step. The next two tests have those.
        let is_held = call.headers.contains_key("transfer-encoding");
        (!is_held && is_throttled(call))
            .then(|| Reply::error(429, "rate_limited").header("retry-after", "0"))
    });
    let (target, folder) = (
        variant(vec![gateway]).await,
        Folder::new().env("GATE", "open sesame"),
    );
    folder
        .run(
            &target,
            "--header-env X-Gateway=GATE groups/invocation groups/streams",
        )
        .await
        .exits(0);
}

/// A target that answers the first send with a 429, and the count of sends.
async fn busy_once() -> (Proxy, Counter) {
    let sends = Counter::default();
    let count = sends.clone();
    let busy = on_call(move |call| {
        (is_send(call) && count.add() == 1).then(|| Reply::error(429, "rate_limited"))
    });
    (variant(vec![busy, pause_route()]).await, sends)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_held_request_that_meets_a_429_is_sent_again_before_it_is_cut() {
    let (target, sends) = busy_once().await;
    Folder::with_cases(HOLD_AND_CUT)
        .mine(&target.url, "")
        .await
        .exits(0);
    assert_eq!(sends.total(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_held_request_that_meets_a_429_is_sent_again_when_it_is_finished() {
    let (target, sends) = busy_once().await;
    Folder::new()
        .run(&target, "nothing-shows-before-finish")
        .await
        .exits(0);
    assert_eq!(sends.total(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn wait_gives_a_target_time_to_come_up() {
    for (wait, code) in [("", 3), ("--wait 30", 0)] {
        let requests = Counter::default();
        let slow_start = on_call(move |_| {
            (requests.add() <= 8).then(|| Reply {
                status: 503,
                ..Reply::default()
            })
        });
        let target = variant(vec![slow_start]).await;
        let flags = format!("{wait} second-reply-is-refused");
        Folder::new().run(&target, &flags).await.exits(code);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn https_needs_a_certificate_that_is_trusted() {
    let behind = mock(json_answer(200, json!({}))).await;
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    crate::support::proxy::client();
    let provider = rustls::crypto::CryptoProvider::get_default()
        .unwrap()
        .clone();
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key)
        .unwrap();
    let (acceptor, (listener, url), address) = (
        tokio_rustls::TlsAcceptor::from(Arc::new(config)),
        listen().await,
        *behind.address(),
    );
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            if let Ok(mut stream) = acceptor.accept(stream).await {
                let _ = tokio::io::copy_bidirectional(
                    &mut stream,
                    &mut tokio::net::TcpStream::connect(address).await.unwrap(),
                )
                .await;
            }
        }
    });
    let (folder, url) = (Folder::with_cases(PING), url.replace("http", "https"));
    folder.write("ca.pem", made.cert.pem());
    folder.mine(&url, "").await.exits(3).says("--ca-cert");
    folder.mine(&url, "--ca-cert ca.pem").await.exits(0);
    folder
        .mine(&url, "--ca-cert mine.yaml")
        .await
        .exits(2)
        .says("no PEM certificate");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_target_that_slows_under_load_gets_fewer_requests_and_no_false_alarm() {
    // It serves one request at a time, so 64 at once would take longer than the timeout.
    let busy_until = Mutex::new(std::time::Instant::now());
    let too_late = Counter::default();
    let count = too_late.clone();
    let serial = on_reply(move |_, reply| {
        let (mut until, now) = (busy_until.lock().unwrap(), std::time::Instant::now());
        *until = until.max(now) + Duration::from_millis(40);
        reply.delay = *until - now;
        if reply.delay > Duration::from_secs(2) {
            count.add();
        }
    });
    let rows: Vec<_> = (0..128).map(|row| format!("r{row}: {{}}")).collect();
    let folder = Folder::with_cases(&format!(
        "cases: [{{ id: ping, rows: {{ {} }}, steps: [{{ request: GET /ping, expect: {{ status: 404 }} }}] }}]",
        rows.join(", ")
    ));
    folder
        .mine(&variant(vec![serial]).await.url, "--timeout 2 --jobs 64")
        .await
        .exits(0);
    // Second attempts alone would get the run to pass.
    assert_eq!(too_late.total(), 0);
}
