//! What the case language sends, and what it makes of the answers.

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use crate::support::{Folder, json_answer, mock};

fn echo(request: &Request) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_raw(request.body.clone(), "application/json")
}

#[tokio::test]
async fn each_matcher_holds_for_one_value_and_not_for_another() {
    let table = [
        ("{ a: 1 }", "{ a: 1.0, b: 2 }", "{ a: '1' }"),
        ("{ a: null }", "{ a: null }", "{}"),
        ("[1, 2]", "[1, 2]", "[2, 1]"),
        ("[1]", "[1]", "[1, 1]"),
        ("{}", "{ a: 1 }", "[]"),
        ("{ a: { $absent: true } }", "{}", "{ a: null }"),
        ("{ $type: integer }", "2.0", "2.5"),
        ("{ $equals: { a: 1 } }", "{ a: 1 }", "{ a: 1, b: 2 }"),
        ("{ $not: 1 }", "2", "1"),
        ("{ $any_of: [1, 2] }", "2", "3"),
        (
            "{ $all_of: [{ a: 1 }, { b: 2 }] }",
            "{ a: 1, b: 2 }",
            "{ a: 1 }",
        ),
        ("{ $regex: ^cnv_ }", "cnv_1", "usr_cnv_"),
        ("{ $mentions: ab }", "[{ k: cabd }]", "[a, b]"),
        ("{ $contains: 1 }", "[2, 1]", "[]"),
        ("{ $each: 1 }", "[1, 1]", "[1, 2]"),
        (
            "{ $unordered: [{}, { a: 1 }] }",
            "[{ a: 1 }, { b: 1 }]",
            "[{ b: 1 }, { b: 1 }]",
        ),
        ("{ $length: 2 }", "éé", "é"),
        ("{ $gt: 1, $lte: 2 }", "2", "1"),
        ("{ $gte: 1, $lt: 2 }", "1", "2"),
        (
            "{ $after: { time: '2026-07-31T12:00:00Z', seconds: 60 } }",
            "2026-07-31t14:01:00.000+02:00",
            "2026-07-31T12:00:00Z",
        ),
        ("{ $$ref: 1 }", "{ $$ref: 1 }", "{ ref: 1 }"),
        ("{ $repeat: [ab, 2] }", "abab", "ab"),
        ("{ $concat: [[1], [2]] }", "[1, 2]", "[[1], [2]]"),
        // The test vector of the Standard Webhooks libraries.
        (
            "{ $signed_with: whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw }",
            r#"{ body: '{"test": 2432232314}', headers: &h { webhook-id: msg_p5jXN8AQM9LWM0D4loKWxJek, webhook-timestamp: '1614265330', webhook-signature: 'v1,x v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=' } }"#,
            r#"{ body: '{"test":2432232314}', headers: *h }"#,
        ),
    ];
    let case = |(index, (pattern, good, bad)): (usize, &(&str, &str, &str))| {
        format!(
            "- {{ id: m{index}, rows: {{ passed: {{ v: {good} }}, failed: {{ v: {bad} }} }}, steps: [{{ value: $row.v, matches: {pattern} }}] }}\n"
        )
    };
    let folder = Folder::with_cases(&format!(
        "cases:\n{}",
        table.iter().enumerate().map(case).collect::<String>()
    ));
    folder
        .cli("run --reference --cases mine.yaml")
        .await
        .exits(1)
        .says(&format!("{} cases", 2 * table.len()));
    for (name, outcome) in folder
        .column("cases", "name")
        .iter()
        .zip(folder.column("cases", "outcome"))
    {
        assert!(name.ends_with(&outcome), "{name} {outcome}");
    }
}

#[tokio::test]
async fn a_saved_number_stays_one_and_a_mismatch_names_both_types() {
    let folder = Folder::with_cases(
        "cases:
          - id: types
            steps:
              - { request: POST /echo, json: { n: 12 }, save: first }
              - { request: POST /echo, json: { n: $first.n, text: 'n=${first.n}' }, expect: { body: { n: 12, text: n=12 } } }
              - { request: POST /echo, json: { n: '12' }, expect: { body: { n: $first.n } } }",
    );
    folder
        .mine(&mock(echo).await.uri(), "")
        .await
        .exits(1)
        .says("mine.yaml:6:")
        .says("expected: body.n: 12 (number)")
        .says("actual:   body.n: \"12\" (string)");
}

#[tokio::test]
async fn every_mismatch_is_reported() {
    let folder = Folder::with_cases(
        "cases: [{ id: two, steps: [{ request: GET /x, expect: { body: { part_index: 0, conversation_id: null } } }] }]",
    );
    let target = mock(json_answer(200, json!({ "part_index": 3 }))).await;
    folder
        .mine(&target.uri(), "")
        .await
        .exits(1)
        .says("actual:   body.part_index: 3")
        .says("expected: body.conversation_id: null")
        .says("actual:   body.conversation_id: missing");
}

