//! No secret reaches any output, however it was learned and however it is spelt.

use fastrand::Rng;
use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use crate::support::{Folder, REPORTS, Ran, json_answer, mock, one_case};

const SECRET: &str = "Zq7vKx9WpL2mXj4R";
const FAILS: &str = "{ request: GET /x, expect: { status: 200, body: { $equals: {} } } }";

/// The terminal and the four reports, each with its name.
fn outputs(folder: &Folder, ran: &Ran) -> Vec<(&'static str, String)> {
    let reports = REPORTS.map(|name| (name, folder.read(name)));
    [vec![("the terminal", ran.said.clone())], reports.into()].concat()
}

#[track_caller]
fn assert_hidden(folder: &Folder, ran: &Ran, secret: &str) {
    for (name, output) in outputs(folder, ran) {
        let shown = output.to_lowercase().contains(&secret.to_lowercase());
        assert!(!shown, "{secret} in {name}:\n{output}");
    }
}

#[tokio::test]
async fn no_argument_error_echoes_what_may_be_a_secret() {
    let folder = Folder::new().env("TWO_LINES", &format!("{SECRET}\n{SECRET}"));
    for arguments in [
        "run --target http://u:SECRET@127.0.0.1",
        "run --target u:SECRET@127.0.0.1",
        "run --target ftp://u:SECRET@127.0.0.1",
        "run --target http://u:SECRET@127.0.0.1:port",
        "run --target http://u:SECRET/x@127.0.0.1",
        "run --target http://127.0.0.1/?key=SECRET",
        "run --tagret=http://u:SECRET@127.0.0.1",
        "run --reference http://u:SECRET@127.0.0.1",
        "run --reference --control-url http://u:SECRET@127.0.0.1",
        "run --reference --webhook-url http://u:SECRET@127.0.0.1",
        "run --reference --webhook-listen u:SECRET@127.0.0.1:0",
        "run --reference --header-env X-Key=SECRET",
        "run --reference --header-env X-Key=a-SECRET",
        "run --reference --header-env=X-Key=SECRET==",
        "run --reference --header-env 'X-Key: SECRET'",
        "run --reference --header-env 'X-Key: SECRET=='",
        "run --reference --header-env SECRET",
        "run --reference --header-env Authorization=Bearer SECRET",
        "run --reference --header-env X-Key=TWO_LINES",
        "doctor --reference --header-env X-Key=SECRET",
        "doctor --reference SECRET",
        "doctor --target http://u:SECRET@127.0.0.1",
        "http://u:SECRET@127.0.0.1",
    ] {
        let ran = folder.cli(&arguments.replace("SECRET", SECRET)).await;
        let said = ran.said.to_lowercase();
        assert_eq!(ran.code, 2, "{arguments}: {said}");
        assert!(
            !said.contains(&SECRET.to_lowercase()),
            "{arguments}: {said}"
        );
    }
}

