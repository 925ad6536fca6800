//! What the reports show, and what they must never show or obey.

use serde_json::json;
use wiremock::{Request, ResponseTemplate};

use crate::support::{Folder, REPORTS, json_answer, mock};

const MIXED: &str = r#"requirements:
  title.kept: { level: must, says: A title is kept as it was given., source: guides/group-conversations#limits }
  title.trimmed: { level: should, says: A title is trimmed. }
  opens: { level: must, says: It opens., transition: [shut, push, open] }
cases:
  - id: passes
    covers: [opens]
    steps: [{ value: 1, matches: 1 }]
  - id: fails
    covers: [title.kept]
    steps:
      - request: POST /dinners
        json: { title: "Bo's $5 dinner" }
        expect: { status: 200, body: { title: "Bo's $5 dinner", guests: [{ id: 1 }, { id: 2 }] } }
  - id: warns
    covers: [title.trimmed]
    steps: [{ request: GET /dinners, expect: { status: 422 } }]
  - id: cannot-run
    steps: [{ as: test_agent, request: GET /v1/agents/me, expect: { status: 200 } }]
"#;

async fn mixed_run(folder: &Folder) -> String {
    folder.write("mine.yaml", MIXED);
    let target = mock(json_answer(
        200,
        json!({ "title": "Dinner", "guests": [{ "id": 1, "name": "Bo" }], "other": true }),
    ))
    .await;
    folder.mine(&target.uri(), "--jobs 1").await.exits(1).said
}

#[tokio::test]
async fn each_format_is_as_expected() {
    let folder = Folder::new();
    let terminal = mixed_run(&folder).await;
    let mut settings = insta::Settings::clone_current();
    for (varying, shown) in [
        (r"127\.0\.0\.1:\d+", "HOST"),
        (r"\d{4}-\d\d-\d\dT[\d:]+", "TIME"),
        (r#"(time="|seconds": |in |<dd>)\d+\.\d+"#, "${1}0.0"),
        (r#"(milliseconds": )\d+|\d+( ms)"#, "${1}0$2"),
        (r"[0-9a-f]{32}", "HASH"),
        (r"(?s)<style>.*</style>", "<style/>"),
    ] {
        settings.add_filter(varying, shown);
    }
    settings.bind(|| {
        insta::assert_snapshot!("terminal", terminal);
        REPORTS.iter().for_each(|name| {
            insta::assert_snapshot!(name.trim_start_matches("reports/"), folder.read(name))
        });
    });
    let schema = serde_json::from_str(&folder.cli("schema report").await.exits(0).said).unwrap();
    jsonschema::validate(&schema, &folder.report()).unwrap();
}

#[tokio::test]
async fn on_github_there_are_annotations_and_a_summary() {
    let folder = Folder::new()
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    folder.write("summary.md", "An earlier step\n");
    let said = mixed_run(&folder).await;
    assert!(
        said.contains("::error file=mine.yaml,line=14,col=40,title=title.kept::A title is kept as it was given.%0A"),
        "{said}"
    );
    assert!(said.contains("::warning file=mine.yaml,line=17,"));
    assert!(
        folder
            .read("summary.md")
            .starts_with("An earlier step\n# failed")
    );
}

#[tokio::test]
async fn colour_follows_the_conventions() {
    let forced = || Folder::new().env("CLICOLOR_FORCE", "1");
    assert!(mixed_run(&forced()).await.contains('\u{1b}'));
    assert!(
        !mixed_run(&forced().env("NO_COLOR", "1"))
            .await
            .contains('\u{1b}')
    );
}

#[tokio::test]
async fn a_closed_pipe_changes_nothing() {
    let folder = Folder::new();
    for arguments in [
        "list",
        "completions bash",
        "run --reference --trace groups/invocations/",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let child = folder.command(arguments).stdout(writer).spawn().unwrap();
        let output = child.wait_with_output().await.unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
    assert_eq!(folder.report()["verdict"], "passed");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_form_of_a_secret_is_shown() {
    let folder = Folder::with_cases(
        "cases:
          - id: leaks
            steps:
              - { request: POST /login, save: login }
              - { request: POST /echo, query: { t: $login.token }, json: { t: $login.token }, expect: { body: { $equals: {} } } }",
    );
    let folder = folder.env("GATE", "tk/9+Zq\"x7");
    let target = mock(|request: &Request| match request.url.path() {
        "/login" => json_answer(
            200,
            json!({ "token": "learned/Wv8 y", "signing_secret": "whsec_Kp3+aa==" }),
        ),
        _ => {
            let forms = r#"tk/9+Zq\"x7 tk\/9+Zq\u0022x7 tk%2F9%2BZq%22x7 tk%2f9%2bZq%22x7 tk/9%2BZq%22x7 tk%252F9%252BZq%2522x7 tk/9+Zq&quot;x7"#;
            // Wherever a report cuts this short, a secret is there.
            let body = format!(
                r#"{{"a": "{forms} learned/Wv8+y whsec_Kp3%2Baa%3D%3D", "b": "{}"}}"#,
                r#"tk/9+Zq\"x7"#.repeat(500)
            );
            ResponseTemplate::new(200).set_body_string(body)
        }
    });
    let ran = folder
        .mine(&target.await.uri(), "--header-env X-Key=GATE --trace")
        .await
        .exits(1);
    let script = folder.read(&format!(
        "reports/{}",
        folder.column("findings", "script")[0]
    ));
    assert!(script.contains("-H 'x-key: '\"$GATE\""), "{script}");
    for output in REPORTS
        .map(|name| folder.read(name))
        .iter()
        .chain([&ran.said])
    {
        assert!(
            !["Zq", "tk/", "Wv8", "Kp3"]
                .iter()
                .any(|piece| output.contains(piece)),
            "{output}"
        );
    }
}

#[tokio::test]
async fn a_hostile_body_stays_text_everywhere() {
    let hostile = "\u{fffe}\u{ffff} ]]> \n```\n<img src=x>\n::error::x ##[error]y \u{202e}";
    let raw = [b"\x00\x1b[31m\xff\xfe", hostile.as_bytes()].concat();
    let as_json = json!({ "a": format!("\0\u{1b}[31m{hostile}"), "<img src=x>\n": 1 })
        .to_string()
        .into_bytes();
    for body in [raw, as_json] {
        let folder = Folder::with_cases(
            "cases: [{ id: get, steps: [{ request: GET /x, expect: { body: { $equals: {} } } }] }]",
        )
        .env("GITHUB_ACTIONS", "true");
        let ran = folder
            .mine(
                &mock(ResponseTemplate::new(200).set_body_bytes(body))
                    .await
                    .uri(),
                "",
            )
            .await
            .exits(1);
        let ran = ran
            .never_says("\u{1b}")
            .never_says("\0")
            .never_says("\u{202e}")
            .never_says("##[");
        assert!(
            !ran.said
                .lines()
                .any(|line| line.trim_start().starts_with("::error::x"))
        );
        let junit = folder.read(REPORTS[1]);
        assert!(
            roxmltree::Document::parse(&junit)
                .unwrap()
                .descendants()
                .any(|node| node.text().is_some_and(|text| text.contains("]]>")))
        );
        let markdown = folder.read(REPORTS[2]);
        assert!(markdown.contains("<img src=x>"));
        assert!(
            !pulldown_cmark::Parser::new(&markdown).any(|event| matches!(
                event,
                pulldown_cmark::Event::Html(_) | pulldown_cmark::Event::InlineHtml(_)
            ))
        );
        assert!(!folder.read(REPORTS[3]).contains("<img"));
    }
}
