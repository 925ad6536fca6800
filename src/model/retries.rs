//! Sending again under the idempotency key of a reply.

use serde_json::{Value, json};

use super::act::{Label, Retry, SendMode};
use super::state::{InvocationState, MOVES_IN_TEN_MINUTES, Message, World, require};

impl World {
    pub fn retry(&mut self, label: Label, retry: Retry) -> Option<()> {
        let message = self.message(label)?;
        let (first, text) = message.request.as_ref()?;
        let invoking = self.message(first.invocation.message)?;
        require(self.now - message.sent_at < MOVES_IN_TEN_MINUTES)?;
        require(!self.has_uninstalled_or_blocked(invoking.sender, first.agent))?;
        // The request may be validated before its key is looked at.
        let target = first.reply_to.and_then(|target| self.message(target));
        require(target.is_none_or(|target| !target.is_unsent))?;
        for actor in &first.shape.mentions {
            require(message.is_witnessed_by(actor))?;
        }
        let mut again = first.clone();
        if again.mode == SendMode::OpenStream {
            again.mode = SendMode::Stream;
        }
        let conflict =
            json!({ "status": 409, "body": { "error": { "code": "idempotency_conflict" } } });
        let (rule, text, mut expect) = match retry {
            Retry::Same => (
                "invocation.retry",
                text.as_str(),
                json!({ "status": 202, "body": self.answer_again(message) }),
            ),
            Retry::OtherText => ("invocation.key-conflict", "other words", conflict),
            Retry::FewerParts => {
                require(first.shape.parts > 1)?;
                again.shape.parts -= 1;
                ("invocation.key-conflict", text.as_str(), conflict)
            }
            Retry::OtherInvocation(other) => {
                let other = self.message(other)?;
                require(other.group == invoking.group || first.shape.mentions.is_empty())?;
                let is_usable = other.invocations.get(first.agent)
                    == Some(&InvocationState::Pending)
                    && other.is_witnessed_by(first.agent);
                require(is_usable && first.mode == SendMode::Json && first.reply_to.is_none())?;
                again.invocation.message = other.label;
                ("invocation.key-conflict", text.as_str(), conflict)
            }
        };
        // Once the agent has been removed, the key or the removal may be looked at first.
        if !message.is_witnessed_by(first.agent) {
            expect = json!({ "status": [expect["status"], 403, 404] });
        }
        let mut step = self.reply_step(&again, text)?;
        step["with"]["key"] = self.key_of(first.invocation)?.into();
        step["expect"] = expect;
        let (group, is_split) = (Some(message.group), first.shape.parts > 1);
        self.write_act_covering(rule, group, step);
        if is_split {
            self.outcomes.push(("split-retry", group));
        }
        Some(())
    }

    /// A pattern for the answer to a repeated send.
    fn answer_again(&self, sent: &Message) -> Value {
        if !self.revision.splits_sends() {
            return json!({ "message_id": sent.id() });
        }
        let batch = self
            .messages
            .iter()
            .filter(|message| message.batch == sent.batch);
        let ids: Vec<_> = batch.map(|message| json!({ "id": message.id() })).collect();
        json!({ "messages": ids })
    }
}
