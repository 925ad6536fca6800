//! What a step inherits from those around it, and how it puts a breach on record.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use serde_json::Value;

use super::expectation::Expectation;
use super::world::{ActNumber, Actor, Counted, Log, Output, World};
use crate::check::{Mismatch, Pattern, Place, Root, summary, type_name};
use crate::record::{Breach, BreachKind, Circumstances, Exchange, NoReplay, Stop, Story};
use crate::secrets::SecretFields;
use crate::source::{Site, Span};
use crate::suite::{Cause, Expect, Level, Requirement, Scope, Step, Template, Unfilled};

pub type Flow<T> = Result<T, Stop>;

/// Steps hold steps, and call actions that hold more. They reach back up through this.
pub type RunSteps = for<'a> fn(
    StepContext<'a>,
    &'a [Step],
    &'a mut Scope,
    Option<&'a Expectation>,
) -> BoxFuture<'a, Flow<Output>>;

#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    pub world: &'a World,
    pub log: &'a Log,
    pub step_runner: RunSteps,
    /// The step in progress.
    pub step: &'a Site,
    /// Inside an action, the case's step that called it.
    pub caller: Option<&'a Site>,
    /// The innermost step in progress, or alias for one, that is written inside the case.
    pub own_step: Option<Span>,
    /// The act in progress, if a story already tells of it or is to leave it out.
    pub act: Option<ActNumber>,
    /// Equal for the same step, in the same round of its loops, in each attempt of a case.
    pub position: u64,
    pub actor: Option<&'a Arc<Actor>>,
    /// The requirement of the outermost step that names one.
    pub named_rule: Option<&'a Arc<Requirement>>,
    /// The statuses that bad timing explains.
    pub timing: Option<&'a Pattern>,
    pub time_limit: Option<TimeLimit>,
    /// Those of the case or the action in progress.
    pub secret_fields: &'a SecretFields,
    /// Something will look at the step's value.
    pub value_is_used: bool,
    pub in_precondition: bool,
    /// A fault here is the driver's or the control API's, and not the contract's.
    pub in_control_action: bool,
    pub in_driver: bool,
    /// Other cases are held back for the requests made here.
    pub in_burst: bool,
    pub skips_throttle: bool,
    /// What is done here causes no event that the case is about.
    pub is_passive: bool,
    /// What is done here is for all the cases that share a clock, and no script repeats it.
    pub is_for_others: bool,
}

#[derive(Clone, Copy)]
pub struct TimeLimit {
    pub seconds: u32,
    /// On the attempt's stopwatch.
    pub ends_at: Duration,
}

impl<'a> StepContext<'a> {
    pub fn new(world: &'a World, log: &'a Log, step_runner: RunSteps) -> Self {
        Self {
            world,
            log,
            step_runner,
            step: &world.case.site,
            caller: None,
            own_step: None,
            act: None,
            position: 0,
            actor: None,
            named_rule: None,
            timing: None,
            time_limit: None,
            secret_fields: &world.case.secret_fields,
            value_is_used: false,
            in_precondition: false,
            in_control_action: false,
            in_driver: false,
            in_burst: false,
            skips_throttle: world.case.skips_throttle,
            is_passive: false,
            is_for_others: false,
        }
    }

