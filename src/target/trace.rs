//! The headers by which a request can be found in the target's log.

use std::sync::Arc;

use reqwest::header::{HeaderMap, HeaderValue, USER_AGENT};

const PRODUCT: &str = concat!("relay-conformance/", env!("CARGO_PKG_VERSION"));

/// What all requests of one attempt share.
#[derive(Clone)]
pub struct Trace {
    pub id: u128,
    /// `traceparent`, up to the id of the request.
    parent_start: Arc<str>,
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
        let id = fastrand::u128(1..);
        Self {
            id,
            parent_start: format!("00-{id:032x}-").into(),
            user_agent: HeaderValue::try_from(format!("{PRODUCT} ({name})"))
                .expect("it is visible ASCII"),
        }
    }

    /// Headers that a case has written stay as they are.
    pub fn add_to(&self, headers: &mut HeaderMap) {
        let parent = [
            &*self.parent_start,
            &format!("{:016x}", fastrand::u64(1..)),
            "-01",
        ]
        .concat();
        headers
            .entry("traceparent")
            .or_insert(HeaderValue::try_from(parent).expect("it is hex"));
        headers.entry(USER_AGENT).or_insert(self.user_agent.clone());
    }
}
