# Each event type reaches the endpoints that subscribe to it, and no other.

define:
  - &sent { as: bot, at: $inbox, save: got }
  - &signed { value: $got.delivery, matches: { $signed_with: $hook.signing_secret }, covers: webhook.signature }
  - &answer { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
  - &answered { conversation_id: $chat.id, message_id: $answer.message_id }
  - &alice { kind: user, id: $alice.id }
  - &liked { message_id: $answer.message_id, type: like, part_index: null, actor: *alice }
  - &thumbed { <<: *liked, type: emoji, emoji: 👍 }
  - &marked
    <<: *sent
    matches: { data: { <<: *answered, through_sequence: $answer.message.sequence, participant: *alice } }
  - &membership { conversation_id: $dinner.id, participant_id: $bot.id }
  - &add { as: alice, do: group.add, with: *membership }
  - &changed { <<: *sent, matches: { data: { conversation_id: $dinner.id, actor: { id: $alice.id } } } }
  - &of-invite { <<: *sent, matches: { data: { invite_id: $made.invite.id } } }
  - &its-group { invite_id: $made.invite.id, conversation_id: $live.invite.conversation_id }
  - &write { as: alice, do: person-says, with: { in: $chat, text: Monday }, save: draft }
  - &invoke
    as: alice
    do: message.send
    with: { conversation_id: $dinner.id, text: Monday, invoke: [$bot.id] }
    save: asked
  - &its-message
    { as: alice, do: transcript, with: { in: $dinner }, matches: [{ id: $asked.message_id }], save: shown }
  - &draft { value: $shown.0, save: draft }
  - &which { id: $draft.id, conversation_id: $draft.conversation_id, sequence: $draft.sequence }
  - &edit { as: alice, do: edit-message, with: { id: $draft.id, text: Friday } }
  - &edited
    <<: *sent
    event: message.edited
    matches:
      data:
        revision_count: 1
        message: { <<: *which, sender: *alice, parts: [{ text: Friday }], revisions: [{ parts: [{ text: Monday }] }] }
  - &unsend { as: alice, do: unsend-message, with: { id: $draft.id } }
  - &unsent
    <<: *sent
    event: message.unsent
    matches: { data: { message_id: $draft.id, conversation_id: $draft.conversation_id, sequence: $draft.sequence } }
  - &edits { feature: edits, types: [message.edited], last: message.edited }
  - &unsends { feature: unsends, types: [message.unsent], last: message.unsent }

cases:
  - id: every-kind-of-event-is-sent
    covers: [webhook.delivered]
    events: webhook
    needs: $row.feature
    rows:
      invocations:
        types: [message.received]
        last: message.received
        steps:
          - *add
          - *invoke
          - <<: *sent
            event: message.received
            matches: { data: { invocation_id: { $type: string }, message: { id: $asked.message_id } } }
      edits: { <<: *edits, steps: [*write, *edit, *edited] }
      group-edits: { <<: *edits, steps: [*add, *invoke, *its-message, *draft, *edit, *edited] }
      unsends: { <<: *unsends, steps: [*write, *unsend, *unsent] }
      group-unsends: { <<: *unsends, steps: [*add, *invoke, *its-message, *draft, *unsend, *unsent] }
      reactions:
        types: [reaction.added, reaction.removed]
        last: reaction.removed
        steps:
          - *answer
          - { as: alice, do: person-likes, with: { id: $answer.message_id } }
          - <<: *sent
            event: reaction.added
            matches: { data: { reaction: { <<: *liked, operation: add } } }
            2026-08-22: { matches: { data: { reaction: { <<: *thumbed, operation: add } } } }
          - { as: alice, do: person-likes, with: { id: $answer.message_id, operation: remove } }
          - <<: *sent
            event: reaction.removed
            matches: { data: { reaction: { <<: *liked, operation: remove } } }
            2026-08-22: { matches: { data: { reaction: { <<: *thumbed, operation: remove } } } }
      receipts:
        types: [message.delivered, message.read]
        last: message.read
        steps:
          - *answer
          - { as: alice, do: message.mark, with: { <<: *answered, state: delivered } }
          - { <<: *marked, event: message.delivered }
          - { as: alice, do: message.mark, with: { <<: *answered, state: read } }
          - { <<: *marked, event: message.read }
      lifecycle:
        types: [conversation.added, conversation.updated, conversation.removed]
        last: conversation.removed
        steps:
          - *add
          - { <<: *changed, event: conversation.added }
          - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Lunch } }
          - { <<: *changed, event: conversation.updated }
          - { as: alice, do: group.remove, with: *membership }
          - { <<: *changed, event: conversation.removed }
      invites:
        types: [group.invite.joined, group.invite.declined, group.invite.completed]
        last: group.invite.completed
        steps:
          - { as: bob, do: agent.install, with: { agent_id: $bot.id } }
          - { as: bot, do: invite, with: { user_ids: [$alice.id, $bob.id] }, save: made }
          - { as: alice, do: accept, with: { id: $made.invite.id }, save: live }
          - <<: *sent
            event: group.invite.joined
            matches: { data: { <<: *its-group, user_id: $alice.id } }
          - { as: bob, do: decline, with: { id: $made.invite.id } }
          - <<: *sent
            event: group.invite.declined
            matches: { data: { invite_id: $made.invite.id, user_id: $bob.id } }
          - { <<: *sent, event: group.invite.completed, matches: { data: *its-group } }
      expired-invite:
        types: [group.invite.expired]
        last: group.invite.expired
        steps:
          - { as: bot, do: invite, with: { user_ids: [$alice.id] }, save: made }
          - { as: alice, do: decline, with: { id: $made.invite.id } }
          - { <<: *of-invite, event: group.invite.expired }
      deadline:
        types: [group.invite.expired]
        last: group.invite.expired
        steps:
          - { as: bot, do: invite, with: { user_ids: [$alice.id], ttl_seconds: 600 }, save: made }
          - { do: clock.advance, with: { seconds: 660 } }
          - { <<: *of-invite, event: group.invite.expired }
    given:
      people: [alice, bob]
      agents: [bot, other]
      direct: { chat: [alice, bot] }
      groups: { dinner: [alice, other] }
    steps:
      - { receiver: inbox }
      - { receiver: named }
      - { receiver: unrelated }
      - { as: bot, do: register-webhook, with: { url: $inbox.url }, save: hook }
      - { as: bot, do: register-webhook, with: { url: $named.url, events: $row.types } }
      - { value: [[message.edited], [message.unsent]], where: { $not: $row.types }, save: other_types }
      - { as: bot, do: register-webhook, with: { url: $unrelated.url, events: $other_types.0 } }
      - $row.steps
      - *signed
      - covers: webhook.filter
        steps:
          - { as: bot, event: $row.last, at: $named }
          - { as: bot, no_event: $row.types, at: $unrelated }
    finally: [{ as: bot, do: delete-all-webhooks }]
