# An agent may write 30 messages to a conversation in each fixed window of 10 seconds. Where a window starts is open.
# A send before Retry-After may cost the next window, so a case that goes on to that one tries to meet just one 429.

requirements:
  rate.ceiling:
    level: must
    says: An agent's 31st message to one conversation in a window gets 429 rate_limited, as JSON or as a stream.
    source: reference/limits#rate-limits
    explains: [rate.retry-after, rate.window, rate.stores-nothing, rate.retry, rate.per-conversation]
  rate.allowance:
    level: must
    says: An agent can send 30 messages to one conversation in a window.
    source: reference/limits#rate-limits
    explains: [rate.ceiling]
  rate.retry-after:
    level: must
    says: A 429 has a Retry-After of whole seconds, 1 or more.
    source: api-reference/openapi.yaml#sendMessage
    explains: [rate.window, rate.retry]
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
  - &accepted-or-limited { status: [202, 429] }
  - &whole-seconds { retry-after: { $regex: "^[1-9][0-9]*$" } }

actions:
  # As an agent: send, with the key as the text. The result is the response, and the `key`.
  try-to-send:
    params: [in]
    optional: { key: $unique }
    steps:
      - do: send
        with: { conversation_id: $in.id, key: $key, text: $key }
        expect: *accepted-or-limited
        save_response: answer
    result: { key: $key, status: $answer.status, headers: $answer.headers, body: $answer.body }

  # As an agent: the same as a stream.
  try-to-stream:
    params: [in]
    optional: { key: $unique }
    steps:
      - do: stream
        with: { conversation_id: $in.id, key: $key, text: $key }
        expect: *accepted-or-limited
        save_response: answer
    result: { key: $key, status: $answer.status, headers: $answer.headers, body: $answer.body }

  # As an agent: send until a 429. The result has the sends that were `accepted`, and those that were `refused`.
  fill-rate-window:
    params: [in]
    steps:
      # Waves of 31. The second is needed only if a window ends during the first. A burst of under 10 seconds touches
      # two windows at most, so it cannot get past 60.
      - repeat: 2
        until: { $contains: { status: 429 } }
        timing: { slower_than: 9 }
        covers: rate.ceiling
        steps: [{ repeat: 31, at_once: 31, steps: [{ do: try-to-send, with: { in: $in } }] }]
        save: waves
      - { value: { $concat: $waves }, where: { status: 202 }, save: accepted }
      - { value: { $concat: $waves }, where: { status: 429 }, save: refused }
    result: { accepted: $accepted, refused: $refused }

  # With no actor: a 429's Retry-After is in whole seconds, and no longer than the window.
  check-retry-after:
    params: [of]
    steps:
      - { value: $of.headers, matches: *whole-seconds, covers: rate.retry-after }
      # 11 allows for rounding up.
      - { value: $of.headers.retry-after, matches: { $regex: "^([1-9]|10|11)$" }, covers: rate.window }

  # With no actor: check a 429's Retry-After, and let that long pass.
  wait-out:
    params: [refusal]
    steps:
      - { do: check-retry-after, with: { of: $refusal } }
      - { do: clock.advance, with: { seconds: $refusal.headers.retry-after } }

  # The same for several. Every refusal after the first was a send before Retry-After, and may have cost the next
  # window.
  wait-out-all:
    params: [refusals]
    steps:
      - { do: wait-out, with: { refusal: $refusals.0 } }
      - { value: [$refusals], where: { $length: { $gt: 1 } }, save: too_soon }
      - { each: $too_soon, steps: [{ do: clock.advance, with: { seconds: 20 } }] }

