//! YAML to typed, checked cases and requirements.

mod driver;
mod editor_schema;
mod expr;
pub mod files;
mod grammar;
mod load;
mod model;
mod needs;
mod read_cases;
mod read_events;
mod read_given;
mod read_request;
mod read_steps;
mod read_values;
mod reader;
mod resolve;
mod revision;
mod rows;
mod scope;
mod secret_fields;
mod select;
mod size;
mod template;
mod walk;
mod write_yaml;
pub mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use driver::Driver;
pub use editor_schema::editor_schema;
pub use expr::Piece;
pub use load::{DEFINITIONS, Inputs};
pub use model::*;
pub use needs::{builtin, routes_of};
pub use read_request::check_address;
pub use read_steps::MAX_ROUNDS;
pub use resolve::parse_again;
pub use revision::Revisions;
pub use scope::{Cause, Scope, unique_ending};
pub use select::{Filter, Partition, Selector};
pub use size::Size;
pub use template::{Form, Template, Unfilled, as_text, fill_text};
pub use walk::{walk, walk_through_actions};
pub use write_yaml::YamlWriter;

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
    signatures: BTreeMap<Name, reader::Signature>,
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
