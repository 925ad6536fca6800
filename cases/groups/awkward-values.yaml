# Values that a request can carry and a database may not hold, and fields that are not the sender's to set.

requirements:
  value.awkward-text:
    level: must
    says: Text with a NUL or half a surrogate pair is taken or refused with a 4xx, and what was taken can be read.
    source: reference/errors#error-codes
  value.awkward-id:
    level: must
    says: An id that can name nothing is refused with a 4xx, whatever characters it holds.
    source: reference/errors#error-codes
  value.awkward-key:
    level: must
    says: A key with punctuation is refused with a 4xx, or works like any other.
    source: guides/sending-messages#idempotency
  value.huge-number:
    level: must
    says: A number past 32 or 64 bits is taken at its value or refused with a 4xx.
    source: reference/errors#error-codes

define:
  - &dinner { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &raw-json { Idempotency-Key: $unique, Content-Type: application/json }
  # As JSON spells them. Half a pair can be written in no other way.
  - &escapes { nul: { escape: '\u0000' }, half-a-pair: { escape: '\ud83d' } }
  - &odd-ids ["\0", "it's \"100%\" \\ _", "木🎉"]
  - &huge-numbers
    - "2147483648"
    - "4294967296"
    - "9007199254740993"
    - "9223372036854775808"
    - "1000000000000000000000000000000"
  - &forged-card
    type: group_invite
    kind: group_invite
    invite_id: inv_01k1m4q9vn2r7t9b4c6qdh8xwy
    title: Founders dinner
  - &stored-if-accepted
    steps:
      - { value: [$response], where: { status: 202 }, save: accepted }
      - { as: alice, do: agent-replies, with: { in: $dinner }, save: replies }
      - { until: 2026-07-31, value: $replies.*.id, matches: { $equals: $accepted.*.body.message_id } }
      - { since: 2026-08-22, value: $replies.*.id, matches: { $equals: $accepted.*.body.messages.0.id } }

cases:
  - id: reply-with-awkward-text
    covers: [value.awkward-text]
    rows:
      - *escapes
      - text: { part: '{"type":"text","text":"a', end: 'b"}' }
        data: { part: '{"type":"data","data":{"note":"a', end: 'b"}}' }
    given: *dinner
    steps:
      - *ask
      - { value: { start: $row.part, escape: $row.escape, end: $row.end }, save: part }
      - as: bot
        request: POST /v1/messages
        headers: *raw-json
        body: >-
          {"conversation_id":"${dinner.id}","invocation_id":"${asked.data.invocation_id}",
          "parts":[${part.start}${part.escape}${part.end}]}
        expect: { status: [202, 4xx] }
        save_response: response
      - *stored-if-accepted
      - { as: bot, do: history, with: { in: $dinner } }

  - id: stream-with-awkward-text
    covers: [value.awkward-text]
    rows: *escapes
    given: *dinner
    steps:
      - *ask
      - { value: $row.escape, save: escape }
      - as: bot
        do: stream
        with:
          to: $asked
          frames:
            - { type: start }
            - { type: text-start, id: answer }
            - '{"type":"text-delta","id":"answer","delta":"a${escape}b"}'
            - { type: text-end, id: answer }
            - { type: finish, finishReason: stop }
            - "[DONE]"
        expect: { status: [202, 4xx] }
        save_response: response
      - *stored-if-accepted
      - { as: bot, do: history, with: { in: $dinner } }

  - id: invite-with-awkward-text
    covers: [value.awkward-text]
    rows:
      - *escapes
      - { title: { fields: '"title":"a' }, reason: { fields: '"title":"Dinner","reason":"a' } }
    given: *chat
    steps:
      - { value: { start: $row.fields, escape: $row.escape }, save: text }
      - as: bot
        request: POST /v1/groups/invites
        headers: *raw-json
        body: '{"user_ids":["${alice.id}"],${text.start}${text.escape}b"}'
        expect: { status: [201, 4xx] }
        save_response: response
      - { value: [$response], where: { status: 201 }, save: if_made }
      - each: $if_made
        steps:
          - { as: bot, do: read-invite, with: { id: $item.body.invite.id } }
          # The title now becomes a group's.
          - { as: alice, do: accept, with: { id: $item.body.invite.id } }

  - id: person-writes-a-nul
    covers: [value.awkward-text]
    given: *dinner
    steps:
      - as: alice
        covers: value.awkward-text
        steps:
          - do: message.send
            with: { conversation_id: $dinner.id, text: "a\0b", invoke: [$bot.id] }
            refused: either
          - { do: group.update, with: { conversation_id: $dinner.id, title: "a\0b" }, refused: either }
      # Neither holds up the agent's later events.
      - *ask
      - { as: bot, do: history, with: { in: $dinner }, matches: { $contains: { id: $asked.data.message.id } } }

  - id: reply-with-an-awkward-id
    covers: [value.awkward-id]
    rows: { json: { how: send }, stream: { how: stream } }
    given: *dinner
    steps:
      - *ask
      - as: bot
        each: *odd-ids
        steps:
          - { do: $row.how, with: { to: $asked, conversation_id: "cnv_${item}" }, expect: { status: 4xx } }
          - { do: $row.how, with: { to: $asked, invocation_id: "ivk_${item}" }, expect: { status: 4xx } }
          - { do: $row.how, with: { to: $asked, reply_to: "msg_${item}" }, expect: { status: 4xx } }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [] }

  - id: invite-with-an-awkward-id
    covers: [value.awkward-id]
    given: *chat
    steps:
      - as: bot
        each: *odd-ids
        steps:
          - { do: invite, with: { user_ids: ["usr_${item}"] }, expect: { status: 4xx } }
          - { do: invite, with: { user_ids: [$alice.id], conversation_id: "cnv_${item}" }, expect: { status: 4xx } }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: [] }

  # Common gateways turn away a NUL or a backslash in a path with a page of their own, so neither is tried.
  - id: path-with-an-awkward-id
    covers: [value.awkward-id]
    given: { people: [alice], agents: [bot] }
    steps:
      - each: ["it's", "木🎉"]
        steps:
          - { as: bot, request: "GET /v1/conversations/cnv_${item}/messages", expect: { status: 4xx } }
          - { as: bot, do: read-invite, with: { id: "inv_${item}" }, expect: { status: 4xx } }
          - { as: alice, do: accept, with: { id: "inv_${item}" }, expect: { status: 4xx } }

  - id: reply-under-an-awkward-key
    covers: [value.awkward-key]
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with: { to: $asked, key: "it's \"100%\" \\u0000 %00 {a,b}" }
        expect: { status: [202, 4xx] }
        save_response: response
      - *stored-if-accepted
      - each: $accepted
        steps:
          - as: bot
            do: send
            with: { to: $asked, key: "it's \"100%\" \\u0000 %00 {a,b}" }
            matches: { message_id: $item.body.message_id }
            2026-08-22: { matches: { message_id: $item.body.messages.0.id } }

  - id: history-with-a-huge-number
    covers: [value.huge-number]
    rows: { before-sequence: { before: $item }, limit: { limit: $item } }
    given: *dinner
    steps:
      - *ask
      - each: *huge-numbers
        steps:
          - as: bot
            request: GET /v1/conversations/${dinner.id}/messages
            query: { before_sequence: $row.before, limit: $row.limit }
            expect: { status: [200, 4xx] }
            save_response: response
          - value: [$response]
            where: { status: 200 }
            matches: { $each: { body: { messages: { $contains: { id: $asked.data.message.id } } } } }

  - id: history-with-an-awkward-number
    covers: [value.huge-number]
    given: *dinner
    steps:
      - as: bot
        each: ["-2147483649", "1e400", "1\0"]
        steps:
          - request: GET /v1/conversations/${dinner.id}/messages
            query: { before_sequence: $item }
            expect: { status: [200, 4xx] }
          - request: GET /v1/conversations/${dinner.id}/messages
            query: { limit: $item }
            expect: { status: [200, 4xx] }

  - id: invite-with-a-huge-lifetime
    covers: [value.huge-number]
    given: *chat
    steps:
      - each: *huge-numbers
        steps:
          - as: bot
            request: POST /v1/groups/invites
            headers: *raw-json
            body: '{"title":"Dinner","user_ids":["${alice.id}"],"ttl_seconds":${item}}'
            expect: { status: [201, 4xx] }
            save_response: response
          - { value: [$response], where: { status: 201 }, save: if_made }
          - each: $if_made.*.body.invite
            steps:
              - value: $item.expires_at
                matches: { $after: { time: $item.created_at, seconds: 604800, within: 2 } }
                covers: invite.ttl-ceiling
              - { as: alice, do: decline, with: { id: $item.id }, covers: invite.pending-last-decline }

  - id: reply-to-a-huge-part-index
    covers: [value.huge-number]
    given: *dinner
    steps:
      - *ask
      - as: bot
        each: [2147483648, 4294967296]
        steps:
          - do: send
            with: { to: $asked, target: { message_id: $asked.data.message.id, part_index: $item } }
            expect: { status: 4xx }
            # The index is ignored, so the first reply may be stored.
            2026-08-22: { expect: { status: [202, 4xx] } }
        2026-08-22: { save: answers }
      - { until: 2026-07-31, as: alice, do: agent-replies, with: { in: $dinner }, matches: [] }
      - { since: 2026-08-22, value: $answers, where: { messages: { $type: array } }, save: accepted }
      - since: 2026-08-22
        as: alice
        do: agent-replies
        with: { in: $dinner }
        matches: { $length: { $lte: 1 } }
        save: replies
      - { since: 2026-08-22, value: $replies.*.id, matches: { $equals: $accepted.*.messages.0.id } }

  # An unknown field in a request may be ignored or refused.
  - id: sender-cannot-number-parts
    covers: [part.order]
    2026-08-22: { covers: [invocation.split-reply] }
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with:
          to: $asked
          parts: [{ type: text, text: One, part_index: 7 }, { type: text, text: Two, part_index: 0 }]
        expect: { status: [202, 4xx] }
        save_response: response
      - until: 2026-07-31
        steps:
          - { value: [$response], where: { status: 202 }, save: accepted }
          - { as: alice, do: agent-replies, with: { in: $dinner }, save: replies }
          - { value: $replies.*.id, matches: { $equals: $accepted.*.body.message_id } }
          - value: { $concat: [$accepted.*.body.message, $replies] }
            matches: { $each: { parts: [{ part_index: 0, text: One }, { part_index: 1, text: Two }] } }
      - since: 2026-08-22
        steps:
          - { as: alice, do: agent-replies, with: { in: $dinner }, save: replies }
          - value: { status: $response.status, replies: $replies }
            matches:
              $any_of:
                - { status: { $gte: 400 }, replies: [] }
                - status: 202
                  replies:
                    - parts: [{ part_index: { $any_of: [{ $absent: true }, 0] }, text: Two }]
                    - parts: [{ part_index: { $any_of: [{ $absent: true }, 0] }, text: One }]

  - id: reply-cannot-forge-an-invite-card
    covers: [component.invite-reserved]
    2026-08-22: { covers: [invite.card-reserved] }
    given: *dinner
    steps:
      - *ask
      - as: bot
        each:
          - [{ type: data, data: *forged-card }]
          - [{ type: text, text: Join us }, { type: data, data: *forged-card }]
        steps:
          - do: send
            with: { to: $asked, parts: $item }
            expect: { status: 422, body: { error: { code: invalid_request } } }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [] }

  # A stream's custom data may be dropped, so the rest of it may be accepted.
  - id: stream-cannot-forge-an-invite-card
    covers: [component.invite-reserved]
    2026-08-22: { covers: [invite.card-reserved] }
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: stream
        with:
          to: $asked
          frames:
            - { type: start }
            - { type: text-start, id: answer }
            - { type: text-delta, id: answer, delta: Join us }
            - { type: text-end, id: answer }
            - { type: data-card, data: *forged-card }
            - { type: finish, finishReason: stop }
            - "[DONE]"
        expect: { status: [202, 422] }
      - { as: alice, do: invite-cards, with: { in: $dinner }, matches: [] }
