requirements:
  history.messages:
    level: must
    says: History holds what both sides wrote in that conversation, as it was stored.
    source: guides/conversation-history
  history.replies:
    level: must
    says: An agent's reply to an invocation is stored, and is in its history.
    source: reference/data-and-permissions#conversation-access
  history.newest-first:
    level: must
    says: History comes newest first.
    source: api-reference/openapi.yaml#listConversationMessages
    explains: [history.before-sequence, history.limit, history.clamped, history.messages, boundary.history]
  history.projections:
    level: must
    says: In history, an untouched message has empty reactions and revisions, and no edited_at.
    source: guides/conversation-history
  history.limit:
    level: must
    says: A page holds the newest messages up to its limit, which is 50 by default and never above 100.
    source: guides/conversation-history#pagination
    explains: [history.clamped, boundary.history-pages]
  history.full-pages:
    level: should
    says: A page is as long as its limit allows.
    source: guides/conversation-history#pagination
  history.clamped:
    level: must
    says: A limit outside 1 to 100 is brought into that range, not refused.
    source: reference/limits#messages
  history.participants-only:
    level: must
    says: An agent cannot read the history of a conversation that it is not in.
    source: guides/conversation-history#notes
    explains: [boundary.members-only]
  history.forbidden:
    level: should
    says: An agent that is not a participant gets 403 for history.
    source: guides/conversation-history#notes
  history.own-invocations:
    since: 2026-08-22
    level: must
    says: In a group, history is every message of the sends that invoked the agent and of its replies, and no other.
    source: guides/conversation-history#in-a-group-history-is-your-invocations
  history.never-invoked:
    since: 2026-08-22
    level: must
    says: An agent that has never been invoked in its group gets 200 and an empty history.
    source: guides/conversation-history#in-a-group-history-is-your-invocations

actions:
  # As an agent: one page, where `full-history` reads them all. The result is the response.
  one-history-page:
    params: [in]
    optional: { limit: null, before: null }
    steps:
      - request: GET /v1/conversations/${in.id}/messages
        query: { limit: $limit, before_sequence: $before }
        expect: { status: 200 }

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &zero-if-given { $any_of: [0, { $absent: true }] }
  - &hidden { status: [403, 404], body: { error: { code: { $any_of: [forbidden, not_found] } } } }

