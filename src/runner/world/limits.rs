//! What an attempt may have only so many of.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub enum Counted {
    /// A round of a loop counts as one too.
    Steps,
    Canaries,
    HeldRequests,
    Receivers,
    Claims,
}

#[derive(Default)]
pub struct Counts([AtomicU32; 5]);

impl Counts {
    /// Counts one more. The error is the limit in words.
    pub fn add(&self, what: Counted) -> Result<(), &'static str> {
        let (limit, in_words) = match what {
            Counted::Steps => (1_000_000, "1,000,000 steps"),
            Counted::Canaries => (1000, "1,000 canaries"),
            Counted::HeldRequests => (1000, "1,000 held requests"),
            Counted::Receivers => (1000, "1,000 receivers"),
            Counted::Claims => (1000, "1,000 steps with `once` or `no_event`"),
        };
        if self.0[what as usize].fetch_add(1, Relaxed) < limit {
            Ok(())
        } else {
            Err(in_words)
        }
    }
}
