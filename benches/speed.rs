//! relay-conformance against Hurl, on the same work against one nginx. `cargo bench` prints the table.
//! It needs `hurl`, `nginx` and GNU `time`. An argument runs only the parts whose name has it.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/support/proxy.rs"]
mod proxy;

use std::fmt::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

const OURS: &str = env!("CARGO_BIN_EXE_relay-conformance");
const REQUESTS: usize = 10;

#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
    mib: f64,
}

fn measure(folder: &Path, program: &str, arguments: &str, code: i32) -> Cost {
    let mut command = Command::new("/usr/bin/time");
    command
        .args(["-o", "cost", "-qf", "%U %S %M", program])
        .args(arguments.split(' '));
    let started = Instant::now();
    let status = command
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .expect("GNU time runs");
    let wall = started.elapsed().as_secs_f64();
    assert_eq!(status.code(), Some(code), "{program} {arguments}");
    let figures: Vec<f64> = std::fs::read_to_string(folder.join("cost"))
        .unwrap()
        .split_whitespace()
        .map(|n| n.parse().unwrap())
        .collect();
    Cost {
        wall,
        cpu: figures[0] + figures[1],
        mib: figures[2] / 1024.0,
    }
}

/// The medians of two commands, run in turn.
fn side_by_side(rounds: usize, run: [&dyn Fn() -> Cost; 2]) -> [Cost; 2] {
    let samples: Vec<[Cost; 2]> = (0..rounds).map(|_| run.map(|run| run())).collect();
    let median = |side: usize, figure: fn(&Cost) -> f64| {
        let mut figures: Vec<f64> = samples.iter().map(|pair| figure(&pair[side])).collect();
        figures.sort_by(f64::total_cmp);
        figures[rounds / 2]
    };
    [0, 1].map(|side| Cost {
        wall: median(side, |cost| cost.wall),
        cpu: median(side, |cost| cost.cpu),
        mib: median(side, |cost| cost.mib),
    })
}

struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn start_nginx(folder: &Path) -> (Nginx, String) {
    let address = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let message = json!({
        "id": "msg_01", "conversation_id": "cnv_01", "sequence": 12, "sender": { "kind": "agent", "id": "agt_01" }, "status": "sent",
        "parts": [{ "part_index": 0, "type": "text", "text": "Thursday" }], "fallback_text": "Thursday", "created_at": "2026-07-31T12:00:00Z",
    });
    let body = json!({ "message_id": "msg_01", "message": message });
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|name| format!("{name}_temp_path tmp;"))
        .join(" ");
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{ worker_connections 4096; }}
         http {{ access_log off; {temporary} default_type application/json; server {{ listen {address} backlog=4096; return 202 '{body}'; }} }}"
    );
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let mut command = Command::new("nginx");
    let mut nginx = Nginx(
        command
            .arg("-p")
            .arg(folder)
            .args(["-c", "nginx.conf", "-e", "stderr"])
            .spawn()
            .expect("nginx runs"),
    );
    while std::net::TcpStream::connect(address).is_err() {
        assert!(nginx.0.try_wait().unwrap().is_none(), "nginx stopped");
        std::thread::sleep(Duration::from_millis(10));
    }
    (nginx, format!("http://{address}"))
}

/// A file per case, for each tool. Each request has a status check, four field checks and a saved value that the next one sends.
fn write_cases(folder: &Path, url: &str, count: usize, failing: bool) -> String {
    let name = format!("cases-{count}-{failing}");
    std::fs::create_dir_all(folder.join(&name)).unwrap();
    for case in 0..count {
        let (mut yaml, mut hurl) = (
            format!("cases:\n  - id: case-{case}\n    steps:\n"),
            String::new(),
        );
        for step in 0..REQUESTS {
            let [ours, theirs] = if step == 0 {
                ["first", "first"]
            } else {
                ["$sent.message_id", "{{sent}}"]
            };
            let sequence = if failing && step + 1 == REQUESTS {
                13
            } else {
                12
            };
            let _ = write!(
                yaml,
                "      - request: POST /v1/messages
        headers: {{ Idempotency-Key: key-{case}-{step} }}
        json: {{ conversation_id: cnv_01, reply_to: {{ message_id: {ours} }}, parts: [{{ type: text, text: Thursday }}] }}
        expect:
          status: 202
          body: {{ message: {{ conversation_id: cnv_01, sequence: {sequence}, status: sent, fallback_text: Thursday }} }}
        save: sent\n"
            );
            let _ = write!(
                hurl,
                r#"POST {url}/v1/messages
Idempotency-Key: key-{case}-{step}
{{"conversation_id": "cnv_01", "reply_to": {{"message_id": "{theirs}"}}, "parts": [{{"type": "text", "text": "Thursday"}}]}}
HTTP 202
[Captures]
sent: jsonpath "$.message_id"
[Asserts]
jsonpath "$.message.conversation_id" == "cnv_01"
jsonpath "$.message.sequence" == {sequence}
jsonpath "$.message.status" == "sent"
jsonpath "$.message.fallback_text" == "Thursday"

"#
            );
        }
        std::fs::write(folder.join(format!("{name}/{case}.yaml")), yaml).unwrap();
        std::fs::write(folder.join(format!("{name}/{case}.hurl")), hurl).unwrap();
    }
    name
}

