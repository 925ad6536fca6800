//! What agents do with invocations.

use serde_json::{Value, json};

use super::act::{Invocation, Label, Mistake, Reply, SendMode};
use super::actors::{Agent, is_agent};
use super::patterns::{any_status, inside_text};
use super::shape::Shape;
use super::state::{InvocationState, OpenStream, World, require};

const NOT_YOURS: &str = "invocation is invalid, completed, or belongs to another agent";
const ENDED: &str = "invocation belongs to an ended membership period";
const OUT_OF_SCOPE: &str = "message is outside this agent's invocation scope";

/// A reason to refuse a reply.
struct Fault {
    rule: &'static str,
    statuses: &'static [u16],
    /// The error's message, where the docs give one.
    message: Option<&'static str>,
}

impl Fault {
    fn new(rule: &'static str, statuses: &'static [u16]) -> Self {
        Self {
            rule,
            statuses,
            message: None,
        }
    }

    fn forbidden(rule: &'static str, message: &'static str) -> Self {
        Self {
            rule,
            statuses: &[403],
            message: Some(message),
        }
    }
}

impl World {
    pub fn reply(&mut self, label: Label, reply: &Reply) -> Option<()> {
        let faults = self.faults_of(reply)?;
        let group = self.message(reply.invocation.message)?.group;
        let is_whole = matches!(reply.mode, SendMode::Json | SendMode::Stream);
        require(self.can_have_its_shape(reply, group))?;
        if !faults.is_empty() {
            require(is_whole)?;
            return self.refuse_reply(reply, &faults);
        }
        let name = self.new_name("reply");
        let text = self.text_for(&[reply.agent], &name);
        let mut step = self.reply_step(reply, &text)?;
        match reply.mode {
            SendMode::Json | SendMode::Stream => {
                step["with"]["key"] = self.key_of(reply.invocation)?.into();
                let rule = match reply.mode {
                    SendMode::Json => "invocation.reply",
                    _ => "invocation.streamed-reply",
                };
                self.commit(label, name, reply, text, rule, step)?;
            }
            SendMode::AbortedStream => {
                step["with"]["frames"] = json!([
                    { "type": "start" },
                    { "type": "text-start", "id": "a" },
                    { "type": "text-delta", "id": "a", "delta": text },
                    { "type": "abort" },
                    "[DONE]",
                ]);
                step["with"].as_object_mut()?.shift_remove("text");
                step["expect"] = json!({ "status": self.revision.status_of_aborted_stream() });
                self.write_act_covering("invocation.failed-stream", Some(group), step);
                self.set_invocation_state(reply.invocation, InvocationState::Claimed);
            }
            SendMode::OpenStream => {
                step["with"]["key"] = self.key_of(reply.invocation)?.into();
                step["save"] = format!("{name}_stream").into();
                self.streaming_since.get_or_insert(self.steps.len());
                self.write_act("open-stream", Some(group), step);
                self.set_invocation_state(reply.invocation, InvocationState::Streaming);
                self.open_streams.insert(
                    label,
                    OpenStream {
                        name,
                        words: text,
                        reply: reply.clone(),
                    },
                );
            }
        }
        Some(())
    }

    /// Only a reply that is sent whole has several parts, and only JSON has mentions.
    /// Mentioning an outsider is an open point.
    fn can_have_its_shape(&self, reply: &Reply, group: Label) -> bool {
        let Shape { parts, mentions } = &reply.shape;
        let fits = match reply.mode {
            SendMode::Json => mentions.iter().all(|actor| self.groups[&group].has(actor)),
            SendMode::Stream => mentions.is_empty(),
            SendMode::AbortedStream | SendMode::OpenStream => false,
        };
        reply.shape == Shape::PLAIN
            || (fits && reply.mistake.is_none() && self.is_within_rate(reply.agent, group, *parts))
    }

    /// All that is wrong with a reply. `None` if the docs do not say what it gets.
    fn faults_of(&self, reply: &Reply) -> Option<Vec<Fault>> {
        let invoking = self.message(reply.invocation.message)?;
        let owner = reply.invocation.agent;
        let state = *invoking.invocations.get(owner)?;
        let group = match reply.mistake {
            Some(Mistake::OtherGroup(other)) => {
                require(other != invoking.group)?;
                other
            }
            _ => invoking.group,
        };
        let mut faults: Vec<Fault> = Vec::new();
        if !self.groups.get(&group)?.has(reply.agent) {
            faults.push(Fault::new("invocation.ends-on-removal", &[403, 404]));
        }
        match reply.mistake {
            Some(Mistake::NoInvocation) => {
                let message = match reply.mode {
                    SendMode::Json => "group agent replies require invocation_id",
                    _ => "group agent streams require invocation_id",
                };
                faults.push(Fault::forbidden("invocation.required", message));
            }
            Some(Mistake::NoParts) => {
                require(reply.mode == SendMode::Json)?;
                faults.push(Fault::new("invocation.refusal-is-harmless", &[422]));
            }
            Some(Mistake::OtherGroup(_)) => faults.push(Fault::new("invocation.own-group", &[403])),
            None => {}
        }
        if reply.agent != owner {
            faults.push(Fault::forbidden("invocation.own-agent", NOT_YOURS));
        }
        if !invoking.is_witnessed_by(owner) {
            faults.push(Fault::forbidden("invocation.ended-membership", ENDED));
        }
        if let Some(target) = reply.reply_to {
            let target = self.message(target)?;
            require(target.group == group && !target.is_unsent)?;
            if target.batch != invoking.batch {
                require(!target.concerns(reply.agent) && target.request.is_none())?;
                faults.push(Fault::forbidden("invocation.scope", OUT_OF_SCOPE));
            }
        }
        match state {
            InvocationState::Pending => {}
            InvocationState::Spent => {
                faults.push(Fault::forbidden("invocation.single-use", NOT_YOURS))
            }
            // These are open points, unless the reply has another fault. Then they only add ways to refuse it.
            InvocationState::Streaming | InvocationState::Claimed | InvocationState::Unsure => {
                let rule = faults.first()?.rule;
                faults.push(Fault::new(rule, &[403, 409]));
            }
        }
        Some(faults)
    }

