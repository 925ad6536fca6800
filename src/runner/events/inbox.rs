//! Opening feeds and filling them, by the actions of `cases/feed.yaml`.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::check::{Json, Mismatch};
use crate::record::NoReplay;
use crate::runner::actions::{arguments, call_action, made_by};
use crate::runner::context::{Flow, StepContext};
use crate::runner::validate;
use crate::runner::world::{Counted, Feed, Output, SharedFeed, Supply};
use crate::suite::{ReceiverAnswer, Transport, builtin};
use crate::target::Mailbox;

/// Webhooks have no order, so a marker proves nothing until this long has passed with no more of them.
pub const QUIET: Duration = Duration::from_millis(300);
const MAX_PAGES_AT_ONCE: usize = 50;

/// The actor's inbox.
pub async fn open(context: StepContext<'_>) -> Flow<SharedFeed> {
    let world = context.world;
    let key = context.actor.and_then(|actor| actor.id().or(actor.token()));
    let key = key.ok_or_else(|| context.error("events belong to an agent: add `as`"))?;
    if let Some(feed) = world.feeds.get(key) {
        return Ok(feed);
    }
    let supply = if world.transport() == Some(Transport::Webhook) {
        let mailbox = open_mailbox(context, &[])?;
        let subscription = call_action(
            context,
            builtin::SUBSCRIBE,
            arguments([("url", mailbox.url.as_str().into())]),
        )
        .await?;
        Supply::Webhook {
            mailbox,
            read: 0,
            subscription: Some(subscription.value),
        }
    } else {
        Supply::Poll {
            cursor: world.run.suite.contract.wire.first_cursor.clone(),
        }
    };
    Ok(world.feeds.open(key, supply, context.actor.cloned()))
}

/// Subscribes an agent that an action has just made, since subscribing late would lean on replay.
/// A case that is about webhooks starts its agents with none.
pub async fn open_for_new_agent(context: StepContext<'_>, action: &str, made: &Output) -> Flow<()> {
    let world = context.world;
    let reads_webhooks = world.case.needs.inbox
        && world.case.events.is_none()
        && world.transport() == Some(Transport::Webhook);
    if action == builtin::CREATE_AGENT && reads_webhooks {
        let agent = made_by(context, action, made);
        Box::pin(open(StepContext {
            actor: agent.as_ref(),
            ..context
        }))
        .await?;
    }
    Ok(())
}

/// A `receiver` step.
pub fn open_receiver(context: StepContext<'_>, answers: &[ReceiverAnswer]) -> Flow<Output> {
    context.count_towards_limit(Counted::Receivers)?;
    let mailbox = open_mailbox(context, answers)?;
    let url = mailbox.url.clone();
    context.world.feeds.open(
        &url,
        Supply::Webhook {
            mailbox,
            read: 0,
            subscription: None,
        },
        None,
    );
    Ok(json!({ "url": url }).into())
}

fn open_mailbox(context: StepContext<'_>, answers: &[ReceiverAnswer]) -> Flow<Arc<Mailbox>> {
    context.log.replay.give_up(NoReplay::Webhooks);
    let run = &context.world.run;
    let receiver = run
        .receiver
        .as_ref()
        .ok_or_else(|| context.error("the webhook receiver is not running"))?;
    Ok(receiver.open(answers.to_vec(), &run.suite.contract.wire.event_id))
}

pub async fn unsubscribe_all(context: StepContext<'_>) {
    for feed in context.world.feeds.all() {
        let feed = feed.lock().await;
        if let (
            Supply::Webhook {
                subscription: Some(subscription),
                ..
            },
            Some(agent),
        ) = (&feed.supply, &feed.agent)
        {
            let agent = context.world.actors.newest(agent);
            let given = arguments([("subscription", (**subscription).clone())]);
            let _ = call_action(
                StepContext {
                    actor: Some(&agent),
                    ..context
                },
                builtin::UNSUBSCRIBE,
                given,
            )
            .await;
        }
    }
}

/// Reads every event that the case's acts so far have caused.
pub async fn catch_up(context: StepContext<'_>, shared: &SharedFeed) -> Flow<()> {
    let world = context.world;
    let acts = world.acts();
    let agent = {
        let feed = shared.lock().await;
        if feed.caught_up_at == Some(acts) {
            return Ok(());
        }
        feed.agent.as_ref().map(|agent| world.actors.newest(agent))
    };
    if world.run.serves(builtin::SETTLE) {
        call_action(context, builtin::SETTLE, Map::new()).await?;
    }
    if agent.is_some() {
        call_action(
            StepContext {
                actor: agent.as_ref(),
                ..context
            },
            builtin::MARKER,
            Map::new(),
        )
        .await?;
    }
    let feed = &mut *shared.lock().await;
    if feed.mailbox().is_some() {
        context
            .idle(tokio::time::sleep(QUIET.max(world.pacing.slowest() * 2)))
            .await?;
        refill(context, feed, false).await?;
    }
    feed.caught_up_at = Some(acts);
    Ok(())
}

