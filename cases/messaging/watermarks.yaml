# The three routes that move an agent's watermarks: /delivered, /read and /responding.
# Reading events would mark messages as delivered, so a case that looks at that reads none.

requirements:
  receipt.answer:
    since: 2026-08-22
    level: must
    says: A receipt that moves a watermark is answered with its message, sequence, recipient and status, as advanced.
    source: guides/read-receipts#consume-without-replying
    explains: [receipt.answer-unmoved, receipt.answer-times, delivered.apart-from-read, responding.marks-read]
  receipt.answer-unmoved:
    since: 2026-08-22
    level: must
    says: A receipt for the same or an older message is answered with the current watermark, and advanced is false.
    source: guides/read-receipts#consume-without-replying
  receipt.answer-times:
    since: 2026-08-22
    level: must
    says: A receipt's times say when its message was first marked, and there is no read_at before a read.
    source: api-reference/openapi.yaml#ReceiptSnapshot
  receipt.not-found:
    since: 2026-08-22
    level: must
    says: A receipt for a message or a conversation that does not exist gets 404 not_found.
    source: api-reference/openapi.yaml#markRead
  receipt.own-is-invalid:
    since: 2026-08-22
    level: should
    says: Reading or responding to one's own message gets 422, as marking it delivered does.
    source: guides/read-receipts#consume-without-replying
  receipt.nothing-else-marks:
    since: 2026-08-22
    level: must
    says: Reading history and typing mark no message as delivered or read.
    source: guides/read-receipts#record-delivery
  receipt.no-echo:
    since: 2026-08-22
    level: must
    says: An agent's own receipts do not come back to it as events.
    source: guides/read-receipts#track-your-replies
  delivered.accepted:
    since: 2026-08-22
    level: must
    says: An agent can mark a message from someone else as delivered, again or out of order too, and gets 200.
    source: api-reference/openapi.yaml#markDelivered
    explains: [delivered.watermark, delivered.apart-from-read, delivered.own-message]
  delivered.watermark:
    since: 2026-08-22
    level: must
    says: After /delivered, the sender sees that message and all before it as delivered, and none as read.
    source: api-reference/openapi.yaml#markDelivered
  delivered.apart-from-read:
    since: 2026-08-22
    level: must
    says: A read moves the delivered watermark up to its message, but a delivery never moves the read one.
    source: guides/read-receipts#record-delivery
  delivered.own-message:
    since: 2026-08-22
    level: must
    says: Marking one's own message as delivered gets 422 invalid_request.
    source: api-reference/openapi.yaml#markDelivered

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &routes
    delivered: { do: agent-takes-delivery, rule: delivered.accepted, state: delivered }
    read: { do: agent-reads, rule: receipt.accepted, state: read }
    responding: { do: agent-responds, rule: responding.accepted, state: read }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }
  - &not-found { status: 404, body: { error: { code: not_found } } }
  - &refused { status: [403, 404, 422] }
  - &unset { $any_of: [{ $absent: true }, null] }
  - &then { $after: { time: $later.created_at, within: 100 } }
  - &nothing-is-marked
    as: alice
    do: transcript
    with: { in: $chat }
    where: { sender: { kind: user } }
    matches: { $each: { status: sent } }

