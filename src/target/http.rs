//! One HTTP exchange, within limits of time and size.

use std::error::Error;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures_util::stream;
use reqwest::header::{CONNECTION, HeaderMap, HeaderValue, RETRY_AFTER, SET_COOKIE};
use reqwest::{Body, Certificate, Client, Method};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use url::Url;

use super::BaseUrl;
use super::throttle::Throttle;

const MAX_BODY: usize = 8 << 20;
/// After this many faults in a row, ask whether the target is there at all.
const SUSPICIOUS: u32 = 4;

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
    pub split: Option<usize>,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: HeaderMap::new(),
            body: None,
            split: None,
        }
    }
}

#[derive(Default)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub took: Duration,
}

impl Response {
    pub fn cookies(&self) -> impl Iterator<Item = (&str, &str)> {
        let lines = self
            .headers
            .get_all(SET_COOKIE)
            .into_iter()
            .filter_map(|value| value.to_str().ok());
        lines.filter_map(|line| line.split(';').next()?.trim().split_once('='))
    }
}

/// No whole response came.
#[derive(Clone, Debug)]
pub struct Fault {
    pub message: String,
    /// The target closed the connection, which it may do to an idle one just as it is reused.
    pub hung_up: bool,
    refused: bool,
}

impl Fault {
    fn new(message: String) -> Self {
        Self {
            message,
            hung_up: false,
            refused: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Throttled,
    /// Sent at once, and the target may take this much longer than usual.
    Free(Duration),
}

pub struct Http {
    plain: OnceLock<reqwest::Result<Client>>,
    /// Loading the system's roots takes milliseconds, so only HTTPS pays for it.
    secure: OnceLock<reqwest::Result<Client>>,
    roots: Vec<Certificate>,
    base: BaseUrl,
    pub timeout: Duration,
    throttle: Throttle,
    reuse_connections: AtomicBool,
    faults_in_a_row: AtomicU32,
    pub requests: AtomicU64,
    /// Why the target counts as gone.
    pub down: watch::Sender<Option<String>>,
}

impl Http {
    pub fn new(
        base: &BaseUrl,
        ca_cert: Option<&Path>,
        timeout: Duration,
        jobs: usize,
    ) -> anyhow::Result<Self> {
        let read = |path: &Path| {
            let roots = Certificate::from_pem_bundle(&std::fs::read(path)?)?;
            ensure!(!roots.is_empty(), "it holds no PEM certificate");
            Ok(roots)
        };
        let roots = ca_cert.map(|path| {
            read(path).with_context(|| format!("cannot use --ca-cert {}", path.display()))
        });
        Ok(Self {
            plain: OnceLock::new(),
            secure: OnceLock::new(),
            roots: roots.transpose()?.unwrap_or_default(),
            base: base.clone(),
            timeout,
            throttle: Throttle::new(jobs, timeout),
            reuse_connections: true.into(),
            faults_in_a_row: 0.into(),
            requests: 0.into(),
            down: watch::Sender::new(None),
        })
    }

    fn client(&self, url: &Url) -> Result<&Client, Fault> {
        let secure = url.scheme() == "https";
        let build = || {
            #[expect(deprecated, reason = "ring builds with no tool but a C compiler")]
            let _ = rustls::crypto::ring::default_provider().install_default();
            let builder = Client::builder()
                .user_agent(concat!("relay-conformance/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                // Shorter than common servers keep an idle connection, so that they do not close one under a request.
                .pool_idle_timeout(Duration::from_millis(1500));
            let builder = if self.base.is_loopback() {
                builder.no_proxy()
            } else {
                builder
            };
            if secure {
                builder.tls_certs_merge(self.roots.clone())
            } else {
                builder.tls_certs_only([])
            }
            .build()
        };
        let client = if secure { &self.secure } else { &self.plain }.get_or_init(build);
        client
            .as_ref()
            .map_err(|error| Fault::new(format!("cannot set up HTTP: {}", root_cause(error))))
    }

    pub fn stop_reusing_connections(&self) {
        self.reuse_connections.store(false, Relaxed);
    }

    /// Sends a request, and again after each 429 if `patient`.
    pub async fn send(
        &self,
        request: &Request,
        pace: Pace,
        patient: bool,
    ) -> Result<Response, Fault> {
        let mut patience = (self.timeout * 6).max(Duration::from_secs(12));
        loop {
            let response = self.watched(request, pace).await?;
            if response.status != 429 || !patient {
                return Ok(response);
            }
            let wait = retry_after(&response.headers);
            patience = patience.checked_sub(wait).ok_or_else(|| {
                self.give_up(Fault::new(
                    "the target keeps answering 429; lower --jobs or raise --timeout".to_owned(),
                ))
            })?;
            tokio::time::sleep(wait).await;
        }
    }

    async fn watched(&self, request: &Request, pace: Pace) -> Result<Response, Fault> {
        let attempt = async |extra| {
            let down = self.down.borrow().clone();
            match down {
                Some(why) => Err(Fault::new(why)),
                None => self.once(request, extra).await,
            }
        };
        let answer = match pace {
            Pace::Throttled => self.throttle.admit(attempt(Duration::ZERO)).await,
            Pace::Free(extra) => attempt(extra).await,
        };
        let Err(fault) = &answer else {
            self.faults_in_a_row.store(0, Relaxed);
            return answer;
        };
        if fault.refused {
            return Err(self.give_up(fault.clone()));
        }
        if self.down.borrow().is_none()
            && self.faults_in_a_row.fetch_add(1, Relaxed) + 1 == SUSPICIOUS
        {
            match self
                .once(
                    &Request::new(Method::GET, self.base.0.clone()),
                    Duration::ZERO,
                )
                .await
            {
                Ok(_) => self.faults_in_a_row.store(0, Relaxed),
                Err(_) => return Err(self.give_up(fault.clone())),
            }
        }
        answer
    }

    fn give_up(&self, fault: Fault) -> Fault {
        self.down
            .send_modify(|down| *down = down.take().or_else(|| Some(fault.message.clone())));
        Fault {
            hung_up: false,
            ..fault
        }
    }

    /// One exchange, with no throttle and no retry.
    pub async fn once(&self, request: &Request, extra: Duration) -> Result<Response, Fault> {
        let body = request.body.clone().map(|body| match request.split {
            None => Body::from(body),
            Some(size) => Body::wrap_stream(stream::unfold(body, move |mut rest| async move {
                // Yielding lets each piece be flushed by itself.
                tokio::task::yield_now().await;
                let piece = rest.split_to(size.min(rest.len()));
                (!piece.is_empty()).then_some((Ok::<_, std::io::Error>(piece), rest))
            })),
        });
        let exchange = self.start(request, body, request.split.is_some())?;
        tokio::time::timeout(self.timeout + extra, exchange)
            .await
            .unwrap_or_else(|_| Err(self.silence()))
    }

    fn silence(&self) -> Fault {
        Fault::new(format!(
            "no complete answer within {} s; see --timeout",
            self.timeout.as_secs_f64()
        ))
    }

    fn start(
        &self,
        request: &Request,
        body: Option<Body>,
        streamed: bool,
    ) -> Result<impl Future<Output = Result<Response, Fault>> + use<>, Fault> {
        let mut outgoing = reqwest::Request::new(request.method.clone(), request.url.clone());
        *outgoing.headers_mut() = request.headers.clone();
        // A target that refuses a stream early may leave the rest of it unread on the connection.
        if streamed || !self.reuse_connections.load(Relaxed) {
            outgoing
                .headers_mut()
                .insert(CONNECTION, HeaderValue::from_static("close"));
        }
        let is_empty = body
            .as_ref()
            .is_none_or(|body| body.as_bytes().is_some_and(<[u8]>::is_empty));
        if is_empty && matches!(request.method, Method::POST | Method::PUT | Method::PATCH) {
            outgoing
                .headers_mut()
                .entry(reqwest::header::CONTENT_LENGTH)
                .or_insert(HeaderValue::from_static("0"));
        }
        *outgoing.body_mut() = body;
        self.requests.fetch_add(1, Relaxed);
        let started = Instant::now();
        let pending = self.client(&request.url)?.execute(outgoing);
        Ok(async move {
            let mut incoming = pending.await.map_err(describe)?;
            let mut body = Vec::new();
            while let Some(chunk) = incoming.chunk().await.map_err(describe)? {
                if body.len() + chunk.len() > MAX_BODY {
                    return Err(Fault::new(
                        "a response is larger than the limit of 8 MiB".to_owned(),
                    ));
                }
                body.extend_from_slice(&chunk);
            }
            let headers = std::mem::take(incoming.headers_mut());
            Ok(Response {
                status: incoming.status().as_u16(),
                headers,
                body,
                took: started.elapsed(),
            })
        })
    }

    /// Starts a request and leaves its body open.
    pub fn hold(&self, request: Request) -> Result<Held, Fault> {
        let (more, mut pieces) = mpsc::unbounded_channel();
        let body = request.body.clone().map(|first| {
            let _ = more.send(Ok(first));
            Body::wrap_stream(stream::poll_fn(move |context| pieces.poll_recv(context)))
        });
        let mut exchange = JoinSet::new();
        exchange.spawn(self.start(&request, body, true)?);
        Ok(Held {
            request,
            more: Some(more),
            exchange,
        })
    }

    pub async fn resume(
        &self,
        held: &mut Held,
        rest: Bytes,
        extra: Duration,
    ) -> Result<Response, Fault> {
        if let Some(more) = held.more.take().filter(|_| !rest.is_empty()) {
            held.request.body = held
                .request
                .body
                .take()
                .map(|first| [first, rest.clone()].concat().into());
            let _ = more.send(Ok(rest));
        }
        match tokio::time::timeout(self.timeout + extra, held.exchange.join_next()).await {
            Ok(Some(Ok(Err(fault)))) if fault.hung_up => Ok(Response::default()),
            Ok(Some(Ok(answer))) => answer,
            _ => Err(self.silence()),
        }
    }
}

/// A request in flight. Dropping it cuts the connection.
pub struct Held {
    pub request: Request,
    more: Option<mpsc::UnboundedSender<std::io::Result<Bytes>>>,
    exchange: JoinSet<Result<Response, Fault>>,
}

impl Drop for Held {
    fn drop(&mut self) {
        // Without an error, the body would end in good order.
        if let Some(more) = &self.more {
            let _ = more.send(Err(ErrorKind::ConnectionAborted.into()));
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Duration {
    let given = headers
        .get(RETRY_AFTER)
        .and_then(|value| value.to_str().ok())
        .and_then(|text| match text.parse() {
            Ok(seconds) => Some(Duration::from_secs(seconds)),
            Err(_) => httpdate::parse_http_date(text)
                .ok()?
                .duration_since(SystemTime::now())
                .ok(),
        });
    given
        .unwrap_or(Duration::from_secs(1))
        .max(Duration::from_millis(100))
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

fn describe(error: reqwest::Error) -> Fault {
    let cause = root_cause(&error);
    if error.is_connect() {
        let origin = error
            .url()
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default();
        let kind = cause
            .downcast_ref::<std::io::Error>()
            .map(std::io::Error::kind);
        // A full backlog resets a connection, though the target is alive.
        let hung_up = matches!(kind, Some(ErrorKind::ConnectionReset | ErrorKind::TimedOut));
        let hint = if cause.to_string().contains("certificate") {
            "--ca-cert"
        } else {
            "--wait"
        };
        return Fault {
            message: format!("cannot connect to {origin}: {cause}; see {hint}"),
            hung_up,
            refused: !hung_up,
        };
    }
    Fault {
        message: format!("the connection broke: {cause}"),
        hung_up: true,
        refused: false,
    }
}
