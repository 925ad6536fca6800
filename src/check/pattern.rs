//! Matching a value against a pattern.

use std::fmt;

use serde_json::{Map, Value};

use super::matcher::{Matcher, same};
use super::mismatch::{Expected, Mismatch, Place, Root};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub span: Span,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    Scalar(Value),
    Fields(Vec<(String, Pattern)>),
    Items(Vec<Pattern>),
    /// The first digit of a status.
    Class(u64),
    Matcher(Box<Matcher>),
}

/// The keys that lead to a value. They cost nothing until a mismatch needs them.
enum Trail<'a> {
    Start,
    Key(&'a Trail<'a>, &'a dyn fmt::Display),
}

impl Trail<'_> {
    fn keys(&self) -> Vec<String> {
        let Self::Key(parent, key) = self else {
            return Vec::new();
        };
        let mut keys = parent.keys();
        keys.push(key.to_string());
        keys
    }
}

impl Pattern {
    /// Data as a pattern. Nothing in it is read as a matcher.
    pub fn of(value: Value, span: Span) -> Self {
        let test = match value {
            Value::Object(fields) => Test::Fields(
                fields
                    .into_iter()
                    .map(|(k, v)| (k, Self::of(v, span)))
                    .collect(),
            ),
            Value::Array(items) => {
                Test::Items(items.into_iter().map(|item| Self::of(item, span)).collect())
            }
            scalar => Test::Scalar(scalar),
        };
        Self { span, test }
    }

    pub fn matcher(matcher: Matcher, span: Span) -> Self {
        Self {
            span,
            test: Test::Matcher(Box::new(matcher)),
        }
    }

    /// Reads this as a status, where a list means any of its items and `4xx` is a class.
    pub fn into_status(self) -> Self {
        let any_of =
            |items: Vec<Self>| Matcher::AnyOf(items.into_iter().map(Self::into_status).collect());
        let test = match self.test {
            Test::Items(items) => Test::Matcher(Box::new(any_of(items))),
            Test::Matcher(matcher) => Test::Matcher(Box::new(match *matcher {
                Matcher::AnyOf(items) => any_of(items),
                Matcher::AllOf(items) => {
                    Matcher::AllOf(items.into_iter().map(Self::into_status).collect())
                }
                Matcher::Not(inner) => Matcher::Not(inner.into_status()),
                other => other,
            })),
            Test::Scalar(value) => match value
                .as_str()
                .and_then(|text| text.strip_suffix("xx")?.parse().ok())
            {
                Some(class) => Test::Class(class),
                None => Test::Scalar(value),
            },
            other => other,
        };
        Self { test, ..self }
    }

    /// Reads this as a pattern for headers. Their values are text, so a number or a boolean stands for its spelling.
    pub fn into_headers(self) -> Self {
        let span = self.span;
        let all = |patterns: Vec<Self>| patterns.into_iter().map(Self::into_headers).collect();
        let in_text = |test| Test::Matcher(Box::new(Matcher::InText(Self { span, test })));
        let test = match self.test {
            Test::Fields(fields) => Test::Fields(
                fields
                    .into_iter()
                    .map(|(name, value)| (name.to_lowercase(), value.into_headers()))
                    .collect(),
            ),
            test @ Test::Scalar(Value::Number(_) | Value::Bool(_)) => in_text(test),
            Test::Matcher(matcher) => match *matcher {
                Matcher::Not(inner) => Test::Matcher(Box::new(Matcher::Not(inner.into_headers()))),
                Matcher::AnyOf(items) => Test::Matcher(Box::new(Matcher::AnyOf(all(items)))),
                Matcher::AllOf(items) => Test::Matcher(Box::new(Matcher::AllOf(all(items)))),
                Matcher::Type(ref name) if name == "string" => Test::Matcher(matcher),
                Matcher::Type(_)
                | Matcher::Bound(..)
                | Matcher::Equals(Value::Number(_) | Value::Bool(_)) => {
                    in_text(Test::Matcher(matcher))
                }
                _ => Test::Matcher(matcher),
            },
            other => other,
        };
        Self { span, test }
    }

    /// Whether this status pattern spells the number out. A server error may be named by its class too.
    pub fn names(&self, status: u16) -> bool {
        match &self.test {
            Test::Scalar(value) => value == status,
            Test::Class(class) => *class == 5 && status / 100 == 5,
            Test::Matcher(matcher) => {
                matches!(&**matcher, Matcher::AnyOf(items) if items.iter().any(|item| item.names(status)))
            }
            _ => false,
        }
    }

