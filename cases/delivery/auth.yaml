# Who may poll and manage endpoints. Each request is valid but for its token.

requirements:
  poll.token:
    level: must
    says: A poll with no token, or one that was never issued, gets 401 unauthorized.
    source: api-reference/openapi.yaml#pollEvents
  poll.revoked-token:
    level: must
    says: A poll with a token that has been rotated gets 401 unauthorized.
    source: authentication#store-and-rotate
  reconcile.token:
    since: 2026-08-22
    level: must
    says: Reconciling with no token, one that was never issued, or one that has been rotated gets 401 unauthorized.
    source: api-reference/openapi.yaml#reconcileExpiredEventCursor
  webhook.token:
    level: must
    says: Each webhook route answers no token, or one that was never issued, with 401 unauthorized, and changes nothing.
    source: reference/errors#error-codes
  webhook.revoked-token:
    level: must
    says: Each webhook route answers a token that has been rotated with 401 unauthorized.
    source: authentication#store-and-rotate
  webhook.token-rotation:
    level: must
    says: An agent's endpoints outlast a rotation of its token, and the new token manages them.
    source: api-reference/openapi.yaml#listWebhooks

define:
  - &never-issued Bearer rly_live_0123456789abcdefghjkmnpqrstvwxyz
  # Afterwards the actor `bot` has the old token, and `renewed` the new one.
  - &rotate-token
    steps:
      - { do: agent.rotate_token, with: { agent_id: $bot.id }, save: rotated }
      - { value: { id: $bot.id, token: $rotated.token }, save: renewed }

cases:
  - id: poll-needs-a-token
    covers: [poll.token]
    events: poll
    rows: { events: { route: GET /v1/events, query: { timeout: 0 } } }
    given: { agents: [bot] }
    steps:
      - { request: $row.route, query: $row.query, expect: { status: 401, body: { error: { code: unauthorized } } } }
      - request: $row.route
        query: $row.query
        headers: { Authorization: *never-issued }
        expect: { status: 401, body: { error: { code: unauthorized } } }
      - { as: bot, request: $row.route, query: $row.query, expect: { status: 2xx }, covers: poll.events }
      - *rotate-token
      - as: bot
        request: $row.route
        query: $row.query
        expect: { status: 401, body: { error: { code: unauthorized } } }
        covers: poll.revoked-token
      - { as: renewed, request: $row.route, query: $row.query, expect: { status: 2xx }, covers: poll.token-rotation }

  - id: reconciling-needs-a-token
    since: 2026-08-22
    covers: [reconcile.token]
    events: poll
    given: { agents: [bot] }
    steps:
      - request: POST /v1/events/reconcile
        headers: { Idempotency-Key: $unique }
        json: { expired_cursor: 0, history_reconciled: true }
        expect: { status: 401, body: { error: { code: unauthorized } } }
      - request: POST /v1/events/reconcile
        headers: { Idempotency-Key: $unique, Authorization: *never-issued }
        json: { expired_cursor: 0, history_reconciled: true }
        expect: { status: 401, body: { error: { code: unauthorized } } }
      - *rotate-token
      - as: bot
        request: POST /v1/events/reconcile
        headers: { Idempotency-Key: $unique }
        json: { expired_cursor: 0, history_reconciled: true }
        expect: { status: 401, body: { error: { code: unauthorized } } }
      # A new agent has nothing to reconcile.
      - as: renewed
        request: POST /v1/events/reconcile
        headers: { Idempotency-Key: $unique }
        json: { expired_cursor: 0, history_reconciled: true }
        expect: { status: 409 }
        covers: reconcile.needs-a-gap

  - id: webhook-route-needs-a-token
    covers: [webhook.token]
    needs: $row.feature
    events: $row.events
    rows:
      # A target may take only one of these two kinds of URL.
      - https: { events: poll, feature: unresolved-webhook-hosts, host: [{ do: unresolved-webhook-host, save: host }] }
        receiver: { events: webhook, host: [{ receiver: host }] }
      - list: { route: GET /v1/webhooks, rule: webhook.list }
        register: { route: POST /v1/webhooks, json: { url: "${host.url}/second" }, rule: webhook.register }
        update: { route: "PATCH /v1/webhooks/${hook.webhook.id}", json: { enabled: false }, rule: webhook.update }
        rotate: { route: "POST /v1/webhooks/${hook.webhook.id}/rotate-secret", rule: webhook.rotate }
        delete: { route: "DELETE /v1/webhooks/${hook.webhook.id}", rule: webhook.delete }
    given: { agents: [bot] }
    steps:
      - $row.host
      - { as: bot, do: register-webhook, with: { url: $host.url }, save: hook }
      - { request: $row.route, json: $row.json, expect: { status: 401, body: { error: { code: unauthorized } } } }
      - request: $row.route
        headers: { Authorization: *never-issued }
        json: $row.json
        expect: { status: 401, body: { error: { code: unauthorized } } }
      - as: bot
        do: list-webhooks
        matches: [{ id: $hook.webhook.id, enabled: true, secret_prefix: $hook.webhook.secret_prefix }]
      - *rotate-token
      - as: bot
        request: $row.route
        json: $row.json
        expect: { status: 401, body: { error: { code: unauthorized } } }
        covers: webhook.revoked-token
      - as: renewed
        do: list-webhooks
        matches: [{ id: $hook.webhook.id, enabled: true, secret_prefix: $hook.webhook.secret_prefix }]
        covers: webhook.token-rotation
      - { as: renewed, request: $row.route, json: $row.json, expect: { status: 2xx }, covers: $row.rule }
    finally: [{ as: renewed, do: delete-all-webhooks }, { as: bot, do: delete-all-webhooks }]
