<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" tests="44" failures="6" errors="0" time="1.184">
  <testsuite name="groups" tests="44" failures="6" errors="0" skipped="0" time="11.674" timestamp="2027-01-04T16:25:38">
    <properties>
      <property name="verdict" value="failed"/>
      <property name="revision" value="2026-07-31"/>
    </properties>
    <testcase name="groups/in-a-group/group-members-can-be-looked-up" classname="groups.in-a-group" time="0.053">
      <failure message="schema:user:/user/first_name: body.user.first_name is missing">FAIL  schema:user:/user/first_name: The field user.first_name fits the schema user.json.
  --&#62; cases/groups/in-a-group.yaml:177:18   groups/in-a-group/group-members-can-be-looked-up
    |
177 |         request: GET /v1/users/${bob.id}
    |                  ^^^^^^^^^^^^^^^^^^^^^^^ body.user.first_name is missing

      1. alice installs bot
      2. alice creates the group &#34;dinner&#34; with bot and bob
      3. bot calls GET /v1/users/{bob} -&#62; 200
         expected: body.user.first_name: present
         actual:   body.user.first_name: missing

      trace: 660cf846a990fd69b718770b5f608ab3
      script: reports/repro/schema-user--user-first_name-9fa95f.sh
      again: relay-conformance run --target http://127.0.0.1:36447 --report-dir reports/again groups/in-a-group/group-members-can-be-looked-up
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/change-to-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.353"/>
    <testcase name="groups/invite-states/answer-once-completed/change-to-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.353"/>
    <testcase name="groups/invite-states/answer-once-completed/last-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.216">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:386:9   groups/invite-states/answer-once-completed/last-accept-new-group
    |
386 |   - id: answer-once-completed
    |         ^^^^^^^^^^^^^^^^^^^^^ got 404
  ::: cases/groups/invite-states.yaml:403:49
    |
