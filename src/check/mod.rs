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
