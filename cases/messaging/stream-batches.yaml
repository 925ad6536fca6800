# A stream that makes several messages or none, and the headers that it has to come with.

requirements:
  stream.batch:
    since: 2026-08-22
    level: must
    says: Each text and source of a stream is stored as a message of its own, and the 202 lists them all in order.
    source: guides/streaming#wire-request
    explains: [stream.batch-*]
  stream.batch-reply:
    since: 2026-08-22
    level: must
    says: Of the messages that a stream makes, the first alone has its reply_to.
    source: api-reference/openapi.yaml#sendMessage
  stream.batch-retry:
    since: 2026-08-22
    level: must
    says: A stream sent again under its key gets all of its messages back, or 409 if any of its text has changed.
    source: guides/streaming#completion-and-recovery
  stream.batch-invocation:
    since: 2026-08-22
    level: must
    says: One invocation pays for all the messages of a stream, and is then spent.
    source: guides/group-conversations#reply-to-an-invocation
  stream.batch-unfinished:
    since: 2026-08-22
    level: must
    says: The blocks that a stream has completed are not stored if it then fails.
    source: guides/streaming#completion-and-recovery
  stream.unreadable:
    since: 2026-08-22
    level: must
    says: A stream that finishes with nothing for a person to read is refused, and stores nothing.
    source: guides/streaming#completion-and-recovery
  stream.unreadable-status:
    since: 2026-08-22
    level: should
    says: The status for a stream with nothing to read is 422.
    source: reference/errors#error-codes
  stream.version-header:
    since: 2026-08-22
    level: must
    says: A stream whose x-vercel-ai-ui-message-stream is missing or is not v1 gets 422, and stores nothing.
    source: api-reference/openapi.yaml#sendMessage
  stream.content-type:
    since: 2026-08-22
    level: must
    says: With stream=true, any content type but text/event-stream gets 422 whatever the body, and stores nothing.
    source: api-reference/openapi.yaml#sendMessage

define:
  # `free` waits out a claim that a refused stream may have left.
  - &places
    direct:
      world: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
      start:
        - { as: alice, do: person-says, with: { in: $chat }, save: question }
    group:
      also_in: groups
      world: { people: [alice], agents: [bot], groups: { chat: [alice, bot] } }
      start:
        - { as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: asked }
        - { value: $asked.data.message, save: question }
      invocation: $asked.data.invocation_id
      free: [{ do: clock.advance, with: { seconds: 320 } }]
  - &start { type: start }
  - &open { type: text-start, id: answer }
  - &delta { type: text-delta, id: answer, delta: Thursday works }
  - &close { type: text-end, id: answer }
  - &finish { type: finish, finishReason: stop }
  - &done "[DONE]"
  - &whole
    - { type: start }
    - { type: text-start, id: answer }
    - { type: text-delta, id: answer, delta: Thursday works }
    - { type: text-end, id: answer }
    - { type: finish, finishReason: stop }
    - "[DONE]"
  - &tool
    - { type: tool-input-available, toolCallId: call-1, toolName: calendar, input: { week: 31 } }
    - { type: tool-output-available, toolCallId: call-1, output: { free: Thursday } }
  - &opening
    - { type: start }
    - { type: text-start, id: z }
    - { type: text-delta, id: z, delta: Let me look }
    - { type: text-end, id: z }
  - &source { type: source-url, sourceId: s1, url: "https://example.com/hours" }
  # Two text blocks and a source, with a tool call between the blocks.
  - &three-messages
    $concat:
      - - { type: start }
        - { type: text-start, id: z }
        - { type: text-delta, id: z, delta: Let me look }
        - { type: text-end, id: z }
      - - { type: tool-input-available, toolCallId: call-1, toolName: calendar, input: { week: 31 } }
        - { type: tool-output-available, toolCallId: call-1, output: { free: Thursday } }
      - - { type: text-start, id: answer }
        - { type: text-delta, id: answer, delta: Thursday works }
        - { type: text-end, id: answer }
        - { type: source-url, sourceId: s1, url: "https://example.com/hours" }
        - { type: finish, finishReason: stop }
        - "[DONE]"
  - &invalid { status: 422, body: { error: { code: invalid_request } } }

