# Mentions and styles: ranges over a text part, counted in UTF-16 code units. "🎉" is two of those, and four bytes.

requirements:
  mention.stored:
    since: 2026-08-22
    level: must
    says: A text part keeps its mentions of people and agents, and its text, as they were sent.
    source: guides/sending-messages#mentions
    explains: [mention.count, mention.range, mention.order, mention.participant, mention.utf-16]
  mention.count:
    since: 2026-08-22
    level: must
    says: Each text part may have a list of up to 16 mentions.
    source: guides/sending-messages#mentions
  mention.range:
    since: 2026-08-22
    level: must
    says: A mention has a whole start of 0 or more and a whole length of 1 or more, and ends within the text.
    source: api-reference/openapi.yaml#Mention
    explains: [mention.utf-16]
  mention.utf-16:
    since: 2026-08-22
    level: must
    says: The range of a mention counts UTF-16 code units, not code points or bytes.
    source: guides/sending-messages#mentions
  mention.order:
    since: 2026-08-22
    level: must
    says: Mentions come sorted by start, and may touch but not overlap.
    source: guides/sending-messages#mentions
  mention.participant:
    since: 2026-08-22
    level: must
    says: A mention has the id of a person or an agent.
    source: api-reference/openapi.yaml#Mention
  mention.notifies:
    since: 2026-08-22
    level: must
    says: A person who is mentioned gets a notification, even from a group that they have muted.
    source: guides/sending-messages#mentions
    untestable: No control action mutes a group or shows a notification.
  styles.stored:
    since: 2026-08-22
    level: must
    says: A text part keeps its style ranges, with any of the six formats.
    source: api-reference/openapi.yaml#TextPartInput
    explains: [styles.*]
  styles.count:
    since: 2026-08-22
    level: must
    says: Each text part may have a list of up to 200 style ranges.
    source: api-reference/openapi.yaml#TextPartInput
  styles.range:
    since: 2026-08-22
    level: must
    says: A style range has a whole start of 0 or more and a whole length of 1 or more, and ends within the text.
    source: api-reference/openapi.yaml#StyleRange
    explains: [styles.utf-16]
  styles.utf-16:
    since: 2026-08-22
    level: must
    says: A style range counts UTF-16 code units, not code points or bytes.
    source: api-reference/openapi.yaml#StyleRange
  styles.order:
    since: 2026-08-22
    level: must
    says: Style ranges come sorted by start, and may touch but not overlap.
    source: api-reference/openapi.yaml#TextPartInput
  styles.names:
    since: 2026-08-22
    level: must
    says: A style range lists at least one format, and only documented ones.
    source: api-reference/openapi.yaml#StyleRange
  styles.canonical:
    since: 2026-08-22
    level: must
    says: Formats are stored once each, in the order bold, italic, underline, strikethrough, monospace, spoiler.
    source: api-reference/openapi.yaml#StyleRange
  styles.empty:
    since: 2026-08-22
    level: must
    says: An empty list of styles is kept, and a part that was sent with no list gets none.
    source: api-reference/openapi.yaml#TextPartInput
  styles.no-effect:
    since: 2026-08-22
    level: must
    says: Styles change neither the text nor the fallback text, even for a spoiler.
    source: api-reference/openapi.yaml#TextPartInput

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &alice { start: 0, length: 5, participant_id: $alice.id }
  - &bold { start: 0, length: 5, styles: [bold] }
  - &hello { type: text, text: alice and bot }
  # Mentions and styles are separate lists, so one may overlap the other.
  - &marked-up
    type: text
    text: 🎉 alice and bot
    mentions: [{ start: 3, length: 5, participant_id: $alice.id }, { start: 13, length: 3, participant_id: $bot.id }]
    styles: [{ start: 0, length: 5, styles: [bold, italic] }, { start: 9, length: 7, styles: [spoiler] }]

