//! Each agent's event log, which polls and webhooks both read.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::clock::Time;
use super::ids::{AgentId, EventId, Id, MessageId};
use super::state::Relay;

const RETENTION: Duration = Duration::from_hours(168);

macro_rules! event_types {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
        pub(super) enum EventType {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl EventType {
            pub(super) const ALL: &[Self] = &[$(Self::$variant,)*];
        }
    };
}

event_types! {
    MessageReceived "message.received",
    MessageEdited "message.edited",
    MessageUnsent "message.unsent",
    ConversationAdded "conversation.added",
    ConversationUpdated "conversation.updated",
    ConversationRemoved "conversation.removed",
    ReactionAdded "reaction.added",
    ReactionRemoved "reaction.removed",
    MessageDelivered "message.delivered",
    MessageRead "message.read",
    InviteJoined "group.invite.joined",
    InviteDeclined "group.invite.declined",
    InviteCompleted "group.invite.completed",
    InviteExpired "group.invite.expired",
}

pub(super) struct Event {
    pub(super) id: EventId,
    pub(super) kind: EventType,
    /// The envelope as JSON text, so that every delivery carries the same bytes.
    pub(super) body: String,
    created_at: Time,
    /// The message that counts as delivered once the agent has this event.
    pub(super) carries: Option<MessageId>,
}

/// A cursor is the number of events that lie behind it.
#[derive(Default)]
pub(super) struct EventLog {
    pub(super) events: Vec<Event>,
    pub(super) highest_delivered_cursor: usize,
    /// The highest cursor that the consumer has sent back, or reconciled up to.
    pub(super) acknowledged_cursor: usize,
    /// The number of the latest poll. Any other that is still held has been taken over.
    pub(super) newest_poll: u64,
    pub(super) changed: watch::Sender<()>,
}

impl EventLog {
    pub(super) fn count_older_than(&self, age: Duration, now: Time) -> usize {
        self.events
            .partition_point(|event| now.since(event.created_at) >= age)
    }

    pub(super) fn count_expired(&self, now: Time) -> usize {
        self.count_older_than(RETENTION, now)
    }

    /// Makes a held poll look again.
    pub(super) fn wake(&self) {
        self.changed.send_replace(());
    }
}

impl Relay {
    pub(super) fn emit(&mut self, agent: AgentId, kind: EventType, data: &Value) {
        self.log_event(agent, kind, data, None);
    }

    pub(super) fn emit_received(&mut self, agent: AgentId, message: MessageId, data: &Value) {
        self.log_event(agent, EventType::MessageReceived, data, Some(message));
    }

    fn log_event(
        &mut self,
        agent: AgentId,
        kind: EventType,
        data: &Value,
        carries: Option<MessageId>,
    ) {
        let id = EventId::random();
        let created_at = self.agent_time(agent);
        let envelope = json!({
            "event_id": id,
            "event_type": kind,
            "agent_id": agent,
            "created_at": created_at,
            "data": data,
        });
        let log = &mut self.agents[agent].log;
        let index = log.events.len();
        log.events.push(Event {
            id,
            kind,
            body: envelope.to_string(),
            created_at,
            carries,
        });
        log.wake();
        self.deliver_to_webhooks(agent, index);
    }
}