cases:
  - id: each-part-is-a-message
    since: 2026-08-22
    rows: *places
    covers: [stream.batch]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: stream
        with:
          conversation_id: $chat.id
          invocation_id: $row.invocation
          frames: *three-messages
          reply_to: $question.id
        save: sent
      - value: $sent.messages
        matches:
          - &first { parts: [{ type: text, text: Let me look }], fallback_text: Let me look }
          - &second { parts: [{ type: text, text: Thursday works }], fallback_text: Thursday works }
          - &third { parts: [{ type: link_preview, url: "https://example.com/hours" }] }
      - value: $sent.messages.*.sequence
        matches: [{ $gt: $question.sequence }, { $gt: $sent.messages.0.sequence }, { $gt: $sent.messages.1.sequence }]
      - { as: alice, do: agent-replies, with: { in: $chat }, save: hers }
      - { as: bot, do: history, with: { in: $chat }, where: { sender: { kind: agent } }, save: its }
      - value: [$hers, $its]
        matches:
          $each:
            - { <<: *third, id: $sent.messages.2.id }
            - { <<: *second, id: $sent.messages.1.id }
            - { <<: *first, id: $sent.messages.0.id }
      - value: [$sent.messages, [$its.2, $its.1, $its.0]]
        matches:
          $each: [{ reply_to: { message_id: $question.id } }, &plain { reply_to: { $not: { $type: object } } }, *plain]
        covers: stream.batch-reply

  - id: retry-gets-every-message
    since: 2026-08-22
    rows: *places
    covers: [stream.batch-retry]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - { value: $unique, save: key }
      - as: bot
        do: stream
        with: { conversation_id: $chat.id, invocation_id: $row.invocation, frames: *three-messages, key: $key }
        matches: { messages: { $length: 3 } }
        save: sent
        covers: stream.batch
      - as: bot
        do: stream
        with: { conversation_id: $chat.id, invocation_id: $row.invocation, frames: *three-messages, key: $key }
        save: again
      - { value: $again.messages.*.id, matches: $sent.messages.*.id }
      # Only the second message differs.
      - as: bot
        do: stream
        with:
          conversation_id: $chat.id
          invocation_id: $row.invocation
          key: $key
          frames:
            $concat:
              - *opening
              - *tool
              - [*open, { type: text-delta, id: answer, delta: Friday }, *close, *source, *finish, *done]
        expect: { status: 409, body: { error: { code: idempotency_conflict } } }
      - as: alice
        do: agent-replies
        with: { in: $chat }
        matches:
          - { parts: [{ type: link_preview, url: "https://example.com/hours" }] }
          - { parts: [{ type: text, text: Thursday works }], fallback_text: Thursday works }
          - { parts: [{ type: text, text: Let me look }], fallback_text: Let me look }

  - id: messages-of-a-stream-spend-one-invocation
    since: 2026-08-22
    covers: [stream.batch-invocation]
    also_in: groups
    given: { people: [alice], agents: [bot], groups: { chat: [alice, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: asked }
      - { as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: later }
      - { as: bot, do: stream, with: { to: $asked, frames: *three-messages } }
      - { as: bot, do: stream, with: { to: $asked }, expect: { status: 403 } }
      - { as: bot, do: stream, with: { to: $later } }
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: { $length: 4 }, covers: stream.batch }

  - id: late-failure-stores-no-earlier-block
    since: 2026-08-22
    rows:
      - *places
      - error: { ending: [*open, *delta, *close, *source, { type: error, errorText: Overloaded }, *done] }
        broken-frame: { ending: [*open, *delta, *close, '{"type":', *finish, *done] }
    covers: [stream.batch-unfinished]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: stream
        with:
          conversation_id: $chat.id
          invocation_id: $row.invocation
          frames: { $concat: [*opening, $row.ending] }
        expect: { status: [4xx, 0] }
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [] }

  - id: nothing-to-read-is-refused
    since: 2026-08-22
    rows:
      - *places
      - no-content: { chunks: [] }
        tools-alone: { chunks: *tool }
        empty-text: { chunks: [*open, { <<: *delta, delta: "" }, *close] }
        private-chunks-alone:
          chunks:
            - { type: reasoning-start, id: why }
            - { type: reasoning-delta, id: why, delta: Thursday may work }
            - { type: reasoning-end, id: why }
            - { type: data-status, data: { note: Looking }, transient: true }
    covers: [stream.unreadable]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        do: stream
        with:
          conversation_id: $chat.id
          invocation_id: $row.invocation
          frames: { $concat: [[*start], $row.chunks, [*finish, *done]] }
        expect: { status: 4xx }
        save_response: answer
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [] }
      - { value: $answer.status, matches: 422, covers: stream.unreadable-status }
      - $row.free
      - { as: bot, do: stream, with: { conversation_id: $chat.id, invocation_id: $row.invocation } }

  - id: wrong-header-is-refused
    since: 2026-08-22
    rows:
      - *places
      - no-version: { rule: stream.version-header, type: text/event-stream, frames: *whole }
        later-version: { rule: stream.version-header, type: text/event-stream, version: v2, frames: *whole }
        plain-text: { rule: stream.content-type, type: text/plain, version: v1, frames: *whole }
        json-type: { rule: stream.content-type, type: application/json, version: v1, frames: *whole }
        # A target that read this body would answer 400.
        body-is-not-read: { rule: stream.content-type, type: text/plain, version: v1, frames: ['{"type":'] }
    covers: [$row.rule]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - as: bot
        request: POST /v1/messages
        query: { conversation_id: $chat.id, invocation_id: $row.invocation, stream: true }
        headers: { Idempotency-Key: $unique, Content-Type: $row.type, x-vercel-ai-ui-message-stream: $row.version }
        stream: $row.frames
        expect: *invalid
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [] }

  - id: json-send-is-no-stream
    since: 2026-08-22
    covers: [stream.content-type]
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, x-vercel-ai-ui-message-stream: v1 }
        json: { conversation_id: $chat.id, parts: [{ type: text, text: Thursday works }] }
        expect: *invalid
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [] }
