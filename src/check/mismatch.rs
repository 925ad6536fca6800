//! One difference between what was expected and what came.

use std::fmt;

use serde_json::Value;

use super::words::matcher_in_words;
use crate::source::Span;
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub place: Place,
    /// Where the expectation was written, if in a case file.
    pub span: Option<Span>,
    pub expected: Expected,
    pub actual: Option<Value>,
}

/// Such as `body.message.parts.0`.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub root: Root,
    /// A better word for the root, such as the variable that holds it.
    pub name: Option<String>,
    pub keys: Vec<String>,
}

/// What was checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Root {
    Status,
    Headers,
    Body,
    Event,
    /// A step's value.
    Value,
    /// The value of a loop's last round.
    Last,
    /// An action's result.
    Result,
    /// All the bytes that an actor got.
    Received,
    UnreadEvents,
    /// How long a step took.
    Seconds,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// A value, or a pattern of fields or items as it would be written.
    Like(Value),
    /// A matcher as it would be written.
    Matcher(Value),
    Words(String),
}

impl Place {
    pub fn new(root: Root, keys: Vec<String>) -> Self {
        Self {
            root,
            name: None,
            keys,
        }
    }

    /// Whether it is the status of a response, or of one that a step saved.
    pub fn is_a_status(&self) -> bool {
        match (self.root, self.keys.last()) {
            (Root::Status, _) => true,
            (Root::Value, Some(key)) => key == "status",
            (_, None) => self
                .name
                .as_ref()
                .is_some_and(|name| name.ends_with(".status")),
            _ => false,
        }
    }

    /// Whether this is all of `root`, and not a part of it.
    pub fn is(&self, root: Root) -> bool {
        self.root == root && self.keys.is_empty()
    }
}

impl From<Root> for Place {
    fn from(root: Root) -> Self {
        Self::new(root, Vec::new())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name.as_deref().unwrap_or(match self.root {
            Root::Status => "status",
            Root::Headers => "headers",
            Root::Body => "body",
            Root::Event => "event",
            Root::Value => "value",
            Root::Last => "last",
            Root::Result => "result",
            Root::Received => "received",
            Root::UnreadEvents => "unread events",
            Root::Seconds => "seconds",
        }))?;
        self.keys.iter().try_for_each(|key| write!(f, ".{key}"))
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Like(sketch) | Self::Matcher(sketch) => f.write_str(&on_one_line(sketch)),
            Self::Words(words) => f.write_str(words),
        }
    }
}

fn on_one_line(sketch: &Value) -> String {
    matcher_in_words(sketch, on_one_line).unwrap_or_else(|| sketch.to_string())
}

impl Mismatch {
    pub fn in_words(
        place: impl Into<Place>,
        expected: impl Into<String>,
        actual: Option<Value>,
    ) -> Self {
        Self {
            place: place.into(),
            span: None,
            expected: Expected::Words(expected.into()),
            actual,
        }
    }

    /// Whether it is about a request that got no answer, which patterns see as status 0.
    pub fn is_no_answer(&self) -> bool {
        self.place.is_a_status() && self.actual.as_ref().is_some_and(|status| status == 0)
    }

    /// The innermost key of its place.
    pub fn field(&self) -> Option<&str> {
        self.place.keys.last().map(String::as_str)
    }

    /// Cuts each long text or list in it to about this many bytes. Two texts keep the place where they differ.
    pub fn shorten(&mut self, bytes: usize) {
        if let (Expected::Like(Value::String(expected)), Some(Value::String(actual))) =
            (&mut self.expected, &mut self.actual)
        {
            let shared = text::shared_start(expected, actual);
            let skipped = expected.floor_char_boundary(shared.saturating_sub(bytes / 2));
            if skipped > 0 {
                expected.replace_range(..skipped, "…");
                actual.replace_range(..skipped, "…");
            }
        }
        if let Expected::Like(value) | Expected::Matcher(value) = &mut self.expected {
            shorten(value, bytes, &mut (bytes * 4));
        }
        if let Some(value) = &mut self.actual {
            shorten(value, bytes, &mut (bytes * 4));
        }
    }

