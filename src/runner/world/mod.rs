//! The state of one attempt. Each part guards its own, since steps may run side by side.

mod actors;
mod canaries;
mod feeds;
mod held;
mod limits;
mod log;
mod output;
mod pacing;
mod replay;
mod story;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::OwnedSemaphorePermit;

pub use self::actors::{Actor, Actors, Credentials};
pub use self::canaries::{Canaries, Canary};
pub use self::feeds::{Claim, Feed, Feeds, Lasts, SharedFeed, Supply};
pub use self::held::{HeldRequest, HeldRequests};
pub use self::limits::Counted;
pub use self::log::Log;
pub use self::output::Output;
pub use self::pacing::Pacing;
pub use self::story::ActNumber;
use super::clock::ClockTicket;
use super::run::Run;
use crate::suite::{Case, Transport};
use crate::target::Trace;
use crate::text;

pub struct World {
    pub run: Arc<Run>,
    pub case: Arc<Case>,
    /// What the control API knows this world by.
    pub label: String,
    pub trace: Trace,
    pub earlier_attempts: usize,
    /// Set if it waits for the clock together with other cases.
    pub shared_clock: Option<ClockTicket>,
    pub actors: Actors,
    pub canaries: Canaries,
    pub feeds: Feeds,
    pub held: HeldRequests,
    pub pacing: Pacing,
    acts: AtomicU64,
}

impl World {
    pub fn new(
        run: Arc<Run>,
        case: Arc<Case>,
        earlier_attempts: usize,
        slot: OwnedSemaphorePermit,
        shared_clock: Option<ClockTicket>,
    ) -> Self {
        Self {
            trace: Trace::new(&case.name),
            shared_clock,
            run,
            case,
            label: text::random(20),
            earlier_attempts,
            actors: Actors::default(),
            canaries: Canaries::default(),
            feeds: Feeds::default(),
            held: HeldRequests::default(),
            pacing: Pacing::new(slot),
            acts: 0.into(),
        }
    }

    pub fn transport(&self) -> Option<Transport> {
        self.case.events.or(self.run.transport)
    }

    /// Notes that something was done which may have caused an event.
    pub fn count_act(&self) {
        self.acts.fetch_add(1, Relaxed);
    }

    pub fn acts(&self) -> u64 {
        self.acts.load(Relaxed)
    }

    /// Whether a held request takes up the only connection that the target serves.
    pub fn blocks_the_target(&self) -> bool {
        self.run.target.throttle.is_one_at_a_time() && self.held.any_open()
    }
}
