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
    existing-group: &existing { groups: { dinner: [host, bot] }, into: $dinner.id, hosts: [$host] }

  # The edges of the state machine.
  - &opens { do: accept, is: accepted, to: active, rule: invite.pending-accept }
  - &waits { do: decline, is: declined, to: pending, rule: invite.pending-decline }
  - &joins { do: accept, is: accepted, to: active, rule: invite.active-accept }
  - &passes { do: decline, is: declined, to: active, rule: invite.active-decline }
  - &joins-last { do: accept, is: accepted, to: completed, rule: invite.active-last-answer }
  - &passes-last { do: decline, is: declined, to: completed, rule: invite.active-last-answer }
  - &joins-alone { do: accept, is: accepted, to: completed, rule: invite.pending-last-accept }
  - &expires { do: decline, is: declined, to: expired, rule: invite.pending-last-decline }

  - &answer { with: { id: $invite.id } }
  - &first { <<: *answer, as: $turn.0, do: $row.a.do, matches: { invite: { state: $row.a.to } }, covers: $row.a.rule }
  - &second { <<: *answer, as: $turn.1, do: $row.b.do, matches: { invite: { state: $row.b.to } }, covers: $row.b.rule }
  - &third { <<: *answer, as: $turn.2, do: $row.c.do, matches: { invite: { state: $row.c.to } }, covers: $row.c.rule }
  - &a { user_id: $turn.0.id, state: $row.a.is }
  - &b { user_id: $turn.1.id, state: $row.b.is }
  - &c { user_id: $turn.2.id, state: $row.c.is }
  - &b-invited { user_id: $turn.1.id, state: invited }
  - &c-invited { user_id: $turn.2.id, state: invited }
  - &stands { as: bot, do: invite-stands }
  - &this { invite: $invite, hosts: $row.hosts }
  - &reported { as: bot, do: invite-reported, with: { invite: $current } }
  - &pair { people: [host, alice, bob], agents: [bot], groups: $row.groups }
  - &invite-pair { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.into }, save: invite }

