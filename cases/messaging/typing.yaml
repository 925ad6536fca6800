requirements:
  typing.accepted:
    level: must
    says: A participant's typing signal, with a label of up to 80 characters or none, gets 204.
    source: guides/typing-indicators
    explains: [typing.long-label, typing.keeps-invocation, group.typing]
    2026-08-22: { source: api-reference/openapi.yaml#setTyping }
  typing.long-label:
    level: must
    says: A label over 80 characters is taken, since it is cut short and not refused.
    source: reference/limits#messages
  typing.ephemeral:
    level: must
    says: Typing leaves nothing in the event log or in the conversation.
    source: guides/delivery-model#live-state
  typing.shown:
    level: must
    says: The person's devices show the indicator, with at most 80 characters of its label, until a stop or a message.
    source: guides/typing-indicators#stop-typing
    untestable: The indicator goes only to live devices, and no act reads it.
  typing.participants-only:
    level: must
    says: An agent cannot type in a conversation that it is not in.
    source: api-reference/openapi.yaml#setTyping
  typing.needs-invocation:
    level: must
    says: Typing in a group is refused unless it names one of the agent's pending invocations there.
    source: api-reference/openapi.yaml#setTyping
  typing.keeps-invocation:
    level: must
    says: An agent can type under a pending invocation, and that does not spend it.
    source: api-reference/openapi.yaml#setTyping
  typing.forbidden:
    level: should
    says: Typing where the agent may not gets 403.
    source: api-reference/openapi.yaml#setTyping
  typing.stop-after-reply:
    since: 2026-08-22
    level: must
    says: In a group, a stop under an invocation that was just answered gets 204 or 403.
    source: quickstart#receive-and-reply

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }

cases:
  - id: typing-starts-and-stops
    covers: [typing.accepted]
    given: *world
    steps:
      - { as: bot, do: agent-types, with: { in: $chat } }
      - { as: bot, do: agent-types, with: { in: $chat, label: { $repeat: [é, 80] } } }
      - { as: bot, do: agent-types, with: { in: $chat, started: false } }

  - id: long-label-is-cut-short
    covers: [typing.long-label]
    given: *world
    steps:
      - { as: bot, do: agent-types, with: { in: $chat, label: { $repeat: [x, 81] } }, covers: typing.long-label }

  - id: typing-leaves-no-trace
    covers: [typing.ephemeral]
    given: *world
    steps:
      - { canary: label, hidden_from: [bot] }
      - { as: bot, do: agent-types, with: { in: $chat, label: $label }, covers: typing.accepted }
      - { as: bot, no_event: message.*, where: { $mentions: $chat.id } }
      - { as: bot, do: history, with: { in: $chat }, matches: [] }

  - id: outsider-cannot-type
    covers: [typing.participants-only]
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], aside: [alice, rival] } }
    steps:
      - { as: rival, do: agent-types, with: { in: $chat }, expect: { status: [403, 404] } }
      - { as: rival, do: agent-types, with: { in: $chat, started: false }, expect: { status: [403, 404] } }
      - { as: rival, do: agent-types, with: { in: $chat }, expect: { status: 403 }, covers: typing.forbidden }

  - id: typing-does-not-spend-the-invocation
    covers: [typing.keeps-invocation]
    also_in: groups
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - { canary: label, hidden_from: [rival], covers: typing.ephemeral }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: agent-types, with: { in: $dinner, invocation_id: $asked.data.invocation_id, label: $label } }
      - { as: bot, do: agent-types, with: { in: $dinner, invocation_id: $asked.data.invocation_id, started: false } }
      - { as: bot, do: send, with: { to: $asked } }

  # The quickstart stops in this way, but the route asks for an invocation that is still pending.
  - id: typing-stops-after-the-reply
    since: 2026-08-22
    covers: [typing.stop-after-reply]
    also_in: groups
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked } }
      - as: bot
        do: agent-types
        with: { in: $dinner, invocation_id: $asked.data.invocation_id, started: false }
        expect: { status: [204, 403] }

  - id: group-typing-needs-a-pending-invocation
    rows:
      none: {}
      spent: { id: $asked.data.invocation_id, then: [{ as: bot, do: answer-invocation, with: { to: $asked } }] }
      another-agents:
        id: $other.data.invocation_id
        then: [{ as: alice, do: invoke, with: { agent: $rival, in: $dinner }, save: other }]
      another-groups:
        id: $other.data.invocation_id
        then: [{ as: alice, do: invoke, with: { agent: $bot, in: $lunch }, save: other }]
      removed:
        id: $asked.data.invocation_id
        then: [{ as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }]
      added-again:
        id: $asked.data.invocation_id
        then:
          - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
    covers: [typing.needs-invocation]
    also_in: groups
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival], lunch: [alice, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - $row.then
      - as: bot
        do: agent-types
        with: { in: $dinner, invocation_id: $row.id }
        expect: { status: 4xx }
        save_response: refusal
      - { value: $refusal.status, matches: 403, covers: typing.forbidden }
