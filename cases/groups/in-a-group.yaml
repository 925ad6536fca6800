# How a group changes the rest of the API: components, typing, user lookup, and who can be invoked.

requirements:
  group.no-components:
    until: 2026-07-31
    level: must
    says: A reply to a group that has a component part gets 422.
    source: components/index#fallback-and-compatibility
    explains: [edit.no-group-components]
  group.data-as-sent:
    since: 2026-08-22
    level: must
    says: A reply to a group may hold data of any kind, which is stored as sent unless its type is a reserved one.
    source: guides/sending-messages#structured-data
  group.typing:
    level: must
    says: An agent can show typing in a group under a pending invocation, which that does not spend.
    source: api-reference/openapi.yaml#setTyping
    explains: [typing.keeps-invocation]
  group.typing-needs-invocation:
    level: must
    says: Typing in a group is refused unless it names a pending invocation of that agent in that group.
    source: api-reference/openapi.yaml#setTyping
    explains: [typing.needs-invocation]
  group.user-lookup:
    level: must
    says: An agent can look up the people with whom it shares a group.
    source: guides/identifying-users#scope
  group.user-lookup-ends:
    level: must
    says: Looking up a person gets 404 when they and the agent are in no conversation together now.
    source: guides/identifying-users#scope
  group.event-ids:
    level: must
    says: When one act in a group reaches several agents, each gets an event with an id of its own.
    source: reference/events
  invocation.members-only:
    level: must
    says: An agent that is not in a group cannot be invoked there, by picking it or by replying to it.
    source: reference/events#conversationadded-conversationupdated-and-conversationremoved
    2026-08-22:
      says: An agent that is not in a group cannot be invoked there, by a pick, a reply or a mention.
  invocation.by-members:
    level: must
    says: A person who has left a group, or was removed, cannot invoke its agents.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }

