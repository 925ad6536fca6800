# The rules that walks need beyond those of the other files. The harness writes the walks from seeds, and `export` shows
# them as walks.yaml and in walks/.

requirements:
  group.any-order:
    level: must
    says: Whatever came before it, an act in a group has its documented outcome.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }
  group.members:
    level: must
    says: A group's members are those who were added or accepted an invite, and have not left or been removed since.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }
    explains:
      - boundary.members-only
      - lifecycle.silence-after-removal
      - limit.active-participants
      - group.race-additions
      - group.user-lookup-ends
      - user.scope-ends
      - conversation.not-found
      - conversation.list-scope
      - invite.destination-agent
      - invite.agent-stays-removed
      - invite.no-way-back
      - history.participants-only
      - reaction.participants-only
      - receipt.participants-only
      - typing.participants-only
      - lifecycle.about-others
  group.transcript:
    level: must
    says: A group holds each message that was accepted, once and in order, and none that was refused.
    source: guides/group-conversations#reply-to-an-invocation
  group.invocations-only:
    level: must
    says: From a group, an agent gets one message.received for each message that invoked it, and no other.
    source: guides/group-conversations#the-invocation-boundary
    2026-08-22: { source: reference/events#messagereceived }
  invocation.by-mention:
    since: 2026-08-22
    level: must
    says: A person's mention of an active agent in a group invokes it, once. No other mention invokes anyone.
    source: guides/sending-messages#mentions
  invocation.shared-by-batch:
    since: 2026-08-22
    level: must
    says: >-
      Each message of a send that invokes an agent comes as its own message.received, and all have one invocation id.
    source: guides/group-conversations#reply-to-an-invocation

cases:
  - id: a-short-walk
    covers: [group.any-order]
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
    steps:
      - { as: bob, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
      - { as: alice, do: message.send, with: { conversation_id: $dinner.id, text: Welcome back }, save: aside }
      - as: alice
        do: members
        with: { in: $dinner }
        matches: { $unordered: [$alice.id, $bot.id, $rival.id] }
        covers: group.members
      - as: alice
        do: transcript
        with: { in: $dinner }
        matches: [{ id: $aside.message_id }, { id: $asked.data.message.id }]
        covers: group.transcript
      - { as: bot, no_event: message.received, where: { $mentions: $dinner.id }, covers: group.invocations-only }
