# What a message is made of: its parts, the fallback text derived from them, and suggestions (until 2026-07-31).

requirements:
  part.order:
    level: must
    says: Parts are stored in the order sent, and numbered from 0 with no gap.
    source: guides/sending-messages#part-types
    explains: [part.each-checked]
    2026-08-22:
      says: Parts are stored in the order sent, and any numbers on them run from 0 in each message.
      source: concepts#messages-and-ordered-parts
  part.count:
    level: must
    says: A message has 1 to 32 parts.
    source: reference/limits#messages
    explains: [stream.part-limits, edit.valid-parts]
    2026-08-22:
      says: A send has 1 to 32 parts.
  part.type:
    level: must
    says: A part is an object with one of the five documented types.
    source: guides/sending-messages#part-types
    explains: [part.each-checked, edit.valid-parts]
  part.each-checked:
    level: must
    says: One invalid part, in any position, gets the whole message refused.
    source: api-reference/openapi.yaml#sendMessage
    2026-08-22:
      says: One invalid part, in any position, gets the whole send refused.
  part.text:
    level: must
    says: A text part holds a string that is not empty, and is stored as sent.
    source: api-reference/openapi.yaml#sendMessage
    explains: [part.each-checked, edit.valid-parts]
  part.text-size:
    level: must
    says: Each text part may hold 8 KB, counted in UTF-8 bytes.
    source: reference/limits#messages
    explains: [stream.part-limits, edit.valid-parts, part.each-checked]
  part.data:
    level: must
    says: A data part holds any JSON value, and is stored unchanged.
    source: guides/sending-messages#part-types
    2026-08-22:
      says: A data part holds any JSON value, and is stored unchanged unless its type is a reserved one.
      source: guides/sending-messages#structured-data
      explains: [component.plain-data]
  part.data-size:
    level: must
    says: Each data part may hold 16 KB, counted in bytes of JSON.
    source: reference/limits#messages
    explains: [component.size, stream.part-limits, edit.valid-parts]
  part.link:
    level: must
    says: A link preview keeps its URL exactly as sent.
    source: guides/rich-link-previews#preview-metadata-and-fallback
  part.link-public:
    level: should
    says: A link preview of a host that is not public gets 422.
    source: guides/sending-messages#part-types
  part.link-https:
    level: must
    says: A link preview needs an HTTPS URL.
    source: guides/rich-link-previews#send-a-preview
    explains: [edit.valid-parts, stream.part-limits, part.each-checked]
  part.link-length:
    level: must
    says: The URL of a link preview has at most 2,048 characters.
    source: reference/limits#messages
  part.media:
    level: must
    says: A media part keeps its URL, and its width and height if it has them.
    source: guides/sending-messages#part-types
    2026-08-22:
      says: A media part keeps its width and height if it has them, and its URL unless the file was copied.
      source: api-reference/openapi.yaml#MediaPartInput
  part.media-https:
    level: must
    says: The URL of a media part is HTTPS.
    source: api-reference/openapi.yaml#sendMessage
    explains: [part.voice-https]
  part.media-dimensions:
    level: must
    says: Width and height come as a pair, each an integer from 1 to 100,000.
    source: api-reference/openapi.yaml#sendMessage
  part.voice:
    level: must
    says: A voice memo keeps its URL, and its duration if it has one.
    source: guides/voice-memos#send-from-a-public-url
    2026-08-22:
      says: A voice memo keeps its duration if it has one, and its URL unless the file was copied.
      source: api-reference/openapi.yaml#VoiceMemoPartInput
  part.voice-https:
    level: must
    says: The URL of a voice memo is HTTPS.
    source: guides/voice-memos#send-from-a-public-url
  part.voice-duration:
    level: must
    says: The duration of a voice memo is an integer, 0 or more.
    source: guides/voice-memos#rules
  part.one-source:
    level: must
    says: A media or voice memo part has a URL or an attachment id, never both and never neither.
    source: guides/sending-messages#part-types
  part.fallback-text:
    level: must
    says: fallback_text comes from the first text, else the first link, else a data fallback, else a fixed label.
    source: guides/sending-messages#part-types
    explains: [component.fallback*]
    2026-08-22:
      says: Each message derives its fallback_text from its own text, link or data fallback, or else has a fixed label.
      source: concepts#messages-and-ordered-parts
      explains: [split.own-fallback, styles.no-effect, contact-card.fallback]
  suggestion.stored:
    until: 2026-07-31
    level: must
    says: A message keeps its suggestions in order, and the next one does not inherit them.
    source: guides/sending-messages#quick-replies
  suggestion.count:
    until: 2026-07-31
    level: must
    says: A message has a list of at most 8 suggestions.
    source: reference/limits#quick-replies
  suggestion.text:
    until: 2026-07-31
    level: must
    says: Each suggestion is an object with a text of 1 to 96 characters.
    source: guides/sending-messages#quick-replies
  suggestion.tap:
    until: 2026-07-31
    level: must
    says: Tapping a suggestion sends its text as an ordinary message of that person.
    source: guides/sending-messages#quick-replies
    untestable: The app does this, and the server sees a plain text message.

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &text { type: text, text: Three options }
  - &link { type: link_preview, url: "https://example.com/first" }
  - &data { type: data, data: { fallback: Two seats left } }
  - &media { type: media, url: "https://example.com/chart.png" }
  - &voice { type: voice_memo, url: "https://example.com/answer.m4a" }
  # A KB may be 1,000 bytes or 1,024, so sizes stay clear of both. "€" is 3 bytes.
  - &full-text { type: text, text: { $repeat: [x, 7999] } }
  - &full-data { type: data, data: { blob: { $repeat: [x, 15980] } } }
  # From 2026-08-22, a file given by URL may be copied to the target's own storage.
  - &elsewhere { $type: string, $not: { $regex: '^https://example\.com/' } }
  - &zero-if-given { $any_of: [0, { $absent: true }] }

