# Both sides of each limit on a group. The stream claim is in streams.yaml.

requirements:
  limit.participants:
    level: must
    says: A group holds up to 25 participants, people and agents together.
    source: guides/group-conversations#limits
    explains: [limit.race-last-seat, limit.active-participants, invite.cap-at-accept, invite.cap-at-creation]
  limit.race-last-seat:
    level: must
    says: Additions and accepts that race for the last seat never take a group past 25.
    source: guides/group-conversations#limits
  limit.active-participants:
    level: must
    says: Whoever has left a group or was removed does not count towards its 25 participants.
    source: guides/group-conversations#limits
  limit.historical-participants:
    level: must
    says: A group admits 100 participants over its life.
    source: guides/group-conversations#limits
  limit.title:
    level: must
    says: A group's title has 1 to 100 characters, at creation and at every rename.
    source: guides/group-conversations#limits
  limit.first-agent:
    level: must
    says: A group cannot be created without an agent.
    source: guides/group-conversations#limits
  limit.last-agent:
    level: should
    says: A group's last agent cannot be removed.
    source: guides/group-conversations#limits

define:
  - &dinner { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
  - &installed { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot] } }
  - &good-titles
    one-character: { title: x }
    100-characters: { title: { $repeat: [x, 100] } }
    100-characters-in-300-bytes: { title: { $repeat: [語, 100] } }
  - &bad-titles
    empty: { title: "" }
    101-characters: { title: { $repeat: [x, 101] } }

