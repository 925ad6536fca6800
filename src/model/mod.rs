//! A model of Relay's group contract, which turns a seed into a *walk*: an ordinary case of some dozens of acts.
//!
//! `pick` chooses acts at random. `World::apply` works out what the docs promise for each, and writes the steps that
//! check it. An act whose outcome the docs leave open is left out. This shares no code with the reference.
//! `revision.rs` has all that differs between the revisions of the docs.
//!
//! Throughout, a method that does an act returns `None` to leave it out, mostly by way of `require(..)?`.

mod accounts;
mod act;
mod actors;
mod answers;
mod checks;
mod clock;
mod edits;
mod groups;
mod invites;
mod messages;
mod other_events;
mod patterns;
mod pick;
mod reactions;
mod replies;
mod retries;
mod revision;
mod seeds;
mod shape;
mod simplify;
mod state;
mod streams;
mod talk;
mod yaml;

use serde_json::{Map, Value, json};

use self::act::{Act, Label};
pub use self::pick::Abilities;
pub use self::revision::Revision;
pub use self::seeds::{fixed_walk, fixed_walks_file, fixed_walks_name};
use self::state::{World, require};

/// What a step of a walk is blamed on if it names no rule.
pub const WALK_RULE: &str = "group.any-order";
/// The model counts on no more time passing than the walk asks for. This is well within the shortest window.
const LONGEST_WALK_SECONDS: u32 = 100;

/// A list of acts. Any part of it is a walk too, since an act that no longer applies is left out.
#[derive(Clone)]
pub struct Walk {
    revision: Revision,
    acts: Vec<(Label, Act)>,
}

/// What a walk is written down for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// To look for any fault.
    Search,
    /// To show that this requirement is broken.
    Show(&'a str),
}

impl Walk {
    pub fn from_seed(seed: u64, revision: Revision, abilities: Abilities) -> Self {
        Self {
            revision,
            acts: pick::walk(seed, revision, abilities),
        }
    }

    pub fn len(&self) -> usize {
        self.acts.len()
    }

    /// The walk less these acts, and less those that then no longer apply.
    pub fn without(&self, dropped: std::ops::Range<usize>) -> Self {
        let mut acts = self.acts.clone();
        acts.drain(dropped.start..dropped.end.min(self.len()));
        self.with_acts(acts)
    }

    /// `first` comes before `second`.
    pub fn without_both(&self, first: usize, second: usize) -> Self {
        let mut acts = self.acts.clone();
        acts.remove(second);
        acts.remove(first);
        self.with_acts(acts)
    }

    /// The walks in which one act is simpler.
    pub fn simplifications(&self) -> impl Iterator<Item = Self> {
        self.acts
            .iter()
            .enumerate()
            .flat_map(move |(index, (_, act))| {
                act.simpler().into_iter().map(move |simpler| {
                    let mut acts = self.acts.clone();
                    acts[index].1 = simpler;
                    self.with_acts(acts)
                })
            })
    }

    fn with_acts(&self, mut acts: Vec<(Label, Act)>) -> Self {
        let mut world = World::new(self.revision);
        acts.retain(|(label, act)| world.apply(*label, act).is_some());
        Self { acts, ..*self }
    }

    fn play(&self) -> World {
        let mut world = World::new(self.revision);
        for (label, act) in &self.acts {
            world.apply(*label, act);
        }
        world
    }

    /// The walk as an item of `cases`. `None` if it checks nothing.
    pub fn to_yaml(&self, id: &str, purpose: Purpose) -> Option<String> {
        let world = self.play();

        if !world.steps.iter().any(is_a_check) {
            return None;
        }
        let mut case = Map::new();
        case.insert("id".into(), id.into());
        let date = self.revision.date();
        let [oldest, .., newest] = Revision::ALL;
        if self.revision != oldest {
            case.insert("since".into(), date.into());
        }
        // A case that shows a finding has no `until`, so that it stays a test under later revisions.
        if self.revision != newest && matches!(purpose, Purpose::Search) {
            case.insert("until".into(), date.into());
        }
        if let Purpose::Show(rule) = purpose {
            case.insert("covers".into(), json!([rule]));
        } else {
            case.insert("covers".into(), json!([WALK_RULE]));
            case.insert("spot_check".into(), true.into());
            // Only a stream that times out can meet with bad timing.
            let tries = if world.timed_out.is_empty() { 1 } else { 3 };
            case.insert("tries".into(), tries.into());
        }
        if !world.needs().is_empty() {
            case.insert("needs".into(), json!(world.needs()));
        }
        case.insert("given".into(), world.given());
        let steps = match purpose {
            Purpose::Show(_) => world.steps.into(),
            Purpose::Search => {
                let steps = world.steps_with_idle_limits();
                json!([{ "timing": { "slower_than": LONGEST_WALK_SECONDS }, "steps": steps }])
            }
        };
        case.insert("steps".into(), steps);
        Some(yaml::list_item(&case.into(), 1))
    }
}

fn is_a_check(step: &Value) -> bool {
    ["matches", "expect", "event", "no_event", "canary"]
        .iter()
        .any(|key| step.get(key).is_some())
}

impl World {
    /// Does an act, and adds the steps that check it. `None` leaves the world as it was.
    fn apply(&mut self, label: Label, act: &Act) -> Option<()> {
        match *act {
            Act::PlantCanary(reader) => self.plant_canary(reader),
            Act::EnableDetail(detail) => require(self.details.insert(detail)),
            Act::Install(person, agent) => self.install(person, agent),
            Act::Uninstall(person, agent) => self.uninstall(person, agent),
            Act::Block(person, agent) => self.block(person, agent),
            Act::RotateToken(agent) => self.rotate_token(agent),
            Act::MoveClock => self.move_clock(),
            Act::Create {
                creator,
                ref others,
                crowd,
            } => self.create(label, creator, others, crowd),
            Act::Add(group, member) => self.add(group, member),
            Act::Remove(group, member) => self.remove(group, member),
            Act::Leave(group, person) => self.leave(group, person),
            Act::Update(group, change) => self.update(group, change),
            Act::Say(ref say) => self.say(label, say),
            Act::Reply(ref reply) => self.reply(label, reply),
            Act::FinishStream(opened) => self.finish_stream(opened),
            Act::Retry(reply, retry) => self.retry(reply, retry),
            Act::ShowTyping { agent, invocation } => self.show_typing(agent, invocation),
            Act::Edit(actor, message) => self.edit(actor, message),
            Act::Unsend(actor, message) => self.unsend(actor, message),
            Act::React(reaction) => self.react(reaction),
            Act::Propose(ref proposal) => self.propose(label, proposal),
            Act::ProposeAgain { invite, is_same } => self.propose_again(invite, is_same),
            Act::Answer {
                invite,
                person,
                accepts,
            } => self.answer(invite, person, accepts),
            Act::Check(check) => self.check(check),
        }
    }
}
