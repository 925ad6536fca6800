//! A generator draws one kind of act. Most make sense in the world as it is, and some are mistakes.
//!
//! The order of the draws decides what walk a seed gives, so a change to it calls for new seeds.

use super::{Picker, pairs};
use crate::model::act::{
    Act, Check, EMOJIS, GroupUpdate, Label, Mistake, Proposal, Reaction, Reply, Retry, Say,
    SendMode,
};
use crate::model::actors::{AGENTS, Actor, PEOPLE, is_agent};
use crate::model::shape::{MOST_PARTS, Shape};
use crate::model::state::Answer;

const MOST_CREATED_GROUPS: usize = 2;
/// With those that are born of invites.
const MOST_GROUPS: usize = 4;
const MOST_INVITES: usize = 5;
const MOST_OPEN_INVITES: usize = 3;

impl Picker {
    pub(super) fn create(&mut self, crowd: bool) -> Option<Act> {
        let is_created = |label: &&Label| !self.world.invites.contains_key(label);
        if self.world.groups.keys().filter(is_created).count() == MOST_CREATED_GROUPS {
            return None;
        }
        let creator = self.one_of(PEOPLE[..2].iter().copied())?;
        let people = self
            .some_of(&PEOPLE, 35)
            .into_iter()
            .filter(|person| *person != creator);
        Some(Act::Create {
            creator,
            others: people.chain(self.some_of(&AGENTS, 75)).collect(),
            crowd,
        })
    }

    pub(super) fn change_members(&mut self) -> Option<Act> {
        let group = self.group()?;
        let member = if self.chance(50) {
            self.agent()
        } else {
            self.person()
        };
        if !self.world.groups[&group].has(member) || self.chance(8) {
            Some(Act::Add(group, member))
        } else if !is_agent(member) && self.chance(50) {
            Some(Act::Leave(group, member))
        } else {
            Some(Act::Remove(group, member))
        }
    }

    pub(super) fn update(&mut self) -> Option<Act> {
        let change = self.one_of([
            GroupUpdate::Title,
            GroupUpdate::Title,
            GroupUpdate::Title,
            GroupUpdate::Avatar,
            GroupUpdate::Avatar,
            GroupUpdate::EmptyTitle,
        ])?;
        Some(Act::Update(self.group()?, change))
    }

    pub(super) fn change_installation(&mut self) -> Option<Act> {
        let (person, agent) = (self.person(), self.agent());
        let ended: Vec<_> = pairs()
            .filter(|(person, agent)| self.world.has_uninstalled_or_blocked(person, agent))
            .collect();
        Some(match self.random.u32(..100) {
            ..40 if self.abilities.uninstalls => Act::Uninstall(person, agent),
            40..55 if self.abilities.blocks => Act::Block(person, agent),
            _ => {
                let (person, agent) = self.one_of(ended).unwrap_or((person, agent));
                Act::Install(person, agent)
            }
        })
    }

    pub(super) fn say(&mut self) -> Option<Act> {
        let group = self.group()?;
        let members = self.world.groups[&group].members.clone();
        let allows_outsiders = self.chance(12);
        let may_take_part = |actor: &Actor| allows_outsiders || members.contains(actor);
        let person = self.one_of(PEOPLE.into_iter().filter(may_take_part))?;
        let mut picks: Vec<_> = self
            .some_of(&AGENTS, 50)
            .into_iter()
            .filter(may_take_part)
            .collect();
        let reply_to = match self.message(|message| message.group == group) {
            Some(message) if self.chance(35) => Some(message),
            _ => None,
        };
        let everyone = PEOPLE.into_iter().chain(AGENTS);
        let shape = self.shape(everyone.filter(may_take_part).collect());
        // A mention should often be all that invokes.
        if !shape.mentions.is_empty() && self.chance(60) {
            picks.clear();
        }
        Some(Act::Say(Say {
            group,
            person,
            picks,
            reply_to,
            shape,
        }))
    }

    /// Mentions are mostly of agents, and may name one twice.
    fn shape(&mut self, mentionable: Vec<Actor>) -> Shape {
        let revision = self.world.revision;
        let mut shape = Shape::PLAIN;
        if revision.splits_sends() && self.chance(30) {
            shape.parts = self.random.u32(2..=MOST_PARTS as u32) as usize;
        }
        if revision.has_mentions() && self.chance(40) {
            for _ in 0..self.random.u32(1..=2) {
                let wants_an_agent = self.chance(70);
                let fitting = mentionable
                    .iter()
                    .filter(|actor| is_agent(actor) == wants_an_agent);
                if let Some(actor) = self.one_of(fitting) {
                    shape.mentions.push(actor);
                }
            }
        }
        shape
    }

