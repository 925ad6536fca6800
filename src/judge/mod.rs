//! The one place that decides what a record means. It does no I/O.
//!
//! - `evidence` turns the attempts of a case into a ruling, and says when to try again.
//! - `repeats` makes one result of the runs of a case under `--repeat`.
//! - `findings` groups the failures of all cases by rule, and `causes` groups those by bug.
//!   `occurrence` sorts the failures for both.
//! - `warnings` counts what it took to get the evidence, such as retries.
//! - `verdict` gives each requirement its result, and each profile and the run their verdicts.
//! - `stale` tells which known failures now pass, and `compare` what changed since an earlier run.

mod causes;
mod compare;
mod evidence;
mod findings;
mod occurrence;
mod repeats;
mod stale;
#[cfg(test)]
mod tests;
mod verdict;
mod warnings;

pub use compare::compare;
pub use evidence::{Broken, Ruling, SpoiltAttempt, rule_on, wants_another_attempt};
pub use repeats::worst_of;
pub use stale::now_passes;
pub use verdict::{conclude, keeps_run_from_passing};
