//! Conforming servers on bad networks are not failed, and what it took to pass them shows in every report.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::support::counting::{Counter, HOLD_AND_CUT, is_send, pause_route, status, with_route_x};
use crate::support::proxy::{Reply, on_call, on_reply};
use crate::support::{Folder, REPORTS, Ran, listen, reference, variant};

const GET_X: &str = "cases: [{ id: x, steps: [{ request: GET /x, expect: { status: 200 } }] }]";

fn cases(folder: &Folder) -> Vec<Value> {
    folder.report()["cases"].as_array().unwrap().clone()
}

fn earlier_attempts(case: &Value) -> Vec<Value> {
    case["earlier_attempts"]
        .as_array()
        .cloned()
        .unwrap_or_default()
}

mod flaky_passes {
    use super::*;

    const THREE_TRIES: &str =
        "cases: [{ id: x, tries: 3, steps: [{ request: GET /x, expect: { status: 200 } }] }]";

    /// The one case passed, and every report says that it took more attempts. In JUnit, each is this element.
    #[track_caller]
    fn assert_flaky(folder: &Folder, ran: Ran, elements: &[&str]) {
        ran.exits(0).says(&folder.warning("flaky"));
        for name in ["reports/diff.md", "reports/report.html"] {
            assert!(folder.read(name).contains("flaky"), "{name}");
        }

        let case = &cases(folder)[0];
        assert_eq!(case["outcome"], "passed");
        assert_eq!(earlier_attempts(case).len(), elements.len());
        for attempt in earlier_attempts(case) {
            assert_ne!(attempt["reason"].as_str().unwrap(), "");
        }

        let junit = folder.read("reports/junit.xml");
        let junit = roxmltree::Document::parse(&junit).unwrap();
        let testcase = junit
            .descendants()
            .find(|node| node.has_tag_name("testcase"));
        let children: Vec<_> = testcase
            .unwrap()
            .children()
            .filter(|child| child.is_element() && !child.has_tag_name("system-out"))
            .map(|child| child.tag_name().name())
            .collect();
        assert_eq!(children, elements);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn after_bad_timing() {
        let folder = Folder::with_cases(
            "cases: [{ id: x, steps: [{ request: GET /x, expect: { status: 200 }, timing: { status: 409 } }] }]",
        );
        let (target, _) = with_route_x(|nth| status(if nth <= 2 { 409 } else { 200 })).await;
        let ran = folder.mine(&target.url, "").await;
        assert_flaky(&folder, ran, &["flakyFailure", "flakyFailure"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn after_a_failed_try() {
        let folder = Folder::with_cases(THREE_TRIES);
        let (target, _) = with_route_x(|nth| status(if nth == 1 { 422 } else { 200 })).await;
        let ran = folder.mine(&target.url, "").await;
        assert_flaky(&folder, ran, &["flakyFailure"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn after_no_answer() {
        let folder = Folder::with_cases(GET_X);
        let (target, _) = with_route_x(|nth| {
            if nth == 1 {
                Reply::hang_up()
            } else {
                status(200)
            }
        })
        .await;
        let ran = folder.mine(&target.url, "").await;
        assert_flaky(&folder, ran, &["flakyError"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn after_a_slow_answer() {
        let folder = Folder::with_cases(
            "cases: [{ id: x, steps: [{ request: GET /x, expect: { status: 200 }, within: 3 }] }]",
        );
        let (target, _) = with_route_x(|nth| Reply {
            delay: Duration::from_millis(if nth == 1 { 3200 } else { 0 }),
            ..status(200)
        })
        .await;
        let ran = folder.mine(&target.url, "").await;
        assert_flaky(&folder, ran, &["flakyError"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_first_try_that_passes_is_not_flaky() {
        let folder = Folder::with_cases(THREE_TRIES);
        let (target, requests) = with_route_x(|_| status(200)).await;
        folder
            .mine(&target.url, "")
            .await
            .exits(0)
            .never_says("flaky");
        assert_eq!(folder.report()["warnings"], json!([]));
        assert_eq!(requests.total(), 1);
    }
}

mod lost_answers {
    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn one_send_in_fifty_is_stored_and_dropped_and_every_report_counts_them() {
        // 160 sends. A case that ran again in its old world would find too many messages.
        let folder = Folder::with_cases(
            "cases:
              - id: ten-sends
                rows: [{ a: {}, b: {}, c: {}, d: {} }, { e: {}, f: {}, g: {}, h: {} }]
                given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
                steps:
                  - { repeat: 10, steps: [{ as: bot, do: send, with: { conversation_id: $chat.id } }] }
                  - { as: alice, do: transcript, with: { in: $chat }, matches: { $length: 10 } }",
        );
        let sends = Counter::default();
        let lossy = on_reply(move |call, reply| {
            if is_send(call) && sends.add().is_multiple_of(50) {
                *reply = Reply::hang_up();
            }
        });
        let target = variant(vec![lossy]).await;
        let count = "3 requests got no answer";
        folder.mine(&target.url, "").await.exits(0).says(count);
        folder.warning(count);
        for name in REPORTS {
            assert!(folder.read(name).contains(count), "{name}");
        }
        assert_eq!(folder.column("cases", "outcome"), ["passed"; 16]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_gateways_error_page_is_no_answer() {
        let sends = Counter::default();
        let gateway = on_call(move |call| match is_send(call).then(|| sends.add())? {
            1 => Some(Reply::page(502)),
            2 => Some(Reply::page(503)),
            3 => Some(Reply::page(504)),
            _ => None,
        });
        let (target, folder) = (variant(vec![gateway]).await, Folder::new());
        folder
            .run(&target, "reply-can-have-several-parts")
            .await
            .exits(0);
        folder.warning("3 requests got no answer");
        assert_eq!(earlier_attempts(&cases(&folder)[0]).len(), 3);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_502_with_the_envelope_is_the_servers_own_answer() {
        let (target, requests) = with_route_x(|_| Reply::error(502, "internal_error")).await;
        Folder::with_cases(GET_X)
            .mine(&target.url, "")
            .await
            .exits(1);
        assert_eq!(requests.total(), 1);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_case_runs_again_only_if_that_is_safe() {
        for (key, method, code, attempts) in [
            ("given: { agents: [bot] },", "POST", 0, 2),
            ("read_only: true,", "POST", 0, 2),
            ("", "GET", 0, 2),
            ("", "POST", 3, 1),
        ] {
            let step = format!("{{ request: {method} /x, expect: {{ status: 200 }} }}");
            let case = format!("cases: [{{ id: x, {key} steps: [{step}] }}]");
            let folder = Folder::with_cases(&case);
            let (target, requests) = with_route_x(|nth| {
                if nth == 1 {
                    Reply::hang_up()
                } else {
                    status(200)
                }
            })
            .await;
            folder.mine(&target.url, "").await.exits(code);
            assert_eq!(requests.total(), attempts, "{case}");
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn one_reset_of_a_held_stream_is_no_failure() {
        let sends = Counter::default();
        let reset = on_call(move |call| (is_send(call) && sends.add() == 1).then(Reply::hang_up));
        let (target, folder) = (variant(vec![reset]).await, Folder::new());
        folder
            .run(&target, "nothing-shows-before-finish")
            .await
            .exits(0);
        assert_eq!(folder.column("cases", "outcome"), ["passed"]);
        folder.warning("got no answer");
    }
}

mod throttling {
    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_gateways_429_is_waited_out_and_not_taken_for_the_rate_limit() {
        let sends = Counter::default();
        let gateway =
            on_call(move |call| (is_send(call) && sends.add() == 5).then(|| Reply::page(429)));
        let (target, folder) = (variant(vec![gateway]).await, Folder::new());
        let ran = folder
            .run(&target, "rate-limits/burst-is-cut-off")
            .await
            .exits(0);
        assert_eq!(folder.column("cases", "outcome"), ["passed"]);
        ran.says(&folder.warning("429"));
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_429_or_503_that_no_case_asked_for_is_waited_out() {
        let sends = Counter::default();
        let busy = on_call(move |call| match is_send(call).then(|| sends.add())? {
            1 => Some(Reply::error(429, "rate_limited").header("retry-after", "1")),
            2 => Some(Reply::error(503, "unavailable").header("retry-after", "1")),
            _ => None,
        });
        let (target, folder) = (variant(vec![busy]).await, Folder::new());
        folder
            .run(&target, "reply-can-have-several-parts")
            .await
            .exits(0);
        let case = &cases(&folder)[0];
        assert_eq!(case["outcome"], "passed");
        assert_eq!(earlier_attempts(case).len(), 0);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_route_that_is_shut_for_an_hour_costs_only_the_cases_that_use_it() {
        let shut = on_call(|call| {
            let refusal = Reply::error(429, "rate_limited").header("retry-after", "3600");
            call.path.starts_with("/v1/users/").then_some(refusal)
        });
        let (target, folder) = (variant(vec![shut]).await, Folder::new());
        // One job, so that the others start only after the route has been met.
        let lookups = "sender-can-be-looked-up others-cannot-be-looked-up";
        let others = "direct-message-arrives-whole answer-is-the-stored-message";
        folder
            .run(&target, &format!("--jobs 1 {lookups} {others}"))
            .await
            .exits(3)
            .never_says("FAIL");
        assert_eq!(cases(&folder).len(), 4);
        for case in cases(&folder) {
            if case["name"].as_str().unwrap().ends_with("-looked-up") {
                assert_eq!(case["outcome"], "error", "{case:#}");
                let reason = case["reason"].as_str().unwrap();
                assert!(reason.starts_with("not judged"), "{reason}");
                assert!(reason.contains("GET /v1/users/"), "{reason}");
            } else {
                assert_eq!(case["outcome"], "passed", "{case:#}");
            }
        }
    }
}

mod one_connection_at_a_time {
    use super::*;

    /// The reference, behind a front that serves each connection to its end before it accepts the next.
    async fn server() -> String {
        let ((listener, url), upstream) = (listen().await, reference());
        tokio::spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                let address = upstream.trim_start_matches("http://");
                let mut server = TcpStream::connect(address).await.unwrap();
                _ = tokio::io::copy_bidirectional(&mut client, &mut server).await;
            }
        });
        url
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn cases_pass_with_the_default_flags() {
        let (url, folder) = (server().await, Folder::new());
        folder
            .cli(&format!("run --target {url} groups/invocations/"))
            .await
            .exits(0);
        assert!(cases(&folder).len() > 20);
        for case in cases(&folder) {
            assert_eq!(case["outcome"], "passed", "{case:#}");
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_case_that_needs_two_requests_at_once_is_not_judged() {
        let (url, folder) = (server().await, Folder::new());
        let filters =
            "token-reads-its-profile open-stream-lets-others-pass held-poll-wakes/message";
        folder
            .cli(&format!("run --target {url} {filters}"))
            .await
            .exits(3)
            .never_says("FAIL");
        let [held_poll, profile, held_stream] = &cases(&folder)[..] else {
            panic!("three cases were selected");
        };
        assert_eq!(profile["outcome"], "passed");
        for case in [held_poll, held_stream] {
            assert_eq!(case["outcome"], "not_run", "{case:#}");
            let reason = case["reason"].as_str().unwrap();
            assert!(reason.contains("one connection at a time"), "{reason}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_of_latency_is_not_a_poll_that_waits() {
    let far_away = on_reply(|_, reply| reply.delay = Duration::from_secs(1));
    let (target, folder) = (variant(vec![far_away]).await, Folder::new());
    folder
        .run(&target, "delivery/held-polls/timeout-0-does-not-wait")
        .await
        .exits(0);
    assert_eq!(folder.column("cases", "outcome"), ["passed"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_signing_secret_needs_no_padding() {
    let unpadded = on_reply(|_, reply| {
        if let Some(Value::String(secret)) = reply.json.get_mut("signing_secret") {
            assert_eq!(secret.pop(), Some('='));
        }
    });
    let (target, folder) = (variant(vec![unpadded]).await, Folder::new());
    folder
        .run(&target, "--events webhook second-reply-is-refused")
        .await
        .exits(0);
    assert_eq!(folder.column("cases", "outcome"), ["passed"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_503_is_counted_and_searched_for_leaks() {
    let (said, polls) = (std::sync::Mutex::new(String::new()), Counter::default());
    let leaky_outage = on_call(move |call| {
        let mut said = said.lock().unwrap();
        said.push_str(call.json["text"].as_str().unwrap_or_default());
        let mut outage = Reply::error(503, "server_configuration_error");
        outage.json["error"]["message"] = json!(*said);
        (call.path == "/v1/events" && polls.add() % 2 == 1).then_some(outage)
    });
    let (target, folder) = (variant(vec![leaky_outage]).await, Folder::new());
    folder
        .run(&target, "ambient-talk-is-not-delivered")
        .await
        .exits(1)
        .says("FAIL  boundary.ambient")
        .says("got 503");
}

#[tokio::test(flavor = "multi_thread")]
async fn cutting_a_stream_that_never_arrived_shows_nothing() {
    for (status, words) in [
        (502, "a gateway answered 502"),
        (500, "got 500 before the cut"),
    ] {
        let refuse = on_call(move |call| is_send(call).then(|| Reply::page(status)));
        let target = variant(vec![refuse, pause_route()]).await;
        Folder::with_cases(HOLD_AND_CUT)
            .mine(&target.url, "")
            .await
            .exits(1)
            .says(words);
    }
}
