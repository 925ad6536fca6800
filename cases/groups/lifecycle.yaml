# The events that tell an agent of changes to a group.

requirements:
  lifecycle.added:
    level: must
    says: An agent that a person adds to a group gets one conversation.added.
    source: guides/group-conversations#membership-and-metadata-events
    2026-08-22: { source: guides/group-conversations#lifecycle-events }
  lifecycle.removed:
    level: must
    says: An agent that a person removes from a group gets one conversation.removed.
    source: guides/group-conversations#membership-and-metadata-events
    2026-08-22: { source: guides/group-conversations#lifecycle-events }
  lifecycle.updated:
    level: must
    says: A new title or avatar gives each active agent of the group, and no other, one conversation.updated.
    source: guides/group-conversations#membership-and-metadata-events
    2026-08-22: { source: guides/group-conversations#lifecycle-events }
  lifecycle.payload:
    level: must
    says: A lifecycle event names the person who acted and the participant affected, if there is one.
    source: guides/group-conversations#membership-and-metadata-events
    2026-08-22: { source: guides/group-conversations#lifecycle-events }
    explains: [lifecycle.about-others]
  lifecycle.mutation:
    level: must
    says: The system_mutation of a lifecycle event says what changed, with the old and the new values.
    source: &payloads reference/events#conversationadded-conversationupdated-and-conversationremoved
    explains: [lifecycle.race-updates, lifecycle.system-message]
  lifecycle.version:
    level: must
    says: The membership_version is the group's current one, which rises with each change of members and never falls.
    source: *payloads
  lifecycle.system-message:
    level: must
    says: A lifecycle event carries the group's system message, with the mutation as a text part and as a data part.
    source: *payloads
  lifecycle.system-message-shown:
    level: should
    says: The people in the group see the system message of a lifecycle event, from the sender `system`.
    source: *payloads
  lifecycle.about-others:
    level: must
    says: If an agent is told that someone else came or went, the event names that participant.
    source: guides/group-conversations#membership-and-metadata-events
    2026-08-22: { source: guides/group-conversations#lifecycle-events }
  lifecycle.silence-after-removal:
    level: must
    says: A removed agent gets no later event of that group.
    source: *payloads
    explains:
      - lifecycle.race-removal
      - group-scope.after-removal
      - receipt.group-scope
      - reaction.group-scope
      - edit.group-scope
      - lifecycle.updated
  lifecycle.time:
    level: must
    says: A lifecycle event and its system message are dated when the change was made.
    source: *payloads

actions:
  # As a person: the message in a lifecycle event is well formed, and is the one that they see, if they see it.
  check-system-message:
    covers: lifecycle.system-message
    params: [event, in]
    steps:
      - { value: $event.data.message, save: message }
      - value: $message
        matches:
          conversation_id: $in.id
          sender: { kind: system }
          parts: { $unordered: [{ type: text, text: $message.fallback_text }, { type: data }] }
          fallback_text: { $length: { $gt: 0 } }
          reply_to: { $not: { $type: object } }
          status: { $any_of: [sent, delivered, read, completed] }
          created_at: { $after: { time: $event.created_at, within: 60 } }
      - value: $message.parts.*.part_index
        matches: [0, 1]
        2026-08-22:
          value: $message.parts
          matches:
            - part_index: { $any_of: [{ $absent: true }, 0] }
            - part_index: { $any_of: [{ $absent: true }, 1] }
      - { do: message.list, with: { conversation_id: $in.id }, save: seen }
      - value: $seen.messages
        where: { $any_of: [{ id: $message.id }, { sequence: $message.sequence }] }
        matches:
          $each:
            id: $message.id
            sequence: $message.sequence
            sender: { kind: system, id: $message.sender.id }
            created_at: { $after: { time: $message.created_at } }

define:
  # A group's first agents may or may not get conversation.added, so `bot` joins later.
  - &dinner { people: [alice, bob, carol], agents: [bot, rival, host], groups: { dinner: [alice, bob, host] } }
  - &add-bot { as: alice, do: add-and-notify, with: { agent: $bot, in: $dinner }, save: added }
  - &add-rival { as: alice, do: add-and-notify, with: { agent: $rival, in: $dinner }, save: before }
  - &remove-bot { as: alice, do: remove-and-notify, with: { agent: $bot, in: $dinner }, save: removed }
  - &rename-group
    as: alice
    do: rename-and-notify
    with: { agent: $bot, in: $dinner, title: $unique }
    save: renamed
  - &people-changes
    person-added:
      change: [{ as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }]
      actor: { kind: user, id: $alice.id }
      who: { kind: user, id: $carol.id }
    person-removed:
      change: [{ as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bob.id } }]
      actor: { kind: user, id: $alice.id }
      who: { kind: user, id: $bob.id }
    person-leaves:
      change: [{ as: bob, do: group.leave, with: { conversation_id: $dinner.id } }]
      actor: { kind: user, id: $bob.id }
      who: { kind: user, id: $bob.id }

cases:
  - id: added-agent-is-told
    covers: [lifecycle.added]
    given: *dinner
    steps:
      - *add-rival
      - *add-bot
      - value: $added
        matches:
          agent_id: $bot.id
          data: { actor: { kind: user, id: $alice.id }, affected_participant: { kind: agent, id: $bot.id } }
        covers: lifecycle.payload
      - value: $added.data.system_mutation
        matches: &addition
          mutation: membership.added
          actor: { kind: user, id: $alice.id }
          affected_participant: { kind: agent, id: $bot.id }
          changes:
            state: { old: null, new: active }
            membership_version: { old: $before.data.membership_version, new: $added.data.membership_version }
        covers: lifecycle.mutation
      - value: $added.data.message.parts
        matches: { $contains: { data: { <<: *addition, type: group.mutation } } }
        covers: lifecycle.system-message
      - { as: alice, do: check-system-message, with: { event: $added, in: $dinner } }
      - as: bot
        no_event: [conversation.added, conversation.removed]
        where: { data: { conversation_id: $dinner.id } }

  - id: removed-agent-is-told
    covers: [lifecycle.removed]
    given: *dinner
    steps:
      - *add-bot
      - *remove-bot
      - value: $removed
        matches:
          agent_id: $bot.id
          data: { actor: { kind: user, id: $alice.id }, affected_participant: { kind: agent, id: $bot.id } }
        covers: lifecycle.payload
      - value: $removed.data.system_mutation
        matches: &removal
          mutation: membership.removed
          actor: { kind: user, id: $alice.id }
          affected_participant: { kind: agent, id: $bot.id }
          changes:
            # No page names the state of a removed participant.
            state: { old: active, new: { $any_of: [null, { $type: string, $not: active }] } }
            membership_version: { old: $added.data.membership_version, new: $removed.data.membership_version }
        covers: lifecycle.mutation
      - value: $removed.data.message.parts
        matches: { $contains: { data: { <<: *removal, type: group.mutation } } }
        covers: lifecycle.system-message
      - { as: alice, do: check-system-message, with: { event: $removed, in: $dinner } }
      - { as: bot, no_event: conversation.removed, where: { data: { conversation_id: $dinner.id } } }

  - id: first-agent-is-told-of-its-removal
    covers: [lifecycle.removed]
    given: { people: [alice], agents: [bot, host], groups: { dinner: [alice, bot, host] } }
    steps:
      - *remove-bot
      - value: $removed
        matches:
          agent_id: $bot.id
          data: { actor: { kind: user, id: $alice.id }, affected_participant: { kind: agent, id: $bot.id } }
        covers: lifecycle.payload

  - id: returning-agent-is-told-again
    covers: [lifecycle.added]
    given: *dinner
    steps:
      - *add-bot
      - *remove-bot
      - *add-bot
      - value: $added
        matches:
          agent_id: $bot.id
          data: { actor: { kind: user, id: $alice.id }, affected_participant: { kind: agent, id: $bot.id } }
        covers: lifecycle.payload
      - value: $added.data.system_mutation
        matches: { mutation: membership.added, changes: { state: { old: { $not: active }, new: active } } }
        covers: lifecycle.mutation
      - *rename-group
      - as: bot
        no_event: conversation.updated
        where: { data: { conversation_id: $dinner.id, system_mutation: { mutation: metadata.updated } } }
        covers: lifecycle.updated
      - *remove-bot

  - id: every-active-agent-is-told-of-an-update
    covers: [lifecycle.updated]
    rows:
      title:
        title: Supper
        changes:
          title: { old: $dinner.title, new: Supper }
          avatar_url: { $any_of: [{ $absent: true }, { old: null, new: null }] }
      avatar:
        avatar_url: "https://example.com/red.png"
        changes:
          title: { $any_of: [{ $absent: true }, { old: $dinner.title, new: $dinner.title }] }
          avatar_url: { old: null, new: "https://example.com/red.png" }
      both:
        title: Supper
        avatar_url: "https://example.com/red.png"
        changes:
          title: { old: $dinner.title, new: Supper }
          avatar_url: { old: null, new: "https://example.com/red.png" }
    given: { people: [alice, bob, carol], agents: [bot, rival, host], groups: { dinner: [alice, bob, host, rival] } }
    steps:
      - { as: alice, do: add-agent, with: { agent: $bot, in: $dinner } }
      - as: alice
        do: group.update
        with: { conversation_id: $dinner.id, title: $row.title, avatar_url: $row.avatar_url }
      - each: [$host, $rival, $bot]
        steps:
          - as: $item
            event: conversation.updated
            where: { data: { conversation_id: $dinner.id, system_mutation: { mutation: metadata.updated } } }
            once: true
            save: updated
          - value: $updated
            matches:
              agent_id: $item.id
              data: { actor: { kind: user, id: $alice.id }, affected_participant: { $absent: true } }
            covers: lifecycle.payload
          - value: $updated.data.system_mutation
            matches: &change
              actor: { kind: user, id: $alice.id }
              affected_participant: { $absent: true }
              changes: $row.changes
            covers: lifecycle.mutation
          - value: $updated.data.message.parts
            matches: { $contains: { data: { <<: *change, type: group.mutation, mutation: metadata.updated } } }
            covers: lifecycle.system-message
          - { as: alice, do: check-system-message, with: { event: $updated, in: $dinner } }
          - { value: $updated }
        save: told
      - value: $told.*.data.message.id
        matches: { $each: $told.0.data.message.id }
        covers: lifecycle.system-message
      - value: $told.*.data.membership_version
        matches: { $each: $told.0.data.membership_version }
        covers: lifecycle.version
      - { value: $told.1.event_id, matches: { $not: $told.0.event_id }, covers: group.event-ids }

  - id: update-stays-in-its-group
    covers: [lifecycle.updated]
    given: { people: [alice], agents: [bot, rival], groups: { dinner: [alice, bot], lunch: [alice, rival] } }
    steps:
      - *rename-group
      - { as: rival, no_event: conversation.updated, where: { $mentions: metadata.updated } }

  - id: old-values-are-the-latest-ones
    covers: [lifecycle.mutation]
    given: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
    steps:
      - as: alice
        steps:
          - { do: rename-and-notify, with: { agent: $bot, in: $dinner, title: Supper } }
          - { do: rename-and-notify, with: { agent: $bot, in: $dinner, avatar_url: "https://example.com/red.png" } }
          - { do: rename-and-notify, with: { agent: $bot, in: $dinner, title: Brunch }, save: title }
          - do: rename-and-notify
            with: { agent: $bot, in: $dinner, avatar_url: "https://example.com/blue.png" }
            save: avatar
      - value: $title.data.system_mutation.changes
        matches:
          title: { old: Supper, new: Brunch }
          avatar_url:
            $any_of: [{ $absent: true }, { old: "https://example.com/red.png", new: "https://example.com/red.png" }]
      - value: $avatar.data.system_mutation.changes
        matches:
          title: { $any_of: [{ $absent: true }, { old: Brunch, new: Brunch }] }
          avatar_url: { old: "https://example.com/red.png", new: "https://example.com/blue.png" }

  - id: version-follows-the-agent
    covers: [lifecycle.version]
    given: *dinner
    steps:
      - *add-rival
      - *add-bot
      - { value: $added.data.membership_version, matches: { $gt: $before.data.membership_version } }
      - *rename-group
      - { value: $renamed.data.membership_version, matches: { $gte: $added.data.membership_version } }
      - *remove-bot
      - value: $removed.data
        matches:
          membership_version: { $gt: $renamed.data.membership_version }
          system_mutation: { changes: { membership_version: { old: $renamed.data.membership_version } } }
      - *add-bot
      - { value: $added.data.membership_version, matches: { $gt: $removed.data.membership_version } }

  # A rename may raise the version too, so the next addition shows what the change did.
  - id: version-counts-people-too
    covers: [lifecycle.version]
    rows: *people-changes
    given: *dinner
    steps:
      - *add-bot
      - $row.change
      - *add-rival
      - value: $before.data.system_mutation
        matches: { changes: { membership_version: { old: { $gt: $added.data.membership_version } } } }
      - *rename-group
      - { value: $renamed.data.membership_version, matches: { $gte: $before.data.membership_version } }

  # Such events are optional, so the case can only rule out false ones.
  - id: events-about-others-name-them
    covers: [lifecycle.about-others]
    rows:
      <<: *people-changes
      agent-added:
        change: [{ as: alice, do: add-agent, with: { agent: $rival, in: $dinner } }]
        actor: { kind: user, id: $alice.id }
        who: { kind: agent, id: $rival.id }
      agent-removed:
        change: [{ as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $host.id } }]
        actor: { kind: user, id: $alice.id }
        who: { kind: agent, id: $host.id }
    given: *dinner
    steps:
      - *add-bot
      - $row.change
      - as: bot
        no_event: conversation.*
        where:
          data:
            conversation_id: $dinner.id
            message: { id: { $not: $added.data.message.id } }
            $not: { actor: $row.actor, affected_participant: $row.who }

  # A target may let only the creator change a group, so the case can only rule out a wrong actor.
  - id: actor-need-not-be-the-creator
    covers: [lifecycle.payload]
    rows:
      added: { do: group.add, who: $rival.id, told: rival }
      updated: { do: group.update, title: Supper, told: bot }
      removed: { do: group.remove, who: $bot.id, told: bot }
    given:
      people: [alice, bob, carol]
      agents: [bot, rival, host]
      groups: { dinner: [alice, bob, host] }
      direct: { chat: [bob, rival] }
    steps:
      - *add-bot
      - as: bob
        do: $row.do
        with: { conversation_id: $dinner.id, participant_id: $row.who, title: $row.title }
        refused: either
      - as: $row.told
        no_event: conversation.*
        where:
          data:
            conversation_id: $dinner.id
            message: { id: { $not: $added.data.message.id } }
            $not: { actor: { kind: user, id: $bob.id }, system_mutation: { actor: { kind: user, id: $bob.id } } }

  - id: events-are-dated-by-the-change
    covers: [lifecycle.time]
    given: *dinner
    steps:
      - *add-rival
      - { do: clock.advance, with: { seconds: 150 } }
      - *add-bot
      - *rename-group
      - *remove-bot
      - value: [$added, $renamed, $removed]
        matches:
          $each:
            created_at: { $after: { time: $before.created_at, seconds: 180, within: 60 } }
            data: { message: { created_at: { $after: { time: $before.created_at, seconds: 180, within: 60 } } } }

  - id: people-see-the-system-messages
    covers: [lifecycle.system-message-shown]
    given: *dinner
    steps:
      - *add-bot
      - *rename-group
      - *remove-bot
      - { as: bob, do: message.list, with: { conversation_id: $dinner.id }, save: seen }
      - each: [$added.data.message, $renamed.data.message, $removed.data.message]
        steps: [{ value: $seen.messages, matches: { $contains: { id: $item.id, sender: { id: system } } } }]
        covers: lifecycle.system-message-shown

  - id: removed-agent-hears-no-more
    covers: [lifecycle.silence-after-removal]
    given: *dinner
    steps:
      - *add-bot
      - *remove-bot
      - as: alice
        steps:
          - { do: group.update, with: { conversation_id: $dinner.id, title: Supper } }
          - { do: group.update, with: { conversation_id: $dinner.id, avatar_url: "https://example.com/red.png" } }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $carol.id } }
          - { do: add-agent, with: { agent: $rival, in: $dinner } }
          - { do: invoke, with: { agent: $host, in: $dinner } }
          - { do: group.remove, with: { conversation_id: $dinner.id, participant_id: $host.id } }
      - { as: bob, do: group.leave, with: { conversation_id: $dinner.id } }
      - { as: bot, no_event: [conversation.*, message.*], where: { $mentions: $dinner.id } }
