# A person's send that makes several messages, and the one invocation that they share.

requirements:
  group.split-send:
    since: 2026-08-22
    level: must
    says: A person's send to a group makes a message of each text or data part, in order.
    source: concepts#messages-and-ordered-parts
    explains: [invocation.shared-by-batch, invocation.batch-*, boundary.batches]
  invocation.batch-head:
    since: 2026-08-22
    level: must
    says: Of a send that invokes, the first message has the reply_to, and no later one has that or invoked_agents.
    source: api-reference/openapi.yaml#MessageEventData
  invocation.batch-names-agents:
    since: 2026-08-22
    level: should
    says: The first message of a send lists the agents that were picked in invoked_agents.
    source: api-reference/openapi.yaml#MessageEventData
  invocation.batch-scope:
    since: 2026-08-22
    level: must
    says: Every message of a send that invoked an agent is in its scope, to read, to answer and to hear of changes.
    source: guides/conversation-history#in-a-group-history-is-your-invocations
  invocation.batch-race:
    since: 2026-08-22
    level: must
    says: Sends that invoke an agent at the same time each keep an invocation of their own.
    source: reference/events#messagereceived
  boundary.batches:
    since: 2026-08-22
    level: must
    says: No message of a split send reaches an agent that the send did not invoke, whatever was sent next to it.
    source: guides/conversation-history#in-a-group-history-is-your-invocations

actions:
  # As a person: send parts that each make a message. The result is those messages, newest first.
  say-batch-in-group:
    since: 2026-08-22
    covers: group.split-send
    params: [in, parts]
    optional: { invoke: null, reply_to: null }
    steps:
      - do: message.send
        with: { conversation_id: $in.id, parts: $parts, invoke: $invoke, reply_to: $reply_to }
        save: sent
      - { do: transcript, with: { in: $in }, save: seen }
      - { value: $seen, where: { id: $sent.message_id }, matches: { $length: 1 }, save: first }
      - { value: $seen, where: { sequence: { $gte: $first.0.sequence } }, save: batch }
      - { each: $parts, steps: [{ value: { parts: [$item] } }], save: wanted }
      - { value: $batch, matches: { $unordered: $wanted } }

  # As an agent: the event of each of these messages, in their order, all under one invocation.
  invoked-by-batch:
    since: 2026-08-22
    covers: invocation.shared-by-batch
    params: [batch]
    steps:
      - { each: $batch, steps: [{ do: invoked-by, with: { id: $item.id } }], save: events }
      - { value: $events, matches: { $each: { data: { invocation_id: $events.0.data.invocation_id } } } }

