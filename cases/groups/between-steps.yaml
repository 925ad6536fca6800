# One feature acts between two steps of another.

requirements:
  limit.last-agent-always:
    level: must
    says: A target that refuses to remove a group's last agent refuses that after other agents have come and gone too.
    source: guides/group-conversations#limits

define:
  - &dinner { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival], lunch: [alice, bot] } }

cases:
  - id: last-agent-guard-forgets-former-agents
    covers: [limit.last-agent-always]
    given: *dinner
    steps:
      - { as: alice, do: group.remove, with: { conversation_id: $lunch.id, participant_id: $bot.id }, refused: either }
      - { as: alice, do: members, with: { in: $lunch }, where: $bot.id, save: if_guarded }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $rival.id } }
      - each: $if_guarded
        steps:
          - as: alice
            do: group.remove
            with: { conversation_id: $dinner.id, participant_id: $bot.id }
            refused: true
            covers: limit.last-agent-always

  - id: reading-a-group-keeps-no-way-in
    covers: [conversation.not-found]
    needs: conversation-lookup
    given: *dinner
    steps:
      - { as: bot, request: "GET /v1/conversations/${dinner.id}", expect: { status: 200 }, covers: conversation.group }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bot, request: "GET /v1/conversations/${dinner.id}", expect: { status: 404 } }
      - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bot, request: "GET /v1/conversations/${dinner.id}", expect: { status: 200 }, covers: conversation.group }

  - id: edit-does-not-reopen-the-unsend-window
    covers: [unsend.window]
    needs: [unsends, edits]
    given: *dinner
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - { do: clock.advance, with: { seconds: 140 } }
      - each: [{ by: $alice, id: $asked.data.message.id }, { by: $bot, id: $reply.message_id }]
        steps:
          - { as: $item.by, do: edit-message, with: { id: $item.id }, covers: edit.window }
          - { as: $item.by, do: unsend-message, with: { id: $item.id }, expect: { status: 409 }, covers: unsend.window }

  # When a group's message counts as read is open, so the case asks only that none stops being so.
  - id: older-receipt-moves-nothing-back
    covers: [receipt.only-advances]
    needs: read-receipts
    given: *dinner
    steps:
      - { repeat: 3, steps: [{ as: alice, do: invoke, with: { agent: $bot, in: $lunch }, save: asked }], save: asked }
      - { as: bot, do: agent-reads, with: { in: $lunch, id: $asked.2.data.message.id }, covers: receipt.accepted }
      - { do: statuses-in-both-views, with: { person: $alice, agent: $bot, in: $lunch }, save: before }
      - { as: bot, do: agent-reads, with: { in: $lunch, id: $asked.0.data.message.id }, covers: receipt.accepted }
      - { do: statuses-in-both-views, with: { person: $alice, agent: $bot, in: $lunch }, matches: $before }
