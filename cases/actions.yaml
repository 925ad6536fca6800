# The suite's helpers. `in` is a group or a direct conversation from `given`, or any `{ id: ... }`.

requirements:
  invocation.delivered:
    level: must
    says: When a person invokes an agent in a group, it gets message.received with an invocation id.
    source: guides/group-conversations#receive-an-invocation
    explains: [invocation.per-agent, invocation.by-reply, invocation.payload]
  history.before-sequence:
    level: must
    says: before_sequence gives only older messages, so paging back yields each once and then an empty page.
    source: guides/conversation-history#pagination
    explains: [boundary.history-pages]

define:
  # `to` is the event to answer. Its ids can be given one by one instead.
  - &reply
    to: null
    conversation_id: $to.data.message.conversation_id
    invocation_id: $to.data.invocation_id
    text: Thursday works
    reply_to: null
    key: $unique
  - &stream-query
    stream: true
    conversation_id: $conversation_id
    invocation_id: $invocation_id
    reply_to: $reply_to
  - &stream-headers { Idempotency-Key: $key, x-vercel-ai-ui-message-stream: v1 }
  # A send of several parts may make several messages. Most cases send one, and want only that.
  - &first-message
    result: { message_id: $sent.messages.0.id, message: $sent.messages.0, messages: $sent.messages }
  - &not-system { sender: { kind: { $not: system } } }

actions:
  # As a person: invoke an agent in a group. The result is the agent's event.
  invoke:
    covers: invocation.delivered
    params: [agent, in]
    optional: { text: "When are we free?" }
    steps:
      - do: message.send
        with: { conversation_id: $in.id, text: $text, invoke: [$agent.id] }
        save: sent
      - as: agent
        event: message.received
        where: { data: { message: { id: $sent.message_id } } }
        matches: { data: { invocation_id: { $type: string }, message: { conversation_id: $in.id } } }

  # As an agent: send JSON. `reply_to` is a message id. The result has the `message_id` and the `message`.
  send:
    says: ["sends ${parts}", "to ${conversation_id}", "in reply to ${reply_to}", "for the invocation ${invocation_id}"]
    optional: { <<: *reply, parts: [{ type: text, text: $text }], target: { message_id: $reply_to } }
    steps:
      - request: POST /v1/messages
        headers: { Idempotency-Key: $key }
        json:
          conversation_id: $conversation_id
          invocation_id: $invocation_id
          parts: $parts
          reply_to: $target
        expect: { status: 202 }
        save: sent
    2026-08-22: *first-message

  # As an agent: the same as a stream. `frames` replaces all of it.
  stream:
    says: [streams a reply, "to ${conversation_id}", "for the invocation ${invocation_id}"]
    optional:
      <<: *reply
      frames:
        - { type: start }
        - { type: text-start, id: answer }
        - { type: text-delta, id: answer, delta: $text }
        - { type: text-end, id: answer }
        - { type: finish, finishReason: stop }
        - "[DONE]"
    steps:
      - request: POST /v1/messages
        query: *stream-query
        headers: *stream-headers
        stream: $frames
        expect: { status: 202 }
        save: sent
    2026-08-22: *first-message

  # As an agent: the first half of `stream`. The result is for `finish-stream` or `drop`.
  open-stream:
    says: [opens a stream, "to ${conversation_id}", "for the invocation ${invocation_id}"]
    optional: *reply
    steps:
      - request: POST /v1/messages
        query: *stream-query
        headers: *stream-headers
        stream:
          - { type: start }
          - { type: text-start, id: answer }
          - { type: text-delta, id: answer, delta: $text }
        hold: true

  finish-stream:
    says: finishes the stream
    params: [held]
    steps:
      - resume: $held
        stream: [{ type: text-end, id: answer }, { type: finish, finishReason: stop }, "[DONE]"]
        expect: { status: 202 }
        save: sent
    2026-08-22: *first-message

  # As an agent: every page of its history, newest first.
  full-history:
    says: reads its history of ${in}
    params: [in]
    optional: { limit: null }
    steps:
      - request: GET /v1/conversations/${in.id}/messages
        query: { limit: $limit }
        pages:
          items: messages
          next: { before_sequence: $page.messages.-1.sequence }
          covers: history.before-sequence
        expect: { status: 200 }

  # The same without system messages, which a direct conversation may have. In a group, one rule forbids them.
  history:
    params: [in]
    optional: { limit: null }
    steps:
      - { do: full-history, with: { in: { id: $in.id }, limit: $limit }, where: *not-system }

  # As a person: what they see, newest first, without system messages.
  transcript:
    params: [in]
    steps:
      - { do: message.list, with: { conversation_id: $in.id }, save: seen }
      - { value: $seen.messages, where: *not-system }

  # As a person: the ids of a group's people and agents, in any order.
  members:
    params: [in]
    steps:
      - { do: group.members, with: { conversation_id: $in.id }, save: group }
    result: $group.participant_ids

  # As a group's creator: install an agent, then add it.
  add-agent:
    params: [agent, in]
    steps:
      - { do: agent.install, with: { agent_id: $agent.id } }
      - { do: group.add, with: { conversation_id: $in.id, participant_id: $agent.id } }

  # As an agent: propose a group. This and the next three give the response, `{ invite: ... }`.
  invite:
    says: ["invites ${user_ids}", "into ${conversation_id}", "for ${ttl_seconds} s"]
    params: [user_ids]
    optional: { title: Founders dinner, reason: null, conversation_id: null, ttl_seconds: null, key: $unique }
    steps:
      - request: POST /v1/groups/invites
        headers: { Idempotency-Key: $key }
        json:
          title: $title
          user_ids: $user_ids
          reason: $reason
          conversation_id: $conversation_id
          ttl_seconds: $ttl_seconds
        expect: { status: 201 }

  read-invite:
    says: reads ${id}
    params: [id]
    steps:
      - request: GET /v1/groups/invites/${id}
        expect: { status: 200 }

  accept:
    says: accepts ${id}
    params: [id]
    steps:
      - request: POST /v1/groups/invites/${id}/accept
        expect: { status: 200 }

  decline:
    says: declines ${id}
    params: [id]
    steps:
      - request: POST /v1/groups/invites/${id}/decline
        expect: { status: 200 }
