<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" tests="44" failures="6" errors="0" time="1.467">
  <testsuite name="groups" tests="44" failures="6" errors="0" skipped="0" time="11.352" timestamp="2027-01-02T14:21:39">
    <properties>
      <property name="verdict" value="failed"/>
      <property name="revision" value="2026-07-31"/>
    </properties>
    <testcase name="groups/in-a-group/group-members-can-be-looked-up" classname="groups.in-a-group" time="0.096">
      <failure message="schema:user:/user/first_name: body.user.first_name is missing">FAIL  schema:user:/user/first_name: The field user.first_name fits the schema user.json.
  --&#62; cases/groups/in-a-group.yaml:45:35   groups/in-a-group/group-members-can-be-looked-up
   |
45 |   - &#38;find-bob { as: bot, request: &#34;GET /v1/users/${bob.id}&#34;, expect: { status: 200 }, covers: group.user-lookup }
   |                                   ^^^^^^^^^^^^^^^^^^^^^^^^^ body.user.first_name is missing

      GET /v1/users/usr_e8pg5v1y985r63dpc3mp2sggty as bot -&#62; 200
      - body.user.first_name: present
      + body.user.first_name: missing

      curl:  curl -sS --globoff -X GET &#39;http://127.0.0.1:37411/v1/users/usr_e8pg5v1y985r63dpc3mp2sggty&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34;
      again: relay-conformance run --target http://127.0.0.1:37411 groups/in-a-group/group-members-can-be-looked-up
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/change-to-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.299"/>
    <testcase name="groups/invite-states/answer-once-completed/change-to-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.338"/>
    <testcase name="groups/invite-states/answer-once-completed/last-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.228">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:270:73   groups/invite-states/answer-once-completed/last-accept-new-group
    |
270 |         last-accept: { &#60;&#60;: *completed-last, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_h7b5tpaspr3s2gkm7xgq2cby57/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:37411/v1/groups/invites/inv_h7b5tpaspr3s2gkm7xgq2cby57/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:37411 groups/invite-states/answer-once-completed/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/last-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.343"/>
    <testcase name="groups/invite-states/answer-once-completed/late-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.200">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:268:73   groups/invite-states/answer-once-completed/late-accept-new-group
    |
268 |       - late-accept: { &#60;&#60;: *completed-late, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_8kg0h0qrpqm712ehcy7zvd6bpg/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:37411/v1/groups/invites/inv_8kg0h0qrpqm712ehcy7zvd6bpg/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:37411 groups/invite-states/answer-once-completed/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/late-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.338"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.312"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.327"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-accepts-new-group" classname="groups.invite-states.answer-once-completed" time="0.325"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-declines-new-group" classname="groups.invite-states.answer-once-completed" time="0.337"/>
    <testcase name="groups/invite-states/answer-once-expired/change-to-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.322"/>
    <testcase name="groups/invite-states/answer-once-expired/last-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.213">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:285:71   groups/invite-states/answer-once-expired/last-accept-new-group
    |
285 |         last-accept: { &#60;&#60;: *expired-last, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_y66ckgq22njea25y2nbbe6ghdh/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:37411/v1/groups/invites/inv_y66ckgq22njea25y2nbbe6ghdh/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:37411 groups/invite-states/answer-once-expired/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/last-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.308"/>
    <testcase name="groups/invite-states/answer-once-expired/late-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.139">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:283:71   groups/invite-states/answer-once-expired/late-accept-new-group
    |
283 |       - late-accept: { &#60;&#60;: *expired-late, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_9sfqwk9p1j14sggzm774h6xk62/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:37411/v1/groups/invites/inv_9sfqwk9p1j14sggzm774h6xk62/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:37411 groups/invite-states/answer-once-expired/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/late-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.159"/>
    <testcase name="groups/invite-states/answer-once-expired/repeated-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.260"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-accepts-new-group" classname="groups.invite-states.answer-once-expired" time="0.294"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-declines-new-group" classname="groups.invite-states.answer-once-expired" time="0.316"/>
    <testcase name="groups/invite-states/answer-while-active/accept-new-group" classname="groups.invite-states.answer-while-active" time="0.217"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.269"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.269"/>
    <testcase name="groups/invite-states/answer-while-active/decline-new-group" classname="groups.invite-states.answer-while-active" time="0.202"/>
    <testcase name="groups/invite-states/answer-while-active/last-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.306"/>
    <testcase name="groups/invite-states/answer-while-active/last-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.279"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.301"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.290"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-accepts-new-group" classname="groups.invite-states.answer-while-active" time="0.290"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-declines-new-group" classname="groups.invite-states.answer-while-active" time="0.294"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-after-a-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.322"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.165"/>
    <testcase name="groups/invite-states/answer-while-pending/change-to-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.255"/>
    <testcase name="groups/invite-states/answer-while-pending/decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.166"/>
    <testcase name="groups/invite-states/answer-while-pending/last-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.272"/>
    <testcase name="groups/invite-states/answer-while-pending/last-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.285"/>
    <testcase name="groups/invite-states/answer-while-pending/repeated-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.314"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-accepts-new-group" classname="groups.invite-states.answer-while-pending" time="0.286"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-declines-new-group" classname="groups.invite-states.answer-while-pending" time="0.287"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/active-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.154"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/pending-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.149"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/unanswered-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.137"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/completed-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.390"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/expired-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.173"/>
    <testcase name="groups/invocation-errors/every-removal-ends-a-membership-period" classname="groups.invocation-errors" time="0.126">
      <failure message="invocation.ended-membership: body.error.message is &#34;not allowed&#34;">FAIL  invocation.ended-membership: An invocation from before a removal gets 403 after the agent is added again.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/guides/group-conversations.mdx#invocation-errors
  --&#62; cases/groups/invocation-errors.yaml:59:31   groups/invocation-errors/every-removal-ends-a-membership-period
   |
59 |   - &#38;ended { code: forbidden, message: invocation belongs to an ended membership period }
   |                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ body.error.message is &#34;not allowed&#34;

      POST /v1/messages as bot -&#62; 403
      - body.error.message: &#34;invocation belongs to an ended membership period&#34;
      + body.error.message: &#34;not allowed&#34;

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:37411/v1/messages&#39; -H &#39;content-type: application/json&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34; -H &#39;idempotency-key: eco1j5zzw7fg2kt4&#39; --data-raw &#39;{&#34;conversation_id&#34;:&#34;cnv_6cfx1rsjejrpqkag1rvyf5wxjk&#34;,&#34;invocation_id&#34;:&#34;ivk_0fcy3tka3k6pb0h5f4xrcm3hkq&#34;,&#34;parts&#34;:[{&#34;type&#34;:&#34;text&#34;,&#34;text&#34;:&#34;Thursday works&#34;}]}&#39;
      again: relay-conformance run --target http://127.0.0.1:37411 groups/invocation-errors/every-removal-ends-a-membership-period
</failure>
    </testcase>
  </testsuite>
</testsuites>
