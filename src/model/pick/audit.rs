//! The acts that check all of the world, halfway through a walk and at its end.

use super::{Picker, pairs};
use crate::model::act::{Act, Check, EventKind, GroupUpdate, Label, Reply, Retry};
use crate::model::actors::{AGENTS, Agent, Person};

impl Picker {
    pub(super) fn audit_halfway(&mut self) {
        self.finish_streams();
        for group in self.group_labels() {
            self.check_group(group);
        }
        self.check_invites();
    }

    /// Also checks what only needs checking once.
    pub(super) fn audit_at_the_end(&mut self) {
        self.finish_streams();
        self.bring_out_hidden_state();
        for group in self.group_labels() {
            self.check_group(group);
            self.add(Act::Check(Check::Transcript(group)));
        }
        self.check_invites();
        for (person, agent) in pairs() {
            if self.has_proposed(agent, person) {
                self.add(Act::Check(Check::Cards(person, agent)));
            }
        }
        for agent in AGENTS {
            for events in EventKind::ALL {
                self.add(Act::Check(Check::NoOtherEvents(agent, events)));
            }
        }
    }

    fn finish_streams(&mut self) {
        let streams: Vec<_> = self.world.open_streams.keys().copied().collect();
        for opened in streams {
            self.add(Act::FinishStream(opened));
        }
    }

    fn check_group(&mut self, group: Label) {
        self.add(Act::Check(Check::Members(group)));
        for agent in AGENTS {
            self.add(Act::Check(Check::History {
                agent,
                group,
                is_paged: false,
            }));
        }
    }

    fn check_invites(&mut self) {
        let invites = self.world.invites.values();
        let checks: Vec<_> = invites
            .map(|invite| Check::Invite(invite.proposal.agent, invite.label))
            .collect();
        for check in checks {
            self.add(Act::Check(check));
        }
    }

    /// A refused proposal counts too, since it must have left no card.
    fn has_proposed(&self, agent: Agent, person: Person) -> bool {
        self.acts.iter().any(|(_, act)| match act {
            Act::Propose(proposal) => proposal.agent == agent && proposal.targets.contains(&person),
            _ => false,
        })
    }

    /// A title, a version, an invocation and a key show their state only when they are used.
    fn bring_out_hidden_state(&mut self) {
        let messages = &self.world.messages;
        let first_reply = messages
            .iter()
            .find(|message| message.request.is_some())
            .map(|message| message.label);
        // The later messages of a batch find the invocation spent, and are refused.
        for invocation in self.invocations(true) {
            self.add(Act::Reply(Reply::plain(invocation)));
        }
        if let Some(reply) = first_reply {
            self.add(Act::Retry(reply, Retry::Same));
        }
        for group in self.group_labels() {
            self.add(Act::Update(group, GroupUpdate::Title));
        }
    }
}
