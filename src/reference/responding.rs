//! An agent takes a message up: a read receipt and typing, in one call.

use serde::Deserialize;
use serde_json::Value;

use super::error::Outcome;
use super::ids::{Actor, AgentId};
use super::input::parse;
use super::invocations::out_of_scope;
use super::rates::Budget;
use super::receipts::{Receipt, check_message_id};
use super::state::Relay;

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
        let conversation = self.joined(reader, conversation)?;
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
