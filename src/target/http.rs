//! One HTTP exchange, within limits of time and size.

use std::error::Error;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use bytes::Bytes;
use futures_util::future::join_all;
use futures_util::{FutureExt, stream};
use reqwest::header::{CONNECTION, HeaderValue};
use reqwest::{Body, Client, Method};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use url::Url;

use super::address::is_loopback;
use super::exchange::{Fault, Request, Response};
use super::idle::{IdleConnections, LONGEST_IDLE};
use super::pieces::Pieces;
use super::tls;
use super::trace::Trace;

/// In bytes, once decoded.
const MAX_BODY: usize = 8 << 20;
const LONGEST_OPENING: Duration = Duration::from_millis(750);

pub struct Http {
    /// By whether a URL is HTTPS, and whether it is on loopback. Each is made when it is first needed,
    /// since loading the system's roots takes milliseconds.
    clients: [[OnceLock<anyhow::Result<Client>>; 2]; 2],
    trusted: Option<tls::Trusted>,
    pub timeout: Duration,
    reuse_connections: AtomicBool,
    idle: Arc<IdleConnections>,
    requests: AtomicU64,
}

impl Http {
    pub fn new(ca_cert: Option<&Path>, timeout: Duration) -> anyhow::Result<Self> {
        let trusted = ca_cert.map(|path| {
            tls::read(path).with_context(|| format!("cannot use --ca-cert {}", path.display()))
        });
        Ok(Self {
            clients: Default::default(),
            trusted: trusted.transpose()?,
            timeout,
            reuse_connections: true.into(),
            idle: Arc::default(),
            requests: 0.into(),
        })
    }

    pub fn requests_sent(&self) -> u64 {
        self.requests.load(Relaxed)
    }

    fn client(&self, url: &Url) -> Result<&Client, Fault> {
        let (is_secure, is_local) = (url.scheme() == "https", is_loopback(url));
        let client = &self.clients[usize::from(is_secure)][usize::from(is_local)];
        let client = client.get_or_init(|| self.build_client(is_secure, is_local));
        client
            .as_ref()
            .map_err(|error| Fault::Unusable(format!("cannot set up HTTP: {}", error.root_cause())))
    }

    fn build_client(&self, is_secure: bool, is_local: bool) -> anyhow::Result<Client> {
        #[expect(deprecated, reason = "ring builds with no tool but a C compiler")]
        let provider = rustls::crypto::ring::default_provider();
        let _ = provider.clone().install_default();
        let mut builder = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .pool_idle_timeout(LONGEST_IDLE);
        // A proxy's loopback is not ours.
        if is_local {
            builder = builder.no_proxy();
        }
        if !is_secure {
            builder = builder.tls_certs_only([]);
        } else if let Some(trusted) = &self.trusted {
            builder = builder.tls_backend_preconfigured(tls::config(trusted, provider.into())?);
        }
        Ok(builder.build()?)
    }

    pub fn stop_reusing_connections(&self) {
        self.reuse_connections.store(false, Relaxed);
    }

    /// One exchange, with no throttle and no retry. The target may take `extra` longer than usual.
    pub async fn exchange(&self, request: &Request, extra: Duration) -> Result<Response, Fault> {
        let (body, pauses) = match (request.body.clone(), request.split) {
            (Some(body), Some(size)) => {
                let pieces = Pieces::new(body, size);
                let pauses = pieces.pauses();
                (Some(pieces.into_body()), pauses)
            }
            (body, _) => (body.map(Body::from), Duration::ZERO),
        };
        let exchange = self.start(request, body, request.split.is_some())?;
        let mut response = tokio::time::timeout(self.timeout + extra + pauses, exchange)
            .await
            .unwrap_or(Err(Fault::Silent(self.timeout)))?;
        response.took = response.took.saturating_sub(pauses);
        Ok(response)
    }

    /// Sends `ping` often enough at once to leave `count` connections open, unless they are.
    pub async fn open_connections(&self, ping: &Request, count: usize) {
        if self.reuse_connections.load(Relaxed) && self.idle.lacks(&ping.url, count) {
            let pings = (0..count).map(|_| self.exchange(ping, Duration::ZERO));
            let _ = tokio::time::timeout(LONGEST_OPENING, join_all(pings)).await;
        }
    }

