//! Requests that `doctor` sends outside any case.

use crate::runner::Run;
use crate::target::{Control, Pace, Request, Response};

/// Without a test build's routes this may be someone's live server, where nothing may change.
pub fn may_be_live(run: &Run) -> bool {
    run.capabilities.control != Control::Served && run.suite.driver.is_none()
}

/// `None` if the target gave no answer of its own, or stayed busy.
pub async fn send(run: &Run, request: &Request) -> Option<Response> {
    let is_busy = |response: &Response| response.status == 429;
    let path = request.url.path();
    let sent = run
        .target
        .send(request, path, Pace::default(), is_busy, drop);
    let response = sent.await.ok()?;
    (!is_busy(&response) && !response.has_gateway_status()).then_some(response)
}
