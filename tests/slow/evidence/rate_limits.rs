//! A rate limit is judged on a slow target too.

use super::*;

const BURST: &str = "rate-limits/burst-is-cut-off";

/// One after another, 61 sends take longer than a window lasts.
fn slow_sends() -> Layer {
    on_reply(|call, reply| {
        if is_send(call) {
            reply.delay = Duration::from_millis(170);
        }
    })
}

fn no_rate_limit() -> Layer {
    let accepted = Mutex::new(Value::Null);
    on_reply(move |call, reply| match reply.status {
        202 if is_send(call) => *accepted.lock().unwrap() = reply.json.clone(),
        429 if is_send(call) => {
            *reply = status(202);
            reply.json = accepted.lock().unwrap().clone();
        }
        _ => {}
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_server_with_no_limit_fails() {
    let target = variant(vec![no_rate_limit(), slow_sends()]).await;
    let folder = Folder::new();
    folder.run(&target, BURST).await.exits(1);
    assert_eq!(folder.column("findings", "id"), ["rate.ceiling"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_server_with_the_limit_passes() {
    let (target, folder) = (variant(vec![slow_sends()]).await, Folder::new());
    folder.run(&target, BURST).await.exits(0);
    assert_eq!(folder.column("cases", "outcome"), ["passed"]);
}
