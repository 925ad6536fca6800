//! Checks that outlive their step: canaries, `once`, and a `no_event` that no act follows.

use std::sync::Arc;

use super::inbox;
use crate::check::{Mismatch, Place, Root};
use crate::record::{Breach, BreachKind};
use crate::runner::context::{Flow, StepContext, side_by_side};
use crate::runner::world::{Feed, Lasts, World};

const TWICE: &str = "came twice, under two event ids";

pub fn any_stand(world: &World) -> bool {
    world.feeds.any_open()
        && !(world.canaries.is_empty() && world.feeds.claims(world.acts()).is_empty())
}

/// Claims hold for all that the case did, so each inbox concerned is read to its end.
pub async fn check_at_the_end(context: StepContext<'_>) -> Flow<()> {
    let world = context.world;
    let mut watched: Vec<_> = world
        .feeds
        .claims(world.acts())
        .into_iter()
        .map(|claim| claim.feed)
        .collect();
    for id in world.canaries.watched_actors() {
        if let Some(agent) = world.actors.get(&id)
            && !agent.is_person()
        {
            let as_agent = StepContext {
                actor: Some(&agent),
                ..context
            };
            watched.push(inbox::open(as_agent).await?);
        }
    }
    watched.sort_by_key(Arc::as_ptr);
    watched.dedup_by_key(|feed| Arc::as_ptr(feed));
    side_by_side(
        watched
            .iter()
            .map(|feed| inbox::catch_up(context, feed))
            .collect(),
    )
    .await?;
    // No other inbox needs a last read, or memory until then. A webhook stays, to be taken down.
    for feed in world.feeds.all() {
        if !watched.iter().any(|kept| Arc::ptr_eq(kept, &feed))
            && feed.lock().await.mailbox().is_none()
        {
            world.feeds.close(&feed);
        }
    }
    check_unread(context).await;
    Ok(())
}

/// Reads the events that have come since the end of the case.
pub async fn check_again(context: StepContext<'_>) -> Flow<()> {
    for feed in context.world.feeds.all() {
        inbox::drain(context, &mut *feed.lock().await).await?;
    }
    check_unread(context).await;
    Ok(())
}

async fn check_unread(context: StepContext<'_>) {
    let world = context.world;
    for claim in world.feeds.claims(world.acts()) {
        let feed = claim.feed.lock().await;
        if let Some(index) = feed.find(&claim.pattern) {
            let how = if claim.lasts == Lasts::Forever {
                TWICE
            } else {
                "came late"
            };
            let claimant = context.of_claim(claim.rule.as_ref(), &claim.site);
            context
                .log
                .add_breach(unwanted(claimant, &feed, index, how));
        }
    }
    for feed in world.feeds.all() {
        let mut feed = feed.lock().await;
        (feed.unread, feed.taken) = (Vec::new(), Vec::new());
    }
}

/// The breach of an unread event that should not have come.
pub fn unwanted(context: StepContext<'_>, feed: &Feed, index: usize, how: &str) -> Breach {
    let (wire, event) = (&context.world.run.suite.contract.wire, &feed.unread[index]);
    let event_type = wire.type_of(&event.value).unwrap_or("event").to_owned();
    let is_repeat = feed.taken.iter().any(|taken| {
        let same = |field| taken[field] == event.value[field];
        same(&wire.event_type) && same(&wire.event_data) && !same(&wire.event_id)
    });
    let message = format!("a {event_type} {}", if is_repeat { TWICE } else { how });
    let place = Place::new(Root::Event, vec![wire.event_data.clone()]);
    let mismatch = Mismatch::in_words(
        place,
        "no such event",
        Some(event.value[&wire.event_data].clone()),
    );
    Breach {
        kind: BreachKind::UnwantedEvent {
            event_type,
            is_repeat,
        },
        mismatches: vec![mismatch],
        ..context.breach(message, event.exchange.as_ref())
    }
}