cases:
  - id: one-person-answers
    rows: [{ "yes": { a: *joins-alone }, "no": { a: *expires } }, *destinations]
    covers: [invite.any-order, invite.membership]
    given: { people: [host, alice], agents: [bot], groups: $row.groups }
    steps:
      - { value: [$alice], save: turn }
      - { as: bot, do: invite-people, with: { people: [$alice], into: $row.into }, save: invite }
      - *first
      - { <<: *stands, with: { <<: *this, state: $row.a.to, members: [*a] }, save: current }
      - *reported

  - id: two-people-answer
    rows:
      - yes-yes: { a: *opens, b: *joins-last }
        yes-no: { a: *opens, b: *passes-last }
        no-yes: { a: *waits, b: *joins-alone }
        no-no: { a: *waits, b: *expires }
      - ab: { turn: [$alice, $bob] }
        ba: { turn: [$bob, $alice] }
        ba-into-a-group: { <<: *existing, turn: [$bob, $alice] }
    covers: [invite.any-order, invite.membership]
    given: *pair
    steps:
      - { value: $row.turn, save: turn }
      - *invite-pair
      - *first
      - { <<: *stands, with: { <<: *this, state: $row.a.to, members: [*a, *b-invited] } }
      - *second
      - { <<: *stands, with: { <<: *this, state: $row.b.to, members: [*a, *b] }, save: current }
      - *reported

  - id: three-people-answer
    rows:
      - yes-yes-yes: { a: *opens, b: *joins, c: *joins-last }
        yes-yes-no: { a: *opens, b: *joins, c: *passes-last }
        yes-no-yes: { a: *opens, b: *passes, c: *joins-last }
        yes-no-no: { a: *opens, b: *passes, c: *passes-last }
        no-yes-yes: { a: *waits, b: *opens, c: *joins-last }
        no-yes-no: { a: *waits, b: *opens, c: *passes-last }
        no-no-yes: { a: *waits, b: *waits, c: *joins-alone }
        no-no-no: { a: *waits, b: *waits, c: *expires }
      - abc: { turn: [$alice, $bob, $cara] }
        acb: { turn: [$alice, $cara, $bob] }
        bac: { turn: [$bob, $alice, $cara] }
        bca: { turn: [$bob, $cara, $alice] }
        cab: { turn: [$cara, $alice, $bob] }
        cba: { turn: [$cara, $bob, $alice] }
        cab-into-a-group: { <<: *existing, turn: [$cara, $alice, $bob] }
    covers: [invite.any-order, invite.membership]
    given: { people: [host, alice, bob, cara], agents: [bot], groups: $row.groups }
    steps:
      - { value: $row.turn, save: turn }
      - { as: bot, do: invite-people, with: { people: [$alice, $bob, $cara], into: $row.into }, save: invite }
      - *first
      - { <<: *stands, with: { <<: *this, state: $row.a.to, members: [*a, *b-invited, *c-invited] } }
      - *second
      - { <<: *stands, with: { <<: *this, state: $row.b.to, members: [*a, *b, *c-invited] } }
      - *third
      - { <<: *stands, with: { <<: *this, state: $row.c.to, members: [*a, *b, *c] }, save: current }
      - *reported

  - id: first-accepts-race
    rows: *destinations
    covers: [invite.race-accepts]
    given: *pair
    steps:
      - *invite-pair
      - { race: [{ <<: *answer, as: alice, do: accept }, { <<: *answer, as: bob, do: accept }], save: answers }
      - value: $answers.1.body
        matches: { invite: { conversation_id: $answers.0.body.invite.conversation_id } }
      - <<: *stands
        with:
          <<: *this
          state: completed
          members: [{ user_id: $alice.id, state: accepted }, { user_id: $bob.id, state: accepted }]
        covers: invite.race-accepts
        save: current
      - *reported

  - id: last-answers-race
    rows:
      - accept-and-decline: { do: accept, is: accepted, to: completed }
        two-declines: { do: decline, is: declined, to: expired }
      - *destinations
    covers: [invite.race-last-answers]
    given: *pair
    steps:
      - *invite-pair
      - race: [{ <<: *answer, as: alice, do: $row.do }, { <<: *answer, as: bob, do: decline }]
      - <<: *stands
        with:
          <<: *this
          state: $row.to
          members: [{ user_id: $alice.id, state: $row.is }, { user_id: $bob.id, state: declined }]
        save: current
      - *reported

  - id: one-answer-races-itself
    rows:
      - { accept: { do: accept, is: accepted, to: active }, decline: { do: decline, is: declined, to: pending } }
      - *destinations
    covers: [invite.race-repeat]
    given: *pair
    steps:
      - *invite-pair
      - race: [{ <<: *answer, as: alice, do: $row.do }, { <<: *answer, as: alice, do: $row.do }]
      - <<: *stands
        with:
          <<: *this
          state: $row.to
          members: [{ user_id: $alice.id, state: $row.is }, { user_id: $bob.id, state: invited }]
        save: current
      - *reported

  - id: accept-races-decline
    rows: *destinations
    covers: [invite.race-change-of-mind]
    given: *pair
    steps:
      - *invite-pair
      - race:
          - { <<: *answer, as: alice, do: accept, expect: { status: [200, 409] } }
          - { <<: *answer, as: alice, do: decline, expect: { status: [200, 409] } }
        matches: { $unordered: [{ status: 200 }, { status: 409 }] }
        save: answers
      - value:
          - { status: $answers.0.status, is: accepted, to: active }
          - { status: $answers.1.status, is: declined, to: pending }
        where: { status: 200 }
        save: won
      - <<: *stands
        with:
          <<: *this
          state: $won.0.to
          members: [{ user_id: $alice.id, state: $won.0.is }, { user_id: $bob.id, state: invited }]
        save: current
      - *reported
