//! The order of a run: the probes of features, then most cases side by side, then those that move a shared clock.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::OptionFuture;
use futures_util::{StreamExt, stream};
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::{JoinError, JoinSet};

use super::attempt::OpenAttempt;
use super::clock::SharedClock;
use super::obstacle::obstacle;
use super::run::Run;
use super::world::World;
use crate::interrupt::Stage;
use crate::judge;
use crate::record::{Attempt, CaseRecord, NoReplay, Obstacle, Record};
use crate::suite::{Case, Clock, builtin};

/// Where nothing says that all events are in, a case's last read comes at least this long after its end.
const WAIT_FOR_LATE_EVENTS: Duration = Duration::from_secs(2);
/// With so few jobs, starting long cases first gains little, and the order of the files is easier to follow.
const FEW_JOBS: usize = 2;
/// Later attempts keep only the exchanges that went wrong, so that reports stay small enough to open.
const ATTEMPTS_WITH_TIMELINES: usize = 200;
/// Later attempts get no script, for which all their exchanges would stay in memory.
const ATTEMPTS_WITH_REPLAYS: usize = 2000;

/// Runs cases. `on_done` sees each one's record once it is whole, and may stop the run.
pub async fn run_cases(
    run: &Arc<Run>,
    cases: &[Arc<Case>],
    mut on_done: impl FnMut(&CaseRecord) -> ControlFlow<()>,
) -> Record {
    let probes = run_probes(run, cases).await;
    let cases = Schedule::new(run, cases, &probes, &mut on_done).run().await;
    Record { cases, probes }
}

/// Probes the features that these cases need. Each is probed once in a run.
pub async fn run_probes(run: &Arc<Run>, cases: &[Arc<Case>]) -> Vec<Arc<CaseRecord>> {
    let mut probed = run.probed.lock().await;
    let mut needed = run.suite.probes_for(cases);
    needed.retain(|probe| !probed.iter().any(|known| known.case.name == probe.name));
    let records = Schedule::new(run, &needed, &[], &mut |_| ControlFlow::Continue(()))
        .run()
        .await;
    probed.extend(records.into_iter().map(Arc::new));
    probed.clone()
}

type OnDone<'a> = &'a mut dyn FnMut(&CaseRecord) -> ControlFlow<()>;

/// Cases are known here by their index in `records`.
struct Schedule<'a> {
    run: &'a Arc<Run>,
    records: Vec<CaseRecord>,
    is_done: Vec<bool>,
    on_done: OnDone<'a>,
    is_stopped: bool,
    /// Cases of which the judge wants another attempt.
    again: Vec<usize>,
    /// Attempts whose steps are over, and that an event which comes late could still fail.
    watched: Vec<(usize, OpenAttempt)>,
    last_watched_at: Instant,
    timelines: usize,
}

/// An attempt whose steps are over.
struct Ended {
    index: usize,
    progress: Progress,
    /// It is free only once the attempt is on record, so that --fail-fast starts nothing after a failure.
    _slot: Option<OwnedSemaphorePermit>,
}

enum Progress {
    Closed(Attempt),
    Watched(OpenAttempt),
}

impl<'a> Schedule<'a> {
    fn new(
        run: &'a Arc<Run>,
        cases: &[Arc<Case>],
        probes: &[Arc<CaseRecord>],
        on_done: OnDone<'a>,
    ) -> Self {
        let record = |case: &Arc<Case>| {
            let is_needed = |probe: &&Arc<CaseRecord>| {
                case.features.iter().any(|name| **name == probe.case.name)
            };
            CaseRecord {
                case: case.clone(),
                probes: probes.iter().filter(is_needed).cloned().collect(),
                attempts: Vec::new(),
                found: None,
            }
        };
        Self {
            run,
            records: cases.iter().map(record).collect(),
            is_done: vec![false; cases.len()],
            on_done,
            is_stopped: false,
            again: Vec::new(),
            watched: Vec::new(),
            last_watched_at: Instant::now(),
            timelines: 0,
        }
    }

    async fn run(mut self) -> Vec<CaseRecord> {
        let run = self.run;
        tokio::select! {
            biased;
            () = self.run_in_order() => {}
            () = run.interrupt.reaches(Stage::Abandoning) => {}
        }
        for (record, is_done) in self.records.iter_mut().zip(self.is_done) {
            if !is_done {
                record
                    .attempts
                    .push(Attempt::not_run(Obstacle::Interrupted));
            }
        }
        self.records
    }

    async fn run_in_order(&mut self) {
        let case = |index: &usize| &self.records[*index].case;
        let is_shared = self.run.capabilities.clock == Clock::Shared;
        let (move_clock, mut others): (Vec<_>, Vec<_>) =
            (0..self.records.len()).partition(|index| is_shared && case(index).needs.moves_clock());
        let (together, mut alone): (Vec<_>, Vec<_>) = move_clock
            .into_iter()
            .partition(|index| can_share_clock(self.run, case(index)));
        if self.run.settings.jobs > FEW_JOBS {
            others.sort_by_key(|index| Reverse(expected_length(self.run, case(index))));
        }
        self.run_to_the_end(others).await;

        self.run_round(together, Some(SharedClock::new())).await;
        self.read_late_events().await;
        // Another attempt of those has the clock to itself.
        alone.append(&mut self.again);
        for index in alone {
            self.run_to_the_end(vec![index]).await;
        }
    }