fn row(measure: &str, [a, b]: [f64; 2], unit: &str, goal: &str) {
    let digits = if unit == "s" { 3 } else { 1 };
    println!(
        "| {measure} | {a:.digits$} {unit} / {b:.digits$} {unit} | {:.2}x | {goal} |",
        a / b
    );
}

fn main() {
    let only = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .unwrap_or_default();
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let (_nginx, url) = start_nginx(folder);
    let ours = |cases: &str, code| {
        measure(
            folder,
            OURS,
            &format!("run --target {url} --cases {cases}"),
            code,
        )
    };
    println!("| Measure | Figures | Ratio | Goal |\n| --- | --- | --- | --- |");

    for (count, rounds) in [(1, 41), (200, 11), (2000, 7)]
        .into_iter()
        .filter(|_| "hurl".contains(&only))
    {
        let cases = write_cases(folder, &url, count, false);
        let [hurl, we] = side_by_side(
            rounds,
            [
                &|| measure(folder, "hurl", &format!("--test --jobs 4 {cases}"), 0),
                &|| ours(&cases, 0),
            ],
        );
        if count == 1 {
            row(
                "One case, start to exit: Hurl / ours",
                [hurl.wall * 1000.0, we.wall * 1000.0],
                "ms",
                "at least 1x",
            );
            continue;
        }
        row(
            &format!("Wall time, {count} cases: Hurl / ours"),
            [hurl.wall, we.wall],
            "s",
            "at least 2x",
        );
        row(
            &format!("CPU time, {count} cases: Hurl / ours"),
            [hurl.cpu, we.cpu],
            "s",
            "at least 2x",
        );
        if count == 2000 {
            row(
                "Peak memory, 2000 cases: Hurl / ours",
                [hurl.mib, we.mib],
                "MiB",
                "at least 2x",
            );
        }
    }

    for (failing, name) in [(false, "passing"), (true, "failing")]
        .into_iter()
        .filter(|_| "scale".contains(&only))
    {
        let [large, small] = [20_000, 2000].map(|count| write_cases(folder, &url, count, failing));
        let [large, small] = side_by_side(
            3,
            [&|| ours(&large, failing.into()), &|| {
                ours(&small, failing.into())
            }],
        );
        row(
            &format!("Wall time, all {name}: 20000 / 2000 cases"),
            [large.wall, small.wall],
            "s",
            "at most 11x",
        );
        row(
            &format!("Peak memory, all {name}: 20000 / 2000 cases"),
            [large.mib, small.mib],
            "MiB",
            "at most 11x",
        );
    }

    if "latency".contains(&only) {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let far = runtime.block_on(async {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let near = format!("http://{}", listener.local_addr().unwrap());
            tokio::spawn(relay_conformance::reference::serve(listener, None));
            proxy::Proxy::start(
                &near,
                vec![proxy::on_reply(|_, reply| {
                    reply.delay = Duration::from_millis(20)
                })],
            )
            .await
        });
        // Both have to exit 0, which for a whole profile is `certified`.
        let groups = |jobs: &str| {
            measure(
                folder,
                OURS,
                &format!("run --target {} --profile groups{jobs}", far.url),
                0,
            )
            .wall
        };
        row(
            "`groups` with 20 ms a request: `--jobs 1` / default",
            [groups(" --jobs 1"), groups("")],
            "s",
            "at least 15x",
        );
    }
}
