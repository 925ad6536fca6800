# What `doctor` tries. Each case is named for the action or the transport that it needs last.

define:
  - &person { people: [alice] }
  - &agent { agents: [bot] }
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice, bob, carol], agents: [bot], groups: { dinner: [alice, bob, bot] } }
  - &me { as: bot, request: GET /v1/agents/me, expect: { status: 200 } }
  - &say { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hello }, save: said }
  - &answer { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
  - &returns { matches: { $absent: false } }

cases:
  - { id: user.create, given: *person, steps: [{ value: $alice.id, matches: { $regex: ^usr_ } }] }
  - { id: agent.create, given: *agent, steps: [*me] }
  - id: agent.rotate_token
    given: *agent
    steps: [{ do: agent.rotate_token, with: { agent_id: $bot.id }, save: rotated }, { <<: *me, as: rotated }]
  - { id: agent.install, given: *chat, steps: [*answer] }
  - { id: agent.uninstall, given: *chat, steps: [{ <<: *returns, as: alice, do: agent.uninstall, with: { agent_id: $bot.id } }] }
  - { id: agent.block, given: *chat, steps: [{ <<: *returns, as: alice, do: agent.block, with: { agent_id: $bot.id } }] }
  - { id: group.create, given: *group, steps: [{ as: bot, do: history, with: { in: $dinner } }] }
  - id: group.members
    given: *group
    steps: [{ as: alice, do: members, with: { in: $dinner }, matches: { $unordered: [$alice.id, $bob.id, $bot.id] } }]
  - id: group.add
    given: *group
    steps: [{ <<: *returns, as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }]
  - id: group.remove
    given: *group
    steps: [{ <<: *returns, as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bob.id } }]
  - { id: group.leave, given: *group, steps: [{ <<: *returns, as: bob, do: group.leave, with: { conversation_id: $dinner.id } }] }
  - id: group.update
    given: *group
    steps: [{ <<: *returns, as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Supper } }]
  - { id: message.send, given: *chat, steps: [{ <<: [*say, *returns] }] }
  - id: message.list
    given: *chat
    steps: [*answer, { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $answer.message_id }] }]
  - id: message.react
    given: *chat
    steps:
      - *answer
      - { as: alice, do: message.react, with: { message_id: $answer.message_id, operation: add, type: like } }
  - id: message.mark
    given: *chat
    steps:
      - *answer
      - { as: alice, do: message.mark, with: { conversation_id: $chat.id, message_id: $answer.message_id, state: read } }
  - { id: settle, given: *agent, steps: [{ <<: *returns, do: settle }] }
  - { id: clock.advance, given: *agent, steps: [{ <<: *returns, do: clock.advance, with: { seconds: 1 } }] }

  # Showing that nothing came takes a marker there and back.
  - { id: poll, events: poll, given: *agent, steps: [&round-trip { as: bot, no_event: message.unsent }] }
  - { id: webhook, events: webhook, given: *agent, steps: [*round-trip] }
