//! Where a target is, and the secrets that it takes to reach it.

use std::str::FromStr;

use anyhow::{Context, bail, ensure};
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

pub const CONTROL_TOKEN: &str = "RELAY_CONTROL_TOKEN";
pub const TEST_AGENT_TOKEN: &str = "RELAY_TEST_AGENT_TOKEN";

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

    pub fn url(&self) -> &Url {
        &self.0
    }

    /// What follows this base in a URL.
    pub fn path_of<'u>(&self, url: &'u Url) -> Option<&'u str> {
        url.as_str()
            .strip_prefix(self.as_str())
            .filter(|path| path.starts_with('/'))
    }

    /// Whether a URL has the same scheme, host and port.
    pub fn serves(&self, url: &Url) -> bool {
        (self.0.scheme(), self.0.host(), self.0.port()) == (url.scheme(), url.host(), url.port())
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        other => other == Some(url::Host::Domain("localhost")),
    }
}

const NOT_SET: &str = "its environment variable is not set; after `=`, write the name of a variable and not the value";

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
        // What stands for the variable's name may be the secret itself, so no error repeats it.
        ensure!(!variable.contains(['=', '\0']), NOT_SET);
        let value = secret(variable)?.context(NOT_SET)?;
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
