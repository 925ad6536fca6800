# Replies that take time: streams that fail or hang, replies that overlap, and the five-minute claim.

requirements:
  invocation.failed-stream:
    level: must
    says: A streamed reply that does not reach its finish is not accepted and commits nothing.
    source: guides/streaming#completion-and-recovery
    explains: [invocation.stream-retry]
  invocation.stream-retry:
    level: must
    says: A failed stream leaves its invocation unspent, to be retried at the latest when its claim has lapsed.
    source: guides/streaming#completion-and-recovery
  invocation.prompt-stream-retry:
    level: should
    says: A failed stream can be retried under its key at once.
    source: guides/streaming#completion-and-recovery
  invocation.overlap:
    level: must
    says: Overlapping replies to one invocation commit at most one message, and only that one is accepted.
    source: guides/group-conversations#invocation-errors
  invocation.checked-at-commit:
    level: must
    says: A stream commits nothing if its agent was removed while it was open.
    source: reference/data-and-permissions#removal-and-blocking
  limit.claim-is-per-invocation:
    level: must
    says: An open stream holds up no other invocation.
    source: guides/group-conversations#limits
  limit.claim-is-not-a-lifetime:
    level: must
    says: The five minutes of a claim neither end an unanswered invocation nor reopen a spent one.
    source: guides/group-conversations#limits
  limit.claim-holds:
    level: should
    says: For five minutes, an open stream keeps its invocation to itself and may still finish.
    source: guides/group-conversations#limits
    2026-08-22:
      says: Until it times out or five minutes pass, an open stream keeps its invocation to itself and may still finish.
  limit.claim-lapses:
    level: should
    says: After five minutes, a hanging stream no longer keeps other replies from its invocation.
    source: guides/group-conversations#limits

