# A driver for a server with no control API. Its app signs people in with a cookie,
# has an admin key for making accounts, and answers 400 when it refuses an act.

capabilities:
  implementation: { name: acme-relay, version: 1.4.0 }
  clock: shared
  events: [poll]

define:
  - &admin { X-Admin-Key: $env.ACME_ADMIN_KEY }
  - &refusals [400]

actions:
  user.create:
    steps:
      - request: POST /admin/users
        headers: *admin
        json: { name: $name }
        expect: { status: 201 }
        save_response: made
    # With `headers` in place of `token`, these go on every request as that person.
    result: { user_id: $made.body.id, headers: { Cookie: "session=${made.cookies.session}" } }

  agent.create:
    steps:
      - { request: POST /admin/bots, headers: *admin, json: { name: $name }, save: made }
    result: { agent_id: $made.id, token: $made.key }

  clock.advance:
    steps:
      - { request: POST /admin/clock, headers: *admin, json: { seconds: $seconds } }

  # From here on, requests are made as the person whom `user_id` names.
  agent.install:
    steps:
      - { request: "POST /app/bots/${agent_id}/install", save: chat }
    result: { conversation_id: $chat.id }

  agent.uninstall:
    steps:
      - { request: "POST /app/bots/${agent_id}/uninstall" }

  agent.block:
    steps:
      - { request: "POST /app/bots/${agent_id}/block" }

  group.create:
    steps:
      - request: POST /app/chats
        json: { title: $title, people: $user_ids, bots: $agent_ids }
        refused: *refusals
        save: chat
    result: { conversation_id: $chat.id }

  group.add:
    steps:
      - { request: "PUT /app/chats/${conversation_id}/members/${participant_id}", refused: *refusals }

  group.remove:
    steps:
      - { request: "DELETE /app/chats/${conversation_id}/members/${participant_id}", refused: *refusals }

  group.leave:
    steps:
      - { request: "POST /app/chats/${conversation_id}/leave", refused: *refusals }

  # A parameter that the case did not give is left out.
  group.update:
    steps:
      - request: PATCH /app/chats/${conversation_id}
        json: { title: $title, avatar_url: $avatar_url }
        refused: *refusals

  group.members:
    steps:
      - { request: "GET /app/chats/${conversation_id}/members", save: members }
    result: { participant_ids: $members.*.id }

  message.send:
    steps:
      - request: POST /app/chats/${conversation_id}/messages
        json: { text: $text, invoke: $invoke, reply_to: $reply_to }
        refused: *refusals
        save: sent
    result: { message_id: $sent.id }

  message.list:
    steps:
      - { request: "GET /app/chats/${conversation_id}/messages" }
