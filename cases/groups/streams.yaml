# Replies that take time: streams that fail or hang, replies that overlap, and the five-minute claim.
# Status 0 means that the target hung up on a reply that had lost, or the connection was cut by chance.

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
  - &open-a-stream
    as: bot
    do: open-stream
    with: { to: $asked, key: "reply-${asked.event_id}", text: Thursday }
    save: held
  - &outlast-the-claim { do: clock.advance, with: { seconds: 320 } }
  - &finish-the-stream
    as: bot
    do: finish-stream
    with: { held: $held }
    expect: { status: [202, 4xx, 0] }
    save_response: slow
  - &at-most-one-wins
    as: alice
    do: at-most-one-reply
    with: { in: $dinner, responses: [$slow, $quick] }
    save: replies
  # Where the two texts differ, a cut connection cannot hide that the other reply was refused and stored.
  - &winner-was-not-refused
    each: $replies
    steps:
      - value: [{ text: Thursday, status: $slow.status }, { text: Thursday works, status: $quick.status }]
        where: { text: $item.parts.0.text }
        matches: { $each: { status: { $any_of: [202, 0] } } }

  - &failures
    abort:
      fail:
        - as: bot
          do: stream
          with:
            to: $asked
            key: "reply-${asked.event_id}"
            frames:
              - { type: start }
              - { type: text-start, id: answer }
              - { type: text-delta, id: answer, delta: Thursday }
              - { type: text-end, id: answer }
              - { type: abort }
              - "[DONE]"
          expect: { status: { $not: 202 } }
          covers: invocation.failed-stream
          2026-08-22: { save_response: answer }
      status:
        # Its connection may be cut by chance.
        - since: 2026-08-22
          value: $answer
          matches: { status: 422, body: { error: { code: invalid_request } } }
          timing: true
          covers: stream.unfinished-status
    error:
      fail:
        - as: bot
          do: stream
          with:
            to: $asked
            key: "reply-${asked.event_id}"
            frames:
              - { type: start }
              - { type: text-start, id: answer }
              - { type: text-delta, id: answer, delta: Thursday }
              - { type: error, errorText: Oops }
              - "[DONE]"
          expect: { status: { $not: 202 } }
          covers: invocation.failed-stream
          2026-08-22: { save_response: answer }
      status:
        # Its connection may be cut by chance.
        - since: 2026-08-22
          value: $answer
          matches: { status: 422, body: { error: { code: invalid_request } } }
          timing: true
          covers: stream.unfinished-status
    no-finish:
      fail:
        - as: bot
          do: stream
          with:
            to: $asked
            key: "reply-${asked.event_id}"
            frames:
              - { type: start }
              - { type: text-start, id: answer }
              - { type: text-delta, id: answer, delta: Thursday }
              - { type: text-end, id: answer }
              - "[DONE]"
          expect: { status: { $not: 202 } }
          covers: invocation.failed-stream
          2026-08-22: { save_response: answer }
      status:
        # Its connection may be cut by chance.
        - since: 2026-08-22
          value: $answer
          matches: { status: 422, body: { error: { code: invalid_request } } }
          timing: true
          covers: stream.unfinished-status
    out-of-order:
      fail:
        - as: bot
          do: stream
          with:
            to: $asked
            key: "reply-${asked.event_id}"
            frames:
              - { type: start }
              - { type: text-delta, id: answer, delta: Thursday }
              - { type: text-start, id: answer }
              - { type: text-end, id: answer }
              - { type: finish }
              - "[DONE]"
          expect: { status: 422 }
          covers: invocation.failed-stream
          2026-08-22: { expect: { status: [400, 422] } }
    dropped:
      fail:
        - { as: bot, do: open-stream, with: { to: $asked, key: "reply-${asked.event_id}", text: Thursday }, save: held }
        - { drop: $held }

