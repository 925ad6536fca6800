# What one agent may write in a minute, other than messages. The docs do not say how that is counted, so a fixed window,
# a sliding one and a bucket that refills steadily all pass.
#
# A run's requests share one address, which has four times each budget. So each budget is spent in just one case.

requirements:
  budget.allowance:
    since: 2026-08-22
    level: must
    says: In a minute, an agent can make 120 reactions, 120 typing signals, 240 read receipts and 240 delivery receipts.
    source: reference/limits#rate-limits
    explains: [budget.ceiling]
  budget.ceiling:
    since: 2026-08-22
    level: must
    says: Past its budget, over all its conversations and counting /responding, an agent's write gets 429 rate_limited.
    source: reference/limits#rate-limits
    explains: [budget.retry-after, budget.stores-nothing, budget.recovers, budget.responding-*]
  budget.retry-after:
    since: 2026-08-22
    level: must
    says: The 429 of a spent budget has a Retry-After of whole seconds, from 1 up to two minutes.
    source: api-reference/openapi.yaml#WriteBudgetExceeded
    explains: [budget.recovers]
  budget.stores-nothing:
    since: 2026-08-22
    level: must
    says: A reaction or a receipt that gets 429 changes nothing.
    source: reference/errors#error-codes
  budget.recovers:
    since: 2026-08-22
    level: must
    says: Once Retry-After has passed, the write that was refused is accepted.
    source: api-reference/openapi.yaml#WriteBudgetExceeded
  budget.per-caller:
    since: 2026-08-22
    level: must
    says: One agent's spent budget holds up no other agent.
    source: reference/limits#rate-limits
  budget.per-kind:
    since: 2026-08-22
    level: must
    says: A spent budget holds up no other kind of write.
    source: reference/limits#rate-limits
  budget.responding-needs-read:
    since: 2026-08-22
    level: must
    says: With the budget of read receipts spent, responding gets 429.
    source: reference/limits#rate-limits
  # Its typing signal is best-effort, so a target may drop just that.
  budget.responding-needs-typing:
    since: 2026-08-22
    level: should
    says: With the budget of typing signals spent, responding gets 429.
    source: reference/limits#rate-limits
  budget.uploads:
    since: 2026-08-22
    level: must
    says: An agent that declares over 4,096 MB of uploads in 10 minutes gets 429 rate_limited.
    source: reference/limits#rate-limits
    untestable: It takes 4 GB of uploads, since one that is only declared may be refunded, or wait in a gateway.
  budget.per-address:
    since: 2026-08-22
    level: must
    says: All callers at one network address share four times an agent's budget of reactions, receipts and typing.
    source: reference/limits#rate-limits
    untestable: All of a run's cases come from one address, so spending its budget would hold up the others.

define:
  # Each write is about the message `$to`, and saves its response as `$answer`.
  # Naming 429 keeps it from being waited out.
  - &react
    as: bot
    do: agent-reacts
    with: { id: $to.id }
    expect: { status: [200, 429] }
    save_response: answer
  - &read
    as: bot
    do: agent-reads
    with: { in: { id: $to.conversation_id }, id: $to.id }
    expect: { status: [200, 429] }
    save_response: answer
  - &deliver
    as: bot
    do: agent-takes-delivery
    with: { in: { id: $to.conversation_id }, id: $to.id }
    expect: { status: [200, 429] }
    save_response: answer
  - &respond
    as: bot
    do: agent-responds
    with: { in: { id: $to.conversation_id }, id: $to.id }
    expect: { status: [200, 429] }
    save_response: answer
  - &type
    as: bot
    do: agent-types
    with: { in: { id: $to.conversation_id } }
    expect: { status: [204, 429] }
    save_response: answer
  - &was-admitted { value: $answer.status, matches: { $not: 429 } }
  - &unread { status: { $not: read } }

