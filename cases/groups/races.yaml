# Races, each run several times in one world. A missing lock shows only when two requests meet inside the target,
# and one try often misses that.

requirements:
  invocation.overlapping-retry:
    level: must
    says: A JSON reply that overlaps its own retry is stored once, and each of the two gets that message or 409.
    source: guides/group-conversations#invocation-errors
    2026-08-22:
      says: A JSON reply that overlaps its own retry is stored once, and each of the two gets all its messages or 409.
      source: guides/group-conversations#reply-to-an-invocation
  invocation.race-key:
    level: must
    says: Of two different replies under one key at the same time, one is stored and the other gets 409.
    source: guides/sending-messages#idempotency
  group.race-sequence:
    level: must
    says: Messages sent to a group at the same time are all stored, each with a sequence of its own.
    source: guides/conversation-history
  group.race-additions:
    level: must
    says: Someone who is added twice at the same time is in the group once, and one removal takes them out.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }

actions:
  # As a group's creator, after a race for its 25th seat: at most one of `rivals` has it, and gives it up again.
  # The result is the ids of those who had it.
  free-the-last-seat:
    params: [in, rivals]
    steps:
      - { do: members, with: { in: $in }, matches: { $length: { $any_of: [24, 25] } }, save: seated }
      - { value: $seated, where: { $any_of: $rivals.*.id }, save: winners }
      - { each: $winners, steps: [{ do: group.remove, with: { conversation_id: $in.id, participant_id: $item } }] }
    result: $winners

define:
  - &dinner { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
  - &pair { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], other: [bob, bot] } }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }

