# Marking a message read and starting to type, in one call. What it shares with /read is in watermarks.yaml.

requirements:
  responding.accepted:
    since: 2026-08-22
    level: must
    says:
      An agent can respond to a message that it received, with a label of up to 80 characters or none, and repeat that.
    source: api-reference/openapi.yaml#beginResponding
    explains: [responding.marks-read, responding.long-label, responding.in-a-group, responding.ephemeral]
  responding.marks-read:
    since: 2026-08-22
    level: must
    says: Responding to a message marks it and all before it as read, on the watermark that /read moves.
    source: api-reference/openapi.yaml#beginResponding
  responding.long-label:
    since: 2026-08-22
    level: must
    says: With a label over 80 characters, responding either marks the message read, or gets 422 and marks nothing.
    source: api-reference/openapi.yaml#BeginRespondingInput
  responding.ephemeral:
    since: 2026-08-22
    level: must
    says: Responding adds no message to the conversation, and its label is in no event.
    source: guides/delivery-model#live-state
  responding.types:
    since: 2026-08-22
    level: must
    says: Responding starts the typing indicator, and only once the read is stored.
    source: api-reference/openapi.yaml#beginResponding
    untestable: The indicator goes only to live devices, and no act reads it.
  responding.in-a-group:
    since: 2026-08-22
    level: must
    says: In a group, an agent can respond to each message of a pending invocation, and that does not spend it.
    source: api-reference/openapi.yaml#beginResponding
  responding.needs-invocation:
    since: 2026-08-22
    level: must
    says: In a group, responding without the agent's pending invocation of that message is refused and marks nothing.
    source: api-reference/openapi.yaml#BeginRespondingInput

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival], lunch: [alice, bot] } }
  - &forbidden { status: 403, body: { error: { code: forbidden } } }
  # The message is hidden from the agent too.
  - &forbidden-or-hidden { status: [403, 404] }

