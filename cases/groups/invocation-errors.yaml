# The page's table of errors, for JSON and streams alike. A spent invocation is in invocations.yaml.

requirements:
  invocation.required:
    level: must
    says: A reply or a stream to a group without an invocation id gets 403, each with its own message.
    source: guides/group-conversations#invocation-errors
    explains: [group.typing-needs-invocation, invite.group-boundary]
  invocation.malformed:
    level: must
    says: An invocation id that is not well formed gets 422.
    source: guides/group-conversations#invocation-errors
    2026-08-22:
      says: An invocation id that is not ivk_ and 26 characters of lower-case base 32 gets 422.
  invocation.id-shape:
    since: 2026-08-22
    level: must
    says: An invocation's id is ivk_ and 26 characters of lower-case base 32.
    source: api-reference/openapi.yaml#InvocationId
  invocation.never-issued:
    level: must
    says: An invocation id that is well formed but was never issued gets 403 or 422, and commits nothing.
    source: guides/group-conversations#invocation-errors
    2026-08-22:
      says: An invocation id that is well formed but was never issued gets 403, and commits nothing.
    explains: [group.typing-needs-invocation]
  invocation.own-agent:
    level: must
    says: Using another agent's invocation gets 403.
    source: guides/group-conversations#invocation-errors
    explains: [group.typing-needs-invocation]
  invocation.own-group:
    level: must
    says: Using an invocation in another group than its own gets 403.
    source: guides/group-conversations#invocation-errors
    explains: [group.typing-needs-invocation]
  invocation.ends-on-removal:
    level: must
    says: A removed agent cannot answer the invocations that it still held.
    source: api-reference/openapi.yaml#sendMessage
    2026-08-22: { source: api-reference/openapi.yaml#InvocationId }
    explains: [invocation.ended-membership, invocation.checked-at-commit]
  invocation.ended-membership:
    level: must
    says: An invocation from before a removal gets 403 after the agent is added again.
    source: guides/group-conversations#invocation-errors
    explains: [group.typing-needs-invocation, invocation.checked-at-commit]
  invocation.survives-other-changes:
    level: must
    says: A pending invocation outlasts every change to a group but its own agent's removal from that group.
    source: api-reference/openapi.yaml#sendMessage
    2026-08-22: { source: api-reference/openapi.yaml#InvocationId }
    explains: [invocation.several-pending]
  invocation.scope:
    level: must
    says: A reply that targets a message which did not invoke the agent gets 403.
    source: guides/group-conversations#invocation-errors
  invocation.refusal-is-harmless:
    level: must
    says: A refused reply commits nothing and spends no invocation.
    source: guides/group-conversations#invocation-errors

define:
  - &dinner { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
  - &two-agents { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &both-paths { json: { how: send }, stream: { how: stream } }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &remove-bot { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
  - &add-bot-again { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
  - &nothing-committed
    { as: alice, do: agent-replies, with: { in: $dinner }, matches: [], covers: invocation.refusal-is-harmless }
  - &still-answerable { as: bot, do: $row.how, with: { to: $asked }, covers: invocation.refusal-is-harmless }

  - &not-yours { code: forbidden, message: "invocation is invalid, completed, or belongs to another agent" }
  - &ended { code: forbidden, message: invocation belongs to an ended membership period }
  - &out-of-scope { code: forbidden, message: message is outside this agent's invocation scope }
  - &malformed { code: invalid_request, message: invocation_id must be a Relay invocation id }

cases:
  - id: reply-without-an-id-is-refused
    covers: [invocation.required]
    rows:
      json: { how: send, error: { code: forbidden, message: group agent replies require invocation_id } }
      stream: { how: stream, error: { code: forbidden, message: group agent streams require invocation_id } }
    given: *dinner
    steps:
      - as: bot
        do: $row.how
        with: { conversation_id: $dinner.id }
        expect: { status: 403, body: { error: $row.error } }
      # Neither a pending invocation nor a target that names its message stands in for the id.
      - *ask
      - as: bot
        do: $row.how
        with: { conversation_id: $dinner.id }
        expect: { status: 403, body: { error: $row.error } }
      - as: bot
        do: $row.how
        with: { conversation_id: $dinner.id, reply_to: $asked.data.message.id }
        expect: { status: 403, body: { error: $row.error } }
      - *nothing-committed
      - *still-answerable
      - as: bot
        do: $row.how
        with: { conversation_id: $dinner.id }
        expect: { status: 403, body: { error: $row.error } }

  - id: stream-cannot-carry-the-id-in-its-body
    covers: [invocation.required]
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: stream
        with:
          conversation_id: $dinner.id
          frames:
            - { type: start, messageMetadata: { invocation_id: $asked.data.invocation_id } }
            - { type: text-start, id: answer }
            - { type: text-delta, id: answer, delta: Thursday works }
            - { type: text-end, id: answer }
            - { type: finish, finishReason: stop }
            - "[DONE]"
        expect:
          status: 403
          body: { error: { code: forbidden, message: group agent streams require invocation_id } }
      - *nothing-committed

  # Empty may count as missing or as malformed.
  - id: empty-id-is-refused
    covers: [invocation.required]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: $row.how, with: { to: $asked, invocation_id: "" }, expect: { status: [403, 422] } }
      - *nothing-committed

  - id: malformed-id-is-refused
    covers: [invocation.malformed]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - as: bot
        each: [not-an-id, $asked.data.message.id, "not ${asked.data.invocation_id}"]
        steps:
          - do: $row.how
            with: { to: $asked, invocation_id: $item }
            expect: { status: 422, body: { error: *malformed } }
      - *nothing-committed
      - *still-answerable

  - id: issued-id-is-well-formed
    since: 2026-08-22
    covers: [invocation.id-shape]
    given: *dinner
    steps:
      - *ask
      - { value: $asked.data.invocation_id, matches: { $regex: "^ivk_[0-9a-hjkmnp-tv-z]{26}$" } }

  - id: nearly-well-formed-id-is-refused
    since: 2026-08-22
    covers: [invocation.malformed]
    rows: *both-paths
    given: *dinner
    steps:
      - *ask
      - as: bot
        each:
          - inv_01k1m4q9vn2r7t9b4c6qdh8xwy
          - ivk_01k1m4q9vn2r7t9b4c6qdh8xw
          - "${asked.data.invocation_id}0"
          - ivk_01K1M4Q9VN2R7T9B4C6QDH8XWY
          # The alphabet has no i, l, o or u.
          - ivk_01k1m4q9vn2r7t9b4c6qdhilou
        steps:
          - do: $row.how
            with: { to: $asked, invocation_id: $item }
            expect: { status: 422, body: { error: *malformed } }
      - *nothing-committed
      - *still-answerable

  # The docs of 2026-07-31 show two shapes of id, so a target may find either one malformed.
  - id: id-that-was-never-issued-is-refused
    covers: [invocation.never-issued]
    rows: *both-paths
    given: *dinner
    steps:
      - &try-made-up-ids
        as: bot
        each: [ivk_01k1m4q9vn2r7t9b4c6qdh8xwy, inv_01JZC7INVOKE]
        2026-08-22: { each: [ivk_01k1m4q9vn2r7t9b4c6qdh8xwy] }
        steps:
          - do: $row.how
            with: { conversation_id: $dinner.id, invocation_id: $item }
            expect: { status: [403, 422] }
            2026-08-22:
              expect:
                status: 403
                body:
                  error: { code: forbidden, message: "invocation is invalid, completed, or belongs to another agent" }
      # Nor does it stand for an invocation that is pending.
      - *ask
      - *try-made-up-ids
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [], covers: invocation.never-issued }
      - *still-answerable

  - id: id-that-is-not-text-is-refused
    covers: [invocation.malformed]
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with: { to: $asked, invocation_id: 42 }
        expect: { status: 422, body: { error: { code: invalid_request } } }
      - *nothing-committed

  - id: another-agents-invocation-is-refused
    covers: [invocation.own-agent]
    rows: *both-paths
    given: *two-agents
    steps:
      - *ask
      - { as: rival, do: $row.how, with: { to: $asked }, expect: { status: 403, body: { error: *not-yours } } }
      # Nor does it help to be invoked by the same message.
      - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
      - { as: rival, do: $row.how, with: { to: $both.0 }, expect: { status: 403, body: { error: *not-yours } } }
      - *nothing-committed
      - *still-answerable
      - { as: rival, do: $row.how, with: { to: $both.1 }, covers: invocation.refusal-is-harmless }

  - id: another-groups-invocation-is-refused
    covers: [invocation.own-group]
    rows: *both-paths
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot], lunch: [alice, bot] } }
    steps:
      - *ask
      - { as: alice, do: invoke, with: { agent: $bot, in: $lunch } }
      # The table names no row for this cause, and two of them fit.
      - as: bot
        do: $row.how
        with: { to: $asked, conversation_id: $lunch.id }
        expect: { status: 403, body: { error: { $any_of: [*not-yours, *out-of-scope] } } }
      - { as: alice, do: agent-replies, with: { in: $lunch }, matches: [], covers: invocation.refusal-is-harmless }
      - *nothing-committed
      - *still-answerable

  - id: removed-agent-cannot-reply
    covers: [invocation.ends-on-removal]
    rows: *both-paths
    given: *two-agents
    steps:
      - *ask
      - *remove-bot
      - as: bot
        do: $row.how
        with: { to: $asked }
        expect: { status: [403, 404], body: { error: { code: { $any_of: [forbidden, not_found] } } } }
      - *nothing-committed

  - id: invocations-stay-dead-after-a-return
    covers: [invocation.ended-membership]
    rows: *both-paths
    given: *two-agents
    steps:
      - { repeat: 2, steps: [*ask], save: old }
      - *remove-bot
      - *add-bot-again
      - { as: bot, do: $row.how, with: { to: $old.0 }, expect: { status: 403, body: { error: *ended } } }
      - *ask
      - { as: bot, do: $row.how, with: { to: $old.1 }, expect: { status: 403, body: { error: *ended } } }
      - *nothing-committed
      - { as: bot, do: $row.how, with: { to: $asked } }

  - id: every-removal-ends-a-membership-period
    covers: [invocation.ended-membership]
    given: *two-agents
    steps:
      - *remove-bot
      - *add-bot-again
      - *ask
      - *remove-bot
      - *add-bot-again
      - { as: bot, do: send, with: { to: $asked }, expect: { status: 403, body: { error: *ended } } }

  - id: invocation-outlasts-other-changes
    covers: [invocation.survives-other-changes]
    rows: *both-paths
    given:
      people: [alice, bob, carol]
      agents: [bot, rival]
      groups: { dinner: [alice, bob, bot, rival], lunch: [alice, bot, rival] }
    steps:
      - *ask
      - as: alice
        steps:
          - { do: group.update, with: { conversation_id: $dinner.id, title: Supper } }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }
          - { do: group.remove, with: { conversation_id: $dinner.id, participant_id: $rival.id } }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $rival.id } }
          - { do: group.remove, with: { conversation_id: $lunch.id, participant_id: $bot.id } }
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      # Adding an agent that is there already starts no new membership period.
      - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id }, refused: either }
      - { as: bot, do: $row.how, with: { to: $asked } }

  - id: target-outside-the-invocation-is-refused
    covers: [invocation.scope]
    rows:
      json: { how: send, then: [{ as: bot, do: send, with: { to: $asked }, covers: invocation.refusal-is-harmless }] }
      # A refused stream may keep its claim for a while. See streams.yaml.
      stream: { how: stream }
    given: *two-agents
    steps:
      - { canary: gossip, hidden_from: [bot], covers: boundary.references }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: earlier }
      - { repeat: 3, steps: [*ask], save: pending }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: later }
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner, text: $gossip }, save: theirs }
      - as: bot
        each:
          - { to: $pending.0, target: $earlier.message_id }
          - { to: $pending.1, target: $later.message_id }
          - { to: $pending.2, target: $theirs.data.message.id }
        steps:
          - do: $row.how
            with: { to: $item.to, reply_to: $item.target }
            expect: { status: 403, body: { error: *out-of-scope } }
      - *nothing-committed
      - { value: $pending.0, save: asked }
      - $row.then

  - id: part-of-an-ambient-message-is-out-of-scope
    covers: [invocation.scope]
    given: *dinner
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hello }, save: aside }
      - *ask
      - as: bot
        do: send
        with: { to: $asked, target: { message_id: $aside.message_id, part_index: 0 } }
        expect: { status: 403, body: { error: *out-of-scope } }
      - *nothing-committed
      - as: bot
        do: send
        with: { to: $asked, target: { message_id: $asked.data.message.id, part_index: 0 } }
        covers: invocation.refusal-is-harmless

  - id: talk-from-before-joining-is-out-of-scope
    covers: [invocation.scope]
    rows: *both-paths
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, rival] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hello }, save: aside }
      - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
      - *ask
      - as: bot
        do: $row.how
        with: { to: $asked, reply_to: $aside.message_id }
        expect: { status: 403, body: { error: *out-of-scope } }

  - id: invalid-reply-spends-nothing
    covers: [invocation.refusal-is-harmless]
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: send, with: { to: $asked, parts: [] }, expect: { status: 422 } }
      - { as: bot, do: send, with: { to: $asked, parts: [{ type: text }] }, expect: { status: 422 } }
      - as: bot
        request: POST /v1/messages
        json:
          conversation_id: $dinner.id
          invocation_id: $asked.data.invocation_id
          parts: [{ type: text, text: No key }]
        expect: { status: 422 }
        covers: invocation.key-required
      - *nothing-committed
      - { as: bot, do: send, with: { to: $asked } }
