//! A docs page, OpenAPI file or JSON file, as read.

use std::collections::BTreeMap;

use super::statement::{Fingerprint, Statement};

/// What a `source` may name after its `#`, and the section that this stands for.
pub type Anchors = BTreeMap<String, String>;

#[derive(Default)]
pub struct Page {
    /// As the lock and the requirements know it.
    pub name: String,
    pub state: State,
    pub statements: Vec<Statement>,
    /// One for each statement, in the same order.
    pub fingerprints: Vec<Fingerprint>,
    pub anchors: Anchors,
    /// Of the anchors. Only an OpenAPI file has them.
    pub line_numbers: BTreeMap<String, u32>,
}

impl Page {
    pub fn new(statements: Vec<Statement>) -> Self {
        Self {
            fingerprints: statements.iter().map(Fingerprint::of).collect(),
            statements,
            ..Self::default()
        }
    }

    pub fn is_openapi(&self) -> bool {
        !self.line_numbers.is_empty()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Locked,
    New,
    /// New, and nobody has said whether it states contract.
    Undecided,
    Deleted,
}
