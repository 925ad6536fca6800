//! What a case writes is what goes out, or it is refused. What came back is what matchers see.

use serde_json::json;
use wiremock::{MockServer, Request, ResponseTemplate};

use crate::support::{Folder, json_answer, mock, one_case};

/// A step that saves a value of each kind as `$got`.
const GOT: &str = "{ request: GET /got, save: got }";

async fn target() -> MockServer {
    let got = json!({
        "none": null, "list": [1], "map": { "a": 1 }, "zero": 0, "yes": true, "empty": "", "up": "..",
        "@id": "at", "größe": "big", "a.b": "dotted", "a b]": "odd", "0": "digit",
    });
    let answer = json_answer(200, got)
        .insert_header("x-left", "0")
        .insert_header("x-more", "true")
        .insert_header("x-version", "1.10")
        .insert_header("set-cookie", "connect.sid=abc; HttpOnly");
    mock(answer).await
}

/// The requests to paths that start with `/x`.
async fn sent(target: &MockServer) -> Vec<Request> {
    let mut requests = target.received_requests().await.unwrap();
    requests.retain(|request| request.url.path().starts_with("/x"));
    requests
}

/// What a `request` step with these keys sends to `/x`, as text. `$r` is an earlier response.
async fn request_of(keys: &str) -> String {
    let target = target().await;
    let steps =
        format!("{{ request: GET /got, save_response: r }}, {{ request: {keys}, matches: {{}} }}");
    let folder = Folder::with_cases(&one_case(&steps));
    folder.mine(&target.uri(), "").await.exits(0);
    let [request] = &sent(&target).await[..] else {
        panic!("not one request: {steps}");
    };
    let header = |(name, value): (_, &axum::http::HeaderValue)| {
        format!("{name}: {}\n", String::from_utf8_lossy(value.as_bytes()))
    };
    format!(
        "{}\n{}{}\n",
        &request.url[url::Position::BeforePath..],
        request.headers.iter().map(header).collect::<String>(),
        String::from_utf8_lossy(&request.body)
    )
}

/// Each row has the keys of a request, and a whole line of what goes out.
async fn assert_sends(table: &[(&str, &str)]) {
    for (keys, line) in table {
        let request = request_of(keys).await;
        assert!(request.lines().any(|it| it == *line), "{keys}:\n{request}");
    }
}

#[tokio::test]
async fn a_body_that_is_not_json_is_its_text() {
    let table = [
        ("text/plain", "tok-abc", "tok-abc"),
        ("text/plain", "1.10", "'1.10'"),
        ("text/plain; charset=utf-8", "null", "'null'"),
        ("text/csv", "true", "'true'"),
        ("text/plain", "", "''"),
        ("application/json", "", "''"),
        ("application/xml", "<a/>", "<a/>"),
        ("application/json", "1.10", "1.1"),
        ("application/json", "null", "null"),
    ];
    for (kind, body, value) in table {
        let folder = Folder::with_cases(&one_case(&format!(
            "{{ request: GET /x, expect: {{ body: {value} }}, matches: {value}, save_response: r }},
             {{ value: $r, matches: {{ body: {value} }} }}"
        )));
        let target = mock(ResponseTemplate::new(200).set_body_raw(body, kind)).await;
        folder.mine(&target.uri(), "").await.exits(0);
    }
}

#[tokio::test]
async fn a_saved_text_body_goes_into_a_path() {
    let steps = format!("{GOT}, {{ request: 'GET /x/${{got}}', matches: tok-abc }}");
    let folder = Folder::with_cases(&one_case(&steps));
    let target = mock(ResponseTemplate::new(200).set_body_string("tok-abc")).await;
    folder.mine(&target.uri(), "").await.exits(0);
    assert_eq!(sent(&target).await[0].url.path(), "/x/tok-abc");
}

