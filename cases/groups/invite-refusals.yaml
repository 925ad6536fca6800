# What may be proposed, and who may call the invite routes.

requirements:
  invite.title:
    level: must
    says: An invite's title is 1 to 100 characters and not blank. Any other gets 422.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.reason:
    level: must
    says: A reason, if given, is 1 to 200 characters and not blank. Any other gets 422.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.targets:
    level: must
    says: The targets are a list of 1 to 24 different people. Anything else is refused.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.ttl-integer:
    level: must
    says: A lifetime that is not an integer gets 422.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.target-installed:
    level: must
    says: A proposal gets 403 if any target does not have the agent installed.
    source: guides/group-conversations#propose-a-group
    explains: [invite.target-blocked, invite.refusal-sends-nothing]
  invite.target-blocked:
    level: must
    says: A proposal gets 403 if any target has blocked the agent.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.target-member:
    level: must
    says: A proposal gets 422 if any target is in the destination now.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.destination-agent:
    level: must
    says: A proposal into a group where the agent is not an active participant gets 403.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.destination-group:
    level: must
    says: A proposal whose destination is not an existing group is refused.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.refusal-sends-nothing:
    level: must
    says: A refused proposal sends no card, not even to its valid targets.
    source: api-reference/openapi.yaml#createGroupInvite
    2026-08-22:
      says: A refused proposal sends neither its reason nor a card, not even to its valid targets.
  invite.agent-token:
    level: must
    says: Proposing or reading an invite without a valid token gets 401, and is refused to a person.
    source: api-reference/openapi.yaml#getGroupInvite
  invite.person-answers:
    level: must
    says: Answering an invite without a person's session, as with an Agent Token, gets 401 and changes nothing.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }
  invite.read-own:
    level: must
    says: Reading another agent's invite gets 404.
    source: api-reference/openapi.yaml#getGroupInvite
  invite.unknown:
    level: must
    says: Reading or answering an invite that does not exist gets 404.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.card-reserved:
    level: must
    says: An ordinary message with a group_invite part gets 422.
    source: guides/sending-messages#part-types
    2026-08-22: { source: guides/sending-messages#structured-data }

define:
  - &invalid { status: 422, body: { error: { code: invalid_request } } }
  - &forbidden { status: 403, body: { error: { code: forbidden } } }
  - &unauthorized { status: 401, body: { error: { code: unauthorized } } }
  - &not-found { status: 404, body: { error: { code: not_found } } }
  - &refused { status: [403, 404, 422] }
  - &alice-has-bot { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &no-card { as: alice, do: invite-cards, with: { in: $chat }, matches: [], covers: invite.refusal-sends-nothing }

cases:
  - id: malformed-proposal-is-refused
    rows:
      no-title: { json: { user_ids: [$alice.id] }, rule: invite.title }
      empty-title: { json: { title: "", user_ids: [$alice.id] }, rule: invite.title }
      blank-title: { json: { title: "   ", user_ids: [$alice.id] }, rule: invite.title }
      long-title: { json: { title: { $repeat: [x, 101] }, user_ids: [$alice.id] }, rule: invite.title }
      number-as-title: { json: { title: 7, user_ids: [$alice.id] }, rule: invite.title }
      empty-reason: { json: { title: Founders dinner, user_ids: [$alice.id], reason: "" }, rule: invite.reason }
      blank-reason: { json: { title: Founders dinner, user_ids: [$alice.id], reason: "   " }, rule: invite.reason }
      long-reason:
        json: { title: Founders dinner, user_ids: [$alice.id], reason: { $repeat: [x, 201] } }
        rule: invite.reason
      number-as-reason: { json: { title: Founders dinner, user_ids: [$alice.id], reason: 7 }, rule: invite.reason }
      no-targets: { json: { title: Founders dinner }, rule: invite.targets }
      empty-targets: { json: { title: Founders dinner, user_ids: [] }, rule: invite.targets }
      text-as-targets: { json: { title: Founders dinner, user_ids: $alice.id }, rule: invite.targets }
      number-as-target: { json: { title: Founders dinner, user_ids: [$alice.id, 7] }, rule: invite.targets }
      same-target-twice: { json: { title: Founders dinner, user_ids: [$alice.id, $alice.id] }, rule: invite.targets }
      text-as-lifetime:
        json: { title: Founders dinner, user_ids: [$alice.id], ttl_seconds: soon }
        rule: invite.ttl-integer
      fraction-as-lifetime:
        json: { title: Founders dinner, user_ids: [$alice.id], ttl_seconds: 900.5 }
        rule: invite.ttl-integer
      number-as-destination:
        json: { title: Founders dinner, user_ids: [$alice.id], conversation_id: 7 }
        rule: invite.destination-group
    covers: [$row.rule]
    given: *alice-has-bot
    steps:
      - as: bot
        request: POST /v1/groups/invites
        headers: { Idempotency-Key: $unique }
        json: $row.json
        expect: *invalid
      - *no-card
      - { as: bot, do: invite, with: { title: Founders dinner, user_ids: [$alice.id] }, covers: invite.create }

  - id: text-at-the-limit-is-kept
    rows:
      shortest-title: { title: x, rule: invite.title }
      longest-title: { title: { $repeat: [x, 100] }, rule: invite.title }
      longest-title-in-kanji: { title: { $repeat: [会, 100] }, rule: invite.title }
      shortest-reason: { reason: x, rule: invite.reason }
      longest-reason: { reason: { $repeat: [x, 200] }, rule: invite.reason }
      longest-reason-in-kanji: { reason: { $repeat: [会, 200] }, rule: invite.reason }
    covers: [$row.rule]
    given: *alice-has-bot
    steps:
      - { value: { title: $row.title, reason: $row.reason }, save: text }
      - as: bot
        do: invite
        with: { user_ids: [$alice.id], title: $row.title, reason: $row.reason }
        matches: { invite: $text }

  - id: at-most-24-targets
    covers: [invite.targets]
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] }, crowds: { guests: 24 } }
    steps:
      - { as: bot, do: invite-installs, with: { people: $guests } }
      - { as: bot, do: invite, with: { user_ids: { $concat: [[$alice.id], $guests.*.id] } }, expect: *invalid }
      - *no-card
      - { as: bot, do: invite, with: { user_ids: $guests.*.id }, matches: { invite: { members: { $length: 24 } } } }

  - id: one-bad-target-refuses-all
    rows:
      - never-installed: { bad: $bob.id, gets: *forbidden, rule: invite.target-installed }
        installed-another-agent:
          after: [{ as: bob, do: agent.install, with: { agent_id: $rival.id } }]
          bad: $bob.id
          gets: *forbidden
          rule: invite.target-installed
        only-shares-a-group:
          { groups: { lunch: [alice, bob, bot] }, bad: $bob.id, gets: *forbidden, rule: invite.target-installed }
        uninstalled:
          after:
            - { as: bob, do: agent.install, with: { agent_id: $bot.id } }
            - { as: bob, do: agent.uninstall, with: { agent_id: $bot.id } }
          bad: $bob.id
          gets: *forbidden
          rule: invite.target-installed
        never-installed-into-a-group:
          groups: { dinner: [host, bot] }
          into: $dinner.id
          bad: $bob.id
          gets: *forbidden
          rule: invite.target-installed
        blocked:
          after:
            - { as: bob, do: agent.install, with: { agent_id: $bot.id } }
            - { as: bob, do: agent.block, with: { agent_id: $bot.id } }
          bad: $bob.id
          gets: *forbidden
          rule: invite.target-blocked
        already-a-member:
          groups: { dinner: [bob, bot] }
          into: $dinner.id
          bad: $bob.id
          gets: *invalid
          rule: invite.target-member
        # These are invalid targets, and have not installed the agent either.
        an-agent: { bad: $rival.id, gets: { status: [403, 422] }, rule: invite.targets }
        nobody: { bad: usr_01K1M8NOBODY, gets: *refused, rule: invite.targets }
      - first: { to: [$bad, $alice.id] }
        last: { to: [$alice.id, $bad] }
    covers: [$row.rule]
    given: { people: [host, alice, bob], agents: [bot, rival], direct: { chat: [alice, bot] }, groups: $row.groups }
    steps:
      - $row.after
      - { value: $row.bad, save: bad }
      - { as: bot, do: invite, with: { user_ids: $row.to, conversation_id: $row.into }, expect: $row.gets }
      - *no-card
      - { as: bot, do: invite, with: { user_ids: [$alice.id], conversation_id: $row.into }, covers: invite.create }

  - id: former-member-can-be-invited-back
    covers: [invite.target-member]
    given: { people: [host, alice], agents: [bot], groups: { dinner: [host, alice, bot] } }
    steps:
      - { as: alice, do: agent.install, with: { agent_id: $bot.id } }
      - { as: alice, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bot, do: invite, with: { user_ids: [$alice.id], conversation_id: $dinner.id }, save: made }
      - { as: alice, do: accept, with: { id: $made.invite.id } }
      - { as: host, do: members, with: { in: $dinner }, matches: { $unordered: [$host.id, $alice.id, $bot.id] } }

  - id: bad-destination-is-refused
    rows:
      never-a-participant: { into: $lunch.id, gets: *forbidden, rule: invite.destination-agent }
      removed:
        after: [{ as: host, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }]
        into: $dinner.id
        gets: *forbidden
        rule: invite.destination-agent
      direct-conversation: { into: $bobs.id, gets: *refused, rule: invite.destination-group }
      unknown: { into: cnv_01K1M8NOWHERE, gets: *refused, rule: invite.destination-group }
    covers: [$row.rule]
    given:
      people: [host, alice, bob]
      agents: [bot, rival]
      direct: { chat: [alice, bot], bobs: [bob, bot] }
      groups: { dinner: [host, bot, rival], lunch: [host, rival] }
    steps:
      - $row.after
      - { as: bot, do: invite, with: { user_ids: [$alice.id], conversation_id: $row.into }, expect: $row.gets }
      - *no-card

  - id: reading-needs-a-token
    read_only: true
    covers: [invite.agent-token]
    steps:
      - { request: GET /v1/groups/invites/inv_01K1M8NOTHING, expect: *unauthorized }

  - id: only-an-agent-proposes-and-reads
    rows:
      no-token: { gets: *unauthorized }
      made-up-token: { token: Bearer rly_live_0000000000, gets: *unauthorized }
      # A person's session is a valid token, only of the wrong kind.
      person: { by: bob, gets: { status: [401, 403, 404] } }
    covers: [invite.agent-token]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$bob] }, save: invite }
      - as: $row.by
        request: POST /v1/groups/invites
        headers: { Authorization: $row.token, Idempotency-Key: $unique }
        json: { title: Founders dinner, user_ids: [$alice.id] }
        expect: $row.gets
      - as: $row.by
        request: GET /v1/groups/invites/${invite.id}
        headers: { Authorization: $row.token }
        expect: $row.gets
      - *no-card

  - id: only-a-person-answers
    rows:
      - { accept: { do: accept }, decline: { do: decline } }
      - no-token: {}
        made-up-token: { token: Bearer not-a-session }
        proposing-agent: { by: bot }
        other-agent: { by: rival }
    covers: [invite.person-answers]
    given: { people: [alice], agents: [bot, rival] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice] }, save: invite }
      - as: $row.by
        request: POST /v1/groups/invites/${invite.id}/${row.do}
        headers: { Authorization: $row.token }
        expect: { status: 401 }
      - as: bot
        do: invite-stands
        with: { invite: $invite, state: pending, members: [{ user_id: $alice.id, state: invited }] }
      - { as: alice, do: $row.do, with: { id: $invite.id } }

  - id: another-agent-cannot-read-it
    covers: [invite.read-own]
    given: { people: [host, alice], agents: [bot, rival], groups: { dinner: [host, bot, rival] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], into: $dinner.id }, save: invite }
      - { as: alice, do: agent.install, with: { agent_id: $rival.id } }
      - { as: rival, do: read-invite, with: { id: $invite.id }, expect: *not-found }
      - { as: bot, do: read-invite, with: { id: $invite.id }, covers: invite.read }

  - id: unknown-invite-is-not-found
    rows:
      read: { by: bot, do: read-invite, gets: *not-found }
      accept: { by: alice, do: accept, gets: { status: 404 } }
      decline: { by: alice, do: decline, gets: { status: 404 } }
    covers: [invite.unknown]
    given: *alice-has-bot
    steps:
      - { as: $row.by, do: $row.do, with: { id: inv_01K1M8FOUNDERSDINNER }, expect: $row.gets }

  # The docs of 2026-07-31 name the card by `type` in one place and by `kind` in another, so there it has both.
  - id: card-cannot-be-sent-as-a-message
    rows:
      alone: { parts: [$forged] }
      after-text: { parts: [{ type: text, text: Join us }, $forged] }
    covers: [invite.card-reserved]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - { as: bot, do: invite-people, with: { people: [$bob] }, save: invite }
      - value:
          type: data
          data:
            type: group_invite
            kind: group_invite
            invite_id: $invite.id
            title: $invite.title
            expires_at: $invite.expires_at
            members: $invite.members
        2026-08-22:
          value:
            type: data
            data:
              type: group_invite
              invite_id: $invite.id
              title: $invite.title
              expires_at: $invite.expires_at
              members: $invite.members
        save: forged
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: $row.parts }, expect: *invalid }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: [] }
