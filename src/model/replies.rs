//! What agents do with invocations.

use serde_json::{Value, json};

use super::act::{Agent, Invocation, Label, Reply, Retry, Slip, Way};
use super::state::{Invoked, Message, TEN_MINUTES, World, id_of, require, status};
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
                step["expect"] = json!({ "status": { "$not": 202 } });
                self.act_under("invocation.failed-stream", Some(group), step);
                self.set_invoked(reply.asked, Invoked::Claimed);
            }
            Way::OpenStream => {
                step["with"]["key"] = self.key_of(reply.asked)?.into();
                step["save"] = format!("{name}_stream").into();
                self.act("open-stream", Some(group), step);
                self.set_invoked(reply.asked, Invoked::Streaming);
                self.open_streams.insert(label, (name, text, reply.clone()));
            }
        }
        Some(())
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
        if let Some(target) = reply.reply_to.filter(|target| *target != asked.label) {
            let target = self.message(target)?;
            let is_foreign = !target.concerns(reply.agent) && target.request.is_none();
            require(target.group == group && is_foreign && !target.is_unsent)?;
            faults.push(("invocation.scope", &[403], Some(OUT_OF_SCOPE)));
        } else if reply.reply_to.is_some() {
            require(!asked.is_unsent && group == asked.group)?;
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
        let mut with = match reply.slip {
            None => json!({ "to": to, "text": text }),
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

    /// Two agents that one message invoked use the same key.
    fn key_of(&self, asked: Invocation) -> Option<String> {
        Some(format!("{}-${{world}}", self.message(asked.0)?.name))
    }

    fn set_invoked(&mut self, (message, agent): Invocation, state: Invoked) {
        self.message_mut(message).invocations.insert(agent, state);
    }

    /// Writes the step that stores a reply.
    fn commit(
        &mut self,
        label: Label,
        name: String,
        reply: &Reply,
        text: String,
        rule: &'static str,
        mut step: Value,
    ) -> Option<()> {
        let group = self.message(reply.asked.0)?.group;
        step["matches"] = json!({ "message": { "conversation_id": self.groups[&group].id, "sender": { "id": id_of(reply.agent) }, "fallback_text": text } });
        step["save"] = name.clone().into();
        self.act_under(rule, Some(group), step);
        self.set_invoked(reply.asked, Invoked::Spent);
        let message = self.new_message(label, name, group, reply.agent, text.clone());
        self.messages.push(Message {
            request: Some((reply.clone(), text)),
            ..message
        });
        Some(())
    }

    pub fn finish_stream(&mut self, opened: Label) -> Option<()> {
        let (name, text, reply) = self.open_streams.remove(&opened)?;
        let (asked, held) = (self.message(reply.asked.0)?, format!("${name}_stream"));
        let mut step =
            json!({ "as": reply.agent, "do": "finish-stream", "with": { "held": held } });
        let group = Some(asked.group);
        if !asked.is_witnessed_by(reply.agent) {
            step["expect"] = json!({ "status": ["4xx", 0] });
            self.act_under("invocation.checked-at-commit", group, step);
        } else if asked.invocations[reply.agent] == Invoked::Unsure {
            self.act("drop-stream", group, json!({ "drop": held }));
        } else {
            return self.commit(
                opened,
                name,
                &reply,
                text,
                "invocation.streamed-reply",
                step,
            );
        }
        Some(())
    }

    pub fn retry(&mut self, label: Label, retry: Retry) -> Option<()> {
        let message = self.message(label)?;
        let (first, text) = message.request.as_ref()?;
        let asked = self.message(first.asked.0)?;
        require(
            self.now - message.sent_at < TEN_MINUTES
                && !self.have_parted(asked.sender, first.agent),
        )?;
        require(first.reply_to.is_none() || !asked.is_unsent)?;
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
                json!({ "status": 202, "body": { "message_id": message.id() } }),
            ),
            Retry::OtherText => ("invocation.key-conflict", "other words", conflict),
            Retry::OtherInvocation(other) => {
                let other = self.message(other)?;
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
        self.act_under(rule, Some(message.group), step);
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
