# What an endpoint is sent, and how it is signed. Where an event must not come, a later event or a second endpoint
# first shows that the target has got that far.

requirements:
  webhook.request:
    level: must
    says: A delivery is a POST of the event as JSON.
    source: api-reference/openapi.yaml#receiveAgentEventWebhook
  webhook.id-header:
    level: must
    says: The webhook-id header is the event's event_id.
    source: guides/webhooks#verify-every-request
    explains: [webhook.stable-id]
  webhook.timestamp:
    level: must
    says: The webhook-timestamp header is the time of signing, in Unix seconds.
    source: guides/webhooks#verify-every-request
    explains: [webhook.retry-timestamp]
  webhook.signature:
    level: must
    says: A delivery has a Standard Webhooks signature of its id, timestamp and exact body, by its endpoint's secret.
    source: guides/webhooks#verify-every-request
    explains: [events.webhook, webhook.rotation-*, webhook.own-secret, webhook.retry-timestamp]
  webhook.own-secret:
    level: must
    says: Each endpoint has a secret of its own.
    source: guides/webhooks#register-an-endpoint
  webhook.every-endpoint:
    level: must
    says: An event goes to each of the agent's matching endpoints, under one event_id.
    source: guides/delivery-model#incoming-messages
    2026-08-22: { source: api-reference/openapi.yaml#receiveAgentEventWebhook }
  webhook.own-events:
    level: must
    says: An endpoint is sent no other agent's events.
    source: guides/webhooks
    explains: [webhook.replay-scope]
  webhook.filter:
    level: must
    says: An endpoint is sent the event types that its filter now names, and no others.
    source: guides/webhooks#manage-endpoints
    explains: [webhook.replay-scope, poll.logged-meanwhile]
  webhook.new-url:
    level: must
    says: After an endpoint's URL is changed, new events go to the new URL alone.
    source: guides/webhooks#manage-endpoints
  webhook.disabled:
    level: must
    says: An endpoint is sent no new events while it is disabled, and is sent them again once enabled.
    source: api-reference/openapi.yaml#receiveAgentEventWebhook
  webhook.deleted:
    level: must
    says: A deleted endpoint is sent no new events.
    source: api-reference/openapi.yaml#deleteWebhook
  webhook.replay:
    level: must
    says: A new endpoint is sent the agent's matching events of the last 24 hours.
    source: guides/webhooks#register-an-endpoint
    explains: [webhook.replay-scope]
    2026-08-22:
      says: An agent's first endpoint is sent its matching events of the last 24 hours.
      explains: [webhook.replay-scope, webhook.replay-again]
  # "First registration" may be the agent's or the endpoint's.
  webhook.replay-again:
    since: 2026-08-22
    level: should
    says: An agent's later endpoints are sent a replay too.
    source: reference/limits#webhooks
  webhook.replay-scope:
    level: must
    says: A replay leaves out events that are older than 24 hours, outside the filter, or another agent's.
    source: guides/webhooks#register-an-endpoint
  webhook.replay-cap:
    level: must
    says: A replay holds at most 1,000 events.
    source: reference/limits#webhooks
    untestable: It takes over 1,000 messages and as many deliveries, which is more load than a run puts on a target.
  webhook.rotation-overlap:
    level: must
    says: For 24 hours after a rotation, deliveries are signed with both the new secret and the one before it.
    source: guides/webhooks#manage-endpoints
  webhook.rotation-ends:
    level: must
    says: From 24 hours after a rotation, only the new secret signs.
    source: reference/limits#webhooks

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &two-chats { people: [alice], agents: [bot, other], direct: { chat: [alice, bot], aside: [alice, other] } }
  - &register-inbox
    steps:
      - { receiver: inbox }
      - { as: bot, do: register-webhook, with: { url: $inbox.url }, save: hook }
  - &register-spare
    steps:
      - { receiver: spare }
      - { as: bot, do: register-webhook, with: { url: $spare.url }, save: second }
  - &alice-writes
    as: alice
    do: message.send
    with: { conversation_id: $chat.id, text: "Are you there?" }
    save: message
  - &arrives-at-inbox
    as: bot
    event: message.received
    at: $inbox
    where: { data: { message: { id: $message.message_id } } }
    covers: webhook.delivered
    save: got

cases:
  - id: runner-reads-events-by-webhook
    covers: [events.webhook]
    events: webhook
    given: *chat
    steps:
      - *alice-writes
      - { as: bot, event: message.received, where: { data: { message: { id: $message.message_id } } } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: event-is-posted-and-signed
    covers: [webhook.request]
    events: webhook
    given: *chat
    steps:
      - *register-inbox
      # Signing anything but the bytes that are sent shows with text like this.
      - as: alice
        do: message.send
        with: { conversation_id: $chat.id, text: &text "Café at 8? ☕ \"</b>\" 🎉" }
        save: message
      - *arrives-at-inbox
      - value: $got
        matches:
          agent_id: $bot.id
          data: { message: { conversation_id: $chat.id, sender: { id: $alice.id }, parts: [{ text: *text }] } }
          delivery: { method: POST, headers: { content-type: { $regex: "(?i)^application/json" } } }
      - { value: $got.delivery.headers, matches: { webhook-id: $got.event_id }, covers: webhook.id-header }
      # The target may sign by the real clock or by its own.
      - value: $got.delivery.headers
        matches:
          webhook-timestamp:
            $regex: ^[0-9]+$
            $any_of: [{ $after: { time: $now, within: 300 } }, { $after: { time: $got.created_at, within: 300 } }]
        covers: webhook.timestamp
      - { value: $got.delivery, matches: { $signed_with: $hook.signing_secret }, covers: webhook.signature }
      - value: $hook.webhook.created_at
        matches:
          $any_of: [{ $after: { time: $now, within: 120 } }, { $after: { time: $got.created_at, within: 120 } }]
        covers: webhook.register
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: event-goes-to-every-endpoint
    covers: [webhook.every-endpoint]
    events: webhook
    given: *chat
    steps:
      - *register-inbox
      - repeat: 3
        steps: [{ receiver: more }, { as: bot, do: register-webhook, with: { url: $more.url }, covers: webhook.limit }]
      - covers: webhook.limit
        steps: [{ receiver: spare }, { as: bot, do: register-webhook, with: { url: $spare.url }, save: second }]
      - { value: $second.signing_secret, matches: { $not: $hook.signing_secret }, covers: webhook.own-secret }
      - *alice-writes
      - as: bot
        event: message.received
        at: $inbox
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.every-endpoint
        save: got
      - as: bot
        event: message.received
        at: $spare
        where: { data: { message: { id: $message.message_id } } }
        matches: { event_id: $got.event_id }
        covers: webhook.every-endpoint
        save: copy
      - { value: $copy.delivery.headers, matches: { webhook-id: $got.event_id }, covers: webhook.id-header }
      - value: [$got.delivery, $copy.delivery]
        matches: [{ $signed_with: $hook.signing_secret }, { $signed_with: $second.signing_secret }]
        covers: webhook.signature
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: another-agents-event-is-not-sent
    covers: [webhook.own-events]
    events: webhook
    given: *two-chats
    steps:
      - *register-inbox
      - { as: alice, do: message.send, with: { conversation_id: $aside.id, text: "Are you there?" }, save: theirs }
      - *alice-writes
      - *arrives-at-inbox
      - { as: bot, no_event: message.received, at: $inbox, where: { $mentions: $theirs.message_id } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: filter-picks-the-events
    covers: [webhook.filter]
    events: webhook
    rows:
      registered:
        subscribe:
          - { as: bot, do: register-webhook, with: { url: $inbox.url, events: [message.read, reaction.removed] } }
      updated:
        subscribe:
          - { as: bot, do: register-webhook, with: { url: $inbox.url, events: [message.received] }, save: hook }
          - { as: bot, do: update-webhook, with: { hook: $hook, set: { events: [message.read, reaction.removed] } } }
    given: *chat
    steps:
      - { receiver: inbox }
      - $row.subscribe
      - *alice-writes
      - { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
      - { as: alice, do: person-likes, with: { id: $answer.message_id } }
      - { as: alice, do: person-likes, with: { id: $answer.message_id, operation: remove } }
      - { as: bot, event: reaction.removed, at: $inbox }
      - { as: bot, no_event: [message.received, reaction.added], at: $inbox }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: events-follow-a-new-url
    covers: [webhook.new-url]
    events: webhook
    given: *chat
    steps:
      - *register-inbox
      - { receiver: moved }
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { url: $moved.url } } }
      - *alice-writes
      - as: bot
        event: message.received
        at: $moved
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.new-url
        save: got
      - { value: $got.delivery, matches: { $signed_with: $hook.signing_secret }, covers: webhook.signature }
      - { as: bot, no_event: message.received, at: $inbox, where: { data: { message: { id: $message.message_id } } } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: stopped-endpoint-is-sent-nothing
    covers: [$row.rule]
    events: webhook
    rows:
      disabled: { rule: webhook.disabled, act: update-webhook, with: { hook: $hook, set: { enabled: false } } }
      deleted: { rule: webhook.deleted, act: delete-webhook, with: { hook: $hook } }
    given: *chat
    steps:
      - *register-inbox
      - *register-spare
      - { as: bot, do: $row.act, with: $row.with }
      - *alice-writes
      - as: bot
        event: message.received
        at: $spare
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.delivered
        save: got
      - { as: bot, no_event: message.received, at: $inbox, where: { data: { message: { id: $message.message_id } } } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: enabled-again-endpoint-is-sent-events
    covers: [webhook.disabled]
    events: webhook
    given: *chat
    steps:
      - *register-inbox
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: false } } }
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: true } } }
      - *alice-writes
      - as: bot
        event: message.received
        at: $inbox
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.disabled
        save: got
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: new-endpoint-is-sent-earlier-events
    covers: [webhook.replay]
    events: webhook
    given: *chat
    steps:
      - as: alice
        repeat: 3
        steps: [{ do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" } }]
        save: earlier
      - { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
      - { as: alice, do: person-likes, with: { id: $answer.message_id } }
      - *register-inbox
      - { as: bot, event: reaction.added, at: $inbox }
      - each: $earlier.*.message_id
        steps:
          - as: bot
            event: message.received
            at: $inbox
            where: { data: { message: { id: $item } } }
            covers: webhook.replay
            save: got
          - { value: $got.delivery, matches: { $signed_with: $hook.signing_secret }, covers: webhook.signature }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: replay-holds-more-than-a-page
    covers: [webhook.replay]
    events: webhook
    given: { agents: [bot], crowds: { writers: 8 } }
    steps:
      - { as: bot, do: write-104-messages, with: { writers: $writers } }
      - *register-inbox
      - { repeat: 104, steps: [{ as: bot, event: message.received, at: $inbox, where: { delivery: { try: 1 } } }] }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: second-endpoint-gets-a-replay-too
    covers: [webhook.replay]
    2026-08-22: { covers: [webhook.replay-again] }
    events: webhook
    given: *chat
    steps:
      - *register-inbox
      - *alice-writes
      - *arrives-at-inbox
      - *register-spare
      - as: bot
        event: message.received
        at: $spare
        where: { data: { message: { id: $message.message_id } } }
        matches: { event_id: $got.event_id }
        covers: webhook.replay
        save: got
        2026-08-22: { covers: webhook.replay-again }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: replay-keeps-to-the-filter-and-the-agent
    covers: [webhook.replay-scope]
    events: webhook
    given: *two-chats
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $aside.id, text: "Are you there?" } }
      - { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
      - { as: alice, do: person-likes, with: { id: $answer.message_id } }
      - *alice-writes
      - { receiver: inbox }
      - { as: bot, do: register-webhook, with: { url: $inbox.url, events: [message.received] } }
      - as: bot
        event: message.received
        at: $inbox
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.replay
        save: got
      - as: bot
        no_event: [message.received, reaction.added]
        at: $inbox
        where: { $not: { data: { message: { id: $message.message_id } } } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: replay-reaches-back-24-hours
    covers: [webhook.replay-scope]
    events: poll
    given: *chat
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" }, save: too_old }
      # It is in the log before the clock moves.
      - { as: bot, do: poll-for, with: { for: [$too_old.message_id] } }
      - { do: clock.advance, with: { seconds: 600 } }
      - *alice-writes
      - { do: clock.advance, with: { seconds: 86100 } } # leaves each 5 minutes from the edge
      - *register-inbox
      - as: bot
        event: message.received
        at: $inbox
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.replay
        save: got
      # A receiver would reject a replay that was signed with the event's own time.
      - value: $got.delivery.headers.webhook-timestamp
        matches:
          $any_of:
            - { $after: { time: $now, within: 300 } }
            - { $after: { time: $got.created_at, seconds: 86100, within: 300 } }
            - { $after: { time: $hook.webhook.created_at, within: 300 } }
        covers: webhook.timestamp
      - { as: bot, no_event: message.received, at: $inbox, where: { $mentions: $too_old.message_id } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: both-secrets-sign-after-a-rotation
    covers: [webhook.rotation-overlap]
    events: webhook
    rows:
      first-rotation: {}
      second-rotation: { before: [{ as: bot, do: rotate-webhook, with: { hook: $hook }, save: hook }] }
      then-an-update:
        after: [{ as: bot, do: update-webhook, with: { hook: $hook, set: { events: [message.received] } } }]
    given: *chat
    steps:
      - *register-inbox
      - $row.before
      - { as: bot, do: rotate-webhook, with: { hook: $hook }, save: rotated }
      - $row.after
      - *alice-writes
      - *arrives-at-inbox
      - value: $got.delivery
        matches: { $all_of: [{ $signed_with: $rotated.signing_secret }, { $signed_with: $hook.signing_secret }] }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: rotation-leaves-other-endpoints-alone
    covers: [webhook.signature]
    events: webhook
    given: *chat
    steps:
      - *register-inbox
      - *register-spare
      - { as: bot, do: rotate-webhook, with: { hook: $hook }, save: rotated }
      - as: bot
        do: list-webhooks
        matches: { $contains: { id: $second.webhook.id, secret_prefix: $second.webhook.secret_prefix } }
        covers: webhook.rotate
      - *alice-writes
      - as: bot
        event: message.received
        at: $spare
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.delivered
        save: got
      - { value: $got.delivery, matches: { $signed_with: $second.signing_secret } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: old-secret-signs-for-24-hours
    covers: [webhook.rotation-overlap]
    events: webhook
    given: *chat
    steps:
      - *register-inbox
      # The 24 hours run from the rotation, not from the registration.
      - { do: clock.advance, with: { seconds: 600 } }
      - { as: bot, do: rotate-webhook, with: { hook: $hook }, save: rotated }
      - { do: clock.advance, with: { seconds: 86280 } } # 2 minutes short
      - *alice-writes
      - *arrives-at-inbox
      - value: $got.delivery
        matches: { $all_of: [{ $signed_with: $rotated.signing_secret }, { $signed_with: $hook.signing_secret }] }
      - { do: clock.advance, with: { seconds: 240 } }
      - *alice-writes
      - *arrives-at-inbox
      - value: $got.delivery
        matches: { $signed_with: $rotated.signing_secret, $not: { $signed_with: $hook.signing_secret } }
        covers: webhook.rotation-ends
    finally: [{ as: bot, do: delete-all-webhooks }]