#[tokio::test]
async fn a_header_is_compared_with_a_number_or_a_boolean_by_what_it_says() {
    let table = [
        ("X-Left: 0", "passed"),
        ("X-Left: '0'", "passed"),
        ("X-Left: 1", "failed"),
        ("X-Left: { $not: 0 }", "failed"),
        ("X-Left: { $not: 1 }", "passed"),
        ("X-Left: { $gte: 0 }", "passed"),
        ("X-Left: { $gt: 0 }", "failed"),
        ("X-Left: { $not: { $lt: 1 } }", "failed"),
        ("X-Left: { $any_of: [0, 1] }", "passed"),
        ("X-Left: { $any_of: [1, 2] }", "failed"),
        ("X-Left: { $equals: 0 }", "passed"),
        ("X-Left: { $type: integer }", "passed"),
        ("X-Left: { $type: string }", "passed"),
        ("X-Left: { $regex: '^0$', $length: 1 }", "passed"),
        ("X-Left: $got.zero", "passed"),
        ("X-Left: { $not: $got.zero }", "failed"),
        ("X-Left: false", "failed"),
        ("X-More: true", "passed"),
        ("X-More: $got.yes", "passed"),
        ("X-More: { $not: true }", "failed"),
        ("X-More: { $type: integer }", "failed"),
        ("X-More: { $gte: 0 }", "failed"),
        ("X-Version: 1.10", "passed"),
        ("X-Version: '1.1'", "failed"),
        ("X-Version: { $type: integer }", "failed"),
    ];
    let case = |(index, (pattern, _)): (usize, &(&str, &str))| {
        let step = format!("{{ request: GET /x, expect: {{ headers: {{ {pattern} }} }} }}");
        format!("- {{ id: row-{index:02}, steps: [{GOT}, {step}] }}\n")
    };
    let cases: String = table.iter().enumerate().map(case).collect();
    let folder = Folder::with_cases(&format!("cases:\n{cases}"));
    folder.mine(&target().await.uri(), "").await.exits(1);
    let outcomes = folder.column("cases", "outcome");
    for (index, (pattern, wanted)) in table.iter().enumerate() {
        assert_eq!(outcomes[index], *wanted, "{pattern}");
    }
}

