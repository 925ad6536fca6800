requirements:
  unsend.served:
    level: should
    says: DELETE /v1/messages/{id} is served.
    source: api-reference/openapi.yaml#unsendMessage
    until: 2026-07-31
  unsend.tombstone:
    level: must
    says: An unsent message keeps its id, place, sender and creation time, with the status deleted and no content.
    source: guides/conversation-history
    explains: ["schema:message:/parts", "schema:message:/fallback_text", unsend.final]
  unsend.final:
    level: must
    says: Nothing brings an unsent message back.
    source: concepts#edit-and-unsend
  unsend.window:
    level: must
    says: A message can be unsent for 2 minutes after it was sent, and then gets 409.
    source: reference/limits#message-edit-and-unsend
  unsend.sender-only:
    level: must
    says: An unsend by anyone but the sender, or of no message, gets 404 not_found.
    source: concepts#edit-and-unsend
  unsend.event:
    level: must
    says: A person's unsend reaches the agent once, as message.unsent with the message's id, conversation and sequence.
    source: reference/events#messageunsent
    explains: [unsend.group-event]
  unsend.no-echo:
    level: should
    says: An agent gets no event for its own unsend.
    source: reference/events#messageunsent
  unsend.group-event:
    level: must
    says: In a group, an unsend reaches every agent that the message invoked.
    source: reference/events#messageunsent
  unsend.group-scope:
    level: must
    says: In a group, an unsend reaches no agent that the message did not invoke, and none that has been removed.
    source: reference/events#messageunsent

features:
  # It also counts as served if it lets only the wrong agent through. No person probes it, since a target without the
  # route may answer their token with 401.
  unsends:
    until: 2026-07-31
    covers: unsend.served
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
    probe:
      - { as: bot, do: unsend-message, with: { id: $reply.message.id } }
      - { as: rival, do: unsend-message, with: { id: $reply.message.id } }
      - { as: bot, do: unsend-message, with: { id: $asked.data.message.id } }

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &kept { status: { $not: deleted }, parts: [{ type: text }] }
  - &tombstone
    id: $regret.id
    conversation_id: $chat.id
    sequence: $regret.sequence
    sender: { kind: $regret.sender.kind, id: $regret.sender.id }
    status: deleted
    created_at: { $after: { time: $regret.created_at } }
    $not: { $mentions: Wrong chat }

