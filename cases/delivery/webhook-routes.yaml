# Registering and managing endpoints. These agents have no events, so nothing is sent to their URLs.

requirements:
  webhook.default-filter:
    level: must
    says: An endpoint that is registered with no filter subscribes to every event type.
    source: api-reference/openapi.yaml#createWebhook
  webhook.secret-size:
    level: should
    says: A signing secret is whsec_ and then 256 bits in base64.
    source: api-reference/openapi.yaml#createWebhook
  webhook.secret-hidden:
    level: must
    says: Neither the list nor an update shows a signing secret.
    source: guides/webhooks#manage-endpoints
  webhook.updated-at:
    level: should
    says: An update sets updated_at to its own time.
    source: api-reference/openapi.yaml#updateWebhook
  webhook.owner-only:
    level: must
    says: An agent's endpoint is not listed for another agent, who gets 404 on changing, rotating or deleting it.
    source: api-reference/openapi.yaml#listWebhooks
  webhook.gone:
    level: must
    says: Changing, rotating or deleting an endpoint that was deleted gets 404.
    source: guides/webhooks#manage-endpoints
  webhook.invalid-registration:
    level: must
    says: A registration gets 422 without a web URL of at most 2,048 characters, or with an invalid filter.
    source: api-reference/openapi.yaml#createWebhook
    explains: [webhook.invalid-update, webhook.repeated-type]
  webhook.invalid-update:
    level: must
    says: An update that is empty or has an invalid field gets 422, and changes nothing.
    source: api-reference/openapi.yaml#updateWebhook
  webhook.repeated-type:
    level: must
    says: A filter that names a type twice gets 422.
    source: api-reference/openapi.yaml#createWebhook
  webhook.public-https:
    level: must
    says: In production, an endpoint's URL has to be public and HTTPS.
    source: guides/webhooks#register-an-endpoint
    untestable: A target under test may take private and plain-HTTP URLs, so as to reach the harness.
  webhook.duplicate-url:
    level: must
    says: Giving a second endpoint a URL that the agent has registered gets 409 conflict, until the first is deleted.
    source: reference/errors#error-codes
  webhook.url-reuse:
    level: should
    says: A URL conflicts only with the same agent's other endpoints.
    source: reference/errors#error-codes
  webhook.limit:
    level: must
    says: An agent can have five enabled endpoints, and registering a sixth gets 409 limit_exceeded.
    source: reference/limits#webhooks
    explains: [webhook.limit-on-enable]
  webhook.limit-on-enable:
    level: must
    says: An update gets 409 limit_exceeded when it would enable a sixth endpoint, and only then.
    source: api-reference/openapi.yaml#updateWebhook
  webhook.limit-counts-enabled:
    level: should
    says: A disabled endpoint does not count towards the five.
    source: reference/limits#webhooks
    2026-08-22: { level: must, source: guides/webhooks#register-an-endpoint }

define:
  - &on-each-host
    # A target may take only one of these two kinds of URL.
    rows: &hosts
      https: { events: poll, feature: unresolved-webhook-hosts, host: [{ do: unresolved-webhook-host, save: host }] }
      receiver: { events: webhook, host: [{ receiver: host }] }
    needs: $row.feature
    events: $row.events
    given: { agents: [bot] }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - &register { as: bot, do: register-webhook, with: { url: $host.url, events: [message.read] }, save: hook }
  - &register-second { as: bot, do: register-webhook, with: { url: "${host.url}/second" }, save: second }
  - &register-five
    as: bot
    repeat: 5
    steps: [{ do: register-webhook, with: { url: "${host.url}/${index}" } }]
    covers: webhook.limit
    save: five

  - &256-bit-secret { $regex: "^whsec_[A-Za-z0-9+/]{43}=?$" }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }
  - &not-found { status: 404, body: { error: { code: not_found } } }
  - &conflict { status: 409, body: { error: { code: conflict } } }
  - &over-limit { status: 409, body: { error: { code: limit_exceeded } } }
  - &update-rotate-delete
    update: { act: update-webhook, with: { hook: $hook, set: { enabled: false } } }
    rotate: { act: rotate-webhook, with: { hook: $hook } }
    delete: { act: delete-webhook, with: { hook: $hook } }
  - &every-type [
      message.received, message.edited, message.unsent, message.delivered, message.read,
      reaction.added, reaction.removed, conversation.added, conversation.updated, conversation.removed,
      group.invite.joined, group.invite.declined, group.invite.completed, group.invite.expired,
    ]

