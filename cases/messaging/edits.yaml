requirements:
  edit.served:
    level: should
    says: PATCH /v1/messages/{id} is served.
    source: api-reference/openapi.yaml#editMessage
    until: 2026-07-31
  edit.replaces:
    level: must
    says: An edit replaces every part and the fallback text, and keeps the id, place, sender and creation time.
    source: concepts#edit-and-unsend
    explains: [edit.revisions]
  edit.revisions:
    level: must
    says: Each edit keeps the earlier parts and fallback text as a revision, oldest first.
    source: guides/conversation-history
    explains: [edit.times]
  edit.times:
    level: must
    says: edited_at is the time of the latest edit, and a revision's replaced_at that of the edit which replaced it.
    source: reference/events#messageedited
  edit.limit:
    level: must
    says: A message takes five edits, and a sixth gets 409.
    source: reference/limits#message-edit-and-unsend
  edit.window:
    level: must
    says: A message can be edited for 15 minutes after it was sent, and then gets 409.
    source: reference/limits#message-edit-and-unsend
    explains: [unsend.window]
  edit.sender-only:
    level: must
    says: An edit by anyone but the sender, or of no message, gets 404 not_found.
    source: concepts#edit-and-unsend
    explains: [unsend.sender-only]
  edit.valid-parts:
    level: must
    says: The new parts are valid, include text and hold no media or voice memo, or the edit gets 422 invalid_request.
    source: api-reference/openapi.yaml#editMessage
    2026-08-22:
      says: An edit with anything but exactly one valid text part gets 422 invalid_request, and changes nothing.
      source: api-reference/openapi.yaml#MessageEditInput
  edit.text-only:
    level: must
    says: A message that has no text, or has an attachment, cannot be edited.
    source: api-reference/openapi.yaml#editMessage
    2026-08-22:
      says: Editing a message with no text, such as a link, an attachment or a contact card, gets 422 invalid_request.
  edit.no-group-components:
    level: must
    says: An edit that would bring a component into a group gets 422 invalid_request, and changes nothing.
    source: components/index#fallback-and-compatibility
    until: 2026-07-31
  edit.event:
    level: must
    says: A person's edit reaches the agent once, as message.edited with the new message and its number of revisions.
    source: reference/events#messageedited
    explains: [edit.group-event]
  edit.no-echo:
    level: should
    says: An agent gets no event for its own edit.
    source: reference/events#messageedited
  edit.group-event:
    level: must
    says: In a group, an edit reaches every agent that the message invoked.
    source: reference/events#messageedited
  edit.group-scope:
    level: must
    says: In a group, an edit reaches no agent that the message did not invoke, and none that has been removed.
    source: reference/events#messageedited
    explains: [unsend.group-scope]

features:
  # It also counts as served if it lets only the wrong agent through. No person probes it, since a target without the
  # route may answer their token with 401.
  edits:
    until: 2026-07-31
    covers: edit.served
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot, rival] } }
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
    probe:
      - { as: bot, do: edit-message, with: { id: $reply.message.id } }
      - { as: rival, do: edit-message, with: { id: $reply.message.id } }
      - { as: bot, do: edit-message, with: { id: $asked.data.message.id } }

