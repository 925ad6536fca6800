//! A count of the connections that wait in the HTTP client's pool, which does not tell.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reqwest::Version;
use reqwest::header::CONNECTION;
use url::{Position, Url};

/// Shorter than common servers keep an idle connection, so that they do not close one under a request.
pub const LONGEST_IDLE: Duration = Duration::from_millis(1500);

/// Since when each has been idle, oldest first. An origin is listed while its answers leave connections open.
#[derive(Default)]
pub struct IdleConnections(Mutex<BTreeMap<String, Vec<Instant>>>);

impl IdleConnections {
    /// Like the pool, takes the one that was used last.
    pub fn take(&self, url: &Url) {
        if let Some(idle) = self.0.lock().unwrap().get_mut(origin(url)) {
            idle.pop();
        }
    }

    pub fn give_back(&self, response: &reqwest::Response) {
        let closes = response
            .headers()
            .get(CONNECTION)
            .is_some_and(|value| value.as_bytes().eq_ignore_ascii_case(b"close"));
        let (mut origins, origin) = (self.0.lock().unwrap(), origin(response.url()));
        if response.version() == Version::HTTP_11 && !closes {
            origins
                .entry(origin.to_owned())
                .or_default()
                .push(Instant::now());
        } else {
            origins.remove(origin);
        }
    }

    /// Whether the server keeps connections open, and fewer than `count` will last a while yet.
    pub fn lacks(&self, url: &Url, count: usize) -> bool {
        let is_fresh = |since: &&Instant| since.elapsed() < LONGEST_IDLE * 2 / 3;
        let origins = self.0.lock().unwrap();
        origins
            .get(origin(url))
            .is_some_and(|idle| idle.iter().filter(is_fresh).count() < count)
    }
}

fn origin(url: &Url) -> &str {
    &url[..Position::BeforePath]
}