/// Reads what is there, without waiting.
pub async fn drain(context: StepContext<'_>, feed: &mut Feed) -> Flow<()> {
    for _ in 0..MAX_PAGES_AT_ONCE {
        if !refill(context, feed, false).await? {
            break;
        }
    }
    Ok(())
}

/// Takes in what has arrived, and tells whether more may be waiting. A poll may be held if `may_hold`.
pub async fn refill(context: StepContext<'_>, feed: &mut Feed, may_hold: bool) -> Flow<bool> {
    let agent = feed
        .agent
        .as_ref()
        .map(|agent| context.world.actors.newest(agent));
    let context = StepContext {
        actor: agent.as_ref(),
        ..context
    };
    let (events, has_moved) = match &mut feed.supply {
        Supply::Poll { cursor } => poll(context, cursor, may_hold).await?,
        Supply::Webhook {
            mailbox,
            read,
            subscription,
        } => {
            let deliveries = mailbox.received.borrow().deliveries[*read..].to_vec();
            *read += deliveries.len();
            let mut events = Vec::new();
            for delivery in deliveries {
                events.push(
                    unwrap_delivery(context, delivery, subscription.as_deref())
                        .await?
                        .into(),
                );
            }
            let has_moved = !events.is_empty();
            (events, has_moved)
        }
    };
    if let Some(page) = events.first().and_then(Output::response) {
        feed.count_bytes(page.body.len());
    }
    let wire = &context.world.run.suite.contract.wire;
    for event in events {
        feed.add(wire.id_of(&event.value).map(str::to_owned), event);
    }
    if feed.is_past_limit() {
        return Err(
            context.error("one agent got more than the limit of 5,000 events, or 16 MiB of them")
        );
    }
    Ok(has_moved)
}

/// Gives a page's events, and whether the cursor moved.
async fn poll(
    context: StepContext<'_>,
    cursor: &mut Value,
    may_hold: bool,
) -> Flow<(Vec<Output>, bool)> {
    let target = &context.world.run.target;
    let holds = may_hold
        && target.http.timeout >= Duration::from_secs(1)
        && !target.throttle.is_one_at_a_time();
    let page = call_action(
        context,
        builtin::POLL,
        arguments([
            ("cursor", cursor.clone()),
            ("timeout", u8::from(holds).into()),
        ]),
    )
    .await?;
    // A cursor that its schema refuses would only lead to more failures.
    let is_the_cursor = |known: &Mismatch| {
        known.place.keys.len() == 1 && known.actual.as_ref() == page.value.get("cursor")
    };
    if let Some(stop) = context.log.violation(page.exchange.as_ref(), is_the_cursor) {
        return Err(stop);
    }
    let (next, events) = (&page.value["cursor"], page.value["events"].as_array());
    let (false, Some(events)) = (next.is_null(), events) else {
        let known = context.log.violation(page.exchange.as_ref(), |_| true);
        return Err(known.unwrap_or_else(|| context.error("a poll gave no events or no cursor")));
    };
    // JSON has one kind of number, and a query has no place for the fraction of `5.0`.
    let next = match next
        .as_f64()
        .filter(|number| next.is_f64() && number.fract() == 0.0)
    {
        Some(whole) => json!(whole as i64),
        None => next.clone(),
    };
    let has_moved = std::mem::replace(cursor, next) != *cursor;
    Ok((
        events
            .iter()
            .map(|event| page.clone().with_value(event.clone()))
            .collect(),
        has_moved,
    ))
}

/// The event inside a webhook delivery. An inbox verifies the delivery, and a receiver shows it.
async fn unwrap_delivery(
    context: StepContext<'_>,
    delivery: Value,
    subscription: Option<&Value>,
) -> Flow<Value> {
    let body = delivery["body"].as_str().unwrap_or_default();
    let headers = delivery["headers"]
        .as_object()
        .into_iter()
        .flat_map(Map::values)
        .filter_map(Value::as_str);
    context.find_leaks(
        &headers.chain([body]).map(str::as_bytes).collect::<Vec<_>>(),
        None,
    );
    let Json {
        value: mut event,
        repeated_key,
    } = Json::parse(body.as_bytes()).unwrap_or_else(|| Json {
        value: body.into(),
        repeated_key: None,
    });
    validate::keys(context, repeated_key, None);
    validate::event(context, &event, None);
    if let Some(subscription) = subscription {
        let given = arguments([
            ("subscription", subscription.clone()),
            ("delivery", delivery),
        ]);
        call_action(context, builtin::VERIFY, given).await?;
    } else if let Value::Object(fields) = &mut event {
        fields.insert("delivery".to_owned(), delivery);
    }
    Ok(event)
}
