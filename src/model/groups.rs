//! What people do to groups, and the lifecycle events that follow.

use serde_json::{Value, json};

use super::act::{Detail, GroupUpdate, Label};
use super::actors::{Actor, Agent, Person, id_of, ids_of, is_agent};
use super::state::{Absence, Answer, GUESTS, Group, MOST_MEMBERS, World, require};

impl World {
    pub fn create(
        &mut self,
        label: Label,
        creator: Person,
        others: &[Actor],
        crowd: bool,
    ) -> Option<()> {
        let (agents, people): (Vec<Actor>, Vec<Actor>) =
            others.iter().partition(|actor| is_agent(actor));
        let everyone = [&[creator], others].concat();
        require(!agents.is_empty() && !others.contains(&creator))?;
        for actor in &everyone {
            require(!self.has_a_block_with(actor, &everyone))?;
        }
        require(!crowd || everyone.len() + GUESTS <= MOST_MEMBERS)?;
        for agent in &agents {
            self.install(creator, agent);
        }
        let name = self.new_name("group");
        let mut user_ids = json!(ids_of(&people));
        if crowd {
            user_ids = json!({ "$concat": [user_ids, "$guests.*.id"] });
        }
        let with = json!({ "title": name, "user_ids": user_ids, "agent_ids": ids_of(&agents) });
        self.write_act(
            "create",
            Some(label),
            json!({ "as": creator, "do": "group.create", "with": with, "save": name }),
        );
        let mut group = Group::new(format!("${name}.conversation_id"), name, creator, others);
        group.has_crowd = crowd;
        self.groups.insert(label, group);
        Some(())
    }

    pub fn add(&mut self, label: Label, member: Actor) -> Option<()> {
        let group = self.groups.get(&label)?;
        require(!self.has_a_block_with(member, &group.members))?;
        let creator = group.creator;
        let is_in = group.has(member);
        let is_full = group.size() == MOST_MEMBERS;
        let mut step = member_step(group, "group.add", member);
        if is_agent(member) {
            self.install(creator, member);
        }
        if is_in {
            step["refused"] = "either".into();
            self.write_act("add-again", Some(label), step);
            if is_agent(member) {
                self.group_mut(label).maybe_told_of_joining.insert(member);
            }
        } else if is_full {
            step["refused"] = true.into();
            self.write_act_covering("limit.participants", Some(label), step);
        } else if is_agent(member) {
            let is_back = self.groups[&label].agents_ever_in.contains(member);
            let outcome = if is_back {
                "agent-returns"
            } else {
                "add-agent"
            };
            self.write_act(outcome, Some(label), step);
            self.admit(label, member);
            self.await_added(label, member);
        } else {
            self.write_act("add-person", Some(label), step);
            self.admit(label, member);
        }
        Some(())
    }

    pub fn admit(&mut self, label: Label, member: Actor) {
        let group = self.group_mut(label);
        group.members.push(member);
        if is_agent(member) {
            group.agents_ever_in.insert(member);
        }
        group.members_have_changed = true;
        for invite in self.invites_into(label) {
            if invite.is_open() != Some(false)
                && invite.answers.get(member) == Some(&Answer::Invited)
            {
                invite.answers.insert(member, Answer::Unsure);
            }
        }
    }

    pub fn remove(&mut self, label: Label, member: Actor) -> Option<()> {
        let group = self.groups.get(&label)?;
        require(group.has(member) && member != group.creator && group.agents() != [member])?;
        let step = member_step(group, "group.remove", member);
        self.dismiss(label, member);
        if is_agent(member) {
            self.write_act("remove-agent", Some(label), step);
            self.await_removed(label, member);
        } else {
            self.write_act("remove-person", Some(label), step);
        }
        Some(())
    }

    /// The creator stays, as the one person who may change the group on any target.
    pub fn leave(&mut self, label: Label, person: Person) -> Option<()> {
        let group = self.groups.get(&label)?;
        require(group.has(person) && person != group.creator)?;
        let step =
            json!({ "as": person, "do": "group.leave", "with": { "conversation_id": group.id } });
        self.write_act("leave", Some(label), step);
        self.dismiss(label, person);
        Some(())
    }

    fn dismiss(&mut self, label: Label, member: Actor) {
        let group = self.group_mut(label);
        group.members.retain(|other| *other != member);
        group.members_have_changed = true;
        for message in &mut self.messages {
            if message.group == label {
                message.witnesses.retain(|other| *other != member);
            }
        }
        self.mark_invocations_unsure(|message, _| {
            message.group == label && message.sender == member
        });
        for invite in self.invites_into(label) {
            invite.is_orphaned |= invite.proposal.agent == member;
        }
    }

