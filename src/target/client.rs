//! Sending to a target: through the throttle, waiting while it is busy, and noticing when it is gone.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use tokio::sync::watch;
use url::Url;

use super::address::{BaseUrl, CONTROL_TOKEN, SecretHeader, secret};
use super::exchange::{Fault, Request, Response};
use super::http::Http;
use super::patience::Patience;
use super::throttle::Throttle;

/// A target that answers nothing for this long counts as gone.
const LONGEST_OUTAGE: Duration = Duration::from_secs(2);
const SHORT_PAUSE: Duration = Duration::from_millis(100);

pub struct Target {
    pub base: BaseUrl,
    pub control: BaseUrl,
    pub control_token: Option<String>,
    pub gateway: Vec<SecretHeader>,
    pub http: Http,
    pub throttle: Throttle,
    /// Why the target counts as gone.
    down: watch::Sender<Option<String>>,
    /// How many responses the target itself has given.
    answers: AtomicU64,
    /// Held by whoever is asking whether the target is still there.
    asking: tokio::sync::Mutex<()>,
    /// Routes that were busy past the limit. They are not waited for again until they answer.
    given_up: Mutex<HashSet<String>>,
}

#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub skips_throttle: bool,
    /// The target may hold the request this much longer than usual.
    pub held_for: Duration,
}

impl Target {
    pub fn new(
        base: BaseUrl,
        control: Option<BaseUrl>,
        gateway: Vec<SecretHeader>,
        ca_cert: Option<&Path>,
        timeout: Duration,
        jobs: usize,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            control: control
                .map_or_else(|| format!("{}/_conformance/v1", base.as_str()).parse(), Ok)?,
            control_token: secret(CONTROL_TOKEN)?,
            gateway,
            http: Http::new(ca_cert, timeout)?,
            throttle: Throttle::new(jobs, timeout),
            down: watch::Sender::new(None),
            answers: 0.into(),
            asking: tokio::sync::Mutex::default(),
            given_up: Mutex::default(),
            base,
        })
    }

    /// A request with the gateway's headers, unless a driver sends it somewhere else.
    pub fn request(&self, method: Method, url: Url) -> Request {
        let mut request = Request::new(method, url);
        if self.base.serves(&request.url) || self.control.serves(&request.url) {
            for header in &self.gateway {
                request.headers.extend(
                    HeaderValue::from_str(&header.value).map(|value| (header.name.clone(), value)),
                );
            }
        }
        request
    }

    pub fn control_request(&self, method: Method, action: &str) -> Request {
        let mut url = self.control.url().clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push(action);
        }
        let mut request = self.request(method, url);
        let bearer = self
            .control_token
            .as_ref()
            .and_then(|token| HeaderValue::try_from(format!("Bearer {token}")).ok());
        if let Some(bearer) = bearer {
            request.headers.insert(AUTHORIZATION, bearer);
        }
        request
    }

    /// A request that changes nothing, to see whether anything answers.
    pub fn ping(&self) -> Request {
        self.request(Method::GET, self.base.url().clone())
    }

    /// Leaves a connection open for each of `count` racers. One that had to connect first would come late.
    pub async fn open_connections(&self, count: usize) {
        if self.throttle.is_one_at_a_time() {
            return;
        }
        let control = self.control_request(Method::GET, "capabilities");
        if control.url.origin() != self.base.url().origin() {
            self.http.open_connections(&control, count).await;
        }
        self.http.open_connections(&self.ping(), count).await;
    }

    /// Sends a request, and again after each response that `is_busy`. `on_wait` gets those that are waited out.
    /// Past the limit, the last one is given back.
    pub async fn send(
        &self,
        request: &Request,
        route: &str,
        pace: Pace,
        is_busy: impl Fn(&Response) -> bool,
        on_wait: impl Fn(Response),
    ) -> Result<Response, Fault> {
        let mut patience = Patience::new(self.http.timeout);
        loop {
            let response = self.send_once(request, pace).await?;
            if !is_busy(&response) {
                self.given_up.lock().unwrap().remove(route);
                return Ok(response);
            }
            let Some(wait) = patience
                .next_wait(&response)
                .filter(|_| !self.given_up.lock().unwrap().contains(route))
            else {
                // A wait that was refused at once cost no time, and says nothing of other requests.
                if patience.has_waited() {
                    self.given_up.lock().unwrap().insert(route.to_owned());
                }
                return Ok(response);
            };
            on_wait(response);
            tokio::time::sleep(wait).await;
        }
    }

    async fn send_once(&self, request: &Request, pace: Pace) -> Result<Response, Fault> {
        let exchange = async {
            match self.why_down() {
                Some(why) => Err(Fault::Down(why)),
                None => self.http.exchange(request, pace.held_for).await,
            }
        };
        // The pauses in a split body are no load, and no sign of it.
        let skips_throttle = pace.skips_throttle || request.split.is_some();
        match self.throttle.admit(skips_throttle, exchange).await {
            Ok(response) => {
                self.note_answer(request, &response);
                Ok(response)
            }
            // One failed connection to a target that has been up is no more than a lost request.
            Err(Fault::Unreachable(why))
                if self.base.serves(&request.url)
                    && self.answers.load(Relaxed) > 0
                    && Box::pin(self.still_answers()).await =>
            {
                Err(Fault::Dropped(why))
            }
            Err(fault) => Err(Box::pin(self.look_into(fault)).await),
        }
    }

    fn note_answer(&self, request: &Request, response: &Response) {
        if self.base.serves(&request.url) && !response.has_gateway_status() {
            self.answers.fetch_add(1, Relaxed);
        }
    }

    /// Gives the fault back if the target still answers other requests, and otherwise `Down`.
    pub async fn look_into(&self, fault: Fault) -> Fault {
        let is_gone = match fault {
            Fault::Unusable(_) => false,
            Fault::Unreachable(_) | Fault::Down(_) => true,
            Fault::Gateway(_) => !self.still_answers().await,
            Fault::Dropped(_) | Fault::Silent(_) => {
                // A server may close an idle connection just as it is reused, or have a worker tied to each.
                self.http.stop_reusing_connections();
                !self.still_answers().await
            }
        };
        if !is_gone {
            return fault;
        }
        self.down
            .send_modify(|down| *down = down.take().or_else(|| Some(fault.to_string())));
        Fault::Down(self.why_down().unwrap_or_default())
    }

    async fn still_answers(&self) -> bool {
        let (before, started) = (self.answers.load(Relaxed), Instant::now());
        let has_answered = || self.answers.load(Relaxed) > before;
        let _asking = self.asking.lock().await;
        let pings = [
            self.ping(),
            self.control_request(Method::GET, "capabilities"),
        ];
        for (count, ping) in pings
            .iter()
            .filter(|ping| self.base.serves(&ping.url))
            .cycle()
            .enumerate()
        {
            if has_answered()
                || self.why_down().is_some()
                || (count > 0 && started.elapsed() > LONGEST_OUTAGE)
            {
                break;
            }
            if let Ok(response) = self.http.exchange(ping, Duration::ZERO).await {
                self.note_answer(ping, &response);
            }
            if !has_answered() {
                tokio::time::sleep(SHORT_PAUSE).await;
            }
        }
        has_answered()
    }

    pub fn why_down(&self) -> Option<String> {
        self.down.borrow().clone()
    }

    /// Resolves, with the reason, once the target counts as gone.
    pub async fn gone(&self) -> String {
        let _ = self.down.subscribe().wait_for(Option::is_some).await;
        self.why_down().unwrap_or_default()
    }
}
