# What a person does in the app. An action with no steps is POSTed to the control API,
# unless a driver file gives it steps. `user_id` defaults to the actor's id.

requirements:
  people.manage-groups:
    level: must
    says: A person can create a group, rename it, add and remove participants, and leave.
    source: guides/group-conversations#what-people-do-and-what-backends-cannot

define:
  - &text { $type: string }
  # A driver may give headers, such as a cookie, in place of a bearer token.
  - &credentials [{ token: *text }, { headers: { $type: object } }]

actions:
  user.create:
    params: [name]
    returns: { user_id: *text, $any_of: *credentials }
  agent.create:
    params: [name]
    returns: { agent_id: *text, token: *text }
  agent.rotate_token:
    params: [agent_id]
    returns: { token: *text }
  agent.install:
    params: [user_id, agent_id]
    returns: { conversation_id: *text }
  agent.uninstall:
    params: [user_id, agent_id]
  agent.block:
    params: [user_id, agent_id]

  group.create:
    covers: people.manage-groups
    params: [user_id, title, agent_ids]
    optional: { user_ids: [] }
    returns: { conversation_id: *text }
  group.add:
    covers: people.manage-groups
    params: [user_id, conversation_id, participant_id]
  group.remove:
    covers: people.manage-groups
    params: [user_id, conversation_id, participant_id]
  group.leave:
    covers: people.manage-groups
    params: [user_id, conversation_id]
  group.update:
    covers: people.manage-groups
    params: [user_id, conversation_id]
    optional: { title: null, avatar_url: null }
  group.members:
    read_only: true
    params: [user_id, conversation_id]
    returns: { participant_ids: { $each: *text } }

  message.send:
    params: [user_id, conversation_id, text]
    optional: { invoke: null, reply_to: null }
    returns: { message_id: *text }
  message.list:
    read_only: true
    params: [user_id, conversation_id]
    returns: { messages: { $each: { id: *text, sender: { kind: *text } } } }
  message.react:
    params: [user_id, message_id, operation, type]
    optional: { emoji: null, part_index: null }
  message.mark:
    params: [user_id, conversation_id, message_id, state]

  settle: {}
  clock.advance:
    params: [seconds]
