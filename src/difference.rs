//! The differences between two lists of lines or words.

use std::time::{Duration, Instant};

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// After this the rest counts as changed.
const LONGEST_SEARCH: Duration = Duration::from_secs(1);

/// `TextDiff` does the same, but would have every algorithm compiled into this crate several times over.
pub fn between(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(Instant::now() + LONGEST_SEARCH);
    let Ok(()) = myers::diff_deadline(&mut found, old, 0..old.len(), new, 0..new.len(), deadline);
    found.into_inner().into_inner().into_ops()
}
