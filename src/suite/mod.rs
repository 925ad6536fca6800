//! YAML to typed, checked cases and requirements.
//!
//! | Part | Job |
//! | --- | --- |
//! | `load` | Puts the files together. Start here. |
//! | `files`, `revision` | Which files a suite has, and what they say in one revision |
//! | `yaml` | Text to nodes |
//! | `read` | Nodes to the types below, with every mistake and its place |
//! | `requirement`, `case`, `step`, `declared` | What the runner gets |
//! | `values` | Variables and templates, which are filled in during a run |
//! | `needs`, `visit`, `select` | Questions about loaded cases |

mod case;
mod declared;
pub mod files;
mod load;
mod needs;
mod read;
mod requirement;
mod revision;
mod select;
mod step;
mod values;
mod visit;
pub mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use case::{Action, Case, Given, Needs};
pub use declared::{Clock, Declared, Implementation, Transport};
pub use load::{DEFINITIONS, Inputs, parse_again};
pub use needs::{builtin, routes_of};
pub use read::{Driver, MAX_ROUNDS, check_address, editor_schema};
pub use requirement::{Level, Requirement, stands_for};
pub use revision::Revisions;
pub use select::{Filter, Partition, Selector};
pub use step::*;
pub use values::{
    Cause, Form, Name, Piece, Scope, Size, Template, Unfilled, as_text, fill_text, unique_ending,
};
pub use visit::{visit_steps, visit_through_actions};

use crate::check::{Contract, Schemas};

pub struct Suite {
    pub revisions: Revisions,
    /// The names of the rules and cases that only other revisions have.
    pub left_out: BTreeSet<String>,
    pub contract: Contract,
    pub schemas: Schemas,
    pub requirements: BTreeMap<String, Arc<Requirement>>,
    pub actions: BTreeMap<Name, Action>,
    pub cases: Vec<Arc<Case>>,
    /// The probe of each optional feature, as a case of that name.
    pub features: BTreeMap<Name, Arc<Case>>,
    signatures: BTreeMap<Name, read::Signature>,
    pub driver: Option<Driver>,
    /// Of every file that can change a verdict, the driver aside.
    pub hash: String,
    /// Whether the contract is the one that this binary carries.
    pub built_in: bool,
}

impl Suite {
    /// Whether a case is built in. Any other is the user's, and runs as written.
    pub fn carries(&self, case: &Case) -> bool {
        self.built_in && case.profile.is_some()
    }

    /// The probes of the features that some cases need.
    pub fn probes_for(&self, cases: &[Arc<Case>]) -> Vec<Arc<Case>> {
        let is_needed = |feature: &Name| cases.iter().any(|case| case.features.contains(feature));
        self.features
            .iter()
            .filter(|(feature, _)| is_needed(feature))
            .map(|(_, probe)| probe.clone())
            .collect()
    }
}
