# What describes a file or a link, and which hosts a file may come from.

requirements:
  media.content-type:
    since: 2026-08-22
    level: must
    says: A file given by URL keeps the content_type declared for it, which has the form type/subtype.
    source: api-reference/openapi.yaml#MediaPartInput
  media.type-from-extension:
    since: 2026-08-22
    level: must
    says: A URL whose path ends in a well-known extension needs no content_type, and gets the matching one.
    source: guides/sending-messages#part-types
  media.kind-derived:
    since: 2026-08-22
    level: must
    says: An image, video or audio type gives a media part that media_kind.
    source: api-reference/openapi.yaml#MediaPartInput
    explains: [media.type-from-extension]
  media.kind-default:
    since: 2026-08-22
    level: should
    says: A media part of any other type has the kind file, unless its sender chooses one.
    source: concepts#messages-and-ordered-parts
  media.kind-chosen:
    since: 2026-08-22
    level: must
    says: For a generic type, the sender may choose image, video, audio or file as the media_kind, and nothing else.
    source: guides/attachments#send-it
  media.kind-conflict:
    since: 2026-08-22
    level: must
    says: A media_kind that contradicts an image, video or audio type is refused.
    source: guides/attachments#send-it
  media.filename:
    since: 2026-08-22
    level: must
    says: A filename has 1 to 180 characters and no control character, and is stored without the space around it.
    source: api-reference/openapi.yaml#MediaPartInput
  media.size:
    since: 2026-08-22
    level: must
    says: A declared size_bytes is an integer from 0 to 104,857,600, and is kept.
    source: api-reference/openapi.yaml#MediaPartInput
  media.blur-hash:
    since: 2026-08-22
    level: must
    says: A declared blur_hash has 6 to 96 characters of base 83, and is kept.
    source: api-reference/openapi.yaml#MediaPartInput
  media.derived-blur-hash:
    since: 2026-08-22
    level: must
    says: An uploaded image that is sent with no blur_hash is given one.
    source: api-reference/openapi.yaml#MediaPartInput
  media.from-upload:
    since: 2026-08-22
    level: must
    says: A part has the type, name and size of its upload, whatever name and size its sender declares.
    source: api-reference/openapi.yaml#MediaPart
  media.upload-type-conflict:
    since: 2026-08-22
    level: must
    says: A content_type that differs from that of the upload is refused.
    source: api-reference/openapi.yaml#MediaPartInput
  media.public-host:
    since: 2026-08-22
    level: must
    says: The URL of a media part cannot name the loopback host, or have an IP address for its host.
    source: api-reference/openapi.yaml#MediaPartInput
    explains: [media.voice-public-host]
  media.voice-public-host:
    since: 2026-08-22
    level: must
    says: The URL of a voice memo cannot name the loopback host, or have an IP address for its host.
    source: api-reference/openapi.yaml#VoiceMemoPartInput
  media.failed-import:
    since: 2026-08-22
    level: must
    says: A file that cannot be fetched is sent with its URL unchanged.
    source: api-reference/openapi.yaml#MediaPartInput
  media.import:
    since: 2026-08-22
    level: must
    says: A file given by URL is copied to Relay's storage, and its part then points at the copy.
    source: api-reference/openapi.yaml#MediaPartInput
    untestable: The harness has no public HTTPS host to serve a file from.
  link.metadata:
    since: 2026-08-22
    level: must
    says: A link preview has the title and description that its sender gave, and none otherwise.
    source: api-reference/openapi.yaml#LinkPreviewPart
    explains: [link.metadata-length]
  link.metadata-length:
    since: 2026-08-22
    level: must
    says: The title and the description of a link preview are strings of at most 512 characters each.
    source: api-reference/openapi.yaml#LinkPreviewPartInput

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &photo { type: media, url: "https://example.com/chart.png" }
  - &file { type: media, url: "https://example.com/download" }
  - &blob { type: media, url: "https://example.com/download", content_type: application/octet-stream }
  - &link { type: link_preview, url: "https://example.com/first" }
  - &upload { type: media, attachment_id: $file.id }
  # A file that was copied to the target's storage has the name and the size of that copy.
  - &copied { url: { $not: { $regex: '^https://example\.com/' } } }
  - &hash LEHV6nWB2yk8pyo0adR*.7kCMdnj
  # All 83 digits, and 13 more.
  - &longest-hash "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz#$$%*+,-.:;=?@[]^_{|}~0123456789ABC"
  - &mp4 AAAAHGZ0eXBNNEEg

