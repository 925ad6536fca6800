# What `doctor` tries, in this order. Each case is named for the action, route or transport that it is about.
# All else that it uses is its set-up, and has a case further up. A case named `… again` looks closer, where it can.

define:
  - &person { people: [alice] }
  - &agent { agents: [bot] }
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice, bob, carol], agents: [bot], groups: { dinner: [alice, bob, bot] } }
  - &returns { matches: { $absent: false } }
  - &works { as: bot, expect: { status: 2xx } }
  - &say { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hello }, save: said }
  - &answer
    <<: *works
    request: POST /v1/messages
    headers: { Idempotency-Key: $unique }
    json: { conversation_id: $chat.id, parts: [{ type: text, text: Hello }] }
    save: answer
  - &answered { value: { message_id: $answer.messages.0.id }, save: answer, since: 2026-08-22 }
  - &invite
    <<: *works
    request: POST /v1/groups/invites
    headers: { Idempotency-Key: $unique }
    json: { title: Dinner, user_ids: [$alice.id, $bob.id] }
    save: made
  - &guests
    people: [alice, bob]
    agents: [bot]
    direct: { with-alice: [alice, bot], with-bob: [bob, bot] }
  - &upload
    <<: *works
    request: POST /v1/attachments
    headers: { Content-Type: text/plain }
    body: Hello
    save: made
  - &receiver { receiver: hook }
  - &register { <<: *works, request: POST /v1/webhooks, json: { url: $hook.url }, save: made }
  - &unregister { <<: *works, request: "DELETE /v1/webhooks/${made.webhook.id}" }

