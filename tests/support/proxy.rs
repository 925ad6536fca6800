//! A proxy in front of the reference, which makes it another server: a different one, or a broken one.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use axum::serve::ListenerExt;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use tokio::task::JoinSet;

pub struct Call {
    pub method: Method,
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: HeaderMap,
    /// Null unless it is JSON. Other bodies stream through untouched.
    pub json: Value,
}

impl Call {
    pub fn param(&self, name: &str) -> Option<&str> {
        self.query
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn is_control(&self) -> bool {
        self.path.starts_with("/_conformance/")
    }
}

#[derive(Default)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null for no body.
    pub json: Value,
    pub delay: Duration,
    /// The body in pieces, in place of the JSON.
    pub chunks: Option<Vec<Vec<u8>>>,
    /// Closes the connection in place of answering.
    pub hangs_up: bool,
}

impl Reply {
    pub fn error(status: u16, code: &str) -> Self {
        Self {
            status,
            json: json!({ "error": { "code": code, "message": "from the proxy" } }),
            ..Self::default()
        }
    }

    /// A gateway's own page, which has no error envelope.
    pub fn page(status: u16) -> Self {
        let html = format!("<html><body><h1>{status}</h1><hr>nginx</body></html>");
        Self {
            status,
            chunks: Some(vec![html.into_bytes()]),
            ..Self::default()
        }
        .header("content-type", "text/html")
    }

    /// From a call layer, the reference never sees the request. From a reply layer, it has acted on it.
    pub fn hang_up() -> Self {
        Self {
            hangs_up: true,
            ..Self::default()
        }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.parse().unwrap());
        self
    }
}

type OnCall = dyn Fn(&mut Call) -> Option<Reply> + Send + Sync;
type OnReply = dyn Fn(&Call, &mut Reply) + Send + Sync;
type OnEvents = dyn Fn(&mut Vec<Value>) + Send + Sync;

pub enum Layer {
    Call(Box<OnCall>),
    Reply(Box<OnReply>),
    /// Sees each page of a poll and each webhook delivery, before any reply layer.
    Events(Box<OnEvents>),
    /// Changes a webhook's id and timestamp, before it is signed.
    Signed(fn(&mut String, &mut String)),
}

pub fn on_call(change: impl Fn(&mut Call) -> Option<Reply> + Send + Sync + 'static) -> Layer {
    Layer::Call(Box::new(change))
}

pub fn on_reply(change: impl Fn(&Call, &mut Reply) + Send + Sync + 'static) -> Layer {
    Layer::Reply(Box::new(change))
}

pub fn on_events(change: impl Fn(&mut Vec<Value>) + Send + Sync + 'static) -> Layer {
    Layer::Events(Box::new(change))
}

pub struct Proxy {
    pub url: String,
    _server: JoinSet<std::io::Result<()>>,
}

struct Shared {
    upstream: String,
    /// Webhooks are registered under this, so that they pass through the proxy too.
    hooks: String,
    layers: Vec<Layer>,
    secrets: Mutex<Vec<String>>,
    client: reqwest::Client,
}

pub fn client() -> reqwest::Client {
    static PROVIDER: LazyLock<bool> = LazyLock::new(|| {
        #[expect(deprecated, reason = "it is the provider that the product uses")]
        rustls::crypto::ring::default_provider()
            .install_default()
            .is_ok()
    });
    LazyLock::force(&PROVIDER);
    let builder = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none());
    builder.tls_certs_only([]).build().unwrap()
}

impl Proxy {
    pub async fn start(upstream: &str, layers: Vec<Layer>) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let hooks = format!("{url}/hook/");
        let shared = Shared {
            upstream: upstream.to_owned(),
            hooks,
            layers,
            secrets: Mutex::default(),
            client: client(),
        };
        let app = axum::Router::new()
            .fallback(handle)
            .with_state(Arc::new(shared));
        let mut server = JoinSet::new();
        server.spawn(
            axum::serve(
                listener.tap_io(|stream| drop(stream.set_nodelay(true))),
                app,
            )
            .into_future(),
        );
        Self {
            url,
            _server: server,
        }
    }
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    if let Some(receiver) = head.uri.path().strip_prefix("/hook/") {
        let event =
            serde_json::from_slice::<Value>(&to_bytes(body, usize::MAX).await.unwrap()).unwrap();
        return Response::builder()
            .status(shared.deliver(receiver, &head.headers, event).await)
            .body(Body::empty())
            .unwrap();
    }
    let query = url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes())
        .into_owned()
        .collect();
    let mut call = Call {
        method: head.method,
        path: head.uri.path().to_owned(),
        query,
        headers: head.headers,
        json: Value::Null,
    };
    let body = if call
        .headers
        .get("content-type")
        .is_some_and(|kind| kind == "application/json")
    {
        let bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
        call.json = serde_json::from_slice(&bytes).unwrap_or_default();
        call.headers.remove("content-length");
        Some(bytes.into())
    } else {
        let has_body = ["content-length", "transfer-encoding"]
            .iter()
            .any(|name| call.headers.contains_key(*name));
        has_body.then(|| reqwest::Body::wrap_stream(body.into_data_stream()))
    };
    let own = shared.layers.iter().find_map(|layer| {
        if let Layer::Call(change) = layer {
            change(&mut call)
        } else {
            None
        }
    });
    let mut reply = match own {
        Some(reply) => reply,
        None => shared.forward(&mut call, body).await,
    };
    if let Some(events) = reply
        .json
        .get_mut("events")
        .and_then(Value::as_array_mut)
        .filter(|_| call.path == "/v1/events")
    {
        shared.change_events(events);
    }
    for layer in &shared.layers {
        if let Layer::Reply(change) = layer {
            change(&call, &mut reply);
        }
    }
    if !reply.delay.is_zero() {
        tokio::time::sleep(reply.delay).await;
    }
    if reply.hangs_up {
        // A body that fails at once ends the connection before the head is sent.
        let failure = Err::<Vec<u8>, _>(std::io::Error::other("hanging up"));
        return Response::new(Body::from_stream(futures_util::stream::iter([failure])));
    }
    let mut response = Response::new(match reply.chunks {
        Some(chunks) => Body::from_stream(futures_util::stream::iter(
            chunks.into_iter().map(Ok::<_, std::io::Error>),
        )),
        None if reply.json.is_null() => Body::empty(),
        None => reply.json.to_string().into(),
    });
    *response.status_mut() = reply.status.try_into().unwrap();
    *response.headers_mut() = reply.headers;
    response
        .headers_mut()
        .entry("content-type")
        .or_insert("application/json".parse().unwrap());
    response
}

