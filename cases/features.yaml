# What `groups` uses where a target has it, and does without elsewhere. `messaging` requires all of it: its own cases
# name none of these features, so they fail, or cannot run, on a target that lacks one.

requirements:
  reaction.served:
    level: should
    says: POST /v1/messages/{id}/reactions is served, so that its rules can be checked in a group.
    source: api-reference/openapi.yaml#reactToMessage
  reaction.person-served:
    level: should
    says: The target offers message.react, so that a person's reactions can be checked in a group.
    source: guides/reactions#receiving-reaction-events
  auth.rotation-served:
    level: should
    says: The target offers agent.rotate_token, so that a new token can be checked in a group.
    source: authentication

features:
  # It also counts as served if it lets only an outsider through.
  reactions:
    covers: reaction.served
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Thanks }, save: sent }
    probe:
      - { as: bot, do: agent-reacts, with: { id: $sent.message_id } }
      - { as: rival, do: agent-reacts, with: { id: $sent.message_id } }

  person-reactions: { covers: reaction.person-served, action: message.react }
  token-rotation: { covers: auth.rotation-served, action: agent.rotate_token }
