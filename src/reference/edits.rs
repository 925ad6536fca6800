//! Editing and unsending.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Outcome, conflict, invalid, not_found};
use super::events::EventType;
use super::ids::{Actor, MessageId};
use super::input::parse;
use super::messages::Content;
use super::parts::Part;
use super::state::Relay;

const EDIT_WINDOW: Duration = Duration::from_mins(15);
const UNSEND_WINDOW: Duration = Duration::from_mins(2);
const MAX_EDITS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    parts: Vec<Part>,
}

fn check_editable(parts: &[Part]) -> Outcome<()> {
    invalid("only a message with text can be edited")
        .unless(parts.iter().any(|part| part.as_text().is_some()))?;
    invalid("a message with attachments cannot be edited")
        .unless(!parts.iter().any(Part::is_attachment))
}

impl Relay {
    pub(super) fn edit_message(&mut self, sender: Actor, id: &str, request: &Value) -> Outcome {
        let id = self.own_recent_message(sender, id, EDIT_WINDOW)?;
        let message = &self.messages[id];
        conflict("the message has no edits left")
            .unless(message.earlier_versions.len() < MAX_EDITS)?;
        self.check_part_fields(&request["parts"])?;
        let Edit { parts } = parse(request)?;
        check_editable(&message.body.content.parts)?;
        check_editable(&parts)?;
        invalid("an edit is exactly one text part")
            .unless(parts.len() == 1 || !self.revision.edits_one_text_part())?;
        let content = Content::of(self.accept_parts(sender, message.conversation, parts)?);

        let now = self.conversation_time(message.conversation);
        let message = &mut self.messages[id];
        let replaced = std::mem::replace(&mut message.body.content, content);
        message.earlier_versions.push((replaced, now));
        let count = message.earlier_versions.len();
        for agent in self.audience(id) {
            let view = self.history_view(Actor::Agent(agent), id);
            let data = json!({ "message": view, "revision_count": count });
            self.emit(agent, EventType::MessageEdited, &data);
        }
        Ok(json!({ "message": self.history_view(sender, id) }))
    }

    pub(super) fn unsend_message(&mut self, sender: Actor, id: &str) -> Outcome {
        let id = self.own_recent_message(sender, id, UNSEND_WINDOW)?;
        let now = self.conversation_time(self.messages[id].conversation);
        let message = &mut self.messages[id];
        message.unsent_at = Some(now);
        let data = json!({
            "message_id": id,
            "conversation_id": message.conversation,
            "sequence": message.sequence,
        });
        for agent in self.audience(id) {
            self.emit(agent, EventType::MessageUnsent, &data);
        }
        Ok(json!({ "message": self.message_view(sender, id) }))
    }

    fn own_recent_message(&self, sender: Actor, id: &str, window: Duration) -> Outcome<MessageId> {
        let id = self.visible_message(sender, id)?;
        let message = &self.messages[id];
        not_found("message not found").unless(message.sender == Some(sender))?;
        let age = self
            .conversation_time(message.conversation)
            .since(message.created_at);
        conflict("the time for this change has passed").unless(age <= window)?;
        Ok(id)
    }
}