    pub(super) fn reply(&mut self) -> Option<Act> {
        if let Some(&opened) = self.world.open_streams.keys().next()
            && self.chance(35)
        {
            return Some(Act::FinishStream(opened));
        }
        let invocation = self.invocation()?;
        let mode = match self.random.u32(..100) {
            ..50 => SendMode::Json,
            50..58 => SendMode::AbortedStream,
            58..72 if self.abilities.open_streams => SendMode::OpenStream,
            _ => SendMode::Stream,
        };
        let mut reply = Reply {
            mode,
            ..Reply::plain(invocation)
        };
        match self.random.u32(..100) {
            ..6 => {
                reply.agent = AGENTS
                    .into_iter()
                    .find(|agent| *agent != invocation.agent)?
            }
            6..9 => reply.mistake = Some(Mistake::NoInvocation),
            9..13 => reply.mistake = Some(Mistake::NoParts),
            13..21 => reply.mistake = Some(Mistake::OtherGroup(self.group()?)),
            21..36 => {
                reply.reply_to = Some(self.message(|message| !message.concerns(invocation.agent))?)
            }
            36..48 => reply.reply_to = Some(invocation.message),
            _ => {}
        }
        if reply.mistake.is_none() && matches!(mode, SendMode::Json | SendMode::Stream) {
            let group = &self.world.groups[&self.world.message(invocation.message)?.group];
            let mentionable = match mode {
                SendMode::Json => group.members.clone(),
                _ => Vec::new(),
            };
            reply.shape = self.shape(mentionable);
        }
        Some(Act::Reply(reply))
    }

    pub(super) fn retry(&mut self) -> Option<Act> {
        let mut retry = match self.random.u32(..100) {
            ..60 => Retry::Same,
            60..80 => Retry::OtherText,
            _ => Retry::OtherInvocation(self.invocation()?.message),
        };
        let message = self.message(|message| message.request.is_some())?;
        let (first, _) = self.world.message(message)?.request.as_ref()?;
        if first.shape.parts > 1 && self.chance(20) {
            retry = Retry::FewerParts;
        }
        Some(Act::Retry(message, retry))
    }

    pub(super) fn show_typing(&mut self) -> Option<Act> {
        let invocation = self.invocation()?;
        let agent = if self.chance(85) {
            invocation.agent
        } else {
            self.agent()
        };
        Some(Act::ShowTyping { agent, invocation })
    }

    pub(super) fn change_message(&mut self, change: fn(Actor, Label) -> Act) -> Option<Act> {
        let wants_an_edited_one = self.chance(35);
        let message = self.message(|message| !wants_an_edited_one || message.edits > 0)?;
        let actor = match self.random.u32(..100) {
            ..8 => self.agent(),
            8..16 => self.person(),
            _ => self.world.message(message)?.sender,
        };
        Some(change(actor, message))
    }

    pub(super) fn react(&mut self, actors: &[Actor]) -> Option<Act> {
        let actor = self.one_of(actors.iter().copied())?;
        let wants_a_reply = self.chance(50);
        let wants_a_repeat = self.chance(35);
        let message = self.message(|message| {
            if wants_a_repeat {
                message.reactions.contains_key(actor)
            } else {
                message.request.is_some() == wants_a_reply
            }
        })?;
        let adds = self.chance(if wants_a_repeat { 35 } else { 90 });
        let is_another = self.world.revision.has_reaction_slots() && self.chance(40);
        Some(Act::React(Reaction {
            actor,
            message,
            adds,
            emoji: EMOJIS[usize::from(is_another)],
        }))
    }

    pub(super) fn propose(&mut self) -> Option<Act> {
        if let Some(invite) = self.invite(false)
            && self.chance(45)
        {
            return Some(if self.chance(55) {
                Act::Propose(self.world.invites[&invite].proposal.clone())
            } else {
                Act::ProposeAgain {
                    invite,
                    is_same: self.chance(75),
                }
            });
        }
        let may_start_a_group = self.world.groups.len() < MOST_GROUPS;
        let destination = match self.group() {
            Some(group) if !may_start_a_group || self.chance(60) => Some(group),
            _ => None,
        };
        let mut targets = self.some_of(&PEOPLE, 65);
        if let Some(group) = destination
            && self.chance(88)
        {
            targets.retain(|person| !self.world.groups[&group].has(person));
        }
        let proposal = Proposal {
            agent: self.agent(),
            targets,
            destination,
            is_short_lived: self.chance(50),
            has_reason: self.world.revision.splits_invites() && self.chance(50),
        };
        let open = self
            .world
            .invites
            .values()
            .filter(|invite| invite.is_open() == Some(true));
        (open.count() < MOST_OPEN_INVITES && self.world.invites.len() < MOST_INVITES)
            .then_some(Act::Propose(proposal))
    }

    pub(super) fn answer(&mut self) -> Option<Act> {
        let must_be_open = self.chance(75);
        let invite = self.invite(must_be_open)?;
        let mut answers = self.world.invites[&invite].answers.clone();
        let person = match self.random.u32(..100) {
            ..10 => self.person(),
            10..45 => self.one_of(answers.into_keys())?,
            _ => {
                answers.retain(|_, answer| *answer == Answer::Invited);
                self.one_of(answers.into_keys())?
            }
        };
        Some(Act::Answer {
            invite,
            person,
            accepts: self.chance(65),
        })
    }

    pub(super) fn move_clock(&mut self) -> Option<Act> {
        (self.world.now < self.abilities.clock_moves).then_some(Act::MoveClock)
    }

    pub(super) fn look_up_conversation(&mut self) -> Option<Act> {
        Some(Act::Check(Check::Conversation(self.agent(), self.group()?)))
    }

    /// A check between two acts also fills whatever a target may cache.
    pub(super) fn look(&mut self) -> Option<Act> {
        let agent = self.agent();
        Some(Act::Check(match self.random.u32(..100) {
            ..35 => Check::History {
                agent,
                group: self.group()?,
                is_paged: self.chance(50),
            },
            35..45 => Check::Members(self.group()?),
            45..65 => Check::Invite(agent, self.invite(false)?),
            _ => Check::Lookup(agent, self.person()),
        }))
    }
}
