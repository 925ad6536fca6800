//! The `event` and `no_event` steps.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::claims::unwanted;
use super::inbox::{self, QUIET};
use crate::check::{Matcher, Mismatch, Pattern, Root, Test};
use crate::record::{Breach, BreachKind, Stop};
use crate::runner::actions::{arguments, call_action};
use crate::runner::context::{Flow, StepContext};
use crate::runner::world::{Claim, Counted, Feed, Lasts, Output, SharedFeed, World};
use crate::suite::{Scope, Template, Watch, builtin};
use crate::text;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// How often the clock moves with nothing arriving before `no_event` believes that nothing will.
const MOVES_IN_VAIN: u32 = 3;

pub async fn event(
    context: StepContext<'_>,
    watch: &Watch,
    filter: Option<&Template>,
    once: bool,
    scope: &Scope,
) -> Flow<Output> {
    let (shared, pattern) = feed_and_pattern(context, watch, filter, scope).await?;
    let (patience, started) = (patience(context.world), Instant::now());
    let mut next_pause = FIRST_PAUSE;
    // The first look may be a held poll. After that the case waits without a connection or a slot.
    let mut may_hold = watch.advancing.is_none() && !context.world.case.is_hasty;
    let mut had_last_look = false;
    loop {
        let mut feed = shared.lock().await;
        if let Some(index) = feed.find(&pattern) {
            if context.in_driver {
                // It stays unread, so that a driver cannot keep an event from the case.
                return Ok(feed.unread[index].clone());
            }
            if once {
                claim(context, shared.clone(), pattern, Lasts::Forever)?;
            }
            return Ok(feed.take(index));
        }
        if let Some(stop) = feed
            .unread
            .iter()
            .find_map(|event| spoilt_by_violation(context, &pattern, event))
        {
            return Err(stop);
        }
        if had_last_look {
            return Err(context.fail(missing(context, watch, &pattern, &feed)));
        }
        let is_overdue = started.elapsed() >= patience;
        let arrival = next_arrival(&feed);
        let has_moved = inbox::refill(context, &mut feed, may_hold).await?;
        drop(feed);
        had_last_look = is_overdue && (!has_moved || started.elapsed() >= patience * 3);
        if !has_moved && !had_last_look {
            may_hold = false;
            let longest = next_pause.min(patience.saturating_sub(started.elapsed()));
            if context.idle(timeout(longest, arrival)).await?.is_err() {
                next_pause = (next_pause * 2).min(LONGEST_PAUSE);
                advance_clock(context, watch).await?;
            }
        }
    }
}

/// How long an event may take.
fn patience(world: &World) -> Duration {
    let timeout = world.run.target.http.timeout;
    if world.case.is_hasty {
        timeout.min(QUIET + world.pacing.slowest() * 4)
    } else {
        timeout
    }
}

pub async fn no_event(
    context: StepContext<'_>,
    watch: &Watch,
    filter: Option<&Template>,
    scope: &Scope,
) -> Flow<Output> {
    let (shared, pattern) = feed_and_pattern(context, watch, filter, scope).await?;
    inbox::catch_up(context, &shared).await?;
    if watch.advancing.is_some() {
        play_out_retries(context, watch, &pattern, &mut *shared.lock().await).await?;
    }
    let feed = shared.lock().await;
    if let Some(index) = feed.find(&pattern) {
        return Err(context.fail(unwanted(context, &feed, index, "came")));
    }
    claim(
        context,
        shared.clone(),
        pattern,
        Lasts::UntilActAfter(context.world.acts()),
    )?;
    Ok(Output::default())
}

/// Each try of a delivery can schedule the next, so the clock moves until nothing more comes of it.
async fn play_out_retries(
    context: StepContext<'_>,
    watch: &Watch,
    pattern: &Pattern,
    feed: &mut Feed,
) -> Flow<()> {
    let (patience, started) = (context.world.run.target.http.timeout * 3, Instant::now());
    let mut in_vain = 0;
    while in_vain < MOVES_IN_VAIN && started.elapsed() < patience && feed.find(pattern).is_none() {
        let arrival = next_arrival(feed);
        advance_clock(context, watch).await?;
        let _ = context.idle(timeout(QUIET / 2, arrival)).await?;
        in_vain = if inbox::refill(context, feed, false).await? {
            0
        } else {
            in_vain + 1
        };
        // The target needs a moment to note the answer, and to plan its retry.
        context.idle(sleep(Duration::from_millis(10))).await?;
    }
    Ok(())
}

