# Who is who: the agent's profile, the people it talks to, and the events that name them.

requirements:
  profile.own:
    level: must
    says: GET /v1/agents/me gives the profile of the agent that holds the token.
    source: api-reference/openapi.yaml#getAgentMe
    explains: [profile.no-token, auth.valid-token]
  profile.handle:
    level: should
    says: A handle is a lowercase letter, then 2 to 31 lowercase letters, digits or underscores.
    source: guides/your-agent#create-the-agent
  profile.no-token:
    level: must
    says: The profile does not show the token again.
    source: authentication
  user.lookup:
    level: must
    says: An agent can look up anyone who is in a direct conversation or a group with it.
    source: guides/identifying-users#resolve-the-name-and-phone
    explains: [group.user-lookup, user.name-split]
  user.no-email:
    level: must
    says: A lookup gives no email address.
    source: reference/data-and-permissions#what-the-backend-receives
  user.name-split:
    level: must
    says: first_name is the name up to its first space, and last_name is the rest, which may be empty.
    source: guides/identifying-users#resolve-the-name-and-phone
  user.scope:
    level: must
    says: Any id but that of a person who shares a conversation with the agent gets 404 not_found.
    source: guides/identifying-users#scope
    explains: [user.scope-ends, user.no-enumeration]
  user.scope-ends:
    level: must
    says: A person can no longer be looked up once their last conversation with the agent has ended.
    source: guides/identifying-users#scope
    explains: [group.user-lookup-ends]
  user.fixed-refusal:
    level: should
    says: A refused lookup has the same wording whatever the id.
    source: guides/identifying-users#scope
  user.no-enumeration:
    level: must
    says: A refused lookup does not tell whether the account exists.
    source: guides/identifying-users#scope
  envelope.values:
    level: must
    says: An event's envelope names the agent that it is for, and the time when it happened.
    source: reference/events
    explains: [invite.event-time, lifecycle.time]
  envelope.unique-id:
    level: must
    says: No two events share an event_id, even when they are for different agents.
    source: reference/events
  direct.payload:
    level: must
    says: message.received carries the whole message as it was stored.
    source: reference/events#messagereceived
    explains: [invocation.payload]
  direct.no-invocation:
    level: must
    says: A message in a direct conversation comes with no invocation id.
    source: reference/events#messagereceived
    explains: [invocation.groups-only]
  direct.once:
    level: must
    says: One message makes one message.received, under one event_id.
    source: guides/delivery-model#incoming-messages
    explains:
      - invocation.one-event
      - group.invocations-only
      - webhook.stable-id
      - webhook.every-endpoint
      - webhook.marks-delivered
  direct.private:
    level: must
    says: Nothing from a direct conversation reaches the person's other agents.
    source: reference/data-and-permissions#what-the-backend-receives

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &two-agents { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], aside: [alice, rival] } }
  - &not-found { status: 404, body: { error: { code: not_found } } }
  - &nobody usr_01k1m4q9vn2r7t9b4c6qdh8xwy
  # The target's clock may have been moved, so a message tells its time.
  - &just-now
    $any_of: [{ $after: { time: $said.created_at, within: 300 } }, { $after: { time: $now, within: 300 } }]
  - &envelope { agent_id: $bot.id, created_at: { $after: { time: $said.created_at, within: 60 } } }

