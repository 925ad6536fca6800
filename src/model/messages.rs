//! What people say in a group, and how messages are edited, unsent and reacted to.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::act::{AGENTS, Actor, Agent, Detail, Label, Person, is_agent};
use super::state::{Invoked, Message, World, canary_name, id_of, ids_of, require, status};

/// A person may send 15 in 10 seconds.
const MOST_MESSAGES_OF_A_PERSON: usize = 12;
const MOST_EDITS: usize = 5;
/// After this many moves of the clock, the 15 minutes for edits are over.
const EDIT_WINDOW: u32 = 3;
/// Begins a message that the app may refuse or post.
pub const STRAY: &str = "stray";

impl World {
    pub fn hide(&mut self, reader: Option<Agent>) -> Option<()> {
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

    pub fn say(
        &mut self,
        label: Label,
        in_group: Label,
        person: Person,
        picks: &[Agent],
        reply_to: Option<Label>,
    ) -> Option<()> {
        let group = self.groups.get(&in_group)?;
        let is_theirs = |message: &&Message| message.group == in_group && message.sender == person;
        require(self.messages.iter().filter(is_theirs).count() < MOST_MESSAGES_OF_A_PERSON)?;
        let mut with = json!({ "conversation_id": group.id, "text": "" });
        if !picks.is_empty() {
            with["invoke"] = ids_of(picks).into();
        }
        let mut called: BTreeSet<Agent> = picks.iter().copied().collect();
        if let Some(target) = reply_to {
            let target = self.message(target)?;
            require(
                target.group == in_group && target.is_witnessed_by(person) && !target.is_unsent,
            )?;
            // The docs do not say whom a reply invokes once its agent has been away.
            require(target.is_witnessed_by(target.sender) || !group.has(target.sender))?;
            with["reply_to"] = target.id().into();
            called.extend(is_agent(target.sender).then_some(target.sender));
        }
        require(!called.iter().any(|agent| self.have_parted(person, agent)))?;
        let (invoked, outsiders): (Vec<Agent>, Vec<Agent>) = called
            .iter()
            .partition(|agent| group.has(agent) && group.has(person));

        if !outsiders.is_empty() || !group.has(person) {
            require(invoked.is_empty())?;
            let outcome = if group.has(person) {
                "call-outsider"
            } else {
                "outsider-says"
            };
            with["text"] = self.text_for(&[], STRAY).into();
            self.act(
                outcome,
                Some(in_group),
                json!({ "as": person, "do": "message.send", "with": with, "refused": "either" }),
            );
            return Some(());
        }

        let (outcome, rule) = match (picks.len(), invoked.len()) {
            (_, 0) => ("talk", ""),
            (0, _) => ("invoke-by-reply", "invocation.by-reply"),
            (_, 1) => ("invoke", "invocation.delivered"),
            _ => ("invoke-both", "invocation.per-agent"),
        };
        let name = self.name("said");
        let text = self.text_for(&invoked, &name);
        with["text"] = text.clone().into();
        self.act(
            outcome,
            Some(in_group),
            json!({ "as": person, "do": "message.send", "with": with, "save": name }),
        );
        let mut message = self.new_message(label, name, in_group, person, text);
        for agent in invoked {
            message.invocations.insert(agent, Invoked::Pending);
            let stored = json!({ "conversation_id": self.groups[&in_group].id, "sender": { "id": id_of(person) }, "fallback_text": message.text });
            self.steps.push(json!({
                "as": agent,
                "event": "message.received",
                "where": { "data": { "message": { "id": message.id() } } },
                "matches": { "data": { "invocation_id": { "$type": "string" } } },
                "save": message.event_for(agent),
                "covers": rule,
            }));
            self.check_detail(
                Detail::Message,
                format!("${}.data.message", message.event_for(agent)),
                stored,
            );
        }
        self.messages.push(message);
        Some(())
    }

    pub fn new_message(
        &self,
        label: Label,
        name: String,
        group: Label,
        sender: Actor,
        text: String,
    ) -> Message {
        Message {
            label,
            name,
            group,
            sender,
            text,
            sent_at: self.now,
            witnesses: self.groups[&group].members.clone(),
            invocations: BTreeMap::new(),
            request: None,
            edits: 0,
            is_unsent: false,
            reactors: BTreeSet::new(),
            was_reacted_to: false,
        }
    }

    /// Gives up on the unspent invocations that `is_affected` picks.
    pub fn doubt_invocations(&mut self, is_affected: impl Fn(&Message, Agent) -> bool) {
        for message in &mut self.messages {
            for agent in AGENTS {
                if is_affected(message, agent)
                    && let Some(state) = message.invocations.get_mut(agent)
                    && *state != Invoked::Spent
                {
                    *state = Invoked::Unsure;
                }
            }
        }
    }

    pub fn edit(&mut self, actor: Actor, label: Label) -> Option<()> {
        let message = self.message(label)?;
        let refusal = if self.now - message.sent_at >= EDIT_WINDOW {
            Some("edit.window")
        } else {
            (message.edits == MOST_EDITS).then_some("edit.limit")
        };
        let refusal = self.refusal_of_change(actor, message, "edit.sender-only", refusal)?;
        let (id, group) = (message.id(), Some(message.group));
        let readers: Vec<_> = AGENTS
            .into_iter()
            .filter(|agent| message.concerns(agent))
            .collect();
        let words = self.name("edited");
        let text = self.text_for(&readers, &words);
        self.features.insert("edits");
        let mut step = json!({ "as": actor, "request": format!("PATCH {}", path_of(&id)), "json": { "parts": [{ "type": "text", "text": text }] } });
        if let Some((rule, expect)) = refusal {
            step["expect"] = expect;
            self.act_under(rule, group, step);
            return Some(());
        }
        step["expect"] =
            json!({ "status": 200, "body": { "message": { "id": id, "fallback_text": text } } });
        self.act_under("edit.allowed", group, step);
        let message = self.message_mut(label);
        (message.text, message.edits) = (text, message.edits + 1);
        let told = json!({ "revision_count": message.edits, "message": { "fallback_text": message.text } });
        for agent in listeners(message) {
            self.steps.push(json!({ "as": agent, "event": "message.edited", "where": { "data": { "message": { "id": id } } }, "matches": { "data": told }, "covers": "edit.group-event" }));
        }
        Some(())
    }

    pub fn unsend(&mut self, actor: Actor, label: Label) -> Option<()> {
        let message = self.message(label)?;
        let refusal = (self.now > message.sent_at).then_some("unsend.window");
        let refusal = self.refusal_of_change(actor, message, "unsend.sender-only", refusal)?;
        let (id, group) = (message.id(), message.group);
        self.features.insert("unsends");
        let mut step = json!({ "as": actor, "request": format!("DELETE {}", path_of(&id)), "expect": { "status": 200 } });
        if let Some((rule, expect)) = refusal {
            step["expect"] = expect;
            self.act_under(rule, Some(group), step);
            return Some(());
        }
        self.act_under("unsend.allowed", Some(group), step);
        self.doubt_invocations(|message, _| message.label == label);
        let told = json!({ "conversation_id": self.groups[&group].id });
        let message = self.message_mut(label);
        message.is_unsent = true;
        for agent in listeners(message) {
            self.steps.push(json!({ "as": agent, "event": "message.unsent", "where": { "data": { "message_id": id } }, "matches": { "data": told }, "covers": "unsend.group-event" }));
        }
        Some(())
    }

    /// Why an edit or an unsend is refused, if it is. `conflict` is a rule that gives 409. The outer `None` is an open point.
    fn refusal_of_change(
        &self,
        actor: Actor,
        message: &Message,
        sender_only: &'static str,
        conflict: Option<&'static str>,
    ) -> Option<Option<(&'static str, serde_json::Value)>> {
        let any_refusal = json!({ "status": "4xx" });
        require(
            !message.is_unsent
                && !message
                    .invocations
                    .keys()
                    .any(|agent| self.have_parted(actor, agent)),
        )?;
        if !self.groups[&message.group].has(actor) {
            require(is_agent(actor))?;
            return Some(Some(("boundary.members-only", any_refusal)));
        }
        require(message.is_witnessed_by(actor))?;
        Some(match (actor == message.sender, conflict) {
            (true, conflict) => conflict.map(|rule| (rule, status(&[409]))),
            (false, None) => Some((sender_only, status(&[404]))),
            (false, Some(_)) => Some((sender_only, status(&[404, 409]))),
        })
    }

    pub fn react(&mut self, actor: Actor, label: Label, adds: bool) -> Option<()> {
        let message = self.message(label)?;
        require(!message.is_unsent && message.edits == 0 && message.sender != actor)?;
        require(
            !self.have_parted(actor, message.sender) && !self.have_parted(message.sender, actor),
        )?;
        let (id, group, author) = (message.id(), Some(message.group), message.sender);
        let operation = if adds { "add" } else { "remove" };
        let changes = message.reactors.contains(actor) != adds;
        if is_agent(actor) {
            let request = format!("POST {}/reactions", path_of(&id));
            let mut step = json!({ "as": actor, "request": request, "json": { "operation": operation, "type": "emoji", "emoji": "🔥" }, "expect": { "status": 200 } });
            let is_hidden = !message.concerns(actor) || !self.groups[&message.group].has(actor);
            require(is_hidden || message.is_witnessed_by(actor))?;
            self.features.insert("reactions");
            if is_hidden {
                step["expect"] = status(&[403, 404]);
                self.act_under("reaction.visible-only", group, step);
                return Some(());
            }
            self.act_under("reaction.accepted", group, step);
        } else {
            require(message.is_witnessed_by(actor))?;
            let is_heard = changes && is_agent(author) && message.is_witnessed_by(author);
            self.features.insert("person-reactions");
            let with =
                json!({ "message_id": id, "operation": operation, "type": "emoji", "emoji": "🔥" });
            self.act(
                if changes { "react" } else { "react-again" },
                group,
                json!({ "as": actor, "do": "message.react", "with": with }),
            );
            if is_heard {
                self.steps.push(json!({
                    "as": author,
                    "event": if adds { "reaction.added" } else { "reaction.removed" },
                    "where": { "data": { "reaction": { "message_id": id } } },
                    "matches": { "data": { "reaction": { "actor": { "id": id_of(actor) } } } },
                    "covers": "reaction.event",
                }));
            }
        }
        let message = self.message_mut(label);
        message.was_reacted_to = true;
        if adds {
            message.reactors.insert(actor);
        } else {
            message.reactors.remove(actor);
        }
        Some(())
    }
}

/// The agents that are told of a change to a message.
fn listeners(message: &Message) -> Vec<Agent> {
    let invoked = message.invocations.keys().copied();
    invoked
        .filter(|agent| message.is_witnessed_by(agent))
        .collect()
}

fn path_of(message_id: &str) -> String {
    format!("/v1/messages/{}", super::yaml::inside_text(message_id))
}