    fn await_added(&mut self, label: Label, agent: Agent) {
        let name = self.new_name("change");
        let group = self.group_mut(label);
        let mut about = about_member(group, agent);
        if let Some(absence) = group.absences.iter_mut().rfind(|it| it.agent == agent) {
            // An event for its first arrival may still be unread.
            if group.maybe_told_of_joining.contains(agent) {
                about["membership_version"] = json!({ "$gt": absence.removed_at });
            }
            absence.returned_at = Some(version_in(&name));
        }
        self.steps.push(json!({
            "as": agent,
            "event": "conversation.added",
            "where": { "data": about },
            "save": name,
            "covers": "lifecycle.added",
        }));
        self.check_lifecycle_event(label, &name, json!({ "mutation": "membership.added" }));
    }

    fn await_removed(&mut self, label: Label, agent: Agent) {
        let name = self.new_name("change");
        let group = self.group_mut(label);
        let about = about_member(group, agent);
        group.absences.push(Absence {
            agent,
            removed_at: version_in(&name),
            returned_at: None,
        });
        self.steps.push(json!({
            "as": agent,
            "event": "conversation.removed",
            "where": { "data": about },
            "save": name,
            "covers": "lifecycle.removed",
        }));
        self.check_lifecycle_event(label, &name, json!({ "mutation": "membership.removed" }));
    }

    pub fn update(&mut self, label: Label, change: GroupUpdate) -> Option<()> {
        let group = self.groups.get(&label)?;
        let (id, agents) = (group.id.clone(), group.agents());
        let (field, old, new) = match change {
            GroupUpdate::EmptyTitle => {
                let mut step = update_step(group, "title", "");
                step["refused"] = true.into();
                self.write_act_covering("limit.title", Some(label), step);
                return Some(());
            }
            GroupUpdate::Title => {
                let new = self.new_name("title");
                let old = std::mem::replace(&mut self.group_mut(label).title, new.clone());
                ("title", Some(old), new)
            }
            GroupUpdate::Avatar => {
                let new = format!("https://example.com/{}.png", self.new_name("avatar"));
                let old = self.group_mut(label).avatar.replace(new.clone());
                ("avatar_url", old, new)
            }
        };
        let step = update_step(&self.groups[&label], field, &new);
        self.write_act(field, Some(label), step);
        for agent in agents {
            let name = self.new_name("change");
            self.steps.push(json!({
                "as": agent,
                "event": "conversation.updated",
                "where": {
                    "data": {
                        "conversation_id": id,
                        "system_mutation": { "mutation": "metadata.updated" },
                    },
                },
                "save": name,
                "covers": "lifecycle.updated",
            }));
            self.check_lifecycle_event(
                label,
                &name,
                json!({ "changes": { field: { "old": old, "new": new } } }),
            );
        }
        Some(())
    }

    fn check_lifecycle_event(&mut self, label: Label, event: &str, mutation: Value) {
        let creator = id_of(self.groups[&label].creator);
        self.check_detail(
            Detail::Actor,
            format!("${event}.data.actor.id"),
            creator.into(),
        );
        self.check_detail(
            Detail::Mutation,
            format!("${event}.data.system_mutation"),
            mutation,
        );
        let version = version_in(event);
        let group = self.group_mut(label);
        let matcher = if group.members_have_changed {
            "$gt"
        } else {
            "$gte"
        };
        group.members_have_changed = false;
        if let Some(before) = group.last_version.replace(version.clone()) {
            self.check_detail(Detail::Version, version, json!({ matcher: before }));
        }
    }
}

fn member_step(group: &Group, action: &str, member: Actor) -> Value {
    json!({
        "as": group.creator,
        "do": action,
        "with": { "conversation_id": group.id, "participant_id": id_of(member) },
    })
}

fn update_step(group: &Group, field: &str, new: &str) -> Value {
    json!({
        "as": group.creator,
        "do": "group.update",
        "with": { "conversation_id": group.id, field: new },
    })
}

/// A pattern for the data of the event about an agent's arrival or removal.
fn about_member(group: &Group, agent: Agent) -> Value {
    json!({ "conversation_id": group.id, "affected_participant": { "id": id_of(agent) } })
}

/// The variable that holds the `membership_version` of a saved event.
fn version_in(event: &str) -> String {
    format!("${event}.data.membership_version")
}
