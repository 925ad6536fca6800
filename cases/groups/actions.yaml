# Helpers that several files of the groups profile use.

actions:
  # As an agent: like `answer-invocation`, for `stream`, which has a rule of its own.
  stream-to-invocation:
    covers: invocation.streamed-reply
    params: [to]
    optional: { text: Thursday works, reply_to: null, key: $unique }
    steps:
      - { do: stream, with: { to: $to, text: $text, reply_to: $reply_to, key: $key } }

  # As a person: pick two agents for one message. The result is a list of their events.
  invoke-both:
    covers: invocation.per-agent
    params: [first, second, in]
    steps:
      - do: message.send
        with: { conversation_id: $in.id, text: Any ideas, invoke: [$first.id, $second.id] }
        save: sent
      - each: [$first, $second]
        steps:
          - as: $item
            event: message.received
            where: { data: { message: { id: $sent.message_id } } }
            matches: { agent_id: $item.id, data: { invocation_id: { $type: string } } }

  # As an agent: wait for the one invocation that a person's message makes. The result is its event.
  invoked-by:
    since: 2026-08-22
    params: [id]
    steps:
      - event: message.received
        where: { data: { message: { id: $id } } }
        matches: { agent_id: $as.id, data: { invocation_id: { $type: string } } }
        once: true

  # As a person: `add-agent`, then wait until the agent is told. This and the next two give its event.
  add-and-notify:
    params: [agent, in]
    steps:
      - { do: add-agent, with: { agent: $agent, in: $in } }
      - as: $agent
        event: conversation.added
        where: { data: { conversation_id: $in.id } }
        covers: lifecycle.added

  # As a person: remove an agent from a group.
  remove-and-notify:
    params: [agent, in]
    steps:
      - { do: group.remove, with: { conversation_id: $in.id, participant_id: $agent.id } }
      - as: $agent
        event: conversation.removed
        where: { data: { conversation_id: $in.id } }
        covers: lifecycle.removed

  # As a person: change a group's title or avatar.
  rename-and-notify:
    params: [agent, in]
    optional: { title: null, avatar_url: null }
    steps:
      - { do: group.update, with: { conversation_id: $in.id, title: $title, avatar_url: $avatar_url } }
      - as: $agent
        event: conversation.updated
        where: { data: { conversation_id: $in.id, system_mutation: { mutation: metadata.updated } } }
        covers: lifecycle.updated

  # As an agent: have these people install it.
  invite-installs:
    params: [people]
    steps:
      - each: $people
        steps: [{ do: agent.install, with: { user_id: $item.id, agent_id: $as.id } }]

  # As an agent: have these people install it, then `invite` them and check the answer. The result is the invite.
  invite-people:
    params: [people]
    optional: { into: null, title: Founders dinner, reason: null, ttl_seconds: null, key: $unique }
    steps:
      - { do: invite-installs, with: { people: $people } }
      - do: invite
        with:
          user_ids: $people.*.id
          conversation_id: $into
          title: $title
          reason: $reason
          ttl_seconds: $ttl_seconds
          key: $key
        matches: { invite: { state: pending, members: { $each: { state: invited } } } }
        covers: invite.create
        save: made
      - { value: $made, matches: { invite: { conversation_id: $into } }, covers: invite.destination }
    result: $made.invite

  # As a person: the messages with an invite card in a conversation, newest first.
  invite-cards:
    params: [in]
    steps:
      - { do: message.list, with: { conversation_id: $in.id }, save: seen }
      - value: $seen.messages
        where:
          parts: { $contains: { type: data, data: { $any_of: [{ type: group_invite }, { kind: group_invite }] } } }

  # As the proposing agent: the invite has this state and these members, and those who accepted really are in its
  # conversation. `hosts` are the people of an existing destination. The result is the invite now.
  invite-stands:
    params: [invite, state, members]
    optional: { hosts: [] }
    steps:
      - do: read-invite
        with: { id: $invite.id }
        matches: { invite: { id: $invite.id, state: $state, members: { $unordered: $members } } }
        save: current
      - { value: $members, where: { state: accepted }, save: joined }
      - { value: { $concat: [$hosts.*.id, $joined.*.user_id, [$as.id]] }, save: everyone }
      - each: $joined
        covers: invite.membership
        steps:
          - do: group.members
            with: { user_id: $item.user_id, conversation_id: $current.invite.conversation_id }
            matches: { participant_ids: { $unordered: $everyone } }
      - each: $hosts
        covers: invite.membership
        steps:
          - do: group.members
            with: { user_id: $item.id, conversation_id: $invite.conversation_id }
            matches: { participant_ids: { $unordered: $everyone } }
    result: $current.invite

  # As the proposing agent: it got an event for each answer in this invite.
  invite-answers-reported:
    params: [invite]
    steps:
      - { value: $invite.members, where: { state: accepted }, save: joined }
      - each: $joined
        covers: invite.event-joined
        steps:
          - event: group.invite.joined
            where: { data: { invite_id: $invite.id, user_id: $item.user_id } }
            matches: { agent_id: $as.id, data: { conversation_id: $invite.conversation_id } }
      - { value: $invite.members, where: { state: declined }, save: declined }
      - each: $declined
        covers: invite.event-declined
        steps:
          - event: group.invite.declined
            where: { data: { invite_id: $invite.id, user_id: $item.user_id } }
            matches: { agent_id: $as.id }

  # The same, with the closing event if the invite is closed, and no others.
  invite-reported:
    params: [invite]
    steps:
      - { do: invite-answers-reported, with: { invite: $invite } }
      - { value: [$invite], where: { state: completed }, save: if_completed }
      - each: $if_completed
        covers: invite.event-completed
        steps:
          - event: group.invite.completed
            where: { data: { invite_id: $invite.id } }
            matches: { agent_id: $as.id, data: { conversation_id: $invite.conversation_id } }
      - { value: [$invite], where: { state: expired }, save: if_expired }
      - each: $if_expired
        covers: invite.event-expired
        steps:
          - { event: group.invite.expired, where: { data: { invite_id: $invite.id } }, matches: { agent_id: $as.id } }
      - { no_event: group.invite.*, where: { data: { invite_id: $invite.id } }, covers: invite.events-once }
