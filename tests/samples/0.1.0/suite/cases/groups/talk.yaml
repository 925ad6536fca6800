requirements:
  talk.answered:
    level: must
    says: An invocation arrives once, and the agent can answer it.
    source: guides/talk#invocations
  talk.private:
    level: must
    says: Group talk that does not invoke an agent never reaches it.
    source: guides/talk#invocations

define:
  - &dinner { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }

cases:
  - id: invocation-is-answered
    covers: [talk.answered]
    rows: { json: { how: send }, stream: { how: stream } }
    given: *dinner
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: When, invoke: [$bot.id] } }
      - { as: bot, event: message.received, once: true, save: asked }
      - { as: bot, do: $row.how, with: { to: $asked }, save: sent }
      - { as: bot, do: history, with: { in: $dinner }, matches: [{ id: $sent.message_id }, { id: $asked.data.message.id }] }

  - id: ambient-talk-stays-private
    covers: [talk.private]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner } }
      - { as: bot, no_event: message.*, where: { $mentions: $dinner.id } }
