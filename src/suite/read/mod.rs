//! Reading the nodes of one file into typed pieces, noting each mistake and going on.
//!
//! [`Reader`] has the tools that every part uses. Each other file adds the methods for one part of the
//! language, and `grammar` lists the keys that they accept.

mod calls;
mod cases;
mod definitions;
mod driver;
mod editor_schema;
mod events;
mod expect;
mod given;
mod grammar;
mod request;
mod rows;
mod secret_fields;
mod steps;
mod values;
mod variables;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use self::driver::Driver;
pub use self::editor_schema::editor_schema;
use self::grammar::Key;
pub use self::request::check_address;
pub use self::rows::columns;
use self::secret_fields::SecretSources;
pub use self::steps::MAX_ROUNDS;
use self::variables::Variable;
use super::revision::Revisions;
use super::yaml::{Data, Entry, Node};
use super::{Case, Name, Requirement};
use crate::check::{Contract, Pattern, Schemas};
use crate::source::{Problem, Source, Span};
use crate::text;

/// What any file may refer to.
pub struct Names {
    pub revisions: Revisions,
    /// The names of what only other revisions define.
    pub left_out: BTreeSet<String>,
    pub contract: Contract,
    pub schemas: Schemas,
    pub requirements: BTreeMap<String, Arc<Requirement>>,
    /// The suite's requirements whose ids the user's files have taken. The suite's cases keep them.
    pub replaced: Vec<Arc<Requirement>>,
    pub signatures: BTreeMap<Name, Signature>,
    pub features: BTreeMap<Name, Arc<Case>>,
}

#[derive(Clone, Default)]
pub struct Signature {
    pub params: Vec<Name>,
    pub optional: Vec<Name>,
    /// Parameters that are read by a field, such as `$in.id`, each with that field.
    pub opened: Vec<(Name, String)>,
    /// A pattern for each argument that has one.
    pub accepts: Vec<(Name, Pattern)>,
}