cases:
  - id: group-is-created-with-up-to-25
    covers: [limit.participants]
    given:
      people: [alice]
      crowds: { guests: 24 }
      agents: [bot, rival]
      direct: { chat: [alice, bot], other: [alice, rival] }
    steps:
      - as: alice
        covers: limit.participants
        steps:
          - { do: group.create, with: { title: Feast, user_ids: $guests.*.id, agent_ids: [$bot.id] }, refused: true }
          - { value: $guests.0..23, save: fewer }
          - do: group.create
            with: { title: Feast, user_ids: $fewer.*.id, agent_ids: [$bot.id, $rival.id] }
            refused: true
          - { as: bot, no_event: conversation.* }
          - { do: group.create, with: { title: Feast, user_ids: $fewer.*.id, agent_ids: [$bot.id] }, save: made }
          - { do: members, with: { in: { id: $made.conversation_id } }, matches: { $length: 25 } }

  - id: group-grows-to-25
    covers: [limit.participants]
    rows:
      person-last: { last: $bob.id }
      agent-last: { last: $host.id }
    given:
      people: [alice, bob, carol]
      crowds: { guests: 22 }
      agents: [bot, host, rival]
      direct: { chat: [alice, host], other: [alice, rival] }
      groups: { dinner: [alice, guests, bot] }
    steps:
      - as: alice
        covers: limit.participants
        steps:
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $row.last } }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id }, refused: true }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $rival.id }, refused: true }
          - { do: members, with: { in: $dinner }, matches: { $length: 25 } }
      - { as: rival, no_event: conversation.* }

  - id: race-for-the-25th-seat
    covers: [limit.race-last-seat]
    rows:
      additions:
        carol:
          - as: alice
            do: group.add
            with: { conversation_id: $dinner.id, participant_id: $carol.id }
            refused: either
      addition-and-accept:
        first: [{ as: bot, do: invite-people, with: { people: [$carol], into: $dinner.id }, save: invite }]
        carol: [{ as: carol, do: accept, with: { id: $invite.id }, expect: { status: [200, 409] } }]
    given:
      people: [alice, bob, carol]
      crowds: { guests: 22 }
      agents: [bot, rival]
      direct: { chat: [alice, rival] }
      groups: { dinner: [alice, guests, bot] }
    steps:
      - $row.first
      - covers: limit.race-last-seat
        race:
          - $row.carol
          - as: alice
            do: group.add
            with: { conversation_id: $dinner.id, participant_id: $bob.id }
            refused: either
          - as: alice
            do: group.add
            with: { conversation_id: $dinner.id, participant_id: $rival.id }
            refused: either
      - { as: alice, do: members, with: { in: $dinner }, matches: { $length: { $any_of: [24, 25] } }, save: seated }
      - { value: [$seated], where: { $not: { $contains: $rival.id } }, save: if_it_lost }
      - { each: $if_it_lost, steps: [{ as: rival, no_event: conversation.* }] }

  - id: departure-frees-one-seat
    covers: [limit.active-participants]
    given:
      people: [alice, bob, carol]
      crowds: { guests: 20, newcomers: 3 }
      agents: [bot, rival]
      groups: { dinner: [alice, bob, carol, guests, bot, rival] }
    steps:
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $carol.id } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $rival.id } }
      - as: alice
        each: $newcomers
        steps: [{ do: group.add, with: { conversation_id: $dinner.id, participant_id: $item.id } }]
        covers: limit.active-participants
      # Coming back takes a seat like any other addition.
      - as: alice
        each: [$bob, $rival]
        steps: [{ do: group.add, with: { conversation_id: $dinner.id, participant_id: $item.id }, refused: true }]
        covers: limit.participants
      - { as: alice, do: members, with: { in: $dinner }, matches: { $length: 25 } }

  - id: hundred-participants-pass-through
    covers: [limit.historical-participants]
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] }, crowds: { visitors: 98 } }
    steps:
      - each: $visitors
        steps:
          - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $item.id } }
          - { as: $item, do: group.leave, with: { conversation_id: $dinner.id } }
        covers: limit.historical-participants
      - { as: alice, do: members, with: { in: $dinner }, matches: { $unordered: [$alice.id, $bot.id] } }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner } }

  - id: title-is-kept-at-creation
    covers: [limit.title]
    rows: *good-titles
    given: *installed
    steps:
      - as: alice
        do: group.create
        with: { title: $row.title, user_ids: [$bob.id], agent_ids: [$bot.id] }
        save: made
        covers: limit.title
      # A rename is the one place where an agent is told the title that was stored.
      - as: alice
        do: rename-and-notify
        with: { agent: $bot, in: { id: $made.conversation_id }, title: Supper }
        save: renamed
      - { value: $renamed.data.system_mutation.changes, matches: { title: { old: $row.title } } }

  - id: title-is-refused-at-creation
    covers: [limit.title]
    rows: *bad-titles
    given: *installed
    steps:
      - as: alice
        do: group.create
        with: { title: $row.title, user_ids: [$bob.id], agent_ids: [$bot.id] }
        refused: true
        covers: limit.title
      - { as: bot, no_event: conversation.* }

  - id: title-is-kept-at-a-rename
    covers: [limit.title]
    rows: *good-titles
    given: *dinner
    steps:
      - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: $row.title }, covers: limit.title }
      - as: bot
        event: conversation.updated
        where: { data: { conversation_id: $dinner.id, system_mutation: { mutation: metadata.updated } } }
        save: renamed
        covers: lifecycle.updated
      - { value: $renamed.data.system_mutation.changes, matches: { title: { new: $row.title } } }

  - id: title-is-refused-at-a-rename
    covers: [limit.title]
    rows: *bad-titles
    given: *dinner
    steps:
      - as: alice
        do: group.update
        with: { conversation_id: $dinner.id, title: $row.title }
        refused: true
        covers: limit.title
      - { as: alice, do: rename-and-notify, with: { agent: $bot, in: $dinner, title: Supper }, save: renamed }
      - { value: $renamed.data.system_mutation.changes, matches: { title: { old: $dinner.title, new: Supper } } }

  - id: group-needs-an-agent
    covers: [limit.first-agent]
    given: { people: [alice, bob, carol], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - as: alice
        do: group.create
        with: { title: Feast, user_ids: [$bob.id, $carol.id], agent_ids: [] }
        refused: true
        covers: limit.first-agent
      - { as: alice, do: group.create, with: { title: Feast, user_ids: [$bob.id, $carol.id], agent_ids: [$bot.id] } }

  - id: last-agent-stays
    covers: [limit.last-agent]
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
    steps:
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $rival.id } }
      - as: alice
        covers: limit.last-agent
        steps:
          - { do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id }, refused: true }
          - { do: members, with: { in: $dinner }, matches: { $contains: $bot.id } }
