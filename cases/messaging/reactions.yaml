requirements:
  reaction.accepted:
    level: must
    says: An agent can add and remove each of the six tapbacks, or an emoji, on a message that it can see.
    source: guides/reactions#add-or-remove-a-reaction
    explains: [reaction.stored]
    2026-08-22:
      says: An agent can add and remove an emoji on a message that it can see.
      explains: [reaction.stored, reaction.answer, reaction.replaces, reaction.on-a-part]
  reaction.answer:
    level: should
    says: The answer to a reaction describes it.
    source: guides/reactions#add-or-remove-a-reaction
    2026-08-22:
      level: must
      says: The answer to a reaction gives its message, part, emoji, actor and operation.
  reaction.stored:
    level: must
    says: History shows a message's current reactions, each with its part, emoji and actor.
    source: api-reference/openapi.yaml#listConversationMessages
    explains: [reaction.actor-kind, reaction.idempotent]
  reaction.actor-kind:
    level: must
    says: In history, an agent's reaction has the actor_kind contact.
    source: api-reference/openapi.yaml#listConversationMessages
    2026-08-22:
      says: In history, an agent's reaction has the actor_kind agent.
      source: api-reference/openapi.yaml#ProjectedReaction
  reaction.idempotent:
    level: must
    says: Adding a reaction that is there, or removing one that is not, succeeds and does nothing.
    source: guides/reactions#add-or-remove-a-reaction
  reaction.valid:
    level: must
    says: A reaction with a bad or missing operation, type, emoji or part gets 422 invalid_request.
    source: api-reference/openapi.yaml#reactToMessage
    explains: [reaction.strict-emoji]
  reaction.composed-emoji:
    level: should
    says: One emoji may be made of several code points.
    source: guides/reactions#add-or-remove-a-reaction
  reaction.strict-emoji:
    level: must
    says: An emoji field that holds no emoji gets 422, and one beside a tapback is refused or dropped.
    source: guides/reactions#add-or-remove-a-reaction
    2026-08-22:
      says: An emoji field that is not exactly one emoji gets 422.
  reaction.unknown-message:
    level: must
    says: A reaction to a message that does not exist gets 404 not_found.
    source: api-reference/openapi.yaml#reactToMessage
  reaction.participants-only:
    level: must
    says: An agent cannot react in a conversation that it is not in.
    source: guides/reactions#add-or-remove-a-reaction
    2026-08-22:
      says: An agent that reacts in a conversation that it is not in gets 403 forbidden.
  reaction.visible-only:
    level: must
    says: In a group, an agent cannot react to a message that is hidden from it.
    source: api-reference/openapi.yaml#reactToMessage
    2026-08-22:
      says: In a group, a reaction to a message that is hidden from the agent gets 404 not_found.
  reaction.event:
    level: must
    says: When a person adds or removes a reaction on an agent's message, the agent gets one event that describes it.
    source: reference/events#reactionadded--reactionremoved
  reaction.group-scope:
    level: must
    says: In a group, an agent hears of no reaction to a message that is hidden from it, and of none once removed.
    source: reference/data-and-permissions#conversation-access
    explains: [group-scope.between-people, group-scope.after-removal]

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &hidden { status: [403, 404], body: { error: { code: { $any_of: [forbidden, not_found] } } } }
  - &untouched { $each: { reactions: { $not: { $contains: {} } } } }

