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
  - &at-bot { start: 0, length: 3, participant_id: $bot.id }
  - &to-bot { type: text, text: "bot, when are we free?", mentions: [*at-bot] }
  - &to-rival { type: text, text: "rival, any ideas?", mentions: [{ start: 0, length: 5, participant_id: $rival.id }] }
  - &say { as: bob, do: message.send, save: sent }
  - &mention { <<: *say, with: { conversation_id: $dinner.id, parts: [*to-bot] } }
  - &invoked { as: bot, do: invoked-by, with: { id: $sent.message_id }, save: asked }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: earlier }
  - &answer { as: bot, do: answer-invocation, with: { to: $earlier }, save: reply }
  - &remove { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
  - &add { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
  - &hears-nothing { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
  - &reads-nothing { as: bot, do: history, with: { in: $dinner }, matches: [] }
  - &sixteen
    - *at-bot
    - { <<: *at-bot, start: 4 }
    - { <<: *at-bot, start: 8 }
    - { <<: *at-bot, start: 12 }
    - { <<: *at-bot, start: 16 }
    - { <<: *at-bot, start: 20 }
    - { <<: *at-bot, start: 24 }
    - { <<: *at-bot, start: 28 }
    - { <<: *at-bot, start: 32 }
    - { <<: *at-bot, start: 36 }
    - { <<: *at-bot, start: 40 }
    - { <<: *at-bot, start: 44 }
    - { <<: *at-bot, start: 48 }
    - { <<: *at-bot, start: 52 }
    - { <<: *at-bot, start: 56 }
    - { <<: *at-bot, start: 60 }

cases:
  - id: mention-invokes-like-a-pick
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows: { json: { how: send }, stream: { how: stream } }
    given: *dinner
    steps:
      - *mention
      - *invoked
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
      - { <<: *reads-nothing, matches: [{ id: $reply.message_id }, { id: $sent.message_id }], covers: boundary.history }

  - id: mention-invokes-an-agent-that-came-later
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows: { added: { first: [*add] }, added-again: { first: [*add, *remove, *add] } }
    given: { <<: *dinner, groups: { dinner: [alice, bob, rival] } }
    steps:
      - $row.first
      - *mention
      - *invoked
      - { as: bot, do: send, with: { to: $asked } }

  - id: invocation-by-mention-ends-with-the-membership
    since: 2026-08-22
    covers: [invocation.ended-membership]
    given: *dinner
    steps:
      - *mention
      - { <<: *invoked, covers: invocation.by-mention }
      - *remove
      - *add
      - as: bot
        do: send
        with: { to: $asked }
        expect: { status: 403, body: { error: { message: invocation belongs to an ended membership period } } }

  - id: several-reasons-make-one-invocation
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows:
      sixteen-mentions: { part: { type: text, text: { $repeat: ["bot ", 16] }, mentions: *sixteen } }
      and-a-pick: { part: *to-bot, invoke: [$bot.id] }
      and-a-reply: { part: *to-bot, first: [*ask, *answer], reply_to: $reply.message_id }
      and-both: { part: *to-bot, first: [*ask, *answer], invoke: [$bot.id], reply_to: $reply.message_id }
    given: *dinner
    steps:
      - $row.first
      - <<: *say
        with: { conversation_id: $dinner.id, parts: [$row.part], invoke: $row.invoke, reply_to: $row.reply_to }
      - *invoked
      - { as: bot, do: send, with: { to: $asked } }
      - { <<: *reads-nothing, where: { id: $sent.message_id }, matches: { $length: 1 }, covers: boundary.history }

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
            - { <<: *at-bot, start: 7 }
            - { start: 15, length: 5, participant_id: $rival.id }
      one-picked: { part: *to-rival, invoke: [$bot.id] }
      one-replied-to: { part: *to-rival, first: [*ask, *answer], reply_to: $reply.message_id }
    given: *dinner
    steps:
      - $row.first
      - <<: *say
        with: { conversation_id: $dinner.id, parts: [$row.part], invoke: $row.invoke, reply_to: $row.reply_to }
      - *invoked
      - { <<: *invoked, as: rival, save: theirs }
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
      - <<: *say
        with:
          conversation_id: $dinner.id
          parts: &parts [{ type: text, text: "🎉🍜é語 bot", mentions: [{ <<: *at-bot, start: 7 }] }]
      - { <<: *invoked, covers: invocation.by-mention }
      - { value: $asked.data.message, matches: { parts: *parts } }
      - { <<: *reads-nothing, matches: [{ parts: *parts }] }
      - { as: alice, do: transcript, with: { in: $dinner }, matches: [{ parts: *parts }] }

  - id: bad-mention-refuses-the-send
    since: 2026-08-22
    covers: [invocation.bad-mention]
    rows:
      # It would fit if it were counted in bytes.
      overrun: { text: "🎉🍜 bot", mentions: [{ <<: *at-bot, start: 6 }] }
      overlap: { text: bot bot, mentions: [*at-bot, { <<: *at-bot, start: 2 }] }
      unsorted: { text: bot bot, mentions: [{ <<: *at-bot, start: 4 }, *at-bot] }
      seventeen: { text: { $repeat: ["bot ", 17] }, mentions: { $concat: [*sixteen, [{ <<: *at-bot, start: 64 }]] } }
    given: *dinner
    steps:
      - { value: [*to-bot, { type: text, text: $row.text, mentions: $row.mentions }], save: parts }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, parts: $parts }, refused: true }
      - *ask
      - { as: bot, do: send, with: { to: $earlier, parts: $parts }, expect: { status: 422 } }
      - { as: alice, do: transcript, with: { in: $dinner }, matches: [{ id: $earlier.data.message.id }] }
      - *hears-nothing
      - { as: bot, do: send, with: { to: $earlier }, covers: invocation.refusal-is-harmless }

  - id: only-a-mention-of-the-agent-invokes-it
    since: 2026-08-22
    covers: [invocation.by-mention]
    rows:
      # She installed the agent, and the text has its name too.
      a-person:
        part: { type: text, text: "alice, ask bot", mentions: [{ start: 0, length: 5, participant_id: $alice.id }] }
      no-mentions: { part: { type: text, text: "bot, when are we free?", mentions: [] } }
      a-style: { part: { type: text, text: "bot, when are we free?", styles: [{ start: 0, length: 3, styles: [bold] }] } }
      inside-data: { part: { type: data, data: *to-bot } }
    given: *dinner
    steps:
      - { <<: *say, with: { conversation_id: $dinner.id, parts: [$row.part] } }
      - *hears-nothing
      - *reads-nothing

  - id: agents-mention-invokes-nobody
    since: 2026-08-22
    covers: [backend.cannot-invoke]
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with: { to: $earlier, parts: [*to-rival, *to-bot] }
        matches: { messages: [{ parts: [*to-rival] }, { parts: [*to-bot] }] }
        covers: invocation.split-reply
      - { <<: *hears-nothing, as: rival }
      - { <<: *reads-nothing, as: rival, covers: boundary.other-agents }
      - { <<: *hears-nothing, covers: boundary.no-echo }

  # The app may refuse the message or post it. The agent gets nothing either way, not even once it is in.
  - id: mentioning-an-outsider-invokes-nobody
    since: 2026-08-22
    covers: [invocation.members-only]
    rows:
      never-added: { members: [alice, bob, rival] }
      removed: { members: [alice, bob, rival, bot], first: [*remove] }
    given: { <<: *dinner, direct: { chat: [bob, bot] }, groups: { dinner: $row.members, lunch: [bob, bot] } }
    steps:
      - $row.first
      - &try { as: bob, do: message.send, with: { conversation_id: $dinner.id, parts: [*to-bot] }, refused: either }
      - { <<: *try, with: { conversation_id: $dinner.id, parts: [*to-rival, *to-bot] } }
      - *add
      - *hears-nothing
      - { <<: *reads-nothing, covers: boundary.before-joining }

  - id: former-members-mention-invokes-nobody
    since: 2026-08-22
    covers: [invocation.by-members]
    given: *dinner
    steps:
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - *try
      - *hears-nothing

  - id: mention-in-a-direct-conversation-is-no-invocation
    since: 2026-08-22
    covers: [invocation.groups-only]
    given: { <<: *dinner, direct: { chat: [bob, bot], other: [bob, rival] } }
    steps:
      - { <<: *say, with: { conversation_id: $chat.id, parts: [*to-bot] } }
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        matches: { data: { invocation_id: { $absent: true }, message: { parts: [*to-bot] } } }
        once: true
      - { as: bot, do: send, with: { conversation_id: $chat.id } }
      - { <<: *try, with: { conversation_id: $chat.id, parts: [*to-rival] } }
      - { as: rival, no_event: message.received, where: { $mentions: $chat.id }, covers: invocation.members-only }

  - id: mention-opens-no-window
    since: 2026-08-22
    covers: [boundary.mentions]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot, rival] }
      - { canary: secret, hidden_from: [rival] }
      - &gossip { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: aside }
      - <<: *say
        with:
          conversation_id: $dinner.id
          parts: [{ <<: *to-bot, text: "bot, ${secret}" }]
          reply_to: $aside.message_id
      - { <<: *invoked, covers: invocation.by-mention }
      - *gossip
      # The mention is not passed on to an answer.
      - as: alice
        do: message.send
        with: { conversation_id: $dinner.id, text: $gossip, reply_to: $sent.message_id }
      - *hears-nothing
      - { <<: *reads-nothing, matches: { $each: { id: $sent.message_id } } }
      - { <<: *hears-nothing, as: rival }
      - { <<: *reads-nothing, as: rival }

  - id: mentioning-a-stranger-opens-no-lookup
    since: 2026-08-22
    covers: [group.user-lookup-ends]
    given: { <<: *dinner, people: [alice, bob, carol] }
    steps:
      - *ask
      - as: bot
        do: send
        with:
          to: $earlier
          parts: [{ type: text, text: carol, mentions: [{ start: 0, length: 5, participant_id: $carol.id }] }]
        expect: { status: [202, 4xx] }
      - { as: bot, request: "GET /v1/users/${carol.id}", expect: { status: 404 } }
