# Idempotency-Key on sends, as JSON and as a stream.

requirements:
  idempotency.key-required:
    level: must
    says: A send with no Idempotency-Key gets 422.
    source: guides/sending-messages#idempotency
    explains: [invocation.key-required, invite.key-required, idempotency.key-length]
  idempotency.key-length:
    level: must
    says: A key has 8 to 255 characters.
    source: reference/limits#messages
    explains: [invite.key-required]
  idempotency.replay:
    level: must
    says: The same request under the same key returns the first message, and stores no second one.
    source: guides/sending-messages#idempotency
    explains:
      - idempotency.conflict
      - idempotency.concurrent
      - idempotency.per-agent
      - invocation.retry
      - stream.retry
      - value.awkward-key
      - rate.retry
    2026-08-22:
      says: The same request under the same key returns what it stored the first time, and stores nothing more.
  idempotency.same-json:
    level: should
    says: The order of fields and the space between them do not make a request different.
    source: guides/sending-messages#idempotency
  idempotency.conflict:
    level: must
    says: A different request under a used key gets 409 idempotency_conflict, and changes nothing.
    source: guides/sending-messages#idempotency
    explains:
      - invocation.key-conflict
      - invocation.race-key
      - invite.key-conflict
      - idempotency.concurrent
      - idempotency.per-agent
  idempotency.new-key:
    level: must
    says: The same content under another key is another message.
    source: guides/sending-messages#idempotency
  idempotency.concurrent:
    level: must
    says: Requests that overlap under one key store one message.
    source: guides/delivery-model#outgoing-messages
    explains: [invocation.overlapping-retry, invocation.race-key]
  idempotency.per-agent:
    level: must
    says: Keys belong to an agent, so another agent's use of one has no effect, and a new token keeps them.
    source: reference/data-and-permissions
    explains: [invite.key-per-agent, invocation.per-agent]
  idempotency.refusal-keeps-key:
    level: should
    says: A send that failed validation does not use up its key.
    source: reference/errors#retry-guidance

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &either-way { json: { how: send }, stream: { how: stream } }
  - &conflict { status: 409, body: { error: { code: idempotency_conflict } } }
  - &text { type: text, text: Thursday works }
  - &seats { type: data, data: { table: { seats: 2 } } }

