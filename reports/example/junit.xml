<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" tests="44" failures="6" errors="0" skipped="0" time="0.211">
  <testsuite name="groups" tests="44" failures="6" errors="0" skipped="0" time="2.772" timestamp="2027-01-02T13:11:27">
    <properties>
      <property name="verdict" value="failed"/>
      <property name="revision" value="2026-07-31"/>
    </properties>
    <testcase name="groups/in-a-group/group-members-can-be-looked-up" classname="groups.in-a-group" file="cases/groups/in-a-group.yaml" line="123" time="0.012">
      <failure message="schema:user:/user/first_name: body.user.first_name is missing">FAIL  schema:user:/user/first_name: The field user.first_name fits the schema user.json.
  --&#62; cases/groups/in-a-group.yaml:45:35   groups/in-a-group/group-members-can-be-looked-up
   |
45 |   - &#38;find-bob { as: bot, request: &#34;GET /v1/users/${bob.id}&#34;, expect: { status: 200 }, covers: group.user-lookup }
   |                                   ^^^^^^^^^^^^^^^^^^^^^^^^^ body.user.first_name is missing

      GET /v1/users/usr_w42eq1xdz4bs0swkcyp7px8w50 as bot -&#62; 200
      - body.user.first_name: present
      + body.user.first_name: missing

      curl:  curl -sS --globoff -X GET &#39;http://127.0.0.1:44709/v1/users/usr_w42eq1xdz4bs0swkcyp7px8w50&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34;
      again: relay-conformance run --target http://127.0.0.1:44709 groups/in-a-group/group-members-can-be-looked-up
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/change-to-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.085"/>
    <testcase name="groups/invite-states/answer-once-completed/change-to-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.080"/>
    <testcase name="groups/invite-states/answer-once-completed/last-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.063">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:270:73   groups/invite-states/answer-once-completed/last-accept-new-group
    |
270 |         last-accept: { &#60;&#60;: *completed-last, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_0bbstgxy3657qhyf3pbwawvg2t/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:44709/v1/groups/invites/inv_0bbstgxy3657qhyf3pbwawvg2t/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:44709 groups/invite-states/answer-once-completed/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/last-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.077"/>
    <testcase name="groups/invite-states/answer-once-completed/late-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.051">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:268:73   groups/invite-states/answer-once-completed/late-accept-new-group
    |
268 |       - late-accept: { &#60;&#60;: *completed-late, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_bqf6txqdaef7erm445zyz89t1y/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:44709/v1/groups/invites/inv_bqf6txqdaef7erm445zyz89t1y/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:44709 groups/invite-states/answer-once-completed/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/late-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.085"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.078"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.080"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-accepts-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.087"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-declines-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.080"/>
    <testcase name="groups/invite-states/answer-once-expired/change-to-accept-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.075"/>
    <testcase name="groups/invite-states/answer-once-expired/last-accept-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.052">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:285:71   groups/invite-states/answer-once-expired/last-accept-new-group
    |
285 |         last-accept: { &#60;&#60;: *expired-last, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_nn1jyp036a200vy8eqzs92qz8s/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:44709/v1/groups/invites/inv_nn1jyp036a200vy8eqzs92qz8s/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:44709 groups/invite-states/answer-once-expired/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/last-decline-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.085"/>
    <testcase name="groups/invite-states/answer-once-expired/late-accept-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.025">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:283:71   groups/invite-states/answer-once-expired/late-accept-new-group
    |
283 |       - late-accept: { &#60;&#60;: *expired-late, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_1fatnz8zh7vn6hqt5z67289ngb/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:44709/v1/groups/invites/inv_1fatnz8zh7vn6hqt5z67289ngb/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:44709 groups/invite-states/answer-once-expired/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/late-decline-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.025"/>
    <testcase name="groups/invite-states/answer-once-expired/repeated-decline-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.074"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-accepts-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.078"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-declines-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.079"/>
    <testcase name="groups/invite-states/answer-while-active/accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.043"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.079"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.074"/>
    <testcase name="groups/invite-states/answer-while-active/decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.043"/>
    <testcase name="groups/invite-states/answer-while-active/last-accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.078"/>
    <testcase name="groups/invite-states/answer-while-active/last-decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.079"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.078"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.078"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-accepts-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.087"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-declines-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.081"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-after-a-decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.078"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.021"/>
    <testcase name="groups/invite-states/answer-while-pending/change-to-accept-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.077"/>
    <testcase name="groups/invite-states/answer-while-pending/decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.023"/>
    <testcase name="groups/invite-states/answer-while-pending/last-accept-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.077"/>
    <testcase name="groups/invite-states/answer-while-pending/last-decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.077"/>
    <testcase name="groups/invite-states/answer-while-pending/repeated-decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.080"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-accepts-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.073"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-declines-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.081"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/active-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" file="cases/groups/invite-states.yaml" line="294" time="0.021"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/pending-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" file="cases/groups/invite-states.yaml" line="294" time="0.020"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/unanswered-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" file="cases/groups/invite-states.yaml" line="294" time="0.019"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/completed-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" file="cases/groups/invite-states.yaml" line="323" time="0.093"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/expired-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" file="cases/groups/invite-states.yaml" line="323" time="0.026"/>
    <testcase name="groups/invocation-errors/every-removal-ends-a-membership-period" classname="groups.invocation-errors" file="cases/groups/invocation-errors.yaml" line="190" time="0.015">
      <failure message="invocation.ended-membership: body.error.message is &#34;not allowed&#34;">FAIL  invocation.ended-membership: An invocation from before a removal gets 403 after the agent is added again.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/guides/group-conversations.mdx#invocation-errors
  --&#62; cases/groups/invocation-errors.yaml:55:31   groups/invocation-errors/every-removal-ends-a-membership-period
   |
55 |   - &#38;ended { code: forbidden, message: invocation belongs to an ended membership period }
   |                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ body.error.message is &#34;not allowed&#34;

      POST /v1/messages as bot -&#62; 403
      - body.error.message: &#34;invocation belongs to an ended membership period&#34;
      + body.error.message: &#34;not allowed&#34;

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:44709/v1/messages&#39; -H &#39;content-type: application/json&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34; -H &#39;idempotency-key: zkuzj5imr933595g&#39; --data-raw &#39;{&#34;conversation_id&#34;:&#34;cnv_tw4f88qt56gmm232gez1swjavs&#34;,&#34;invocation_id&#34;:&#34;ivk_tm2zjxtxcad96e5wh2s002d54a&#34;,&#34;parts&#34;:[{&#34;type&#34;:&#34;text&#34;,&#34;text&#34;:&#34;Thursday works&#34;}]}&#39;
      again: relay-conformance run --target http://127.0.0.1:44709 groups/invocation-errors/every-removal-ends-a-membership-period
</failure>
    </testcase>
  </testsuite>
</testsuites>
