//! An attempt's slot, its stopwatch, and how quickly the target has answered it.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// After waiting this many seconds for other cases, more time may have passed on the target than a case allows for.
const LONGEST_WAIT_FOR_OTHERS: u32 = 5;

pub struct Pacing {
    slot: Mutex<Option<OwnedSemaphorePermit>>,
    started: Instant,
    times: Mutex<Times>,
}

#[derive(Default)]
struct Times {
    slowest: Duration,
    latency: Option<RangeInclusive<Duration>>,
    really_waited: Duration,
    waited_for_others: Duration,
}

impl Pacing {
    pub fn new(slot: OwnedSemaphorePermit) -> Self {
        Self {
            slot: Mutex::new(Some(slot)),
            started: Instant::now(),
            times: Mutex::default(),
        }
    }

    pub fn give_up_slot(&self) -> Option<OwnedSemaphorePermit> {
        self.slot.lock().unwrap().take()
    }

    pub async fn take_slot(&self, slots: &Arc<Semaphore>) {
        let slot = slots.clone().acquire_owned().await.ok();
        *self.slot.lock().unwrap() = slot;
    }

    /// Notes an exchange that the target had no reason to hold. Only a `plain` one shows its latency:
    /// one with a documented route that is no poll.
    pub fn note_answer(&self, took: Duration, is_plain: bool) {
        let mut times = self.times.lock().unwrap();
        times.slowest = times.slowest.max(took);
        if is_plain {
            let (least, most) = times
                .latency
                .take()
                .map_or((took, took), RangeInclusive::into_inner);
            times.latency = Some(least.min(took)..=most.max(took));
        }
    }

    pub fn slowest(&self) -> Duration {
        self.times.lock().unwrap().slowest
    }

    /// From the quickest plain exchange to the slowest.
    pub fn latency(&self) -> RangeInclusive<Duration> {
        self.times
            .lock()
            .unwrap()
            .latency
            .clone()
            .unwrap_or(Duration::ZERO..=Duration::ZERO)
    }

    /// Notes time that is waited out in place of moving a clock, and gives the sum so far.
    pub fn note_real_wait(&self, time: Duration) -> Duration {
        let mut times = self.times.lock().unwrap();
        times.really_waited = times.really_waited.saturating_add(time);
        times.really_waited
    }

    pub fn note_wait_for_others(&self, time: Duration) {
        let mut times = self.times.lock().unwrap();
        times.waited_for_others = times.waited_for_others.saturating_add(time);
    }

    /// The limit in seconds, if the waits for other cases have passed it.
    pub fn waited_too_long(&self) -> Option<u32> {
        let waited = self.times.lock().unwrap().waited_for_others;
        Some(LONGEST_WAIT_FOR_OTHERS).filter(|limit| waited > Duration::from_secs((*limit).into()))
    }

    /// How long the attempt has run, less its real waits.
    pub fn stopwatch(&self) -> Duration {
        self.started
            .elapsed()
            .saturating_sub(self.times.lock().unwrap().really_waited)
    }
}
