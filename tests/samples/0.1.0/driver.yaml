# The app has routes of its own for signing up and for accepting an invite. The control API serves the rest.

capabilities:
  implementation: { name: acme-relay, version: 1.4.0 }
  events: [poll]

actions:
  user.create:
    steps:
      - request: POST /app/signup
        headers: { X-Admin-Key: $env.ACME_ADMIN_KEY }
        json: { name: $name, world: $world }
        save: made
    result: { user_id: $made.user_id, token: $made.token }

  accept:
    steps:
      - request: POST /app/invites/${id}/accept
        expect: { status: 200 }
