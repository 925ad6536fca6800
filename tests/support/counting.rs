//! Targets whose answer depends on how often they have been asked.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::Method;
use serde_json::json;

use super::proxy::{Call, Proxy, Reply, on_call};
use super::variant;

/// Counts what a layer sees.
#[derive(Clone, Default)]
pub struct Counter(Arc<AtomicUsize>);

impl Counter {
    /// Counts one more, and gives the new total.
    pub fn add(&self) -> usize {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn total(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

/// The reference with one more route, `/x`, whose answer depends on the number of the request, from 1.
pub async fn with_route_x(
    answer: impl Fn(usize) -> Reply + Send + Sync + 'static,
) -> (Proxy, Counter) {
    let requests = Counter::default();
    let count = requests.clone();
    let route = on_call(move |call| (call.path == "/x").then(|| answer(count.add())));
    (variant(vec![route]).await, requests)
}

pub fn status(status: u16) -> Reply {
    Reply {
        status,
        json: json!({}),
        ..Reply::default()
    }
}

pub fn is_send(call: &Call) -> bool {
    call.method == Method::POST && call.path == "/v1/messages"
}
