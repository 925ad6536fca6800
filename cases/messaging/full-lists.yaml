# Each list keeps its order at its documented maximum, wherever it is returned. Short lists hide a sort by text, which
# puts 10 before 2, and a store that keeps order only by luck.

actions:
  # 32 text parts, as they are sent and as they are stored. The texts are in no order of their own.
  thirty-two-parts:
    steps:
      - repeat: 32
        steps:
          - { value: $unique, save: text }
          - value: { sent: { type: text, text: $text }, stored: { part_index: $index, type: text, text: $text } }
        save: parts
    result: { sent: $parts.*.sent, stored: $parts.*.stored }
    # A text part need not be numbered.
    2026-08-22: { result: { sent: $parts.*.sent, stored: $parts.*.sent } }

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &places
    direct: { world: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }, in: $chat.id }
    group:
      also_in: groups
      world: { people: [alice], agents: [bot], groups: { dinner: [alice, bot] } }
      in: $dinner.id
      invocation: $asked.data.invocation_id
      start: [{ as: alice, do: invoke, with: { agent: $bot, in: $dinner }, save: asked }]

cases:
  - id: thirty-two-parts-keep-their-order
    until: 2026-07-31
    rows: *places
    covers: [part.order]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - { do: thirty-two-parts, save: parts }
      - { value: $unique, save: key }
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $parts.sent, key: $key }
        save: sent
      - { value: $sent.message, matches: &in-order { parts: $parts.stored, fallback_text: $parts.sent.0.text } }
      - { as: bot, do: history, with: { in: { id: $row.in } }, where: { id: $sent.message.id }, matches: [*in-order] }
      - as: alice
        do: transcript
        with: { in: { id: $row.in } }
        where: { id: $sent.message.id }
        matches: [*in-order]
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $parts.sent, key: $key }
        matches: { message: *in-order }
        save: sent
        covers: idempotency.replay

  # Blocks may be joined into one part, which has no order of parts to check.
  - id: thirty-two-blocks-keep-their-order
    until: 2026-07-31
    rows: *places
    covers: [stream.text-blocks]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - { do: thirty-two-parts, save: parts }
      - each: $parts.stored
        steps:
          - value:
              - { type: text-start, id: "${item.part_index}-block" }
              - { type: text-delta, id: "${item.part_index}-block", delta: $item.text }
              - { type: text-end, id: "${item.part_index}-block" }
        save: blocks
      - { value: { $concat: $blocks }, save: chunks }
      - as: bot
        do: stream
        with:
          conversation_id: $row.in
          invocation_id: $row.invocation
          frames: { $concat: [[{ type: start }], $chunks, [{ type: finish, finishReason: stop }, "[DONE]"]] }
        save: sent
      - as: bot
        do: history
        with: { in: { id: $row.in } }
        where: { id: $sent.message.id }
        matches: { $length: 1 }
        save: its
      - as: alice
        do: transcript
        with: { in: { id: $row.in } }
        where: { id: $sent.message.id }
        matches: { $length: 1 }
        save: theirs
      - value: [$sent.message, $its.0, $theirs.0]
        matches: { $each: { parts: { $any_of: [$parts.stored, [{ $mentions: $parts.sent.-1.text }]] } } }

  # Only media still share a message. Their heights tell them apart, since their URLs may be rewritten.
  - id: thirty-two-media-keep-their-order
    since: 2026-08-22
    rows: *places
    covers: [part.order]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - each: [17, 4, 29, 11, 23, 2, 32, 8, 14, 26, 20, 5, 31, 10, 1, 19,
               25, 7, 13, 28, 22, 3, 16, 30, 9, 24, 12, 18, 6, 27, 15, 21]
        steps:
          - value:
              sent: { type: media, url: "https://example.com/${unique}.png", width: 40, height: $item }
              stored: { part_index: $index, type: media, height: $item }
        save: photos
      - { value: $unique, save: key }
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $photos.*.sent, key: $key }
        save: sent
      - { value: $sent.messages, matches: [&album { parts: $photos.*.stored }] }
      - { as: bot, do: history, with: { in: { id: $row.in } }, where: { id: $sent.message.id }, matches: [*album] }
      - { as: alice, do: transcript, with: { in: { id: $row.in } }, where: { id: $sent.message.id }, matches: [*album] }
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $photos.*.sent, key: $key }
        matches: { messages: [*album] }
        save: sent
        covers: idempotency.replay

  # This is over the rate limit if each message counts, so a 429 that stores nothing is right too.
  - id: thirty-two-messages-keep-their-order
    since: 2026-08-22
    rows:
      - *places
      - json: { rule: split.order, how: send, parts: $texts.sent }
        stream:
          rule: stream.text-blocks
          how: stream
          frames: { $concat: [[{ type: start }], $chunks, [{ type: finish, finishReason: stop }, "[DONE]"]] }
    covers: [$row.rule]
    also_in: $row.also_in
    given: $row.world
    steps:
      - $row.start
      - { do: thirty-two-parts, save: texts }
      - each: $texts.sent
        steps:
          - value:
              - { type: text-start, id: "${index}-block" }
              - { type: text-delta, id: "${index}-block", delta: $item.text }
              - { type: text-end, id: "${index}-block" }
        save: blocks
      - { value: { $concat: $blocks }, save: chunks }
      - as: bot
        do: $row.how
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $row.parts, frames: $row.frames }
        expect: { status: [202, 429] }
        save_response: answer
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $row.in }, save: views }
      - { value: [$answer], where: { status: 429 }, save: refused }
      - each: $refused
        steps: [{ value: $views, matches: [[], []], covers: send.refusal-stores-nothing }]
      - { value: [$answer], where: { status: 202 }, save: accepted }
      - each: $accepted.*.body.messages
        steps:
          - { value: $item, matches: { $length: 32 }, covers: split.per-part }
          - { value: { $concat: $item.*.parts }, matches: $texts.stored }
          - { value: [$views.0.*.id, $views.1.*.id], matches: [$item.*.id, $item.*.id] }

  - id: edited-parts-keep-their-order
    until: 2026-07-31
    rows: *places
    covers: [edit.replaces]
    also_in: $row.also_in
    needs: edits
    given: $row.world
    steps:
      - $row.start
      - { do: thirty-two-parts, save: old }
      - { do: thirty-two-parts, save: new }
      - as: bot
        do: send
        with: { conversation_id: $row.in, invocation_id: $row.invocation, parts: $old.sent }
        save: sent
        covers: part.count
      - { as: bot, do: edit-message, with: { id: $sent.message_id, parts: $new.sent }, save: edited }
      - as: bot
        do: history
        with: { in: { id: $row.in } }
        where: { id: $sent.message.id }
        matches: [{ parts: $new.stored }]
        save: its
      - as: alice
        do: transcript
        with: { in: { id: $row.in } }
        where: { id: $sent.message.id }
        matches: [{ parts: $new.stored }]
      - { value: $edited.message.parts, matches: $new.stored }
      - value: [$edited.message, $its.0]
        matches: { $each: { revisions: [{ parts: $old.stored }] } }
        covers: edit.revisions

  - id: five-revisions-keep-their-order
    covers: [edit.revisions]
    needs: edits
    given: *chat
    steps:
      - { as: alice, do: person-says, with: { in: $chat, text: Monday }, save: draft }
      - repeat: 5
        steps: [{ do: thirty-two-parts }]
        save: versions
        2026-08-22:
          steps: [{ value: [{ type: text, text: $unique }], save: parts }, { value: { sent: $parts, stored: $parts } }]
      - each: $versions
        steps: [{ as: alice, do: edit-message, with: { id: $draft.id, parts: $item.sent }, save: edited }]
      - { as: bot, event: message.edited, where: { data: { revision_count: 5 } }, save: heard, covers: edit.event }
      - { as: bot, do: history, with: { in: $chat }, save: history }
      - value: [$edited.message, $heard.data.message, $history.0]
        matches:
          $each:
            parts: $versions.4.stored
            revisions:
              - parts: [{ text: Monday }]
              - parts: $versions.0.stored
              - parts: $versions.1.stored
              - parts: $versions.2.stored
              - parts: $versions.3.stored

  - id: eight-suggestions-keep-their-order
    until: 2026-07-31
    covers: [suggestion.stored]
    given: *chat
    steps:
      - { repeat: 8, steps: [{ value: { text: $unique } }], save: chips }
      - as: bot
        do: send-body
        with: { json: { conversation_id: $chat.id, parts: [{ type: text, text: Pick one }], suggestions: $chips } }
        matches: { message: &offered { suggestions: $chips } }
        save: sent
      - { as: bot, do: history, with: { in: $chat }, where: { id: $sent.message.id }, matches: [*offered] }
      - { as: alice, do: transcript, with: { in: $chat }, where: { id: $sent.message.id }, matches: [*offered] }

  - id: four-full-components-keep-their-order
    until: 2026-07-31
    covers: [component.stored]
    given: *chat
    steps:
      - { repeat: 12, steps: [{ value: { id: $unique, label: $unique } }], save: options }
      - value:
          - { type: data, data: { kind: select, button_label: All, sections: [{ options: $options }] } }
          - { type: data, data: { kind: buttons, options: $options.0..5 } }
          - type: data
            data:
              kind: select
              button_label: By day
              sections:
                - { title: Thursday, options: $options.0..3 }
                - { title: Friday, options: $options.3..6 }
                - { title: Saturday, options: $options.6..8 }
                - { title: Sunday, options: $options.8..10 }
                - { title: Monday, options: $options.10..12 }
          - { type: data, data: { kind: card, title: Osteria, options: $options.0..2 } }
        save: parts
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: $parts }, save: sent }
      - as: bot
        do: history
        with: { in: $chat }
        where: { id: $sent.message.id }
        matches: { $length: 1 }
        save: its
      - as: alice
        do: transcript
        with: { in: $chat }
        where: { id: $sent.message.id }
        matches: { $length: 1 }
        save: theirs
      - each: [$sent.message.parts, $its.0.parts, $theirs.0.parts]
        steps:
          - { value: $item.*.data.kind, matches: [select, buttons, select, card] }
          - { value: $item.0.data.sections.0.options.*.id, matches: $options.*.id }
          - { value: $item.1.data.options.*.id, matches: $parts.1.data.options.*.id }
          - { value: $item.2.data.sections.*.title, matches: $parts.2.data.sections.*.title }
          - { value: $item.3.data.options.*.id, matches: $parts.3.data.options.*.id }

  # The older conversations get the later messages. Those with the same time may come in any order.
  - id: hundred-conversations-keep-their-order
    covers: [conversation.order]
    needs: conversation-list
    given: { crowds: { users: 100 }, agents: [bot] }
    steps:
      - { each: $users, steps: [{ as: $item, do: agent.install, with: { agent_id: $bot.id } }], save: chats }
      - each: [$chats.50..100, $chats.0..50]
        steps:
          - each: $item
            steps: [{ as: bot, do: agent-says, with: { in: { id: $item.conversation_id } } }]
          - { do: clock.advance, with: { seconds: 2 } }
      - { as: bot, do: all-conversations, with: { limit: 100 }, save: listed, covers: conversation.paging }
      - { value: $listed.*.id, matches: { $unordered: $chats.*.conversation_id }, covers: conversation.paging }
      - { value: $listed.0, save: above }
      - each: $listed
        steps:
          # From the same instant to two days later.
          - value: $above.last_message_at
            matches: { $after: { time: $item.last_message_at, seconds: 86400, within: 86400 } }
          - { value: $item, save: above }
