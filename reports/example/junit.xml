<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" tests="44" failures="6" errors="0" skipped="0" time="0.215">
  <testsuite name="groups" tests="44" failures="6" errors="0" skipped="0" time="2.628" timestamp="2027-01-02T13:01:14">
    <properties>
      <property name="verdict" value="failed"/>
      <property name="revision" value="2026-07-31"/>
    </properties>
    <testcase name="groups/in-a-group/group-members-can-be-looked-up" classname="groups.in-a-group" file="cases/groups/in-a-group.yaml" line="123" time="0.018">
      <failure message="schema:user:/user/first_name: body.user.first_name is missing">FAIL  schema:user:/user/first_name: The field user.first_name fits the schema user.json.
  --&#62; cases/groups/in-a-group.yaml:45:35   groups/in-a-group/group-members-can-be-looked-up
   |
45 |   - &#38;find-bob { as: bot, request: &#34;GET /v1/users/${bob.id}&#34;, expect: { status: 200 }, covers: group.user-lookup }
   |                                   ^^^^^^^^^^^^^^^^^^^^^^^^^ body.user.first_name is missing

      GET /v1/users/usr_azjqk7efg6k9gntxp29p7q14ke as bot -&#62; 200
      - body.user.first_name: present
      + body.user.first_name: missing

      curl:  curl -sS --globoff -X GET &#39;http://127.0.0.1:45251/v1/users/usr_azjqk7efg6k9gntxp29p7q14ke&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34;
      again: relay-conformance run --target http://127.0.0.1:45251 groups/in-a-group/group-members-can-be-looked-up
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/change-to-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.081"/>
    <testcase name="groups/invite-states/answer-once-completed/change-to-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.081"/>
    <testcase name="groups/invite-states/answer-once-completed/last-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.055">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:270:73   groups/invite-states/answer-once-completed/last-accept-new-group
    |
270 |         last-accept: { &#60;&#60;: *completed-last, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_9vphvs1qeaz041fdxzbcrn7w2f/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:45251/v1/groups/invites/inv_9vphvs1qeaz041fdxzbcrn7w2f/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:45251 groups/invite-states/answer-once-completed/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/last-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.078"/>
    <testcase name="groups/invite-states/answer-once-completed/late-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.041">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:268:73   groups/invite-states/answer-once-completed/late-accept-new-group
    |
268 |       - late-accept: { &#60;&#60;: *completed-late, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_75z31abdp999tpby4p4s2e7kj5/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:45251/v1/groups/invites/inv_75z31abdp999tpby4p4s2e7kj5/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:45251 groups/invite-states/answer-once-completed/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/late-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.077"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-accept-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.078"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-decline-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.085"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-accepts-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.084"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-declines-new-group" classname="groups.invite-states.answer-once-completed" file="cases/groups/invite-states.yaml" line="265" time="0.077"/>
    <testcase name="groups/invite-states/answer-once-expired/change-to-accept-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.071"/>
    <testcase name="groups/invite-states/answer-once-expired/last-accept-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.045">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:285:71   groups/invite-states/answer-once-expired/last-accept-new-group
    |
285 |         last-accept: { &#60;&#60;: *expired-last, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_g249m8za3dzf1c35hadt6ced81/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:45251/v1/groups/invites/inv_g249m8za3dzf1c35hadt6ced81/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:45251 groups/invite-states/answer-once-expired/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/last-decline-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.072"/>
    <testcase name="groups/invite-states/answer-once-expired/late-accept-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.028">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#acceptGroupInvite
  --&#62; cases/groups/invite-states.yaml:283:71   groups/invite-states/answer-once-expired/late-accept-new-group
    |
283 |       - late-accept: { &#60;&#60;: *expired-late, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_n9n6r0se81nsgjy52gfjkdjd20/accept as cara -&#62; 404
      - status: 409
      + status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:45251/v1/groups/invites/inv_n9n6r0se81nsgjy52gfjkdjd20/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:45251 groups/invite-states/answer-once-expired/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/late-decline-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.028"/>
    <testcase name="groups/invite-states/answer-once-expired/repeated-decline-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.068"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-accepts-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.070"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-declines-new-group" classname="groups.invite-states.answer-once-expired" file="cases/groups/invite-states.yaml" line="280" time="0.075"/>
    <testcase name="groups/invite-states/answer-while-active/accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.048"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.072"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.077"/>
    <testcase name="groups/invite-states/answer-while-active/decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.044"/>
    <testcase name="groups/invite-states/answer-while-active/last-accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.079"/>
    <testcase name="groups/invite-states/answer-while-active/last-decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.072"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-accept-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.072"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-decline-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.071"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-accepts-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.072"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-declines-new-group" classname="groups.invite-states.answer-while-active" file="cases/groups/invite-states.yaml" line="242" time="0.071"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-after-a-decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.068"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.027"/>
    <testcase name="groups/invite-states/answer-while-pending/change-to-accept-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.066"/>
    <testcase name="groups/invite-states/answer-while-pending/decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.025"/>
    <testcase name="groups/invite-states/answer-while-pending/last-accept-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.068"/>
    <testcase name="groups/invite-states/answer-while-pending/last-decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.063"/>
    <testcase name="groups/invite-states/answer-while-pending/repeated-decline-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.066"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-accepts-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.072"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-declines-new-group" classname="groups.invite-states.answer-while-pending" file="cases/groups/invite-states.yaml" line="211" time="0.068"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/active-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" file="cases/groups/invite-states.yaml" line="294" time="0.027"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/pending-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" file="cases/groups/invite-states.yaml" line="294" time="0.024"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/unanswered-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" file="cases/groups/invite-states.yaml" line="294" time="0.024"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/completed-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" file="cases/groups/invite-states.yaml" line="323" time="0.088"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/expired-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" file="cases/groups/invite-states.yaml" line="323" time="0.032"/>
    <testcase name="groups/invocation-errors/every-removal-ends-a-membership-period" classname="groups.invocation-errors" file="cases/groups/invocation-errors.yaml" line="190" time="0.020">
      <failure message="invocation.ended-membership: body.error.message is &#34;not allowed&#34;">FAIL  invocation.ended-membership: An invocation from before a removal gets 403 after the agent is added again.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/guides/group-conversations.mdx#invocation-errors
  --&#62; cases/groups/invocation-errors.yaml:55:31   groups/invocation-errors/every-removal-ends-a-membership-period
   |
55 |   - &#38;ended { code: forbidden, message: invocation belongs to an ended membership period }
   |                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ body.error.message is &#34;not allowed&#34;

      POST /v1/messages as bot -&#62; 403
      - body.error.message: &#34;invocation belongs to an ended membership period&#34;
      + body.error.message: &#34;not allowed&#34;

      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:45251/v1/messages&#39; -H &#39;content-type: application/json&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34; -H &#39;idempotency-key: 149zct2bm9t9i3p7&#39; --data-raw &#39;{&#34;conversation_id&#34;:&#34;cnv_041bhxg2413mk147nr2ma7vwv4&#34;,&#34;invocation_id&#34;:&#34;ivk_69aqs4y56bfnfd5e6b9a1pptey&#34;,&#34;parts&#34;:[{&#34;type&#34;:&#34;text&#34;,&#34;text&#34;:&#34;Thursday works&#34;}]}&#39;
      again: relay-conformance run --target http://127.0.0.1:45251 groups/invocation-errors/every-removal-ends-a-membership-period
</failure>
    </testcase>
  </testsuite>
</testsuites>
