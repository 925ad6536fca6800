//! The record of an attempt while it runs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::limits::{Counted, Counts};
use super::replay::ReplayLog;
use super::story::StoryLog;
use crate::check::{Mismatch, Violation};
use crate::outcome::Waits;
use crate::record::{Attempt, Breach, BreachKind, Exchange, KEPT_EXCHANGES, NoReplay, Stop};
use crate::secrets::KEPT_BYTES;
use crate::suite::Level;
use crate::target::{Request, Response};

const TRACED_EXCHANGES: usize = 10_000;
const KEPT_MISMATCHES: usize = 200;
const KEPT_VIOLATIONS: usize = 1000;

pub struct Log {
    keeps_every_exchange: bool,
    entries: Mutex<Entries>,
    counts: Counts,
    pub story: StoryLog,
    pub replay: ReplayLog,
}

#[derive(Default)]
struct Entries {
    exchanges: VecDeque<Arc<Exchange>>,
    breaches: Vec<Breach>,
    /// Each with the id of its exchange.
    violations: Vec<(Violation, Option<u64>)>,
    waits: Waits,
    has_written: bool,
}

impl Log {
    pub fn new(world: &str, keeps_every_exchange: bool) -> Self {
        Self {
            keeps_every_exchange,
            entries: Mutex::default(),
            counts: Counts::default(),
            story: StoryLog::default(),
            replay: ReplayLog::new(world),
        }
    }

    pub fn count(&self, what: Counted) -> Result<(), &'static str> {
        self.counts.add(what)
    }

    pub fn add_exchange(
        &self,
        actor: Option<String>,
        request: Request,
        response: Option<Response>,
    ) -> Arc<Exchange> {
        let exchange = Arc::new(Exchange::new(actor, request, response));
        let mut entries = self.entries.lock().unwrap();
        entries.has_written |= !exchange.request.method.is_safe();
        let most = if self.keeps_every_exchange {
            TRACED_EXCHANGES
        } else {
            KEPT_EXCHANGES
        };
        if entries.exchanges.len() >= most {
            entries.exchanges.pop_front();
        }
        entries.exchanges.push_back(Exchange::shortened(&exchange));
        exchange
    }

    pub fn last_exchange(&self) -> Option<Arc<Exchange>> {
        self.entries.lock().unwrap().exchanges.back().cloned()
    }

    pub fn count_wait(&self, counter: fn(&mut Waits) -> &mut u32) {
        *counter(&mut self.entries.lock().unwrap().waits) += 1;
    }

    /// Gives the stop for steps that cannot go on after it. A repeat of a breach adds nothing.
    pub fn add_breach(&self, mut breach: Breach) -> Stop {
        let stop = Stop::Breach {
            finding: breach.finding.clone(),
            level: breach.level,
        };
        let is_same = |known: &Breach| {
            (&known.finding, &known.kind, known.circumstances)
                == (&breach.finding, &breach.kind, breach.circumstances)
        };
        let breaches = &mut self.entries.lock().unwrap().breaches;
        if !breaches.iter().any(is_same) {
            breach.exchange = breach.exchange.as_ref().map(Exchange::shortened);
            breach.mismatches.truncate(KEPT_MISMATCHES);
            breach
                .mismatches
                .iter_mut()
                .for_each(|mismatch| mismatch.shorten(KEPT_BYTES));
            breaches.push(self.with_history(breach));
        }
        stop
    }

    /// The breach with all that has led up to it.
    pub fn with_history(&self, breach: Breach) -> Breach {
        Breach {
            story: self.story.so_far(),
            replay: self.replay.so_far(),
            ..breach
        }
    }

    /// The stop for a step that needs what a broken `should` did not give.
    pub fn broken_should(&self) -> Option<Stop> {
        let entries = self.entries.lock().unwrap();
        let breach = entries
            .breaches
            .iter()
            .rfind(|breach| breach.level == Level::Should && breach.kind != BreachKind::Schema)?;
        Some(Stop::Breach {
            finding: breach.finding.clone(),
            level: Level::Should,
        })
    }

    pub fn add_violation(&self, violation: Violation, exchange: Option<&Arc<Exchange>>) {
        let violations = &mut self.entries.lock().unwrap().violations;
        if violations.len() < KEPT_VIOLATIONS {
            violations.push((violation, exchange.map(|exchange| exchange.id)));
        }
    }

    /// The stop for a step that a schema violation on record already explains.
    /// `of` narrows the search to one exchange. A saved value may come from any.
    pub fn violation(
        &self,
        of: Option<&Arc<Exchange>>,
        explains: impl Fn(&Mismatch) -> bool,
    ) -> Option<Stop> {
        let is_of = |exchange: &Option<u64>| of.is_none_or(|of| *exchange == Some(of.id));
        let entries = self.entries.lock().unwrap();
        let (violation, _) = entries
            .violations
            .iter()
            .find(|(violation, exchange)| is_of(exchange) && explains(&violation.mismatch))?;
        Some(Stop::Breach {
            finding: violation.id.clone(),
            level: Level::Must,
        })
    }

    /// Frees what no report will show. What still goes wrong after this has come late.
    pub fn discard_exchanges_if_clean(&self) {
        let mut entries = self.entries.lock().unwrap();
        if entries.breaches.is_empty() && !self.keeps_every_exchange {
            entries.exchanges = VecDeque::new();
            self.replay.give_up(NoReplay::Timing);
        }
    }

    pub fn into_attempt(self, stop: Option<Stop>, took: Duration) -> Attempt {
        if stop.is_none() {
            self.discard_exchanges_if_clean();
        }
        let Entries {
            exchanges,
            breaches,
            waits,
            has_written,
            ..
        } = self.entries.into_inner().unwrap();
        Attempt {
            took,
            exchanges: exchanges.into(),
            breaches,
            stop,
            waits,
            left_traces: has_written,
        }
    }
}