async fn feed_and_pattern(
    context: StepContext<'_>,
    watch: &Watch,
    filter: Option<&Template>,
    scope: &Scope,
) -> Flow<(SharedFeed, Pattern)> {
    let span = context.step.span;
    let types = watch
        .types
        .iter()
        .map(|name| Pattern::of(name.as_str().into(), span))
        .collect();
    let type_field = context.world.run.suite.contract.wire.event_type.clone();
    let of_type = Pattern {
        span,
        test: Test::Fields(vec![(
            type_field,
            Pattern::matcher(Matcher::AnyOf(types), span),
        )]),
    };
    let all = std::iter::once(of_type)
        .chain(context.pattern(filter, scope)?)
        .collect();
    let feed = match &watch.at {
        None => inbox::open(context).await?,
        Some(receiver) => {
            let receiver = context.value(receiver, scope)?.unwrap_or_default();
            let feed = receiver["url"]
                .as_str()
                .and_then(|url| context.world.feeds.get(url));
            feed.ok_or_else(|| context.error("`at` needs a receiver"))?
        }
    };
    Ok((feed, Pattern::matcher(Matcher::AllOf(all), span)))
}

fn claim(context: StepContext<'_>, feed: SharedFeed, pattern: Pattern, lasts: Lasts) -> Flow<()> {
    context.count_towards_limit(Counted::Claims)?;
    let (pattern, rule, site) = (Arc::new(pattern), context.rule().cloned(), context.site());
    context.world.feeds.add_claim(Claim {
        feed,
        pattern,
        rule,
        site,
        lasts,
    });
    Ok(())
}

/// The event came, but a schema violation on record keeps it from matching.
fn spoilt_by_violation(
    context: StepContext<'_>,
    pattern: &Pattern,
    event: &Output,
) -> Option<Stop> {
    let of = event.exchange.as_ref();
    context.log.violation(of, |_| true)?;
    let mismatches = pattern.mismatches(Root::Event, Some(&event.value));
    let explained = mismatches
        .iter()
        .map(|mismatch| context.log.violation(of, |known| known.explains(mismatch)));
    explained.collect::<Option<Vec<_>>>()?.pop()
}

fn missing(context: StepContext<'_>, watch: &Watch, pattern: &Pattern, feed: &Feed) -> Breach {
    let run = &context.world.run;
    let wire = &run.suite.contract.wire;
    let is_of_type = |event: &&Output| {
        wire.type_of(&event.value)
            .is_some_and(|name| watch.types.iter().any(|wanted| wanted == name))
    };
    let compared = feed
        .unread
        .iter()
        .filter(is_of_type)
        .map(|event| (pattern.mismatches(Root::Event, Some(&event.value)), event));
    let message = format!(
        "no {} within {} s",
        text::some(&watch.types, 3),
        run.target.http.timeout.as_secs_f64()
    );
    let (breach, mismatches) = match compared
        .rev()
        .min_by_key(|(mismatches, _)| mismatches.len())
    {
        Some((mismatches, nearest)) => (
            context.breach(
                format!("{message}; the nearest one differs"),
                nearest.exchange.as_ref(),
            ),
            mismatches,
        ),
        None => {
            let came: Value = feed
                .unread
                .iter()
                .map(|event| event.value[&wire.event_type].clone())
                .collect();
            let expected = format!("a {}", watch.types.join(" or "));
            (
                context.breach(message, None),
                vec![Mismatch::in_words(Root::UnreadEvents, expected, Some(came))],
            )
        }
    };
    Breach {
        kind: BreachKind::MissingEvent(watch.types.clone()),
        mismatches,
        ..breach
    }
}

async fn advance_clock(context: StepContext<'_>, watch: &Watch) -> Flow<()> {
    if let Some(seconds) = watch.advancing {
        call_action(
            context,
            builtin::ADVANCE,
            arguments([("seconds", seconds.into())]),
        )
        .await?;
    }
    Ok(())
}

/// Resolves when a webhook arrives after this call. For a poll it never does.
fn next_arrival(feed: &Feed) -> impl Future<Output = ()> + use<> {
    let changes = feed.mailbox().map(|mailbox| mailbox.received.subscribe());
    async move {
        match changes {
            Some(mut changes) => drop(changes.changed().await),
            None => std::future::pending().await,
        }
    }
}
