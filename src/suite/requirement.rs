//! The rules that cases cover.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Must,
    Should,
}

/// A rule of the contract.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Requirement {
    pub id: String,
    pub level: Level,
    pub says: String,
    /// The docs page and section.
    pub source: Option<String>,
    pub link: Option<String>,
    /// Why no case can cover it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untestable: Option<String>,
    /// From, stimulus, to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transition: Option<[String; 3]>,
    /// The rules that are apt to break with it. An entry that ends in `*` stands for each id that starts so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explains: Vec<String>,
}

/// Whether an entry of `explains` stands for an id.
pub fn stands_for(entry: &str, id: &str) -> bool {
    entry
        .strip_suffix('*')
        .map_or(entry == id, |start| id.starts_with(start))
}
