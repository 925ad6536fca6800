# Numbers in a poll that a database column may not hold.

cases:
  - id: poll-with-a-huge-number
    covers: [value.huge-number]
    events: poll
    given: { agents: [bot] }
    steps:
      - as: bot
        each: ["2147483648", "4294967296", "9007199254740993", "9223372036854775808", "1000000000000000000000000000000"]
        steps:
          - { request: GET /v1/events, query: { cursor: $item, timeout: 0 }, expect: { status: 4xx } }
          - { request: GET /v1/events, query: { limit: $item, timeout: 0 }, expect: { status: 4xx } }