    /// `imposed` is a caller's `expect`, for the last step.
    pub fn run_steps(
        self,
        steps: &'a [Step],
        scope: &'a mut Scope,
        imposed: Option<&'a Expectation>,
    ) -> BoxFuture<'a, Flow<Output>> {
        (self.step_runner)(self, steps, scope, imposed)
    }

    /// The context of the nth step or round inside this one.
    pub fn nth(self, index: usize) -> Self {
        const LARGE_PRIME: u64 = 0x100_0000_01b3;
        Self {
            position: self
                .position
                .wrapping_mul(LARGE_PRIME)
                .wrapping_add(index as u64 + 1),
            ..self
        }
    }

    pub fn actor_id(&self) -> Option<&'a str> {
        self.actor?.id()
    }

    /// The variables that every case and action starts with.
    pub fn fresh_scope(&self) -> Scope {
        let mut scope = Scope::default();
        scope.set("world", Some(Arc::new(self.world.label.as_str().into())));
        self.bind_actor(&mut scope);
        scope
    }

    pub fn bind_actor(&self, scope: &mut Scope) {
        scope.set("as", self.actor.map(|actor| actor.fields().clone()));
    }

    /// Waits without a slot. A burst keeps its own, since the cases that wait for it may have all the others.
    pub async fn idle<T>(&self, waiting: impl Future<Output = T>) -> Flow<T> {
        let world = self.world;
        let had_slot =
            !self.in_burst && !world.blocks_the_target() && world.pacing.give_up_slot().is_some();
        let outcome = tokio::select! {
            outcome = waiting => outcome,
            why = world.run.target.gone() => return Err(Stop::Error { message: why, site: None }),
        };
        if had_slot {
            world.pacing.take_slot(&world.run.slots).await;
        }
        Ok(outcome)
    }

    pub fn site(&self) -> Site {
        self.site_at(None)
    }

    /// Where to point a reader: at their case's own step, and second at the anchor or helper with the check.
    fn site_at(&self, span: Option<Span>) -> Site {
        let exact = span.map_or_else(|| self.step.clone(), |span| self.step.source.site(span));
        if self.in_control_action {
            return exact;
        }
        let Some(own_step) = self.own_step else {
            // The case's set-up has no step of its own.
            return self.caller.map_or(exact, Site::clone);
        };
        let own_step = self.world.case.site.source.site(own_step);
        if own_step.contains(&exact) {
            return exact;
        }
        let call = self.caller.unwrap_or(self.step);
        let main = if own_step.contains(call) {
            call.clone()
        } else {
            own_step
        };
        Site {
            origin: span.map(|_| Arc::new(exact)),
            ..main
        }
    }

    pub fn value(&self, template: &Template, scope: &Scope) -> Flow<Option<Value>> {
        template
            .value(scope)
            .map_err(|unfilled| self.explain(unfilled))
    }

    pub fn pattern(&self, template: Option<&Template>, scope: &Scope) -> Flow<Option<Pattern>> {
        let filled = template.map_or(Ok(None), |template| template.pattern(scope));
        filled.map_err(|unfilled| self.explain(unfilled))
    }

    pub fn status_pattern(
        &self,
        template: Option<&Template>,
        scope: &Scope,
    ) -> Flow<Option<Pattern>> {
        Ok(self.pattern(template, scope)?.map(Pattern::into_status))
    }

    pub fn expectation(&self, expect: &Expect, scope: &Scope) -> Flow<Expectation> {
        Ok(Expectation {
            status: self.status_pattern(expect.status.as_ref(), scope)?,
            headers: self
                .pattern(expect.headers.as_ref(), scope)?
                .map(Pattern::into_headers),
            body: self.pattern(expect.body.as_ref(), scope)?,
            schema: expect.schema.clone(),
            step: self.step.clone(),
            caller: self.caller.cloned(),
            is_probe: false,
        })
    }

    /// Why a template could not be filled in: an earlier breach, a new one, or a mistake in the case.
    pub fn explain(&self, Unfilled { span, cause }: Unfilled) -> Stop {
        let site = self.site_at(Some(span));
        match cause {
            Cause::NeverSaved(path) => self
                .log
                .broken_should()
                .unwrap_or_else(|| Stop::error(format!("`${path}` has no value here"), site)),
            Cause::TooLarge(why) => Stop::error(why, site),
            Cause::Misuse(why) => self
                .log
                .violation(None, |known| known.actual.is_some())
                .unwrap_or_else(|| Stop::error(why, site)),
            Cause::NoField { path, field } => {
                let is_on_path =
                    |known: &Mismatch| known.field().is_none_or(|key| path.has_key(key));
                self.log.violation(None, is_on_path).unwrap_or_else(|| {
                    let breach = self.breach(
                        format!("`${path}` finds no `{field}`"),
                        self.log.last_exchange().as_ref(),
                    );
                    let place = Place::new(Root::Value, vec![field]);
                    let mismatches = vec![Mismatch::in_words(place, "present", None)];
                    self.fail(Breach {
                        site,
                        mismatches,
                        ..breach
                    })
                })
            }
        }
    }

    /// The items of a value that has to be a list.
    pub fn items<'v>(&self, output: &'v Output) -> Flow<&'v [Value]> {
        output.value.as_array().map(Vec::as_slice).ok_or_else(|| {
            let known = self
                .log
                .violation(None, |known| known.actual.as_ref() == Some(&output.value));
            let message = format!("expected a list, got {}", type_name(&output.value));
            known.unwrap_or_else(|| self.fail(self.breach(message, output.exchange.as_ref())))
        })
    }

    /// Fails the step on the mismatches that no schema violation explains.
    pub fn check(
        &self,
        mut mismatches: Vec<Mismatch>,
        exchange: Option<&Arc<Exchange>>,
    ) -> Flow<()> {
        mismatches.retain(|mismatch| {
            let of = exchange.filter(|_| mismatch.place.root == Root::Body);
            self.in_control_action
                || self
                    .log
                    .violation(of, |known| known.explains(mismatch))
                    .is_none()
        });
        let Some(first) = mismatches.first() else {
            return Ok(());
        };
        let breach = self.breach(summary(&mismatches), exchange);
        Err(self.fail(Breach {
            site: self.site_at(first.span),
            mismatches,
            ..breach
        }))
    }

    /// The requirement at stake. A case may have none.
    pub fn rule(&self) -> Option<&'a Arc<Requirement>> {
        self.named_rule.or(self.world.case.blame.as_ref())
    }

    /// A breach of the requirement at stake, by this step. It is not on record yet.
    pub fn breach(&self, message: String, exchange: Option<&Arc<Exchange>>) -> Breach {
        let status = Value::from(exchange.map_or(0, |exchange| exchange.status()));
        let passed_limit = self
            .time_limit
            .filter(|limit| self.world.pacing.stopwatch() > limit.ends_at);
        Breach {
            kind: BreachKind::Step,
            finding: self
                .rule()
                .map_or(&self.world.case.name, |rule| &rule.id)
                .clone(),
            level: self.rule().map_or(Level::Must, |rule| rule.level),
            message,
            site: self.site(),
            mismatches: Vec::new(),
            exchange: exchange.cloned(),
            trace_id: self.world.trace.id,
            story: Story::default(),
            replay: Err(NoReplay::Incomplete),
            circumstances: Circumstances {
                named_as_timing: self
                    .timing
                    .is_some_and(|statuses| statuses.holds(Some(&status))),
                past_limit: passed_limit
                    .map(|limit| limit.seconds)
                    .or(self.world.pacing.waited_too_long()),
                in_precondition: self.in_precondition,
            },
        }
    }

    /// The context in which an earlier step made a claim, for a breach of that claim.
    pub fn of_claim(self, rule: Option<&'a Arc<Requirement>>, site: &'a Site) -> Self {
        Self {
            named_rule: rule,
            step: site,
            ..Self::new(self.world, self.log, self.step_runner)
        }
    }

    /// Puts a breach on record, unless it is a driver's own step that failed.
    pub fn fail(&self, breach: Breach) -> Stop {
        if self.in_control_action {
            return Stop::error(
                format!("the driver's step failed: {}", breach.message),
                breach.site,
            );
        }
        self.log.add_breach(breach)
    }

    pub fn count_towards_limit(&self, what: Counted) -> Flow<()> {
        self.log
            .count(what)
            .map_err(|limit| self.error(format!("this attempt is past the limit of {limit}")))
    }

    pub fn error(&self, message: impl Into<String>) -> Stop {
        Stop::error(message, self.site())
    }

    /// Puts on record each canary among what the actor received.
    pub fn find_leaks(&self, received: &[&[u8]], exchange: Option<&Arc<Exchange>>) {
        let Some(actor) = self.actor_id() else { return };
        for (canary, mismatches) in self.world.canaries.find_leaks(actor, received) {
            let message = "this text reached someone it is hidden from".to_owned();
            let breach = self
                .of_claim(canary.rule.as_ref(), &canary.site)
                .breach(message, exchange);
            self.log.add_breach(Breach {
                kind: BreachKind::Leak,
                mismatches,
                ..breach
            });
        }
    }
}

/// Does work side by side, and gives its values or else the gravest of its stops.
pub async fn side_by_side<T>(work: Vec<impl Future<Output = Flow<T>>>) -> Flow<Vec<T>> {
    let (mut values, mut stops) = (Vec::new(), Vec::new());
    for end in join_all(work).await {
        match end {
            Ok(value) => values.push(value),
            Err(stop) => stops.push(stop),
        }
    }
    gravest(stops).map_or(Ok(values), Err)
}

/// A mild stop comes last, and a breach, which is on record anyway, before it.
pub fn gravest(stops: impl IntoIterator<Item = Stop>) -> Option<Stop> {
    stops
        .into_iter()
        .min_by_key(|stop| (stop.is_mild(), matches!(stop, Stop::Breach { .. })))
}
