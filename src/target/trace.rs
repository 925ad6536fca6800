//! The headers by which a request can be found in the target's log.

use reqwest::header::{HeaderMap, HeaderValue, USER_AGENT};

const PRODUCT: &str = concat!("relay-conformance/", env!("CARGO_PKG_VERSION"));

/// What all requests of one attempt share.
#[derive(Clone)]
pub struct Trace {
    pub id: u128,
    user_agent: HeaderValue,
}

impl Trace {
    pub fn new(case: &str) -> Self {
        // A comment in User-Agent is visible ASCII with no parenthesis or backslash.
        let fits = |c: char| (c.is_ascii_graphic() || c == ' ') && !r"()\".contains(c);
        let name: String = case
            .chars()
            .take(200)
            .map(|c| if fits(c) { c } else { '_' })
            .collect();
        Self {
            id: fastrand::u128(1..),
            user_agent: HeaderValue::try_from(format!("{PRODUCT} ({name})"))
                .expect("it is visible ASCII"),
        }
    }

    /// Headers that a case has written stay as they are.
    pub fn add_to(&self, headers: &mut HeaderMap) {
        let parent = format!("00-{:032x}-{:016x}-01", self.id, fastrand::u64(1..));
        headers
            .entry("traceparent")
            .or_insert(HeaderValue::try_from(parent).expect("it is hex"));
        headers.entry(USER_AGENT).or_insert(self.user_agent.clone());
    }
}
