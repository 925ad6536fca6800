# Proposing twice: under the same key, and under a new one.

requirements:
  invite.key-required:
    level: must
    says: A proposal needs an Idempotency-Key of 8 to 255 characters, and gets 422 without one.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.replay:
    level: must
    says: The same proposal under the same key gets 201 with the first invite, and sends no card and changes nothing.
    source: api-reference/openapi.yaml#createGroupInvite
    explains: [invite.replay-original, invite.key-conflict, invite.key-per-agent, invite.race-proposals]
  invite.replay-original:
    level: must
    says: A replay shows the invite as it was first returned, even after people have answered.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.key-conflict:
    level: must
    says: A different proposal under a used key gets 409 idempotency_conflict.
    source: reference/errors#error-codes
  invite.key-per-agent:
    level: must
    says: One agent's key has no bearing on another agent's proposal.
    source: reference/data-and-permissions
  invite.duplicate:
    level: must
    says: While an invite is open, another by the same agent to the same targets and destination gets 409.
    source: api-reference/openapi.yaml#createGroupInvite
    explains: [invite.race-proposals]
  invite.again-once-closed:
    level: must
    says: Once an invite has closed, the same people can be invited again.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.other-proposal:
    level: must
    says: An open invite does not stand in the way of one with another agent, other targets or another destination.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.race-proposals:
    level: must
    says: The same proposal made twice at the same time makes one invite.
    source: api-reference/openapi.yaml#createGroupInvite

define:
  - &world
    people: [host, alice, bob]
    agents: [bot]
    groups: $row.groups
    direct: { chat: [alice, bot], bobs: [bob, bot] }
  - &alice-accepts { as: alice, do: accept, with: { id: $made.invite.id }, covers: invite.pending-accept }
  - &alice-declines { as: alice, do: decline, with: { id: $made.invite.id }, covers: invite.pending-decline }
  - &bob-accepts { as: bob, do: accept, with: { id: $made.invite.id }, covers: invite.active-last-answer }
  - &bob-declines { as: bob, do: decline, with: { id: $made.invite.id }, covers: invite.pending-last-decline }