define:
  - &dinner { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &text-mentioning-bot
    type: text
    text: "bot, any ideas?"
    mentions: [{ start: 0, length: 3, participant_id: $bot.id }]
  - &text-mentioning-rival
    type: text
    text: "rival, and you?"
    mentions: [{ start: 0, length: 5, participant_id: $rival.id }]
  - &bob-picks-bot-in-three-parts
    as: bob
    do: say-batch-in-group
    with:
      in: $dinner
      parts:
        - { type: text, text: About dinner }
        - { type: data, data: { seats: 4 } }
        - { type: text, text: "When are we free?" }
      invoke: [$bot.id]
    save: batch
  - &bot-is-invoked { as: bot, do: invoked-by-batch, with: { batch: $batch }, save: asked }

cases:
  - id: whole-send-shares-one-invocation
    since: 2026-08-22
    covers: [invocation.shared-by-batch]
    rows:
      pick:
        first: { type: text, text: About dinner }
        last: { type: text, text: "When are we free?" }
        invoke: [$bot.id]
      reply:
        first: { type: text, text: About dinner }
        last: { type: text, text: "When are we free?" }
        before:
          - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: earlier }
          - { as: bot, do: answer-invocation, with: { to: $earlier }, save: reply }
        reply_to: $reply.message_id
      mention-first: { first: *text-mentioning-bot, last: { type: text, text: "When are we free?" } }
      mention-last: { first: { type: text, text: About dinner }, last: *text-mentioning-bot }
      mention-in-both: { first: *text-mentioning-bot, last: *text-mentioning-bot }
      pick-and-mention: { first: { type: text, text: About dinner }, last: *text-mentioning-bot, invoke: [$bot.id] }
    given: *dinner
    steps:
      - $row.before
      - as: bob
        do: say-batch-in-group
        with:
          in: $dinner
          parts: [$row.first, { type: data, data: { seats: 4 } }, $row.last]
          invoke: $row.invoke
          reply_to: $row.reply_to
        save: batch
      - value: $batch
        matches: &in-order
          - { parts: [$row.last] }
          - { parts: [{ type: data, data: { seats: 4 } }] }
          - { parts: [$row.first] }
        covers: group.split-send
      - *bot-is-invoked
      - { value: $asked.*.data.message, matches: *in-order, covers: invocation.payload }
      - { value: $asked.*.data.message.sequence, matches: $batch.*.sequence, covers: invocation.payload }
      - value: $asked.*.data.message
        matches:
          - { reply_to: { $not: { $type: object } }, invoked_agents: { $any_of: [{ $absent: true }, []] } }
          - { reply_to: { $not: { $type: object } }, invoked_agents: { $any_of: [{ $absent: true }, []] } }
          - { invoked_agents: { $any_of: [{ $any_of: [{ $absent: true }, []] }, [$bot.id]] } }
        covers: invocation.batch-head
      - as: bot
        do: history
        with: { in: $dinner }
        where: { sender: { id: $bob.id } }
        matches: *in-order
        covers: invocation.batch-scope
      - { as: bot, do: send, with: { to: $asked.0 }, covers: invocation.reply }
      - as: bot
        each: $asked
        steps: [{ do: send, with: { to: $item, text: Or Friday }, expect: { status: 403 } }]
        covers: invocation.single-use
      - { as: rival, no_event: message.received, where: { $mentions: $dinner.id }, covers: boundary.batches }
      - { as: rival, do: history, with: { in: $dinner }, matches: [], covers: boundary.batches }

  - id: first-message-speaks-for-the-send
    since: 2026-08-22
    covers: [invocation.batch-head]
    given: *dinner
    steps:
      - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
      - as: bob
        do: say-batch-in-group
        with:
          in: $dinner
          parts: [{ type: text, text: About dinner }, { type: text, text: "When are we free?" }]
          invoke: [$bot.id, $rival.id]
          reply_to: $both.0.data.message.id
        save: batch
      - *bot-is-invoked
      - { as: bot, do: history, with: { in: $dinner }, where: { sender: { id: $bob.id } }, save: read }
      - each: [$asked.*.data.message, $read, $batch]
        steps:
          - value: $item
            matches:
              - { reply_to: { $not: { $type: object } }, invoked_agents: { $any_of: [{ $absent: true }, []] } }
              - reply_to: { message_id: $both.0.data.message.id }
                invoked_agents: { $any_of: [{ $absent: true }, { $unordered: [$bot.id, $rival.id] }] }
      - value: $asked.1.data.message
        matches: { invoked_agents: { $unordered: [$bot.id, $rival.id] } }
        covers: invocation.batch-names-agents

  # A mention counts as a pick, and a pick is of the whole send.
  - id: each-agent-gets-the-whole-send
    since: 2026-08-22
    covers: [invocation.shared-by-batch]
    rows:
      picks:
        parts: [{ type: text, text: About dinner }, { type: text, text: "When are we free?" }]
        invoke: [$bot.id, $rival.id]
      a-mention-each: { parts: [*text-mentioning-bot, *text-mentioning-rival] }
      pick-and-mention: { parts: [{ type: text, text: About dinner }, *text-mentioning-rival], invoke: [$bot.id] }
    given: *dinner
    steps:
      - { as: bob, do: say-batch-in-group, with: { in: $dinner, parts: $row.parts, invoke: $row.invoke }, save: batch }
      - *bot-is-invoked
      - { as: rival, do: invoked-by-batch, with: { batch: $batch }, save: theirs }
      - covers: invocation.per-agent
        steps:
          - { value: $theirs.0.data.invocation_id, matches: { $not: $asked.0.data.invocation_id } }
          - { as: bot, do: send, with: { to: $asked.0 } }
          - { as: rival, do: send, with: { to: $theirs.1 }, save: reply }
      - as: rival
        do: history
        with: { in: $dinner }
        matches: [{ id: $reply.message_id }, { id: $batch.0.id }, { id: $batch.1.id }]
        covers: invocation.batch-scope

  - id: next-send-is-another-invocation
    since: 2026-08-22
    covers: [invocation.several-pending]
    given: *dinner
    steps:
      - { repeat: 2, steps: [*bob-picks-bot-in-three-parts, *bot-is-invoked], save: sends }
      - { value: $sends.1.0.data.invocation_id, matches: { $not: $sends.0.0.data.invocation_id } }
      - { as: bot, each: [$sends.1.0, $sends.0.0], steps: [{ do: send, with: { to: $item } }] }

  - id: direct-send-splits-with-no-invocation
    since: 2026-08-22
    covers: [invocation.groups-only]
    given:
      people: [alice, bob]
      agents: [bot, rival]
      groups: { dinner: [alice, bob, bot, rival] }
      direct: { chat: [bob, bot] }
    steps:
      - as: bob
        do: say-batch-in-group
        with: { in: $chat, parts: [{ type: text, text: About dinner }, *text-mentioning-bot] }
        save: batch
      - each: $batch
        steps:
          - as: bot
            event: message.received
            where: { data: { message: { id: $item.id } } }
            covers: events.direct-message
        matches: { $each: { data: { invocation_id: { $absent: true } } } }

  - id: any-message-of-the-send-can-be-answered
    since: 2026-08-22
    covers: [invocation.batch-scope]
    rows:
      - { json: { how: send }, stream: { how: stream } }
      - { first: { target: $batch.2.id }, last: { target: $batch.0.id } }
    given: *dinner
    steps:
      - *bob-picks-bot-in-three-parts
      - *bot-is-invoked
      - as: bot
        do: $row.how
        with: { to: $asked.1, reply_to: $row.target }
        matches: { messages: [{ reply_to: { message_id: $row.target } }] }

  - id: later-message-can-be-marked-read
    since: 2026-08-22
    covers: [invocation.batch-scope]
    needs: read-receipts
    given: *dinner
    steps:
      - *bob-picks-bot-in-three-parts
      - *bot-is-invoked
      - { as: bot, do: agent-reads, with: { in: $dinner, id: $batch.0.id }, covers: invocation.batch-scope }

  - id: later-message-can-be-reacted-to
    since: 2026-08-22
    covers: [invocation.batch-scope]
    needs: reactions
    given: *dinner
    steps:
      - *bob-picks-bot-in-three-parts
      - *bot-is-invoked
      - as: bot
        request: POST /v1/messages/${batch.0.id}/reactions
        json: { operation: add, type: emoji, emoji: 👍 }
        expect: { status: 200 }

  - id: change-to-a-later-message-reaches-its-agent
    since: 2026-08-22
    covers: [invocation.batch-scope]
    rows:
      - edit: { do: edit-message, event: message.edited }
        unsend: { do: unsend-message, event: message.unsent }
      - pick: { first: { type: text, text: About dinner }, invoke: [$bot.id] }
        mention: { first: *text-mentioning-bot }
    given: *dinner
    steps:
      - as: bob
        do: say-batch-in-group
        with: { in: $dinner, parts: [$row.first, { type: text, text: "When are we free?" }], invoke: $row.invoke }
        save: batch
      - *bot-is-invoked
      - { as: bob, do: $row.do, with: { id: $batch.0.id } }
      - { as: bot, event: $row.event, where: { $mentions: $batch.0.id } }
      - { as: rival, no_event: message.*, where: { $mentions: $dinner.id }, covers: boundary.batches }

  # One person says it all within a moment, so neither the sender nor the time tells the sends apart.
  - id: neighbouring-sends-stay-private
    since: 2026-08-22
    covers: [boundary.batches]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - as: bob
        do: say-batch-in-group
        with: { in: $dinner, parts: [{ type: text, text: $gossip }, { type: text, text: $gossip }] }
        save: before
      - *bob-picks-bot-in-three-parts
      - as: bob
        do: say-batch-in-group
        with: { in: $dinner, parts: [{ type: text, text: $gossip }, { type: text, text: $gossip }] }
        save: after
      - as: bob
        do: say-batch-in-group
        with:
          in: $dinner
          parts: [{ type: text, text: $gossip }, *text-mentioning-rival, { type: text, text: $gossip }]
        save: theirs
      - *bot-is-invoked
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: bot, do: history, with: { in: $dinner }, matches: { $each: { id: { $any_of: $batch.*.id } } } }
      # A page may end inside a send.
      - { as: bot, do: history, with: { in: $dinner, limit: 2 }, covers: boundary.history-pages, save: read }
      - { value: $read.*.id, matches: $batch.*.id, covers: boundary.history-pages }
      - as: bot
        each: [$before.0, $after.1, $theirs.0]
        steps:
          - do: send
            with: { to: $asked.0, reply_to: $item.id }
            expect: { status: 403, body: { error: { message: message is outside this agent's invocation scope } } }
        covers: invocation.scope

  # Their messages may be interleaved, so each is known by its text.
  - id: sends-at-the-same-time-stay-apart
    since: 2026-08-22
    covers: [invocation.batch-race]
    given: { people: [alice, bob, carol], agents: [bot, rival], groups: { dinner: [alice, bob, carol, bot] } }
    steps:
      - { canary: gossip, hidden_from: [bot], covers: boundary.batches }
      - repeat: 4
        steps:
          - { value: { type: text, text: "Round ${index}" }, save: part }
          - race:
              - as: alice
                do: message.send
                with: { conversation_id: $dinner.id, parts: [$part, $part], invoke: [$bot.id] }
              - as: bob
                do: message.send
                with: { conversation_id: $dinner.id, parts: [$part, $part], invoke: [$bot.id] }
              - as: carol
                do: message.send
                with:
                  conversation_id: $dinner.id
                  parts: [{ type: text, text: $gossip }, { type: text, text: $gossip }]
          - each: [$alice, $alice, $bob, $bob]
            steps:
              - as: bot
                event: message.received
                where: { data: { message: { sender: { id: $item.id }, parts: [$part] } } }
                covers: invocation.shared-by-batch
            save: events
          - { value: $events.*.data.invocation_id, save: ids }
          - { value: $ids, matches: [$ids.0, $ids.0, { $not: $ids.0 }, $ids.2] }
      - { as: bot, do: history, with: { in: $dinner }, matches: { $length: 16 }, covers: invocation.batch-scope }
