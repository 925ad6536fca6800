//! One bug is one finding, which names the broken rule and tells how it came about.

use crate::support::layers::inclusive_paging;
use crate::support::proxy::{Layer, Reply, on_call, on_reply};
use crate::support::{Folder, json_answer, mock, variant};

/// The ids of the failures that are shown in full.
async fn causes(faults: Vec<Layer>, filters: &str) -> Vec<String> {
    let (target, folder) = (variant(faults).await, Folder::new());
    folder.run(&target, filters).await.exits(1);
    let report = folder.report();
    let findings = report["findings"].as_array().unwrap().iter();
    let causes =
        findings.filter(|finding| finding["level"] == "must" && finding["same_cause_as"].is_null());
    causes
        .map(|finding| finding["id"].as_str().unwrap().to_owned())
        .collect()
}

fn no_invites() -> Layer {
    on_call(|call| {
        call.path
            .starts_with("/v1/groups/invites")
            .then(|| Reply::error(404, "not_found"))
    })
}

/// Lets through what is refused with these words.
fn ignores(refusal: &'static str) -> Layer {
    on_reply(move |_, reply| {
        if reply.json["error"]["message"]
            .as_str()
            .is_some_and(|words| words.contains(refusal))
        {
            reply.status = 202;
        }
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_helper_that_goes_wrong_is_blamed_on_its_own_rule() {
    let found = causes(
        vec![inclusive_paging()],
        "messaging/edits messaging/history",
    )
    .await;
    assert_eq!(found, ["history.before-sequence"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_route_is_one_finding_and_another_bug_is_a_second() {
    let mut found = causes(
        vec![no_invites(), inclusive_paging()],
        "groups/invite messaging/auth messaging/history",
    )
    .await;
    found.sort();
    assert_eq!(found, ["history.before-sequence", "invite.create"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn streams_that_are_not_written_read_as_that() {
    let no_streams = on_call(|call| {
        call.param("stream")
            .map(|_| Reply::error(422, "invalid_request"))
    });
    let found = causes(
        vec![no_streams],
        "groups/boundary messaging/streams messaging/idempotency",
    )
    .await;
    assert_eq!(found, ["stream.commit"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_checks_that_are_missing_on_one_route_stay_two() {
    let faults = vec![
        ignores("require"),
        ignores("outside this agent's invocation scope"),
    ];
    let mut found = causes(faults, "invocation.required invocation.scope").await;
    found.sort();
    assert_eq!(found, ["invocation.required", "invocation.scope"]);
}

#[tokio::test]
async fn a_rule_is_shown_under_one_that_explains_it_unless_that_is_a_known_failure() {
    let folder = Folder::with_cases(
        "requirements:
  a.rule: { level: must, says: A is 1., explains: [b.*] }
  b.rule: { level: must, says: B is 2. }
cases:
  - { id: first, covers: a.rule, steps: [{ request: GET /x, expect: { body: { a: 1 } } }] }
  - { id: second, covers: b.rule, steps: [{ request: GET /x, expect: { body: { b: 2 } } }] }",
    );
    let target = mock(json_answer(200, serde_json::json!({}))).await;
    folder
        .mine(&target.uri(), "")
        .await
        .exits(1)
        .says("it also breaks: b.rule");
    folder.write("known.txt", "a.rule");
    folder
        .mine(&target.uri(), "--known-failures known.txt")
        .await
        .exits(1)
        .says("FAIL  b.rule");

    folder.write(
        "mine.yaml",
        folder.read("mine.yaml").replace("[b.*]", "[b.rul]"),
    );
    folder
        .cli("lint mine.yaml")
        .await
        .exits(2)
        .says("did you mean `b.rule`?");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_finding_tells_who_did_what_and_points_at_the_step_and_the_anchor() {
    let folder = Folder::with_cases(
        "define:
  - &refused { as: bot, do: send, with: { to: $asked }, expect: { status: 403 } }
cases:
  - id: it
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner, text: Hi }, save: asked }
      - *refused",
    );
    let ran = folder
        .cli("run --reference --cases mine.yaml")
        .await
        .exits(1);
    ran.says("--> mine.yaml:8:9")
        .says("::: mine.yaml:2:")
        .says("2. alice creates the group \"dinner\" with bot\n")
        .says("3. alice says \"Hi\" in dinner and invokes bot\n")
        .says("4. bot waits for message.received\n")
        .says("to dinner for the invocation");
}

#[tokio::test(flavor = "multi_thread")]
async fn saved_responses_are_spoken_of_by_their_statuses() {
    let folder = Folder::with_cases(
        "cases:
  - id: race
    steps:
      - race: [{ request: POST /x, expect: { status: 2xx } }, { request: POST /x, expect: { status: 2xx } }]
        matches: { $unordered: [{ status: 201 }, { status: 409 }] }
  - id: cut
    steps:
      - { request: POST /cut, expect: { status: [201, 0] }, save_response: answer }
      - { value: $answer.status, matches: 201 }",
    );
    let target = variant(vec![on_call(|call| {
        Some(match call.path.as_str() {
            "/cut" => Reply::hang_up(),
            _ => Reply {
                status: 201,
                ..Reply::default()
            },
        })
    })])
    .await;
    let ran = folder.mine(&target.url, "").await.exits(1);
    ran.says("the answers were 201, 201")
        .says("got no answer")
        .says("$answer.status: no answer");
}
