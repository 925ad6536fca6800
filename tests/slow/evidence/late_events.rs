//! Events that come after their case has ended.

use super::*;

const CLOCK_CASE: &str = "
requirements:
  private: { level: must, says: Ambient talk stays private. }
  once: { level: must, says: A message is one event. }
cases:
  - id: clock
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - { canary: gossip, hidden_from: [bot], covers: private }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hi, invoke: [$bot.id] } }
      - { as: bot, event: message.received, where: { $mentions: $dinner.id }, once: true, covers: once }
      - { do: clock.advance, with: { seconds: 60 } }";

/// What the server has seen of that case.
#[derive(Default)]
struct Seen {
    gossip: OnceLock<Value>,
    invocation: OnceLock<Value>,
    clock_moved: OnceLock<Instant>,
}

/// A server with one clock and no `settle`, whose log gains an event a second after the clock moves.
async fn with_late_event(late: fn(&Seen) -> Value) -> Proxy {
    let seen = Seen::default();
    let layer = on_reply(
        move |call, reply| match call.path.rsplit('/').next().unwrap() {
            "capabilities" => reply.json["clock"] = json!("shared"),
            "message.send" => _ = seen.gossip.set(call.json["text"].clone()),
            "clock.advance" => _ = seen.clock_moved.set(Instant::now()),
            "events" => {
                let events = reply.json["events"].as_array_mut().unwrap();
                if let Some(event) = events
                    .iter()
                    .find(|event| event["data"]["invocation_id"].is_string())
                {
                    _ = seen.invocation.set(event.clone());
                }
                let since = seen.clock_moved.get().map(Instant::elapsed);
                if since > Some(Duration::from_secs(1)) {
                    events.push(late(&seen));
                }
            }
            _ => {}
        },
    );
    variant(vec![without_action("settle"), layer]).await
}

fn repeated(seen: &Seen) -> Value {
    seen.invocation.get().unwrap().clone()
}

fn duplicated(seen: &Seen) -> Value {
    let mut event = repeated(seen);
    event["event_id"] = json!("evt_late");
    event
}

fn leaked(seen: &Seen) -> Value {
    let mut event = duplicated(seen);
    event["event_type"] = json!("digest.ready");
    event["data"] = json!({ "text": seen.gossip.get() });
    event
}

#[tokio::test(flavor = "multi_thread")]
async fn a_leak_after_a_shared_clock_case_fails() {
    let (target, folder) = (
        with_late_event(leaked).await,
        Folder::with_cases(CLOCK_CASE),
    );
    folder.mine(&target.url, "").await.exits(1);
    assert_eq!(folder.column("findings", "id"), ["private"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_duplicate_after_a_shared_clock_case_fails() {
    let (target, folder) = (
        with_late_event(duplicated).await,
        Folder::with_cases(CLOCK_CASE),
    );
    folder.mine(&target.url, "").await.exits(1);
    assert_eq!(folder.column("findings", "id"), ["once"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_repeat_under_the_same_id_does_no_harm() {
    let (target, folder) = (
        with_late_event(repeated).await,
        Folder::with_cases(CLOCK_CASE),
    );
    folder.mine(&target.url, "").await.exits(0);
}
