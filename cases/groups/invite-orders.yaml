# Answers in every order, and at the same time.

requirements:
  invite.any-order:
    level: must
    says: In whatever order people answer, each answer sets that person's member state and nobody else's.
    source: guides/group-conversations#propose-a-group
  invite.race-accepts:
    level: must
    says: Two first accepts at the same time make one conversation, with both people in it.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.race-last-answers:
    level: must
    says: When the last answers come at the same time, all of them count and the invite closes once.
    source: api-reference/openapi.yaml#declineGroupInvite
  invite.race-repeat:
    level: must
    says: The same answer given twice at the same time counts once.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.race-change-of-mind:
    level: must
    says: When one person accepts and declines at the same time, one answer counts and the other gets 409.
    source: api-reference/openapi.yaml#declineGroupInvite

define:
  - &destinations
    new-group: {}
    existing-group: { groups: { dinner: [host, bot] }, into: $dinner.id, hosts: [$host] }

  # The edges of the state machine: the answer (`do`), then the state of its member (`is`) and invite (`to`).
  - &pending-accept { do: accept, is: accepted, to: active, rule: invite.pending-accept }
  - &pending-decline { do: decline, is: declined, to: pending, rule: invite.pending-decline }
  - &active-accept { do: accept, is: accepted, to: active, rule: invite.active-accept }
  - &active-decline { do: decline, is: declined, to: active, rule: invite.active-decline }
  - &active-last-accept { do: accept, is: accepted, to: completed, rule: invite.active-last-answer }
  - &active-last-decline { do: decline, is: declined, to: completed, rule: invite.active-last-answer }
  - &pending-last-accept { do: accept, is: accepted, to: completed, rule: invite.pending-last-accept }
  - &pending-last-decline { do: decline, is: declined, to: expired, rule: invite.pending-last-decline }

  - &pair { people: [host, alice, bob], agents: [bot], groups: $row.groups }

