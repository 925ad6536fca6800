//! Certifies that a server keeps the contract of Relay, a messaging API for AI agents.
//!
//! Most users want the `relay-conformance` command. A server written in Rust can also have the suite as named
//! tests, under `cargo test` and nextest. Give a test target `harness = false`, and write:
//!
//! ```no_run
//! # fn start_my_server() -> String { String::new() }
//! fn main() -> std::process::ExitCode {
//!     relay_conformance::test(["--profile", "groups"], || {
//!         let url = start_my_server(); // in the background, with the control API
//!         url
//!     })
//! }
//! ```

mod assemble;
mod check;
#[doc(hidden)]
pub mod cli;
mod describe;
mod difference;
mod disk;
mod drift;
mod interrupt;
mod judge;
mod known;
mod model;
mod outcome;
#[doc(hidden)]
pub mod proving;
mod record;
#[doc(hidden)]
pub mod reference;
mod report;
mod runner;
mod secrets;
mod shrink;
mod source;
mod suite;
mod target;
mod text;

pub use cli::libtest::test;
