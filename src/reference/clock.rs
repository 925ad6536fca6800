//! One clock per world: real time plus an offset, with timers.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use tokio::sync::watch;

use super::error::{Outcome, invalid};
use super::ids::{AgentId, InviteId, WebhookId};

/// A hundred years, which keeps every moment within 64 bits of nanoseconds.
const MAX_OFFSET: Duration = Duration::from_hours(876_000);

/// A moment, as the time since the Unix epoch.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time(pub(super) Duration);

impl Time {
    fn real() -> Self {
        Self(std::time::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    pub(super) fn plus(self, span: Duration) -> Self {
        Self(self.0 + span)
    }

    pub(super) fn since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let timestamp = Timestamp::from_millisecond(self.0.as_millis() as i64);
        let timestamp = timestamp.map_err(serde::ser::Error::custom)?;
        serializer.collect_str(&format_args!("{timestamp:.3}"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WorldId(usize);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timer {
    CloseInvite(InviteId),
    Deliver(Delivery),
}

/// One event on its way to one endpoint.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Delivery {
    pub(super) agent: AgentId,
    /// An index into the agent's log.
    pub(super) event: usize,
    pub(super) webhook: WebhookId,
    /// Counted from 1.
    pub(super) attempt: u32,
}

#[derive(Default)]
struct World {
    offset: Duration,
    timers: BTreeSet<(Time, Timer)>,
    advanced: watch::Sender<()>,
}

#[derive(Default)]
pub(super) struct Clock {
    labels: HashMap<String, WorldId>,
    worlds: Vec<World>,
    /// The real times at which to look at a world's timers, so that idle worlds cost nothing.
    alarms: BTreeSet<(Time, WorldId)>,
}

impl Clock {
    pub(super) fn world(&mut self, label: &str) -> WorldId {
        *self.labels.entry(label.to_owned()).or_insert_with(|| {
            let id = WorldId(self.worlds.len());
            self.worlds.push(World::default());
            id
        })
    }

    pub(super) fn now(&self, world: WorldId) -> Time {
        Time::real().plus(self.worlds[world.0].offset)
    }

    pub(super) fn advance(&mut self, world: WorldId, span: Duration) -> Outcome<()> {
        let offset = self.worlds[world.0].offset.saturating_add(span);
        invalid("a clock runs at most 100 years ahead").unless(offset <= MAX_OFFSET)?;
        self.worlds[world.0].offset = offset;
        self.worlds[world.0].advanced.send_replace(());
        self.set_alarm(world);
        Ok(())
    }

    /// Wakes a task that sleeps in real time whenever this world's clock jumps.
    pub(super) fn watch_advances(&self, world: WorldId) -> watch::Receiver<()> {
        self.worlds[world.0].advanced.subscribe()
    }

    pub(super) fn schedule(&mut self, world: WorldId, due: Time, timer: Timer) {
        self.worlds[world.0].timers.insert((due, timer));
        self.set_alarm(world);
    }

    /// Takes the next timer that has come due, in any world.
    pub(super) fn take_due(&mut self) -> Option<Timer> {
        while self.alarms.first()?.0 <= Time::real() {
            let (_, world) = self.alarms.pop_first()?;
            let now = self.now(world);
            let timers = &mut self.worlds[world.0].timers;
            let is_due = timers.first().is_some_and(|(due, _)| *due <= now);
            let taken = if is_due { timers.pop_first() } else { None };
            self.set_alarm(world);
            if let Some((_, timer)) = taken {
                return Some(timer);
            }
        }
        None
    }

    fn set_alarm(&mut self, id: WorldId) {
        let world = &self.worlds[id.0];
        if let Some((due, _)) = world.timers.first() {
            self.alarms
                .insert((Time(due.0.saturating_sub(world.offset)), id));
        }
    }
}
