# A person removes, blocks or adds again the agent of a direct conversation.

requirements:
  removal.stops-sends:
    level: must
    says: Once a person has removed an agent, its messages to them get 403 forbidden and are not stored.
    source: reference/data-and-permissions#removal-and-blocking
    explains: [removal.block-stops-sends, removal.stops-open-streams, removal.stops-other-writes]
  removal.block-stops-sends:
    level: must
    says: Once a person has blocked an agent, its messages to them get 403 forbidden.
    source: guides/conversation-lifecycle#remove-and-return
  removal.stops-open-streams:
    level: must
    says: A stream that finishes after the agent was removed or blocked commits nothing.
    source: guides/your-agent#installation
  removal.stops-other-writes:
    level: must
    says: An agent that was removed or blocked can no longer react, type, mark read, edit or unsend there.
    source: reference/data-and-permissions#removal-and-blocking
    2026-08-22:
      says:
        An agent that was removed or blocked can no longer react, type, respond, send a receipt, edit or unsend there.
  removal.one-pair:
    level: must
    says: Removing or blocking affects that person and that agent alone.
    source: guides/your-agent#installation
  removal.no-events:
    level: must
    says: Installing, removing and blocking an agent make no lifecycle event.
    source: reference/data-and-permissions#removal-and-blocking
  removal.same-conversation:
    level: must
    says: Adding an agent again reuses the direct conversation, with its messages and its sequence.
    source: guides/conversation-lifecycle#remove-and-return
    explains: [removal.return]
  removal.return:
    level: must
    says: Once an agent is added again, messages flow both ways as before.
    source: guides/conversation-lifecycle#remove-and-return

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &forbidden { status: 403, body: { error: { code: forbidden } } }
  - &acts { removed: { act: agent.uninstall }, blocked: { act: agent.block } }
  - &refused { status: [403, 404] }

cases:
  - id: removed-agent-cannot-send
    rows: { json: { how: send }, stream: { how: stream } }
    covers: [removal.stops-sends]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat } }
      - { as: alice, do: agent.uninstall, with: { agent_id: $bot.id } }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, text: Come back }, expect: *forbidden }
      - { as: alice, do: agent.install, with: { agent_id: $bot.id } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $not: { $mentions: Come back } } }

  - id: blocked-agent-cannot-send
    rows: { json: { how: send }, stream: { how: stream } }
    covers: [removal.block-stops-sends]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat } }
      - { as: alice, do: agent.block, with: { agent_id: $bot.id } }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id }, expect: *forbidden }

  # Status 0: the target hung up.
  - id: open-stream-is-refused-at-its-finish
    rows:
      removed: { act: agent.uninstall, then: [{ as: alice, do: agent.install, with: { agent_id: $bot.id } }] }
      blocked: { act: agent.block }
    covers: [removal.stops-open-streams]
    given: *world
    steps:
      - { as: bot, do: open-stream, with: { conversation_id: $chat.id, text: Come back }, save: held }
      - { as: alice, do: $row.act, with: { agent_id: $bot.id } }
      - { as: bot, do: finish-stream, with: { held: $held }, expect: { status: [403, 0] } }
      - $row.then
      # The app may hide the conversation with a blocked agent.
      - as: alice
        do: message.list
        with: { conversation_id: $chat.id }
        refused: either
        matches: { $not: { $mentions: Come back } }

  - id: other-writes-stop-too
    covers: [removal.stops-other-writes]
    rows: *acts
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: hers }
      - { as: alice, do: $row.act, with: { agent_id: $bot.id } }
      - as: bot
        covers: removal.stops-other-writes
        steps:
          - { do: agent-reacts, with: { id: $hers.id }, expect: *refused, 2026-08-22: { expect: *forbidden } }
          - { do: agent-types, with: { in: $chat }, expect: *refused }
          - { do: agent-reads, with: { in: $chat, id: $hers.id }, expect: { status: [403, 404, 422] } }
          - since: 2026-08-22
            steps:
              - { do: agent-takes-delivery, with: { in: $chat, id: $hers.id }, expect: { status: [403, 404, 422] } }
              - { do: agent-responds, with: { in: $chat, id: $hers.id }, expect: *refused }
      # The app may hide the conversation by now.
      - as: alice
        do: message.list
        with: { conversation_id: $chat.id }
        refused: either
        matches:
          $not: { messages: { $contains: { id: $hers.id, $any_of: [{ status: read }, { $mentions: 🔥 }] } } }
        2026-08-22:
          matches:
            $not: { messages: { $contains: { id: $hers.id, $any_of: [{ status: { $not: sent } }, { $mentions: 🔥 }] } } }

  - id: changes-stop-too
    covers: [removal.stops-other-writes]
    needs: $row.feature
    rows:
      - *acts
      - edit: { feature: edits, do: edit-message }
        unsend: { feature: unsends, do: unsend-message }
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, text: Monday }, save: its }
      - { as: alice, do: $row.act, with: { agent_id: $bot.id } }
      - { as: bot, do: $row.do, with: { id: $its.id }, expect: { status: 4xx }, covers: removal.stops-other-writes }
      # The app may hide the conversation by now.
      - as: alice
        do: message.list
        with: { conversation_id: $chat.id }
        refused: either
        matches: { $not: { messages: { $contains: { id: $its.id, $not: { parts: [{ text: Monday }] } } } } }

  - id: other-pairs-carry-on
    rows: *acts
    covers: [removal.one-pair]
    given:
      people: [alice, bob]
      agents: [bot, rival]
      direct: { chat: [alice, bot], his: [bob, bot], hers: [alice, rival] }
    steps:
      - { as: alice, do: $row.act, with: { agent_id: $bot.id } }
      - { as: bot, do: send, with: { conversation_id: $his.id } }
      - { as: rival, do: send, with: { conversation_id: $hers.id } }

  - id: agent-is-not-told
    rows: *acts
    covers: [removal.no-events]
    given: *world
    steps:
      - { as: alice, do: $row.act, with: { agent_id: $bot.id } }
      - { as: bot, no_event: conversation.* }

  - id: adding-again-resumes-the-conversation
    covers: [removal.return]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: before }
      - { as: alice, do: agent.uninstall, with: { agent_id: $bot.id } }
      - as: alice
        do: agent.install
        with: { agent_id: $bot.id }
        matches: { conversation_id: $chat.id }
        covers: removal.same-conversation
      - { as: bot, do: send, with: { conversation_id: $chat.id }, save: after }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ id: $after.message_id, sequence: { $gt: $before.sequence } }, { id: $before.id }]
        covers: removal.same-conversation
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Welcome back }, save: sent }
      - { as: bot, event: message.received, where: { data: { message: { id: $sent.message_id } } } }
      - { as: bot, do: look-up-user, with: { id: $alice.id }, covers: user.lookup }
      - { as: alice, do: agent.uninstall, with: { agent_id: $bot.id } }
      - { as: bot, do: send, with: { conversation_id: $chat.id }, expect: *forbidden, covers: removal.stops-sends }

  - id: installing-twice-makes-one-conversation
    covers: [removal.same-conversation]
    given: *world
    steps:
      - { as: alice, do: agent.install, with: { agent_id: $bot.id }, matches: { conversation_id: $chat.id } }
