# The five kinds of data part that Relay knows, and how it stores them. From 2026-08-22 they are data like any other.

requirements:
  component.stored:
    until: 2026-07-31
    level: must
    says: A valid component of each kind is stored with all its fields.
    source: components/index#one-message-path
  component.fallback:
    until: 2026-07-31
    level: must
    says: A component with no fallback gets one, its prompt or title and then a numbered line per option.
    source: components/index#fallback-and-compatibility
    explains: [component.fallback-disabled]
  component.fallback-given:
    until: 2026-07-31
    level: must
    says: A fallback that the agent wrote is kept.
    source: components/index#one-message-path
  component.fallback-disabled:
    until: 2026-07-31
    level: must
    says: A disabled option takes no number in the fallback.
    source: components/index#common-option-fields
  component.unknown-kind:
    until: 2026-07-31
    level: must
    says: Data of an unknown kind is neither validated nor changed.
    source: components/index#fallback-and-compatibility
  component.unknown-field:
    until: 2026-07-31
    level: should
    says: An unknown field does not get a component refused.
    source: components/index#fallback-and-compatibility
  component.invite-reserved:
    level: must
    says: An agent cannot send a group_invite card as an ordinary message.
    source: guides/sending-messages#part-types
    explains: [invite.card-reserved]
    2026-08-22: { source: guides/sending-messages#structured-data }
  component.invite-either-field:
    until: 2026-07-31
    level: should
    says: A group_invite card is refused whether data.kind or data.type names it.
    source: api-reference/openapi.yaml#sendMessage
  component.count:
    until: 2026-07-31
    level: must
    says: A message has at most 4 components, and other data parts do not count.
    source: reference/limits#message-components
  component.permission-preserved:
    until: 2026-07-31
    level: must
    says: A permission request keeps its origins and the integration's own fields unchanged.
    source: components/agent_permission_request#abstract
  component.tap:
    until: 2026-07-31
    level: must
    says: A tap reaches the agent as a message with a data part that names the option and its origin.
    source: components/index#one-message-path
    untestable: The app builds that message, and no control action sends a data part.
  component.plain-data:
    since: 2026-08-22
    level: must
    says: Data shaped like a former component is not validated, counted or added to.
    source: guides/sending-messages#structured-data

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &a { id: a, label: Tea }
  - &b { id: b, label: Coffee }
  - &allow { id: allow, label: Allow, origin: { kind: agent_permission, request_id: perm_7 } }
  - &buttons { kind: buttons, options: [{ id: a, label: Tea }, { id: b, label: Coffee }] }
  - &select
    kind: select
    button_label: Drinks
    sections: [{ options: [{ id: a, label: Tea }, { id: b, label: Coffee }] }]
  - &card { kind: card, title: Corner café }
  - &confirm { kind: confirm, confirm: { id: a, label: Tea }, deny: { id: b, label: Coffee } }
  - &permission
    kind: agent_permission_request
    request_id: perm_7
    options:
      - { id: allow, label: Allow, origin: { kind: agent_permission, request_id: perm_7 } }
      - { id: deny, label: Deny, origin: { kind: agent_permission, request_id: perm_7 } }

cases:
  - id: stored-with-a-fallback
    until: 2026-07-31
    rows:
      buttons:
        data: { <<: *buttons, prompt: Pick one, options: [{ id: a, label: Tea, style: primary }, *b] }
        fallback: "Pick one\n1. Tea\n2. Coffee"
      select:
        data:
          <<: *select
          prompt: Pick one
          sections: [{ title: Hot, options: [{ id: a, label: Tea, description: Green }] }]
        fallback: "Pick one\n1. Tea"
      select-sections:
        data: { <<: *select, sections: [{ options: [*a, *b] }, { options: [{ id: c, label: Juice }] }] }
        fallback: { $regex: '(?s)1\. Tea.+2\. Coffee.+3\. Juice' }
      card:
        data:
          { <<: *card, media: { url: "https://example.com/cafe.jpg" }, subtitle: Open late, caption: Tue 2pm,
            trailing_caption: 2 seats, url: "https://example.com/menu", options: [*a] }
        fallback: "Corner café\n1. Tea"
      confirm:
        data: { <<: *confirm, prompt: Pick one, confirm: { id: a, label: Tea, style: danger } }
        fallback: "Pick one\n1. Tea\n2. Coffee"
      permission: { data: *permission, fallback: "1. Allow\n2. Deny" }
    covers: [component.stored]
    given: *chat
    steps:
      - { as: bot, do: send-parts, with: { in: $chat, parts: [{ type: data, data: $row.data }] }, save: sent }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ parts: [{ data: $row.data }] }], save: seen }
      - value: [$sent.message, $seen.0]
        matches: { $each: { parts: [{ data: { fallback: $row.fallback } }], fallback_text: $row.fallback } }
        covers: component.fallback

  - id: disabled-option-is-not-numbered
    until: 2026-07-31
    covers: [component.fallback-disabled]
    given: *chat
    steps:
      - each:
          - kind: buttons
            options: &one-off [{ id: a, label: Tea, disabled: true }, { id: b, label: Coffee, disabled: false }]
          - { kind: select, button_label: Drinks, sections: [{ options: *one-off }] }
          - { kind: card, title: Corner café, options: *one-off }
          - { kind: confirm, confirm: { id: a, label: Tea, disabled: true }, deny: *b }
        steps:
          - as: bot
            do: send
            with: { conversation_id: $chat.id, parts: [{ type: data, data: $item }] }
            matches:
              message: { parts: [{ data: { fallback: { $mentions: 1. Coffee, $not: { $regex: '[0-9]\. Tea' } } } }] }

  - id: accepted-as-sent
    until: 2026-07-31
    rows:
      own-fallback:
        rule: component.fallback-given
        all:
          - { <<: *buttons, fallback: Ask me }
          - { <<: *select, fallback: Ask me }
          - { <<: *card, fallback: Ask me }
          - { <<: *confirm, fallback: Ask me }
          - { <<: *permission, fallback: Ask me }
      disabled-option:
        rule: component.stored
        all: [{ <<: *buttons, options: [*a, { id: b, label: Coffee, disabled: true }] }]
    covers: [$row.rule]
    given: *chat
    steps:
      - { as: bot, do: send-components, with: { in: $chat, all: $row.all } }

  - id: left-alone
    until: 2026-07-31
    rows:
      unknown-kind:
        rule: component.unknown-kind
        data: { kind: carousel, prompt: Pick one, options: [*a, *a, { id: not an id }] }
        stored: { $equals: { kind: carousel, prompt: Pick one, options: [*a, *a, { id: not an id }] } }
      permission-extras:
        rule: component.permission-preserved
        data:
          <<: *permission
          tool_name: Bash
          input: &input { argv: [ls, -l] }
          options: [{ <<: *allow, origin: &own { run: 7 } }]
        stored: { tool_name: Bash, input: { $equals: *input }, options: [{ origin: { $equals: *own } }] }
      unknown-field:
        rule: component.unknown-field
        data: { <<: *buttons, layout: grid }
        stored: *buttons
    covers: [$row.rule]
    given: *chat
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: data, data: $row.data }] }
        matches: { message: { parts: [{ data: $row.stored }] } }

  - id: invite-card-cannot-be-forged
    rows:
      both-fields: { rule: component.invite-reserved, kind: group_invite, type: group_invite }
      kind: { until: 2026-07-31, rule: component.invite-either-field, kind: group_invite }
      type: { rule: component.invite-either-field, type: group_invite, 2026-08-22: { rule: component.invite-reserved } }
    covers: [$row.rule]
    given: *chat
    steps:
      - { value: { kind: $row.kind, type: $row.type, invite_id: inv_01K1M8DINNER, title: Dinner }, save: forged }
      - { as: bot, do: send-invalid-components, with: { in: $chat, all: [$forged] } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  - id: four-to-a-message
    until: 2026-07-31
    covers: [component.count]
    given: *chat
    steps:
      # Option ids and the one primary are per component, so these may repeat them.
      - value:
          - { type: data, data: { kind: buttons, options: &shared [{ id: a, label: Tea, style: primary }] } }
          - { type: data, data: { kind: card, title: Corner café, options: *shared } }
          - { type: data, data: *select }
          - { type: data, data: *confirm }
        save: four
      - as: bot
        do: send-invalid-body
        with: { in: $chat, parts: { $concat: [$four, [{ type: data, data: *permission }]] } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - as: bot
        do: send-parts
        with:
          in: $chat
          parts:
            $concat:
              - [{ type: data, data: { kind: carousel, prompt: Pick one, options: [*a, *a, { id: not an id }] } }]
              - $four

  - id: later-components-are-handled-too
    until: 2026-07-31
    covers: [part.each-checked, component.fallback]
    given: *chat
    steps:
      - { value: [{ type: text, text: Hello }, { type: data, data: *confirm }], save: before }
      - as: bot
        do: send-invalid-body
        with: { in: $chat, parts: { $concat: [$before, [{ type: data, data: { kind: buttons } }]] } }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: { $concat: [$before, [{ type: data, data: *card }]] } }
        matches: { message: { parts: [{}, {}, { data: { fallback: { $mentions: Corner café } } }] } }
        covers: component.fallback

  - id: later-invite-card-is-refused-too
    since: 2026-08-22
    covers: [component.invite-reserved]
    given: *chat
    steps:
      - as: bot
        do: send-invalid-body
        with: { in: $chat, parts: [{ type: text, text: Join us }, { type: data, data: { type: group_invite } }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  - id: former-component-is-plain-data
    since: 2026-08-22
    rows:
      # One more than a message could hold, and none gains a fallback.
      valid: { rule: component.plain-data, all: [*buttons, *select, *card, *confirm, *permission] }
      invalid:
        rule: component.plain-data
        all:
          - { kind: buttons, options: [*a, *a, { id: not an id, style: loud }] }
          - { kind: select, sections: [] }
          - { kind: card, media: { attachment_id: att_01KXGWNZFRF5BH4959T6JYD000 } }
          - { kind: confirm, confirm: *a }
          - { kind: agent_permission_request }
      # Only `data.type` reserves a name.
      reserved-name-elsewhere:
        rule: part.data
        all:
          - { kind: group_invite, title: Dinner }
          - { kind: contact_card, handle: nobody }
          - { type: note, about: { type: group_invite } }
          - { type: group_invite_reminder }
          - { type: contact_cards }
    covers: [$row.rule]
    given: *chat
    steps:
      - { each: $row.all, steps: [{ value: { type: data, data: $item } }], save: parts }
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: $parts }, save: sent }
      - { as: alice, do: transcript, with: { in: $chat }, save: seen }
      - each: [$sent.messages, $seen]
        steps:
          - { value: { $concat: $item.*.parts }, matches: { $length: 5 }, save: stored }
          - each: $parts
            steps: [{ value: $stored, matches: { $contains: { data: { $equals: $item.data } } } }]
