# Uploads, and the parts that refer to them.

requirements:
  attachment.upload:
    level: must
    says: An upload gets 201, with an att_ id and a URL of its own, its content type, and its size in bytes.
    source: guides/attachments#upload
    explains: [attachment.any-file, attachment.default-type, attachment.metadata, attachment.person-uploads]
  attachment.default-type:
    level: must
    says: An upload with no Content-Type is stored as application/octet-stream.
    source: guides/attachments#upload
  attachment.any-file:
    level: must
    says: Any bytes can be uploaded, under any content type, from one byte to several megabytes.
    source: api-reference/openapi.yaml#uploadAttachment
  attachment.not-empty:
    level: must
    says: An empty upload gets 422.
    source: api-reference/openapi.yaml#uploadAttachment
  attachment.length-required:
    level: should
    says: An upload with no Content-Length gets 422, or HTTP's own 411.
    source: api-reference/openapi.yaml#uploadAttachment
  attachment.length-verified:
    level: must
    says: An upload that is shorter than its Content-Length is not stored.
    source: api-reference/openapi.yaml#uploadAttachment
  attachment.too-large:
    level: must
    says: An upload that declares more than 100 MB gets 413, if it is answered before its body has come.
    source: reference/limits#attachments
  attachment.too-large-status:
    level: should
    says: An upload that declares more than 100 MB gets 413, with no wait for its body.
    source: api-reference/openapi.yaml#uploadAttachment
  attachment.too-large-code:
    since: 2026-08-22
    level: must
    says: The 413 of an upload has the error code payload_too_large.
    source: reference/errors#error-codes
  attachment.metadata:
    level: must
    says: The uploader can read an attachment's state, content type, size and URL.
    source: guides/attachments#check-an-upload
  attachment.stable-url:
    level: should
    says: The metadata of an attachment has the URL that its upload returned.
    source: guides/attachments#check-an-upload
  attachment.private:
    level: must
    says: Only the uploader reads an attachment's metadata, and any other agent gets 404 not_found.
    source: guides/attachments#ownership
    explains: [attachment.own-only]
    2026-08-22: { source: guides/attachments#who-can-use-an-attachment }
  attachment.person-uploads:
    level: must
    says: A person's session can upload too.
    source: api-reference/openapi.yaml#uploadAttachment
  attachment.own-only:
    level: must
    says: A part that refers to another agent's attachment, or to an unknown one, gets 422.
    source: guides/attachments#ownership
    2026-08-22: { source: guides/attachments#who-can-use-an-attachment }
  attachment.own-only-on-cards:
    until: 2026-07-31
    level: should
    says: A card cannot show another agent's attachment.
    source: guides/attachments#ownership
  attachment.send:
    level: must
    says: A part that refers to an attachment is stored with that attachment's download URL.
    source: guides/attachments#send-it
  attachment.voice-is-audio:
    level: must
    says: The attachment of a voice memo has an audio content type, any one.
    source: guides/voice-memos#send-an-uploaded-file
  attachment.derived-size:
    level: must
    says: A PNG, JPEG, GIF or WebP sent with no width and height gets them from its bytes.
    source: guides/attachments#send-it
  attachment.declared-size:
    level: must
    says: A width and height that the sender gives are kept, whatever the bytes say.
    source: guides/attachments#receiving-media
  attachment.available-only:
    level: must
    says: A pending or failed attachment cannot be sent.
    source: guides/attachments#check-an-upload
    untestable: An upload gives out its id only once it is available.
  attachment.download:
    level: must
    says: The download URL serves the bytes with no token, under the name from X-Relay-Filename.
    source: guides/attachments#receiving-media
    untestable: The URL may be on any host, and the harness sends requests only to its target.

define:
  - &chat { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
  - &alone { agents: [bot] }
  - &unknown att_01KXGWNZFRF5BH4959T6JYD000
  # Every image here is 260 by 3 pixels. This one has 69 bytes, and is not valid UTF-8.
  - &png iVBORw0KGgoAAAANSUhEUgAAAQQAAAADAQAAAABdAUyrAAAADElEQVR42mNgoAcAAABmAAG3DsHrAAAAAElFTkSuQmCC

cases:
  - id: upload-is-described
    covers: [attachment.upload]
    given: *alone
    steps:
      - as: bot
        do: upload-attachment
        matches: { id: { $regex: ^att_ }, url: { $regex: "^https?://" }, content_type: image/png, size_bytes: 69 }
        save: image
      - as: bot
        do: upload-attachment
        with: { type: application/pdf, bytes: JVBERi0= }
        matches: { id: { $not: $image.id }, url: { $not: $image.url }, content_type: application/pdf, size_bytes: 5 }

  - id: content-type-has-a-default
    covers: [attachment.default-type]
    given: *alone
    steps:
      - as: bot
        request: POST /v1/attachments
        base64: *png
        expect: { status: 201, body: { attachment: { content_type: application/octet-stream } } }

  - id: any-file-can-be-uploaded
    rows:
      one-byte: { type: application/octet-stream, body: x, size: 1 }
      # The body is a file here, so it is not parsed, and the limit for JSON requests does not apply.
      json-that-is-broken: { type: application/json, body: '{"é":', size: 6 }
      three-megabytes: { type: application/octet-stream, body: { $repeat: [x, 3000000] }, size: 3000000 }
    covers: [attachment.any-file]
    given: *alone
    steps:
      - as: bot
        request: POST /v1/attachments
        headers: { Content-Type: $row.type }
        body: $row.body
        expect: { status: 201, body: { attachment: { size_bytes: $row.size } } }

  - id: empty-upload-is-refused
    covers: [attachment.not-empty]
    given: *alone
    steps:
      - as: bot
        request: POST /v1/attachments
        headers: { Content-Type: application/octet-stream, Content-Length: 0 }
        body: ""
        expect: { status: 422, body: { error: { code: invalid_request } } }

  - id: chunked-upload-is-refused
    covers: [attachment.length-required]
    given: *alone
    steps:
      - as: bot
        request: POST /v1/attachments
        headers: { Content-Type: application/octet-stream }
        body: abc
        split: 3
        expect: { status: [411, 422] }

  - id: short-upload-is-not-stored
    covers: [attachment.length-verified]
    given: *alone
    steps:
      - { as: bot, request: POST /v1/attachments, headers: { Content-Length: 10 }, body: abc, hold: true, save: held }
      - { resume: $held, expect: { status: { $not: 201 } } }

  # A target that hangs up, or waits for the rest of the body, shows as status 0.
  - id: upload-over-100-mb-is-refused
    covers: [attachment.too-large]
    given: *alone
    steps:
      - as: bot
        request: POST /v1/attachments
        headers: { Content-Length: 104857601 }
        body: abc
        hold: true
        save: held
      - { resume: $held, expect: { status: [413, 0] }, save_response: answer }
      - { value: $answer.status, matches: 413, covers: attachment.too-large-status }
      - since: 2026-08-22
        value: [$answer]
        where: { status: 413 }
        matches: { $each: { body: { error: { code: payload_too_large } } } }
        covers: attachment.too-large-code

  - id: uploader-reads-the-metadata
    covers: [attachment.metadata]
    given: *chat
    steps:
      - { as: bot, do: agent-says, with: { in: $chat }, save: earlier }
      - { as: bot, do: upload-attachment, save: file }
      - { as: bot, do: upload-attachment, with: { type: application/pdf, bytes: JVBERi0= } }
      - as: bot
        request: GET /v1/attachments/${file.id}
        expect:
          status: 200
          body:
            attachment:
              id: { $any_of: [$file.id, { $absent: true }] }
              state: available
              content_type: image/png
              size_bytes: 69
              url: { $regex: "^https?://" }
              created_at:
                $any_of: [{ $after: { time: $earlier.created_at, within: 120 } }, { $absent: true }]
        save: read
      - { value: $read.attachment.url, matches: $file.url, covers: attachment.stable-url }

  - id: metadata-is-private
    covers: [attachment.private]
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot] } }
    steps:
      - { as: bot, do: upload-attachment, save: file }
      - { as: bot, do: agent-says, with: { in: $chat, parts: [{ type: media, attachment_id: $file.id }] } }
      - { as: alice, request: "GET /v1/attachments/${file.id}", expect: { status: [401, 403, 404] } }
      - each: [$file.id, *unknown]
        steps:
          - as: rival
            request: GET /v1/attachments/${item}
            expect: { status: 404, body: { error: { code: not_found } } }

  - id: person-can-upload
    covers: [attachment.person-uploads]
    given: { people: [alice] }
    steps:
      - as: alice
        do: upload-attachment
        matches: { content_type: image/png }
        covers: attachment.person-uploads

  - id: persons-upload-is-private
    covers: [attachment.private]
    given: *chat
    steps:
      - { as: alice, do: upload-attachment, save: file, covers: attachment.person-uploads }
      - { as: bot, request: "GET /v1/attachments/${file.id}", expect: { status: 404 } }
      - as: bot
        do: send-invalid-body
        with: { in: $chat, parts: [{ type: media, attachment_id: $file.id }] }
        covers: attachment.own-only

  - id: only-the-uploader-can-send-it
    rows:
      media: { rule: attachment.own-only, part: { type: media, attachment_id: $item } }
      voice: { rule: attachment.own-only, type: audio/mp4, part: { type: voice_memo, attachment_id: $item } }
      card:
        until: 2026-07-31
        rule: attachment.own-only-on-cards
        part: { type: data, data: { kind: card, title: Chart, media: { attachment_id: $item } } }
    covers: [$row.rule]
    given: { people: [alice], agents: [bot, rival], direct: { chat: [alice, bot] } }
    steps:
      - { as: bot, do: upload-attachment, save: own }
      - { as: rival, do: upload-attachment, with: { type: $row.type }, save: theirs }
      - each: [$theirs.id, *unknown]
        steps:
          - as: bot
            do: send-invalid-body
            with: { in: $chat, parts: [{ type: media, attachment_id: $own.id }, $row.part] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }

  - id: part-gets-the-download-url
    covers: [attachment.send]
    given: *chat
    steps:
      - { as: bot, do: upload-attachment, save: image }
      - { as: bot, do: upload-attachment, with: { type: audio/mp4, bytes: AAAAHGZ0eXBNNEEg }, save: audio }
      - as: bot
        do: send
        with:
          conversation_id: $chat.id
          parts:
            - { type: media, attachment_id: $image.id }
            - { type: voice_memo, attachment_id: $audio.id, duration_ms: 18400 }
            - { type: media, attachment_id: $audio.id }
        matches:
          message:
            parts:
              - &image { type: media, url: $image.url, attachment_id: { $any_of: [$image.id, { $absent: true }] } }
              - &memo-of-audio
                type: voice_memo
                url: $audio.url
                attachment_id: { $any_of: [$audio.id, { $absent: true }] }
                duration_ms: 18400
              - &audio { type: media, url: $audio.url, width: { $absent: true } }
        2026-08-22: { matches: { messages: [{ parts: [*image] }, { parts: [*memo-of-audio] }, { parts: [*audio] }] } }
      - as: alice
        do: transcript
        with: { in: $chat }
        matches: [{ parts: [*image, *memo-of-audio, *audio] }]
        2026-08-22: { matches: [{ parts: [*audio] }, { parts: [*memo-of-audio] }, { parts: [*image] }] }
      - as: bot
        do: history
        with: { in: $chat }
        matches: [{ parts: [*image, *memo-of-audio, *audio] }]
        2026-08-22: { matches: [{ parts: [*audio] }, { parts: [*memo-of-audio] }, { parts: [*image] }] }

  - id: attachment-can-be-sent-again
    covers: [attachment.send]
    given: { people: [alice, bob], agents: [bot], direct: { chat: [alice, bot], other: [bob, bot] } }
    steps:
      - { as: bot, do: upload-attachment, save: file }
      - each: [$chat.id, $other.id]
        steps:
          - { as: bot, do: send, with: { conversation_id: $item, parts: [{ type: media, attachment_id: $file.id }] } }

  - id: voice-memo-needs-audio
    covers: [attachment.voice-is-audio]
    given: *chat
    steps:
      - each: [video/mp4, application/octet-stream]
        steps:
          - { as: bot, do: upload-attachment, with: { type: $item, bytes: AAAAHGZ0eXBNNEEg }, save: file }
          - as: bot
            do: send-invalid-body
            with: { in: $chat, parts: &memo [{ type: voice_memo, attachment_id: $file.id }] }
      - { as: alice, do: nothing-stored, with: { in: $chat } }
      - each: [audio/mpeg, audio/ogg]
        steps:
          - { as: bot, do: upload-attachment, with: { type: $item, bytes: AAAAHGZ0eXBNNEEg }, save: file }
          - { as: bot, do: send, with: { conversation_id: $chat.id, parts: *memo } }

  - id: image-size-is-derived
    rows:
      png: { type: image/png, bytes: *png }
      gif:
        type: image/gif
        bytes: "R0lGODdhBAEDAIAAAAAAAAAAACwAAAAABAEDAAAILwABCBxIsKDBgwgTKlzIsKHDhxAjSpxIsaLFixgzatzIsaPHjyBDihxJ\
          sqTJkwEBADs="
      jpeg:
        type: image/jpeg
        bytes: "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAP//////////////////////////////////////////////////////////////////\
          ////////////////////wAALCAADAQQBAREA/8QAFQABAQAAAAAAAAAAAAAAAAAAAAP/xAAUEAEAAAAAAAAAAAAAAAAAAAAA/9oA\
          CAEBAAA/AJgAAAAAAAAAA//Z"
      progressive-jpeg:
        type: image/jpeg
        bytes: "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAP//////////////////////////////////////////////////////////////////\
          ////////////////////wgALCAADAQQBAREA/8QAFQABAQAAAAAAAAAAAAAAAAAAAAL/2gAIAQEAAAABkAAAAA//xAAUEAEAAAAA\
          AAAAAAAAAAAAAABQ/9oACAEBAAEFAgf/xAAUEAEAAAAAAAAAAAAAAAAAAABQ/9oACAEBAAY/Agf/xAAUEAEAAAAAAAAAAAAAAAAA\
          AABQ/9oACAEBAAE/IQf/2gAIAQEAAAAQAAAAAH//xAAUEAEAAAAAAAAAAAAAAAAAAABQ/9oACAEBAAE/EAf/2Q=="
      lossy-webp:
        type: image/webp
        bytes: UklGRjoAAABXRUJQVlA4IC4AAACQAwCdASoEAQMAPm02mEkkIyKhIegAgA2JaQAADvP9VkW2Yv+gAP77nMAAAAAA
      lossless-webp: { type: image/webp, bytes: UklGRhoAAABXRUJQVlA4TA4AAAAvA4EAAAcQEf0PRET/Aw== }
      extended-webp:
        type: image/webp
        bytes: "UklGRl4AAABXRUJQVlA4WAoAAAAQAAAAAwEAAgAAQUxQSAoAAAABB1DAiAhERP8DVlA4IC4AAACQAwCdASoEAQMAPm02mEkk\
          IyKhIegAgA2JaQAADvP9VkW2Yv+gAP77nMAAAAAA"
    covers: [attachment.derived-size]
    given: *chat
    steps:
      - { as: bot, do: upload-attachment, with: { type: $row.type, bytes: $row.bytes }, save: file }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: media, attachment_id: $file.id }] }
        matches: { message: &measured { parts: [{ width: 260, height: 3 }] } }
      - { as: alice, do: transcript, with: { in: $chat }, matches: [*measured] }
      - { as: bot, do: history, with: { in: $chat }, matches: [*measured], 2026-08-22: { save: history } }
      - since: 2026-08-22
        value: $history
        matches: [{ parts: [{ blur_hash: { $type: string } }] }]
        covers: media.derived-blur-hash

  - id: declared-size-wins
    covers: [attachment.declared-size]
    given: *chat
    steps:
      - { as: bot, do: upload-attachment, save: file }
      - as: bot
        do: send
        with: { conversation_id: $chat.id, parts: [{ type: media, attachment_id: $file.id, width: 520, height: 6 }] }
        matches: { message: { parts: [{ width: 520, height: 6 }] } }
