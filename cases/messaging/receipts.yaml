requirements:
  receipt.accepted:
    level: must
    says: An agent can mark a message that it received as read, again or out of order too, and gets 200.
    source: api-reference/openapi.yaml#markRead
    explains: [receipt.watermark]
    2026-08-22: { explains: [receipt.watermark, receipt.answer, receipt.answer-unmoved] }
  receipt.watermark:
    level: must
    says: Marking a message read covers it and all before it in that conversation, and nothing else.
    source: guides/read-receipts#receipt-watermarks
    2026-08-22: { source: guides/read-receipts#consume-without-replying }
  receipt.only-advances:
    level: must
    says: A receipt for the same or an older message moves nothing back and makes no event.
    source: guides/delivery-model#delivery-and-read-state
  receipt.valid:
    level: must
    says: A read receipt whose message_id is missing or malformed gets 422 invalid_request.
    source: api-reference/openapi.yaml#markRead
    2026-08-22:
      says: A receipt whose message_id is missing or malformed gets 422 invalid_request.
  receipt.others-only:
    level: must
    says: A read receipt for the agent's own message does nothing.
    source: guides/read-receipts#receipt-watermarks
    2026-08-22:
      says: A receipt for the agent's own message is refused, and marks nothing.
      source: guides/read-receipts#consume-without-replying
  receipt.participants-only:
    level: must
    says: An agent cannot mark anything read in a conversation that it is not in.
    source: reference/data-and-permissions#removal-and-blocking
    2026-08-22:
      says: An agent cannot mark anything as delivered or read in a conversation that it is not in.
  receipt.visible-only:
    level: should
    says: In a group, a read receipt for a message that is hidden from the agent is refused.
    source: reference/errors#error-codes
    2026-08-22:
      level: must
      says: In a group, a receipt for a message that is hidden from the agent is refused.
      source: guides/read-receipts#consume-without-replying
  receipt.delivered-event:
    level: must
    says: When an agent's message reaches a person, one message.delivered tells the agent who, how far and when.
    source: reference/events#messagedelivered
  receipt.read-event:
    level: must
    says: When a person reads an agent's message, one message.read tells the agent who, how far and when.
    source: reference/events#messageread
  receipt.status:
    level: must
    says: History shows each of the agent's messages as sent, delivered or read, by the person's watermarks.
    source: guides/read-receipts#track-your-replies
    explains: [receipt.watermark, receipt.only-advances, poll.marks-delivered, webhook.marks-delivered]
  receipt.group-event:
    level: should
    says: In a group, an agent hears of each person who reads its reply.
    source: guides/read-receipts#track-your-replies
  receipt.group-scope:
    level: must
    says: In a group, an agent that has written nothing gets no receipts, and nor does one that has been removed.
    source: reference/data-and-permissions#conversation-access
    explains: [group-scope.after-removal]

actions:
  # As a person: mark a stored message as delivered or read.
  person-marks:
    params: [message, state]
    steps:
      - do: message.mark
        with: { conversation_id: $message.conversation_id, message_id: $message.id, state: $state }

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &unread { $not: read }
  - &about-now { $after: { time: $its.0.created_at, within: 60 } }
  - &now-if-given { $any_of: [{ $absent: true }, { $after: { time: $its.0.created_at, within: 60 } }] }
  - &nothing-is-read
    do: statuses-in-both-views
    with: { person: $alice, agent: $bot, in: $chat }
    matches: { $each: { $each: { $not: read } } }

cases:
  - id: read-covers-everything-before
    covers: [receipt.watermark]
    given: *world
    steps:
      - { repeat: 3, steps: [{ as: alice, do: person-says, with: { in: $chat } }], save: hers }
      - { as: bot, do: agent-reads, with: { in: $chat, id: $hers.1.id }, covers: receipt.accepted }
      - do: statuses-in-both-views
        with: { person: $alice, agent: $bot, in: $chat }
        matches: { $contains: [*unread, read, read], $each: { $contains: *unread } }
      - { as: bot, do: agent-reads, with: { in: $chat, id: $hers.2.id }, covers: receipt.accepted }
      - do: statuses-in-both-views
        with: { person: $alice, agent: $bot, in: $chat }
        matches: { $contains: [read, read, read] }
      - each: [$hers.2.id, $hers.0.id]
        steps: [{ as: bot, do: agent-reads, with: { in: $chat, id: $item }, covers: receipt.accepted }]
      - do: statuses-in-both-views
        with: { person: $alice, agent: $bot, in: $chat }
        matches: { $contains: [read, read, read] }
        covers: receipt.only-advances

  - id: watermark-stays-in-its-conversation
    covers: [receipt.watermark]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], aside: [bob, bot] } }
    steps:
      - { as: alice, do: person-says, with: { in: $chat } }
      - { as: bob, do: person-says, with: { in: $aside }, save: his }
      - { as: bot, do: agent-reads, with: { in: $aside, id: $his.id }, covers: receipt.accepted }
      - as: bot
        do: agent-reads
        with: { in: $chat, id: $his.id }
        expect: { status: [200, 4xx] }
        2026-08-22: { expect: { status: 4xx } }
      - *nothing-is-read

  - id: bad-receipt-is-refused
    rows:
      missing: { json: {}, status: 422, code: invalid_request }
      number: { json: { message_id: 1 }, status: 422, code: invalid_request }
      # The docs give a message id no shape, so this one may just be unknown.
      words: { json: { message_id: not an id }, status: [404, 422], code: { $any_of: [not_found, invalid_request] } }
    covers: [receipt.valid]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat } }
      - as: bot
        request: POST /v1/conversations/${chat.id}/read
        json: $row.json
        expect: { status: $row.status, body: { error: { code: $row.code } } }
      - *nothing-is-read

  - id: own-message-is-no-target
    covers: [receipt.others-only]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat } }
      - { as: bot, do: agent-says, with: { in: $chat }, save: own }
      - as: bot
        do: agent-reads
        with: { in: $chat, id: $own.id }
        expect: { status: [200, 4xx] }
        2026-08-22: { expect: { status: 4xx } }
      - *nothing-is-read
      - { as: bot, do: history, with: { in: $chat }, matches: [{ status: *unread }, {}], covers: receipt.status }

  - id: reading-past-its-own-message-does-not-mark-that
    covers: [receipt.status]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: own }
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, do: agent-reads, with: { in: $chat, id: $said.id } }
      - { as: bot, do: history, with: { in: $chat }, where: { id: $own.id }, matches: [{ status: *unread }] }
      - { as: bot, no_event: message.read }

  - id: outsider-cannot-mark-read
    covers: [receipt.participants-only]
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], aside: [alice, rival] } }
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: rival, do: agent-reads, with: { in: $chat, id: $said.id }, expect: { status: [403, 404, 422] } }
      - *nothing-is-read

  - id: receipt-reaches-the-agent
    rows:
      delivered: { state: delivered, type: message.delivered, rule: receipt.delivered-event }
      read: { state: read, type: message.read, rule: receipt.read-event }
    covers: [$row.rule]
    given: *world
    steps:
      - { repeat: 3, steps: [{ as: bot, do: agent-says, with: { in: $chat } }], save: its }
      - each: [$its.1, $its.2]
        steps:
          - { as: alice, do: person-marks, with: { message: $item, state: $row.state } }
          - as: bot
            event: $row.type
            matches:
              data:
                message_id: $item.id
                conversation_id: $chat.id
                through_sequence: $item.sequence
                participant: { kind: user, id: $alice.id }
                at: *about-now
      - { as: bot, no_event: $row.type }

  - id: delivered-is-not-read
    covers: [receipt.status]
    given: *world
    steps:
      - { repeat: 3, steps: [{ as: bot, do: agent-says, with: { in: $chat } }], save: its }
      - { as: alice, do: person-marks, with: { message: $its.1, state: delivered } }
      - as: bot
        do: history
        with: { in: $chat }
        matches:
          - { status: sent, delivered_at: { $absent: true }, read_at: { $absent: true } }
          - { status: delivered, delivered_at: *now-if-given, read_at: { $absent: true } }
          - { status: delivered, delivered_at: *now-if-given, read_at: { $absent: true } }
      - { as: bot, no_event: message.read, covers: receipt.read-event }
      - { as: alice, do: person-marks, with: { message: $its.0, state: read } }
      - as: bot
        do: history
        with: { in: $chat }
        matches:
          - { status: sent }
          - { status: delivered, delivered_at: *now-if-given, read_at: { $absent: true } }
          - { status: read, delivered_at: *now-if-given, read_at: *now-if-given }

  - id: watermarks-never-move-back
    rows:
      delivered: { state: delivered, type: message.delivered, rule: receipt.delivered-event }
      read: { state: read, type: message.read, rule: receipt.read-event }
    covers: [receipt.only-advances]
    given: *world
    steps:
      - { repeat: 3, steps: [{ as: bot, do: agent-says, with: { in: $chat } }], save: its }
      - { as: alice, do: person-marks, with: { message: $its.1, state: $row.state } }
      - { as: bot, event: $row.type, covers: $row.rule }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ status: sent }, { status: $row.state }, { status: $row.state }]
        covers: receipt.status
      - { as: alice, do: person-marks, with: { message: $its.1, state: $row.state } }
      - { as: alice, do: person-marks, with: { message: $its.0, state: $row.state } }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ status: sent }, { status: $row.state }, { status: $row.state }]
        covers: receipt.only-advances
      - { as: bot, no_event: $row.type }

  # Whether the read makes a message.delivered of its own is open.
  - id: read-implies-delivered
    covers: [receipt.only-advances]
    given: *world
    steps:
      - { repeat: 2, steps: [{ as: bot, do: agent-says, with: { in: $chat } }], save: its }
      - { as: alice, do: person-marks, with: { message: $its.1, state: read } }
      - { as: alice, do: person-marks, with: { message: $its.0, state: delivered } }
      - { as: bot, no_event: message.delivered, where: { data: { through_sequence: $its.0.sequence } } }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ status: read }, { status: read }] }

  - id: each-reader-in-a-group-has-a-watermark
    covers: [receipt.group-event]
    also_in: groups
    needs: person-receipts
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - each: [$bob, $alice]
        steps:
          - { as: $item, do: person-marks, with: { message: $reply.message, state: read } }
          - as: bot
            event: message.read
            matches:
              data:
                message_id: $reply.message.id
                through_sequence: $reply.message.sequence
                participant: { id: $item.id }
        covers: receipt.group-event

  - id: receipts-of-other-messages-stay-private
    covers: [receipt.group-scope]
    also_in: groups
    needs: person-receipts
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner }, save: asked }
      - { as: rival, do: answer-invocation, with: { to: $asked }, save: reply }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - each: [$reply.message.id, $ambient.message_id]
        steps:
          - { as: bob, do: message.mark, with: { conversation_id: $dinner.id, message_id: $item, state: delivered } }
          - { as: bob, do: message.mark, with: { conversation_id: $dinner.id, message_id: $item, state: read } }
      - { as: bot, no_event: [message.delivered, message.read], where: { $mentions: $dinner.id } }

  - id: agent-reads-only-what-it-can-see
    covers: [receipt.accepted]
    also_in: groups
    needs: read-receipts
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - { as: bot, do: agent-reads, with: { in: $dinner, id: $asked.data.message.id } }
      - as: bot
        do: agent-reads
        with: { in: $dinner, id: $ambient.message_id }
        expect: { status: [403, 404, 422] }
        covers: receipt.visible-only

  - id: removed-agent-is-out-of-receipts
    covers: [receipt.group-scope]
    also_in: groups
    needs: [read-receipts, person-receipts]
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bob, do: person-marks, with: { message: $reply.message, state: delivered } }
      - { as: bob, do: person-marks, with: { message: $reply.message, state: read } }
      - { as: bot, no_event: [message.delivered, message.read], where: { $mentions: $bob.id } }
      - as: bot
        do: agent-reads
        with: { in: $dinner, id: $asked.data.message.id }
        expect: { status: [403, 404, 422] }
        covers: receipt.participants-only