cases:
  - id: ranges-stay-with-their-part
    since: 2026-08-22
    rows:
      direct: { world: *chat, in: $chat.id }
      group:
        also_in: groups
        world: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
        in: $dinner.id
        invocation: $asked.data.invocation_id
        start: [{ as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }]
    covers: [mention.stored]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: [*hello, *marked-up, *hello] }
        save: sent
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - { value: *marked-up, save: part }
      - each: [$sent.messages, $views.0, $views.1]
        steps:
          - value: { $concat: $item.*.parts }
            save: parts
            matches:
              - &none { mentions: { $any_of: [{ $absent: true }, []] } }
              - { text: $part.text, mentions: $part.mentions }
              - *none
          - { value: $parts.1, matches: { styles: $part.styles }, covers: styles.stored }
          - { value: [$parts.0, $parts.2], matches: { $each: { styles: { $absent: true } } }, covers: styles.empty }

  - id: persons-ranges-reach-the-agent
    since: 2026-08-22
    covers: [mention.stored]
    given: *chat
    steps:
      - { value: *marked-up, save: part }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, parts: [$part] }, save: sent }
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        once: true
        covers: events.direct-message
        save: heard
      - { value: $heard.data.message.parts, matches: [{ text: $part.text, mentions: $part.mentions }] }
      - { value: $heard.data.message.parts, matches: [{ styles: $part.styles }], covers: styles.stored }
      - { value: $heard.data, matches: { invocation_id: { $not: { $type: string } } }, covers: direct.no-invocation }

  # Each list of `bad` is refused, and each of `good` is stored.
  - id: mention-limits
    since: 2026-08-22
    rows:
      range:
        rule: mention.range
        text: alice
        bad:
          - [{ length: 5, participant_id: $alice.id }]
          - [{ start: 0, participant_id: $alice.id }]
          - [{ <<: *alice, start: -1 }]
          - [{ <<: *alice, length: 0 }]
          - [{ <<: *alice, start: 0.5, length: 4 }]
          - [{ <<: *alice, length: 4.5 }]
          - [{ <<: *alice, length: 6 }]
          - [{ <<: *alice, start: 5, length: 1 }]
        good: [[*alice]]
      utf-16:
        rule: mention.utf-16
        text: 🎉🎉 alice
        bad: [[{ <<: *alice, start: 6 }]]
        good: [[{ <<: *alice, start: 5 }]]
      order:
        rule: mention.order
        text: alicebot
        bad:
          - [&bot { start: 5, length: 3, participant_id: $bot.id }, *alice]
          - [*alice, { <<: *bot, start: 4 }]
          - [*alice, *alice]
        good: [[*alice, *bot]]
      participant:
        rule: mention.participant
        text: alicebot
        bad:
          - [{ start: 0, length: 5 }]
          - [{ <<: *alice, participant_id: alice }]
          - [*alice, { <<: *bot, participant_id: $chat.id }]
          - [$alice.id]
        good: [[*bot]]
    covers: [$row.rule]
    given: *chat
    steps:
      - each: $row.bad
        steps:
          - as: bot
            do: send-invalid-body
            with: { in: $chat, parts: [*hello, { type: text, text: $row.text, mentions: $item }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - each: $row.good
        steps:
          - as: bot
            do: send-parts
            with: { in: $chat, parts: [*hello, { type: text, text: $row.text, mentions: $item }] }

  - id: sixteen-mentions-to-a-part
    since: 2026-08-22
    covers: [mention.count]
    given: *chat
    steps:
      - each: [0, 6, 12, 18, 24, 30, 36, 42, 48, 54, 60, 66, 72, 78, 84, 90, 96]
        steps: [{ value: { start: $item, length: 5, participant_id: $alice.id } }]
        save: all
      - { value: { $repeat: ["alice ", 16] }, save: names }
      - each: [$all, *alice]
        steps:
          - as: bot
            do: send-invalid-body
            with: { in: $chat, parts: [{ type: text, text: "${names}alice", mentions: $item }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { value: { type: text, text: "${names}alice", mentions: $all.0..16 }, save: full }
      - { as: bot, do: send-parts, with: { in: $chat, parts: [$full, $full] } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $each: { parts: [$full] } } }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: text, text: alice and bot, mentions: [] }] }

  # The docs do not say whether such a mention is stored or refused.
  - id: mentioned-outsider-hears-nothing
    since: 2026-08-22
    covers: [direct.private]
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], other: [alice, rival] } }
    steps:
      - { canary: secret, hidden_from: [rival] }
      - value: [{ type: text, text: "rival ${secret}", mentions: [{ start: 0, length: 5, participant_id: $rival.id }] }]
        save: parts
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: $parts }, expect: { status: [202, 4xx] } }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, parts: $parts }, refused: either }
      - { as: rival, no_event: message.*, where: { $mentions: $chat.id } }

  - id: style-limits
    since: 2026-08-22
    rows:
      range:
        rule: styles.range
        text: Hello
        bad:
          - [{ length: 5, styles: [bold] }]
          - [{ start: 0, styles: [bold] }]
          - [{ <<: *bold, start: -1 }]
          - [{ <<: *bold, length: 0 }]
          - [{ <<: *bold, start: 0.5, length: 4 }]
          - [{ <<: *bold, length: 4.5 }]
          - [{ <<: *bold, length: 6 }]
          - [{ <<: *bold, start: 5, length: 1 }]
        good: [[*bold], [{ <<: *bold, start: 4, length: 1 }]]
      utf-16:
        rule: styles.utf-16
        text: 🎉🎉 Hello
        bad: [[{ <<: *bold, length: 11 }]]
        good: [[{ <<: *bold, length: 10 }]]
      order:
        rule: styles.order
        text: Hello there
        bad:
          - [&italic { start: 5, length: 6, styles: [italic] }, *bold]
          - [*bold, { <<: *italic, start: 4 }]
          - [*bold, { <<: *italic, start: 1, length: 2 }]
          - [*bold, { <<: *bold, styles: [italic] }]
        good: [[*bold, *italic]]
      names:
        rule: styles.names
        text: Hello there
        bad:
          - [{ start: 0, length: 5 }]
          - [{ <<: *bold, styles: [] }]
          - [{ <<: *bold, styles: bold }]
          - [{ <<: *bold, styles: [bold, blink] }]
          - [*bold, { <<: *italic, styles: [blink] }]
        good: [[{ <<: *bold, styles: [bold, italic, underline, strikethrough, monospace, spoiler] }]]
    covers: [$row.rule]
    given: *chat
    steps:
      - each: $row.bad
        steps:
          - as: bot
            do: send-invalid-body
            with: { in: $chat, parts: [*hello, { type: text, text: $row.text, styles: $item }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - each: $row.good
        steps:
          - as: bot
            do: send-parts
            with: { in: $chat, parts: [*hello, { type: text, text: $row.text, styles: $item }] }

  - id: two-hundred-styles-to-a-part
    since: 2026-08-22
    covers: [styles.count]
    given: *chat
    steps:
      # Neighbours differ, so that none could be merged.
      - { value: { $repeat: [[bold, italic, underline], 67] }, save: formats }
      - { each: $formats, steps: [{ value: { start: $index, length: 1, styles: [$item] } }], save: all }
      # The 8 KB are for the text alone.
      - { value: { $repeat: [x, 7999] }, save: text }
      - each: [$all, *bold]
        steps:
          - as: bot
            do: send-invalid-body
            with: { in: $chat, parts: [{ type: text, text: $text, styles: $item }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { value: { type: text, text: $text, styles: $all.0..200 }, save: full }
      - { as: bot, do: send-parts, with: { in: $chat, parts: [$full, $full] } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $each: { parts: [$full] } } }

  - id: styles-as-stored
    since: 2026-08-22
    rows:
      out-of-order:
        rule: styles.canonical
        sent: [{ <<: *bold, styles: [spoiler, monospace, strikethrough, underline, italic, bold] }]
        stored: [{ <<: *bold, styles: [bold, italic, underline, strikethrough, monospace, spoiler] }]
      repeated:
        rule: styles.canonical
        sent: [*bold, { start: 5, length: 6, styles: [italic, bold, italic, bold, italic, bold, italic] }]
        stored: [*bold, { start: 5, length: 6, styles: [bold, italic] }]
      empty: { rule: styles.empty, sent: [], stored: [] }
      left-out: { rule: styles.empty, stored: { $absent: true } }
      spoiler:
        rule: styles.stored
        sent: [{ <<: *bold, styles: [spoiler] }]
        stored: [{ <<: *bold, styles: [spoiler] }]
    covers: [$row.rule]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, key: $key, parts: [{ type: text, text: Hello *there*, styles: $row.sent }] }
        save: sent
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $chat.id }, save: views }
      - value: [$sent.messages, $views.0, $views.1]
        matches: { $each: [&kept { parts: [{ styles: $row.stored }] }] }
      - value: [$sent.messages, $views.0, $views.1]
        matches: { $each: [{ parts: [{ text: Hello *there* }], fallback_text: Hello *there* }] }
        covers: styles.no-effect
      # What is stored differs from what was sent, which must not make the retry look different.
      - as: bot
        do: send
        with: { conversation_id: $chat.id, key: $key, parts: [{ type: text, text: Hello *there*, styles: $row.sent }] }
        matches: { message_id: $sent.message_id, message: *kept }
        save: again
        covers: idempotency.replay
