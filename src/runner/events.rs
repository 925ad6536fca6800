//! Waiting for an event, and showing that one did not come.

use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::action::arguments;
use super::breach::Blame;
use super::feed::{Feed, SharedFeed, Standing};
use super::flow::{Context, Flow, Stop};
use super::steps::{Here, Yield};
use super::world::World;
use crate::check::{Expected, Matcher, Mismatch, Pattern, Test};
use crate::source::Site;
use crate::suite::{Scope, Template, Watch, builtin};
use crate::text;

/// Webhooks have no order, so a marker proves nothing until this long has passed with no more of them.
const QUIET: Duration = Duration::from_millis(300);
const MAX_PAGES_AT_ONCE: usize = 50;

impl Here<'_> {
    async fn resolve(
        &self,
        watch: &Watch,
        filter: Option<&Template>,
        scope: &Scope,
    ) -> Flow<(SharedFeed, Pattern)> {
        let span = self.step.span;
        let types = watch
            .types
            .iter()
            .map(|name| Pattern::of(name.as_str().into(), span))
            .collect();
        let typed = Pattern {
            span,
            test: Test::Fields(vec![(
                "event_type".to_owned(),
                Pattern::matcher(Matcher::AnyOf(types), span),
            )]),
        };
        let pattern = Pattern::matcher(
            Matcher::AllOf(
                [Some(typed), self.pattern(filter, scope)?]
                    .into_iter()
                    .flatten()
                    .collect(),
            ),
            span,
        );
        let Some(receiver) = &watch.at else {
            return Ok((self.inbox().await?, pattern));
        };
        let receiver = self.value(receiver, scope)?.unwrap_or_default();
        let feed = receiver["url"]
            .as_str()
            .and_then(|url| self.world.state().feeds.get(url).cloned());
        Ok((
            feed.ok_or_else(|| self.error("`at` needs a receiver"))?,
            pattern,
        ))
    }

    pub async fn event(
        &self,
        watch: &Watch,
        filter: Option<&Template>,
        once: bool,
        scope: &Scope,
    ) -> Flow<Yield> {
        let (shared, pattern) = self.resolve(watch, filter, scope).await?;
        let timeout = self.world.run.target.http.timeout;
        let started = Instant::now();
        let mut pause = Duration::from_millis(20);
        // The first look may be a held poll. After that the case waits without a connection or a slot.
        let (mut eager, mut last_look) = (watch.advancing.is_none(), false);
        loop {
            let mut feed = shared.lock().await;
            if let Some(index) = feed
                .events
                .iter()
                .position(|event| pattern.holds(Some(&event.value)))
            {
                let event = feed.events.remove(index);
                if once {
                    self.stand(shared.clone(), pattern, None);
                }
                return Ok(event);
            }
            if let Some(stop) = feed
                .events
                .iter()
                .find_map(|event| self.spoilt(&pattern, event))
            {
                return Err(stop);
            }
            if last_look {
                return Err(self.missing(watch, &pattern, &feed));
            }
            let overdue = started.elapsed() >= timeout;
            let arrival = arrival(&feed);
            let moved = self.refill(&mut feed, eager).await?;
            drop(feed);
            last_look = overdue && (!moved || started.elapsed() >= timeout * 3);
            if !moved && !last_look {
                eager = false;
                let longest = pause.min(timeout.saturating_sub(started.elapsed()));
                if self
                    .world
                    .idle(tokio::time::timeout(longest, arrival))
                    .await?
                    .is_err()
                {
                    pause = (pause * 2).min(Duration::from_millis(500));
                    self.advance(watch).await?;
                }
            }
        }
    }

    /// The event came, but a schema finding keeps it from matching.
    fn spoilt(&self, pattern: &Pattern, event: &Yield) -> Option<Stop> {
        let of = event.exchange.as_ref();
        self.world.violation(of, |_| true)?;
        let explanations = pattern
            .mismatches("event", Some(&event.value))
            .iter()
            .map(|mismatch| self.world.explanation(mismatch, of))
            .collect::<Option<Vec<_>>>();
        explanations?.pop()
    }

    fn missing(&self, watch: &Watch, pattern: &Pattern, feed: &Feed) -> Stop {
        let of_type = feed.events.iter().filter(|event| {
            watch
                .types
                .iter()
                .any(|name| event.value["event_type"] == **name)
        });
        let nearest = of_type
            .map(|event| (pattern.mismatches("event", Some(&event.value)), event))
            .rev()
            .min_by_key(|(wrong, _)| wrong.len());
        let waited = format!(
            "no {} within {} s",
            text::some(&watch.types, 3),
            self.world.run.target.http.timeout.as_secs_f64()
        );
        let (message, mismatches, exchange) = match nearest {
            Some((wrong, event)) => (
                format!("{waited}; the nearest one differs"),
                wrong,
                event.exchange.clone(),
            ),
            None => {
                let came: Value = feed
                    .events
                    .iter()
                    .map(|event| event.value["event_type"].clone())
                    .collect();
                let expected = Expected::Words(format!("a {}", watch.types.join(" or ")));
                (
                    waited,
                    vec![Mismatch {
                        path: "unread events".to_owned(),
                        span: None,
                        expected,
                        actual: Some(came),
                    }],
                    None,
                )
            }
        };
        self.world
            .fail(self.context, self.site(), message, mismatches, exchange)
    }

    async fn advance(&self, watch: &Watch) -> Flow<()> {
        match watch.advancing {
            Some(seconds) => self
                .errand(builtin::ADVANCE, arguments([("seconds", seconds.into())]))
                .await
                .map(drop),
            None => Ok(()),
        }
    }

    fn stand(&self, feed: SharedFeed, pattern: Pattern, until_act: Option<u64>) {
        let standing = Standing {
            feed,
            pattern,
            blame: self.world.blame(self.context),
            site: self.site(),
            until_act,
        };
        self.world.state().standing.push(standing);
    }

    pub async fn no_event(
        &self,
        watch: &Watch,
        filter: Option<&Template>,
        scope: &Scope,
    ) -> Flow<Yield> {
        let (shared, pattern) = self.resolve(watch, filter, scope).await?;
        let found = |feed: &Feed| {
            feed.events
                .iter()
                .find(|event| pattern.holds(Some(&event.value)))
                .cloned()
        };
        self.catch_up(&shared).await?;
        // Each try can schedule the next, so the clock moves until it has moved in vain a few times.
        let (started, mut in_vain) = (Instant::now(), 0);
        while watch.advancing.is_some()
            && in_vain < 3
            && started.elapsed() < self.world.run.target.http.timeout * 3
        {
            let feed = &mut *shared.lock().await;
            if found(feed).is_some() {
                break;
            }
            let arrival = arrival(feed);
            self.advance(watch).await?;
            let _ = self
                .world
                .idle(tokio::time::timeout(QUIET / 2, arrival))
                .await?;
            in_vain = if self.refill(feed, false).await? {
                0
            } else {
                in_vain + 1
            };
            // The target needs a moment to note the answer, and to plan its retry.
            self.world
                .idle(tokio::time::sleep(Duration::from_millis(10)))
                .await?;
        }
        if let Some(event) = found(&*shared.lock().await) {
            return Err(self.world.unwanted(
                &self.world.blame(self.context),
                self.site(),
                &event,
                "came",
            ));
        }
        let acts = self.world.state().acts;
        self.stand(shared, pattern, Some(acts));
        Ok(Yield::default())
    }

    /// Reads every event that the case's acts so far have caused.
    pub async fn catch_up(&self, shared: &SharedFeed) -> Flow<()> {
        let acts = self.world.state().acts;
        let context = {
            let feed = shared.lock().await;
            if feed.synced == Some(acts) {
                return Ok(());
            }
            self.world.as_owner(&feed, self.context)
        };
        if self.world.run.serves(builtin::SETTLE) {
            self.errand(builtin::SETTLE, Map::new()).await?;
        }
        if context.actor.is_some() {
            Here {
                context: &context,
                ..*self
            }
            .errand(builtin::MARKER, Map::new())
            .await?;
        }
        let feed = &mut *shared.lock().await;
        if feed.mailbox().is_some() {
            let quiet = QUIET.max(self.world.state().slowest * 2);
            self.world.idle(tokio::time::sleep(quiet)).await?;
            self.refill(feed, false).await?;
        }
        feed.synced = Some(acts);
        Ok(())
    }

    /// Reads what is there, without waiting.
    pub async fn drain(&self, feed: &mut Feed) -> Flow<()> {
        for _ in 0..MAX_PAGES_AT_ONCE {
            if !self.refill(feed, false).await? {
                break;
            }
        }
        Ok(())
    }

    pub async fn inbox_of(&self, agent: std::sync::Arc<Value>) -> Flow<SharedFeed> {
        Here {
            context: &Context {
                actor: Some(agent),
                ..self.context.clone()
            },
            ..*self
        }
        .inbox()
        .await
    }
}

/// Resolves when a webhook arrives after this call. For a poll it never does.
fn arrival(feed: &Feed) -> impl Future<Output = ()> + use<> {
    let changes = feed.mailbox().map(|mailbox| mailbox.received.subscribe());
    async move {
        match changes {
            Some(mut changes) => drop(changes.changed().await),
            None => std::future::pending().await,
        }
    }
}

impl World {
    pub fn unwanted(&self, blame: &Blame, site: Site, event: &Yield, how: &str) -> Stop {
        let message = format!(
            "a {} {how}",
            event.value["event_type"].as_str().unwrap_or("event")
        );
        let actual = Some(event.value["data"].clone());
        let mismatch = Mismatch {
            path: "event.data".to_owned(),
            span: None,
            expected: Expected::Words("no such event".to_owned()),
            actual,
        };
        self.breach(blame, site, message, vec![mismatch], event.exchange.clone())
    }
}
