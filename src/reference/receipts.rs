//! Delivered and read watermarks.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::clock::Time;
use super::error::{Outcome, invalid, not_found};
use super::events::EventType;
use super::ids::{Actor, AgentId, ConversationId, MessageId};
use super::input::parse;
use super::messages::Message;
use super::rates::Budget;
use super::state::Relay;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Receipt {
    Delivered,
    Read,
}

/// How far one member has got in a conversation.
#[derive(Default)]
pub(super) struct Watermarks {
    delivered: Option<Watermark>,
    read: Option<Watermark>,
}

#[derive(Clone, Copy)]
struct Watermark {
    message: MessageId,
    sequence: usize,
    delivered_at: Time,
    read_at: Option<Time>,
}

#[derive(Deserialize)]
struct ReceiptRequest {
    message_id: String,
}

impl Watermarks {
    fn get(&self, receipt: Receipt) -> Option<Watermark> {
        match receipt {
            Receipt::Delivered => self.delivered,
            Receipt::Read => self.read,
        }
    }

    fn sequence(&self, receipt: Receipt) -> usize {
        self.get(receipt).map_or(0, |mark| mark.sequence)
    }

    /// Returns where this receipt's watermark stood before.
    fn raise(&mut self, receipt: Receipt, message: MessageId, sequence: usize, now: Time) -> usize {
        let before = self.sequence(receipt);
        if sequence <= before {
            return before;
        }
        let delivered = self.delivered.filter(|mark| mark.sequence >= sequence);
        let mark = Watermark {
            message,
            sequence,
            delivered_at: delivered.map_or(now, |mark| mark.delivered_at),
            read_at: (receipt == Receipt::Read).then_some(now),
        };
        if sequence >= self.sequence(Receipt::Delivered) {
            self.delivered = Some(mark);
        }
        if receipt == Receipt::Read {
            self.read = Some(mark);
        }
        before
    }
}

pub(super) fn check_message_id(id: &str) -> Outcome<()> {
    invalid("message_id must be a message id").unless(id.starts_with("msg_"))
}

impl Relay {
    pub(super) fn send_receipt(
        &mut self,
        reader: Actor,
        conversation: &str,
        receipt: Receipt,
        request: &Value,
    ) -> Outcome {
        let ReceiptRequest { message_id } = parse(request)?;
        check_message_id(&message_id)?;
        if self.revision.finds_receipt_conversation_first() {
            self.check_conversation_exists(conversation)?;
        }
        let conversation = self.joined_conversation(reader, conversation)?;
        let id = self.receipt_target(reader, conversation, &message_id)?;
        not_found("message not found").unless(self.can_see(reader, id))?;
        let budget = match receipt {
            Receipt::Delivered => Budget::DeliveryReceipts,
            Receipt::Read => Budget::ReadReceipts,
        };
        self.spend(reader, &[budget], 1)?;
        Ok(self.record_receipt(reader, id, receipt))
    }

    /// Whether the reader may see the message is left to the caller, as the refusals differ.
    pub(super) fn receipt_target(
        &self,
        reader: Actor,
        conversation: ConversationId,
        id: &str,
    ) -> Outcome<MessageId> {
        let id = self
            .messages
            .find(id)
            .filter(|&id| self.messages[id].conversation == conversation)
            .ok_or(not_found("message not found"))?;
        let is_own = self.messages[id].sender == Some(reader) && self.can_see(reader, id);
        invalid("a receipt is for another participant's message").unless(!is_own)?;
        Ok(id)
    }

    /// Advances the watermark, and answers with where it stands then.
    pub(super) fn record_receipt(
        &mut self,
        reader: Actor,
        id: MessageId,
        receipt: Receipt,
    ) -> Value {
        let advanced = self.advance_watermark(reader, id, receipt);
        let conversation = self.messages[id].conversation;
        let marks = &self.conversations[conversation].members[&reader].watermarks;
        if !self.revision.has_detailed_receipts() {
            return json!({ "receipt": {
                "delivered_through_sequence": marks.sequence(Receipt::Delivered),
                "read_through_sequence": marks.sequence(Receipt::Read),
            }});
        }
        let view = marks.get(receipt).map(|mark| {
            json!({
                "message_id": mark.message,
                "conversation_id": conversation,
                "through_sequence": mark.sequence,
                "recipient": reader,
                "status": if mark.read_at.is_some() { "read" } else { "delivered" },
                "delivered_at": mark.delivered_at,
                "read_at": mark.read_at,
            })
        });
        json!({ "receipt": view, "advanced": advanced })
    }

    /// An event has reached its agent, so the message in it counts as delivered.
    pub(super) fn note_handed_over(&mut self, agent: AgentId, event: usize) {
        let reader = Actor::Agent(agent);
        if let Some(message) = self.agents[agent].log.events[event].carries
            && self.can_see(reader, message)
        {
            self.advance_watermark(reader, message, Receipt::Delivered);
        }
    }

    /// The reader must see `through`. Tells whether the watermark moved.
    pub(super) fn advance_watermark(
        &mut self,
        reader: Actor,
        through: MessageId,
        receipt: Receipt,
    ) -> bool {
        let Message {
            conversation,
            sequence,
            ..
        } = self.messages[through];
        let now = self.conversation_time(conversation);
        let thread = &mut self.conversations[conversation];
        let before = thread
            .member_mut(reader)
            .watermarks
            .raise(receipt, through, sequence, now);
        if sequence <= before {
            return false;
        }
        let covered = thread.messages[before..sequence].to_vec();

        // An agent hears of its own newest message only, so that the event names none hidden from it.
        let mut newest = BTreeMap::new();
        for id in covered {
            if self.messages[id].sender == Some(reader) || !self.can_see(reader, id) {
                continue;
            }
            if let Some(agent) = self.author_to_notify(id) {
                newest.insert(agent, id);
            }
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
        true
    }
}
