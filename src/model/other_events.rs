//! Checking that an agent got no events but those that the walk has awaited.
//!
//! Each filter leaves out the events that the docs neither promise nor rule out.

use serde_json::{Value, json};

use super::act::EventKind;
use super::actors::{Agent, id_of};
use super::patterns::{any_of, none_of};
use super::state::{Answer, Message, World};

impl World {
    /// No steps, if the walk has done nothing that could cause such an event.
    pub fn no_other_events(&self, agent: Agent, events: EventKind) -> Vec<Value> {
        match events {
            EventKind::Messages => self.no_other_messages(agent),
            EventKind::EditsAndUnsends => self.no_other_edits_or_unsends(agent),
            EventKind::Reactions => self.no_other_reactions(agent),
            EventKind::Updates => self.no_other_updates(agent),
            EventKind::Membership => self.no_other_membership_events(agent),
            EventKind::OfOtherGroups => self.no_events_while_away(agent),
            EventKind::Invites => self.no_other_invite_events(agent),
        }
    }

    fn no_other_messages(&self, agent: Agent) -> Vec<Value> {
        let Some(any_group) = any_of(self.groups.values().map(|group| group.id.clone())) else {
            return Vec::new();
        };
        let filter = json!({ "data": { "message": { "conversation_id": any_group } } });
        let rule = "group.invocations-only";
        vec![no_event(agent, "message.received", Some(filter), rule)]
    }

    fn no_other_edits_or_unsends(&self, agent: Agent) -> Vec<Value> {
        let filter = self.about_none_of(agent, |message| {
            let has_changed = message.edits > 0 || message.is_unsent;
            has_changed && (message.sender == agent || self.is_from_an_earlier_stay(agent, message))
        });
        let mut steps = Vec::new();
        for (feature, event, rule) in [
            ("edits", "message.edited", "edit.group-scope"),
            ("unsends", "message.unsent", "unsend.group-scope"),
        ] {
            if self.features.contains(feature) {
                steps.push(no_event(agent, event, filter.clone(), rule));
            }
        }
        steps
    }

    fn no_other_reactions(&self, agent: Agent) -> Vec<Value> {
        if !self.messages.iter().any(|message| message.was_reacted_to) {
            return Vec::new();
        }
        let filter = self.about_none_of(agent, |message| {
            message.was_reacted_to
                && (message.sender != agent
                    || message.had_a_reaction_replaced
                    || self.is_from_an_earlier_stay(agent, message))
        });
        let rule = "reaction.group-scope";
        vec![no_event(agent, "reaction.*", filter, rule)]
    }

    fn no_other_updates(&self, agent: Agent) -> Vec<Value> {
        if self.groups.is_empty() {
            return Vec::new();
        }
        let filter = json!({ "data": { "system_mutation": { "mutation": "metadata.updated" } } });
        let rule = "lifecycle.updated";
        vec![no_event(agent, "conversation.updated", Some(filter), rule)]
    }

    fn no_other_membership_events(&self, agent: Agent) -> Vec<Value> {
        if self.groups.is_empty() {
            return Vec::new();
        }
        let removed = json!({ "data": { "affected_participant": { "id": id_of(agent) } } });
        let mut added = removed.clone();
        let unsure = self
            .groups
            .values()
            .filter(|group| group.maybe_told_of_joining.contains(agent));
        if let Some(others) = none_of(unsure.map(|group| group.id.clone())) {
            added["data"]["conversation_id"] = others;
        }
        vec![
            no_event(agent, "conversation.added", Some(added), "lifecycle.added"),
            no_event(
                agent,
                "conversation.removed",
                Some(removed),
                "lifecycle.removed",
            ),
        ]
    }

    /// No lifecycle event of a group that the agent was never in, or from a time when it was out.
    fn no_events_while_away(&self, agent: Agent) -> Vec<Value> {
        let mut patterns = Vec::new();
        for group in self.groups.values() {
            if !group.agents_ever_in.contains(agent) {
                patterns.push(json!({ "conversation_id": group.id }));
            }
            for absence in group.absences.iter().filter(|it| it.agent == agent) {
                let mut versions = json!({ "$gt": absence.removed_at });
                if let Some(returned_at) = &absence.returned_at {
                    versions["$lt"] = json!(returned_at);
                }
                patterns
                    .push(json!({ "conversation_id": group.id, "membership_version": versions }));
            }
        }
        let Some(away) = any_of(patterns) else {
            return Vec::new();
        };
        let filter = json!({ "data": away });
        let rule = "lifecycle.silence-after-removal";
        vec![no_event(agent, "conversation.*", Some(filter), rule)]
    }

    fn no_other_invite_events(&self, agent: Agent) -> Vec<Value> {
        if self.invites.is_empty() {
            return Vec::new();
        }
        let unsure = self.invites.values().filter(|invite| {
            invite.proposal.agent == agent && (invite.is_orphaned || invite.has(Answer::Unsure))
        });
        let filter = none_of(unsure.map(|invite| invite.id()))
            .map(|others| json!({ "data": { "invite_id": others } }));
        let rule = "invite.events-once";
        vec![no_event(agent, "group.invite.*", filter, rule)]
    }

    /// A filter that leaves out the events about those of the agent's messages that are open points.
    fn about_none_of(
        &self,
        agent: Agent,
        is_open_point: impl Fn(&Message) -> bool,
    ) -> Option<Value> {
        let messages = self
            .messages
            .iter()
            .filter(|message| message.concerns(agent) && is_open_point(message));
        none_of(messages.map(|message| json!({ "$mentions": message.id() })))
    }

    fn is_from_an_earlier_stay(&self, agent: Agent, message: &Message) -> bool {
        let absences = &self.groups[&message.group].absences;
        let has_returned = absences
            .iter()
            .any(|absence| absence.agent == agent && absence.returned_at.is_some());
        has_returned && !message.is_witnessed_by(agent)
    }
}

fn no_event(agent: Agent, event: &str, filter: Option<Value>, rule: &str) -> Value {
    let mut step = json!({ "as": agent, "no_event": event });
    if let Some(filter) = filter {
        step["where"] = filter;
    }
    step["covers"] = rule.into();
    step
}
