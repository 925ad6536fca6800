//! One case from start to end: set-up, steps, the checks that outlive them, clean-up.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::OwnedSemaphorePermit;

use super::Run;
use super::action::arguments;
use super::breach::Origin;
use super::feed::{SharedFeed, Source};
use super::flow::{Context, Flow, Stop, all_of};
use super::steps::Here;
use super::world::World;
use crate::report::CaseResult;
use crate::suite::{Case, Level, Scope, builtin};

/// How long clean-up may take after an interrupt.
const HURRIED: Duration = Duration::from_secs(2);

/// A case whose steps are over.
pub struct Ended {
    world: World,
    outcome: Flow<()>,
    took: Duration,
}

impl Run {
    /// One try of a case, counted from 0.
    pub async fn attempt(
        self: &Arc<Self>,
        case: &Arc<Case>,
        attempt: u32,
        slot: Option<OwnedSemaphorePermit>,
    ) -> Ended {
        let mut world = World::new(self.clone(), case.clone(), attempt, slot);
        let mut outcome = world.live().await;
        // Only a case that makes its own world, or changes nothing, can safely run again.
        let can_run_again = (case.read_only || !case.needs.actions.is_empty())
            && !world.has_breach(|breach| breach.level == Level::Must);
        if can_run_again && matches!(outcome, Err(Stop::Error { hung_up: true, .. })) {
            self.target.http.stop_reusing_connections();
            world.unsubscribe().await;
            let slot = world.state().slot.take();
            world = World::new(self.clone(), case.clone(), attempt, slot);
            outcome = Box::pin(world.live()).await;
        }
        Ended {
            took: world.started.elapsed(),
            world,
            outcome,
        }
    }
}

impl Ended {
    pub fn take_slot(&self) -> Option<OwnedSemaphorePermit> {
        self.world.state().slot.take()
    }

    /// Whether timing may have spoilt it, and it has a try left.
    pub fn deserves_retry(&self) -> bool {
        let World { attempt, case, .. } = &self.world;
        match self.outcome {
            _ if self
                .world
                .has_breach(|breach| breach.origin == Origin::Leak) =>
            {
                false
            }
            Err(Stop::TooSlow(_)) => attempt + 1 < case.tries.max(2),
            Err(Stop::Error { .. } | Stop::NotRun(_)) => false,
            _ => {
                attempt + 1 < case.tries
                    && self
                        .world
                        .has_breach(|breach| breach.origin == Origin::Step)
            }
        }
    }

    /// Whether an event that comes late could still fail it.
    pub fn wants_last_read(&self) -> bool {
        let state = self.world.state();
        let broken = state
            .breaches
            .iter()
            .any(|breach| breach.level == Level::Must && breach.origin != Origin::Schema);
        self.outcome.as_ref().err().is_none_or(Stop::is_mild)
            && !broken
            && !(state.feeds.is_empty() || state.canaries.is_empty() && state.standing.is_empty())
    }

    /// Frees what no report will show.
    pub fn travel_light(&self) {
        let mut state = self.world.state();
        if state.breaches.is_empty() && !self.world.run.settings.trace {
            state.exchanges.clear();
        }
    }

    pub async fn close(mut self) -> CaseResult {
        if self.wants_last_read() {
            self.outcome = self
                .world
                .unless_halted(Box::pin(self.world.last_read()))
                .await
                .and(self.outcome);
        }
        self.world.unsubscribe().await;
        self.world.result(self.outcome, self.took)
    }
}

impl World {
    fn here<'a>(&'a self, context: &'a Context) -> Here<'a> {
        Here {
            world: self,
            context,
            step: &self.case.site,
        }
    }

    async fn unless_halted(&self, work: impl Future<Output = Flow<()>>) -> Flow<()> {
        tokio::select! {
            biased;
            () = self.run.interrupted() => Err(Stop::NotRun(super::INTERRUPTED.to_owned())),
            outcome = work => outcome,
        }
    }

    /// Clean-up reports nothing, and does not hold up an interrupt for long.
    async fn tidily(&self, work: impl Future<Output = ()>) {
        let (breaches, exchanges) = {
            let state = self.state();
            (state.breaches.len(), state.exchanges.clone())
        };
        let hurry = async {
            self.run.interrupted().await;
            tokio::time::sleep(HURRIED).await;
        };
        tokio::select! {
            () = work => {}
            () = hurry => {}
        }
        let mut state = self.state();
        state.breaches.truncate(breaches);
        state.exchanges = exchanges;
    }