cases:
  - id: additions-never-pass-25
    covers: [limit.race-last-seat]
    given:
      people: [alice]
      agents: [bot]
      groups: { dinner: [alice, guests, bot] }
      crowds: { guests: 22, rivals: 4 }
    steps:
      - repeat: 12
        covers: limit.race-last-seat
        steps:
          - race:
              - as: alice
                do: group.add
                with: { conversation_id: $dinner.id, participant_id: $rivals.0.id }
                refused: either
              - as: alice
                do: group.add
                with: { conversation_id: $dinner.id, participant_id: $rivals.1.id }
                refused: either
              - as: alice
                do: group.add
                with: { conversation_id: $dinner.id, participant_id: $rivals.2.id }
                refused: either
              - as: alice
                do: group.add
                with: { conversation_id: $dinner.id, participant_id: $rivals.3.id }
                refused: either
          - { as: alice, do: free-the-last-seat, with: { in: $dinner, rivals: $rivals } }

  # Each person has an invite of their own, so a lock on the invite does not put them in order.
  - id: accepts-never-pass-25
    covers: [limit.race-last-seat]
    rows:
      alone: {}
      with-an-addition:
        third:
          as: alice
          do: group.add
          with: { conversation_id: $dinner.id, participant_id: $bob.id }
          refused: either
    given:
      people: [alice, bob]
      agents: [bot]
      groups: { dinner: [alice, guests, bot] }
      crowds: { guests: 22, left: 6, right: 6 }
    steps:
      - each:
          - [$left.0, $right.0]
          - [$left.1, $right.1]
          - [$left.2, $right.2]
          - [$left.3, $right.3]
          - [$left.4, $right.4]
          - [$left.5, $right.5]
        steps:
          - { as: bot, do: invite-people, with: { people: [$item.0], into: $dinner.id }, save: one }
          - { as: bot, do: invite-people, with: { people: [$item.1], into: $dinner.id }, save: other }
          - race:
              - { as: $item.0, do: accept, with: { id: $one.id }, expect: { status: [200, 409] } }
              - { as: $item.1, do: accept, with: { id: $other.id }, expect: { status: [200, 409] } }
              - $row.third
            save: answers
          - as: alice
            do: free-the-last-seat
            with: { in: $dinner, rivals: [$item.0, $item.1, $bob] }
            covers: limit.race-last-seat
            save: winners
          - value: [{ id: $item.0.id, status: $answers.0.status }, { id: $item.1.id, status: $answers.1.status }]
            where: { status: 200 }
            save: accepted
          - { value: $winners, where: { $not: $bob.id }, matches: { $equals: $accepted.*.id } }

  - id: one-participant-is-added-once
    covers: [group.race-additions]
    rows: { person: { who: $bob.id }, agent: { who: $rival.id } }
    given:
      people: [alice, bob]
      agents: [bot, rival]
      groups: { dinner: [alice, bot] }
      direct: { chat: [alice, rival] }
    steps:
      - repeat: 4
        as: alice
        covers: group.race-additions
        steps:
          - race:
              - &again
                as: alice
                do: group.add
                with: { conversation_id: $dinner.id, participant_id: $row.who }
                refused: either
              - *again
              - *again
          - { do: members, with: { in: $dinner }, where: $row.who, matches: { $length: { $lte: 1 } }, save: added }
          - each: $added
            steps: [{ do: group.remove, with: { conversation_id: $dinner.id, participant_id: $item } }]
          - { do: members, with: { in: $dinner }, matches: { $unordered: [$alice.id, $bot.id] } }

  # Here and below, the rounds stay within an agent's 30 sends and a person's 15 in a window.
  - id: one-invocation-admits-one-reply
    covers: [invocation.overlap]
    rows:
      json: { one: send, other: send }
      streams: { one: stream, other: stream }
      json-and-streams: { one: send, other: stream }
    given: *dinner
    steps:
      - repeat: 5
        steps:
          - *ask
          - as: bot
            race:
              # Status 0: the target hung up on a reply that had lost, or the connection was cut by chance.
              - { do: $row.one, with: { to: $asked, text: "Round ${index}" }, expect: { status: [202, 4xx, 0] } }
              - { do: $row.other, with: { to: $asked, text: "Round ${index}" }, expect: { status: [202, 4xx, 0] } }
              - { do: $row.one, with: { to: $asked, text: "Round ${index}" }, expect: { status: [202, 4xx, 0] } }
              - { do: $row.other, with: { to: $asked, text: "Round ${index}" }, expect: { status: [202, 4xx, 0] } }
            save: responses
          - as: alice
            do: agent-replies
            with: { in: $dinner }
            where: { parts: [{ text: "Round ${index}" }] }
            matches: { $length: { $lte: 1 } }
            save: replies
          - { value: $responses, where: { status: 202 }, matches: { $length: { $lte: 1 } }, save: accepted }
          - each: $accepted
            steps:
              - value: $replies
                matches: [{ id: $item.body.message_id }]
                2026-08-22: { matches: [{ id: $item.body.messages.0.id }] }

  # A target that looks for the key first and takes its lock later finds the invocation spent, and answers 403.
  - id: overlapping-retry-gets-the-one-message
    covers: [invocation.overlapping-retry]
    given: *dinner
    steps:
      - repeat: 6
        steps:
          - *ask
          - as: bot
            race:
              - &retry
                do: send
                with: { to: $asked, text: "Round ${index}", key: "reply-${asked.event_id}" }
                expect: { status: [202, 409] }
              - *retry
              - *retry
              - *retry
            save: responses
          - as: alice
            do: agent-replies
            with: { in: $dinner }
            where: { parts: [{ text: "Round ${index}" }] }
            matches: { $length: 1 }
            save: replies
          - value: $responses
            where: { status: 202 }
            matches: { $length: { $gte: 1 }, $each: { body: { message_id: $replies.0.id } } }
            2026-08-22: { matches: { $length: { $gte: 1 }, $each: { body: { messages: [{ id: $replies.0.id }] } } } }

  # In two groups, so that a lock on the conversation does not put them in order.
  - id: one-key-admits-one-reply
    covers: [invocation.race-key]
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot], lunch: [alice, bot] } }
    steps:
      - repeat: 5
        steps:
          - *ask
          - { as: alice, do: invoke, with: { agent: $bot, in: $lunch }, save: also_asked }
          - { value: $unique, save: key }
          - as: bot
            race:
              - { do: send, with: { to: $asked, text: $key, key: $key }, expect: { status: [202, 409] } }
              - { do: send, with: { to: $also_asked, text: $key, key: $key }, expect: { status: [202, 409] } }
            save: responses
          - { as: alice, do: agent-replies, with: { in: $dinner }, where: { parts: [{ text: $key }] }, save: at_dinner }
          - { as: alice, do: agent-replies, with: { in: $lunch }, where: { parts: [{ text: $key }] }, save: at_lunch }
          - { value: { $concat: [$at_dinner, $at_lunch] }, matches: { $length: 1 }, save: replies }
          - value: $responses
            matches: { $unordered: [{ status: 202, body: { message_id: $replies.0.id } }, { status: 409 }] }
            2026-08-22:
              matches: { $unordered: [{ status: 202, body: { messages: [{ id: $replies.0.id }] } }, { status: 409 }] }

  - id: messages-get-their-own-sequences
    covers: [group.race-sequence]
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
    steps:
      - repeat: 4
        steps:
          - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
          - race:
              - { as: bot, do: send, with: { to: $both.0 } }
              - { as: rival, do: send, with: { to: $both.1 } }
              - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Soon } }
              - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: Later } }
      - { as: alice, do: transcript, with: { in: $dinner }, matches: { $length: 20 }, save: seen }
      - each: $seen
        steps: [{ value: $seen, where: { sequence: $item.sequence }, matches: [{ id: $item.id }] }]

  - id: first-accepts-make-one-group
    covers: [invite.race-accepts]
    given: { crowds: { guests: 3 }, agents: [bot] }
    steps:
      - { as: bot, do: invite-installs, with: { people: $guests } }
      - repeat: 5
        steps:
          - { as: bot, do: invite, with: { user_ids: $guests.*.id }, covers: invite.again-once-closed, save: made }
          - race:
              - { as: $guests.0, do: accept, with: { id: $made.invite.id } }
              - { as: $guests.1, do: accept, with: { id: $made.invite.id } }
              - { as: $guests.2, do: accept, with: { id: $made.invite.id } }
            save: answers
          - as: bot
            do: invite-stands
            with:
              invite: $made.invite
              state: completed
              members:
                - { user_id: $guests.0.id, state: accepted }
                - { user_id: $guests.1.id, state: accepted }
                - { user_id: $guests.2.id, state: accepted }
            covers: invite.race-accepts
            save: current
          - { value: $answers, matches: { $each: { body: { invite: { conversation_id: $current.conversation_id } } } } }
          - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: last-answers-all-count
    covers: [invite.race-last-answers]
    given: *pair
    steps:
      - repeat: 4
        steps:
          - as: bot
            do: invite
            with: { user_ids: [$alice.id, $bob.id] }
            covers: invite.again-once-closed
            save: made
          - race:
              - { as: alice, do: decline, with: { id: $made.invite.id } }
              - { as: bob, do: decline, with: { id: $made.invite.id } }
          - as: bot
            do: invite-stands
            with:
              invite: $made.invite
              state: expired
              members: [{ user_id: $alice.id, state: declined }, { user_id: $bob.id, state: declined }]
            save: current
          - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: repeated-answer-counts-once
    covers: [invite.race-repeat]
    rows: { accept: { do: accept, is: accepted, to: completed }, decline: { do: decline, is: declined, to: expired } }
    given: *pair
    steps:
      - repeat: 3
        steps:
          - as: bot
            do: invite
            with: { user_ids: [$alice.id, $bob.id] }
            covers: invite.again-once-closed
            save: made
          - race: [&same { as: alice, do: $row.do, with: { id: $made.invite.id } }, *same, *same]
          - { as: bob, do: decline, with: { id: $made.invite.id } }
          - as: bot
            do: invite-stands
            with:
              invite: $made.invite
              state: $row.to
              members: [{ user_id: $alice.id, state: $row.is }, { user_id: $bob.id, state: declined }]
            save: current
          - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: accept-or-decline-wins
    covers: [invite.race-change-of-mind]
    given: *pair
    steps:
      - repeat: 5
        steps:
          - { as: bot, do: invite, with: { user_ids: [$alice.id] }, covers: invite.again-once-closed, save: made }
          - race:
              - { as: alice, do: accept, with: { id: $made.invite.id }, expect: { status: [200, 409] } }
              - { as: alice, do: decline, with: { id: $made.invite.id }, expect: { status: [200, 409] } }
            matches: { $unordered: [{ status: 200 }, { status: 409 }] }
            save: answers
          - value:
              - { status: $answers.0.status, is: accepted, to: completed }
              - { status: $answers.1.status, is: declined, to: expired }
            where: { status: 200 }
            save: won
          - as: bot
            do: invite-stands
            with: { invite: $made.invite, state: $won.0.to, members: [{ user_id: $alice.id, state: $won.0.is }] }
            save: current
          - { as: bot, do: invite-reported, with: { invite: $current } }

  - id: one-proposal-makes-one-invite
    covers: [invite.race-proposals]
    rows:
      one-key: { key: "invite-${world}-${index}", made: { $gte: 1 } }
      own-keys: { made: 1 }
    given: *pair
    steps:
      - repeat: 5
        steps:
          - as: bot
            race:
              - &propose { do: invite, with: { user_ids: [$alice.id], key: $row.key }, expect: { status: [201, 409] } }
              - *propose
              - *propose
            where: { status: 201 }
            matches: { $length: $row.made }
            save: made
          - { value: $made, matches: { $each: { body: { invite: { id: $made.0.body.invite.id } } } } }
          - { as: alice, do: decline, with: { id: $made.0.body.invite.id }, covers: invite.pending-last-decline }
      - { as: alice, do: invite-cards, with: { in: $chat }, matches: { $length: 5 } }