cases:
  - id: key-is-required
    covers: [idempotency.key-required]
    given: *chat
    steps:
      - as: bot
        request: POST /v1/messages
        json: { conversation_id: $chat.id, parts: [*text] }
        expect: { status: 422 }
      - as: bot
        request: POST /v1/messages
        query: { stream: true, conversation_id: $chat.id }
        headers: { x-vercel-ai-ui-message-stream: v1 }
        stream:
          - { type: start }
          - { type: text-start, id: answer }
          - { type: text-delta, id: answer, delta: Thursday works }
          - { type: text-end, id: answer }
          - { type: finish }
          - "[DONE]"
        expect: { status: 422 }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  - id: key-of-8-to-255-characters
    rows: { json: { how: send, seven: as-json }, stream: { how: stream, seven: "stream:" } }
    covers: [idempotency.key-length]
    given: *chat
    steps:
      - { value: { $repeat: [k, 239] }, save: padding }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: $row.seven }, expect: { status: 422 } }
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, key: "${unique}${padding}k" }
        expect: { status: 422 }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: "${row.seven}8" } }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: "${unique}${padding}" } }

  - id: retry-returns-the-first-message
    rows: *either-way
    covers: [idempotency.replay]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: $key }, save: first }
      - { as: bot, do: agent-says, with: { in: $chat, text: Or Friday }, save: later }
      - repeat: 2
        steps:
          - as: bot
            do: $row.how
            with: { conversation_id: $chat.id, key: $key }
            matches:
              message_id: $first.message_id
              message:
                id: $first.message_id
                conversation_id: $chat.id
                sequence: $first.message.sequence
                sender: { kind: agent, id: $bot.id }
                parts: [*text]
                fallback_text: $first.message.fallback_text
                created_at: { $after: { time: $first.message.created_at } }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ id: $later.id }, { id: $first.message_id }]

  # The target adds a fallback, a URL and a size to these parts, which must not make the retry look different.
  - id: retry-of-a-message-that-was-filled-in
    covers: [idempotency.replay]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: upload-attachment, save: file }
      - &filled-in
        as: bot
        do: send-body
        with:
          key: $key
          json:
            conversation_id: $chat.id
            parts: [{ type: media, attachment_id: $file.id }, { type: data, data: { kind: card, title: Chart } }]
            suggestions: [{ text: Thanks }]
        save: first
        2026-08-22:
          with:
            key: $key
            json:
              conversation_id: $chat.id
              parts:
                - { type: media, attachment_id: $file.id }
                - { type: media, url: "https://example.com/chart.png", filename: " chart.png " }
      - { <<: *filled-in, save: again, matches: { message_id: $first.message_id } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $first.message_id }] }

  - id: retry-after-a-change
    rows:
      edit: { feature: edits, do: edit-message }
      unsend: { feature: unsends, do: unsend-message }
    covers: [idempotency.replay]
    needs: $row.feature
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: agent-says, with: { in: $chat, key: $key, text: Hello }, save: first }
      - { as: bot, do: $row.do, with: { id: $first.id } }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, key: $key, text: Hello }
        matches: { message_id: $first.id }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ id: $first.id }] }

  # No page gives a key a lifetime.
  - id: retry-ten-minutes-later
    covers: [idempotency.replay]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: send, with: &same { conversation_id: $chat.id, key: $key }, save: first, covers: send.accepted }
      - { do: clock.advance, with: { seconds: 600 } }
      - { as: bot, do: send, with: *same, matches: { message_id: $first.message_id } }

  - id: retry-with-fields-in-another-order
    covers: [idempotency.same-json]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: agent-says, with: { in: $chat, text: Hello, key: $key }, save: first }
      - as: bot
        request: POST /v1/messages
        headers: { Idempotency-Key: $key, Content-Type: application/json }
        body: '{ "parts": [ { "text": "Hello", "type": "text" } ], "conversation_id": "${chat.id}" }'
        expect: { status: 202, body: { message_id: $first.id } }
        2026-08-22: { expect: { status: 202, body: { messages: [{ id: $first.id }] } } }

  - id: different-request-conflicts
    rows:
      text: { parts: [{ type: text, text: Thursday works! }, *seats] }
      nested-data: { parts: [*text, { type: data, data: { table: { seats: 3 } } }] }
      part-order: { parts: [*seats, *text] }
      one-more-part: { parts: [*text, *seats, *text] }
      suggestions: { until: 2026-07-31, parts: [*text, *seats], suggestions: [{ text: Thanks }] }
    covers: [idempotency.conflict]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: agent-says, with: { in: $chat, key: $key, parts: [*text, *seats] }, save: first }
      - as: bot
        do: send-body
        with: { key: $key, json: { conversation_id: $chat.id, parts: $row.parts, suggestions: $row.suggestions } }
        expect: *conflict
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ id: $first.id, parts: [*text, *seats] }]
        2026-08-22: { matches: [{ parts: [*seats] }, { id: $first.id, parts: [*text] }] }

  # A fingerprint of only the words, or of only the first message, misses these.
  - id: different-presentation-conflicts
    since: 2026-08-22
    rows:
      fallback-text:
        parts: [&name { type: text, text: alice }, &link { type: link_preview, url: "https://example.com/chart.png" }]
        fallback_text: A chart
      styles: { parts: [{ <<: *name, styles: [{ start: 0, length: 5, styles: [bold] }] }, *link] }
      empty-styles: { parts: [{ <<: *name, styles: [] }, *link] }
      mentions: { parts: [{ <<: *name, mentions: [{ start: 0, length: 5, participant_id: $alice.id }] }, *link] }
      link-title: { parts: [*name, { <<: *link, title: A chart }] }
      first-part-alone: { parts: [*name] }
    covers: [idempotency.conflict]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: agent-says, with: { in: $chat, key: $key, parts: [*name, *link] }, save_response: first }
      - as: bot
        do: send-body
        with: { key: $key, json: { conversation_id: $chat.id, parts: $row.parts, fallback_text: $row.fallback_text } }
        expect: *conflict
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ id: $first.body.messages.1.id }, { id: $first.body.messages.0.id }]

  - id: conflict-leaves-the-key-with-the-first
    rows: [*either-way, { then-json: { then: send }, then-stream: { then: stream } }]
    covers: [idempotency.conflict]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: $key }, save: first }
      - { as: bot, do: $row.then, with: { conversation_id: $chat.id, key: $key, text: Friday }, expect: *conflict }
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, key: $key }
        matches: { message_id: $first.message_id }
        covers: idempotency.replay
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ id: $first.message_id }] }

  - id: another-conversation-conflicts
    rows: *either-way
    covers: [idempotency.conflict]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], other: [bob, bot] } }
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: $key } }
      - { as: bot, do: $row.how, with: { conversation_id: $other.id, key: $key }, expect: *conflict }
      - { as: bob, do: nothing-stored, with: { in: $other } }

  - id: another-reply-target-conflicts
    rows: *either-way
    covers: [idempotency.conflict]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Which day }, save: asked }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: $key } }
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, key: $key, reply_to: $asked.message_id }
        expect: *conflict

  - id: new-key-is-a-new-message
    rows: *either-way
    covers: [idempotency.new-key]
    given: *chat
    steps:
      # Long keys that differ only in the case of the last letter, for a target that cuts or folds them.
      - { value: { $repeat: [$unique, 13] }, save: stem }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: "${stem}-a" }, save: first }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: "${stem}-A" }, save: second }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ id: $second.message_id }, { id: $first.message_id }]

  - id: overlapping-retries-store-one-message
    rows:
      json: { how: send, status: 202 }
      # What a stream holds is unknown until it ends, so a target may turn away one that overlaps another.
      stream: { how: stream, status: [202, 409] }
    covers: [idempotency.concurrent]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - race:
          - &retry
            as: bot
            do: $row.how
            with: { conversation_id: $chat.id, key: $key }
            expect: { status: $row.status }
          - *retry
          - *retry
          - *retry
        save: answers
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $length: 1 }, save: seen }
      - value: $answers
        where: { status: 202 }
        matches: { $length: { $gte: 1 }, $each: { body: { message_id: $seen.0.id } } }
        2026-08-22: { matches: { $length: { $gte: 1 }, $each: { body: { messages: [{ id: $seen.0.id }] } } } }

  - id: overlapping-different-requests-have-one-winner
    rows: *either-way
    covers: [idempotency.concurrent]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - race:
          - as: bot
            do: $row.how
            with: { conversation_id: $chat.id, key: $key }
            expect: { status: [202, 409] }
          - as: bot
            do: $row.how
            with: { conversation_id: $chat.id, key: $key, text: Friday }
            expect: { status: [202, 409] }
        save: answers
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $length: 1 }, save: seen }
      - value: $answers
        matches: { $unordered: [{ status: 202, body: { message_id: $seen.0.id } }, { status: 409 }] }
        2026-08-22:
          matches: { $unordered: [{ status: 202, body: { messages: [{ id: $seen.0.id }] } }, { status: 409 }] }

  - id: two-agents-may-use-one-key
    rows: *either-way
    covers: [idempotency.per-agent]
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], other: [alice, rival] } }
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: $row.how, with: { conversation_id: $chat.id, key: $key }, save: first }
      - as: rival
        do: $row.how
        with: { conversation_id: $other.id, key: $key }
        matches: { message: { conversation_id: $other.id, sender: { id: $rival.id } } }
      # Not even the very same request fetches another agent's message.
      - { as: rival, do: $row.how, with: { conversation_id: $chat.id, key: $key }, expect: { status: [403, 404, 409] } }
      - as: bot
        do: $row.how
        with: { conversation_id: $chat.id, key: $key }
        matches: { message_id: $first.message_id }

  - id: key-outlives-the-token
    covers: [idempotency.per-agent]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: agent-says, with: { in: $chat, parts: [*text], key: $key }, save: first }
      - { do: agent.rotate_token, with: { agent_id: $bot.id }, save: rotated }
      - request: POST /v1/messages
        headers: { Authorization: "Bearer ${rotated.token}", Idempotency-Key: $key }
        json: { conversation_id: $chat.id, parts: [*text] }
        expect: { status: 202, body: { message_id: $first.id } }
        2026-08-22: { expect: { status: 202, body: { messages: [{ id: $first.id }] } } }

  - id: corrected-request-may-keep-its-key
    covers: [idempotency.refusal-keeps-key]
    given: *chat
    steps:
      - { value: $unique, save: key }
      - { as: bot, do: send, with: { conversation_id: $chat.id, key: $key, parts: [] }, expect: { status: 422 } }
      - { as: bot, do: send, with: { conversation_id: $chat.id, key: $key } }
