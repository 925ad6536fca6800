//! Putting a broken rule on record, under the finding that caused it.

use std::sync::Arc;

use super::evidence::{find_text, summary};
use super::flow::{Context, Stop};
use super::world::{Exchange, World};
use crate::check::{Mismatch, Violation};
use crate::source::Site;
use crate::suite::{Cause, Level, Requirement, Unfilled};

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

impl World {
    pub fn blame(&self, context: &Context) -> Blame {
        context.named.clone().or_else(|| self.case.blame.clone())
    }

    /// Takes back the breaches of one origin that came after the first `kept`.
    pub fn withdraw(&self, kept: usize, origin: Origin) {
        let mut index = 0..;
        self.state()
            .breaches
            .retain(|breach| index.next() < Some(kept) || breach.origin != origin);
    }

    pub fn has_breach(&self, fits: impl Fn(&Breach) -> bool) -> bool {
        self.state().breaches.iter().any(fits)
    }

    fn record(&self, breach: Breach) -> Stop {
        let stop = Stop::Breach {
            finding: breach.finding.clone(),
            level: breach.level,
        };
        let breaches = &mut self.state().breaches;
        if !breaches.iter().any(|known| known.finding == breach.finding) {
            breaches.push(breach);
        }
        stop
    }

    fn finding(&self, blame: &Blame) -> (String, Level) {
        blame.as_ref().map_or_else(
            || (self.case.name.clone(), Level::Must),
            |rule| (rule.id.clone(), rule.level),
        )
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
        self.record(Breach {
            origin: Origin::Step,
            finding,
            level,
            message,
            site,
            mismatches,
            exchange,
        })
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

    pub fn record_violations(
        &self,
        violations: Vec<Violation>,
        site: &Site,
        exchange: Option<&Arc<Exchange>>,
    ) {
        for violation in violations {
            let mismatches = vec![violation.mismatch.clone()];
            let (finding, message) = (violation.id.clone(), summary(&mismatches));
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
    pub fn violation(
        &self,
        of: Option<&Arc<Exchange>>,
        fits: impl Fn(&Mismatch) -> bool,
    ) -> Option<Stop> {
        let state = self.state();
        let is_of = |exchange: &Option<Arc<Exchange>>| {
            of.is_none_or(|of| {
                exchange
                    .as_ref()
                    .is_some_and(|exchange| Arc::ptr_eq(exchange, of))
            })
        };
        let (violation, _) = state
            .violations
            .iter()
            .find(|(violation, exchange)| is_of(exchange) && fits(&violation.mismatch))?;
        Some(Stop::Breach {
            finding: violation.id.clone(),
            level: Level::Must,
        })
    }

    pub fn unfilled(
        &self,
        context: &Context,
        step: &Site,
        Unfilled { span, cause }: Unfilled,
    ) -> Stop {
        let site = context.site(step, Some(span));
        match cause {
            Cause::NeverSaved(_) if self.has_breach(|breach| breach.level == Level::Should) => {
                Stop::Moot
            }
            Cause::NeverSaved(path) => Stop::error(format!("`${path}` has no value here"), site),
            Cause::Misuse(why) => self
                .violation(None, |known| known.actual.is_some())
                .unwrap_or_else(|| Stop::error(why, site)),
            Cause::NoField { path, field } => {
                let on_path = |known: &Mismatch| {
                    known.field() == field
                        || known.field() == "body"
                        || path.split('.').any(|key| key == known.field())
                };
                let last = self.state().exchanges.back().cloned();
                self.violation(None, on_path).unwrap_or_else(|| {
                    self.fail(
                        context,
                        site,
                        format!("`${path}` finds no `{field}`"),
                        Vec::new(),
                        last,
                    )
                })
            }
        }
    }

    /// Searches what an actor received for the text that it must never see.
    pub fn sniff(&self, actor: &str, received: &[&[u8]], exchange: Option<&Arc<Exchange>>) {
        let leaks = |canary: &&Canary| {
            canary.hidden_from == actor
                && received
                    .iter()
                    .any(|bytes| memchr::memmem::find(bytes, canary.text.as_bytes()).is_some())
        };
        let leaked: Vec<Canary> = self
            .state()
            .canaries
            .iter()
            .filter(leaks)
            .cloned()
            .collect();
        for canary in leaked {
            let mismatches = received
                .iter()
                .filter_map(|bytes| find_text(bytes, &canary.text))
                .collect();
            let ((finding, level), message) = (
                self.finding(&canary.blame),
                "this text reached someone it is hidden from".to_owned(),
            );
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
