# How one send becomes several messages, and which of them gets what the send had only one of.

requirements:
  split.per-part:
    since: 2026-08-22
    level: must
    says: Each text, link, data and voice memo part of a send becomes a message of its own.
    source: concepts#messages-and-ordered-parts
    explains: [split.*, part.order]
  split.media-runs:
    since: 2026-08-22
    level: must
    says: Media parts that stand side by side share one message, and any other part between them starts a new one.
    source: concepts#messages-and-ordered-parts
    explains: [part.order]
  split.order:
    since: 2026-08-22
    level: must
    says: The 202 lists every message of a send in the order of the parts, as the conversation has them.
    source: guides/delivery-model#outgoing-messages
    explains: [part.order]
  split.message-id:
    since: 2026-08-22
    level: must
    says: If a 202 has a message_id, it is the id of the first message.
    source: api-reference/openapi.yaml#sendMessage
  split.retry:
    since: 2026-08-22
    level: must
    says: A retry of a send that made several messages returns them all, in order, and stores none again.
    source: guides/sending-messages#idempotency
  split.reply-on-first:
    since: 2026-08-22
    level: must
    says: Of the messages of one send, only the first has the reply target.
    source: api-reference/openapi.yaml#sendMessage
  split.own-fallback:
    since: 2026-08-22
    level: must
    says: A message derives its fallback_text from its own parts, not from the rest of the send.
    source: concepts#messages-and-ordered-parts
  split.given-fallback:
    since: 2026-08-22
    level: must
    says: A fallback_text from the sender, which is a string, goes on the last message of the send and on no other.
    source: api-reference/openapi.yaml#sendMessage
  split.event-each:
    since: 2026-08-22
    level: must
    says: A person's send splits in the same way, and each of its messages comes as one message.received.
    source: reference/events#messagereceived
  split.one-push:
    since: 2026-08-22
    level: must
    says: A send causes one push notification, however many messages it makes.
    source: guides/sending-messages
    untestable: Notifications go to a phone, and no control action shows them.

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &places
    direct: { world: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }, in: $chat.id }
    group:
      also_in: groups
      world: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
      in: $dinner.id
      invocation: $asked.data.invocation_id
      start: [{ as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }]
  - &text { type: text, text: Three options }
  - &more { type: text, text: Or none }
  - &link { type: link_preview, url: "https://example.com/first" }
  - &data { type: data, data: { fallback: Two seats left } }
  # A file's URL may be rewritten, so other fields tell the stored ones apart.
  - &is-photo { type: media, width: 40, height: 1 }
  - &is-video { type: media, width: 40, height: 2 }
  - &is-song { type: media, media_kind: audio }
  - &is-voice { type: voice_memo, duration_ms: 900 }
  - &photo { type: media, width: 40, height: 1, url: "https://example.com/chart.png" }
  - &video { type: media, width: 40, height: 2, url: "https://example.com/tour.mp4", content_type: video/mp4 }
  - &song { type: media, url: "https://example.com/song.mp3", content_type: audio/mpeg }
  - &voice { type: voice_memo, duration_ms: 900, url: "https://example.com/answer.m4a" }
  # The same three messages, either way.
  - &three-messages
    json:
      how: send
      parts:
        - { type: text, text: Three options }
        - { type: link_preview, url: "https://example.com/first" }
        - { type: text, text: Or none }
    stream:
      how: stream
      frames:
        - { type: start }
        - { type: text-start, id: first }
        - { type: text-delta, id: first, delta: Three options }
        - { type: text-end, id: first }
        - { type: source-url, sourceId: source, url: "https://example.com/first" }
        - { type: text-start, id: second }
        - { type: text-delta, id: second, delta: Or none }
        - { type: text-end, id: second }
        - { type: finish, finishReason: stop }
        - "[DONE]"
  - &no-reply { reply_to: { $not: { message_id: { $type: string } } } }

