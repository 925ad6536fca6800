# Each event type reaches the endpoints that subscribe to it, and no other.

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
          - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - as: alice
            do: message.send
            with: { conversation_id: $dinner.id, text: Monday, invoke: [$bot.id] }
            save: asked
          - as: bot
            event: message.received
            at: $inbox
            matches: { data: { invocation_id: { $type: string }, message: { id: $asked.message_id } } }
            save: got
      edits:
        feature: edits
        types: [message.edited]
        last: message.edited
        steps:
          - { as: alice, do: person-says, with: { in: $chat, text: Monday }, save: draft }
          - { as: alice, do: edit-message, with: { id: $draft.id, text: Friday } }
          - as: bot
            event: message.edited
            at: $inbox
            matches:
              data:
                revision_count: 1
                message:
                  id: $draft.id
                  conversation_id: $draft.conversation_id
                  sequence: $draft.sequence
                  sender: { kind: user, id: $alice.id }
                  parts: [{ text: Friday }]
                  revisions: [{ parts: [{ text: Monday }] }]
            save: got
      group-edits:
        feature: edits
        types: [message.edited]
        last: message.edited
        steps:
          - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - as: alice
            do: message.send
            with: { conversation_id: $dinner.id, text: Monday, invoke: [$bot.id] }
            save: asked
          - { as: alice, do: transcript, with: { in: $dinner }, matches: [{ id: $asked.message_id }], save: shown }
          - { value: $shown.0, save: draft }
          - { as: alice, do: edit-message, with: { id: $draft.id, text: Friday } }
          - as: bot
            event: message.edited
            at: $inbox
            matches:
              data:
                revision_count: 1
                message:
                  id: $draft.id
                  conversation_id: $draft.conversation_id
                  sequence: $draft.sequence
                  sender: { kind: user, id: $alice.id }
                  parts: [{ text: Friday }]
                  revisions: [{ parts: [{ text: Monday }] }]
            save: got
      unsends:
        feature: unsends
        types: [message.unsent]
        last: message.unsent
        steps:
          - { as: alice, do: person-says, with: { in: $chat, text: Monday }, save: draft }
          - { as: alice, do: unsend-message, with: { id: $draft.id } }
          - as: bot
            event: message.unsent
            at: $inbox
            matches:
              data: { message_id: $draft.id, conversation_id: $draft.conversation_id, sequence: $draft.sequence }
            save: got
      group-unsends:
        feature: unsends
        types: [message.unsent]
        last: message.unsent
        steps:
          - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - as: alice
            do: message.send
            with: { conversation_id: $dinner.id, text: Monday, invoke: [$bot.id] }
            save: asked
          - { as: alice, do: transcript, with: { in: $dinner }, matches: [{ id: $asked.message_id }], save: shown }
          - { value: $shown.0, save: draft }
          - { as: alice, do: unsend-message, with: { id: $draft.id } }
          - as: bot
            event: message.unsent
            at: $inbox
            matches:
              data: { message_id: $draft.id, conversation_id: $draft.conversation_id, sequence: $draft.sequence }
            save: got
      reactions:
        types: [reaction.added, reaction.removed]
        last: reaction.removed
        steps:
          - { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
          - { as: alice, do: person-likes, with: { id: $answer.message_id } }
          - as: bot
            event: reaction.added
            at: $inbox
            matches:
              data:
                reaction:
                  message_id: $answer.message_id
                  type: like
                  part_index: null
                  actor: { kind: user, id: $alice.id }
                  operation: add
            save: got
            2026-08-22:
              matches:
                data:
                  reaction:
                    message_id: $answer.message_id
                    type: emoji
                    emoji: 👍
                    part_index: null
                    actor: { kind: user, id: $alice.id }
                    operation: add
          - { as: alice, do: person-likes, with: { id: $answer.message_id, operation: remove } }
          - as: bot
            event: reaction.removed
            at: $inbox
            matches:
              data:
                reaction:
                  message_id: $answer.message_id
                  type: like
                  part_index: null
                  actor: { kind: user, id: $alice.id }
                  operation: remove
            save: got
            2026-08-22:
              matches:
                data:
                  reaction:
                    message_id: $answer.message_id
                    type: emoji
                    emoji: 👍
                    part_index: null
                    actor: { kind: user, id: $alice.id }
                    operation: remove
      receipts:
        types: [message.delivered, message.read]
        last: message.read
        steps:
          - { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
          - as: alice
            do: message.mark
            with: { conversation_id: $chat.id, message_id: $answer.message_id, state: delivered }
          - as: bot
            event: message.delivered
            at: $inbox
            matches:
              data:
                conversation_id: $chat.id
                message_id: $answer.message_id
                through_sequence: $answer.message.sequence
                participant: { kind: user, id: $alice.id }
            save: got
          - as: alice
            do: message.mark
            with: { conversation_id: $chat.id, message_id: $answer.message_id, state: read }
          - as: bot
            event: message.read
            at: $inbox
            matches:
              data:
                conversation_id: $chat.id
                message_id: $answer.message_id
                through_sequence: $answer.message.sequence
                participant: { kind: user, id: $alice.id }
            save: got
      lifecycle:
        types: [conversation.added, conversation.updated, conversation.removed]
        last: conversation.removed
        steps:
          - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - as: bot
            event: conversation.added
            at: $inbox
            matches: { data: { conversation_id: $dinner.id, actor: { id: $alice.id } } }
            save: got
          - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Lunch } }
          - as: bot
            event: conversation.updated
            at: $inbox
            matches: { data: { conversation_id: $dinner.id, actor: { id: $alice.id } } }
            save: got
          - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - as: bot
            event: conversation.removed
            at: $inbox
            matches: { data: { conversation_id: $dinner.id, actor: { id: $alice.id } } }
            save: got
      invites:
        types: [group.invite.joined, group.invite.declined, group.invite.completed]
        last: group.invite.completed
        steps:
          - { as: bob, do: agent.install, with: { agent_id: $bot.id } }
          - { as: bot, do: invite, with: { user_ids: [$alice.id, $bob.id] }, save: made }
          - { as: alice, do: accept, with: { id: $made.invite.id }, save: live }
          - as: bot
            event: group.invite.joined
            at: $inbox
            matches:
              data: { invite_id: $made.invite.id, conversation_id: $live.invite.conversation_id, user_id: $alice.id }
            save: got
          - { as: bob, do: decline, with: { id: $made.invite.id } }
          - as: bot
            event: group.invite.declined
            at: $inbox
            matches: { data: { invite_id: $made.invite.id, user_id: $bob.id } }
            save: got
          - as: bot
            event: group.invite.completed
            at: $inbox
            matches: { data: { invite_id: $made.invite.id, conversation_id: $live.invite.conversation_id } }
            save: got
      expired-invite:
        types: [group.invite.expired]
        last: group.invite.expired
        steps:
          - { as: bot, do: invite, with: { user_ids: [$alice.id] }, save: made }
          - { as: alice, do: decline, with: { id: $made.invite.id } }
          - as: bot
            event: group.invite.expired
            at: $inbox
            matches: { data: { invite_id: $made.invite.id } }
            save: got
      deadline:
        types: [group.invite.expired]
        last: group.invite.expired
        steps:
          - { as: bot, do: invite, with: { user_ids: [$alice.id], ttl_seconds: 600 }, save: made }
          - { do: clock.advance, with: { seconds: 660 } }
          - as: bot
            event: group.invite.expired
            at: $inbox
            matches: { data: { invite_id: $made.invite.id } }
            save: got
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
      # Each row leaves its last event in `got`.
      - $row.steps
      - { value: $got.delivery, matches: { $signed_with: $hook.signing_secret }, covers: webhook.signature }
      - covers: webhook.filter
        steps:
          - { as: bot, event: $row.last, at: $named }
          - { as: bot, no_event: $row.types, at: $unrelated }
    finally: [{ as: bot, do: delete-all-webhooks }]