    /// Runs these cases side by side until the judge wants no more attempts of any.
    /// A new attempt waits for the round before it, so that it meets a target at rest.
    async fn run_to_the_end(&mut self, mut cases: Vec<usize>) {
        while !cases.is_empty() {
            self.run_round(cases, None).await;
            if self.again.is_empty() {
                self.read_late_events().await;
            }
            cases = std::mem::take(&mut self.again);
        }
    }

    /// Makes one attempt of each case.
    async fn run_round(&mut self, cases: Vec<usize>, mut clock: Option<SharedClock>) {
        let (mut round, mut running) = (cases.into_iter().peekable(), JoinSet::new());
        while round.peek().is_some() || !running.is_empty() {
            if let Some(clock) = &mut clock
                && round.peek().is_none()
                && clock.waiting() >= running.len()
            {
                // Once the clock has moved, a late event could not be told from one that the move caused.
                self.read_late_events().await;
                clock.move_to_earliest().await;
            }
            tokio::select! {
                biased;
                Some(joined) = running.join_next() => self.note(joined),
                Ok(slot) = self.run.slots.clone().acquire_owned(), if round.peek().is_some() => {
                    if let Some(index) = round.next() && self.can_start(index) {
                        running.spawn(self.attempt(index, slot, clock.as_ref()));
                    }
                }
                Some(()) = OptionFuture::from(clock.as_mut().map(SharedClock::next_wish)) => {}
            }
        }
    }

    /// If it cannot, its record is finished with the reason.
    fn can_start(&mut self, index: usize) -> bool {
        let record = &self.records[index];
        let has_its_features = record.probes.iter().all(|probe| probe.finished());
        let stopped = self.is_stopped.then_some(Obstacle::FailFast);
        // A case about what the target does not serve needs nothing else of it.
        let lacks = || {
            obstacle(self.run, &record.case)
                .filter(|_| !record.probes.iter().any(|probe| probe.is_unserved()))
        };
        if let Some(obstacle) = self.run.halted().or(stopped).or_else(lacks) {
            self.add(index, Attempt::not_run(obstacle));
            return false;
        }
        if !has_its_features {
            self.finish(index);
        }
        has_its_features
    }

    /// A case's next attempt, as far as it can go before late events are read.
    fn attempt(
        &self,
        index: usize,
        slot: OwnedSemaphorePermit,
        clock: Option<&SharedClock>,
    ) -> impl Future<Output = Ended> + use<> {
        let record = &self.records[index];
        let ticket = clock.map(SharedClock::ticket);
        let world = World::new(
            self.run.clone(),
            record.case.clone(),
            record.attempts.len(),
            slot,
            ticket,
        );
        async move {
            let (open, _slot) = OpenAttempt::run(world).await;
            let progress = if open.awaits_late_events() {
                Progress::Watched(open)
            } else {
                Progress::Closed(open.close().await)
            };
            Ended {
                index,
                progress,
                _slot,
            }
        }
    }

    fn note(&mut self, joined: Result<Ended, JoinError>) {
        let Ended {
            index,
            progress,
            _slot,
        } = joined.unwrap_or_else(|panic| resume_unwind(panic.into_panic()));
        match progress {
            Progress::Closed(attempt) => self.add(index, attempt),
            Progress::Watched(open) => {
                self.watched.push((index, open));
                self.last_watched_at = Instant::now();
            }
        }
    }

    async fn read_late_events(&mut self) {
        let (run, watched) = (self.run, std::mem::take(&mut self.watched));
        if watched
            .iter()
            .any(|(index, _)| !self.records[*index].case.is_hasty)
            && !self.is_stopped
            && run.halted().is_none()
            && !run.serves(builtin::SETTLE)
        {
            let wait = WAIT_FOR_LATE_EVENTS.saturating_sub(self.last_watched_at.elapsed());
            let _ = tokio::time::timeout(wait, run.interrupted()).await;
        }
        let closing = stream::iter(watched).map(async |(index, open)| (index, open.close().await));
        let mut closing = closing.buffer_unordered(run.settings.jobs);
        while let Some((index, attempt)) = closing.next().await {
            self.add(index, attempt);
        }
    }

    fn add(&mut self, index: usize, mut attempt: Attempt) {
        if !attempt.exchanges.is_empty() && !self.run.settings.trace {
            self.timelines += 1;
            if self.timelines > ATTEMPTS_WITH_TIMELINES {
                attempt.exchanges = Vec::new();
            }
            if self.timelines > ATTEMPTS_WITH_REPLAYS {
                for breach in &mut attempt.breaches {
                    breach.replay = Err(NoReplay::Incomplete);
                }
            }
        }
        self.records[index].attempts.push(attempt);
        if judge::wants_another_attempt(&self.records[index]) {
            self.again.push(index);
        } else {
            self.finish(index);
        }
    }

    fn finish(&mut self, index: usize) {
        self.is_done[index] = true;
        self.is_stopped |= (self.on_done)(&self.records[index]).is_break();
    }
}

/// Waiting for others adds real time, which a case about timing cannot have and a user's own does not expect.
fn can_share_clock(run: &Run, case: &Case) -> bool {
    run.suite.carries(case)
        && case.tries == 1
        && !case.needs.clock_at_will
        && !run.target.throttle.is_one_at_a_time()
}

/// A user's own cases keep the order of their files.
fn expected_length(run: &Run, case: &Case) -> (bool, Option<u32>) {
    let really_waits = run.settings.real_time && case.needs.moves_clock();
    (
        really_waits,
        case.profile.as_ref().map(|_| case.needs.weight),
    )
}