    fn refuse_reply(&mut self, reply: &Reply, faults: &[Fault]) -> Option<()> {
        let mut step = self.reply_step(reply, &self.text_for(&[], "refused"))?;
        let mut statuses: Vec<_> = faults
            .iter()
            .flat_map(|fault| fault.statuses)
            .copied()
            .collect();
        statuses.sort_unstable();
        statuses.dedup();
        step["expect"] = any_status(&statuses);
        if let [only] = faults
            && let Some(message) = only.message
        {
            step["expect"]["body"] = json!({ "error": { "message": message } });
        }
        let invoking = self.message(reply.invocation.message)?;
        let is_pending = invoking.invocations[reply.invocation.agent] == InvocationState::Pending;
        self.write_act_covering(faults[0].rule, Some(invoking.group), step);
        // A stream may claim its invocation before its target is looked at.
        if is_pending && reply.mode == SendMode::Stream && faults[0].rule == "invocation.scope" {
            self.set_invocation_state(reply.invocation, InvocationState::Claimed);
        }
        Some(())
    }

    pub fn reply_step(&self, reply: &Reply, text: &str) -> Option<Value> {
        let invoking = self.message(reply.invocation.message)?;
        let to = format!("${}", invoking.event_for(reply.invocation.agent));
        let (field, content) = match reply.mode {
            SendMode::Json => reply.shape.as_json(text),
            _ => reply.shape.as_stream(text),
        };
        let mut with = match reply.mistake {
            None => json!({ "to": to, field: content }),
            Some(Mistake::NoParts) => json!({ "to": to, "parts": [] }),
            Some(Mistake::NoInvocation) => {
                json!({ "conversation_id": self.groups[&invoking.group].id })
            }
            Some(Mistake::OtherGroup(other)) => {
                json!({ "to": to, "conversation_id": self.groups[&other].id })
            }
        };
        if let Some(target) = reply.reply_to {
            with["reply_to"] = self.message(target)?.id().into();
        }
        let action = match reply.mode {
            SendMode::Json => "send",
            SendMode::Stream | SendMode::AbortedStream => "stream",
            SendMode::OpenStream => "open-stream",
        };
        Some(json!({ "as": reply.agent, "do": action, "with": with }))
    }

    /// The idempotency key of a reply. Two agents that one send invoked use the same, to show that keys are per agent.
    /// After a stream has timed out the key changes, since the next reply has other words.
    pub fn key_of(&self, invocation: Invocation) -> Option<String> {
        let first = self.message(self.message(invocation.message)?.batch)?;
        let has_timed_out = self.timed_out.contains(&Invocation {
            message: first.label,
            ..invocation
        });
        let again = if has_timed_out { "-again" } else { "" };
        Some(format!("{}{again}-${{world}}", first.name))
    }

    /// Writes the step that stores a reply.
    pub fn commit(
        &mut self,
        label: Label,
        name: String,
        reply: &Reply,
        words: String,
        rule: &'static str,
        mut step: Value,
    ) -> Option<()> {
        let group = self.message(reply.invocation.message)?.group;
        let batch = self.new_batch(label, &name, group, reply.agent, reply.shape.texts(&words));
        let stored: Vec<_> = batch
            .iter()
            .map(|message| self.as_stored(message))
            .collect();
        step["matches"] = if self.revision.splits_sends() {
            json!({ "messages": stored })
        } else {
            json!({ "message": stored[0] })
        };
        step["save"] = name.into();
        self.write_act_covering(rule, Some(group), step);
        if batch.len() > 1 {
            let outcome = match reply.mode {
                SendMode::Json => "split-reply",
                _ => "split-stream",
            };
            self.outcomes.push((outcome, Some(group)));
        }
        if reply.shape.mentions.iter().any(|actor| is_agent(actor)) {
            self.outcomes.push(("agent-mentions-agent", Some(group)));
        }
        self.set_invocation_state(reply.invocation, InvocationState::Spent);
        for mut message in batch {
            message.request = Some((reply.clone(), words.clone()));
            self.messages.push(message);
        }
        Some(())
    }

    pub fn show_typing(&mut self, agent: Agent, invocation: Invocation) -> Option<()> {
        let invoking = self.message(invocation.message)?;
        let owner = invocation.agent;
        let state = *invoking.invocations.get(owner)?;
        let is_refused =
            agent != owner || !invoking.is_witnessed_by(owner) || state == InvocationState::Spent;
        require(is_refused || state == InvocationState::Pending)?;
        let (rule, status) = if is_refused {
            ("group.typing-needs-invocation", json!("4xx"))
        } else {
            ("group.typing", json!(204))
        };
        let conversation = inside_text(&self.groups[&invoking.group].id);
        let invocation_id = format!("${}.data.invocation_id", invoking.event_for(owner));
        let step = json!({
            "as": agent,
            "request": format!("POST /v1/conversations/{conversation}/typing"),
            "json": { "started": true, "invocation_id": invocation_id },
            "expect": { "status": status },
        });
        self.write_act_covering(rule, Some(invoking.group), step);
        Some(())
    }
}
