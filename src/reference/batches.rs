//! The messages that one send commits, which are its batch.

use serde_json::{Value, json};

use super::error::Outcome;
use super::ids::{Actor, AgentId, ConversationId, MessageId};
use super::messages::{Content, Draft, ReplyTo, Suggestion};
use super::parts::Part;
use super::state::Relay;

/// A send that has passed its checks.
#[derive(Default)]
pub(super) struct AcceptedSend {
    pub(super) parts: Vec<Part>,
    pub(super) reply_to: Option<ReplyTo>,
    pub(super) fallback_text: Option<String>,
    pub(super) suggestions: Vec<Suggestion>,
    pub(super) invoked: Vec<AgentId>,
}

/// Adjacent media stay together, and every other part stands alone.
fn split(parts: Vec<Part>) -> Vec<Vec<Part>> {
    let mut runs: Vec<Vec<Part>> = Vec::new();
    for part in parts {
        match runs.last_mut() {
            Some(run) if part.is_media() && run.iter().all(Part::is_media) => run.push(part),
            _ => runs.push(vec![part]),
        }
    }
    runs
}

impl Relay {
    /// The rate comes last among the checks, so that only a committed send counts.
    pub(super) fn commit(
        &mut self,
        to: ConversationId,
        sender: Actor,
        send: AcceptedSend,
    ) -> Outcome<Vec<MessageId>> {
        self.count_send(sender, to)?;
        let runs = if self.revision.splits_sends() {
            split(send.parts)
        } else {
            vec![send.parts]
        };
        let mut drafts = Vec::new();
        for (index, parts) in runs.into_iter().enumerate() {
            drafts.push(Draft {
                invoked: send.invoked.clone(),
                continues_batch: index > 0,
                ..Draft::of(Content::of(parts))
            });
        }
        if let Some(first) = drafts.first_mut() {
            first.reply_to = send.reply_to;
            first.suggestions = send.suggestions;
        }
        if let Some(last) = drafts.last_mut()
            && let Some(text) = send.fallback_text
        {
            last.content.fallback_text = text;
        }
        let append = |draft| self.append(to, Some(sender), draft);
        Ok(drafts.into_iter().map(append).collect())
    }

    /// The answer to a send. A list goes without the deprecated `message_id`, so that no case can
    /// come to depend on it.
    pub(super) fn batch_view(&self, sender: Actor, batch: &[MessageId]) -> Value {
        match *batch {
            [id] if !self.revision.splits_sends() => {
                json!({ "message_id": id, "message": self.message_view(sender, id) })
            }
            _ => {
                let views = batch.iter().map(|&id| self.message_view(sender, id));
                json!({ "messages": Value::from_iter(views) })
            }
        }
    }
}
