# What a reaction is answered with, and where it sits. A slot is one actor's place on a message, or on one of its
# photos.

requirements:
  reaction.replaces:
    since: 2026-08-22
    level: must
    says: An actor's second emoji in a slot takes the place of their first, and of nobody else's.
    source: guides/reactions#add-or-remove-a-reaction
  reaction.on-a-part:
    since: 2026-08-22
    level: must
    says: On a media message, a reaction with a part_index sits on that part, apart from those on any other.
    source: guides/reactions#add-or-remove-a-reaction
  reaction.whole-text:
    since: 2026-08-22
    level: must
    says: A reaction to part 0 of a text or data message gets 422, or is stored just as it is answered.
    source: api-reference/openapi.yaml#reactToMessage
  reaction.before-joining:
    since: 2026-08-22
    level: must
    says: A reaction to a message from when the agent was not in the group gets 403 forbidden.
    source: api-reference/openapi.yaml#reactToMessage

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &bot-sends-two-photos
    as: bot
    steps:
      - { repeat: 2, steps: [{ do: upload-attachment }], save: files }
      - do: agent-says
        with:
          in: $chat
          parts: [{ type: media, attachment_id: $files.0.id }, { type: media, attachment_id: $files.1.id }]
        save: said
  - &invalid { status: 422, body: { error: { code: invalid_request } } }

