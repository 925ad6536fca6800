# Getting back to polling once events have expired unread.

requirements:
  poll.expired-details:
    since: 2026-08-22
    level: must
    says: The 410 of a poll gives the highest cursor handed out, as details.highest_delivered_cursor.
    source: guides/long-polling#recover-from-410-cursor_expired
    explains: [reconcile.accepted]
  poll.cursor-0-replays:
    since: 2026-08-22
    level: should
    says: Once events have expired, cursor 0 gives those that are left.
    source: guides/long-polling#the-poll-loop
  reconcile.accepted:
    since: 2026-08-22
    level: must
    says: Reconciling with the cursor that a 410 gave, under a key of 8 to 255 characters, gets 200.
    source: api-reference/openapi.yaml#reconcileExpiredEventCursor
    explains: [reconcile.resumes, reconcile.replay, reconcile.needs-a-gap, reconcile.wrong-cursor, reconcile.valid]
  reconcile.resumes:
    since: 2026-08-22
    level: must
    says: Polling from resume_cursor gives every event that has not expired, and none that has.
    source: api-reference/openapi.yaml#reconcileExpiredEventCursor
  reconcile.replay:
    since: 2026-08-22
    level: must
    says: An agent that repeats a reconciliation under the same key gets the same answer, even after polling on.
    source: api-reference/openapi.yaml#reconcileExpiredEventCursor
  reconcile.needs-a-gap:
    since: 2026-08-22
    level: must
    says: With no expired event left to pass, reconciling gets 409 and skips nothing.
    source: api-reference/openapi.yaml#reconcileExpiredEventCursor
  reconcile.wrong-cursor:
    since: 2026-08-22
    level: must
    says: Reconciling with any cursor but the highest handed out gets 409, and changes nothing.
    source: api-reference/openapi.yaml#reconcileExpiredEventCursor
  reconcile.valid:
    since: 2026-08-22
    level: must
    says:
      Reconciling gets 422 and changes nothing without a valid key, a whole cursor from 0 and history_reconciled true.
    source: api-reference/openapi.yaml#reconcileExpiredEventCursor

actions:
  # As an agent: give up the events that expired after this cursor. The result is the response.
  reconcile:
    since: 2026-08-22
    says: reconciles from cursor ${cursor}
    covers: reconcile.accepted
    params: [cursor]
    optional: { key: $unique }
    steps:
      - request: POST /v1/events/reconcile
        headers: { Idempotency-Key: $key }
        json: { expired_cursor: $cursor, history_reconciled: true }
        expect: { status: 200 }

define:
  - &chat { people: [alice], agents: [bot, other], direct: { chat: [alice, bot] } }
  - &alice-writes
    as: alice
    do: message.send
    with: { conversation_id: $chat.id, text: "Are you there?" }
    save: message
  # This and the next keep the highest cursor handed out as `highest`.
  - &catch-up
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" }, save: message }
      - { as: bot, do: poll-for, with: { for: [$message.message_id] }, save: read }
      - { as: bot, do: poll-to-end, with: { cursor: $read.next_cursor }, save: end }
      - { value: $end, save: highest }
  - &leave-a-page-unacknowledged
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" }, save: message }
      - { as: bot, do: poll-for, with: { for: [$message.message_id], cursor: $end }, save: read }
      - { value: $read.next_cursor, save: highest }
  # To poll for it would hand it out, so a later event of a new agent shows that it has had time to reach the log.
  - &miss-an-event
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: "Are you there?" }, save: missed }
      - { do: agent.create, with: { name: witness }, save: witness }
      - { as: alice, do: agent.install, with: { agent_id: $witness.agent_id }, save: aside }
      - as: alice
        do: message.send
        with: { conversation_id: $aside.conversation_id, text: "Are you there?" }
        save: theirs
      - { as: $witness, do: poll-for, with: { for: [$theirs.message_id] } }
  - &a-week-passes { do: clock.advance, with: { seconds: 604920 } } # 2 minutes past 7 days
  # A 200 means that the missed event was late all the same.
  - &find-it-expired
    steps:
      - as: bot
        do: poll-once
        with: { cursor: $end }
        expect: { status: 410, body: { error: { code: cursor_expired } } }
        timing: { status: 200 }
        covers: poll.cursor-expired
        save: refusal
      - value: $refusal
        matches: { error: { details: { highest_delivered_cursor: $highest } } }
        covers: poll.expired-details
  - &poll-from-resume-cursor
    as: bot
    do: poll-for
    with: { for: [$message.message_id], cursor: $resumed.resume_cursor }
    matches: { $not: { $mentions: $missed.message_id } }
    covers: reconcile.resumes
    save: read

