//! One attempt from start to end: set-up, steps, the checks that outlive them, clean-up.

use std::time::{Duration, Instant};

use tokio::sync::OwnedSemaphorePermit;

use super::context::{Flow, StepContext};
use super::events::{claims, inbox};
use super::world::{Log, World};
use super::{given, steps};
use crate::record::{Attempt, Obstacle, Stop};
use crate::suite::Scope;

/// How long clean-up may take after an interrupt.
const HURRIED_CLEAN_UP: Duration = Duration::from_secs(2);

/// An attempt whose steps are over, and whose world is still there.
pub struct OpenAttempt {
    world: Box<World>,
    log: Box<Log>,
    stop: Option<Stop>,
    took: Duration,
}

impl OpenAttempt {
    /// Runs the steps of a world's case, and gives its slot back.
    pub async fn run(world: World) -> (Self, Option<OwnedSemaphorePermit>) {
        let started = Instant::now();
        let (log, world) = (
            Box::new(Log::new(&world.label, world.run.settings.trace)),
            Box::new(world),
        );
        let context = StepContext::new(&world, &log, steps::run_steps);
        let mut scope = context.fresh_scope();

        let stop = unless_interrupted(&world, run_case(context, &mut scope))
            .await
            .err();
        world.held.cut_off_all();
        if !world.case.finally.is_empty() {
            Box::pin(clean_up(&world, async |context| {
                run_finally(context, &mut scope).await
            }))
            .await;
        }
        if stop.is_none() {
            log.discard_exchanges_if_clean();
        }
        let slot = world.pacing.give_up_slot();
        (
            Self {
                world,
                log,
                stop,
                took: started.elapsed(),
            },
            slot,
        )
    }

    /// Whether an event that comes late could still break a rule.
    pub fn awaits_late_events(&self) -> bool {
        self.stop.as_ref().is_none_or(Stop::is_mild) && claims::any_stand(&self.world)
    }

    /// Reads the late events, takes down the webhooks, and gives the record.
    pub async fn close(mut self) -> Attempt {
        if self.awaits_late_events() {
            let context = StepContext::new(&self.world, &self.log, steps::run_steps);
            let last_read =
                unless_interrupted(&self.world, Box::pin(claims::check_again(context))).await;
            self.stop = last_read.err().or(self.stop);
        }
        if self.world.feeds.any_open() {
            Box::pin(clean_up(&self.world, async |context| {
                inbox::unsubscribe_all(context).await
            }))
            .await;
        }
        let case = &self.world.case;
        let may_leave_traces = !case.read_only && case.needs.actions.is_empty();
        let mut attempt = self.log.into_attempt(self.stop, self.took);
        attempt.left_traces &= may_leave_traces;
        attempt
    }
}

async fn run_case(context: StepContext<'_>, scope: &mut Scope) -> Flow<()> {
    let case = &context.world.case;
    if !case.needs.actions.is_empty() || case.needs.test_agent {
        Box::pin(given::set_up(context, scope)).await?;
    }
    let steps = context.run_steps(&case.steps, scope, None).await;
    if steps.as_ref().err().is_none_or(Stop::is_mild) {
        Box::pin(claims::check_at_the_end(context)).await?;
    }
    steps.map(drop)
}

/// Each step runs, whatever became of the one before.
async fn run_finally(context: StepContext<'_>, scope: &mut Scope) {
    for step in context.world.case.finally.chunks(1) {
        let _ = context.run_steps(step, scope, None).await;
    }
}

async fn unless_interrupted(world: &World, work: impl Future<Output = Flow<()>>) -> Flow<()> {
    tokio::select! {
        biased;
        () = world.run.interrupted() => Err(Stop::NotRun(Obstacle::Interrupted)),
        outcome = work => outcome,
    }
}

/// Clean-up writes to a log that nobody reads, and does not hold up an interrupt for long.
async fn clean_up(world: &World, work: impl AsyncFnOnce(StepContext<'_>)) {
    let unread = Log::new(&world.label, false);
    let hurry = async {
        world.run.interrupted().await;
        tokio::time::sleep(HURRIED_CLEAN_UP).await;
    };
    tokio::select! {
        () = work(StepContext::new(world, &unread, steps::run_steps)) => {}
        () = hurry => {}
    }
}
