# Each event type reaches the endpoints that subscribe to it, and no other. Edits and unsends are left to the messaging
# profile, since a target need not serve their routes.

define:
  - &sent { as: bot, at: $inbox, save: got }
  - &signed { value: $got.delivery, matches: { $signed_with: $hook.signing_secret }, covers: webhook.signature }
  - &answer { as: bot, do: send, with: { conversation_id: $chat.id }, save: answer }
  - &answered { conversation_id: $chat.id, message_id: $answer.message_id }
  - &like { message_id: $answer.message_id, type: like }
  - &reacted { <<: *sent, matches: { data: { reaction: { <<: *like, actor: { id: $alice.id } } } } }
  - &marked { <<: *sent, matches: { data: *answered } }
  - &membership { conversation_id: $dinner.id, participant_id: $bot.id }
  - &add { as: alice, do: group.add, with: *membership }
  - &changed { <<: *sent, matches: { data: { conversation_id: $dinner.id, actor: { id: $alice.id } } } }
  - &of-invite { <<: *sent, matches: { data: { invite_id: $made.invite.id } } }

cases:
  - id: every-kind-of-event-is-sent
    covers: [webhook.delivered]
    events: webhook
    rows:
      invocations:
        types: [message.received]
        last: message.received
        steps:
          - *add
          - as: alice
            do: message.send
            with: { conversation_id: $dinner.id, text: Any ideas, invoke: [$bot.id] }
            save: asked
          - <<: *sent
            event: message.received
            matches: { data: { invocation_id: { $type: string }, message: { id: $asked.message_id } } }
      reactions:
        types: [reaction.added, reaction.removed]
        last: reaction.removed
        steps:
          - *answer
          - { as: alice, do: message.react, with: { <<: *like, operation: add } }
          - { <<: *reacted, event: reaction.added }
          - { as: alice, do: message.react, with: { <<: *like, operation: remove } }
          - { <<: *reacted, event: reaction.removed }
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
          - { as: alice, do: accept, with: { id: $made.invite.id } }
          - { <<: *of-invite, event: group.invite.joined }
          - { as: bob, do: decline, with: { id: $made.invite.id } }
          - { <<: *of-invite, event: group.invite.declined }
          - { <<: *of-invite, event: group.invite.completed }
      expired-invite:
        types: [group.invite.expired]
        last: group.invite.expired
        steps:
          - { as: bot, do: invite, with: { user_ids: [$alice.id] }, save: made }
          - { as: alice, do: decline, with: { id: $made.invite.id } }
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
      - { as: bot, do: register-webhook, with: { url: $unrelated.url, events: [message.edited] } }
      - $row.steps
      - *signed
      - covers: webhook.filter
        steps:
          - { as: bot, event: $row.last, at: $named }
          - { as: bot, no_event: $row.types, at: $unrelated }
    finally: [{ as: bot, do: delete-all-webhooks }]
