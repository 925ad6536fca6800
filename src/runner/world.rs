//! The state of one run of one case.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

use super::Run;
use super::feed::{Feed, Standing};
use super::redact::Secrets;
use crate::check::{Mismatch, Violation};
use crate::source::{Site, Span};
use crate::suite::{Case, Cause, Level, Requirement, Unfilled};
use crate::target::{Held, Request, Response};
use crate::text;

const KEPT_EXCHANGES: usize = 24;

pub struct World {
    pub run: Arc<Run>,
    pub case: Arc<Case>,
    pub label: String,
    /// From 0.
    pub attempt: u32,
    pub started: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub slot: Option<OwnedSemaphorePermit>,
    pub exchanges: VecDeque<Arc<Exchange>>,
    pub breaches: Vec<Breach>,
    pub violations: Vec<(Violation, Option<Arc<Exchange>>)>,
    pub secrets: Secrets,
    /// People and agents by id, with their newest credentials.
    pub actors: HashMap<String, Arc<Value>>,
    pub canaries: Vec<Canary>,
    /// By agent id, or by a receiver's URL.
    pub feeds: HashMap<String, Arc<tokio::sync::Mutex<Feed>>>,
    pub standing: Vec<Standing>,
    pub held: Vec<Option<Held>>,
    /// Counts what may have caused an event.
    pub acts: u64,
    pub slowest: Duration,
    pub really_waited: Duration,
}

pub struct Exchange {
    pub actor: Option<String>,
    pub request: Request,
    pub response: Option<Response>,
}

#[derive(Clone)]
pub struct Canary {
    pub text: String,
    pub hidden_from: String,
    pub blame: Blame,
    pub site: Site,
}

/// The requirement at stake. A case may have none.
pub type Blame = Option<Arc<Requirement>>;

/// A broken rule, as it was seen: nothing is redacted or cut yet.
pub struct Breach {
    pub origin: Origin,
    pub finding: String,
    pub level: Level,
    pub message: String,
    pub site: Site,
    pub mismatches: Vec<Mismatch>,
    pub exchange: Option<Arc<Exchange>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Step,
    Schema,
    /// A canary got out. Nothing excuses that, and no second try undoes it.
    Leak,
}

/// Why steps did not run to their end.
pub enum Stop {
    /// A breach is on record, under this finding.
    Breach {
        finding: String,
        level: Level,
    },
    /// The app refused a control action.
    Refused(Option<Arc<Exchange>>),
    /// After a broken `should`, the rest does not apply.
    Moot,
    /// The target took longer than a step's `within`, so it is not judged.
    TooSlow(u32),
    Error {
        message: String,
        site: Option<Site>,
        hung_up: bool,
    },
    NotRun(String),
}

pub type Flow<T> = Result<T, Stop>;

/// What a step inherits from those around it.
#[derive(Clone, Default)]
pub struct Context {
    pub actor: Option<Arc<Value>>,
    /// Named by the outermost step that names one.
    pub named: Blame,
    /// Inside an action, the case's step that called it.
    pub caller: Option<Site>,
    /// A fault here is the driver's or the control API's, not the contract's.
    pub control: bool,
    /// What is done here causes no event that the case is about.
    pub passive: bool,
    /// Requests go out at once, past the throttle.
    pub urgent: bool,
}

impl State {
    /// An act after a `no_event` may rightly cause such an event.
    pub fn drop_outdated_claims(&mut self) {
        self.standing.retain(|standing| standing.until_act.is_none_or(|until| until == self.acts));
    }
}

impl Context {
    pub fn actor_field(&self, field: &str) -> Option<&str> {
        self.actor.as_ref()?.get(field)?.as_str()
    }

    /// Where to point a reader: at their case, not into a helper that it calls.
    pub fn site(&self, step: &Site, span: Option<Span>) -> Site {
        match &self.caller {
            Some(caller) if !self.control => caller.clone(),
            _ => step.source.site(span.unwrap_or(step.span)),
        }
    }
}

/// The values of work done side by side, or else the gravest of its stops.
pub fn all_of<T>(ends: Vec<Flow<T>>) -> Flow<Vec<T>> {
    let (done, stopped): (Vec<_>, Vec<_>) = ends.into_iter().partition(Result::is_ok);
    let gravest = stopped
        .into_iter()
        .filter_map(Result::err)
        .min_by_key(|stop| (stop.is_mild(), !matches!(stop, Stop::Error { .. })));
    gravest.map_or_else(|| done.into_iter().collect(), Err)
}

impl Stop {
    /// It makes the case a warning, and no more.
    pub fn is_mild(&self) -> bool {
        matches!(self, Self::Moot | Self::TooSlow(_) | Self::Breach { level: Level::Should, .. })
    }

    pub fn error(message: impl Into<String>, site: Site) -> Self {
        Self::Error { message: message.into(), site: Some(site), hung_up: false }
    }
}

