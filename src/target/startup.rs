//! What is found out about a target before the first case.

use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::header::{CONNECTION, HeaderValue};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::client::Target;
use super::exchange::Request;

/// How long an answer may take before an idle connection is suspected of holding it up.
const SUSPICIOUS: Duration = Duration::from_millis(500);

/// Whether anything but a gateway's excuse comes back. It leaves no connection open.
async fn answers(target: &Target, mut request: Request) -> bool {
    request
        .headers
        .insert(CONNECTION, HeaderValue::from_static("close"));
    let answer = target.http.exchange(&request, Duration::ZERO).await;
    answer.is_ok_and(|response| !response.has_gateway_status())
}

pub async fn wait_until_up(target: &Target, longest: Duration) {
    let has_sidecar = !target.base.serves(target.control.url());
    let _ = timeout(longest, async {
        while !answers(target, target.control_request(Method::GET, "capabilities")).await
            || (has_sidecar && !answers(target, target.ping()).await)
        {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    })
    .await;
}

/// Whether the target has one thread, and so answers nobody else while a connection is open.
pub async fn serves_one_connection(target: &Target) -> bool {
    if !is_held_up(target, SUSPICIOUS).await {
        return false;
    }
    // It may only be far away, or have been busy for a moment.
    let started = Instant::now();
    if !answers(target, target.ping()).await {
        return false;
    }
    let patience = SUSPICIOUS + started.elapsed() * 3;
    is_held_up(target, patience).await && is_held_up(target, patience).await
}

/// Whether an answer fails to come beside an idle connection, and comes once that is closed.
async fn is_held_up(target: &Target, patience: Duration) -> bool {
    let Ok(addresses) = target.base.url().socket_addrs(|| None) else {
        return false;
    };
    let Ok(Ok(idle)) = timeout(patience, TcpStream::connect(&*addresses)).await else {
        return false;
    };
    let mut answer = std::pin::pin!(answers(target, target.ping()));
    if timeout(patience, &mut answer).await.is_ok() {
        return false;
    }
    drop(idle);
    timeout(patience, answer).await == Ok(true)
}
