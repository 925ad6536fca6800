//! Stored messages, who sees them, and how they are shown.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::clock::Time;
use super::error::{Outcome, not_found};
use super::ids::{Actor, AgentId, ConversationId, MessageId};
use super::parts::{Part, fallback_text};
use super::reactions::Reaction;
use super::revision::Revision;
use super::state::Relay;

const DEFAULT_PAGE: i64 = 50;
const MAX_PAGE: i64 = 100;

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

    fn view(&self, revision: Revision) -> Value {
        let parts = Value::from_iter(self.parts.iter().enumerate().map(|(index, part)| {
            let mut view = json!(part);
            if part.is_attachment() || revision.numbers_every_part() {
                view["part_index"] = json!(index);
            }
            view
        }));
        json!({ "parts": parts, "fallback_text": self.fallback_text })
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
    /// Earlier contents, oldest first, each with the time at which it was replaced.
    pub(super) revisions: Vec<(Content, Time)>,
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
            revisions: Vec::new(),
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
        self.is_in_period(viewer, id) && is_in_scope
    }

    /// Whether the actor is a member, and has been since before this message.
    pub(super) fn is_in_period(&self, actor: Actor, id: MessageId) -> bool {
        let message = &self.messages[id];
        let member = self.conversations[message.conversation].members.get(&actor);
        member.is_some_and(|member| message.sequence > member.joined_after)
    }

    /// The agents that see a message, other than its sender.
    pub(super) fn audience(&self, id: MessageId) -> Vec<AgentId> {
        let message = &self.messages[id];
        (self.conversations[message.conversation].agents())
            .filter(|&agent| message.sender != Some(Actor::Agent(agent)))
            .filter(|&agent| self.can_see(Actor::Agent(agent), id))
            .collect()
    }

    /// A message that the viewer sees and that was not unsent.
    pub(super) fn standing_message(&self, viewer: Actor, id: &str) -> Outcome<MessageId> {
        (self.messages.find(id))
            .filter(|&id| self.can_see(viewer, id) && !self.messages[id].is_unsent())
            .ok_or(not_found("message not found"))
    }

    /// All that the viewer sees in a conversation, newest first.
    pub(super) fn transcript(
        &self,
        viewer: Actor,
        id: &str,
    ) -> Outcome<impl Iterator<Item = MessageId>> {
        let messages = &self.conversations[self.joined(viewer, id)?].messages;
        Ok(messages
            .iter()
            .rev()
            .copied()
            .filter(move |&id| self.can_see(viewer, id)))
    }

    pub(super) fn history(
        &self,
        agent: AgentId,
        conversation: &str,
        before_sequence: Option<i64>,
        limit: Option<i64>,
    ) -> Outcome {
        let before = before_sequence.unwrap_or(i64::MAX);
        let page = (self.transcript(Actor::Agent(agent), conversation)?)
            .filter(|&id| (self.messages[id].sequence as i64) < before)
            .take(limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE) as usize);
        Ok(self.history_page(Actor::Agent(agent), page))
    }

    pub(super) fn history_page(
        &self,
        viewer: Actor,
        page: impl Iterator<Item = MessageId>,
    ) -> Value {
        json!({ "messages": Value::from_iter(page.map(|id| self.history_view(viewer, id))) })
    }

    /// A message with its reactions and revisions.
    pub(super) fn history_view(&self, viewer: Actor, id: MessageId) -> Value {
        let message = &self.messages[id];
        let mut view = self.message_view(viewer, id);
        if !message.is_unsent() {
            view["reactions"] = message
                .reactions
                .iter()
                .map(|it| it.view(self.revision))
                .collect();
            view["revisions"] = Value::from_iter(message.revisions.iter().map(|(content, at)| {
                let mut revision = content.view(self.revision);
                revision["replaced_at"] = json!(at);
                revision
            }));
        }
        view
    }

    pub(super) fn message_view(&self, viewer: Actor, id: MessageId) -> Value {
        let message = &self.messages[id];
        let mut view = match message.unsent_at {
            None => standing_view(message, self.revision),
            Some(at) if self.revision.shows_unsent_at() => json!({ "unsent_at": at }),
            Some(_) => json!({}),
        };
        view["id"] = json!(id);
        view["conversation_id"] = json!(message.conversation);
        view["sequence"] = json!(message.sequence);
        view["sender"] = match message.sender {
            Some(sender) => json!(sender),
            None => json!({ "kind": "system", "id": "system" }),
        };
        if self.revision.shows_is_from_me() {
            view["is_from_me"] = json!(message.sender == Some(viewer));
        }
        view["status"] = json!(match message {
            Message {
                unsent_at: Some(_), ..
            } => "deleted",
            Message {
                read_at: Some(_), ..
            } => "read",
            Message {
                delivered_at: Some(_),
                ..
            } => "delivered",
            _ => "sent",
        });
        view["created_at"] = json!(message.created_at);
        view
    }
}

/// The fields that a tombstone lacks.
fn standing_view(message: &Message, revision: Revision) -> Value {
    let body = &message.body;
    let mut view = body.content.view(revision);
    view["reply_to"] = json!(body.reply_to);
    if !body.invoked.is_empty() && !body.continues_batch {
        view["invoked_agents"] = json!(body.invoked);
    }
    if !body.suggestions.is_empty() {
        view["suggestions"] = json!(body.suggestions);
    }
    let times = [
        ("delivered_at", message.delivered_at),
        ("read_at", message.read_at),
        ("edited_at", message.revisions.last().map(|&(_, at)| at)),
    ];
    for (field, time) in times {
        if let Some(time) = time {
            view[field] = json!(time);
        }
    }
    view
}