cases:
  - id: unusable-key-is-refused
    rows:
      missing: { legal: 8 }
      too-short: { key: { $repeat: [k, 7] }, legal: 8 }
      too-long: { key: { $repeat: [k, 256] }, legal: 255 }
    covers: [invite.key-required]
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - as: bot
        request: POST /v1/groups/invites
        headers: { Idempotency-Key: $row.key }
        json: { title: Founders dinner, user_ids: [$alice.id] }
        expect: { status: 422, body: { error: { code: invalid_request } } }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: [] }
      - { as: bot, do: invite, with: { user_ids: [$alice.id], key: { $repeat: [k, $row.legal] } } }

  - id: replay-returns-the-first-invite
    rows:
      pending: { state: pending }
      active: { after: [*alice-accepts], state: active }
      completed: { after: [*alice-accepts, *bob-accepts], state: completed }
      expired: { after: [*alice-declines, *bob-declines], state: expired }
      # Its targets are members by now, which a new proposal would be refused for.
      completed-into-a-group:
        groups: { dinner: [host, bot] }
        into: $dinner.id
        after: [*alice-accepts, *bob-accepts]
        state: completed
    covers: [invite.replay]
    given: *world
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], conversation_id: $row.into, key: "invite-${world}" }
        covers: invite.create
        save: made
      - $row.after
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], conversation_id: $row.into, key: "invite-${world}" }
        matches:
          invite:
            id: $made.invite.id
            title: $made.invite.title
            created_at: { $after: { time: $made.invite.created_at } }
            expires_at: { $after: { time: $made.invite.expires_at } }
        save: again
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: { $length: 1 } }
      - { as: bot, do: read-invite, with: { id: $made.invite.id }, matches: { invite: { state: $row.state } } }
      - value: $again.invite
        matches:
          state: pending
          members: { $unordered: [{ user_id: $alice.id, state: invited }, { user_id: $bob.id, state: invited }] }
        covers: invite.replay-original
      # Nor does it name a group that an accept has made since.
      - { value: [$made.invite], where: { conversation_id: { $not: { $type: string } } }, save: without_a_group }
      - each: $without_a_group
        steps: [{ value: $again.invite, matches: { conversation_id: { $not: { $type: string } } } }]
        covers: invite.replay-original

  - id: used-key-refuses-another-proposal
    rows:
      title: { title: Book club, to: [$alice.id] }
      targets: { to: [$alice.id, $bob.id] }
      reason: { reason: Why not, to: [$alice.id] }
      lifetime: { ttl: 3600, to: [$alice.id] }
      destination: { groups: { dinner: [host, bot] }, into: $dinner.id, to: [$alice.id] }
    covers: [invite.key-conflict]
    given: *world
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id], key: "invite-${world}" }
        covers: invite.create
        save: made
      # Closed, so that the second proposal is not also a duplicate.
      - { as: alice, do: decline, with: { id: $made.invite.id }, covers: invite.pending-last-decline }
      - as: bot
        do: invite
        with:
          user_ids: $row.to
          conversation_id: $row.into
          ttl_seconds: $row.ttl
          key: "invite-${world}"
          title: $row.title
          reason: $row.reason
        expect: { status: 409, body: { error: { code: idempotency_conflict } } }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: { $length: 1 } }

  - id: agents-do-not-share-keys
    covers: [invite.key-per-agent]
    given: { people: [alice, bob], agents: [bot, rival], direct: { chat: [bob, rival] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], key: "invite-${world}" }, save: first }
      - as: rival
        do: invite
        with: { user_ids: [$bob.id], key: "invite-${world}" }
        matches: { invite: { id: { $not: $first.id }, members: [{ user_id: $bob.id }] } }

  - id: duplicate-is-refused
    rows:
      same: { to: [$alice.id, $bob.id], state: pending }
      other-order: { to: [$bob.id, $alice.id], state: pending }
      other-title: { to: [$alice.id, $bob.id], title: Book club, state: pending }
      after-a-decline: { to: [$alice.id, $bob.id], after: [*alice-declines], state: pending }
      after-an-accept: { to: [$alice.id, $bob.id], after: [*alice-accepts], state: active }
      into-a-group: { groups: { dinner: [host, bot] }, into: $dinner.id, to: [$bob.id, $alice.id], state: pending }
    covers: [invite.duplicate]
    given: *world
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], conversation_id: $row.into, key: "invite-${world}" }
        covers: invite.create
        save: made
      - $row.after
      - as: bot
        do: invite
        with: { user_ids: $row.to, conversation_id: $row.into, title: $row.title }
        expect: { status: 409 }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: { $length: 1 } }
      - { as: bot, do: read-invite, with: { id: $made.invite.id }, matches: { invite: { state: $row.state } } }

  - id: closed-invite-can-be-made-again
    rows:
      completed: { after: [*alice-accepts, *bob-accepts] }
      declined: { after: [*alice-declines, *bob-declines] }
      declined-into-a-group:
        groups: { dinner: [host, bot] }
        into: $dinner.id
        after: [*alice-declines, *bob-declines]
      past-its-deadline: { ttl: 600, after: [*alice-declines, { do: clock.advance, with: { seconds: 630 } }] }
    covers: [invite.again-once-closed]
    given: *world
    steps:
      - as: bot
        do: invite
        with:
          user_ids: [$alice.id, $bob.id]
          conversation_id: $row.into
          ttl_seconds: $row.ttl
          key: "invite-${world}"
        covers: invite.create
        save: made
      - $row.after
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], conversation_id: $row.into, ttl_seconds: $row.ttl }
        matches: { invite: { id: { $not: $made.invite.id }, state: pending, members: { $each: { state: invited } } } }
        save: again
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: { $length: 2 }, covers: invite.card }
      - { as: alice, do: accept, with: { id: $again.invite.id }, matches: { invite: { state: active } } }

  - id: different-proposal-is-no-duplicate
    rows:
      other-agent: { by: rival, to: [$alice.id, $bob.id] }
      fewer-targets: { by: bot, to: [$alice.id] }
      more-targets: { by: bot, to: [$alice.id, $bob.id, $host.id] }
      one-target-swapped: { by: bot, to: [$alice.id, $host.id] }
      new-then-existing: { by: bot, to: [$alice.id, $bob.id], second: $dinner.id }
      existing-then-new: { by: bot, to: [$alice.id, $bob.id], first: $dinner.id }
      other-group: { by: bot, to: [$alice.id, $bob.id], first: $dinner.id, second: $lunch.id }
    covers: [invite.other-proposal]
    given:
      people: [host, alice, bob]
      agents: [bot, rival]
      groups: { dinner: [host, bot], lunch: [host, bot] }
      direct: { a: [alice, rival], b: [bob, rival] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.first }, save: first }
      - as: $row.by
        do: invite
        with: { user_ids: $row.to, conversation_id: $row.second }
        matches: { invite: { id: { $not: $first.id } } }
      - { as: bot, do: read-invite, with: { id: $first.id }, matches: { invite: { state: pending } } }

  # A retry that overtakes its original may be told to wait with a 409.
  - id: proposals-race
    rows:
      one-key: { key: "invite-${world}", statuses: { $contains: { status: 201 } } }
      two-keys: { statuses: { $unordered: [{ status: 201 }, { status: 409 }] } }
    covers: [invite.race-proposals]
    given: *world
    steps:
      - race:
          - &racer
            as: bot
            do: invite
            with: { user_ids: [$alice.id, $bob.id], key: $row.key }
            expect: { status: [201, 409] }
          - *racer
        matches: $row.statuses
        save: responses
      - { value: $responses, where: { status: 201 }, save: made }
      - { value: $made, matches: { $each: { body: { invite: { id: $made.0.body.invite.id } } } } }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: { $length: 1 } }
