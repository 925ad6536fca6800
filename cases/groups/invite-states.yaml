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
  - &propose
    as: bot
    do: invite-people
    with: { people: [$alice, $bob, $cara], into: $row.into, ttl_seconds: $row.ttl }
    save: invite
  - &accept { do: accept, with: { id: $invite.id }, save: before }
  - &decline { do: decline, with: { id: $invite.id }, save: before }
  - &bob-no { <<: *decline, as: bob, matches: { invite: { state: pending } }, covers: invite.pending-decline }
  - &alice-no { <<: *bob-no, as: alice }
  - &alice-yes { <<: *accept, as: alice, matches: { invite: { state: active } }, covers: invite.pending-accept }
  - &cara-yes { <<: *accept, as: cara, matches: { invite: { state: completed } }, covers: invite.active-last-answer }
  - &cara-no { <<: *decline, as: cara, matches: { invite: { state: expired } }, covers: invite.pending-last-decline }
  - &deadline { do: clock.advance, with: { seconds: 630 } }
  - &read { as: bot, do: read-invite, with: { id: $invite.id }, save: before }
  - &completes { <<: *read, matches: { invite: { state: completed } }, covers: invite.active-deadline }
  - &expires { <<: *read, matches: { invite: { state: expired } }, covers: invite.pending-deadline }

  # Where a row starts, with the state (`to`) and answers that it ends with unless it gives others.
  - &untouched { after: [], to: pending, alice: invited, bob: invited, cara: invited }
  - &pending { <<: *untouched, after: [*bob-no], bob: declined }
  - &pending-last { <<: *pending, after: [*bob-no, *alice-no], alice: declined }
  - &active { <<: *untouched, after: [*alice-yes], to: active, alice: accepted }
  - &active-last { <<: *active, after: [*bob-no, *alice-yes], bob: declined }
  - &completed { <<: *active-last, after: [*bob-no, *alice-yes, *cara-yes], to: completed, cara: accepted }
  - &expired { <<: *pending-last, after: [*bob-no, *alice-no, *cara-no], to: expired, cara: declined }
  - &completed-late { <<: *active, ttl: 600, after: [*alice-yes, *deadline, *completes], to: completed }
  - &completed-last { <<: *completed-late, after: [*bob-no, *alice-yes, *deadline, *completes], bob: declined }
  - &expired-late { <<: *untouched, ttl: 600, after: [*deadline, *expires], to: expired }
  - &expired-last { <<: *pending-last, ttl: 600, after: [*bob-no, *alice-no, *deadline, *expires], to: expired }

  - &members
    - { user_id: $alice.id, state: $row.alice }
    - { user_id: $bob.id, state: $row.bob }
    - { user_id: $cara.id, state: $row.cara }
  - &stands
    as: bot
    do: invite-stands
    with: { invite: $invite, state: $row.to, members: *members, hosts: $row.hosts }
    save: current
  - &reported { as: bot, do: invite-reported, with: { invite: $current } }

  - &edge
    covers: [$row.rule]
    given: *world
    steps:
      - *propose
      - { value: { invite: $invite }, save: before }
      - $row.after
      # So that a stale read is not blamed on the edge.
      - { <<: *read, matches: { invite: { state: $before.invite.state } }, covers: invite.read }
      - { as: $row.by, do: $row.do, with: { id: $invite.id }, expect: { status: $row.gets }, save_response: answer }
      - *stands
      - value: [$answer]
        where: { status: 200 }
        matches: { $each: { body: { invite: { id: $invite.id, state: $row.to, members: { $unordered: *members } } } } }
        covers: invite.answer-snapshot
      - *reported

