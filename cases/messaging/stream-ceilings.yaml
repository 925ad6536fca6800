# How large and how slow a stream may be. The bulk is reasoning or tool output, which no limit on parts applies to.

requirements:
  stream.within-ceilings:
    since: 2026-08-22
    level: must
    says: A stream may have lines of up to 64 KB and events of up to 256 KB, and be up to 8 MB long.
    source: reference/limits#streamed-replies
  stream.line-ceiling:
    since: 2026-08-22
    level: must
    says: A stream with a line of more than 64 KB is refused, and stores nothing.
    source: reference/limits#streamed-replies
  stream.event-ceiling:
    since: 2026-08-22
    level: must
    says: A stream with an event of more than 256 KB is refused, and stores nothing.
    source: reference/limits#streamed-replies
  stream.body-ceiling:
    since: 2026-08-22
    level: must
    says: A stream of more than 8 MB gets 413, and stores nothing.
    source: reference/limits#streamed-replies
  stream.ceiling-code:
    since: 2026-08-22
    level: must
    says: The 413 of a stream has the code payload_too_large.
    source: reference/errors#error-codes
  stream.ceiling-status:
    since: 2026-08-22
    level: should
    says: A stream past any ceiling on size gets 413, and not 422 or a closed connection.
    source: api-reference/openapi.yaml#sendMessage
  stream.within-deadlines:
    since: 2026-08-22
    level: must
    says: A stream may pause for less than 30 seconds, and each chunk starts that time afresh.
    source: reference/limits#streamed-replies
  stream.idle-deadline:
    since: 2026-08-22
    level: must
    says: A stream that is silent for more than 30 seconds gets 408 request_timeout, and stores nothing.
    source: reference/limits#streamed-replies
    explains: [stream.total-deadline, stream.timeout-retry]
  stream.total-deadline:
    since: 2026-08-22
    level: must
    says: A stream still open after 10 minutes gets 408 request_timeout however busy it is, and stores nothing.
    source: reference/limits#streamed-replies
  stream.timeout-retry:
    since: 2026-08-22
    level: must
    says: After a 408 the whole stream can be sent under the same key, in a group for the same invocation.
    source: reference/errors#error-codes

actions:
  # As an agent: move the clock in steps of 25 s, with a frame for an open stream after each.
  keep-streaming:
    since: 2026-08-22
    says: keeps the stream busy for ${times} times 25 s
    params: [held, times]
    steps:
      - repeat: $times
        steps:
          - { do: clock.advance, with: { seconds: 25 } }
          - { resume: $held, stream: [{ type: text-delta, id: answer, delta: x }], hold: true }

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice], agents: [bot], groups: { chat: [alice, bot] } }
  - &places
    direct: { world: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } } }
    group:
      also_in: groups
      world: { people: [alice], agents: [bot], groups: { chat: [alice, bot] } }
      start: [{ as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: asked }]
      invocation: $asked.data.invocation_id
  # The answer comes first, so that a target which merely stops reading has something to store.
  - &opening
    - { type: start }
    - { type: text-start, id: answer }
    - { type: text-delta, id: answer, delta: Thursday works }
    - { type: text-end, id: answer }
    - { type: reasoning-start, id: why }
  - &ending [{ type: reasoning-end, id: why }, { type: finish, finishReason: stop }, "[DONE]"]
  - &thought { type: reasoning-delta, id: why, delta: { $repeat: [x, 60000] } }
  # One event of five lines, each with `$row.width` bytes of output.
  - &long-event
    - { value: { $repeat: [x, $row.width] }, save: pad }
    - value:
        - { type: tool-input-available, toolCallId: call-1, toolName: search, input: {} }
        - "{\"type\":\"tool-output-available\",\"toolCallId\":\"call-1\",\"output\":[\"${pad}\",\n\
          \"${pad}\",\n\"${pad}\",\n\"${pad}\",\n\"${pad}\"]}"
      save: bulk