cases:
  - id: burst-is-cut-off
    covers: [rate.ceiling]
    given: *chat
    steps:
      # Typing is no message, so it takes none of the 30.
      - { as: bot, do: agent-types, with: { in: $chat }, covers: typing.accepted }
      - { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
      - { value: $full.refused.0.body, matches: { error: { code: rate_limited } } }
      - { do: check-retry-after, with: { of: $full.refused.0 } }
      - { value: $full.accepted.*.status, matches: { $length: { $gte: 30 } }, covers: rate.allowance }
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { $mentions: $full.refused.0.key }
        matches: []
        covers: rate.stores-nothing

  - id: others-are-not-held-up
    covers: [rate.per-conversation]
    given:
      people: [alice, bob]
      agents: [bot, rival]
      direct: { chat: [alice, bot], same_agent: [bob, bot], same_person: [alice, rival] }
    steps:
      # Fill the window, act, and send once more to show that it was still full. If it had ended, these steps run again
      # early in the next one.
      - repeat: 2
        until: { status: 429 }
        timing: { slower_than: 9 }
        covers: rate.ceiling
        steps:
          - { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
          - race:
              - { as: bot, do: try-to-send, with: { in: $same_agent } }
              - { as: rival, do: try-to-send, with: { in: $same_person } }
            save: others
          - { as: bot, do: try-to-send, with: { in: $chat } }
      - { value: $others.*.status, matches: [202, 202] }

  - id: persons-messages-are-not-counted
    covers: [rate.per-sender]
    given: *chat
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Go on } }
      - { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
      - { value: $full.accepted.*.status, matches: { $length: { $gte: 30 } } }

  - id: replay-is-not-a-new-write
    covers: [rate.replay]
    given: *chat
    steps:
      # Fill the window, act, and send once more to show that it was still full. If it had ended, these steps run again
      # early in the next one.
      - repeat: 2
        until: { status: 429 }
        timing: { slower_than: 9 }
        steps:
          - { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
          - { value: $full.accepted.0..2, save: stored }
          - each: $stored
            at_once: 2
            steps: [{ as: bot, do: try-to-send, with: { in: $chat, key: $item.key } }]
            save: replays
          - { as: bot, do: try-to-send, with: { in: $chat } }
      - { value: $replays.*.status, matches: [202, 202] }
      - value: $replays.*.body.message_id
        matches: $stored.*.body.message_id
        2026-08-22: { value: $replays.*.body.messages.0.id, matches: $stored.*.body.messages.0.id }

  - id: retry-passes-after-the-wait
    rows: { json: { try: try-to-send }, stream: { try: try-to-stream } }
    covers: [rate.retry]
    given: *chat
    steps:
      # At the start of a window, one wave meets just one 429.
      - { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
      - { do: wait-out, with: { refusal: $full.refused.0 } }
      # Skip two windows, since the refused sends may have cost them.
      - { do: clock.advance, with: { seconds: 20 } }
      # One or two waves, as in `fill-rate-window`.
      - repeat: 2
        until: { $contains: { status: 429 } }
        timing: { slower_than: 9 }
        covers: rate.ceiling
        steps: [{ repeat: 31, at_once: 31, steps: [{ as: bot, do: $row.try, with: { in: $chat } }] }]
        save: waves
      - { value: { $concat: $waves }, where: { status: 429 }, save: refused }
      - { do: wait-out-all, with: { refusals: $refused } }
      - as: bot
        do: $row.try
        with: { in: $chat, key: $refused.0.key }
        matches: { status: 202, body: { message: { parts: [{ text: $refused.0.key }] } } }
        timing: { status: 429 }
        2026-08-22: { matches: { status: 202, body: { messages: [{ parts: [{ text: $refused.0.key }] }] } } }

  - id: thirty-pass-and-the-next-does-not
    rows:
      json: { try: try-to-send, last: send }
      stream: { try: try-to-stream, last: stream }
      mixed: { try: try-to-send, last: stream }
    covers: [rate.ceiling, rate.allowance]
    given: *chat
    steps:
      # The new window is at most 1 second old when the wait ends, so it outlasts these steps.
      - timing: { slower_than: 8 }
        steps:
          - { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
          - { do: wait-out, with: { refusal: $full.refused.0 } }
          # Skip two windows, since the refused sends may have cost them.
          - { do: clock.advance, with: { seconds: 20 } }
          - { repeat: 30, at_once: 30, steps: [{ as: bot, do: $row.try, with: { in: $chat } }], save: thirty }
          # A Retry-After that is longer than it need be hides where a window starts, so one may have ended here.
          - as: bot
            do: $row.last
            with: { conversation_id: $chat.id, text: One too many }
            expect: { status: 429, body: { error: { code: rate_limited } } }
            timing: { status: 202 }
            save_response: next
      - { value: $thirty.*.status, matches: { $each: 202 }, covers: rate.allowance }
      - { value: $next.headers, matches: *whole-seconds, covers: rate.retry-after }
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { $mentions: One too many }
        matches: []
        covers: rate.stores-nothing

  - id: window-is-not-short
    covers: [rate.window]
    given: *chat
    steps:
      # The new window is at most 1 second old when the wait ends, so over 5 are left after these steps.
      - timing: { slower_than: 4 }
        steps:
          - { as: bot, do: fill-rate-window, with: { in: $chat }, save: full }
          - { do: wait-out, with: { refusal: $full.refused.0 } }
          # One or two waves, as in `fill-rate-window`.
          - repeat: 2
            until: { $contains: { status: 429 } }
            timing: { slower_than: 9 }
            covers: rate.ceiling
            steps: [{ repeat: 31, at_once: 31, steps: [{ as: bot, do: try-to-send, with: { in: $chat } }] }]
            save: waves
          - { value: { $concat: $waves }, where: { status: 429 }, save: refused }
          - { value: $refused.0.headers, matches: { retry-after: { $regex: "^([6-9]|10|11)$" } } }

  # Five people invoke the agent 65 times without meeting their own limit.
  - id: group-replies-are-cut-off-too
    covers: [rate.ceiling]
    also_in: groups
    given: { people: [alice], crowds: { guests: 5 }, agents: [bot], groups: { dinner: [alice, guests, bot] } }
    steps:
      - each: { $repeat: [$guests, 13] }
        steps: [{ as: $item, do: message.send, with: { conversation_id: $dinner.id, text: Hi, invoke: [$bot.id] } }]
      - { repeat: 62, steps: [{ as: bot, event: message.received }], covers: invocation.delivered, save: asked }
      - { value: $asked.0..31, save: unanswered }
      # One or two waves, as in `fill-rate-window`.
      - repeat: 2
        until: { $contains: { status: 429 } }
        timing: { slower_than: 9 }
        covers: rate.ceiling
        steps:
          - each: $unanswered
            at_once: 31
            steps:
              - { value: $unique, save: key }
              - as: bot
                do: send
                with: { to: $item, key: $key }
                expect: *accepted-or-limited
                save_response: answer
              - value: { to: $item, key: $key, status: $answer.status, headers: $answer.headers }
            save: wave
          - { value: $asked.31..62, save: unanswered }
          - value: $wave
        save: waves
      - { value: { $concat: $waves }, where: { status: 429 }, save: refused }
      - { value: $refused.0.headers, matches: *whole-seconds, covers: rate.retry-after }
      - { do: wait-out-all, with: { refusals: $refused } }
      # The 429 must not have spent the invocation.
      - { as: bot, do: send, with: { to: $refused.0.to, key: $refused.0.key }, covers: rate.retry }
      # A new window starts with a new count.
      - repeat: 3
        steps:
          - { as: bot, event: message.received, covers: invocation.delivered, save: late }
          - { as: bot, do: send, with: { to: $late }, expect: *accepted-or-limited, save_response: answer }
          - { value: $answer.status, matches: 202, covers: rate.allowance }