define:
  - &dinner { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
  - &two-agents { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &remove-bot { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
  - &not-found { status: 404, body: { error: { code: not_found } } }
  - &components
    buttons:
      data:
        kind: buttons
        prompt: Shall I book
        options: [{ id: "yes", label: Book it }, { id: "no", label: Not now }]
    select:
      data:
        kind: select
        prompt: Pick
        button_label: View
        sections: [{ title: Now, options: [{ id: "yes", label: Book it }] }]
    card: { data: { kind: card, title: Osteria, options: [{ id: "yes", label: Book it }] } }
    confirm:
      data:
        kind: confirm
        prompt: Shall I book
        confirm: { id: "yes", label: Book it }
        deny: { id: "no", label: Not now }
    permission:
      data:
        kind: agent_permission_request
        request_id: perm_1
        tool_name: Calendar
        options:
          - { id: allow, label: Allow, origin: { kind: agent_permission, request_id: perm_1 } }
          - { id: deny, label: Deny, origin: { kind: agent_permission, request_id: perm_1 } }

cases:
  - id: component-is-refused
    until: 2026-07-31
    covers: [group.no-components]
    rows: *components
    given: *dinner
    steps:
      - *ask
      - as: bot
        each:
          - [{ type: data, data: $row.data }]
          - [{ type: text, text: One question }, { type: data, data: { seats: 4 } }, { type: data, data: $row.data }]
        steps:
          - do: send
            with: { to: $asked, parts: $item }
            expect: { status: 422, body: { error: { code: invalid_request } } }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [], covers: invocation.refusal-is-harmless }
      - { as: bot, do: send, with: { to: $asked }, covers: invocation.refusal-is-harmless }

  - id: any-data-is-stored-as-sent
    since: 2026-08-22
    covers: [group.data-as-sent]
    rows:
      <<: *components
      buttons-with-no-options: { data: { kind: buttons, options: [] } }
      invite-by-kind-alone: { data: { kind: group_invite, title: Founders dinner } }
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with: { to: $asked, parts: [{ type: data, data: $row.data }] }
        matches: { messages: [{ parts: [{ type: data, data: { $equals: $row.data } }] }] }
      - as: alice
        do: agent-replies
        with: { in: $dinner }
        matches: [{ parts: [{ type: data, data: { $equals: $row.data } }] }]

  - id: data-of-an-unknown-kind-is-no-component
    covers: [invocation.reply]
    given: *dinner
    steps:
      - *ask
      - as: bot
        do: send
        with: { to: $asked, parts: [{ type: data, data: { kind: seating_plan, seats: 4 } }] }
        matches: { message: { parts: [{ type: data, data: { kind: seating_plan, seats: 4 } }] } }

  - id: typing-leaves-the-invocation-pending
    covers: [group.typing]
    given: *dinner
    steps:
      - *ask
      - each: [true, false, true]
        steps:
          - as: bot
            request: POST /v1/conversations/${dinner.id}/typing
            json: { started: $item, invocation_id: $asked.data.invocation_id }
            expect: { status: 204 }
      - { as: bot, do: send, with: { to: $asked }, save: reply }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [{ id: $reply.message_id }] }

  - id: typing-needs-a-pending-invocation
    covers: [group.typing-needs-invocation]
    rows:
      none: {}
      malformed: { id: not-an-id }
      spent: { id: $asked.data.invocation_id, first: [{ as: bot, do: answer-invocation, with: { to: $asked } }] }
      another-agents:
        id: $other.data.invocation_id
        first: [{ as: alice, do: invoke, with: { agent: $rival, in: $dinner }, save: other }]
      another-groups:
        id: $other.data.invocation_id
        first: [{ as: alice, do: invoke, with: { agent: $bot, in: $lunch }, save: other }]
      removed: { id: $asked.data.invocation_id, first: [*remove-bot] }
      added-again:
        id: $asked.data.invocation_id
        first:
          - *remove-bot
          - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival], lunch: [alice, bot] } }
    steps:
      - *ask
      - $row.first
      - as: bot
        request: POST /v1/conversations/${dinner.id}/typing
        json: { started: true, invocation_id: $row.id }
        expect: { status: 4xx }

  - id: group-members-can-be-looked-up
    covers: [group.user-lookup]
    given: { people: [alice, bob, carol], agents: [bot], groups: { dinner: [alice, bob, bot] } }
    steps:
      - as: bot
        request: GET /v1/users/${bob.id}
        expect: { status: 200 }
        matches: { user: { id: $bob.id, name: $bob.name } }
        covers: group.user-lookup
      - { as: bot, request: "GET /v1/users/${carol.id}", expect: *not-found, covers: group.user-lookup-ends }
      - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }
      - { as: bot, request: "GET /v1/users/${carol.id}", matches: { user: { id: $carol.id, name: $carol.name } } }

  - id: lookup-ends-with-the-shared-group
    covers: [group.user-lookup-ends]
    rows:
      person-leaves: { part: [{ as: bob, do: group.leave, with: { conversation_id: $dinner.id } }] }
      person-removed:
        part: [{ as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bob.id } }]
      agent-removed: { part: [*remove-bot] }
    given: *two-agents
    steps:
      - { as: bob, do: invoke, with: { agent: $bot, in: $dinner } }
      - { as: bot, request: "GET /v1/users/${bob.id}", expect: { status: 200 }, covers: group.user-lookup }
      - $row.part
      - { as: bot, request: "GET /v1/users/${bob.id}", expect: *not-found, covers: group.user-lookup-ends }

  - id: lookup-lasts-while-any-group-is-shared
    covers: [group.user-lookup]
    given: { people: [alice, bob], agents: [bot], groups: { dinner: [alice, bob, bot], lunch: [alice, bob, bot] } }
    steps:
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bot, request: "GET /v1/users/${bob.id}", expect: { status: 200 }, covers: group.user-lookup }

  # The app may refuse the message or deliver it to the people only. The agent gets nothing either way.
  - id: picking-an-outsider-invokes-nobody
    covers: [invocation.members-only]
    rows:
      never-added: { members: [alice, rival] }
      removed: { members: [alice, rival, bot], first: [*remove-bot] }
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot] }, groups: { dinner: $row.members } }
    steps:
      - $row.first
      - as: alice
        do: message.send
        with: { conversation_id: $dinner.id, text: Are you there, invoke: [$bot.id] }
        refused: either
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }

  - id: replying-to-a-removed-agent-invokes-nobody
    covers: [invocation.members-only]
    given: *two-agents
    steps:
      - *ask
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - *remove-bot
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Why, reply_to: $reply.message_id }
        refused: either
      - { as: bot, no_event: message.received, where: { data: { message: { sender: { id: $bob.id } } } } }

  - id: former-member-invokes-nobody
    covers: [invocation.by-members]
    rows:
      left: { part: [{ as: bob, do: group.leave, with: { conversation_id: $dinner.id } }] }
      removed:
        part: [{ as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bob.id } }]
    given: *two-agents
    steps:
      - $row.part
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Are you there, invoke: [$bot.id] }
        refused: either
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
