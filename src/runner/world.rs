//! The state of one run of one case.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

use super::Run;
use super::breach::{Breach, Canary};
use super::feed::{SharedFeed, Standing};
use super::flow::{Flow, Stop};
use super::redact::Secrets;
use crate::check::Violation;
use crate::suite::Case;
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
    pub feeds: HashMap<String, SharedFeed>,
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

impl State {
    /// An act after a `no_event` may rightly cause such an event.
    pub fn drop_outdated_claims(&mut self) {
        self.standing
            .retain(|standing| standing.until_act.is_none_or(|until| until == self.acts));
    }
}

impl World {
    pub fn new(
        run: Arc<Run>,
        case: Arc<Case>,
        attempt: u32,
        slot: Option<OwnedSemaphorePermit>,
    ) -> Self {
        let state = Mutex::new(State {
            slot,
            ..State::default()
        });
        Self {
            run,
            case,
            label: text::random(20),
            attempt,
            started: Instant::now(),
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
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
}