define:
  - &world { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &group { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
  - &senders { agent: { by: bot, says: agent-says }, person: { by: alice, says: person-says } }
  - &unedited { parts: [{ text: Monday }], fallback_text: Monday, edited_at: { $absent: true } }
  - &not-found { status: 404, body: { error: { code: not_found } } }
  - &invalid { status: 422, body: { error: { code: invalid_request } } }
  - &text { type: text, text: Friday }
  - &link { type: link_preview, url: "https://example.com/menu" }
  - &data { type: data, data: { seats: 4, fallback: Four seats } }
  - &edited
    id: $draft.id
    conversation_id: $chat.id
    sequence: $draft.sequence
    sender: { kind: $draft.sender.kind, id: $draft.sender.id }
    parts: [{ part_index: 0, type: text, text: Friday }]
    fallback_text: Friday
    status: { $any_of: [sent, delivered] }
    delivered_at: { $any_of: [{ $absent: true }, { $after: { time: $draft.created_at, within: 60 } }] }
    created_at: { $after: { time: $draft.created_at } }
  - &one-revision
    edited_at: { $after: { time: $draft.created_at, within: 60 } }
    revisions:
      - parts: [{ part_index: 0, type: text, text: Monday }]
        fallback_text: Monday
        replaced_at: { $after: { time: $draft.created_at, within: 60 } }
  # The same two for 2026-08-22, where a text part need not have an index.
  - &edited-text
    id: $draft.id
    conversation_id: $chat.id
    sequence: $draft.sequence
    sender: { kind: $draft.sender.kind, id: $draft.sender.id }
    parts: [{ part_index: { $any_of: [0, { $absent: true }] }, type: text, text: Friday }]
    fallback_text: Friday
    status: { $any_of: [sent, delivered] }
    delivered_at: { $any_of: [{ $absent: true }, { $after: { time: $draft.created_at, within: 60 } }] }
    created_at: { $after: { time: $draft.created_at } }
  - &one-text-revision
    edited_at: { $after: { time: $draft.created_at, within: 60 } }
    revisions:
      - parts: [{ part_index: { $any_of: [0, { $absent: true }] }, type: text, text: Monday }]
        fallback_text: Monday
        replaced_at: { $after: { time: $draft.created_at, within: 60 } }

cases:
  - id: edit-replaces-the-message-in-place
    rows: *senders
    covers: [edit.replaces]
    needs: edits
    given: *world
    steps:
      - { as: $row.by, do: $row.says, with: { in: $chat, text: Monday }, save: draft }
      - { as: $row.by, do: $row.says, with: { in: $chat, text: Monday } }
      - { as: $row.by, do: edit-message, with: { id: $draft.id, text: Friday }, save: answer }
      - { value: $answer.message, matches: *edited, 2026-08-22: { matches: *edited-text } }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [*unedited, *edited]
        save: history
        2026-08-22: { matches: [*unedited, *edited-text] }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [*unedited, *edited]
        2026-08-22: { matches: [*unedited, *edited-text] }
      - value: [$answer.message, $history.1]
        matches: { $each: *one-revision }
        covers: edit.revisions
        2026-08-22: { matches: { $each: *one-text-revision } }

  - id: agent-can-edit-where-a-person-can
    covers: [edit.allowed]
    needs: edits
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: hers }
      - { as: alice, do: edit-message, with: { id: $hers.id } }
      - { as: bot, do: agent-says, with: { in: $chat }, save: draft }
      - { as: bot, do: edit-message, with: { id: $draft.id } }

  - id: edit-replaces-every-part
    until: 2026-07-31
    covers: [edit.replaces]
    needs: edits
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: asked }
      - { as: bot, do: agent-says, with: { in: $chat, reply_to: $asked.id }, save: draft }
      - { as: bot, do: edit-message, with: { id: $draft.id, parts: [*link, *text, *data] }, save: longer }
      - value: $longer.message
        matches:
          parts: &three
            - { type: link_preview, url: "https://example.com/menu", part_index: 0 }
            - { type: text, text: Friday, part_index: 1 }
            - { type: data, data: { seats: 4, fallback: Four seats }, part_index: 2 }
          fallback_text: Friday
          reply_to: { message_id: $asked.id }
      - { as: bot, do: edit-message, with: { id: $draft.id, text: Sunday }, save: shorter }
      - { value: $shorter.message.parts, matches: [{ part_index: 0, text: Sunday }] }
      - { value: $shorter.message.revisions, matches: [{}, { parts: *three }], covers: edit.revisions }

  - id: sixth-edit-is-refused
    rows: *senders
    covers: [edit.limit]
    needs: edits
    given: *world
    steps:
      - { as: $row.by, do: $row.says, with: { in: $chat, text: zero }, save: draft }
      # A refused edit is not one of the five.
      - { as: $row.by, request: "PATCH /v1/messages/${draft.id}", json: {}, expect: *invalid, covers: edit.valid-parts }
      - each: [one, two, three, four, five]
        steps: [{ as: $row.by, do: edit-message, with: { id: $draft.id, text: $item }, covers: edit.limit }]
      - { as: $row.by, do: edit-message, with: { id: $draft.id }, expect: { status: 409 }, covers: edit.limit }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ parts: [{ text: five }] }], save: history }
      - value: [$history.0.revisions.*.fallback_text, $history.0.revisions.*.parts.0.text]
        matches: { $each: [zero, one, two, three, four] }
        covers: edit.revisions
      - { as: $row.by, do: $row.says, with: { in: $chat }, save: next }
      - { as: $row.by, do: edit-message, with: { id: $next.id }, covers: edit.limit }

  - id: two-edits-cannot-both-be-the-fifth
    covers: [edit.limit]
    needs: edits
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: draft }
      - repeat: 4
        steps: [{ as: bot, do: edit-message, with: { id: $draft.id, text: $unique }, covers: edit.limit }]
      - race:
          - { as: bot, do: edit-message, with: { id: $draft.id, text: Noon }, expect: { status: [200, 409] } }
          - { as: bot, do: edit-message, with: { id: $draft.id, text: Dusk }, expect: { status: [200, 409] } }
        matches: { $unordered: [{ status: 200 }, { status: 409 }] }
        covers: edit.limit

  - id: edits-carry-their-own-times
    covers: [edit.times]
    needs: edits
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat }, save: draft }
      - { do: clock.advance, with: { seconds: 60 } }
      - { as: alice, do: edit-message, with: { id: $draft.id, text: Tuesday } }
      - { do: clock.advance, with: { seconds: 60 } }
      - { as: alice, do: edit-message, with: { id: $draft.id, text: Friday }, save: answer }
      - { as: bot, event: message.edited, where: { data: { revision_count: 2 } }, save: heard, covers: edit.event }
      - { as: bot, do: history, with: { in: $chat }, save: history }
      - value: [$answer.message, $heard.data.message, $history.0]
        matches:
          $each:
            created_at: { $after: { time: $draft.created_at } }
            edited_at: &second { $after: { time: $draft.created_at, seconds: 135, within: 25 } }
            revisions:
              - replaced_at: { $after: { time: $draft.created_at, seconds: 75, within: 25 } }
              - replaced_at: *second
      - { value: $heard.created_at, matches: *second, covers: envelope.values }

  # The edit inside the window must not start a new one.
  - id: window-closes-15-minutes-after-the-send
    covers: [edit.window]
    needs: edits
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: its }
      - { as: alice, do: person-says, with: { in: $chat }, save: hers }
      - { do: clock.advance, with: { seconds: 875 } }
      - covers: edit.window
        steps:
          - { as: bot, do: edit-message, with: { id: $its.id, text: In time } }
          - { as: alice, do: edit-message, with: { id: $hers.id, text: In time } }
          - { do: clock.advance, with: { seconds: 45 } }
          - { as: bot, do: edit-message, with: { id: $its.id }, expect: { status: 409 } }
          - { as: alice, do: edit-message, with: { id: $hers.id }, expect: { status: 409 } }
      - { as: bot, do: history, with: { in: $chat }, matches: { $each: { fallback_text: In time } } }

  - id: only-the-sender-edits
    covers: [edit.sender-only]
    also_in: groups
    needs: edits
    given: *group
    steps:
      - { as: bob, do: invoke, with: { agent: $bot, in: $dinner, text: Monday }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked, text: Monday }, save: reply }
      - each:
          - { by: $alice, id: $asked.data.message.id }
          - { by: $bot, id: $asked.data.message.id }
          - { by: $bob, id: $reply.message.id }
          - { by: $rival, id: $reply.message.id }
          - { by: $bot, id: msg_01k1m4q9vn2r7t9b4c6qdh8xwy }
        steps: [{ as: $item.by, do: edit-message, with: { id: $item.id }, expect: *not-found }]
        covers: edit.sender-only
      - { as: alice, do: transcript, with: { in: $dinner }, matches: [*unedited, *unedited] }
      - { as: bot, no_event: message.edited }
      - { as: bot, do: edit-message, with: { id: $reply.message.id } }

  - id: bad-replacement-is-refused
    rows:
      no-parts: { json: {} }
      empty-parts: { json: { parts: [] } }
      too-many-parts: { json: { parts: { $repeat: [[*text], 33] } }, 2026-08-22: { json: { parts: [*text, *text] } } }
      empty-text: { json: { parts: [{ type: text, text: "" }] } }
      long-text:
        json: { parts: [*text, &long { type: text, text: { $repeat: [é, 4097] } }] }
        2026-08-22: { json: { parts: [*long] } }
      link-alone: { json: { parts: [*link] } }
      long-data:
        until: 2026-07-31
        json: { parts: [*text, { type: data, data: { blob: { $repeat: [é, 8193] } } }] }
      bad-component:
        until: 2026-07-31
        json: { parts: [*text, { type: data, data: { kind: buttons, options: [] } }] }
      five-components:
        until: 2026-07-31
        json: { parts: [*text, &card { type: data, data: { kind: card, title: Menu } }, *card, *card, *card, *card] }
      invite-card: { json: { parts: [*text, { type: data, data: { kind: group_invite, type: group_invite } }] } }
      data-alone: { json: { parts: [*data] } }
      plain-http-link:
        until: 2026-07-31
        json: { parts: [*text, { type: link_preview, url: "http://example.com/menu" }] }
      text-and-link: { json: { parts: [*text, *link] }, since: 2026-08-22 }
      data-and-text: { json: { parts: [*data, *text] }, since: 2026-08-22 }
      media: { json: { parts: [*text, { type: media, url: "https://example.com/menu.png" }] } }
      voice-memo: { json: { parts: [*text, { type: voice_memo, url: "https://example.com/memo.m4a" }] } }
    covers: [edit.valid-parts]
    needs: edits
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat, text: Monday }, save: draft }
      - { as: bot, request: "PATCH /v1/messages/${draft.id}", json: $row.json, expect: *invalid }
      - { as: bot, do: history, with: { in: $chat }, matches: [*unedited] }
      - { as: bot, do: edit-message, with: { id: $draft.id }, save: answer }
      - { value: $answer.message.revisions, matches: { $length: 1 } }

  - id: largest-replacement-is-accepted
    covers: [edit.allowed]
    needs: edits
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: draft }
      - { as: bot, do: edit-message, with: { id: $draft.id, parts: { $repeat: [[*text], 32] } }, until: 2026-07-31 }
      - { as: bot, do: edit-message, with: { id: $draft.id, text: { $repeat: [é, 3999] } } }

  - id: only-plain-text-messages-are-edited
    rows:
      no-text: { parts: [*link] }
      attachment:
        first:
          - { as: bot, request: POST /v1/attachments, headers: { Content-Type: text/plain }, body: Hi, save: file }
        parts: [*text, &file { type: media, attachment_id: $file.attachment.id }]
        2026-08-22: { parts: [*file] }
      data: { since: 2026-08-22, parts: [*data] }
      voice-memo:
        since: 2026-08-22
        first:
          - as: bot
            request: POST /v1/attachments
            headers: { Content-Type: audio/mp4 }
            base64: AAAAHGZ0eXBNNEEg
            save: file
        parts: [{ type: voice_memo, attachment_id: $file.attachment.id }]
      contact-card:
        since: 2026-08-22
        first: [{ as: bot, request: GET /v1/agents/me, save: me, covers: profile.own }]
        parts: [{ type: data, data: { type: contact_card, handle: $me.agent.handle } }]
    covers: [edit.text-only]
    needs: edits
    given: *world
    steps:
      - $row.first
      - { as: bot, do: agent-says, with: { in: $chat, parts: $row.parts }, save: draft }
      - as: bot
        do: edit-message
        with: { id: $draft.id }
        expect: { status: [409, 422] }
        covers: edit.text-only
        2026-08-22: { expect: *invalid }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ revisions: [], edited_at: { $absent: true } }] }

  - id: edit-brings-no-component-into-a-group
    until: 2026-07-31
    covers: [edit.no-group-components]
    also_in: groups
    needs: edits
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked, text: Monday }, save: reply }
      - as: bot
        request: PATCH /v1/messages/${reply.message.id}
        json: { parts: [*text, { type: data, data: { kind: card, title: Menu } }] }
        expect: *invalid
      - { as: alice, do: transcript, with: { in: $dinner }, where: { id: $reply.message.id }, matches: [*unedited] }

  - id: edit-reaches-the-agent
    covers: [edit.event]
    needs: edits
    given: *world
    steps:
      - { as: alice, do: person-says, with: { in: $chat, text: Monday }, save: draft }
      - { as: bot, do: agent-hears, with: { message: $draft } }
      - { as: alice, do: edit-message, with: { id: $draft.id, text: Friday } }
      - as: bot
        event: message.edited
        matches: { data: { revision_count: 1, message: { $all_of: [*edited, *one-revision] } } }
        2026-08-22:
          matches: { data: { revision_count: 1, message: { $all_of: [*edited-text, *one-text-revision] } } }
      - { as: alice, do: edit-message, with: { id: $draft.id, text: Sunday } }
      - as: bot
        event: message.edited
        matches:
          data:
            revision_count: 2
            message: { fallback_text: Sunday, revisions: [{ fallback_text: Monday }, { fallback_text: Friday }] }
      - { as: bot, no_event: [message.edited, message.received], where: { $mentions: $draft.id } }

  - id: own-edit-does-not-come-back
    covers: [edit.no-echo]
    needs: edits
    given: *world
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: draft }
      - { as: bot, do: edit-message, with: { id: $draft.id } }
      - { as: bot, no_event: message.edited, covers: edit.no-echo }

  # One invocation has been answered and the other is pending.
  - id: edit-reaches-every-invoked-agent
    covers: [edit.group-event]
    also_in: groups
    needs: edits
    given: *group
    steps:
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Monday, invoke: [$bot.id, $rival.id] }
        save: sent
      - { as: bot, event: message.received, save: asked, covers: invocation.delivered }
      - { as: bot, do: answer-invocation, with: { to: $asked } }
      - { as: bob, do: edit-message, with: { id: $sent.message_id, text: Friday }, save: answer }
      - each: [$bot, $rival]
        steps:
          - as: $item
            event: message.edited
            once: true
            matches:
              data:
                message:
                  id: $sent.message_id
                  fallback_text: Friday
                  invoked_agents: { $any_of: [{ $absent: true }, { $contains: $item.id }] }
          - { as: $item, do: history, with: { in: $dinner }, matches: { $contains: { fallback_text: Friday } } }
          - value: $answer.message
            matches: { invoked_agents: { $any_of: [{ $absent: true }, { $contains: $item.id }] } }
            covers: edit.replaces

  - id: edit-reaches-an-agent-invoked-by-an-answer
    covers: [edit.group-event]
    also_in: groups
    needs: edits
    given: *group
    steps:
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bot, do: answer-invocation, with: { to: $asked }, save: reply }
      - as: bob
        do: message.send
        with: { conversation_id: $dinner.id, text: Ok, reply_to: $reply.message.id }
        save: sent
      - { as: bot, event: message.received, where: { $mentions: $sent.message_id }, covers: invocation.delivered }
      - { as: bob, do: edit-message, with: { id: $sent.message_id } }
      - as: bot
        event: message.edited
        matches: { data: { message: { id: $sent.message_id, reply_to: { message_id: $reply.message.id } } } }

  - id: edits-of-other-messages-stay-private
    covers: [edit.group-scope]
    also_in: groups
    needs: edits
    given: *group
    steps:
      - { canary: secret, hidden_from: [bot] }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Between us }, save: ambient }
      - { as: alice, do: invoke, with: { agent: $rival, in: $dinner }, save: asked }
      - { as: rival, do: answer-invocation, with: { to: $asked }, save: reply }
      - { as: alice, do: edit-message, with: { id: $ambient.message_id, text: $secret } }
      - { as: alice, do: edit-message, with: { id: $asked.data.message.id, text: $secret } }
      - { as: rival, do: edit-message, with: { id: $reply.message.id, text: $secret } }
      - { as: bot, no_event: message.edited }
      - { as: bot, do: history, with: { in: $dinner } }

  - id: removed-agent-hears-of-no-edit
    covers: [edit.group-scope]
    also_in: groups
    needs: edits
    given: *group
    steps:
      - { canary: secret, hidden_from: [bot] }
      - { as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: alice, do: edit-message, with: { id: $asked.data.message.id, text: $secret } }
      - { as: bot, no_event: message.edited }
