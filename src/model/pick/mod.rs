//! Choosing acts at random. Each walk favours a few kinds, and reuses few entities, so that they collide.

mod ideas;

use super::act::{
    AGENTS, Act, Actor, Agent, Change, Check, Detail, Events, Invocation, Label, PEOPLE, Person,
    Reply, Retry, Way,
};
use super::revision::Revision;
use super::shape::{MOST_PARTS, Shape};
use super::state::{Invoked, Message, World};

/// How many acts a walk has, beside its checks.
const ACTS: usize = 48;

/// What a walk may use. It also uses a feature that is not optional in its revision.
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

pub fn walk(seed: u64, revision: Revision, abilities: Abilities) -> Vec<(Label, Act)> {
    let mut picker = Picker {
        random: fastrand::Rng::with_seed(seed),
        abilities,
        world: World::new(revision),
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
        let label = self.acts.len() * MOST_PARTS;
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
        let revision = self.world.revision;
        let uses = |feature, is_served| !revision.is_optional(feature) || (is_rich && is_served);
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
            (self.chance(60) && uses("edits", can.edits), 4, |picker| {
                picker.change_message(Act::Edit)
            }),
            (
                self.chance(60) && uses("unsends", can.unsends),
                2,
                |picker| picker.change_message(Act::Unsend),
            ),
            (
                self.chance(50) && uses("reactions", can.reactions),
                2,
                |picker| picker.react(&AGENTS),
            ),
            (
                self.chance(50) && uses("person-reactions", can.person_reactions),
                4,
                |picker| picker.react(&PEOPLE),
            ),
            (
                self.chance(50) && uses("token-rotation", can.token_rotation),
                1,
                |picker| Some(Act::RotateToken(picker.agent())),
            ),
            (
                self.chance(60) && uses("conversation-lookup", can.conversation_lookup),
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
            // The later messages of a batch find the invocation spent, and are refused.
            acts.extend(pending.map(|(agent, _)| {
                Act::Reply(Reply {
                    agent,
                    asked: (message.label, agent),
                    way: Way::Json,
                    reply_to: None,
                    slip: None,
                    shape: Shape::PLAIN,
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