cases:
  - id: budget-runs-out-and-comes-back
    since: 2026-08-22
    covers: [budget.ceiling]
    # A bucket that refills steadily lets 2 or 4 more through each second. `waves` of 10 outlast 12 seconds of that.
    rows:
      reactions:
        rest: 60
        waves: 3
        refills: [{ seconds: 0.45, most: 0 }, { seconds: 2, most: 4 }]
        write: *react
        first: *react
        others: [*type, *was-admitted, *deliver, *was-admitted, *read, *was-admitted]
        rival:
          as: rival
          do: agent-reacts
          with: { id: $to.id }
          expect: { status: [200, 429] }
          save_response: answer
        untouched: { $not: { $mentions: 🔥 } }
      typing:
        rest: 60
        waves: 3
        refills: [{ seconds: 0.45, most: 0 }, { seconds: 2, most: 4 }]
        write: *type
        first: *respond
        while_spent:
          - repeat: 10
            at_once: 10
            steps: [*respond, { value: $answer }]
            matches: { $contains: { status: 429, body: { error: { code: rate_limited } } } }
            timing: true
            covers: budget.responding-needs-typing
        others: [*react, *was-admitted, *deliver, *was-admitted, *read, *was-admitted]
        rival:
          as: rival
          do: agent-types
          with: { in: { id: $to.conversation_id } }
          expect: { status: [204, 429] }
          save_response: answer
        untouched: *unread
      read:
        rest: 180
        waves: 5
        refills: [{ seconds: 0.2, most: 0 }, { seconds: 2, most: 8 }]
        write: *read
        first: *respond
        while_spent:
          - repeat: 10
            at_once: 10
            steps: [*respond, { value: $answer }]
            matches: { $contains: { status: 429, body: { error: { code: rate_limited } } } }
            timing: true
            covers: budget.responding-needs-read
        others: [*react, *was-admitted, *deliver, *was-admitted, *type, *was-admitted]
        rival:
          as: rival
          do: agent-reads
          with: { in: { id: $to.conversation_id }, id: $to.id }
          expect: { status: [200, 429] }
          save_response: answer
        untouched: *unread
      delivered:
        rest: 180
        waves: 5
        refills: [{ seconds: 0.2, most: 0 }, { seconds: 2, most: 8 }]
        write: *deliver
        first: *deliver
        others: [*react, *was-admitted, *type, *was-admitted, *read, *was-admitted]
        rival:
          as: rival
          do: agent-takes-delivery
          with: { in: { id: $to.conversation_id }, id: $to.id }
          expect: { status: [200, 429] }
          save_response: answer
        untouched: { status: sent }
    given:
      people: [alice, bob]
      agents: [bot, rival]
      direct: { chat: [alice, bot], aside: [bob, bot], theirs: [alice, rival] }
    steps:
      # An earlier run or attempt may have drawn on the address's budget.
      - { do: clock.advance, with: { seconds: 120 } }
      - { as: alice, do: person-says, with: { in: $chat }, save: hers }
      - { as: alice, do: person-says, with: { in: $chat }, save: untouched }
      - { as: alice, do: person-says, with: { in: $theirs }, save: rivals }
      - { as: bob, do: person-says, with: { in: $aside }, save: his }
      - { value: $now, save: start }
      - timing: { slower_than: 12 }
        steps:
          # The first 60 go to another conversation, and maybe by another route. The waves are too few to make up
          # for them.
          - { value: $hers, save: to }
          - { repeat: 60, at_once: 30, steps: [$row.first, { value: $answer.status }], save: first }
          - { value: $his, save: to }
          - { repeat: $row.rest, at_once: 30, steps: [$row.write, { value: $answer.status }], save: rest }
          - value: [$first, $rest]
            matches: { $each: { $each: { $not: 429 } } }
            timing: true
            covers: budget.allowance
          # If a fixed window ends among these steps, the budget starts again.
          - repeat: $row.waves
            until: { $contains: { status: 429 } }
            steps: [{ repeat: 10, at_once: 10, steps: [$row.write, { value: $answer }] }]
            timing: true
            save: waves
      # The quicker all that was, the less can have come back.
      - { value: $now, save: end }
      - { value: { $concat: $waves }, where: { status: { $not: 429 } }, save: extra }
      - each: $row.refills
        steps:
          - { value: $item.most, save: most }
          - { value: [$end], where: { $after: { time: $start, within: $item.seconds } }, save: if_so_quick }
          - each: $if_so_quick
            steps: [{ value: $extra.*.status, matches: { $length: { $lte: $most } }, timing: true }]
      - { value: { $concat: $waves }, where: { status: 429 }, save: refused }
      - { value: $refused.0.body, matches: { error: { code: rate_limited } } }
      - value: $refused.0.headers
        matches: { retry-after: { $regex: "^([1-9][0-9]?|1[01][0-9]|120)$" } }
        covers: budget.retry-after
      - $row.while_spent
      - { steps: $row.others, covers: budget.per-kind }
      - { steps: [{ value: $rivals, save: to }, $row.rival, *was-admitted], covers: budget.per-caller, timing: true }
      - { value: $untouched, save: to }
      - $row.write
      # Unless the budget has room again by now.
      - { value: [$answer], where: { status: 429 }, save: if_refused }
      - each: $if_refused
        steps:
          - as: alice
            do: transcript
            with: { in: $chat }
            where: { id: $untouched.id }
            matches: [$row.untouched]
            covers: budget.stores-nothing
          - value: $item.headers
            matches: { retry-after: { $regex: "^([1-9][0-9]?|1[01][0-9]|120)$" } }
            covers: budget.retry-after
          - { do: clock.advance, with: { seconds: $item.headers.retry-after } }
          - { steps: [$row.write, *was-admitted], covers: budget.recovers }
