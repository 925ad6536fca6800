//! What people say in a group, and whom it invokes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::act::{Detail, Label, Say};
use super::actors::{AGENTS, Agent, ids_of, is_agent};
use super::state::{InvocationState, Message, World, canary_name, require};

/// The text of a message that the app may refuse or post. The check of a transcript passes over it.
pub const STRAY: &str = "stray";

impl World {
    pub fn plant_canary(&mut self, reader: Option<Agent>) -> Option<()> {
        require(self.canaries.insert(reader))?;
        let others: Vec<_> = AGENTS
            .into_iter()
            .filter(|agent| Some(*agent) != reader)
            .collect();
        let rule = if reader.is_some() {
            "boundary.other-agents"
        } else {
            "boundary.ambient"
        };
        self.steps
            .push(json!({ "canary": canary_name(reader), "hidden_from": others, "covers": rule }));
        Some(())
    }

    pub fn say(&mut self, label: Label, say: &Say) -> Option<()> {
        let group = self.groups.get(&say.group)?;
        require(self.is_within_rate(say.person, say.group, say.shape.parts))?;
        let called = self.called_by(say)?;
        let (invoked, outsiders): (Vec<Agent>, Vec<Agent>) = called
            .iter()
            .partition(|agent| group.has(agent) && group.has(say.person));
        let mentions_members = say.shape.mentions.iter().all(|actor| group.has(actor));

        if !outsiders.is_empty() || !group.has(say.person) || !mentions_members {
            require(invoked.is_empty())?;
            let outcome = if !group.has(say.person) {
                "outsider-says"
            } else if !mentions_members {
                "mention-outsider"
            } else {
                "call-outsider"
            };
            let mut step = self.say_step(say, &self.text_for(&[], STRAY))?;
            step["refused"] = "either".into();
            self.write_act(outcome, Some(say.group), step);
            return Some(());
        }

        let name = self.new_name("said");
        let words = self.text_for(&invoked, &name);
        let mut step = self.say_step(say, &words)?;
        step["save"] = name.clone().into();
        self.write_act(self.outcome_of_say(say, &invoked), Some(say.group), step);

        let texts = say.shape.texts(&words);
        let mut batch = self.new_batch(label, &name, say.group, say.person, texts);
        if batch.len() > 1 {
            self.look_up_ids(&mut batch, !invoked.is_empty());
        }
        for &agent in &invoked {
            let rule = if say.shape.mentions.contains(&agent) {
                "invocation.by-mention"
            } else if say.picks.is_empty() {
                "invocation.by-reply"
            } else if invoked.len() == 1 {
                "invocation.delivered"
            } else {
                "invocation.per-agent"
            };
            self.await_invocation(&mut batch, agent, rule);
        }
        self.messages.extend(batch);
        Some(())
    }

    /// The agents that a send picks, replies to or mentions. `None` if the docs do not say what comes of it.
    fn called_by(&self, say: &Say) -> Option<BTreeSet<Agent>> {
        let mut called = [say.picks.as_slice(), &say.shape.mentions].concat();
        if let Some(target) = say.reply_to {
            let target = self.message(target)?;
            require(target.group == say.group && target.is_witnessed_by(say.person))?;
            // Only an "active" message is sure to invoke: one that is not unsent, and whose agent has not been away.
            require(!target.is_unsent)?;
            require(
                target.is_witnessed_by(target.sender)
                    || !self.groups[&say.group].has(target.sender),
            )?;
            called.push(target.sender);
        }
        called.retain(|actor| is_agent(actor));
        let is_unwanted = |agent: &Agent| self.has_uninstalled_or_blocked(say.person, agent);
        require(!called.iter().any(is_unwanted))?;
        Some(called.into_iter().collect())
    }

    fn outcome_of_say(&self, say: &Say, invoked: &[Agent]) -> &'static str {
        if let Some(outcome) = self.outcome_of_mentions(say) {
            return outcome;
        }
        match invoked {
            [] if say.shape.mentions.is_empty() => "talk",
            [] => "mention-person",
            _ if say.picks.is_empty() => "invoke-by-reply",
            [_] => "invoke",
            _ => "invoke-both",
        }
    }

    /// `None` if it mentions no agent.
    fn outcome_of_mentions(&self, say: &Say) -> Option<&'static str> {
        let mentions = &say.shape.mentions;
        let agent = mentions.iter().find(|actor| is_agent(actor))?;
        let target = say.reply_to.and_then(|target| self.message(target));
        Some(if target.is_some_and(|target| target.sender == *agent) {
            "mention-and-reply"
        } else if say.picks.contains(agent) {
            "mention-and-pick"
        } else if mentions.iter().filter(|other| *other == agent).count() > 1 {
            "mention-twice"
        } else {
            "mention"
        })
    }

    fn say_step(&self, say: &Say, words: &str) -> Option<Value> {
        let (field, content) = say.shape.as_json(words);
        let mut with = json!({ "conversation_id": self.groups[&say.group].id, field: content });
        if !say.picks.is_empty() {
            with["invoke"] = ids_of(&say.picks).into();
        }
        if let Some(target) = say.reply_to {
            with["reply_to"] = self.message(target)?.id().into();
        }
        Some(json!({ "as": say.person, "do": "message.send", "with": with }))
    }

    /// The app gives only the id of a batch's first message. The others are in the sender's view, newest first.
    fn look_up_ids(&mut self, batch: &mut [Message], invokes: bool) {
        let first = &batch[0];
        let seen = format!("{}_batch", first.name);
        let texts: Vec<_> = batch.iter().rev().map(|message| &message.text).collect();
        let mut stored: Vec<_> = texts
            .iter()
            .map(|text| json!({ "fallback_text": text }))
            .collect();
        stored[batch.len() - 1]["id"] = first.id().into();
        let step = json!({
            "as": first.sender,
            "do": "transcript",
            "with": { "in": { "id": self.groups[&first.group].id } },
            "where": { "fallback_text": { "$any_of": texts } },
            "matches": stored,
            "save": seen,
            "covers": "group.transcript",
        });
        let outcome = if invokes {
            "split-invoke"
        } else {
            "split-talk"
        };
        self.write_act(outcome, Some(first.group), step);
        for (index, message) in batch[1..].iter_mut().rev().enumerate() {
            message.id = format!("${seen}.{index}.id");
        }
    }

    /// Each message of a batch comes as an event of its own, and all have one invocation.
    fn await_invocation(&mut self, batch: &mut [Message], agent: Agent, rule: &'static str) {
        let shared = format!("${}.data.invocation_id", batch[0].event_for(agent));
        for (index, message) in batch.iter_mut().enumerate() {
            message.invocations.insert(agent, InvocationState::Pending);
            let (invocation_id, rule) = match index {
                0 => (json!({ "$type": "string" }), rule),
                _ => (json!(shared), "invocation.shared-by-batch"),
            };
            self.steps.push(json!({
                "as": agent,
                "event": "message.received",
                "where": { "data": { "message": { "id": message.id() } } },
                "matches": { "data": { "invocation_id": invocation_id } },
                "save": message.event_for(agent),
                "covers": rule,
            }));
            self.check_detail(
                Detail::Message,
                format!("${}.data.message", message.event_for(agent)),
                self.as_stored(message),
            );
        }
    }
}
