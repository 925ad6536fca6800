requirements:
  ours.replies: { level: must, says: An agent can write to a person who installed it. }
  ours.pins-served: { level: should, says: Messages can be pinned. }
  ours.pins: { level: must, says: A pinned message is listed. }

actions:
  greet:
    params: [in]
    optional: { how: Hello }
    steps:
      - { do: send, with: { conversation_id: $in.id, text: $how }, save: sent }
    result: $sent.message

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }

cases:
  - id: greeting-is-stored
    covers: [ours.replies]
    rows: { plain: { text: Hello }, warm: { text: Good to see you } }
    given: *chat
    steps:
      - { as: bot, do: greet, with: { in: $chat, how: $row.text }, within: 30, save: greeting }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $greeting.id, fallback_text: $row.text }] }

  - id: profile-is-there-in-the-end
    tries: 3
    given: *chat
    steps:
      - { as: bot, request: GET /v1/agents/me, expect: { status: 200 } }

  - id: pin-is-listed
    covers: [ours.pins]
    given: *chat
    steps:
      - { as: bot, request: GET /v1/pins, covers: ours.pins-served, precondition: true, save: listed }
      - { value: $listed.pins, matches: { $length: 1 } }
