//! A request, and what can come of it.

use std::fmt;
use std::time::Duration;

use bytes::Bytes;
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderMap, SET_COOKIE};
use serde_json::Value;
use url::Url;

use super::trace::Trace;
use crate::check::Json;

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
    /// The body goes out chunked, this many bytes at a time.
    pub split: Option<usize>,
    /// That of the attempt, if it belongs to one.
    pub trace: Option<Trace>,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: HeaderMap::new(),
            body: None,
            split: None,
            trace: None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub took: Duration,
}

impl Response {
    /// `None` if it is not JSON. Under a text type, `1.10` and `null` are text, and only a list or an object is JSON.
    pub fn parse(&self) -> Option<Json> {
        let is_text = self
            .media_type()
            .is_some_and(|name| name.starts_with("text/"));
        Json::parse(&self.body)
            .filter(|json| !is_text || json.value.is_object() || json.value.is_array())
    }

    pub fn json(&self) -> Option<Value> {
        self.parse().map(|json| json.value)
    }

    /// The body as a value, where it is not JSON.
    pub fn text(&self) -> Value {
        String::from_utf8_lossy(&self.body).into()
    }

    pub fn media_type(&self) -> Option<String> {
        media_type(&self.headers)
    }

    pub fn cookies(&self) -> impl Iterator<Item = (&str, &str)> {
        let lines = self
            .headers
            .get_all(SET_COOKIE)
            .into_iter()
            .filter_map(|value| str::from_utf8(value.as_bytes()).ok());
        lines.filter_map(|line| line.split(';').next()?.trim().split_once('='))
    }

    /// Whether its status is one that a gateway gives for a server that it cannot reach.
    pub fn has_gateway_status(&self) -> bool {
        matches!(self.status, 502..=504)
    }
}

/// Why no whole response came.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The connection was closed or reset.
    Dropped(String),
    /// A gateway answered with this status in the target's place.
    Gateway(u16),
    /// Nothing, or not all, came within this time.
    Silent(Duration),
    /// No connection could be made.
    Unreachable(String),
    /// The target answers nothing at all.
    Down(String),
    /// The harness could not send the request, or take in the answer.
    Unusable(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dropped(cause) => write!(f, "the connection broke: {cause}"),
            Self::Gateway(status) => write!(f, "a gateway answered {status} in the target's place"),
            Self::Silent(time) => write!(
                f,
                "no complete answer within {} s; see --timeout",
                time.as_secs_f64()
            ),
            Self::Unreachable(why) | Self::Down(why) | Self::Unusable(why) => f.write_str(why),
        }
    }
}

/// The content type in lower case, without its parameters.
pub fn media_type(headers: &HeaderMap) -> Option<String> {
    let written = String::from_utf8_lossy(headers.get(CONTENT_TYPE)?.as_bytes());
    Some(written.split(';').next()?.trim().to_ascii_lowercase())
}

pub fn is_json_type(name: &str) -> bool {
    name == "application/json" || name.ends_with("+json")
}

/// Headers by lower-case name, with repeated ones joined as HTTP allows.
pub fn headers_json(headers: &HeaderMap) -> Value {
    let joined = |name| {
        let values = headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    headers
        .keys()
        .map(|name| (name.as_str(), joined(name)))
        .collect()
}
