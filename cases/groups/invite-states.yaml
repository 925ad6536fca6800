# The invite's state machine: every stimulus in every state, for a new group and an existing one.

requirements:
  invite.pending-accept:
    level: must
    says: The first accept makes the conversation live and leaves the invite open for the others.
    source: guides/group-conversations#propose-a-group
    transition: [pending, accept, active]
    explains: [invite.active-*, invite.group-*, invite.any-order, invite.race-accepts]
  invite.pending-decline:
    level: must
    says: A decline before anyone has joined leaves the invite pending for the others.
    source: guides/group-conversations#propose-a-group
    transition: [pending, decline, pending]
    explains: [invite.active-decline, invite.any-order]
  invite.pending-last-accept:
    level: must
    says: When the only person yet to answer is the first to accept, the invite completes.
    source: guides/group-conversations#propose-a-group
    transition: [pending, last accept, completed]
    explains: [invite.active-last-answer]
  invite.pending-last-decline:
    level: must
    says: When everyone has declined, the invite expires.
    source: reference/events#groupinvitecompleted--groupinviteexpired
    transition: [pending, last decline, expired]
    explains: [invite.any-order, invite.expired-*, invite.again-once-closed]
  invite.pending-repeat:
    level: must
    says: Repeating a decline of a pending invite gets 200 and changes nothing.
    source: api-reference/openapi.yaml#declineGroupInvite
    transition: [pending, repeat, pending]
    explains: [invite.active-repeat, invite.completed-repeat, invite.expired-repeat, invite.race-repeat]
  invite.pending-change-of-mind:
    level: must
    says: A person who declined a pending invite gets 409 on accepting, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [pending, change of mind, pending]
    explains:
      - invite.active-change-of-mind
      - invite.completed-change-of-mind
      - invite.expired-change-of-mind
      - invite.race-change-of-mind
  invite.pending-stranger:
    level: must
    says: Someone who is not a target gets 404 on answering a pending invite, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [pending, stranger, pending]
    explains: [invite.active-stranger, invite.completed-stranger, invite.expired-stranger]
  invite.pending-deadline:
    level: must
    says: At its deadline a pending invite expires, and the agent is told without asking.
    source: reference/events#groupinvitecompleted--groupinviteexpired
    transition: [pending, deadline, expired]
    explains:
      - invite.active-deadline
      - invite.deadline-*
      - invite.expired-*
      - invite.completed-late-*
      - invite.again-once-closed
      - invite.event-expired
  invite.active-accept:
    level: must
    says: A later accept joins the same conversation at once and leaves the invite open for the others.
    source: guides/group-conversations#propose-a-group
    transition: [active, accept, active]
  invite.active-decline:
    level: must
    says: A decline of an active invite removes nobody and leaves it open for the others.
    source: guides/group-conversations#propose-a-group
    transition: [active, decline, active]
  invite.active-last-answer:
    level: must
    says: The last answer to an active invite completes it, be it an accept or a decline.
    source: guides/group-conversations#propose-a-group
    transition: [active, last answer, completed]
    explains: [invite.any-order, invite.race-last-answers, invite.completed-*, invite.again-once-closed]
  invite.active-repeat:
    level: must
    says: Repeating an answer to an active invite gets 200 and changes nothing.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [active, repeat, active]
    explains: [invite.completed-repeat, invite.race-repeat, invite.no-way-back]
  invite.active-change-of-mind:
    level: must
    says: A person who answered an active invite gets 409 on giving the other answer, and nothing changes.
    source: api-reference/openapi.yaml#declineGroupInvite
    transition: [active, change of mind, active]
    explains: [invite.completed-change-of-mind, invite.race-change-of-mind]
  invite.active-stranger:
    level: must
    says: Someone who is not a target gets 404 on answering an active invite, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [active, stranger, active]
  invite.active-deadline:
    level: must
    says: At its deadline an active invite completes with those who joined, and the agent is told without asking.
    source: reference/events#groupinvitecompleted--groupinviteexpired
    transition: [active, deadline, completed]
    explains: [invite.completed-late-*, invite.deadline-*]
  invite.completed-late-accept:
    level: must
    says: Accepting a completed invite for the first time gets 409, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [completed, late accept, completed]
    explains: [invite.completed-late-decline]
  invite.completed-late-decline:
    level: must
    says: Declining a completed invite for the first time gets 409, and nothing changes.
    source: api-reference/openapi.yaml#declineGroupInvite
    transition: [completed, late decline, completed]
  invite.completed-repeat:
    level: must
    says: Repeating an answer to a completed invite gets 200 or 409, and nothing changes.
    source: api-reference/openapi.yaml#declineGroupInvite
    transition: [completed, repeat, completed]
  invite.completed-change-of-mind:
    level: must
    says: A person who answered a completed invite gets 409 on giving the other answer, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [completed, change of mind, completed]
  invite.completed-stranger:
    level: must
    says: Someone who is not a target cannot answer a completed invite, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [completed, stranger, completed]
  invite.completed-deadline:
    level: must
    says: The deadline of an invite that has already completed changes nothing and emits nothing.
    source: reference/events#groupinvitecompleted--groupinviteexpired
    transition: [completed, deadline, completed]
  invite.expired-late-accept:
    level: must
    says: Accepting an expired invite for the first time gets 409, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [expired, late accept, expired]
    explains: [invite.expired-late-decline, invite.completed-late-*, invite.deadline-is-prompt]
  invite.expired-late-decline:
    level: must
    says: Declining an expired invite for the first time gets 409, and nothing changes.
    source: api-reference/openapi.yaml#declineGroupInvite
    transition: [expired, late decline, expired]
  invite.expired-repeat:
    level: must
    says: Repeating an answer to an expired invite gets 200 or 409, and nothing changes.
    source: api-reference/openapi.yaml#declineGroupInvite
    transition: [expired, repeat, expired]
  invite.expired-change-of-mind:
    level: must
    says: A person who answered an expired invite gets 409 on giving the other answer, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [expired, change of mind, expired]
  invite.expired-stranger:
    level: must
    says: Someone who is not a target cannot answer an expired invite, and nothing changes.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [expired, stranger, expired]
  invite.expired-deadline:
    level: must
    says: The deadline of an invite that has already expired changes nothing and emits nothing.
    source: reference/events#groupinvitecompleted--groupinviteexpired
    transition: [expired, deadline, expired]
  invite.answer-snapshot:
    level: must
    says: An answer that gets 200 returns the invite as it stands after that answer.
    source: api-reference/openapi.yaml#acceptGroupInvite