cases:
  - id: parts-become-messages
    since: 2026-08-22
    rows:
      - *places
      - two-texts: { rule: split.per-part, parts: [*text, *more], made: [[*text], [*more]] }
        equal-parts:
          rule: split.per-part
          parts: [*link, *link, *data, *data, *voice, *voice]
          made: [[*link], [*link], [*data], [*data], [*is-voice], [*is-voice]]
        text-with-others:
          rule: split.per-part
          parts: [*text, *link, *more, *data, *text, *photo]
          made: [[*text], [*link], [*more], [*data], [*text], [*is-photo]]
        voice-among-media:
          rule: split.per-part
          parts: [*song, *voice, *photo]
          made: [[*is-song], [*is-voice], [*is-photo]]
        media-of-several-kinds:
          rule: split.media-runs
          parts: [*photo, *video, *song]
          made: [[*is-photo, *is-video, *is-song]]
        two-runs-of-media:
          rule: split.media-runs
          parts: [*photo, *video, *text, *video, *photo]
          made: [[*is-photo, *is-video], [*text], [*is-video, *is-photo]]
    covers: [$row.rule]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $row.parts }
        save: sent
      - { value: $sent.messages.*.parts, matches: $row.made }
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - { value: [$views.0.*.parts, $views.1.*.parts], matches: [$row.made, $row.made] }

  - id: answer-lists-every-message
    since: 2026-08-22
    rows: [*places, *three-messages]
    covers: [split.order]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: $row.how
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $row.parts, frames: $row.frames }
        save: sent
        save_response: answer
      - { value: $sent.messages, matches: { $length: 3 }, covers: split.per-part }
      - value: $sent.messages
        matches:
          - { sequence: { $lt: $sent.messages.1.sequence } }
          - { sequence: { $lt: $sent.messages.2.sequence } }
          - {}
      - value: $sent.messages
        matches: { $each: { conversation_id: $row.in, sender: { kind: agent, id: $bot.id } } }
        covers: send.response
      - value: $answer.body
        matches: { message_id: { $any_of: [$sent.messages.0.id, { $absent: true }] } }
        covers: split.message-id
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - each: $views
        steps:
          - { value: $item.*.id, matches: $sent.messages.*.id }
          - { value: $item.*.sequence, matches: $sent.messages.*.sequence }

  - id: overlapping-sends-leave-no-gap
    since: 2026-08-22
    covers: [send.sequence]
    given: *chat
    steps:
      - race:
          - { as: bot, do: agent-says, with: { in: $chat, parts: [*text, *photo, *video, *more] } }
          - { as: bot, do: agent-says, with: { in: $chat, parts: [*text, *photo, *video, *more] } }
          - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hi } }
      - { as: bot, do: agent-says, with: { in: $chat } }
      - { as: alice, do: transcript, with: { in: $chat }, save: seen }
      - { value: $seen, matches: { $length: 8 }, covers: split.per-part }
      # A notice of the install may take the first number.
      - { value: $seen.*.sequence, matches: { $any_of: [[8, 7, 6, 5, 4, 3, 2, 1], [9, 8, 7, 6, 5, 4, 3, 2]] } }

  - id: retry-returns-every-message
    since: 2026-08-22
    rows: [*places, *three-messages]
    covers: [split.retry]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - { value: $unique, save: key }
      - as: bot
        do: $row.how
        with: &keyed
          conversation_id: $row.in
          invocation_id: $row.invocation
          parts: $row.parts
          frames: $row.frames
          key: $key
        save: first
        covers: send.accepted
      - { value: $first.messages, matches: { $length: 3 }, covers: split.per-part }
      # A target that reads the batch back by its first sequence must know where it ends.
      - { as: alice, do: message.send, with: { conversation_id: $row.in, text: Thanks } }
      - { as: bot, do: $row.how, with: *keyed, save: again, save_response: answer }
      - each: $first.messages
        steps:
          - value: { id: $item.id, sequence: $item.sequence, parts: $item.parts, fallback_text: $item.fallback_text }
        save: batch
      - { value: $again.messages, matches: $batch }
      - value: $answer.body
        matches: { message_id: { $any_of: [$first.message_id, { $absent: true }] } }
        covers: split.message-id
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - { value: $views, matches: [$batch, $batch] }

  - id: overlapping-retries-store-one-batch
    since: 2026-08-22
    covers: [split.retry]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - race:
          - { as: bot, do: send, with: { conversation_id: $chat.id, parts: [*text, *link, *more], key: $key } }
          - { as: bot, do: send, with: { conversation_id: $chat.id, parts: [*text, *link, *more], key: $key } }
          - { as: bot, do: send, with: { conversation_id: $chat.id, parts: [*text, *link, *more], key: $key } }
          - { as: bot, do: send, with: { conversation_id: $chat.id, parts: [*text, *link, *more], key: $key } }
        save: answers
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $length: 3 }, save: seen }
      - value: $answers.*.body.messages
        matches: { $each: [{ id: $seen.2.id }, { id: $seen.1.id }, { id: $seen.0.id }] }

  # A message may come back as it was or as it is.
  - id: retry-after-one-was-unsent
    since: 2026-08-22
    covers: [split.retry]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [*text, *link, *more], key: $key }
        save: first
        covers: send.accepted
      - { as: bot, do: unsend-message, with: { id: $first.message_id } }
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: [*text, *link, *more], key: $key }, save: again }
      - { value: $again.messages.*.id, matches: $first.messages.*.id }
      - { as: bot, do: history, with: { in: $chat }, matches: { $length: 3 } }

  # A target that gives each message a key of its own, made from the send's, takes these for retries.
  - id: keys-that-look-derived-are-new
    since: 2026-08-22
    covers: [idempotency.new-key]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [*text, *link, *more], key: $key }
        covers: send.accepted
      - each: [":1", "-1", "#1"]
        steps: [{ as: bot, do: send, with: { conversation_id: $chat.id, key: "${key}${item}" } }]
      - { as: alice, do: transcript, with: { in: $chat }, where: { parts: [{ text: Thursday works }] }, save: later }
      - { value: $later, matches: { $length: 3 } }

  - id: only-the-first-is-a-reply
    since: 2026-08-22
    rows:
      - direct:
          world: *chat
          in: $chat.id
          target: $asked.message_id
          start: [{ as: alice, do: message.send, with: { conversation_id: $chat.id, text: Where to }, save: asked }]
        group:
          also_in: groups
          world: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
          in: $dinner.id
          invocation: $asked.data.invocation_id
          target: $asked.data.message.id
          start: [{ as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }]
      - *three-messages
    covers: [split.reply-on-first]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: $row.how
        with:
          conversation_id: $row.in
          invocation_id: $row.invocation
          parts: $row.parts
          frames: $row.frames
          reply_to: $row.target
        save: sent
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - value: [$sent.messages, $views.0, $views.1]
        matches: { $each: [{ reply_to: { message_id: $row.target } }, *no-reply, *no-reply] }

  - id: later-message-can-be-answered
    since: 2026-08-22
    covers: [send.reply-to-message]
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, parts: [*text, *link] }, save_response: first }
      - { value: $first.body.messages, matches: { $length: 2 }, covers: split.per-part }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, reply_to: $first.body.messages.1.id }
        matches: { message: { reply_to: { message_id: $first.body.messages.1.id } } }

  - id: fallback-text
    since: 2026-08-22
    rows:
      - *places
      - derived:
          rule: split.own-fallback
          parts: [*photo, *text, *voice, *data, *link, *more]
          texts: ["[attachment]", Three options, Voice memo, Two seats left, { $mentions: example.com }, Or none]
        given-for-one: { rule: split.given-fallback, given: In short, parts: [*text], texts: [In short] }
        given-for-several:
          rule: split.given-fallback
          given: In short
          parts: [*text, *data, *more]
          texts: [Three options, Two seats left, In short]
        given-for-media:
          rule: split.given-fallback
          given: In short
          parts: [*photo, *text, *photo, *video]
          texts: ["[attachment]", Three options, In short]
    covers: [$row.rule]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: send-body
        with:
          json:
            conversation_id: $row.in
            invocation_id: $row.invocation
            parts: $row.parts
            fallback_text: $row.given
        save: sent
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - each: [$sent.messages, $views.0, $views.1]
        steps:
          - { value: $item.*.fallback_text, matches: $row.texts }
          - { value: $item.*.parts, matches: { $not: { $mentions: In short } } }

  - id: given-fallback-is-a-string
    since: 2026-08-22
    covers: [split.given-fallback]
    given: *chat
    steps:
      - each: [12, { text: In short }]
        steps:
          - as: bot
            do: send-invalid-body
            with: { json: { conversation_id: $chat.id, parts: [*text], fallback_text: $item } }
      - { as: alice, do: nothing-stored, with: { in: $chat }, covers: send.refusal-stores-nothing }

  - id: persons-send-is-an-event-for-each-message
    since: 2026-08-22
    covers: [split.event-each]
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: asked }
      - as: alice
        do: message.send
        with: { conversation_id: $chat.id, parts: [*text, *photo, *video, *more], reply_to: $asked.id }
      - { as: bot, do: history, with: { in: $chat }, where: { sender: { id: $alice.id } }, save: stored }
      - { value: $stored.*.parts, matches: [[*more], [*is-photo, *is-video], [*text]] }
      - each: $stored
        steps: [{ as: bot, event: message.received, where: { data: { message: { id: $item.id } } }, once: true }]
        save: heard
      - { value: $heard.*.data.message.parts, matches: [[*more], [*is-photo, *is-video], [*text]] }
      - value: $heard.1.data.message.parts
        matches:
          - { part_index: 0, content_type: $stored.1.parts.0.content_type, url: $stored.1.parts.0.url }
          - { part_index: 1, content_type: video/mp4, url: $stored.1.parts.1.url }
      - { value: $heard.*.data.message.sequence, matches: $stored.*.sequence }
      - value: $heard.*.data.message.fallback_text
        matches: [Or none, "[attachment]", Three options]
        covers: split.own-fallback
      - value: [$heard.*.data.message, $stored]
        matches: { $each: [*no-reply, *no-reply, { reply_to: { message_id: $asked.id } }] }
        covers: split.reply-on-first
      - value: $heard.*.data
        matches: { $each: { invocation_id: { $not: { $type: string } } } }
        covers: direct.no-invocation

  - id: no-message-of-a-send-is-echoed
    since: 2026-08-22
    covers: [send.no-echo]
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, parts: [*text, *link, *more] } }
      - { as: bot, no_event: message.received, where: { data: { message: { sender: { id: $bot.id } } } } }
