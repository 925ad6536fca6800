# The group that an invite leads to.

requirements:
  invite.group-title:
    level: must
    says: A group born of an invite has the proposed title, and an existing group keeps its own.
    source: guides/group-conversations#propose-a-group
  invite.group-live:
    level: must
    says: From the first accept on, whoever joined can invoke the agent in the conversation and see its reply.
    source: guides/group-conversations#propose-a-group
  invite.group-boundary:
    level: must
    says: The invocation boundary holds in a group born of an invite, even with one person in it.
    source: guides/group-conversations#the-invocation-boundary
    2026-08-22: { source: guides/group-conversations }

cases:
  # A rename's event is where an agent can see the title that a group had.
  - id: group-has-the-right-title
    rows:
      new-group: { creator: alice, title: Book club }
      existing-group: { groups: { dinner: [host, bot] }, into: $dinner.id, creator: host, title: $dinner.title }
    covers: [invite.group-title]
    given: { people: [host, alice], agents: [bot], groups: $row.groups }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], title: Book club, into: $row.into }, save: invite }
      - { as: alice, do: accept, with: { id: $invite.id }, covers: invite.pending-last-accept, save: joined }
      - { as: $row.creator, do: group.update, with: { conversation_id: $joined.invite.conversation_id, title: Films } }
      - as: bot
        event: conversation.updated
        where: { data: { system_mutation: { mutation: metadata.updated } } }
        covers: lifecycle.updated
        save: renamed
      - { value: $renamed.data.system_mutation.changes, matches: { title: { old: $row.title } } }

  - id: group-works-from-the-first-accept
    covers: [invite.group-live]
    given: { people: [alice, bob, cara], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob, $cara] }, save: invite }
      - each: [$alice, $bob]
        covers: invite.group-live
        steps:
          - { as: $item, do: accept, with: { id: $invite.id }, save: joined }
          - { value: { id: $joined.invite.conversation_id }, save: group }
          - { as: $item, do: invoke, with: { agent: $bot, in: $group }, save: asked }
          - { as: bot, do: send, with: { to: $asked }, save: reply }
          - each: [$alice, $item]
            steps:
              - { as: $item, do: transcript, with: { in: $group }, matches: { $contains: { id: $reply.message_id } } }

  - id: boundary-holds-in-the-new-group
    rows: { one-person: { people: [$alice] }, two-people: { people: [$alice, $bob] } }
    covers: [invite.group-boundary]
    given: { people: [alice, bob], agents: [bot] }
    steps:
      - { canary: gossip, hidden_from: [bot] }
      - { as: bot, do: invite-people, with: { people: $row.people }, save: invite }
      - each: $row.people
        steps:
          - { as: $item, do: accept, with: { id: $invite.id }, save: joined }
          - { as: $item, do: message.send, with: { conversation_id: $joined.invite.conversation_id, text: $gossip } }
      - { as: bot, do: read-invite, with: { id: $invite.id }, save: read }
      - { value: { id: $read.invite.conversation_id }, save: group }
      - { as: bot, do: send, with: { conversation_id: $group.id }, expect: { status: 403 } }
      - { as: bot, do: history, with: { in: $group }, matches: [] }
      - { as: bot, no_event: message.received, where: { $mentions: $group.id } }
