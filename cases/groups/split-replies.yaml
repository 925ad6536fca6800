# An agent's reply that makes several messages, and a person's reply to one of the agent's messages.

requirements:
  invocation.split-reply:
    since: 2026-08-22
    level: must
    says: One invocation admits a reply of several parts, and the group gets a message for each, in order.
    source: api-reference/openapi.yaml#sendMessage
    explains: [invocation.split-reply-*, boundary.split-reply]
  invocation.split-reply-fields:
    since: 2026-08-22
    level: must
    says: Of a reply to a group, only the first message has its reply_to, and only the last its fallback_text.
    source: api-reference/openapi.yaml#sendMessage
  boundary.split-reply:
    since: 2026-08-22
    level: must
    says: Every message of an agent's reply is its own, so it is in its history and it hears of reactions to it.
    source: api-reference/openapi.yaml#listConversationMessages
  group.from-me:
    since: 2026-08-22
    level: must
    says: In a group, is_from_me is never true for anyone but the sender, nor false for the sender.
    source: concepts#messages-and-ordered-parts

actions:
  # As an agent: `send` with two texts, which make a message each.
  send-two-texts:
    since: 2026-08-22
    params: [to]
    optional: { first: Thursday works, second: Or Friday, reply_to: null, key: $unique }
    steps:
      - do: send
        with:
          to: $to
          parts: [{ type: text, text: $first }, { type: text, text: $second }]
          reply_to: $reply_to
          key: $key

  # As an agent: the same with `stream`.
  stream-two-texts:
    since: 2026-08-22
    params: [to]
    optional: { first: Thursday works, second: Or Friday, reply_to: null, key: $unique }
    steps:
      - do: stream
        with:
          to: $to
          reply_to: $reply_to
          key: $key
          frames:
            - { type: start }
            - { type: text-start, id: first }
            - { type: text-delta, id: first, delta: $first }
            - { type: text-end, id: first }
            - { type: text-start, id: second }
            - { type: text-delta, id: second, delta: $second }
            - { type: text-end, id: second }
            - { type: finish, finishReason: stop }
            - "[DONE]"

