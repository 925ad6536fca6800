//! Sending a message, as an agent or as a person.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::batches::AcceptedSend;
use super::error::{Outcome, forbidden, invalid};
use super::ids::{Actor, AgentId, ConversationId, InvocationId, MessageId, UserId};
use super::input::{check_length, check_range, parse};
use super::invocations::{Claim, out_of_scope};
use super::messages::{ReplyTo, Suggestion};
use super::parts::Part;
use super::state::Relay;
use super::text::Text;

const MAX_SUGGESTIONS: usize = 8;
const MAX_SUGGESTION_LENGTH: usize = 96;

#[derive(Deserialize)]
struct SendRequest {
    conversation_id: String,
    invocation_id: Option<String>,
    reply_to: Option<ReplyTo>,
    fallback_text: Option<String>,
    #[serde(default)]
    parts: Vec<Part>,
    #[serde(default)]
    suggestions: Vec<Suggestion>,
}

impl Relay {
    /// Commits a JSON request, or the request that a finished stream amounts to.
    pub(super) fn send_as_agent(&mut self, agent: AgentId, key: &str, request: &Value) -> Outcome {
        let batch = match self.agents[agent].sends.replay(key, request)? {
            Some(first) => first.clone(),
            None => {
                let batch = self.send_new(agent, key, self.parse_send(request)?)?;
                self.agents[agent].sends.record(key, request, batch.clone());
                batch
            }
        };
        Ok(self.batch_view(Actor::Agent(agent), &batch))
    }

    /// Checks all that is known before a stream's body, and claims its invocation.
    pub(super) fn open_stream(
        &mut self,
        agent: AgentId,
        key: &str,
        request: &Value,
    ) -> Outcome<Option<Claim>> {
        // Only its content can tell a retry from a conflict.
        if self.agents[agent].sends.knows(key) {
            return Ok(None);
        }
        let if_missing = "group agent streams require invocation_id";
        let (_, invocation) = self.authorize(agent, key, &self.parse_send(request)?, if_missing)?;
        Ok(invocation.map(|invocation| self.claim(invocation, key)))
    }

    pub(super) fn send_as_person(
        &mut self,
        user: UserId,
        conversation: &str,
        parts: Vec<Part>,
        mut invoked: BTreeSet<AgentId>,
        reply_to: Option<ReplyTo>,
    ) -> Outcome {
        let sender = Actor::User(user);
        let to = self.joined_conversation(sender, conversation)?;
        let agents: BTreeSet<_> = self.conversations[to].agents().collect();
        forbidden("the agent is not installed").unless(!agents.is_empty())?;
        invalid("only a participant can be invoked").unless(invoked.is_subset(&agents))?;
        if let Some(reply_to) = &reply_to {
            let target = self.reply_target(sender, to, reply_to)?;
            if let Some(author) = self.agent_invoked_by_reply(target)
                && agents.contains(&author)
            {
                invoked.insert(author);
            }
        }
        let parts = self.accept_parts(sender, to, parts)?;
        let texts = parts.iter().filter_map(Part::as_text);
        invoked.extend(texts.flat_map(Text::mentioned_agents));
        if !self.conversations[to].is_group() {
            // In a direct conversation the agent sees everything, and nothing is an invocation.
            invoked.clear();
        }
        let send = AcceptedSend {
            parts,
            reply_to,
            invoked: invoked.into_iter().collect(),
            ..AcceptedSend::default()
        };
        let batch = self.commit(to, sender, send)?;
        self.announce_received(to, &batch);
        Ok(json!({ "message_id": batch[0] }))
    }

