requirements:
  conversation.list-served:
    level: should
    says: GET /v1/conversations is served.
    source: api-reference/openapi.yaml#listConversations
    2026-08-22:
      level: must
      source: roadmap#available-in-developer-preview
      explains:
        - conversation.direct
        - conversation.group
        - conversation.empty
        - conversation.list-scope
        - conversation.order
        - conversation.paging
        - conversation.limit
        - conversation.valid-query
  conversation.read-served:
    level: should
    says: GET /v1/conversations/{id} is served.
    source: api-reference/openapi.yaml#getConversation
    2026-08-22:
      level: must
      source: roadmap#available-in-developer-preview
      explains: [conversation.direct, conversation.group, conversation.empty, conversation.not-found]
  conversation.direct:
    level: must
    says: A direct conversation shows its person, two participants, when it began, and its latest sequence and time.
    source: api-reference/openapi.yaml#getConversation
  conversation.group:
    level: must
    says: A group shows its current title and number of participants, and no counterpart.
    source: api-reference/openapi.yaml#getConversation
  conversation.starts-empty:
    level: should
    says: The direct conversation of an agent with no opening message starts empty.
    source: guides/conversation-lifecycle#how-a-conversation-begins
  conversation.empty:
    level: must
    says: A conversation with no messages has last_sequence 0 and no last_message_at, and is listed last.
    source: api-reference/openapi.yaml#listConversations
  conversation.no-ambient:
    level: must
    says: Listing or reading a group shows nothing of what was said there without invoking the agent.
    source: reference/data-and-permissions#conversation-access
  conversation.not-found:
    level: must
    says: Reading a conversation that is unknown, or that the agent is not in now, gets 404 not_found.
    source: api-reference/openapi.yaml#getConversation
  conversation.list-scope:
    level: must
    says: The list holds exactly the conversations that the agent is in now.
    source: api-reference/openapi.yaml#listConversations
  conversation.order:
    level: must
    says: The list is ordered by latest message, newest first.
    source: api-reference/openapi.yaml#listConversations
  conversation.paging:
    level: must
    says: Following next_cursor yields each conversation once, and the last page has no cursor.
    source: api-reference/openapi.yaml#listConversations
    explains: [conversation.order, conversation.limit, conversation.list-scope]
  conversation.limit:
    level: must
    says: A page holds no more conversations than its limit, which is 50 by default.
    source: api-reference/openapi.yaml#listConversations
  conversation.valid-query:
    level: must
    says: A cursor that the target did not give, or a limit outside 1 to 100, gets 422 invalid_request.
    source: api-reference/openapi.yaml#listConversations

features:
  conversation-list:
    until: 2026-07-31
    covers: conversation.list-served
    read_only: true
    probe:
      - { as: test_agent, request: GET /v1/conversations }

  # It also counts as served if it lets only an outsider through.
  conversation-lookup:
    until: 2026-07-31
    covers: conversation.read-served
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot] } }
    probe:
      - { as: bot, request: "GET /v1/conversations/${chat.id}" }
      - { as: rival, request: "GET /v1/conversations/${chat.id}" }

actions:
  # As an agent: one conversation, as its list has it.
  conversation-as-listed:
    params: [in]
    steps:
      - { do: all-conversations, where: { id: $in.id }, matches: { $length: 1 }, save: found }
    result: $found.0

  # As an agent: one conversation, read by its id.
  conversation-as-read:
    params: [in]
    steps:
      - { request: "GET /v1/conversations/${in.id}", expect: { status: 200 }, save: found }
    result: $found.conversation

define:
  - &routes
    listed: { feature: conversation-list, helper: agent-profile, get: conversation-as-listed }
    read: { feature: conversation-lookup, get: conversation-as-read }
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group
    people: [alice, bob, carol]
    agents: [bot, rival]
    direct: { chat: [alice, bot] }
    groups: { dinner: [alice, bob, carol, bot, rival] }
  - &others
    people: [alice, bob]
    agents: [bot, rival]
    direct: { chat: [alice, bot], aside: [alice, rival] }
    groups: { dinner: [alice, bob, bot, rival], lunch: [alice, bob, rival] }
  - &three { people: [alice, bob, carol], agents: [bot], direct: { a: [alice, bot], b: [bob, bot], c: [carol, bot] } }

