# What an accept checks again, since things change while an invite is open, and the cap of 25.

requirements:
  invite.accept-installed:
    level: must
    says: A person who has since uninstalled the agent gets 409 on accepting.
    source: api-reference/openapi.yaml#acceptGroupInvite
    explains:
      - invite.accept-blocked
      - invite.pending-refused-accept
      - invite.active-refused-accept
      - invite.decline-always
  invite.accept-blocked:
    level: must
    says: A person who has since blocked the agent gets 409 on accepting.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.accept-agent-removed:
    level: should
    says: Once the proposing agent has been removed from the conversation, an accept gets 409.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.agent-stays-removed:
    level: must
    says: An accept does not bring back a proposing agent that was removed, and adds the person only if it gets 200.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }
  invite.pending-refused-accept:
    level: must
    says: An accept that fails revalidation is no answer, and leaves a pending invite open for everyone.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [pending, refused accept, pending]
    explains: [invite.active-refused-accept]
  invite.active-refused-accept:
    level: must
    says: An accept that fails revalidation is no answer, and leaves an active invite open for everyone.
    source: api-reference/openapi.yaml#acceptGroupInvite
    transition: [active, refused accept, active]
  invite.decline-always:
    level: must
    says: A person who could no longer accept an open invite can still decline it.
    source: api-reference/openapi.yaml#declineGroupInvite
  invite.added-meanwhile:
    level: must
    says: A target whom someone has since added to the destination is in it once, whatever they answer.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.no-way-back:
    level: must
    says: Repeating an accept does not bring back a person who was removed from the group.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.cap-at-creation:
    level: must
    says: A proposal gets 422 if, and only if, its targets would take the destination past 25 people and agents.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.cap-at-accept:
    level: must
    says: An accept takes the 25th seat, but gets 409 while the group has 25 people and agents.
    source: api-reference/openapi.yaml#acceptGroupInvite
    explains: [invite.race-last-seat, limit.race-last-seat]
  invite.race-last-seat:
    level: must
    says: Of two accepts for the last seat at the same time, one joins and the other gets 409.
    source: api-reference/openapi.yaml#acceptGroupInvite

actions:
  # As a target: accept after the proposing agent was removed. `rest` are the ids of those left, `host` among them.
  accept-without-the-agent:
    params: [invite, in, host, rest]
    steps:
      - { do: accept, with: { id: $invite.id }, expect: { status: [200, 409] }, save_response: answer }
      - { value: [{ id: $as.id, status: $answer.status }], where: { status: 200 }, save: joined }
      - { value: { $concat: [$rest, $joined.*.id] }, save: everyone }
      - { as: $host, do: members, with: { in: $in }, matches: { $unordered: $everyone } }
    result: $answer

define:
  - &partings
    uninstalled: { do: agent.uninstall, rule: invite.accept-installed }
    blocked: { do: agent.block, rule: invite.accept-blocked }
  # 23 seats are taken, two of them by agents.
  - &nearly-full
    people: [host, alice, bob, cara]
    agents: [bot, rival]
    crowds: { guests: 20 }
    groups: { dinner: [host, guests, bot, rival] }

