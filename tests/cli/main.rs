//! The product through its command line.

mod acme;
mod attach;
mod bad_targets;
mod certify;
mod docs;
mod drift;
mod evidence;
mod gate;
mod language;
mod legal;
mod lint;
mod released;
mod reports;
#[path = "../support/mod.rs"]
mod support;
mod unreliable;
