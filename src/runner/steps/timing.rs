//! Steps that depend on time: `within`, `timing` and `takes`.

use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;

use crate::check::{Mismatch, Root};
use crate::record::{Breach, Stop};
use crate::runner::context::{Flow, StepContext, TimeLimit};
use crate::runner::expectation::Expectation;
use crate::runner::world::Output;
use crate::suite::{Kind, Scope, Step, Takes, visit_steps};

/// Runs a step without regard to its timing keys.
type RunStep = for<'a> fn(
    StepContext<'a>,
    &'a Step,
    &'a mut Scope,
    Option<&'a Expectation>,
) -> BoxFuture<'a, Flow<Output>>;

pub fn applies_to(step: &Step) -> bool {
    step.within.is_some() || step.timing.is_some() || step.takes.is_some() || step.kind.is_burst()
}

pub async fn run_timed(
    outer: StepContext<'_>,
    step: &Step,
    scope: &mut Scope,
    imposed: Option<&Expectation>,
    run_step: RunStep,
) -> Flow<Output> {
    let statuses = outer.status_pattern(
        step.timing
            .as_ref()
            .and_then(|timing| timing.status.as_ref()),
        scope,
    )?;
    let starts_burst = !outer.in_burst && needs_quiet(step);
    let pacing = &outer.world.pacing;
    let timed = async {
        if let Kind::Race(racers) = &step.kind
            && starts_burst
        {
            Box::pin(outer.world.run.target.open_connections(racers.len())).await;
        }
        let ends_at = |seconds: u32| pacing.stopwatch() + Duration::from_secs(seconds.into());
        let own_limit = step.time_limit().map(|seconds| TimeLimit {
            seconds,
            ends_at: ends_at(seconds),
        });
        let context = StepContext {
            timing: statuses.as_ref().or(outer.timing),
            time_limit: own_limit
                .into_iter()
                .chain(outer.time_limit)
                .min_by_key(|limit| limit.ends_at),
            in_burst: outer.in_burst || starts_burst,
            skips_throttle: outer.skips_throttle || !has_time_to_wait(step),
            ..outer
        };
        let running = run_step(context, step, scope, imposed);
        let outcome = match step.takes {
            Some(takes) => check_duration(context, takes, running).await,
            None => running.await,
        };
        let passed_limit =
            own_limit.filter(|limit| step.within.is_some() && pacing.stopwatch() > limit.ends_at);
        match passed_limit {
            Some(limit) if outcome.as_ref().err().is_none_or(Stop::is_mild) => {
                Err(Stop::TooSlow(limit.seconds as f32))
            }
            _ => outcome,
        }
    };
    if starts_burst {
        outer
            .world
            .run
            .target
            .throttle
            .in_quiet(!matches!(step.kind, Kind::Race(_)), timed)
            .await
    } else {
        timed.await
    }
}

/// Whether all that a step asks is to be done within a minute or more.
fn has_time_to_wait(step: &Step) -> bool {
    let names_a_status = step
        .timing
        .as_ref()
        .is_some_and(|timing| timing.status.is_some());
    step.time_limit() >= Some(60)
        && step.takes.is_none()
        && !names_a_status
        && !step.kind.is_burst()
}

/// A burst needs a quiet target. So does a stopwatch around one, or it would count the wait for the quiet.
fn needs_quiet(step: &Step) -> bool {
    let mut has_burst = step.kind.is_burst();
    if step.time_limit().is_some() {
        visit_steps(step.kind.nested(), |inner| {
            has_burst |= inner.kind.is_burst()
        });
    }
    has_burst
}

/// The target's latency is not held against it. Where that varies too much to tell, the step is not judged.
async fn check_duration(
    context: StepContext<'_>,
    takes: Takes,
    running: impl Future<Output = Flow<Output>>,
) -> Flow<Output> {
    let (quickest, slowest) = context.world.pacing.latency().into_inner();
    let most_latency = slowest + (slowest - quickest) + Duration::from_millis(20);
    let started = Instant::now();
    let fail = |message: String, bound: String, seconds: f32, output: Output| {
        let rounded = (f64::from(seconds) * 100.0).round() / 100.0;
        let mut breach = context.breach(message, output.exchange.as_ref());
        breach.circumstances.named_as_timing = true;
        Err(context.fail(Breach {
            mismatches: vec![Mismatch::in_words(
                Root::Seconds,
                bound,
                Some(rounded.into()),
            )],
            ..breach
        }))
    };
    let beyond_latency = || started.elapsed().saturating_sub(quickest).as_secs_f32();
    let output = match takes.at_most {
        None => running.await?,
        Some(most) => {
            match tokio::time::timeout(Duration::from_secs_f32(most) + most_latency, running).await
            {
                Ok(Ok(_)) if beyond_latency() > most => return Err(Stop::TooSlow(most)),
                Ok(outcome) => outcome?,
                Err(_) => {
                    return fail(
                        format!("no answer within {most} s"),
                        format!("at most {most}"),
                        beyond_latency(),
                        Output::default(),
                    );
                }
            }
        }
    };
    match takes.at_least {
        Some(least) if beyond_latency() < least => fail(
            "the answer came too soon".to_owned(),
            format!("at least {least}"),
            beyond_latency(),
            output,
        ),
        _ => Ok(output),
    }
}
