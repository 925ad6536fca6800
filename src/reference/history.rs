//! How messages are shown, alone and in pages of history.

use serde_json::{Value, json};

use super::error::Outcome;
use super::ids::{Actor, AgentId, MessageId};
use super::messages::{Content, Message};
use super::revision::Revision;
use super::state::Relay;

const DEFAULT_PAGE: i64 = 50;
const MAX_PAGE: i64 = 100;

impl Relay {
    pub(super) fn history(
        &self,
        agent: AgentId,
        conversation: &str,
        before_sequence: Option<i64>,
        limit: Option<i64>,
    ) -> Outcome {
        let before = before_sequence.unwrap_or(i64::MAX);
        let page = self
            .transcript(Actor::Agent(agent), conversation)?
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
            let reactions = message.reactions.iter().map(|it| it.view(self.revision));
            view["reactions"] = reactions.collect();
            let mut versions = Vec::new();
            for (content, replaced_at) in &message.earlier_versions {
                let mut version = content_view(content, self.revision);
                version["replaced_at"] = json!(replaced_at);
                versions.push(version);
            }
            view["revisions"] = json!(versions);
        }
        view
    }

    pub(super) fn message_view(&self, viewer: Actor, id: MessageId) -> Value {
        let message = &self.messages[id];
        let mut view = match message.unsent_at {
            None => body_view(message, self.revision),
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
        view["status"] = json!(status_of(message));
        view["created_at"] = json!(message.created_at);
        view
    }
}

fn status_of(message: &Message) -> &'static str {
    if message.is_unsent() {
        "deleted"
    } else if message.read_at.is_some() {
        "read"
    } else if message.delivered_at.is_some() {
        "delivered"
    } else {
        "sent"
    }
}

/// The fields that a message loses when it is unsent.
fn body_view(message: &Message, revision: Revision) -> Value {
    let body = &message.body;
    let mut view = content_view(&body.content, revision);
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
        (
            "edited_at",
            message.earlier_versions.last().map(|&(_, at)| at),
        ),
    ];
    for (field, time) in times {
        if let Some(time) = time {
            view[field] = json!(time);
        }
    }
    view
}

fn content_view(content: &Content, revision: Revision) -> Value {
    let mut parts = Vec::new();
    for (index, part) in content.parts.iter().enumerate() {
        let mut view = json!(part);
        if part.is_attachment() || revision.numbers_every_part() {
            view["part_index"] = json!(index);
        }
        parts.push(view);
    }
    json!({ "parts": parts, "fallback_text": content.fallback_text })
}