cases:
  - id: stored-as-sent
    rows:
      text: { rule: part.text, part: { type: text, text: "Café <b>&amp;</b> \"e\u0301\" \\ 🎉\n\n  *next*  line" } }
      link: { rule: part.link, part: { <<: *link, url: "https://example.com/Menu?utm_source=relay&q=a%20b#top" } }
      media: { rule: part.media, part: *media, copy: { type: media, url: *elsewhere } }
      sized-media:
        rule: part.media
        part: { <<: *media, width: 640, height: 480 }
        copy: { type: media, url: *elsewhere, width: 640, height: 480 }
      voice: { rule: part.voice, part: *voice, copy: { type: voice_memo, url: *elsewhere } }
      timed-voice:
        rule: part.voice
        part: { <<: *voice, duration_ms: 18400 }
        copy: { type: voice_memo, url: *elsewhere, duration_ms: 18400 }
    covers: [$row.rule]
    given: *chat
    steps:
      - { as: bot, do: send-parts, with: { in: $chat, parts: [$row.part] } }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ parts: [$row.part] }]
        2026-08-22: { matches: [{ parts: [{ $any_of: [$row.part, $row.copy] }] }] }

  - id: data-is-any-json
    rows:
      object: { data: { price: 12.5, seats: [1, "2", null], by: { name: Zoë, vip: false }, none: null, empty: {} } }
      empty-object: { data: {} }
      list: { data: [1, two] }
      string: { data: "12" }
      zero: { data: 0 }
    covers: [part.data]
    given: *chat
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: data, data: $row.data }] }
        matches: { message: &unchanged { parts: [{ type: data, data: { $equals: $row.data } }] } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [*unchanged] }

  - id: order-is-kept
    covers: [part.order]
    given: *chat
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [*voice, *text, *data, *media, *link, *text] }
        matches:
          message: &numbered
            parts:
              - { part_index: 0, type: voice_memo }
              - { part_index: 1, type: text }
              - { part_index: 2, type: data }
              - { part_index: 3, type: media }
              - { part_index: 4, type: link_preview }
              - { part_index: 5, type: text }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [*numbered] }
    2026-08-22:
      steps:
        - as: bot
          do: send
          with: { conversation_id: $chat.id, parts: [*voice, *text, *data, *media, *media, *link, *text] }
          save: sent
        - { as: alice, do: transcript, with: { in: $chat }, save: seen }
        - value: { $concat: $sent.messages.*.parts }
          matches:
            - { part_index: 0, type: voice_memo }
            - { part_index: *zero-if-given, type: text }
            - { part_index: *zero-if-given, type: data }
            - { part_index: 0, type: media }
            - { part_index: 1, type: media }
            - { part_index: *zero-if-given, type: link_preview }
            - { part_index: *zero-if-given, type: text }
        - value: { $concat: $seen.*.parts }
          matches:
            - { part_index: *zero-if-given, type: text }
            - { part_index: *zero-if-given, type: link_preview }
            - { part_index: 0, type: media }
            - { part_index: 1, type: media }
            - { part_index: *zero-if-given, type: data }
            - { part_index: *zero-if-given, type: text }
            - { part_index: 0, type: voice_memo }

  - id: one-to-32-parts
    covers: [part.count, send.invalid-code]
    given: *chat
    steps:
      - { as: bot, do: send-invalid-body, with: { json: { conversation_id: $chat.id } } }
      - { as: bot, do: send-invalid-body, with: { in: $chat, parts: [] } }
      - { as: bot, do: send-invalid-body, with: { in: $chat, parts: *text } }
      - { as: bot, do: send-invalid-body, with: { in: $chat, parts: { $repeat: [[*text], 33] } } }
      # The limit is on parts, however few messages they make.
      - { since: 2026-08-22, as: bot, do: send-invalid-body, with: { in: $chat, parts: { $repeat: [[*media], 33] } } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - as: bot
        do: send-parts
        with: { in: $chat, parts: { $repeat: [[*text], 32] } }
        # 32 texts would be more messages than the rate limit allows.
        2026-08-22: { with: { in: $chat, parts: { $repeat: [[*text, *media, *media, *media], 8] } } }

  # Each of `bad` is refused, and each of `good` is stored.
  - id: limits
    rows:
      type:
        rule: part.type
        bad: [{ type: sticker, text: Hello }, { text: Hello }, Hello, null]
        good: [*text]
      text:
        rule: part.text
        bad: [{ type: text }, { type: text, text: "" }, { type: text, text: 12 }]
        good: [{ type: text, text: "0" }]
      text-size:
        rule: part.text-size
        bad: [{ type: text, text: { $repeat: [x, 8193] } }, { type: text, text: { $repeat: [€, 2731] } }]
        good:
          - *full-text
          - { type: text, text: { $repeat: [€, 2666] } }
          - { type: text, text: { $repeat: ['"', 7999] } }
      data:
        rule: part.data
        bad: [{ type: data }]
        good: [*data]
      data-size:
        rule: part.data-size
        bad:
          - { type: data, data: { blob: { $repeat: [x, 16380] } } }
          - { type: data, data: { blob: { $repeat: [€, 5460] } } }
          - { type: data, data: { blob: { $repeat: ['"', 8190] } } }
        good: [*full-data]
      link-https:
        rule: part.link-https
        bad:
          - { type: link_preview }
          - { <<: *link, url: "http://example.com/first" }
          - { <<: *link, url: example.com/first }
        good: [*link]
      media-https:
        rule: part.media-https
        bad: [{ <<: *media, url: "http://example.com/chart.png" }, { <<: *media, url: chart.png }]
        good: [*media]
      media-dimensions:
        rule: part.media-dimensions
        bad:
          - { <<: *media, width: 640 }
          - { <<: *media, height: 480 }
          - { <<: *media, width: 0, height: 480 }
          - { <<: *media, width: 640, height: 0 }
          - { <<: *media, width: 100001, height: 480 }
          - { <<: *media, width: 640, height: 100001 }
          - { <<: *media, width: 640.5, height: 480 }
        good: [{ <<: *media, width: 1, height: 100000 }, { <<: *media, width: 100000, height: 1 }]
      voice-https:
        rule: part.voice-https
        bad: [{ <<: *voice, url: "http://example.com/answer.m4a" }, { <<: *voice, url: answer.m4a }]
        good: [*voice]
      voice-duration:
        rule: part.voice-duration
        bad: [{ <<: *voice, duration_ms: -1 }, { <<: *voice, duration_ms: 1.5 }, { <<: *voice, duration_ms: long }]
        good: [{ <<: *voice, duration_ms: 0 }]
    covers: [$row.rule]
    given: *chat
    steps:
      - { each: $row.bad, steps: [{ as: bot, do: send-invalid-body, with: { in: $chat, parts: [$item] } }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { each: $row.good, steps: [{ as: bot, do: send-parts, with: { in: $chat, parts: [$item] } }] }

  - id: link-to-a-private-host-is-refused
    covers: [part.link-public]
    given: *chat
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: link_preview, url: "https://localhost/first" }] }
        expect: { status: 422 }

  - id: size-limits-are-per-part
    rows:
      text: { rule: part.text-size, part: *full-text }
      data: { rule: part.data-size, part: *full-data }
    covers: [$row.rule]
    given: *chat
    steps:
      - { as: bot, do: send-parts, with: { in: $chat, parts: { $repeat: [[$row.part], 3] } } }

  - id: link-of-2048-characters
    covers: [part.link-length]
    given: *chat
    steps:
      - { value: { $repeat: [a, 2028] }, save: path }
      - as: bot
        do: send-invalid-body
        with: { in: $chat, parts: [{ type: link_preview, url: "https://example.com/${path}a" }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - as: bot
        do: send-parts
        with: { in: $chat, parts: [{ type: link_preview, url: "https://example.com/${path}" }] }

  - id: exactly-one-source
    rows: { media: { type: media }, voice: { type: voice_memo } }
    covers: [part.one-source]
    given: *chat
    steps:
      - { as: bot, do: upload-attachment, with: { type: audio/mp4 }, save: file }
      - { as: bot, do: send-invalid-body, with: { in: $chat, parts: [{ type: $row.type }] } }
      - as: bot
        do: send-invalid-body
        with:
          in: $chat
          parts: [{ type: $row.type, url: "https://example.com/answer.m4a", attachment_id: $file.id }]
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  - id: every-part-is-checked
    covers: [part.each-checked]
    given: *chat
    steps:
      - { as: bot, do: send-invalid-body, with: { in: $chat, parts: [&bare { type: link_preview }, *text] } }
      - { as: bot, do: send-invalid-body, with: { in: $chat, parts: [*text, *link, *bare] } }
      # This one is found out only by a look-up, when the messages before it may have been written.
      - since: 2026-08-22
        as: bot
        do: send-invalid-body
        with: { in: $chat, parts: [*text, *link, { type: media, attachment_id: att_01KXGWNZFRF5BH4959T6JYD000 }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  # The rows with `until` need several parts in one message.
  - id: fallback-text
    rows:
      first-text: { until: 2026-07-31, parts: [*text, { type: text, text: Or none }], text: Three options }
      text-before-the-rest: { until: 2026-07-31, parts: [*media, *voice, *data, *link, *text], text: Three options }
      text-after-a-link: { until: 2026-07-31, parts: [*link, *text], text: Three options }
      # How a link is put into words is open.
      first-link:
        until: 2026-07-31
        parts: [*link, { <<: *link, url: "https://example.com/second" }]
        text: { $mentions: example.com, $not: { $mentions: second } }
      link-before-data: { until: 2026-07-31, parts: [*data, *link], text: { $mentions: example.com } }
      first-data:
        until: 2026-07-31
        parts: [*data, { type: data, data: { fallback: Sold out } }]
        text: Two seats left
      data-before-files: { until: 2026-07-31, parts: [*media, *voice, *data], text: Two seats left }
      voice: { parts: [*voice], text: Voice memo }
      media: { parts: [*media], text: "[attachment]" }
      text: { since: 2026-08-22, parts: [*text], text: Three options }
      link: { since: 2026-08-22, parts: [*link], text: { $mentions: example.com } }
      data: { since: 2026-08-22, parts: [*data], text: Two seats left }
      several-media: { since: 2026-08-22, parts: [*media, *media], text: "[attachment]" }
    covers: [part.fallback-text]
    given: *chat
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: $row.parts }
        matches: { message: { fallback_text: $row.text } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ fallback_text: $row.text }] }

  - id: sender-cannot-set-fallback-text
    until: 2026-07-31
    covers: [part.fallback-text]
    given: *chat
    steps:
      - as: bot
        do: send-body
        with: { json: { conversation_id: $chat.id, parts: [*text], fallback_text: Something else } }
        expect: { status: [202, 422] }
      - { as: alice, do: transcript, with: { in: $chat }, matches: { $each: { fallback_text: Three options } } }

  - id: suggestions-are-stored
    until: 2026-07-31
    covers: [suggestion.stored]
    given: *chat
    steps:
      - as: bot
        do: send-body
        with:
          json:
            conversation_id: $chat.id
            parts: [*text]
            suggestions: &days [{ text: Tuesday }, { text: Friday }, { text: Any other day }]
        matches: { message: { parts: [*text], suggestions: *days } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [{ parts: [*text], suggestions: *days }] }
      - { as: bot, do: history, with: { in: $chat }, matches: [{ parts: [*text], suggestions: *days }] }
      - { as: bot, do: agent-says, with: { in: $chat }, save: next }
      - { value: $next, matches: { suggestions: { $any_of: [{ $absent: true }, []] } } }

  - id: suggestion-limits
    until: 2026-07-31
    rows:
      count:
        rule: suggestion.count
        good: &eight [{ text: A }, { text: B }, { text: C }, { text: D },
                      { text: E }, { text: F }, { text: G }, { text: H }]
        bad: [{ $concat: [*eight, [{ text: I }]] }, { text: A }]
      text:
        rule: suggestion.text
        good: [{ text: A }, { text: { $repeat: [é, 96] } }]
        bad:
          - [{ text: A }, { text: { $repeat: [x, 97] } }]
          - [{ text: "" }, { text: B }]
          - [{ text: A }, {}]
          - [A]
    covers: [$row.rule]
    given: *chat
    steps:
      - each: $row.bad
        steps:
          - as: bot
            do: send-invalid-body
            with: { json: { conversation_id: $chat.id, parts: [*text], suggestions: $item } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { value: $row.good, save: chips }
      - as: bot
        do: send-body
        with: { json: { conversation_id: $chat.id, parts: [*text], suggestions: $chips } }
        matches: { message: { suggestions: $chips } }

  - id: suggestions-may-be-empty
    until: 2026-07-31
    covers: [suggestion.count]
    given: *chat
    steps:
      - { as: bot, do: send-body, with: { json: { conversation_id: $chat.id, parts: [*text], suggestions: [] } } }