cases:
  - id: one-person-answers
    rows: [{ "yes": { a: *pending-last-accept }, "no": { a: *pending-last-decline } }, *destinations]
    covers: [invite.any-order, invite.membership]
    given: { people: [host, alice], agents: [bot], groups: $row.groups }
    steps:
      - { value: [$alice], save: turn }
      - { as: bot, do: invite-people, with: { people: [$alice], into: $row.into }, save: invite }
      - as: $turn.0
        do: $row.a.do
        with: { id: $invite.id }
        matches: { invite: { state: $row.a.to } }
        covers: $row.a.rule
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.a.to
          members: [{ user_id: $turn.0.id, state: $row.a.is }]
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: two-people-answer
    rows:
      - yes-yes: { a: *pending-accept, b: *active-last-accept }
        yes-no: { a: *pending-accept, b: *active-last-decline }
        no-yes: { a: *pending-decline, b: *pending-last-accept }
        no-no: { a: *pending-decline, b: *pending-last-decline }
      - ab: { turn: [$alice, $bob] }
        ba: { turn: [$bob, $alice] }
        ba-into-a-group: { groups: { dinner: [host, bot] }, into: $dinner.id, hosts: [$host], turn: [$bob, $alice] }
    covers: [invite.any-order, invite.membership]
    given: *pair
    steps:
      - { value: $row.turn, save: turn }
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.into }, save: invite }
      - as: $turn.0
        do: $row.a.do
        with: { id: $invite.id }
        matches: { invite: { state: $row.a.to } }
        covers: $row.a.rule
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.a.to
          members: [{ user_id: $turn.0.id, state: $row.a.is }, { user_id: $turn.1.id, state: invited }]
      - as: $turn.1
        do: $row.b.do
        with: { id: $invite.id }
        matches: { invite: { state: $row.b.to } }
        covers: $row.b.rule
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.b.to
          members: [{ user_id: $turn.0.id, state: $row.a.is }, { user_id: $turn.1.id, state: $row.b.is }]
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: three-people-answer
    rows:
      - yes-yes-yes: { a: *pending-accept, b: *active-accept, c: *active-last-accept }
        yes-yes-no: { a: *pending-accept, b: *active-accept, c: *active-last-decline }
        yes-no-yes: { a: *pending-accept, b: *active-decline, c: *active-last-accept }
        yes-no-no: { a: *pending-accept, b: *active-decline, c: *active-last-decline }
        no-yes-yes: { a: *pending-decline, b: *pending-accept, c: *active-last-accept }
        no-yes-no: { a: *pending-decline, b: *pending-accept, c: *active-last-decline }
        no-no-yes: { a: *pending-decline, b: *pending-decline, c: *pending-last-accept }
        no-no-no: { a: *pending-decline, b: *pending-decline, c: *pending-last-decline }
      - abc: { turn: [$alice, $bob, $cara] }
        acb: { turn: [$alice, $cara, $bob] }
        bac: { turn: [$bob, $alice, $cara] }
        bca: { turn: [$bob, $cara, $alice] }
        cab: { turn: [$cara, $alice, $bob] }
        cba: { turn: [$cara, $bob, $alice] }
        cab-into-a-group:
          groups: { dinner: [host, bot] }
          into: $dinner.id
          hosts: [$host]
          turn: [$cara, $alice, $bob]
    covers: [invite.any-order, invite.membership]
    given: { people: [host, alice, bob, cara], agents: [bot], groups: $row.groups }
    steps:
      - { value: $row.turn, save: turn }
      - { as: bot, do: invite-people, with: { people: [$alice, $bob, $cara], into: $row.into }, save: invite }
      - as: $turn.0
        do: $row.a.do
        with: { id: $invite.id }
        matches: { invite: { state: $row.a.to } }
        covers: $row.a.rule
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.a.to
          members:
            - { user_id: $turn.0.id, state: $row.a.is }
            - { user_id: $turn.1.id, state: invited }
            - { user_id: $turn.2.id, state: invited }
      - as: $turn.1
        do: $row.b.do
        with: { id: $invite.id }
        matches: { invite: { state: $row.b.to } }
        covers: $row.b.rule
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.b.to
          members:
            - { user_id: $turn.0.id, state: $row.a.is }
            - { user_id: $turn.1.id, state: $row.b.is }
            - { user_id: $turn.2.id, state: invited }
      - as: $turn.2
        do: $row.c.do
        with: { id: $invite.id }
        matches: { invite: { state: $row.c.to } }
        covers: $row.c.rule
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.c.to
          members:
            - { user_id: $turn.0.id, state: $row.a.is }
            - { user_id: $turn.1.id, state: $row.b.is }
            - { user_id: $turn.2.id, state: $row.c.is }
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: first-accepts-race
    rows: *destinations
    covers: [invite.race-accepts]
    given: *pair
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.into }, save: invite }
      - race: [{ as: alice, do: accept, with: { id: $invite.id } }, { as: bob, do: accept, with: { id: $invite.id } }]
        save: answers
      - value: $answers.1.body
        matches: { invite: { conversation_id: $answers.0.body.invite.conversation_id } }
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: completed
          members: [{ user_id: $alice.id, state: accepted }, { user_id: $bob.id, state: accepted }]
        covers: invite.race-accepts
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: last-answers-race
    rows:
      - accept-and-decline: { do: accept, is: accepted, to: completed }
        two-declines: { do: decline, is: declined, to: expired }
      - *destinations
    covers: [invite.race-last-answers]
    given: *pair
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.into }, save: invite }
      - race: [{ as: alice, do: $row.do, with: { id: $invite.id } }, { as: bob, do: decline, with: { id: $invite.id } }]
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.to
          members: [{ user_id: $alice.id, state: $row.is }, { user_id: $bob.id, state: declined }]
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: one-answer-races-itself
    rows:
      - { accept: { do: accept, is: accepted, to: active }, decline: { do: decline, is: declined, to: pending } }
      - *destinations
    covers: [invite.race-repeat]
    given: *pair
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.into }, save: invite }
      - race:
          - { as: alice, do: $row.do, with: { id: $invite.id } }
          - { as: alice, do: $row.do, with: { id: $invite.id } }
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.to
          members: [{ user_id: $alice.id, state: $row.is }, { user_id: $bob.id, state: invited }]
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: accept-races-decline
    rows: *destinations
    covers: [invite.race-change-of-mind]
    given: *pair
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.into }, save: invite }
      - race:
          - { as: alice, do: accept, with: { id: $invite.id }, expect: { status: [200, 409] } }
          - { as: alice, do: decline, with: { id: $invite.id }, expect: { status: [200, 409] } }
        matches: { $unordered: [{ status: 200 }, { status: 409 }] }
        save: answers
      - value:
          - { status: $answers.0.status, is: accepted, to: active }
          - { status: $answers.1.status, is: declined, to: pending }
        where: { status: 200 }
        save: won
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $won.0.to
          members: [{ user_id: $alice.id, state: $won.0.is }, { user_id: $bob.id, state: invited }]
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }
