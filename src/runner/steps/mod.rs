//! From a step to its output: who acts, how it is timed, what it does, and what is made of its value.

mod loops;
mod timing;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::context::{Flow, StepContext};
use super::events::{inbox, wait};
use super::expectation::Expectation;
use super::world::{Actor, Canary, Counted, Output};
use super::{actions, http, story};
use crate::check::{Expected, Pattern, Root};
use crate::record::{Exchange, NoReplay, Stop};
use crate::source::Span;
use crate::suite::{Form, Kind, Level, Scope, Step, Template};
use crate::text;

/// The statuses with which a server says that it has no such route.
const UNSERVED: [u16; 3] = [404, 405, 501];

/// Gives the last step's output. `imposed` is a caller's `expect`, for that step.
pub fn run_steps<'a>(
    context: StepContext<'a>,
    steps: &'a [Step],
    scope: &'a mut Scope,
    imposed: Option<&'a Expectation>,
) -> BoxFuture<'a, Flow<Output>> {
    Box::pin(async move {
        let mut last = Output::default();
        for (index, step) in steps.iter().enumerate() {
            let is_last = index + 1 == steps.len();
            let context = StepContext {
                value_is_used: is_last && context.value_is_used,
                ..context.nth(index)
            };
            last = run_step(context, step, scope, imposed.filter(|_| is_last)).await?;
        }
        Ok(last)
    })
}

async fn run_step(
    outer: StepContext<'_>,
    step: &Step,
    scope: &mut Scope,
    imposed: Option<&Expectation>,
) -> Flow<Output> {
    let mut context = StepContext {
        step: &step.site,
        own_step: own_step(outer, step),
        named_rule: outer.named_rule.or(step.covers.as_ref()),
        in_precondition: outer.in_precondition || step.precondition,
        value_is_used: outer.value_is_used
            || step.save.is_some()
            || step.matches.is_some()
            || step.filter.is_some(),
        ..outer
    };
    context.count_towards_limit(Counted::Steps)?;
    // A loop that never waits must still give way to other cases, and to an interrupt.
    tokio::task::coop::consume_budget().await;
    let actor;
    if let Some(written) = &step.actor {
        actor = find_actor(context, written.as_deref(), scope)?;
        context.actor = actor.as_ref();
        context.bind_actor(scope);
    }
    let outcome = if timing::applies_to(step) {
        Box::pin(timing::run_timed(
            context,
            step,
            scope,
            imposed,
            run_untimed,
        ))
        .await
    } else {
        perform_and_check(context, step, scope, imposed).await
    };
    if step.actor.is_some() {
        outer.bind_actor(scope);
    }
    // After a broken `should`, the steps that follow may still be about something else.
    let goes_on = outer.named_rule.is_none()
        && (step.covers.is_some() || outer.world.case.level() == Level::Must);
    match outcome {
        Err(Stop::Breach {
            level: Level::Should,
            ..
        }) if step.precondition => Err(Stop::NotApplicable),
        Err(Stop::Breach {
            level: Level::Should,
            ..
        }) if goes_on => Ok(Output::default()),
        outcome => outcome,
    }
}

/// Where in the case itself a reader finds this step. One from an anchor or an action is found by what led to it.
fn own_step(outer: StepContext<'_>, step: &Step) -> Option<Span> {
    let case = &outer.world.case;
    if outer.caller.is_some() {
        outer.own_step
    } else if case.whole.contains(step.listed) {
        Some(step.listed)
    } else {
        outer.own_step.or(Some(case.site.span))
    }
}

fn run_untimed<'a>(
    context: StepContext<'a>,
    step: &'a Step,
    scope: &'a mut Scope,
    imposed: Option<&'a Expectation>,
) -> BoxFuture<'a, Flow<Output>> {
    Box::pin(perform_and_check(context, step, scope, imposed))
}

async fn perform_and_check(
    context: StepContext<'_>,
    step: &Step,
    scope: &mut Scope,
    imposed: Option<&Expectation>,
) -> Flow<Output> {
    let own = match &step.expect {
        Some(expect) if imposed.is_none() => Some(context.expectation(expect, scope)?),
        _ => None,
    };
    let output = perform(context, step, scope, imposed.or(own.as_ref())).await?;
    filter_save_and_match(context, step, scope, output)
}

async fn perform(
    context: StepContext<'_>,
    step: &Step,
    scope: &mut Scope,
    expect: Option<&Expectation>,
) -> Flow<Output> {
    let filter = step.filter.as_deref();
    let context = story::tell_step(context, &step.kind);
    if let Some(why) = no_replay(step) {
        context.log.replay.give_up(why);
    }
    // The rarer kinds are boxed, or every step's future would be as large as all of theirs.
    match &step.kind {
        Kind::Request(request) => http::request(context, request, scope, expect).await,
        Kind::Resume { held, frames } => {
            Box::pin(http::resume(
                context,
                held,
                frames.as_deref(),
                scope,
                expect,
            ))
            .await
        }
        Kind::Feed { held, frames } => Box::pin(http::feed(context, held, frames, scope)).await,
        Kind::Drop(held) => Box::pin(http::cut_off(context, held, scope)).await,
        Kind::Do {
            action,
            with,
            refused,
        } => {
            let output =
                Box::pin(actions::act(context, action, with, *refused, scope, expect)).await?;
            inbox::open_for_new_agent(context, action, &output).await?;
            Ok(output)
        }
        Kind::Event { watch, once } => {
            Box::pin(wait::event(context, watch, filter, *once, scope)).await
        }
        Kind::NoEvent(watch) => Box::pin(wait::no_event(context, watch, filter, scope)).await,
        Kind::Receiver { answers } => inbox::open_receiver(context, answers),
        Kind::Canary { hidden_from } => plant_canary(context, hidden_from, scope),
        Kind::Value(template) => Ok(context.value(template, scope)?.unwrap_or_default().into()),
        Kind::Steps(steps) => context.run_steps(steps, scope, None).await,
        Kind::Each(list, rounds) => Box::pin(loops::each(context, list, rounds, scope)).await,
        Kind::Repeat {
            times,
            until,
            rounds,
        } => {
            Box::pin(loops::repeat(
                context,
                times,
                until.as_deref(),
                rounds,
                scope,
            ))
            .await
        }
        Kind::Race(steps) => Box::pin(loops::race(context, steps, scope)).await,
        Kind::Pause(time) => {
            context.idle(Box::pin(tokio::time::sleep(*time))).await?;
            Ok(Output::default())
        }
        Kind::Offered(action) if context.world.run.serves(action) => Ok(Output::default()),
        Kind::Offered(_) => Err(unserved(context, None)),
        Kind::Probe { steps, unserved } => {
            Box::pin(probe(context, steps, unserved.as_ref(), scope)).await
        }
    }
}

/// Why a script, which sends one request after another, cannot do what a step does.
fn no_replay(step: &Step) -> Option<NoReplay> {
    match &step.kind {
        Kind::Race(_) | Kind::Pause(_) => Some(NoReplay::Timing),
        Kind::Request(request) if request.hold || request.split.is_some() => Some(NoReplay::Timing),
        _ => step.takes.map(|_| NoReplay::Timing),
    }
}

