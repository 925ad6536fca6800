//! Steps that run other steps several times, or at the same time.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::check::{Pattern, Root};
use crate::runner::context::{Flow, StepContext, gravest, side_by_side};
use crate::runner::world::{Counted, Output};
use crate::suite::{MAX_ROUNDS, Rounds, Scope, Size, Step, Template};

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
    let original = scope.clone();
    let mut scopes = vec![scope.clone(); steps.len()];
    // Which branch loses is chance, so all have one position.
    let branches = steps
        .chunks(1)
        .zip(&mut scopes)
        .map(|(step, scope)| context.run_steps(step, scope, None));
    let ends = side_by_side(branches.collect()).await?;
    for copy in scopes {
        scope.take_changes(&original, copy);
    }
    let mut responses = Values::default();
    for end in ends.iter().filter(|_| context.value_is_used) {
        responses.add(context, Arc::new(end.response_json()))?;
    }
    Ok(ends
        .last()
        .cloned()
        .unwrap_or_default()
        .with_value(responses.items))
}

/// The list that a loop or a race gives, within the limits of a value. It stays empty if nothing looks at it.
#[derive(Default)]
struct Values {
    items: Vec<Value>,
    size: Size,
}

impl Values {
    fn add(&mut self, context: StepContext<'_>, value: Arc<Value>) -> Flow<()> {
        if context.value_is_used {
            self.size = self
                .size
                .plus(Size::of(&value).nested())
                .check()
                .map_err(|why| context.error(why))?;
            self.items.push(Arc::unwrap_or_clone(value));
        }
        Ok(())
    }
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
    let (mut values, mut last) = (Values::default(), Output::default());
    let inner = StepContext {
        value_is_used: context.value_is_used || until.is_some(),
        ..context
    };
    for (index, item) in items.into_iter().enumerate() {
        context.count_towards_limit(Counted::Steps)?;
        bind_round(scope, index, item);
        last = inner.nth(index).run_steps(steps, scope, None).await?;
        values.add(context, last.value.clone())?;
        if until.is_some_and(|until| until.holds(Some(&last.value))) {
            break;
        }
    }
    Ok((values.items, last))
}

async fn at_once(
    context: StepContext<'_>,
    items: Vec<Option<Value>>,
    rounds: &Rounds,
    scope: &mut Scope,
) -> Flow<(Vec<Value>, Output)> {
    let original = &scope.clone();
    let mut running = Vec::new();
    for (index, item) in items.into_iter().enumerate() {
        running.push(async move {
            let mut copy = original.clone();
            bind_round(&mut copy, index, item);
            let end = context
                .nth(index)
                .run_steps(&rounds.steps, &mut copy, None)
                .await;
            (end, copy)
        });
    }
    let mut running = stream::iter(running).buffered(rounds.at_once as usize);
    let (mut values, mut last, mut stops) = (Values::default(), Output::default(), Vec::new());
    while let Some((end, copy)) = running.next().await {
        scope.take_changes(original, copy);
        match end {
            Ok(output) => {
                values.add(context, output.value.clone())?;
                last = output;
            }
            Err(stop) => stops.push(stop),
        }
    }
    gravest(stops).map_or(Ok((values.items, last)), Err)
}

fn bind_round(scope: &mut Scope, index: usize, item: Option<Value>) {
    scope.set("index", Some(Arc::new(index.into())));
    if let Some(item) = item {
        scope.set("item", Some(Arc::new(item)));
    }
}
