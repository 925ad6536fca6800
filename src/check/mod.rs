//! Judging JSON. Patterns and schemas both give their mismatches as data.

mod contract;
mod matcher;
mod pattern;
mod schema;

use serde_json::Value;

pub use contract::{Contract, Route};
pub use matcher::{Matcher, Operand};
pub use pattern::{Pattern, Test};
pub use schema::{Schema, Schemas, Violation};

use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// Such as `body.message.parts.0`.
    pub path: String,
    /// Where the expectation was written, if in a case file.
    pub span: Option<Span>,
    pub expected: Expected,
    pub actual: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// A value, or a pattern as it would be written.
    Like(Value),
    Words(String),
}

impl Mismatch {
    pub fn field(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// Whether another mismatch is only this one again, seen by a pattern.
    pub fn explains(&self, other: &Self) -> bool {
        match (&other.expected, &other.actual) {
            // A matcher such as `$unordered` fails as a whole, so the field is looked for inside it.
            (Expected::Like(sketch), Some(whole))
                if is_matcher(sketch) && other.field() != self.field() =>
            {
                let (key, whole) = (format!("\"{}\":", self.field()), whole.to_string());
                let is_there = |value| whole.contains(&format!("{key}{value}"));
                sketch.to_string().contains(&key)
                    && self.actual.as_ref().map_or(!whole.contains(&key), is_there)
            }
            _ => self.field() == other.field() && self.actual == other.actual,
        }
    }
}

pub fn is_matcher(sketch: &Value) -> bool {
    sketch
        .as_object()
        .is_some_and(|fields| fields.keys().any(|key| key.starts_with('$')))
}

pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