cases:
  - id: responding-marks-read
    since: 2026-08-22
    covers: [responding.marks-read]
    given: *chat
    steps:
      - { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat }, save: said }], save: hers }
      - as: bot
        do: agent-responds
        with: { in: $chat, id: $hers.1.id, label: { $repeat: [é, 80] } }
        save: answer
        covers: responding.accepted
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ status: sent }, { status: read }, { status: read }]
      - { as: bot, do: agent-reads, with: { in: $chat, id: $hers.1.id }, matches: { advanced: false } }
      - { as: bot, do: agent-reads, with: { in: $chat, id: $hers.2.id }, covers: receipt.accepted }
      - { as: bot, do: agent-responds, with: { in: $chat, id: $hers.2.id }, save: answer, covers: responding.accepted }
      - { value: $answer, matches: { advanced: false } }

  # The schema has a maximum, and the page of limits cuts a label short.
  - id: long-label-is-cut-short-or-refused
    since: 2026-08-22
    covers: [responding.long-label]
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        do: agent-responds
        with: { in: $chat, id: $said.id, label: { $repeat: [x, 81] } }
        expect: { status: [200, 422] }
        save_response: answer
      - { as: alice, do: transcript, with: { in: $chat }, save: seen }
      - { value: [$answer.status, $seen.0.status], matches: { $any_of: [[200, read], [422, sent]] } }

  - id: responding-leaves-no-trace
    since: 2026-08-22
    covers: [responding.ephemeral]
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        do: agent-responds
        with: { in: $chat, id: $said.id, label: Looking it up }
        save: answer
        covers: responding.accepted
      - { as: bot, no_event: message.*, where: { $mentions: Looking it up } }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ id: $said.id, $not: { $mentions: Looking it up } }]

  - id: responding-does-not-spend-the-invocation
    since: 2026-08-22
    covers: [responding.in-a-group]
    also_in: groups
    needs: responding
    given: *group
    steps:
      - { canary: label, hidden_from: [rival], covers: responding.ephemeral }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - each: [true, false]
        steps:
          - as: bot
            do: agent-responds
            with: { in: $dinner, id: $asked.data.message.id, invocation_id: $asked.data.invocation_id, label: $label }
            save: answer
          - value: $answer
            matches:
              advanced: $item
              receipt:
                message_id: $asked.data.message.id
                conversation_id: $dinner.id
                through_sequence: $asked.data.message.sequence
                recipient: { kind: agent, id: $bot.id }
                status: read
            covers: receipt.answer
      - { as: bot, do: send, with: { to: $asked } }

  - id: each-message-of-an-invocation-is-a-target
    since: 2026-08-22
    covers: [responding.in-a-group]
    also_in: groups
    needs: responding
    given: *group
    steps:
      - as: alice
        do: message.send
        with:
          conversation_id: $dinner.id
          parts: [{ type: text, text: One }, { type: text, text: Two }]
          invoke: [$bot.id]
      - each: [One, Two]
        steps:
          - as: bot
            event: message.received
            where: { data: { message: { parts: [{ text: $item }] } } }
            matches: { data: { invocation_id: { $type: string } } }
            covers: invocation.delivered
            save: asked
          - as: bot
            do: agent-responds
            with: { in: $dinner, id: $asked.data.message.id, invocation_id: $asked.data.invocation_id }
            matches: { advanced: true }

  - id: wrong-invocation-marks-nothing
    since: 2026-08-22
    covers: [responding.needs-invocation]
    also_in: groups
    needs: responding
    rows:
      # The 403 is for an invocation that is not authorized, and the 422 for one that is missing.
      none: { with: { in: $dinner, id: $asked.data.message.id }, expect: { status: [403, 422] } }
      malformed:
        with: { in: $dinner, id: $asked.data.message.id, invocation_id: not an id }
        expect: { status: 422, body: { error: { code: invalid_request } } }
      another-messages:
        then: [{ as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: other }]
        with: { in: $dinner, id: $asked.data.message.id, invocation_id: $other.data.invocation_id }
        expect: *forbidden
      another-groups:
        then: [{ as: alice, do: invoke, with: { agent: $bot, in: $lunch }, save: other }]
        with: { in: $dinner, id: $asked.data.message.id, invocation_id: $other.data.invocation_id }
        expect: *forbidden
      another-agents:
        then:
          - as: alice
            do: message.send
            with: { conversation_id: $dinner.id, text: Both of you, invoke: [$bot.id, $rival.id] }
          - { as: rival, event: message.received, covers: invocation.delivered, save: other }
        with: { in: $dinner, id: $other.data.message.id, invocation_id: $other.data.invocation_id }
        expect: *forbidden
      ambient-message:
        then:
          - { canary: gossip, hidden_from: [bot], covers: group-scope.no-disclosure }
          - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: ambient }
        with: { in: $dinner, id: $ambient.message_id, invocation_id: $asked.data.invocation_id }
        expect: *forbidden-or-hidden
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - $row.then
      - { as: bot, do: agent-responds, with: $row.with, expect: $row.expect }
      - as: bot
        do: agent-responds
        with: { in: $dinner, id: $asked.data.message.id, invocation_id: $asked.data.invocation_id }
        covers: responding.in-a-group
        save: answer
      - { value: $answer, matches: { advanced: true } }

  - id: ended-invocation-is-refused
    since: 2026-08-22
    covers: [responding.needs-invocation]
    also_in: groups
    needs: responding
    rows:
      spent: { then: [{ as: bot, do: answer-invocation, with: { to: $asked } }], expect: *forbidden }
      removed:
        then: [{ as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }]
        expect: *forbidden-or-hidden
      added-again:
        then:
          - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
        expect: *forbidden-or-hidden
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - $row.then
      - as: bot
        do: agent-responds
        with: { in: $dinner, id: $asked.data.message.id, invocation_id: $asked.data.invocation_id }
        expect: $row.expect
