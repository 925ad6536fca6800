<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" tests="44" failures="6" errors="0" time="0.222">
  <testsuite name="groups" tests="44" failures="6" errors="0" skipped="0" time="2.673" timestamp="2027-01-02T13:24:52">
    <properties>
      <property name="verdict" value="failed"/>
      <property name="revision" value="2026-07-31"/>
    </properties>
    <testcase name="groups/in-a-group/group-members-can-be-looked-up" classname="groups.in-a-group" time="0.018">
      <failure message="schema:user:/user/first_name: body.user.first_name is missing">FAIL  schema:user:/user/first_name: The field user.first_name fits the schema user.json.
  --&#62; cases/groups/in-a-group.yaml:45:35   groups/in-a-group/group-members-can-be-looked-up
   |
45 |   - &#38;find-bob { as: bot, request: &#34;GET /v1/users/${bob.id}&#34;, expect: { status: 200 }, covers: group.user-lookup }
   |                                   ^^^^^^^^^^^^^^^^^^^^^^^^^ body.user.first_name is missing

      GET /v1/users/usr_h75a56ktr6jdn1ac6wcdmt1chh as bot -&#62; 200
      - body.user.first_name: present
      + body.user.first_name: missing

      curl:  curl -sS --globoff -X GET &#39;http://127.0.0.1:43459/v1/users/usr_h75a56ktr6jdn1ac6wcdmt1chh&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34;
      again: relay-conformance run --target http://127.0.0.1:43459 groups/in-a-group/group-members-can-be-looked-up
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/change-to-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.079"/>
    <testcase name="groups/invite-states/answer-once-completed/change-to-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.082"/>
    <testcase name="groups/invite-states/answer-once-completed/last-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.048">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:270:73   groups/invite-states/answer-once-completed/last-accept-new-group
    |
270 |         last-accept: { &#60;&#60;: *completed-last, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_86efxfrk9kprhxw4jphpyzvkxe/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:43459/v1/groups/invites/inv_86efxfrk9kprhxw4jphpyzvkxe/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:43459 groups/invite-states/answer-once-completed/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/last-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.070"/>
    <testcase name="groups/invite-states/answer-once-completed/late-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.044">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:268:73   groups/invite-states/answer-once-completed/late-accept-new-group
    |
268 |       - late-accept: { &#60;&#60;: *completed-late, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_4d9qc8cah759me4cf3p4z4m2b7/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:43459/v1/groups/invites/inv_4d9qc8cah759me4cf3p4z4m2b7/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:43459 groups/invite-states/answer-once-completed/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/late-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.080"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.081"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.082"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-accepts-new-group" classname="groups.invite-states.answer-once-completed" time="0.084"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-declines-new-group" classname="groups.invite-states.answer-once-completed" time="0.078"/>
    <testcase name="groups/invite-states/answer-once-expired/change-to-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.079"/>
    <testcase name="groups/invite-states/answer-once-expired/last-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.044">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:285:71   groups/invite-states/answer-once-expired/last-accept-new-group
    |
285 |         last-accept: { &#60;&#60;: *expired-last, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_kk69chc2bg3hb672s95jbm1xch/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:43459/v1/groups/invites/inv_kk69chc2bg3hb672s95jbm1xch/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:43459 groups/invite-states/answer-once-expired/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/last-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.075"/>
    <testcase name="groups/invite-states/answer-once-expired/late-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.037">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:283:71   groups/invite-states/answer-once-expired/late-accept-new-group
    |
283 |       - late-accept: { &#60;&#60;: *expired-late, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_1erp831yw2hrgc1p2gww9g0swk/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:43459/v1/groups/invites/inv_1erp831yw2hrgc1p2gww9g0swk/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:43459 groups/invite-states/answer-once-expired/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/late-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.028"/>
    <testcase name="groups/invite-states/answer-once-expired/repeated-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.068"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-accepts-new-group" classname="groups.invite-states.answer-once-expired" time="0.070"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-declines-new-group" classname="groups.invite-states.answer-once-expired" time="0.074"/>
    <testcase name="groups/invite-states/answer-while-active/accept-new-group" classname="groups.invite-states.answer-while-active" time="0.045"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.074"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.074"/>
    <testcase name="groups/invite-states/answer-while-active/decline-new-group" classname="groups.invite-states.answer-while-active" time="0.047"/>
    <testcase name="groups/invite-states/answer-while-active/last-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.077"/>
    <testcase name="groups/invite-states/answer-while-active/last-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.070"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.075"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.067"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-accepts-new-group" classname="groups.invite-states.answer-while-active" time="0.075"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-declines-new-group" classname="groups.invite-states.answer-while-active" time="0.075"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-after-a-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.072"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.028"/>
    <testcase name="groups/invite-states/answer-while-pending/change-to-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.069"/>
    <testcase name="groups/invite-states/answer-while-pending/decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.027"/>
    <testcase name="groups/invite-states/answer-while-pending/last-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.067"/>
    <testcase name="groups/invite-states/answer-while-pending/last-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.069"/>
    <testcase name="groups/invite-states/answer-while-pending/repeated-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.068"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-accepts-new-group" classname="groups.invite-states.answer-while-pending" time="0.080"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-declines-new-group" classname="groups.invite-states.answer-while-pending" time="0.069"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/active-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.029"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/pending-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.024"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/unanswered-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.023"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/completed-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.090"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/expired-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.032"/>
    <testcase name="groups/invocation-errors/every-removal-ends-a-membership-period" classname="groups.invocation-errors" time="0.026">
      <failure message="invocation.ended-membership: body.error.message is &#34;not allowed&#34;">FAIL  invocation.ended-membership: An invocation from before a removal gets 403 after the agent is added again.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/guides/group-conversations.mdx#invocation-errors
  --&#62; cases/groups/invocation-errors.yaml:55:31   groups/invocation-errors/every-removal-ends-a-membership-period
   |
55 |   - &#38;ended { code: forbidden, message: invocation belongs to an ended membership period }
   |                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ body.error.message is &#34;not allowed&#34;

      POST /v1/messages as bot -&#62; 403
      - body.error.message: &#34;invocation belongs to an ended membership period&#34;
      + body.error.message: &#34;not allowed&#34;

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:43459/v1/messages&#39; -H &#39;content-type: application/json&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34; -H &#39;idempotency-key: tq0le1gww29ssimc&#39; --data-raw &#39;{&#34;conversation_id&#34;:&#34;cnv_ycp9mtn75t2d4yk3s8hk9bgtj7&#34;,&#34;invocation_id&#34;:&#34;ivk_r06wm7dnrwh760158tpjyd03r9&#34;,&#34;parts&#34;:[{&#34;type&#34;:&#34;text&#34;,&#34;text&#34;:&#34;Thursday works&#34;}]}&#39;
      again: relay-conformance run --target http://127.0.0.1:43459 groups/invocation-errors/every-removal-ends-a-membership-period
</failure>
    </testcase>
  </testsuite>
</testsuites>
