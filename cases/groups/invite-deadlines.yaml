# How long an invite lives.

requirements:
  invite.ttl-default:
    level: must
    says: With no ttl_seconds, an invite's deadline is three days after its creation.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.ttl:
    level: must
    says: An invite's deadline is ttl_seconds after its creation.
    source: api-reference/openapi.yaml#createGroupInvite
    explains: [invite.ttl-floor, invite.ttl-ceiling, invite.open-until-deadline, invite.pending-deadline]
  invite.ttl-floor:
    level: must
    says: A lifetime under 600 seconds is raised to 600.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.ttl-ceiling:
    level: must
    says: A lifetime over 604,800 seconds is cut to 604,800.
    source: api-reference/openapi.yaml#createGroupInvite
  invite.open-until-deadline:
    level: must
    says: An invite that someone has yet to answer stays open until its own deadline.
    source: guides/group-conversations#propose-a-group
  invite.deadline-fixed:
    level: must
    says: An answer does not put off the deadline.
    source: reference/events#groupinvitecompleted--groupinviteexpired
  invite.deadline-is-prompt:
    level: must
    says: >-
      Once the target's own time is past an invite's deadline, an answer gets 409, even if nothing has closed it yet.
    source: api-reference/openapi.yaml#acceptGroupInvite
  invite.event-time:
    level: must
    says: An invite event's created_at is when the person answered or the invite closed.
    source: reference/events

