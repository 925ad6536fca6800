//! What a target declares about itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a target says of itself, in its control API or in a driver file.
#[derive(Clone, Default, Deserialize)]
pub struct Declared {
    pub implementation: Option<Implementation>,
    pub clock: Option<Clock>,
    /// Text, since a later protocol may know other transports.
    pub events: Option<Vec<String>>,
    pub revisions: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Implementation {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    PerWorld,
    Shared,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Poll,
    Webhook,
}
