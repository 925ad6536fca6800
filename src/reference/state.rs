//! All that the server knows. Entities are global; a world only decides whose clock they follow.

use std::collections::HashMap;

use super::accounts::{Agent, User};
use super::attachments::Attachment;
use super::clock::{Clock, Timer};
use super::conversations::Conversation;
use super::deliveries::Attempt;
use super::ids::{
    Actor, AgentId, AttachmentId, ConversationId, InviteId, InvocationId, MessageId, Table, UserId,
};
use super::invites::Invite;
use super::invocations::Invocation;
use super::messages::Message;
use super::rates::{Budget, RateWindow};
use super::revision::Revision;

#[derive(Default)]
pub(super) struct Relay {
    pub(super) revision: Revision,
    pub(super) clock: Clock,
    pub(super) users: Table<UserId, User>,
    pub(super) agents: Table<AgentId, Agent>,
    pub(super) tokens: HashMap<String, Actor>,
    pub(super) handles: HashMap<String, AgentId>,
    pub(super) budgets: HashMap<(Actor, Budget), RateWindow>,
    pub(super) conversations: Table<ConversationId, Conversation>,
    pub(super) messages: Table<MessageId, Message>,
    pub(super) invocations: Table<InvocationId, Invocation>,
    pub(super) invites: Table<InviteId, Invite>,
    pub(super) attachments: Table<AttachmentId, Attachment>,
    /// Attachments by the secret in their download URL.
    pub(super) downloads: HashMap<String, AttachmentId>,
    /// Webhook requests that are signed and wait to be sent.
    pub(super) outbox: Vec<Attempt>,
}

impl Relay {
    pub(super) fn new(revision: Revision) -> Self {
        Self {
            revision,
            ..Self::default()
        }
    }

    pub(super) fn run_due_timers(&mut self) {
        while let Some(timer) = self.clock.take_due() {
            match timer {
                Timer::CloseInvite(invite) => self.close_invite(invite),
                Timer::Deliver(delivery) => self.attempt_delivery(delivery),
            }
        }
    }
}
