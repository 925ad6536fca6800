//! The reproduction scripts, run as a user would.

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use crate::support::layers::inclusive_paging;
use crate::support::proxy::{Layer, Reply, on_call, on_events, on_reply};
use crate::support::{Folder, Ran, mock, one_case, reference, variant};

/// With no other programs at hand than the three that it may need.
async fn run_script(folder: &Folder, script: &str, arguments: &str) -> Ran {
    let only_three = r#"mkdir -p bin; for it in sh curl jq; do ln -sf "$(command -v $it)" bin; done; PATH=$PWD/bin"#;
    folder
        .shell(&format!("{only_three}; reports/{script} {arguments}"))
        .await
}

/// What the first finding's script prints after `actual:`, on the faulty server and then on the reference.
async fn answers(fault: Layer, flags: &str) -> [String; 2] {
    let (target, folder) = (variant(vec![fault]).await, Folder::new());
    let ran = folder.run(&target, flags).await.exits(1);
    let script = &folder.column("findings", "script")[0];
    ran.says(&format!("script: reports/{script}"));
    assert!(!folder.read(&format!("reports/{script}")).contains("rly_"));
    let actual = |ran: Ran| {
        ran.exits(0)
            .said
            .split_once("\nactual:\n")
            .unwrap()
            .1
            .to_owned()
    };
    [
        actual(run_script(&folder, script, "").await.never_says("it was")),
        actual(run_script(&folder, script, &reference()).await),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn a_script_gets_its_own_token_and_invocation() {
    let lets_through = on_reply(|call, reply| {
        if call.path == "/v1/messages" && reply.status == 403 {
            reply.status = 202;
        }
    });
    let [faulty, sound] = answers(lets_through, "second-reply-is-refused").await;
    assert!(faulty.contains(r#""status": 202"#), "{faulty}");
    assert!(sound.contains(r#""status": 403"#), "{sound}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_script_shows_the_events_that_came_in_place_of_a_missing_one() {
    let loses_it =
        on_events(|events| events.retain(|event| event["event_type"] != "group.invite.expired"));
    let [faulty, sound] = answers(loses_it, "--timeout 5 invite.pending-deadline").await;
    assert!(!faulty.contains("group.invite.expired"), "{faulty}");
    assert!(sound.contains("group.invite.expired"), "{sound}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_script_turns_pages_by_its_own_numbers() {
    let pages = answers(inclusive_paging(), "history-holds-invocations-and-replies").await;
    let [faulty, sound] = pages.map(|pages| pages.matches(r#""fallback_text""#).count());
    assert_eq!(faulty, sound + 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_target_sends_stays_text_in_a_script() {
    let awkward = "it's `touch a` $(touch b) \"; touch c #\n\\1";
    let target = mock(
        move |request: &Request| match request.body_json::<Value>() {
            Ok(sent) => ResponseTemplate::new(400).set_body_json(json!({ "got": sent })),
            Err(_) => {
                ResponseTemplate::new(200).set_body_json(json!({ awkward: { "id": awkward } }))
            }
        },
    )
    .await;
    let field = Value::from(awkward).to_string().replace('\'', "''");
    let folder = Folder::with_cases(&one_case(&format!(
        "{{ request: GET /first, save: made }},
         {{ request: POST /second, json: {{ id: '$made[{field}].id' }}, expect: {{ status: 400, body: {{ got: '$made' }} }} }}"
    )));
    folder.mine(&target.uri(), "").await.exits(1);
    let script = &folder.column("findings", "script")[0];
    run_script(&folder, script, "")
        .await
        .exits(0)
        .says(&Value::from(awkward).to_string());
    let sent = target.received_requests().await.unwrap();
    assert_eq!(sent[1].body, sent[3].body);
    assert!(
        !["a", "b", "c"]
            .iter()
            .any(|name| folder.path(name).exists())
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_secret_that_looks_like_a_part_of_the_script_does_not_open_its_quotes() {
    let answer = json!({ "token": "'.body[\"", "); touch a; #": "abc12345678" });
    let target = mock(ResponseTemplate::new(200).set_body_json(answer)).await;
    let steps = "{ request: GET /first, save: made }, { request: GET /abc12345678, expect: { status: 404 } }";
    let folder = Folder::with_cases(&one_case(steps));
    folder.mine(&target.uri(), "").await.exits(1);
    let script = &folder.column("findings", "script")[0];
    run_script(&folder, script, &format!("{}/", target.uri()))
        .await
        .exits(0);
    assert!(!folder.path("a").exists());
    assert_eq!(
        target.received_requests().await.unwrap()[3].url.path(),
        "/abc12345678"
    );
    // Nothing can listen on port 0.
    run_script(&folder, script, "http://127.0.0.1:0")
        .await
        .exits(2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_secret_that_spans_two_segments_of_a_path_is_in_no_story() {
    let target =
        mock(ResponseTemplate::new(200).set_body_json(json!({ "token": "AbCdEfGh12/IjKlMnOp34" })))
            .await;
    let steps = "{ request: GET /first, save: made }, { request: GET /hook/AbCdEfGh12/IjKlMnOp34, expect: { status: 404 } }";
    let folder = Folder::with_cases(&one_case(steps));
    folder
        .mine(&target.uri(), "")
        .await
        .exits(1)
        .says("calls GET /hook/")
        .never_says("IjKl");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_race_gets_no_script_and_is_run_again_many_times() {
    let target = variant(vec![on_call(|call| {
        call.path
            .ends_with("/decline")
            .then(|| Reply::error(500, "internal"))
    })])
    .await;
    let folder = Folder::new();
    let ran = folder.run(&target, "invite.race-change-of-mind").await;
    ran.exits(1)
        .says("--repeat 20 groups/")
        .says("at once, ")
        .never_says("script:");
    assert!(folder.report()["findings"][0]["script"].is_null());
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_keeps_the_scripts_and_a_later_run_removes_only_them() {
    let target = mock(ResponseTemplate::new(500)).await;
    let folder = Folder::with_cases(&one_case("{ request: GET /x, expect: { status: 200 } }"));
    folder
        .mine(&target.uri(), "--report-dir part")
        .await
        .exits(1);
    folder.cli("merge part/report.json").await.exits(1);
    let script = folder.column("findings", "script").remove(0);
    assert_eq!(
        folder.read(&format!("reports/{script}")),
        folder.read(&format!("part/{script}"))
    );

    folder.write("reports/repro/mine.sh", "#!/bin/sh\n");
    folder
        .mine(&mock(ResponseTemplate::new(200)).await.uri(), "")
        .await
        .exits(0);
    assert!(!folder.path(&format!("reports/{script}")).exists());
    assert!(folder.path("reports/repro/mine.sh").exists());

    folder.write(&format!("reports/{script}"), "mine");
    folder
        .mine(&target.uri(), "")
        .await
        .exits(1)
        .never_says("script:");
    assert_eq!(folder.read(&format!("reports/{script}")), "mine");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_script_sends_the_same_bytes_and_holds_no_secret() {
    let folder = Folder::with_cases(
        r#"cases:
          - id: send
            rows:
              json: { json: { title: "Bo's $5 dinner `id` \\ é", key: $env.GATE } }
              stream: { stream: [{ delta: "it's 100%\t\\n" }, "[DONE]"] }
              bytes: { base64: AP8KMTInXA== }
              at: { body: "@mine.yaml" }
            steps:
              - request: POST /a/[1]/{x}
                query: { q: "Bo's $5 & more" }
                headers: { X-Note: "Bo's $5", X-Empty: "" }
                json: $row.json
                stream: $row.stream
                base64: $row.base64
                body: $row.body
                expect: { status: 202 }"#,
    );
    let (folder, target) = (
        folder.env("GATE", "open sesame"),
        mock(ResponseTemplate::new(500)).await,
    );
    folder
        .mine(&target.uri(), "--header-env X-Key=GATE")
        .await
        .exits(1);
    for script in folder.column("findings", "script") {
        assert!(!folder.read(&format!("reports/{script}")).contains("sesame"));
        run_script(&folder, &script, "").await.exits(0).says("500");
        let without_secret = format!("unset GATE; sh reports/{script}");
        assert_ne!(folder.shell(&without_secret).await.says("GATE").code, 0);
    }
    let essence = |request: &Request| {
        (
            request.body.clone(),
            request.url.clone(),
            ["x-note", "x-empty", "x-key", "content-type"]
                .map(|name| request.headers.get(name).cloned()),
        )
    };
    let mut sent: Vec<_> = target
        .received_requests()
        .await
        .unwrap()
        .iter()
        .map(essence)
        .collect();
    let (by_harness, by_script) = sent.split_at_mut(4);
    by_harness.sort();
    by_script.sort();
    assert_eq!(by_harness, by_script);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_secret_may_be_named_like_a_variable_of_the_script() {
    let names = "base control world fresh status answer bytes what id_1 key key_secret".split(' ');
    let target =
        mock(ResponseTemplate::new(200).set_body_json(json!({ "id": "abc12345678" }))).await;
    let mut folder = Folder::with_cases(&one_case(
        "{ request: GET /first, save: made },
         { request: POST /second, json: { id: $made.id }, expect: { status: 404 } }",
    ));
    let mut flags = Vec::new();
    for (index, name) in names.clone().enumerate() {
        folder = folder.env(name, &format!("sesame-{index:02}"));
        flags.push(format!("--header-env x-{name}={name}"));
    }
    folder.mine(&target.uri(), &flags.join(" ")).await.exits(1);
    let script = &folder.column("findings", "script")[0];
    assert!(!folder.read(&format!("reports/{script}")).contains("sesame"));
    run_script(&folder, script, "").await.exits(0);

    let sent = target.received_requests().await.unwrap();
    let by_script = &sent[3];
    assert_eq!(by_script.body, sent[1].body);
    for (index, name) in names.enumerate() {
        let header = &by_script.headers[format!("x-{name}")];
        assert_eq!(*header, format!("sesame-{index:02}"), "{name}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_merged_report_names_a_script_only_under_the_case_that_it_shows() {
    let target = mock(ResponseTemplate::new(500)).await;
    let mut cases = "requirements: { up: { level: must, says: It is up. } }\ncases:\n".to_owned();
    for id in 0..8 {
        let step = format!("{{ request: GET /{id}, expect: {{ status: 200 }} }}");
        cases += &format!("  - {{ id: c{id}, covers: up, steps: [{step}] }}\n");
    }
    let folder = Folder::with_cases(&cases);
    for part in 1..=2 {
        let flags = format!("--partition {part}/2 --report-dir part{part}");
        folder.mine(&target.uri(), &flags).await.exits(1);
    }
    let merge = "merge part1/report.json part2/report.json";
    folder.cli(merge).await.exits(1);
    let junit = folder.read("reports/junit.xml");
    assert_eq!(junit.matches("script: ").count(), 1);
}