define:
  # The host has the agent and is never a target, which makes them the stranger.
  - &destinations
    new-group: { direct: { chat: [host, bot] } }
    existing-group: { groups: { dinner: [host, bot] }, into: $dinner.id, hosts: [$host] }
  - &world { people: [host, alice, bob, cara], agents: [bot], direct: $row.direct, groups: $row.groups }

  # The steps that lead to each state.
  - &bob-declines
    as: bob
    do: decline
    with: { id: $invite.id }
    matches: { invite: { state: pending } }
    covers: invite.pending-decline
    save: before
  - &alice-declines
    as: alice
    do: decline
    with: { id: $invite.id }
    matches: { invite: { state: pending } }
    covers: invite.pending-decline
    save: before
  - &alice-accepts
    as: alice
    do: accept
    with: { id: $invite.id }
    matches: { invite: { state: active } }
    covers: invite.pending-accept
    save: before
  - &cara-accepts-last
    as: cara
    do: accept
    with: { id: $invite.id }
    matches: { invite: { state: completed } }
    covers: invite.active-last-answer
    save: before
  - &cara-declines-last
    as: cara
    do: decline
    with: { id: $invite.id }
    matches: { invite: { state: expired } }
    covers: invite.pending-last-decline
    save: before
  - &deadline-passes { do: clock.advance, with: { seconds: 630 } }
  - &has-completed
    as: bot
    do: read-invite
    with: { id: $invite.id }
    matches: { invite: { state: completed } }
    covers: invite.active-deadline
    save: before
  - &has-expired
    as: bot
    do: read-invite
    with: { id: $invite.id }
    matches: { invite: { state: expired } }
    covers: invite.pending-deadline
    save: before

  # The steps of the four `answer-` cases. `after` leads to the state under test, one person gives the `answer`, and
  # `then` is how the invite and its members stand afterwards.
  - &answer-and-check
    - as: bot
      do: invite-people
      with: { people: [$alice, $bob, $cara], into: $row.into, ttl_seconds: $row.ttl }
      save: invite
    - { value: { invite: $invite }, save: before }
    - $row.after
    # So that a stale read is not blamed on the edge.
    - as: bot
      do: read-invite
      with: { id: $invite.id }
      matches: { invite: { state: $before.invite.state } }
      covers: invite.read
      save: before
    - as: $row.answer.by
      do: $row.answer.do
      with: { id: $invite.id }
      expect: { status: $row.answer.gets }
      save_response: answer
    - as: bot
      do: invite-stands
      with:
        invite: $invite
        state: $row.then.invite
        members:
          - { user_id: $alice.id, state: $row.then.alice }
          - { user_id: $bob.id, state: $row.then.bob }
          - { user_id: $cara.id, state: $row.then.cara }
        hosts: $row.hosts
      save: current
    - value: [$answer]
      where: { status: 200 }
      matches:
        $each:
          body:
            invite:
              id: $invite.id
              state: $row.then.invite
              members:
                $unordered:
                  - { user_id: $alice.id, state: $row.then.alice }
                  - { user_id: $bob.id, state: $row.then.bob }
                  - { user_id: $cara.id, state: $row.then.cara }
      covers: invite.answer-snapshot
    - { as: bot, do: invite-reported, with: { invite: $current } }

