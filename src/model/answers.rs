//! How people accept and decline invites.

use serde_json::{Value, json};

use super::act::Label;
use super::actors::{Person, id_of};
use super::patterns::any_status;
use super::state::{Answer, Group, Installation, Invite, MOST_MEMBERS, World, require};

/// The rule for an answer that changes nothing, in each state of the invite.
struct RulesByState {
    pending: &'static str,
    active: &'static str,
    completed: &'static str,
    expired: &'static str,
}

const STRANGER: RulesByState = RulesByState {
    pending: "invite.pending-stranger",
    active: "invite.active-stranger",
    completed: "invite.completed-stranger",
    expired: "invite.expired-stranger",
};
const REPEAT: RulesByState = RulesByState {
    pending: "invite.pending-repeat",
    active: "invite.active-repeat",
    completed: "invite.completed-repeat",
    expired: "invite.expired-repeat",
};
const CHANGE_OF_MIND: RulesByState = RulesByState {
    pending: "invite.pending-change-of-mind",
    active: "invite.active-change-of-mind",
    completed: "invite.completed-change-of-mind",
    expired: "invite.expired-change-of-mind",
};

impl RulesByState {
    fn rule_for(&self, invite: &Invite) -> &'static str {
        let is_open = invite.is_open() == Some(true);
        match (is_open, invite.has(Answer::Accepted)) {
            (true, false) => self.pending,
            (true, true) => self.active,
            (false, true) => self.completed,
            (false, false) => self.expired,
        }
    }
}

impl World {
    pub fn answer(&mut self, label: Label, person: Person, accepts: bool) -> Option<()> {
        let invite = self.invites.get(&label)?;
        let is_open = invite.is_open()?;
        require(!invite.is_orphaned)?;
        let (rule, expect) = match invite.answers.get(person) {
            None if is_open => (STRANGER.rule_for(invite), any_status(&[404])),
            None => (STRANGER.rule_for(invite), any_status(&[404, 409])),
            Some(Answer::Unsure) => return None,
            Some(Answer::Invited) if !is_open => {
                (late_answer_rule(invite, accepts), any_status(&[409]))
            }
            Some(Answer::Invited) => match self.obstacle_to_joining(invite, person) {
                Some(rule) if accepts => (rule, any_status(&[409])),
                _ => return self.take_answer(label, person, accepts),
            },
            Some(&given) if given != answer_of(accepts) => {
                (CHANGE_OF_MIND.rule_for(invite), any_status(&[409]))
            }
            Some(_) if accepts && self.has_left_since_accepting(invite, person) => {
                ("invite.no-way-back", json!({ "status": [200, "4xx"] }))
            }
            Some(_) if is_open => (
                REPEAT.rule_for(invite),
                json!({ "status": 200, "body": { "invite": self.invite_pattern(label) } }),
            ),
            Some(_) => (REPEAT.rule_for(invite), any_status(&[200, 409])),
        };
        let mut step = answer_step(invite, person, accepts);
        step["expect"] = expect;
        self.write_act_covering(rule, Some(invite.group()), step);
        Some(())
    }

    /// The rule by which a person cannot accept an open invite, if there is one.
    fn obstacle_to_joining(&self, invite: &Invite, person: Person) -> Option<&'static str> {
        let group = self.groups.get(&invite.group());
        let is_full = group.is_some_and(|group| group.size() == MOST_MEMBERS);
        match self.installation(person, invite.proposal.agent) {
            Some(Installation::Blocked) => Some("invite.accept-blocked"),
            None | Some(Installation::Uninstalled) => Some("invite.accept-installed"),
            Some(Installation::Installed) if is_full => Some("invite.cap-at-accept"),
            Some(Installation::Installed) => None,
        }
    }

    /// Whether the person is out of the group, or no longer has its agent installed.
    fn has_left_since_accepting(&self, invite: &Invite, person: Person) -> bool {
        let group = self.groups.get(&invite.group());
        self.installation(person, invite.proposal.agent) != Some(Installation::Installed)
            || group.is_some_and(|group| !group.has(person))
    }

    /// A person's first answer to an open invite, which the target must take.
    fn take_answer(&mut self, label: Label, person: Person, accepts: bool) -> Option<()> {
        let invite = &self.invites[&label];
        let (agent, destination) = (invite.proposal.agent, invite.group());
        if accepts && let Some(group) = self.groups.get(&destination) {
            require(!self.has_a_block_with(person, &group.members))?;
        }
        let rule = first_answer_rule(invite, accepts);
        let title = invite.name.clone();
        let about = json!({ "data": { "invite_id": invite.id(), "user_id": id_of(person) } });
        let mut step = answer_step(invite, person, accepts);

        self.invites
            .get_mut(&label)?
            .answers
            .insert(person, answer_of(accepts));
        step["matches"] = json!({ "invite": self.invite_pattern(label) });
        let event = if accepts {
            if self.groups.contains_key(&destination) {
                self.admit(destination, person);
            } else {
                let name = self.new_name("group");
                let id = format!("${name}.invite.conversation_id");
                self.groups
                    .insert(label, Group::new(id, title, person, &[agent]));
                step["save"] = name.into();
            }
            json!({
                "as": agent,
                "event": "group.invite.joined",
                "where": about,
                "matches": { "data": { "conversation_id": self.groups[&destination].id } },
                "covers": "invite.event-joined",
            })
        } else {
            json!({
                "as": agent,
                "event": "group.invite.declined",
                "where": about,
                "covers": "invite.event-declined",
            })
        };
        self.write_act_covering(rule, Some(destination), step);
        self.steps.push(event);
        self.await_closing(label);
        Some(())
    }
}

fn answer_of(accepts: bool) -> Answer {
    if accepts {
        Answer::Accepted
    } else {
        Answer::Declined
    }
}

fn answer_step(invite: &Invite, person: Person, accepts: bool) -> Value {
    let action = if accepts { "accept" } else { "decline" };
    json!({ "as": person, "do": action, "with": { "id": invite.id() } })
}

fn first_answer_rule(invite: &Invite, accepts: bool) -> &'static str {
    let awaited = invite.answers.values().filter(|it| **it == Answer::Invited);
    let is_last = awaited.count() == 1;
    match (invite.has(Answer::Accepted), is_last, accepts) {
        (false, false, true) => "invite.pending-accept",
        (false, false, false) => "invite.pending-decline",
        (false, true, true) => "invite.pending-last-accept",
        (false, true, false) => "invite.pending-last-decline",
        (true, false, true) => "invite.active-accept",
        (true, false, false) => "invite.active-decline",
        (true, true, _) => "invite.active-last-answer",
    }
}

fn late_answer_rule(invite: &Invite, accepts: bool) -> &'static str {
    match (invite.has(Answer::Accepted), accepts) {
        (true, true) => "invite.completed-late-accept",
        (true, false) => "invite.completed-late-decline",
        (false, true) => "invite.expired-late-accept",
        (false, false) => "invite.expired-late-decline",
    }
}
