//! Requests in and refusals out. Axum's own extractors would refuse outside Relay's envelope.

use std::collections::HashMap;
use std::convert::Infallible;
use std::str::FromStr;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use bytes::Bytes;
use serde_json::{Value, json};

use super::app::App;
use super::error::{Outcome, Refusal, invalid};
use super::input::check_length;

/// 4 MiB: room for 32 full data parts, however they are escaped.
const MAX_JSON_BYTES: usize = 4_194_304;

/// All of a request but its body.
pub(super) struct Call {
    pub(super) app: Arc<App>,
    /// The route's one path parameter, or empty.
    pub(super) id: String,
    query: HashMap<String, String>,
    headers: HeaderMap,
}

impl FromRequestParts<Arc<App>> for Call {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        let id = Path::<String>::from_request_parts(parts, app).await;
        let query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        Ok(Self {
            app: Arc::clone(app),
            id: id.map(|Path(id)| id).unwrap_or_default(),
            query: query.into_owned().collect(),
            headers: std::mem::take(&mut parts.headers),
        })
    }
}

impl Call {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        std::str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// The bearer token, or empty.
    pub(super) fn token(&self) -> &str {
        let authorization = self.header("authorization").unwrap_or_default();
        match authorization.split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token,
            _ => "",
        }
    }

    pub(super) fn idempotency_key(&self) -> Outcome<&str> {
        let key = self.header("idempotency-key").unwrap_or_default();
        check_length("Idempotency-Key", key, 8..=255)?;
        Ok(key)
    }

    pub(super) fn query_text(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    pub(super) fn parsed_query<T: FromStr>(&self, name: &str) -> Outcome<Option<T>> {
        let value = self.query_text(name).map(str::parse).transpose();
        value.map_err(|_| invalid(format!("the query parameter {name} is invalid")))
    }
}

/// A body that was read in full. Its faults wait until it is used, so that a 401 comes first.
pub(super) struct Payload(Option<Bytes>);

impl Payload {
    pub(super) async fn read(body: Body) -> Self {
        Self(axum::body::to_bytes(body, MAX_JSON_BYTES).await.ok())
    }

    pub(super) fn bytes(&self) -> Outcome<&[u8]> {
        self.0
            .as_deref()
            .ok_or(invalid("the body is too large or was cut short"))
    }

    /// No body counts as an empty object.
    pub(super) fn json(&self) -> Outcome {
        match self.bytes()? {
            [] => Ok(json!({})),
            bytes => serde_json::from_slice::<Value>(bytes)
                .map_err(|error| invalid(format!("the body is not JSON: {error}"))),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).expect("refusals have standard statuses");
        let retry_after = self
            .retry_after
            .map(|seconds| (header::RETRY_AFTER, seconds));
        (status, AppendHeaders(retry_after), Json(self.envelope())).into_response()
    }
}