cases:
  - id: accept-is-refused-for-that-person-alone
    rows:
      - *partings
      - pending: { state: pending, alice: invited, edge: invite.pending-refused-accept }
        active:
          after: [{ as: alice, do: accept, with: { id: $invite.id }, covers: invite.pending-accept }]
          state: active
          alice: accepted
          edge: invite.active-refused-accept
      - new-group: {}
        existing-group: { groups: { dinner: [host, bot] }, into: $dinner.id, hosts: [$host] }
    covers: [$row.edge]
    given: { people: [host, alice, bob, cara], agents: [bot], groups: $row.groups }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob, $cara], into: $row.into }, save: invite }
      - $row.after
      - { as: bob, do: $row.do, with: { agent_id: $bot.id } }
      - { as: bob, do: accept, with: { id: $invite.id }, expect: { status: 409 }, covers: $row.rule }
      - as: bot
        do: invite-stands
        with:
          invite: $invite
          hosts: $row.hosts
          state: $row.state
          members:
            - { user_id: $alice.id, state: $row.alice }
            - { user_id: $bob.id, state: invited }
            - { user_id: $cara.id, state: invited }
        covers: $row.edge
      - { as: cara, do: accept, with: { id: $invite.id }, matches: { invite: { state: active } }, save: joined }
      - { as: bot, do: invite-reported, with: { invite: $joined.invite } }

  - id: accept-works-after-installing-again
    covers: [invite.pending-refused-accept]
    given: { people: [alice], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice] }, save: invite }
      - { as: alice, do: agent.uninstall, with: { agent_id: $bot.id } }
      - { as: alice, do: accept, with: { id: $invite.id }, expect: { status: 409 }, covers: invite.accept-installed }
      - { as: alice, do: agent.install, with: { agent_id: $bot.id } }
      - { as: alice, do: accept, with: { id: $invite.id }, matches: { invite: { state: completed } } }

  - id: decline-needs-no-agent
    rows: *partings
    covers: [invite.decline-always]
    given: { people: [alice], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice] }, save: invite }
      - { as: alice, do: $row.do, with: { agent_id: $bot.id } }
      - { as: alice, do: decline, with: { id: $invite.id }, matches: { invite: { members: [{ state: declined }] } } }

  # The docs have an accept revalidate "membership", and do not say whose.
  - id: agent-removed-from-the-destination
    covers: [invite.agent-stays-removed]
    given: { people: [host, alice, bob], agents: [bot, rival], groups: { dinner: [host, bot, rival] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $dinner.id }, save: invite }
      - { as: host, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - as: alice
        do: accept-without-the-agent
        with: { invite: $invite, in: $dinner, host: $host, rest: [$host.id, $rival.id] }
        save: answer
      - { value: $answer.status, matches: 409, covers: invite.accept-agent-removed }
      - { value: [$answer], where: { status: 409 }, save: refusals }
      - { each: $refusals, steps: [{ as: bot, no_event: group.invite.joined, covers: invite.events-once }] }

  - id: agent-removed-from-the-group-it-proposed
    covers: [invite.agent-stays-removed]
    given: { people: [alice, bob], agents: [bot, rival] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob] }, save: invite }
      - { as: alice, do: accept, with: { id: $invite.id }, covers: invite.pending-accept, save: joined }
      - { value: { id: $joined.invite.conversation_id }, save: group }
      - { as: alice, do: add-agent, with: { agent: $rival, in: $group } }
      - { as: alice, do: group.remove, with: { conversation_id: $group.id, participant_id: $bot.id } }
      - as: bob
        do: accept-without-the-agent
        with: { invite: $invite, in: $group, host: $alice, rest: [$alice.id, $rival.id] }
        save: answer
      - { value: $answer.status, matches: 409, covers: invite.accept-agent-removed }

  - id: target-added-meanwhile-is-in-once
    rows: { accept: { do: accept }, decline: { do: decline } }
    covers: [invite.added-meanwhile]
    given: { people: [host, alice, bob], agents: [bot], groups: { dinner: [host, bot] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $dinner.id }, save: invite }
      - { as: host, do: group.add, with: { conversation_id: $dinner.id, participant_id: $alice.id } }
      - { as: alice, do: $row.do, with: { id: $invite.id }, expect: { status: [200, 409] } }
      - { as: bob, do: accept, with: { id: $invite.id } }
      - as: host
        do: members
        with: { in: $dinner }
        matches: { $unordered: [$host.id, $alice.id, $bob.id, $bot.id] }

  - id: old-accept-does-not-undo-a-removal
    covers: [invite.no-way-back]
    given: { people: [host, alice, bob], agents: [bot], groups: { dinner: [host, bot] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $dinner.id }, save: invite }
      - { as: alice, do: accept, with: { id: $invite.id }, covers: invite.pending-accept }
      - { as: host, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $alice.id } }
      - { as: alice, do: accept, with: { id: $invite.id }, expect: { status: [200, 4xx] }, covers: invite.no-way-back }
      - as: host
        do: members
        with: { in: $dinner }
        matches: { $unordered: [$host.id, $bot.id] }
        covers: invite.no-way-back

  - id: proposal-must-fit-the-group
    covers: [invite.cap-at-creation]
    given:
      people: [host, alice, bob, cara]
      agents: [bot, rival]
      crowds: { guests: 20 }
      groups: { dinner: [host, guests, bot, rival] }
      direct: { chat: [alice, bot], b: [bob, bot], c: [cara, bot] }
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id, $cara.id], conversation_id: $dinner.id }
        expect: { status: 422 }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: [], covers: invite.refusal-sends-nothing }
      # A seat that was given up is free again.
      - { as: $guests.0, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bot, do: invite, with: { user_ids: [$alice.id, $bob.id, $cara.id], conversation_id: $dinner.id } }

  - id: accept-needs-a-free-seat
    covers: [invite.cap-at-accept]
    given: *nearly-full
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $dinner.id }, save: invite }
      - { as: host, do: group.add, with: { conversation_id: $dinner.id, participant_id: $cara.id } }
      - { as: alice, do: accept, with: { id: $invite.id } }
      - { as: bob, do: accept, with: { id: $invite.id }, expect: { status: 409 } }
      - { as: host, do: members, with: { in: $dinner }, matches: { $length: 25, $not: { $contains: $bob.id } } }
      # A repeat needs no seat.
      - as: alice
        do: accept
        with: { id: $invite.id }
        matches: { invite: { state: active } }
        covers: invite.active-repeat
      - { as: cara, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bob, do: accept, with: { id: $invite.id }, matches: { invite: { state: completed } }, save: joined }
      - { as: host, do: members, with: { in: $dinner }, matches: { $length: 25, $contains: $bob.id } }
      - { as: bot, do: invite-reported, with: { invite: $joined.invite } }

  - id: first-accept-needs-a-free-seat
    covers: [invite.cap-at-accept]
    given: *nearly-full
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], into: $dinner.id }, save: invite }
      - { as: host, do: group.add, with: { conversation_id: $dinner.id, participant_id: $cara.id } }
      - { as: host, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bob.id } }
      - { as: alice, do: accept, with: { id: $invite.id }, expect: { status: 409 } }
      - { as: host, do: members, with: { in: $dinner }, matches: { $length: 25, $not: { $contains: $alice.id } } }
      - as: bot
        do: read-invite
        with: { id: $invite.id }
        matches: { invite: { state: pending, members: [{ state: invited }] } }
        covers: invite.pending-refused-accept

  - id: new-group-fills-up-too
    covers: [invite.cap-at-accept]
    given: { people: [alice, bob, cara], agents: [bot], crowds: { guests: 22 } }
    steps:
      - { as: bot, do: invite-people, with: { people: { $concat: [[$alice, $bob], $guests] } }, save: invite }
      - { as: alice, do: accept, with: { id: $invite.id }, covers: invite.pending-accept, save: joined }
      - { value: { id: $joined.invite.conversation_id }, save: group }
      - { as: alice, do: group.add, with: { conversation_id: $group.id, participant_id: $cara.id } }
      - { each: $guests, steps: [{ as: $item, do: accept, with: { id: $invite.id } }] }
      - { as: bob, do: accept, with: { id: $invite.id }, expect: { status: 409 } }
      - { as: cara, do: group.leave, with: { conversation_id: $group.id } }
      - { as: bob, do: accept, with: { id: $invite.id }, matches: { invite: { state: completed } } }
      - as: alice
        do: members
        with: { in: $group }
        matches: { $length: 25, $contains: $bob.id }

  - id: two-accepts-race-for-the-last-seat
    covers: [invite.race-last-seat]
    given: *nearly-full
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $dinner.id }, save: invite }
      - { as: host, do: group.add, with: { conversation_id: $dinner.id, participant_id: $cara.id } }
      - race:
          - { as: alice, do: accept, with: { id: $invite.id }, expect: { status: [200, 409] } }
          - { as: bob, do: accept, with: { id: $invite.id }, expect: { status: [200, 409] } }
        matches: { $unordered: [{ status: 200 }, { status: 409 }] }
      - as: bot
        do: read-invite
        with: { id: $invite.id }
        matches: { invite: { state: active, members: { $unordered: [{ state: accepted }, { state: invited }] } } }
        save: read
      - { value: $read.invite.members, where: { state: accepted }, save: won }
      - { as: host, do: members, with: { in: $dinner }, matches: { $length: 25, $contains: $won.0.user_id } }
      - { as: bot, do: invite-reported, with: { invite: $read.invite } }
