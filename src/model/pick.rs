//! Choosing acts at random. Each walk favours a few kinds, and reuses few entities, so that they collide.

use super::act::{
    AGENTS, Act, Actor, Agent, Change, Check, Detail, Events, Invocation, Label, PEOPLE, Person,
    Proposal, Reply, Retry, Slip, Way,
};
use super::state::{Answer, Invoked, Message, World};

/// How many acts a walk has, beside its checks.
const ACTS: usize = 48;
const MOST_CREATED_GROUPS: usize = 2;
/// With those that are born of invites.
const MOST_GROUPS: usize = 4;
const MOST_INVITES: usize = 5;

/// What a walk may use.
#[derive(Clone, Copy)]
pub struct Abilities {
    pub edits: bool,
    pub unsends: bool,
    pub reactions: bool,
    pub person_reactions: bool,
    pub token_rotation: bool,
    pub conversation_lookup: bool,
    pub uninstalls: bool,
    pub blocks: bool,
    pub open_streams: bool,
    pub clock_moves: u32,
}

impl Abilities {
    /// Two moves of the clock are within what `--real-time` waits.
    pub const OF_FIXED_WALKS: Self = Self {
        edits: true,
        unsends: true,
        reactions: true,
        person_reactions: true,
        token_rotation: true,
        conversation_lookup: true,
        uninstalls: true,
        blocks: true,
        open_streams: true,
        clock_moves: 2,
    };
}

/// Proposes one kind of act.
type Idea = fn(&mut Picker) -> Option<Act>;

struct Picker {
    random: fastrand::Rng,
    abilities: Abilities,
    world: World,
    acts: Vec<(Label, Act)>,
}

pub fn walk(seed: u64, abilities: Abilities) -> Vec<(Label, Act)> {
    let mut picker = Picker {
        random: fastrand::Rng::with_seed(seed),
        abilities,
        world: World::default(),
        acts: Vec::new(),
    };
    let has_invites = picker.chance(65);
    let ideas = picker.theme(has_invites);
    picker.set_the_scene(has_invites);
    for half in [1, 2] {
        let mut done = 0;
        // Most ideas apply. The bound is for a world in which none does.
        for _ in 0..ACTS * 20 {
            let Some(act) = picker
                .one_of(ideas.iter().copied())
                .and_then(|idea| idea(&mut picker))
            else {
                continue;
            };
            let is_check = matches!(act, Act::Check(_));
            done += usize::from(picker.add(act) && !is_check);
            if done == ACTS / 2 {
                break;
            }
        }
        picker.audit(half == 2);
    }
    picker.acts
}

impl Picker {
    fn add(&mut self, act: Act) -> bool {
        let label = self.acts.len();
        let applies = self.world.apply(label, &act).is_some();
        self.acts.extend(applies.then_some((label, act)));
        applies
    }

    /// The ideas of this walk, each as often as its weight.
    fn theme(&mut self, has_invites: bool) -> Vec<Idea> {
        let can = self.abilities;
        // Most walks use no optional feature, so that they run on any target.
        let is_rich = self.chance(35);
        let has_talk = !has_invites || is_rich || self.chance(60);
        let has_partings = self.chance(50);
        let weights: [(bool, usize, Idea); 18] = [
            (true, 1, |picker| picker.create(false)),
            (true, 7, Self::change_members),
            (true, 2, Self::update),
            (true, 2, Self::look),
            (true, if has_talk { 8 } else { 1 }, Self::say),
            (true, if has_talk { 9 } else { 1 }, Self::reply),
            (has_talk, 3, Self::retry),
            (has_talk, 1, Self::show_typing),
            (has_invites, 5, Self::propose),
            (has_invites, 10, Self::answer),
            (has_partings, 3, Self::change_tie),
            (self.chance(40), 2, |picker| {
                (picker.world.now < picker.abilities.clock_moves).then_some(Act::MoveClock)
            }),
            (self.chance(60) && is_rich && can.edits, 4, |picker| {
                picker.change_message(Act::Edit)
            }),
            (self.chance(60) && is_rich && can.unsends, 2, |picker| {
                picker.change_message(Act::Unsend)
            }),
            (self.chance(50) && is_rich && can.reactions, 2, |picker| {
                picker.react(&AGENTS)
            }),
            (
                self.chance(50) && is_rich && can.person_reactions,
                4,
                |picker| picker.react(&PEOPLE),
            ),
            (
                self.chance(50) && is_rich && can.token_rotation,
                1,
                |picker| Some(Act::RotateToken(picker.agent())),
            ),
            (
                self.chance(60) && is_rich && can.conversation_lookup,
                5,
                |picker| {
                    Some(Act::Check(Check::Conversation(
                        picker.agent(),
                        picker.group()?,
                    )))
                },
            ),
        ];
        let used = weights.into_iter().filter(|(is_used, ..)| *is_used);
        used.flat_map(|(_, weight, idea)| std::iter::repeat_n(idea, weight))
            .collect()
    }