    fn start(
        &self,
        request: &Request,
        body: Option<Body>,
        streamed: bool,
    ) -> Result<impl Future<Output = Result<Response, Fault>> + use<>, Fault> {
        let mut outgoing = reqwest::Request::new(request.method.clone(), request.url.clone());
        *outgoing.headers_mut() = request.headers.clone();
        match &request.trace {
            Some(trace) => trace.add_to(outgoing.headers_mut()),
            None => Trace::new("no case").add_to(outgoing.headers_mut()),
        }
        // A target that refuses a stream early may leave the rest of it unread on the connection.
        if streamed || !self.reuse_connections.load(Relaxed) {
            outgoing
                .headers_mut()
                .entry(CONNECTION)
                .or_insert(HeaderValue::from_static("close"));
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
        let may_stay_open = !outgoing.headers().contains_key(CONNECTION);
        let idle = self.idle.clone();
        idle.take(&request.url);
        let pending = self.client(&request.url)?.execute(outgoing);
        Ok(async move {
            let mut incoming = pending.await.map_err(describe)?;
            let mut body = Vec::new();
            while let Some(chunk) = incoming.chunk().await.map_err(describe)? {
                if body.len() + chunk.len() > MAX_BODY {
                    return Err(Fault::Unusable(
                        "a response is larger than the limit of 8 MiB".to_owned(),
                    ));
                }
                body.extend_from_slice(&chunk);
            }
            if may_stay_open {
                idle.give_back(&incoming);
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
    pub fn hold(&self, request: Request) -> Result<OpenRequest, Fault> {
        let (more, mut pieces) = mpsc::unbounded_channel();
        let body = request.body.clone().map(|first| {
            let _ = more.send(Ok(first));
            Body::wrap_stream(stream::poll_fn(move |context| pieces.poll_recv(context)))
        });
        let exchange = tokio::spawn(self.start(&request, body, true)?);
        Ok(OpenRequest {
            request,
            more: Some(more),
            exchange,
            early_answer: None,
        })
    }
}

/// A request in flight. Dropping it cuts the connection.
pub struct OpenRequest {
    request: Request,
    more: Option<mpsc::UnboundedSender<std::io::Result<Bytes>>>,
    exchange: JoinHandle<Result<Response, Fault>>,
    early_answer: Option<Result<Response, Fault>>,
}

impl OpenRequest {
    pub fn send_more(&mut self, piece: Bytes) {
        if let Some(more) = self.more.as_ref().filter(|_| !piece.is_empty()) {
            let so_far = self.request.body.take().unwrap_or_default();
            self.request.body = Some([so_far, piece.clone()].concat().into());
            let _ = more.send(Ok(piece));
        }
    }

    /// Sends the rest of the body, and gives the request as it now is in all.
    pub fn end_body(&mut self, rest: Bytes) -> Request {
        self.send_more(rest);
        self.more = None;
        self.request.clone()
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn has_body(&self) -> bool {
        self.request.body.is_some()
    }

    pub fn is_answered(&self) -> bool {
        self.exchange.is_finished()
    }

    /// What has come of it before its body was ended, if anything.
    pub fn early_answer(&mut self) -> Option<&Result<Response, Fault>> {
        if self.early_answer.is_none() {
            // A task that has used up its turn would be told that a finished exchange is pending.
            let exchange = tokio::task::unconstrained(&mut self.exchange);
            self.early_answer = exchange.now_or_never().and_then(Result::ok);
        }
        self.early_answer.as_ref()
    }

    pub async fn answer(mut self, timeout: Duration, extra: Duration) -> Result<Response, Fault> {
        if let Some(answer) = self.early_answer.take() {
            return answer;
        }
        match tokio::time::timeout(timeout + extra, &mut self.exchange).await {
            Ok(Ok(answer)) => answer,
            _ => Err(Fault::Silent(timeout)),
        }
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        // Without an error, the body would end in good order.
        if let Some(more) = &self.more {
            let _ = more.send(Err(ErrorKind::ConnectionAborted.into()));
        }
        self.exchange.abort();
    }
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

fn describe(error: reqwest::Error) -> Fault {
    let cause = root_cause(&error);
    let io_error = cause.downcast_ref::<std::io::Error>();
    let kind = io_error.map(std::io::Error::kind);
    // A full backlog resets a connection, though the target is alive.
    if !error.is_connect() || matches!(kind, Some(ErrorKind::ConnectionReset | ErrorKind::TimedOut))
    {
        return Fault::Dropped(cause.to_string());
    }
    let origin = error
        .url()
        .map(|url| url.origin().ascii_serialization())
        .unwrap_or_default();
    let message = format!("cannot connect to {origin}: {cause}");
    match kind {
        _ if io_error.is_some_and(is_out_of_files) => Fault::Down(format!(
            "the harness is out of file descriptors: {cause}; raise `ulimit -n`, or lower --jobs"
        )),
        _ if io_error.is_some_and(is_bad_certificate) => {
            Fault::Unreachable(format!("{message}; see --ca-cert"))
        }
        Some(ErrorKind::ConnectionRefused) => Fault::Unreachable(format!("{message}; see --wait")),
        _ => Fault::Unreachable(message),
    }
}

fn is_out_of_files(error: &std::io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE))
}

fn is_bad_certificate(error: &std::io::Error) -> bool {
    error.get_ref().is_some_and(|inner| {
        matches!(
            inner.downcast_ref(),
            Some(rustls::Error::InvalidCertificate(_))
        ) || inner.downcast_ref().is_some_and(is_bad_certificate)
    })
}
