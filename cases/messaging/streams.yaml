# A reply piped in as a UI message stream of the AI SDK, and what each chunk becomes.

requirements:
  stream.commit:
    level: must
    says: A finished stream gets 202 and stores one message, with its text deltas joined.
    source: guides/streaming#wire-request
    explains:
      - invocation.streamed-reply
      - stream.packets
      - stream.text-blocks
      - stream.other-chunks
      - stream.retry
      - stream.status-is-true
      - stream.independent
      - stream.summary
      - stream.tools
      - stream.sources
    2026-08-22:
      says: A finished stream of one text block gets 202 and stores one message, with its deltas joined.
      explains:
        - invocation.streamed-reply
        - stream.packets
        - stream.text-blocks
        - stream.other-chunks
        - stream.retry
        - stream.status-is-true
        - stream.independent
        - stream.summary
        - stream.tools-dropped
        - stream.sources
        - stream.batch*
        - stream.within-*
  stream.summary:
    level: must
    says: Where the answer describes the stream, it gives that stream's own message id and finish reason.
    source: api-reference/openapi.yaml#sendMessage
  stream.packets:
    level: must
    says: A stream means the same wherever the network splits it, even inside a character.
    source: guides/streaming#pipe-an-ai-sdk-response
  stream.sse:
    level: should
    says: Any valid spelling of server-sent events is read, with CRLF, comments, split data or no space after the colon.
    source: api-reference/openapi.yaml#sendMessage
  stream.text-blocks:
    level: must
    says: Every text block of a stream is kept, whole and in order.
    source: guides/streaming#what-relay-preserves
  stream.part-per-block:
    level: should
    says: Each text block becomes a text part of its own.
    source: guides/streaming#what-relay-preserves
    2026-08-22:
      level: must
      says: Each text block becomes a message of its own.
      source: api-reference/openapi.yaml#sendMessage
      explains: [stream.batch*]
  stream.id-reuse:
    level: should
    says: A later step may use the id of a text block that has ended.
    source: guides/streaming#pipe-an-ai-sdk-response
  stream.merged:
    level: should
    says: A backend may write text of its own and then merge a model's stream, so that the start comes late.
    source: guides/streaming#pipe-an-ai-sdk-response
  stream.other-chunks:
    level: must
    says: Steps, metadata, custom data, files, documents and failed tools do not stop a stream from committing.
    source: guides/streaming#pipe-an-ai-sdk-response
  stream.tools:
    level: must
    says: The input and output of a tool are kept in a tool_call data part.
    source: guides/streaming#what-relay-preserves
    until: 2026-07-31
  stream.tools-dropped:
    since: 2026-08-22
    level: must
    says: Tool activity leaves no trace in what a stream stores, and counts against no limit on parts.
    source: guides/streaming#what-relay-preserves
    explains: [stream.unreadable]
  stream.sources:
    level: must
    says: A URL source becomes a link preview.
    source: guides/streaming#what-relay-preserves
  stream.artifacts:
    level: should
    says: A file or a document source with usable metadata becomes a part.
    source: guides/streaming#what-relay-preserves
  stream.private:
    level: must
    says: Reasoning and transient data appear nowhere in the message.
    source: guides/streaming#what-relay-preserves
  stream.part-limits:
    level: must
    says: A stream never stores a message that breaks the limits on parts.
    source: reference/limits#messages
    2026-08-22:
      says: A stream never stores more parts than a send may have, or a part that breaks its limits.
      source: reference/limits#streamed-replies

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &start { type: start }
  - &open { type: text-start, id: answer }
  - &delta { type: text-delta, id: answer, delta: Thursday works }
  - &close { type: text-end, id: answer }
  - &finish { type: finish, finishReason: stop }
  - &done "[DONE]"
  - &text { type: text, text: Thursday works }
  - &tool-input { type: tool-input-available, toolCallId: call-1, toolName: calendar, input: { week: week-31 } }
  - &tool-output { type: tool-output-available, toolCallId: call-1, output: { free: slot-1600 } }

