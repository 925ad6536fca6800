//! Delivered and read watermarks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::{Outcome, invalid, not_found};
use super::events::EventType;
use super::ids::{Actor, MessageId};
use super::input::parse;
use super::state::Relay;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Receipt {
    Delivered,
    Read,
}

#[derive(Default, Serialize)]
pub(super) struct Watermarks {
    delivered_through_sequence: usize,
    read_through_sequence: usize,
}

#[derive(Deserialize)]
struct Mark {
    message_id: String,
}

impl Watermarks {
    /// Returns where this receipt's watermark stood before.
    fn raise(&mut self, receipt: Receipt, sequence: usize) -> usize {
        let before = match receipt {
            Receipt::Delivered => self.delivered_through_sequence,
            Receipt::Read => self.read_through_sequence,
        };
        self.delivered_through_sequence = self.delivered_through_sequence.max(sequence);
        if receipt == Receipt::Read {
            self.read_through_sequence = before.max(sequence);
        }
        before
    }
}

impl Relay {
    pub(super) fn mark(
        &mut self,
        reader: Actor,
        conversation: &str,
        receipt: Receipt,
        request: &Value,
    ) -> Outcome {
        let Mark { message_id } = parse(request)?;
        invalid("message_id must be a message id").unless(message_id.starts_with("msg_"))?;
        let conversation = self.joined(reader, conversation)?;
        let id = (self.messages.find(&message_id))
            .filter(|&id| self.messages[id].conversation == conversation)
            .filter(|&id| self.can_see(reader, id))
            .ok_or(not_found("message not found"))?;
        invalid("a receipt is for another participant's message")
            .unless(self.messages[id].sender != Some(reader))?;
        self.advance_watermark(reader, id, receipt);
        Ok(json!({ "receipt": self.conversations[conversation].members[&reader].watermarks }))
    }

    /// The reader must see `through`.
    pub(super) fn advance_watermark(
        &mut self,
        reader: Actor,
        through: MessageId,
        receipt: Receipt,
    ) {
        let (conversation, sequence) = (
            self.messages[through].conversation,
            self.messages[through].sequence,
        );
        let now = self.conversation_time(conversation);
        let thread = &mut self.conversations[conversation];
        let before = thread
            .member_mut(reader)
            .watermarks
            .raise(receipt, sequence);
        let covered = thread
            .messages
            .get(before..sequence)
            .unwrap_or_default()
            .to_vec();

        // An agent hears of its own newest message only, so that a receipt names nothing ambient.
        let mut newest = BTreeMap::new();
        for id in covered {
            let sender = self.messages[id].sender;
            if sender == Some(reader) || !self.can_see(reader, id) {
                continue;
            }
            let author = sender
                .filter(|&sender| self.can_see(sender, id))
                .and_then(Actor::agent);
            newest.extend(author.map(|agent| (agent, id)));
            let message = &mut self.messages[id];
            message.delivered_at.get_or_insert(now);
            if receipt == Receipt::Read {
                message.read_at.get_or_insert(now);
            }
        }
        let event = match receipt {
            Receipt::Delivered => EventType::MessageDelivered,
            Receipt::Read => EventType::MessageRead,
        };
        for (agent, id) in newest {
            let data = json!({
                "message_id": id,
                "conversation_id": conversation,
                "through_sequence": self.messages[id].sequence,
                "participant": reader,
                "at": now,
            });
            self.emit(agent, event, &data);
        }
    }
}