fn filter_save_and_match(
    context: StepContext<'_>,
    step: &Step,
    scope: &mut Scope,
    mut output: Output,
) -> Flow<Output> {
    // There, `where` has already picked the events.
    let reads_events = matches!(step.kind, Kind::Event { .. } | Kind::NoEvent(_));
    let filter = context.pattern(step.filter.as_deref().filter(|_| !reads_events), scope)?;
    if let Some(filter) = &filter {
        let kept: Value = context
            .items(&output)?
            .iter()
            .filter(|item| filter.holds(Some(item)))
            .cloned()
            .collect();
        output = output.with_value(kept);
    }
    let pattern = context.pattern(step.matches.as_deref(), scope)?;
    if let Some(name) = &step.save {
        if context.caller.is_none() {
            context
                .log
                .story
                .name_id_in(&output.value, &format!("${name}"));
        }
        scope
            .save(name, output.value.clone())
            .map_err(|why| context.error(why))?;
    }
    if let Some(name) = &step.save_response {
        scope
            .save(name, Arc::new(output.response_json()))
            .map_err(|why| context.error(why))?;
    }
    if let Some(pattern) = pattern {
        let root = if reads_events {
            Root::Event
        } else {
            Root::Value
        };
        let mut mismatches = pattern.mismatches(root, Some(&output.value));
        for mismatch in &mut mismatches {
            mismatch.place.name = value_name(&step.kind, filter.as_ref());
        }
        context.check(mismatches, output.exchange.as_ref())?;
    }
    Ok(output)
}

/// What a reader knows a step's value as.
fn value_name(kind: &Kind, filter: Option<&Pattern>) -> Option<String> {
    let name = match kind {
        Kind::Value(Template {
            form: Form::Variable(path),
            ..
        }) => format!("${path}"),
        Kind::Do { action, .. } => action.to_string(),
        Kind::Request(_) | Kind::Resume { .. } => "body".to_owned(),
        Kind::Race(_) => "race".to_owned(),
        _ => return None,
    };
    Some(match filter {
        Some(filter) => format!("({name} where {})", Expected::Like(filter.sketch())),
        None => name,
    })
}

/// `None` for `as: null`, and for a parameter that is unset.
fn find_actor(
    context: StepContext<'_>,
    written: Option<&Template>,
    scope: &Scope,
) -> Flow<Option<Arc<Actor>>> {
    let Some(written) = written else {
        return Ok(None);
    };
    let actor = |fields| {
        Actor::new(Arc::new(fields))
            .ok_or_else(|| context.error("`as` needs an actor, which has a `token`"))
    };
    context.value(written, scope)?.map(actor).transpose()
}

fn plant_canary(context: StepContext<'_>, hidden_from: &[Template], scope: &Scope) -> Flow<Output> {
    context.count_towards_limit(Counted::Canaries)?;
    let text = text::random(14);
    for written in hidden_from {
        let actor = context.value(written, scope)?.unwrap_or_default();
        let id = actor["id"]
            .as_str()
            .ok_or_else(|| context.error("`hidden_from` needs actors"))?;
        context.world.canaries.add(Canary {
            text: text.clone(),
            hidden_from: id.to_owned(),
            rule: context.rule().cloned(),
            site: context.site(),
        });
    }
    Ok(Value::from(text).into())
}

/// Stops the attempt if every one of the steps is answered as by a server without that route.
async fn probe(
    context: StepContext<'_>,
    steps: &[Step],
    unserved: Option<&Template>,
    scope: &mut Scope,
) -> Flow<Output> {
    let unserved = context.status_pattern(unserved, scope)?;
    let any_answer = Expectation::of_probe(context.site());
    let mut first = None;
    for (index, step) in steps.chunks(1).enumerate() {
        let output = context
            .nth(index)
            .run_steps(step, scope, Some(&any_answer))
            .await?;
        let status = output.response().map_or(0, |response| response.status);
        let says_unserved = match &unserved {
            Some(statuses) => statuses.allows(status),
            None => UNSERVED.contains(&status),
        };
        if !says_unserved {
            return Ok(Output::default());
        }
        first = first.or(output.exchange);
    }
    Err(self::unserved(context, first.as_ref()))
}

fn unserved(context: StepContext<'_>, shown_by: Option<&Arc<Exchange>>) -> Stop {
    let message = format!("the feature {} is not served", context.world.case.name);
    context.fail(context.breach(message, shown_by));
    Stop::Unserved
}
