//! Mistakes in files are found all at once, each at its place, before anything is sent.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use serde_json::json;

use crate::support::{Folder, json_answer, mock};

const MISTAKES: &str = r#"requirements:
  mine.rule: { level: shuld, says: A rule. }
cases:
  - id: first
    covers: [invocation.single-us]
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bott] } }
    steps:
      - { as: alise, do: message.sned, with: { text: hi } }
      - { as: alice, do: message.send, with: { conversation_id: $diner.id, txet: hi } }
      - { as: bot, event: message.recieved, save: asked }
      - request: GET /v1/users/$alice.id
        expct: { status: 200 }
      - request: GET /v1/agents/me
      - request: GET /v1/agents/me
        expect: { status: "200", status: 200, schema: agnet, body: { $tpye: object } }
      - { value: $bot.idd, matches: { $regex: "(" } }
  - id: first
    steps: [{ value: 0755, save: mode }]
  - id: idle
    steps: []
  - id: shapes
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: bot, in: $dinner.id } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner, text: hi, invoke: [$bot] } }
      - { as: bot, do: send, with: { to: $dinner }, expect: { schema: { requried: [id] } } }
      - { as: alice, do: transcript, with: { in: $dinner }, where: { fallback_text: hi } }
      - { as: bot, no_event: message.received, where: { data: { conversation_id: $dinner.id } } }
"#;

const GOOD: &str = "# A comment\ncases:\n  - id: fine\n    steps:\n      - value: |\n          a\n          b\n        matches: \"a\\nb\\n\"\n";

#[tokio::test]
async fn every_mistake_is_shown_in_one_pass() {
    let (folder, target) = (
        Folder::with_cases(MISTAKES),
        mock(json_answer(200, json!({}))).await,
    );
    let linted = folder.cli("lint mine.yaml").await.exits(2).said;
    insta::assert_snapshot!(linted);
    assert_eq!(folder.mine(&target.uri(), "").await.exits(2).said, linted);
    assert_eq!(target.received_requests().await.unwrap().len(), 0);
}

#[tokio::test]
async fn a_file_as_people_save_it_gives_the_same_result() {
    let folder = Folder::new();
    folder.write("cases/bom.yml", format!("\u{feff}{GOOD}"));
    folder.write("cases/crlf.YAML", GOOD.replace('\n', "\r\n"));
    folder.write(
        "cases/deep/markers.yaml",
        format!("\n\n---\n{GOOD}\n\n...\n"),
    );
    folder.write("cases/cr.yaml", GOOD.replace('\n', "\r"));
    folder.write("cases/notes.txt", "not a case");
    folder.cli("run --reference --cases cases").await.exits(0);
    assert_eq!(
        folder.column("cases", "name"),
        ["bom/fine", "cr/fine", "crlf/fine", "deep/markers/fine"]
    );
}

#[tokio::test]
async fn a_file_that_cannot_be_used_is_refused_with_the_cause() {
    let bomb: String = (1..30)
        .map(|n| format!("  - &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    let rows = "{ a: {}, b: {}, c: {}, d: {}, e: {}, f: {}, g: {}, h: {} }, ".repeat(12);
    let table: [(Vec<u8>, &str); 10] = [
        (
            "cases: [{ id: x, steps: [{ request: GET /a/${b}/c }] }]".into(),
            "quote text that has `${`",
        ),
        (b"\xff\xfec\0a\0".to_vec(), "mine.yaml:1: this is not UTF-8"),
        ("cases:\n\t- id: x\n".into(), "mine.yaml:2:"),
        (
            format!("{GOOD}---\n{GOOD}").into(),
            "a second YAML document",
        ),
        (
            format!("define: {}{}", "[".repeat(100), "]".repeat(100)).into(),
            "limit of 64 levels",
        ),
        (
            format!("define:\n  - &a0 x\n{bomb}").into(),
            "limit of 2000000 nodes",
        ),
        (
            format!("cases: [{{ id: x, steps: [], rows: [{rows}] }}]").into(),
            "past the limit",
        ),
        (vec![b'#'; 17 << 20], "limit of 16 MiB"),
        (
            "actions: { again: { steps: [{ do: again }] } }".into(),
            "calls itself",
        ),
        (
            "schemas: { far: { $ref: 'http://127.0.0.1:1/far.json' } }".into(),
            "not a valid JSON Schema",
        ),
    ];
    let folder = Folder::new();
    for (content, cause) in table {
        folder.write("mine.yaml", content);
        folder.cli("lint mine.yaml").await.exits(2).says(cause);
    }
}

#[tokio::test]
async fn no_arrangement_of_the_languages_words_makes_the_loader_panic() {
    let word = r"(id|steps|rows|given|people|groups|do|with|request|expect|status|each|repeat|race|event|as|save|value|matches|<<|\$repeat|\$not|\$row|\$row\.a\.0|a|send|GET /|é|-1|null)";
    let scalar = proptest::string::string_regex(word).unwrap().boxed();
    let key = scalar.clone();
    let node = scalar.prop_recursive(4, 40, 4, move |inner| {
        let list = proptest::collection::vec(inner.clone(), 0..4)
            .prop_map(|items| format!("[{}]", items.join(", ")));
        let entries = proptest::collection::vec(
            (key.clone(), inner).prop_map(|(key, value)| format!("{key}: {value}")),
            0..5,
        );
        prop_oneof![
            list,
            entries.prop_map(|entries| format!("{{ {} }}", entries.join(", ")))
        ]
    });
    let (folder, mut runner) = (
        Folder::new(),
        proptest::test_runner::TestRunner::deterministic(),
    );
    for index in 0..1500 {
        let [a, b, c] = [(); 3].map(|()| node.new_tree(&mut runner).unwrap().current());
        folder.write(&format!("fuzz/{index}.yaml"), format!("actions: {{ a{index}: {a} }}\ncases: [{a}, {{ id: x, rows: {{ r: {{ a: {a} }} }}, given: {b}, steps: [{b}, {c}] }}]"));
    }
    folder
        .cli("lint fuzz")
        .await
        .exits(2)
        .never_says("panicked");
}
