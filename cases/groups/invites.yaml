# Proposing a group: the invite, its cards and its events.

requirements:
  invite.create:
    level: must
    says: A valid proposal gets 201 and a pending invite with its title and reason, and every target invited.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.read:
    level: must
    says: The proposing agent can read an invite as it stands now.
    source: api-reference/openapi.yaml#getGroupInvite
  invite.destination:
    level: must
    says: Until someone joins, only an invite into an existing group has a conversation id, which is that group's.
    source: guides/group-conversations#propose-a-group
  invite.card:
    level: must
    says: Each target gets exactly one consent card, in their direct conversation with the agent.
    source: guides/group-conversations#propose-a-group
    explains: [invite.card-fields, invite.card-private, invite.race-proposals]
  invite.card-fields:
    level: must
    says: A card holds the invite's id, title, deadline and members, and no wrong reason or destination.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.card-destination:
    level: should
    says: A card has the invite's reason, and names the existing group that it leads into.
    source: api-reference/openapi.yaml#createGroupInvite
    2026-08-22:
      says: A card names the existing group that it leads into.
  invite.card-private:
    level: must
    says: A card goes nowhere but to the direct conversations of the targets with the proposing agent.
    source: guides/group-conversations#propose-a-group
  invite.consent:
    level: must
    says: A proposal by itself makes no group and puts nobody in one.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }
    explains: [invite.membership, invite.destination]
  invite.membership:
    level: must
    says: The conversation gains exactly the targets who accepted, once each, beside the proposing agent.
    source: guides/group-conversations#propose-a-group
  invite.accept-conversation:
    level: must
    says: The response to an accept has, beside the invite, the id of the conversation that the caller joined.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.details-last:
    level: must
    says: Answers leave an invite's title, reason, times and people as they were.
    source: api-reference/openapi.yaml#getGroupInvite
  invite.independent:
    level: must
    says: An answer counts for one invite only, and each invite to a new group makes a conversation of its own.
    source: guides/group-conversations#propose-a-group
  invite.event-joined:
    level: must
    says: Each accept emits group.invite.joined with the invite, the conversation and the person.
    source: reference/events#groupinvitejoined--groupinvitedeclined
  invite.event-declined:
    level: must
    says: Each decline emits group.invite.declined with the invite and the person.
    source: reference/events#groupinvitejoined--groupinvitedeclined
  invite.event-completed:
    level: must
    says: An invite that closes after someone joined emits group.invite.completed with the invite and the conversation.
    source: reference/events#groupinvitecompleted--groupinviteexpired
  invite.event-expired:
    level: must
    says: An invite that closes with nobody joined emits group.invite.expired with the invite.
    source: reference/events#groupinvitecompleted--groupinviteexpired
  invite.events-once:
    level: must
    says: There is one invite event per person who answered and one when the invite closes, with none early or extra.
    source: guides/group-conversations#propose-a-group
  invite.events-private:
    level: must
    says: Invite events go to the proposing agent only.
    source: reference/data-and-permissions

define:
  - &destinations
    new-group: { named: { $absent: true }, on_card: { $absent: true } }
    existing-group:
      groups: { dinner: [host, bot] }
      into: $dinner.id
      named: $dinner.id
      on_card: { $any_of: [{ $absent: true }, { id: $dinner.id, title: $dinner.title }] }

