# Which mentions invoke an agent, and which do not. Mentions in a send of several parts are in split-invocations.yaml.

requirements:
  invocation.mention-ranges:
    since: 2026-08-22
    level: must
    says: A person's mentions are counted in UTF-16 code units, and reach the agent as they were sent.
    source: guides/sending-messages#mentions
  invocation.bad-mention:
    since: 2026-08-22
    level: must
    says: A send to a group is refused whole if a part has over 16 mentions, or unsorted, overlapping or overlong ones.
    source: guides/sending-messages#mentions
  boundary.mentions:
    since: 2026-08-22
    level: must
    says: A mention shows a send to the agents that it names and to no other, and opens up nothing around it.
    source: guides/conversation-history#in-a-group-history-is-your-invocations

define:
  - &dinner { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &text-mentioning-bot
    type: text
    text: "bot, when are we free?"
    mentions: [{ start: 0, length: 3, participant_id: $bot.id }]
  - &text-mentioning-rival
    type: text
    text: "rival, any ideas?"
    mentions: [{ start: 0, length: 5, participant_id: $rival.id }]
  - &bob-mentions-bot
    as: bob
    do: message.send
    with:
      conversation_id: $dinner.id
      parts:
        - { type: text, text: "bot, when are we free?", mentions: [{ start: 0, length: 3, participant_id: $bot.id }] }
    save: sent
  - &invoke-earlier { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: earlier }
  - &answer-earlier { as: bot, do: answer-invocation, with: { to: $earlier }, save: reply }
  - &remove-bot { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
  - &add-bot { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
  - &sixteen-mentions
    - { start: 0, length: 3, participant_id: $bot.id }
    - { start: 4, length: 3, participant_id: $bot.id }
    - { start: 8, length: 3, participant_id: $bot.id }
    - { start: 12, length: 3, participant_id: $bot.id }
    - { start: 16, length: 3, participant_id: $bot.id }
    - { start: 20, length: 3, participant_id: $bot.id }
    - { start: 24, length: 3, participant_id: $bot.id }
    - { start: 28, length: 3, participant_id: $bot.id }
    - { start: 32, length: 3, participant_id: $bot.id }
    - { start: 36, length: 3, participant_id: $bot.id }
    - { start: 40, length: 3, participant_id: $bot.id }
    - { start: 44, length: 3, participant_id: $bot.id }
    - { start: 48, length: 3, participant_id: $bot.id }
    - { start: 52, length: 3, participant_id: $bot.id }
    - { start: 56, length: 3, participant_id: $bot.id }
    - { start: 60, length: 3, participant_id: $bot.id }

cases:
  - id: mention-invokes-like-a-pick
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows: { json: { how: send }, stream: { how: stream } }
    given: *dinner
    steps:
      - *bob-mentions-bot
      - { as: bot, do: invoked-by, with: { id: $sent.message_id }, save: asked }
      - value: $asked.data.message
        matches:
          conversation_id: $dinner.id
          sender: { kind: user, id: $bob.id }
          invoked_agents: { $any_of: [{ $absent: true }, [], [$bot.id]] }
        covers: invocation.payload
      - { as: bot, do: $row.how, with: { to: $asked, reply_to: $sent.message_id }, save: reply }
      - as: bot
        do: $row.how
        with: { to: $asked, text: Or Friday }
        expect: { status: 403 }
        covers: invocation.single-use
      - as: bot
        do: history
        with: { in: $dinner }
        matches: [{ id: $reply.message_id }, { id: $sent.message_id }]
        covers: boundary.history

  - id: mention-invokes-an-agent-that-came-later
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows: { added: { first: [*add-bot] }, added-again: { first: [*add-bot, *remove-bot, *add-bot] } }
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, rival] } }
    steps:
      - $row.first
      - *bob-mentions-bot
      - { as: bot, do: invoked-by, with: { id: $sent.message_id }, save: asked }
      - { as: bot, do: send, with: { to: $asked } }

  - id: invocation-by-mention-ends-with-the-membership
    since: 2026-08-22
    covers: [invocation.ended-membership]
    given: *dinner
    steps:
      - *bob-mentions-bot
      - { as: bot, do: invoked-by, with: { id: $sent.message_id }, covers: invocation.by-mention, save: asked }
      - *remove-bot
      - *add-bot
      - as: bot
        do: send
        with: { to: $asked }
        expect: { status: 403, body: { error: { message: invocation belongs to an ended membership period } } }

  - id: several-reasons-make-one-invocation
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows:
      sixteen-mentions: { part: { type: text, text: { $repeat: ["bot ", 16] }, mentions: *sixteen-mentions } }
      and-a-pick: { part: *text-mentioning-bot, invoke: [$bot.id] }
      and-a-reply:
        part: *text-mentioning-bot
        first: [*invoke-earlier, *answer-earlier]
        reply_to: $reply.message_id
      and-both:
        part: *text-mentioning-bot
        first: [*invoke-earlier, *answer-earlier]
        invoke: [$bot.id]
        reply_to: $reply.message_id
    given: *dinner
    steps:
      - $row.first
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, parts: [$row.part], invoke: $row.invoke, reply_to: $row.reply_to }
        save: sent
      - { as: bot, do: invoked-by, with: { id: $sent.message_id }, save: asked }
      - { as: bot, do: send, with: { to: $asked } }
      - as: bot
        do: history
        with: { in: $dinner }
        where: { id: $sent.message_id }
        matches: { $length: 1 }
        covers: boundary.history

  - id: each-agent-gets-its-own-invocation
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows:
      both-mentioned:
        part:
          type: text
          text: alice, bot and rival
          mentions:
            - { start: 0, length: 5, participant_id: $alice.id }
            - { start: 7, length: 3, participant_id: $bot.id }
            - { start: 15, length: 5, participant_id: $rival.id }
      one-picked: { part: *text-mentioning-rival, invoke: [$bot.id] }
      one-replied-to:
        part: *text-mentioning-rival
        first: [*invoke-earlier, *answer-earlier]
        reply_to: $reply.message_id
    given: *dinner
    steps:
      - $row.first
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, parts: [$row.part], invoke: $row.invoke, reply_to: $row.reply_to }
        save: sent
      - { as: bot, do: invoked-by, with: { id: $sent.message_id }, save: asked }
      - { as: rival, do: invoked-by, with: { id: $sent.message_id }, save: theirs }
      - covers: invocation.per-agent
        steps:
          - { value: $theirs.data.invocation_id, matches: { $not: $asked.data.invocation_id } }
          - { as: bot, do: send, with: { to: $asked } }
          - { as: rival, do: send, with: { to: $theirs } }

  # The name ends the text, so counted in code points the range would overrun, and in bytes it would split a character.
  - id: offsets-are-utf-16
    since: 2026-08-22
    covers: [invocation.mention-ranges]
    given: *dinner
    steps:
      - as: bob
        do: message.send
        with:
          conversation_id: $dinner.id
          parts: &parts [{ type: text, text: "🎉🍜é語 bot", mentions: [{ start: 7, length: 3, participant_id: $bot.id }] }]
        save: sent
      - { as: bot, do: invoked-by, with: { id: $sent.message_id }, covers: invocation.by-mention, save: asked }
      - { value: $asked.data.message, matches: { parts: *parts } }
      - { as: bot, do: history, with: { in: $dinner }, matches: [{ parts: *parts }] }
      - { as: alice, do: transcript, with: { in: $dinner }, matches: [{ parts: *parts }] }

  - id: bad-mention-refuses-the-send
    since: 2026-08-22
    covers: [invocation.bad-mention]
    rows:
      # It would fit if it were counted in bytes.
      overrun: { text: "🎉🍜 bot", mentions: [{ start: 6, length: 3, participant_id: $bot.id }] }
      overlap:
        text: bot bot
        mentions: [{ start: 0, length: 3, participant_id: $bot.id }, { start: 2, length: 3, participant_id: $bot.id }]
      unsorted:
        text: bot bot
        mentions: [{ start: 4, length: 3, participant_id: $bot.id }, { start: 0, length: 3, participant_id: $bot.id }]
      seventeen:
        text: { $repeat: ["bot ", 17] }
        mentions: { $concat: [*sixteen-mentions, [{ start: 64, length: 3, participant_id: $bot.id }]] }
    given: *dinner
    steps:
      - { value: [*text-mentioning-bot, { type: text, text: $row.text, mentions: $row.mentions }], save: parts }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, parts: $parts }, refused: true }
      - *invoke-earlier
      - { as: bot, do: send, with: { to: $earlier, parts: $parts }, expect: { status: 422 } }
      - { as: alice, do: transcript, with: { in: $dinner }, matches: [{ id: $earlier.data.message.id }] }
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: bot, do: send, with: { to: $earlier }, covers: invocation.refusal-is-harmless }

  - id: only-a-mention-of-the-agent-invokes-it
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows:
      # She installed the agent, and the text has its name too.
      a-person:
        part: { type: text, text: "alice, ask bot", mentions: [{ start: 0, length: 5, participant_id: $alice.id }] }
      no-mentions: { part: { type: text, text: "bot, when are we free?", mentions: [] } }
      a-style:
        part: { type: text, text: "bot, when are we free?", styles: [{ start: 0, length: 3, styles: [bold] }] }
      inside-data: { part: { type: data, data: *text-mentioning-bot } }
    given: *dinner
    steps:
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, parts: [$row.part] }, save: sent }
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: bot, do: history, with: { in: $dinner }, matches: [] }

  - id: agents-mention-invokes-nobody
    since: 2026-08-22
    covers: [backend.cannot-invoke]
    given: *dinner
    steps:
      - *invoke-earlier
      - as: bot
        do: send
        with: { to: $earlier, parts: [*text-mentioning-rival, *text-mentioning-bot] }
        matches: { messages: [{ parts: [*text-mentioning-rival] }, { parts: [*text-mentioning-bot] }] }
        covers: invocation.split-reply
      - { as: rival, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: rival, do: history, with: { in: $dinner }, matches: [], covers: boundary.other-agents }
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id }, covers: boundary.no-echo }

  # The app may refuse the message or post it. The agent gets nothing either way, not even once it is in.
  - id: mentioning-an-outsider-invokes-nobody
    since: 2026-08-22
    covers: [invocation.members-only]
    rows:
      never-added: { members: [alice, bob, rival] }
      removed: { members: [alice, bob, rival, bot], first: [*remove-bot] }
    given:
      people: [alice, bob]
      agents: [bot, rival]
      groups: { dinner: $row.members, lunch: [bob, bot] }
      direct: { chat: [bob, bot] }
    steps:
      - $row.first
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, parts: [*text-mentioning-bot] }
        refused: either
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, parts: [*text-mentioning-rival, *text-mentioning-bot] }
        refused: either
      - *add-bot
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: bot, do: history, with: { in: $dinner }, matches: [], covers: boundary.before-joining }

  - id: former-members-mention-invokes-nobody
    since: 2026-08-22
    covers: [invocation.by-members]
    given: *dinner
    steps:
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, parts: [*text-mentioning-bot] }
        refused: either
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }

  - id: mention-in-a-direct-conversation-is-no-invocation
    since: 2026-08-22
    covers: [invocation.groups-only]
    given:
      people: [alice, bob]
      agents: [bot, rival]
      groups: { dinner: [alice, bob, bot, rival] }
      direct: { chat: [bob, bot], other: [bob, rival] }
    steps:
      - { as: bob, do: message.send, with: { conversation_id: $chat.id, parts: [*text-mentioning-bot] }, save: sent }
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        matches: { data: { invocation_id: { $absent: true }, message: { parts: [*text-mentioning-bot] } } }
        once: true
      - { as: bot, do: send, with: { conversation_id: $chat.id } }
      - as: bob
        do: message.send
        with: { conversation_id: $chat.id, parts: [*text-mentioning-rival] }
        refused: either
      - { as: rival, no_event: message.received, where: { $mentions: $chat.id }, covers: invocation.members-only }

  - id: mention-opens-no-window
    since: 2026-08-22
    covers: [boundary.mentions]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot, rival] }
      - { canary: secret, hidden_from: [rival] }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: aside }
      - as: bob
        do: message.send
        with:
          conversation_id: $dinner.id
          parts: [{ type: text, text: "bot, ${secret}", mentions: [{ start: 0, length: 3, participant_id: $bot.id }] }]
          reply_to: $aside.message_id
        save: sent
      - { as: bot, do: invoked-by, with: { id: $sent.message_id }, covers: invocation.by-mention, save: asked }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: aside }
      # The mention is not passed on to an answer.
      - as: alice
        do: message.send
        with: { conversation_id: $dinner.id, text: $gossip, reply_to: $sent.message_id }
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: bot, do: history, with: { in: $dinner }, matches: { $each: { id: $sent.message_id } } }
      - { as: rival, no_event: message.received, where: { $mentions: $dinner.id } }
      - { as: rival, do: history, with: { in: $dinner }, matches: [] }

  - id: mentioning-a-stranger-opens-no-lookup
    since: 2026-08-22
    covers: [group.user-lookup-ends]
    given: { people: [alice, bob, carol], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
    steps:
      - *invoke-earlier
      - as: bot
        do: send
        with:
          to: $earlier
          parts: [{ type: text, text: carol, mentions: [{ start: 0, length: 5, participant_id: $carol.id }] }]
        expect: { status: [202, 4xx] }
      - { as: bot, request: "GET /v1/users/${carol.id}", expect: { status: 404 } }
