//! Running the binary as a user would, in a folder of its own.

#![allow(dead_code, reason = "each test binary uses a part")]

pub mod counting;
pub mod docs;
pub mod layers;
pub mod proxy;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use relay_conformance::reference::{Revision, Server};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::process::Command;

pub struct Folder {
    dir: tempfile::TempDir,
    env: Vec<(String, String)>,
}

pub struct Ran {
    pub code: i32,
    /// Standard output, then standard error.
    pub said: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.said);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.said.contains(words), "no {words:?} in:\n{}", self.said);
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.said.contains(words), "{words:?} in:\n{}", self.said);
        self
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            said: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }
}

pub const REPORTS: [&str; 4] = [
    "reports/report.json",
    "reports/junit.xml",
    "reports/diff.md",
    "reports/report.html",
];

impl Folder {
    pub fn new() -> Self {
        Self {
            dir: tempfile::tempdir().unwrap(),
            env: Vec::new(),
        }
    }

    /// A folder with `mine.yaml`.
    pub fn with_cases(yaml: &str) -> Self {
        let folder = Self::new();
        folder.write("mine.yaml", yaml);
        folder
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.dir.path())
            .env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .envs(self.env.clone());
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_relay-conformance"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub async fn cli(&self, arguments: &str) -> Ran {
        self.command(arguments).output().await.unwrap().into()
    }

    pub async fn run(&self, target: &proxy::Proxy, flags: &str) -> Ran {
        self.cli(&format!("run --target {} {flags}", target.url))
            .await
    }

    /// Runs `mine.yaml`.
    pub async fn mine(&self, target: &str, flags: &str) -> Ran {
        self.cli(&format!("run --cases mine.yaml --target {target} {flags}"))
            .await
    }

    pub async fn shell(&self, script: &str) -> Ran {
        self.program("sh")
            .args(["-c", script])
            .output()
            .await
            .unwrap()
            .into()
    }

    /// Runs a script in which `rc` is the binary.
    pub async fn script(&self, script: &str) -> Ran {
        let binary = shlex::try_quote(env!("CARGO_BIN_EXE_relay-conformance")).unwrap();
        self.shell(&format!("rc() {{ {binary} \"$@\"; }}\n{script}"))
            .await
    }

    /// Every path in the folder, with the text of each file.
    pub fn contents(&self) -> BTreeMap<PathBuf, Option<String>> {
        walkdir::WalkDir::new(self.dir.path())
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .map(|path| (path.clone(), std::fs::read_to_string(path).ok()))
            .collect()
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read(REPORTS[0])).unwrap()
    }

    /// A list of strings in report.json.
    pub fn strings(&self, list: &str) -> Vec<String> {
        serde_json::from_value(self.report()[list].clone()).unwrap()
    }

    /// The warning in report.json that has these words.
    #[track_caller]
    pub fn warning(&self, words: &str) -> String {
        let warnings = self.strings("warnings");
        match warnings.iter().find(|line| line.contains(words)) {
            Some(line) => line.clone(),
            None => panic!("no {words:?} in {warnings:?}"),
        }
    }

    /// One field of each item of a list in report.json.
    pub fn column(&self, list: &str, field: &str) -> Vec<String> {
        self.report()[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[field].as_str().unwrap_or_default().to_owned())
            .collect()
    }
}

pub fn project_file(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

/// An address at which nothing listens. While the socket lives, no other test is given its port.
pub fn unused_address() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url)
}

pub fn reference() -> String {
    reference_of(Revision::July31)
}

pub fn reference_of(revision: Revision) -> String {
    Server::new(revision, None).unwrap().start().unwrap()
}

/// The reference behind a proxy.
pub async fn variant(layers: Vec<proxy::Layer>) -> proxy::Proxy {
    proxy::Proxy::start(&reference(), layers).await
}

/// A server below HTTP: `answer` gets each connection, and the start of its request.
pub async fn raw_server<F: Future<Output = std::io::Result<()>> + Send + 'static>(
    answer: impl Fn(TcpStream, String) -> F + Clone + Send + 'static,
) -> String {
    let (listener, url) = listen().await;
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let answer = answer.clone();
            tokio::spawn(async move {
                let mut request = vec![0; 8192];
                let length = stream.read(&mut request).await?;
                answer(
                    stream,
                    String::from_utf8_lossy(&request[..length]).into_owned(),
                )
                .await
            });
        }
    });
    url
}

pub async fn answer_ok(stream: &mut (impl AsyncWrite + Unpin)) -> std::io::Result<()> {
    stream
        .write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{}")
        .await
}

/// A mock that gives one answer to everything.
pub async fn mock(answer: impl wiremock::Respond + 'static) -> wiremock::MockServer {
    // Not from wiremock's pool, where a late request of one test would count in the next.
    let server = wiremock::MockServer::builder().start().await;
    wiremock::Mock::given(wiremock::matchers::any())
        .respond_with(answer)
        .mount(&server)
        .await;
    server
}

pub fn json_answer(status: u16, body: Value) -> wiremock::ResponseTemplate {
    wiremock::ResponseTemplate::new(status).set_body_json(body)
}

/// A case file whose one case has these steps.
pub fn one_case(steps: &str) -> String {
    format!("cases: [{{ id: it, steps: [{steps}] }}]")
}
