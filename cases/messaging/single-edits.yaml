# An edit has one text part, and an edit or an unsend touches one message of a send that made several.

requirements:
  edit.one-message:
    since: 2026-08-22
    level: must
    says: The text of a send that made several messages can be edited, which leaves the others as they were.
    source: concepts#edit-and-unsend
  unsend.one-message:
    since: 2026-08-22
    level: must
    says: Unsending one message of a send leaves the others as they were.
    source: api-reference/openapi.yaml#unsendMessage

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice], agents: [bot], groups: { chat: [alice, bot] } }
  - &monday { type: text, text: Monday }
  - &friday { type: text, text: Friday }
  - &noon { type: text, text: At noon }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }
  - &untouched { status: { $not: deleted }, revisions: [], edited_at: { $absent: true } }

cases:
  - id: text-beside-an-attachment-is-edited-alone
    since: 2026-08-22
    covers: [edit.one-message]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: asked }
      - { as: bot, request: POST /v1/attachments, headers: { Content-Type: text/plain }, body: Hi, save: file }
      - as: bot
        do: send
        with:
          conversation_id: $chat.id
          parts: [*monday, { type: media, attachment_id: $file.attachment.id }, *noon]
          reply_to: $asked.id
        save: sent
        covers: direct.stored
      - { as: bot, do: edit-message, with: { id: $sent.message_id, text: Friday }, covers: edit.one-message }
      - as: bot
        do: history
        with: { in: $chat }
        matches:
          - { <<: *untouched, parts: [*noon], fallback_text: At noon }
          - { <<: *untouched, parts: [{ type: media }] }
          - { parts: [*friday], revisions: [{ parts: [*monday] }] }
          - { id: $asked.id }
        save: history
      - { value: $history.2, matches: { reply_to: { message_id: $asked.id } }, covers: edit.replaces }

  - id: streamed-message-is-edited-alone
    since: 2026-08-22
    covers: [edit.one-message]
    given: *world
    steps:
      - as: bot
        do: stream-chunks
        with:
          in: $chat
          chunks: [{ type: text-start, id: z }, { type: text-delta, id: z, delta: Monday }, { type: text-end, id: z }]
        matches: { messages: { $length: 2 } }
        save: sent
        covers: stream.part-per-block
      - { as: bot, do: edit-message, with: { id: $sent.messages.1.id, text: Friday }, covers: edit.one-message }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ parts: [*friday] }, { <<: *untouched, parts: [*monday] }]

  - id: one-message-of-a-send-is-unsent-alone
    since: 2026-08-22
    covers: [unsend.one-message]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, parts: [*monday, *noon] }, save: regret }
      - { as: bot, do: unsend-message, with: { id: $regret.id } }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ <<: *untouched, parts: [*noon] }, { id: $regret.id, status: deleted }]

  # A target may tie only the first message of a send to its invocation.
  - id: change-to-a-later-message-reaches-the-invoked-agent
    since: 2026-08-22
    rows:
      edit: { do: edit-message, type: message.edited, rule: edit.group-event }
      unsend: { do: unsend-message, type: message.unsent, rule: unsend.group-event }
    covers: [$row.rule]
    also_in: groups
    given: *group
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, parts: [*monday, *noon], invoke: [$bot.id] } }
      - as: bot
        event: message.received
        where: { data: { message: { parts: [*noon] } } }
        save: asked
        covers: invocation.delivered
      - { as: alice, do: $row.do, with: { id: $asked.data.message.id } }
      - { as: bot, event: $row.type, once: true, matches: { data: { $mentions: $asked.data.message.id } } }

  - id: edit-replaces-the-ranges-with-the-text
    since: 2026-08-22
    covers: [edit.replaces]
    given: *world
    steps:
      - as: bot
        do: agent-says
        with:
          in: $chat
          parts: [&bold { type: text, text: Monday, styles: [{ start: 0, length: 6, styles: [bold] }] }]
        save: draft
      - as: bot
        do: edit-message
        with:
          id: $draft.id
          parts:
            - &marked
              type: text
              text: Alice, Friday
              mentions: [{ start: 0, length: 5, participant_id: $alice.id }]
              styles: [{ start: 7, length: 6, styles: [italic] }]
      - { as: bot, do: history, with: { in: $chat }, matches: [{ parts: [*marked] }] }
      - { as: bot, do: edit-message, with: { id: $draft.id, text: Friday } }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ parts: [{ type: text, text: Friday, mentions: &none { $not: { $contains: {} } }, styles: *none }] }]
        save: history
      - { value: $history.0.revisions, matches: [{ parts: [*bold] }, { parts: [*marked] }], covers: edit.revisions }

  - id: answer-and-event-have-the-whole-edited-message
    since: 2026-08-22
    covers: [edit.replaces]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: first }
      - as: alice
        do: message.send
        with:
          conversation_id: $chat.id
          reply_to: $first.id
          parts:
            - &before
              type: text
              text: Bot, Monday
              mentions: [{ start: 0, length: 3, participant_id: $bot.id }]
              styles: [{ start: 5, length: 6, styles: [bold] }]
        save: draft
      - { as: bot, do: agent-reacts, with: { id: $draft.message_id, emoji: 🔥 }, covers: reaction.accepted }
      - { as: bot, do: agent-takes-delivery, with: { in: $chat, id: $draft.message_id } }
      - as: alice
        do: edit-message
        with:
          id: $draft.message_id
          parts:
            - &after
              type: text
              text: On Friday, Bot
              mentions: [{ start: 11, length: 3, participant_id: $bot.id }]
              styles: [{ start: 3, length: 6, styles: [italic] }]
        save: edited
      - { as: bot, event: message.edited, save: told, covers: edit.event }
      - value: [$edited.message, $told.data.message]
        matches:
          $each:
            parts: [*after]
            revisions: [{ parts: [*before] }]
            reply_to: { message_id: $first.id }
            reactions: { $any_of: [{ $absent: true }, [{ emoji: 🔥, actor_kind: agent, actor_id: $bot.id }]] }
            delivered_at: { $any_of: [{ $absent: true }, { $after: { time: $edited.message.edited_at, within: 600 } }] }

  - id: ranges-are-checked-against-the-new-text
    since: 2026-08-22
    rows:
      style: { styles: [{ start: 0, length: 6, styles: [bold] }] }
      mention: { mentions: [{ start: 0, length: 6, participant_id: $alice.id }] }
    covers: [edit.valid-parts]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, text: Monday }, save: draft }
      - as: bot
        request: PATCH /v1/messages/${draft.id}
        json: { parts: [{ type: text, text: Al, styles: $row.styles, mentions: $row.mentions }] }
        expect: *invalid
      - { as: bot, do: history, with: { in: $chat }, matches: [{ <<: *untouched, parts: [*monday] }] }

  - id: edit-in-a-group-has-one-text-part
    since: 2026-08-22
    rows:
      - agent: { by: bot, id: $reply.message.id }
        person: { by: alice, id: $asked.data.message.id }
      - two-texts: { parts: [*friday, *noon] }
        invite-card: { parts: [{ type: data, data: { type: group_invite } }] }
    covers: [edit.valid-parts]
    also_in: groups
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $chat, text: Monday }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked, text: Monday }, save: reply }
      - as: $row.by
        do: edit-message
        with: { id: $row.id, parts: $row.parts }
        expect: *invalid
        covers: edit.valid-parts
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ <<: *untouched, parts: [*monday] }, { <<: *untouched, parts: [*monday] }]
