# Helpers of the delivery profile.

requirements:
  poll.events:
    level: must
    says: An agent that follows next_cursor from poll to poll is given each of its events.
    source: guides/delivery-model#incoming-messages
    explains:
      - poll.limit
      - poll.redelivery
      - poll.own-log
      - poll.token-rotation
      - poll.retention
      - poll.default-cursor
      - invocation.race-events
    2026-08-22: { source: guides/long-polling#the-poll-loop }
  poll.after-cursor:
    level: must
    says: A poll gives only what lies past its cursor, so an agent that follows next_cursor reaches an empty page.
    source: guides/delivery-model#incoming-messages
    explains:
      - poll.events
      - poll.wakes
      - poll.empty-page
      - poll.cursor-ahead
      - poll.cursor-expired
      - poll.marks-delivered
      - poll.holds
    2026-08-22: { source: guides/long-polling#the-poll-loop }
  webhook.register:
    level: must
    says: Registering a URL gives 201 with an enabled endpoint for that URL, a wh_ id and its signing secret.
    source: api-reference/openapi.yaml#createWebhook
    explains: [events.webhook]
  webhook.unresolved-host:
    level: should
    says: An HTTPS URL can be registered even if its host does not resolve yet.
    source: api-reference/openapi.yaml#createWebhook
  webhook.list:
    level: must
    says: The list holds each of the agent's endpoints, as it now is.
    source: api-reference/openapi.yaml#listWebhooks
  webhook.update:
    level: must
    says: An update sets the URL, filter or enabled state that it names, and leaves the rest alone.
    source: api-reference/openapi.yaml#updateWebhook
    explains: [webhook.new-url, webhook.disabled, webhook.limit-on-enable]
  webhook.delete:
    level: must
    says: Deleting an endpoint gives 204 and removes that endpoint alone.
    source: api-reference/openapi.yaml#deleteWebhook
    explains: [webhook.deleted, webhook.gone]
  webhook.rotate:
    level: must
    says: Rotation gives the same endpoint with a new secret, and a secret_prefix that no longer names the old one.
    source: api-reference/openapi.yaml#rotateWebhookSecret
    explains: [webhook.rotation-*]
  webhook.delivered:
    level: must
    says: An event is sent to an enabled endpoint that subscribes to it.
    source: guides/webhooks
    explains: [webhook.every-endpoint, webhook.replay, webhook.retried, webhook.failure-contained]

features:
  # The docs ask for a public URL, so a target may refuse this one. The agent has no events, so nothing is sent.
  unresolved-webhook-hosts:
    covers: webhook.unresolved-host
    given: { agents: [bot] }
    steps: [{ do: unresolved-webhook-host, save: host }]
    probe:
      - { as: bot, do: register-webhook, with: { url: $host.url } }
    unserved: [400, 403, 404, 405, 422, 501]

actions:
  # As an agent: have 8 people write to it, so that none meets the rate limit.
  write-104-messages:
    params: [writers]
    steps:
      - { value: $as.id, save: agent_id }
      - each: $writers
        steps:
          - { value: $item, save: writer }
          - { as: $writer, do: agent.install, with: { agent_id: $agent_id }, save: chat }
          - as: $writer
            repeat: 13
            steps: [{ do: message.send, with: { conversation_id: $chat.conversation_id, text: "Are you there?" } }]

  # As an agent: one poll. Unlike `feed.poll`, it gives the whole response, and leaves the blame to its caller.
  poll-once:
    says: [polls, "from cursor ${cursor}", "with limit ${limit}"]
    optional: { cursor: null, timeout: 0, limit: null }
    steps:
      - request: GET /v1/events
        query: { cursor: $cursor, timeout: $timeout, limit: $limit }
        expect: { status: 200 }

  # As an agent: follow the log until the messages `for` have all come, however late and in however many pages. The
  # result has all the `events`, and the last page's `cursor` and `next_cursor`. That page is not yet acknowledged.
  poll-for:
    covers: poll.events
    params: [for]
    optional: { cursor: 0, limit: 100 }
    steps:
      - { value: { events: [], next_cursor: $cursor }, save: read }
      - repeat: 30
        until: { $each: { $contains: { event_type: message.received } } }
        steps:
          - { do: poll-once, with: { cursor: $read.next_cursor, timeout: 1, limit: $limit }, save: page }
          - value:
              events: { $concat: [$read.events, $page.events] }
              cursor: $read.next_cursor
              next_cursor: $page.next_cursor
            save: read
          - each: $for
            steps: [{ value: $read.events, where: { data: { message: { id: $item } } } }]
    result: $read

  # As an agent: acknowledge everything. The result is the cursor that gave an empty page.
  poll-to-end:
    covers: poll.after-cursor
    optional: { cursor: 0 }
    steps:
      - { value: { next_cursor: $cursor }, save: page }
      - repeat: 30
        until: { events: [] }
        steps:
          - { value: $page.next_cursor, save: end }
          - { do: poll-once, with: { cursor: $end }, save: page }
    result: $end

  # The result, `{ url }`, stands in for a receiver on a target that takes only HTTPS.
  # A case that calls it needs `unresolved-webhook-hosts`.
  unresolved-webhook-host:
    steps:
      - { value: { url: "https://agent.invalid/${unique}" } }

  # As an agent: register an endpoint, under another rule than `feed.subscribe`. The result is `{ webhook,
  # signing_secret }`, which the next three take as `hook`.
  register-webhook:
    says: ["registers a webhook", "for ${events}"]
    covers: webhook.register
    params: [url]
    optional: { events: null }
    steps:
      - request: POST /v1/webhooks
        json: { url: $url, events: $events }
        expect: { status: 201 }

  # As an agent: change an endpoint. The result is the response.
  update-webhook:
    says: sets ${set} on ${hook.webhook}
    covers: webhook.update
    params: [hook, set]
    steps:
      - request: PATCH /v1/webhooks/${hook.webhook.id}
        json: $set
        expect: { status: 200 }

  # As an agent: give an endpoint a new secret. The result is the response.
  rotate-webhook:
    says: rotates the secret of ${hook.webhook}
    covers: webhook.rotate
    params: [hook]
    steps:
      - request: POST /v1/webhooks/${hook.webhook.id}/rotate-secret
        expect: { status: 200 }

  # As an agent: delete an endpoint.
  delete-webhook:
    says: deletes ${hook.webhook}
    covers: webhook.delete
    params: [hook]
    steps:
      - request: DELETE /v1/webhooks/${hook.webhook.id}
        expect: { status: 204 }

  # As an agent: its endpoints.
  list-webhooks:
    steps:
      - { request: GET /v1/webhooks, expect: { status: 200 }, save: list }
    result: $list.webhooks

  # As an agent: delete whatever endpoints it has.
  delete-all-webhooks:
    steps:
      - { do: list-webhooks, save: webhooks }
      - each: $webhooks
        steps: [{ request: "DELETE /v1/webhooks/${item.id}", expect: { status: [204, 404] } }]