pub struct Reader<'a> {
    pub source: &'a Arc<Source>,
    pub names: &'a Names,
    pub problems: Vec<Problem>,
    variables: Vec<Variable>,
    /// The environment variables that have been read.
    env: BTreeSet<String>,
    uses_test_agent: bool,
    secret_sources: SecretSources,
    in_driver: bool,
    /// Keys of a driver's steps that only a case may use.
    ignored_keys: BTreeSet<&'static str>,
    /// The file is the suite's, and not a user's own.
    pub in_suite: bool,
    /// The names of the cases that only other revisions have.
    pub left_out: Vec<String>,
    /// How many nodes tables have made.
    expanded: usize,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Arc<Source>, names: &'a Names) -> Self {
        Self {
            source,
            names,
            problems: Vec::new(),
            variables: Vec::new(),
            env: BTreeSet::new(),
            uses_test_agent: false,
            secret_sources: SecretSources::default(),
            in_driver: false,
            ignored_keys: BTreeSet::new(),
            in_suite: false,
            left_out: Vec::new(),
            expanded: 0,
        }
    }

    pub fn complain(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.problems
            .push(self.source.site(span).problem(message).help(help));
    }

    /// See [`Revisions::apply`].
    pub fn in_revision<'n>(&mut self, node: &'n Node, own: &[&str]) -> Option<Cow<'n, Node>> {
        self.names
            .revisions
            .apply(node, own, self.source, &mut self.problems)
    }

    pub fn wrong<T>(&mut self, node: &Node, wanted: &str) -> Option<T> {
        let found = match &node.data {
            Data::Null => "nothing",
            Data::Bool(_) => "a boolean",
            Data::Number(_) => "a number",
            Data::Text(_) => "text",
            Data::List(_) => "a list",
            Data::Map(_) => "a mapping",
        };
        self.complain(
            node.span,
            format!("expected {wanted}, found {found}"),
            format!("write {wanted} here"),
        );
        None
    }

    pub fn entries<'n>(&mut self, node: &'n Node) -> &'n [Entry] {
        match &node.data {
            Data::Map(entries) => entries,
            _ => self.wrong(node, "a mapping").unwrap_or_default(),
        }
    }

    pub fn entries_at<'n>(&mut self, node: &'n Node, key: &str) -> &'n [Entry] {
        node.get(key).map_or(&[], |inner| self.entries(inner))
    }

    pub fn items<'n>(&mut self, node: &'n Node) -> &'n [Node] {
        match &node.data {
            Data::List(items) => items,
            _ => self.wrong(node, "a list").unwrap_or_default(),
        }
    }

    /// Checks a mapping's keys. False if it has one that is unknown, or is no mapping.
    pub fn record(&mut self, node: &Node, grammar: &[&[Key]]) -> bool {
        let keys = || grammar.iter().copied().flatten();
        let mut meant = Vec::new();
        let before = self.problems.len();
        for entry in self.entries(node) {
            if !keys().any(|key| key.name == &*entry.key) {
                meant.extend(text::nearest(&entry.key, keys().map(|key| key.name)));
                let help = text::suggest(&entry.key, keys().map(|key| key.name));
                self.complain(entry.key_span, format!("unknown key `{}`", entry.key), help);
            }
        }
        let sound = self.problems.len() == before;
        if matches!(node.data, Data::Map(_)) {
            for key in keys().filter(|key| {
                key.required && node.get(key.name).is_none() && !meant.contains(&key.name)
            }) {
                self.complain(
                    node.span,
                    format!("`{}` is missing", key.name),
                    "add it here",
                );
            }
        }
        sound
    }

    pub fn text(&mut self, node: &Node) -> Option<Name> {
        node.text()
            .filter(|text| !text.trim().is_empty())
            .cloned()
            .or_else(|| self.wrong(node, "some text"))
    }

    pub fn text_at(&mut self, node: &Node, key: &str) -> Option<Name> {
        self.text(node.get(key)?)
    }

    pub fn flag_at(&mut self, node: &Node, key: &str) -> bool {
        node.get(key).is_some_and(|flag| match flag.data {
            Data::Bool(flag) => flag,
            _ => self.wrong(flag, "true or false").unwrap_or(false),
        })
    }

    pub fn count(&mut self, node: &Node, range: RangeInclusive<u32>) -> Option<u32> {
        let count = node
            .to_json()
            .as_u64()
            .and_then(|n| u32::try_from(n).ok())
            .filter(|n| range.contains(n));
        count.or_else(|| {
            self.wrong(
                node,
                &format!("a whole number from {} to {}", range.start(), range.end()),
            )
        })
    }

    pub fn count_at(&mut self, node: &Node, key: &str, range: RangeInclusive<u32>) -> Option<u32> {
        self.count(node.get(key)?, range)
    }

    /// Plain data, such as one of a few words.
    pub fn data<T: DeserializeOwned>(&mut self, node: &Node) -> Option<T> {
        let complain = |error: serde_json::Error| {
            self.complain(
                node.span,
                "this value is not allowed here",
                error.to_string(),
            )
        };
        serde_json::from_value(node.to_json())
            .map_err(complain)
            .ok()
    }

    pub fn check_id(&mut self, id: &str, span: Span) {
        if id.is_empty() || id.trim() != id || text::line(id) != id {
            self.complain(
                span,
                format!("`{id}` is not an id"),
                "write it on one line, with no space around it",
            );
        }
    }

    pub fn requirement(&mut self, node: &Node) -> Option<Arc<Requirement>> {
        let id = self.text(node)?;
        let known = &self.names.requirements;
        let original = self
            .names
            .replaced
            .iter()
            .find(|rule| self.in_suite && rule.id == *id);
        original.or(known.get(&*id)).cloned().or_else(|| {
            let help = match text::nearest(&id, known.keys().map(String::as_str)) {
                _ if self.names.left_out.contains(&*id) => {
                    format!("{}; add `since` or `until`", self.names.revisions.hint(&id))
                }
                Some(other) => format!("did you mean `{other}`?"),
                None => "define it under `requirements`".to_owned(),
            };
            self.complain(node.span, format!("unknown requirement `{id}`"), help);
            None
        })
    }
}
