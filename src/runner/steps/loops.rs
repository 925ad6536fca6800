//! Steps that run other steps several times, or at the same time.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::check::{Pattern, Root};
use crate::runner::context::{Flow, StepContext, all_or_gravest, side_by_side};
use crate::runner::world::Output;
use crate::suite::{MAX_ROUNDS, Rounds, Scope, Step, Template};

pub async fn each(
    context: StepContext<'_>,
    list: &Template,
    rounds: &Rounds,
    scope: &mut Scope,
) -> Flow<Output> {
    let list = Output::from(context.value(list, scope)?.unwrap_or(json!([])));
    let items = context.items(&list)?.iter().cloned().map(Some).collect();
    run_rounds(context, items, None, rounds, scope).await
}

pub async fn repeat(
    context: StepContext<'_>,
    times: &Template,
    until: Option<&Template>,
    rounds: &Rounds,
    scope: &mut Scope,
) -> Flow<Output> {
    let times = context
        .value(times, scope)?
        .and_then(|times| times.as_u64())
        .filter(|times| *times <= MAX_ROUNDS.into());
    let times = times.ok_or_else(|| {
        context.error(format!("`repeat` takes a whole number up to {MAX_ROUNDS}"))
    })?;
    let until = context.pattern(until, scope)?;
    run_rounds(
        context,
        vec![None; times as usize],
        until.as_ref(),
        rounds,
        scope,
    )
    .await
}

pub async fn race(context: StepContext<'_>, steps: &[Step], scope: &mut Scope) -> Flow<Output> {
    let mut scopes = vec![scope.clone(); steps.len()];
    // Which branch loses is chance, so all have one position.
    let branches = steps
        .chunks(1)
        .zip(&mut scopes)
        .map(|(step, scope)| context.run_steps(step, scope, None));
    let ends = side_by_side(branches.collect()).await?;
    scope.join(scopes);
    let responses: Value = ends.iter().map(Output::response_json).collect();
    Ok(ends
        .last()
        .cloned()
        .unwrap_or_default()
        .with_value(responses))
}

/// A round for each item. Those of `repeat` are `None`.
async fn run_rounds(
    context: StepContext<'_>,
    items: Vec<Option<Value>>,
    until: Option<&Pattern>,
    rounds: &Rounds,
    scope: &mut Scope,
) -> Flow<Output> {
    let shadowed =
        ["item", "index"].map(|name| (name, scope.get(name).map(|value| value.cloned())));
    let (values, last) = if rounds.at_once > 1 {
        at_once(context, items, rounds, scope).await?
    } else {
        in_turn(context, items, until, &rounds.steps, scope).await?
    };
    for (name, value) in shadowed {
        if let Some(value) = value {
            scope.set(name, value);
        }
    }
    if let Some(until) = until {
        context.check(
            until.mismatches(Root::Last, Some(&last.value)),
            last.exchange.as_ref(),
        )?;
    }
    Ok(last.with_value(values))
}

/// Gives each round's value, and the last round's output.
async fn in_turn(
    context: StepContext<'_>,
    items: Vec<Option<Value>>,
    until: Option<&Pattern>,
    steps: &[Step],
    scope: &mut Scope,
) -> Flow<(Vec<Value>, Output)> {
    let (mut values, mut last) = (Vec::new(), Output::default());
    for (index, item) in items.into_iter().enumerate() {
        bind_round(scope, index, item);
        last = context.nth(index).run_steps(steps, scope, None).await?;
        values.push((*last.value).clone());
        if until.is_some_and(|until| until.holds(Some(&last.value))) {
            break;
        }
    }
    Ok((values, last))
}

async fn at_once(
    context: StepContext<'_>,
    items: Vec<Option<Value>>,
    rounds: &Rounds,
    scope: &mut Scope,
) -> Flow<(Vec<Value>, Output)> {
    let mut scopes = vec![scope.clone(); items.len()];
    let mut running = Vec::new();
    for (index, (item, scope)) in items.into_iter().zip(&mut scopes).enumerate() {
        bind_round(scope, index, item);
        running.push(async move {
            (
                index,
                context
                    .nth(index)
                    .run_steps(&rounds.steps, scope, None)
                    .await,
            )
        });
    }
    let mut ends: Vec<_> = stream::iter(running)
        .buffer_unordered(rounds.at_once as usize)
        .collect()
        .await;
    ends.sort_by_key(|(index, _)| *index);
    let mut outputs = all_or_gravest(ends.into_iter().map(|(_, end)| end).collect())?;
    scope.join(scopes);
    let values = outputs
        .iter()
        .map(|output| (*output.value).clone())
        .collect();
    Ok((values, outputs.pop().unwrap_or_default()))
}

fn bind_round(scope: &mut Scope, index: usize, item: Option<Value>) {
    scope.set("index", Some(Arc::new(index.into())));
    if let Some(item) = item {
        scope.set("item", Some(Arc::new(item)));
    }
}