cases:
  # Each of `bad` is refused. The parts of `good` go in one send, and are stored as `stored` has them.
  - id: fields
    since: 2026-08-22
    rows:
      content-type:
        rule: media.content-type
        bad:
          - { <<: *file, content_type: video }
          - { <<: *file, content_type: video/ }
          - { <<: *file, content_type: video/mp4/extra }
          - { <<: *file, content_type: 12 }
        good:
          - { <<: *file, content_type: video/mp4 }
          - { <<: *file, content_type: application/vnd.api+json }
          - { <<: *photo, content_type: image/webp }
        stored: [{ content_type: video/mp4 }, { content_type: application/vnd.api+json }, { content_type: image/webp }]
      extension:
        rule: media.type-from-extension
        bad: []
        good:
          - *photo
          - { type: media, url: "https://example.com/tour.mp4" }
          - { type: media, url: "https://example.com/cafe.jpg?from=tour.mp4" }
        stored:
          - { content_type: image/png, media_kind: image }
          - { content_type: video/mp4, media_kind: video }
          - { content_type: image/jpeg, media_kind: image }
      derived-kind:
        rule: media.kind-derived
        bad: []
        good:
          - { <<: *file, content_type: image/heic }
          - { <<: *file, content_type: video/quicktime }
          - { <<: *file, content_type: audio/mpeg }
        stored: [{ media_kind: image }, { media_kind: video }, { media_kind: audio }]
      default-kind:
        rule: media.kind-default
        bad: []
        good: [*blob, { <<: *file, content_type: application/pdf }]
        stored: [{ media_kind: file }, { media_kind: file }]
      chosen-kind:
        rule: media.kind-chosen
        bad: [{ <<: *blob, media_kind: sticker }]
        good:
          - { <<: *blob, media_kind: image }
          - { <<: *blob, media_kind: video }
          - { <<: *blob, media_kind: audio }
          - { <<: *blob, media_kind: file }
        stored: [{ media_kind: image }, { media_kind: video }, { media_kind: audio }, { media_kind: file }]
      conflicting-kind:
        rule: media.kind-conflict
        bad:
          - { <<: *file, content_type: image/png, media_kind: video }
          - { <<: *file, content_type: video/mp4, media_kind: audio }
          - { <<: *file, content_type: audio/mpeg, media_kind: image }
          - { <<: *file, content_type: image/png, media_kind: file }
        good: [{ <<: *file, content_type: video/mp4, media_kind: video }]
        stored: [{ media_kind: video }]
      filename:
        rule: media.filename
        bad:
          - { <<: *photo, filename: "" }
          - { <<: *photo, filename: { $repeat: [x, 181] } }
          - { <<: *photo, filename: "two\nlines.png" }
          - { <<: *photo, filename: "bell\a.png" }
          - { <<: *photo, filename: 12 }
        good:
          - { <<: *photo, filename: x }
          - { <<: *photo, filename: &longest-name { $repeat: [é, 180] } }
          - { <<: *photo, filename: "  Q3 report.png " }
        stored:
          - $any_of: [{ filename: x }, *copied]
          - $any_of: [{ filename: *longest-name }, *copied]
          - $any_of: [{ filename: Q3 report.png }, *copied]
      size:
        rule: media.size
        bad: [{ <<: *photo, size_bytes: -1 }, { <<: *photo, size_bytes: 104857601 }, { <<: *photo, size_bytes: 1.5 }]
        good: [{ <<: *photo, size_bytes: 0 }, { <<: *photo, size_bytes: 104857600 }]
        stored: [{ $any_of: [{ size_bytes: 0 }, *copied] }, { $any_of: [{ size_bytes: 104857600 }, *copied] }]
      blur-hash:
        rule: media.blur-hash
        bad:
          - { <<: *photo, blur_hash: 00HV6 }
          - { <<: *photo, blur_hash: { $repeat: [x, 97] } }
          - { <<: *photo, blur_hash: 00HV/n }
          - { <<: *photo, blur_hash: 00HV n }
        good: [{ <<: *photo, blur_hash: 00HV6n }, { <<: *photo, blur_hash: *longest-hash }]
        stored: [{ blur_hash: 00HV6n }, { blur_hash: *longest-hash }]
      link-metadata:
        rule: link.metadata
        bad: []
        good:
          - { <<: *link, title: Menu & <more>, description: Open late }
          - *link
          - { <<: *link, title: Menu }
          - { <<: *link, description: Open late }
        stored:
          - { <<: *link, title: Menu & <more>, description: Open late }
          - { title: { $absent: true }, description: { $absent: true } }
          - { title: Menu, description: { $absent: true } }
          - { title: { $absent: true }, description: Open late }
      link-metadata-length:
        rule: link.metadata-length
        bad:
          - { <<: *link, title: { $repeat: [x, 513] } }
          - { <<: *link, description: { $repeat: [x, 513] } }
          - { <<: *link, title: 12 }
          - { <<: *link, description: [Open late] }
        good: [{ <<: *link, title: { $repeat: [é, 512] }, description: { $repeat: [ü, 512] } }]
        stored: [{ <<: *link, title: { $repeat: [é, 512] }, description: { $repeat: [ü, 512] } }]
    covers: [$row.rule]
    given: *chat
    steps:
      - each: $row.bad
        steps:
          - { as: bot, do: send-invalid-body, with: { in: $chat, parts: [*photo, $item] } }
          - { as: alice, do: nothing-stored, with: { in: $chat } }
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: $row.good }, save: sent }
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $chat.id }, save: views }
      - each: [$sent.messages, $views.0, $views.1]
        steps: [{ value: { $concat: $item.*.parts }, matches: $row.stored }]

  # The docs name no default. The schema of the answer wants a type and a kind all the same.
  - id: url-that-shows-no-type
    since: 2026-08-22
    covers: [media.content-type]
    given: *chat
    steps:
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: [*file] }, expect: { status: [202, 422] } }

  - id: upload-describes-its-part
    since: 2026-08-22
    rows:
      nothing-declared:
        rule: media.from-upload
        part: *upload
        stored: &as-uploaded { content_type: image/png, filename: sample, size_bytes: 69 }
      name-and-size-declared:
        rule: media.from-upload
        part: { <<: *upload, content_type: image/png, filename: other.png, size_bytes: 5 }
        stored: *as-uploaded
      image: { rule: media.kind-derived, part: *upload, stored: { media_kind: image } }
      video: { rule: media.kind-derived, type: video/mp4, bytes: *mp4, part: *upload, stored: { media_kind: video } }
      audio: { rule: media.kind-derived, type: audio/mp4, bytes: *mp4, part: *upload, stored: { media_kind: audio } }
      generic:
        rule: media.kind-chosen
        type: application/octet-stream
        bytes: *mp4
        part: { <<: *upload, media_kind: video }
        stored: { content_type: application/octet-stream, media_kind: video }
      own-blur-hash: { rule: media.blur-hash, part: { <<: *upload, blur_hash: *hash }, stored: { blur_hash: *hash } }
      own-dimensions:
        rule: media.derived-blur-hash
        part: { <<: *upload, width: 520, height: 6 }
        stored: { blur_hash: { $type: string } }
    covers: [$row.rule]
    given: *chat
    steps:
      - { as: bot, do: upload-attachment, with: { type: $row.type, bytes: $row.bytes }, save: file }
      - { as: bot, do: send, with: { conversation_id: $chat.id, parts: [$row.part] }, save: sent }
      - { do: sent-in-both-views, with: { person: $alice, agent: $bot, in: $chat.id }, save: views }
      - { value: [$sent.messages, $views.0, $views.1], matches: { $each: [{ parts: [$row.stored] }] } }

  - id: part-cannot-contradict-its-upload
    since: 2026-08-22
    rows:
      type: { rule: media.upload-type-conflict, part: { <<: *upload, content_type: video/mp4 } }
      subtype: { rule: media.upload-type-conflict, part: { <<: *upload, content_type: image/jpeg } }
      kind: { rule: media.kind-conflict, part: { <<: *upload, media_kind: video } }
    covers: [$row.rule]
    given: *chat
    steps:
      - { as: bot, do: upload-attachment, save: file }
      - { as: bot, do: send-invalid-body, with: { in: $chat, parts: [{ type: text, text: The chart }, $row.part] } }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  # A broken target may fetch these, so there is none but loopback and the ranges set aside for documentation.
  - id: host-must-be-public
    since: 2026-08-22
    rows:
      media: { rule: media.public-host, type: media, name: chart.png }
      voice: { rule: media.voice-public-host, type: voice_memo, name: answer.m4a }
    covers: [$row.rule]
    given: *chat
    steps:
      - each: [localhost, LOCALHOST, "localhost:443", 127.0.0.1, "[::1]", 192.0.2.1, "[2001:db8::1]"]
        steps:
          - { value: $row.name, save: name }
          - as: bot
            do: send-invalid-body
            with: { in: $chat, parts: [{ type: $row.type, url: "https://${item}/${name}" }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      # Only the host counts.
      - as: bot
        do: send
        with:
          conversation_id: $chat.id
          parts: [{ type: $row.type, url: "https://example.com/localhost/127.0.0.1/${name}" }]

  # No host under .invalid resolves. A target may also take that for a host that is not public.
  - id: file-that-cannot-be-fetched-keeps-its-url
    since: 2026-08-22
    rows:
      media:
        part: { type: media, url: "https://files.relay.invalid/Chart.png?v=a%20b", filename: Q3, size_bytes: 7 }
      voice: { part: { type: voice_memo, url: "https://files.relay.invalid/Answer.m4a?v=a%20b" } }
    covers: [media.failed-import]
    given: *chat
    steps:
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [$row.part] }
        expect: { status: [202, 422] }
        save_response: answer
      - { as: alice, do: transcript, with: { in: $chat }, save: seen }
      - value: { answer: $answer, seen: $seen }
        matches:
          $any_of:
            - { answer: { status: 202, body: { messages: &unchanged [{ parts: [$row.part] }] } }, seen: *unchanged }
            - { answer: { status: 422 }, seen: [] }
