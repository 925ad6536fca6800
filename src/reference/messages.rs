//! Stored messages, and who sees them.

use serde::{Deserialize, Serialize};

use super::clock::Time;
use super::error::{Outcome, not_found};
use super::ids::{Actor, AgentId, ConversationId, MessageId};
use super::parts::{Part, fallback_text};
use super::reactions::Reaction;
use super::state::Relay;

/// What an edit replaces.
#[derive(Default)]
pub(super) struct Content {
    pub(super) parts: Vec<Part>,
    pub(super) fallback_text: String,
}

impl Content {
    pub(super) fn of(parts: Vec<Part>) -> Self {
        Self {
            fallback_text: fallback_text(&parts).to_owned(),
            parts,
        }
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct ReplyTo {
    pub(super) message_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) part_index: Option<usize>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Suggestion {
    pub(super) text: String,
}

/// What the sender decides about a message.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) content: Content,
    pub(super) reply_to: Option<ReplyTo>,
    pub(super) suggestions: Vec<Suggestion>,
    pub(super) invoked: Vec<AgentId>,
    /// True after the first message of a batch. It invokes the same agents, and does not list them.
    pub(super) continues_batch: bool,
}

impl Draft {
    pub(super) fn of(content: Content) -> Self {
        Self {
            content,
            ..Self::default()
        }
    }
}

pub(super) struct Message {
    pub(super) conversation: ConversationId,
    pub(super) sequence: usize,
    /// None for a system message.
    pub(super) sender: Option<Actor>,
    pub(super) body: Draft,
    /// Oldest first, each with the time at which an edit replaced it. Relay calls them `revisions`.
    pub(super) earlier_versions: Vec<(Content, Time)>,
    pub(super) reactions: Vec<Reaction>,
    pub(super) unsent_at: Option<Time>,
    pub(super) created_at: Time,
    pub(super) delivered_at: Option<Time>,
    pub(super) read_at: Option<Time>,
}

impl Message {
    pub(super) fn is_unsent(&self) -> bool {
        self.unsent_at.is_some()
    }

    pub(super) fn has_part(&self, index: Option<usize>) -> bool {
        index.is_none_or(|index| index < self.body.content.parts.len())
    }
}

impl Relay {
    pub(super) fn append(
        &mut self,
        to: ConversationId,
        sender: Option<Actor>,
        body: Draft,
    ) -> MessageId {
        let id = self.messages.add(Message {
            conversation: to,
            sequence: self.conversations[to].messages.len() + 1,
            sender,
            body,
            earlier_versions: Vec::new(),
            reactions: Vec::new(),
            unsent_at: None,
            created_at: self.conversation_time(to),
            delivered_at: None,
            read_at: None,
        });
        self.conversations[to].messages.push(id);
        id
    }

    /// The invocation boundary: in a group, an agent sees only what invoked it and what it wrote.
    pub(super) fn can_see(&self, viewer: Actor, id: MessageId) -> bool {
        let message = &self.messages[id];
        let conversation = &self.conversations[message.conversation];
        let is_in_scope = match viewer {
            Actor::Agent(agent) if conversation.is_group() => {
                message.sender == Some(viewer) || message.body.invoked.contains(&agent)
            }
            _ => true,
        };
        self.is_in_membership_period(viewer, id) && is_in_scope
    }

    /// Whether the actor is a member, and has been since before this message.
    pub(super) fn is_in_membership_period(&self, actor: Actor, id: MessageId) -> bool {
        let message = &self.messages[id];
        let member = self.conversations[message.conversation].members.get(&actor);
        member.is_some_and(|member| message.sequence > member.joined_after)
    }

    /// The agents that see a message, other than its sender.
    pub(super) fn audience(&self, id: MessageId) -> Vec<AgentId> {
        let message = &self.messages[id];
        self.conversations[message.conversation]
            .agents()
            .filter(|&agent| message.sender != Some(Actor::Agent(agent)))
            .filter(|&agent| self.can_see(Actor::Agent(agent), id))
            .collect()
    }

    /// The agent that wrote a message, if it still sees it. It hears of reactions and receipts.
    pub(super) fn author_to_notify(&self, id: MessageId) -> Option<AgentId> {
        let author = self.messages[id].sender?;
        if self.can_see(author, id) {
            author.agent()
        } else {
            None
        }
    }

    /// A message that the viewer sees and that was not unsent.
    pub(super) fn visible_message(&self, viewer: Actor, id: &str) -> Outcome<MessageId> {
        self.messages
            .find(id)
            .filter(|&id| self.can_see(viewer, id) && !self.messages[id].is_unsent())
            .ok_or(not_found("message not found"))
    }

    /// All that the viewer sees in a conversation, newest first.
    pub(super) fn transcript(
        &self,
        viewer: Actor,
        id: &str,
    ) -> Outcome<impl Iterator<Item = MessageId>> {
        let messages = &self.conversations[self.joined_conversation(viewer, id)?].messages;
        Ok(messages
            .iter()
            .rev()
            .copied()
            .filter(move |&id| self.can_see(viewer, id)))
    }
}