    fn set_the_scene(&mut self, has_invites: bool) {
        for reader in [None, Some(AGENTS[0]), Some(AGENTS[1])] {
            self.add(Act::Hide(reader));
        }
        for detail in Detail::ALL {
            self.add(Act::Mind(detail));
        }
        for (person, agent) in pairs() {
            if self.chance(if has_invites { 85 } else { 20 }) {
                self.add(Act::Install(person, agent));
            }
        }
        let crowd = self.chance(12);
        while !self.create(crowd).is_some_and(|act| self.add(act)) {}
    }

    /// Checks every history, member list and invite. The last audit also checks what only needs checking once.
    fn audit(&mut self, is_last: bool) {
        for opened in self.world.open_streams.keys().copied().collect::<Vec<_>>() {
            self.add(Act::FinishStream(opened));
        }
        if is_last {
            self.bring_out_hidden_state();
        }
        let mut checks = Vec::new();
        for group in self.world.groups.keys().copied() {
            checks.push(Check::Members(group));
            checks.extend(AGENTS.map(|agent| Check::History {
                agent,
                group,
                is_paged: false,
            }));
            checks.extend(is_last.then_some(Check::Transcript(group)));
        }
        checks.extend(
            self.world
                .invites
                .iter()
                .map(|(label, invite)| Check::Invite(invite.proposal.agent, *label)),
        );
        if is_last {
            let was_proposed_to = |(person, agent): &(Person, Agent)| {
                self.acts.iter().any(|(_, act)| matches!(act, Act::Propose(made) if made.agent == *agent && made.targets.contains(person)))
            };
            checks.extend(
                pairs()
                    .filter(was_proposed_to)
                    .map(|(person, agent)| Check::Cards(person, agent)),
            );
            checks.extend(
                AGENTS.into_iter().flat_map(|agent| {
                    Events::ALL.map(|events| Check::NoOtherEvents(agent, events))
                }),
            );
        }
        for check in checks {
            self.add(Act::Check(check));
        }
    }

    /// A title, a version, an invocation and a key show their state only when they are used.
    fn bring_out_hidden_state(&mut self) {
        let mut acts = Vec::new();
        for message in &self.world.messages {
            let pending = message
                .invocations
                .iter()
                .filter(|(_, state)| **state == Invoked::Pending);
            acts.extend(pending.map(|(agent, _)| {
                Act::Reply(Reply {
                    agent,
                    asked: (message.label, agent),
                    way: Way::Json,
                    reply_to: None,
                    slip: None,
                })
            }));
        }
        let first_reply = self
            .world
            .messages
            .iter()
            .find(|message| message.request.is_some());
        acts.extend(first_reply.map(|reply| Act::Retry(reply.label, Retry::Same)));
        acts.extend(
            self.world
                .groups
                .keys()
                .map(|group| Act::Update(*group, Change::Title)),
        );
        for act in acts {
            self.add(act);
        }
    }