    pub fn allows(&self, status: u16) -> bool {
        self.holds(Some(&status.into()))
    }

    pub fn holds(&self, actual: Option<&Value>) -> bool {
        let mut holds = true;
        self.compare(actual, &Trail::Start, &mut |_, _, _| holds = false);
        holds
    }

    pub fn mismatches(&self, root: Root, actual: Option<&Value>) -> Vec<Mismatch> {
        let mut found = Vec::new();
        self.compare(actual, &Trail::Start, &mut |pattern, actual, trail| {
            let expected = pattern.sketch();
            found.push(Mismatch {
                place: Place::new(root, trail.keys()),
                span: Some(pattern.span),
                actual: actual.map(|actual| project(actual, &expected)),
                expected: match &pattern.test {
                    Test::Class(class) => Expected::Words(format!("{class}xx")),
                    Test::Matcher(matcher) => matcher
                        .in_words()
                        .map_or(Expected::Matcher(expected), Expected::Words),
                    _ => Expected::Like(expected),
                },
            });
        });
        found
    }

    /// Calls `differs` for each place where the value does not fit.
    fn compare(
        &self,
        actual: Option<&Value>,
        trail: &Trail,
        differs: &mut dyn FnMut(&Self, Option<&Value>, &Trail),
    ) {
        match (&self.test, actual) {
            (Test::Scalar(expected), Some(actual)) if same(expected, actual) => {}
            (Test::Class(class), Some(actual))
                if actual.as_u64().is_some_and(|status| status / 100 == *class) => {}
            (Test::Fields(fields), Some(Value::Object(actual))) => {
                for (key, pattern) in fields {
                    pattern.compare(actual.get(key), &Trail::Key(trail, key), differs);
                }
            }
            (Test::Items(patterns), Some(Value::Array(items))) if patterns.len() == items.len() => {
                for (index, (pattern, item)) in patterns.iter().zip(items).enumerate() {
                    pattern.compare(Some(item), &Trail::Key(trail, &index), differs);
                }
            }
            (Test::Matcher(matcher), _) => match (&**matcher, actual) {
                // These two can point at the very field that differs.
                (Matcher::AllOf(patterns), _) => {
                    for pattern in patterns {
                        pattern.compare(actual, trail, differs);
                    }
                }
                (Matcher::Each(pattern), Some(Value::Array(items))) => {
                    for (index, item) in items.iter().enumerate() {
                        pattern.compare(Some(item), &Trail::Key(trail, &index), differs);
                    }
                }
                (matcher, _) if matcher.holds(actual) => {}
                _ => differs(self, actual, trail),
            },
            _ => differs(self, actual, trail),
        }
    }

    /// The pattern as JSON, the way it would be written.
    pub fn sketch(&self) -> Value {
        match &self.test {
            Test::Scalar(value) => value.clone(),
            Test::Fields(fields) => fields
                .iter()
                .map(|(key, pattern)| (key, pattern.sketch()))
                .collect(),
            Test::Items(items) => items.iter().map(Self::sketch).collect(),
            Test::Class(class) => format!("{class}xx").into(),
            Test::Matcher(matcher) => matcher.sketch(),
        }
    }
}

/// Leaves out the fields that a sketch does not speak of, so that a diff shows only what matters.
fn project(actual: &Value, sketch: &Value) -> Value {
    let sketch = sketch.get("$unordered").unwrap_or(sketch);
    match (actual, sketch) {
        (Value::Array(items), _) => {
            let shape = |index| {
                sketch
                    .get(index)
                    .or(sketch.get(0))
                    .or(sketch.get("$contains"))
                    .unwrap_or(&Value::Null)
            };
            items
                .iter()
                .enumerate()
                .map(|(index, item)| project(item, shape(index)))
                .collect()
        }
        (Value::Object(fields), Value::Object(shape)) => {
            let kept = shape
                .iter()
                .filter_map(|(key, shape)| Some((key.clone(), project(fields.get(key)?, shape))));
            let kept: Map<_, _> = kept.collect();
            if kept.is_empty() {
                actual.clone()
            } else {
                kept.into()
            }
        }
        _ => actual.clone(),
    }
}
