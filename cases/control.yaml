# What a person does in the app. An action with no steps is POSTed to the control API,
# unless a driver file gives it steps. `user_id` defaults to the actor's id.

requirements:
  people.manage-groups:
    level: must
    says: A person can create a group, rename it, add and remove participants, and leave.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot
    2026-08-22: { source: guides/group-conversations#who-does-what }
    explains: [group.members, limit.last-agent-always]

define:
  - &text { $type: string }
  # A driver may give headers, such as a cookie, in place of a bearer token.
  - &credentials [{ token: *text }, { headers: { $type: object } }]
  - &ids { $each: *text }
  - &accepts
    name: *text
    user_id: *text
    agent_id: *text
    conversation_id: *text
    participant_id: *text
    message_id: *text
    user_ids: *ids
    agent_ids: *ids
    title: *text
    avatar_url: *text
    text: *text
    parts: { $type: array }
    invoke: *ids
    reply_to: *text
    operation: *text
    type: *text
    emoji: *text
    part_index: { $type: integer }
    state: *text

actions:
  user.create:
    params: [name]
    accepts: *accepts
    returns: { user_id: *text, $any_of: *credentials }
  agent.create:
    params: [name]
    accepts: *accepts
    returns: { agent_id: *text, token: *text }
  agent.rotate_token:
    says: gets a new token
    params: [agent_id]
    accepts: *accepts
    returns: { token: *text }
  agent.install:
    says: installs ${agent_id}
    params: [user_id, agent_id]
    accepts: *accepts
    returns: { conversation_id: *text }
  agent.uninstall:
    says: uninstalls ${agent_id}
    params: [user_id, agent_id]
    accepts: *accepts
  agent.block:
    says: blocks ${agent_id}
    params: [user_id, agent_id]
    accepts: *accepts

  group.create:
    says: ["creates the group ${title}", "with ${agent_ids}", "and ${user_ids}"]
    covers: people.manage-groups
    params: [user_id, title, agent_ids]
    optional: { user_ids: [] }
    accepts: *accepts
    returns: { conversation_id: *text }
  group.add:
    says: adds ${participant_id} to ${conversation_id}
    covers: people.manage-groups
    params: [user_id, conversation_id, participant_id]
    accepts: *accepts
  group.remove:
    says: removes ${participant_id} from ${conversation_id}
    covers: people.manage-groups
    params: [user_id, conversation_id, participant_id]
    accepts: *accepts
  group.leave:
    says: leaves ${conversation_id}
    covers: people.manage-groups
    params: [user_id, conversation_id]
    accepts: *accepts
  group.update:
    says: ["gives ${conversation_id}", "the title ${title}", "the avatar ${avatar_url}"]
    covers: people.manage-groups
    params: [user_id, conversation_id]
    optional: { title: null, avatar_url: null }
    accepts: *accepts
  group.members:
    says: looks at the members of ${conversation_id}
    read_only: true
    params: [user_id, conversation_id]
    accepts: *accepts
    returns: { participant_ids: { $each: *text } }

  message.send:
    says: ["says ${text} in ${conversation_id}", "in reply to ${reply_to}", "and invokes ${invoke}"]
    params: [user_id, conversation_id, text]
    optional: { invoke: null, reply_to: null }
    accepts: *accepts
    returns: { message_id: *text }
    # `parts` can take the place of `text`. The id is then that of the first message that they make.
    2026-08-22:
      says: [says, $text, $parts, "in ${conversation_id}", "in reply to ${reply_to}", "and invokes ${invoke}"]
      params: [user_id, conversation_id]
      optional: { text: null, parts: null, invoke: null, reply_to: null }
  message.list:
    says: looks at ${conversation_id}
    read_only: true
    params: [user_id, conversation_id]
    accepts: *accepts
    returns: { messages: { $each: { id: *text, sender: { kind: *text } } } }
  message.react:
    says: ["reacts to ${message_id}: ${operation} ${type}", $emoji]
    params: [user_id, message_id, operation, type]
    optional: { emoji: null, part_index: null }
    accepts: *accepts
  message.mark:
    says: marks ${message_id} as ${state}
    params: [user_id, conversation_id, message_id, state]
    accepts: *accepts

  settle: {}
  clock.advance:
    says: ${seconds} s pass
    params: [seconds]
