//! Typing, and `/responding`, which is a read receipt and typing in one call.

use serde::Deserialize;
use serde_json::Value;

use super::error::Outcome;
use super::ids::{Actor, AgentId};
use super::input::parse;
use super::invocations::out_of_scope;
use super::rates::Budget;
use super::receipts::{Receipt, check_message_id};
use super::state::Relay;

/// Typing is only checked: no device is connected that could show it.
#[derive(Deserialize)]
struct Typing {
    #[serde(rename = "started")]
    _started: Option<bool>,
    #[serde(rename = "label")]
    _label: Option<String>,
    invocation_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Responding {
    message_id: String,
    /// Of any length, as one that is too long is cut. No device is connected that could show it.
    #[serde(rename = "label")]
    _label: Option<String>,
    invocation_id: Option<String>,
}

impl Relay {
    pub(super) fn set_typing(
        &mut self,
        agent: AgentId,
        conversation: &str,
        request: &Value,
    ) -> Outcome {
        let conversation = self.joined_conversation(Actor::Agent(agent), conversation)?;
        let typing: Typing = parse(request)?;
        let if_missing = "group typing requires invocation_id";
        self.pending_invocation(
            agent,
            conversation,
            typing.invocation_id.as_deref(),
            if_missing,
        )?;
        self.spend(Actor::Agent(agent), &[Budget::Typing], 1)?;
        Ok(Value::Null)
    }

    /// Leaves the invocation pending, for the reply that follows.
    pub(super) fn begin_responding(
        &mut self,
        agent: AgentId,
        conversation: &str,
        request: &Value,
    ) -> Outcome {
        let reader = Actor::Agent(agent);
        let request: Responding = parse(request)?;
        check_message_id(&request.message_id)?;
        self.check_conversation_exists(conversation)?;
        let conversation = self.joined_conversation(reader, conversation)?;
        let invocation = request.invocation_id.as_deref();
        let if_missing = "group responses require invocation_id";
        let invocation = self.pending_invocation(agent, conversation, invocation, if_missing)?;
        let id = self.receipt_target(reader, conversation, &request.message_id)?;
        let is_its_message = invocation.is_none_or(|it| self.invocations[it].batch.contains(&id));
        out_of_scope().unless(is_its_message && self.can_see(reader, id))?;
        self.spend(reader, &[Budget::ReadReceipts, Budget::Typing], 1)?;
        Ok(self.record_receipt(reader, id, Receipt::Read))
    }
}
