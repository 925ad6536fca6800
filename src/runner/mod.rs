//! Running cases against a target. It records what happens, and decides no outcome.
//!
//! From the top down, each part using only those below it:
//!
//! - `schedule` starts attempts, and starts another where the judge asks for one.
//! - `attempt` is one run of one case: `given`, the steps, the last checks, clean-up.
//! - `steps` runs a step, and hands each kind to `http`, `events` or `actions`.
//! - `context` is what a step inherits, and how it puts a breach on record.
//! - `world` is the state of one attempt, and `run` what all attempts share.

mod actions;
mod attempt;
mod clock;
mod context;
mod events;
mod expectation;
mod given;
mod http;
mod obstacle;
mod run;
mod schedule;
mod steps;
mod story;
mod validate;
mod world;

pub use obstacle::obstacle;
pub use run::{Run, Settings};
pub use schedule::{run_cases, run_probes};
