//! Choosing acts at random. Each walk favours a few kinds, and reuses few entities, so that they collide.

mod audit;
mod generators;

use super::act::{Act, Detail, Invocation, Label};
use super::actors::{AGENTS, Actor, Agent, PEOPLE, Person};
use super::revision::Revision;
use super::shape::MOST_PARTS;
use super::state::{InvocationState, Message, World};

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

/// Draws one kind of act, if the world allows one.
type Generator = fn(&mut Picker) -> Option<Act>;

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
    let generators = picker.choose_generators(has_invites);
    picker.set_the_scene(has_invites);
    picker.add_random_acts(&generators, ACTS / 2);
    picker.audit_halfway();
    picker.add_random_acts(&generators, ACTS / 2);
    picker.audit_at_the_end();
    picker.acts
}

impl Picker {
    /// Tells whether the act applied, and so became part of the walk.
    fn add(&mut self, act: Act) -> bool {
        // The labels in between are for the later messages of a batch.
        let label = self.acts.len() * MOST_PARTS;
        let applies = self.world.apply(label, &act).is_some();
        if applies {
            self.acts.push((label, act));
        }
        applies
    }

    /// Checks do not count towards `wanted`.
    fn add_random_acts(&mut self, generators: &[Generator], wanted: usize) {
        let mut added = 0;
        // Most draws apply. The bound is for a world in which none does.
        for _ in 0..ACTS * 20 {
            if let Some(generate) = self.one_of(generators)
                && let Some(act) = generate(self)
            {
                let is_check = matches!(act, Act::Check(_));
                if self.add(act) && !is_check {
                    added += 1;
                }
            }
            if added == wanted {
                break;
            }
        }
    }

    /// The generators of this walk, each as often as its weight.
    fn choose_generators(&mut self, has_invites: bool) -> Vec<Generator> {
        // Most walks use no optional feature, so that they run on any target.
        let uses_optional = self.chance(35);
        let has_talk = !has_invites || uses_optional || self.chance(60);
        let mut generators = Vec::new();
        let mut offer = |weight, generator: Generator| {
            generators.extend(std::iter::repeat_n(generator, weight))
        };
        offer(1, |picker| picker.create(false));
        offer(7, Self::change_members);
        offer(2, Self::update);
        offer(2, Self::look);
        if has_talk {
            offer(8, Self::say);
            offer(9, Self::reply);
            offer(3, Self::retry);
            offer(1, Self::show_typing);
        } else {
            offer(1, Self::say);
            offer(1, Self::reply);
        }
        if has_invites {
            offer(5, Self::propose);
            offer(10, Self::answer);
        }
        if self.chance(50) {
            offer(3, Self::change_installation);
        }
        if self.chance(40) {
            offer(2, Self::move_clock);
        }

        let (can, revision) = (self.abilities, self.world.revision);
        let may_use =
            |feature, is_served| !revision.is_optional(feature) || (uses_optional && is_served);
        if self.chance(60) && may_use("edits", can.edits) {
            offer(4, |picker| picker.change_message(Act::Edit));
        }
        if self.chance(60) && may_use("unsends", can.unsends) {
            offer(2, |picker| picker.change_message(Act::Unsend));
        }
        if self.chance(50) && may_use("reactions", can.reactions) {
            offer(2, |picker| picker.react(&AGENTS));
        }
        if self.chance(50) && may_use("person-reactions", can.person_reactions) {
            offer(4, |picker| picker.react(&PEOPLE));
        }
        if self.chance(50) && may_use("token-rotation", can.token_rotation) {
            offer(1, |picker| Some(Act::RotateToken(picker.agent())));
        }
        if self.chance(60) && may_use("conversation-lookup", can.conversation_lookup) {
            offer(5, Self::look_up_conversation);
        }
        generators
    }

    fn set_the_scene(&mut self, has_invites: bool) {
        for reader in [None, Some(AGENTS[0]), Some(AGENTS[1])] {
            self.add(Act::PlantCanary(reader));
        }
        for detail in Detail::ALL {
            self.add(Act::EnableDetail(detail));
        }
        for (person, agent) in pairs() {
            if self.chance(if has_invites { 85 } else { 20 }) {
                self.add(Act::Install(person, agent));
            }
        }
        let crowd = self.chance(12);
        // A draw may name no agent, and every walk needs a first group.
        while self.world.groups.is_empty() {
            if let Some(act) = self.create(crowd) {
                self.add(act);
            }
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    /// It draws a `u32`, so that a seed gives the same walk on every platform.
    fn one_of<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        if items.is_empty() {
            return None;
        }
        let index = self.random.u32(..items.len() as u32);
        Some(items.swap_remove(index as usize))
    }

    fn some_of(&mut self, actors: &[Actor], percent: u32) -> Vec<Actor> {
        let mut chosen = Vec::new();
        for &actor in actors {
            if self.chance(percent) {
                chosen.push(actor);
            }
        }
        chosen
    }

    fn person(&mut self) -> Person {
        PEOPLE[self.random.u32(..PEOPLE.len() as u32) as usize]
    }

    fn agent(&mut self) -> Agent {
        AGENTS[usize::from(self.chance(40))]
    }

    fn group_labels(&self) -> Vec<Label> {
        self.world.groups.keys().copied().collect()
    }

    fn group(&mut self) -> Option<Label> {
        self.one_of(self.group_labels())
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

    /// Oldest first.
    fn invocations(&self, must_be_pending: bool) -> Vec<Invocation> {
        let mut invocations = Vec::new();
        for message in &self.world.messages {
            for (&agent, &state) in &message.invocations {
                if !must_be_pending || state == InvocationState::Pending {
                    invocations.push(Invocation {
                        message: message.label,
                        agent,
                    });
                }
            }
        }
        invocations
    }

    fn invocation(&mut self) -> Option<Invocation> {
        let must_be_pending = self.chance(75);
        let invocations = self.invocations(must_be_pending);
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