cases:
  - id: polling-resumes-past-the-gap
    since: 2026-08-22
    covers: [reconcile.resumes]
    events: poll
    rows:
      nothing-newer: { time: [*a-week-passes], after: [*alice-writes] }
      newer-event: { time: [*a-week-passes, *alice-writes] }
      event-about-to-expire:
        time:
          - { do: clock.advance, with: { seconds: 240 } }
          - *alice-writes
          - { do: clock.advance, with: { seconds: 604680 } } # leaves each 2 minutes from the edge
      two-missed: { time: [*miss-an-event, *a-week-passes, *alice-writes] }
      unacknowledged-page: { before: [*leave-a-page-unacknowledged], time: [*a-week-passes, *alice-writes] }
    given: *chat
    steps:
      - *catch-up
      - $row.before
      - *miss-an-event
      - $row.time
      - *find-it-expired
      - { as: bot, do: reconcile, with: { cursor: $highest }, covers: reconcile.accepted, save: resumed }
      - $row.after
      - *poll-from-resume-cursor

  - id: second-gap-is-reconciled-too
    since: 2026-08-22
    covers: [reconcile.resumes]
    events: poll
    given: *chat
    steps:
      - steps: [*catch-up, *miss-an-event, *a-week-passes, *find-it-expired]
      - { as: bot, do: reconcile, with: { cursor: $highest }, covers: reconcile.accepted, save: resumed }
      - { as: bot, do: poll-to-end, with: { cursor: $resumed.resume_cursor }, covers: reconcile.resumes, save: end }
      - *miss-an-event
      - *a-week-passes
      # A 200 means that the missed event was late all the same.
      - as: bot
        do: poll-once
        with: { cursor: $end }
        expect: { status: 410, body: { error: { code: cursor_expired } } }
        timing: { status: 200 }
        covers: poll.cursor-expired
        save: refusal
      - value: $refusal
        matches: { error: { details: { highest_delivered_cursor: { $type: integer } } } }
        covers: poll.expired-details
      - as: bot
        do: reconcile
        with: { cursor: $refusal.error.details.highest_delivered_cursor }
        covers: reconcile.accepted
        save: resumed
      - *alice-writes
      - *poll-from-resume-cursor

  - id: same-key-gets-the-same-answer
    since: 2026-08-22
    covers: [reconcile.replay]
    events: poll
    rows: { shortest-key: { key: resync-1 }, longest-key: { key: { $repeat: [k, 255] } } }
    given: *chat
    steps:
      - steps: [*catch-up, *miss-an-event, *a-week-passes, *find-it-expired]
      - { as: bot, do: reconcile, with: { cursor: $highest, key: $row.key }, covers: reconcile.accepted, save: resumed }
      - as: bot
        do: reconcile
        with: { cursor: $highest, key: $row.key }
        matches: { resume_cursor: $resumed.resume_cursor }
        covers: reconcile.replay
      - { as: bot, do: reconcile, with: { cursor: $highest }, expect: { status: 409 }, covers: reconcile.needs-a-gap }
      - *alice-writes
      - *poll-from-resume-cursor
      - { as: bot, do: poll-to-end, with: { cursor: $read.next_cursor }, save: end }
      - as: bot
        do: reconcile
        with: { cursor: $highest, key: $row.key }
        matches: { resume_cursor: $resumed.resume_cursor }
        covers: reconcile.replay
      - { as: bot, do: poll-once, with: { cursor: $end }, covers: reconcile.replay }
      # The answer is not given to another request, or to another agent.
      - as: bot
        do: reconcile
        with: { cursor: $end, key: $row.key }
        expect: { status: 409 }
        covers: reconcile.replay
      - as: other
        do: reconcile
        with: { cursor: $highest, key: $row.key }
        expect: { status: 409 }
        covers: reconcile.replay

  - id: no-gap-is-a-conflict
    since: 2026-08-22
    covers: [reconcile.needs-a-gap]
    events: poll
    rows:
      caught-up: { after: [*alice-writes] }
      event-waiting: { before: [*miss-an-event, { value: $missed, save: message }] }
      event-about-to-expire:
        before: [*miss-an-event, { value: $missed, save: message }, { do: clock.advance, with: { seconds: 604680 } }]
    given: *chat
    steps:
      - *catch-up
      - $row.before
      - { as: bot, do: reconcile, with: { cursor: $end }, expect: { status: 409 }, covers: reconcile.needs-a-gap }
      - $row.after
      - { as: bot, do: poll-for, with: { for: [$message.message_id], cursor: $end }, covers: reconcile.needs-a-gap }

  - id: wrong-cursor-is-a-conflict
    since: 2026-08-22
    covers: [reconcile.wrong-cursor]
    events: poll
    rows:
      zero: { cursor: 0 }
      the-one-that-was-polled-with: { cursor: $end }
      far-ahead: { cursor: 2000000000 }
    given: *chat
    steps:
      - *catch-up
      - *leave-a-page-unacknowledged
      - *miss-an-event
      - *a-week-passes
      - *find-it-expired
      - as: bot
        do: reconcile
        with: { cursor: $row.cursor }
        expect: { status: 409 }
        covers: reconcile.wrong-cursor
      - as: bot
        do: poll-once
        with: { cursor: $end }
        expect: { status: 410, body: { error: { code: cursor_expired } } }
      - { as: bot, do: reconcile, with: { cursor: $highest }, covers: reconcile.wrong-cursor, save: resumed }

  - id: invalid-request-is-refused
    since: 2026-08-22
    covers: [reconcile.valid]
    events: poll
    rows:
      no-key: { json: { expired_cursor: $highest, history_reconciled: true } }
      key-of-7: { key: resync1, json: { expired_cursor: $highest, history_reconciled: true } }
      key-of-256: { key: { $repeat: [k, 256] }, json: { expired_cursor: $highest, history_reconciled: true } }
      no-cursor: { key: $unique, json: { history_reconciled: true } }
      negative-cursor: { key: $unique, json: { expired_cursor: -1, history_reconciled: true } }
      fractional-cursor: { key: $unique, json: { expired_cursor: 1.5, history_reconciled: true } }
      text-cursor: { key: $unique, json: { expired_cursor: latest, history_reconciled: true } }
      unconfirmed: { key: $unique, json: { expired_cursor: $highest } }
      history-not-read: { key: $unique, json: { expired_cursor: $highest, history_reconciled: false } }
      text-confirmation: { key: $unique, json: { expired_cursor: $highest, history_reconciled: "false" } }
    given: *chat
    steps:
      - steps: [*catch-up, *miss-an-event, *a-week-passes, *find-it-expired]
      - as: bot
        request: POST /v1/events/reconcile
        headers: { Idempotency-Key: $row.key }
        json: $row.json
        expect: { status: 422, body: { error: { code: invalid_request } } }
      - { as: bot, do: reconcile, with: { cursor: $highest }, covers: reconcile.valid, save: resumed }

  # The rule for a 410 fits this poll too.
  - id: cursor-0-gives-what-is-left
    since: 2026-08-22
    covers: [poll.cursor-0-replays]
    events: poll
    given: *chat
    steps:
      - steps: [*catch-up, *miss-an-event, *a-week-passes, *find-it-expired]
      - *alice-writes
      - { as: bot, do: poll-for, with: { for: [$message.message_id] }, covers: poll.cursor-0-replays }
