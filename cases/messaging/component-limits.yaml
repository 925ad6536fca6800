# What makes a component invalid, and the nearest one that is not. The docs of 2026-08-22 have no components.

requirements:
  component.size:
    until: 2026-07-31
    level: must
    says: The 16 KB limit of a data part holds for a component too.
    source: components/index#common-option-fields
  component.prompt:
    until: 2026-07-31
    level: must
    says: A prompt has at most 1,024 characters.
    source: reference/limits#message-components
  component.option-id:
    until: 2026-07-31
    level: must
    says: An option has an id of 1 to 200 ASCII letters, digits, underscores, dots, colons and hyphens.
    source: components/index#common-option-fields
  component.option-unique:
    until: 2026-07-31
    level: must
    says: No two options of one component share an id.
    source: components/index#common-option-fields
  component.option-label:
    until: 2026-07-31
    level: must
    says: An option has a label of 1 to 24 characters.
    source: components/index#common-option-fields
  component.option-description:
    until: 2026-07-31
    level: must
    says: Only options of a select or a card take a description, of at most 72 characters.
    source: components/index#common-option-fields
  component.option-style:
    until: 2026-07-31
    level: must
    says: The style of an option is default, primary or danger.
    source: components/index#common-option-fields
  component.option-primary:
    until: 2026-07-31
    level: must
    says: A component has at most one primary option.
    source: components/index#common-option-fields
  component.option-url:
    until: 2026-07-31
    level: must
    says: The URL of an option is HTTPS, with no credentials in it.
    source: components/index#common-option-fields
  component.buttons-options:
    until: 2026-07-31
    level: must
    says: Buttons have 1 to 5 options.
    source: components/buttons#constraints
  component.select-sections:
    until: 2026-07-31
    level: must
    says: A select has 1 to 5 sections, none of them empty, and 12 options at most in all.
    source: components/select#constraints
  component.select-labels:
    until: 2026-07-31
    level: must
    says: A select has a button label of 1 to 20 characters, and section titles of at most 24.
    source: components/select#schema-table
  component.card-text:
    until: 2026-07-31
    level: must
    says: A card has a title of 1 to 60 characters, and a subtitle and captions of at most 60.
    source: components/card#schema-table
  component.card-options:
    until: 2026-07-31
    level: must
    says: A card has at most 2 options, and may have none.
    source: components/card#constraints
  component.card-media:
    until: 2026-07-31
    level: must
    says: The media of a card has a URL or an attachment id, never both and never neither.
    source: components/card#constraints
  component.card-urls:
    until: 2026-07-31
    level: must
    says: The URLs of a card and of its media are HTTPS, with no credentials in them.
    source: components/card#schema-table
  component.confirm-roles:
    until: 2026-07-31
    level: must
    says: A confirm has both a confirm option and a deny option.
    source: components/confirm#constraints
  component.permission-request-id:
    until: 2026-07-31
    level: must
    says: A permission request has a request_id that is not empty.
    source: components/agent_permission_request#constraints
  component.permission-options:
    until: 2026-07-31
    level: must
    says: A permission request has one or more valid options, each with an origin object and no URL.
    source: components/agent_permission_request#constraints

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &a { id: a, label: A }
  - &b { id: b, label: B }
  - &c { id: c, label: C }
  - &six [{ id: a, label: A }, { id: b, label: B }, { id: c, label: C },
          { id: d, label: D }, { id: e, label: E }, { id: f, label: F }]
  - &six-more [{ id: g, label: G }, { id: h, label: H }, { id: i, label: I },
               { id: j, label: J }, { id: k, label: K }, { id: l, label: L }]
  - &five-sections
    - { options: [{ id: a, label: A }] }
    - { options: [{ id: b, label: B }] }
    - { options: [{ id: c, label: C }] }
    - { options: [{ id: d, label: D }] }
    - { options: [{ id: e, label: E }] }
  - &allow { id: allow, label: Allow, style: primary, origin: { kind: agent_permission, request_id: perm_7 } }
  - &deny { id: deny, label: Deny, origin: { kind: agent_permission, request_id: perm_7 } }
  - &buttons { kind: buttons, options: [{ id: a, label: A }] }
  - &select { kind: select, button_label: Drinks, sections: [{ options: [{ id: a, label: A }] }] }
  - &card { kind: card, title: Corner café }
  - &confirm { kind: confirm, confirm: { id: a, label: A }, deny: { id: b, label: B } }
  - &permission
    kind: agent_permission_request
    request_id: perm_7
    options:
      - { id: allow, label: Allow, style: primary, origin: { kind: agent_permission, request_id: perm_7 } }
      - { id: deny, label: Deny, origin: { kind: agent_permission, request_id: perm_7 } }
  - &https https://example.com/menu
  - &http http://example.com/menu
  - &login https://ann:pw@example.com/menu