cases:
  # Each size holds whether a KB is 1,000 bytes or 1,024.
  - id: largest-stream-is-accepted
    since: 2026-08-22
    rows:
      line: { bulk: [{ value: [{ type: reasoning-delta, id: why, delta: { $repeat: [x, 63900] } }], save: bulk }] }
      event: { bulk: [{ steps: *long-event }], width: 51000 }
      body: { bulk: [{ value: { $repeat: [[*thought], 133] }, save: bulk }] }
    covers: [stream.within-ceilings]
    given: *chat
    steps:
      - $row.bulk
      - as: bot
        request: POST /v1/messages
        query: { conversation_id: $chat.id, stream: true }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        stream: { $concat: [*opening, $bulk, *ending] }
        expect: { status: 202 }
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [{ parts: [{ text: Thursday works }] }] }

  - id: larger-stream-is-refused
    since: 2026-08-22
    rows:
      line:
        rule: stream.line-ceiling
        world: *chat
        bulk: [{ value: [{ type: reasoning-delta, id: why, delta: { $repeat: [x, 65537] } }], save: bulk }]
        status: [413, 422, 0]
      line-in-a-group:
        also_in: groups
        world: *group
        start: [{ as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: asked }]
        invocation: $asked.data.invocation_id
        rule: stream.line-ceiling
        bulk: [{ value: [{ type: reasoning-delta, id: why, delta: { $repeat: [x, 65537] } }], save: bulk }]
        status: [413, 422, 0]
      line-in-many-packets:
        rule: stream.line-ceiling
        world: *chat
        bulk: [{ value: [{ type: reasoning-delta, id: why, delta: { $repeat: [x, 65537] } }], save: bulk }]
        status: [413, 422, 0]
        split: 4096
      line-of-wide-characters:
        rule: stream.line-ceiling
        world: *chat
        bulk: [{ value: [{ type: reasoning-delta, id: why, delta: { $repeat: [€, 21846] } }], save: bulk }]
        status: [413, 422, 0]
      event:
        rule: stream.event-ceiling
        world: *chat
        bulk: [{ steps: *long-event }]
        status: [413, 422, 0]
        width: 52500
      # Chunked as a piped stream is, so no Content-Length gives it away.
      body:
        rule: stream.body-ceiling
        world: *chat
        bulk: [{ value: { $repeat: [[*thought], 140] }, save: bulk }]
        split: 262144
        status: [413, 0]
    covers: [$row.rule]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - $row.bulk
      # Status 0: a target that stops reading may lose its answer with the connection.
      - as: bot
        request: POST /v1/messages
        query: { conversation_id: $chat.id, invocation_id: $row.invocation, stream: true }
        headers: { Idempotency-Key: $unique, Content-Type: text/event-stream, x-vercel-ai-ui-message-stream: v1 }
        stream: { $concat: [*opening, $bulk, *ending] }
        split: $row.split
        expect: { status: $row.status }
        save_response: answer
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [] }
      - value: [$answer]
        where: { status: 413 }
        matches: { $each: { body: { error: { code: payload_too_large } } } }
        covers: stream.ceiling-code
      - { value: $answer.status, matches: 413, covers: stream.ceiling-status }

  - id: short-pause-does-no-harm
    since: 2026-08-22
    rows: *places
    covers: [stream.within-deadlines]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - { as: bot, do: open-stream, with: { conversation_id: $chat.id, invocation_id: $row.invocation }, save: held }
      - { do: clock.advance, with: { seconds: 22 } }
      # Real time passes too.
      - { as: bot, do: finish-stream, with: { held: $held }, timing: { status: 408 } }
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [{ parts: [{ text: Thursday works }] }] }

  - id: busy-stream-lasts-up-to-10-minutes
    since: 2026-08-22
    covers: [stream.within-deadlines]
    given: *chat
    steps:
      - { as: bot, do: open-stream, with: { conversation_id: $chat.id, text: x }, save: held }
      - { as: bot, do: keep-streaming, with: { held: $held, times: 20 } }
      # The target may not have read a frame before the clock moved again.
      - { as: bot, do: finish-stream, with: { held: $held }, timing: { status: 408 } }
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [{ parts: [{ text: { $length: 21 } }] }] }

  - id: silent-stream-times-out
    since: 2026-08-22
    rows: *places
    covers: [stream.idle-deadline]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - { value: $unique, save: key }
      - as: bot
        do: open-stream
        with: { conversation_id: $chat.id, invocation_id: $row.invocation, key: $key, text: Thursday }
        save: held
      - { do: clock.advance, with: { seconds: 35 } }
      # A 202 may mean that the target started on the stream only after the clock had moved.
      - as: bot
        do: finish-stream
        with: { held: $held }
        expect: { status: [408, 0] }
        timing: { status: 202 }
        save_response: late
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [] }
      # Its connection may be cut by chance.
      - { value: $late, matches: { status: 408, body: { error: { code: request_timeout } } }, timing: true }
      - as: bot
        do: stream
        with: { conversation_id: $chat.id, invocation_id: $row.invocation, key: $key }
        covers: stream.timeout-retry
      - as: alice
        do: agent-replies
        with: { in: $chat }
        matches: [{ parts: [{ text: Thursday works }] }]
        covers: stream.timeout-retry

  - id: timed-out-stream-leaves-its-invocation-to-others
    since: 2026-08-22
    covers: [invocation.stream-retry]
    also_in: groups
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: asked }
      - { as: bot, do: open-stream, with: { to: $asked, text: Thursday }, save: held }
      - { do: clock.advance, with: { seconds: 35 } }
      # A 202 may mean that the target started on the stream only after the clock had moved.
      - as: bot
        do: finish-stream
        with: { held: $held }
        expect: { status: [408, 0] }
        timing: { status: 202 }
        save_response: late
        covers: stream.idle-deadline
      # Nothing says that a 408 ends the claim.
      - { do: clock.advance, with: { seconds: 285 } }
      - { as: bot, do: send, with: { to: $asked } }
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [{ parts: [{ text: Thursday works }] }] }

  - id: busy-stream-times-out-after-10-minutes
    since: 2026-08-22
    covers: [stream.total-deadline]
    given: *chat
    steps:
      - { as: bot, do: open-stream, with: { conversation_id: $chat.id, text: x }, save: held }
      - { as: bot, do: keep-streaming, with: { held: $held, times: 25 } }
      # A 202 may mean that the target started on the stream only after the clock had moved.
      - as: bot
        do: finish-stream
        with: { held: $held }
        expect: { status: [408, 0] }
        timing: { status: 202 }
        save_response: late
      - { as: alice, do: agent-replies, with: { in: $chat }, matches: [] }
      # Its connection may be cut by chance.
      - { value: $late, matches: { status: 408, body: { error: { code: request_timeout } } }, timing: true }

  # It is past its claim and within its deadline, so either reply may win.
  - id: busy-stream-past-its-claim-adds-no-second-message
    since: 2026-08-22
    covers: [invocation.overlap]
    also_in: groups
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $chat }, save: asked }
      - { as: bot, do: open-stream, with: { to: $asked }, save: held }
      - { as: bot, do: keep-streaming, with: { held: $held, times: 13 } }
      - as: bot
        do: send
        with: { to: $asked }
        expect: &won-or-lost { status: [202, 4xx, 0] }
        save_response: quick
      - { as: bot, do: finish-stream, with: { held: $held }, expect: *won-or-lost, save_response: slow }
      - { as: alice, do: at-most-one-reply, with: { in: $chat, responses: [$slow, $quick] } }
