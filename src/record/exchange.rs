//! A request, and the response if one came.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};

use crate::secrets::KEPT_BYTES;
use crate::target::{Request, Response, headers_json};

pub struct Exchange {
    /// Unique in the process. A shortened copy keeps it.
    pub id: u64,
    pub actor: Option<String>,
    pub request: Request,
    pub response: Option<Response>,
}

impl Exchange {
    pub fn new(actor: Option<String>, request: Request, response: Option<Response>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Relaxed),
            actor,
            request,
            response,
        }
    }

    /// With no more of each body than a report can show, and one byte to tell that there was more.
    pub fn shortened(exchange: &Arc<Self>) -> Arc<Self> {
        let Self {
            id,
            actor,
            request,
            response,
        } = &**exchange;
        let bodies = [
            request.body.as_deref(),
            response.as_ref().map(|response| &*response.body),
        ];
        if bodies
            .into_iter()
            .flatten()
            .all(|body| body.len() <= KEPT_BYTES + 1)
        {
            return exchange.clone();
        }
        let start = |body: &[u8]| body[..body.len().min(KEPT_BYTES + 1)].to_vec();
        Arc::new(Self {
            id: *id,
            actor: actor.clone(),
            request: Request {
                body: request.body.as_deref().map(|body| start(body).into()),
                ..request.clone()
            },
            response: response.as_ref().map(|whole| Response {
                body: start(&whole.body),
                headers: whole.headers.clone(),
                ..*whole
            }),
        })
    }

    /// `{status, headers, cookies, body}`.
    pub fn response_json(&self) -> Value {
        let none = Response::default();
        let response = self.response.as_ref().unwrap_or(&none);
        json!({
            "status": response.status,
            "headers": headers_json(&response.headers),
            "cookies": response.cookies().collect::<Value>(),
            "body": self.response.as_ref().map(|response| response.json().unwrap_or_else(|| response.text())),
        })
    }

    /// 0 if no response came.
    pub fn status(&self) -> u16 {
        self.response.as_ref().map_or(0, |response| response.status)
    }
}