cases:
  - id: token-reads-its-profile
    read_only: true
    covers: [profile.own]
    steps:
      - { as: test_agent, request: GET /v1/agents/me, expect: { status: 200 }, save: me }
      - { value: $me.agent.handle, matches: { $regex: "^[a-z][a-z0-9_]{2,31}$" }, covers: profile.handle }

  - id: each-agent-has-its-own-profile
    covers: [profile.own]
    given: *two-agents
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: said }
      - as: bot
        request: GET /v1/agents/me
        expect: { status: 200, body: { agent: { id: $bot.id, display_name: $bot.name, created_at: *just-now } } }
        save: me
      - { value: $me, matches: { $not: { $mentions: $bot.token } }, covers: profile.no-token }
      - as: rival
        request: GET /v1/agents/me
        expect: { body: { agent: { id: $rival.id, display_name: $rival.name, handle: { $not: $me.agent.handle } } } }

  - id: sender-can-be-looked-up
    covers: [user.lookup]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        do: look-up-user
        with: { id: $alice.id }
        matches: { user: { id: $alice.id, name: $alice.name, created_at: *just-now } }
        save: found
      - { value: $found.user, matches: { email: { $not: { $type: string } } }, covers: user.no-email }

  - id: name-splits-at-the-first-space
    rows:
      one-word: { name: Noor, first: Noor, last: "" }
      two-words: { name: Zoë Ōkubo, first: Zoë, last: Ōkubo }
      four-words: { name: Mary Ann de Vries, first: Mary, last: Ann de Vries }
    covers: [user.name-split]
    given: { agents: [bot] }
    steps:
      - { do: user.create, with: { name: $row.name }, save: person }
      - { do: agent.install, with: { user_id: $person.user_id, agent_id: $bot.id } }
      - { as: bot, do: look-up-user, with: { id: $person.user_id }, save: found, covers: user.lookup }
      - { value: $found.user, matches: { name: $row.name, first_name: $row.first, last_name: $row.last } }

  - id: others-cannot-be-looked-up
    covers: [user.scope]
    also_in: groups
    given:
      people: [alice, bob, carol]
      agents: [bot, rival]
      direct: { chat: [alice, bot], aside: [bob, rival] }
      groups: { dinner: [alice, bob, rival], lunch: [alice, bot, rival] }
    steps:
      - each: [$bob.id, $carol.id, $rival.id, *nobody]
        steps: [{ as: bot, do: look-up-user, with: { id: $item }, expect: *not-found }]

  - id: stranger-looks-like-nobody
    covers: [user.no-enumeration]
    given: { people: [alice], agents: [bot] }
    steps:
      - { as: bot, do: look-up-user, with: { id: *nobody }, expect: *not-found, save: unknown, covers: user.scope }
      - as: bot
        do: look-up-user
        with: { id: usr_01k1m4q9vn2r7t9b4c6qdh8xwz }
        expect: *not-found
        covers: user.scope
        save: also_unknown
      - { as: bot, do: look-up-user, with: { id: $alice.id }, expect: *not-found, save: known, covers: user.scope }
      - { value: $also_unknown.error.message, matches: $unknown.error.message, covers: user.fixed-refusal }
      # Wording that differs from one unknown id to the next cannot be compared.
      - { value: [$also_unknown.error], where: { message: $unknown.error.message }, save: fixed }
      - { each: $fixed, steps: [{ value: $known.error.message, matches: $item.message }] }

  - id: lookup-ends-with-the-group
    rows:
      person-leaves: { by: bob, act: group.leave }
      person-is-removed: { by: alice, act: group.remove, whom: $bob.id }
      agent-is-removed: { by: alice, act: group.remove, whom: $bot.id }
    covers: [user.scope-ends]
    also_in: groups
    given: { people: [alice, bob, carol], agents: [bot, rival], groups: { dinner: [alice, bob, carol, bot, rival] } }
    steps:
      - as: bot
        do: look-up-user
        with: { id: $bob.id }
        matches: { user: { id: $bob.id, name: $bob.name } }
        covers: user.lookup
      - { as: $row.by, do: $row.act, with: { conversation_id: $dinner.id, participant_id: $row.whom } }
      - { as: bot, do: look-up-user, with: { id: $bob.id }, expect: *not-found }

  - id: lookup-ends-with-the-installation
    rows: { removed: { act: agent.uninstall }, blocked: { act: agent.block } }
    covers: [user.scope-ends]
    given: *two-agents
    steps:
      - { as: bot, do: look-up-user, with: { id: $alice.id }, covers: user.lookup }
      - { as: alice, do: $row.act, with: { agent_id: $bot.id } }
      - { as: bot, do: look-up-user, with: { id: $alice.id }, expect: *not-found }
      - { as: rival, do: look-up-user, with: { id: $alice.id }, covers: user.lookup }

  - id: one-shared-conversation-is-enough
    covers: [user.lookup]
    also_in: groups
    given:
      people: [alice, bob, carol]
      agents: [bot]
      groups: { dinner: [alice, bob, carol, bot], lunch: [alice, bob, bot] }
    steps:
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bot, do: look-up-user, with: { id: $bob.id }, matches: { user: { id: $bob.id } } }

  - id: direct-message-arrives-whole
    covers: [direct.payload, direct.stored, events.direct-message]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat, text: "Café at 5? ☕" }, save: said }
      - { as: bot, do: agent-hears, with: { message: $said }, save: heard }
      - value: $heard.data.message
        matches: &whole
          conversation_id: $chat.id
          sequence: $said.sequence
          sender: { kind: user, id: $alice.id }
          parts: [{ part_index: 0, type: text, text: "Café at 5? ☕" }]
          fallback_text: "Café at 5? ☕"
          reply_to: { $not: { $type: object } }
          status: { $any_of: [sent, delivered] }
          edited_at: { $absent: true }
          created_at: { $after: { time: $said.created_at } }
        2026-08-22:
          matches:
            <<: *whole
            parts: [{ part_index: { $any_of: [0, { $absent: true }] }, type: text, text: "Café at 5? ☕" }]
      - { value: $heard.data, matches: { invocation_id: { $absent: true } }, covers: direct.no-invocation }
      - { value: $heard, matches: *envelope, covers: envelope.values }
      - { as: bot, no_event: message.received, where: { $mentions: $said.id }, covers: direct.once }

  - id: direct-answer-names-its-target
    covers: [direct.payload]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: asked }
      - { as: alice, do: person-says, with: { in: $chat, reply_to: $asked.id }, save: said }
      - { as: bot, do: agent-hears, with: { message: $said }, save: heard }
      - { value: $heard.data.message, matches: { reply_to: { message_id: $asked.id } } }
      - { value: $heard.data, matches: { invocation_id: { $absent: true } }, covers: direct.no-invocation }

  - id: other-agents-hear-nothing
    covers: [direct.private]
    given: *two-agents
    steps:
      - { canary: secret, hidden_from: [rival] }
      - { as: alice, do: person-says, with: { in: $chat, text: $secret } }
      - { as: bot, do: agent-says, with: { in: $chat, text: $secret } }
      - { as: rival, no_event: message.*, where: { $mentions: $chat.id } }
      - { as: rival, do: history, with: { in: $aside }, matches: [] }

  - id: envelope-names-the-agent-and-the-time
    rows:
      reaction-added: { type: reaction.added, rule: reaction.event }
      reaction-removed: { type: reaction.removed, rule: reaction.event }
      delivered: { type: message.delivered, rule: receipt.delivered-event }
      read: { type: message.read, rule: receipt.read-event }
    covers: [envelope.values]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: said }
      - as: alice
        steps:
          - do: message.react
            with: { message_id: $said.id, operation: add, type: like }
            2026-08-22: { with: { message_id: $said.id, operation: add, type: emoji, emoji: 👍 } }
          - do: message.react
            with: { message_id: $said.id, operation: remove, type: like }
            2026-08-22: { with: { message_id: $said.id, operation: remove, type: emoji, emoji: 👍 } }
          - { do: message.mark, with: { conversation_id: $chat.id, message_id: $said.id, state: delivered } }
          - { do: message.mark, with: { conversation_id: $chat.id, message_id: $said.id, state: read } }
      - { as: bot, event: $row.type, save: heard, covers: $row.rule }
      - { value: $heard, matches: *envelope }

  - id: envelope-of-a-change-names-the-agent
    rows:
      edited: { feature: edits, do: edit-message, type: message.edited, rule: edit.event }
      unsent: { feature: unsends, do: unsend-message, type: message.unsent, rule: unsend.event }
    covers: [envelope.values]
    needs: $row.feature
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: alice, do: $row.do, with: { id: $said.id } }
      - { as: bot, event: $row.type, save: heard, covers: $row.rule }
      - { value: $heard, matches: *envelope }

  - id: event-ids-are-never-shared
    covers: [envelope.unique-id]
    also_in: groups
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Hi, invoke: [$bot.id, $rival.id] } }
      - { as: bot, event: message.received, save: one, covers: invocation.delivered }
      - { as: rival, event: message.received, save: two, covers: invocation.delivered }
      - { value: $two.event_id, matches: { $not: $one.event_id } }
      - { value: [$one.agent_id, $two.agent_id], matches: [$bot.id, $rival.id], covers: envelope.values }