cases:
  - id: answer-while-pending
    rows:
      - accept:
          after: []
          answer: { by: bob, do: accept, gets: 200 }
          then: { invite: active, alice: invited, bob: accepted, cara: invited }
          rule: invite.pending-accept
        accept-after-a-decline:
          after: [*bob-declines]
          answer: { by: cara, do: accept, gets: 200 }
          then: { invite: active, alice: invited, bob: declined, cara: accepted }
          rule: invite.pending-accept
        decline:
          after: []
          answer: { by: bob, do: decline, gets: 200 }
          then: { invite: pending, alice: invited, bob: declined, cara: invited }
          rule: invite.pending-decline
        last-accept:
          after: [*bob-declines, *alice-declines]
          answer: { by: cara, do: accept, gets: 200 }
          then: { invite: completed, alice: declined, bob: declined, cara: accepted }
          rule: invite.pending-last-accept
        last-decline:
          after: [*bob-declines, *alice-declines]
          answer: { by: cara, do: decline, gets: 200 }
          then: { invite: expired, alice: declined, bob: declined, cara: declined }
          rule: invite.pending-last-decline
        repeated-decline:
          after: [*bob-declines, *alice-declines]
          answer: { by: bob, do: decline, gets: 200 }
          then: { invite: pending, alice: declined, bob: declined, cara: invited }
          rule: invite.pending-repeat
        change-to-accept:
          after: [*bob-declines]
          answer: { by: bob, do: accept, gets: 409 }
          then: { invite: pending, alice: invited, bob: declined, cara: invited }
          rule: invite.pending-change-of-mind
        stranger-accepts:
          after: [*bob-declines, *alice-declines]
          answer: { by: host, do: accept, gets: 404 }
          then: { invite: pending, alice: declined, bob: declined, cara: invited }
          rule: invite.pending-stranger
        stranger-declines:
          after: [*bob-declines, *alice-declines]
          answer: { by: host, do: decline, gets: 404 }
          then: { invite: pending, alice: declined, bob: declined, cara: invited }
          rule: invite.pending-stranger
      - *destinations
    covers: [$row.rule]
    given: *world
    steps: *answer-and-check

  - id: answer-while-active
    rows:
      - accept:
          after: [*alice-accepts]
          answer: { by: cara, do: accept, gets: 200 }
          then: { invite: active, alice: accepted, bob: invited, cara: accepted }
          rule: invite.active-accept
        decline:
          after: [*alice-accepts]
          answer: { by: cara, do: decline, gets: 200 }
          then: { invite: active, alice: accepted, bob: invited, cara: declined }
          rule: invite.active-decline
        last-accept:
          after: [*bob-declines, *alice-accepts]
          answer: { by: cara, do: accept, gets: 200 }
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.active-last-answer
        last-decline:
          after: [*bob-declines, *alice-accepts]
          answer: { by: cara, do: decline, gets: 200 }
          then: { invite: completed, alice: accepted, bob: declined, cara: declined }
          rule: invite.active-last-answer
        repeated-accept:
          after: [*bob-declines, *alice-accepts]
          answer: { by: alice, do: accept, gets: 200 }
          then: { invite: active, alice: accepted, bob: declined, cara: invited }
          rule: invite.active-repeat
        repeated-decline:
          after: [*bob-declines, *alice-accepts]
          answer: { by: bob, do: decline, gets: 200 }
          then: { invite: active, alice: accepted, bob: declined, cara: invited }
          rule: invite.active-repeat
        change-to-decline:
          after: [*bob-declines, *alice-accepts]
          answer: { by: alice, do: decline, gets: 409 }
          then: { invite: active, alice: accepted, bob: declined, cara: invited }
          rule: invite.active-change-of-mind
        change-to-accept:
          after: [*bob-declines, *alice-accepts]
          answer: { by: bob, do: accept, gets: 409 }
          then: { invite: active, alice: accepted, bob: declined, cara: invited }
          rule: invite.active-change-of-mind
        stranger-accepts:
          after: [*bob-declines, *alice-accepts]
          answer: { by: host, do: accept, gets: 404 }
          then: { invite: active, alice: accepted, bob: declined, cara: invited }
          rule: invite.active-stranger
        stranger-declines:
          after: [*bob-declines, *alice-accepts]
          answer: { by: host, do: decline, gets: 404 }
          then: { invite: active, alice: accepted, bob: declined, cara: invited }
          rule: invite.active-stranger
      - *destinations
    covers: [$row.rule]
    given: *world
    steps: *answer-and-check

  # A stranger's answer to a closed invite has two faults, so either status may win.
  - id: answer-once-completed
    rows:
      - late-accept:
          ttl: 600
          after: [*alice-accepts, *deadline-passes, *has-completed]
          answer: { by: cara, do: accept, gets: 409 }
          then: { invite: completed, alice: accepted, bob: invited, cara: invited }
          rule: invite.completed-late-accept
        late-decline:
          ttl: 600
          after: [*alice-accepts, *deadline-passes, *has-completed]
          answer: { by: cara, do: decline, gets: 409 }
          then: { invite: completed, alice: accepted, bob: invited, cara: invited }
          rule: invite.completed-late-decline
        last-accept:
          ttl: 600
          after: [*bob-declines, *alice-accepts, *deadline-passes, *has-completed]
          answer: { by: cara, do: accept, gets: 409 }
          then: { invite: completed, alice: accepted, bob: declined, cara: invited }
          rule: invite.completed-late-accept
        last-decline:
          ttl: 600
          after: [*bob-declines, *alice-accepts, *deadline-passes, *has-completed]
          answer: { by: cara, do: decline, gets: 409 }
          then: { invite: completed, alice: accepted, bob: declined, cara: invited }
          rule: invite.completed-late-decline
        repeated-accept:
          after: [*bob-declines, *alice-accepts, *cara-accepts-last]
          answer: { by: cara, do: accept, gets: [200, 409] }
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.completed-repeat
        repeated-decline:
          after: [*bob-declines, *alice-accepts, *cara-accepts-last]
          answer: { by: bob, do: decline, gets: [200, 409] }
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.completed-repeat
        change-to-decline:
          after: [*bob-declines, *alice-accepts, *cara-accepts-last]
          answer: { by: cara, do: decline, gets: 409 }
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.completed-change-of-mind
        change-to-accept:
          after: [*bob-declines, *alice-accepts, *cara-accepts-last]
          answer: { by: bob, do: accept, gets: 409 }
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.completed-change-of-mind
        stranger-accepts:
          after: [*bob-declines, *alice-accepts, *cara-accepts-last]
          answer: { by: host, do: accept, gets: [404, 409] }
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.completed-stranger
        stranger-declines:
          after: [*bob-declines, *alice-accepts, *cara-accepts-last]
          answer: { by: host, do: decline, gets: [404, 409] }
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.completed-stranger
      - *destinations
    covers: [$row.rule]
    given: *world
    steps: *answer-and-check

  - id: answer-once-expired
    rows:
      - late-accept:
          ttl: 600
          after: [*deadline-passes, *has-expired]
          answer: { by: cara, do: accept, gets: 409 }
          then: { invite: expired, alice: invited, bob: invited, cara: invited }
          rule: invite.expired-late-accept
        late-decline:
          ttl: 600
          after: [*deadline-passes, *has-expired]
          answer: { by: cara, do: decline, gets: 409 }
          then: { invite: expired, alice: invited, bob: invited, cara: invited }
          rule: invite.expired-late-decline
        last-accept:
          ttl: 600
          after: [*bob-declines, *alice-declines, *deadline-passes, *has-expired]
          answer: { by: cara, do: accept, gets: 409 }
          then: { invite: expired, alice: declined, bob: declined, cara: invited }
          rule: invite.expired-late-accept
        last-decline:
          ttl: 600
          after: [*bob-declines, *alice-declines, *deadline-passes, *has-expired]
          answer: { by: cara, do: decline, gets: 409 }
          then: { invite: expired, alice: declined, bob: declined, cara: invited }
          rule: invite.expired-late-decline
        repeated-decline:
          after: [*bob-declines, *alice-declines, *cara-declines-last]
          answer: { by: cara, do: decline, gets: [200, 409] }
          then: { invite: expired, alice: declined, bob: declined, cara: declined }
          rule: invite.expired-repeat
        change-to-accept:
          after: [*bob-declines, *alice-declines, *cara-declines-last]
          answer: { by: cara, do: accept, gets: 409 }
          then: { invite: expired, alice: declined, bob: declined, cara: declined }
          rule: invite.expired-change-of-mind
        stranger-accepts:
          after: [*bob-declines, *alice-declines, *cara-declines-last]
          answer: { by: host, do: accept, gets: [404, 409] }
          then: { invite: expired, alice: declined, bob: declined, cara: declined }
          rule: invite.expired-stranger
        stranger-declines:
          after: [*bob-declines, *alice-declines, *cara-declines-last]
          answer: { by: host, do: decline, gets: [404, 409] }
          then: { invite: expired, alice: declined, bob: declined, cara: declined }
          rule: invite.expired-stranger
      - *destinations
    covers: [$row.rule]
    given: *world
    steps: *answer-and-check

  # The event is awaited before anything touches the invite, so closing it on the next read is not enough.
  - id: deadline-closes-an-open-invite
    rows:
      - unanswered:
          after: []
          event: group.invite.expired
          then: { invite: expired, alice: invited, bob: invited, cara: invited }
          rule: invite.pending-deadline
        pending:
          after: [*bob-declines]
          event: group.invite.expired
          then: { invite: expired, alice: invited, bob: declined, cara: invited }
          rule: invite.pending-deadline
        active:
          after: [*bob-declines, *alice-accepts]
          event: group.invite.completed
          then: { invite: completed, alice: accepted, bob: declined, cara: invited }
          live: $current.conversation_id
          rule: invite.active-deadline
      - *destinations
    covers: [$row.rule]
    given: *world
    steps:
      - as: bot
        do: invite-people
        with: { people: [$alice, $bob, $cara], into: $row.into, ttl_seconds: 600 }
        save: invite
      - $row.after
      - *deadline-passes
      - { as: bot, event: $row.event, matches: { data: { invite_id: $invite.id } }, save: closed }
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          state: $row.then.invite
          members:
            - { user_id: $alice.id, state: $row.then.alice }
            - { user_id: $bob.id, state: $row.then.bob }
            - { user_id: $cara.id, state: $row.then.cara }
          hosts: $row.hosts
        save: current
      - { value: $closed.data, matches: { conversation_id: $row.live } }
      # From the deadline itself to when the target noticed it.
      - value: $closed.created_at
        matches: { $after: { time: $invite.expires_at, seconds: 60, within: 80 } }
        covers: invite.event-time
      - { as: bot, do: invite-answers-reported, with: { invite: $current } }
      - { as: bot, no_event: group.invite.*, covers: invite.events-once }

  - id: deadline-leaves-a-closed-invite-alone
    rows:
      - completed:
          after: [*bob-declines, *alice-accepts, *cara-accepts-last]
          then: { invite: completed, alice: accepted, bob: declined, cara: accepted }
          rule: invite.completed-deadline
        expired:
          after: [*bob-declines, *alice-declines, *cara-declines-last]
          then: { invite: expired, alice: declined, bob: declined, cara: declined }
          rule: invite.expired-deadline
      - *destinations
    covers: [$row.rule]
    given: *world
    steps:
      - as: bot
        do: invite-people
        with: { people: [$alice, $bob, $cara], into: $row.into, ttl_seconds: 600 }
        save: invite
      - $row.after
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          state: $row.then.invite
          members:
            - { user_id: $alice.id, state: $row.then.alice }
            - { user_id: $bob.id, state: $row.then.bob }
            - { user_id: $cara.id, state: $row.then.cara }
          hosts: $row.hosts
        save: current
      - { as: bot, do: invite-reported, with: { invite: $current } }
      - *deadline-passes
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          state: $row.then.invite
          members:
            - { user_id: $alice.id, state: $row.then.alice }
            - { user_id: $bob.id, state: $row.then.bob }
            - { user_id: $cara.id, state: $row.then.cara }
          hosts: $row.hosts
        covers: $row.rule
        save: later
      - { as: bot, no_event: group.invite.* }
