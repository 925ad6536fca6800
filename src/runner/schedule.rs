//! The order of a run: most cases side by side, then retries, then the last read, then those that need the clock alone.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::task::JoinSet;

use super::Run;
use super::case::Ended;
use crate::report::CaseResult;
use crate::suite::{Case, Clock, builtin};

/// Where nothing says that all events are in, the last read waits this long for stragglers.
const LINGER: Duration = Duration::from_secs(2);
/// With so few jobs, starting long cases first gains little, and the order of the files is easier to follow.
const FEW_JOBS: usize = 2;

enum Next {
    Report(Box<CaseResult>),
    Retry,
    LastRead(Box<Ended>),
}

struct Tally<'a, F> {
    cases: &'a [Arc<Case>],
    results: Vec<Option<CaseResult>>,
    each: F,
    stopped: bool,
    /// Cases that will be read once more.
    watched: Vec<(usize, Box<Ended>)>,
}

impl<F: FnMut(&mut CaseResult) -> ControlFlow<()>> Tally<'_, F> {
    fn add(&mut self, index: usize, mut result: CaseResult) {
        self.stopped |= (self.each)(&mut result).is_break();
        self.results[index] = Some(result);
    }

    /// Reports a case as not run, if there is a reason to.
    fn passes_over(&mut self, run: &Run, index: usize) -> bool {
        let after_failure = || {
            self.stopped
                .then(|| "--fail-fast stopped the run".to_owned())
        };
        let reason = run
            .halted()
            .or_else(after_failure)
            .or_else(|| run.obstacle(&self.cases[index]));
        reason
            .map(|reason| self.add(index, CaseResult::not_run(&self.cases[index], reason)))
            .is_some()
    }
}

impl Run {
    pub fn runs_alone(&self, case: &Case) -> bool {
        self.capabilities.clock == Clock::Shared && case.needs.moves_clock()
    }

    /// One case, with its retries and its last read straight after it.
    pub async fn one(self: &Arc<Self>, case: &Arc<Case>) -> CaseResult {
        if let Some(reason) = self.halted().or_else(|| self.obstacle(case)) {
            return CaseResult::not_run(case, reason);
        }
        let mut attempt = 0;
        loop {
            let ended = self.attempt(case, attempt, None).await;
            let (again, result) = (ended.deserves_retry(), ended.close().await);
            if !again {
                return result;
            }
            attempt += 1;
        }
    }

    /// Runs cases, and gives their results in the same order. `each` sees them as they end, and may stop the run.
    pub async fn all(
        self: &Arc<Self>,
        cases: &[Arc<Case>],
        each: impl FnMut(&mut CaseResult) -> ControlFlow<()>,
    ) -> Vec<CaseResult> {
        let mut tally = Tally {
            cases,
            results: cases.iter().map(|_| None).collect(),
            each,
            stopped: false,
            watched: Vec::new(),
        };
        let (alone, mut round): (Vec<_>, Vec<_>) =
            (0..cases.len()).partition(|index| self.runs_alone(&cases[*index]));
        if self.settings.jobs > FEW_JOBS {
            let length = |case: &Case| {
                (
                    self.settings.real_time && case.needs.moves_clock(),
                    case.profile.as_ref().map(|_| case.needs.weight),
                )
            };
            round.sort_by_key(|index| Reverse(length(&cases[*index])));
        }
        // A retry waits for the others, so that it meets a target at rest.
        let mut attempt = 0;
        while !round.is_empty() {
            round = self.side_by_side(round, attempt, &mut tally).await;
            attempt += 1;
        }

        let watched = std::mem::take(&mut tally.watched);
        if !watched.is_empty()
            && !tally.stopped
            && self.halted().is_none()
            && !self.serves(builtin::SETTLE)
        {
            let _ = tokio::time::timeout(LINGER, self.interrupted()).await;
        }
        let closing =
            stream::iter(watched).map(async |(index, ended)| (index, ended.close().await));
        let mut closing = closing.buffer_unordered(self.settings.jobs);
        while let Some((index, result)) = closing.next().await {
            tally.add(index, result);
        }

        for index in alone {
            if !tally.passes_over(self, index) {
                tally.add(index, self.one(&cases[index]).await);
            }
        }
        tally.results.into_iter().flatten().collect()
    }

    /// Gives the cases to try again.
    async fn side_by_side(
        self: &Arc<Self>,
        round: Vec<usize>,
        attempt: u32,
        tally: &mut Tally<'_, impl FnMut(&mut CaseResult) -> ControlFlow<()>>,
    ) -> Vec<usize> {
        let (mut queue, mut running, mut again) =
            (round.into_iter().peekable(), JoinSet::new(), Vec::new());
        loop {
            tokio::select! {
                biased;
                // A slot is free only once its case's result is in, so that --fail-fast starts nothing after a failure.
                Some(joined) = running.join_next() => {
                    let (index, next, _slot) = joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic()));
                    match next {
                        Next::Report(result) => tally.add(index, *result),
                        Next::Retry => again.push(index),
                        Next::LastRead(ended) => tally.watched.push((index, ended)),
                    }
                }
                Ok(slot) = self.slots.clone().acquire_owned(), if queue.peek().is_some() => {
                    let Some(index) = queue.next().filter(|index| !tally.passes_over(self, *index)) else { continue };
                    let (run, case) = (self.clone(), tally.cases[index].clone());
                    running.spawn(async move {
                        let ended = run.attempt(&case, attempt, Some(slot)).await;
                        let slot = ended.take_slot();
                        let next = if ended.deserves_retry() {
                            ended.close().await;
                            Next::Retry
                        } else if ended.wants_last_read() {
                            ended.travel_light();
                            Next::LastRead(Box::new(ended))
                        } else {
                            Next::Report(Box::new(ended.close().await))
                        };
                        (index, next, slot)
                    });
                }
                else => return again,
            }
        }
    }
}
