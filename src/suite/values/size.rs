//! The limits on a value that a case makes.

use serde_json::Value;

const MAX_TEXT_BYTES: usize = 32 << 20;
const MAX_ITEMS: usize = 1_000_000;
const MAX_DEPTH: usize = 200;
/// The variables of a case or an action may hold this many values of the largest size.
const MAX_IN_A_SCOPE: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Size {
    text_bytes: usize,
    items: usize,
    depth: usize,
}

impl Size {
    pub fn of(value: &Value) -> Self {
        let inner = match value {
            Value::String(text) => Self::of_text(text.len()),
            Value::Array(items) => items
                .iter()
                .map(Self::of)
                .fold(Self::default(), Self::plus)
                .nested(),
            Value::Object(fields) => {
                let each = fields
                    .iter()
                    .map(|(key, field)| Self::of(field).plus(Self::of_text(key.len())));
                each.fold(Self::default(), Self::plus).nested()
            }
            _ => Self::default(),
        };
        Self {
            items: inner.items + 1,
            ..inner
        }
    }

    pub fn of_text(text_bytes: usize) -> Self {
        Self {
            text_bytes,
            ..Self::default()
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            text_bytes: self.text_bytes.saturating_add(other.text_bytes),
            items: self.items.saturating_add(other.items),
            depth: self.depth.max(other.depth),
        }
    }

    pub fn times(self, count: usize) -> Self {
        Self {
            text_bytes: self.text_bytes.saturating_mul(count),
            items: self.items.saturating_mul(count),
            ..self
        }
    }

    /// As an item of a list.
    pub fn nested(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }

    /// The error names the limit that is passed.
    pub fn check(self) -> Result<Self, String> {
        let limit = match self {
            _ if self.text_bytes > MAX_TEXT_BYTES => "32 MiB of text",
            _ if self.items > MAX_ITEMS => "1,000,000 items",
            _ if self.depth > MAX_DEPTH => "200 levels",
            _ => return Ok(self),
        };
        Err(format!("a value is past the limit of {limit}"))
    }

    pub fn check_as_scope(self) -> Result<(), String> {
        if self.text_bytes > MAX_IN_A_SCOPE * MAX_TEXT_BYTES
            || self.items > MAX_IN_A_SCOPE * MAX_ITEMS
        {
            return Err(
                "the saved values are past the limit of 128 MiB of text, or 4,000,000 items"
                    .to_owned(),
            );
        }
        Ok(())
    }
}
