//! The proofs that the suite certifies each conforming server and fails each broken one, and the other tests
//! that load or run all of it many times. Run them with `cargo test --release --test slow`.

mod acme;
mod attach;
mod bad_targets;
mod certify;
mod checklist;
mod drift;
mod evidence;
#[cfg(unix)]
mod explore;
mod files;
mod gate;
mod guides;
mod legal;
#[cfg(target_os = "linux")]
mod limits;
mod released;
mod revisions;
#[path = "../support/mod.rs"]
mod support;
mod tampering;
mod unreliable;
