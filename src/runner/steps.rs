//! Running steps: what all kinds share, and the kinds that only combine others.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::{BoxFuture, join_all};
use serde_json::{Value, json};

use super::assess::Expectation;
use super::breach::{Canary, Origin};
use super::evidence::summary;
use super::flow::{Context, Flow, Stop, all_of};
use super::world::{Exchange, World};
use crate::check::{Mismatch, Pattern, type_name};
use crate::source::Site;
use crate::suite::{Kind, Level, MAX_ROUNDS, Scope, Step, Template};
use crate::target::Response;
use crate::text;

/// What a step gives: its value, and the last exchange behind it.
#[derive(Clone, Default)]
pub struct Yield {
    pub value: Arc<Value>,
    pub exchange: Option<Arc<Exchange>>,
}

impl Yield {
    pub fn response(&self) -> Option<&Response> {
        self.exchange.as_ref()?.response.as_ref()
    }
}

impl From<Value> for Yield {
    fn from(value: Value) -> Self {
        Self {
            value: Arc::new(value),
            exchange: None,
        }
    }
}

/// One step in progress.
#[derive(Clone, Copy)]
pub struct Here<'a> {
    pub world: &'a World,
    pub context: &'a Context,
    pub step: &'a Site,
}

impl Here<'_> {
    pub fn site(&self) -> Site {
        self.context.site(self.step, None)
    }

    pub fn error(&self, message: impl Into<String>) -> Stop {
        Stop::error(message, self.site())
    }

    pub fn value(&self, template: &Template, scope: &Scope) -> Flow<Option<Value>> {
        template
            .value(scope)
            .map_err(|unfilled| self.world.unfilled(self.context, self.step, unfilled))
    }

    pub fn pattern(&self, template: Option<&Template>, scope: &Scope) -> Flow<Option<Pattern>> {
        let filled = template.map_or(Ok(None), |template| template.pattern(scope));
        filled.map_err(|unfilled| self.world.unfilled(self.context, self.step, unfilled))
    }

    /// Fails the step on the mismatches that no schema finding explains.
    pub fn judge(
        &self,
        mut mismatches: Vec<Mismatch>,
        exchange: Option<&Arc<Exchange>>,
    ) -> Flow<()> {
        let of = |mismatch: &Mismatch| exchange.filter(|_| mismatch.path.starts_with("body"));
        mismatches.retain(|mismatch| {
            self.context.control || self.world.explanation(mismatch, of(mismatch)).is_none()
        });
        let Some(first) = mismatches.first() else {
            return Ok(());
        };
        let site = self.context.site(self.step, first.span);
        Err(self.world.fail(
            self.context,
            site,
            summary(&mismatches),
            mismatches,
            exchange.cloned(),
        ))
    }

    fn list<'v>(&self, value: &'v Value, exchange: Option<&Arc<Exchange>>) -> Flow<&'v [Value]> {
        value.as_array().map(Vec::as_slice).ok_or_else(|| {
            let message = format!("expected a list, got {}", type_name(value));
            let known = self
                .world
                .violation(None, |known| known.actual.as_ref() == Some(value));
            known.unwrap_or_else(|| {
                self.world.fail(
                    self.context,
                    self.site(),
                    message,
                    Vec::new(),
                    exchange.cloned(),
                )
            })
        })
    }
}

