//! The product through its command line, on a few cases at a time.

mod causes;
mod docs;
mod everyday;
mod language;
mod lint;
mod list;
mod reports;
#[cfg(unix)]
mod scripts;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
mod values;
mod wire;
