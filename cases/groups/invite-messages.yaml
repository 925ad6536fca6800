# What a proposal puts into a target's direct conversation: its reason, then its card.

requirements:
  invite.reason-first:
    since: 2026-08-22
    level: must
    says: Each target gets an invite's reason once, as text before the card. With no reason, they get only the card.
    source: api-reference/openapi.yaml#createGroupInvite
    explains: [invite.two-messages]
  # The docs' stored example still has both in one message.
  invite.two-messages:
    since: 2026-08-22
    level: should
    says: An invite's reason and its card are a message each.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.card-marker:
    since: 2026-08-22
    level: must
    says: A consent card is marked by a data.type of group_invite.
    source: api-reference/openapi.yaml#GroupInviteComponentData

actions:
  # As a person: the messages that hold this text, newest first.
  messages-with-reason:
    since: 2026-08-22
    params: [in, reason]
    steps:
      - { do: message.list, with: { conversation_id: $in.id }, save: seen }
      - { value: $seen.messages, where: { parts: { $contains: { type: text, text: { $mentions: $reason } } } } }

define:
  - &world
    people: [host, alice, bob]
    agents: [bot, rival]
    direct: { chat: [alice, bot], bobs: [bob, bot], elsewhere: [alice, rival] }
    groups: { dinner: [host, bot, rival] }
  # A new conversation may hold a notice or a greeting, so only what follows a person's message is judged.
  - &targets-say-hello
    each: [{ person: $alice, chat: $chat }, { person: $bob, chat: $bobs }]
    steps:
      - { as: $item.person, do: message.send, with: { conversation_id: $item.chat.id, text: Hello }, save: sent }
      - { as: $item.person, do: transcript, with: { in: $item.chat }, where: { id: $sent.message_id }, save: hello }
      - { value: { person: $item.person, chat: $item.chat, after: $hello.0.sequence } }
    save: targets

cases:
  - id: reason-comes-before-the-card
    since: 2026-08-22
    covers: [invite.reason-first]
    rows: { new-group: {}, existing-group: { into: $dinner.id } }
    given: *world
    steps:
      - *targets-say-hello
      - as: bot
        do: invite
        with:
          user_ids: [$alice.id, $bob.id]
          reason: You both asked
          key: "invite-${world}"
          conversation_id: $row.into
        covers: invite.create
        save: made
      - each: $targets
        steps:
          - { as: $item.person, do: message.list, with: { conversation_id: $item.chat.id }, save: seen }
          - { value: $seen.messages, where: { sequence: { $gt: $item.after } }, save: new }
          - value: $new
            matches:
              $any_of:
                # Two messages, newest first, or both parts in one.
                - - { parts: [{ type: data, data: { invite_id: $made.invite.id } }] }
                  - { parts: [{ type: text, text: { $mentions: You both asked } }] }
                - - parts:
                      - { type: text, text: { $mentions: You both asked } }
                      - { type: data, data: { invite_id: $made.invite.id } }
          - value: $new
            matches:
              $each: { conversation_id: $item.chat.id, sender: { $any_of: [{ id: $bot.id }, { kind: system }] } }
          - { value: $new.0.parts.-1.data, matches: { type: group_invite }, covers: invite.card-marker }
          - value: $new
            matches:
              - { parts: [{ type: data, data: { invite_id: $made.invite.id } }] }
              - { parts: [{ type: text, text: { $mentions: You both asked } }] }
            covers: invite.two-messages
          - as: bot
            do: full-history
            with: { in: $item.chat }
            where: { sender: { id: $bot.id }, sequence: { $gt: $item.after } }
            save: read
          - { value: $new, where: { sender: { id: $bot.id } }, save: its }
          - { value: $read.*.id, matches: { $equals: $its.*.id } }
      - as: bot
        no_event: message.received
        where: { $mentions: You both asked }
        covers: boundary.no-echo

  - id: card-comes-alone-with-no-reason
    since: 2026-08-22
    covers: [invite.reason-first]
    given: *world
    steps:
      - *targets-say-hello
      - { as: bot, do: invite, with: { user_ids: [$alice.id, $bob.id] }, covers: invite.create, save: made }
      - each: $targets
        steps:
          - { as: $item.person, do: message.list, with: { conversation_id: $item.chat.id }, save: seen }
          - { value: $seen.messages, where: { sequence: { $gt: $item.after } }, save: new }
          - { value: $new, matches: [{ parts: { $contains: { type: data, data: { invite_id: $made.invite.id } } } }] }
          - value: $new
            matches: [{ parts: [{ type: data, data: { invite_id: $made.invite.id } }] }]
            covers: invite.two-messages
          - value: $new.0.parts
            matches: { $contains: { data: { type: group_invite } } }
            covers: invite.card-marker

  - id: reason-reaches-nobody-else
    since: 2026-08-22
    covers: [invite.card-private]
    given: *world
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id], reason: You both asked, key: "invite-${world}", conversation_id: $dinner.id }
        covers: invite.create
        save: made
      - each: [{ person: $bob, in: $bobs }, { person: $alice, in: $elsewhere }, { person: $host, in: $dinner }]
        steps:
          - { as: $item.person, do: messages-with-reason, with: { in: $item.in, reason: You both asked }, matches: [] }

  - id: reason-is-not-sent-again
    since: 2026-08-22
    rows:
      replay: { key: "invite-${world}", status: 201, rule: invite.replay }
      duplicate: { key: $unique, status: 409, rule: invite.refusal-sends-nothing }
    covers: [$row.rule]
    given: *world
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], reason: You both asked, key: "invite-${world}" }
        covers: invite.create
        save: made
      - as: alice
        do: messages-with-reason
        with: { in: $chat, reason: You both asked }
        matches: { $length: 1 }
        covers: invite.reason-first
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], reason: You both asked, key: $row.key }
        expect: { status: $row.status }
      - { as: alice, do: messages-with-reason, with: { in: $chat, reason: You both asked }, matches: { $length: 1 } }

  - id: refused-proposal-sends-no-reason
    since: 2026-08-22
    covers: [invite.refusal-sends-nothing]
    given: *world
    steps:
      - { as: bob, do: agent.uninstall, with: { agent_id: $bot.id } }
      - as: bot
        do: invite
        with: { user_ids: [$alice.id, $bob.id], reason: You both asked, key: "invite-${world}" }
        expect: { status: 403 }
        covers: invite.target-installed
      - { as: alice, do: messages-with-reason, with: { in: $chat, reason: You both asked }, matches: [] }

  - id: racing-proposals-send-one-reason
    since: 2026-08-22
    covers: [invite.race-proposals]
    rows: { one-key: { key: "invite-${world}" }, own-keys: { key: $unique } }
    given: *world
    steps:
      - as: bot
        race:
          - &racer
            do: invite
            with: { user_ids: [$alice.id, $bob.id], reason: You both asked, key: $row.key }
            expect: { status: [201, 409] }
          - *racer
          - *racer
      - { as: alice, do: messages-with-reason, with: { in: $chat, reason: You both asked }, matches: { $length: 1 } }