impl World {
    /// `imposed` is a caller's `expect`, for the last step.
    pub fn steps<'a>(
        &'a self,
        steps: &'a [Step],
        scope: &'a mut Scope,
        context: &'a Context,
        imposed: Option<&'a Expectation>,
    ) -> BoxFuture<'a, Flow<Yield>> {
        Box::pin(async move {
            let mut last = Yield::default();
            for (index, step) in steps.iter().enumerate() {
                last = self
                    .step(
                        step,
                        scope,
                        context,
                        imposed.filter(|_| index + 1 == steps.len()),
                    )
                    .await?;
            }
            Ok(last)
        })
    }

    async fn step(
        &self,
        step: &Step,
        scope: &mut Scope,
        outer: &Context,
        imposed: Option<&Expectation>,
    ) -> Flow<Yield> {
        let mut context = outer.clone();
        context.named = context.named.or_else(|| step.covers.clone());
        if let Some(actor) = &step.actor {
            let here = Here {
                world: self,
                context: outer,
                step: &step.site,
            };
            context.actor = actor
                .as_ref()
                .map_or(Ok(None), |actor| here.value(actor, scope))?
                .map(Arc::new);
            if context.actor.is_some()
                && context.actor_field("token").is_none()
                && context
                    .actor
                    .as_ref()
                    .is_some_and(|actor| actor.get("headers").is_none())
            {
                return Err(here.error("`as` needs an actor, which has a `token`"));
            }
            scope.set("as", context.actor.clone());
        }
        let here = Here {
            world: self,
            context: &context,
            step: &step.site,
        };
        let (started, known) = (Instant::now(), self.state().breaches.len());
        let outcome = match self.perform(here, step, scope, imposed).await {
            Ok(yielded) => self.conclude(here, step, scope, yielded),
            stopped => stopped,
        };
        if step.actor.is_some() {
            scope.set("as", outer.actor.clone());
        }
        if let Some(limit) = step
            .within
            .filter(|limit| started.elapsed() > Duration::from_secs((*limit).into()))
            && !matches!(outcome, Err(Stop::Error { .. }))
        {
            self.withdraw(known, Origin::Step);
            return Err(Stop::TooSlow(limit));
        }
        // After a broken `should`, the steps that follow may still be about something else.
        let goes_on =
            outer.named.is_none() && (step.covers.is_some() || self.case.level() == Level::Must);
        match outcome {
            Err(Stop::Breach {
                level: Level::Should,
                ..
            }) if step.precondition => {
                // What an unserved route answered says nothing of its schema.
                self.withdraw(known, Origin::Schema);
                Err(Stop::Moot)
            }
            Err(Stop::Breach {
                level: Level::Should,
                ..
            }) if goes_on => Ok(Yield::default()),
            outcome => outcome,
        }
    }

    /// `where`, `save` and `matches`.
    fn conclude(
        &self,
        here: Here,
        step: &Step,
        scope: &mut Scope,
        mut yielded: Yield,
    ) -> Flow<Yield> {
        let reads_events = matches!(step.kind, Kind::Event { .. } | Kind::NoEvent(_));
        if !reads_events && let Some(filter) = here.pattern(step.filter.as_deref(), scope)? {
            let items = here.list(&yielded.value, yielded.exchange.as_ref())?;
            yielded.value = Arc::new(
                items
                    .iter()
                    .filter(|item| filter.holds(Some(item)))
                    .cloned()
                    .collect(),
            );
        }
        let pattern = here.pattern(step.matches.as_deref(), scope)?;
        if let Some(name) = &step.save {
            scope.set(name.clone(), Some(yielded.value.clone()));
        }
        if let Some(name) = &step.save_response {
            scope.set(name.clone(), Some(Arc::new(response_of(&yielded))));
        }
        if let Some(pattern) = pattern {
            let root = if reads_events { "event" } else { "value" };
            here.judge(
                pattern.mismatches(root, Some(&yielded.value)),
                yielded.exchange.as_ref(),
            )?;
        }
        Ok(yielded)
    }

    async fn perform(
        &self,
        here: Here<'_>,
        step: &Step,
        scope: &mut Scope,
        imposed: Option<&Expectation>,
    ) -> Flow<Yield> {
        let own = step
            .expect
            .as_deref()
            .filter(|_| imposed.is_none())
            .map(|expect| Expectation::new(here, expect, scope))
            .transpose()?;
        let expect = imposed.or(own.as_ref());
        // The rarer kinds are boxed, or every step's future would be as large as all of theirs.
        match &step.kind {
            Kind::Request(request) => here.request(request, scope, expect).await,
            Kind::Do {
                action,
                with,
                refused,
            } => Box::pin(here.act(action, with, *refused, scope, expect)).await,
            Kind::Event { watch, once } => {
                Box::pin(here.event(watch, step.filter.as_deref(), *once, scope)).await
            }
            Kind::NoEvent(watch) => {
                Box::pin(here.no_event(watch, step.filter.as_deref(), scope)).await
            }
            Kind::Resume { held, frames } => {
                Box::pin(here.resume(held, frames.as_deref(), scope, expect)).await
            }
            Kind::Drop(held) => Box::pin(here.cut_off(held, scope)).await,
            Kind::Receiver { answers } => here.open_receiver(answers),
            Kind::Value(template) => Ok(here.value(template, scope)?.unwrap_or_default().into()),
            Kind::Steps(steps) => self.steps(steps, scope, here.context, None).await,
            Kind::Canary { hidden_from } => {
                let text = text::random(14);
                for actor in hidden_from {
                    let actor = here.value(actor, scope)?.unwrap_or_default();
                    let id = actor["id"]
                        .as_str()
                        .ok_or_else(|| here.error("`hidden_from` needs actors"))?;
                    let canary = Canary {
                        text: text.clone(),
                        hidden_from: id.to_owned(),
                        blame: self.blame(here.context),
                        site: here.site(),
                    };
                    self.state().canaries.push(canary);
                }
                Ok(Value::from(text).into())
            }
            Kind::Each(list, steps) => {
                let list = here.value(list, scope)?.unwrap_or(json!([]));
                let items = here.list(&list, None)?.iter().cloned().map(Some).collect();
                self.rounds(here, items, None, steps, scope).await
            }
            Kind::Repeat {
                times,
                until,
                steps,
            } => {
                let times = here
                    .value(times, scope)?
                    .and_then(|times| times.as_u64())
                    .filter(|times| *times <= MAX_ROUNDS.into());
                let times = times.ok_or_else(|| {
                    here.error(format!("`repeat` takes a whole number up to {MAX_ROUNDS}"))
                })?;
                let until = here.pattern(until.as_deref(), scope)?;
                self.rounds(here, vec![None; times as usize], until, steps, scope)
                    .await
            }
            Kind::Race(steps) => {
                let context = Context {
                    urgent: true,
                    ..here.context.clone()
                };
                let mut scopes = vec![scope.clone(); steps.len()];
                let branches = steps
                    .chunks(1)
                    .zip(&mut scopes)
                    .map(|(step, scope)| self.steps(step, scope, &context, None));
                let ends = all_of(join_all(branches).await)?;
                scope.join(scopes);
                Ok(Yield {
                    value: Arc::new(ends.iter().map(response_of).collect()),
                    exchange: ends.last().and_then(|end| end.exchange.clone()),
                })
            }
        }
    }

    async fn rounds(
        &self,
        here: Here<'_>,
        items: Vec<Option<Value>>,
        until: Option<Pattern>,
        steps: &[Step],
        scope: &mut Scope,
    ) -> Flow<Yield> {
        let shadowed =
            ["item", "index"].map(|name| (name, scope.get(name).map(|value| value.cloned())));
        let (mut values, mut last) = (Vec::new(), Yield::default());
        for (index, item) in items.into_iter().enumerate() {
            scope.set("index", Some(Arc::new(index.into())));
            if let Some(item) = item {
                scope.set("item", Some(Arc::new(item)));
            }
            last = self.steps(steps, scope, here.context, None).await?;
            values.push((*last.value).clone());
            if until
                .as_ref()
                .is_some_and(|until| until.holds(Some(&last.value)))
            {
                break;
            }
        }
        for (name, value) in shadowed {
            value.into_iter().for_each(|value| scope.set(name, value));
        }
        if let Some(until) = until {
            here.judge(
                until.mismatches("last", Some(&last.value)),
                last.exchange.as_ref(),
            )?;
        }
        Ok(Yield {
            value: Arc::new(values.into()),
            exchange: last.exchange,
        })
    }
}

/// `{status, headers, cookies, body}` of the last response behind a value.
fn response_of(yielded: &Yield) -> Value {
    let Some(response) = yielded.response() else {
        return json!({ "body": *yielded.value });
    };
    json!({
        "status": response.status,
        "headers": crate::target::headers_json(&response.headers),
        "cookies": response.cookies().collect::<Value>(),
        "body": serde_json::from_slice::<Value>(&response.body).unwrap_or_default(),
    })
}
