//! `doctor` on servers that are half built.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::layers::without_action;
use crate::support::proxy::{Call, Layer, Reply, on_call, on_reply};
use crate::support::{Folder, Ran, variant};

async fn doctor(layers: Vec<Layer>, flags: &str) -> Ran {
    doctor_in(Folder::new(), layers, flags).await
}

async fn doctor_in(folder: Folder, layers: Vec<Layer>, flags: &str) -> Ran {
    let target = variant(layers).await;
    let arguments = format!("doctor --target {} {flags}", target.url);
    folder.cli(&arguments).await
}

fn answer(status: u16, when: fn(&Call) -> bool) -> Layer {
    on_call(move |call| when(call).then(|| Reply::error(status, "refused")))
}

fn no_control_api() -> Layer {
    answer(404, Call::is_control)
}

fn has_token(call: &Call) -> bool {
    call.headers.contains_key("authorization")
}

/// The label of a part, and the rest of its line.
#[track_caller]
fn assert_line(ran: &Ran, label: &str, part: &str, ending: &str) {
    let start = format!("{label:<8} {part}, used by ");
    let mut lines = ran.said.lines();
    assert!(
        lines.any(|line| line.starts_with(&start) && line.ends_with(ending)),
        "no `{start}…{ending}` in:\n{}",
        ran.said
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn each_route_of_the_contract_is_tried_with_a_valid_request() {
    let ran = doctor(vec![], "").await.exits(0).never_says("at most");
    let contract: serde_json::Value =
        serde_json::from_str(include_str!("../../schemas/contract.json")).unwrap();
    for route in contract["routes"].as_object().unwrap().keys() {
        assert_line(&ran, "ok", route, " cases");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_profile_never_uses_is_neither_listed_nor_tried() {
    let calls = Arc::new(Mutex::new(String::new()));
    let ran = doctor(vec![log_to(&calls)], "--profile groups").await;
    ran.exits(0).never_says("webhook").never_says("attachments");
    let calls = calls.lock().unwrap().clone();
    assert!(!calls.contains("/webhooks") && !calls.contains("/attachments"));

    let folder = Folder::new();
    folder.cli("export suite").await.exits(0);
    folder.write(
        "suite/cases/tiny/me.yaml",
        "cases: [{ id: me, given: { agents: [bot] }, steps: [{ as: bot, request: GET /v1/agents/me, expect: { status: 200 } }] }]",
    );
    let no_clock = vec![without_action("clock.advance")];
    let ran = doctor_in(folder, no_clock, "--suite suite --profile tiny").await;
    ran.exits(0)
        .says("1 of 1 case can run")
        .never_says("clock")
        .never_says("poll")
        .never_says("user.create");
}

fn log_to(calls: &Arc<Mutex<String>>) -> Layer {
    let calls = calls.clone();
    on_call(move |call| {
        *calls.lock().unwrap() += &format!("{} {}\n", call.method, call.path);
        None
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_route_is_named_with_the_cases_that_it_blocks() {
    let hidden = answer(404, |call| call.path.ends_with("/typing"));
    let ran = doctor(vec![hidden], "--profile groups").await.exits(1);
    let typing = "POST /v1/conversations/{id}/typing";
    assert_line(&ran, "missing", typing, "a valid request got 404");
    ran.says("\n         blocks groups/")
        .says(&format!(" cases: needs {typing}, which is missing"));
}

#[tokio::test(flavor = "multi_thread")]
async fn with_no_route_at_all_no_action_reads_as_broken() {
    let ran = doctor(vec![answer(404, |call| !call.is_control())], "").await;
    assert_line(&ran, "ok", "agent.create", " cases");
    assert_line(&ran, "ok", "group.create", " cases");
    assert_line(&ran, "missing", "GET /v1/agents/me", "got 404");
    assert_line(&ran, "unknown", "message.react", "needs POST /v1/messages");
    let invite = "GET /v1/groups/invites/{id}";
    assert_line(&ran, "unknown", invite, "which may be about the id");
    ran.exits(1).never_says("broken");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_served_route_that_finds_no_id_is_broken_and_not_missing() {
    let finds_nobody = answer(404, |call| {
        call.path.starts_with("/v1/users/") && has_token(call)
    });
    let ran = doctor(vec![finds_nobody], "--profile groups").await;
    let why = "it is served, but a valid request got 404";
    assert_line(&ran, "broken", "GET /v1/users/{id}", why);
    ran.exits(1);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_answer_to_every_path_shows_no_route_to_be_served_or_missing() {
    for status in [401, 200] {
        let ran = doctor(vec![answer(status, |call| !call.is_control())], "").await;
        let why = "so it may or may not be served";
        assert_line(&ran, "unusable", "GET /v1/agents/me", why);
        ran.exits(1)
            .never_says("ok       GET")
            .never_says("ok       POST")
            .never_says("missing");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_gets_past_a_401_that_comes_before_routing() {
    let layers = vec![
        answer(401, |call| !call.is_control() && !has_token(call)),
        answer(404, |call| call.path == "/v1/groups/invites"),
    ];
    let ran = doctor(layers, "--profile groups").await.exits(1);
    assert_line(&ran, "ok", "GET /v1/users/{id}", " cases");
    assert_line(&ran, "missing", "POST /v1/groups/invites", "got 404");
    let why = "got 401, as does a path that does not exist";
    assert_line(&ran, "unknown", "GET /v1/groups/invites/{id}", why);
    ran.says("\nat most ");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_optional_for_a_profile_is_no_failure() {
    let layers = || {
        vec![
            answer(405, |call| call.method == "PATCH"),
            answer(404, |call| call.path == "/v1/agents/me"),
            without_action("message.mark"),
            without_action("settle"),
            without_action("clock.advance"),
        ]
    };
    let ran = doctor(layers(), "--profile groups --real-time").await;
    assert_line(&ran, "optional", "PATCH /v1/messages/{id}", "got 405");
    assert_line(&ran, "optional", "GET /v1/agents/me", "got 404");
    assert_line(&ran, "optional", "message.mark", " cases");
    assert_line(&ran, "optional", "clock.advance", "waits in its place");
    assert_line(&ran, "ok", "poll", " cases");
    ran.exits(0).never_says("missing").never_says("blocks");

    let ran = doctor(layers(), "--profile messaging --real-time").await;
    assert_line(&ran, "missing", "GET /v1/agents/me", "got 404");
    ran.exits(1);
}

#[tokio::test(flavor = "multi_thread")]
async fn with_no_control_api_it_only_reads() {
    let calls = Arc::new(Mutex::new(String::new()));
    let folder = Folder::new().env("RELAY_TEST_AGENT_TOKEN", "a-token-of-a-live-agent");
    folder.cli("export suite").await.exits(0);
    folder.write(
        "suite/cases/groups/more.yaml",
        "requirements: { wipe.served: { level: should, says: It can be wiped. } }
features: { wipe: { covers: wipe.served, probe: [{ as: test_agent, request: POST /wipe }] } }
cases: [{ id: wiped, needs: wipe, steps: [{ request: GET /wipe, expect: { status: 200 } }] }]",
    );
    let layers = vec![log_to(&calls), no_control_api()];
    let ran = doctor_in(folder, layers, "--suite suite").await.exits(1);
    assert_line(&ran, "missing", "user.create", " cases");
    assert_line(&ran, "ok", "GET /v1/users/{id}", "does not exist 404");
    assert_line(&ran, "unknown", "POST /v1/messages", "change something");
    assert_line(&ran, "unknown", "GET /v1/webhooks", "method of its path");
    let calls = calls.lock().unwrap();
    let only_reads = |call: &str| call.starts_with("GET ") && !call.contains("/v1/events");
    assert!(calls.lines().all(only_reads), "{calls}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_control_token_that_is_not_asked_for_is_a_warning() {
    let with_token = async |layers| {
        let folder = Folder::new().env("RELAY_CONTROL_TOKEN", "the-control-token");
        doctor_in(folder, layers, "--profile groups").await.exits(0)
    };
    with_token(vec![])
        .await
        .says("warning  RELAY_CONTROL_TOKEN is set, but the control API serves capabilities and user.create without it");
    let guards_reading = answer(401, |call| {
        call.path.ends_with("/capabilities") && !has_token(call)
    });
    with_token(vec![guards_reading])
        .await
        .says("serves user.create without it");
    let guards_all = answer(401, |call| call.is_control() && !has_token(call));
    with_token(vec![guards_all]).await.never_says("warning");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_targets_words_are_redacted_and_printable() {
    let echo = on_reply(|call, reply| {
        if call.path.ends_with("/typing") {
            let token = call.headers["authorization"].to_str().unwrap();
            (reply.status, reply.json) = (500, json!({ "oops": format!("\u{202e} {token}") }));
        }
    });
    let ran = doctor(vec![echo], "--profile groups").await.exits(1);
    ran.says("a valid request got 500 {\"oops\"")
        .never_says("\u{202e}")
        .never_says("rly_live_");
}
