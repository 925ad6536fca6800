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
  - &six [&a { id: a, label: A }, &b { id: b, label: B }, &c { id: c, label: C },
          &d { id: d, label: D }, &e { id: e, label: E }, &f { id: f, label: F }]
  - &six-more [{ id: g, label: G }, { id: h, label: H }, { id: i, label: I },
               { id: j, label: J }, { id: k, label: K }, { id: l, label: L }]
  - &five-sections [{ options: [*a] }, { options: [*b] }, { options: [*c] }, { options: [*d] }, { options: [*e] }]
  - &allow { id: allow, label: Allow, style: primary, origin: &origin { kind: agent_permission, request_id: perm_7 } }
  - &deny { id: deny, label: Deny, origin: *origin }
  - &buttons { kind: buttons, options: [*a] }
  - &select { kind: select, button_label: Drinks, sections: [{ options: [*a] }] }
  - &card { kind: card, title: Corner café }
  - &confirm { kind: confirm, confirm: *a, deny: *b }
  - &permission { kind: agent_permission_request, request_id: perm_7, options: [*allow, *deny] }
  - &https https://example.com/menu
  - &http http://example.com/menu
  - &login https://ann:pw@example.com/menu
  - &nothing-stored { as: alice, do: nothing-stored, with: { in: $chat } }

# Each of `bad` is refused, and each of `good` is stored. "é" is one character and two bytes.
cases:
  - id: option
    until: 2026-07-31
    rows:
      id:
        rule: component.option-id
        bad:
          - { label: A }
          - { <<: *a, id: "" }
          - { <<: *a, id: { $repeat: [x, 201] } }
          - { <<: *a, id: a b }
          - { <<: *a, id: thé }
        good: [{ <<: *a, id: { $repeat: ["aZ09_.:-", 25] } }]
      unique: { rule: component.option-unique, bad: [{ <<: *a, id: first }], good: [{ id: a, label: First }] }
      label:
        rule: component.option-label
        bad: [{ id: a }, { id: a, label: "" }, { id: a, label: { $repeat: [x, 25] } }]
        good: [{ id: a, label: { $repeat: [é, 24] } }]
      style:
        rule: component.option-style
        bad: [{ <<: *a, style: loud }]
        good: [{ <<: *a, style: default }, { <<: *a, style: danger }]
      primary: { rule: component.option-primary, bad: [{ <<: *a, style: primary }], good: [*a] }
      url:
        rule: component.option-url
        bad: [{ <<: *a, url: *http }, { <<: *a, url: *login }, { <<: *a, url: "https://ann@example.com/menu" }]
        good: [{ <<: *a, url: *https }]
      description:
        rule: component.option-description
        only: { kind: { $any_of: [select, card] } }
        bad: [{ <<: *a, description: { $repeat: [x, 73] } }]
        good: [{ <<: *a, description: { $repeat: [é, 72] } }]
      no-description:
        rule: component.option-description
        only: { kind: { $any_of: [buttons, confirm] } }
        bad: [{ <<: *a, description: Green }]
        good: [*a]
    covers: [$row.rule]
    given: *chat
    steps:
      - each: $row.bad
        steps:
          # Four kinds of component, each with this option after a valid primary one whose id is `first`.
          - &offer
            value:
              - { <<: *buttons, options: [&first { id: first, label: First, style: primary }, $item] }
              - { <<: *select, sections: [{ options: [*first] }, { options: [$item] }] }
              - { <<: *card, options: [*first, $item] }
              - { <<: *confirm, confirm: *first, deny: $item }
            where: $row.only
            save: all
          - { as: bot, do: send-invalid-components, with: { in: $chat, all: $all } }
      - *nothing-stored
      - { each: $row.good, steps: [*offer, { as: bot, do: send-components, with: { in: $chat, all: $all } }] }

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
        good: [*buttons, { kind: buttons, options: [*a, *b, *c, *d, *e] }]
      select-sections:
        rule: component.select-sections
        bad:
          - { kind: select, button_label: Drinks }
          - { <<: *select, sections: [] }
          - { <<: *select, sections: { $concat: [*five-sections, [{ options: [*f] }]] } }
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
      - *nothing-stored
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
          all: [{ <<: *card, media: {} }, { <<: *card, media: { url: *https, attachment_id: $file.id } }]
      - *nothing-stored
      - { as: bot, do: send-components, with: { in: $chat, all: [{ <<: *card, media: { attachment_id: $file.id } }] } }
