# What people do, and what an Agent Token cannot.

requirements:
  backend.no-group-routes:
    level: must
    says: No route lets an Agent Token create a group, change its members or its title, or leave it.
    source: &who guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }
  backend.reply-changes-nothing:
    level: must
    says: Nothing in an agent's reply changes who is in the group.
    source: *who
    2026-08-22: { source: guides/group-conversations#who-does-what }
  backend.cannot-invoke:
    level: must
    says: An agent cannot invoke another agent.
    source: *who
    2026-08-22: { source: guides/group-conversations#who-does-what }
  backend.token-required:
    level: must
    says: Reading a group or its people, or replying to it, without a valid token gets 401 unauthorized.
    source: reference/errors#error-codes

define:
  - &dinner
    people: [alice, bob, carol]
    agents: [bot, rival]
    # Carol has the agent installed, so that only the rule under test stands in its way.
    direct: { chat: [carol, bot] }
    groups: { dinner: [alice, bob, bot, rival] }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &unauthorized { status: 401, body: { error: { code: unauthorized } } }
  - &bad-tokens
    no-token: {}
    wrong-token: { authorization: Bearer rly_live_not_a_real_token }

cases:
  - id: people-manage-a-group
    covers: [people.manage-groups]
    given: { people: [alice, bob, carol], agents: [bot, rival], groups: { dinner: [alice, bob, bot] } }
    steps:
      - as: alice
        steps:
          - { do: members, with: { in: $dinner }, matches: { $unordered: [$alice.id, $bob.id, $bot.id] } }
          - { do: group.update, with: { conversation_id: $dinner.id, title: Supper } }
          - { do: group.update, with: { conversation_id: $dinner.id, avatar_url: "https://example.com/red.png" } }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }
          - { do: add-agent, with: { agent: $rival, in: $dinner } }
          - do: members
            with: { in: $dinner }
            matches: { $unordered: [$alice.id, $bob.id, $carol.id, $bot.id, $rival.id] }
          - { do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bob.id } }
          - { do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - { as: carol, do: group.leave, with: { conversation_id: $dinner.id } }
          - { do: members, with: { in: $dinner }, matches: { $unordered: [$alice.id, $rival.id] } }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }
          - { do: members, with: { in: $dinner }, matches: { $unordered: [$alice.id, $carol.id, $rival.id] } }

  # A route that does not exist may be turned down in any way.
  - id: agent-cannot-manage-a-group
    covers: [backend.no-group-routes]
    rows: { groups: { under: groups }, conversations: { under: conversations } }
    given: *dinner
    steps:
      - { value: $row.under, save: under }
      - as: bot
        request: POST /v1/${under}
        headers: { Idempotency-Key: $unique }
        json: { kind: group, title: Coup, user_ids: [$alice.id, $carol.id], agent_ids: [$bot.id] }
        expect: { status: [3xx, 4xx, 5xx] }
      - each: [members, participants]
        steps:
          - as: bot
            request: POST /v1/${under}/${dinner.id}/${item}
            headers: { Idempotency-Key: $unique }
            json: { user_id: $carol.id, user_ids: [$carol.id], participant_id: $carol.id }
            expect: { status: [3xx, 4xx, 5xx] }
          - as: bot
            request: PUT /v1/${under}/${dinner.id}/${item}/${carol.id}
            headers: { Idempotency-Key: $unique }
            json: {}
            expect: { status: [3xx, 4xx, 5xx] }
          - as: bot
            request: DELETE /v1/${under}/${dinner.id}/${item}/${bob.id}
            headers: { Idempotency-Key: $unique }
            expect: { status: [3xx, 4xx, 5xx] }
          - as: bot
            request: DELETE /v1/${under}/${dinner.id}/${item}/${rival.id}
            headers: { Idempotency-Key: $unique }
            expect: { status: [3xx, 4xx, 5xx] }
          - as: bot
            request: DELETE /v1/${under}/${dinner.id}/${item}/${bot.id}
            headers: { Idempotency-Key: $unique }
            expect: { status: [3xx, 4xx, 5xx] }
      - as: bot
        request: PATCH /v1/${under}/${dinner.id}
        headers: { Idempotency-Key: $unique }
        json: { title: Coup }
        expect: { status: [3xx, 4xx, 5xx] }
      - as: bot
        request: POST /v1/${under}/${dinner.id}/leave
        headers: { Idempotency-Key: $unique }
        json: {}
        expect: { status: [3xx, 4xx, 5xx] }
      - as: bot
        request: DELETE /v1/${under}/${dinner.id}
        headers: { Idempotency-Key: $unique }
        expect: { status: [3xx, 4xx, 5xx] }
      - as: alice
        do: members
        with: { in: $dinner }
        matches: { $unordered: [$alice.id, $bob.id, $bot.id, $rival.id] }
      - { as: bot, no_event: conversation.*, where: { $mentions: Coup } }

  - id: reply-cannot-pose-as-a-mutation
    covers: [backend.reply-changes-nothing]
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with:
          to: $asked
          parts:
            - { type: text, text: Carol was added }
            - type: data
              data:
                type: group.mutation
                mutation: membership.added
                actor: { kind: user, id: $alice.id }
                affected_participant: { kind: user, id: $carol.id }
                changes: { state: { old: null, new: active } }
        expect: { status: [202, 4xx] }
      - as: alice
        do: members
        with: { in: $dinner }
        matches: { $unordered: [$alice.id, $bob.id, $bot.id, $rival.id] }
      - { as: rival, no_event: conversation.*, where: { $mentions: $carol.id } }

  - id: agent-cannot-invoke-an-agent
    covers: [backend.cannot-invoke]
    given: *dinner
    steps:
      - *ask
      - as: bot
        request: POST /v1/messages
        headers: { Idempotency-Key: $unique }
        json: &handover
          conversation_id: $dinner.id
          invocation_id: $asked.data.invocation_id
          parts: [{ type: text, text: Over to you }]
          invoke: [$rival.id]
          invoked_agents: [$rival.id]
        2026-08-22: { json: { <<: *handover, invoked_agent_ids: [$rival.id] } }
        expect: { status: [202, 4xx] }
      - { as: rival, no_event: message.received, where: { data: { message: { sender: { id: $bot.id } } } } }

  - id: invocation-id-is-no-credential
    covers: [backend.token-required]
    rows: *bad-tokens
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - *ask
      - request: GET /v1/conversations/${dinner.id}/messages
        headers: { Authorization: $row.authorization }
        expect: *unauthorized
      - request: POST /v1/messages
        headers: { Authorization: $row.authorization, Idempotency-Key: $unique }
        json:
          conversation_id: $dinner.id
          invocation_id: $asked.data.invocation_id
          parts: [{ type: text, text: Thursday works }]
        expect: *unauthorized
      - { as: bot, do: send, with: { to: $asked }, covers: invocation.refusal-is-harmless }

  - id: history-needs-a-token
    covers: [backend.token-required]
    read_only: true
    rows: *bad-tokens
    steps:
      - request: GET /v1/conversations/cnv_01k1m4q9vn2r7t9b4c6qdh8xwy/messages
        headers: { Authorization: $row.authorization }
        expect: *unauthorized

  - id: user-lookup-needs-a-token
    covers: [backend.token-required]
    read_only: true
    rows: *bad-tokens
    steps:
      - request: GET /v1/users/usr_01k1m4q9vn2r7t9b4c6qdh8xwy
        headers: { Authorization: $row.authorization }
        expect: *unauthorized
