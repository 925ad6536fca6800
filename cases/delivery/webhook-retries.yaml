# What the target does with a receiver's answer. Any schedule is right, so the clock moves until the tries play out.

requirements:
  webhook.retried:
    level: must
    says: A delivery that gets no answer, or a 408, 429 or 5xx, is tried again.
    source: guides/webhooks#acknowledge-and-deduplicate
  webhook.stable-id:
    level: must
    says: Every try carries the same event, with the same event_id and webhook-id.
    source: guides/webhooks#verify-every-request
  webhook.accepted:
    level: must
    says: Any 2xx ends the tries of a delivery.
    source: guides/webhooks#acknowledge-and-deduplicate
  webhook.final:
    level: must
    says: A redirect, or a 4xx other than 408 and 429, is neither followed nor tried again.
    source: guides/webhooks#acknowledge-and-deduplicate
  webhook.try-limit:
    level: must
    says: A delivery gets at most 10 tries.
    source: reference/limits#webhooks
  webhook.all-tries:
    level: should
    says: A delivery that keeps failing gets all 10 tries.
    source: reference/limits#webhooks
  webhook.failure-contained:
    level: must
    says: A delivery that fails for good stops no other event, and no delivery to another endpoint.
    source: guides/webhooks#acknowledge-and-deduplicate
  webhook.marks-delivered:
    level: must
    says: A message shows as delivered to its sender when an endpoint has accepted it, and not when it was refused.
    source: guides/webhooks#acknowledge-and-deduplicate
  webhook.try-timeout:
    level: must
    says: A try that has no answer after 10 seconds is given up, and tried again.
    source: reference/limits#webhooks
    untestable: It takes over 10 seconds of real time, which no move of the clock shortens.
  webhook.backoff:
    level: should
    says: The wait between tries grows exponentially, with jitter.
    source: guides/webhooks#acknowledge-and-deduplicate
    untestable: The docs give no base, factor or cap, so no schedule can be shown to be wrong.

define:
  - &chat
    events: webhook
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
    finally: [{ as: bot, do: delete-all-webhooks }]
  - &register { as: bot, do: register-webhook, with: { url: $inbox.url, events: [message.received] }, save: hook }
  - &write { as: alice, do: write-to-agent, with: { in: $chat }, save: message }
  - &of-message { data: { message: { id: $message } } }
  - &first-try
    { as: bot, event: message.received, at: $inbox, where: *of-message, covers: webhook.delivered, save: first }
  - &next-try { <<: *first-try, advancing: 3600, covers: webhook.retried, save: next }
  - &no-try { as: bot, no_event: message.received, at: $inbox, advancing: 3600 }

cases:
  - id: passing-failure-is-retried
    covers: [webhook.retried]
    <<: *chat
    rows:
      hang-up: { answer: drop }
      status-408: { answer: 408 }
      status-429: { answer: 429 }
      status-500: { answer: 500 }
      status-501: { answer: 501 }
      status-503: { answer: 503 }
      status-599: { answer: 599 }
    steps: [{ receiver: inbox, answers: [$row.answer, 204] }, *register, *write, *first-try, *next-try]

  - id: tries-carry-the-same-event
    covers: [webhook.stable-id]
    <<: *chat
    steps:
      - { receiver: inbox, answers: [500, 500, 204] }
      - *register
      - *write
      - *first-try
      - { value: $first.delivery.headers, matches: { webhook-id: $first.event_id }, covers: webhook.id-header }
      - repeat: 2
        steps:
          - *next-try
          - value: $next
            matches:
              event_id: $first.event_id
              created_at: { $after: { time: $first.created_at } }
              data: { message: { parts: $first.data.message.parts } }
              delivery: { headers: { webhook-id: $first.event_id } }
          - { value: $next.delivery, matches: { $signed_with: $hook.signing_secret }, covers: webhook.signature }

  - id: success-ends-the-tries
    covers: [webhook.accepted]
    <<: *chat
    rows:
      status-200: { answers: [200] }
      status-202: { answers: [202] }
      after-a-failure: { answers: [503, 204] }
    steps:
      - { receiver: inbox, answers: $row.answers }
      - *register
      - *write
      - *first-try
      # Delivery is at least once, so a stray repeat is no fault. A run of them is.
      - { <<: *no-try, where: { delivery: { try: { $gte: 5 } } } }

  - id: other-answer-is-final
    covers: [webhook.final]
    <<: *chat
    rows:
      status-302: { answer: 302 }
      status-307: { answer: 307 }
      status-400: { answer: 400 }
      status-401: { answer: 401 }
      status-404: { answer: 404 }
      status-409: { answer: 409 }
      status-410: { answer: 410 }
    steps: [{ receiver: inbox, answers: [$row.answer] }, *register, *write, *first-try, *no-try]

  - id: tries-stop-at-ten
    covers: [webhook.try-limit]
    <<: *chat
    steps:
      - { receiver: inbox, answers: [500] }
      - *register
      - *write
      - *first-try
      # Steps of 6 hours play out a slow schedule, and stay inside the 7 days for which an event is kept.
      - { repeat: 9, steps: [{ <<: *next-try, advancing: 21600 }], covers: webhook.all-tries, precondition: true }
      - { <<: *no-try, where: { delivery: { try: { $gt: 10 } } }, advancing: 21600 }

  - id: failed-delivery-stops-no-other
    covers: [webhook.failure-contained]
    <<: *chat
    steps:
      - { receiver: inbox, answers: [400] }
      - { receiver: healthy }
      - *register
      - { as: bot, do: register-webhook, with: { url: $healthy.url } }
      - *write
      - *first-try
      - { <<: *first-try, at: $healthy, covers: webhook.failure-contained }
      - *write
      - { <<: *first-try, covers: webhook.failure-contained }

  - id: success-elsewhere-does-not-end-the-tries
    covers: [webhook.retried]
    <<: *chat
    steps:
      - { receiver: inbox, answers: [500, 204] }
      - { receiver: healthy }
      - *register
      - { as: bot, do: register-webhook, with: { url: $healthy.url } }
      - *write
      - *first-try
      - { <<: *first-try, at: $healthy }
      - *next-try

  - id: answer-decides-the-delivered-receipt
    covers: [webhook.marks-delivered]
    <<: *chat
    tries: 3
    rows:
      status-200: { answer: 200, status: delivered }
      status-202: { answer: 202, status: delivered }
      status-400: { answer: 400, status: sent }
    steps:
      - { receiver: inbox, answers: [$row.answer] }
      - *register
      - *write
      - *first-try
      # The quiet time lets the target record the answer.
      - { as: bot, no_event: message.received, at: $inbox, where: { $not: *of-message } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $message, status: $row.status }] }