403 |           answer: { by: cara, do: accept, gets: 409 }
    |                                                 ^^^ checked here

      … after 1 earlier act
      2. alice installs bot
      3. bob installs bot
      4. cara installs bot
      5. bot invites alice, bob, cara for 600 s -&#62; 201
      6. bob declines $invite -&#62; 200
      7. alice accepts $invite -&#62; 200
      8. 630 s pass
      9. bot reads $invite -&#62; 200
      10. bot reads $invite -&#62; 200
      11. cara accepts $invite -&#62; 404
         expected: status: 409
         actual:   status: 404
         answer:   {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: 0180077836bd26fce074b8a92df570e4
      again: relay-conformance run --target http://127.0.0.1:36447 --report-dir reports/again groups/invite-states/answer-once-completed/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/last-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.351"/>
    <testcase name="groups/invite-states/answer-once-completed/late-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.199">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:386:9   groups/invite-states/answer-once-completed/late-accept-new-group
    |
386 |   - id: answer-once-completed
    |         ^^^^^^^^^^^^^^^^^^^^^ got 404
  ::: cases/groups/invite-states.yaml:391:49
    |
391 |           answer: { by: cara, do: accept, gets: 409 }
    |                                                 ^^^ checked here

      1. host installs bot
      2. alice installs bot
      3. bob installs bot
      4. cara installs bot
      5. bot invites alice, bob, cara for 600 s -&#62; 201
      6. alice accepts $invite -&#62; 200
      7. 630 s pass
      8. bot reads $invite -&#62; 200
      9. bot reads $invite -&#62; 200
      10. cara accepts $invite -&#62; 404
         expected: status: 409
         actual:   status: 404
         answer:   {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: 30a72c70f19b5837de2b3c7e77b4eae1
      script: reports/repro/invite.completed-late-accept.sh
      again: relay-conformance run --target http://127.0.0.1:36447 --report-dir reports/again groups/invite-states/answer-once-completed/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/late-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.345"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.351"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.355"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-accepts-new-group" classname="groups.invite-states.answer-once-completed" time="0.352"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-declines-new-group" classname="groups.invite-states.answer-once-completed" time="0.355"/>
    <testcase name="groups/invite-states/answer-once-expired/change-to-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.330"/>
    <testcase name="groups/invite-states/answer-once-expired/last-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.246">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:447:9   groups/invite-states/answer-once-expired/last-accept-new-group
    |
447 |   - id: answer-once-expired
    |         ^^^^^^^^^^^^^^^^^^^ got 404
  ::: cases/groups/invite-states.yaml:464:49
    |
464 |           answer: { by: cara, do: accept, gets: 409 }
    |                                                 ^^^ checked here

      … after 1 earlier act
      2. alice installs bot
      3. bob installs bot
      4. cara installs bot
      5. bot invites alice, bob, cara for 600 s -&#62; 201
      6. bob declines $invite -&#62; 200
      7. alice declines $invite -&#62; 200
      8. 630 s pass
      9. bot reads $invite -&#62; 200
      10. bot reads $invite -&#62; 200
      11. cara accepts $invite -&#62; 404
         expected: status: 409
         actual:   status: 404
         answer:   {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: 0a1434fb5dd6806b7050295102a7b751
      again: relay-conformance run --target http://127.0.0.1:36447 --report-dir reports/again groups/invite-states/answer-once-expired/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/last-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.342"/>
    <testcase name="groups/invite-states/answer-once-expired/late-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.116">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:447:9   groups/invite-states/answer-once-expired/late-accept-new-group
    |
447 |   - id: answer-once-expired
    |         ^^^^^^^^^^^^^^^^^^^ got 404
  ::: cases/groups/invite-states.yaml:452:49
    |
452 |           answer: { by: cara, do: accept, gets: 409 }
    |                                                 ^^^ checked here

      1. host installs bot
      2. alice installs bot
      3. bob installs bot
      4. cara installs bot
      5. bot invites alice, bob, cara for 600 s -&#62; 201
      6. 630 s pass
      7. bot reads $invite -&#62; 200
      8. bot reads $invite -&#62; 200
      9. cara accepts $invite -&#62; 404
         expected: status: 409
         actual:   status: 404
         answer:   {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: a31a640638a573785ff8d21df6180c32
      script: reports/repro/invite.expired-late-accept.sh
      again: relay-conformance run --target http://127.0.0.1:36447 --report-dir reports/again groups/invite-states/answer-once-expired/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/late-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.123"/>
    <testcase name="groups/invite-states/answer-once-expired/repeated-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.315"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-accepts-new-group" classname="groups.invite-states.answer-once-expired" time="0.319"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-declines-new-group" classname="groups.invite-states.answer-once-expired" time="0.331"/>
    <testcase name="groups/invite-states/answer-while-active/accept-new-group" classname="groups.invite-states.answer-while-active" time="0.199"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.343"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.350"/>
    <testcase name="groups/invite-states/answer-while-active/decline-new-group" classname="groups.invite-states.answer-while-active" time="0.205"/>
    <testcase name="groups/invite-states/answer-while-active/last-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.306"/>
    <testcase name="groups/invite-states/answer-while-active/last-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.333"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.318"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.308"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-accepts-new-group" classname="groups.invite-states.answer-while-active" time="0.324"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-declines-new-group" classname="groups.invite-states.answer-while-active" time="0.317"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-after-a-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.310"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.105"/>
    <testcase name="groups/invite-states/answer-while-pending/change-to-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.290"/>
    <testcase name="groups/invite-states/answer-while-pending/decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.094"/>
    <testcase name="groups/invite-states/answer-while-pending/last-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.318"/>
    <testcase name="groups/invite-states/answer-while-pending/last-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.333"/>
    <testcase name="groups/invite-states/answer-while-pending/repeated-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.329"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-accepts-new-group" classname="groups.invite-states.answer-while-pending" time="0.317"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-declines-new-group" classname="groups.invite-states.answer-while-pending" time="0.294"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/active-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.104"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/pending-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.097"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/unanswered-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.090"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/completed-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.384"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/expired-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.124"/>
    <testcase name="groups/invocation-errors/every-removal-ends-a-membership-period" classname="groups.invocation-errors" time="0.077">
      <failure message="invocation.ended-membership: body.error.message is &#34;not allowed&#34;">FAIL  invocation.ended-membership: An invocation from before a removal gets 403 after the agent is added again.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/guides/group-conversations.mdx#invocation-errors
  --&#62; cases/groups/invocation-errors.yaml:286:24   groups/invocation-errors/every-removal-ends-a-membership-period
    |
286 |       - { as: bot, do: send, with: { to: $asked }, expect: { status: 403, body: { error…
    |                        ^^^^ body.error.message is &#34;not allowed&#34;
  ::: cases/groups/invocation-errors.yaml:75:31
   |
75 |   - &#38;ended { code: forbidden, message: invocation belongs to an ended membership period }
   |                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ checked here

      1. alice installs bot
      2. alice installs rival
      3. alice creates the group &#34;dinner&#34; with bot, rival and bob
      4. alice removes bot from dinner
      5. alice adds bot to dinner
      6. alice says &#34;When are we free?&#34; in dinner and invokes bot
      7. bot waits for message.received
      8. alice removes bot from dinner
      9. alice adds bot to dinner
      10. bot sends {&#34;type&#34;:&#34;text&#34;,&#34;text&#34;:&#34;Thursday works&#34;} to dinner for the invocation &#34;ivk_adpa4b5b66fjwzaj1e2rp7bksq&#34; -&#62; 403
         expected: body.error.message: &#34;invocation belongs to an ended membership period&#34;
         actual:   body.error.message: &#34;not allowed&#34;

      trace: ebcf00b430ae47145d837ad9b02a6b5e
      script: reports/repro/invocation.ended-membership.sh
      again: relay-conformance run --target http://127.0.0.1:36447 --report-dir reports/again groups/invocation-errors/every-removal-ends-a-membership-period
</failure>
    </testcase>
  </testsuite>
</testsuites>
