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
  - &one { type: text, text: About dinner }
  - &two { type: data, data: { seats: 4 } }
  - &three { type: text, text: "When are we free?" }
  - &to-bot { type: text, text: "bot, any ideas?", mentions: [{ start: 0, length: 3, participant_id: $bot.id }] }
  - &to-rival { type: text, text: "rival, and you?", mentions: [{ start: 0, length: 5, participant_id: $rival.id }] }
  - &say { as: bob, do: say-batch-in-group, save: batch }
  - &pick { <<: *say, with: { in: $dinner, parts: [*one, *two, *three], invoke: [$bot.id] } }
  - &invoked { as: bot, do: invoked-by-batch, with: { batch: $batch }, save: asked }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: earlier }
  - &answer { as: bot, do: answer-invocation, with: { to: $earlier }, save: reply }
  - &history { as: bot, do: history, with: { in: $dinner } }
  - &hears-no-more { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
  - &none { $any_of: [{ $absent: true }, []] }
  - &follower { reply_to: { $not: { $type: object } }, invoked_agents: *none }

cases:
  - id: whole-send-shares-one-invocation
    since: 2026-08-22
    covers: [invocation.shared-by-batch]
    rows:
      pick: { first: *one, last: *three, invoke: [$bot.id] }
      reply: { first: *one, last: *three, before: [*ask, *answer], reply_to: $reply.message_id }
      mention-first: { first: *to-bot, last: *three }
      mention-last: { first: *one, last: *to-bot }
      mention-in-both: { first: *to-bot, last: *to-bot }
      pick-and-mention: { first: *one, last: *to-bot, invoke: [$bot.id] }
    given: *dinner
    steps:
      - $row.before
      - <<: *say
        with: { in: $dinner, parts: [$row.first, *two, $row.last], invoke: $row.invoke, reply_to: $row.reply_to }
      - value: $batch
        matches: &in-order [{ parts: [$row.last] }, { parts: [*two] }, { parts: [$row.first] }]
        covers: group.split-send
      - *invoked
      - { value: $asked.*.data.message, matches: *in-order, covers: invocation.payload }
      - { value: $asked.*.data.message.sequence, matches: $batch.*.sequence, covers: invocation.payload }
      - value: $asked.*.data.message
        matches: [*follower, *follower, { invoked_agents: { $any_of: [*none, [$bot.id]] } }]
        covers: invocation.batch-head
      - { <<: *history, where: { sender: { id: $bob.id } }, matches: *in-order, covers: invocation.batch-scope }
      - { as: bot, do: send, with: { to: $asked.0 }, covers: invocation.reply }
      - as: bot
        each: $asked
        steps: [{ do: send, with: { to: $item, text: Or Friday }, expect: { status: 403 } }]
        covers: invocation.single-use
      - { <<: *hears-no-more, as: rival, covers: boundary.batches }
      - { <<: *history, as: rival, matches: [], covers: boundary.batches }

  - id: first-message-speaks-for-the-send
    since: 2026-08-22
    covers: [invocation.batch-head]
    given: *dinner
    steps:
      - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
      - <<: *say
        with: { in: $dinner, parts: [*one, *three], invoke: [$bot.id, $rival.id], reply_to: $both.0.data.message.id }
      - *invoked
      - { <<: *history, where: { sender: { id: $bob.id } }, save: read }
      - each: [$asked.*.data.message, $read, $batch]
        steps:
          - value: $item
            matches:
              - *follower
              - reply_to: { message_id: $both.0.data.message.id }
                invoked_agents: { $any_of: [{ $absent: true }, &picked { $unordered: [$bot.id, $rival.id] }] }
      - { value: $asked.1.data.message, matches: { invoked_agents: *picked }, covers: invocation.batch-names-agents }

  # A mention counts as a pick, and a pick is of the whole send.
  - id: each-agent-gets-the-whole-send
    since: 2026-08-22
    covers: [invocation.shared-by-batch]
    rows:
      picks: { parts: [*one, *three], invoke: [$bot.id, $rival.id] }
      a-mention-each: { parts: [*to-bot, *to-rival] }
      pick-and-mention: { parts: [*one, *to-rival], invoke: [$bot.id] }
    given: *dinner
    steps:
      - { <<: *say, with: { in: $dinner, parts: $row.parts, invoke: $row.invoke } }
      - *invoked
      - { <<: *invoked, as: rival, save: theirs }
      - covers: invocation.per-agent
        steps:
          - { value: $theirs.0.data.invocation_id, matches: { $not: $asked.0.data.invocation_id } }
          - { as: bot, do: send, with: { to: $asked.0 } }
          - { as: rival, do: send, with: { to: $theirs.1 }, save: reply }
      - <<: *history
        as: rival
        matches: [{ id: $reply.message_id }, { id: $batch.0.id }, { id: $batch.1.id }]
        covers: invocation.batch-scope

  - id: next-send-is-another-invocation
    since: 2026-08-22
    covers: [invocation.several-pending]
    given: *dinner
    steps:
      - { repeat: 2, steps: [*pick, *invoked], save: sends }
      - { value: $sends.1.0.data.invocation_id, matches: { $not: $sends.0.0.data.invocation_id } }
      - { as: bot, each: [$sends.1.0, $sends.0.0], steps: [{ do: send, with: { to: $item } }] }

  - id: direct-send-splits-with-no-invocation
    since: 2026-08-22
    covers: [invocation.groups-only]
    given: { <<: *dinner, direct: { chat: [bob, bot] } }
    steps:
      - { <<: *say, with: { in: $chat, parts: [*one, *to-bot] } }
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
      - *pick
      - *invoked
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
      - *pick
      - *invoked
      - { as: bot, do: agent-reads, with: { in: $dinner, id: $batch.0.id }, covers: invocation.batch-scope }

  - id: later-message-can-be-reacted-to
    since: 2026-08-22
    covers: [invocation.batch-scope]
    needs: reactions
    given: *dinner
    steps:
      - *pick
      - *invoked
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
      - pick: { first: *one, invoke: [$bot.id] }
        mention: { first: *to-bot }
    given: *dinner
    steps:
      - { <<: *say, with: { in: $dinner, parts: [$row.first, *three], invoke: $row.invoke } }
      - *invoked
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
      - { <<: *say, with: { in: $dinner, parts: [&gossip { type: text, text: $gossip }, *gossip] }, save: before }
      - *pick
      - { <<: *say, with: { in: $dinner, parts: [*gossip, *gossip] }, save: after }
      - { <<: *say, with: { in: $dinner, parts: [*gossip, *to-rival, *gossip] }, save: theirs }
      - *invoked
      - *hears-no-more
      - { <<: *history, matches: { $each: { id: { $any_of: $batch.*.id } } } }
      # A page may end inside a send.
      - { <<: *history, with: { in: $dinner, limit: 2 }, save: read, covers: boundary.history-pages }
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
    given: { <<: *dinner, people: [alice, bob, carol], groups: { dinner: [alice, bob, carol, bot] } }
    steps:
      - { canary: gossip, hidden_from: [bot], covers: boundary.batches }
      - repeat: 4
        steps:
          - { value: { type: text, text: "Round ${index}" }, save: part }
          - race:
              - &racer
                as: alice
                do: message.send
                with: { conversation_id: $dinner.id, parts: [$part, $part], invoke: [$bot.id] }
              - { <<: *racer, as: bob }
              - { as: carol, do: message.send, with: { conversation_id: $dinner.id, parts: [*gossip, *gossip] } }
          - each: [$alice, $alice, $bob, $bob]
            steps:
              - as: bot
                event: message.received
                where: { data: { message: { sender: { id: $item.id }, parts: [$part] } } }
                covers: invocation.shared-by-batch
            save: events
          - { value: $events.*.data.invocation_id, save: ids }
          - { value: $ids, matches: [$ids.0, $ids.0, { $not: $ids.0 }, $ids.2] }
      - { <<: *history, matches: { $length: 16 }, covers: invocation.batch-scope }
