//! Where events arrive: an agent's inbox, filled by polls or webhooks, or a case's own receiver.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::actors::Actor;
use super::output::Output;
use crate::check::Pattern;
use crate::source::Site;
use crate::suite::Requirement;
use crate::target::{MAX_EVENT_BYTES, MAX_EVENTS, Mailbox};

pub type SharedFeed = Arc<tokio::sync::Mutex<Feed>>;

pub struct Feed {
    pub supply: Supply,
    /// Whose inbox this is. A receiver belongs to nobody.
    pub agent: Option<Arc<Actor>>,
    /// The events that no step has taken, oldest first.
    pub unread: Vec<Output>,
    /// Those that a step has.
    pub taken: Vec<Arc<Value>>,
    /// How many acts there had been when a marker last came through.
    pub caught_up_at: Option<u64>,
    seen_ids: HashSet<String>,
    count: usize,
    bytes: usize,
}

pub enum Supply {
    Poll {
        cursor: Value,
    },
    Webhook {
        mailbox: Arc<Mailbox>,
        read: usize,
        subscription: Option<Arc<Value>>,
    },
}

/// A step's word that no event will match, which outlives the step.
#[derive(Clone)]
pub struct Claim {
    pub feed: SharedFeed,
    pub pattern: Arc<Pattern>,
    pub rule: Option<Arc<Requirement>>,
    pub site: Site,
    pub lasts: Lasts,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lasts {
    /// From `once`.
    Forever,
    /// From `no_event`: while the count of acts is this, since a later act may rightly cause such an event.
    UntilActAfter(u64),
}

impl Feed {
    pub fn mailbox(&self) -> Option<&Arc<Mailbox>> {
        match &self.supply {
            Supply::Webhook { mailbox, .. } => Some(mailbox),
            Supply::Poll { .. } => None,
        }
    }

    /// An inbox drops an event whose id it has seen. A receiver shows every try.
    pub fn add(&mut self, id: Option<String>, event: Output) {
        self.count += 1;
        let is_repeat = self.agent.is_some() && id.is_some_and(|id| !self.seen_ids.insert(id));
        if !is_repeat {
            self.unread.push(event);
        }
    }

    pub fn take(&mut self, index: usize) -> Output {
        let event = self.unread.remove(index);
        self.taken.push(event.value.clone());
        event
    }

    pub fn count_bytes(&mut self, bytes: usize) {
        self.bytes += bytes;
    }

    pub fn is_past_limit(&self) -> bool {
        let overflowed = self
            .mailbox()
            .is_some_and(|mailbox| mailbox.received.borrow().overflowed);
        overflowed || self.count > MAX_EVENTS || self.bytes > MAX_EVENT_BYTES
    }

    /// The index of the oldest unread event that matches.
    pub fn find(&self, pattern: &Pattern) -> Option<usize> {
        self.unread
            .iter()
            .position(|event| pattern.holds(Some(&event.value)))
    }
}

#[derive(Default)]
pub struct Feeds {
    /// By an agent's id, or by a receiver's URL.
    open: Mutex<HashMap<String, SharedFeed>>,
    claims: Mutex<Vec<Claim>>,
}

impl Feeds {
    pub fn get(&self, key: &str) -> Option<SharedFeed> {
        self.open.lock().unwrap().get(key).cloned()
    }

    /// Keeps the feed that is there, if a step beside this one has just opened it.
    pub fn open(&self, key: &str, supply: Supply, agent: Option<Arc<Actor>>) -> SharedFeed {
        let feed = Feed {
            supply,
            agent,
            unread: Vec::new(),
            taken: Vec::new(),
            caught_up_at: None,
            seen_ids: HashSet::new(),
            count: 0,
            bytes: 0,
        };
        self.open
            .lock()
            .unwrap()
            .entry(key.to_owned())
            .or_insert_with(|| Arc::new(feed.into()))
            .clone()
    }

    pub fn close(&self, feed: &SharedFeed) {
        self.open
            .lock()
            .unwrap()
            .retain(|_, open| !Arc::ptr_eq(open, feed));
    }

    pub fn all(&self) -> Vec<SharedFeed> {
        self.open.lock().unwrap().values().cloned().collect()
    }

    pub fn any_open(&self) -> bool {
        !self.open.lock().unwrap().is_empty()
    }

    pub fn add_claim(&self, claim: Claim) {
        self.claims.lock().unwrap().push(claim);
    }

    /// The claims that still stand after this many acts.
    pub fn claims(&self, acts: u64) -> Vec<Claim> {
        let stands =
            |claim: &&Claim| [Lasts::Forever, Lasts::UntilActAfter(acts)].contains(&claim.lasts);
        self.claims
            .lock()
            .unwrap()
            .iter()
            .filter(stands)
            .cloned()
            .collect()
    }
}
