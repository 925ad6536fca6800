//! Each agent's event log, and reading it by long poll.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::clock::Time;
use super::error::{Outcome, Refusal, conflict, invalid};
use super::ids::{Actor, AgentId, EventId, Id, MessageId};
use super::input::check_range;
use super::receipts::Receipt;
use super::state::Relay;

const RETENTION: Duration = Duration::from_hours(168);
const MAX_PAGE: usize = 100;
const MAX_HOLD_SECONDS: usize = 30;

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
    carries: Option<MessageId>,
}

/// A cursor is the number of events that lie behind it.
#[derive(Default)]
pub(super) struct EventLog {
    pub(super) events: Vec<Event>,
    pub(super) highest_delivered_cursor: usize,
    /// The highest cursor that the consumer has sent back, or reconciled up to.
    pub(super) acknowledged_cursor: usize,
    newest_poll: u64,
    changed: watch::Sender<()>,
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

pub(super) struct Poll {
    number: u64,
    cursor: usize,
    limit: usize,
    pub(super) hold: Duration,
    pub(super) changed: watch::Receiver<()>,
}

pub(super) struct Page {
    pub(super) is_empty: bool,
    pub(super) json: String,
}

impl Relay {
    pub(super) fn emit(&mut self, agent: AgentId, kind: EventType, data: &Value) {
        self.log_event(agent, kind, data, None);
    }

    pub(super) fn emit_received(&mut self, agent: AgentId, message: MessageId, data: &Value) {
        self.log_event(agent, EventType::MessageReceived, data, Some(message));
    }

    /// Starts a poll, which ends the one before it.
    pub(super) fn begin_poll(
        &mut self,
        agent: AgentId,
        cursor: Option<usize>,
        timeout: Option<usize>,
        limit: Option<usize>,
    ) -> Outcome<Poll> {
        let timeout = timeout.ok_or(invalid("timeout is required"))?;
        check_range("timeout", timeout, 0..=MAX_HOLD_SECONDS)?;
        let limit = limit.unwrap_or(MAX_PAGE);
        check_range("limit", limit, 1..=MAX_PAGE)?;
        let cursor = cursor.unwrap_or_default();
        let now = self.agent_time(agent);
        let log = &mut self.agents[agent].log;
        let details = json!({ "highest_delivered_cursor": log.highest_delivered_cursor });
        invalid("cursor is ahead of what was delivered")
            .with_details(details.clone())
            .unless(cursor <= log.highest_delivered_cursor)?;
        // Zero means the start of whatever is retained.
        if cursor != 0 && cursor < log.count_expired(now) {
            let message = "events after this cursor are no longer retained";
            let expired = Refusal::new(410, "cursor_expired", message);
            return Err(if self.revision.reconciles_cursors() {
                expired.with_details(details)
            } else {
                expired
            });
        }

        log.newest_poll += 1;
        log.wake();
        let hold = Duration::from_secs(timeout as u64);
        Ok(Poll {
            number: log.newest_poll,
            cursor,
            limit,
            hold,
            changed: log.changed.subscribe(),
        })
    }

    pub(super) fn read_page(&mut self, agent: AgentId, poll: &Poll) -> Outcome<Page> {
        conflict("a webhook is enabled; disable or delete it to poll").unless(
            !self.agents[agent]
                .webhooks
                .iter()
                .any(|webhook| webhook.is_enabled),
        )?;
        let now = self.agent_time(agent);
        let log = &mut self.agents[agent].log;
        Refusal::new(
            409,
            "terminated_by_other_consumer",
            "a newer poll took over",
        )
        .unless(log.newest_poll == poll.number)?;

        let start = poll.cursor.max(log.count_expired(now));
        let page = start..log.events.len().min(start + poll.limit);
        let is_empty = page.is_empty();
        let next_cursor = if is_empty { poll.cursor } else { page.end };
        log.highest_delivered_cursor = log.highest_delivered_cursor.max(next_cursor);
        let events = Vec::from_iter(log.events[page.clone()].iter().map(|event| &*event.body));
        let json = format!(
            r#"{{"events":[{}],"next_cursor":{next_cursor}}}"#,
            events.join(",")
        );
        let acknowledged = log.acknowledged_cursor..poll.cursor;
        log.acknowledged_cursor = log.acknowledged_cursor.max(poll.cursor);
        let handed_over = if self.revision.delivers_on_acknowledgement() {
            acknowledged
        } else {
            page
        };
        handed_over.for_each(|event| self.note_handed_over(agent, event));
        Ok(Page { is_empty, json })
    }

    pub(super) fn note_handed_over(&mut self, agent: AgentId, event: usize) {
        let reader = Actor::Agent(agent);
        let message = self.agents[agent].log.events[event].carries;
        if let Some(message) = message.filter(|&message| self.can_see(reader, message)) {
            self.advance_watermark(reader, message, Receipt::Delivered);
        }
    }

    fn log_event(
        &mut self,
        agent: AgentId,
        kind: EventType,
        data: &Value,
        carries: Option<MessageId>,
    ) {
        let (id, created_at) = (EventId::random(), self.agent_time(agent));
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
        self.fan_out(agent, index);
    }
}