cases:
  - id: failed-stream-commits-nothing
    covers: [invocation.failed-stream]
    rows: *failures
    given: *dinner
    steps:
      - *ask
      - $row.fail
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [] }
      - { as: bot, do: history, with: { in: $dinner }, where: { sender: { kind: agent } }, matches: [] }
      - $row.status

  - id: failed-stream-is-retried-after-the-claim
    covers: [invocation.stream-retry]
    rows: *failures
    given: *dinner
    steps:
      - *ask
      - $row.fail
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [], covers: invocation.failed-stream }
      - *outlast-the-claim
      - { as: bot, do: stream, with: { to: $asked, key: "reply-${asked.event_id}" }, save: reply }
      - as: alice
        do: agent-replies
        with: { in: $dinner }
        matches: [{ id: $reply.message_id, parts: [{ text: Thursday works }] }]

  - id: failed-stream-is-retried-at-once
    covers: [invocation.prompt-stream-retry]
    rows: *failures
    given: *dinner
    steps:
      - *ask
      - $row.fail
      - as: bot
        do: stream
        with: { to: $asked, key: "reply-${asked.event_id}" }
        expect: { status: [202, 4xx, 0] }
        save_response: retry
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
          - { type: start }
          - { type: text-start, id: answer }
          - { type: text-delta, id: answer, delta: "Café, 5 € 🎉" }
          - { type: text-end, id: answer }
          - { type: finish, finishReason: stop }
          - "[DONE]"
        split: 1
        expect: { status: 202, body: { message: { parts: [{ text: "Café, 5 € 🎉" }] } } }
        2026-08-22: { expect: { status: 202, body: { messages: [{ parts: [{ text: "Café, 5 € 🎉" }] }] } } }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [{ parts: [{ text: "Café, 5 € 🎉" }] }] }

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
      - as: alice
        do: agent-replies
        with: { in: $dinner }
        matches: [{ id: $reply.message_id, parts: [{ text: Thursday works }] }]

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
          - { do: $row.one, with: { to: $asked, key: $row.key }, expect: { status: [202, 4xx, 0] } }
          - { do: $row.other, with: { to: $asked, key: $row.key }, expect: { status: [202, 4xx, 0] } }
          - { do: $row.one, with: { to: $asked, key: $row.key }, expect: { status: [202, 4xx, 0] } }
          - { do: $row.other, with: { to: $asked, key: $row.key }, expect: { status: [202, 4xx, 0] } }
        save: responses
      - { as: alice, do: at-most-one-reply, with: { in: $dinner, responses: $responses } }

  - id: reply-during-a-stream-commits-one-message
    covers: [invocation.overlap]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - *open-a-stream
      - { as: bot, do: $row.how, with: { to: $asked }, expect: { status: [202, 4xx, 0] }, save_response: quick }
      - *finish-the-stream
      - *at-most-one-wins
      - *winner-was-not-refused

  # A client that gave up waiting sends the same stream again.
  - id: retry-during-a-stream-commits-one-message
    covers: [invocation.overlap]
    given: *dinner
    steps:
      - *ask
      - *open-a-stream
      - { as: bot, do: open-stream, with: { to: $asked, key: "reply-${asked.event_id}", text: Thursday }, save: retry }
      - *finish-the-stream
      - { as: bot, do: finish-stream, with: { held: $retry }, expect: { status: [202, 4xx, 0] }, save_response: quick }
      - *at-most-one-wins

  - id: removal-stops-an-open-stream
    covers: [invocation.checked-at-commit]
    rows:
      removed: {}
      added-again:
        then: [{ as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }]
    given: *two-agents
    steps:
      - *ask
      - *open-a-stream
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - $row.then
      - { as: bot, do: finish-stream, with: { held: $held }, expect: { status: [4xx, 0] } }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [] }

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
      - *open-a-stream
      # Under 2026-08-22, a stream that is silent for longer times out.
      - { do: clock.advance, with: { seconds: 280 }, 2026-08-22: { with: { seconds: 15 } } }
      # The target may not have started on the open stream yet.
      - { as: bot, do: stream, with: { to: $asked }, expect: { status: [4xx, 0] }, timing: { status: 202 } }
      - *finish-the-stream
      - { value: $slow.status, matches: { $any_of: [202, 0] }, 2026-08-22: { matches: { $any_of: [202, 408, 0] } } }
      # Its connection may be cut by chance.
      - { value: $slow.status, matches: 202, timing: true }

  - id: claim-lapses-after-five-minutes
    covers: [limit.claim-lapses]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - *open-a-stream
      - *outlast-the-claim
      - { as: bot, do: $row.how, with: { to: $asked }, expect: { status: [202, 4xx, 0] }, save_response: quick }
      # The target may have started on the open stream only after the clock moved.
      - { value: $quick.status, matches: 202, timing: true }
      - { drop: $held }

  - id: stream-that-lost-its-claim-adds-no-second-message
    covers: [invocation.overlap]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - *open-a-stream
      - *outlast-the-claim
      - { as: bot, do: $row.how, with: { to: $asked }, expect: { status: [202, 4xx, 0] }, save_response: quick }
      - *finish-the-stream
      - *at-most-one-wins
      - *winner-was-not-refused

  - id: five-minutes-change-no-other-invocation
    covers: [limit.claim-is-not-a-lifetime]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: stream-to-invocation, with: { to: $asked, key: "reply-${asked.event_id}" }, save: reply }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: unanswered }
      - *outlast-the-claim
      - { as: bot, do: $row.how, with: { to: $asked, text: Or Friday }, expect: { status: 403 } }
      - as: bot
        do: stream
        with: { to: $asked, key: "reply-${asked.event_id}" }
        matches: { message_id: $reply.message_id }
        covers: invocation.retry
      - { as: bot, do: $row.how, with: { to: $unanswered } }
