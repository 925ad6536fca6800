//! The same work for both tools: an nginx with one answer, and cases that check it.

use std::fmt::Write;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::json;

const REQUESTS: usize = 10;

pub struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn start_nginx(folder: &Path) -> (Nginx, String) {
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
pub fn write_cases(folder: &Path, url: &str, count: usize, failing: bool) -> String {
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
