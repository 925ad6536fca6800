//! An invocation lets one agent make one send in one group.

use std::time::Duration;

use super::clock::Time;
use super::error::{Outcome, Refusal, forbidden, invalid};
use super::ids::{Actor, AgentId, ConversationId, Id, InvocationId, MessageId};
use super::state::Relay;

const CLAIM_LIFETIME: Duration = Duration::from_mins(5);

pub(super) struct Invocation {
    agent: AgentId,
    /// The messages of the send that invoked the agent.
    pub(super) batch: Vec<MessageId>,
    pub(super) is_spent: bool,
    claim: Option<Claim>,
}

/// An open stream's hold on an invocation.
#[derive(Clone, PartialEq)]
pub(super) struct Claim {
    invocation: InvocationId,
    /// A retry under this key may take over, as the server may not yet know that the stream died.
    key: String,
    lapses_at: Time,
}

fn unusable() -> Refusal {
    forbidden("invocation is invalid, completed, or belongs to another agent")
}

pub(super) fn out_of_scope() -> Refusal {
    forbidden("message is outside this agent's invocation scope")
}

impl Relay {
    pub(super) fn invoke(&mut self, agent: AgentId, batch: Vec<MessageId>) -> InvocationId {
        self.invocations.add(Invocation {
            agent,
            batch,
            is_spent: false,
            claim: None,
        })
    }

    /// The pending invocation that lets the agent act here. Only a direct conversation needs none.
    pub(super) fn pending_invocation(
        &self,
        agent: AgentId,
        conversation: ConversationId,
        id: Option<&str>,
        if_missing: &'static str,
    ) -> Outcome<Option<InvocationId>> {
        let Some(id) = id else {
            forbidden(if_missing).unless(!self.conversations[conversation].is_group())?;
            return Ok(None);
        };
        invalid("invocation_id must be a Relay invocation id")
            .unless(InvocationId::parse(id).is_some())?;
        let id = self.invocations.find(id).ok_or_else(unusable)?;
        let invocation = &self.invocations[id];
        let &message = invocation.batch.first().ok_or_else(unusable)?;
        unusable().unless(
            invocation.agent == agent
                && self.messages[message].conversation == conversation
                && !invocation.is_spent,
        )?;
        forbidden("invocation belongs to an ended membership period")
            .unless(self.can_see(Actor::Agent(agent), message))?;
        Ok(Some(id))
    }

    pub(super) fn check_unclaimed(&self, id: InvocationId, key: &str) -> Outcome<()> {
        let invocation = &self.invocations[id];
        let now = self.agent_time(invocation.agent);
        let claim = invocation.claim.as_ref();
        unusable().unless(claim.is_none_or(|claim| claim.key == key || claim.lapses_at <= now))
    }

    pub(super) fn claim(&mut self, invocation: InvocationId, key: &str) -> Claim {
        let lapses_at = self
            .agent_time(self.invocations[invocation].agent)
            .plus(CLAIM_LIFETIME);
        let claim = Claim {
            invocation,
            key: key.to_owned(),
            lapses_at,
        };
        self.invocations[invocation].claim = Some(claim.clone());
        claim
    }

    pub(super) fn release(&mut self, claim: &Claim) {
        let invocation = &mut self.invocations[claim.invocation];
        // Another stream may have taken the invocation over since.
        if invocation.claim.as_ref() == Some(claim) {
            invocation.claim = None;
        }
    }
}
