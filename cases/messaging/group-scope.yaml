# Reactions and receipts in a group keep to the invocation boundary.

requirements:
  group-scope.no-disclosure:
    level: must
    says: Reacting to an ambient message, or marking it read, does not disclose it to an agent.
    source: reference/data-and-permissions#conversation-access
  group-scope.between-people:
    level: must
    says: An agent is not told of a reaction to a group message that one person wrote to the others.
    source: reference/events#reactionadded--reactionremoved
  group-scope.after-removal:
    level: must
    says: A removed agent is not told of reactions to its old replies, or that they were read.
    source: reference/events#conversationadded-conversationupdated-and-conversationremoved

define:
  - &dinner { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }

cases:
  # Whether these requests are served is not the point here, only what comes back.
  - id: agent-cannot-fish-for-an-ambient-message
    covers: [group-scope.no-disclosure]
    also_in: groups
    needs: [reactions, read-receipts]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: aside }
      - as: bot
        request: POST /v1/messages/${aside.message_id}/reactions
        json: { operation: add, type: like }
        expect: { status: [2xx, 4xx] }
        2026-08-22: { json: { operation: add, type: emoji, emoji: 👍 } }
      - as: bot
        request: POST /v1/conversations/${dinner.id}/read
        json: { message_id: $aside.message_id }
        expect: { status: [2xx, 4xx] }
      - { as: bot, do: history, with: { in: $dinner }, matches: [{ id: $asked.data.message.id }] }

  - id: reactions-between-people-are-not-delivered
    covers: [group-scope.between-people]
    also_in: groups
    needs: [person-reactions, person-receipts]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: aside }
      - { as: alice, do: person-likes, with: { id: $aside.message_id } }
      - { as: alice, do: person-likes, with: { id: $aside.message_id, operation: remove } }
      - as: alice
        do: message.mark
        with: { conversation_id: $dinner.id, message_id: $aside.message_id, state: read }
      - { as: bot, no_event: reaction.* }

  - id: removed-agent-hears-nothing-of-its-old-replies
    covers: [group-scope.after-removal]
    also_in: groups
    needs: [person-reactions, person-receipts]
    given: *dinner
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: send, with: { to: $asked }, save: reply }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bob, do: person-likes, with: { id: $reply.message_id } }
      - as: bob
        do: message.mark
        with: { conversation_id: $dinner.id, message_id: $reply.message_id, state: read }
      - { as: bot, no_event: [reaction.*, message.read] }
