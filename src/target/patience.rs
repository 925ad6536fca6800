//! How long to wait for a target that asks for a later try.

use std::time::{Duration, SystemTime};

use reqwest::header::RETRY_AFTER;

use super::exchange::Response;

const SHORTEST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_GUESS: Duration = Duration::from_secs(1);

/// For one request.
pub struct Patience {
    limit: Duration,
    waited: Duration,
}

impl Patience {
    pub fn new(timeout: Duration) -> Self {
        Self {
            limit: (timeout * 6).max(Duration::from_secs(12)),
            waited: Duration::ZERO,
        }
    }

    /// `None` if the wait would pass the limit.
    pub fn next_wait(&mut self, response: &Response) -> Option<Duration> {
        let wait = retry_after(response)
            .unwrap_or(self.waited.min(LONGEST_GUESS))
            .max(SHORTEST_WAIT);
        self.waited = self
            .waited
            .checked_add(wait)
            .filter(|in_all| *in_all <= self.limit)?;
        Some(wait)
    }

    pub fn has_waited(&self) -> bool {
        !self.waited.is_zero()
    }
}

fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers.get(RETRY_AFTER)?.to_str().ok()?;
    match text.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => httpdate::parse_http_date(text)
            .ok()?
            .duration_since(SystemTime::now())
            .ok(),
    }
}
