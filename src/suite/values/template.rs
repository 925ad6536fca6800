//! Values and patterns as a case writes them, and filling them in from its variables.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::expr::{Path, Piece};
use super::scope::{Cause, Scope};
use super::size::Size;
use crate::check::{Matcher, Pattern, Test, type_name};
use crate::source::Span;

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

#[derive(Debug)]
pub struct Unfilled {
    pub span: Span,
    pub cause: Cause,
}

impl Template {
    /// `None` if it stands for a parameter that is unset.
    pub fn value(&self, scope: &Scope) -> Result<Option<Value>, Unfilled> {
        Filler {
            scope,
            size: Size::default(),
        }
        .value(self)
    }

    /// `None` if it stands for a parameter that is unset.
    pub fn pattern(&self, scope: &Scope) -> Result<Option<Pattern>, Unfilled> {
        Filler {
            scope,
            size: Size::default(),
        }
        .pattern(self)
    }

    /// Each variable that it uses.
    pub fn paths(&self) -> Vec<&Path> {
        match &self.form {
            Form::Variable(path) => vec![path],
            Form::Text(pieces) => pieces.iter().filter_map(Piece::path).collect(),
            Form::List(items) => items.iter().flat_map(Self::paths).collect(),
            Form::Map(entries) => entries
                .iter()
                .flat_map(|(_, entry)| entry.paths())
                .collect(),
            Form::Repeat(inner) | Form::Concat(inner) | Form::Matcher(_, inner) => inner.paths(),
            Form::Null | Form::Bool(_) | Form::Number(_) | Form::Literal(_) => Vec::new(),
        }
    }
}

/// Joins pieces, with each value passed through `encode`. `None` if one is unset.
pub fn fill_text(
    pieces: &[Piece],
    span: Span,
    scope: &Scope,
    encode: impl Fn(&str) -> Result<Cow<str>, String>,
) -> Result<Option<String>, Unfilled> {
    Filler {
        scope,
        size: Size::default(),
    }
    .text(pieces, encode)
    .map_err(|cause| Unfilled { span, cause })
}

/// A value as it goes inside text. Only text, a number or a boolean can.
pub fn as_text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// Fills in one template. It counts what the variables bring in, before that is copied.
struct Filler<'a> {
    scope: &'a Scope,
    size: Size,
}

impl Filler<'_> {
    fn grow(&mut self, by: Size) -> Result<(), Cause> {
        self.size = self.size.plus(by).check().map_err(Cause::TooLarge)?;
        Ok(())
    }

    fn value(&mut self, template: &Template) -> Result<Option<Value>, Unfilled> {
        let here = |cause| Unfilled {
            span: template.span,
            cause,
        };
        Ok(Some(match &template.form {
            Form::Null => Value::Null,
            Form::Bool(flag) => (*flag).into(),
            Form::Number(number) => number.clone().into(),
            Form::Literal(text) => (**text).into(),
            Form::Variable(path) => {
                let Some(value) = self.scope.look_up(path).map_err(here)? else {
                    return Ok(None);
                };
                self.grow(Size::of(&value)).map_err(here)?;
                value.into_owned()
            }
            Form::Text(pieces) => {
                return Ok(self
                    .text(pieces, |text| Ok(text.into()))
                    .map_err(here)?
                    .map(Value::from));
            }
            Form::List(items) => items
                .iter()
                .filter_map(|item| self.value(item).transpose())
                .collect::<Result<_, _>>()?,
            Form::Map(entries) => {
                let mut fields = Map::with_capacity(entries.len());
                for (key, entry) in entries {
                    fields.extend(self.value(entry)?.map(|value| (key.to_string(), value)));
                }
                if fields.is_empty() && !entries.is_empty() {
                    return Ok(None);
                }
                fields.into()
            }
            Form::Repeat(operand) => {
                let operand = self.value(operand)?;
                self.repeat(operand).map_err(here)?
            }
            Form::Concat(operand) => concat(self.value(operand)?)
                .ok_or_else(|| here(misuse("`$concat` takes a list of lists")))?,
            Form::Matcher(key, _) => return Err(here(misuse(format!("`{key}` is not a value")))),
        }))
    }

    fn pattern(&mut self, template: &Template) -> Result<Option<Pattern>, Unfilled> {
        let span = template.span;
        let test = match &template.form {
            Form::List(items) => Test::Items(
                items
                    .iter()
                    .filter_map(|item| self.pattern(item).transpose())
                    .collect::<Result<_, _>>()?,
            ),
            Form::Map(entries) => {
                let mut fields = Vec::with_capacity(entries.len());
                for (key, entry) in entries {
                    fields.extend(
                        self.pattern(entry)?
                            .map(|pattern| (key.to_string(), pattern)),
                    );
                }
                Test::Fields(fields)
            }
            Form::Matcher(key, operand) => {
                let Some(operand) = self.pattern(operand)? else {
                    return Ok(None);
                };
                Test::Matcher(Box::new(Matcher::new(key, operand).map_err(|why| {
                    Unfilled {
                        span,
                        cause: misuse(why),
                    }
                })?))
            }
            _ => return Ok(self.value(template)?.map(|value| Pattern::of(value, span))),
        };
        Ok(Some(Pattern { span, test }))
    }

    fn text(
        &mut self,
        pieces: &[Piece],
        encode: impl Fn(&str) -> Result<Cow<str>, String>,
    ) -> Result<Option<String>, Cause> {
        let mut out = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Value(path) => {
                    let Some(value) = self.scope.look_up(path)? else {
                        return Ok(None);
                    };
                    let wrong = || {
                        misuse(format!(
                            "`${path}` is {}, which cannot go inside text",
                            type_name(&value)
                        ))
                    };
                    let text = as_text(&value).ok_or_else(wrong)?;
                    self.grow(Size::of_text(text.len()))?;
                    out.push_str(&encode(&text).map_err(Cause::Misuse)?);
                }
            }
        }
        Ok(Some(out))
    }

    fn repeat(&mut self, operand: Option<Value>) -> Result<Value, Cause> {
        let wrong = || misuse("`$repeat` takes [text or a list, a count]");
        let (unit, count): (Value, usize) =
            serde_json::from_value(operand.ok_or_else(wrong)?).map_err(|_| wrong())?;
        match unit {
            Value::String(text) => {
                self.grow(Size::of_text(text.len()).times(count))?;
                Ok(text.repeat(count).into())
            }
            Value::Array(items) => {
                self.grow(
                    items
                        .iter()
                        .map(Size::of)
                        .fold(Size::default(), Size::plus)
                        .times(count),
                )?;
                Ok(items
                    .iter()
                    .cycle()
                    .take(items.len() * count)
                    .cloned()
                    .collect())
            }
            _ => Err(wrong()),
        }
    }
}

fn misuse(why: impl Into<String>) -> Cause {
    Cause::Misuse(why.into())
}

fn concat(operand: Option<Value>) -> Option<Value> {
    let Value::Array(lists) = operand? else {
        return None;
    };
    let mut joined = Vec::new();
    for list in lists {
        let Value::Array(items) = list else {
            return None;
        };
        joined.extend(items);
    }
    Some(joined.into())
}