cases:
  - id: answer-while-pending
    <<: *edge
    rows:
      - accept:
          { <<: *untouched, by: bob, do: accept, gets: 200, bob: accepted, to: active, rule: invite.pending-accept }
        accept-after-a-decline:
          { <<: *pending, by: cara, do: accept, gets: 200, cara: accepted, to: active, rule: invite.pending-accept }
        decline:
          { <<: *untouched, by: bob, do: decline, gets: 200, bob: declined, rule: invite.pending-decline }
        last-accept:
          <<: *pending-last
          by: cara
          do: accept
          gets: 200
          cara: accepted
          to: completed
          rule: invite.pending-last-accept
        last-decline:
          <<: *pending-last
          by: cara
          do: decline
          gets: 200
          cara: declined
          to: expired
          rule: invite.pending-last-decline
        repeated-decline: { <<: *pending-last, by: bob, do: decline, gets: 200, rule: invite.pending-repeat }
        change-to-accept: { <<: *pending, by: bob, do: accept, gets: 409, rule: invite.pending-change-of-mind }
        stranger-accepts: { <<: *pending-last, by: host, do: accept, gets: 404, rule: invite.pending-stranger }
        stranger-declines: { <<: *pending-last, by: host, do: decline, gets: 404, rule: invite.pending-stranger }
      - *destinations

  - id: answer-while-active
    <<: *edge
    rows:
      - accept: { <<: *active, by: cara, do: accept, gets: 200, cara: accepted, rule: invite.active-accept }
        decline: { <<: *active, by: cara, do: decline, gets: 200, cara: declined, rule: invite.active-decline }
        last-accept: &last-answer
          <<: *active-last
          by: cara
          do: accept
          gets: 200
          cara: accepted
          to: completed
          rule: invite.active-last-answer
        last-decline: { <<: *last-answer, do: decline, cara: declined }
        repeated-accept: { <<: *active-last, by: alice, do: accept, gets: 200, rule: invite.active-repeat }
        repeated-decline: { <<: *active-last, by: bob, do: decline, gets: 200, rule: invite.active-repeat }
        change-to-decline: { <<: *active-last, by: alice, do: decline, gets: 409, rule: invite.active-change-of-mind }
        change-to-accept: { <<: *active-last, by: bob, do: accept, gets: 409, rule: invite.active-change-of-mind }
        stranger-accepts: { <<: *active-last, by: host, do: accept, gets: 404, rule: invite.active-stranger }
        stranger-declines: { <<: *active-last, by: host, do: decline, gets: 404, rule: invite.active-stranger }
      - *destinations

  # A stranger's answer to a closed invite has two faults, so either status may win.
  - id: answer-once-completed
    <<: *edge
    rows:
      - late-accept: { <<: *completed-late, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
        late-decline: { <<: *completed-late, by: cara, do: decline, gets: 409, rule: invite.completed-late-decline }
        last-accept: { <<: *completed-last, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
        last-decline: { <<: *completed-last, by: cara, do: decline, gets: 409, rule: invite.completed-late-decline }
        repeated-accept: { <<: *completed, by: cara, do: accept, gets: [200, 409], rule: invite.completed-repeat }
        repeated-decline: { <<: *completed, by: bob, do: decline, gets: [200, 409], rule: invite.completed-repeat }
        change-to-decline: { <<: *completed, by: cara, do: decline, gets: 409, rule: invite.completed-change-of-mind }
        change-to-accept: { <<: *completed, by: bob, do: accept, gets: 409, rule: invite.completed-change-of-mind }
        stranger-accepts: { <<: *completed, by: host, do: accept, gets: [404, 409], rule: invite.completed-stranger }
        stranger-declines: { <<: *completed, by: host, do: decline, gets: [404, 409], rule: invite.completed-stranger }
      - *destinations

  - id: answer-once-expired
    <<: *edge
    rows:
      - late-accept: { <<: *expired-late, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
        late-decline: { <<: *expired-late, by: cara, do: decline, gets: 409, rule: invite.expired-late-decline }
        last-accept: { <<: *expired-last, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
        last-decline: { <<: *expired-last, by: cara, do: decline, gets: 409, rule: invite.expired-late-decline }
        repeated-decline: { <<: *expired, by: cara, do: decline, gets: [200, 409], rule: invite.expired-repeat }
        change-to-accept: { <<: *expired, by: cara, do: accept, gets: 409, rule: invite.expired-change-of-mind }
        stranger-accepts: { <<: *expired, by: host, do: accept, gets: [404, 409], rule: invite.expired-stranger }
        stranger-declines: { <<: *expired, by: host, do: decline, gets: [404, 409], rule: invite.expired-stranger }
      - *destinations

  # The event is awaited before anything touches the invite, so closing it on the next read is not enough.
  - id: deadline-closes-an-open-invite
    rows:
      - unanswered:
          { <<: *untouched, ttl: 600, to: expired, event: group.invite.expired, rule: invite.pending-deadline }
        pending: { <<: *pending, ttl: 600, to: expired, event: group.invite.expired, rule: invite.pending-deadline }
        active:
          <<: *active-last
          ttl: 600
          to: completed
          event: group.invite.completed
          live: $current.conversation_id
          rule: invite.active-deadline
      - *destinations
    covers: [$row.rule]
    given: *world
    steps:
      - *propose
      - $row.after
      - *deadline
      - { as: bot, event: $row.event, matches: { data: { invite_id: $invite.id } }, save: closed }
      - *stands
      - { value: $closed.data, matches: { conversation_id: $row.live } }
      # From the deadline itself to when the target noticed it.
      - value: $closed.created_at
        matches: { $after: { time: $invite.expires_at, seconds: 60, within: 80 } }
        covers: invite.event-time
      - { as: bot, do: invite-answers-reported, with: { invite: $current } }
      - { as: bot, no_event: group.invite.*, covers: invite.events-once }

  - id: deadline-leaves-a-closed-invite-alone
    rows:
      - completed: { <<: *completed, ttl: 600, rule: invite.completed-deadline }
        expired: { <<: *expired, ttl: 600, rule: invite.expired-deadline }
      - *destinations
    covers: [$row.rule]
    given: *world
    steps:
      - *propose
      - $row.after
      - *stands
      - *reported
      - *deadline
      - { <<: *stands, covers: $row.rule, save: later }
      - { as: bot, no_event: group.invite.* }
