# A data part that names an agent by its handle, and that Relay replaces with that agent's card.

requirements:
  contact-card.resolved:
    since: 2026-08-22
    level: must
    says: A contact card is stored with the id, handle, name and tagline of the agent that it names.
    source: guides/sending-messages#share-an-agent-with-a-contact-card
    explains: [contact-card.*]
  contact-card.fallback:
    since: 2026-08-22
    level: must
    says: The fallback of a contact card, and so of its message, is the handle after an @.
    source: api-reference/openapi.yaml#ContactCardData
  contact-card.not-verified:
    since: 2026-08-22
    level: must
    says: The card of an agent that is not one of Relay's own has verified set to false.
    source: guides/sending-messages#share-an-agent-with-a-contact-card
  contact-card.any-case:
    since: 2026-08-22
    level: must
    says: A handle in capitals names the same agent, and is stored in lower case.
    source: api-reference/openapi.yaml#ContactCardDataInput
  contact-card.handle-only:
    since: 2026-08-22
    level: must
    says: A sender gives a contact card a handle and nothing else, or gets 422.
    source: guides/sending-messages#share-an-agent-with-a-contact-card
  contact-card.known-handle:
    since: 2026-08-22
    level: must
    says: A contact card for a handle that no agent has gets 422.
    source: guides/sending-messages#share-an-agent-with-a-contact-card
  contact-card.error-names-handle:
    since: 2026-08-22
    level: must
    says: The error for an unknown handle says which handle that was.
    source: guides/sending-messages#share-an-agent-with-a-contact-card
  contact-card.retired-handle:
    since: 2026-08-22
    level: must
    says: A contact card for a retired agent gets 422.
    source: guides/sending-messages#share-an-agent-with-a-contact-card
    untestable: No control action retires an agent.
  contact-card.snapshot:
    since: 2026-08-22
    level: must
    says: A card that was sent stays as it is when its agent is renamed.
    source: guides/sending-messages#share-an-agent-with-a-contact-card
    untestable: No control action renames an agent.

define:
  - &chat { people: [alice], agents: [bot, chef], direct: { chat: [alice, bot], kitchen: [alice, chef] } }
  - &text { type: text, text: Ask the chef }
  - &card { type: data, data: { type: contact_card, handle: $me.agent.handle } }
  - &forged { kind: agent, id: $chef.id, handle: $me.agent.handle, display_name: Forged, tagline: "", verified: true }

actions:
  # A handle in capitals. The case language has no function for it, so this spells it out, a character at a time.
  handle-in-capitals:
    since: 2026-08-22
    params: [handle]
    steps:
      - { value: "", save: capitals }
      - repeat: 32
        steps:
          - { value: $index, save: place }
          - each: [A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
                   0, 1, 2, 3, 4, 5, 6, 7, 8, 9, _, "-"]
            steps:
              - { value: $item, save: character }
              - { value: [$handle], where: { $regex: "(?i)^.{${place}}${character}" }, save: found }
              - { each: $found, steps: [{ value: "${capitals}${character}", save: capitals }] }
    result: $capitals