    /// Tells each agent that sees a person's batch. In a group, each gets one invocation for all of it.
    fn announce_received(&mut self, to: ConversationId, batch: &[MessageId]) {
        let is_group = self.conversations[to].is_group();
        // A send has a part, and so a message. All of its messages have the same audience.
        for agent in self.audience(batch[0]) {
            let invocation = is_group.then(|| self.invoke(agent, batch.to_vec()));
            for &id in batch {
                let mut data = json!({ "message": self.message_view(Actor::Agent(agent), id) });
                if let Some(invocation) = invocation {
                    data["invocation_id"] = json!(invocation);
                }
                self.emit_received(agent, id, &data);
            }
        }
    }

    fn agent_invoked_by_reply(&self, target: MessageId) -> Option<AgentId> {
        let author = self.messages[target].sender?;
        let invokes =
            self.is_in_membership_period(author, target) || self.revision.invokes_by_old_messages();
        if invokes { author.agent() } else { None }
    }

    /// Drops what this revision ignores first, so that no value of it is refused.
    fn parse_send(&self, request: &Value) -> Outcome<SendRequest> {
        self.check_part_fields(&request["parts"])?;
        let mut request = request.clone();
        if let Some(fields) = request.as_object_mut() {
            fields.retain(|name, _| !self.revision.ignored_send_fields().contains(&name.as_str()));
        }
        if !self.revision.has_replies_to_parts()
            && let Some(Value::Object(reply_to)) = request.get_mut("reply_to")
        {
            reply_to.remove("part_index");
        }
        parse(&request)
    }

    fn send_new(
        &mut self,
        agent: AgentId,
        key: &str,
        request: SendRequest,
    ) -> Outcome<Vec<MessageId>> {
        let if_missing = "group agent replies require invocation_id";
        let (to, invocation) = self.authorize(agent, key, &request, if_missing)?;
        let SendRequest {
            parts,
            reply_to,
            fallback_text,
            suggestions,
            ..
        } = request;
        check_range(
            "the number of suggestions",
            suggestions.len(),
            0..=MAX_SUGGESTIONS,
        )?;
        for suggestion in &suggestions {
            check_length("a suggestion", &suggestion.text, 1..=MAX_SUGGESTION_LENGTH)?;
        }
        let sender = Actor::Agent(agent);
        let send = AcceptedSend {
            parts: self.accept_parts(sender, to, parts)?,
            reply_to,
            fallback_text,
            suggestions,
            invoked: Vec::new(),
        };
        let batch = self.commit(to, sender, send)?;
        if let Some(invocation) = invocation {
            self.invocations[invocation].is_spent = true;
        }
        Ok(batch)
    }

    fn authorize(
        &self,
        agent: AgentId,
        key: &str,
        request: &SendRequest,
        if_missing: &'static str,
    ) -> Outcome<(ConversationId, Option<InvocationId>)> {
        let id = &request.conversation_id;
        invalid("conversation_id must be a conversation id").unless(id.starts_with("cnv_"))?;
        self.check_conversation_exists(id)?;
        let to = self.joined_conversation(Actor::Agent(agent), id)?;
        let invocation = request.invocation_id.as_deref();
        let invocation = self.pending_invocation(agent, to, invocation, if_missing)?;
        if let Some(invocation) = invocation {
            self.check_unclaimed(invocation, key)?;
        }
        if let Some(reply_to) = &request.reply_to {
            self.reply_target(Actor::Agent(agent), to, reply_to)?;
        }
        Ok((to, invocation))
    }

    fn reply_target(
        &self,
        sender: Actor,
        conversation: ConversationId,
        reply_to: &ReplyTo,
    ) -> Outcome<MessageId> {
        let id = self
            .messages
            .find(&reply_to.message_id)
            .filter(|&id| self.messages[id].conversation == conversation)
            .ok_or(invalid("reply_to must name a message in this conversation"))?;
        out_of_scope().unless(self.can_see(sender, id))?;
        let target = &self.messages[id];
        invalid("reply_to names an unsent message").unless(!target.is_unsent())?;
        invalid("reply_to names a missing part").unless(target.has_part(reply_to.part_index))?;
        Ok(id)
    }
}
