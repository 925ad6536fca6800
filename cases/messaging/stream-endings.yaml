# Only `finish` commits a stream. Every other ending leaves the conversation as it was.

requirements:
  stream.no-draft:
    level: must
    says: Nothing of a stream is in the conversation before its finish.
    source: guides/delivery-model#live-state
  stream.independent:
    level: must
    says: An open stream neither holds up other sends to its conversation nor mixes with them.
    source: guides/streaming#completion-and-recovery
  stream.aborted:
    level: must
    says: A stream with an abort or an error in it stores nothing, and does not get 202.
    source: guides/streaming#completion-and-recovery
    explains: [stream.retry, stream.status-is-true, invocation.failed-stream]
  stream.finish-required:
    level: must
    says: A stream that ends with no finish stores nothing and does not get 202, even if it ends in [DONE].
    source: guides/streaming#completion-and-recovery
    explains: [stream.disconnect, stream.status-is-true, stream.retry, invocation.failed-stream]
  stream.malformed:
    level: must
    says: A stream with chunks out of order, or a frame that is not JSON, gets 422 and stores nothing.
    source: guides/streaming#completion-and-recovery
    explains: [stream.retry, invocation.failed-stream]
    2026-08-22:
      says: A stream that breaks the order or form of chunks gets 400 malformed_stream or 422, and stores nothing.
  stream.framing:
    since: 2026-08-22
    level: must
    says: A stream with broken JSON or UTF-8 in it gets 400 malformed_stream, and stores nothing.
    source: api-reference/openapi.yaml#sendMessage
    explains: [stream.retry]
  stream.unfinished-status:
    level: should
    says: The status for a stream that was aborted or never finished is 422.
    source: reference/errors#error-codes
    2026-08-22:
      level: must
      says: A stream that aborts, errors or ends with no finish gets 422 invalid_request.
  stream.disconnect:
    level: must
    says: A connection that drops before the finish stores nothing.
    source: guides/streaming#completion-and-recovery
    explains: [stream.retry, invocation.failed-stream]
  stream.retry:
    level: must
    says: After a stream that stored nothing, the whole one can be sent under the same key.
    source: guides/delivery-model#live-state
    explains: [invocation.stream-retry]
  stream.status-is-true:
    level: must
    says: A stream gets 202 if, and only if, it stored a message.
    source: guides/streaming#wire-request

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &start { type: start }
  - &open { type: text-start, id: answer }
  - &delta { type: text-delta, id: answer, delta: Thursday works }
  - &close { type: text-end, id: answer }
  - &finish { type: finish, finishReason: stop }
  - &done "[DONE]"
  - &text { type: text, text: Thursday works }
  # After a cut connection, the retry can arrive while the target still holds the key.
  - &early-retry
    as: bot
    do: stream
    with: { conversation_id: $chat.id, key: $key }
    expect: { status: [202, 409] }
    covers: stream.retry
    save_response: retried
  - &retry-was-stored
    covers: stream.retry
    steps:
      - { value: { status: $retried.status, stored: $seen }, matches: { $any_of: [{ status: 202 }, { stored: [] }] } }
      - { value: $retried.status, matches: 202, timing: true }
      - value: $seen
        matches: [{ id: $retried.body.message_id }]
        2026-08-22: { matches: [{ id: $retried.body.messages.0.id }] }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }
  - &malformed { status: 400, body: { error: { code: malformed_stream } } }

