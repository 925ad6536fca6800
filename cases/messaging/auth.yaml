requirements:
  auth.missing-token:
    level: must
    says: A request with no token gets 401 unauthorized, on every route.
    source: reference/errors#error-codes
    explains:
      - auth.wrong-token
      - poll.token
      - webhook.token
      - backend.token-required
      - invite.agent-token
      - invite.person-answers
      - reconcile.token
  auth.wrong-token:
    level: must
    says: A request with a token that was never issued gets 401 unauthorized, on every route.
    source: reference/errors#error-codes
    explains: [poll.token, webhook.token, backend.token-required, invite.agent-token, auth.rotation-revokes]
  auth.valid-token:
    level: must
    says: A request with a valid bearer token is not turned away as unauthorized.
    source: api-reference/overview#conventions
  auth.agents-only:
    level: must
    says: A person's session does not stand in for an Agent Token.
    source: authentication#store-and-rotate
    explains: [invite.agent-token]
  auth.rotation-revokes:
    level: must
    says: Once a token is rotated, the old one gets 401 unauthorized at once.
    source: authentication#store-and-rotate
    explains: [poll.revoked-token, webhook.revoked-token, backend.token-required, invite.agent-token]
  auth.rotation-keeps-agent:
    level: must
    says: A new token acts as the same agent, in the same conversations, and no other agent's token changes.
    source: authentication#store-and-rotate
    explains: [poll.token-rotation, webhook.token-rotation]

define:
  - &unauthorized { status: 401, body: { error: { code: unauthorized } } }
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &forged Bearer rly_live_0123456789abcdefghjkmnpqrstvwxyz
  # What the route answers beyond that is for its own cases to judge. Status 0 is no answer.
  - &let-in { status: { $not: [401, 0] } }
  # A valid request to each route, after the steps of `first`.
  - &agent-routes
    user: { by: bot, route: "GET /v1/users/${alice.id}" }
    send:
      by: bot
      route: POST /v1/messages
      json: { conversation_id: $chat.id, parts: [{ type: text, text: Hello }] }
    stream:
      by: bot
      route: POST /v1/messages
      query: { stream: true, conversation_id: $chat.id }
      version: v1
      stream:
        - { type: start }
        - { type: text-start, id: answer }
        - { type: text-delta, id: answer, delta: Hello }
        - { type: text-end, id: answer }
        - { type: finish, finishReason: stop }
        - "[DONE]"
    edit:
      by: bot
      feature: edits
      first: [{ as: bot, do: agent-says, with: { in: $chat }, save: message }]
      route: PATCH /v1/messages/${message.id}
      json: { parts: [{ type: text, text: Hello }] }
    unsend:
      by: bot
      feature: unsends
      first: [{ as: bot, do: agent-says, with: { in: $chat }, save: message }]
      route: DELETE /v1/messages/${message.id}
    react:
      by: bot
      first: [{ as: alice, do: person-says, with: { in: $chat }, save: message }]
      route: POST /v1/messages/${message.id}/reactions
      json: { operation: add, type: like }
      2026-08-22: { json: { operation: add, type: emoji, emoji: 👍 } }
    invite:
      by: bot
      also_in: groups
      rotation: token-rotation
      route: POST /v1/groups/invites
      json: { title: Dinner, user_ids: [$alice.id] }
    read-invite:
      by: bot
      also_in: groups
      rotation: token-rotation
      first: [{ as: bot, do: invite, with: { user_ids: [$alice.id] }, save: made }]
      route: GET /v1/groups/invites/${made.invite.id}
    conversation: { by: bot, feature: conversation-lookup, route: "GET /v1/conversations/${chat.id}" }
    history: { by: bot, route: "GET /v1/conversations/${chat.id}/messages" }
    typing: { by: bot, route: "POST /v1/conversations/${chat.id}/typing", json: { started: true } }
    read:
      by: bot
      first: [{ as: alice, do: person-says, with: { in: $chat }, save: message }]
      route: POST /v1/conversations/${chat.id}/read
      json: { message_id: $message.id }
    delivered:
      since: 2026-08-22
      by: bot
      first: [{ as: alice, do: person-says, with: { in: $chat }, save: message }]
      route: POST /v1/conversations/${chat.id}/delivered
      json: { message_id: $message.id }
    responding:
      since: 2026-08-22
      by: bot
      first: [{ as: alice, do: person-says, with: { in: $chat }, save: message }]
      route: POST /v1/conversations/${chat.id}/responding
      json: { message_id: $message.id }
    upload: { by: bot, route: POST /v1/attachments, type: text/plain, body: Hello }
    attachment:
      by: bot
      first: [{ as: bot, request: POST /v1/attachments, headers: { Content-Type: text/plain }, body: Hi, save: made }]
      route: GET /v1/attachments/${made.attachment.id}

