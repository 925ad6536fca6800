//! Where events arrive: an agent's inbox, filled by polls or webhooks, or a case's own receiver.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::action::arguments;
use super::breach::Blame;
use super::flow::{Context, Flow};
use super::steps::{Here, Yield};
use super::world::{Exchange, World};
use crate::check::{Pattern, Violation};
use crate::source::{Site, Span};
use crate::suite::{Answer, Transport, builtin};
use crate::target::{MAX_EVENT_BYTES, MAX_EVENTS, Mailbox};

const TOO_MANY: &str = "one agent got more than the limit of 5,000 events, or 16 MiB of them";

pub type SharedFeed = Arc<Mutex<Feed>>;

pub struct Feed {
    pub source: Source,
    /// Whose inbox this is. A receiver belongs to nobody.
    pub agent: Option<Arc<Value>>,
    /// Those that no step has taken, oldest first.
    pub events: Vec<Yield>,
    /// How many acts there had been when a marker last came through.
    pub synced: Option<u64>,
    seen: HashSet<String>,
    count: usize,
    bytes: usize,
}

pub enum Source {
    Poll {
        cursor: Value,
    },
    Webhook {
        mailbox: Arc<Mailbox>,
        read: usize,
        subscription: Option<Arc<Value>>,
    },
}

/// A claim that no event will match, which outlives its step.
pub struct Standing {
    pub feed: SharedFeed,
    pub pattern: Pattern,
    pub blame: Blame,
    pub site: Site,
    /// For `no_event`, the count of acts so far.
    pub until_act: Option<u64>,
}

impl Feed {
    fn new(source: Source, agent: Option<Arc<Value>>) -> SharedFeed {
        Arc::new(Mutex::new(Self {
            source,
            agent,
            events: Vec::new(),
            synced: None,
            seen: HashSet::new(),
            count: 0,
            bytes: 0,
        }))
    }

    pub fn mailbox(&self) -> Option<Arc<Mailbox>> {
        match &self.source {
            Source::Webhook { mailbox, .. } => Some(mailbox.clone()),
            Source::Poll { .. } => None,
        }
    }

    fn keep(&mut self, event: Value, exchange: Option<Arc<Exchange>>) {
        self.count += 1;
        let repeated = self.agent.is_some()
            && event["event_id"]
                .as_str()
                .is_some_and(|id| !self.seen.insert(id.to_owned()));
        if !repeated {
            self.events.push(Yield {
                value: Arc::new(event),
                exchange,
            });
        }
    }
}

impl World {
    pub fn transport(&self) -> Option<Transport> {
        self.case.events.or(self.run.transport)
    }

    /// A context for reading an agent's events, with its newest token.
    pub fn as_owner(&self, feed: &Feed, context: &Context) -> Context {
        let newest = |agent: &Arc<Value>| {
            agent["id"]
                .as_str()
                .and_then(|id| self.state().actors.get(id).cloned())
                .unwrap_or(agent.clone())
        };
        Context {
            actor: feed.agent.as_ref().map(newest),
            ..context.clone()
        }
    }
}

