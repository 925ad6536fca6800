//! Targets whose answer depends on how often they have been asked.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::Method;
use serde_json::json;

use super::proxy::{Call, Layer, Proxy, Reply, on_call};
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

/// Picks one in `n` of each case's requests. Which ones does not depend on the cases that run beside it.
pub fn one_in(n: usize) -> impl Fn(&Call) -> bool {
    let counts = Mutex::new(HashMap::new());
    move |call| {
        let case = call.headers["user-agent"]
            .to_str()
            .unwrap()
            .split_once('(')
            .unwrap()
            .1;
        // Each case starts its count somewhere else, so that short ones are picked too.
        let start: usize = case.bytes().map(usize::from).sum();
        let mut counts = counts.lock().unwrap();
        let count = counts.entry(case.to_owned()).or_insert(start);
        *count += 1;
        count.is_multiple_of(n)
    }
}

/// A case that holds a send and cuts it. Its pauses are the target's, so a target that stalls is not overtaken.
pub const HOLD_AND_CUT: &str = "cases:
  - id: cut
    read_only: true
    steps:
      - { request: POST /v1/messages, body: abc, hold: true, save: held }
      - &pause { request: GET /pause, expect: { status: 200 } }
      - drop: $held
      - *pause";

/// The route that `HOLD_AND_CUT` needs.
pub fn pause_route() -> Layer {
    on_call(|call| {
        (call.path == "/pause").then(|| Reply {
            delay: Duration::from_millis(300),
            ..status(200)
        })
    })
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
