# An agent may write 30 messages to a conversation in each fixed window of 10 seconds. Where a window starts is open.

requirements:
  rate.ceiling:
    level: must
    says: An agent's 31st message to one conversation in a window gets 429 rate_limited, as JSON or as a stream.
    source: reference/limits#rate-limits
  rate.allowance:
    level: must
    says: An agent can send 30 messages to one conversation in a window.
    source: reference/limits#rate-limits
  rate.retry-after:
    level: must
    says: A 429 has a Retry-After of whole seconds, 1 or more.
    source: api-reference/openapi.yaml#sendMessage
  rate.window:
    level: must
    says: A window lasts 10 seconds.
    source: reference/limits#rate-limits
  rate.stores-nothing:
    level: must
    says: A send that gets 429 is not stored.
    source: reference/errors#error-codes
  rate.retry:
    level: must
    says: Once Retry-After has passed, the same request under the same key is accepted.
    source: reference/errors#error-codes
  rate.per-conversation:
    level: must
    says: A full window in one conversation holds up no other conversation.
    source: reference/limits#rate-limits
  rate.per-sender:
    level: should
    says: A person's messages do not use up the agent's allowance.
    source: reference/limits#rate-limits
  rate.replay:
    level: should
    says: The retry of a stored message is answered even while the window is full.
    source: api-reference/openapi.yaml#sendMessage
  rate.person:
    level: must
    says: A person can send 15 messages to one conversation in a window.
    source: reference/limits#rate-limits
    untestable: A person writes through the control API, whose throttling is not part of the contract.

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  # Naming 429 keeps it from being waited out.
  - &maybe { status: [202, 429] }
  - &whole-seconds { retry-after: { $regex: "^[1-9][0-9]*$" } }
  - &not-stored { as: alice, do: transcript, with: { in: $chat }, matches: [], covers: rate.stores-nothing }
  - &fill { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
  - &wait { do: clock.advance, with: { seconds: $full.retry_after } }

actions:
  # As an agent: send, with the key as the text, until a 429. The result describes that last try.
  fill-rate-window:
    params: [in]
    steps:
      # A burst of under 10 seconds touches two windows at most, so it cannot get past 60.
      - repeat: 61
        steps:
          - { value: $unique, save: key }
          - do: send
            with: { conversation_id: $in.id, key: $key, text: $key }
            expect: *maybe
            save_response: answer
          - value: { key: $key, answer: $answer }
        until: { answer: { status: 429 } }
        within: 9
        covers: rate.ceiling
        save: sends
      - { value: $sends.-1, save: last }
      - { value: $last.answer.headers, matches: *whole-seconds, covers: rate.retry-after }
      # 11 allows for rounding up.
      - { value: $last.answer.headers.retry-after, matches: { $regex: "^([1-9]|10|11)$" }, covers: rate.window }
    result: { key: $last.key, body: $last.answer.body, retry_after: $last.answer.headers.retry-after, sends: $sends }

cases:
  - id: burst-is-cut-off
    covers: [rate.ceiling]
    given: *chat
    steps:
      # Typing is no message, so it takes none of the 30.
      - { as: bot, do: agent-types, with: { in: $chat }, covers: typing.accepted }
      - *fill
      - { value: $full.body, matches: { error: { code: rate_limited } } }
      - { value: $full.sends.*.answer.status, matches: { $length: { $gt: 30 } }, covers: rate.allowance }
      - { <<: *not-stored, where: { $mentions: $full.key } }

  - id: others-are-not-held-up
    covers: [rate.per-conversation]
    given:
      people: [alice, bob]
      agents: [bot, rival]
      direct: { chat: [alice, bot], same_agent: [bob, bot], same_person: [alice, rival] }
    steps:
      - *fill
      - { as: bot, do: send, with: { conversation_id: $same_agent.id }, expect: *maybe, save_response: one }
      - { as: rival, do: send, with: { conversation_id: $same_person.id }, expect: *maybe, save_response: two }
      - { value: [$one.status, $two.status], matches: [202, 202] }

  - id: persons-messages-are-not-counted
    covers: [rate.per-sender]
    given: *chat
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Go on } }
      - *fill
      - { value: $full.sends.*.answer.status, matches: { $length: { $gt: 30 } } }

  - id: replay-is-not-a-new-write
    covers: [rate.replay]
    given: *chat
    steps:
      - *fill
      - as: bot
        do: send
        with: { conversation_id: $chat.id, key: $full.sends.0.key, text: $full.sends.0.key }
        expect: *maybe
        matches: { message_id: $full.sends.0.answer.body.message_id }

  - id: retry-passes-after-the-wait
    rows: { json: { how: send }, stream: { how: stream } }
    covers: [rate.retry]
    given: *chat
    steps:
      - *fill
      - { value: $unique, save: key }
      - &try
        as: bot
        do: $row.how
        with: { conversation_id: $chat.id, key: $key, text: $key }
        expect: *maybe
        save_response: tried
      - *wait
      - *try
      - { value: $tried, matches: { status: 202, body: { message: { parts: [{ text: $key }] } } } }

  - id: thirty-pass-and-the-next-does-not
    rows:
      json: { how: send, last: send }
      stream: { how: stream, last: stream }
      mixed: { how: send, last: stream }
    covers: [rate.ceiling, rate.allowance]
    tries: 3
    given: *chat
    steps:
      - *fill
      - *wait
      - within: 7
        steps:
          - repeat: 30
            steps:
              - { as: bot, do: $row.how, with: { conversation_id: $chat.id }, expect: *maybe, save_response: answer }
              - value: $answer.status
            save: statuses
          - as: bot
            do: $row.last
            with: { conversation_id: $chat.id, text: One too many }
            expect: *maybe
            save_response: next
      - { value: $statuses.0, matches: 202, covers: rate.retry }
      - { value: $statuses, matches: { $each: 202 }, covers: rate.allowance }
      - { value: $next, matches: { status: 429, body: { error: { code: rate_limited } } }, covers: rate.ceiling }
      - { value: $next.headers, matches: *whole-seconds, covers: rate.retry-after }
      - { <<: *not-stored, where: { $mentions: One too many } }

  - id: window-is-not-short
    covers: [rate.window]
    tries: 3
    given: *chat
    steps:
      - *fill
      - *wait
      # The new window was at most 1 second old, and this takes at most 3.
      - { <<: *fill, within: 3, save: again }
      - { value: $again.retry_after, matches: { $regex: "^([6-9]|10|11)$" } }

  # Five people invoke the agent 65 times without meeting their own limit.
  - id: group-replies-are-cut-off-too
    covers: [rate.ceiling]
    given: { people: [alice], crowds: { guests: 5 }, agents: [bot], groups: { dinner: [alice, guests, bot] } }
    steps:
      - each: { $repeat: [$guests, 13] }
        steps: [{ as: $item, do: message.send, with: { conversation_id: $dinner.id, text: Hi, invoke: [$bot.id] } }]
      - repeat: 61
        steps:
          - { as: bot, event: message.received, save: asked, covers: invocation.delivered }
          - { value: $unique, save: key }
          - { as: bot, do: send, with: { to: $asked, key: $key }, expect: *maybe, save_response: answer }
          - value: { to: $asked, key: $key, answer: $answer }
        until: { answer: { status: 429 } }
        within: 9
        save: sends
      - { value: $sends.-1, save: last }
      - { value: $last.answer.headers, matches: *whole-seconds, covers: rate.retry-after }
      - { do: clock.advance, with: { seconds: $last.answer.headers.retry-after } }
      # The 429 must not have spent the invocation.
      - { as: bot, do: send, with: { to: $last.to, key: $last.key }, covers: rate.retry }
