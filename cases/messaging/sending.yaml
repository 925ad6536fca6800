# An agent sends into a direct conversation.

requirements:
  send.accepted:
    level: must
    says: An agent can send into its direct conversation, and gets 202.
    source: api-reference/openapi.yaml#sendMessage
    explains: [direct.stored]
  send.response:
    level: must
    says: The answer to a send is the stored message, with its id, conversation, sender, parts and time.
    source: concepts#messages-and-ordered-parts
    2026-08-22:
      says: The answer to a send lists what was stored, each message with its id, conversation, sender, parts and time.
  send.starts-as-sent:
    level: must
    says: A send is answered with the status sent, since nobody has received the message yet.
    source: guides/delivery-model#outgoing-messages
  send.committed:
    level: must
    says: By the time of the 202, the message is in that conversation, once, and in no other.
    source: guides/delivery-model#outgoing-messages
    explains: [direct.stored, history.messages, group.transcript]
  send.sequence:
    level: must
    says: The messages of a direct conversation are numbered in order, with no gap and no repeat.
    source: guides/conversation-lifecycle#active-conversation
    explains:
      - group.race-sequence
      - removal.same-conversation
      - "schema:events/receipt:/data/through_sequence"
      - "schema:events/message-unsent:/data/sequence"
      - history.before-sequence
  send.no-echo:
    level: must
    says: What an agent sends in a direct conversation does not come back to it as message.received.
    source: reference/events#messagereceived
    explains: [boundary.no-echo]
  send.conversation-required:
    level: must
    says: A send that names no conversation gets 422.
    source: api-reference/openapi.yaml#sendMessage
  send.json-body:
    level: must
    says: A body that is not a JSON object is refused with a 4xx.
    source: api-reference/openapi.yaml#sendMessage
  send.json-body-status:
    level: should
    says: The status for a body that is not a JSON object is 422.
    source: reference/errors#error-codes
  send.participants-only:
    level: must
    says: An agent cannot send into another agent's conversation, and gets 403 forbidden or 404 not_found.
    source: guides/conversation-lifecycle#active-conversation
    explains: [boundary.members-only]
  send.unknown-conversation:
    level: must
    says: A send into a conversation that does not exist is refused.
    source: api-reference/openapi.yaml#sendMessage
  send.unknown-conversation-status:
    level: should
    says: The error for a conversation that does not exist is 404 not_found.
    source: api-reference/openapi.yaml#sendMessage
  send.invalid-code:
    level: must
    says: A send that fails validation has the error code invalid_request.
    source: reference/errors#error-codes
  send.refusal-stores-nothing:
    level: must
    says: A refused send leaves nothing in the conversation.
    source: guides/delivery-model#outgoing-messages
  send.reply-to-message:
    level: must
    says: A message keeps the reply target that it was sent with, and has none otherwise.
    source: guides/sending-messages#replying-to-a-message-or-a-part
    explains: [send.reply-to-part]
    2026-08-22:
      source: guides/sending-messages#replying-to-a-message
      explains: [send.reply-ignores-part, split.reply-on-first]
  send.reply-to-part:
    until: 2026-07-31
    level: must
    says: A reply can target one part of a message, by its zero-based index.
    source: guides/sending-messages#replying-to-a-message-or-a-part
  send.reply-same-conversation:
    level: must
    says: A reply target has to be a message of the same conversation.
    source: guides/conversation-lifecycle#active-conversation
    2026-08-22: { source: api-reference/openapi.yaml#sendMessage }
  send.reply-part-exists:
    until: 2026-07-31
    level: must
    says: A reply cannot target a part that the message does not have.
    source: api-reference/openapi.yaml#sendMessage
  send.reply-ignores-part:
    since: 2026-08-22
    level: must
    says: A part_index in a reply target is let through and has no effect, whatever it names.
    source: api-reference/openapi.yaml#ReplyRef
  send.reply-status:
    level: should
    says: The status for an invalid reply target is 422.
    source: api-reference/openapi.yaml#sendMessage

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &hello [{ type: text, text: Hello }]
  - &zero-if-given { $any_of: [0, { $absent: true }] }
  - &either-way { json: { how: send }, stream: { how: stream } }
  # The two requests that reply to the part `$row.index` of the message `$target`. The helper `stream` names no part.
  - &either-reply-to-a-part
    json:
      json:
        conversation_id: $chat.id
        parts: [{ type: text, text: Hello }]
        reply_to: { message_id: $target, part_index: $row.index }
    stream:
      query: { stream: true, conversation_id: $chat.id, reply_to: $target, reply_to_part_index: $row.index }
      version: v1
      frames:
        - { type: start }
        - { type: text-start, id: answer }
        - { type: text-delta, id: answer, delta: Hello }
        - { type: text-end, id: answer }
        - { type: finish, finishReason: stop }
        - "[DONE]"

cases:
  - id: answer-is-the-stored-message
    covers: [send.response]
    given: *chat
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hi } }
      - { as: bot, do: agent-says, with: { in: $chat, text: Tomorrow works }, save: sent, save_response: answer }
      - { as: alice, do: transcript, with: { in: $chat }, save: seen }
      - { value: $seen, matches: { $length: 2 }, covers: send.committed }
      - value: $answer.body
        matches:
          message_id: $seen.0.id
          message: &stored
            id: $seen.0.id
            conversation_id: $chat.id
            sequence: $seen.0.sequence
            sender: { kind: agent, id: $bot.id }
            parts: [{ part_index: 0, type: text, text: Tomorrow works }]
            created_at:
              $all_of:
                - $after: { time: $seen.0.created_at }
                - $after: { time: $seen.1.created_at, within: 120 }
        2026-08-22:
          matches:
            messages:
              - <<: *stored
                parts: [{ part_index: *zero-if-given, type: text, text: Tomorrow works }]
      - value: $sent
        matches: { status: sent, delivered_at: { $absent: true }, read_at: { $absent: true } }
        covers: send.starts-as-sent

  - id: message-reaches-only-its-conversation
    covers: [send.committed]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], other: [bob, bot] } }
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, text: For Alice }, save: sent }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches:
          - &for-alice
            id: $sent.id
            conversation_id: $chat.id
            sender: { kind: agent, id: $bot.id }
            parts: [{ part_index: 0, type: text, text: For Alice }]
        2026-08-22:
          matches: [{ <<: *for-alice, parts: [{ part_index: *zero-if-given, type: text, text: For Alice }] }]
      - { as: bob, do: transcript, with: { in: $other }, matches: [] }

  - id: stream-false-means-json
    covers: [send.accepted]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: false }
        headers: { Idempotency-Key: $unique }
        json: { conversation_id: $chat.id, parts: *hello }
        expect: { status: 202 }

  - id: sequence-has-no-gaps
    covers: [send.sequence]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], other: [bob, bot] } }
    steps:
      - { as: bot, do: agent-says, with: { in: $chat } }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hi } }
      - { as: bot, do: agent-says, with: { in: $other } }
      - { as: bot, do: agent-types, with: { in: $chat }, covers: typing.accepted }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [] }
        expect: { status: 422 }
        covers: part.count
      - race:
          - { as: bot, do: agent-says, with: { in: $chat } }
          - { as: bot, do: agent-says, with: { in: $chat } }
          - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hi } }
      - { as: alice, do: transcript, with: { in: $chat }, save: seen }
      # A notice of the install may take the first number.
      - value: $seen.*.sequence
        matches: { $any_of: [[5, 4, 3, 2, 1], [6, 5, 4, 3, 2]] }

  - id: own-message-is-not-echoed
    rows: *either-way
    covers: [send.no-echo]
    given: *chat
    steps:
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id } }
      - { as: bot, no_event: message.received, where: { data: { message: { sender: { id: $bot.id } } } } }

  - id: conversation-is-required
    rows: *either-way
    covers: [send.conversation-required]
    given: *chat
    steps:
      - { as: bot, do: $row.how, expect: { status: 422 } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  - id: body-must-be-a-json-object
    rows:
      cut-short: { body: '{"conversation_id": "${chat.id}", "parts": [{"type": "text", "text": "Hello"}' }
      null-literal: { body: "null" }
    covers: [send.json-body]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        headers: { Idempotency-Key: $unique, Content-Type: application/json }
        body: $row.body
        expect: { status: 4xx }
        save_response: answer
      - { value: $answer.status, matches: 422, covers: send.json-body-status }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  - id: another-agents-conversation-is-refused
    rows: *either-way
    covers: [send.participants-only]
    # The rival is installed too, so only participation can stop it.
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], own: [alice, rival] } }
    steps:
      - as: rival
        do: $row.how
        with: { conversation_id: $chat.id }
        expect: { status: [403, 404] }
        save_response: answer
      - value: $answer
        matches:
          $any_of:
            - { status: 403, body: { error: { code: forbidden } } }
            - { status: 404, body: { error: { code: not_found } } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { as: rival, do: agent-says, with: { in: $own } }

  - id: unknown-conversation-is-refused
    rows: *either-way
    covers: [send.unknown-conversation]
    given: { agents: [bot] }
    steps:
      - as: bot
        do: $row.how
        with: { conversation_id: cnv_01KXGWNZFRF5BH4959T6JYD000 }
        expect: { status: [403, 404, 422] }
        save_response: answer
      - value: $answer
        matches: { status: 404, body: { error: { code: not_found } } }
        covers: send.unknown-conversation-status

  - id: reply-to-a-message
    rows: *either-way
    covers: [send.reply-to-message]
    given: *chat
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Lunch or dinner }, save: asked }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: No hurry } }
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, reply_to: $asked.message_id }
        matches:
          message: &answers { reply_to: { message_id: $asked.message_id, part_index: { $not: { $type: integer } } } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $contains: *answers } }

  - id: no-target-means-no-reply
    rows:
      left-out: { json: { conversation_id: $chat.id, parts: *hello } }
      given-as-null: { json: { conversation_id: $chat.id, parts: *hello, reply_to: null } }
    covers: [send.reply-to-message]
    given: *chat
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hi } }
      - as: bot
        do: send-body
        with: { json: $row.json }
        matches: { message: { reply_to: { $not: { message_id: { $type: string } } } } }

  - id: reply-to-a-part
    until: 2026-07-31
    rows: [*either-reply-to-a-part, { first: { index: 0 }, last: { index: 1 } }]
    covers: [send.reply-to-part]
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, parts: { $repeat: [*hello, 2] } }, save: first }
      - { value: $first.id, save: target }
      - as: bot
        request: POST /v1/messages
        query: $row.query
        headers: { Idempotency-Key: $unique, x-vercel-ai-ui-message-stream: $row.version }
        json: $row.json
        stream: $row.frames
        expect: { status: 202 }
        matches: { message: &targets { reply_to: { message_id: $target, part_index: $row.index } } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $contains: *targets } }

  - id: reply-to-a-missing-part-is-refused
    until: 2026-07-31
    rows: [*either-reply-to-a-part, { past-the-end: { index: 1 }, negative: { index: -1 } }]
    covers: [send.reply-part-exists]
    given: *chat
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: One part }, save: asked }
      - { value: $asked.message_id, save: target }
      - as: bot
        request: POST /v1/messages
        query: $row.query
        headers: { Idempotency-Key: $unique, x-vercel-ai-ui-message-stream: $row.version }
        json: $row.json
        stream: $row.frames
        expect: { status: [404, 422] }
        save_response: answer
      - { value: $answer.status, matches: 422, covers: send.reply-status }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ id: $asked.message_id }]
        covers: send.refusal-stores-nothing

  - id: part-of-a-reply-target-is-ignored
    since: 2026-08-22
    rows: { first: { index: 0 }, last: { index: 1 }, past-the-end: { index: 2 }, negative: { index: -1 } }
    covers: [send.reply-ignores-part]
    given: *chat
    steps:
      - { value: { type: media, url: "https://example.com/chart.png" }, save: photo }
      - { as: bot, do: agent-says, with: { in: $chat, parts: [$photo, $photo] }, save: photos }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, target: { message_id: $photos.id, part_index: $row.index } }
        matches:
          message: &whole { reply_to: { message_id: $photos.id, part_index: { $not: { $type: integer } } } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $contains: *whole } }

  - id: reply-outside-the-conversation-is-refused
    rows:
      - *either-way
      - elsewhere: { target: $elsewhere.message_id }
        unknown: { target: msg_01KXGWNZFRF5BH4959T6JYD000 }
    covers: [send.reply-same-conversation]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], other: [bob, bot] } }
    steps:
      - { as: bob, do: message.send, with: { conversation_id: $other.id, text: Between us }, save: elsewhere }
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, reply_to: $row.target }
        expect: { status: [403, 404, 422] }
        save_response: answer
      - { value: $answer.status, matches: 422, covers: send.reply-status }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
