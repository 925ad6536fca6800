<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" tests="44" failures="6" errors="0" time="0.986">
  <testsuite name="groups" tests="44" failures="6" errors="0" skipped="0" time="5.675" timestamp="2027-01-02T14:44:19">
    <properties>
      <property name="verdict" value="failed"/>
      <property name="revision" value="2026-07-31"/>
    </properties>
    <testcase name="groups/in-a-group/group-members-can-be-looked-up" classname="groups.in-a-group" time="0.036">
      <failure message="schema:user:/user/first_name: body.user.first_name is missing">FAIL  schema:user:/user/first_name: The field user.first_name fits the schema user.json.
  --&#62; cases/groups/in-a-group.yaml:45:35   groups/in-a-group/group-members-can-be-looked-up
   |
45 |   - &#38;find-bob { as: bot, request: &#34;GET /v1/users/${bob.id}&#34;, expect: { status: 200 }, covers: group.user-lookup }
   |                                   ^^^^^^^^^^^^^^^^^^^^^^^^^ body.user.first_name is missing

      GET /v1/users/usr_zgyhyhweafstec3jfk8fpzbbyn as bot -&#62; 200
      expected: body.user.first_name: present
      actual:   body.user.first_name: missing

      trace: e9d19fffb440f0a1eac0911f7ef0311e
      curl:  curl -sS --globoff -X GET &#39;http://127.0.0.1:39795/v1/users/usr_zgyhyhweafstec3jfk8fpzbbyn&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34;
      again: relay-conformance run --target http://127.0.0.1:39795 --report-dir reports/again groups/in-a-group/group-members-can-be-looked-up
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/change-to-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.161"/>
    <testcase name="groups/invite-states/answer-once-completed/change-to-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.157"/>
    <testcase name="groups/invite-states/answer-once-completed/last-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.096">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:270:73   groups/invite-states/answer-once-completed/last-accept-new-group
    |
