# Polls that wait, and what ends them. No client can know that a held poll has started, hence `timing`.

requirements:
  poll.holds:
    level: must
    says: With nothing to give, a poll stays open for `timeout` seconds and then gives an empty page.
    source: api-reference/openapi.yaml#pollEvents
    explains: [poll.wakes, poll.one-consumer, poll.webhook-ends-held, poll.consumer-per-agent]
  poll.no-wait:
    level: must
    says: A poll answers at once if its timeout is 0 or an event is waiting.
    source: api-reference/openapi.yaml#pollEvents
  poll.wakes:
    level: must
    says: A held poll answers as soon as an event arrives.
    source: api-reference/openapi.yaml#pollEvents
  poll.one-consumer:
    level: must
    says: A newer poll ends the same agent's held poll with 409 terminated_by_other_consumer, and takes its place.
    source: guides/delivery-model#incoming-messages
    2026-08-22: { source: guides/long-polling#one-consumer-per-token }
  poll.consumer-per-agent:
    level: must
    says: One agent's poll does not end another agent's.
    source: reference/limits#delivery-and-retention
  poll.webhook-conflict:
    level: must
    says: While any of an agent's webhooks is enabled, its polls get 409 conflict.
    source: guides/delivery-model#incoming-messages
    explains: [poll.webhook-ends-held]
    2026-08-22: { source: guides/long-polling#webhooks-exclude-polling }
  poll.webhook-ends-held:
    level: must
    says: A poll that is held when a webhook is registered or enabled ends with 409, at the latest when it wakes.
    source: api-reference/openapi.yaml#pollEvents
  poll.logged-meanwhile:
    level: must
    says: An event that no enabled webhook subscribed to is in the log when the agent goes back to polling.
    source: guides/delivery-model#incoming-messages
  poll.without-webhooks:
    level: must
    says: An agent can poll when it has no enabled webhook of its own.
    source: api-reference/openapi.yaml#pollEvents

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &two-agents { people: [alice], agents: [bot, other], direct: { chat: [alice, bot] } }
  - &alice-writes
    as: alice
    do: message.send
    with: { conversation_id: $chat.id, text: "Are you there?" }
    save: message
  - &catch-up { as: bot, do: poll-to-end, save: end }
  # An answer within 4 seconds comes long before this timeout.
  - &hold-a-poll { as: bot, request: GET /v1/events, query: { cursor: $end, timeout: 20 }, hold: true, save: held }
  # `takes` allows for the latency of this request. What it answers is for other cases to judge.
  - &measure-latency { as: bot, request: GET /v1/agents/me, expect: { status: [2xx, 4xx] } }
  # A target may take only one of these two kinds of URL.
  - &hosts
    https: { feature: unresolved-webhook-hosts, host: [{ do: unresolved-webhook-host, save: host }] }
    receiver: { host: [{ receiver: host }] }
  # No case with a webhook causes this event, so nothing is sent to the URL.
  - &register { as: bot, do: register-webhook, with: { url: $host.url, events: [reaction.added] }, save: hook }

cases:
  - id: idle-poll-lasts-its-timeout
    covers: [poll.holds]
    events: poll
    given: { agents: [bot] }
    steps:
      - *catch-up
      - *measure-latency
      - as: bot
        do: poll-once
        with: { cursor: $end, timeout: 1 }
        takes: { at_least: 0.8, at_most: 3.2 }
        save: page
      # An event may have come late.
      - { value: $page.events, matches: [], timing: true, covers: poll.empty-page }
      - { value: $page.next_cursor, matches: $end, covers: poll.empty-page }

  - id: timeout-0-does-not-wait
    covers: [poll.no-wait]
    events: poll
    given: { agents: [bot] }
    steps:
      - *catch-up
      - *measure-latency
      - { as: bot, do: poll-once, with: { cursor: $end, timeout: 0 }, takes: { at_most: 0.8 } }

  - id: waiting-event-is-given-at-once
    covers: [poll.no-wait]
    events: poll
    given: *chat
    steps:
      - *alice-writes
      - { as: bot, do: poll-for, with: { for: [$message.message_id] }, save: read }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" } }
      - *measure-latency
      - { as: bot, do: poll-once, with: { cursor: $read.cursor, timeout: 20 }, takes: { at_most: 4 } }

  - id: held-poll-wakes
    covers: [poll.wakes]
    events: poll
    rows:
      message: { act: [*alice-writes] }
      reaction:
        first: [{ as: bot, do: send, with: { conversation_id: $chat.id }, save: said }]
        act: [{ as: alice, do: person-likes, with: { id: $said.message_id } }]
    given: *chat
    steps:
      - $row.first
      - *catch-up
      - *measure-latency
      - *hold-a-poll
      - $row.act
      - { resume: $held, expect: { status: 200, body: { events: { $not: [] } } }, takes: { at_most: 4 }, save: page }
      # The page counts as handed out, like any other.
      - { as: bot, do: poll-once, with: { cursor: $page.next_cursor } }
      - { value: $page.next_cursor, matches: { $gt: $end } }
      - { value: $page.events, where: { event_type: message.received }, save: received }
      # The receipt may take a moment to show.
      - each: $received
        covers: poll.marks-delivered
        timing: true
        steps:
          - { repeat: 100, until: [{ status: delivered }], steps: [{ as: alice, do: transcript, with: { in: $chat } }] }

  - id: newer-poll-ends-the-held-one
    covers: [poll.one-consumer]
    events: poll
    given: *chat
    steps:
      - *catch-up
      - *measure-latency
      - *hold-a-poll
      - { as: bot, request: GET /v1/events, query: { cursor: $end, timeout: 20 }, hold: true, save: newer }
      # A 200 means that a late event woke the poll first.
      - resume: $held
        expect: { status: 409, body: { error: { code: terminated_by_other_consumer } } }
        takes: { at_most: 4 }
        timing: { status: 200 }
      # The older poll's end has not freed the newer one's place, and a poll that does not wait takes it too.
      - { as: bot, do: poll-once, with: { cursor: $end, timeout: 0 } }
      - resume: $newer
        expect: { status: 409, body: { error: { code: terminated_by_other_consumer } } }
        takes: { at_most: 4 }
        timing: { status: 200 }

  - id: newer-poll-gets-the-event
    covers: [poll.one-consumer]
    events: poll
    given: *chat
    steps:
      - *catch-up
      - *measure-latency
      - *hold-a-poll
      - { as: bot, request: GET /v1/events, query: { cursor: $end, timeout: 20 }, hold: true, save: newer }
      # A 200 means that a late event woke the poll first.
      - resume: $held
        expect: { status: 409, body: { error: { code: terminated_by_other_consumer } } }
        takes: { at_most: 4 }
        timing: { status: 200 }
      - *alice-writes
      - resume: $newer
        expect: { status: 200, body: { events: { $not: [] } } }
        takes: { at_most: 4 }
        covers: poll.wakes

  - id: dropped-poll-loses-nothing
    covers: [poll.events]
    events: poll
    given: *chat
    steps:
      - *catch-up
      - *hold-a-poll
      - { drop: $held }
      - *alice-writes
      # A target that starts late on the dropped poll takes it for the newer one.
      - { as: bot, do: poll-for, with: { for: [$message.message_id], cursor: $end }, timing: { status: 409 } }

  - id: agents-poll-side-by-side
    covers: [poll.consumer-per-agent]
    events: poll
    given: *two-agents
    steps:
      - *catch-up
      - *hold-a-poll
      - { as: other, do: poll-once }
      - *alice-writes
      - { resume: $held, expect: { status: 200 } }

  - id: webhook-excludes-polling
    covers: [poll.webhook-conflict]
    needs: $row.feature
    events: poll
    rows:
      - *hosts
      - until-disabled: { end: [{ as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: false } } }] }
        until-deleted: { end: [{ as: bot, do: delete-webhook, with: { hook: $hook } }] }
    given: *two-agents
    steps:
      - $row.host
      - *register
      - { as: bot, do: poll-once, expect: { status: 409, body: { error: { code: conflict } } } }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" }, save: meanwhile }
      - { as: bot, do: poll-once, with: { timeout: 1 }, expect: { status: 409, body: { error: { code: conflict } } } }
      - { as: other, do: poll-once, covers: poll.without-webhooks }
      - $row.end
      - { as: bot, do: poll-once, covers: poll.without-webhooks }
      - { as: bot, do: poll-for, with: { for: [$meanwhile.message_id] }, covers: poll.logged-meanwhile, save: read }
      - *alice-writes
      - { as: bot, do: poll-for, with: { for: [$message.message_id], cursor: $read.next_cursor } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: any-enabled-webhook-excludes-polling
    covers: [poll.webhook-conflict]
    needs: $row.feature
    events: poll
    rows: *hosts
    given: { agents: [bot] }
    steps:
      - $row.host
      - *register
      - { as: bot, do: register-webhook, with: { url: "${host.url}/second" }, save: second }
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: false } } }
      - { as: bot, do: poll-once, expect: { status: 409, body: { error: { code: conflict } } } }
      - { as: bot, do: update-webhook, with: { hook: $second, set: { enabled: false } } }
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: true } } }
      - { as: bot, do: poll-once, expect: { status: 409, body: { error: { code: conflict } } } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: webhook-ends-a-held-poll
    covers: [poll.webhook-ends-held]
    needs: $row.feature
    events: poll
    rows:
      - *hosts
      - registered: { act: [*register] }
        enabled:
          first: [*register, { as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: false } } }]
          act: [{ as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: true } } }]
    given: *chat
    steps:
      - $row.host
      - $row.first
      - { as: bot, do: poll-to-end, covers: poll.without-webhooks, save: end }
      - *hold-a-poll
      - $row.act
      - *alice-writes
      - resume: $held
        expect: { status: [200, 409], body: { $not: { $mentions: $message.message_id } } }
        save_response: answer
      # A late event may have woken the poll first.
      - { value: $answer.status, matches: 409, timing: true }
      - { value: $answer.body, matches: { error: { code: { $any_of: [conflict, terminated_by_other_consumer] } } } }
    finally: [{ as: bot, do: delete-all-webhooks }]