    async fn live(&self) -> Flow<()> {
        // Waiting for the throttle would count against a case that depends on timing.
        let context = Context {
            urgent: self.case.tries > 1,
            ..Context::default()
        };
        let mut scope = self.scope(&context);
        let outcome = self
            .unless_halted(async {
                if !self.case.needs.actions.is_empty() || self.case.needs.test_agent {
                    Box::pin(self.here(&context).set_up(&mut scope)).await?;
                }
                let steps = self
                    .steps(&self.case.steps, &mut scope, &context, None)
                    .await
                    .map(drop);
                if steps.as_ref().err().is_none_or(Stop::is_mild) {
                    Box::pin(self.final_checks(&context)).await?;
                }
                steps
            })
            .await;
        self.state().held.clear();
        if !self.case.finally.is_empty() {
            Box::pin(self.tidily(self.finally(scope))).await;
        }
        outcome
    }

    async fn finally(&self, mut scope: Scope) {
        let context = Context::default();
        for step in self.case.finally.chunks(1) {
            let _ = self.steps(step, &mut scope, &context, None).await;
        }
    }

    /// Canaries and `once` hold for all that the case did, so each inbox concerned is read to its end.
    async fn final_checks(&self, context: &Context) -> Flow<()> {
        let here = self.here(context);
        let (mut feeds, agents) = {
            let state = &mut *self.state();
            state.drop_outdated_claims();
            let hidden_from = state
                .canaries
                .iter()
                .filter_map(|canary| state.actors.get(&canary.hidden_from));
            let agents: Vec<_> = hidden_from
                .filter(|actor| actor.get("user_id").is_none())
                .cloned()
                .collect();
            (
                state
                    .standing
                    .iter()
                    .map(|standing| standing.feed.clone())
                    .collect::<Vec<_>>(),
                agents,
            )
        };
        for agent in agents {
            feeds.push(here.inbox_of(agent).await?);
        }
        feeds.sort_by_key(Arc::as_ptr);
        feeds.dedup_by_key(|feed| Arc::as_ptr(feed));
        all_of(
            join_all(
                feeds
                    .iter()
                    .map(|feed| here.catch_up(feed))
                    .collect::<Vec<_>>(),
            )
            .await,
        )?;
        // Nothing else needs a last read, or memory until then.
        for feed in self.feeds() {
            if !feeds.iter().any(|watched| Arc::ptr_eq(watched, &feed))
                && feed.lock().await.mailbox().is_none()
            {
                self.state()
                    .feeds
                    .retain(|_, known| !Arc::ptr_eq(known, &feed));
            }
        }
        self.check_standing().await;
        Ok(())
    }

    fn feeds(&self) -> Vec<SharedFeed> {
        self.state().feeds.values().cloned().collect()
    }

    async fn check_standing(&self) {
        self.state().drop_outdated_claims();
        let all = std::mem::take(&mut self.state().standing);
        for standing in &all {
            let feed = standing.feed.lock().await;
            if let Some(event) = feed
                .events
                .iter()
                .find(|event| standing.pattern.holds(Some(&event.value)))
            {
                let how = if standing.until_act.is_some() {
                    "came late"
                } else {
                    "came twice, under two event ids"
                };
                self.unwanted(&standing.blame, standing.site.clone(), event, how);
            }
        }
        for feed in self.feeds() {
            feed.lock().await.events = Vec::new();
        }
        self.state().standing = all;
    }

    async fn last_read(&self) -> Flow<()> {
        for feed in self.feeds() {
            self.here(&Context::default())
                .drain(&mut *feed.lock().await)
                .await?;
        }
        self.check_standing().await;
        Ok(())
    }

    async fn unsubscribe(&self) {
        for feed in self.feeds() {
            let feed = feed.lock().await;
            if let Source::Webhook {
                subscription: Some(subscription),
                ..
            } = &feed.source
            {
                let context = self.as_owner(&feed, &Context::default());
                let given = arguments([("subscription", (**subscription).clone())]);
                Box::pin(self.tidily(async {
                    drop(
                        self.here(&context)
                            .errand(builtin::UNSUBSCRIBE, given)
                            .await,
                    )
                }))
                .await;
            }
        }
    }
}