# Each of `bad` is refused, and each of `good` is stored. "é" is one character and two bytes.
cases:
  - id: option
    until: 2026-07-31
    rows:
      id:
        rule: component.option-id
        bad:
          - { label: A }
          - { id: "", label: A }
          - { id: { $repeat: [x, 201] }, label: A }
          - { id: a b, label: A }
          - { id: thé, label: A }
        good: [{ id: { $repeat: ["aZ09_.:-", 25] }, label: A }]
      unique: { rule: component.option-unique, bad: [{ id: first, label: A }], good: [{ id: a, label: First }] }
      label:
        rule: component.option-label
        bad: [{ id: a }, { id: a, label: "" }, { id: a, label: { $repeat: [x, 25] } }]
        good: [{ id: a, label: { $repeat: [é, 24] } }]
      style:
        rule: component.option-style
        bad: [{ id: a, label: A, style: loud }]
        good: [{ id: a, label: A, style: default }, { id: a, label: A, style: danger }]
      primary: { rule: component.option-primary, bad: [{ id: a, label: A, style: primary }], good: [*a] }
      url:
        rule: component.option-url
        bad:
          - { id: a, label: A, url: *http }
          - { id: a, label: A, url: *login }
          - { id: a, label: A, url: "https://ann@example.com/menu" }
        good: [{ id: a, label: A, url: *https }]
      description:
        rule: component.option-description
        only: { kind: { $any_of: [select, card] } }
        bad: [{ id: a, label: A, description: { $repeat: [x, 73] } }]
        good: [{ id: a, label: A, description: { $repeat: [é, 72] } }]
      no-description:
        rule: component.option-description
        only: { kind: { $any_of: [buttons, confirm] } }
        bad: [{ id: a, label: A, description: Green }]
        good: [*a]
    covers: [$row.rule]
    given: *chat
    steps:
      - each: $row.bad
        steps:
          # Four kinds of component, each with this option after a valid primary one whose id is `first`.
          - &in-each-kind
            value:
              - { kind: buttons, options: [{ id: first, label: First, style: primary }, $item] }
              - kind: select
                button_label: Drinks
                sections: [{ options: [{ id: first, label: First, style: primary }] }, { options: [$item] }]
              - { kind: card, title: Corner café, options: [{ id: first, label: First, style: primary }, $item] }
              - { kind: confirm, confirm: { id: first, label: First, style: primary }, deny: $item }
            where: $row.only
            save: all
          - { as: bot, do: send-invalid-components, with: { in: $chat, all: $all } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - each: $row.good
        steps:
          - *in-each-kind
          - { as: bot, do: send-components, with: { in: $chat, all: $all } }

  - id: component
    until: 2026-07-31
    rows:
      size:
        rule: component.size
        bad: [{ <<: *permission, input: { $repeat: [x, 16385] } }]
        good: [{ <<: *permission, input: { $repeat: [x, 15000] } }]
      prompt:
        rule: component.prompt
        bad:
          - { <<: *buttons, prompt: &long-prompt { $repeat: [x, 1025] } }
          - { <<: *select, prompt: *long-prompt }
          - { <<: *confirm, prompt: *long-prompt }
          - { <<: *permission, prompt: *long-prompt }
        good:
          - { <<: *buttons, prompt: &full-prompt { $repeat: [é, 1024] } }
          - { <<: *select, prompt: *full-prompt }
          - { <<: *confirm, prompt: *full-prompt }
          - { <<: *permission, prompt: *full-prompt }
      buttons-options:
        rule: component.buttons-options
        bad: [{ kind: buttons }, { kind: buttons, options: [] }, { kind: buttons, options: *six }]
        good: [*buttons, { kind: buttons, options: [*a, *b, *c, { id: d, label: D }, { id: e, label: E }] }]
      select-sections:
        rule: component.select-sections
        bad:
          - { kind: select, button_label: Drinks }
          - { <<: *select, sections: [] }
          - { <<: *select, sections: { $concat: [*five-sections, [{ options: [{ id: f, label: F }] }]] } }
          - { <<: *select, sections: [{ options: [*a] }, { options: [] }] }
          - { <<: *select, sections: [{ options: *six }, { options: *six-more }, { options: [{ id: m, label: M }] }] }
        good:
          - { <<: *select, sections: *five-sections }
          - { <<: *select, sections: [{ options: { $concat: [*six, *six-more] } }] }
      select-labels:
        rule: component.select-labels
        bad:
          - { kind: select, sections: [{ options: [*a] }] }
          - { <<: *select, button_label: "" }
          - { <<: *select, button_label: { $repeat: [x, 21] } }
          - { <<: *select, sections: [{ options: [*a] }, { title: { $repeat: [x, 25] }, options: [*b] }] }
        good:
          - { <<: *select, button_label: { $repeat: [é, 20] } }
          - { <<: *select, sections: [{ title: { $repeat: [é, 24] }, options: [*a] }] }
      card-text:
        rule: component.card-text
        bad:
          - { kind: card, subtitle: Open late }
          - { kind: card, title: "" }
          - { kind: card, title: &long { $repeat: [x, 61] } }
          - { <<: *card, subtitle: *long }
          - { <<: *card, caption: *long }
          - { <<: *card, trailing_caption: *long }
        good:
          - { kind: card, title: &full { $repeat: [é, 60] }, subtitle: *full, caption: *full, trailing_caption: *full }
      card-options:
        rule: component.card-options
        bad: [{ <<: *card, options: [*a, *b, *c] }]
        good: [*card, { <<: *card, options: [*a, *b] }]
      card-urls:
        rule: component.card-urls
        bad:
          - { <<: *card, url: *http }
          - { <<: *card, url: *login }
          - { <<: *card, media: { url: *http } }
          - { <<: *card, media: { url: *login } }
        good: [{ <<: *card, url: *https, media: { url: *https } }]
      confirm-roles:
        rule: component.confirm-roles
        bad: [{ kind: confirm, confirm: *a }, { kind: confirm, deny: *b }, { <<: *confirm, confirm: { id: a } }]
        good: [*confirm]
      permission-request-id:
        rule: component.permission-request-id
        bad: [{ kind: agent_permission_request, options: [*allow] }, { <<: *permission, request_id: "" }]
        good: [*permission]
      permission-options:
        rule: component.permission-options
        bad:
          - { <<: *permission, options: [] }
          - { <<: *permission, options: [*allow, *a] }
          - { <<: *permission, options: [*allow, { <<: *deny, origin: perm_7 }] }
          - { <<: *permission, options: [*allow, { <<: *deny, url: *https }] }
          - { <<: *permission, options: [*allow, { <<: *deny, id: not now }] }
          - { <<: *permission, options: [*allow, { <<: *deny, id: allow }] }
          - { <<: *permission, options: [*allow, { <<: *deny, label: { $repeat: [x, 25] } }] }
          - { <<: *permission, options: [*allow, { <<: *deny, style: loud }] }
          - { <<: *permission, options: [*allow, { <<: *deny, style: primary }] }
        good:
          - { <<: *permission, options: [*allow] }
          - { <<: *permission, options: [*allow, *deny, { <<: *deny, id: later, label: { $repeat: [é, 24] } }] }
    covers: [$row.rule]
    given: *chat
    steps:
      - { as: bot, do: send-invalid-components, with: { in: $chat, all: $row.bad } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { as: bot, do: send-components, with: { in: $chat, all: $row.good } }

  - id: card-media-has-one-source
    until: 2026-07-31
    covers: [component.card-media]
    given: *chat
    steps:
      - { as: bot, do: upload-attachment, save: file }
      - as: bot
        do: send-invalid-components
        with:
          in: $chat
          all:
            - { kind: card, title: Corner café, media: {} }
            - { kind: card, title: Corner café, media: { url: *https, attachment_id: $file.id } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - as: bot
        do: send-components
        with: { in: $chat, all: [{ kind: card, title: Corner café, media: { attachment_id: $file.id } }] }
