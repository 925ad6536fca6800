//! The one place that decides what a record means. It does no I/O.
//!
//! - `evidence` turns the attempts of a case into a ruling, and says when to try again.
//! - `findings` groups the failures of all cases by cause.
//! - `verdict` gives each requirement its result, and each profile and the run their verdicts.

mod causes;
mod compare;
mod evidence;
mod findings;
mod repeats;
#[cfg(test)]
mod tests;
mod verdict;
mod warnings;

pub use compare::compare;
pub use evidence::{Broken, Ruling, rule_on, wants_another_attempt};
pub use repeats::worst_of;
pub use verdict::{conclude, keeps_run_from_passing, now_passes};
