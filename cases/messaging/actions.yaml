# Helpers that several files of the messaging profile use.

define:
  # From 2026-08-22, a file given by URL may be copied to the target's own storage.
  - &elsewhere { $type: string, $not: { $regex: '^https://example\.com/' } }

actions:
  # As an agent: `send` in a direct conversation, where that only sets the scene. Like `person-says`, it gives the
  # stored message, or the first of several.
  agent-says:
    covers: send.accepted
    params: [in]
    optional: { text: null, parts: null, reply_to: null, key: $unique }
    steps:
      - do: send
        with: { conversation_id: $in.id, text: $text, parts: $parts, reply_to: $reply_to, key: $key }
        save: sent
    result: $sent.message

  # As an agent: `send` parts, and check that they come back with every field that they had.
  send-parts:
    params: [in, parts]
    steps:
      - { do: send, with: { conversation_id: $in.id, parts: $parts }, matches: { message: { parts: $parts } } }
    # A copy has a name and a size of its own too, so its fields are left to the cases about them.
    2026-08-22:
      steps:
        - { do: send, with: { conversation_id: $in.id, parts: $parts }, save: sent }
        - value: { $concat: $sent.messages.*.parts }
          matches: { $any_of: [$parts, { $contains: { type: { $any_of: [media, voice_memo] }, url: *elsewhere } }] }
      result: $sent

  # As an agent: send exactly this body. The result is like that of `send`.
  send-body:
    says: sends ${json}
    params: [json]
    optional: { key: $unique }
    steps:
      - request: POST /v1/messages
        headers: { Idempotency-Key: $key }
        json: $json
        expect: { status: 202 }
        2026-08-22: { save: sent }
    2026-08-22:
      result: { message_id: $sent.messages.0.id, message: $sent.messages.0, messages: $sent.messages }

  # As an agent: send these `parts`, or this whole `json`, and get 422 invalid_request.
  send-invalid-body:
    optional: { in: null, parts: null, json: { conversation_id: $in.id, parts: $parts } }
    steps:
      - { do: send-body, with: { json: $json }, expect: { status: 422 }, save: refusal }
      - { value: $refusal, matches: { error: { code: invalid_request } }, covers: send.invalid-code }

  # As an agent: each of these components, sent alone, is stored with all its fields.
  send-components:
    params: [in, all]
    steps:
      - { each: $all, steps: [{ do: send-parts, with: { in: $in, parts: [{ type: data, data: $item }] } }] }

  # As an agent: each of these components, sent alone, gets 422.
  send-invalid-components:
    params: [in, all]
    steps:
      - { each: $all, steps: [{ do: send-invalid-body, with: { in: $in, parts: [{ type: data, data: $item }] } }] }

  # As an agent: `stream` these chunks, and then the text "Thursday works".
  stream-chunks:
    params: [in, chunks]
    steps:
      - do: stream
        with:
          conversation_id: $in.id
          frames:
            $concat:
              - [{ type: start }]
              - $chunks
              - - { type: text-start, id: answer }
                - { type: text-delta, id: answer, delta: Thursday works }
                - { type: text-end, id: answer }
                - { type: finish, finishReason: stop }
                - "[DONE]"

  # As an agent: upload a file, given in base64. The default is `png` of attachments.yaml. The result is the attachment.
  upload-attachment:
    says: uploads a file of type ${type}
    covers: attachment.upload
    optional:
      type: image/png
      bytes: iVBORw0KGgoAAAANSUhEUgAAAQQAAAADAQAAAABdAUyrAAAADElEQVR42mNgoAcAAABmAAG3DsHrAAAAAElFTkSuQmCC
    steps:
      - request: POST /v1/attachments
        headers: { Content-Type: $type, X-Relay-Filename: sample }
        base64: $bytes
        expect: { status: 201 }
        save: uploaded
    result: $uploaded.attachment

  # As an agent: add or remove a reaction. The result is the response.
  agent-reacts:
    says: ["reacts to ${id}: ${operation} ${type}", $emoji, "on part ${part_index}"]
    params: [id]
    optional: { operation: add, type: emoji, emoji: 🔥, part_index: null }
    steps:
      - request: POST /v1/messages/${id}/reactions
        json: { operation: $operation, type: $type, emoji: $emoji, part_index: $part_index }
        expect: { status: 200 }

  # As an agent: mark a message as delivered. The result is the response.
  agent-takes-delivery:
    since: 2026-08-22
    says: marks ${id} as delivered in ${in}
    params: [in, id]
    steps:
      - { request: "POST /v1/conversations/${in.id}/delivered", json: { message_id: $id }, expect: { status: 200 } }

  # As an agent: start responding to a message. The result is the response.
  agent-responds:
    since: 2026-08-22
    says: ["starts responding to ${id} in ${in}", "for the invocation ${invocation_id}"]
    params: [in, id]
    optional: { label: null, invocation_id: null }
    steps:
      - request: POST /v1/conversations/${in.id}/responding
        json: { message_id: $id, label: $label, invocation_id: $invocation_id }
        expect: { status: 200 }

  # As an agent: start or stop typing.
  agent-types:
    params: [in]
    optional: { started: true, label: null, invocation_id: null }
    steps:
      - request: POST /v1/conversations/${in.id}/typing
        json: { started: $started, label: $label, invocation_id: $invocation_id }
        expect: { status: 204 }

  # As an agent: wait for a message of a direct conversation. The result is the event.
  agent-hears:
    covers: events.direct-message
    params: [message]
    steps:
      - { event: message.received, where: { data: { message: { id: $message.id } } } }

  # As an agent: read a person's profile. The result is the response.
  look-up-user:
    params: [id]
    steps:
      - { request: "GET /v1/users/${id}", expect: { status: 200 } }

  # As an agent: every page of its conversations, less the one that creating an agent may open with its owner.
  all-conversations:
    optional: { limit: null }
    steps:
      - { request: GET /v1/agents/me, save: me, covers: profile.own }
      - request: GET /v1/conversations
        query: { limit: $limit }
        pages: { items: conversations, next: { cursor: $page.next_cursor }, covers: conversation.paging }
        expect: { status: 200 }
        where: { $not: { counterpart_user: { id: $me.agent.owner_user_id } } }

  # As an agent: the reactions that its history shows on one message.
  reactions-on:
    params: [message]
    steps:
      - do: history
        with: { in: { id: $message.conversation_id } }
        where: { id: $message.id }
        matches: [{ reactions: { $type: array } }]
        save: found
    result: $found.0.reactions

  # As a person: the conversation is still empty.
  nothing-stored:
    covers: send.refusal-stores-nothing
    params: [in]
    steps:
      - { do: transcript, with: { in: $in }, matches: [] }

  # With no actor: two lists of all that an agent has sent, oldest first: from its history, and as the person sees it.
  # `in` is an id.
  sent-in-both-views:
    since: 2026-08-22
    params: [person, agent, in]
    steps:
      - { as: $agent, do: history, with: { in: { id: $in } }, where: &own { sender: { id: $agent.id } }, save: its }
      - { as: $person, do: transcript, with: { in: { id: $in } }, where: *own, save: theirs }
      - each: [$its, $theirs]
        steps:
          - { value: [], save: oldest_first }
          - { each: $item, steps: [{ value: { $concat: [[$item], $oldest_first] }, save: oldest_first }] }
          - value: $oldest_first