cases:
  # Actions. These use no route, so that a missing route does not read as a broken action.
  - { id: user.create, given: *person, steps: [{ value: $alice.id, matches: { $regex: ^usr_ } }] }
  - { id: agent.create, given: *agent, steps: [{ <<: *returns, value: $bot.id }] }
  - { id: agent.rotate_token, given: *agent, steps: [{ <<: *returns, do: agent.rotate_token, with: { agent_id: $bot.id } }] }
  - { id: agent.install, given: *chat, steps: [{ <<: *returns, value: $chat.id }] }
  - { id: agent.uninstall, given: *chat, steps: [{ <<: *returns, as: alice, do: agent.uninstall, with: { agent_id: $bot.id } }] }
  - { id: agent.block, given: *chat, steps: [{ <<: *returns, as: alice, do: agent.block, with: { agent_id: $bot.id } }] }
  - { id: group.create, given: *group, steps: [{ <<: *returns, value: $dinner.id }] }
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
    steps: [*say, { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $said.message_id }] }]
  - { id: settle, given: *agent, steps: [{ <<: *returns, do: settle }] }
  - { id: clock.advance, given: *agent, steps: [{ <<: *returns, do: clock.advance, with: { seconds: 1 } }] }

  # Routes. Each request is valid and names things that exist, so a 404 is not about an id.
  - { id: GET /v1/agents/me, read_only: true, steps: [{ <<: *works, as: test_agent, request: GET /v1/agents/me }] }
  - { id: GET /v1/conversations, read_only: true, steps: [{ <<: *works, as: test_agent, request: GET /v1/conversations }] }
  - { id: GET /v1/events, given: *agent, steps: [{ <<: *works, request: GET /v1/events, query: { cursor: 0, timeout: 0 } }] }
  # It succeeds only once an event has expired unread. The pause lets that event reach the log.
  - id: POST /v1/events/reconcile
    since: 2026-08-22
    given: *chat
    steps:
      - *say
      - { <<: *works, request: GET /v1/events, query: { cursor: 0, timeout: 2 }, save: page }
      - *say
      - { pause: 0.5 }
      - { do: clock.advance, with: { seconds: 604920 } }
      - as: bot
        request: GET /v1/events
        query: { cursor: $page.next_cursor, timeout: 0 }
        expect: { status: 410 }
      - <<: *works
        request: POST /v1/events/reconcile
        headers: { Idempotency-Key: $unique }
        json: { expired_cursor: $page.next_cursor, history_reconciled: true }
  - { id: "GET /v1/users/{id}", given: *chat, steps: [*say, { <<: *works, request: "GET /v1/users/${alice.id}" }] }
  - { id: "GET /v1/conversations/{id}", given: *chat, steps: [{ <<: *works, request: "GET /v1/conversations/${chat.id}" }] }
  - id: GET /v1/conversations/{id}/messages
    given: *chat
    steps: [{ <<: *works, request: "GET /v1/conversations/${chat.id}/messages" }]
  - id: POST /v1/conversations/{id}/typing
    given: *chat
    steps: [{ <<: *works, request: "POST /v1/conversations/${chat.id}/typing", json: { started: true } }]
  - id: POST /v1/conversations/{id}/read
    given: *chat
    steps: [*say, { <<: *works, request: "POST /v1/conversations/${chat.id}/read", json: { message_id: $said.message_id } }]
  - id: POST /v1/conversations/{id}/delivered
    since: 2026-08-22
    given: *chat
    steps:
      - *say
      - { <<: *works, request: "POST /v1/conversations/${chat.id}/delivered", json: { message_id: $said.message_id } }
  - id: POST /v1/conversations/{id}/responding
    since: 2026-08-22
    given: *chat
    steps:
      - *say
      - { <<: *works, request: "POST /v1/conversations/${chat.id}/responding", json: { message_id: $said.message_id } }
  - { id: POST /v1/messages, given: *chat, steps: [*answer] }
  - id: PATCH /v1/messages/{id}
    given: *chat
    steps:
      - *answer
      - *answered
      - { <<: *works, request: "PATCH /v1/messages/${answer.message_id}", json: { parts: [{ type: text, text: Hi }] } }
  - id: DELETE /v1/messages/{id}
    given: *chat
    steps: [*answer, *answered, { <<: *works, request: "DELETE /v1/messages/${answer.message_id}" }]
  - id: POST /v1/messages/{id}/reactions
    given: *chat
    steps:
      - *say
      - <<: *works
        request: POST /v1/messages/${said.message_id}/reactions
        json: { operation: add, type: like }
        2026-08-22: { json: { operation: add, type: emoji, emoji: 👍 } }
  - { id: POST /v1/groups/invites, given: *guests, steps: [*invite] }
  - id: GET /v1/groups/invites/{id}
    given: *guests
    steps: [*invite, { <<: *works, request: "GET /v1/groups/invites/${made.invite.id}" }]
  - id: POST /v1/groups/invites/{id}/accept
    given: *guests
    steps: [*invite, { <<: *works, as: alice, request: "POST /v1/groups/invites/${made.invite.id}/accept" }]
  - id: POST /v1/groups/invites/{id}/decline
    given: *guests
    steps: [*invite, { <<: *works, as: alice, request: "POST /v1/groups/invites/${made.invite.id}/decline" }]
  - { id: POST /v1/attachments, given: *agent, steps: [*upload] }
  - id: GET /v1/attachments/{id}
    given: *agent
    steps: [*upload, { <<: *works, request: "GET /v1/attachments/${made.attachment.id}" }]
  - { id: GET /v1/webhooks, given: *agent, steps: [{ <<: *works, request: GET /v1/webhooks }] }
  - { id: POST /v1/webhooks, given: *agent, steps: [*receiver, *register], finally: [*unregister] }
  - { id: "DELETE /v1/webhooks/{id}", given: *agent, steps: [*receiver, *register, *unregister] }
  - id: PATCH /v1/webhooks/{id}
    given: *agent
    steps: [*receiver, *register, { <<: *works, request: "PATCH /v1/webhooks/${made.webhook.id}", json: { enabled: false } }]
    finally: [*unregister]
  - id: POST /v1/webhooks/{id}/rotate-secret
    given: *agent
    steps: [*receiver, *register, { <<: *works, request: "POST /v1/webhooks/${made.webhook.id}/rotate-secret" }]
    finally: [*unregister]

  # Actions that take a route to try, or to see what they did.
  - id: message.react
    given: *chat
    steps:
      - *answer
      - *answered
      - as: alice
        do: message.react
        with: { message_id: $answer.message_id, operation: add, type: like }
        2026-08-22: { with: { message_id: $answer.message_id, operation: add, type: emoji, emoji: 👍 } }
  - id: message.mark
    given: *chat
    steps:
      - *answer
      - *answered
      - { as: alice, do: message.mark, with: { conversation_id: $chat.id, message_id: $answer.message_id, state: read } }
  - id: agent.rotate_token again
    given: *agent
    steps:
      - { do: agent.rotate_token, with: { agent_id: $bot.id }, save: rotated }
      - { <<: *works, as: rotated, request: GET /v1/agents/me }
  - { id: group.create again, given: *group, steps: [{ as: bot, do: history, with: { in: $dinner } }] }
  - id: message.list again
    given: *chat
    steps: [*answer, *answered, { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $answer.message_id }] }]

  # Transports. Showing that nothing came takes a marker there and back.
  - { id: poll, events: poll, given: *agent, steps: [&round-trip { as: bot, no_event: message.unsent }] }
  - { id: webhook, events: webhook, given: *agent, steps: [*round-trip] }