#[tokio::test]
async fn a_path_reaches_any_key() {
    let table = [
        (r#"${r.cookies["connect.sid"]}"#, "abc"),
        (r#"$r.body["@id"]"#, "at"),
        (r#"$r["body"]["größe"]"#, "big"),
        (r#"${r.body["a.b"]}-${r.body["a b]"]}"#, "dotted-odd"),
        (r#"$r.body["0"]"#, "digit"),
        (r#"$r.body["map"].a"#, "1"),
    ];
    for (path, value) in table {
        let keys = format!("GET /x, query: {{ v: '{path}' }}");
        assert_sends(&[(&keys, &format!("/x?v={value}"))]).await;
    }
}

#[tokio::test]
async fn a_number_or_a_boolean_that_becomes_text_keeps_its_spelling() {
    let step = "POST /x, headers: { X-V: §, X-§: a }, query: { v: §, §: a }, body: §";
    for written in ["1.10", "1e3", "True", "-0.0", "12345678901234567890"] {
        let request = request_of(&step.replace('§', written)).await;
        let lines: Vec<_> = request.lines().collect();
        assert_eq!(lines[0], format!("/x?v={written}&{written}=a"));
        assert!(
            lines.contains(&format!("x-v: {written}").as_str()),
            "{request}"
        );
        assert_eq!(lines.last(), Some(&written));
    }
    assert_sends(&[(
        "POST /x, json: { 1.10: a, 1e3: b, True: c }",
        r#"{"1.10":"a","1e3":"b","True":"c"}"#,
    )])
    .await;
}

#[tokio::test]
async fn a_request_goes_out_as_written() {
    assert_sends(&[
        (
            "'GET /x?a=b%20c&flag&d=%2f,e', query: { f: g }",
            "/x?a=b%20c&flag&d=%2f,e&f=g",
        ),
        ("'GET /x/a..b/.c?d=../e'", "/x/a..b/.c?d=../e"),
        (
            "POST /x, headers: { Content-Type: application/json }, body: { a: b }",
            r#"{"a":"b"}"#,
        ),
        ("POST /x, headers: { Content-Length: 2 }, body: é", "é"),
        ("POST /x, body: ''", "content-length: 0"),
        ("POST /x, json: { a: null }", r#"{"a":null}"#),
        ("GET /x, headers: { User-Agent: mine }", "user-agent: mine"),
        ("POST /x, body: abc, split: 1", "transfer-encoding: chunked"),
    ])
    .await;
}

#[tokio::test]
async fn a_request_that_could_not_go_out_as_written_is_a_mistake() {
    let pages = "pages: { items: list, next: { after: $page.zero } }";
    let table = [
        ("POST /x, body: { a: b }", "body"),
        ("POST /x, body: [a]", "body"),
        (
            "POST /x, headers: { Content-Type: application/x-www-form-urlencoded }, body: { a: b }",
            "body",
        ),
        ("POST /x, body: ", "body"),
        ("GET /x/../b", "path"),
        ("GET /x/.", "path"),
        ("GET /x/%2e%2e/b", "path"),
        ("GET /x/.%2E/b", "path"),
        (r"GET /x\b", "path"),
        ("GET /x#b", "#"),
        ("GET /x, headers: { X-A: b, x-a: c }", "x-a"),
        ("GET /x, headers: { User-Agent: null }", "user-agent"),
        ("GET /x, headers: { accept: null }", "accept"),
        ("GET /x, headers: { Host: null }", "host"),
        ("GET /x, headers: { X-A: [b] }", "expected text"),
        ("GET /x, query: { a: { b: c } }", "expected text"),
        ("GET /x, body: abc, split: 1", "get"),
        ("GET /x, body: abc, hold: true", "get"),
        ("POST /x, body: abc, split: 1, hold: true", "split"),
        ("POST /x, split: 1", "split"),
        (&format!("GET /x, hold: true, {pages}"), "pages"),
        ("GET /x, hold: true, save_response: r", "save_response"),
        (
            "POST /x, headers: { Content-Length: 1 }, body: é",
            "2 bytes",
        ),
        ("POST /x, headers: { Content-Length: 9 }", "0 bytes"),
    ];
    for (request, cause) in table {
        let folder = Folder::with_cases(&one_case(&format!(
            "{{ request: {request}, save: v }}, {{ value: 1, matches: 1 }}"
        )));
        let ran = folder.cli("lint mine.yaml").await;
        assert_eq!(ran.code, 2, "{request}: {}", ran.said);
        let words = ran.said.lines().filter(|line| !line.starts_with("1 |"));
        let words = words.collect::<String>().to_lowercase();
        assert!(words.contains(cause), "{request}: {}", ran.said);
    }
}

#[tokio::test]
async fn a_value_that_does_not_fit_its_place_is_an_error_and_nothing_is_sent() {
    let anywhere = [
        "request: 'GET /x/${got.§}'",
        "request: 'GET /x?a=${got.§}'",
        "request: GET /x, query: { a: $got.§ }",
        "request: GET /x, headers: { X-A: $got.§ }",
        "request: GET /x, headers: { X-A: 'a ${got.§}' }",
        "request: POST /x, json: { a: 'a ${got.§}' }",
        "request: POST /x, body: $got.§",
        "request: POST /x, base64: $got.§",
    ];
    let with_each_kind = |step: &str| ["none", "list", "map"].map(|kind| step.replace('§', kind));
    let others = [
        "request: 'GET /x/${got.up}/b'",
        "request: 'GET /x/%2e${got.empty}%2e/b'",
        "request: POST /x, headers: { Content-Length: $got.zero }, body: abc",
        "request: POST /x, headers: { Content-Length: 9 }, body: $got.up",
    ];
    let steps: Vec<String> = anywhere
        .into_iter()
        .flat_map(with_each_kind)
        .chain(others.map(String::from))
        .collect();
    let case = |(index, step)| {
        format!("- {{ id: row-{index:02}, steps: [{GOT}, {{ {step}, matches: {{}} }}] }}\n")
    };
    let cases: String = steps.iter().enumerate().map(case).collect();
    let (folder, target) = (
        Folder::with_cases(&format!("cases:\n{cases}")),
        target().await,
    );
    folder.mine(&target.uri(), "").await.exits(3);
    let outcomes = folder.column("cases", "outcome");
    for (index, step) in steps.iter().enumerate() {
        assert_eq!(outcomes[index], "error", "{step}");
    }
    assert_eq!(sent(&target).await.len(), 0);
}

#[tokio::test]
async fn a_held_request_may_announce_more_than_it_has_sent() {
    let folder = Folder::with_cases(&one_case(
        "{ request: POST /x, headers: { Content-Length: 9 }, body: abc, hold: true, save: held },
         { drop: $held }, { value: 1, matches: 1 }",
    ));
    folder.mine(&target().await.uri(), "").await.exits(0);
}

#[tokio::test]
async fn a_wrong_argument_of_a_control_action_is_the_cases_mistake() {
    let table = [
        ("text: ", 2, "text"),
        ("text: null", 2, "text"),
        ("text: 5", 2, "text"),
        ("text: [a]", 2, "text"),
        ("text: a, invoke: $bot.id", 3, "invoke"),
        ("text: $got.none", 3, "text"),
        ("text: $got.map", 3, "text"),
    ];
    for (arguments, code, name) in table {
        let folder = Folder::with_cases(&format!(
            "cases:
              - id: it
                given: {{ people: [alice], agents: [bot], direct: {{ chat: [alice, bot] }} }}
                steps:
                  - {{ value: {{ none: null, map: {{}} }}, matches: {{}}, save: got }}
                  - {{ as: alice, do: message.send, with: {{ conversation_id: $chat.id, {arguments} }} }}"
        ));
        folder
            .cli("run --reference --cases mine.yaml")
            .await
            .exits(code)
            .says("mine.yaml:6:")
            .says(&format!("`{name}`"))
            .never_says("control API is broken");
    }
}

#[tokio::test]
async fn the_user_and_password_of_a_drivers_url_go_out_as_basic_authentication() {
    let target = mock(json_answer(
        200,
        json!({ "user_id": "usr_1", "token": "t" }),
    ))
    .await;
    let folder = Folder::with_cases(
        "cases: [{ id: it, given: { people: [alice] }, steps: [{ value: 1, matches: 1 }] }]",
    )
    .env("ADMIN_URL", &format!("http://u:p%40w@{}", target.address()));
    folder.write(
        "driver.yaml",
        "actions: { user.create: { steps: [{ request: 'POST ${env.ADMIN_URL}/x' }] } }",
    );
    let ran = folder.mine(&target.uri(), "--driver driver.yaml").await;
    ran.exits(0);
    let headers = &sent(&target).await[0].headers;
    let given: Vec<_> = headers.get_all("authorization").iter().collect();
    assert_eq!(given, ["Basic dTpwQHc="]);
}

#[tokio::test]
async fn a_diff_of_two_long_texts_shows_where_they_differ() {
    for (before, after) in [(400, 0), (400, 400), (0, 400), (290, 20), (20_000, 5)] {
        let [wanted, got] = ["WANT", "GOT"].map(|it| "é".repeat(before) + it + &"z".repeat(after));
        let step = format!("{{ request: GET /x, expect: {{ body: {{ a: {wanted} }} }} }}");
        let folder = Folder::with_cases(&one_case(&step));
        let target = mock(json_answer(200, json!({ "a": got }))).await;
        let ran = folder.mine(&target.uri(), "").await.exits(1);
        for (output, signs) in [
            (ran.said, ["expected: ", "actual: "]),
            (folder.read("reports/diff.md"), ["- ", "+ "]),
        ] {
            for (sign, word) in signs.into_iter().zip(["WANT", "GOT"]) {
                let mut lines = output.lines().map(str::trim_start);
                let is_shown = lines.any(|line| line.starts_with(sign) && line.contains(word));
                assert!(is_shown, "{output}");
            }
        }
    }
}

#[tokio::test]
async fn an_odd_space_is_a_mistake_at_its_own_place() {
    let good = "requirements:
  rule:
    level: must
    says: A rule.
cases:
  - id: it
    steps: [{ value: 1, matches: 1 }]
";
    let table = [
        ("level: must", "level:§must", "3:11"),
        ("level: must", "level: §must", "3:12"),
        ("level: must", "level: must§", "3:16"),
        ("    says", "  §§says", "4:3"),
        ("- id", "-§id", "6:4"),
        ("value: 1", "value:§1", "7:21"),
    ];
    for (space, name) in [('\u{a0}', "no-break space"), ('\u{3000}', "space")] {
        for (plain, odd, place) in table {
            let folder =
                Folder::with_cases(&good.replace(plain, &odd.replace('§', &space.to_string())));
            let ran = folder.cli("lint mine.yaml").await.exits(2);
            ran.says(name).says(&format!("mine.yaml:{place}\n"));
        }
    }
}

#[tokio::test]
async fn an_odd_space_inside_text_is_text() {
    assert_sends(&[
        ("POST /x, body: 5\u{a0}km", "5\u{a0}km"),
        ("POST /x, body: 'a:\u{a0}'", "a:\u{a0}"),
    ])
    .await;
}

#[tokio::test]
async fn an_empty_driver_and_an_unknown_format_are_mistakes() {
    let folder = Folder::new();
    for driver in ["", "# To do\n", "---\n", "{}"] {
        folder.write("driver.yaml", driver);
        let ran = folder.cli("lint --driver driver.yaml").await;
        ran.exits(2).says("driver.yaml");
    }
    for (format, code) in [("datetime", 2), ("date-time", 0), ("int64", 0)] {
        let schema = format!("{{ properties: {{ at: {{ format: {format} }} }} }}");
        let inline = one_case(&format!(
            "{{ request: GET /x, expect: {{ schema: {schema} }} }}"
        ));
        let unused = one_case("{ value: 1, matches: 1 }");
        for cases in [inline, format!("schemas: {{ mine: {schema} }}\n{unused}")] {
            folder.write("mine.yaml", cases);
            let ran = folder.cli("lint mine.yaml").await.exits(code);
            assert_eq!(ran.said.contains(format), code == 2, "{}", ran.said);
        }
    }
}

#[tokio::test]
async fn after_takes_any_rfc_3339_spelling() {
    let plain = "2017-01-01T00:00:00Z";
    let spellings = [
        "2017-01-01T00:00:00.0000000001Z",
        "2017-01-01T00:00:00.123456789012345678901234567890+00:00",
        "2017-01-01t00:00:00z",
        "2017-01-01 00:00:00Z",
        "2017-01-01T00:00:00-00:00",
        "2017-01-01T23:59:00+23:59",
        "2016-12-31T23:59:60Z",
    ];
    let after = |value, time| {
        format!("{{ value: '{value}', matches: {{ $after: {{ time: '{time}' }} }} }}")
    };
    let both_ways = spellings.map(|it| format!("{}, {}", after(it, plain), after(plain, it)));
    let run = "run --reference --cases mine.yaml";
    let folder = Folder::with_cases(&one_case(&both_ways.join(", ")));
    folder.cli(run).await.exits(0);
    let late = after("2017-01-01T00:00:02.0000000001Z", plain);
    Folder::with_cases(&one_case(&late)).cli(run).await.exits(1);
}

#[tokio::test]
async fn what_would_silently_mean_something_else_is_a_mistake() {
    for (step, words) in [
        ("request: POST /x, json: , save: v", "this value is blank"),
        (
            "request: GET /x, query: { page: }, save: v",
            "this value is blank",
        ),
        (
            "request: POST /x, json: { '${world}': 1 }, save: v",
            "a key cannot hold a value",
        ),
        (
            "request: GET /x, expect: { status: { $not: '200' } }",
            "this is not a status",
        ),
    ] {
        let case = one_case(&format!("{{ {step} }}, {{ value: 1, matches: 1 }}"));
        Folder::with_cases(&case)
            .cli("lint mine.yaml")
            .await
            .exits(2)
            .says(words);
    }
}