define:
  - &dinner { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &both-paths { json: { how: send-two-texts }, stream: { how: stream-two-texts } }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &answer-with-two-texts
    as: bot
    do: send-two-texts
    with: { to: $asked, key: "reply-${asked.event_id}" }
    matches:
      messages:
        - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Thursday works }] }
        - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Or Friday }] }
    covers: invocation.split-reply
    save: reply
  - &remove-bot { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
  - &add-bot { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }

cases:
  - id: one-send-spends-the-invocation
    since: 2026-08-22
    covers: [invocation.split-reply]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: $row.how
        with: { to: $asked, key: "reply-${asked.event_id}" }
        matches:
          messages:
            - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Thursday works }] }
            - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Or Friday }] }
        covers: invocation.split-reply
        save: reply
      - { value: $reply.messages.1.sequence, matches: { $gt: $reply.messages.0.sequence } }
      - as: bot
        do: $row.how
        with: { to: $asked }
        expect:
          status: 403
          body: { error: { code: forbidden, message: "invocation is invalid, completed, or belongs to another agent" } }
        covers: invocation.single-use
      - as: bob
        do: agent-replies
        with: { in: $dinner }
        matches:
          - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Or Friday }], id: $reply.messages.1.id }
          - sender: { kind: agent, id: $bot.id }
            parts: [{ type: text, text: Thursday works }]
            id: $reply.messages.0.id
      - as: bot
        do: history
        with: { in: $dinner }
        matches: &exchange [{ id: $reply.messages.1.id }, { id: $reply.messages.0.id }, { id: $asked.data.message.id }]
        covers: boundary.split-reply
      - { as: bot, do: history, with: { in: $dinner, limit: 1 }, matches: *exchange, covers: boundary.history-pages }
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id }, covers: boundary.no-echo }

  - id: split-reply-spends-only-its-own-invocation
    since: 2026-08-22
    covers: [invocation.several-pending]
    given: *dinner
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: older }
      - *ask
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: newer }
      - *answer-with-two-texts
      - { as: bot, each: [$older, $newer], steps: [{ do: send, with: { to: $item } }] }

  - id: split-reply-stays-private
    since: 2026-08-22
    covers: [boundary.other-agents]
    rows: *both-paths
    given: *dinner
    steps:
      - { canary: secret, hidden_from: [rival] }
      - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
      - as: bot
        do: $row.how
        with: { to: $both.0, first: $secret, second: $secret }
        covers: invocation.split-reply
      - { as: rival, do: history, with: { in: $dinner }, matches: [{ id: $both.1.data.message.id }] }
      - { as: rival, no_event: message.received, where: { $mentions: $dinner.id } }

  - id: target-is-on-the-first-message
    since: 2026-08-22
    covers: [invocation.split-reply-fields]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: $row.how
        with: { to: $asked, reply_to: $asked.data.message.id }
        matches:
          messages:
            - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Thursday works }] }
            - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Or Friday }] }
        covers: invocation.split-reply
        save: reply
      - value: $reply.messages
        matches: [{ reply_to: { message_id: $asked.data.message.id } }, { reply_to: { $not: { $type: object } } }]
      - as: bob
        do: agent-replies
        with: { in: $dinner }
        matches: [{ reply_to: { $not: { $type: object } } }, { reply_to: { message_id: $asked.data.message.id } }]

  - id: fallback-is-on-the-last-message
    since: 2026-08-22
    covers: [invocation.split-reply-fields]
    given: *dinner
    steps:
      - *ask
      - as: bot
        request: POST /v1/messages
        headers: { Idempotency-Key: $unique }
        json:
          conversation_id: $dinner.id
          invocation_id: $asked.data.invocation_id
          parts: [{ type: text, text: Booked }, { type: data, data: { seats: 4 } }]
          fallback_text: Four seats
          # An index is ignored, even one that the message does not have.
          reply_to: { message_id: $asked.data.message.id, part_index: 3 }
        expect: { status: 202 }
      - as: bob
        do: agent-replies
        with: { in: $dinner }
        matches:
          - { fallback_text: Four seats }
          - { reply_to: { message_id: $asked.data.message.id }, fallback_text: Booked }

  - id: direction-is-the-readers
    since: 2026-08-22
    covers: [group.from-me]
    given: *dinner
    steps:
      - *ask
      - *answer-with-two-texts
      - { value: $asked.data.message, matches: { is_from_me: { $not: true } } }
      - { value: $reply.messages, matches: [{ is_from_me: { $not: false } }, { is_from_me: { $not: false } }] }
      - as: bot
        do: history
        with: { in: $dinner }
        where: { sender: { id: $bot.id } }
        matches: { $each: { is_from_me: { $not: false } } }
      - as: bot
        do: history
        with: { in: $dinner }
        where: { sender: { id: $alice.id } }
        matches: { $each: { is_from_me: { $not: true } } }
      - as: alice
        do: transcript
        with: { in: $dinner }
        matches: [{ is_from_me: { $not: true } }, { is_from_me: { $not: true } }, { is_from_me: { $not: false } }]
      - { as: bob, do: transcript, with: { in: $dinner }, matches: { $each: { is_from_me: { $not: true } } } }

  - id: bad-later-part-spends-nothing
    since: 2026-08-22
    covers: [invocation.refusal-is-harmless]
    rows:
      empty-text: { part: { type: text, text: "" } }
      invite-card: { part: { type: data, data: { type: group_invite } } }
      # Found only when the card is resolved, which is during the commit.
      unknown-contact: { part: { type: data, data: { type: contact_card, handle: nobody_has_this_handle_7q } } }
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with: { to: $asked, parts: [{ type: text, text: Thursday works }, $row.part] }
        expect: { status: 422 }
      - { as: bob, do: agent-replies, with: { in: $dinner }, matches: [] }
      - { as: bot, do: send, with: { to: $asked } }

  - id: retry-returns-every-message
    since: 2026-08-22
    covers: [invocation.retry]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: $row.how
        with: { to: $asked, key: "reply-${asked.event_id}" }
        matches:
          messages:
            - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Thursday works }] }
            - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Or Friday }] }
        covers: invocation.split-reply
        save: reply
      # A later reply is no part of it.
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: again }
      - { as: bot, do: answer-invocation, with: { to: $again, text: Or never }, save: later }
      - as: bot
        do: $row.how
        with: { to: $asked, key: "reply-${asked.event_id}", second: Or Saturday }
        expect: { status: 409, body: { error: { code: idempotency_conflict } } }
        covers: invocation.key-conflict
      - as: bot
        do: $row.how
        with: { to: $asked, key: "reply-${asked.event_id}" }
        matches:
          messages:
            - sender: { kind: agent, id: $bot.id }
              parts: [{ type: text, text: Thursday works }]
              id: $reply.messages.0.id
              sequence: $reply.messages.0.sequence
            - sender: { kind: agent, id: $bot.id }
              parts: [{ type: text, text: Or Friday }]
              id: $reply.messages.1.id
              sequence: $reply.messages.1.sequence
      - as: bob
        do: agent-replies
        with: { in: $dinner }
        matches: [{ id: $later.message_id }, { id: $reply.messages.1.id }, { id: $reply.messages.0.id }]

  # Here and below, the rounds stay within an agent's 30 in a window, even if each message counts.
  - id: one-of-several-split-replies-wins-whole
    since: 2026-08-22
    covers: [invocation.overlap]
    rows: *both-paths
    given: *dinner
    steps:
      - repeat: 4
        steps:
          - *ask
          - as: bot
            race:
              # Status 0: the target hung up on a reply that had lost, or the connection was cut by chance.
              - { do: send-two-texts, with: { to: $asked, first: A, second: A }, expect: { status: [202, 4xx, 0] } }
              - { do: $row.how, with: { to: $asked, first: B, second: B }, expect: { status: [202, 4xx, 0] } }
              - { do: $row.how, with: { to: $asked, first: C, second: C }, expect: { status: [202, 4xx, 0] } }
            save: responses
          - as: bob
            do: agent-replies
            with: { in: $dinner }
            where: { sequence: { $gt: $asked.data.message.sequence } }
            save: replies
          - value: $replies.*.parts.0.text
            matches: { $any_of: [[], [A, A], [B, B], [C, C]] }
          - { value: $responses, where: { status: 202 }, matches: { $length: { $lte: 1 } }, save: accepted }
          - { each: $accepted, steps: [{ value: $replies.*.id, matches: { $unordered: $item.body.messages.*.id } }] }

  # A retry that reads between the two inserts would get half of the reply.
  - id: overlapping-retry-gets-every-message
    since: 2026-08-22
    covers: [invocation.overlapping-retry]
    given: *dinner
    steps:
      - repeat: 4
        steps:
          - *ask
          - as: bot
            race:
              - &retry
                do: send-two-texts
                with: { to: $asked, key: "reply-${asked.event_id}" }
                expect: { status: [202, 409] }
              - *retry
              - *retry
            save: responses
          - as: bob
            do: agent-replies
            with: { in: $dinner }
            where: { sequence: { $gt: $asked.data.message.sequence } }
            matches:
              - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Or Friday }] }
              - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Thursday works }] }
            save: replies
          - value: $responses
            where: { status: 202 }
            matches:
              $length: { $gte: 1 }
              $each: { body: { messages: [{ id: $replies.1.id }, { id: $replies.0.id }] } }

  - id: removal-does-not-cut-a-reply-in-half
    since: 2026-08-22
    covers: [invocation.refusal-is-harmless]
    given: *dinner
    steps:
      - repeat: 4
        steps:
          - *ask
          - race:
              - { as: bot, do: send-two-texts, with: { to: $asked }, expect: { status: [202, 403, 404] } }
              - *remove-bot
            save: responses
          - as: bob
            do: agent-replies
            with: { in: $dinner }
            where: { sequence: { $gt: $asked.data.message.sequence } }
            save: replies
          - value: { status: $responses.0.status, replies: $replies }
            matches:
              $any_of:
                - status: 202
                  replies:
                    - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Or Friday }] }
                    - { sender: { kind: agent, id: $bot.id }, parts: [{ type: text, text: Thursday works }] }
                - { status: { $not: 202 }, replies: [] }
          - *add-bot

  - id: reaction-to-a-later-message-reaches-the-agent
    since: 2026-08-22
    covers: [boundary.split-reply]
    needs: person-reactions
    given: *dinner
    steps:
      - *ask
      - *answer-with-two-texts
      - as: bob
        do: message.react
        with: { message_id: $reply.messages.1.id, operation: add, type: emoji, emoji: 👍 }
      - as: bot
        event: reaction.added
        where: { data: { reaction: { message_id: $reply.messages.1.id } } }

  # The docs do not define "active". Each of these messages is still there, and of the agent's present membership.
  - id: reply-to-an-active-message-invokes
    since: 2026-08-22
    covers: [invocation.by-reply]
    rows:
      first-of-two: { target: $reply.messages.0.id }
      second-of-two: { target: $reply.messages.1.id }
      beside-an-unsent-one:
        target: $reply.messages.1.id
        then: [{ as: bot, do: unsend-message, with: { id: $reply.messages.0.id } }]
      edited:
        target: $reply.messages.0.id
        then: [{ as: bot, do: edit-message, with: { id: $reply.messages.0.id } }]
      after-a-return: { first: [*remove-bot, *add-bot], target: $reply.messages.0.id }
    given: *dinner
    steps:
      - $row.first
      - *ask
      - *answer-with-two-texts
      - $row.then
      # One reply does not use the message up.
      - each: [$bob, $alice]
        steps:
          - as: $item
            do: message.send
            with: { conversation_id: $dinner.id, text: Why, reply_to: $row.target }
            save: sent
          - { as: bot, do: invoked-by, with: { id: $sent.message_id }, save: again }
          - { as: bot, do: send, with: { to: $again } }
      - { as: rival, no_event: message.received, where: { $mentions: $dinner.id } }

  # Whether these invoke their own agent is open.
  - id: reply-to-an-inactive-message-invokes-no-other-agent
    since: 2026-08-22
    covers: [boundary.other-agents]
    rows:
      unsent: { then: [{ as: bot, do: unsend-message, with: { id: $reply.messages.0.id } }] }
      earlier-membership: { then: [*remove-bot, *add-bot] }
    given: *dinner
    steps:
      - *ask
      - *answer-with-two-texts
      - $row.then
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Why, reply_to: $reply.messages.0.id }
        refused: either
      - { as: rival, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: bot, do: send, with: { to: $asked }, expect: { status: 403 }, covers: invocation.single-use }
