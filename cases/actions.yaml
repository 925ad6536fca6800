# The suite's helpers. `in` is a group or a direct conversation from `given`, or any `{ id: ... }`.

requirements:
  invocation.delivered:
    level: must
    says: When a person invokes an agent in a group, it gets message.received with an invocation id.
    source: guides/group-conversations#receive-an-invocation
    explains: [invocation.per-agent, invocation.by-reply, invocation.payload]
  invocation.reply:
    level: must
    says: A JSON reply with the invocation id is accepted, and the group sees it.
    source: guides/group-conversations#reply-to-an-invocation
    explains: [history.replies, invocation.several-pending]
  history.before-sequence:
    level: must
    says: before_sequence gives only older messages, so paging back yields each once and then an empty page.
    source: guides/conversation-history#pagination
    explains: [boundary.history-pages]
  direct.stored:
    level: must
    says: What either side writes in a direct conversation is stored there.
    source: guides/conversation-lifecycle#active-conversation
  edit.allowed:
    level: must
    says: Both an agent and a person can edit a text message that they have just sent.
    source: concepts#edit-and-unsend
  unsend.allowed:
    level: must
    says: Both an agent and a person can unsend a message that they have just sent.
    source: concepts#edit-and-unsend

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

  # As an agent: `send`, where the reply only sets the scene. A failure is blamed on the rule for replies.
  answer-invocation:
    covers: invocation.reply
    params: [to]
    optional: { text: Thursday works, reply_to: null, key: $unique }
    steps:
      - { do: send, with: { to: $to, text: $text, reply_to: $reply_to, key: $key } }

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

  # As an agent: the second half of `stream`, with the same result.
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

  # As a person: write in a direct conversation. Unlike `message.send`, it reads the message back, and gives it.
  person-says:
    covers: direct.stored
    params: [in]
    optional: { text: "Are you there?", reply_to: null }
    steps:
      - { do: message.send, with: { conversation_id: $in.id, text: $text, reply_to: $reply_to }, save: sent }
      - { do: transcript, with: { in: $in }, where: { id: $sent.message_id }, matches: { $length: 1 }, save: found }
    result: $found.0

  # As a person: add or remove the tapback `like`, or its emoji where there are no tapbacks.
  person-likes:
    params: [id]
    optional: { operation: add }
    steps:
      - do: message.react
        with: { message_id: $id, operation: $operation, type: like }
        2026-08-22: { with: { message_id: $id, operation: $operation, type: emoji, emoji: 👍 } }

  # As a message's sender: edit it. The result is the response.
  edit-message:
    says: edits ${id} to ${parts}
    covers: edit.allowed
    params: [id]
    optional: { text: Make it Friday, parts: [{ type: text, text: $text }] }
    steps:
      - { request: "PATCH /v1/messages/${id}", json: { parts: $parts }, expect: { status: 200 } }

  # As a message's sender: unsend it. The result is the response.
  unsend-message:
    says: unsends ${id}
    covers: unsend.allowed
    params: [id]
    steps:
      - { request: "DELETE /v1/messages/${id}", expect: { status: 200 } }

  # As an agent: mark a message as read. The result is the response.
  agent-reads:
    says: marks ${id} as read in ${in}
    params: [in, id]
    steps:
      - { request: "POST /v1/conversations/${in.id}/read", json: { message_id: $id }, expect: { status: 200 } }

  # With no actor: the statuses of a person's messages, newest first, as the person sees them and then as the agent
  # does. The pages differ on whose view shows the agent's watermark, so either may.
  statuses-in-both-views:
    params: [person, agent, in]
    steps:
      - { as: $person, do: transcript, with: { in: $in }, where: { sender: { kind: user } }, save: theirs }
      - { as: $agent, do: history, with: { in: $in }, where: { sender: { kind: user } }, save: its }
    result: [$theirs.*.status, $its.*.status]

  # As a person: what agents have written there, newest first.
  agent-replies:
    params: [in]
    steps:
      - { do: transcript, with: { in: $in }, where: { sender: { kind: agent } } }

  # As a person: `responses` are those of rival replies. What was accepted is what the group has. The result is the
  # replies in the group.
  at-most-one-reply:
    params: [in, responses]
    steps:
      - { do: agent-replies, with: { in: $in }, matches: { $length: { $lte: 1 } }, save: replies }
      - { value: $responses, where: { status: 202 }, save: accepted }
      - each: $accepted
        steps:
          - value: $replies
            matches: [{ id: $item.body.message_id }]
            2026-08-22: { matches: [{ id: $item.body.messages.0.id }] }
      # A reply whose connection was cut (status 0) may have been committed first.
      - each: $replies
        steps:
          - value: $responses
            matches: { $contains: { $any_of: [{ status: 202, body: { message_id: $item.id } }, { status: 0 }] } }
            2026-08-22:
              matches:
                $contains: { $any_of: [{ status: 202, body: { messages: [{ id: $item.id }] } }, { status: 0 }] }
    result: $replies