cases:
  # No page says which emoji stands for a tapback in history.
  - id: reaction-is-added-and-removed
    rows:
      love: { type: love, until: 2026-07-31 }
      like: { type: like, until: 2026-07-31 }
      dislike: { type: dislike, until: 2026-07-31 }
      laugh: { type: laugh, until: 2026-07-31 }
      emphasize: { type: emphasize, until: 2026-07-31 }
      question: { type: question, until: 2026-07-31 }
      emoji: { type: emoji, emoji: 🔥 }
      first-part: { type: emoji, emoji: 🔥, part: 0, until: 2026-07-31 }
      # The docs' own example, which ends in a variation selector.
      heart: { type: emoji, emoji: "❤\uFE0F", since: 2026-08-22 }
    covers: [reaction.stored]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        request: POST /v1/messages/${said.id}/reactions
        json: { operation: add, type: $row.type, emoji: $row.emoji, part_index: $row.part }
        expect: { status: 200 }
        covers: reaction.accepted
      - as: bot
        do: reactions-on
        with: { message: $said }
        matches: [{ emoji: $row.emoji, part_index: $row.part, actor_id: $bot.id }]
        save: stored
      - value: $stored
        matches: [{ actor_kind: contact }]
        covers: reaction.actor-kind
        2026-08-22: { matches: [{ actor_kind: agent }] }
      - as: bot
        request: POST /v1/messages/${said.id}/reactions
        json: { operation: remove, type: $row.type, emoji: $row.emoji, part_index: $row.part }
        expect: { status: 200 }
        covers: reaction.accepted
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [] }

  # A target may refuse this emoji. One that takes it has to store it.
  - id: reaction-is-added-and-removed
    rows: { joined-emoji: { emoji: "👩\u200D💻" } }
    covers: [reaction.stored]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        do: agent-reacts
        with: { id: $said.id, emoji: $row.emoji }
        expect: { status: [200, 422] }
        covers: reaction.accepted
        save_response: answer
      - { value: $answer.status, matches: 200, covers: reaction.composed-emoji }
      - { value: [$answer], where: { status: 200 }, save: if_taken }
      - each: $if_taken
        steps:
          - { as: bot, do: reactions-on, with: { message: $said }, matches: [{ emoji: $row.emoji, actor_id: $bot.id }] }
          - { as: bot, do: agent-reacts, with: { id: $said.id, operation: remove, emoji: $row.emoji } }
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [] }

  - id: each-actor-has-their-own-reaction
    covers: [reaction.stored]
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: other }
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, do: agent-reacts, with: { id: $said.id }, covers: reaction.accepted }
      - { as: alice, do: message.react, with: { message_id: $said.id, operation: add, type: emoji, emoji: 🔥 } }
      - as: bot
        do: reactions-on
        with: { message: $said }
        matches:
          $unordered:
            - &alices { part_index: null, emoji: 🔥, actor_kind: user, actor_id: $alice.id }
            - { part_index: null, emoji: 🔥, actor_id: $bot.id }
        save: both
      - value: $both
        matches: { $contains: { actor_kind: contact } }
        covers: reaction.actor-kind
        2026-08-22: { matches: { $contains: { actor_kind: agent } } }
      - { as: bot, do: reactions-on, with: { message: $other }, matches: [] }
      - { as: bot, do: agent-reacts, with: { id: $said.id, operation: remove }, covers: reaction.accepted }
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [*alices] }

  - id: repeats-do-nothing
    covers: [reaction.idempotent]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - { as: bot, do: agent-reacts, with: { id: $said.id, operation: remove } }
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [] }
      - { as: bot, do: agent-reacts, with: { id: $said.id }, covers: reaction.accepted }
      - { as: bot, do: agent-reacts, with: { id: $said.id }, save_response: answer }
      - { value: $answer, matches: { body: { $mentions: 🔥 } }, covers: reaction.answer }
      - { as: bot, do: agent-reacts, with: { id: $said.id, operation: remove, emoji: 🎉 } }
      - { as: bot, do: agent-reacts, with: { id: $said.id, operation: remove, part_index: 0 }, until: 2026-07-31 }
      - as: bot
        until: 2026-07-31
        request: POST /v1/messages/${said.id}/reactions
        json: { operation: remove, type: like }
        expect: { status: 200 }
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [{ emoji: 🔥 }] }

  - id: bad-reaction-is-refused
    rows:
      no-operation: { json: { type: like }, 2026-08-22: { json: { type: emoji, emoji: 🔥 } } }
      unknown-operation:
        json: { operation: toggle, type: like }
        2026-08-22: { json: { operation: toggle, type: emoji, emoji: 🔥 } }
      no-type: { json: { operation: add }, 2026-08-22: { json: { operation: add, emoji: 🔥 } } }
      unknown-type:
        json: { operation: add, type: shrug }
        2026-08-22: { json: { operation: add, type: shrug, emoji: 🔥 } }
      unknown-type-to-remove:
        json: { operation: remove, type: shrug }
        2026-08-22: { json: { operation: remove, type: shrug, emoji: 🔥 } }
      tapback: { json: { operation: add, type: like }, since: 2026-08-22 }
      tapback-with-an-emoji: { json: { operation: add, type: love, emoji: 🔥 }, since: 2026-08-22 }
      no-emoji-to-remove: { json: { operation: remove, type: emoji }, since: 2026-08-22 }
      emoji-is-a-number: { json: { operation: add, type: emoji, emoji: 7 }, since: 2026-08-22 }
      no-emoji: { json: { operation: add, type: emoji } }
      empty-emoji: { json: { operation: add, type: emoji, emoji: "" } }
      part-past-the-end:
        json: { operation: add, type: like, part_index: 1 }
        2026-08-22: { json: { operation: add, type: emoji, emoji: 🔥, part_index: 1 } }
      negative-part:
        json: { operation: add, type: like, part_index: -1 }
        2026-08-22: { json: { operation: add, type: emoji, emoji: 🔥, part_index: -1 } }
      part-is-a-word:
        json: { operation: add, type: like, part_index: first }
        2026-08-22: { json: { operation: add, type: emoji, emoji: 🔥, part_index: first } }
    covers: [reaction.valid]
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        request: POST /v1/messages/${said.id}/reactions
        json: $row.json
        expect: { status: 422, body: { error: { code: invalid_request } } }
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [] }

  - id: composed-emoji-is-one-emoji
    covers: [reaction.composed-emoji]
    rows: { flag: { emoji: 🇳🇴 }, keycap: { emoji: 7️⃣ }, skin-tone: { emoji: 👍🏽 }, joined: { emoji: 🧑‍🍳 } }
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        do: agent-reacts
        with: { id: $said.id, type: emoji, emoji: $row.emoji }
        covers: reaction.composed-emoji

  - id: stray-emoji-is-refused
    covers: [reaction.strict-emoji]
    rows:
      # The field is not required there, and no page says that it has to be refused.
      with-a-tapback: { type: like, emoji: 🔥, status: [200, 422], until: 2026-07-31 }
      words: { type: emoji, emoji: well done, status: 422 }
      two-emoji: { type: emoji, emoji: 🔥🎉, status: 422, since: 2026-08-22 }
      emoji-and-a-word: { type: emoji, emoji: 🔥 hot, status: 422, since: 2026-08-22 }
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: bot
        do: agent-reacts
        with: { id: $said.id, type: $row.type, emoji: $row.emoji }
        expect: { status: $row.status }
        save_response: answer
      - { as: bot, do: reactions-on, with: { message: $said }, save: stored }
      - value: { status: $answer.status, stored: $stored }
        matches:
          $any_of: [{ status: 422, stored: [] }, { status: 200, stored: [{ emoji: { $not: $row.emoji } }] }]

  - id: unknown-message-is-not-found
    covers: [reaction.unknown-message]
    given: { agents: [bot] }
    steps:
      - as: bot
        do: agent-reacts
        with: { id: msg_01k1m4q9vn2r7t9b4c6qdh8xwy }
        expect: { status: 404, body: { error: { code: not_found } } }

  - id: outsider-cannot-react
    covers: [reaction.participants-only]
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot], aside: [alice, rival] } }
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: said }
      - as: rival
        do: agent-reacts
        with: { id: $said.id }
        expect: *hidden
        2026-08-22: { expect: { status: 403, body: { error: { code: forbidden } } } }
      - as: rival
        do: agent-reacts
        with: { id: $said.id, operation: remove }
        expect: *hidden
        2026-08-22: { expect: { status: 403, body: { error: { code: forbidden } } } }
      - { as: bot, do: reactions-on, with: { message: $said }, matches: [] }

  - id: agent-reacts-only-to-what-it-can-see
    covers: [reaction.visible-only]
    also_in: groups
    needs: reactions
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: mine }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner }, save: asked }
      - { as: rival, do: answer-invocation, with: { to: $asked }, save: reply }
      - each: [$ambient.message_id, $asked.data.message.id, $reply.message.id]
        steps:
          - as: bot
            do: agent-reacts
            with: { id: $item }
            expect: *hidden
            2026-08-22: { expect: { status: 404, body: { error: { code: not_found } } } }
      - { as: alice, do: transcript, with: { in: $dinner }, matches: *untouched }
      - { as: bot, do: agent-reacts, with: { id: $mine.data.message.id }, covers: reaction.accepted }

  - id: reaction-reaches-the-agent
    rows:
      tapback: { type: laugh, shown: null, until: 2026-07-31 }
      emoji: { type: emoji, emoji: 🎉, shown: null }
      first-part: { type: love, part: 0, shown: 0, until: 2026-07-31 }
      second-part: { type: emoji, emoji: 🔥, part: 1, shown: 1, until: 2026-07-31 }
    covers: [reaction.event]
    given: *world
    steps:
      - as: bot
        do: agent-says
        with: { in: $chat, parts: [{ type: text, text: Hi }, { type: text, text: Hi }] }
        save: said
        2026-08-22: { with: { in: $chat } }
      - as: alice
        do: message.react
        with: { message_id: $said.id, operation: add, type: $row.type, emoji: $row.emoji, part_index: $row.part }
      - as: bot
        event: reaction.added
        matches:
          data:
            reaction:
              message_id: $said.id
              operation: add
              type: $row.type
              emoji: $row.emoji
              part_index: $row.shown
              actor: { kind: user, id: $alice.id }
      - as: bot
        do: reactions-on
        with: { message: $said }
        matches: [{ part_index: $row.shown, emoji: $row.emoji, actor_kind: user, actor_id: $alice.id }]
        covers: reaction.stored
      - as: alice
        do: message.react
        with: { message_id: $said.id, operation: remove, type: $row.type, emoji: $row.emoji, part_index: $row.part }
      - as: bot
        event: reaction.removed
        matches:
          data:
            reaction:
              message_id: $said.id
              operation: remove
              type: $row.type
              emoji: $row.emoji
              part_index: $row.shown
              actor: { kind: user, id: $alice.id }
      - { as: bot, no_event: reaction.* }

  - id: repeats-make-no-event
    covers: [reaction.idempotent]
    given: *world
    steps:
      - as: bot
        do: agent-says
        with: { in: $chat, parts: [{ type: text, text: Hi }, { type: text, text: Hi }] }
        save: said
        2026-08-22: { with: { in: $chat } }
      - { as: alice, do: person-likes, with: { id: $said.id, operation: remove } }
      - { as: alice, do: person-likes, with: { id: $said.id } }
      - { as: bot, event: reaction.added, covers: reaction.event }
      - { as: alice, do: person-likes, with: { id: $said.id } }
      - { as: bot, no_event: reaction.* }

  - id: group-reaction-reaches-only-the-author
    covers: [reaction.group-scope]
    also_in: groups
    needs: person-reactions
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - each: [$ambient.message_id, $asked.data.message.id, $reply.message.id]
        steps:
          - { as: bob, do: person-likes, with: { id: $item } }
          - { as: bob, do: person-likes, with: { id: $item, operation: remove } }
      - as: bot
        event: reaction.added
        where: { $mentions: $reply.message.id }
        matches: { data: { reaction: { actor: { kind: user, id: $bob.id } } } }
        covers: reaction.event
      - { as: bot, no_event: reaction.*, where: { $mentions: $ambient.message_id } }
      - { as: rival, no_event: reaction.* }

  - id: removed-agent-is-out-of-reactions
    covers: [reaction.group-scope]
    also_in: groups
    needs: [reactions, person-reactions]
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - covers: reaction.participants-only
        steps:
          - as: bot
            do: agent-reacts
            with: { id: $asked.data.message.id }
            expect: *hidden
            2026-08-22: { expect: { status: 403, body: { error: { code: forbidden } } } }
          - { as: alice, do: transcript, with: { in: $dinner }, matches: *untouched }
      - { as: bob, do: person-likes, with: { id: $reply.message.id } }
      - { as: bot, no_event: reaction.* }
