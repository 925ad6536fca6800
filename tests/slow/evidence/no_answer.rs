//! Requests that get no answer.

use super::*;

/// Beside a `must` that holds, a `should` that sends "poison".
const POISON: &str = "
requirements: { any-text: { level: should, says: Any text can be sent. } }
define: [&chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }]
cases:
  - id: plain
    given: *chat
    steps: [{ as: bot, do: send, with: { conversation_id: $chat.id } }]
  - id: poison
    covers: any-text
    given: *chat
    steps: [{ as: bot, do: send, with: { conversation_id: $chat.id, text: poison } }]";

fn is_poison(call: &Call) -> bool {
    is_send(call) && call.json["parts"][0]["text"] == "poison"
}

#[tokio::test(flavor = "multi_thread")]
async fn hanging_up_on_one_input_every_time_fails_even_a_should() {
    let drops = Counter::default();
    let count = drops.clone();
    let crash = on_call(move |call| {
        is_poison(call).then(|| {
            count.add();
            Reply::hang_up()
        })
    });
    let (target, folder) = (variant(vec![crash]).await, Folder::with_cases(POISON));
    folder.mine(&target.url, "").await.exits(1);
    assert_eq!(folder.column("cases", "outcome"), ["passed", "failed"]);
    assert_eq!(drops.total(), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn never_answering_one_input_leaves_even_a_should_incomplete() {
    let hang = on_reply(|call, reply| {
        if is_poison(call) {
            reply.delay = Duration::from_secs(3600);
        }
    });
    let (target, folder) = (variant(vec![hang]).await, Folder::with_cases(POISON));
    folder.mine(&target.url, "--timeout 3").await.exits(3);
    assert_eq!(folder.column("cases", "outcome"), ["passed", "error"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_step_that_is_always_slower_than_within_is_not_judged() {
    let folder = Folder::with_cases(
        "cases:
              - { id: quick, steps: [{ value: 1, matches: 1 }] }
              - { id: slow, steps: [{ request: GET /x, expect: { status: 200 }, within: 1 }] }",
    );
    let (target, _) = with_route_x(|_| Reply {
        delay: Duration::from_millis(1100),
        ..status(200)
    })
    .await;
    folder
        .mine(&target.url, "")
        .await
        .exits(3)
        .says("not judged")
        .never_says("FAIL");
}