impl Here<'_> {
    fn mailbox(&self, answers: &[Answer]) -> Flow<Arc<Mailbox>> {
        let receiver = self
            .world
            .run
            .receiver
            .as_ref()
            .ok_or_else(|| self.error("the webhook receiver is not running"))?;
        Ok(receiver.open(answers.to_vec()))
    }

    pub fn open_receiver(&self, answers: &[Answer]) -> Flow<Yield> {
        let mailbox = self.mailbox(answers)?;
        let url = mailbox.url.clone();
        self.world.state().feeds.insert(
            url.clone(),
            Feed::new(
                Source::Webhook {
                    mailbox,
                    read: 0,
                    subscription: None,
                },
                None,
            ),
        );
        Ok(json!({ "url": url }).into())
    }

    /// The actor's inbox.
    pub async fn inbox(&self) -> Flow<SharedFeed> {
        let key = self
            .context
            .actor_field("id")
            .or(self.context.actor_field("token"));
        let key = key.ok_or_else(|| self.error("events belong to an agent: add `as`"))?;
        if let Some(feed) = self.world.state().feeds.get(key) {
            return Ok(feed.clone());
        }
        let source = match self.world.transport() {
            Some(Transport::Webhook) => {
                let mailbox = self.mailbox(&[])?;
                let subscription = self
                    .errand(
                        builtin::SUBSCRIBE,
                        arguments([("url", mailbox.url.as_str().into())]),
                    )
                    .await?
                    .value;
                Source::Webhook {
                    mailbox,
                    read: 0,
                    subscription: Some(subscription),
                }
            }
            _ => Source::Poll { cursor: 0.into() },
        };
        let feed = Feed::new(source, self.context.actor.clone());
        Ok(self
            .world
            .state()
            .feeds
            .entry(key.to_owned())
            .or_insert(feed)
            .clone())
    }

    /// Takes in what has arrived, and tells whether more may be waiting. A poll may be held if `eager`.
    pub async fn refill(&self, feed: &mut Feed, eager: bool) -> Flow<bool> {
        let context = self.world.as_owner(feed, self.context);
        let here = Here {
            context: &context,
            ..*self
        };
        let moved = match &mut feed.source {
            Source::Poll { cursor } => {
                let hold = eager && self.world.run.target.http.timeout >= Duration::from_secs(1);
                let page = here
                    .errand(
                        builtin::POLL,
                        arguments([
                            ("cursor", cursor.clone()),
                            ("timeout", u8::from(hold).into()),
                        ]),
                    )
                    .await?;
                let cursor_given = &page.value["cursor"];
                let next = cursor_given.as_f64().map(|next| {
                    if cursor_given.is_f64() {
                        json!(next as i64)
                    } else {
                        cursor_given.clone()
                    }
                });
                let Some((next, events)) = next.zip(page.value["events"].as_array()) else {
                    return Err(self
                        .world
                        .violation(page.exchange.as_ref(), |_| true)
                        .unwrap_or_else(|| self.error("a poll gave no events or no cursor")));
                };
                let moved = std::mem::replace(cursor, next) != *cursor;
                if !events.is_empty() {
                    feed.bytes += page.response().map_or(0, |response| response.body.len());
                }
                events
                    .iter()
                    .for_each(|event| feed.keep(event.clone(), page.exchange.clone()));
                moved
            }
            Source::Webhook {
                mailbox,
                read,
                subscription,
            } => {
                let (fresh, overflowed) = {
                    let received = mailbox.received.borrow();
                    (received.deliveries[*read..].to_vec(), received.overflowed)
                };
                *read += fresh.len();
                let (subscription, moved) = (subscription.clone(), !fresh.is_empty());
                if overflowed {
                    return Err(self.error(TOO_MANY));
                }
                for delivery in fresh {
                    let event = here.unwrap(delivery, subscription.as_deref()).await?;
                    feed.keep(event, None);
                }
                moved
            }
        };
        if feed.count > MAX_EVENTS || feed.bytes > MAX_EVENT_BYTES {
            return Err(self.error(TOO_MANY));
        }
        Ok(moved)
    }

    /// The event inside a webhook delivery.
    async fn unwrap(&self, delivery: Value, subscription: Option<&Value>) -> Flow<Value> {
        let body = delivery["body"].as_str().unwrap_or_default();
        if let Some(id) = self.context.actor_field("id") {
            self.world.sniff(
                id,
                &[body.as_bytes(), delivery["headers"].to_string().as_bytes()],
                None,
            );
        }
        let mut event = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
        self.validate_event(&event, None);
        match (subscription, &mut event) {
            (Some(subscription), _) => drop(
                self.errand(
                    builtin::VERIFY,
                    arguments([
                        ("subscription", subscription.clone()),
                        ("delivery", delivery),
                    ]),
                )
                .await?,
            ),
            (None, Value::Object(fields)) => drop(fields.insert("delivery".to_owned(), delivery)),
            (None, _) => {}
        }
        Ok(event)
    }

    pub fn validate_event(&self, event: &Value, exchange: Option<&Arc<Exchange>>) {
        let suite = &self.world.run.suite;
        let payload = match event["event_type"]
            .as_str()
            .map(|name| suite.contract.events.get(name))
        {
            // New types may appear, and nothing is known of them.
            Some(None) => return,
            known => known.flatten(),
        };
        let schemas = [Some(&suite.contract.event), payload]
            .into_iter()
            .flatten()
            .filter_map(|name| suite.schemas.get(name));
        let mut violations: Vec<_> = schemas
            .flat_map(|schema| self.world.run.violations(schema, "event", Some(event)))
            .collect();
        if let Some(owner) = self
            .context
            .actor_field("id")
            .filter(|_| event["agent_id"].is_string())
        {
            let id = Violation::id(&suite.contract.event, "agent_id");
            let others = Pattern::of(owner.into(), Span::default())
                .mismatches("event.agent_id", event.get("agent_id"));
            violations.extend(others.into_iter().map(|mismatch| Violation {
                id: id.clone(),
                mismatch,
            }));
        }
        if !violations.is_empty() {
            self.world
                .record_violations(violations, &self.site(), exchange);
        }
    }
}