cases:
  - id: unsend-leaves-a-tombstone-in-place
    rows: { agent: { by: bot, says: agent-says }, person: { by: alice, says: person-says } }
    covers: [unsend.tombstone]
    needs: unsends
    given: *world
    steps:
      - { as: $row.by, do: $row.says, with: { in: $chat } }
      - { as: $row.by, do: $row.says, with: { in: $chat, text: Wrong chat }, save: regret }
      - { as: $row.by, do: unsend-message, with: { id: $regret.id }, save: answer }
      - { value: $answer.message, matches: *tombstone }
      - { as: $row.by, do: $row.says, with: { in: $chat } }
      - as: bot
        do: history
        with: { in: $chat, limit: 1 }
        matches:
          - { status: { $not: deleted }, parts: [{ type: text }], sequence: { $gt: $regret.sequence } }
          - *tombstone
          - *kept
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $not: { $mentions: Wrong chat } } }

  - id: agent-can-unsend-where-a-person-can
    covers: [unsend.allowed]
    needs: unsends
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: hers }
      - { as: alice, do: unsend-message, with: { id: $hers.id } }
      - { as: bot, do: agent-says, with: { in: $chat }, save: regret }
      - { as: bot, do: unsend-message, with: { id: $regret.id } }

  - id: tombstone-shows-no-revision-or-reaction
    covers: [unsend.tombstone]
    needs: [unsends, edits]
    given: *world
    steps:
      - as: bot
        do: send-body
        with:
          json:
            conversation_id: $chat.id
            parts: [{ type: text, text: Wrong chat }]
            suggestions: [{ text: Wrong chat too }]
        save: sent
        covers: send.accepted
        2026-08-22: { do: send, with: { conversation_id: $chat.id, text: Wrong chat } }
      - { value: $sent.message, save: regret }
      - { as: bot, do: edit-message, with: { id: $regret.id, text: Wrong chat again } }
      - as: alice
        do: message.react
        with: { message_id: $regret.id, operation: add, type: question }
        2026-08-22: { with: { message_id: $regret.id, operation: add, type: emoji, emoji: 🤔 } }
      - { as: alice, do: message.mark, with: { conversation_id: $chat.id, message_id: $regret.id, state: read } }
      - { as: bot, do: unsend-message, with: { id: $regret.id }, save: answer }
      - { value: $answer.message, matches: *tombstone }
      - { as: bot, do: history, with: { in: $chat }, matches: [*tombstone] }

  - id: tombstone-cannot-be-edited
    covers: [unsend.final]
    needs: [unsends, edits]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: regret }
      - { as: bot, do: unsend-message, with: { id: $regret.id } }
      - { as: bot, do: edit-message, with: { id: $regret.id }, expect: { status: 4xx }, covers: unsend.final }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ status: deleted }] }

  - id: window-closes-2-minutes-after-the-send
    covers: [unsend.window]
    needs: unsends
    given: *world
    steps:
      - { repeat: 2, steps: [{ as: bot, do: agent-says, with: { in: $chat } }], save: its }
      - { repeat: 2, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
      - { do: clock.advance, with: { seconds: 95 } }
      - covers: unsend.window
        steps:
          - { as: bot, do: unsend-message, with: { id: $its.0.id }, save: answer }
          - { as: alice, do: unsend-message, with: { id: $hers.0.id } }
          - { do: clock.advance, with: { seconds: 45 } }
          - { as: bot, do: unsend-message, with: { id: $its.1.id }, expect: { status: 409 } }
          - { as: alice, do: unsend-message, with: { id: $hers.1.id }, expect: { status: 409 } }
      - { as: bot, do: history, with: { in: $chat }, matches: [*kept, {}, *kept, {}], save: history }
      - value: [$answer.message, $history.3]
        matches: { $each: { created_at: { $after: { time: $its.0.created_at } } } }
        covers: unsend.tombstone

  - id: edit-does-not-reopen-the-window
    covers: [unsend.window]
    needs: [unsends, edits]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: regret }
      - { do: clock.advance, with: { seconds: 140 } }
      - { as: bot, do: edit-message, with: { id: $regret.id }, covers: edit.window }
      - { as: bot, do: unsend-message, with: { id: $regret.id }, expect: { status: 409 }, covers: unsend.window }

  - id: only-the-sender-unsends
    covers: [unsend.sender-only]
    also_in: groups
    needs: unsends
    given: *group
    steps:
      - { as: bob, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - each:
          - { by: $alice, id: $asked.data.message.id }
          - { by: $bot, id: $asked.data.message.id }
          - { by: $bob, id: $reply.message.id }
          - { by: $rival, id: $reply.message.id }
          - { by: $bot, id: msg_01k1m4q9vn2r7t9b4c6qdh8xwy }
        steps:
          - as: $item.by
            do: unsend-message
            with: { id: $item.id }
            expect: { status: 404, body: { error: { code: not_found } } }
        covers: unsend.sender-only
      - { as: alice, do: transcript, with: { in: $dinner }, matches: [*kept, *kept] }
      - { as: bot, no_event: message.unsent }
      - { as: bot, do: unsend-message, with: { id: $reply.message.id } }

  - id: unsend-reaches-the-agent
    covers: [unsend.event]
    needs: unsends
    given: *world
    steps:
      - { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
      - { as: alice, do: unsend-message, with: { id: $hers.1.id } }
      - as: bot
        event: message.unsent
        once: true
        matches: { data: { message_id: $hers.1.id, conversation_id: $chat.id, sequence: $hers.1.sequence } }

  - id: second-unsend-changes-nothing
    covers: [unsend.final]
    needs: unsends
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: regret }
      - { as: alice, do: unsend-message, with: { id: $regret.id } }
      - { as: alice, request: "DELETE /v1/messages/${regret.id}", expect: { status: [200, 404, 409] } }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ status: deleted }] }

  - id: own-unsend-does-not-come-back
    covers: [unsend.no-echo]
    needs: unsends
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: regret }
      - { as: bot, do: unsend-message, with: { id: $regret.id } }
      - { as: bot, no_event: message.unsent, covers: unsend.no-echo }

  # One invocation has been answered and the other is pending.
  - id: unsend-reaches-every-invoked-agent
    covers: [unsend.group-event]
    also_in: groups
    needs: unsends
    given: *group
    steps:
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: Oops, invoke: [$bot.id, $rival.id] } }
      - { as: bot, event: message.received, save: asked, covers: invocation.delivered }
      - { as: bot, do: answer-invocation, with: { to: $asked } }
      - { value: $asked.data.message, save: regret }
      - { as: bob, do: unsend-message, with: { id: $regret.id } }
      - each: [$bot, $rival]
        steps:
          - as: $item
            event: message.unsent
            once: true
            matches: { data: { message_id: $regret.id, conversation_id: $dinner.id, sequence: $regret.sequence } }
          - as: $item
            do: history
            with: { in: $dinner }
            matches: { $contains: { id: $regret.id, status: deleted } }
            covers: unsend.tombstone

  - id: unsends-of-other-messages-stay-private
    covers: [unsend.group-scope]
    also_in: groups
    needs: unsends
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner }, save: asked }
      - { as: rival, do: answer-invocation, with: { to: $asked }, save: reply }
      - { as: alice, do: unsend-message, with: { id: $ambient.message_id } }
      - { as: alice, do: unsend-message, with: { id: $asked.data.message.id } }
      - { as: rival, do: unsend-message, with: { id: $reply.message.id } }
      - { as: bot, no_event: message.unsent }
      - { as: bot, do: history, with: { in: $dinner }, where: { status: deleted }, matches: [] }

  - id: removed-agent-hears-of-no-unsend
    covers: [unsend.group-scope]
    also_in: groups
    needs: unsends
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: alice, do: unsend-message, with: { id: $asked.data.message.id } }
      - { as: bot, no_event: message.unsent }