    /// Whether a list of that many items could have held.
    fn allows_length(&self, length: usize) -> bool {
        match &self.expected {
            Expected::Matcher(sketch) => match sketch["$unordered"].as_array() {
                Some(items) => items.len() == length,
                None => length > 0 && sketch.get("$length").is_none(),
            },
            Expected::Like(_) | Expected::Words(_) => false,
        }
    }

    /// Whether another mismatch is only this one again, seen by a pattern.
    pub fn explains(&self, other: &Self) -> bool {
        if self.field() == other.field() {
            return self.actual == other.actual;
        }
        // A matcher such as `$unordered` fails as a whole, so the field is looked for inside it.
        let (Some(field), Expected::Matcher(sketch), Some(whole)) =
            (self.field(), &other.expected, &other.actual)
        else {
            return false;
        };
        let shows_it = match &self.actual {
            Some(wrong) => any_field(whole, &mut |key, value| key == field && value == wrong),
            None => !has_key(whole, field),
        };
        has_key(sketch, field) && shows_it
    }
}

/// Cuts a text at `longest`, and leaves out the items and fields for which no `room` is left.
fn shorten(value: &mut Value, longest: usize, room: &mut usize) {
    const PER_ITEM: usize = 16;
    let mut keeps = |inner: &mut Value| {
        let has_room = *room > 0;
        if has_room {
            *room = room.saturating_sub(
                PER_ITEM + inner.as_str().map_or(0, |text| text.len().min(longest)),
            );
            shorten(inner, longest, room);
        }
        has_room
    };
    match value {
        Value::String(text) if text.len() > longest => {
            *text = format!("{}…", &text[..text.floor_char_boundary(longest)])
        }
        Value::Array(items) => {
            items.retain_mut(keeps);
            items.shrink_to_fit();
        }
        Value::Object(fields) => fields.retain(|_, field| keeps(field)),
        _ => {}
    }
}

/// Whether any field, at any depth, passes a test.
pub fn any_field<'v>(value: &'v Value, test: &mut impl FnMut(&'v str, &'v Value) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| any_field(item, test)),
        Value::Object(fields) => fields
            .iter()
            .any(|(key, inner)| test(key, inner) || any_field(inner, test)),
        _ => false,
    }
}

pub fn has_key(value: &Value, wanted: &str) -> bool {
    any_field(value, &mut |key, _| key == wanted)
}

/// The first mismatch in a few words. Long values are left to the diff.
pub fn summary(mismatches: &[Mismatch]) -> String {
    let Some(mismatch @ Mismatch { place, actual, .. }) = mismatches.first() else {
        return String::new();
    };
    let first = match actual {
        Some(_) if mismatch.is_no_answer() => "got no answer".to_owned(),
        Some(status) if place.is_a_status() && status.is_number() => format!("got {status}"),
        None if place.is(Root::Body) => format!("{place} is not JSON"),
        None => format!("{place} is missing"),
        Some(Value::Array(items)) => match statuses(items) {
            Some(statuses) => format!("the answers were {}", text::some(&statuses, 8)),
            None if mismatch.allows_length(items.len()) => format!("{place} has other items"),
            None => format!("{place} has {}", text::count(items.len(), "item")),
        },
        Some(Value::Object(_)) => format!("{place} is an object that does not match"),
        Some(Value::String(text)) if text.len() > 80 => format!("{place} is other text"),
        Some(value) => format!("{place} is {value}"),
    };
    match mismatches.len() - 1 {
        0 => first,
        more => format!("{first} (and {more} more)"),
    }
}

/// `None` unless the items are saved responses.
fn statuses(items: &[Value]) -> Option<Vec<String>> {
    let status = |item: &Value| match item["status"].as_u64()? {
        0 => Some("none".to_owned()),
        status => Some(status.to_string()),
    };
    items.first().and(items.iter().map(status).collect())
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