cases:
  - id: nothing-shows-before-finish
    covers: [stream.no-draft]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        stream: [*start, { type: start-step }, *open, *delta, *close, { type: finish-step }]
        hold: true
        save: held
      - { as: alice, do: transcript, with: { in: $chat }, matches: [] }
      - { resume: $held, stream: [*finish, *done], expect: { status: 202 }, covers: stream.commit }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ parts: [*text] }], covers: stream.commit }

  - id: open-stream-lets-others-pass
    covers: [stream.independent]
    given: *chat
    steps:
      - { as: bot, do: open-stream, with: { conversation_id: $chat.id, text: Slow }, save: held }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Still there } }
      - { as: bot, do: stream, with: { conversation_id: $chat.id, text: Quick } }
      - { do: finish-stream, with: { held: $held } }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ parts: [{ text: Slow }] }, { parts: [{ text: Quick }] }, { parts: [{ text: Still there }] }]

  - id: unfinished-stream-stores-nothing
    rows:
      abort: { rule: stream.aborted, ending: [{ type: abort }, *done] }
      error: { rule: stream.aborted, ending: [&error { type: error, errorText: Model overloaded }, *done] }
      abort-then-finish: { rule: stream.aborted, ending: [{ type: abort }, *finish, *done] }
      error-then-finish: { rule: stream.aborted, ending: [*error, *finish, *done] }
      done-alone: { rule: stream.finish-required, ending: [*done] }
      end-of-a-step: { rule: stream.finish-required, ending: [{ type: finish-step }, *done] }
      end-of-the-body: { rule: stream.finish-required, ending: [] }
    covers: [$row.rule]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - as: bot
        do: stream
        with:
          conversation_id: $chat.id
          key: $key
          frames: { $concat: [[*start, { type: start-step }, *open, *delta, *close], $row.ending] }
        expect: { status: { $not: 202 } }
        save_response: answer
      - { as: alice, do: transcript, with: { in: $chat }, matches: [] }
      - value: $answer.status
        matches: 422
        covers: stream.unfinished-status
        # A target that answers before the body has ended may lose the answer with the connection.
        2026-08-22: { value: $answer, matches: *invalid, timing: true }
      - *early-retry
      # Status 0: the connection was cut. A target that answered has freed the key.
      - value: { first: $answer.status, retry: $retried.status }
        matches: { $any_of: [{ retry: 202 }, { first: 0 }] }
        covers: stream.retry
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $each: { parts: [*text] } }, save: seen }
      - *retry-was-stored

  - id: malformed-stream-is-refused
    rows:
      delta-before-start: { chunks: [*delta, *open, *delta, *close] }
      block-never-started: { chunks: [*delta, *close] }
      delta-for-another-block: { chunks: [*open, *delta, { <<: *delta, id: other }, *close] }
      delta-after-end: { chunks: [*open, *delta, *close, *delta] }
      end-with-no-start: { chunks: [*open, *delta, *close, { <<: *close, id: other }] }
      frame-is-not-json: { chunks: [*open, *delta, '{"type":"text-delta",', *close], until: 2026-07-31 }
      chunk-is-no-object: { chunks: [*open, *delta, "null", *close], since: 2026-08-22 }
      delta-is-no-text: { chunks: [*open, *delta, { <<: *delta, delta: { day: 4 } }, *close], since: 2026-08-22 }
    covers: [stream.malformed]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - as: bot
        do: stream
        with: { conversation_id: $chat.id, key: $key, frames: { $concat: [[*start], $row.chunks, [*finish, *done]] } }
        expect: *invalid
        2026-08-22: { expect: { status: [400, 422] }, save_response: answer }
      - { since: 2026-08-22, value: $answer, matches: { $any_of: [*malformed, *invalid] } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [] }
      - covers: stream.retry
        steps:
          - { as: bot, do: stream, with: { conversation_id: $chat.id, key: $key }, save: retried }
          - { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $retried.message_id, parts: [*text] }] }

  # By the rules of SSE these are unknown fields, which leaves a stream with no finish.
  - id: chunks-with-no-framing-are-refused
    since: 2026-08-22
    covers: [stream.malformed]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        body: |
          {"type":"start"}
          {"type":"text-start","id":"answer"}
          {"type":"text-delta","id":"answer","delta":"Thursday works"}
          {"type":"text-end","id":"answer"}
          {"type":"finish"}
        expect: { status: [400, 422] }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [] }

  - id: broken-frame-gets-400
    since: 2026-08-22
    rows:
      cut-json: { frames: [*start, *open, *delta, '{"type":"text-delta",', *close, *finish, *done] }
      plain-text-first: { frames: [Thursday works, *start, *open, *delta, *close, *finish, *done] }
      two-chunks-in-a-frame: { frames: [*start, *open, *delta, *close, '{"type":"finish"}{"type":"finish"}', *done] }
      # A whole stream, whose one delta is "Café" in Latin-1.
      not-utf-8:
        bytes: "ZGF0YTogeyJ0eXBlIjoic3RhcnQifQoKZGF0YTogeyJ0eXBlIjoidGV4dC1zdGFydCIsImlkIjoiYSJ9CgpkYXRhOiB7InR5\
          cGUiOiJ0ZXh0LWRlbHRhIiwiaWQiOiJhIiwiZGVsdGEiOiJDYWbpIn0KCmRhdGE6IHsidHlwZSI6InRleHQtZW5kIiwiaWQi\
          OiJhIn0KCmRhdGE6IHsidHlwZSI6ImZpbmlzaCJ9CgpkYXRhOiBbRE9ORV0KCg=="
    covers: [stream.framing]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $key, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        base64: $row.bytes
        stream: $row.frames
        expect: *malformed
      - { as: alice, do: transcript, with: { in: $chat }, matches: [] }
      - covers: stream.retry
        steps:
          - { as: bot, do: stream, with: { conversation_id: $chat.id, key: $key }, save: retried }
          - { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $retried.message_id, parts: [*text] }] }

  - id: dropped-connection-stores-nothing
    rows:
      inside-a-block: { frames: [*start, *open, { <<: *delta, delta: Thursday }] }
      after-a-block: { frames: [*start, *open, { <<: *delta, delta: Thursday }, *close] }
    covers: [stream.disconnect]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $key, x-vercel-ai-ui-message-stream: v1 }
        stream: $row.frames
        hold: true
        save: held
      - drop: $held
      - { as: alice, do: transcript, with: { in: $chat }, matches: [] }
      - *early-retry
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $each: { parts: [*text] } }, save: seen }
      - *retry-was-stored

  # Whether each of these commits is open.
  - id: status-tells-what-happened
    rows:
      no-done: { frames: [*start, *open, *delta, *close, *finish], version: v1 }
      no-header: { frames: [*start, *open, *delta, *close, *finish, *done], until: 2026-07-31 }
      block-left-open: { frames: [*start, *open, *delta, *finish, *done], version: v1 }
      chunk-after-finish:
        frames: [*start, *open, *delta, *close, *finish, { type: error, errorText: Model overloaded }, *done]
        version: v1
    covers: [stream.status-is-true]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, x-vercel-ai-ui-message-stream: $row.version }
        stream: $row.frames
        expect: { status: [2xx, 4xx] }
        save_response: answer
      - { as: alice, do: transcript, with: { in: $chat }, save: seen }
      - value: { status: $answer.status, stored: $seen }
        matches: { $any_of: [{ status: 202, stored: [{ parts: [*text] }] }, { status: { $not: 202 }, stored: [] }] }
