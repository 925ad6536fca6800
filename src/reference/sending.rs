//! Sending a message, as an agent or as a person.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::clock::Time;
use super::error::{Outcome, Refusal, forbidden, invalid, not_found};
use super::ids::{Actor, AgentId, ConversationId, InvocationId, MessageId, UserId};
use super::input::{check_length, check_range, parse};
use super::invocations::Claim;
use super::messages::{Draft, ReplyTo, Suggestion};
use super::parts::Part;
use super::state::Relay;

const MAX_SUGGESTIONS: usize = 8;
const MAX_SUGGESTION_LENGTH: usize = 96;
const RATE_WINDOW: Duration = Duration::from_secs(10);
const AGENT_RATE: u32 = 30;
const PERSON_RATE: u32 = 15;

#[derive(Deserialize)]
struct SendRequest {
    conversation_id: String,
    invocation_id: Option<String>,
    reply_to: Option<ReplyTo>,
    #[serde(default)]
    parts: Vec<Part>,
    #[serde(default)]
    suggestions: Vec<Suggestion>,
}

/// A fixed window, opened by the first message after the last one closed.
#[derive(Default)]
pub(super) struct RateWindow {
    closes_at: Time,
    count: u32,
}

impl RateWindow {
    fn admit(&mut self, now: Time, limit: u32) -> Outcome<()> {
        if self.closes_at <= now {
            *self = Self {
                closes_at: now.plus(RATE_WINDOW),
                count: 0,
            };
        }
        Refusal::new(
            429,
            "rate_limited",
            "too many messages in this conversation",
        )
        .with_retry_after(self.closes_at.since(now).as_secs_f64().ceil() as u64)
        .unless(self.count < limit)?;
        self.count += 1;
        Ok(())
    }
}

impl Relay {
    /// Commits a JSON request, or the request that a finished stream amounts to.
    pub(super) fn send_as_agent(&mut self, agent: AgentId, key: &str, request: &Value) -> Outcome {
        let id = match self.agents[agent].sends.replay(key, request)? {
            Some(&first) => first,
            None => {
                let id = self.send_new(agent, key, parse(request)?)?;
                self.agents[agent].sends.record(key, request, id);
                id
            }
        };
        Ok(json!({ "message_id": id, "message": self.message_view(id) }))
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
        let (_, invocation) = self.authorize(agent, key, &parse(request)?, if_missing)?;
        Ok(invocation.map(|invocation| self.claim(invocation, key)))
    }

    pub(super) fn send_as_person(
        &mut self,
        user: UserId,
        conversation: &str,
        text: String,
        mut invoked: BTreeSet<AgentId>,
        reply_to: Option<ReplyTo>,
    ) -> Outcome {
        let sender = Actor::User(user);
        let to = self.joined(sender, conversation)?;
        let agents: BTreeSet<_> = self.conversations[to].agents().collect();
        forbidden("the agent is not installed").unless(!agents.is_empty())?;
        invalid("only a participant can be invoked").unless(invoked.is_subset(&agents))?;
        if let Some(reply_to) = &reply_to {
            let author = self.messages[self.reply_target(sender, to, reply_to)?].sender;
            invoked.extend(
                author
                    .and_then(Actor::agent)
                    .filter(|agent| agents.contains(agent)),
            );
        }
        let is_group = self.conversations[to].is_group();
        let draft = Draft {
            content: self.accept_parts(sender, to, vec![Part::Text { text }])?,
            reply_to,
            suggestions: Vec::new(),
            invoked: invoked.into_iter().filter(|_| is_group).collect(),
        };
        let id = self.commit(to, sender, PERSON_RATE, draft)?;
        for agent in self.audience(id) {
            let mut data = json!({ "message": self.message_view(id) });
            if is_group {
                data["invocation_id"] = json!(self.invoke(agent, id));
            }
            self.emit_received(agent, id, &data);
        }
        Ok(json!({ "message_id": id }))
    }

    fn send_new(&mut self, agent: AgentId, key: &str, request: SendRequest) -> Outcome<MessageId> {
        let if_missing = "group agent replies require invocation_id";
        let (to, invocation) = self.authorize(agent, key, &request, if_missing)?;
        let SendRequest {
            parts,
            reply_to,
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
        let content = self.accept_parts(sender, to, parts)?;
        let draft = Draft {
            content,
            reply_to,
            suggestions,
            invoked: Vec::new(),
        };
        let id = self.commit(to, sender, AGENT_RATE, draft)?;
        if let Some(invocation) = invocation {
            self.invocations[invocation].is_spent = true;
        }
        Ok(id)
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
        not_found("conversation not found").unless(self.conversations.find(id).is_some())?;
        let to = self.joined(Actor::Agent(agent), id)?;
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
        let id = (self.messages.find(&reply_to.message_id))
            .filter(|&id| self.messages[id].conversation == conversation)
            .ok_or(invalid("reply_to must name a message in this conversation"))?;
        forbidden("message is outside this agent's invocation scope")
            .unless(self.can_see(sender, id))?;
        let target = &self.messages[id];
        invalid("reply_to names an unsent message").unless(!target.is_unsent)?;
        invalid("reply_to names a missing part").unless(target.has_part(reply_to.part_index))?;
        Ok(id)
    }

    /// The rate comes last among the checks, so that only a committed message counts.
    fn commit(
        &mut self,
        to: ConversationId,
        sender: Actor,
        rate: u32,
        draft: Draft,
    ) -> Outcome<MessageId> {
        let now = self.conversation_time(to);
        self.conversations[to]
            .member_mut(sender)
            .rate
            .admit(now, rate)?;
        Ok(self.append(to, Some(sender), draft))
    }
}
