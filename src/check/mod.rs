//! Checking JSON. Patterns and schemas both give their mismatches as data.

mod contract;
mod json;
mod matcher;
mod mismatch;
mod pattern;
mod schema;
mod words;

pub use contract::{Contract, Route, Wire};
pub use json::{Json, Lapse};
pub use matcher::{Matcher, Operand};
pub use mismatch::{Expected, Mismatch, Place, Root, any_field, summary, type_name};
pub use pattern::{Pattern, Test};
pub use schema::{Schema, Schemas, Violation};
pub use words::matcher_in_words;
