//! The server under test: HTTP to it, what it can do, and webhooks from it.

mod capabilities;
mod http;
mod receiver;
mod throttle;

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

pub use capabilities::{Capabilities, Control};
pub use http::{Fault, Held, Http, Pace, Request, Response};
pub use receiver::{Mailbox, Receiver, headers_json};

pub const CONTROL_TOKEN: &str = "RELAY_CONTROL_TOKEN";
pub const TEST_AGENT_TOKEN: &str = "RELAY_TEST_AGENT_TOKEN";

/// For one inbox or receiver of one case.
pub const MAX_EVENTS: usize = 5000;
pub const MAX_EVENT_BYTES: usize = 16 << 20;

/// An HTTP URL that paths are appended to.
#[derive(Clone, Debug)]
pub struct BaseUrl(Url);

impl FromStr for BaseUrl {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        ensure!(!text.trim().is_empty(), "the URL is empty");
        let url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.context("write a URL that starts with http:// or https://")?;
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "a URL cannot hold credentials; use --header-env"
        );
        ensure!(
            url.query().is_none() && url.fragment().is_none(),
            "a base URL has no query or fragment"
        );
        Ok(Self(url))
    }
}

impl BaseUrl {
    pub fn as_str(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(url::Host::Ipv4(address)) => address.is_loopback(),
            Some(url::Host::Ipv6(address)) => address.is_loopback(),
            other => other == Some(url::Host::Domain("localhost")),
        }
    }
}

/// A header whose value comes from the environment.
#[derive(Clone)]
pub struct SecretHeader {
    pub name: HeaderName,
    pub variable: String,
    pub value: String,
}

impl FromStr for SecretHeader {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (name, variable) = text
            .split_once('=')
            .context("write NAME=VAR, such as X-Api-Key=GATEWAY_KEY")?;
        let value = secret(variable)?
            .with_context(|| format!("the environment variable {variable} is not set"))?;
        Ok(Self {
            name: name.parse()?,
            variable: variable.to_owned(),
            value,
        })
    }
}

/// A secret from the environment. An empty one is unset, as CI gives it for a missing secret.
pub fn secret(variable: &str) -> anyhow::Result<Option<String>> {
    if matches!(variable, "RELAY_API_URL" | "RELAY_AGENT_TOKEN") {
        bail!("{variable} is never read, since it tends to point at production");
    }
    let value = std::env::var(variable)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty());
    ensure!(
        value
            .as_deref()
            .is_none_or(|value| HeaderValue::from_str(value).is_ok()),
        "{variable} holds a control character"
    );
    Ok(value)
}

pub struct Target {
    pub base: BaseUrl,
    pub control: BaseUrl,
    pub control_token: Option<String>,
    pub gateway: Vec<SecretHeader>,
    pub http: Http,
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
            http: Http::new(&base, ca_cert, timeout, jobs)?,
            base,
        })
    }

    /// A request with the gateway's headers, unless a driver sends it somewhere else.
    pub fn request(&self, method: reqwest::Method, url: Url) -> Request {
        let mut request = Request::new(method, url);
        let ours = |base: &BaseUrl| base.0.origin() == request.url.origin();
        if !self.gateway.is_empty() && (ours(&self.base) || ours(&self.control)) {
            for header in &self.gateway {
                request.headers.extend(
                    HeaderValue::from_str(&header.value).map(|value| (header.name.clone(), value)),
                );
            }
        }
        request
    }

    pub fn control_request(&self, method: reqwest::Method, action: &str) -> Request {
        let mut url = self.control.0.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push(action);
        }
        let mut request = self.request(method, url);
        let bearer = self
            .control_token
            .as_ref()
            .and_then(|token| HeaderValue::try_from(format!("Bearer {token}")).ok());
        if let Some(bearer) = bearer {
            request
                .headers
                .insert(reqwest::header::AUTHORIZATION, bearer);
        }
        request
    }
}