define:
  - &dinner { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
  - &two-agents { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
  - &both-paths { json: { how: send }, stream: { how: stream } }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &request { to: $asked, key: "reply-${asked.event_id}" }
  - &open { as: bot, do: open-stream, with: { <<: *request, text: Thursday }, save: held }
  - &nothing-committed { as: alice, do: agent-replies, with: { in: $dinner }, matches: [] }
  - &only-the-retry
    as: alice
    do: agent-replies
    with: { in: $dinner }
    matches: [{ id: $reply.message_id, parts: [{ text: Thursday works }] }]
  - &outlast-the-claim { do: clock.advance, with: { seconds: 320 } }
  # Status 0: the target hung up on a reply that had lost, or the connection was cut by chance.
  - &won-or-lost { status: [202, 4xx, 0] }
  - &finish { as: bot, do: finish-stream, with: { held: $held }, expect: *won-or-lost, save_response: slow }
  - &one-winner { as: alice, do: at-most-one-reply, with: { in: $dinner, responses: [$slow, $quick] }, save: replies }
  # Where the two texts differ, a cut connection cannot hide that the other reply was refused and stored.
  - &winner-was-not-refused
    each: $replies
    steps:
      - value: [{ text: Thursday, status: $slow.status }, { text: Thursday works, status: $quick.status }]
        where: { text: $item.parts.0.text }
        matches: { $each: { status: { $any_of: [202, 0] } } }

  - &start { type: start }
  - &text-start { type: text-start, id: answer }
  - &delta { type: text-delta, id: answer, delta: Thursday }
  - &text-end { type: text-end, id: answer }
  - &failing
    as: bot
    do: stream
    expect: { status: { $not: 202 } }
    covers: invocation.failed-stream
    2026-08-22: { save_response: answer }
  # Its connection may be cut by chance.
  - &got-422
    since: 2026-08-22
    value: $answer
    matches: { status: 422, body: { error: { code: invalid_request } } }
    timing: true
    covers: stream.unfinished-status
  - &failures
    abort:
      fail:
        - <<: *failing
          with: { <<: *request, frames: [*start, *text-start, *delta, *text-end, { type: abort }, "[DONE]"] }
      status: [*got-422]
    error:
      fail:
        - <<: *failing
          with: { <<: *request, frames: [*start, *text-start, *delta, { type: error, errorText: Oops }, "[DONE]"] }
      status: [*got-422]
    no-finish:
      fail:
        - <<: *failing
          with: { <<: *request, frames: [*start, *text-start, *delta, *text-end, "[DONE]"] }
      status: [*got-422]
    out-of-order:
      fail:
        - <<: *failing
          with: { <<: *request, frames: [*start, *delta, *text-start, *text-end, { type: finish }, "[DONE]"] }
          expect: { status: 422 }
          2026-08-22: { expect: { status: [400, 422] } }
    dropped:
      fail: [*open, { drop: $held }]

cases:
  - id: failed-stream-commits-nothing
    covers: [invocation.failed-stream]
    rows: *failures
    given: *dinner
    steps:
      - *ask
      - $row.fail
      - *nothing-committed
      - { as: bot, do: history, with: { in: $dinner }, where: { sender: { kind: agent } }, matches: [] }
      - $row.status

  - id: failed-stream-is-retried-after-the-claim
    covers: [invocation.stream-retry]
    rows: *failures
    given: *dinner
    steps:
      - *ask
      - $row.fail
      - { <<: *nothing-committed, covers: invocation.failed-stream }
      - *outlast-the-claim
      - { as: bot, do: stream, with: *request, save: reply }
      - *only-the-retry

  - id: failed-stream-is-retried-at-once
    covers: [invocation.prompt-stream-retry]
    rows: *failures
    given: *dinner
    steps:
      - *ask
      - $row.fail
      - { as: bot, do: stream, with: *request, expect: *won-or-lost, save_response: retry }
      # The target may take a moment to notice a dropped connection.
      - { value: $retry.status, matches: 202, timing: true, covers: invocation.prompt-stream-retry }

  - id: stream-cut-inside-characters-is-stored-whole
    covers: [stream.packets]
    given: *dinner
    steps:
      - *ask
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $dinner.id, invocation_id: $asked.data.invocation_id }
        headers: { Idempotency-Key: $unique, x-vercel-ai-ui-message-stream: v1 }
        stream:
          - *start
          - *text-start
          - { <<: *delta, delta: &wide "Café, 5 € 🎉" }
          - *text-end
          - { type: finish, finishReason: stop }
          - "[DONE]"
        split: 1
        expect: { status: 202, body: { message: { parts: [{ text: *wide }] } } }
        2026-08-22: { expect: { status: 202, body: { messages: [{ parts: [{ text: *wide }] }] } } }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [{ parts: [{ text: *wide }] }] }

  - id: refused-stream-spends-nothing
    covers: [invocation.refusal-is-harmless]
    given: *dinner
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hello }, save: aside }
      - *ask
      - as: bot
        do: stream
        with: { to: $asked, reply_to: $aside.message_id }
        expect: { status: 403 }
        covers: invocation.scope
      - *outlast-the-claim
      - { as: bot, do: stream, with: { to: $asked }, save: reply }
      - *only-the-retry

  - id: racing-replies-commit-one-message
    covers: [invocation.overlap]
    rows:
      - json: { one: send, other: send }
        streams: { one: stream, other: stream }
        json-and-streams: { one: send, other: stream }
      - { own-keys: { key: $unique }, one-key: { key: "reply-${asked.event_id}" } }
    given: *dinner
    steps:
      - *ask
      - as: bot
        race:
          - &one { do: $row.one, with: { to: $asked, key: $row.key }, expect: *won-or-lost }
          - &other { do: $row.other, with: { to: $asked, key: $row.key }, expect: *won-or-lost }
          - *one
          - *other
        save: responses
      - { as: alice, do: at-most-one-reply, with: { in: $dinner, responses: $responses } }

  - id: reply-during-a-stream-commits-one-message
    covers: [invocation.overlap]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - *open
      - &overtake { as: bot, do: $row.how, with: { to: $asked }, expect: *won-or-lost, save_response: quick }
      - *finish
      - *one-winner
      - *winner-was-not-refused

  # A client that gave up waiting sends the same stream again.
  - id: retry-during-a-stream-commits-one-message
    covers: [invocation.overlap]
    given: *dinner
    steps:
      - *ask
      - *open
      - { <<: *open, save: retry }
      - *finish
      - { <<: *finish, with: { held: $retry }, save_response: quick }
      - *one-winner

  - id: removal-stops-an-open-stream
    covers: [invocation.checked-at-commit]
    rows:
      removed: {}
      added-again:
        then: [{ as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }]
    given: *two-agents
    steps:
      - *ask
      - *open
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - $row.then
      - { as: bot, do: finish-stream, with: { held: $held }, expect: { status: [4xx, 0] } }
      - *nothing-committed

  - id: open-stream-holds-up-nothing-else
    covers: [limit.claim-is-per-invocation]
    given: *two-agents
    steps:
      - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
      - { as: bot, do: open-stream, with: { to: $both.0 }, save: held }
      - *ask
      - { as: bot, do: stream, with: { to: $asked } }
      - { as: rival, do: stream, with: { to: $both.1 } }
      - { as: bot, do: finish-stream, with: { held: $held } }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: { $length: 3 } }

  - id: claim-holds-for-five-minutes
    covers: [limit.claim-holds]
    given: *dinner
    steps:
      - *ask
      - *open
      # Under 2026-08-22, a stream that is silent for longer times out.
      - { do: clock.advance, with: { seconds: 280 }, 2026-08-22: { with: { seconds: 15 } } }
      # The target may not have started on the open stream yet.
      - { as: bot, do: stream, with: { to: $asked }, expect: { status: [4xx, 0] }, timing: { status: 202 } }
      - *finish
      - { value: $slow.status, matches: { $any_of: [202, 0] }, 2026-08-22: { matches: { $any_of: [202, 408, 0] } } }
      # Its connection may be cut by chance.
      - { value: $slow.status, matches: 202, timing: true }

  - id: claim-lapses-after-five-minutes
    covers: [limit.claim-lapses]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - *open
      - *outlast-the-claim
      - *overtake
      # The target may have started on the open stream only after the clock moved.
      - { value: $quick.status, matches: 202, timing: true }
      - { drop: $held }

  - id: stream-that-lost-its-claim-adds-no-second-message
    covers: [invocation.overlap]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - *open
      - *outlast-the-claim
      - *overtake
      - *finish
      - *one-winner
      - *winner-was-not-refused

  - id: five-minutes-change-no-other-invocation
    covers: [limit.claim-is-not-a-lifetime]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: stream-to-invocation, with: *request, save: reply }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: unanswered }
      - *outlast-the-claim
      - { as: bot, do: $row.how, with: { to: $asked, text: Or Friday }, expect: { status: 403 } }
      - { as: bot, do: stream, with: *request, matches: { message_id: $reply.message_id }, covers: invocation.retry }
      - { as: bot, do: $row.how, with: { to: $unanswered } }
