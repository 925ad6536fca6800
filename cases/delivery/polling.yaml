# Reading the log: pages, cursors and acknowledgement. An event may come late or twice, and a page may be short.

requirements:
  poll.oldest-first:
    level: must
    says: A page lists older events before newer ones.
    source: api-reference/openapi.yaml#pollEvents
  poll.default-cursor:
    level: must
    says: A poll with no cursor starts at the beginning of the log.
    source: api-reference/openapi.yaml#pollEvents
  poll.empty-page:
    level: must
    says: The next_cursor of an empty page is the cursor that was sent.
    source: api-reference/openapi.yaml#pollEvents
  poll.limit:
    level: must
    says: A page holds at most `limit` events, 100 by default, and the rest follow on later pages.
    source: api-reference/openapi.yaml#pollEvents
  poll.redelivery:
    level: must
    says: An event is given again, under the same event_id, until a cursor acknowledges it.
    source: guides/delivery-model#incoming-messages
    explains: [poll.token-rotation, poll.retention]
    2026-08-22: { source: guides/long-polling#cursor-rules }
  poll.own-log:
    level: must
    says: Each agent reads and acknowledges a log of its own.
    source: guides/delivery-model#incoming-messages
    2026-08-22: { source: guides/long-polling#cursor-rules }
  poll.unique-ids:
    level: must
    says: No two events share an event_id, even those of different agents.
    source: reference/events
    explains: [envelope.unique-id, group.event-ids]
  poll.token-rotation:
    level: must
    says: An agent's cursors and waiting events outlast a rotation of its token.
    source: guides/delivery-model#incoming-messages
    2026-08-22: { source: guides/long-polling#cursor-rules }
  poll.marks-delivered:
    level: must
    says: A message shows as delivered to its sender once it is acknowledged, and not before it is handed out.
    source: guides/delivery-model#incoming-messages
    2026-08-22:
      says: A polled message shows as delivered to its sender once a later cursor acknowledges it, and no sooner.
      source: guides/read-receipts#record-delivery
  poll.cursor-ahead:
    level: must
    says: A cursor gets 422 invalid_request just when it is past the highest one handed out, and acknowledges nothing.
    source: guides/delivery-model#incoming-messages
    explains: [poll.highest-cursor]
  poll.highest-cursor:
    level: must
    says: The error for a cursor that is ahead gives the highest one handed out, as details.highest_delivered_cursor.
    source: guides/delivery-model#incoming-messages
  poll.bounds:
    level: must
    says: A poll gets 422 unless cursor is an integer from 0, timeout one from 0 to 30, and limit one from 1 to 100.
    source: api-reference/openapi.yaml#pollEvents
  poll.timeout-required:
    level: should
    says: A poll with no timeout gets 422.
    source: api-reference/openapi.yaml#pollEvents
  poll.retention:
    level: must
    says: An event that is not acknowledged can be polled for 7 days.
    source: reference/limits#delivery-and-retention
  poll.cursor-expired:
    level: must
    says: A cursor from before an event that is over 7 days old gets 410 cursor_expired.
    source: reference/limits#delivery-and-retention
  poll.expired-events:
    level: should
    says: An event that is over 7 days old is no longer served.
    source: reference/limits#delivery-and-retention

actions:
  # The list of message ids `to`, and then those of a page that it lacks.
  add-new-messages:
    params: [of, to]
    steps:
      - { value: $to, save: ids }
      - { value: $of.events, where: { event_type: message.received }, save: received }
      - each: $received.*.data.message.id
        steps:
          - { value: [$ids], where: { $not: { $contains: $item } }, save: if_new }
          - { value: $item, save: id }
          - { each: $if_new, steps: [{ value: { $concat: [$ids, [$id]] }, save: ids }] }
    result: $ids

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &write-first
    as: alice
    do: message.send
    with: { conversation_id: $chat.id, text: "Are you there?" }
    save: first
  - &write-second
    as: alice
    do: message.send
    with: { conversation_id: $chat.id, text: "Are you there?" }
    save: second
  - &read-first { as: bot, do: poll-for, with: { for: [$first.message_id] }, save: read }
  - &acknowledge { as: bot, do: poll-to-end, with: { cursor: $read.next_cursor }, save: end }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }

cases:
  - id: runner-reads-events-by-poll
    covers: [events.poll]
    events: poll
    given: *chat
    steps:
      - *write-first
      - { as: bot, event: message.received, where: { data: { message: { id: $first.message_id } } } }

  - id: cursor-moves-through-the-log
    covers: [poll.events, poll.after-cursor]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *acknowledge
      - *write-second
      - { as: bot, do: poll-for, with: { for: [$second.message_id], cursor: $end }, save: unacknowledged }

  - id: next-cursor-covers-the-whole-page
    covers: [poll.after-cursor]
    events: poll
    given: *chat
    steps:
      - as: alice
        repeat: 5
        steps: [{ do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" } }]
        save: sent
      - { as: bot, do: poll-for, with: { for: $sent.*.message_id }, save: page }
      # An event may come again, but not on page after page.
      - repeat: 4
        steps: [{ as: bot, do: poll-once, with: { cursor: $page.next_cursor }, save: page }]
        where: { $mentions: $sent.-1.message_id }
        matches: { $length: { $lt: 4 } }

  - id: oldest-event-comes-first
    covers: [poll.oldest-first]
    events: poll
    given: *chat
    steps:
      - *write-first
      # The first is in the log before the second is written, so neither can overtake.
      - *read-first
      - *write-second
      - as: bot
        do: poll-for
        with: { for: [$first.message_id, $second.message_id], cursor: $read.cursor }
        covers: poll.redelivery
        save: both
      - { value: $both.events, where: { event_type: message.received }, save: received }
      - { value: $received.0.data.message.id, matches: $first.message_id }

  # One event may overtake another on its way into the log, so pages of one event tell the true order.
  - id: full-page-keeps-the-order-of-the-log
    covers: [poll.oldest-first]
    events: poll
    given: { agents: [bot], crowds: { writers: 8 } }
    steps:
      - { as: bot, do: write-104-messages, with: { writers: $writers } }
      - { as: bot, do: poll-once, with: { timeout: 5, limit: 100 }, save: page, covers: poll.events }
      - { do: add-new-messages, with: { of: $page, to: [] }, save: at_once }
      - { value: { next_cursor: 0 }, save: page }
      - { value: [], save: one_by_one }
      # Unless that page held no message.
      - { value: [$at_once], where: { $not: [] }, save: to_compare }
      - each: $to_compare
        steps:
          - repeat: 300
            until: { $contains: $at_once.-1 }
            covers: poll.redelivery
            steps:
              - { as: bot, do: poll-once, with: { cursor: $page.next_cursor, timeout: 1, limit: 1 }, save: page }
              - { do: add-new-messages, with: { of: $page, to: $one_by_one }, save: one_by_one }
          - { value: $at_once, matches: $one_by_one }

  - id: no-cursor-starts-at-the-beginning
    covers: [poll.default-cursor]
    events: poll
    given: *chat
    steps:
      - *write-first
      - { as: bot, do: poll-once, with: { cursor: 0, timeout: 5 }, covers: poll.events, save: page }
      - { value: $page.events, matches: { $not: [] }, covers: poll.events }
      - { as: bot, do: poll-once, with: { cursor: 0 }, matches: { events: { $not: [] } }, covers: poll.redelivery }
      - { as: bot, do: poll-once, matches: { events: { $not: [] } } }

  - id: empty-page-keeps-the-cursor
    covers: [poll.empty-page]
    events: poll
    rows:
      new-agent: { start: [{ as: bot, do: poll-to-end, save: end }] }
      caught-up: { start: [*write-first, *read-first, *acknowledge] }
    given: { people: [alice], agents: [bot, other], direct: { chat: [alice, bot], aside: [alice, other] } }
    steps:
      - $row.start
      # A sequence that all agents share has now moved on.
      - { as: alice, do: message.send, with: { conversation_id: $aside.id, text: "Are you there?" } }
      - { as: bot, do: poll-to-end, with: { cursor: $end }, save: end }
      - { as: bot, do: poll-once, with: { cursor: $end }, save: page }
      # An event may have come late, or again.
      - { value: $page.events, matches: [], timing: true }
      - { value: $page.next_cursor, matches: $end }

  - id: poll-that-times-out-keeps-the-cursor
    covers: [poll.empty-page]
    events: poll
    given: { people: [alice], agents: [bot, other], direct: { chat: [alice, bot], aside: [alice, other] } }
    steps:
      - *write-first
      - *read-first
      - *acknowledge
      # A sequence that all agents share has now moved on.
      - { as: alice, do: message.send, with: { conversation_id: $aside.id, text: "Are you there?" } }
      - { as: bot, do: poll-once, with: { cursor: $end, timeout: 1, limit: 1 }, save: page }
      # An event may have come late, or again.
      - { value: $page.events, matches: [], timing: true }
      - { value: $page.next_cursor, matches: $end }

  - id: empty-log-gives-cursor-0
    covers: [poll.empty-page]
    events: poll
    rows: { at-once: { timeout: 0 }, timed-out: { timeout: 1 } }
    given: { people: [alice], agents: [bot, other], direct: { aside: [alice, other] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $aside.id, text: "Are you there?" } }
      # A new agent may have an event of an unknown type.
      - as: bot
        do: poll-once
        with: { timeout: $row.timeout }
        matches: { $any_of: [{ events: [], next_cursor: 0 }, { events: { $contains: {} } }] }

  - id: limit-caps-a-page-and-loses-nothing
    covers: [poll.limit]
    events: poll
    rows: { one: { limit: 1 }, two: { limit: 2 } }
    given: *chat
    steps:
      - as: alice
        repeat: 3
        steps: [{ do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" } }]
        save: sent
      - as: bot
        do: poll-once
        with: { limit: $row.limit, timeout: 5 }
        matches: { events: { $length: { $lte: $row.limit } } }
      - { as: bot, do: poll-for, with: { for: $sent.*.message_id, limit: $row.limit }, covers: poll.limit }

  - id: page-holds-100-by-default
    covers: [poll.limit]
    events: poll
    given: { agents: [bot], crowds: { writers: 8 } }
    steps:
      - { as: bot, do: write-104-messages, with: { writers: $writers } }
      - { as: bot, do: poll-once, with: { timeout: 5 }, matches: { events: { $length: { $lte: 100 } } } }

  - id: page-comes-again-until-acknowledged
    covers: [poll.redelivery]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - { value: $read.events, where: { event_type: message.received }, save: received }
      - repeat: 2
        steps:
          - as: bot
            do: poll-for
            with: { for: [$first.message_id], cursor: $read.cursor }
            matches: { events: { $contains: { event_id: $received.0.event_id } } }
            covers: poll.redelivery
            save: read

  - id: cursor-acknowledges-no-later-page
    covers: [poll.redelivery]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *write-second
      - { as: bot, do: poll-for, with: { for: [$second.message_id], cursor: $read.cursor } }
      - as: bot
        do: poll-for
        with: { for: [$second.message_id], cursor: $read.next_cursor }
        covers: poll.redelivery

  - id: each-agent-has-its-own-log
    covers: [poll.own-log]
    events: poll
    given: { people: [alice], agents: [bot, other], direct: { chat: [alice, bot], aside: [alice, other] } }
    steps:
      - { canary: private, hidden_from: [bot] }
      - { as: alice, do: message.send, with: { conversation_id: $aside.id, text: $private }, save: theirs }
      - *write-first
      - *read-first
      - *acknowledge
      - { value: $read.events, where: { event_type: message.received }, matches: { $each: { agent_id: $bot.id } } }
      - { as: other, do: poll-for, with: { for: [$theirs.message_id] }, covers: poll.own-log, save: log }
      - { value: $log.events, where: { event_type: message.received }, save: received }
      - value: $read.events
        matches: { $each: { event_id: { $not: $received.0.event_id } } }
        covers: poll.unique-ids

  - id: cursor-survives-token-rotation
    covers: [poll.token-rotation]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *acknowledge
      - *write-second
      - { do: agent.rotate_token, with: { agent_id: $bot.id }, save: rotated }
      - { value: { id: $bot.id, token: $rotated.token }, save: renewed }
      - { as: $renewed, do: poll-for, with: { for: [$second.message_id], cursor: $end }, covers: poll.token-rotation }

  - id: acknowledged-message-shows-as-delivered
    covers: [poll.marks-delivered]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *write-second
      - { as: bot, do: poll-for, with: { for: [$first.message_id, $second.message_id] }, save: read }
      - *acknowledge
      # The receipt may take a moment to show.
      - repeat: 100
        until: [{ status: delivered }, { status: delivered }]
        timing: true
        steps: [{ as: alice, do: transcript, with: { in: $chat } }]

  - id: message-on-no-page-is-not-delivered
    covers: [poll.marks-delivered]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *write-second
      - { as: bot, do: poll-once, with: { cursor: $read.cursor, limit: 1 }, covers: poll.redelivery, save: page }
      # Unless that page held the second message.
      - { value: [$page], where: { $not: { $mentions: $second.message_id } }, save: without }
      - each: $without
        steps:
          - as: alice
            do: transcript
            with: { in: $chat }
            matches: { $contains: { id: $second.message_id, status: sent } }

  - id: page-is-delivered-only-when-acknowledged
    since: 2026-08-22
    covers: [poll.marks-delivered]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      # Neither the same cursor again nor one that is refused acknowledges the page.
      - as: bot
        do: poll-for
        with: { for: [$first.message_id], cursor: $read.cursor }
        covers: poll.redelivery
        save: read
      - as: bot
        do: poll-once
        with: { cursor: "${read.next_cursor}0" }
        expect: *invalid
        covers: poll.cursor-ahead
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ status: sent }] }
      - *write-second
      - { as: bot, do: poll-for, with: { for: [$second.message_id], cursor: $read.next_cursor } }
      # The receipt may take a moment to show.
      - repeat: 100
        until: [{}, { status: delivered }]
        timing: true
        steps: [{ as: alice, do: transcript, with: { in: $chat } }]
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ status: sent }, { status: delivered }] }

  - id: cursor-ahead-is-refused
    covers: [poll.cursor-ahead]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *acknowledge
      - *write-second
      # Ten times the highest cursor.
      - { as: bot, do: poll-once, with: { cursor: "${end}0" }, expect: *invalid, save: refusal }
      - value: $refusal
        matches: { error: { details: { highest_delivered_cursor: $end } } }
        covers: poll.highest-cursor
      - as: bot
        do: poll-for
        with: { for: [$second.message_id], cursor: $end }
        covers: poll.cursor-ahead
        save: unacknowledged
      # It is the highest handed out, not the highest acknowledged.
      - { as: bot, do: poll-once, with: { cursor: "${unacknowledged.next_cursor}0" }, expect: *invalid, save: refusal }
      - value: $refusal
        matches: { error: { details: { highest_delivered_cursor: $unacknowledged.next_cursor } } }
        covers: poll.highest-cursor

  - id: cursor-stays-good-after-a-shorter-page
    covers: [poll.cursor-ahead]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *write-second
      - { as: bot, do: poll-for, with: { for: [$first.message_id, $second.message_id] }, save: read }
      - { as: bot, do: poll-once, with: { cursor: $read.cursor, limit: 1 } }
      - { as: bot, do: poll-once, with: { cursor: $read.next_cursor } }

  - id: cursor-inside-the-log-but-never-handed-out-is-refused
    covers: [poll.cursor-ahead]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *write-second
      # Where all agents share one sequence, 1 may also have expired.
      - { as: bot, do: poll-once, with: { cursor: 1 }, expect: { status: [422, 410] } }
      - { as: bot, do: poll-for, with: { for: [$first.message_id, $second.message_id] } }

  - id: parameter-out-of-bounds-is-refused
    covers: [poll.bounds]
    events: poll
    rows:
      negative-cursor: { query: { timeout: 0, cursor: -1 } }
      fractional-cursor: { query: { timeout: 0, cursor: "0.5" } }
      text-cursor: { query: { timeout: 0, cursor: start } }
      negative-timeout: { query: { timeout: -1 } }
      timeout-31: { query: { timeout: 31 } }
      fractional-timeout: { query: { timeout: "0.5" } }
      text-timeout: { query: { timeout: soon } }
      limit-0: { query: { timeout: 0, limit: 0 } }
      limit-101: { query: { timeout: 0, limit: 101 } }
      fractional-limit: { query: { timeout: 0, limit: "1.5" } }
      text-limit: { query: { timeout: 0, limit: all } }
    given: *chat
    steps:
      # With an event waiting, a poll that is wrongly taken ends at once.
      - *write-first
      - { as: bot, request: GET /v1/events, query: $row.query, expect: *invalid }
      - *read-first

  - id: parameters-at-their-bounds-are-taken
    covers: [poll.bounds]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *write-second
      - { as: bot, do: poll-once, with: { cursor: $read.cursor, timeout: 0, limit: 1 } }
      - { as: bot, do: poll-once, with: { cursor: $read.cursor, timeout: 30, limit: 100 } }

  - id: timeout-is-required
    covers: [poll.timeout-required]
    events: poll
    given: *chat
    steps:
      - *write-first
      - { as: bot, request: GET /v1/events, query: { cursor: 0 }, expect: *invalid }

  - id: event-is-kept-for-seven-days
    covers: [poll.retention]
    events: poll
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *acknowledge
      - *write-second
      - { do: clock.advance, with: { seconds: 604680 } } # 2 minutes short of 7 days
      - as: bot
        do: poll-for
        with: { for: [$second.message_id], cursor: $end }
        covers: poll.retention
        save: unacknowledged

  - id: cursor-expires-after-seven-days
    covers: [poll.cursor-expired]
    events: poll
    rows:
      nothing-newer: {}
      newer-event:
        then: [{ as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" } }]
    given: *chat
    steps:
      - *write-first
      - *read-first
      - *acknowledge
      - *write-second
      - { as: bot, do: poll-for, with: { for: [$second.message_id], cursor: $end }, save: unacknowledged }
      - { do: clock.advance, with: { seconds: 604920 } } # 2 minutes past 7 days
      - $row.then
      - as: bot
        do: poll-once
        with: { cursor: $unacknowledged.cursor }
        expect: { status: 410, body: { error: { code: cursor_expired } } }
      # Cursor 0 may have expired too, or may mean the oldest event that is left.
      - as: bot
        do: poll-once
        with: { cursor: 0 }
        expect: { status: [200, 410], body: { $not: { $mentions: $second.message_id } } }
        covers: poll.expired-events
