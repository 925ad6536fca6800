//! The variables of a case or an action.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::expr::{self, Path};
use super::size::Size;
use crate::text;

#[derive(Clone, Default)]
pub struct Scope(Vec<Variable>);

#[derive(Clone)]
struct Variable {
    name: Arc<str>,
    /// `None` is an optional parameter that was not given.
    value: Option<Arc<Value>>,
    /// Counted only for what a step saved.
    size: Size,
}

/// Why a template could not be filled in.
#[derive(Debug)]
pub enum Cause {
    /// The step that saves it broke a `should`.
    NeverSaved(String),
    NoField {
        path: Path,
        field: String,
    },
    Misuse(String),
    TooLarge(String),
}

/// What each `$unique` of this process ends with, so that a reproduction script can make them fresh again.
pub fn unique_ending() -> &'static str {
    static ENDING: LazyLock<String> = LazyLock::new(|| text::random(6));
    &ENDING
}

impl Scope {
    pub fn set(&mut self, name: impl Into<Arc<str>>, value: Option<Arc<Value>>) {
        self.put(Variable {
            name: name.into(),
            value,
            size: Size::default(),
        });
    }

    /// The error names the limit that all saved values together have passed.
    pub fn save(&mut self, name: &Arc<str>, value: Arc<Value>) -> Result<(), String> {
        self.put(Variable {
            name: name.clone(),
            size: Size::of(&value),
            value: Some(value),
        });
        self.0
            .iter()
            .map(|variable| variable.size)
            .fold(Size::default(), Size::plus)
            .check_as_scope()
    }

    fn put(&mut self, variable: Variable) {
        match self.0.iter_mut().find(|known| known.name == variable.name) {
            Some(known) => *known = variable,
            None => self.0.push(variable),
        }
    }

    pub fn get(&self, name: &str) -> Option<Option<&Arc<Value>>> {
        self.0
            .iter()
            .find(|known| &*known.name == name)
            .map(|known| known.value.as_ref())
    }

    /// Takes over what a copy of `original` has set since it was made.
    pub fn take_changes(&mut self, original: &Self, copy: Self) {
        let address = |variable: &Variable| variable.value.as_ref().map(Arc::as_ptr);
        for (index, variable) in copy.0.into_iter().enumerate() {
            if original
                .0
                .get(index)
                .is_none_or(|before| address(before) != address(&variable))
            {
                self.put(variable);
            }
        }
    }

    /// `None` for a parameter that is unset.
    pub fn look_up(&self, path: &Path) -> Result<Option<Cow<'_, Value>>, Cause> {
        let made = match (self.get(&path.name), &*path.name) {
            (Some(None), _) => return Ok(None),
            (Some(Some(value)), _) => {
                let no_field = |field: &expr::Segment| Cause::NoField {
                    path: path.clone(),
                    field: field.to_string(),
                };
                return expr::follow(value, &path.segments)
                    .map(Some)
                    .map_err(no_field);
            }
            (None, "unique") => Some(text::random(10) + unique_ending()),
            (None, "now") => Some(jiff::Timestamp::now().to_string()),
            (None, "env") => path.first_key().and_then(|name| std::env::var(name).ok()),
            (None, _) => None,
        };
        let made = made.ok_or_else(|| Cause::NeverSaved(path.to_string()))?;
        Ok(Some(Cow::Owned(made.into())))
    }
}
