//! Small pieces of the case language.

use serde_json::{Value, json};

/// `$a.b` as `${a.b}`.
pub fn inside_text(variable: &str) -> String {
    format!("${{{}}}", variable.trim_start_matches('$'))
}

/// An `expect` of any of these statuses.
pub fn any_status(statuses: &[u16]) -> Value {
    match statuses {
        [only] => json!({ "status": only }),
        _ => json!({ "status": statuses }),
    }
}

/// `None` if there is no pattern.
pub fn any_of(patterns: impl IntoIterator<Item = impl Into<Value>>) -> Option<Value> {
    let mut patterns: Vec<Value> = patterns.into_iter().map(Into::into).collect();
    if patterns.len() > 1 {
        Some(json!({ "$any_of": patterns }))
    } else {
        patterns.pop()
    }
}

pub fn none_of(patterns: impl IntoIterator<Item = impl Into<Value>>) -> Option<Value> {
    any_of(patterns).map(|pattern| json!({ "$not": pattern }))
}