#[tokio::test]
async fn text_that_yaml_could_misread_goes_out_unchanged() {
    let case = |phone| {
        format!(
            "cases: [{{ id: send, steps: [{{ request: POST /x, json: {{ title: NO, reason: off, text: 2026-07-17, phone: {phone}, fee: $5 $$x }}, expect: {{ status: 200 }} }}] }}]"
        )
    };
    let target = mock(echo).await;
    Folder::with_cases(&case("+15550100002"))
        .mine(&target.uri(), "")
        .await
        .exits(2)
        .says("quote it");
    Folder::with_cases(&case("'+15550100002'"))
        .mine(&target.uri(), "")
        .await
        .exits(0);
    let sent: Vec<Value> = target
        .received_requests()
        .await
        .unwrap()
        .iter()
        .map(|request| request.body_json().unwrap())
        .collect();
    assert_eq!(
        sent,
        [
            json!({ "title": "NO", "reason": "off", "text": "2026-07-17", "phone": "+15550100002", "fee": "$5 $x" })
        ]
    );
}

#[tokio::test]
async fn what_a_target_sends_stays_data() {
    let folder = Folder::with_cases(
        "cases:
          - id: data
            steps:
              - { request: GET /first, save: got }
              - { request: 'POST /items/${got.id}', query: { q: $got.id }, json: { text: 'x${got.text}' }, expect: { status: 200 } }
              - { value: {}, matches: { field: $got.pattern } }",
    );
    let target = mock(json_answer(
        200,
        json!({ "id": "../a b?c=d&e#f", "text": "${env.PATH}", "pattern": { "$absent": true } }),
    ))
    .await;
    folder
        .mine(&format!("{}/stage/", target.uri()), "")
        .await
        .exits(1)
        .says("mine.yaml:6:");
    let second = &target.received_requests().await.unwrap()[1];
    assert_eq!(second.url.path(), "/stage/items/..%2Fa%20b%3Fc%3Dd%26e%23f");
    assert_eq!(
        second
            .url
            .query_pairs()
            .map(|(_, value)| value.into_owned())
            .collect::<Vec<_>>(),
        ["../a b?c=d&e#f"]
    );
    assert_eq!(second.body, br#"{"text":"x${env.PATH}"}"#);
}

#[tokio::test]
async fn a_documented_route_is_validated_without_being_asked() {
    let folder = Folder::with_cases(
        "cases: [{ id: user, steps: [{ request: GET /v1/users/usr_1, expect: { status: 200 } }] }]",
    );
    let user = json!({ "id": "usr_1", "name": "A", "first_name": "A", "last_name": "", "phone_number": null, "created_at": "yesterday", "new": 1 });
    folder
        .mine(
            &mock(json_answer(200, json!({ "user": user }))).await.uri(),
            "",
        )
        .await
        .exits(1);
    assert_eq!(
        folder.column("findings", "id"),
        [
            "schema:user:/user/avatar_url",
            "schema:user:/user/created_at"
        ]
    );
}

#[tokio::test]
async fn own_cases_bring_their_own_actions_and_schemas() {
    let folder = Folder::with_cases(
        "schemas: { wrapped: { required: [inner], properties: { inner: { $ref: error.json } } } }
actions: { post: { params: [inner], optional: { extra: null }, steps: [{ request: POST /x, json: { inner: $inner, extra: $extra } }] } }
cases:
  - id: own
    rows: { passed: { error: { code: a, message: b } }, failed: { error: { code: a } } }
    steps: [{ do: post, with: { inner: { error: $row.error } }, expect: { schema: wrapped, body: { extra: { $absent: true } } } }]",
    );
    folder
        .mine(&mock(echo).await.uri(), "--trace")
        .await
        .exits(1)
        .says("body.inner.error.message is missing")
        .says(r#"> {"inner":{"error":{"code":"a","message":"b"}}}"#);
    assert_eq!(folder.column("cases", "outcome"), ["failed", "passed"]);
}

#[tokio::test]
async fn a_broken_should_is_a_warning_and_the_case_goes_on_unless_it_was_a_precondition() {
    let folder = Folder::with_cases(
        "requirements: { nice: { level: should, says: Nice. }, needed: { level: must, says: Needed. } }
cases:
  - id: then
    rows: { goes-on: { stop: false }, stops: { stop: true } }
    steps:
      - { value: 1, matches: 2, covers: nice, precondition: $row.stop }
      - { value: 1, matches: 2, covers: needed }",
    );
    folder
        .cli("run --reference --cases mine.yaml")
        .await
        .exits(1);
    assert_eq!(folder.column("cases", "outcome"), ["failed", "warned"]);
    folder
        .cli("run --reference --cases mine.yaml stops")
        .await
        .exits(0)
        .says("WARN  nice");
    assert_eq!(
        folder.column("requirements", "result"),
        ["not_applicable", "warned"]
    );
}

#[tokio::test]
async fn another_revision_is_an_edit_to_the_exported_suite() {
    let folder = Folder::new();
    folder.cli("export later").await.exits(0);
    folder
        .cli("export later")
        .await
        .exits(2)
        .says("already there");
    folder.write(
        "later/cases/sends/send.yaml",
        "cases: [{ id: send, steps: [{ request: POST /v1/messages, json: {}, expect: { status: 202 } }] }]",
    );
    let message = json!({ "id": "msg_1", "conversation_id": "cnv_1", "sequence": 1, "sender": { "kind": "agent", "id": "agt_1" }, "parts": [], "fallback_text": "", "status": "sent", "created_at": "2026-08-22T00:00:00Z" });
    let target = mock(json_answer(202, json!({ "messages": [message] }))).await;
    let run = format!(
        "run --suite later --profile sends --target {}",
        target.uri()
    );
    folder
        .cli(&run)
        .await
        .exits(1)
        .says("schema:sent:/message_id");
    folder.write(
        "later/schemas/sent.json",
        r#"{ "required": ["messages"], "properties": { "messages": { "items": { "$ref": "message.json" } } } }"#,
    );
    folder.cli(&run).await.exits(0).says("\npassed: ");
}

#[tokio::test]
async fn list_shows_cases_with_their_requirements() {
    let folder = Folder::new();
    folder
        .cli("list second-reply-is-refused")
        .await
        .exits(0)
        .says("groups/invocations/second-reply-is-refused")
        .says("invocation.single-use");
    let listed: Value = serde_json::from_str(
        &folder
            .cli("list --json --profile delivery")
            .await
            .exits(0)
            .said,
    )
    .unwrap();
    let listed = listed.as_array().unwrap();
    assert!(!listed.is_empty());
    assert!(
        listed
            .iter()
            .all(|case| case["profile"] == "delivery" && case["covers"][0].is_string())
    );
}

#[tokio::test]
async fn nothing_that_ends_a_case_gently_hides_a_broken_must() {
    let folder = Folder::with_cases(
        "requirements: { nice: { level: should, says: Nice. }, needed: { level: must, says: Needed. } }
actions: { nicety: { covers: nice, steps: [{ value: 1, matches: 2 }] } }
define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &leak [{ canary: secret, hidden_from: bot }, { as: alice, do: message.send, with: { conversation_id: $chat.id, text: $secret } }]
  - &unserved { value: 1, matches: 2, covers: nice, precondition: true }
  - &wrong { value: 1, matches: 2 }
cases:
  - { id: leak-before-a-precondition, given: *chat, steps: [*leak, *unserved] }
  - { id: leak-in-a-precondition, given: *chat, steps: [*leak, { as: bot, do: history, with: { in: $chat }, matches: [], covers: nice, precondition: true }] }
  - { id: leak-in-a-try, tries: 2, given: *chat, steps: [*leak] }
  - { id: beside-a-precondition, steps: [{ race: [*unserved, *wrong] }] }
  - { id: after-an-actions-should, steps: [{ do: nicety }, *wrong] }
  - { id: after-the-cases-should, covers: nice, steps: [*wrong, { <<: *wrong, covers: needed }] }
  - { id: after-a-steps-should, steps: [{ value: 1, matches: 1, covers: nice }, *wrong] }
  - { id: class-in-a-matcher, steps: [{ request: GET /nowhere, expect: { status: { $not: 4xx, $gte: 200 } } }] }
  - { id: header-in-a-matcher, steps: [{ request: GET /nowhere, expect: { status: 404, headers: { $not: { Content-Type: { $type: string } } } } }] }",
    );
    folder
        .cli("run --reference --cases mine.yaml")
        .await
        .exits(1)
        .says("9 cases: 9 failed");
}

#[tokio::test]
async fn what_finally_causes_is_held_against_nobody() {
    let folder = Folder::with_cases(
        "cases:
          - id: tidy
            given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
            steps: [{ as: bot, no_event: message.received }]
            finally: [{ as: alice, do: message.send, with: { conversation_id: $chat.id, text: Bye } }]",
    );
    folder
        .cli("run --reference --cases mine.yaml")
        .await
        .exits(0);
}

#[tokio::test]
async fn expect_checks_what_it_names_and_an_id_may_be_any_line() {
    let folder = Folder::with_cases(
        r#"cases: [{ id: 'Bo''s <b> & "[x]"', steps: [{ request: GET /x, expect: { headers: { Retry-After: 3 }, body: { a: 2 } } }] }]"#,
    );
    let target = mock(json_answer(404, json!({ "a": 1 })).insert_header("retry-after", "3")).await;
    let ran = folder
        .mine(&target.uri(), "--write-known-failures known.txt")
        .await
        .exits(1)
        .says("body.a is 1\n");
    let again = ran
        .said
        .lines()
        .find_map(|line| line.trim().strip_prefix("again: relay-conformance "))
        .unwrap();
    folder
        .cli(&format!("{again} --known-failures known.txt"))
        .await
        .exits(0)
        .says("1 known failure");
    roxmltree::Document::parse(&folder.read("reports/junit.xml")).unwrap();
    assert!(!folder.read("reports/report.html").contains("<b>"));
}