cases:
  - id: reads-need-a-token
    read_only: true
    rows: { profile: { route: GET /v1/agents/me } }
    steps:
      - { request: $row.route, expect: *unauthorized, covers: auth.missing-token }
      - { request: $row.route, headers: { Authorization: *forged }, expect: *unauthorized, covers: auth.wrong-token }
      - { as: test_agent, request: $row.route, expect: *let-in, covers: auth.valid-token }

  - id: conversation-list-needs-a-token
    read_only: true
    needs: conversation-list
    steps:
      - { request: GET /v1/conversations, expect: *unauthorized, covers: auth.missing-token }
      - request: GET /v1/conversations
        headers: { Authorization: *forged }
        expect: *unauthorized
        covers: auth.wrong-token

  - id: route-needs-a-token
    rows:
      <<: *agent-routes
      accept:
        by: alice
        also_in: groups
        first: [{ as: bot, do: invite, with: { user_ids: [$alice.id] }, save: made }]
        route: POST /v1/groups/invites/${made.invite.id}/accept
      decline:
        by: alice
        also_in: groups
        first: [{ as: bot, do: invite, with: { user_ids: [$alice.id] }, save: made }]
        route: POST /v1/groups/invites/${made.invite.id}/decline
    covers: [auth.valid-token]
    also_in: $row.also_in
    needs: $row.feature
    given: *world
    steps:
      - $row.first
      - request: $row.route
        query: $row.query
        headers: { Idempotency-Key: $unique, Content-Type: $row.type, x-vercel-ai-ui-message-stream: $row.version }
        json: $row.json
        body: $row.body
        stream: $row.stream
        expect: *unauthorized
        covers: auth.missing-token
      - request: $row.route
        query: $row.query
        headers:
          Idempotency-Key: $unique
          Content-Type: $row.type
          x-vercel-ai-ui-message-stream: $row.version
          Authorization: *forged
        json: $row.json
        body: $row.body
        stream: $row.stream
        expect: *unauthorized
        covers: auth.wrong-token
      - as: $row.by
        request: $row.route
        query: $row.query
        headers: { Idempotency-Key: $unique, Content-Type: $row.type, x-vercel-ai-ui-message-stream: $row.version }
        json: $row.json
        body: $row.body
        stream: $row.stream
        expect: *let-in
        covers: auth.valid-token

  - id: old-token-opens-no-route
    rows:
      <<: *agent-routes
      conversations: { feature: conversation-list, route: GET /v1/conversations }
    covers: [auth.rotation-revokes]
    also_in: $row.also_in
    needs: [$row.feature, $row.rotation]
    given: *world
    steps:
      - $row.first
      - { value: "Bearer ${bot.token}", save: old }
      - { do: agent.rotate_token, with: { agent_id: $bot.id } }
      - request: $row.route
        query: $row.query
        headers:
          Idempotency-Key: $unique
          Content-Type: $row.type
          x-vercel-ai-ui-message-stream: $row.version
          Authorization: $old
        json: $row.json
        body: $row.body
        stream: $row.stream
        expect: *unauthorized

  - id: near-miss-is-not-a-token
    covers: [auth.wrong-token]
    given: { agents: [bot] }
    steps:
      - each: [Bearer, Bearer rly_live_, "Bearer ${bot.id}", "Bearer ${bot.token}0000", "Basic ${bot.token}"]
        steps: [{ request: GET /v1/agents/me, headers: { Authorization: $item }, expect: *unauthorized }]

  - id: person-is-not-an-agent
    covers: [auth.agents-only]
    given: *world
    steps:
      - { as: alice, request: GET /v1/agents/me, expect: { status: [401, 403] } }
      - { as: alice, request: "GET /v1/users/${alice.id}", expect: { status: [401, 403, 404] } }

  - id: rotation-revokes-the-old-token
    covers: [auth.rotation-revokes]
    given: { people: [alice] }
    steps:
      - { do: agent.create, with: { name: bot }, save: old }
      - { as: alice, do: agent.install, with: { agent_id: $old.agent_id }, save: chat }
      # A token that has been used may be in a cache.
      - { as: $old, request: GET /v1/agents/me, expect: { status: 200 }, covers: auth.valid-token }
      - { do: agent.rotate_token, with: { agent_id: $old.agent_id }, save: newer }
      - as: $old
        steps:
          - { request: GET /v1/agents/me, expect: *unauthorized }
          - { do: send, with: { conversation_id: $chat.conversation_id }, expect: *unauthorized }
          - { do: stream, with: { conversation_id: $chat.conversation_id }, expect: *unauthorized }
      - { as: alice, do: transcript, with: { in: { id: $chat.conversation_id } }, matches: [] }
      - { do: agent.rotate_token, with: { agent_id: $old.agent_id } }
      - { as: $newer, request: GET /v1/agents/me, expect: *unauthorized }
      - { as: $old, request: GET /v1/agents/me, expect: *unauthorized }

  - id: new-token-is-the-same-agent
    covers: [auth.rotation-keeps-agent]
    given: { people: [alice], agents: [rival] }
    steps:
      - { do: agent.create, with: { name: bot }, save: old }
      - { as: alice, do: agent.install, with: { agent_id: $old.agent_id }, save: chat }
      - { as: $old, do: agent-says, with: { in: { id: $chat.conversation_id } }, save: before }
      - { do: agent.rotate_token, with: { agent_id: $old.agent_id }, save: new }
      - as: $new
        steps:
          - { request: GET /v1/agents/me, expect: { body: { agent: { id: $old.agent_id } } } }
          - { do: send, with: { conversation_id: $chat.conversation_id }, save: after }
          - do: history
            with: { in: { id: $chat.conversation_id } }
            matches: { $unordered: [{ id: $after.message_id, sender: { id: $old.agent_id } }, { id: $before.id }] }
      - { as: rival, request: GET /v1/agents/me, expect: { body: { agent: { id: $rival.id } } } }
