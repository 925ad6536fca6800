//! How messages are edited and unsent.

use serde_json::json;

use super::act::{AGENTS, Actor, Agent, Label, is_agent};
use super::state::{Message, World, require, status};

const MOST_EDITS: usize = 5;
/// After this many moves of the clock, the 15 minutes for edits are over.
const EDIT_WINDOW: u32 = 3;

impl World {
    pub fn edit(&mut self, actor: Actor, label: Label) -> Option<()> {
        let message = self.message(label)?;
        let refusal = if self.now - message.sent_at >= EDIT_WINDOW {
            Some("edit.window")
        } else {
            (message.edits == MOST_EDITS).then_some("edit.limit")
        };
        let refusal = self.refusal_of_change(actor, message, "edit.sender-only", refusal)?;
        let (id, path, group) = (message.id(), message.path(), Some(message.group));
        let readers: Vec<_> = AGENTS
            .into_iter()
            .filter(|agent| message.concerns(agent))
            .collect();
        let words = self.name("edited");
        let text = self.text_for(&readers, &words);
        self.features.insert("edits");
        let mut step = json!({ "as": actor, "request": format!("PATCH {path}"), "json": { "parts": [{ "type": "text", "text": text }] } });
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
        let (id, path) = (message.id(), message.path());
        let (group, batch) = (message.group, message.batch);
        self.features.insert("unsends");
        let mut step = json!({ "as": actor, "request": format!("DELETE {path}"), "expect": { "status": 200 } });
        if let Some((rule, expect)) = refusal {
            step["expect"] = expect;
            self.act_under(rule, Some(group), step);
            return Some(());
        }
        self.act_under("unsend.allowed", Some(group), step);
        self.doubt_invocations(|message, _| message.batch == batch);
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
}

/// The agents that are told of a change to a message.
fn listeners(message: &Message) -> Vec<Agent> {
    let invoked = message.invocations.keys().copied();
    invoked
        .filter(|agent| message.is_witnessed_by(agent))
        .collect()
}
