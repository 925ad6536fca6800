# What a reaction is answered with, and where it sits. A slot is one actor's place on a message, or on one of its photos.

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
  - &chat
    since: 2026-08-22
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &hers { as: alice, do: person-says, with: { in: $chat }, save: said }
  - &its { as: bot, do: agent-says, with: { in: $chat }, save: said }
  - &photos
    as: bot
    steps:
      - { repeat: 2, steps: [{ do: upload-attachment }], save: files }
      - do: agent-says
        with:
          in: $chat
          parts: [{ type: media, attachment_id: $files.0.id }, { type: media, attachment_id: $files.1.id }]
        save: said
  - &react { as: bot, do: agent-reacts, with: { id: $said.id }, covers: reaction.accepted }
  - &stored { as: bot, do: reactions-on, with: { message: $said } }
  - &by-alice { message_id: $said.id, operation: add, type: emoji, emoji: 🔥 }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }

cases:
  - id: answer-is-the-reaction
    <<: *chat
    covers: [reaction.answer]
    rows:
      whole-message: { first: [*hers], shown: null }
      whole-media-message: { first: [*photos], shown: null }
      first-photo: { first: [*photos], part: 0, shown: 0 }
      second-photo: { first: [*photos], part: 1, shown: 1 }
    steps:
      - $row.first
      - each: [add, add, remove]
        steps:
          - { <<: *react, with: { id: $said.id, operation: $item, part_index: $row.part }, save: answer }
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
    <<: *chat
    covers: [reaction.replaces]
    rows:
      whole-message: { first: [*hers], shown: null }
      photo: { first: [*photos], part: 1, shown: 1 }
    steps:
      - $row.first
      - { as: alice, do: message.react, with: { <<: *by-alice, part_index: $row.part } }
      - { <<: *react, with: { id: $said.id, part_index: $row.part } }
      - { <<: *react, with: { id: $said.id, emoji: 🎉, part_index: $row.part }, save: answer }
      - { value: $answer, matches: { reaction: { emoji: 🎉, operation: add } }, covers: reaction.answer }
      - <<: *stored
        matches:
          $unordered:
            - &alices { emoji: 🔥, actor_id: $alice.id, part_index: $row.shown }
            - { emoji: 🎉, actor_id: $bot.id, part_index: $row.shown }
      # The first does not come back.
      - { <<: *react, with: { id: $said.id, operation: remove, emoji: 🎉, part_index: $row.part } }
      - { <<: *stored, matches: [*alices] }

  - id: racing-emoji-leave-one
    <<: *chat
    covers: [reaction.replaces]
    steps:
      - repeat: 3
        steps:
          - *hers
          - race: [*react, { <<: *react, with: { id: $said.id, emoji: 🎉 } }]
          - { <<: *stored, matches: [{ emoji: { $any_of: [🔥, 🎉] } }] }

  # Whether the first is announced as removed is open.
  - id: persons-second-emoji-reaches-the-agent
    <<: *chat
    covers: [reaction.event]
    steps:
      - *its
      - each: [🔥, 🎉]
        steps:
          - { as: alice, do: message.react, with: { <<: *by-alice, emoji: $item } }
          - { as: bot, event: reaction.added, matches: { data: { reaction: { <<: *by-alice, emoji: $item } } } }
      - { <<: *stored, matches: [{ emoji: 🎉, actor_id: $alice.id }], covers: reaction.replaces }
      - { as: bot, no_event: reaction.*, where: { $mentions: 🎉 } }

  - id: each-photo-is-a-slot
    <<: *chat
    covers: [reaction.on-a-part]
    steps:
      - *photos
      - *react
      - { <<: *react, with: { id: $said.id, part_index: 0 } }
      - { <<: *react, with: { id: $said.id, emoji: 🎉, part_index: 1 } }
      - <<: *stored
        matches:
          $unordered:
            - &whole { emoji: 🔥, part_index: null }
            - { emoji: 🔥, part_index: 0 }
            - &last { emoji: 🎉, part_index: 1 }
      - { <<: *react, with: { id: $said.id, operation: remove, part_index: 0 } }
      - { <<: *stored, matches: { $unordered: [*whole, *last] } }
      - { <<: *react, with: { id: $said.id, operation: remove, emoji: 🎉 } }
      - { <<: *react, with: { id: $said.id, operation: remove } }
      - { <<: *stored, matches: [*last] }

  - id: photo-must-exist
    <<: *chat
    covers: [reaction.valid]
    steps:
      - *photos
      - each: [2, -1, 0.5]
        steps: [{ as: bot, do: agent-reacts, with: { id: $said.id, part_index: $item }, expect: *invalid }]
      - { <<: *stored, matches: [] }

  - id: reaction-to-a-photo-reaches-the-agent
    <<: *chat
    covers: [reaction.event]
    rows: { first: { part: 0 }, second: { part: 1 } }
    steps:
      - *photos
      - { as: alice, do: message.react, with: &act { <<: *by-alice, part_index: $row.part } }
      - as: bot
        event: reaction.added
        matches: { data: { reaction: &told { <<: *act, actor: { kind: user, id: $alice.id } } } }
      - { <<: *stored, matches: [{ part_index: $row.part, actor_id: $alice.id }], covers: reaction.on-a-part }
      - { as: alice, do: message.react, with: { <<: *act, operation: remove } }
      - { as: bot, event: reaction.removed, matches: { data: { reaction: { <<: *told, operation: remove } } } }
      - { as: bot, no_event: reaction.* }

  # Such a message takes only whole-message reactions, yet the 422 is for a part that it lacks.
  - id: part-of-a-message-without-media
    <<: *chat
    covers: [reaction.whole-text]
    rows: { text: { part: { type: text, text: Hi } }, data: { part: { type: data, data: { seats: 4 } } } }
    steps:
      - { <<: *its, with: { in: $chat, parts: [$row.part] } }
      - as: bot
        do: agent-reacts
        with: { id: $said.id, part_index: 0 }
        expect: { status: [200, 422] }
        save_response: answer
      - { <<: *stored, save: stored }
      - value: { status: $answer.status, body: $answer.body, stored: $stored }
        matches:
          $any_of:
            - { status: 422, stored: [] }
            - { body: { reaction: { part_index: null } }, stored: [{ part_index: null }] }
            - { body: { reaction: { part_index: 0 } }, stored: [{ part_index: 0 }] }

  - id: each-message-of-a-send-has-its-own-reactions
    <<: *chat
    covers: [reaction.stored]
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: text, text: One }, { type: text, text: Two }] }
        save: sent
      - { <<: *react, with: { id: $sent.messages.-1.id } }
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
