# What an agent in a group may see: what invoked it, what it wrote, and nothing else.

requirements:
  boundary.ambient:
    level: must
    says: Group talk that does not invoke an agent never reaches it.
    source: guides/group-conversations#the-invocation-boundary
    2026-08-22: { source: guides/group-conversations }
    explains:
      - group.invocations-only
      - boundary.references
      - boundary.lifecycle
      - boundary.other-agents
      - boundary.before-joining
      - boundary.no-system-messages
      - invite.group-boundary
      - conversation.no-ambient
      - group-scope.no-disclosure
      - group-scope.between-people
  boundary.other-agents:
    level: must
    says: An agent sees neither what invoked only another agent nor what that agent wrote.
    source: guides/group-conversations#the-invocation-boundary
    2026-08-22: { source: guides/conversation-history#in-a-group-history-is-your-invocations }
    explains:
      - group.invocations-only
      - boundary.history
      - invocation.by-reply
      - invocation.scope
      - reaction.visible-only
      - reaction.group-scope
      - edit.group-scope
  boundary.before-joining:
    level: must
    says: An agent sees no message from before it was added, system messages included.
    source: guides/group-conversations#the-invocation-boundary
    2026-08-22: { source: guides/group-conversations }
    explains: [boundary.history]
  boundary.history:
    level: must
    says: An agent's history of a group holds the messages there that invoked it and its own replies, newest first.
    source: reference/data-and-permissions#conversation-access
    2026-08-22: { source: guides/conversation-history#in-a-group-history-is-your-invocations }
    explains: [boundary.history-pages, history.replies]
  boundary.history-pages:
    level: must
    says: Paging through a group's history yields all that the agent may see and no more, whatever lies in between.
    source: guides/conversation-history#pagination
  boundary.no-system-messages:
    level: must
    says: An agent's history of a group holds no system messages.
    source: reference/events#conversationadded-conversationupdated-and-conversationremoved
    explains: [boundary.history]
  boundary.no-echo:
    level: must
    says: An agent's own reply never comes back to it as message.received.
    source: reference/events#messagereceived
    explains: [group.invocations-only]
  boundary.lifecycle:
    level: must
    says: A lifecycle event discloses nothing that the group has said, and opens none of it up.
    source: guides/group-conversations#membership-and-metadata-events
    2026-08-22: { source: reference/events#conversationadded-conversationupdated-and-conversationremoved }
  boundary.references:
    level: must
    says: A reply that points at an ambient message does not disclose it to an agent.
    source: reference/data-and-permissions#conversation-access
  boundary.members-only:
    level: must
    says: An agent that is not in a group, or no longer, can neither read its history nor write to it.
    source: guides/conversation-history#notes
    explains: [invocation.ends-on-removal, invocation.members-only, invocation.checked-at-commit]

define:
  - &dinner { people: [alice, bob], agents: [bot], groups: { dinner: [alice, bob, bot] } }
  - &two-agents { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &bot-outside { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, rival] } }
  - &bob-gossips { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: aside }
  - &ask { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
  - &answer { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
  # Too much in the history breaks the case's own rule, and too little breaks another.
  - &only-that-exchange
    steps:
      - as: bot
        do: history
        with: { in: $dinner }
        matches: { $each: { $any_of: [{ id: $reply.message_id }, { id: $asked.data.message.id }] } }
        save: seen
      - { value: $seen, matches: [{ id: $reply.message_id }, { id: $asked.data.message.id }], covers: boundary.history }
  - &nothing-else-arrives { as: bot, no_event: message.received, where: { $mentions: $dinner.id } }
  - &shut-out { status: [403, 404], body: { error: { code: { $any_of: [forbidden, not_found] } } } }

cases:
  - id: ambient-talk-is-not-delivered
    covers: [boundary.ambient]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - *bob-gossips
      - *nothing-else-arrives
      - { as: bot, do: history, with: { in: $dinner }, matches: [] }

  - id: invocation-opens-no-window
    covers: [boundary.ambient]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - *bob-gossips
      - *ask
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - { as: bot, do: history, with: { in: $dinner }, matches: [{ id: $asked.data.message.id }] }
      - *answer
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - *nothing-else-arrives
      - *only-that-exchange

  # One person and one agent look like a direct conversation, and are not one.
  - id: group-of-two-is-still-a-group
    covers: [boundary.ambient]
    rows:
      from-the-start: { members: [alice, bot] }
      after-a-departure:
        members: [alice, bob, bot]
        first: [{ as: bob, do: group.leave, with: { conversation_id: $dinner.id } }]
    given: { people: [alice, bob], agents: [bot], groups: { dinner: $row.members } }
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - $row.first
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - *nothing-else-arrives
      - { as: bot, do: history, with: { in: $dinner }, matches: [] }

  - id: answering-a-person-invokes-nobody
    covers: [boundary.ambient]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - *ask
      - *answer
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: $gossip, reply_to: $asked.data.message.id }
      # A reply to a reply to the agent is between two people again.
      - as: alice
        do: message.send
        with: { conversation_id: $dinner.id, text: Why, reply_to: $reply.message_id }
        save: why
      - as: bot
        event: message.received
        where: { data: { message: { id: $why.message_id } } }
        covers: invocation.by-reply
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip, reply_to: $why.message_id } }
      - *nothing-else-arrives
      - { as: bot, do: history, with: { in: $dinner }, matches: { $length: { $lte: 3 } } }

  - id: another-agents-exchange-stays-private
    covers: [boundary.other-agents]
    rows:
      - { json: { how: answer-invocation }, stream: { how: stream-to-invocation } }
      - { first-agent: { members: [alice, bot, rival] }, second-agent: { members: [alice, rival, bot] } }
    given: { people: [alice], agents: [bot, rival], groups: { dinner: $row.members } }
    steps:
      - { canary: secret, hidden_from: [bot] }
      - *ask
      - *answer
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner, text: $secret }, save: theirs }
      - { as: rival, do: $row.how, with: { to: $theirs, text: $secret } }
      - *nothing-else-arrives
      - *only-that-exchange

  - id: shared-invocation-does-not-share-replies
    covers: [boundary.other-agents]
    given: *two-agents
    steps:
      - { canary: secret, hidden_from: [bot] }
      - { as: alice, do: invoke-both, with: { first: $bot, second: $rival, in: $dinner }, save: both }
      - { value: $both.0, save: asked }
      - { as: rival, do: answer-invocation, with: { to: $both.1, text: $secret, reply_to: $asked.data.message.id } }
      - *answer
      - *nothing-else-arrives
      - *only-that-exchange

  - id: newcomer-cannot-read-the-past
    covers: [boundary.before-joining]
    given: *bot-outside
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - *bob-gossips
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner, text: $gossip }, save: theirs }
      - { as: rival, do: answer-invocation, with: { to: $theirs, text: $gossip } }
      # Renaming twice leaves the text in system messages only.
      - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: $gossip } }
      - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Supper } }
      - { as: alice, do: add-and-notify, with: { agent: $bot, in: $dinner }, save: added }
      - { as: bot, do: history, with: { in: $dinner }, matches: [] }
      - *ask
      - as: bot
        do: full-history
        with: { in: $dinner, limit: 1 }
        matches: { $each: { sequence: { $gte: $added.data.message.sequence } } }
      - *nothing-else-arrives

  - id: returning-agent-cannot-read-what-it-missed
    covers: [boundary.before-joining]
    given: *two-agents
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - *ask
      - *answer
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - *bob-gossips
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: $gossip, reply_to: $reply.message_id }
        refused: either
      - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      # What it saw in its earlier membership may be there or not.
      - as: bot
        do: history
        with: { in: $dinner }
        matches: { $each: { id: { $any_of: [$reply.message_id, $asked.data.message.id] } } }
      - *nothing-else-arrives

  - id: history-holds-invocations-and-replies
    covers: [boundary.history]
    given: *dinner
    steps:
      - *ask
      - *answer
      - { as: bob, do: invoke, with: { agent: $bot, in: $dinner, text: And where }, save: pending }
      - as: bot
        do: history
        with: { in: $dinner }
        matches:
          - &newest
            id: $pending.data.message.id
            conversation_id: $dinner.id
            sequence: $pending.data.message.sequence
            sender: { kind: user, id: $bob.id }
            parts: [{ part_index: 0, type: text, text: And where }]
            fallback_text: And where
            created_at: { $after: { time: $pending.data.message.created_at } }
          - &its-own
            id: $reply.message_id
            conversation_id: $dinner.id
            sequence: $reply.message.sequence
            sender: { kind: agent, id: $bot.id }
            parts: [{ part_index: 0, type: text, text: Thursday works }]
            fallback_text: Thursday works
            created_at: { $after: { time: $reply.message.created_at } }
          - { id: $asked.data.message.id, sender: { kind: user, id: $alice.id } }
        2026-08-22:
          matches:
            - <<: *newest
              parts: [{ part_index: { $any_of: [{ $absent: true }, 0] }, type: text, text: And where }]
            - <<: *its-own
              parts: [{ part_index: { $any_of: [{ $absent: true }, 0] }, type: text, text: Thursday works }]
            - { id: $asked.data.message.id, sender: { kind: user, id: $alice.id } }

  - id: history-keeps-conversations-apart
    covers: [boundary.history]
    given:
      people: [alice]
      agents: [bot]
      direct: { chat: [alice, bot] }
      groups: { dinner: [alice, bot], lunch: [alice, bot] }
    steps:
      - *ask
      - { as: alice, do: invoke, with: { agent: $bot, in: $lunch }, save: other }
      - { as: alice, do: message.send, with: { conversation_id: $chat.id, text: Hello }, save: direct }
      - *answer
      - *only-that-exchange
      - { as: bot, do: history, with: { in: $lunch }, matches: [{ id: $other.data.message.id }] }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ id: $direct.message_id }] }

  - id: every-page-keeps-the-boundary
    covers: [boundary.history-pages]
    rows: { one-a-page: { limit: 1 }, two-a-page: { limit: 2 }, largest-page: { limit: 100 } }
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot], covers: boundary.ambient }
      - &chatter
        repeat: 3
        steps: [{ as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip }, save: aside }]
      - *ask
      - *chatter
      - *answer
      - *chatter
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: again }
      - *chatter
      - as: bot
        do: history
        with: { in: $dinner, limit: $row.limit }
        matches: [{ id: $again.data.message.id }, { id: $reply.message_id }, { id: $asked.data.message.id }]

  # More than the largest page, so a server that cuts the page before it filters comes back empty.
  - id: long-ambient-run-hides-no-invocation
    covers: [boundary.history-pages]
    given: { people: [alice], crowds: { guests: 8 }, agents: [bot], groups: { dinner: [alice, guests, bot] } }
    steps:
      - { canary: gossip, hidden_from: [bot], covers: boundary.ambient }
      - *ask
      - *answer
      - each: $guests
        steps:
          - as: $item
            repeat: 13
            steps: [{ do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }]
      - as: bot
        do: history
        with: { in: $dinner }
        matches: [{ id: $reply.message_id }, { id: $asked.data.message.id }]

  - id: history-has-no-system-messages
    covers: [boundary.no-system-messages]
    given: *bot-outside
    steps:
      - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
      - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Supper } }
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bot, do: full-history, with: { in: $dinner }, where: { sender: { kind: system } }, matches: [] }

  - id: own-reply-is-not-echoed
    covers: [boundary.no-echo]
    rows: { json: { how: answer-invocation }, stream: { how: stream-to-invocation } }
    given: *dinner
    steps:
      - *ask
      - { as: bot, do: $row.how, with: { to: $asked }, save: reply }
      - { as: bot, no_event: message.received, where: { data: { message: { id: $reply.message_id } } } }

  - id: lifecycle-events-carry-no-talk
    covers: [boundary.lifecycle]
    given: *bot-outside
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - *bob-gossips
      - { as: alice, do: add-and-notify, with: { agent: $bot, in: $dinner } }
      - *bob-gossips
      - { as: alice, do: rename-and-notify, with: { agent: $bot, in: $dinner, title: Supper } }
      - { as: bot, do: history, with: { in: $dinner }, matches: [] }
      - *bob-gossips
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - { as: alice, do: remove-and-notify, with: { agent: $bot, in: $dinner } }
      - *nothing-else-arrives

  - id: invocation-does-not-disclose-what-it-answers
    covers: [boundary.references]
    given: *dinner
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - *bob-gossips
      - as: alice
        do: message.send
        with: { conversation_id: $dinner.id, text: Is that so, invoke: [$bot.id], reply_to: $aside.message_id }
        save: sent
      - as: bot
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        save: asked
        covers: invocation.delivered
      - *answer
      - *only-that-exchange

  - id: outsider-is-shut-out
    covers: [boundary.members-only]
    given:
      people: [alice, bob]
      agents: [bot, rival]
      groups: { dinner: [alice, bob, rival] }
      direct: { chat: [alice, bot] }
    steps:
      - { as: bot, request: "GET /v1/conversations/${dinner.id}/messages", expect: *shut-out }
      - { as: bot, do: send, with: { conversation_id: $dinner.id }, expect: *shut-out }
      - { as: bot, do: stream, with: { conversation_id: $dinner.id }, expect: *shut-out }
      - { as: alice, do: agent-replies, with: { in: $dinner }, matches: [] }

  - id: removed-agent-loses-its-history
    covers: [boundary.members-only]
    given: *two-agents
    steps:
      - *ask
      - *answer
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bot, request: "GET /v1/conversations/${dinner.id}/messages", expect: *shut-out }
      - { as: rival, request: "GET /v1/conversations/${dinner.id}/messages", expect: { status: 200 } }

  # Each of these reaches the agent as an event with a system message, or may.
  - id: no-change-of-members-shows-in-history
    covers: [boundary.no-system-messages]
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bot] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner } }
      - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bob.id } }
      - { as: alice, do: add-agent, with: { agent: $rival, in: $dinner } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bob.id } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
      - each: [$bot, $rival]
        steps:
          - { as: $item, do: full-history, with: { in: $dinner }, where: { sender: { kind: system } }, matches: [] }