cases:
  - id: registered-endpoints-are-listed
    covers: [webhook.list]
    <<: *on-each-host
    steps:
      - $row.host
      - { as: bot, do: list-webhooks, matches: [] }
      - *register
      - value: $hook.webhook
        matches:
          id: { $regex: ^wh_ }
          url: $host.url
          events: [message.read]
          enabled: true
          updated_at: { $after: { time: $hook.webhook.created_at, within: 120 } }
        covers: webhook.register
      - *register-second
      - as: bot
        do: list-webhooks
        matches:
          $unordered:
            - id: $hook.webhook.id
              url: $host.url
              events: [message.read]
              enabled: true
              secret_prefix: $hook.webhook.secret_prefix
              created_at: { $after: { time: $hook.webhook.created_at } }
              updated_at: { $after: { time: $hook.webhook.created_at, within: 120 } }
            - { id: $second.webhook.id, url: "${host.url}/second" }
      - { value: $hook.signing_secret, matches: *256-bit-secret, covers: webhook.secret-size }

  - id: no-filter-means-every-type
    covers: [webhook.default-filter]
    <<: *on-each-host
    steps:
      - $row.host
      - { as: bot, do: register-webhook, with: { url: $host.url }, save: hook }
      - { each: *every-type, steps: [{ value: $hook.webhook.events, matches: { $contains: $item } }] }

  - id: every-type-can-be-named
    covers: [webhook.register]
    <<: *on-each-host
    steps:
      - $row.host
      - as: bot
        do: register-webhook
        with: { url: $host.url, events: *every-type }
        matches: { webhook: { events: { $unordered: *every-type } } }

  - id: secret-is-shown-once
    covers: [webhook.secret-hidden]
    <<: *on-each-host
    steps:
      - $row.host
      - *register
      - { as: bot, request: GET /v1/webhooks, matches: { $not: { $mentions: $hook.signing_secret } } }
      - { as: bot, do: rotate-webhook, with: { hook: $hook }, save: rotated }
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: false } }, save: updated }
      - { as: bot, request: GET /v1/webhooks, save: list }
      - value: [$updated, $list]
        matches: { $not: { $any_of: [{ $mentions: $hook.signing_secret }, { $mentions: $rotated.signing_secret }] } }

  - id: update-sets-what-it-names
    covers: [webhook.update]
    needs: $row.feature
    events: $row.events
    rows:
      - *hosts
      - url:
          set: { url: "${host.url}/moved" }
          is: { url: "${host.url}/moved", events: [message.read], enabled: true }
        filter:
          set: { events: [reaction.added] }
          is: { url: $host.url, events: [reaction.added], enabled: true }
        enabled:
          set: { enabled: false }
          is: { url: $host.url, events: [message.read], enabled: false }
        all:
          set: { url: "${host.url}/moved", events: [reaction.added], enabled: false }
          is: { url: "${host.url}/moved", events: [reaction.added], enabled: false }
    given: { agents: [bot] }
    steps:
      - $row.host
      - *register
      - *register-second
      - as: bot
        do: update-webhook
        with: { hook: $hook, set: $row.set }
        matches:
          webhook: &updated
            id: $hook.webhook.id
            url: $row.is.url
            events: $row.is.events
            enabled: $row.is.enabled
            secret_prefix: $hook.webhook.secret_prefix
            created_at: { $after: { time: $hook.webhook.created_at } }
            updated_at: { $after: { time: $hook.webhook.created_at, within: 120 } }
      - as: bot
        do: list-webhooks
        matches: { $unordered: [*updated, { url: "${host.url}/second", enabled: true }] }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: disabled-endpoint-stays-so-until-enabled
    covers: [webhook.update]
    <<: *on-each-host
    steps:
      - $row.host
      - *register
      - as: bot
        steps:
          - { do: update-webhook, with: { hook: $hook, set: { enabled: false } } }
          - do: update-webhook
            with: { hook: $hook, set: { url: "${host.url}/moved" } }
            matches: { webhook: { enabled: false } }
          - { do: rotate-webhook, with: { hook: $hook }, matches: { webhook: { enabled: false } } }
          - do: update-webhook
            with: { hook: $hook, set: { enabled: true } }
            matches: { webhook: { enabled: true } }

  - id: update-moves-updated-at-alone
    covers: [webhook.update]
    <<: *on-each-host
    steps:
      - $row.host
      - *register
      - { do: clock.advance, with: { seconds: 60 } }
      - as: bot
        do: update-webhook
        with: { hook: $hook, set: { enabled: false } }
        matches: { webhook: { created_at: { $after: { time: $hook.webhook.created_at } } } }
        save: updated
      - value: $updated.webhook.updated_at
        matches: { $after: { time: $hook.webhook.created_at, seconds: 60, within: 30 } }
        covers: webhook.updated-at

  - id: rotation-changes-only-the-secret
    covers: [webhook.rotate]
    <<: *on-each-host
    steps:
      - $row.host
      - *register
      - as: bot
        do: rotate-webhook
        with: { hook: $hook }
        matches:
          signing_secret: { $not: $hook.signing_secret }
          webhook:
            id: $hook.webhook.id
            url: $host.url
            events: [message.read]
            enabled: true
            created_at: { $after: { time: $hook.webhook.created_at } }
            updated_at: { $after: { time: $hook.webhook.created_at, within: 120 } }
            # A prefix may be so short that two secrets share it.
            secret_prefix: { $any_of: [{ $not: $hook.webhook.secret_prefix }, { $regex: '^whsec_.{0,2}[.…*]*$' }] }
        save: rotated
      - { value: $rotated.signing_secret, matches: *256-bit-secret, covers: webhook.secret-size }
      - as: bot
        do: list-webhooks
        matches:
          - id: $hook.webhook.id
            url: $host.url
            events: [message.read]
            enabled: true
            secret_prefix: $rotated.webhook.secret_prefix
            created_at: { $after: { time: $hook.webhook.created_at } }
            updated_at: { $after: { time: $hook.webhook.created_at, within: 120 } }

  - id: deleted-endpoint-is-gone
    covers: [webhook.gone]
    needs: $row.feature
    events: $row.events
    rows: [*hosts, *update-rotate-delete]
    given: { agents: [bot] }
    steps:
      - $row.host
      - *register
      - *register-second
      - { as: bot, do: delete-webhook, with: { hook: $hook } }
      - { as: bot, do: list-webhooks, matches: [{ id: $second.webhook.id }], covers: webhook.delete }
      - { as: bot, do: $row.act, with: $row.with, expect: *not-found, covers: webhook.gone }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: endpoint-belongs-to-its-agent
    covers: [webhook.owner-only]
    needs: $row.feature
    events: $row.events
    rows: [*hosts, *update-rotate-delete]
    given: { agents: [bot, other] }
    steps:
      - $row.host
      - *register
      - { as: other, do: list-webhooks, matches: [] }
      - { as: other, do: $row.act, with: $row.with, expect: *not-found, covers: webhook.owner-only }
      - as: bot
        do: list-webhooks
        matches: [{ id: $hook.webhook.id, enabled: true, secret_prefix: $hook.webhook.secret_prefix }]
    finally: [{ as: bot, do: delete-all-webhooks }, { as: other, do: delete-all-webhooks }]

  - id: invalid-field-is-refused
    covers: [webhook.invalid-registration, webhook.invalid-update]
    needs: $row.feature
    events: $row.events
    rows:
      - *hosts
      - empty-body: { new: {}, set: {} }
        not-a-url: { new: { url: not a url }, set: { url: not a url, enabled: false } }
        ftp-url: { new: { url: "ftp://agent.invalid/" }, set: { url: "ftp://agent.invalid/" } }
        number-for-url: { new: { url: 7 }, set: { url: 7 } }
        empty-filter: { new: { url: "${host.url}/moved", events: [] }, set: { url: "${host.url}/moved", events: [] } }
        text-for-filter: { new: { url: "${host.url}/moved", events: message.read }, set: { events: message.read } }
        unknown-type:
          new: { url: "${host.url}/moved", events: [message.read, no.such.type] }
          set: { events: [message.read, no.such.type], enabled: false }
    given: { agents: [bot] }
    steps:
      - $row.host
      - *register
      - { as: bot, request: POST /v1/webhooks, json: $row.new, expect: *invalid }
      - { as: bot, do: list-webhooks, matches: [{ url: $host.url, events: [message.read], enabled: true }] }
      - as: bot
        covers: webhook.invalid-update
        steps:
          - { do: update-webhook, with: { hook: $hook, set: $row.set }, expect: *invalid }
          - { as: bot, do: list-webhooks, matches: [{ url: $host.url, events: [message.read], enabled: true }] }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: enabled-is-a-boolean
    covers: [webhook.invalid-update]
    <<: *on-each-host
    steps:
      - $row.host
      - *register
      - { as: bot, request: "PATCH /v1/webhooks/${hook.webhook.id}", json: { enabled: maybe }, expect: *invalid }
      - { as: bot, do: list-webhooks, matches: [{ url: $host.url, events: [message.read], enabled: true }] }

  - id: filter-names-a-type-once
    covers: [webhook.repeated-type]
    <<: *on-each-host
    steps:
      - $row.host
      - *register
      - as: bot
        request: POST /v1/webhooks
        json: { url: "${host.url}/moved", events: [message.read, message.read] }
        expect: *invalid
      - as: bot
        request: PATCH /v1/webhooks/${hook.webhook.id}
        json: { url: "${host.url}/moved", events: [message.read, message.read] }
        expect: *invalid

  - id: url-has-at-most-2048-characters
    covers: [webhook.invalid-registration]
    needs: unresolved-webhook-hosts
    events: poll
    given: { agents: [bot] }
    steps:
      - { value: { $repeat: [a, 2010] }, save: padding }
      - { value: "https://agent.invalid/${unique}${padding}", matches: { $length: 2048 }, save: longest }
      - { as: bot, request: POST /v1/webhooks, json: { url: "${longest}a" }, expect: *invalid }
      - { as: bot, do: register-webhook, with: { url: $longest }, matches: { webhook: { url: $longest } }, save: hook }
      - as: bot
        do: update-webhook
        with: { hook: $hook, set: { url: "${longest}a" } }
        expect: *invalid
        covers: webhook.invalid-update
      - as: bot
        do: update-webhook
        with: { hook: $hook, set: { url: "https://agent.invalid/${unique}${padding}" } }
    finally: [{ as: bot, do: delete-all-webhooks }]

  - id: url-is-registered-once
    covers: [webhook.duplicate-url]
    <<: *on-each-host
    steps:
      - $row.host
      - *register
      - *register-second
      - { as: bot, request: POST /v1/webhooks, json: { url: $host.url }, expect: *conflict }
      - { as: bot, request: "PATCH /v1/webhooks/${second.webhook.id}", json: { url: $host.url }, expect: *conflict }
      - { as: bot, do: list-webhooks, matches: { $unordered: [{ url: $host.url }, { url: "${host.url}/second" }] } }
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { enabled: false } } }
      - { as: bot, request: POST /v1/webhooks, json: { url: $host.url }, expect: *conflict }
      - { as: bot, do: delete-webhook, with: { hook: $hook } }
      - { as: bot, request: POST /v1/webhooks, json: { url: $host.url }, expect: { status: 201 } }

  - id: url-conflicts-with-nothing-else
    covers: [webhook.url-reuse]
    needs: $row.feature
    events: $row.events
    rows: *hosts
    given: { agents: [bot, other] }
    steps:
      - $row.host
      - *register
      - { as: bot, do: update-webhook, with: { hook: $hook, set: { url: $host.url } }, covers: webhook.url-reuse }
      - { as: other, do: register-webhook, with: { url: $host.url }, covers: webhook.url-reuse }
    finally: [{ as: bot, do: delete-all-webhooks }, { as: other, do: delete-all-webhooks }]

  - id: sixth-endpoint-is-refused
    covers: [webhook.limit]
    needs: $row.feature
    events: $row.events
    rows: *hosts
    given: { agents: [bot, other] }
    steps:
      - $row.host
      - *register-five
      - as: bot
        do: register-webhook
        with: { url: "${host.url}/sixth" }
        expect: *over-limit
        covers: webhook.limit
        save: sixth
      - { as: bot, do: list-webhooks, matches: { $length: 5 } }
      - { as: other, do: register-webhook, with: { url: "${host.url}/other" }, covers: webhook.limit }
      - { as: bot, do: delete-webhook, with: { hook: $five.0 } }
      - { as: bot, do: register-webhook, with: { url: "${host.url}/sixth" }, covers: webhook.limit, save: sixth }
    finally: [{ as: bot, do: delete-all-webhooks }, { as: other, do: delete-all-webhooks }]

  - id: two-registrations-race-for-the-fifth-place
    covers: [webhook.limit]
    <<: *on-each-host
    steps:
      - $row.host
      - as: bot
        repeat: 4
        steps: [{ do: register-webhook, with: { url: "${host.url}/${index}" } }]
        covers: webhook.limit
        save: five
      - as: bot
        race:
          - { request: POST /v1/webhooks, json: { url: "${host.url}/a" }, expect: { status: [201, 409] } }
          - { request: POST /v1/webhooks, json: { url: "${host.url}/b" }, expect: { status: [201, 409] } }
        matches: { $unordered: [{ status: 201 }, { status: 409 }] }

  - id: enabling-a-sixth-is-refused
    covers: [webhook.limit-on-enable]
    <<: *on-each-host
    steps:
      - $row.host
      - *register-five
      # It is enabled already, so it is no sixth.
      - &enable-the-first
        as: bot
        request: PATCH /v1/webhooks/${five.0.webhook.id}
        json: { enabled: true }
        expect: { status: 200 }
      - &disable-the-first
        as: bot
        request: PATCH /v1/webhooks/${five.0.webhook.id}
        json: { enabled: false }
        expect: { status: 200 }
      - *enable-the-first
      - *disable-the-first
      - as: bot
        do: register-webhook
        with: { url: "${host.url}/sixth" }
        expect: { status: [201, 409] }
        covers: webhook.limit
        save: sixth
        save_response: answer
      - { value: $answer.status, matches: 201, covers: webhook.limit-counts-enabled }
      # A target that counts disabled endpoints never has a sixth to enable.
      - { value: [$answer], where: { status: 201 }, save: registered }
      - each: $registered
        steps:
          - as: bot
            request: PATCH /v1/webhooks/${five.0.webhook.id}
            json: { enabled: true }
            expect: *over-limit
          - { as: bot, do: list-webhooks, where: { enabled: false }, matches: [{ id: $five.0.webhook.id }] }
          - as: bot
            request: PATCH /v1/webhooks/${five.0.webhook.id}
            json: { events: [message.read] }
            expect: { status: 200 }
          - { as: bot, do: update-webhook, with: { hook: $sixth, set: { enabled: false } } }
      - *enable-the-first

  - id: disabled-endpoints-leave-all-five-places
    since: 2026-08-22
    covers: [webhook.limit-counts-enabled]
    <<: *on-each-host
    steps:
      - $row.host
      - *register-five
      - { as: bot, each: $five, steps: [{ do: update-webhook, with: { hook: $item, set: { enabled: false } } }] }
      - as: bot
        repeat: 5
        steps: [{ do: register-webhook, with: { url: "${host.url}/new-${index}" } }]
        covers: webhook.limit-counts-enabled
        save: five
      - as: bot
        do: register-webhook
        with: { url: "${host.url}/sixth" }
        expect: *over-limit
        covers: webhook.limit
        save: sixth
      - { as: bot, do: list-webhooks, matches: { $length: 10 }, covers: webhook.list }
