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
  - &chat
    since: 2026-08-22
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &routes
    delivered: &delivered { do: agent-takes-delivery, rule: delivered.accepted, state: delivered }
    read: &read { do: agent-reads, rule: receipt.accepted, state: read }
    responding: &responding { do: agent-responds, rule: responding.accepted, state: read }
  - &hers { as: alice, do: person-says, with: { in: $chat }, save: said }
  - &three-of-hers { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
  - &mark { as: bot, do: $row.do, with: { in: $chat, id: $said.id }, covers: $row.rule, save: answer }
  - &deliver { as: bot, do: agent-takes-delivery, covers: delivered.accepted, save: answer }
  - &she-sees { as: alice, do: transcript, with: { in: $chat }, where: { sender: { kind: user } } }
  - &nothing-marked { <<: *she-sees, matches: { $each: { status: sent } } }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }
  - &not-found { status: 404, body: { error: { code: not_found } } }
  - &refused { status: [403, 404, 422] }
  - &unset { $any_of: [{ $absent: true }, null] }
  - &then { $after: { time: $later.created_at, within: 100 } }

cases:
  - id: answer-is-the-watermark
    <<: *chat
    covers: [receipt.answer]
    rows: *routes
    steps:
      # With this, a sequence is not a count of her messages.
      - { as: bot, do: agent-says, with: { in: $chat } }
      - *three-of-hers
      - each: [$hers.1, $hers.2]
        steps:
          - { <<: *mark, with: { in: $chat, id: $item.id } }
          - value: $answer
            matches:
              advanced: true
              receipt: &current
                message_id: $item.id
                conversation_id: $chat.id
                through_sequence: $item.sequence
                recipient: { kind: agent, id: $bot.id }
                status: $row.state
      - each: [$hers.2, $hers.0]
        steps:
          - { <<: *mark, with: { in: $chat, id: $item.id } }
          - value: $answer
            matches:
              advanced: false
              receipt: { <<: *current, message_id: $hers.2.id, through_sequence: $hers.2.sequence }
            covers: receipt.answer-unmoved
      - { <<: *she-sees, matches: { $each: { status: $row.state } }, covers: receipt.only-advances }

  - id: times-are-those-of-the-first-receipt
    <<: *chat
    covers: [receipt.answer-times]
    rows:
      delivered: { <<: *delivered, read_at: *unset }
      read: { <<: *read, read_at: &if-given { $any_of: [*unset, *then] } }
      responding: { <<: *responding, read_at: *if-given }
    steps:
      - *hers
      - &wait { do: clock.advance, with: { seconds: 300 } }
      # This tells the target's time.
      - { <<: *hers, save: later }
      - *mark
      - &stamped { value: $answer, matches: { receipt: { delivered_at: *then, read_at: $row.read_at } } }
      - *wait
      - *mark
      - *stamped

  - id: delivered-covers-everything-before
    <<: *chat
    covers: [delivered.watermark]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], aside: [bob, bot] } }
    steps:
      - { as: bob, do: person-says, with: { in: $aside } }
      - { as: bot, do: agent-says, with: { in: $chat }, save: own }
      - *three-of-hers
      - { <<: *deliver, with: { in: $chat, id: $hers.1.id } }
      - { <<: *she-sees, matches: [{ status: sent }, { status: delivered }, { status: delivered }] }
      - { as: bob, do: transcript, with: { in: $aside }, matches: [{ status: sent }] }
      - as: bot
        do: history
        with: { in: $chat }
        where: { id: $own.id }
        matches: [{ status: sent }]
        covers: receipt.status

  - id: two-watermarks-move-apart
    <<: *chat
    covers: [delivered.apart-from-read]
    rows: { read: *read, responding: *responding }
    steps:
      - *three-of-hers
      - { <<: *mark, with: { in: $chat, id: $hers.0.id } }
      - { <<: *deliver, with: { in: $chat, id: $hers.0.id } }
      - { value: $answer, matches: { advanced: false, receipt: { through_sequence: $hers.0.sequence } } }
      - { <<: *deliver, with: { in: $chat, id: $hers.2.id } }
      - value: $answer
        matches: { advanced: true, receipt: { through_sequence: $hers.2.sequence, status: delivered } }
      - { <<: *she-sees, matches: [{ status: delivered }, { status: delivered }, { status: read }] }
      # This is behind the delivered watermark, and ahead of the read one.
      - { <<: *mark, with: { in: $chat, id: $hers.1.id } }
      - { value: $answer, matches: { advanced: true, receipt: { through_sequence: $hers.1.sequence, status: read } } }
      - { <<: *she-sees, matches: [{ status: delivered }, { status: read }, { status: read }] }
      - { <<: *deliver, with: { in: $chat, id: $hers.1.id } }
      - { value: $answer, matches: { advanced: false, receipt: { through_sequence: $hers.2.sequence } } }

  - id: racing-receipts-leave-the-newest
    <<: *chat
    covers: [receipt.only-advances]
    rows: { delivered: *delivered, read: *read }
    steps:
      - repeat: 3
        steps:
          - *three-of-hers
          - race:
              - { as: bot, do: $row.do, with: { in: $chat, id: $hers.2.id }, covers: $row.rule }
              - { as: bot, do: $row.do, with: { in: $chat, id: $hers.0.id }, covers: $row.rule }
          - { <<: *she-sees, matches: { $each: { status: $row.state } } }

  - id: looking-and-typing-mark-nothing
    <<: *chat
    covers: [receipt.nothing-else-marks]
    rows:
      history: { do: history }
      typing: { do: agent-types }
    steps:
      - *hers
      - { as: bot, do: $row.do, with: { in: $chat } }
      - *nothing-marked

  - id: own-receipt-makes-no-event
    <<: *chat
    covers: [receipt.no-echo]
    rows: *routes
    steps:
      - { as: bot, do: agent-says, with: { in: $chat } }
      - *hers
      - *mark
      - { as: bot, no_event: [message.delivered, message.read], where: { $mentions: $chat.id } }

  - id: bad-target-is-refused
    <<: *chat
    covers: [receipt.valid]
    rows:
      delivered-missing: { route: delivered, json: {}, expect: *invalid }
      delivered-number: { route: delivered, json: { message_id: 1 }, expect: *invalid }
      # Only /responding gives a message id a shape, so here it may just be unknown.
      delivered-words: { route: delivered, json: { message_id: not an id }, expect: { status: [404, 422] } }
      responding-missing: { route: responding, json: { label: Thinking }, expect: *invalid }
      responding-number: { route: responding, json: { message_id: 1 }, expect: *invalid }
      responding-words: { route: responding, json: { message_id: not an id }, expect: *invalid }
    steps:
      - *hers
      - { as: bot, request: "POST /v1/conversations/${chat.id}/${row.route}", json: $row.json, expect: $row.expect }
      - *nothing-marked

  - id: unknown-target-is-not-found
    <<: *chat
    covers: [receipt.not-found]
    rows:
      - *routes
      - message: { with: { in: $chat, id: msg_01k1m4q9vn2r7t9b4c6qdh8xwy } }
        conversation: { with: { in: { id: cnv_01k1m4q9vn2r7t9b4c6qdh8xwy }, id: $said.id } }
    steps:
      - *hers
      - { as: bot, do: $row.do, with: $row.with, expect: *not-found }
      - *nothing-marked

  - id: own-message-is-refused
    <<: *chat
    covers: [receipt.others-only]
    rows:
      delivered: { <<: *delivered, invalid: delivered.own-message }
      read: { <<: *read, invalid: receipt.own-is-invalid }
      responding: { <<: *responding, invalid: receipt.own-is-invalid }
    steps:
      - *hers
      - { as: bot, do: agent-says, with: { in: $chat }, save: own }
      - { as: bot, do: $row.do, with: { in: $chat, id: $own.id }, expect: { status: 4xx }, save_response: answer }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ status: sent }, { status: sent }] }
      - { value: $answer, matches: *invalid, covers: $row.invalid }

  - id: message-of-another-conversation-is-refused
    <<: *chat
    covers: [receipt.watermark]
    rows: *routes
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], aside: [bob, bot] } }
    steps:
      - *hers
      - { as: bob, do: person-says, with: { in: $aside }, save: his }
      - { as: bot, do: $row.do, with: { in: $chat, id: $his.id }, expect: *refused }
      - *nothing-marked
      - { as: bob, do: transcript, with: { in: $aside }, matches: [{ status: sent }] }

  - id: outsider-marks-nothing
    <<: *chat
    covers: [receipt.participants-only]
    rows:
      delivered: { <<: *delivered, expect: *refused }
      responding: { <<: *responding, expect: { status: [403, 404] } }
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], aside: [alice, rival] } }
    steps:
      - *hers
      - { as: rival, do: $row.do, with: { in: $chat, id: $said.id }, expect: $row.expect }
      - *nothing-marked

  - id: group-receipt-keeps-to-the-agents-scope
    since: 2026-08-22
    covers: [receipt.visible-only]
    also_in: groups
    needs: $row.feature
    rows:
      delivered: { <<: *delivered, feature: delivery-receipts }
      read: { <<: *read, feature: read-receipts }
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - &say { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - { <<: *say, with: { conversation_id: $dinner.id, text: Both, invoke: [$bot.id, $rival.id] }, save: both }
      - { <<: *say, with: { conversation_id: $dinner.id, text: You, invoke: [$rival.id] }, save: theirs }
      - each: [$ambient, $theirs]
        steps: [{ as: bot, do: $row.do, with: { in: $dinner, id: $item.message_id }, expect: *refused }]
      # Neither those refusals nor the other agent's receipt moved this agent's watermark.
      - { <<: *mark, as: rival, with: { in: $dinner, id: $theirs.message_id } }
      - { <<: *mark, with: { in: $dinner, id: $both.message_id } }
      - value: $answer
        matches: { advanced: true, receipt: { message_id: $both.message_id, recipient: { id: $bot.id } } }
        covers: receipt.answer
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - as: bot
        do: $row.do
        with: { in: $dinner, id: $both.message_id }
        expect: *refused
        covers: receipt.participants-only
