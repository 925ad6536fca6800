//! What agents do with invocations.

use serde_json::{Value, json};

use super::act::{Agent, Invocation, Label, Reply, Retry, Slip, Way, is_agent};
use super::shape::Shape;
use super::state::{Invoked, Message, TEN_MINUTES, World, require, status};
use super::yaml::inside_text;

const NOT_YOURS: &str = "invocation is invalid, completed, or belongs to another agent";
const ENDED: &str = "invocation belongs to an ended membership period";
const OUT_OF_SCOPE: &str = "message is outside this agent's invocation scope";

/// A reason to refuse a reply: its rule, its statuses, and its message where the docs give one.
type Fault = (&'static str, &'static [u16], Option<&'static str>);

impl World {
    pub fn reply(&mut self, label: Label, reply: &Reply) -> Option<()> {
        let faults = self.faults_of(reply)?;
        let group = self.message(reply.asked.0)?.group;
        let is_whole = matches!(reply.way, Way::Json | Way::Stream);
        require(self.can_have_its_shape(reply, group))?;
        if !faults.is_empty() {
            require(is_whole)?;
            return self.refuse_reply(reply, &faults);
        }
        let name = self.name("reply");
        let text = self.text_for(&[reply.agent], &name);
        let mut step = self.reply_step(reply, &text)?;
        match reply.way {
            Way::Json | Way::Stream => {
                step["with"]["key"] = self.key_of(reply.asked)?.into();
                let rule = if reply.way == Way::Json {
                    "invocation.reply"
                } else {
                    "invocation.streamed-reply"
                };
                self.commit(label, name, reply, text, rule, step)?;
            }
            Way::AbortedStream => {
                step["with"]["frames"] = json!([
                    { "type": "start" },
                    { "type": "text-start", "id": "a" },
                    { "type": "text-delta", "id": "a", "delta": text },
                    { "type": "abort" },
                    "[DONE]",
                ]);
                step["with"].as_object_mut()?.shift_remove("text");
                step["expect"] = json!({ "status": self.revision.status_of_aborted_stream() });
                self.act_under("invocation.failed-stream", Some(group), step);
                self.set_invoked(reply.asked, Invoked::Claimed);
            }
            Way::OpenStream => {
                step["with"]["key"] = self.key_of(reply.asked)?.into();
                step["save"] = format!("{name}_stream").into();
                self.streaming_since.get_or_insert(self.steps.len());
                self.act("open-stream", Some(group), step);
                self.set_invoked(reply.asked, Invoked::Streaming);
                self.open_streams.insert(label, (name, text, reply.clone()));
            }
        }
        Some(())
    }

    /// Only a whole reply has several parts, and only JSON has mentions. Mentioning an outsider is an open point.
    fn can_have_its_shape(&self, reply: &Reply, group: Label) -> bool {
        let Shape { parts, mentions } = &reply.shape;
        let fits = match reply.way {
            Way::Json => mentions.iter().all(|actor| self.groups[&group].has(actor)),
            Way::Stream => mentions.is_empty(),
            Way::AbortedStream | Way::OpenStream => false,
        };
        reply.shape == Shape::PLAIN
            || (fits && reply.slip.is_none() && self.is_within_rate(reply.agent, group, *parts))
    }

    /// All that is wrong with a reply. `None` if the docs do not say what it gets.
    fn faults_of(&self, reply: &Reply) -> Option<Vec<Fault>> {
        let (asked, owner) = (self.message(reply.asked.0)?, reply.asked.1);
        let state = *asked.invocations.get(owner)?;
        let group = match reply.slip {
            Some(Slip::OtherGroup(other)) => Some(other).filter(|other| *other != asked.group)?,
            _ => asked.group,
        };
        let mut faults: Vec<Fault> = Vec::new();
        if !self.groups.get(&group)?.has(reply.agent) {
            faults.push(("invocation.ends-on-removal", &[403, 404], None));
        }
        match reply.slip {
            Some(Slip::NoInvocation) if reply.way == Way::Json => {
                faults.push((
                    "invocation.required",
                    &[403],
                    Some("group agent replies require invocation_id"),
                ));
            }
            Some(Slip::NoInvocation) => faults.push((
                "invocation.required",
                &[403],
                Some("group agent streams require invocation_id"),
            )),
            Some(Slip::NoParts) => {
                require(reply.way == Way::Json)?;
                faults.push(("invocation.refusal-is-harmless", &[422], None));
            }
            Some(Slip::OtherGroup(_)) => faults.push(("invocation.own-group", &[403], None)),
            None => {}
        }
        if reply.agent != owner {
            faults.push(("invocation.own-agent", &[403], Some(NOT_YOURS)));
        }
        if !asked.is_witnessed_by(owner) {
            faults.push(("invocation.ended-membership", &[403], Some(ENDED)));
        }
        if let Some(target) = reply.reply_to {
            let target = self.message(target)?;
            require(target.group == group && !target.is_unsent)?;
            if target.batch != asked.batch {
                require(!target.concerns(reply.agent) && target.request.is_none())?;
                faults.push(("invocation.scope", &[403], Some(OUT_OF_SCOPE)));
            }
        }
        match state {
            Invoked::Pending => {}
            Invoked::Spent => faults.push(("invocation.single-use", &[403], Some(NOT_YOURS))),
            // It may be refused for a second reason, in another way.
            Invoked::Streaming | Invoked::Claimed | Invoked::Unsure => {
                let (rule, ..) = *faults.first()?;
                faults.push((rule, &[403, 409], None));
            }
        }
        Some(faults)
    }

    fn refuse_reply(&mut self, reply: &Reply, faults: &[Fault]) -> Option<()> {
        let mut step = self.reply_step(reply, &self.text_for(&[], "refused"))?;
        let mut statuses: Vec<_> = faults.iter().flat_map(|fault| fault.1).copied().collect();
        statuses.sort_unstable();
        statuses.dedup();
        step["expect"] = status(&statuses);
        if let [(_, _, Some(message))] = faults {
            step["expect"]["body"] = json!({ "error": { "message": message } });
        }
        let asked = self.message(reply.asked.0)?;
        let is_pending = asked.invocations[reply.asked.1] == Invoked::Pending;
        self.act_under(faults[0].0, Some(asked.group), step);
        // A stream may claim its invocation before its target is looked at.
        if is_pending && reply.way == Way::Stream && faults[0].0 == "invocation.scope" {
            self.set_invoked(reply.asked, Invoked::Claimed);
        }
        Some(())
    }

    fn reply_step(&self, reply: &Reply, text: &str) -> Option<Value> {
        let asked = self.message(reply.asked.0)?;
        let to = format!("${}", asked.event_for(reply.asked.1));
        let (field, content) = match reply.way {
            Way::Json => reply.shape.as_json(text),
            _ => reply.shape.as_stream(text),
        };
        let mut with = match reply.slip {
            None => json!({ "to": to, field: content }),
            Some(Slip::NoParts) => json!({ "to": to, "parts": [] }),
            Some(Slip::NoInvocation) => json!({ "conversation_id": self.groups[&asked.group].id }),
            Some(Slip::OtherGroup(other)) => {
                json!({ "to": to, "conversation_id": self.groups[&other].id })
            }
        };
        if let Some(target) = reply.reply_to {
            with["reply_to"] = self.message(target)?.id().into();
        }
        let action = match reply.way {
            Way::Json => "send",
            Way::Stream | Way::AbortedStream => "stream",
            Way::OpenStream => "open-stream",
        };
        Some(json!({ "as": reply.agent, "do": action, "with": with }))
    }

    /// Two agents that one send invoked use the same key. That of a stream which timed out is not used for other words.
    fn key_of(&self, (label, agent): Invocation) -> Option<String> {
        let first = self.message(self.message(label)?.batch)?;
        let has_timed_out = self.timed_out.contains(&(first.label, agent));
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
        let group = self.message(reply.asked.0)?.group;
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
        self.act_under(rule, Some(group), step);
        if batch.len() > 1 {
            let is_json = reply.way == Way::Json;
            let outcome = if is_json {
                "split-reply"
            } else {
                "split-stream"
            };
            self.trail.push((outcome, Some(group)));
        }
        if reply.shape.mentions.iter().any(|actor| is_agent(actor)) {
            self.trail.push(("agent-mentions-agent", Some(group)));
        }
        self.set_invoked(reply.asked, Invoked::Spent);
        self.messages
            .extend(batch.into_iter().map(|message| Message {
                request: Some((reply.clone(), words.clone())),
                ..message
            }));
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

    pub fn retry(&mut self, label: Label, retry: Retry) -> Option<()> {
        let message = self.message(label)?;
        let (first, text) = message.request.as_ref()?;
        let asked = self.message(first.asked.0)?;
        require(
            self.now - message.sent_at < TEN_MINUTES
                && !self.have_parted(asked.sender, first.agent),
        )?;
        // The request may be validated before its key is looked at.
        let target = first.reply_to.and_then(|target| self.message(target));
        require(target.is_none_or(|target| !target.is_unsent))?;
        require(
            first
                .shape
                .mentions
                .iter()
                .all(|actor| message.is_witnessed_by(actor)),
        )?;
        let mut again = first.clone();
        if again.way == Way::OpenStream {
            again.way = Way::Stream;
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
                require(other.group == asked.group || first.shape.mentions.is_empty())?;
                let is_usable = other.invocations.get(first.agent) == Some(&Invoked::Pending)
                    && other.is_witnessed_by(first.agent);
                require(is_usable && first.way == Way::Json && first.reply_to.is_none())?;
                again.asked.0 = other.label;
                ("invocation.key-conflict", text.as_str(), conflict)
            }
        };
        // Once the agent has been removed, the key or the removal may be looked at first.
        if !message.is_witnessed_by(first.agent) {
            expect = json!({ "status": [expect["status"], 403, 404] });
        }
        let mut step = self.reply_step(&again, text)?;
        step["with"]["key"] = self.key_of(first.asked)?.into();
        step["expect"] = expect;
        let (group, is_split) = (Some(message.group), first.shape.parts > 1);
        self.act_under(rule, group, step);
        self.trail
            .extend(is_split.then_some(("split-retry", group)));
        Some(())
    }

    pub fn show_typing(&mut self, agent: Agent, (label, owner): Invocation) -> Option<()> {
        let asked = self.message(label)?;
        let state = *asked.invocations.get(owner)?;
        let is_refused = agent != owner || !asked.is_witnessed_by(owner) || state == Invoked::Spent;
        require(is_refused || state == Invoked::Pending)?;
        let (rule, status) = if is_refused {
            ("group.typing-needs-invocation", json!("4xx"))
        } else {
            ("group.typing", json!(204))
        };
        let step = json!({
            "as": agent,
            "request": format!("POST /v1/conversations/{}/typing", inside_text(&self.groups[&asked.group].id)),
            "json": { "started": true, "invocation_id": format!("${}.data.invocation_id", asked.event_for(owner)) },
            "expect": { "status": status },
        });
        self.act_under(rule, Some(asked.group), step);
        Some(())
    }
}
