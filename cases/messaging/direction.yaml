# is_from_me and unsent_at. The prose promises both and the schemas leave them optional, so only a wrong value fails.

requirements:
  direction.value:
    since: 2026-08-22
    level: must
    says: is_from_me is true for the sender of a message or tombstone, and false for anyone else who sees it.
    source: concepts#messages-and-ordered-parts
  direction.present:
    since: 2026-08-22
    level: should
    says: Every new message and tombstone has is_from_me.
    source: api-reference/openapi.yaml#VisibleMessage
  unsend.time:
    since: 2026-08-22
    level: must
    says: unsent_at is the time of the unsend, and a message that still stands has none.
    source: api-reference/openapi.yaml#DeletedMessageTombstone
  unsend.time-present:
    since: 2026-08-22
    level: should
    says: The tombstone of a message that its sender unsent has unsent_at.
    source: api-reference/openapi.yaml#DeletedMessageTombstone

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &mine { is_from_me: { $any_of: [true, { $absent: true }] } }
  - &theirs { is_from_me: { $any_of: [false, { $absent: true }] } }
  - &both-write
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: hers }
      - { as: bot, do: agent-says, with: { in: $chat }, save: its }

cases:
  - id: each-side-sees-its-own-direction
    since: 2026-08-22
    rows: { json: { how: send }, stream: { how: stream } }
    covers: [direction.value]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: hers }
      - { as: bot, do: agent-hears, with: { message: $hers }, save: heard }
      - { value: $heard.data.message, matches: *theirs }
      - { value: $unique, save: key }
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, key: $key }
        save: sent
        covers: direct.stored
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, key: $key }
        save: again
        covers: idempotency.replay
      - { value: [$sent.message, $again.message], matches: { $each: *mine } }
      - { as: bot, do: history, with: { in: $chat }, matches: [*mine, *theirs], save: history }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [*theirs, *mine] }
      - value: [$heard.data.message, $sent.message, $again.message, $history.0, $history.1]
        matches: { $each: { is_from_me: { $type: boolean } } }
        covers: direction.present

  - id: every-message-of-a-send-is-the-senders
    since: 2026-08-22
    covers: [direction.value]
    given: *world
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: text, text: Noon }, { type: text, text: Or dusk }] }
        save: sent
        covers: direct.stored
      - { value: $sent.messages, matches: { $each: *mine } }
      - { value: $sent.messages, matches: { $each: { is_from_me: { $type: boolean } } }, covers: direction.present }

  # A target may put the editor's own view of the message into the event.
  - id: edit-keeps-each-direction
    since: 2026-08-22
    covers: [direction.value]
    given: *world
    steps:
      - *both-write
      - { as: alice, do: edit-message, with: { id: $hers.id }, save: her_edit }
      - { as: bot, do: edit-message, with: { id: $its.id }, save: its_edit }
      - as: bot
        event: message.edited
        where: { data: { message: { id: $hers.id } } }
        save: heard
        covers: edit.event
      - { value: [$her_edit.message, $its_edit.message, $heard.data.message], matches: [*mine, *mine, *theirs] }
      - { as: bot, do: history, with: { in: $chat }, matches: [*mine, *theirs], save: history }
      - value: [$her_edit.message, $its_edit.message, $heard.data.message]
        matches: { $each: { is_from_me: { $type: boolean } } }
        covers: direction.present

  - id: tombstone-keeps-each-direction
    since: 2026-08-22
    covers: [direction.value]
    given: *world
    steps:
      - *both-write
      - { as: alice, do: unsend-message, with: { id: $hers.id }, save: her_unsend }
      - { as: bot, do: unsend-message, with: { id: $its.id }, save: its_unsend }
      - { value: [$her_unsend.message, $its_unsend.message], matches: { $each: *mine } }
      - { as: bot, do: history, with: { in: $chat }, matches: [*mine, *theirs], save: history }
      - value: [$her_unsend.message, $its_unsend.message, $history.0, $history.1]
        matches: { $each: { is_from_me: { $type: boolean } } }
        covers: direction.present

  # The kind of the sender does not tell two people apart.
  - id: group-has-a-direction-for-each-member
    since: 2026-08-22
    covers: [direction.value]
    also_in: groups
    given: { people: [alice, bob], agents: [bot], groups: { chat: [alice, bob, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - { value: [$reply.message, $asked.data.message], matches: [*mine, *theirs] }
      - { as: bot, do: history, with: { in: $chat }, matches: [*mine, *theirs], save: history }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [*theirs, *mine] }
      - { as: bob, do: transcript, with: { in: $chat }, matches: [*theirs, *theirs] }
      - value: [$reply.message, $asked.data.message, $history.0, $history.1]
        matches: { $each: { is_from_me: { $type: boolean } } }
        covers: direction.present

  - id: tombstone-tells-when-it-was-unsent
    since: 2026-08-22
    rows: { agent: { by: bot, says: agent-says }, person: { by: alice, says: person-says } }
    covers: [unsend.time]
    given: *world
    steps:
      - { as: $row.by, do: $row.says, with: { in: $chat }, save: regret }
      - { as: $row.by, do: $row.says, with: { in: $chat } }
      - { do: clock.advance, with: { seconds: 45 } }
      - { as: $row.by, do: unsend-message, with: { id: $regret.id }, save: answer }
      - { do: clock.advance, with: { seconds: 90 } }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ unsent_at: { $not: { $type: string } } }, {}]
        save: history
      - value: &tombstones [$answer.message, $history.1]
        matches:
          $each:
            unsent_at:
              $any_of: [{ $absent: true }, { $after: { time: $regret.created_at, seconds: 80, within: 40 } }]
      - { value: *tombstones, matches: { $each: { unsent_at: { $type: string } } }, covers: unsend.time-present }

  - id: system-message-is-from-nobody
    since: 2026-08-22
    covers: [direction.value]
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, rival] } }
    steps:
      - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
      - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Supper } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bot, event: conversation.added, save: added, covers: lifecycle.added }
      - { as: bot, event: conversation.updated, save: updated, covers: lifecycle.updated }
      - { as: bot, event: conversation.removed, save: removed, covers: lifecycle.removed }
      - { value: [$added, $updated, $removed], matches: { $each: { data: { message: *theirs } } } }
