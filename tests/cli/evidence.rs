//! A green verdict rests on evidence. A server that the run could not judge, or that it saw misbehave, never gets one.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use axum::http::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

use crate::legal::without_action;
use crate::support::proxy::{Call, Layer, Proxy, Reply, on_call, on_events, on_reply};
use crate::support::{Folder, Ran, listen, reference, variant};

/// Counts what a layer sees.
#[derive(Clone, Default)]
pub struct Counter(Arc<AtomicUsize>);

impl Counter {
    /// Counts one more, and gives the new total.
    pub fn add(&self) -> usize {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn total(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

/// The reference with one more route, `/x`, whose answer depends on the number of the request, from 1.
pub async fn with_route_x(
    answer: impl Fn(usize) -> Reply + Send + Sync + 'static,
) -> (Proxy, Counter) {
    let requests = Counter::default();
    let count = requests.clone();
    let route = on_call(move |call| (call.path == "/x").then(|| answer(count.add())));
    (variant(vec![route]).await, requests)
}

pub fn status(status: u16) -> Reply {
    Reply {
        status,
        json: json!({}),
        ..Reply::default()
    }
}

pub fn is_send(call: &Call) -> bool {
    call.method == Method::POST && call.path == "/v1/messages"
}

/// A list of strings in report.json.
pub fn strings(folder: &Folder, list: &str) -> Vec<String> {
    serde_json::from_value(folder.report()[list].clone()).unwrap()
}

/// The warning in report.json that has these words.
#[track_caller]
pub fn warning(folder: &Folder, words: &str) -> String {
    let warnings = strings(folder, "warnings");
    let found = warnings.iter().find(|line| line.contains(words));
    found
        .unwrap_or_else(|| panic!("no {words:?} in {warnings:?}"))
        .clone()
}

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

pub async fn run(folder: &Folder, target: &Proxy, flags: &str) -> Ran {
    folder
        .cli(&format!("run --target {} {flags}", target.url))
        .await
}

mod rate_limits {
    use super::*;

    const BURST: &str = "rate-limits/burst-is-cut-off";

    /// One after another, 61 sends take longer than a window lasts.
    fn slow_sends() -> Layer {
        on_reply(|call, reply| {
            if is_send(call) {
                reply.delay = Duration::from_millis(170);
            }
        })
    }

    fn no_rate_limit() -> Layer {
        let accepted = Mutex::new(Value::Null);
        on_reply(move |call, reply| match reply.status {
            202 if is_send(call) => *accepted.lock().unwrap() = reply.json.clone(),
            429 if is_send(call) => {
                *reply = status(202);
                reply.json = accepted.lock().unwrap().clone();
            }
            _ => {}
        })
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_slow_server_with_no_limit_fails() {
        let target = variant(vec![no_rate_limit(), slow_sends()]).await;
        let folder = Folder::new();
        run(&folder, &target, BURST).await.exits(1);
        assert_eq!(folder.column("findings", "id"), ["rate.ceiling"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_slow_server_with_the_limit_passes() {
        let (target, folder) = (variant(vec![slow_sends()]).await, Folder::new());
        run(&folder, &target, BURST).await.exits(0);
        assert_eq!(folder.column("cases", "outcome"), ["passed"]);
    }
}

mod optional_features {
    use super::*;

    const THREE_CASES_NEED_X: &str = "
requirements:
  x.served: { level: should, says: There is a route x. }
  x.works: { level: must, says: It works. }
features:
  x: { covers: x.served, probe: [{ request: GET /x }] }
cases:
  - { id: always, steps: [{ value: 1, matches: 1 }] }
  - id: needs-x
    covers: x.works
    needs: x
    rows: { a: {}, b: {}, c: {} }
    steps: [{ value: 1, matches: 2 }]";

    fn changes_a_message(call: &Call) -> bool {
        matches!(call.method, Method::PATCH | Method::DELETE)
            && call.path.starts_with("/v1/messages/")
    }

    async fn without_edit_and_unsend(status: u16) -> Proxy {
        let unserved =
            on_call(move |call| changes_a_message(call).then(|| Reply::error(status, "not_found")));
        variant(vec![unserved]).await
    }

    fn unserved(folder: &Folder) -> Vec<String> {
        let report = folder.report();
        let features = report["features"].as_object().unwrap().iter();
        features
            .filter(|(_, served)| !served.as_bool().unwrap())
            .map(|(name, _)| name.clone())
            .collect()
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn refusing_the_sender_is_not_leaving_a_feature_out() {
        // It refuses the sender, and lets anyone else through.
        let backwards = on_reply(|call, reply| match reply.status {
            200 if changes_a_message(call) => *reply = Reply::error(403, "forbidden"),
            404 if changes_a_message(call) => *reply = status(200),
            _ => {}
        });
        let (target, folder) = (variant(vec![backwards]).await, Folder::new());
        run(&folder, &target, "messaging/edits/ messaging/unsends/")
            .await
            .exits(1);
        assert_finds(&folder, "edit.allowed");
        assert_finds(&folder, "unsend.allowed");
        assert_eq!(unserved(&folder), [""; 0]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn the_certificate_names_what_is_left_out() {
        let (target, folder) = (without_edit_and_unsend(404).await, Folder::new());
        let ran = run(&folder, &target, "--profile messaging").await.exits(0);
        assert_eq!(folder.report()["verdict"], "certified");
        assert_eq!(unserved(&folder), ["edits", "unsends"]);
        let (_, without) = last_line(&ran).split_once("without ").unwrap();
        for (name, served) in folder.report()["features"].as_object().unwrap() {
            assert_eq!(without.contains(name), served == false, "{name}: {without}");
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_405_or_a_501_leaves_a_feature_out_too() {
        for status in [405, 501] {
            let (target, folder) = (without_edit_and_unsend(status).await, Folder::new());
            let cases = "messaging/edits/ messaging/unsends/ token-reads-its-profile";
            run(&folder, &target, cases).await.exits(0);
            assert_eq!(unserved(&folder), ["edits", "unsends"]);
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn one_probe_decides_whether_a_users_cases_apply() {
        // The cases that need the feature fail if they run.
        for (answer, served, code) in [(200, true, 1), (403, true, 1), (404, false, 0)] {
            let (target, probes) = with_route_x(move |_| status(answer)).await;
            let folder = Folder::with_cases(THREE_CASES_NEED_X);
            folder.mine(&target.url, "").await.exits(code);
            assert_eq!(folder.report()["features"], json!({ "x": served }));
            assert_eq!(probes.total(), 1);
        }
    }
}

mod retries {
    use super::*;

    const TIMING: &str = "cases:
      - id: x
        steps: [{ request: GET /x, expect: { status: 200 }, timing: { status: 409 } }]";

    /// Relays a connection, and finishes a stream that the client cuts off if `stores` says so.
    async fn finish_cut_stream(
        mut client: TcpStream,
        mut server: TcpStream,
        stores: impl Fn() -> bool,
    ) -> std::io::Result<()> {
        let (mut sent, mut up, mut down) = (String::new(), [0; 8192], [0; 8192]);
        loop {
            tokio::select! {
                length = client.read(&mut up) => {
                    let Ok(length @ 1..) = length else { break };
                    sent += &String::from_utf8_lossy(&up[..length]);
                    server.write_all(&up[..length]).await?;
                }
                length = server.read(&mut down) => {
                    let Ok(length @ 1..) = length else { return Ok(()) };
                    sent.clear();
                    client.write_all(&down[..length]).await?;
                }
            }
        }
        if sent.contains("text-delta") && stores() {
            let mut rest = String::new();
            if !sent.contains("text-end") {
                rest += "data: {\"type\":\"text-end\",\"id\":\"answer\"}\n\n";
            }
            rest += "data: {\"type\":\"finish\"}\n\ndata: [DONE]\n\n";
            let chunks = format!("{:x}\r\n{rest}\r\n0\r\n\r\n", rest.len());
            server.write_all(chunks.as_bytes()).await?;
            server.read_u8().await?;
        }
        Ok(())
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn storing_four_of_six_cut_streams_fails() {
        let ((listener, url), upstream) = (listen().await, reference().await);
        tokio::spawn(async move {
            let cuts = Counter::default();
            while let Ok((client, _)) = listener.accept().await {
                let address = upstream.trim_start_matches("http://");
                let (server, cuts) = (TcpStream::connect(address).await.unwrap(), cuts.clone());
                server.set_nodelay(true).unwrap();
                tokio::spawn(finish_cut_stream(client, server, move || cuts.add() <= 4));
            }
        });
        let folder = Folder::new();
        folder
            .cli(&format!(
                "run --target {url} stream-endings/dropped-connection-stores-nothing"
            ))
            .await
            .exits(1);
        assert_finds(&folder, "stream.disconnect");
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn only_the_outcome_that_timing_explains_is_tried_again() {
        for answers in [&[500][..], &[422], &[409, 500], &[409, 409, 409]] {
            // One more try would pass.
            let (target, requests) =
                with_route_x(|nth| status(*answers.get(nth - 1).unwrap_or(&200))).await;
            let folder = Folder::with_cases(TIMING);
            folder.mine(&target.url, "").await.exits(1);
            assert_eq!(requests.total(), answers.len(), "{answers:?}");
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_case_with_tries_fails_only_if_that_many_fresh_worlds_do() {
        let folder = Folder::with_cases(
            "cases:
              - id: x
                tries: 4
                given: { agents: [bot] }
                steps: [{ as: bot, request: GET /x, expect: { status: 200 } }]",
        );
        for (bad_worlds, code) in [(3, 0), (4, 1)] {
            let tokens = Arc::new(Mutex::new(HashSet::new()));
            let seen = tokens.clone();
            let route = on_call(move |call| {
                (call.path == "/x").then(|| {
                    let mut seen = seen.lock().unwrap();
                    seen.insert(call.headers["authorization"].clone());
                    status(if seen.len() <= bad_worlds { 422 } else { 200 })
                })
            });
            let target = variant(vec![route]).await;
            folder.mine(&target.url, "").await.exits(code);
            assert_eq!(tokens.lock().unwrap().len(), 4);
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_precondition_that_fails_ends_its_case_as_a_warning() {
        let folder = Folder::with_cases(
            "
requirements:
  x.served: { level: should, says: There is a route x. }
  x.works: { level: must, says: It works. }
cases:
  - id: x
    covers: x.works
    steps:
      - { request: GET /x, expect: { status: 200 }, covers: x.served, precondition: true }
      - { request: GET /x, expect: { status: 200 } }",
        );
        let (target, requests) = with_route_x(|_| status(403)).await;
        folder.mine(&target.url, "").await.exits(0).says("WARN");
        assert_eq!(folder.column("cases", "outcome"), ["warned"]);
        assert_eq!(folder.column("findings", "id"), ["x.served"]);
        assert_eq!(requests.total(), 1);
    }
}

mod no_answer {
    use super::*;

    /// Beside a `must` that holds, a `should` that sends "poison".
    const POISON: &str = "
requirements: { any-text: { level: should, says: Any text can be sent. } }
define: [&chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }]
cases:
  - id: plain
    given: *chat
    steps: [{ as: bot, do: send, with: { conversation_id: $chat.id } }]
  - id: poison
    covers: any-text
    given: *chat
    steps: [{ as: bot, do: send, with: { conversation_id: $chat.id, text: poison } }]";

    fn is_poison(call: &Call) -> bool {
        is_send(call) && call.json["parts"][0]["text"] == "poison"
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn hanging_up_on_one_input_every_time_fails_even_a_should() {
        let drops = Counter::default();
        let count = drops.clone();
        let crash = on_call(move |call| {
            is_poison(call).then(|| {
                count.add();
                Reply::hang_up()
            })
        });
        let (target, folder) = (variant(vec![crash]).await, Folder::with_cases(POISON));
        folder.mine(&target.url, "").await.exits(1);
        assert_eq!(folder.column("cases", "outcome"), ["passed", "failed"]);
        assert_eq!(drops.total(), 4);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn never_answering_one_input_leaves_even_a_should_incomplete() {
        let hang = on_reply(|call, reply| {
            if is_poison(call) {
                reply.delay = Duration::from_secs(3600);
            }
        });
        let (target, folder) = (variant(vec![hang]).await, Folder::with_cases(POISON));
        folder.mine(&target.url, "--timeout 1").await.exits(3);
        assert_eq!(folder.column("cases", "outcome"), ["passed", "error"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_step_that_is_always_slower_than_within_is_not_judged() {
        let folder = Folder::with_cases(
            "cases:
              - { id: quick, steps: [{ value: 1, matches: 1 }] }
              - { id: slow, steps: [{ request: GET /x, expect: { status: 200 }, within: 1 }] }",
        );
        let (target, _) = with_route_x(|_| Reply {
            delay: Duration::from_millis(1100),
            ..status(200)
        })
        .await;
        folder
            .mine(&target.url, "")
            .await
            .exits(3)
            .says("not judged")
            .never_says("FAIL");
    }
}

mod drivers {
    use super::*;

    const ACCEPT: &str = "groups/invites/accept-returns-the-conversation/new-group";

    fn with_driver(yaml: &str) -> Folder {
        let folder = Folder::new();
        folder.write("driver.yaml", yaml);
        folder
    }

    /// Serves a documented route under `/app` as well, and counts the requests to that.
    fn app_route(from: &'static str, to: &'static str) -> (Layer, Counter) {
        let requests = Counter::default();
        let count = requests.clone();
        let layer = on_call(move |call| {
            call.path = format!("{to}{}", call.path.strip_prefix(from)?);
            count.add();
            None
        });
        (layer, requests)
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_driver_cannot_excuse_bad_signatures() {
        let other_secret = on_reply(|_, reply| {
            if let Some(secret) = reply.json.get_mut("signing_secret") {
                *secret = json!("whsec_b3RoZXI=");
            }
        });
        let target = variant(vec![other_secret]).await;
        let folder = with_driver("actions: { feed.verify: { steps: [{ value: 1 }] } }");
        let flags = "--driver driver.yaml --events webhook second-reply-is-refused";
        let ran = run(&folder, &target, flags).await.exits(1);
        assert_eq!(folder.column("findings", "id"), ["events.webhook"]);
        ran.says(&warning(&folder, "feed.verify"));
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_drivers_version_of_an_action_that_checks_is_not_used() {
        for action in ["invoke", "history"] {
            let (target, requests) = with_route_x(|_| status(200)).await;
            let folder = with_driver(&format!(
                "actions: {{ {action}: {{ steps: [{{ request: GET /x }}] }} }}"
            ));
            let flags = "--driver driver.yaml history-holds-invocations-and-replies";
            let ran = run(&folder, &target, flags).await.exits(0);
            assert_eq!(requests.total(), 0, "{action}");
            ran.says(&warning(&folder, action));
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn the_suite_still_checks_the_answer_to_a_drivers_request() {
        let folder = with_driver(
            "actions:
              accept:
                steps: [{ request: 'POST /app/invites/${id}/accept', expect: { status: 2xx } }]",
        );
        let accepting = async |change: fn(&mut Reply)| {
            let (route, requests) = app_route("/app/invites", "/v1/groups/invites");
            let change = on_reply(move |call, reply| {
                if call.path.ends_with("/accept") {
                    change(reply);
                }
            });
            let target = variant(vec![route, change]).await;
            let ran = run(&folder, &target, &format!("--driver driver.yaml {ACCEPT}")).await;
            assert!(requests.total() > 0, "{}", ran.said);
            ran
        };
        accepting(|_| {}).await.exits(0);
        accepting(|reply| reply.status = 201)
            .await
            .exits(1)
            .says("got 201");
        accepting(|reply| reply.json["invite"]["created_at"] = json!("yesterday"))
            .await
            .exits(1);
        assert_finds(&folder, "schema:invite:/invite/created_at");
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn replacing_an_agents_request_forfeits_the_certificate() {
        let folder = with_driver(
            "actions:
              send:
                steps:
                  - request: POST /app/send
                    headers: { Idempotency-Key: $key }
                    json:
                      conversation_id: $conversation_id
                      invocation_id: $invocation_id
                      parts: $parts
                      reply_to: $target",
        );
        let (route, requests) = app_route("/app/send", "/v1/messages");
        let target = variant(vec![route]).await;
        run(&folder, &target, "--driver driver.yaml --profile groups")
            .await
            .exits(0)
            .says("\npassed: ");
        assert_eq!(folder.report()["profiles"], json!({ "groups": "passed" }));
        assert!(requests.total() > 0);
    }

    #[tokio::test]
    async fn the_report_holds_the_drivers_hash() {
        let hash_of = async |driver: &str| {
            let folder = with_driver(driver);
            let arguments = "run --reference --driver driver.yaml token-reads-its-profile";
            folder.cli(arguments).await.exits(0);
            folder.report()["driver_hash"].as_str().unwrap().to_owned()
        };
        let first = hash_of("capabilities: { events: [poll] }").await;
        assert_eq!(hash_of("capabilities: { events: [poll] }").await, first);
        assert_ne!(hash_of("capabilities: { events: [webhook] }").await, first);
    }
}

mod merging {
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
        part(&folder, 1, &reference().await, "").await.exits(0);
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
        let (folder, url) = (Folder::new(), reference().await);
        part(&folder, 1, &url, "--events poll").await.exits(0);
        part(&folder, 2, &url, "--events webhook").await.exits(0);
        assert_refused(&folder, "the transport differs").await;
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn parts_have_the_same_driver() {
        let (folder, url) = (Folder::new(), reference().await);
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
        // It holds a port, and does not listen.
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let down = format!("http://{}", socket.local_addr().unwrap());
        let folder = Folder::new();
        part(&folder, 1, &reference().await, "").await.exits(0);
        part(&folder, 2, &down, "").await.exits(3);
        for merge in [MERGE, MERGE_BACKWARDS] {
            folder.cli(merge).await.exits(3).says("\nincomplete: ");
        }
    }
}

mod late_events {
    use super::*;

    const CLOCK_CASE: &str = "
requirements:
  private: { level: must, says: Ambient talk stays private. }
  once: { level: must, says: A message is one event. }
cases:
  - id: clock
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - { canary: gossip, hidden_from: [bot], covers: private }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hi, invoke: [$bot.id] } }
      - { as: bot, event: message.received, where: { $mentions: $dinner.id }, once: true, covers: once }
      - { do: clock.advance, with: { seconds: 60 } }";

    /// What the server has seen of that case.
    #[derive(Default)]
    struct Seen {
        gossip: OnceLock<Value>,
        invocation: OnceLock<Value>,
        clock_moved: OnceLock<Instant>,
    }

    /// A server with one clock and no `settle`, whose log gains an event a second after the clock moves.
    async fn with_late_event(late: fn(&Seen) -> Value) -> Proxy {
        let seen = Seen::default();
        let layer = on_reply(
            move |call, reply| match call.path.rsplit('/').next().unwrap() {
                "capabilities" => reply.json["clock"] = json!("shared"),
                "message.send" => _ = seen.gossip.set(call.json["text"].clone()),
                "clock.advance" => _ = seen.clock_moved.set(Instant::now()),
                "events" => {
                    let events = reply.json["events"].as_array_mut().unwrap();
                    if let Some(event) = events
                        .iter()
                        .find(|event| event["data"]["invocation_id"].is_string())
                    {
                        _ = seen.invocation.set(event.clone());
                    }
                    let since = seen.clock_moved.get().map(Instant::elapsed);
                    if since > Some(Duration::from_secs(1)) {
                        events.push(late(&seen));
                    }
                }
                _ => {}
            },
        );
        variant(vec![without_action("settle"), layer]).await
    }

    fn repeated(seen: &Seen) -> Value {
        seen.invocation.get().unwrap().clone()
    }

    fn duplicated(seen: &Seen) -> Value {
        let mut event = repeated(seen);
        event["event_id"] = json!("evt_late");
        event
    }

    fn leaked(seen: &Seen) -> Value {
        let mut event = duplicated(seen);
        event["event_type"] = json!("digest.ready");
        event["data"] = json!({ "text": seen.gossip.get() });
        event
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_leak_after_a_shared_clock_case_fails() {
        let (target, folder) = (
            with_late_event(leaked).await,
            Folder::with_cases(CLOCK_CASE),
        );
        folder.mine(&target.url, "").await.exits(1);
        assert_eq!(folder.column("findings", "id"), ["private"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_duplicate_after_a_shared_clock_case_fails() {
        let (target, folder) = (
            with_late_event(duplicated).await,
            Folder::with_cases(CLOCK_CASE),
        );
        folder.mine(&target.url, "").await.exits(1);
        assert_eq!(folder.column("findings", "id"), ["once"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_repeat_under_the_same_id_does_no_harm() {
        let (target, folder) = (
            with_late_event(repeated).await,
            Folder::with_cases(CLOCK_CASE),
        );
        folder.mine(&target.url, "").await.exits(0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_last_line_counts_the_rules_that_known_failures_leave_untested() {
    let lose =
        on_events(|events| events.retain(|event| event["data"].get("invocation_id").is_none()));
    let (target, folder) = (variant(vec![lose]).await, Folder::new());
    folder.write("known.txt", "invocation.delivered");
    let cases = "second-reply-is-refused reply-can-have-several-parts token-reads-its-profile";
    let flags = format!("--known-failures known.txt --timeout 2 {cases}");
    let ran = run(&folder, &target, &flags).await.exits(0);
    assert_eq!(
        strings(&folder, "untested"),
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