270 |         last-accept: { &#60;&#60;: *completed-last, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_1sjb7vrxj5dm2ngjwhdrqwhve1/accept as cara -&#62; 404
      expected: status: 409
      actual:   status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: 83b575295b4fdf8edd8196bc2079b38e
      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:39795/v1/groups/invites/inv_1sjb7vrxj5dm2ngjwhdrqwhve1/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:39795 --report-dir reports/again groups/invite-states/answer-once-completed/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/last-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.158"/>
    <testcase name="groups/invite-states/answer-once-completed/late-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.123">
      <failure message="invite.completed-late-accept: got 404">FAIL  invite.completed-late-accept: Accepting a completed invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:268:73   groups/invite-states/answer-once-completed/late-accept-new-group
    |
268 |       - late-accept: { &#60;&#60;: *completed-late, by: cara, do: accept, gets: 409, rule: invite.completed-late-accept }
    |                                                                         ^^^ got 404

      POST /v1/groups/invites/inv_qv3nxgjnr990rnv8ev8dz7q3zy/accept as cara -&#62; 404
      expected: status: 409
      actual:   status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: 12966ed2cd3453c1b71144bbfe395a46
      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:39795/v1/groups/invites/inv_qv3nxgjnr990rnv8ev8dz7q3zy/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:39795 --report-dir reports/again groups/invite-states/answer-once-completed/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-completed/late-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.169"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-accept-new-group" classname="groups.invite-states.answer-once-completed" time="0.175"/>
    <testcase name="groups/invite-states/answer-once-completed/repeated-decline-new-group" classname="groups.invite-states.answer-once-completed" time="0.161"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-accepts-new-group" classname="groups.invite-states.answer-once-completed" time="0.170"/>
    <testcase name="groups/invite-states/answer-once-completed/stranger-declines-new-group" classname="groups.invite-states.answer-once-completed" time="0.172"/>
    <testcase name="groups/invite-states/answer-once-expired/change-to-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.152"/>
    <testcase name="groups/invite-states/answer-once-expired/last-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.094">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:285:71   groups/invite-states/answer-once-expired/last-accept-new-group
    |
285 |         last-accept: { &#60;&#60;: *expired-last, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_m962cz6k6hvyp4shwwaqswc8cw/accept as cara -&#62; 404
      expected: status: 409
      actual:   status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: 979db67ee622bdceb78bf143dc91592a
      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:39795/v1/groups/invites/inv_m962cz6k6hvyp4shwwaqswc8cw/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:39795 --report-dir reports/again groups/invite-states/answer-once-expired/last-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/last-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.160"/>
    <testcase name="groups/invite-states/answer-once-expired/late-accept-new-group" classname="groups.invite-states.answer-once-expired" time="0.050">
      <failure message="invite.expired-late-accept: got 404">FAIL  invite.expired-late-accept: Accepting an expired invite for the first time gets 409, and nothing changes.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/api-reference/openapi.yaml#L529
  --&#62; cases/groups/invite-states.yaml:283:71   groups/invite-states/answer-once-expired/late-accept-new-group
    |
283 |       - late-accept: { &#60;&#60;: *expired-late, by: cara, do: accept, gets: 409, rule: invite.expired-late-accept }
    |                                                                       ^^^ got 404

      POST /v1/groups/invites/inv_srw1d565wgw2xsgsme45gashzv/accept as cara -&#62; 404
      expected: status: 409
      actual:   status: 404
      answer: {&#34;error&#34;:{&#34;code&#34;:&#34;not_found&#34;,&#34;message&#34;:&#34;the invite is closed&#34;}}

      trace: 46ac2df5520468671f7958be04be4df5
      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:39795/v1/groups/invites/inv_srw1d565wgw2xsgsme45gashzv/accept&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_CARA&#34;
      again: relay-conformance run --target http://127.0.0.1:39795 --report-dir reports/again groups/invite-states/answer-once-expired/late-accept-new-group
</failure>
    </testcase>
    <testcase name="groups/invite-states/answer-once-expired/late-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.067"/>
    <testcase name="groups/invite-states/answer-once-expired/repeated-decline-new-group" classname="groups.invite-states.answer-once-expired" time="0.161"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-accepts-new-group" classname="groups.invite-states.answer-once-expired" time="0.157"/>
    <testcase name="groups/invite-states/answer-once-expired/stranger-declines-new-group" classname="groups.invite-states.answer-once-expired" time="0.153"/>
    <testcase name="groups/invite-states/answer-while-active/accept-new-group" classname="groups.invite-states.answer-while-active" time="0.099"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.150"/>
    <testcase name="groups/invite-states/answer-while-active/change-to-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.161"/>
    <testcase name="groups/invite-states/answer-while-active/decline-new-group" classname="groups.invite-states.answer-while-active" time="0.094"/>
    <testcase name="groups/invite-states/answer-while-active/last-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.170"/>
    <testcase name="groups/invite-states/answer-while-active/last-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.146"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-accept-new-group" classname="groups.invite-states.answer-while-active" time="0.176"/>
    <testcase name="groups/invite-states/answer-while-active/repeated-decline-new-group" classname="groups.invite-states.answer-while-active" time="0.153"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-accepts-new-group" classname="groups.invite-states.answer-while-active" time="0.151"/>
    <testcase name="groups/invite-states/answer-while-active/stranger-declines-new-group" classname="groups.invite-states.answer-while-active" time="0.160"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-after-a-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.153"/>
    <testcase name="groups/invite-states/answer-while-pending/accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.066"/>
    <testcase name="groups/invite-states/answer-while-pending/change-to-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.146"/>
    <testcase name="groups/invite-states/answer-while-pending/decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.054"/>
    <testcase name="groups/invite-states/answer-while-pending/last-accept-new-group" classname="groups.invite-states.answer-while-pending" time="0.154"/>
    <testcase name="groups/invite-states/answer-while-pending/last-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.147"/>
    <testcase name="groups/invite-states/answer-while-pending/repeated-decline-new-group" classname="groups.invite-states.answer-while-pending" time="0.143"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-accepts-new-group" classname="groups.invite-states.answer-while-pending" time="0.148"/>
    <testcase name="groups/invite-states/answer-while-pending/stranger-declines-new-group" classname="groups.invite-states.answer-while-pending" time="0.155"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/active-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.061"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/pending-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.060"/>
    <testcase name="groups/invite-states/deadline-closes-an-open-invite/unanswered-new-group" classname="groups.invite-states.deadline-closes-an-open-invite" time="0.058"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/completed-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.188"/>
    <testcase name="groups/invite-states/deadline-leaves-a-closed-invite-alone/expired-new-group" classname="groups.invite-states.deadline-leaves-a-closed-invite-alone" time="0.069"/>
    <testcase name="groups/invocation-errors/every-removal-ends-a-membership-period" classname="groups.invocation-errors" time="0.041">
      <failure message="invocation.ended-membership: body.error.message is &#34;not allowed&#34;">FAIL  invocation.ended-membership: An invocation from before a removal gets 403 after the agent is added again.
      docs: https://github.com/RelayMessenger/Relay-Docs/blob/b1f3b2f/guides/group-conversations.mdx#invocation-errors
  --&#62; cases/groups/invocation-errors.yaml:59:31   groups/invocation-errors/every-removal-ends-a-membership-period
   |
59 |   - &#38;ended { code: forbidden, message: invocation belongs to an ended membership period }
   |                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ body.error.message is &#34;not allowed&#34;

      POST /v1/messages as bot -&#62; 403
      expected: body.error.message: &#34;invocation belongs to an ended membership period&#34;
      actual:   body.error.message: &#34;not allowed&#34;

      trace: 18d2bcbb6a3a28747eb1501828769eb7
      curl:  curl -sS --globoff -X POST &#39;http://127.0.0.1:39795/v1/messages&#39; -H &#39;content-type: application/json&#39; -H &#39;authorization: Bearer &#39;&#34;$RELAY_TOKEN_BOT&#34; -H &#39;idempotency-key: ztqzxbls41h3lk49&#39; --data-raw &#39;{&#34;conversation_id&#34;:&#34;cnv_7g67xb71em78fwxf2tzaj1hhb7&#34;,&#34;invocation_id&#34;:&#34;ivk_e7wreefgtxw03nmh0tfp52k4qa&#34;,&#34;parts&#34;:[{&#34;type&#34;:&#34;text&#34;,&#34;text&#34;:&#34;Thursday works&#34;}]}&#39;
      again: relay-conformance run --target http://127.0.0.1:39795 --report-dir reports/again groups/invocation-errors/every-removal-ends-a-membership-period
</failure>
    </testcase>
  </testsuite>
</testsuites>