cases:
  - id: answer-is-the-watermark
    since: 2026-08-22
    covers: [receipt.answer]
    rows: *routes
    given: *chat
    steps:
      # With this, a sequence is not a count of her messages.
      - { as: bot, do: agent-says, with: { in: $chat } }
      - { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
      - each: [$hers.1, $hers.2]
        steps:
          - { as: bot, do: $row.do, with: { in: $chat, id: $item.id }, save: answer, covers: $row.rule }
          - value: $answer
            matches:
              advanced: true
              receipt:
                message_id: $item.id
                conversation_id: $chat.id
                through_sequence: $item.sequence
                recipient: { kind: agent, id: $bot.id }
                status: $row.state
      - each: [$hers.2, $hers.0]
        steps:
          - { as: bot, do: $row.do, with: { in: $chat, id: $item.id }, save: answer, covers: $row.rule }
          - value: $answer
            matches:
              advanced: false
              receipt:
                message_id: $hers.2.id
                conversation_id: $chat.id
                through_sequence: $hers.2.sequence
                recipient: { kind: agent, id: $bot.id }
                status: $row.state
            covers: receipt.answer-unmoved
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { sender: { kind: user } }
        matches: { $each: { status: $row.state } }
        covers: receipt.only-advances

  - id: times-are-those-of-the-first-receipt
    since: 2026-08-22
    covers: [receipt.answer-times]
    rows:
      delivered: { do: agent-takes-delivery, rule: delivered.accepted, read_at: *unset }
      read: { do: agent-reads, rule: receipt.accepted, read_at: { $any_of: [*unset, *then] } }
      responding: { do: agent-responds, rule: responding.accepted, read_at: { $any_of: [*unset, *then] } }
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { do: clock.advance, with: { seconds: 300 } }
      # This tells the target's time.
      - { as: alice, do: person-says, with: { in: $chat }, save: later }
      - { as: bot, do: $row.do, with: { in: $chat, id: $said.id }, covers: $row.rule, save: answer }
      - { value: $answer, matches: { receipt: { delivered_at: *then, read_at: $row.read_at } } }
      - { do: clock.advance, with: { seconds: 300 } }
      - { as: bot, do: $row.do, with: { in: $chat, id: $said.id }, covers: $row.rule, save: answer }
      - { value: $answer, matches: { receipt: { delivered_at: *then, read_at: $row.read_at } } }

  - id: delivered-covers-everything-before
    since: 2026-08-22
    covers: [delivered.watermark]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], aside: [bob, bot] } }
    steps:
      - { as: bob, do: person-says, with: { in: $aside } }
      - { as: bot, do: agent-says, with: { in: $chat }, save: own }
      - { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
      - as: bot
        do: agent-takes-delivery
        with: { in: $chat, id: $hers.1.id }
        save: answer
        covers: delivered.accepted
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { sender: { kind: user } }
        matches: [{ status: sent }, { status: delivered }, { status: delivered }]
      - { as: bob, do: transcript, with: { in: $aside }, matches: [{ status: sent }] }
      - as: bot
        do: history
        with: { in: $chat }
        where: { id: $own.id }
        matches: [{ status: sent }]
        covers: receipt.status

  - id: two-watermarks-move-apart
    since: 2026-08-22
    covers: [delivered.apart-from-read]
    rows:
      read: { do: agent-reads, rule: receipt.accepted }
      responding: { do: agent-responds, rule: responding.accepted }
    given: *chat
    steps:
      - { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
      - { as: bot, do: $row.do, with: { in: $chat, id: $hers.0.id }, save: answer, covers: $row.rule }
      - as: bot
        do: agent-takes-delivery
        with: { in: $chat, id: $hers.0.id }
        save: answer
        covers: delivered.accepted
      - { value: $answer, matches: { advanced: false, receipt: { through_sequence: $hers.0.sequence } } }
      - as: bot
        do: agent-takes-delivery
        with: { in: $chat, id: $hers.2.id }
        save: answer
        covers: delivered.accepted
      - value: $answer
        matches: { advanced: true, receipt: { through_sequence: $hers.2.sequence, status: delivered } }
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { sender: { kind: user } }
        matches: [{ status: delivered }, { status: delivered }, { status: read }]
      # This is behind the delivered watermark, and ahead of the read one.
      - { as: bot, do: $row.do, with: { in: $chat, id: $hers.1.id }, save: answer, covers: $row.rule }
      - { value: $answer, matches: { advanced: true, receipt: { through_sequence: $hers.1.sequence, status: read } } }
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { sender: { kind: user } }
        matches: [{ status: delivered }, { status: read }, { status: read }]
      - as: bot
        do: agent-takes-delivery
        with: { in: $chat, id: $hers.1.id }
        save: answer
        covers: delivered.accepted
      - { value: $answer, matches: { advanced: false, receipt: { through_sequence: $hers.2.sequence } } }

  - id: racing-receipts-leave-the-newest
    since: 2026-08-22
    covers: [receipt.only-advances]
    rows:
      delivered: { do: agent-takes-delivery, rule: delivered.accepted, state: delivered }
      read: { do: agent-reads, rule: receipt.accepted, state: read }
    given: *chat
    steps:
      - repeat: 3
        steps:
          - { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
          - race:
              - { as: bot, do: $row.do, with: { in: $chat, id: $hers.2.id }, covers: $row.rule }
              - { as: bot, do: $row.do, with: { in: $chat, id: $hers.0.id }, covers: $row.rule }
          - as: alice
            do: transcript
            with: { in: $chat }
            where: { sender: { kind: user } }
            matches: { $each: { status: $row.state } }

  - id: looking-and-typing-mark-nothing
    since: 2026-08-22
    covers: [receipt.nothing-else-marks]
    rows:
      history: { do: history }
      typing: { do: agent-types }
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, do: $row.do, with: { in: $chat } }
      - *nothing-is-marked

  - id: own-receipt-makes-no-event
    since: 2026-08-22
    covers: [receipt.no-echo]
    rows: *routes
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat } }
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, do: $row.do, with: { in: $chat, id: $said.id }, covers: $row.rule, save: answer }
      - { as: bot, no_event: [message.delivered, message.read], where: { $mentions: $chat.id } }

  - id: bad-target-is-refused
    since: 2026-08-22
    covers: [receipt.valid]
    rows:
      delivered-missing: { route: delivered, json: {}, expect: *invalid }
      delivered-number: { route: delivered, json: { message_id: 1 }, expect: *invalid }
      # Only /responding gives a message id a shape, so here it may just be unknown.
      delivered-words: { route: delivered, json: { message_id: not an id }, expect: { status: [404, 422] } }
      responding-missing: { route: responding, json: { label: Thinking }, expect: *invalid }
      responding-number: { route: responding, json: { message_id: 1 }, expect: *invalid }
      responding-words: { route: responding, json: { message_id: not an id }, expect: *invalid }
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, request: "POST /v1/conversations/${chat.id}/${row.route}", json: $row.json, expect: $row.expect }
      - *nothing-is-marked

  - id: unknown-target-is-not-found
    since: 2026-08-22
    covers: [receipt.not-found]
    rows:
      - *routes
      - message: { with: { in: $chat, id: msg_01k1m4q9vn2r7t9b4c6qdh8xwy } }
        conversation: { with: { in: { id: cnv_01k1m4q9vn2r7t9b4c6qdh8xwy }, id: $said.id } }
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, do: $row.do, with: $row.with, expect: *not-found }
      - *nothing-is-marked

  - id: own-message-is-refused
    since: 2026-08-22
    covers: [receipt.others-only]
    rows:
      delivered: { do: agent-takes-delivery, invalid: delivered.own-message }
      read: { do: agent-reads, invalid: receipt.own-is-invalid }
      responding: { do: agent-responds, invalid: receipt.own-is-invalid }
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, do: agent-says, with: { in: $chat }, save: own }
      - { as: bot, do: $row.do, with: { in: $chat, id: $own.id }, expect: { status: 4xx }, save_response: answer }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ status: sent }, { status: sent }] }
      - { value: $answer, matches: *invalid, covers: $row.invalid }

  - id: message-of-another-conversation-is-refused
    since: 2026-08-22
    covers: [receipt.watermark]
    rows: *routes
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], aside: [bob, bot] } }
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bob, do: person-says, with: { in: $aside }, save: his }
      - { as: bot, do: $row.do, with: { in: $chat, id: $his.id }, expect: *refused }
      - *nothing-is-marked
      - { as: bob, do: transcript, with: { in: $aside }, matches: [{ status: sent }] }

  - id: outsider-marks-nothing
    since: 2026-08-22
    covers: [receipt.participants-only]
    rows:
      delivered: { do: agent-takes-delivery, expect: *refused }
      responding: { do: agent-responds, expect: { status: [403, 404] } }
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], aside: [alice, rival] } }
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: rival, do: $row.do, with: { in: $chat, id: $said.id }, expect: $row.expect }
      - *nothing-is-marked

  - id: group-receipt-keeps-to-the-agents-scope
    since: 2026-08-22
    covers: [receipt.visible-only]
    also_in: groups
    needs: $row.feature
    rows:
      delivered: { do: agent-takes-delivery, rule: delivered.accepted, feature: delivery-receipts }
      read: { do: agent-reads, rule: receipt.accepted, feature: read-receipts }
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - as: alice
        do: message.send
        with: { conversation_id: $dinner.id, text: Both, invoke: [$bot.id, $rival.id] }
        save: both
      - as: alice
        do: message.send
        with: { conversation_id: $dinner.id, text: You, invoke: [$rival.id] }
        save: theirs
      - each: [$ambient, $theirs]
        steps: [{ as: bot, do: $row.do, with: { in: $dinner, id: $item.message_id }, expect: *refused }]
      # Neither those refusals nor the other agent's receipt moved this agent's watermark.
      - { as: rival, do: $row.do, with: { in: $dinner, id: $theirs.message_id }, save: answer, covers: $row.rule }
      - { as: bot, do: $row.do, with: { in: $dinner, id: $both.message_id }, save: answer, covers: $row.rule }
      - value: $answer
        matches: { advanced: true, receipt: { message_id: $both.message_id, recipient: { id: $bot.id } } }
        covers: receipt.answer
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - as: bot
        do: $row.do
        with: { in: $dinner, id: $both.message_id }
        expect: *refused
        covers: receipt.participants-only