cases:
  - id: proposal-is-described-truly
    rows:
      - *destinations
      - with-reason: { reason: You both asked, shown: You both asked }
        without-reason: { shown: { $absent: true } }
    covers: [invite.create]
    given:
      people: [host, alice, bob]
      agents: [bot]
      groups: $row.groups
      direct: { a: [alice, bot], b: [bob, bot] }
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], title: Book club, reason: $row.reason, conversation_id: $row.into }
        matches:
          invite:
            state: pending
            title: Book club
            reason: $row.shown
            members: &both-invited
              $unordered:
                - { user_id: $alice.id, display_name: $alice.name, state: invited }
                - { user_id: $bob.id, display_name: $bob.name, state: invited }
        save: made
      - { value: $made, matches: { invite: { conversation_id: $row.named } }, covers: invite.destination }
      - as: bot
        do: read-invite
        with: { id: $made.invite.id }
        covers: invite.read
        matches:
          invite:
            id: $made.invite.id
            state: pending
            title: Book club
            reason: $row.shown
            created_at: { $after: { time: $made.invite.created_at } }
            expires_at: { $after: { time: $made.invite.expires_at } }
            members: *both-invited
        save: read
      - { value: $read, matches: { invite: { conversation_id: $row.named } }, covers: invite.destination }
      - each: [{ person: $alice, chat: $a }, { person: $bob, chat: $b }]
        steps:
          - as: $item.person
            do: invite-cards
            with: { in: $item.chat }
            matches: [{ conversation_id: $item.chat.id, sender: { $any_of: [{ id: $bot.id }, { kind: system }] } }]
            covers: invite.card
            save: cards
          - value: $cards.0.parts
            where: { type: data, data: { $any_of: [{ type: group_invite }, { kind: group_invite }] } }
            matches: { $length: 1 }
            covers: invite.card
            save: parts
          - value: $parts.0.data
            covers: invite.card-fields
            matches:
              invite_id: $made.invite.id
              title: Book club
              reason: { $any_of: [{ $absent: true }, $row.shown] }
              expires_at: { $after: { time: $made.invite.expires_at } }
              conversation: $row.on_card
              members: *both-invited
          # The card's time is the only reading of the target's clock.
          - { value: $made.invite.created_at, matches: { $after: { time: $cards.0.created_at, within: 60 } } }

  - id: card-names-the-destination
    covers: [invite.card-destination]
    given: { people: [host, alice], agents: [bot], groups: { dinner: [host, bot] }, direct: { chat: [alice, bot] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], into: $dinner.id, reason: Books } }
      - as: alice
        do: invite-cards
        with: { in: $chat }
        matches:
          - parts: { $contains: { data: { reason: Books, conversation: { id: $dinner.id, title: $dinner.title } } } }
        # One schema of the card allows a reason, and the other forbids it.
        2026-08-22:
          matches: [{ parts: { $contains: { data: { conversation: { id: $dinner.id, title: $dinner.title } } } } }]
        covers: invite.card-destination

  - id: card-reaches-nobody-else
    covers: [invite.card-private]
    given:
      people: [host, alice, bob]
      agents: [bot, rival]
      groups: { dinner: [host, bot, rival] }
      direct: { bystander: [bob, bot], elsewhere: [alice, rival] }
    steps:
      - { canary: reason, hidden_from: [rival] }
      - { as: bot, do: invite-people, with: { people: [$alice], into: $dinner.id, reason: $reason } }
      - { as: bob, do: invite-cards, with: { in: $bystander }, matches: [] }
      - { as: alice, do: invite-cards, with: { in: $elsewhere }, matches: [] }
      - { as: host, do: invite-cards, with: { in: $dinner }, matches: [] }

  - id: proposing-adds-nobody
    covers: [invite.consent]
    given: { people: [host, alice], agents: [bot], groups: { dinner: [host, bot] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], into: $dinner.id } }
      - { as: host, do: members, with: { in: $dinner }, matches: { $unordered: [$host.id, $bot.id] } }

  - id: no-group-is-made-without-an-accept
    covers: [invite.consent]
    given: { people: [alice, bob], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob] }, save: invite }
      - each: [$alice, $bob]
        covers: invite.destination
        steps:
          - as: $item
            do: decline
            with: { id: $invite.id }
            matches: { invite: { conversation_id: { $absent: true } } }
          - as: bot
            do: read-invite
            with: { id: $invite.id }
            matches: { invite: { conversation_id: { $absent: true } } }
      - { as: bot, no_event: conversation.* }

  - id: accept-returns-the-conversation
    rows: *destinations
    covers: [invite.accept-conversation]
    given: { people: [host, alice, bob], agents: [bot], groups: $row.groups }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], into: $row.into }, save: invite }
      # The first accept, its repeat and the last accept.
      - { each: [$alice, $alice, $bob], steps: [{ as: $item, do: accept, with: { id: $invite.id } }], save: answers }
      - { as: bot, do: read-invite, with: { id: $invite.id }, save: read }
      - value: $answers
        matches:
          $each:
            invite: { conversation_id: $read.invite.conversation_id }
            conversation_id: $read.invite.conversation_id

  - id: details-outlast-the-answers
    covers: [invite.details-last]
    given: { people: [alice, bob], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], title: Book club, reason: Books }, save: invite }
      - { value: $invite.members, where: { user_id: $alice.id }, save: a }
      - { value: $invite.members, where: { user_id: $bob.id }, save: b }
      - as: alice
        do: accept
        with: { id: $invite.id }
        matches: &as-proposed
          invite:
            id: $invite.id
            title: Book club
            reason: Books
            created_at: { $after: { time: $invite.created_at } }
            expires_at: { $after: { time: $invite.expires_at } }
            members:
              $unordered:
                - { user_id: $alice.id, display_name: $alice.name, avatar_url: $a.0.avatar_url }
                - { user_id: $bob.id, display_name: $bob.name, avatar_url: $b.0.avatar_url }
        save: joined
      - { as: bob, do: decline, with: { id: $invite.id }, matches: *as-proposed, save: declined }
      - { value: $declined, matches: { invite: { conversation_id: $joined.invite.conversation_id } } }
      - { as: bot, do: read-invite, with: { id: $invite.id }, matches: *as-proposed }

  - id: invites-do-not-mix
    covers: [invite.independent]
    given: { people: [alice, bob], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob] }, save: pair }
      - { as: bot, do: invite, with: { user_ids: [$alice.id] }, covers: invite.other-proposal, save: solo }
      - { as: alice, do: accept, with: { id: $pair.id }, save: first }
      - as: bot
        do: read-invite
        with: { id: $solo.invite.id }
        matches: { invite: { state: pending, members: [{ state: invited }] } }
      - as: alice
        do: accept
        with: { id: $solo.invite.id }
        matches: { invite: { conversation_id: { $not: $first.invite.conversation_id } } }

  - id: other-agents-hear-nothing
    covers: [invite.events-private]
    given:
      people: [host, alice, bob]
      agents: [bot, rival]
      groups: { dinner: [host, rival, bot] }
      direct: { a: [alice, rival], b: [bob, rival] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], into: $dinner.id }, save: taken }
      - { as: alice, do: accept, with: { id: $taken.id }, covers: invite.pending-last-accept, save: completed }
      - { as: bot, do: invite-people, with: { people: [$bob], into: $dinner.id }, save: spurned }
      - { as: bob, do: decline, with: { id: $spurned.id }, covers: invite.pending-last-decline, save: expired }
      - { as: bot, do: invite-reported, with: { invite: $completed.invite } }
      - { as: bot, do: invite-reported, with: { invite: $expired.invite } }
      - { as: rival, no_event: group.invite.* }