cases:
  - id: finish-commits-one-message
    covers: [stream.commit]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        stream:
          - { type: start, messageId: ui-7 }
          - *open
          - { type: text-delta, id: answer, delta: Thursday }
          - { type: text-delta, id: answer, delta: " " }
          - { type: text-delta, id: answer, delta: works }
          - *close
          - { type: finish, finishReason: length }
          - *done
        expect: { status: 202 }
        save: sent
      - { since: 2026-08-22, value: $sent.messages, matches: { $length: 1 } }
      - value: $sent.message
        matches: &stored
          id: $sent.message_id
          conversation_id: $chat.id
          sequence: $sent.message.sequence
          sender: { kind: agent, id: $bot.id }
          parts: [{ type: text, text: Thursday works, part_index: 0 }]
          fallback_text: Thursday works
          status: { $any_of: [sent, delivered, completed] }
          created_at: { $after: { time: $sent.message.created_at } }
        2026-08-22:
          value: $sent.messages.0
          matches: &listed
            id: $sent.messages.0.id
            conversation_id: $chat.id
            sequence: $sent.messages.0.sequence
            sender: { kind: agent, id: $bot.id }
            parts: [{ type: text, text: Thursday works, part_index: { $any_of: [0, { $absent: true }] } }]
            fallback_text: Thursday works
            status: { $any_of: [sent, delivered, completed] }
            created_at: { $after: { time: $sent.messages.0.created_at } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [*stored], 2026-08-22: { matches: [*listed] } }
      - value: $sent
        matches:
          $all_of:
            - $not: { stream: { source_message_id: { $type: string, $not: ui-7 } } }
            - $not: { stream: { finish_reason: { $type: string, $not: length } } }
        covers: stream.summary

  - id: frames-split-across-packets
    rows: { byte-by-byte: { bytes: 1 }, across-frames: { bytes: 53 } }
    covers: [stream.packets]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        stream:
          - *start
          - *open
          - { type: text-delta, id: answer, delta: &wide "Café, 5 €, 木曜日 🎉" }
          - *close
          - *finish
          - *done
        split: $row.bytes
        expect: { status: 202, body: { message: { parts: [{ text: *wide }] } } }
        2026-08-22: { expect: { status: 202, body: { messages: [{ parts: [{ text: *wide }] }] } } }

  - id: text-that-looks-like-framing
    covers: [stream.commit]
    given: *chat
    steps:
      - as: bot
        do: stream
        with: { conversation_id: $chat.id, text: &framing "End it with\n\ndata: [DONE]\n\nand\u2028no more" }
        matches: { message: { parts: [{ text: *framing }] } }

  - id: other-spellings-of-sse
    covers: [stream.sse]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        body: "data: {\"type\":\"start\"}\r\n\r\n\
          : keep-alive\r\n\r\n\
          data:{\"type\":\"text-start\",\"id\":\"answer\"}\r\n\r\n\
          id: 3\r\ndata: {\"type\":\"text-delta\",\"id\":\"answer\",\"delta\":\"Thursday works\"}\r\n\r\n\
          data: {\"type\":\"text-end\",\r\ndata: \"id\":\"answer\"}\r\n\r\n\
          data: {\"type\":\"finish\"}\r\n\r\n\
          data: [DONE]\r\n\r\n"
        expect: { status: 202, body: { message: { parts: [*text] } } }
        2026-08-22: { expect: { status: 202, body: { messages: [{ parts: [*text] }] } } }

  - id: two-text-blocks
    rows:
      in-turn:
        rule: stream.text-blocks
        chunks: [{ <<: *open, id: z }, { <<: *delta, id: z, delta: Let me look }, { <<: *close, id: z }]
        rest: [*open, *delta, *close]
      interleaved:
        rule: stream.text-blocks
        chunks: [{ <<: *open, id: z }, { <<: *delta, id: z, delta: "Let me " }, *open, *delta]
        rest: [{ <<: *delta, id: z, delta: look }, { <<: *close, id: z }, *close]
      # Some providers number their blocks afresh in each step.
      one-id-in-two-steps:
        rule: stream.id-reuse
        chunks: [{ type: start-step }, *open, { <<: *delta, delta: Let me look }, *close, { type: finish-step }]
        rest: [{ type: start-step }, *open, *delta, *close, { type: finish-step }]
    covers: [$row.rule]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        stream: { $concat: [[*start], $row.chunks, $row.rest, [*finish, *done]] }
        expect: { status: 202 }
        save: sent
      - value: $sent.message.parts
        matches:
          $any_of:
            - &two [{ part_index: 0, text: Let me look }, { part_index: 1, text: Thursday works }]
            - [{ text: { $regex: '^Let me look\s*Thursday works$' } }]
        2026-08-22:
          value: $sent.messages
          matches:
            $any_of:
              - [{ parts: [{ text: Let me look }] }, { parts: [*text] }]
              - [{ parts: [{ text: Let me look }, *text] }]
              - [{ parts: [{ text: { $regex: '^Let me look\s*Thursday works$' } }] }]
      - value: $sent.message.parts
        matches: *two
        covers: stream.part-per-block
        2026-08-22: { value: $sent.messages, matches: [{ parts: [{ text: Let me look }] }, { parts: [*text] }] }

  # What the AI SDK sends for the example in its reference of createUIMessageStream.
  - id: text-before-a-merged-stream
    covers: [stream.merged]
    given: *chat
    steps:
      - as: bot
        do: stream
        with:
          conversation_id: $chat.id
          frames:
            - { type: text-start, id: own }
            - { type: text-delta, id: own, delta: Let me look }
            - { type: text-end, id: own }
            - *start
            - { type: start-step }
            - *open
            - *delta
            - *close
            - { type: finish-step }
            - *finish
            - *done
        save: sent
      - value: $sent.message.parts
        matches:
          $any_of:
            - [{ part_index: 0, text: Let me look }, { part_index: 1, text: Thursday works }]
            - [{ text: { $regex: '^Let me look\s*Thursday works$' } }]
        2026-08-22:
          value: $sent.messages
          matches:
            $any_of:
              - [{ parts: [{ text: Let me look }] }, { parts: [*text] }]
              - [{ parts: [{ text: Let me look }, *text] }]
              - [{ parts: [{ text: { $regex: '^Let me look\s*Thursday works$' } }] }]

  - id: chunk-becomes-a-part
    rows:
      tool:
        until: 2026-07-31
        rule: stream.tools
        chunks: [*tool-input, *tool-output]
        # The fields of this part are not documented.
        part: &call
          type: data
          $all_of: [{ $mentions: tool_call }, { $mentions: week-31 }, { $mentions: slot-1600 }]
      tool-with-streamed-input:
        until: 2026-07-31
        rule: stream.tools
        chunks:
          - { type: tool-input-start, toolCallId: call-1, toolName: calendar }
          - { type: tool-input-delta, toolCallId: call-1, inputTextDelta: '{"week":' }
          - { type: tool-input-delta, toolCallId: call-1, inputTextDelta: '"week-31"}' }
          - *tool-input
          - *tool-output
        part: *call
      two-tools-at-once:
        until: 2026-07-31
        rule: stream.tools
        chunks:
          - *tool-input
          - { <<: *tool-input, toolCallId: call-2, input: { week: week-32 } }
          - *tool-output
          - { <<: *tool-output, toolCallId: call-2, output: { free: none } }
        part: *call
      url-source:
        rule: stream.sources
        chunks: [{ type: source-url, sourceId: s1, url: "https://example.com/hours?day=4", title: Hours }]
        part: { type: link_preview, url: "https://example.com/hours?day=4" }
      file:
        rule: stream.artifacts
        chunks: [{ type: file, url: "https://example.com/chart.png", mediaType: image/png }]
        part: { $mentions: "https://example.com/chart.png" }
      document:
        rule: stream.artifacts
        chunks: [{ type: source-document, sourceId: s2, mediaType: application/pdf, title: Summer menu }]
        part: { $mentions: Summer menu }
    covers: [$row.rule]
    given: *chat
    steps:
      - as: bot
        do: stream-chunks
        with: { in: $chat, chunks: $row.chunks }
        matches: { message: { parts: { $all_of: [{ $contains: $row.part }, { $contains: *text }] } } }
        2026-08-22: { matches: { messages: { $unordered: [{ parts: [$row.part] }, { parts: [*text] }] } } }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ parts: { $all_of: [{ $contains: $row.part }, { $contains: *text }] } }]
        2026-08-22: { matches: { $unordered: [{ parts: [$row.part] }, { parts: [*text] }] } }

  - id: tool-activity-is-dropped
    since: 2026-08-22
    rows:
      tool: { chunks: [*tool-input, *tool-output] }
      streamed-input:
        chunks:
          - { type: tool-input-start, toolCallId: call-1, toolName: calendar }
          - { type: tool-input-delta, toolCallId: call-1, inputTextDelta: '{"week":"week-31"}' }
          - *tool-input
          - *tool-output
      failed: { chunks: [*tool-input, { type: tool-output-error, toolCallId: call-1, errorText: No slot-1600 }] }
      # The client runs such a tool, so the stream has no output for it.
      no-output: { chunks: [*tool-input] }
      larger-than-a-data-part: { chunks: [*tool-input, { <<: *tool-output, output: { $repeat: [x, 16385] } }] }
    covers: [stream.tools-dropped]
    given: *chat
    steps:
      - as: bot
        do: stream-chunks
        with: { in: $chat, chunks: $row.chunks }
        matches:
          messages: &text-alone
            - parts: [{ type: text, text: Thursday works }]
              fallback_text: Thursday works
              $not: { $any_of: [{ $mentions: week-31 }, { $mentions: slot-1600 }] }
      - { as: alice, do: transcript, with: { in: $chat }, matches: *text-alone }

  - id: tool-calls-are-not-counted-as-parts
    since: 2026-08-22
    covers: [stream.tools-dropped]
    given: *chat
    steps:
      - repeat: 33
        steps:
          - value:
              - type: tool-input-available
                toolCallId: "call-${index}"
                toolName: calendar
                input: { week: week-31 }
              - { type: tool-output-available, toolCallId: "call-${index}", output: { free: slot-1600 } }
        save: calls
      - as: bot
        do: stream-chunks
        with: { in: $chat, chunks: { $concat: $calls } }
        matches:
          messages:
            - parts: [*text]
              fallback_text: Thursday works
              $not: { $any_of: [{ $mentions: week-31 }, { $mentions: slot-1600 }] }

  - id: chunk-does-no-harm
    rows:
      steps: { chunks: [{ type: start-step }, { type: finish-step }] }
      metadata: { chunks: [{ type: message-metadata, messageMetadata: { tokens: 12 } }] }
      custom-data: { chunks: [{ type: data-weather, id: w1, data: { sky: clear } }] }
      artifacts:
        chunks:
          - { type: file, url: "https://example.com/chart.png", mediaType: image/png }
          - { type: source-document, sourceId: s2, mediaType: application/pdf, title: Summer menu }
      failed-tool: { chunks: [*tool-input, { type: tool-output-error, toolCallId: call-1, errorText: Timed out }] }
    covers: [stream.other-chunks]
    given: *chat
    steps:
      - as: bot
        do: stream-chunks
        with: { in: $chat, chunks: $row.chunks }
        matches: { message: { parts: { $contains: *text } } }
        2026-08-22: { matches: { messages: { $contains: { parts: [*text] } } } }

  - id: chunk-stays-private
    rows:
      reasoning:
        chunks:
          - { type: reasoning-start, id: why }
          - { type: reasoning-delta, id: why, delta: $secret }
          - { type: reasoning-end, id: why }
      transient-data: { chunks: [{ type: data-status, data: { note: $secret }, transient: true }] }
    covers: [stream.private]
    given: *chat
    steps:
      - { value: $unique, save: secret }
      - as: bot
        do: stream-chunks
        with: { in: $chat, chunks: $row.chunks }
        matches: { message: { parts: [*text], $not: { $mentions: $secret } } }
        2026-08-22: { matches: { messages: [{ parts: [*text], $not: { $mentions: $secret } }] } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ parts: [*text], $not: { $mentions: $secret } }] }

  # Whether such a stream is refused or made to fit is open.
  - id: limits-on-parts-still-hold
    rows:
      no-content: { chunks: [], until: 2026-07-31 }
      empty-block:
        since: 2026-08-22
        chunks: [{ <<: *open, id: z }, { <<: *close, id: z }, *open, *delta, *close]
        never: { text: "" }
      long-text:
        chunks:
          - *open
          - { <<: *delta, delta: { $repeat: [x, 4100] } }
          - { <<: *delta, delta: { $repeat: [x, 4100] } }
          - *close
        never: { text: { $length: { $gt: 8192 } } }
      wide-text:
        chunks: [*open, { <<: *delta, delta: { $repeat: [€, 2731] } }, *close]
        never: { text: { $length: { $gt: 2730 } } }
      long-tool-output:
        until: 2026-07-31
        chunks: [*tool-input, { <<: *tool-output, output: &blob { $repeat: [x, 16385] } }, *open, *delta, *close]
        never: { $mentions: *blob }
      plain-http-source:
        chunks: [{ type: source-url, sourceId: s1, url: "http://example.com/hours" }, *open, *delta, *close]
        never: { type: link_preview, url: { $regex: "^http:" } }
      33-blocks: { chunks: { $repeat: [[{ type: start-step }, *open, *delta, *close, { type: finish-step }], 33] } }
    covers: [stream.part-limits]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        stream: { $concat: [[*start], $row.chunks, [*finish, *done]] }
        expect: { status: [202, 422] }
        # 33 messages may be more than the rate limit lets through.
        2026-08-22: { expect: { status: [202, 422, 429] }, save_response: answer }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: { $each: { parts: { $length: { $gte: 1, $lte: 32 }, $each: { $not: $row.never } } } }
        2026-08-22: { save: seen }
      - since: 2026-08-22
        value: { status: $answer.status, stored: $seen }
        matches:
          $any_of: [{ status: 202, stored: { $length: { $gte: 1, $lte: 32 } } }, { status: { $not: 202 }, stored: [] }]
