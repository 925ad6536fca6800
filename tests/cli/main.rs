//! The product through its command line.

mod acme;
mod attach;
mod bad_targets;
mod causes;
mod certify;
mod checklist;
mod docs;
mod drift;
mod drift_locks;
mod drift_report;
mod everyday;
mod evidence;
#[cfg(unix)]
mod explore;
mod files;
mod gate;
mod language;
#[cfg(target_os = "linux")]
mod limits;
mod lint;
mod list;
mod released;
mod reports;
mod revisions;
#[cfg(unix)]
mod scripts;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
mod unreliable;
mod values;
mod wire;