impl World {
    pub fn new(run: Arc<Run>, case: Arc<Case>, attempt: u32, slot: Option<OwnedSemaphorePermit>) -> Self {
        let state = Mutex::new(State { slot, ..State::default() });
        Self { run, case, label: text::random(20), attempt, started: Instant::now(), state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn blame(&self, context: &Context) -> Blame {
        context.named.clone().or_else(|| self.case.blame.clone())
    }

    pub fn log(&self, exchange: Exchange) -> Arc<Exchange> {
        let exchange = Arc::new(exchange);
        let mut state = self.state();
        if state.exchanges.len() >= KEPT_EXCHANGES && !self.run.settings.trace {
            state.exchanges.pop_front();
        }
        state.exchanges.push_back(exchange.clone());
        exchange
    }

    /// Lets another case have this one's slot while it waits.
    pub async fn idle<T>(&self, waiting: impl Future<Output = T>) -> Flow<T> {
        let had_slot = self.state().slot.take().is_some();
        let mut down = self.run.target.http.down.subscribe();
        let outcome = tokio::select! {
            outcome = waiting => outcome,
            Ok(why) = down.wait_for(Option::is_some) => {
                return Err(Stop::Error { message: why.clone().unwrap_or_default(), site: None, hung_up: false });
            }
        };
        if had_slot {
            let slot = self.run.slots.clone().acquire_owned().await.ok();
            self.state().slot = slot;
        }
        Ok(outcome)
    }

    /// Takes back the breaches of one origin that came after the first `kept`.
    pub fn withdraw(&self, kept: usize, origin: Origin) {
        let mut index = 0..;
        self.state().breaches.retain(|breach| index.next() < Some(kept) || breach.origin != origin);
    }

    pub fn has_breach(&self, fits: impl Fn(&Breach) -> bool) -> bool {
        self.state().breaches.iter().any(fits)
    }

    fn record(&self, breach: Breach) -> Stop {
        let stop = Stop::Breach { finding: breach.finding.clone(), level: breach.level };
        let breaches = &mut self.state().breaches;
        if !breaches.iter().any(|known| known.finding == breach.finding) {
            breaches.push(breach);
        }
        stop
    }

    fn finding(&self, blame: &Blame) -> (String, Level) {
        blame.as_ref().map_or_else(|| (self.case.name.clone(), Level::Must), |rule| (rule.id.clone(), rule.level))
    }

    pub fn breach(
        &self,
        blame: &Blame,
        site: Site,
        message: String,
        mismatches: Vec<Mismatch>,
        exchange: Option<Arc<Exchange>>,
    ) -> Stop {
        let (finding, level) = self.finding(blame);
        self.record(Breach { origin: Origin::Step, finding, level, message, site, mismatches, exchange })
    }

    /// A step did not hold.
    pub fn fail(
        &self,
        context: &Context,
        site: Site,
        message: String,
        mismatches: Vec<Mismatch>,
        exchange: Option<Arc<Exchange>>,
    ) -> Stop {
        if context.control {
            return Stop::error(format!("the driver's step failed: {message}"), site);
        }
        self.breach(&self.blame(context), site, message, mismatches, exchange)
    }

    pub fn record_violations(&self, violations: Vec<Violation>, site: &Site, exchange: Option<&Arc<Exchange>>) {
        for violation in violations {
            let mismatches = vec![violation.mismatch.clone()];
            let (finding, message) = (violation.id.clone(), super::evidence::summary(&mismatches));
            self.record(Breach {
                origin: Origin::Schema,
                finding,
                level: Level::Must,
                message,
                site: site.clone(),
                mismatches,
                exchange: exchange.cloned(),
            });
            let known = &mut self.state().violations;
            if known.len() < 1000 {
                known.push((violation, exchange.cloned()));
            }
        }
    }

    /// The schema finding that already tells of this mismatch, if one does.
    pub fn explanation(&self, mismatch: &Mismatch, of: Option<&Arc<Exchange>>) -> Option<Stop> {
        self.violation(of, |known| known.explains(mismatch))
    }

    /// `of` narrows the search to one exchange. A saved value may come from any.
    pub fn violation(&self, of: Option<&Arc<Exchange>>, fits: impl Fn(&Mismatch) -> bool) -> Option<Stop> {
        let state = self.state();
        let is_of = |exchange: &Option<Arc<Exchange>>| {
            of.is_none_or(|of| exchange.as_ref().is_some_and(|exchange| Arc::ptr_eq(exchange, of)))
        };
        let (violation, _) =
            state.violations.iter().find(|(violation, exchange)| is_of(exchange) && fits(&violation.mismatch))?;
        Some(Stop::Breach { finding: violation.id.clone(), level: Level::Must })
    }

    pub fn unfilled(&self, context: &Context, step: &Site, Unfilled { span, cause }: Unfilled) -> Stop {
        let site = context.site(step, Some(span));
        match cause {
            Cause::NeverSaved(_) if self.has_breach(|breach| breach.level == Level::Should) => Stop::Moot,
            Cause::NeverSaved(path) => Stop::error(format!("`${path}` has no value here"), site),
            Cause::Misuse(why) => {
                self.violation(None, |known| known.actual.is_some()).unwrap_or_else(|| Stop::error(why, site))
            }
            Cause::NoField { path, field } => {
                let on_path = |known: &Mismatch| {
                    known.field() == field || known.field() == "body" || path.split('.').any(|key| key == known.field())
                };
                let last = self.state().exchanges.back().cloned();
                self.violation(None, on_path).unwrap_or_else(|| {
                    self.fail(context, site, format!("`${path}` finds no `{field}`"), Vec::new(), last)
                })
            }
        }
    }

    /// Searches what an actor received for the text that it must never see.
    pub fn sniff(&self, actor: &str, received: &[&[u8]], exchange: Option<&Arc<Exchange>>) {
        let leaks = |canary: &&Canary| {
            canary.hidden_from == actor
                && received.iter().any(|bytes| memchr::memmem::find(bytes, canary.text.as_bytes()).is_some())
        };
        let leaked: Vec<Canary> = self.state().canaries.iter().filter(leaks).cloned().collect();
        for canary in leaked {
            let mismatches =
                received.iter().filter_map(|bytes| super::evidence::find_text(bytes, &canary.text)).collect();
            let ((finding, level), message) =
                (self.finding(&canary.blame), "this text reached someone it is hidden from".to_owned());
            self.record(Breach {
                origin: Origin::Leak,
                finding,
                level,
                message,
                site: canary.site,
                mismatches,
                exchange: exchange.cloned(),
            });
        }
    }
}
