# What the target does with a receiver's answer. Any schedule is right, so the clock moves until the tries play out.

requirements:
  webhook.retried:
    level: must
    says: A delivery that gets no answer, or a 408, 429 or 5xx, is tried again.
    source: guides/webhooks#acknowledge-and-deduplicate
    explains:
      - webhook.stable-id
      - webhook.accepted
      - webhook.retry-timestamp
      - webhook.try-limit
      - webhook.marks-delivered
      - webhook.failure-contained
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
  webhook.no-repeats:
    level: should
    says: An event is sent again only after a try that failed.
    source: guides/delivery-model#incoming-messages
    2026-08-22: { source: guides/webhooks#answer-before-you-work }
  webhook.retry-timestamp:
    level: must
    says: Each try is signed afresh, with a webhook-timestamp of its own time.
    source: guides/webhooks#verify-every-request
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
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &register { as: bot, do: register-webhook, with: { url: $inbox.url, events: [message.received] }, save: hook }
  - &alice-writes
    as: alice
    do: message.send
    with: { conversation_id: $chat.id, text: "Are you there?" }
    save: message
  - &first-try
    as: bot
    event: message.received
    at: $inbox
    where: { data: { message: { id: $message.message_id } } }
    covers: webhook.delivered
    save: first
  - &next-try
    as: bot
    event: message.received
    at: $inbox
    where: { data: { message: { id: $message.message_id } } }
    advancing: 3600
    covers: webhook.retried
    save: next
  # Delivery is at least once, so a target may send everything twice. Tries can be counted exactly only where it
  # does not, which a second endpoint, `control`, shows. `if_no_repeats` then has an item, for `each`.
  - &look-for-repeats
    steps:
      - { value: [], save: if_no_repeats }
      - covers: webhook.no-repeats
        steps:
          - { as: bot, no_event: message.received, at: $control, where: { delivery: { try: 2 } } }
          - { value: [true], save: if_no_repeats }

cases:
  - id: passing-failure-is-retried
    covers: [webhook.retried]
    events: webhook
    rows:
      hang-up: { answer: drop }
      status-408: { answer: 408 }
      status-429: { answer: 429 }
      status-500: { answer: 500 }
      status-501: { answer: 501 }
      status-502: { answer: 502 }
      status-503: { answer: 503 }
      status-504: { answer: 504 }
      status-599: { answer: 599 }
    given: *chat
    steps:
      - { receiver: inbox, answers: [$row.answer, 204] }
      - *register
      - *alice-writes
      - *first-try
      - *next-try
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: tries-carry-the-same-event
    covers: [webhook.stable-id]
    events: webhook
    given: *chat
    steps:
      - { receiver: inbox, answers: [500, 500, 204] }
      - *register
      - *alice-writes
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
          # No older than the first: from 0 seconds to a year after it.
          - value: $next.delivery.headers.webhook-timestamp
            matches:
              $after: { time: $first.delivery.headers.webhook-timestamp, seconds: 15768000, within: 15768000 }
            covers: webhook.retry-timestamp
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: later-try-has-a-later-timestamp
    covers: [webhook.retry-timestamp]
    events: webhook
    given: *chat
    steps:
      - { receiver: inbox, answers: [500] }
      - *register
      - *alice-writes
      - *first-try
      # Over a second passes by both clocks, since the target may sign by either.
      - { value: $now, save: start }
      - repeat: 20
        until: { $not: { $after: { time: $start, within: 1.1 } } }
        steps:
          - { do: clock.advance, with: { seconds: 1 } }
          - { as: bot, no_event: reaction.added, at: $inbox, covers: webhook.filter }
          - { value: $now }
      - { do: clock.advance, with: { seconds: 1 } }
      # A try that has the new secret's signature was signed after that.
      - { as: bot, do: rotate-webhook, with: { hook: $hook }, save: rotated }
      - { repeat: 2, steps: [*next-try], save: tries }
      - value: $tries.*.delivery
        where: { $signed_with: $rotated.signing_secret }
        matches: { $each: { headers: { webhook-timestamp: { $not: $first.delivery.headers.webhook-timestamp } } } }
      # Three tries must be made. The same holds for however many follow.
      - as: bot
        no_event: message.received
        at: $inbox
        where:
          delivery:
            $signed_with: $rotated.signing_secret
            headers: { webhook-timestamp: $first.delivery.headers.webhook-timestamp }
        advancing: 3600
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: success-ends-the-tries
    covers: [webhook.accepted]
    events: webhook
    rows:
      status-200: { answers: [200] }
      status-201: { answers: [201] }
      status-202: { answers: [202] }
      status-299: { answers: [299] }
      after-a-failure: { answers: [503, 204] }
    given: *chat
    steps:
      - { receiver: inbox, answers: $row.answers }
      - *register
      - *alice-writes
      - *first-try
      # Delivery is at least once, so a stray repeat is no fault. A run of them is.
      - { as: bot, no_event: message.received, at: $inbox, where: { delivery: { try: { $gte: 5 } } }, advancing: 3600 }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: other-answer-is-final
    covers: [webhook.final]
    events: webhook
    rows:
      status-301: { answer: 301 }
      status-302:
        answer: 302
        exactly:
          - *look-for-repeats
          - { each: $if_no_repeats, steps: [{ as: bot, no_event: message.received, at: $inbox }] }
      status-307:
        answer: 307
        exactly:
          - *look-for-repeats
          - { each: $if_no_repeats, steps: [{ as: bot, no_event: message.received, at: $inbox }] }
      status-308: { answer: 308 }
      status-400:
        answer: 400
        exactly:
          - *look-for-repeats
          - { each: $if_no_repeats, steps: [{ as: bot, no_event: message.received, at: $inbox }] }
      status-401: { answer: 401 }
      status-403: { answer: 403 }
      status-404: { answer: 404 }
      status-409: { answer: 409 }
      status-410: { answer: 410 }
      status-413: { answer: 413 }
      status-422: { answer: 422 }
      status-425: { answer: 425 }
    given: *chat
    steps:
      - { receiver: inbox, answers: [$row.answer] }
      - { receiver: control }
      - *register
      - { as: bot, do: register-webhook, with: { url: $control.url, events: [message.received] } }
      - *alice-writes
      - *first-try
      - { as: bot, no_event: message.received, at: $inbox, where: { delivery: { try: { $gt: 2 } } }, advancing: 3600 }
      - $row.exactly
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: tries-stop-at-ten
    covers: [webhook.try-limit]
    events: webhook
    given: *chat
    steps:
      - { receiver: inbox, answers: [500] }
      - { receiver: control, answers: [400] }
      - *register
      - { as: bot, do: register-webhook, with: { url: $control.url, events: [message.received] } }
      - *alice-writes
      - *first-try
      # Steps of 6 hours play out a slow schedule, and stay inside the 7 days for which an event is kept.
      - repeat: 9
        steps:
          - as: bot
            event: message.received
            at: $inbox
            where: { data: { message: { id: $message.message_id } } }
            advancing: 21600
            covers: webhook.retried
            save: next
        covers: webhook.all-tries
      - { as: bot, no_event: message.received, at: $inbox, where: { delivery: { try: { $gt: 20 } } }, advancing: 21600 }
      - *look-for-repeats
      - each: $if_no_repeats
        steps: [{ as: bot, no_event: message.received, at: $inbox, where: { delivery: { try: { $gt: 10 } } } }]
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: failed-delivery-stops-no-other
    covers: [webhook.failure-contained]
    events: webhook
    given: *chat
    steps:
      - { receiver: inbox, answers: [400] }
      - { receiver: healthy }
      - *register
      - { as: bot, do: register-webhook, with: { url: $healthy.url } }
      - *alice-writes
      - *first-try
      - as: bot
        event: message.received
        at: $healthy
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.failure-contained
        save: first
      - *alice-writes
      - as: bot
        event: message.received
        at: $inbox
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.failure-contained
        save: first
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: success-elsewhere-does-not-end-the-tries
    covers: [webhook.retried]
    events: webhook
    given: *chat
    steps:
      - { receiver: inbox, answers: [500, 204] }
      - { receiver: healthy }
      - *register
      - { as: bot, do: register-webhook, with: { url: $healthy.url } }
      - *alice-writes
      - *first-try
      - as: bot
        event: message.received
        at: $healthy
        where: { data: { message: { id: $message.message_id } } }
        covers: webhook.delivered
        save: first
      - *next-try
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: each-event-has-tries-of-its-own
    covers: [webhook.retried]
    events: webhook
    given: *chat
    steps:
      - { receiver: inbox, answers: [500, 500, 204] }
      - *register
      - *alice-writes
      - *first-try
      - *next-try
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" }, save: later }
      - *next-try
      - repeat: 3
        steps:
          - as: bot
            event: message.received
            at: $inbox
            where: { data: { message: { id: $later.message_id } } }
            advancing: 3600
            covers: webhook.retried
            save: next
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: answer-decides-the-delivered-receipt
    covers: [webhook.marks-delivered]
    events: webhook
    rows:
      status-200: { later: [*alice-writes], answers: [200], status: delivered, may_lag: true }
      status-202: { later: [*alice-writes], answers: [202], status: delivered, may_lag: true }
      status-400: { later: [*alice-writes], answers: [400], status: sent }
      status-500: { later: [*alice-writes], answers: [500], status: sent }
      on-a-retry: { later: [*alice-writes], answers: [500, 204], then: [*next-try], status: delivered, may_lag: true }
      in-a-replay: { earlier: [*alice-writes], answers: [204], status: delivered, may_lag: true }
    given: *chat
    steps:
      - { receiver: inbox, answers: $row.answers }
      - $row.earlier
      - *register
      - $row.later
      - *first-try
      - $row.then
      # The quiet time lets the target record the answer.
      - as: bot
        no_event: message.received
        at: $inbox
        where: { $not: { data: { message: { id: $message.message_id } } } }
        covers: webhook.own-events
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $message.message_id }], save: seen }
      - { value: $seen.0.status, matches: $row.status, timing: $row.may_lag }
    finally: [{ as: bot, do: delete-all-webhooks }]
