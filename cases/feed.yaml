# How the runner reads an agent's events. It calls these actions itself, as that agent.

requirements:
  events.direct-message:
    level: must
    says: A person's message in a direct conversation reaches the agent as message.received.
    source: reference/events#messagereceived
    explains: [direct.once, direct.payload]
  events.poll:
    level: must
    says: An agent with no enabled webhook reads its events from GET /v1/events.
    source: guides/delivery-model#incoming-messages
    explains: [poll.events, poll.without-webhooks]
  events.webhook:
    level: must
    says: An agent can register a webhook, and every delivery to it is signed with the secret that it was given.
    source: guides/webhooks#verify-every-request

actions:
  feed.poll:
    covers: events.poll
    params: [cursor, timeout]
    steps:
      - request: GET /v1/events
        query: { cursor: $cursor, timeout: $timeout }
        expect: { status: 200 }
        save: page
    result: { events: $page.events, cursor: $page.next_cursor }

  feed.subscribe:
    covers: events.webhook
    params: [url]
    steps:
      - request: POST /v1/webhooks
        json: { url: $url }
        expect: { status: 201 }
        save: made
    result: { id: $made.webhook.id, secret: $made.signing_secret }

  feed.verify:
    covers: events.webhook
    params: [subscription, delivery]
    steps:
      - { value: $delivery, matches: { $signed_with: $subscription.secret } }

  feed.unsubscribe:
    params: [subscription]
    steps:
      - request: DELETE /v1/webhooks/${subscription.id}

  # A message from a new person. All that happened earlier is in the log before it,
  # so reading up to it shows that an event did not come.
  marker:
    covers: events.direct-message
    steps:
      - { do: user.create, with: { name: marker }, save: person }
      - { do: agent.install, with: { user_id: $person.user_id, agent_id: $as.id }, save: chat }
      - do: message.send
        with: { user_id: $person.user_id, conversation_id: $chat.conversation_id, text: marker }
        save: sent
      - event: message.received
        where: { data: { message: { id: $sent.message_id } } }
