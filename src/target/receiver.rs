//! The embedded webhook receiver. Each mailbox has an address that cannot be guessed.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, Weak};

use anyhow::{Context, ensure};
use axum::body::{Body, to_bytes};
use hyper::body::Incoming;
use hyper::header::LOCATION;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::address::BaseUrl;
use super::exchange::headers_json;
use crate::suite::ReceiverAnswer;
use crate::text;

/// For one inbox or receiver of one case.
pub const MAX_EVENTS: usize = 5000;
pub const MAX_EVENT_BYTES: usize = 16 << 20;

type Mailboxes = Arc<Mutex<HashMap<String, Weak<Mailbox>>>>;

pub struct Receiver {
    url: String,
    mailboxes: Mailboxes,
    server: JoinSet<()>,
}

pub struct Mailbox {
    pub url: String,
    answers: Vec<ReceiverAnswer>,
    /// The field by which the tries of one event are told from another event.
    id_field: String,
    pub received: watch::Sender<Received>,
}

#[derive(Default)]
pub struct Received {
    /// Each is `{try, method, headers, body}`.
    pub deliveries: Vec<Value>,
    pub overflowed: bool,
    tries: HashMap<String, usize>,
    bytes: usize,
}

impl Receiver {
    /// Its port is free again once this returns.
    pub async fn stop(mut self) {
        self.server.shutdown().await;
    }

    pub async fn start(address: SocketAddr, url: Option<&BaseUrl>) -> anyhow::Result<Self> {
        ensure!(
            url.is_some() || !address.ip().is_unspecified(),
            "--webhook-listen {address} needs --webhook-url, the address that the target uses"
        );
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen for webhooks on {address}"))?;
        let url = url.map_or(format!("http://{}", listener.local_addr()?), |url| {
            url.as_str().to_owned()
        });
        let mailboxes = Mailboxes::default();
        let shared = mailboxes.clone();
        let mut server = JoinSet::new();
        server.spawn(async move {
            let mut connections = JoinSet::new();
            let mut listener = listener;
            loop {
                let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
                let mailboxes = shared.clone();
                let service = service_fn(move |request| deliver(mailboxes.clone(), request));
                connections.spawn(
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(TokioIo::new(stream), service),
                );
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Self {
            url,
            mailboxes,
            server,
        })
    }

    pub fn open(&self, answers: Vec<ReceiverAnswer>, id_field: &str) -> Arc<Mailbox> {
        let label = text::random(24);
        let mailbox = Arc::new(Mailbox {
            url: format!("{}/{label}", self.url),
            answers,
            id_field: id_field.to_owned(),
            received: watch::Sender::default(),
        });
        self.mailboxes
            .lock()
            .unwrap()
            .insert(label, Arc::downgrade(&mailbox));
        mailbox
    }
}

/// An error makes hyper hang up without an answer.
async fn deliver(
    mailboxes: Mailboxes,
    request: Request<Incoming>,
) -> anyhow::Result<Response<Body>> {
    let (head, body) = request.into_parts();
    let label = head.uri.path().rsplit('/').next().unwrap_or_default();
    let mailbox = mailboxes.lock().unwrap().get(label).and_then(Weak::upgrade);
    let Some(mailbox) = mailbox else {
        return Ok(Response::builder().status(410).body(Body::empty())?);
    };
    let body = to_bytes(Body::new(body), MAX_EVENT_BYTES).await?;
    let event_id = serde_json::from_slice::<Value>(&body)
        .map(|event| event[&mailbox.id_field].to_string())
        .unwrap_or_default();
    let mut attempt = 0;
    mailbox.received.send_modify(|received| {
        received.bytes += body.len();
        received.overflowed |= received.deliveries.len() >= MAX_EVENTS || received.bytes > MAX_EVENT_BYTES;
        if !received.overflowed {
            attempt = *received.tries.entry(event_id).and_modify(|tries| *tries += 1).or_insert(1);
            let (method, headers) = (head.method.as_str(), headers_json(&head.headers));
            received.deliveries.push(
                json!({ "try": attempt, "method": method, "headers": headers, "body": String::from_utf8_lossy(&body) }),
            );
        }
    });
    match mailbox
        .answers
        .get(attempt.saturating_sub(1))
        .or(mailbox.answers.last())
        .unwrap_or(&ReceiverAnswer::Status(204))
    {
        ReceiverAnswer::HangUp => anyhow::bail!("hanging up, as the case asks"),
        // A sender that follows a redirect comes straight back, and is counted.
        ReceiverAnswer::Status(status @ 300..400) => Ok(Response::builder()
            .status(*status)
            .header(LOCATION, &mailbox.url)
            .body(Body::empty())?),
        ReceiverAnswer::Status(status) => {
            Ok(Response::builder().status(*status).body(Body::empty())?)
        }
    }
}