cases:
  - id: list-is-served
    since: 2026-08-22
    read_only: true
    covers: [conversation.list-served]
    also_in: groups
    steps:
      - { as: test_agent, request: GET /v1/conversations, expect: { status: 200 } }

  - id: lookup-is-served
    since: 2026-08-22
    covers: [conversation.read-served]
    also_in: groups
    given: *world
    steps:
      - { as: bot, do: conversation-as-read, with: { in: $chat } }

  - id: direct-conversation-is-described
    rows: *routes
    covers: [conversation.direct]
    needs: $row.feature
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat } }
      - { as: bot, do: agent-says, with: { in: $chat }, save: last }
      - as: bot
        do: $row.get
        with: { in: $chat }
        matches:
          id: $chat.id
          kind: direct
          counterpart_user: { id: $alice.id, display_name: $alice.name }
          participant_count: 2
          last_sequence: $last.sequence
          last_message_at: { $after: { time: $last.created_at, within: 2 } }
          created_at: { $after: { time: $last.created_at, within: 300 } }

  - id: split-send-counts-to-its-last-message
    since: 2026-08-22
    rows: *routes
    covers: [conversation.direct]
    given: *world
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: text, text: Noon }, { type: text, text: Or dusk }] }
        save: sent
        covers: direct.stored
      - { as: bot, do: $row.get, with: { in: $chat }, matches: { last_sequence: $sent.messages.-1.sequence } }

  - id: tombstone-keeps-the-last-sequence
    rows: *routes
    covers: [conversation.direct]
    needs: [$row.feature, unsends]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: regret }
      - { as: bot, do: agent-says, with: { in: $chat }, save: last }
      - { as: bot, do: unsend-message, with: { id: $regret.id } }
      - { as: bot, do: $row.get, with: { in: $chat }, matches: { last_sequence: $last.sequence } }

  # Whether last_sequence and last_message_at count messages that are hidden from the agent is open.
  - id: group-is-described
    rows: *routes
    covers: [conversation.group]
    also_in: groups
    needs: [$row.feature, $row.helper]
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - as: bot
        do: $row.get
        with: { in: $dinner }
        matches:
          id: $dinner.id
          kind: group
          title: $dinner.title
          counterpart_user: null
          participant_count: 5
          last_sequence: $asked.data.message.sequence
          last_message_at: { $after: { time: $asked.data.message.created_at, within: 2 } }
          created_at: { $after: { time: $asked.data.message.created_at, within: 300 } }
      - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Supper } }
      - { as: carol, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bot, do: $row.get, with: { in: $dinner }, matches: { title: Supper, participant_count: 4 } }

  - id: ambient-talk-is-not-previewed
    rows: *routes
    covers: [conversation.no-ambient]
    also_in: groups
    needs: [$row.feature, $row.helper]
    given: *group
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - { as: bob, do: message.send, with: { conversation_id: $dinner.id, text: $gossip } }
      - { as: bot, do: $row.get, with: { in: $dinner }, save: seen, covers: conversation.group }
      - { value: $seen, matches: { $not: { $mentions: $gossip } } }

  - id: empty-conversation-has-no-last-message
    rows: *routes
    covers: [conversation.empty]
    needs: $row.feature
    given: *world
    steps:
      - { as: alice, do: message.list, with: { conversation_id: $chat.id }, save: seen }
      - { value: $seen.messages, matches: [], covers: conversation.starts-empty }
      - as: bot
        do: $row.get
        with: { in: $chat }
        matches:
          id: $chat.id
          kind: direct
          counterpart_user: { id: $alice.id, display_name: $alice.name }
          participant_count: 2
        covers: conversation.direct
        save: shown
      # Unless the target opens it with a notice.
      - { value: [$seen], where: { messages: [] }, save: empty }
      - { each: $empty, steps: [{ value: $shown, matches: { last_sequence: 0, last_message_at: null } }] }

  - id: other-conversations-are-not-found
    covers: [conversation.not-found]
    also_in: groups
    needs: conversation-lookup
    given: *others
    steps:
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - each: [$aside.id, $lunch.id, $dinner.id, cnv_01k1m4q9vn2r7t9b4c6qdh8xwy]
        steps:
          - as: bot
            request: GET /v1/conversations/${item}
            expect: { status: 404, body: { error: { code: not_found } } }

  - id: list-follows-membership
    covers: [conversation.list-scope]
    also_in: groups
    needs: [conversation-list, agent-profile]
    given: *others
    steps:
      - { as: bot, do: all-conversations, matches: { $unordered: [{ id: $chat.id }, { id: $dinner.id }] } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: bot, do: all-conversations, matches: [{ id: $chat.id }] }
      - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
      - { as: bot, do: all-conversations, matches: { $unordered: [{ id: $chat.id }, { id: $dinner.id }] } }

  # The clock moves so that no two messages have the same time.
  - id: latest-message-comes-first
    covers: [conversation.order]
    needs: conversation-list
    given: *three
    steps:
      - { as: bob, do: person-says, with: { in: $b } }
      - { do: clock.advance, with: { seconds: 2 } }
      - { as: carol, do: person-says, with: { in: $c } }
      - { do: clock.advance, with: { seconds: 2 } }
      - { as: alice, do: person-says, with: { in: $a } }
      - { as: bot, do: all-conversations, matches: [{ id: $a.id }, { id: $c.id }, { id: $b.id }] }
      - { do: clock.advance, with: { seconds: 2 } }
      - { as: bot, do: agent-says, with: { in: $b }, save: last }
      - as: bot
        do: all-conversations
        with: { limit: 1 }
        matches:
          - { id: $b.id, last_message_at: { $after: { time: $last.created_at, within: 2 } } }
          - { id: $a.id }
          - { id: $c.id }

  - id: empty-conversation-comes-last
    covers: [conversation.empty]
    needs: conversation-list
    given: { people: [alice, bob], agents: [bot], direct: { busy: [bob, bot] } }
    steps:
      - { as: bob, do: person-says, with: { in: $busy } }
      - { as: alice, do: agent.install, with: { agent_id: $bot.id }, save: quiet }
      - { as: alice, do: message.list, with: { conversation_id: $quiet.conversation_id }, save: seen }
      - { value: $seen.messages, matches: [], covers: conversation.starts-empty }
      - { as: bot, do: all-conversations, save: listed }
      # Unless the target opens it with a notice.
      - { value: [$seen], where: { messages: [] }, save: empty }
      - { each: $empty, steps: [{ value: $listed, matches: [{ id: $busy.id }, { id: $quiet.conversation_id }] }] }

  # Two conversations have no messages, so the cursor has to break a tie.
  - id: paging-yields-each-conversation-once
    rows: { by-one: { limit: 1 }, by-two: { limit: 2 }, all-at-once: { limit: 100 } }
    covers: [conversation.paging]
    needs: conversation-list
    given: *three
    steps:
      - { as: bob, do: person-says, with: { in: $b } }
      - as: bot
        request: GET /v1/conversations
        query: { limit: $row.limit }
        expect: { status: 200, body: { conversations: { $length: { $lte: $row.limit } } } }
        covers: conversation.limit
      - as: bot
        do: all-conversations
        with: { limit: $row.limit }
        matches: { $unordered: [{ id: $a.id }, { id: $b.id }, { id: $c.id }] }

  - id: last-page-has-no-cursor
    covers: [conversation.paging]
    needs: conversation-list
    given: { people: [alice], agents: [bot] }
    steps:
      - { as: bot, request: GET /v1/conversations, matches: { next_cursor: { $absent: true } } }
      - { as: alice, do: agent.install, with: { agent_id: $bot.id } }
      - { as: bot, request: GET /v1/conversations, matches: { next_cursor: { $absent: true } } }

  - id: page-holds-50-by-default
    covers: [conversation.limit]
    needs: conversation-list
    given: { crowds: { users: 51 }, agents: [bot] }
    steps:
      - { each: $users, steps: [{ as: $item, do: agent.install, with: { agent_id: $bot.id } }] }
      - { as: bot, request: GET /v1/conversations, matches: { conversations: { $length: { $lte: 50 } } }, save: usual }
      - { as: bot, request: GET /v1/conversations, query: { limit: 50 }, save: fifty }
      - { value: $usual.conversations.*.kind, matches: $fifty.conversations.*.kind }
      - { as: bot, do: all-conversations, matches: { $length: 51 }, covers: conversation.paging }

  - id: bad-query-is-refused
    rows:
      limit-zero: { query: { limit: 0 } }
      limit-too-high: { query: { limit: 101 } }
      limit-is-a-word: { query: { limit: many } }
      made-up-cursor: { query: { cursor: "not a cursor!" } }
    covers: [conversation.valid-query]
    needs: conversation-list
    given: { agents: [bot] }
    steps:
      - as: bot
        request: GET /v1/conversations
        query: $row.query
        expect: { status: 422, body: { error: { code: invalid_request } } }
