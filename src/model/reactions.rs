//! Reactions of people and agents.

use serde_json::{Value, json};

use super::act::Reaction;
use super::actors::{Agent, id_of, is_agent};
use super::patterns::any_status;
use super::state::{Message, World, require};

impl World {
    pub fn react(&mut self, reaction: Reaction) -> Option<()> {
        let Reaction {
            actor, adds, emoji, ..
        } = reaction;
        let message = self.message(reaction.message)?;
        require(!message.is_unsent && message.edits == 0 && message.sender != actor)?;
        require(
            !self.has_uninstalled_or_blocked(actor, message.sender)
                && !self.has_uninstalled_or_blocked(message.sender, actor),
        )?;
        let held = message.reactions.get(actor);
        let replaces = held.is_some_and(|held| *held != emoji);
        // The docs do not say whether taking away another emoji empties the slot.
        require(adds || !replaces)?;
        let changes = replaces || held.is_some() != adds;
        let group = Some(message.group);

        if is_agent(actor) {
            let request = format!("POST {}/reactions", message.path());
            let mut step = json!({
                "as": actor,
                "request": request,
                "json": with_reaction(json!({}), reaction),
                "expect": { "status": 200 },
            });
            let refusal = self.refusal_of_reaction(actor, message);
            require(refusal.is_some() || message.is_witnessed_by(actor))?;
            self.features.insert("reactions");
            if let Some(statuses) = refusal {
                step["expect"] = any_status(statuses);
                self.write_act_covering("reaction.visible-only", group, step);
                return Some(());
            }
            self.write_act_covering("reaction.accepted", group, step);
        } else {
            require(message.is_witnessed_by(actor))?;
            let author = message.sender;
            let is_heard = changes && is_agent(author) && message.is_witnessed_by(author);
            let event = is_heard.then(|| self.reaction_event(reaction, message));
            let with = with_reaction(json!({ "message_id": message.id() }), reaction);
            let step = json!({ "as": actor, "do": "message.react", "with": with });
            self.features.insert("person-reactions");
            self.write_act(if changes { "react" } else { "react-again" }, group, step);
            if let Some(event) = event {
                self.steps.push(event);
            }
        }

        if replaces {
            self.outcomes.push(("replace-reaction", group));
        }
        let message = self.message_mut(reaction.message);
        message.was_reacted_to = true;
        message.had_a_reaction_replaced |= replaces;
        if adds {
            message.reactions.insert(actor, emoji);
        } else {
            message.reactions.remove(actor);
        }
        Some(())
    }

    /// The statuses with which an agent's reaction is refused, if it is.
    fn refusal_of_reaction(&self, actor: Agent, message: &Message) -> Option<&'static [u16]> {
        let is_member = self.groups[&message.group].has(actor);
        let is_exact = self.revision.tells_refused_reactions_apart();
        match (is_member, message.concerns(actor)) {
            (true, true) => None,
            (true, false) if is_exact && message.is_witnessed_by(actor) => Some(&[404]),
            (false, true) if is_exact => Some(&[403]),
            _ => Some(&[403, 404]),
        }
    }

    /// The step in which a message's author hears of a reaction.
    fn reaction_event(&self, reaction: Reaction, message: &Message) -> Value {
        let actor = json!({ "id": id_of(reaction.actor) });
        let mut about = json!({ "message_id": message.id() });
        let mut expected = json!({ "actor": actor });
        if self.revision.has_reaction_slots() {
            expected["emoji"] = reaction.emoji.into();
        }
        // A replacement may have left a `reaction.removed` unread.
        if message.had_a_reaction_replaced {
            about["actor"] = actor;
            about["emoji"] = reaction.emoji.into();
        }
        json!({
            "as": message.sender,
            "event": if reaction.adds { "reaction.added" } else { "reaction.removed" },
            "where": { "data": { "reaction": about } },
            "matches": { "data": { "reaction": expected } },
            "covers": "reaction.event",
        })
    }
}

/// Adds the fields of a reaction, which are the same in an agent's request and in a person's action.
fn with_reaction(mut fields: Value, reaction: Reaction) -> Value {
    fields["operation"] = json!(if reaction.adds { "add" } else { "remove" });
    fields["type"] = json!("emoji");
    fields["emoji"] = json!(reaction.emoji);
    fields
}