cases:
  - id: lifetime-is-clamped
    rows:
      default: { lives: 259200, rule: invite.ttl-default }
      one-second: { ttl: 1, lives: 600, rule: invite.ttl-floor }
      under-the-floor: { ttl: 595, lives: 600, rule: invite.ttl-floor }
      floor: { ttl: 600, lives: 600, rule: invite.ttl }
      over-the-floor: { ttl: 605, lives: 605, rule: invite.ttl }
      under-the-ceiling: { ttl: 604795, lives: 604795, rule: invite.ttl }
      ceiling: { ttl: 604800, lives: 604800, rule: invite.ttl }
      over-the-ceiling: { ttl: 604805, lives: 604800, rule: invite.ttl-ceiling }
      a-year: { ttl: 31536000, lives: 604800, rule: invite.ttl-ceiling }
    covers: [$row.rule]
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - { as: bot, do: invite, with: { user_ids: [$alice.id], ttl_seconds: $row.ttl }, save: made }
      - value: $made.invite
        matches: { expires_at: { $after: { time: $made.invite.created_at, seconds: $row.lives, within: 2 } } }

  # The docs both clamp a lifetime and refuse an invalid one, so these may go either way.
  - id: no-lifetime-is-raised-or-refused
    rows: { zero: { ttl: 0 }, negative: { ttl: -60 } }
    covers: [invite.ttl-floor]
    given: { people: [alice], agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - as: bot
        do: invite
        with: { user_ids: [$alice.id], ttl_seconds: $row.ttl }
        expect: { status: [201, 422] }
        save_response: response
      - { value: [$response], where: { status: 201 }, save: if_made }
      - each: $if_made
        steps:
          - value: $item.body.invite
            matches: { expires_at: { $after: { time: $item.body.invite.created_at, seconds: 600, within: 2 } } }

  - id: open-until-the-deadline-and-no-longer
    rows:
      accept: { ttl: 600, do: accept, open: active, closed: completed }
      decline: { ttl: 600, do: decline, open: pending, closed: expired }
      raised-lifetime: { ttl: 60, do: accept, open: active, closed: completed }
    covers: [invite.open-until-deadline]
    given: { people: [alice, bob], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice, $bob], ttl_seconds: $row.ttl }, save: invite }
      - { do: clock.advance, with: { seconds: 560 } }
      - { as: bot, do: read-invite, with: { id: $invite.id }, matches: { invite: { state: pending } } }
      - { as: alice, do: $row.do, with: { id: $invite.id }, matches: { invite: { state: $row.open } } }
      - { as: bot, no_event: [group.invite.completed, group.invite.expired] }
      - { do: clock.advance, with: { seconds: 70 } }
      # Nothing has read the invite since its deadline.
      - { as: bob, do: $row.do, with: { id: $invite.id }, expect: { status: 409 }, covers: invite.deadline-fixed }
      - as: bot
        do: read-invite
        with: { id: $invite.id }
        matches: { invite: { state: $row.closed } }
        covers: invite.deadline-fixed

  # `clock.advance` closes all that came due, so here time crosses the deadlines by itself. They are a second apart,
  # so that one has just passed at each look, however long the steps before took.
  # On a clock that stands still between advances none passes, and nothing is asked.
  - id: deadline-passes-with-no-advance
    covers: [invite.deadline-is-prompt]
    given: { people: [alice], crowds: { guests: 6 }, agents: [bot], direct: { chat: [alice, bot] } }
    steps:
      - { as: bot, do: invite-installs, with: { people: $guests } }
      - each:
          - { guest: $guests.0, ttl: 600 }
          - { guest: $guests.1, ttl: 601 }
          - { guest: $guests.2, ttl: 602 }
          - { guest: $guests.3, ttl: 603 }
          - { guest: $guests.4, ttl: 604 }
          - { guest: $guests.5, ttl: 605 }
        steps:
          - { as: bot, do: invite, with: { user_ids: [$item.guest.id], ttl_seconds: $item.ttl }, save: made }
          - { value: { guest: $item.guest, id: $made.invite.id, deadline: $made.invite.expires_at } }
        covers: invite.create
        # A step with a time limit does not queue behind other cases, which would spread the deadlines apart.
        timing: { slower_than: 60 }
        save: invites
      - { do: clock.advance, with: { seconds: 599 } }
      # A sweeper may happen to run just before one look, but not before both.
      - each: [1, 2]
        # As above, so that it does not queue.
        timing: { slower_than: 60 }
        steps:
          - pause: 1.1
          # A new message shows the target's time, and touches no invite.
          - { as: bot, do: send, with: { conversation_id: $chat.id }, covers: invocation.groups-only, save: latest }
          - { value: $latest.message.created_at, save: time }
          - each: $invites
            steps: [{ value: { guest: $item.guest, id: $item.id, deadline: $item.deadline, time: $time } }]
            where:
              $any_of:
                # Passed 1 s to an hour ago, since a time in whole seconds may be off by up to one.
                - deadline: { $after: { time: $time, seconds: -1801, within: 1800 } }
                # Or from 0.25 s ago, if both times have a fraction.
                - deadline: { $after: { time: $time, seconds: -1, within: 0.75 }, $regex: '\.\d*[1-9]' }
                  time: { $regex: '\.\d*[1-9]' }
            save: passed
          - each: $passed
            steps:
              - { as: $item.guest, do: accept, with: { id: $item.id }, expect: { status: 409 } }
              - { as: $item.guest, do: decline, with: { id: $item.id }, expect: { status: 409 } }

  - id: each-invite-has-its-own-deadline
    covers: [invite.open-until-deadline]
    given: { people: [alice, bob, cara], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice], ttl_seconds: 720 }, save: invite }
      - { as: bot, do: invite-people, with: { people: [$bob], ttl_seconds: 600 }, save: one }
      - { as: bot, do: invite-people, with: { people: [$cara], ttl_seconds: 600 }, save: two }
      - { do: clock.advance, with: { seconds: 630 } }
      - { as: alice, do: accept, with: { id: $invite.id }, matches: { invite: { state: completed } } }
      - each: [$one, $two]
        covers: invite.pending-deadline
        steps:
          - { as: bot, event: group.invite.expired, where: { data: { invite_id: $item.id } } }
          - as: bot
            do: read-invite
            with: { id: $item.id }
            matches: { invite: { state: expired, conversation_id: { $absent: true } } }

  - id: events-are-dated-by-the-answer
    rows:
      at-once: { seconds: 30 }
      later: { wait: [{ do: clock.advance, with: { seconds: 150 } }], seconds: 180 }
    covers: [invite.event-time]
    given: { people: [alice, bob], agents: [bot] }
    steps:
      - { as: bot, do: invite-people, with: { people: [$alice] }, save: invite }
      - { as: bot, do: invite-people, with: { people: [$bob] }, save: other }
      - $row.wait
      - { as: alice, do: accept, with: { id: $invite.id }, covers: invite.pending-last-accept }
      - { as: bob, do: decline, with: { id: $other.id }, covers: invite.pending-last-decline }
      - { as: bot, event: group.invite.joined, covers: invite.event-joined, save: joined }
      - { as: bot, event: group.invite.completed, covers: invite.event-completed, save: completed }
      - { as: bot, event: group.invite.declined, covers: invite.event-declined, save: declined }
      - { as: bot, event: group.invite.expired, covers: invite.event-expired, save: expired }
      - value: [$joined, $completed, $declined, $expired]
        matches: { $each: { created_at: { $after: { time: $invite.created_at, seconds: $row.seconds, within: 60 } } } }
      - as: bot
        do: read-invite
        with: { id: $invite.id }
        matches: { invite: { created_at: { $after: { time: $invite.created_at } } } }
        covers: invite.details-last