#[tokio::test]
async fn the_field_that_a_driver_takes_a_token_from_is_hidden_though_its_step_fails() {
    let table = [
        ("save: made }", "token: $made.key"),
        ("save_response: made }", "token: $made.body.key"),
        ("save: made }", "token: 'key-${made.key}'"),
        ("save: made }", "headers: { X-Who: $made.key }"),
        ("save: made }, { value: $made.key, save: k }", "token: $k"),
    ];
    let target = mock(json_answer(200, json!({ "id": "usr_1", "key": SECRET }))).await;
    for (saving, credentials) in table {
        let folder = Folder::with_cases(
            "cases: [{ id: it, given: { people: [alice] }, steps: [{ value: 1, matches: 1 }] }]",
        );
        let driver = format!(
            "actions:
               user.create:
                 steps: [{{ request: POST /users, expect: {{ status: 201 }}, {saving}]
                 result: {{ user_id: usr_1, {credentials} }}"
        );
        folder.write("driver.yaml", driver);
        let ran = folder
            .mine(&target.uri(), "--driver driver.yaml --trace")
            .await
            .exits(3)
            .says("usr_1");
        assert_hidden(&folder, &ran, SECRET);
    }
}

#[tokio::test]
async fn the_field_that_a_case_takes_its_authorization_from_is_hidden_though_its_step_fails() {
    let login = "{ request: POST /login, expect: { status: 201 }, save: made }";
    let target = mock(json_answer(200, json!({ "id": "usr_1", "key": SECRET }))).await;
    for then in [
        "{ request: GET /x, headers: { Authorization: 'Bearer ${made.key}' }, matches: {} }",
        "{ value: $made.key, save: k }, { request: GET /x, headers: { authorization: $k }, matches: {} }",
    ] {
        let folder = Folder::with_cases(&one_case(&format!("{login}, {then}")));
        let ran = folder.mine(&target.uri(), "--trace").await;
        assert_hidden(&folder, &ran.exits(1).says("usr_1"), SECRET);
    }
}

#[tokio::test]
async fn a_token_is_hidden_in_cases_that_ended_before_it_was_learned_or_start_after() {
    let folder = Folder::with_cases(&format!(
        "cases:
          - {{ id: a, steps: [{FAILS}] }}
          - {{ id: b, steps: [{{ request: POST /login, expect: {{ status: 200 }} }}] }}
          - {{ id: c, steps: [{FAILS}] }}"
    ));
    let target = mock(|request: &Request| match request.url.path() {
        "/login" => json_answer(200, json!({ "token": SECRET })),
        _ => json_answer(500, json!({ "message": format!("no row for {SECRET}") })),
    })
    .await;
    let ran = folder.mine(&target.uri(), "--jobs 1 --trace").await;
    assert_hidden(&folder, &ran.exits(1).says("no row for ${"), SECRET);
}

#[tokio::test]
async fn the_password_of_a_url_is_hidden_however_the_url_is_normalised() {
    let target = mock(json_answer(500, json!({}))).await;
    let port = target.address().port();
    for (written, password) in [
        ("${env.ADMIN_URL}", "pw"),
        ("${env.ADMIN_URL}", SECRET),
        ("${env.ADMIN_URL}", &format!("{SECRET} é")),
        (&format!("http://u:{SECRET}@LocalHost:{port}"), SECRET),
    ] {
        let folder = Folder::with_cases(
            "cases: [{ id: it, given: { people: [alice] }, steps: [{ value: 1, matches: 1 }] }]",
        )
        .env(
            "ADMIN_URL",
            &format!("http://u:{password}@LocalHost:{port}"),
        );
        let steps = format!("[{{ request: 'POST {written}/users' }}]");
        let driver = format!("actions: {{ user.create: {{ steps: {steps} }} }}");
        folder.write("driver.yaml", driver);
        let ran = folder
            .mine(&target.uri(), "--driver driver.yaml --trace")
            .await
            .exits(3)
            .says("/users");
        // The last two start the Basic credentials.
        for secret in [SECRET, ":pw@", "dTpwdw", "dTpacTd2"] {
            assert_hidden(&folder, &ran, secret);
        }
    }
}

#[tokio::test]
async fn what_looks_like_a_secret_is_hidden_though_it_was_never_saved() {
    let text = |body: &str| ResponseTemplate::new(500).set_body_string(body.replace('§', SECRET));
    let quoting = |words: &str| json_answer(500, json!({ "why": words.replace('§', SECRET) }));
    let table = [
        quoting("no row for rly_live_§"),
        quoting("cannot sign with whsec_aa+/§=="),
        quoting("got Authorization: Bearer §"),
        quoting("cannot reach postgres://relay:§@db/relay"),
        quoting(r#"upstream said {"token":"§"}"#),
        text(r#"{"id": 1, "token": "§", "cut sho"#),
        text(r#"<pre>{"signing_secret":"§"}</pre>"#),
        json_answer(500, json!({ "users": [{ "access_token": SECRET }] })),
        quoting("§").insert_header("x-auth-token", SECRET),
        quoting("§").insert_header("x-api-key", SECRET),
        quoting("§").insert_header("set-cookie", format!("sid={SECRET}; HttpOnly")),
    ];
    let folder = Folder::with_cases(&one_case(
        "{ request: GET /x, expect: { headers: { $equals: {} }, body: { $equals: {} } } }",
    ));
    for answer in table {
        let ran = folder.mine(&mock(answer).await.uri(), "--trace").await;
        assert_hidden(&folder, &ran.exits(1), SECRET);
    }
}

#[tokio::test]
async fn a_short_value_leaves_the_output_readable() {
    let table = [
        ("1", "page 1 of 201", "page 1 of 201"),
        ("201", "page 201", "page 201"),
        ("mess", "a message, a mess", "a message, a ${PAGE}"),
        ("message", "messages: message", "messages: ${PAGE}"),
        ("messages", "allmessages2", "all${PAGE}2"),
    ];
    for (value, sent, shown) in table {
        let folder = Folder::with_cases(&one_case(
            "{ request: GET /x, query: { page: $env.PAGE }, expect: { status: 200 } }",
        ));
        let target = mock(json_answer(201, json!({ "note": sent }))).await;
        let ran = folder.env("PAGE", value).mine(&target.uri(), "").await;
        ran.exits(1).says("-> 201").says(shown);
    }
}

const PLANTED: &str = "cases:
  - id: a-earlier
    steps: [{ request: GET /login/0, expect: { status: 200 } }]
  - id: b-fails
    rows: { 0: { n: 0 }, 1: { n: 1 }, 2: { n: 2 }, 3: { n: 3 }, 4: { n: 4 }, 5: { n: 5 } }
    steps:
      - { request: GET /login/1, save: mine }
      - request: POST /fail/${row.n}/${mine.token}
        query: { key: $env.GIVEN }
        headers: { X-Note: 'key ${env.GIVEN}' }
        json: { note: $mine.signing_secret, key: $env.GIVEN }
        expect: { headers: { X-Debug: none }, body: { $equals: { note: $env.GIVEN } } }
  - id: c-later
    steps: [{ request: GET /login/2, expect: { status: 200 } }]";

/// The lengths at which some output cuts a text.
const CUTS: [usize; 6] = [60, 80, 120, 300, 400, 3000];
/// This many letters in a row give a secret away.
const TELLING: usize = 6;

/// Consonants, which spell no word of a report, around marks that each encoding changes.
fn random_secret(rng: &mut Rng) -> String {
    let mut letters = || -> String {
        let choice = |_| char::from(*rng.choice(b"GJKQVWXZgjkqvwxz").unwrap());
        (0..TELLING + 2).map(choice).collect()
    };
    let [a, b, c] = [(); 3].map(|()| letters());
    let [first, second] = [(); 2].map(|()| char::from(*rng.choice(b"/+=&<>'~").unwrap()));
    format!("{a}{first}{b}{second}{c}")
}

/// Escapes the marks of a secret, or its letters as well.
fn respell(rng: &mut Rng, secret: &str) -> String {
    let escapes: [fn(u32) -> String; 8] = [
        |c| char::from_u32(c).unwrap().into(),
        |c| format!("\\u{c:04x}"),
        |c| format!("\\u{c:04X}"),
        |c| format!("%{c:02X}"),
        |c| format!("%25{c:02x}"),
        |c| format!("&#{c};"),
        |c| format!("&#x{c:X};"),
        |c| match char::from_u32(c).unwrap() {
            '&' => "&amp;".to_owned(),
            '<' => "&lt;".to_owned(),
            '>' => "&gt;".to_owned(),
            other => other.into(),
        },
    ];
    let escape = rng.choice(escapes).unwrap();
    let share_of_letters = rng.choice([0.0, 0.0, 0.3, 1.0]).unwrap();
    let spell = |c: char| {
        if !c.is_alphabetic() || rng.f64() < share_of_letters {
            escape(c.into())
        } else {
            c.into()
        }
    };
    secret.chars().map(spell).collect()
}

/// Some secrets in a row, often where a cut would fall.
fn random_text(rng: &mut Rng, secrets: &[String]) -> String {
    let start = rng.choice(CUTS).unwrap().saturating_sub(rng.usize(..130));
    let mut text = "-".repeat(if rng.bool() { start } else { 0 });
    for _ in 0..rng.usize(1..6) {
        let secret = rng.choice(secrets).unwrap();
        text += &respell(rng, secret);
        text += rng.choice(["", " ", "é", "=", "a"]).unwrap();
    }
    text
}

fn random_answer(rng: &mut Rng, secrets: &[String]) -> ResponseTemplate {
    let [a, b, header] = [(); 3].map(|()| random_text(rng, secrets));
    let answer = ResponseTemplate::new(rng.choice([200, 400, 500]).unwrap());
    let answer = answer.insert_header("x-debug", header.replace('é', ""));
    match rng.u8(..6) {
        0 => answer.set_body_json(json!({ "note": a, "list": [1, { "deep": b }] })),
        1 => answer.set_body_json(json!({ a: b })),
        2 => answer.set_body_json(json!({ "note": json!({ "inner": a }).to_string() })),
        3 => answer.set_body_raw(format!(r#"{{"note":"{a}"}}"#), "application/json"),
        4 => answer.set_body_raw(format!("<p>{a}</p>\n<p>{b}</p>"), "text/html"),
        _ => answer.set_body_string(a),
    }
}

/// Undoes one layer of the escapes that `respell` and the reports use.
fn unescape(text: &str, escape: &regex::Regex) -> String {
    let meaning = |found: &regex::Captures| {
        let code = match (found.name("hex"), found.name("byte"), found.name("decimal")) {
            (Some(hex), ..) | (_, Some(hex), _) => u32::from_str_radix(hex.as_str(), 16).unwrap(),
            (.., Some(decimal)) => decimal.as_str().parse().unwrap(),
            _ => '&'.into(),
        };
        char::from_u32(code).unwrap().to_string()
    };
    escape.replace_all(text, meaning).into_owned()
}

#[tokio::test(flavor = "multi_thread")]
async fn secrets_planted_in_random_places_and_spellings_are_in_no_output() {
    let escape = r"(?i-u)(\\+u00|&#x)(?<hex>[0-7][0-9a-f]);?|%(?<byte>[0-7][0-9a-f])|&#(?<decimal>\d{2,3});|&amp;";
    let escape = regex::Regex::new(escape).unwrap();
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        // Three are given, and each of three logins gives three more.
        let secrets = [(); 12].map(|()| random_secret(&mut rng));
        let login = |three: &[String]| {
            json_answer(
                200,
                json!({ "token": three[0], "signing_secret": three[1] }),
            )
            .insert_header("set-cookie", format!("sid={}; HttpOnly", three[2]))
        };
        let logins: Vec<_> = secrets[3..].chunks(3).map(login).collect();
        let failures = [(); 6].map(|()| random_answer(&mut rng, &secrets));
        let target = mock(move |request: &Request| {
            match request.url.path().split('/').collect::<Vec<_>>()[1..] {
                ["login", n] => logins[n.parse::<usize>().unwrap()].clone(),
                ["fail", n, _] => failures[n.parse::<usize>().unwrap()].clone(),
                _ => json_answer(404, Value::Null),
            }
        })
        .await;
        let folder = Folder::with_cases(PLANTED)
            .env("GATE", &secrets[0])
            .env("GIVEN", &secrets[1])
            .env("RELAY_CONTROL_TOKEN", &secrets[2]);
        let trace = if seed % 2 == 0 { "--trace" } else { "" };
        let flags = format!("--header-env X-Gate=GATE --jobs 1 {trace}");
        let ran = folder.mine(&target.uri(), &flags).await;
        let ran = ran.exits(1).says("6 failed").says("${GIVEN}");

        let pieces = secrets.iter().flat_map(|it| it.as_bytes().windows(TELLING));
        let pieces = aho_corasick::AhoCorasick::new(pieces).unwrap();
        for (name, mut output) in outputs(&folder, &ran) {
            for _ in 0..4 {
                output = unescape(&output, &escape);
            }
            let leak = output.lines().find(|line| pieces.is_match(line));
            assert_eq!(leak, None, "seed {seed}, in {name}, of {secrets:?}");
        }
    }
}

#[tokio::test]
async fn a_secret_is_known_by_its_name_in_a_form_a_dump_or_a_quoted_header() {
    let body = "access_token=Zq81form77&x=1 {'token': 'Zq81dump77'} Authorization: Basic Zq81basic77= \"token\": 81817777";
    let target = mock(wiremock::ResponseTemplate::new(500).set_body_string(body)).await;
    let folder = Folder::with_cases(&one_case("{ request: GET /x, expect: { status: 200 } }"));
    let ran = folder.mine(&target.uri(), "").await.exits(1).says("&x=1");
    ran.never_says("Zq81").never_says("81817777");
}