    fn create(&mut self, crowd: bool) -> Option<Act> {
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

    fn change_members(&mut self) -> Option<Act> {
        let group = self.group()?;
        let member = if self.chance(50) {
            self.agent()
        } else {
            self.person()
        };
        Some(
            if !self.world.groups[&group].has(member) || self.chance(8) {
                Act::Add(group, member)
            } else if PEOPLE.contains(&member) && self.chance(50) {
                Act::Leave(group, member)
            } else {
                Act::Remove(group, member)
            },
        )
    }

    fn update(&mut self) -> Option<Act> {
        let change = self.one_of([
            Change::Title,
            Change::Title,
            Change::Title,
            Change::Avatar,
            Change::Avatar,
            Change::EmptyTitle,
        ])?;
        Some(Act::Update(self.group()?, change))
    }

    fn change_tie(&mut self) -> Option<Act> {
        let (person, agent) = (self.person(), self.agent());
        let parted: Vec<_> = pairs()
            .filter(|(person, agent)| self.world.have_parted(person, agent))
            .collect();
        Some(match self.random.u32(..100) {
            ..40 if self.abilities.uninstalls => Act::Uninstall(person, agent),
            40..55 if self.abilities.blocks => Act::Block(person, agent),
            _ => {
                let (person, agent) = self.one_of(parted).unwrap_or((person, agent));
                Act::Install(person, agent)
            }
        })
    }

    fn say(&mut self) -> Option<Act> {
        let group = self.group()?;
        let members = self.world.groups[&group].members.clone();
        let is_careless = self.chance(12);
        let is_at_hand = |actor: &Actor| is_careless || members.contains(actor);
        let person = self.one_of(PEOPLE.into_iter().filter(is_at_hand))?;
        let picks = self
            .some_of(&AGENTS, 50)
            .into_iter()
            .filter(is_at_hand)
            .collect();
        let reply_to = self
            .message(|message| message.group == group)
            .filter(|_| self.chance(35));
        Some(Act::Say {
            group,
            person,
            picks,
            reply_to,
        })
    }

    fn reply(&mut self) -> Option<Act> {
        if let Some(opened) = self
            .world
            .open_streams
            .keys()
            .next()
            .copied()
            .filter(|_| self.chance(35))
        {
            return Some(Act::FinishStream(opened));
        }
        let asked = self.invocation()?;
        let way = match self.random.u32(..100) {
            ..50 => Way::Json,
            50..58 => Way::AbortedStream,
            58..72 if self.abilities.open_streams => Way::OpenStream,
            _ => Way::Stream,
        };
        let mut reply = Reply {
            agent: asked.1,
            asked,
            way,
            reply_to: None,
            slip: None,
        };
        match self.random.u32(..100) {
            ..6 => reply.agent = AGENTS.into_iter().find(|agent| *agent != asked.1)?,
            6..9 => reply.slip = Some(Slip::NoInvocation),
            9..13 => reply.slip = Some(Slip::NoParts),
            13..21 => reply.slip = Some(Slip::OtherGroup(self.group()?)),
            21..36 => reply.reply_to = Some(self.message(|message| !message.concerns(asked.1))?),
            36..48 => reply.reply_to = Some(asked.0),
            _ => {}
        }
        Some(Act::Reply(reply))
    }

    fn retry(&mut self) -> Option<Act> {
        let retry = match self.random.u32(..100) {
            ..60 => Retry::Same,
            60..80 => Retry::OtherText,
            _ => Retry::OtherInvocation(self.invocation()?.0),
        };
        Some(Act::Retry(
            self.message(|message| message.request.is_some())?,
            retry,
        ))
    }

    fn show_typing(&mut self) -> Option<Act> {
        let asked = self.invocation()?;
        Some(Act::Type {
            agent: if self.chance(85) {
                asked.1
            } else {
                self.agent()
            },
            asked,
        })
    }

    fn change_message(&mut self, change: fn(Actor, Label) -> Act) -> Option<Act> {
        let wants_an_edited_one = self.chance(35);
        let message = self.message(|message| !wants_an_edited_one || message.edits > 0)?;

        let actor = match self.random.u32(..100) {
            ..8 => self.agent(),
            8..16 => self.person(),
            _ => self.world.message(message)?.sender,
        };
        Some(change(actor, message))
    }

    fn react(&mut self, actors: &[Actor]) -> Option<Act> {
        let (actor, wants_a_reply, wants_a_repeat) = (
            self.one_of(actors.iter().copied())?,
            self.chance(50),
            self.chance(35),
        );
        let message = self.message(|message| {
            if wants_a_repeat {
                message.reactors.contains(actor)
            } else {
                message.request.is_some() == wants_a_reply
            }
        })?;
        Some(Act::React {
            actor,
            message,
            adds: self.chance(if wants_a_repeat { 35 } else { 90 }),
        })
    }

    fn propose(&mut self) -> Option<Act> {
        if let Some(invite) = self.invite(false).filter(|_| self.chance(45)) {
            return Some(if self.chance(55) {
                Act::Propose(self.world.invites[&invite].proposal.clone())
            } else {
                Act::ProposeAgain {
                    invite,
                    is_same: self.chance(75),
                }
            });
        }
        let into = self
            .group()
            .filter(|_| self.world.groups.len() >= MOST_GROUPS || self.chance(60));
        let mut targets = self.some_of(&PEOPLE, 65);
        if let Some(group) = into.filter(|_| self.chance(88)) {
            targets.retain(|person| !self.world.groups[&group].has(person));
        }
        let proposal = Proposal {
            agent: self.agent(),
            targets,
            into,
            is_short_lived: self.chance(50),
        };
        let open = self
            .world
            .invites
            .values()
            .filter(|invite| invite.is_open() == Some(true));
        (open.count() < 3 && self.world.invites.len() < MOST_INVITES)
            .then_some(Act::Propose(proposal))
    }

    fn answer(&mut self) -> Option<Act> {
        let must_be_open = self.chance(75);
        let invite = self.invite(must_be_open)?;
        let answers = self.world.invites[&invite].answers.clone();
        let person = match self.random.u32(..100) {
            ..10 => self.person(),
            10..45 => self.one_of(answers.into_keys())?,
            _ => {
                self.one_of(
                    answers
                        .into_iter()
                        .filter(|(_, answer)| *answer == Answer::Invited),
                )?
                .0
            }
        };
        Some(Act::Answer {
            invite,
            person,
            accepts: self.chance(65),
        })
    }

    /// A check between two acts also fills whatever a target may cache.
    fn look(&mut self) -> Option<Act> {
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

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    /// It draws a `u32`, so that a seed gives the same walk on every platform.
    fn one_of<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        (!items.is_empty())
            .then(|| items.swap_remove(self.random.u32(..items.len() as u32) as usize))
    }

    fn some_of(&mut self, actors: &[Actor], percent: u32) -> Vec<Actor> {
        actors
            .iter()
            .copied()
            .filter(|_| self.chance(percent))
            .collect()
    }

    fn person(&mut self) -> Person {
        PEOPLE[self.random.u32(..PEOPLE.len() as u32) as usize]
    }

    fn agent(&mut self) -> Agent {
        AGENTS[usize::from(self.chance(40))]
    }

    fn group(&mut self) -> Option<Label> {
        self.one_of(self.world.groups.keys().copied().collect::<Vec<_>>())
    }

    /// One of the latest few that fit.
    fn message(&mut self, fits: impl Fn(&Message) -> bool) -> Option<Label> {
        let fitting = self
            .world
            .messages
            .iter()
            .rev()
            .filter(|message| fits(message));
        self.one_of(
            fitting
                .take(5)
                .map(|message| message.label)
                .collect::<Vec<_>>(),
        )
    }

    fn invocation(&mut self) -> Option<Invocation> {
        let must_be_pending = self.chance(75);
        let mut invocations = Vec::new();
        for message in &self.world.messages {
            let fitting = message
                .invocations
                .iter()
                .filter(|(_, state)| !must_be_pending || **state == Invoked::Pending);
            invocations.extend(fitting.map(|(agent, _)| (message.label, *agent)));
        }
        // One that a removal has ended stays pending for ever, so later ones are favoured.
        let skipped = if self.chance(50) {
            invocations.len().saturating_sub(2)
        } else {
            0
        };
        self.one_of(invocations.into_iter().skip(skipped))
    }

    fn invite(&mut self, must_be_open: bool) -> Option<Label> {
        let fitting = self
            .world
            .invites
            .iter()
            .filter(|(_, invite)| !must_be_open || invite.is_open() == Some(true));
        self.one_of(fitting.map(|(label, _)| *label).collect::<Vec<_>>())
    }
}

fn pairs() -> impl Iterator<Item = (Person, Agent)> {
    PEOPLE
        .into_iter()
        .flat_map(|person| AGENTS.map(|agent| (person, agent)))
}
