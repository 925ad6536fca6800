//! Values and patterns as a case writes them, and filling them in from its variables.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::expr::{self, Path, Piece};
use crate::check::{Matcher, Pattern, Test};
use crate::source::Span;
use crate::text;

const MAX_REPEATED_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub struct Template {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Null,
    Bool(bool),
    Number(serde_json::Number),
    Literal(Arc<str>),
    Variable(Box<Path>),
    Text(Box<[Piece]>),
    List(Box<[Template]>),
    Map(Box<[(Arc<str>, Template)]>),
    Repeat(Box<Template>),
    Concat(Box<Template>),
    Matcher(&'static str, Box<Template>),
}

/// Variables, newest last. `None` is an optional parameter that was not given.
#[derive(Clone, Default)]
pub struct Scope(Vec<(Arc<str>, Option<Arc<Value>>)>);

#[derive(Debug)]
pub struct Unfilled {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    /// The step that saves it broke a `should`.
    NeverSaved(String),
    NoField {
        path: Path,
        field: String,
    },
    Misuse(String),
}

impl Scope {
    pub fn set(&mut self, name: impl Into<Arc<str>>, value: Option<Arc<Value>>) {
        self.0.push((name.into(), value));
    }

    pub fn get(&self, name: &str) -> Option<Option<&Arc<Value>>> {
        self.0
            .iter()
            .rev()
            .find(|(known, _)| &**known == name)
            .map(|(_, value)| value.as_ref())
    }

    /// Takes over what each of several copies of this scope has saved since.
    pub fn join(&mut self, copies: impl IntoIterator<Item = Self>) {
        let shared = self.0.len();
        self.0.extend(
            copies
                .into_iter()
                .flat_map(|copy| copy.0.into_iter().skip(shared)),
        );
    }

    fn look_up(&self, path: &Path, span: Span) -> Result<Option<Cow<'_, Value>>, Unfilled> {
        let unfilled = |cause| Unfilled { span, cause };
        let made = match (self.get(&path.name), &*path.name) {
            (Some(None), _) => return Ok(None),
            (Some(Some(value)), _) => {
                let no_field = |field: &expr::Segment| Cause::NoField {
                    path: path.clone(),
                    field: field.to_string(),
                };
                return expr::follow(value, &path.segments)
                    .map(Some)
                    .map_err(|field| unfilled(no_field(field)));
            }
            (None, "unique") => Some(text::random(16)),
            (None, "now") => Some(jiff::Timestamp::now().to_string()),
            (None, "env") => path.first_key().and_then(|name| std::env::var(name).ok()),
            (None, _) => None,
        };
        let made = made.ok_or_else(|| unfilled(Cause::NeverSaved(path.to_string())))?;
        Ok(Some(Cow::Owned(made.into())))
    }

    /// Joins pieces, with each value passed through `encode`. `None` if one is unset.
    pub fn text(
        &self,
        pieces: &[Piece],
        span: Span,
        encode: impl Fn(&str) -> Result<Cow<str>, String>,
    ) -> Result<Option<String>, Unfilled> {
        let mut out = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Value(path) => {
                    let Some(value) = self.look_up(path, span)? else {
                        return Ok(None);
                    };
                    out.push_str(&encode(&plain(&value)).map_err(|why| Unfilled {
                        span,
                        cause: Cause::Misuse(why),
                    })?);
                }
            }
        }
        Ok(Some(out))
    }
}

/// A value as it goes inside text.
pub fn plain(value: &Value) -> Cow<'_, str> {
    value
        .as_str()
        .map_or_else(|| value.to_string().into(), Cow::from)
}

impl Template {
    /// `None` if it stands for a parameter that is unset.
    pub fn value(&self, scope: &Scope) -> Result<Option<Value>, Unfilled> {
        Ok(Some(match &self.form {
            Form::Null => Value::Null,
            Form::Bool(flag) => (*flag).into(),
            Form::Number(number) => number.clone().into(),
            Form::Literal(text) => (**text).into(),
            Form::Variable(path) => {
                return Ok(scope.look_up(path, self.span)?.map(Cow::into_owned));
            }
            Form::Text(pieces) => {
                return Ok(scope
                    .text(pieces, self.span, |text| Ok(text.into()))?
                    .map(Value::from));
            }
            Form::List(items) => items
                .iter()
                .filter_map(|item| item.value(scope).transpose())
                .collect::<Result<_, _>>()?,
            Form::Map(entries) => {
                let mut fields = Map::with_capacity(entries.len());
                for (key, entry) in entries {
                    fields.extend(entry.value(scope)?.map(|value| (key.to_string(), value)));
                }
                if fields.is_empty() && !entries.is_empty() {
                    return Ok(None);
                }
                fields.into()
            }
            Form::Repeat(operand) => repeat(operand.value(scope)?).ok_or_else(|| {
                self.misuse("`$repeat` takes [text or a list, a count], and makes at most 16 MiB")
            })?,
            Form::Concat(operand) => {
                let lists: Result<Vec<Vec<Value>>, _> =
                    serde_json::from_value(operand.value(scope)?.unwrap_or_default());
                lists
                    .map_err(|_| self.misuse("`$concat` takes a list of lists"))?
                    .concat()
                    .into()
            }
            Form::Matcher(key, _) => return Err(self.misuse(format!("`{key}` is not a value"))),
        }))
    }

    /// `None` if it stands for a parameter that is unset.
    pub fn pattern(&self, scope: &Scope) -> Result<Option<Pattern>, Unfilled> {
        let test = match &self.form {
            Form::List(items) => Test::Items(
                items
                    .iter()
                    .filter_map(|item| item.pattern(scope).transpose())
                    .collect::<Result<_, _>>()?,
            ),
            Form::Map(entries) => {
                let mut fields = Vec::with_capacity(entries.len());
                for (key, entry) in entries {
                    fields.extend(
                        entry
                            .pattern(scope)?
                            .map(|pattern| (key.to_string(), pattern)),
                    );
                }
                Test::Fields(fields)
            }
            Form::Matcher(key, operand) => {
                let Some(operand) = operand.pattern(scope)? else {
                    return Ok(None);
                };
                Test::Matcher(Box::new(
                    Matcher::new(key, operand).map_err(|why| self.misuse(why))?,
                ))
            }
            _ => {
                return Ok(self
                    .value(scope)?
                    .map(|value| Pattern::of(value, self.span)));
            }
        };
        Ok(Some(Pattern {
            span: self.span,
            test,
        }))
    }

    pub fn misuse(&self, why: impl Into<String>) -> Unfilled {
        Unfilled {
            span: self.span,
            cause: Cause::Misuse(why.into()),
        }
    }
}

fn repeat(operand: Option<Value>) -> Option<Value> {
    let (unit, count): (Value, usize) = serde_json::from_value(operand?).ok()?;
    if plain(&unit).len().checked_mul(count)? > MAX_REPEATED_BYTES {
        return None;
    }
    match unit {
        Value::String(text) => Some(text.repeat(count).into()),
        Value::Array(items) => Some(
            items
                .iter()
                .cycle()
                .take(items.len() * count)
                .cloned()
                .collect(),
        ),
        _ => None,
    }
}
