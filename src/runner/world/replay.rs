//! Every exchange of an attempt, for as long as a script could send them again.

use std::sync::{Arc, Mutex};

use crate::record::{Exchange, NoReplay, Replay};
use crate::secrets::KEPT_BYTES;

const MOST_EXCHANGES: usize = 500;

pub struct ReplayLog(Mutex<Result<Replay, NoReplay>>);

impl ReplayLog {
    pub fn new(world: &str) -> Self {
        Self(Mutex::new(Ok(Replay {
            world: world.to_owned(),
            exchanges: Vec::new(),
        })))
    }

    pub fn add(&self, exchange: &Arc<Exchange>) {
        let mut log = self.0.lock().unwrap();
        let Ok(Replay { exchanges, .. }) = &mut *log else {
            return;
        };
        let size = exchange.request.body.as_ref().map_or(0, |body| body.len());
        if exchanges.len() < MOST_EXCHANGES && size <= KEPT_BYTES {
            exchanges.push(Exchange::shortened(exchange));
        } else {
            *log = Err(NoReplay::Incomplete);
        }
    }

    /// The first reason stands.
    pub fn give_up(&self, why: NoReplay) {
        let mut log = self.0.lock().unwrap();
        if log.is_ok() {
            *log = Err(why);
        }
    }

    pub fn so_far(&self) -> Result<Replay, NoReplay> {
        self.0.lock().unwrap().clone()
    }
}
