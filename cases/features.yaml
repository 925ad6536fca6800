# What `groups` uses where a target has it, and does without elsewhere. `messaging` requires all of it: only the cases
# that it shares with `groups` name these features, so its others fail, or cannot run, on a target that lacks one.

requirements:
  reaction.served:
    level: should
    says: POST /v1/messages/{id}/reactions is served, so that its rules can be checked in a group.
    source: api-reference/openapi.yaml#reactToMessage
  reaction.person-served:
    level: should
    says: The target offers message.react, so that a person's reactions can be checked in a group.
    source: guides/reactions#receiving-reaction-events
  receipt.served:
    level: should
    says: POST /v1/conversations/{id}/read is served, so that its rules can be checked in a group.
    source: api-reference/openapi.yaml#markRead
  delivered.served:
    since: 2026-08-22
    level: should
    says: POST /v1/conversations/{id}/delivered is served, so that its rules can be checked in a group.
    source: api-reference/openapi.yaml#markDelivered
  responding.served:
    since: 2026-08-22
    level: should
    says: POST /v1/conversations/{id}/responding is served, so that its rules can be checked in a group.
    source: api-reference/openapi.yaml#beginResponding
  receipt.person-served:
    level: should
    says: The target offers message.mark, so that a person's receipts can be checked in a group.
    source: guides/read-receipts#track-your-replies
  profile.own-served:
    level: should
    says: GET /v1/agents/me is served, so that the groups in an agent's conversation list can be checked.
    source: api-reference/openapi.yaml#getAgentMe
  auth.rotation-served:
    level: should
    says: The target offers agent.rotate_token, so that a new token can be checked in a group.
    source: authentication

features:
  # This and the next three also count as served if they let only an outsider through.
  reactions:
    covers: reaction.served
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Thanks }, save: sent }
    probe:
      - &react
        as: bot
        request: POST /v1/messages/${sent.message_id}/reactions
        json: { operation: add, type: like }
        2026-08-22: { json: { operation: add, type: emoji, emoji: 👍 } }
      - { <<: *react, as: rival }

  read-receipts: &receipts
    covers: receipt.served
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Thanks }, save: sent }
    probe:
      - &read { as: bot, request: "POST /v1/conversations/${chat.id}/read", json: { message_id: $sent.message_id } }
      - { <<: *read, as: rival }

  delivery-receipts:
    <<: *receipts
    since: 2026-08-22
    covers: delivered.served
    probe:
      - &delivered { <<: *read, request: "POST /v1/conversations/${chat.id}/delivered" }
      - { <<: *delivered, as: rival }

  responding:
    <<: *receipts
    since: 2026-08-22
    covers: responding.served
    probe:
      - &responding { <<: *read, request: "POST /v1/conversations/${chat.id}/responding" }
      - { <<: *responding, as: rival }

  # The profile names the agent's owner, whose conversation a list may or may not hold.
  agent-profile:
    covers: profile.own-served
    read_only: true
    probe:
      - { as: test_agent, request: GET /v1/agents/me }

  person-receipts: { covers: receipt.person-served, action: message.mark }
  person-reactions: { covers: reaction.person-served, action: message.react }
  token-rotation: { covers: auth.rotation-served, action: agent.rotate_token }