cases:
  - id: answer-is-the-reaction
    since: 2026-08-22
    covers: [reaction.answer]
    rows:
      whole-message: { first: [{ as: alice, do: person-says, with: { in: $chat }, save: said }], shown: null }
      whole-media-message: { first: [*bot-sends-two-photos], shown: null }
      first-photo: { first: [*bot-sends-two-photos], part: 0, shown: 0 }
      second-photo: { first: [*bot-sends-two-photos], part: 1, shown: 1 }
    given: *chat
    steps:
      - $row.first
      - each: [add, add, remove]
        steps:
          - as: bot
            do: agent-reacts
            with: { id: $said.id, operation: $item, part_index: $row.part }
            save: answer
            covers: reaction.accepted
          - value: $answer
            matches:
              reaction:
                message_id: $said.id
                part_index: $row.shown
                type: emoji
                emoji: 🔥
                actor: { kind: agent, id: $bot.id }
                operation: $item

  - id: second-emoji-replaces-the-first
    since: 2026-08-22
    covers: [reaction.replaces]
    rows:
      whole-message: { first: [{ as: alice, do: person-says, with: { in: $chat }, save: said }], shown: null }
      photo: { first: [*bot-sends-two-photos], part: 1, shown: 1 }
    given: *chat
    steps:
      - $row.first
      - as: alice
        do: message.react
        with: { message_id: $said.id, operation: add, type: emoji, emoji: 🔥, part_index: $row.part }
      - { as: bot, do: agent-reacts, with: { id: $said.id, part_index: $row.part }, covers: reaction.accepted }
      - as: bot
        do: agent-reacts
        with: { id: $said.id, emoji: 🎉, part_index: $row.part }
        save: answer
        covers: reaction.accepted
      - { value: $answer, matches: { reaction: { emoji: 🎉, operation: add } }, covers: reaction.answer }
      - as: bot
        do: reactions-on
        with: { message: $said }
        matches:
          $unordered:
            - &alices { emoji: 🔥, actor_id: $alice.id, part_index: $row.shown }
            - { emoji: 🎉, actor_id: $bot.id, part_index: $row.shown }
      # The first does not come back.
      - as: bot
        do: agent-reacts
        with: { id: $said.id, operation: remove, emoji: 🎉, part_index: $row.part }
        covers: reaction.accepted
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [*alices] }

  - id: racing-emoji-leave-one
    since: 2026-08-22
    covers: [reaction.replaces]
    given: *chat
    steps:
      - repeat: 3
        steps:
          - { as: alice, do: person-says, with: { in: $chat }, save: said }
          - race:
              - { as: bot, do: agent-reacts, with: { id: $said.id }, covers: reaction.accepted }
              - { as: bot, do: agent-reacts, with: { id: $said.id, emoji: 🎉 }, covers: reaction.accepted }
          - { as: bot, do: reactions-on, with: { message: $said }, matches: [{ emoji: { $any_of: [🔥, 🎉] } }] }

  # Whether the first is announced as removed is open.
  - id: persons-second-emoji-reaches-the-agent
    since: 2026-08-22
    covers: [reaction.event]
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: said }
      - each: [🔥, 🎉]
        steps:
          - { as: alice, do: message.react, with: { message_id: $said.id, operation: add, type: emoji, emoji: $item } }
          - as: bot
            event: reaction.added
            matches: { data: { reaction: { message_id: $said.id, operation: add, type: emoji, emoji: $item } } }
      - as: bot
        do: reactions-on
        with: { message: $said }
        matches: [{ emoji: 🎉, actor_id: $alice.id }]
        covers: reaction.replaces
      - { as: bot, no_event: reaction.*, where: { $mentions: 🎉 } }

  - id: each-photo-is-a-slot
    since: 2026-08-22
    covers: [reaction.on-a-part]
    given: *chat
    steps:
      - *bot-sends-two-photos
      - { as: bot, do: agent-reacts, with: { id: $said.id }, covers: reaction.accepted }
      - { as: bot, do: agent-reacts, with: { id: $said.id, part_index: 0 }, covers: reaction.accepted }
      - { as: bot, do: agent-reacts, with: { id: $said.id, emoji: 🎉, part_index: 1 }, covers: reaction.accepted }
      - as: bot
        do: reactions-on
        with: { message: $said }
        matches:
          $unordered:
            - &whole { emoji: 🔥, part_index: null }
            - { emoji: 🔥, part_index: 0 }
            - &last { emoji: 🎉, part_index: 1 }
      - as: bot
        do: agent-reacts
        with: { id: $said.id, operation: remove, part_index: 0 }
        covers: reaction.accepted
      - { as: bot, do: reactions-on, with: { message: $said }, matches: { $unordered: [*whole, *last] } }
      - { as: bot, do: agent-reacts, with: { id: $said.id, operation: remove, emoji: 🎉 }, covers: reaction.accepted }
      - { as: bot, do: agent-reacts, with: { id: $said.id, operation: remove }, covers: reaction.accepted }
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [*last] }

  - id: photo-must-exist
    since: 2026-08-22
    covers: [reaction.valid]
    given: *chat
    steps:
      - *bot-sends-two-photos
      - each: [2, -1, 0.5]
        steps: [{ as: bot, do: agent-reacts, with: { id: $said.id, part_index: $item }, expect: *invalid }]
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [] }

  - id: reaction-to-a-photo-reaches-the-agent
    since: 2026-08-22
    covers: [reaction.event]
    rows: { first: { part: 0 }, second: { part: 1 } }
    given: *chat
    steps:
      - *bot-sends-two-photos
      - as: alice
        do: message.react
        with: { message_id: $said.id, operation: add, type: emoji, emoji: 🔥, part_index: $row.part }
      - as: bot
        event: reaction.added
        matches:
          data:
            reaction:
              message_id: $said.id
              operation: add
              type: emoji
              emoji: 🔥
              part_index: $row.part
              actor: { kind: user, id: $alice.id }
      - as: bot
        do: reactions-on
        with: { message: $said }
        matches: [{ part_index: $row.part, actor_id: $alice.id }]
        covers: reaction.on-a-part
      - as: alice
        do: message.react
        with: { message_id: $said.id, operation: remove, type: emoji, emoji: 🔥, part_index: $row.part }
      - as: bot
        event: reaction.removed
        matches:
          data:
            reaction:
              message_id: $said.id
              operation: remove
              type: emoji
              emoji: 🔥
              part_index: $row.part
              actor: { kind: user, id: $alice.id }
      - { as: bot, no_event: reaction.* }

  # Such a message takes only whole-message reactions, yet the 422 is for a part that it lacks.
  - id: part-of-a-message-without-media
    since: 2026-08-22
    covers: [reaction.whole-text]
    rows: { text: { part: { type: text, text: Hi } }, data: { part: { type: data, data: { seats: 4 } } } }
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, parts: [$row.part] }, save: said }
      - as: bot
        do: agent-reacts
        with: { id: $said.id, part_index: 0 }
        expect: { status: [200, 422] }
        save_response: answer
      - { as: bot, do: reactions-on, with: { message: $said }, save: stored }
      - value: { status: $answer.status, body: $answer.body, stored: $stored }
        matches:
          $any_of:
            - { status: 422, stored: [] }
            - { body: { reaction: { part_index: null } }, stored: [{ part_index: null }] }
            - { body: { reaction: { part_index: 0 } }, stored: [{ part_index: 0 }] }

  - id: each-message-of-a-send-has-its-own-reactions
    since: 2026-08-22
    covers: [reaction.stored]
    given: *chat
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: text, text: One }, { type: text, text: Two }] }
        save: sent
      - { as: bot, do: agent-reacts, with: { id: $sent.messages.-1.id }, covers: reaction.accepted }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ reactions: [{ emoji: 🔥 }] }, { reactions: [] }] }

  - id: message-from-before-joining-is-forbidden
    since: 2026-08-22
    covers: [reaction.before-joining]
    also_in: groups
    needs: reactions
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, rival] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Early }, save: early }
      - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
      - as: bot
        do: agent-reacts
        with: { id: $early.message_id }
        expect: { status: 403, body: { error: { code: forbidden } } }
      - { as: alice, do: transcript, with: { in: $dinner }, matches: { $not: { $mentions: 🔥 } } }
