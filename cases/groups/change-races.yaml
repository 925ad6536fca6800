# Races between changes to a group, and between a change and what it rules out. See races.yaml.

requirements:
  lifecycle.race-removal:
    level: must
    says: A message that the group stored after an agent's removal does not reach that agent, however soon it came.
    source: guides/group-conversations#the-invocation-boundary
    2026-08-22: { source: reference/events#conversationadded-conversationupdated-and-conversationremoved }
  lifecycle.race-updates:
    level: must
    says: Of renames at the same time, each reports the title that it really replaced.
    source: guides/group-conversations#membership-and-metadata-events
    2026-08-22: { source: guides/group-conversations#lifecycle-events }
  invocation.race-events:
    level: must
    says: An agent that is reading its events while several groups invoke it at the same time misses none.
    source: guides/group-conversations#receive-an-invocation

cases:
  - id: two-removals-leave-an-agent
    covers: [limit.last-agent-always]
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bot, rival], lunch: [alice, bot] } }
    steps:
      - { as: alice, do: group.remove, with: { conversation_id: $lunch.id, participant_id: $bot.id }, refused: either }
      - { as: alice, do: members, with: { in: $lunch }, where: $bot.id, save: if_guarded }
      - each: { $repeat: [$if_guarded, 6] }
        as: alice
        steps:
          - race:
              - { do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id }, refused: either }
              - { do: group.remove, with: { conversation_id: $dinner.id, participant_id: $rival.id }, refused: either }
          - { do: members, with: { in: $dinner }, matches: { $length: { $gte: 2 } } }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id }, refused: either }
          - { do: group.add, with: { conversation_id: $dinner.id, participant_id: $rival.id }, refused: either }

  - id: invocation-that-loses-to-a-removal-is-not-delivered
    covers: [lifecycle.race-removal]
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
    steps:
      - repeat: 8
        steps:
          - race:
              - { as: alice, do: group.remove, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
              - as: bob
                do: message.send
                with: { conversation_id: $dinner.id, text: Quick, invoke: [$bot.id] }
                refused: either
          - { as: alice, do: group.add, with: { conversation_id: $dinner.id, participant_id: $bot.id } }
          - as: bot
            event: conversation.removed
            where: { data: { affected_participant: { id: $bot.id } } }
            covers: lifecycle.removed
            save: removed
          - as: bot
            event: conversation.added
            where: { data: { membership_version: { $gt: $removed.data.membership_version } } }
            covers: lifecycle.added
            save: added
          - value: { from: $removed.data.message.sequence, to: $added.data.message.sequence }
        save: absences
      - each: $absences
        steps:
          - as: bot
            no_event: message.received
            where: { data: { message: { conversation_id: $dinner.id, sequence: { $gt: $item.from, $lt: $item.to } } } }

  # The app may refuse a rename that meets another, so the events are read up to that of a last one.
  - id: each-title-is-replaced-once
    covers: [lifecycle.race-updates]
    given: { people: [alice, bob], agents: [bot, rival], groups: { dinner: [alice, bob, bot, rival] } }
    steps:
      - repeat: 4
        as: alice
        steps:
          - race:
              - &rename { do: group.update, with: { conversation_id: $dinner.id, title: $unique }, refused: either }
              - *rename
              - *rename
      - { as: alice, do: group.update, with: { conversation_id: $dinner.id, title: Last } }
      - repeat: 13
        until: { new: Last }
        covers: lifecycle.updated
        steps:
          - { as: bot, event: conversation.updated, where: { $mentions: metadata.updated }, save: told }
          - { value: $told.data.system_mutation.changes.title }
        save: changes
      - { each: $changes, steps: [{ value: $changes, where: { old: $item.old }, matches: [{ new: $item.new }] }] }

  # Events that get their numbers in one order and are committed in another slip past a cursor.
  - id: reader-misses-no-invocation
    covers: [invocation.race-events]
    given:
      people: [alice]
      agents: [bot]
      groups: { a: [alice, bot], b: [alice, bot], c: [alice, bot], d: [alice, bot], e: [alice, bot], f: [alice, bot] }
    steps:
      - repeat: 14
        steps:
          - race:
              - each: [$a, $b, $c, $d, $e, $f]
                at_once: 6
                steps:
                  - { as: alice, do: message.send, with: { conversation_id: $item.id, text: Now, invoke: [$bot.id] } }
              - { as: bot, repeat: 6, steps: [{ event: message.received }] }
