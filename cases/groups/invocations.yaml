# Receiving an invocation, and replying to it once.

requirements:
  invocation.payload:
    level: must
    says: An invocation's event carries the message as the group has it stored.
    source: guides/group-conversations#receive-an-invocation
  invocation.one-event:
    level: must
    says: One message invokes an agent once.
    source: guides/group-conversations#receive-an-invocation
    explains: [group.invocations-only]
  invocation.groups-only:
    level: must
    says: A direct conversation has no invocations, even when the same person and agent share a group.
    source: reference/events#messagereceived
  invocation.by-reply:
    level: must
    says: Replying to an agent's message invokes that agent and no other.
    source: guides/sending-messages#replying-to-a-message-or-a-part
    2026-08-22:
      says: Replying to an agent's active message invokes that agent and no other.
      source: guides/group-conversations#reply-to-an-invocation
  invocation.per-agent:
    level: must
    says: A message that picks several agents gives each an invocation of its own.
    source: api-reference/openapi.yaml#sendMessage
    2026-08-22: { source: api-reference/openapi.yaml#InvocationId }
  invocation.several-pending:
    level: must
    says: An agent can hold several invocations at once, and answer them in any order.
    source: guides/group-conversations#reply-to-an-invocation
  invocation.streamed-reply:
    level: must
    says: A streamed reply with the invocation id in its query is accepted, and the group sees it.
    source: guides/group-conversations#reply-to-an-invocation
  invocation.single-use:
    level: must
    says: An invocation admits one reply.
    source: guides/group-conversations#invocation-errors
    2026-08-22:
      says: An invocation admits one send, however many messages that makes.
      source: guides/group-conversations#reply-to-an-invocation
    explains: [invocation.overlap, limit.claim-is-not-a-lifetime, group.typing-needs-invocation]
  invocation.retry:
    level: must
    says: Repeating a reply under its key returns the first message, although the invocation is spent.
    source: guides/group-conversations#invocation-errors
    2026-08-22:
      says: Repeating a reply under its key returns the messages that it made, although the invocation is spent.
      source: guides/group-conversations#reply-to-an-invocation
    explains: [invocation.overlapping-retry, invocation.key-conflict]
  invocation.key-required:
    level: must
    says: A reply to a group without an Idempotency-Key gets 422.
    source: guides/sending-messages#idempotency
  invocation.key-conflict:
    level: must
    says: A different reply under a used key gets 409 idempotency_conflict.
    source: guides/sending-messages#idempotency
  invocation.key-covers-query:
    level: should
    says: The same stream under a used key, but for another invocation, is a different request.
    source: guides/sending-messages#idempotency

define:
  - &dinner { people: [alice, bob], agents: [bot], groups: { dinner: [alice, bob, bot] } }
  - &two-agents { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &with-chat
    people: [alice, bob]
    agents: [bot]
    groups: { dinner: [alice, bob, bot] }
    direct: { chat: [alice, bot] }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &only-that-reply { as: alice, do: agent-replies, with: { in: $dinner }, matches: [{ id: $reply.message_id }] }
  - &both-paths
    json: { how: send, first: answer-invocation, rule: invocation.reply }
    stream: { how: stream, first: stream-to-invocation, rule: invocation.streamed-reply }
  - &spent
    status: 403
    body: { error: { code: forbidden, message: "invocation is invalid, completed, or belongs to another agent" } }
  - &conflict { status: 409, body: { error: { code: idempotency_conflict } } }

cases:
  - id: anyone-in-the-group-can-invoke
    covers: [invocation.delivered]
    given: { people: [alice, bob, carol], agents: [bot, rival], groups: { dinner: [alice, bob, bot] } }
    steps:
      - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }
      - { as: alice, do: add-agent, with: { agent: $rival, in: $dinner } }
      - { each: [$alice, $bob, $carol], steps: [{ as: $item, do: invoke, with: { agent: $bot, in: $dinner } }] }
      - { as: carol, do: invoke, with: { agent: $rival, in: $dinner } }

  - id: event-carries-the-message
    covers: [invocation.payload]
    given: *dinner
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hello } }
      - { as: bob, do: invoke, with: { agent: $bot, in: $dinner, text: "Café at \"7\"? 🍜" }, save: asked }
      - { as: bob, do: transcript, with: { in: $dinner }, where: { id: $asked.data.message.id }, save: stored }
      - value: $asked
        matches:
          agent_id: $bot.id
          created_at: { $after: { time: $stored.0.created_at, within: 60 } }
          data:
            message: &message
              sequence: $stored.0.sequence
              sender: { kind: user, id: $bob.id }
              parts: [{ part_index: 0, type: text, text: "Café at \"7\"? 🍜" }]
              fallback_text: "Café at \"7\"? 🍜"
              reply_to: { $not: { $type: object } }
              invoked_agents: { $any_of: [{ $absent: true }, [$bot.id]] }
              status: { $any_of: [sent, delivered, read, completed] }
              created_at: { $after: { time: $stored.0.created_at } }
        # A text part need not have its index.
        2026-08-22:
          matches:
            agent_id: $bot.id
            created_at: { $after: { time: $stored.0.created_at, within: 60 } }
            data:
              message:
                <<: *message
                parts: [{ part_index: { $any_of: [{ $absent: true }, 0] }, type: text, text: "Café at \"7\"? 🍜" }]

  - id: one-message-is-one-invocation
    covers: [invocation.one-event]
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      # Picking the agent and replying to it are two reasons for the same invocation.
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Why, invoke: [$bot.id], reply_to: $reply.message_id }
        save: sent
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        covers: invocation.delivered
      - as: bot
        no_event: message.received
        where: { data: { message: { id: { $any_of: [$asked.data.message.id, $sent.message_id] } } } }

  - id: direct-conversation-needs-no-invocation
    covers: [invocation.groups-only]
    given: *with-chat
    steps:
      - *ask
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hello }, save: sent }
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        matches: { data: { message: { conversation_id: $chat.id, sender: { kind: user, id: $alice.id } } } }
        save: direct
        covers: events.direct-message
      - { value: $direct.data, matches: { invocation_id: { $absent: true } } }
      - { as: bot, do: send, with: { conversation_id: $chat.id } }
      - { as: bot, do: stream, with: { conversation_id: $chat.id } }
      - { as: bot, do: send, with: { to: $asked } }

  - id: direct-message-does-not-spend-an-invocation
    covers: [invocation.groups-only]
    given: *with-chat
    steps:
      - *ask
      - { as: bot, do: send, with: { to: $asked, conversation_id: $chat.id }, expect: { status: [202, 403, 422] } }
      - { as: bot, do: send, with: { to: $asked }, save: reply }
      - *only-that-reply

  - id: reply-reaches-the-group
    rows: *both-paths
    covers: [$row.rule]
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: $row.how, with: { to: $asked, text: "Jeudi, à 16 h" }, save: reply }
      - value: $reply.message
        matches: &reply
          id: $reply.message_id
          conversation_id: $dinner.id
          sequence: { $gt: $asked.data.message.sequence, $equals: $reply.message.sequence }
          sender: { kind: agent, id: $bot.id }
          parts: [{ part_index: 0, type: text, text: "Jeudi, à 16 h" }]
          fallback_text: "Jeudi, à 16 h"
          status: { $any_of: [sent, delivered, read, completed] }
          created_at: { $after: { time: $reply.message.created_at } }
        # A text part need not have its index.
        2026-08-22:
          matches: &reply-with-optional-index
            id: $reply.message_id
            conversation_id: $dinner.id
            sequence: { $gt: $asked.data.message.sequence, $equals: $reply.message.sequence }
            sender: { kind: agent, id: $bot.id }
            parts: [{ part_index: { $any_of: [{ $absent: true }, 0] }, type: text, text: "Jeudi, à 16 h" }]
            fallback_text: "Jeudi, à 16 h"
            status: { $any_of: [sent, delivered, read, completed] }
            created_at: { $after: { time: $reply.message.created_at } }
      - as: alice
        do: agent-replies
        with: { in: $dinner }
        matches: [*reply]
        2026-08-22: { matches: [*reply-with-optional-index] }
      - as: bob
        do: agent-replies
        with: { in: $dinner }
        matches: [*reply]
        2026-08-22: { matches: [*reply-with-optional-index] }
      - as: bot
        do: history
        with: { in: $dinner }
        matches: { $contains: *reply }
        2026-08-22: { matches: { $contains: *reply-with-optional-index } }
        covers: boundary.history

  - id: reply-can-target-the-invoking-message
    rows: *both-paths
    covers: [$row.rule]
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: $row.how
        with: { to: $asked, reply_to: $asked.data.message.id }
        matches: { message: { reply_to: { message_id: $asked.data.message.id } } }
      - as: bob
        do: agent-replies
        with: { in: $dinner }
        matches: [{ reply_to: { message_id: $asked.data.message.id } }]

  - id: reply-can-have-several-parts
    covers: [invocation.reply]
    2026-08-22: { covers: [invocation.split-reply] }
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with:
          to: $asked
          parts:
            - { type: text, text: Try this one }
            - { type: link_preview, url: "https://example.com/menu" }
            - { type: data, data: { seats: 4 } }
      - as: bob
        do: agent-replies
        with: { in: $dinner }
        matches:
          - parts:
              - { type: text, text: Try this one }
              - { type: link_preview, url: "https://example.com/menu" }
              - { type: data, data: { seats: 4 } }
        2026-08-22:
          matches:
            - { parts: [{ type: data, data: { seats: 4 } }] }
            - { parts: [{ type: link_preview, url: "https://example.com/menu" }] }
            - { parts: [{ type: text, text: Try this one }] }

  - id: replying-to-an-agent-invokes-only-it
    covers: [invocation.by-reply]
    rows: *both-paths
    given: *two-agents
    steps:
      - { as: alice, do: invoke-both, with: { first: $rival, second: $bot, in: $dinner }, save: both }
      - { as: bot, do: $row.first, with: { to: $both.1 }, save: reply }
      - { as: rival, do: answer-invocation, with: { to: $both.0 } }
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Why, reply_to: $reply.message_id }
        save: sent
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        matches:
          data:
            invocation_id: { $type: string, $not: $both.1.data.invocation_id }
            message: { sender: { id: $bob.id }, reply_to: { message_id: $reply.message_id } }
        save: again
      - { as: rival, no_event: message.received, where: { data: { message: { id: $sent.message_id } } } }
      - { as: bot, do: history, with: { in: $dinner }, matches: { $contains: { id: $sent.message_id } } }
      - { as: bot, do: $row.how, with: { to: $again } }

  - id: replying-to-one-agent-and-picking-another-invokes-both
    covers: [invocation.by-reply]
    given: *two-agents
    steps:
      - *ask
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Agreed, invoke: [$rival.id], reply_to: $reply.message_id }
        save: sent
      - as: rival
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        covers: invocation.delivered
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        matches: { data: { invocation_id: { $type: string } } }

  - id: one-message-invokes-two-agents
    covers: [invocation.per-agent]
    rows: *both-paths
    given: *two-agents
    steps:
      - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
      - { value: $both.1.data.invocation_id, matches: { $not: $both.0.data.invocation_id } }
      - { value: $both.1.event_id, matches: { $not: $both.0.event_id }, covers: group.event-ids }
      # Two backends may well derive the same key.
      - { as: bot, do: $row.first, with: { to: $both.0, key: "reply-${both.0.data.message.id}" } }
      - { as: rival, do: $row.how, with: { to: $both.1, key: "reply-${both.0.data.message.id}" } }
      - as: alice
        do: agent-replies
        with: { in: $dinner }
        matches: [{ sender: { id: $rival.id } }, { sender: { id: $bot.id } }]
      - { as: rival, do: history, with: { in: $dinner }, matches: { $contains: { id: $both.1.data.message.id } } }

  - id: pending-invocations-are-answered-in-any-order
    covers: [invocation.several-pending]
    rows: *both-paths
    given: *dinner
    steps:
      - each: [$alice, $alice, $bob]
        steps: [{ as: $item, do: invoke, with: { agent: $bot, in: $dinner } }]
        save: asked
      - { as: bot, each: [$asked.1, $asked.2, $asked.0], steps: [{ do: $row.how, with: { to: $item } }] }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: { $length: 3 } }

  - id: second-reply-is-refused
    covers: [invocation.single-use]
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - { as: bot, do: send, with: { to: $asked, text: Or Friday }, expect: *spent }
      - *only-that-reply

  - id: spent-invocation-stays-spent
    covers: [invocation.single-use]
    rows:
      - { json-then: { first: answer-invocation }, stream-then: { first: stream-to-invocation } }
      - { json: { how: send }, stream: { how: stream } }
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: $row.first, with: { to: $asked }, save: reply }
      # Neither the same text under a new key nor a newer invocation brings it back.
      - { as: bot, do: $row.how, with: { to: $asked }, expect: *spent }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: again }
      - { as: bot, do: $row.how, with: { to: $asked, text: Or Friday }, expect: *spent }
      - *only-that-reply
      - { as: bot, do: $row.how, with: { to: $again }, covers: invocation.refusal-is-harmless }

  - id: retry-returns-the-first-reply
    covers: [invocation.retry]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: $row.first, with: { to: $asked, key: "reply-${asked.event_id}" }, save: reply }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: again }
      - as: bot
        do: $row.how
        with: { to: $asked, key: "reply-${asked.event_id}" }
        matches:
          message_id: $reply.message_id
          message: { id: $reply.message_id, sequence: $reply.message.sequence, parts: [{ text: Thursday works }] }
      - *only-that-reply
      - { as: bot, do: $row.how, with: { to: $again } }

  - id: used-key-with-other-text-conflicts
    covers: [invocation.key-conflict]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: $row.first, with: { to: $asked, key: "reply-${asked.event_id}" }, save: reply }
      - as: bot
        do: $row.how
        with: { to: $asked, key: "reply-${asked.event_id}", text: Or Friday }
        expect: *conflict
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [{ parts: [{ text: Thursday works }] }] }
      - as: bot
        do: $row.how
        with: { to: $asked, key: "reply-${asked.event_id}" }
        matches: { message_id: $reply.message_id }
        covers: invocation.retry

  - id: used-key-with-another-invocation-conflicts
    rows:
      json:
        rule: invocation.key-conflict
        how: send
        first: answer-invocation
        then: [{ as: bot, do: send, with: { to: $again }, covers: invocation.refusal-is-harmless }]
      # The two streams have the same body, and one page defines a conflict by the body alone.
      stream: { rule: invocation.key-covers-query, how: stream, first: stream-to-invocation }
    covers: [$row.rule]
    given: *dinner
    steps:
      - *ask
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: again }
      - { as: bot, do: $row.first, with: { to: $asked, key: "reply-${asked.event_id}" } }
      - as: bot
        do: $row.how
        with: { to: $again, key: "reply-${asked.event_id}" }
        expect: *conflict
        covers: $row.rule
      - $row.then