impl Shared {
    fn change_events(&self, events: &mut Vec<Value>) {
        for layer in &self.layers {
            if let Layer::Events(change) = layer {
                change(events);
            }
        }
    }

    async fn forward(&self, call: &mut Call, body: Option<reqwest::Body>) -> Reply {
        let mut url = url::Url::parse(&format!("{}{}", self.upstream, call.path)).unwrap();
        url.query_pairs_mut().extend_pairs(&call.query);
        let is_webhook = call.path.starts_with("/v1/webhooks");
        let mut json = call.json.clone();
        if let Some(receiver) = call.json["url"]
            .as_str()
            .and_then(|url| url.strip_prefix("http://"))
            .filter(|at| is_webhook && at.starts_with("127.0.0.1:"))
        {
            json["url"] = format!("{}{receiver}", self.hooks).into();
        }
        let mut headers = call.headers.clone();
        headers.remove("transfer-encoding");
        let mut request = self
            .client
            .request(call.method.clone(), url)
            .headers(headers);
        if let Some(body) = if json.is_null() {
            body
        } else {
            Some(json.to_string().into())
        } {
            request = request.body(body);
        }
        let Ok(response) = request.send().await else {
            return Reply::error(400, "invalid_request");
        };
        let (status, mut headers) = (response.status().as_u16(), response.headers().clone());
        headers.remove("content-length");
        let text = response.text().await.unwrap_or_default();
        let json: Value = serde_json::from_str(&if is_webhook {
            text.replace(&self.hooks, "http://")
        } else {
            text
        })
        .unwrap_or_default();
        self.secrets
            .lock()
            .unwrap()
            .extend(json["signing_secret"].as_str().map(str::to_owned));
        Reply {
            status,
            headers,
            json,
            ..Reply::default()
        }
    }

    /// Passes a delivery on, signed anew. What a layer adds follows only a delivery that was accepted.
    async fn deliver(&self, receiver: &str, headers: &HeaderMap, event: Value) -> u16 {
        let header = |name: &str| headers[name].to_str().unwrap();
        let (timestamp, signatures) = (header("webhook-timestamp"), header("webhook-signature"));
        let original = format!("{}.{timestamp}.{event}", header("webhook-id"));
        let count = signatures.split(' ').count();
        let used = || -> Vec<String> {
            let known = self.secrets.lock().unwrap();
            let used = known
                .iter()
                .rev()
                .filter(|secret| signatures.contains(&sign(secret, &original)));
            used.take(count).cloned().collect()
        };
        // A replay can overtake the answer that holds its secret.
        for _ in (0..500).take_while(|_| used().len() < count) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        if used().len() < count {
            return 503;
        }
        let secrets = used();
        let mut events = vec![event];
        self.change_events(&mut events);
        let mut first = None;
        for event in events {
            let (mut id, mut timestamp) = (
                event["event_id"].as_str().unwrap_or("none").to_owned(),
                timestamp.to_owned(),
            );
            for layer in &self.layers {
                if let Layer::Signed(change) = layer {
                    change(&mut id, &mut timestamp);
                }
            }
            let signed: Vec<_> = secrets
                .iter()
                .map(|secret| sign(secret, &format!("{id}.{timestamp}.{event}")))
                .collect();
            let request = self
                .client
                .post(format!("http://{receiver}"))
                .header("content-type", "application/json");
            let request = request
                .header("webhook-id", id)
                .header("webhook-timestamp", timestamp)
                .header("webhook-signature", signed.join(" "));
            let status = request
                .body(event.to_string())
                .send()
                .await
                .map_or(503, |response| response.status().as_u16());
            if *first.get_or_insert(status) >= 300 {
                break;
            }
        }
        first.unwrap_or(204)
    }
}

fn sign(secret: &str, content: &str) -> String {
    let key = STANDARD
        .decode(secret.trim_start_matches("whsec_"))
        .unwrap();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(&key)
        .unwrap()
        .chain_update(content);
    format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()))
}

/// Visits a value and all inside it, each with its path. `*` stands for an index.
pub fn visit(value: &mut Value, path: &str, with: &mut impl FnMut(&str, &mut Value)) {
    with(path, value);
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| visit(item, &format!("{path}/*"), with)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(key, item)| visit(item, &format!("{path}/{key}"), with)),
        _ => {}
    }
}