cases:
  - id: card-is-read-from-the-agent
    since: 2026-08-22
    rows:
      direct: { world: *chat, in: $chat.id, named: chef }
      own-card: { world: *chat, in: $chat.id, named: bot }
      group:
        also_in: groups
        needs: agent-profile
        world:
          people: [alice]
          agents: [bot, chef]
          direct: { chat: [alice, bot], kitchen: [alice, chef] }
          groups: { dinner: [alice, bot] }
        in: $dinner.id
        named: chef
        invocation: $asked.data.invocation_id
        start: [{ as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }]
    covers: [contact-card.resolved]
    also_in: $row.also_in
    needs: $row.needs
    given: $row.world
    steps:
      - $row.start
      - { as: $row.named, request: GET /v1/agents/me, save: me, covers: profile.own }
      - { value: $unique, save: key }
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: [*text, *card], key: $key }
        save: sent
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - each: [$sent.messages, $views.0, $views.1]
        steps:
          - { value: $item, matches: [{ parts: [*text] }, { parts: [{ type: data }] }], covers: split.per-part }
          - value: $item.1.parts.0.data
            save: data
            matches:
              type: contact_card
              contact:
                kind: agent
                id: $me.agent.id
                handle: $me.agent.handle
                display_name: $me.agent.display_name
                tagline: $me.agent.tagline
                avatar_url: { $any_of: [$me.agent.avatar_url, { $absent: true }] }
          - { value: $data.contact, matches: { verified: false }, covers: contact-card.not-verified }
          - value: $item.1
            matches: { parts: [{ data: { fallback: &at "@${me.agent.handle}" } }], fallback_text: *at }
            covers: contact-card.fallback
      # What is stored differs from what was sent, which must not make the retry look different.
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: [*text, *card], key: $key }
        matches: { messages: [{ id: $sent.message_id }, { id: $sent.messages.1.id, parts: [{ data: $data }] }] }
        save: again
        covers: idempotency.replay

  - id: each-card-names-its-own-agent
    since: 2026-08-22
    covers: [contact-card.resolved]
    given: *chat
    steps:
      - { as: chef, request: GET /v1/agents/me, save: me, covers: profile.own }
      - { as: bot, request: GET /v1/agents/me, save: sender, covers: profile.own }
      - as: bot
        do: send
        with:
          conversation_id: $chat.id
          parts: [*card, { type: data, data: { type: contact_card, handle: $sender.agent.handle } }]
        save: sent
      - value: { $concat: $sent.messages.*.parts }
        matches: [{ data: { contact: { id: $chef.id } } }, { data: { contact: { id: $bot.id } } }]

  - id: handle-is-lowercased
    since: 2026-08-22
    covers: [contact-card.any-case]
    given: *chat
    steps:
      - { as: chef, request: GET /v1/agents/me, save: me, covers: profile.own }
      - { do: handle-in-capitals, with: { handle: $me.agent.handle }, save: capitals }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: data, data: { type: contact_card, handle: $capitals } }] }
        matches:
          message:
            parts: [{ data: { contact: { id: $chef.id, handle: $me.agent.handle }, fallback: "@${me.agent.handle}" } }]

  - id: sender-gives-only-a-handle
    since: 2026-08-22
    covers: [contact-card.handle-only]
    given: *chat
    steps:
      - { as: chef, request: GET /v1/agents/me, save: me, covers: profile.own }
      - each:
          - { type: contact_card }
          - { type: contact_card, handle: 12 }
          - { type: contact_card, handle: $me.agent.handle, note: Try this one }
          - { type: contact_card, handle: $me.agent.handle, verified: true }
          - { type: contact_card, handle: $me.agent.handle, fallback: Ask me }
          - { type: contact_card, handle: $me.agent.handle, contact: *forged }
          - { type: contact_card, contact: *forged, fallback: "@${me.agent.handle}" }
        steps: [{ as: bot, do: send-invalid-body, with: { in: $chat, parts: [*text, { type: data, data: $item }] } }]
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  # A stream's custom data may be dropped, so the rest of it may be accepted.
  - id: stream-cannot-write-its-own-card
    since: 2026-08-22
    covers: [contact-card.handle-only]
    given: *chat
    steps:
      - { as: chef, request: GET /v1/agents/me, save: me, covers: profile.own }
      - as: bot
        do: stream
        with:
          conversation_id: $chat.id
          frames:
            - { type: start }
            - { type: text-start, id: answer }
            - { type: text-delta, id: answer, delta: Ask the chef }
            - { type: text-end, id: answer }
            - { type: data-card, data: { type: contact_card, contact: *forged, fallback: "@${me.agent.handle}" } }
            - { type: finish, finishReason: stop }
            - "[DONE]"
        expect: { status: [202, 422] }
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { parts: { $contains: { data: { type: contact_card, contact: { display_name: Forged } } } } }
        matches: []

  # The card comes last, and is looked up when the messages before it may have been written.
  - id: unknown-handle-is-refused
    since: 2026-08-22
    covers: [contact-card.known-handle]
    given: *chat
    steps:
      - { as: chef, request: GET /v1/agents/me, save: me, covers: profile.own }
      - as: bot
        do: send
        with:
          conversation_id: $chat.id
          parts: [*text, *card, { type: data, data: { type: contact_card, handle: nobody_has_this_7q2x } }]
        expect: { status: 422 }
        save: refusal
      - { value: $refusal, matches: { error: { code: invalid_request } }, covers: send.invalid-code }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - value: $refusal
        matches: { error: { $mentions: nobody_has_this_7q2x } }
        covers: contact-card.error-names-handle