cases:
  - id: one-page-comes-newest-first
    covers: [history.newest-first]
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: older }
      - { as: alice, do: person-says, with: { in: $chat }, save: newer }
      - { as: bot, do: one-history-page, with: { in: $chat }, save: page }
      - { value: $page.messages, where: { sender: { kind: user } }, matches: [{ id: $newer.id }, { id: $older.id }] }

  - id: history-holds-both-sides
    covers: [history.messages]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], aside: [bob, bot] } }
    steps:
      - { as: alice, do: person-says, with: { in: $chat, text: Where }, save: asked }
      - { as: bob, do: person-says, with: { in: $aside } }
      - as: bot
        do: agent-says
        with:
          in: $chat
          parts: [{ type: text, text: Here }, { type: link_preview, url: "https://example.com/map" }]
          reply_to: $asked.id
        save: answer
        2026-08-22: { with: { in: $chat, text: Here, reply_to: $asked.id } }
      - { as: bot, do: history, with: { in: $chat }, matches: { $length: 2 }, save: history }
      - { value: $history.*.id, matches: [$answer.id, $asked.id], covers: history.newest-first }
      - value: $history
        matches:
          - &answer
            conversation_id: $chat.id
            sequence: $answer.sequence
            sender: { kind: agent, id: $bot.id }
            parts:
              - { part_index: 0, type: text, text: Here }
              - { part_index: 1, type: link_preview, url: "https://example.com/map" }
            reply_to: { message_id: $asked.id }
            fallback_text: Here
            status: { $any_of: [sent, delivered] }
            created_at: { $after: { time: $answer.created_at } }
          - &question
            conversation_id: $chat.id
            sequence: $asked.sequence
            sender: { kind: user, id: $alice.id }
            parts: [{ part_index: 0, type: text, text: Where }]
            reply_to: { $not: { $type: object } }
            fallback_text: Where
            created_at: { $after: { time: $asked.created_at } }
        2026-08-22:
          matches:
            - { <<: *answer, parts: [{ part_index: *zero-if-given, type: text, text: Here }] }
            - { <<: *question, parts: [{ part_index: *zero-if-given, type: text, text: Where }] }
      - value: $history
        matches: { $each: { reactions: [], revisions: [], edited_at: { $absent: true } } }
        covers: history.projections

  - id: group-history-holds-the-reply
    covers: [history.replies]
    also_in: groups
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply, covers: history.replies }
      - as: bot
        do: history
        with: { in: $dinner }
        matches: { $contains: { id: $reply.message.id } }
        save: history
      - { value: $history, matches: { $each: { reactions: [], revisions: [] } }, covers: history.projections }
      - value: $history
        where: { id: $asked.data.message.id }
        matches: [{ invoked_agents: { $any_of: [{ $absent: true }, [$bot.id]] } }]
        covers: history.messages

  - id: group-history-is-empty-until-invoked
    since: 2026-08-22
    covers: [history.never-invoked]
    also_in: groups
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - { as: bot, do: one-history-page, with: { in: $dinner }, matches: { messages: [] } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hello } }
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner }, save: asked }
      - { as: rival, do: answer-invocation, with: { to: $asked } }
      - { as: bot, do: one-history-page, with: { in: $dinner }, matches: { messages: [] } }

  # A target may tie only the first or the last message of a send to its invocation.
  - id: group-history-holds-whole-sends
    since: 2026-08-22
    rows: { one-page: { limit: 100 }, pages-that-cut-a-send: { limit: 2 } }
    covers: [history.own-invocations]
    also_in: groups
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - as: alice
        do: message.send
        with:
          conversation_id: $dinner.id
          parts: [{ type: text, text: When }, { type: text, text: Where }, { type: text, text: Who }]
          invoke: [$bot.id, $rival.id]
      - { as: bot, event: message.received, save: asked, covers: invocation.delivered }
      - { as: rival, event: message.received, save: also_asked, covers: invocation.delivered }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us } }
      - as: bot
        do: send
        with: { to: $asked, parts: [{ type: text, text: Noon }, { type: text, text: Here }, { type: text, text: All }] }
        covers: history.replies
      - as: rival
        do: send
        with: { to: $also_asked, parts: [{ type: text, text: Dusk }, { type: text, text: There }] }
        covers: history.replies
      - { as: bot, do: full-history, with: { in: $dinner, limit: $row.limit }, save: its }
      - { value: $its.*.fallback_text, matches: [All, Here, Noon, Who, Where, When] }
      - { as: rival, do: full-history, with: { in: $dinner, limit: $row.limit }, save: theirs }
      - { value: $theirs.*.fallback_text, matches: [There, Dusk, Who, Where, When] }

  - id: paging-back-yields-each-message-once
    rows: { by-one: { limit: 1 }, by-two: { limit: 2 }, all-at-once: { limit: 100 } }
    covers: [history.before-sequence]
    given: *world
    steps:
      - { repeat: 5, steps: [{ as: bot, do: agent-says, with: { in: $chat } }], save: its }
      - as: bot
        do: one-history-page
        with: { in: $chat, limit: $row.limit }
        matches: { messages: { $length: { $lte: $row.limit }, $contains: { id: $its.4.id } } }
        covers: history.limit
      - { as: bot, do: history, with: { in: $chat, limit: $row.limit }, matches: { $length: 5 }, save: all }
      - value: $all.*.id
        matches: [$its.4.id, $its.3.id, $its.2.id, $its.1.id, $its.0.id]
        covers: history.newest-first

  - id: before-sequence-is-exclusive
    covers: [history.before-sequence]
    given: *world
    steps:
      - { repeat: 5, steps: [{ as: bot, do: agent-says, with: { in: $chat } }], save: its }
      - as: bot
        do: one-history-page
        with: { in: $chat, before: $its.3.sequence }
        matches: { messages: { $each: { sequence: { $lt: $its.3.sequence } }, $contains: { id: $its.2.id } } }
      - { as: bot, do: one-history-page, with: { in: $chat, before: 1 }, matches: { messages: [] } }
      - as: bot
        do: one-history-page
        with: { in: $chat, before: 0 }
        expect: { status: [200, 422], body: { messages: { $not: { $contains: {} } } } }
      - as: bot
        do: one-history-page
        with: { in: $chat, before: 1000 }
        matches: { messages: { $contains: { id: $its.4.id } } }

  # Eight people write 104 messages without meeting a rate limit.
  - id: page-holds-50-by-default-and-100-at-most
    covers: [history.limit]
    also_in: groups
    given: { people: [alice], crowds: { guests: 8 }, agents: [bot], groups: { dinner: [alice, guests, bot] } }
    steps:
      - { value: [], save: newest_first }
      - each: $guests
        steps:
          - as: $item
            repeat: 13
            steps:
              - { do: message.send, with: { conversation_id: $dinner.id, text: Hi, invoke: [$bot.id] }, save: sent }
              - { value: { $concat: [[{ id: $sent.message_id }], $newest_first] }, save: newest_first }
      - as: bot
        steps:
          - { do: one-history-page, with: { in: $dinner }, save: usual }
          - { value: $usual.messages, matches: { $length: { $lte: 50 } } }
          - { do: one-history-page, with: { in: $dinner, limit: 50 }, save: fifty }
          - { value: $usual.messages.*.id, matches: $fifty.messages.*.id }
          - { do: one-history-page, with: { in: $dinner, limit: 100 }, save: most }
          # A target that fills a page of 50 and not one of 100 has too low a ceiling.
          - value: [$fifty.messages, $most.messages]
            matches: { $not: [{ $length: 50 }, { $length: { $not: 100 } }] }
          - covers: history.clamped
            each:
              - { limit: 101, like: $most.messages.*.id }
              - { limit: 1000, like: $most.messages.*.id }
              - { limit: 0, like: [$most.messages.0.id] }
              - { limit: -1, like: [$most.messages.0.id] }
            steps:
              - { do: one-history-page, with: { in: $dinner, limit: $item.limit }, save: clamped }
              - { value: $clamped.messages.*.id, matches: $item.like }
          - { do: history, with: { in: $dinner }, matches: { $length: 104 }, covers: history.before-sequence }
          - { do: history, with: { in: $dinner, limit: 100 }, save: all, covers: history.before-sequence }
          - { value: $all.*.id, matches: $newest_first.*.id, covers: history.newest-first }
      - value: [$usual.messages, $most.messages]
        matches: [{ $length: 50 }, { $length: 100 }]
        covers: history.full-pages

  - id: limit-out-of-range-is-clamped
    covers: [history.clamped]
    rows: { zero: { limit: 0, like: 1 }, negative: { limit: -1, like: 1 }, too-high: { limit: 101, like: 100 } }
    given: *world
    steps:
      - { repeat: 2, steps: [{ as: bot, do: agent-says, with: { in: $chat } }] }
      - { as: bot, do: one-history-page, with: { in: $chat, limit: $row.like }, save: bound, covers: history.limit }
      - { as: bot, do: one-history-page, with: { in: $chat, limit: $row.limit }, save: clamped }
      - { value: $clamped.messages.*.id, matches: $bound.messages.*.id }

  - id: outsider-cannot-read-history
    covers: [history.participants-only]
    also_in: groups
    given:
      people: [alice]
      agents: [bot, rival]
      direct: { chat: [alice, bot], aside: [alice, rival] }
      groups: { dinner: [alice, bot] }
    steps:
      - { as: alice, do: person-says, with: { in: $chat } }
      - each: [$chat, $dinner, { id: cnv_01k1m4q9vn2r7t9b4c6qdh8xwy }]
        steps: [{ as: rival, do: one-history-page, with: { in: $item }, expect: *hidden }]
      - { as: rival, do: one-history-page, with: { in: $chat }, expect: { status: 403 }, covers: history.forbidden }

  - id: removed-agent-cannot-read-history
    covers: [history.participants-only]
    also_in: groups
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bot, do: one-history-page, with: { in: $dinner }, expect: *hidden }
