//! How messages are edited and unsent.

use serde_json::{Value, json};

use super::act::Label;
use super::actors::{AGENTS, Actor, Agent, is_agent};
use super::patterns::any_status;
use super::state::{Message, World, require};

const MOST_EDITS: usize = 5;
/// After this many moves of the clock, the 15 minutes for edits are over.
const MOVES_IN_EDIT_WINDOW: u32 = 3;

/// What the docs promise for an edit or an unsend.
enum Permission {
    Allowed,
    Refused { rule: &'static str, expect: Value },
}

impl World {
    pub fn edit(&mut self, actor: Actor, label: Label) -> Option<()> {
        let message = self.message(label)?;
        let conflict = if self.now - message.sent_at >= MOVES_IN_EDIT_WINDOW {
            Some("edit.window")
        } else if message.edits == MOST_EDITS {
            Some("edit.limit")
        } else {
            None
        };
        let permission = self.permission_to_change(actor, message, "edit.sender-only", conflict)?;
        let (id, path, group) = (message.id(), message.path(), Some(message.group));
        let readers: Vec<_> = AGENTS
            .into_iter()
            .filter(|agent| message.concerns(agent))
            .collect();
        let words = self.new_name("edited");
        let text = self.text_for(&readers, &words);
        self.features.insert("edits");
        let mut step = json!({
            "as": actor,
            "request": format!("PATCH {path}"),
            "json": { "parts": [{ "type": "text", "text": text }] },
        });
        if let Permission::Refused { rule, expect } = permission {
            step["expect"] = expect;
            self.write_act_covering(rule, group, step);
            return Some(());
        }
        step["expect"] =
            json!({ "status": 200, "body": { "message": { "id": id, "fallback_text": text } } });
        self.write_act_covering("edit.allowed", group, step);
        let message = self.message_mut(label);
        message.text = text;
        message.edits += 1;
        let expected = json!({
            "revision_count": message.edits,
            "message": { "fallback_text": message.text },
        });
        for agent in listeners(message) {
            self.steps.push(json!({
                "as": agent,
                "event": "message.edited",
                "where": { "data": { "message": { "id": id } } },
                "matches": { "data": expected },
                "covers": "edit.group-event",
            }));
        }
        Some(())
    }

    pub fn unsend(&mut self, actor: Actor, label: Label) -> Option<()> {
        let message = self.message(label)?;
        let conflict = (self.now > message.sent_at).then_some("unsend.window");
        let permission =
            self.permission_to_change(actor, message, "unsend.sender-only", conflict)?;
        let (id, path) = (message.id(), message.path());
        let (group, batch) = (message.group, message.batch);
        self.features.insert("unsends");
        let mut step = json!({
            "as": actor,
            "request": format!("DELETE {path}"),
            "expect": { "status": 200 },
        });
        if let Permission::Refused { rule, expect } = permission {
            step["expect"] = expect;
            self.write_act_covering(rule, Some(group), step);
            return Some(());
        }
        self.write_act_covering("unsend.allowed", Some(group), step);
        self.mark_invocations_unsure(|message, _| message.batch == batch);
        let expected = json!({ "conversation_id": self.groups[&group].id });
        let message = self.message_mut(label);
        message.is_unsent = true;
        for agent in listeners(message) {
            self.steps.push(json!({
                "as": agent,
                "event": "message.unsent",
                "where": { "data": { "message_id": id } },
                "matches": { "data": expected },
                "covers": "unsend.group-event",
            }));
        }
        Some(())
    }

    /// `sender_only` is the rule against changing another's message.
    /// `conflict` is a rule that gives 409 now, if one does.
    fn permission_to_change(
        &self,
        actor: Actor,
        message: &Message,
        sender_only: &'static str,
        conflict: Option<&'static str>,
    ) -> Option<Permission> {
        require(!message.is_unsent)?;
        for agent in message.invocations.keys() {
            require(!self.has_uninstalled_or_blocked(actor, agent))?;
        }
        if !self.groups[&message.group].has(actor) {
            require(is_agent(actor))?;
            return Some(Permission::Refused {
                rule: "boundary.members-only",
                expect: json!({ "status": "4xx" }),
            });
        }
        require(message.is_witnessed_by(actor))?;
        let (rule, expect) = match (actor == message.sender, conflict) {
            (true, None) => return Some(Permission::Allowed),
            (true, Some(rule)) => (rule, any_status(&[409])),
            (false, None) => (sender_only, any_status(&[404])),
            (false, Some(_)) => (sender_only, any_status(&[404, 409])),
        };
        Some(Permission::Refused { rule, expect })
    }
}

/// The agents that are told of a change to a message.
fn listeners(message: &Message) -> Vec<Agent> {
    let invoked = message.invocations.keys().copied();
    invoked
        .filter(|agent| message.is_witnessed_by(agent))
        .collect()
}
