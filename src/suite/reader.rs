//! Reading nodes of one file into typed pieces, noting each mistake and going on.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::expr;
use super::grammar::Key;
use super::model::{Case, Name, Requirement};
use super::revision::Revisions;
use super::secret_fields::SecretSources;
use super::yaml::{Data, Entry, Node};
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

pub struct Variable {
    pub name: Name,
    /// Its fields, where they are known before the run.
    pub fields: Option<&'static [&'static str]>,
}

pub struct Reader<'a> {
    pub source: &'a Arc<Source>,
    pub names: &'a Names,
    pub problems: Vec<Problem>,
    pub variables: Vec<Variable>,
    /// The environment variables that have been read.
    pub env: BTreeSet<String>,
    pub uses_test_agent: bool,
    pub secret_sources: SecretSources,
    pub in_driver: bool,
    /// Keys of a driver's steps that only a case may use.
    pub ignored_keys: BTreeSet<&'static str>,
    pub in_suite: bool,
    /// The names of the cases that only other revisions have.
    pub left_out: Vec<String>,
    /// How many nodes tables have made.
    pub expanded: usize,
}

const BUILT_IN: [&str; 7] = ["unique", "now", "world", "as", "env", "test_agent", "row"];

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

    pub fn bind(&mut self, name: &Name, span: Span, fields: Option<&'static [&'static str]>) {
        if !expr::is_name(name) {
            self.complain(
                span,
                format!("`{name}` is not a name"),
                "use letters, digits, `_` and `-`, and no `$`",
            );
        } else if BUILT_IN.contains(&&**name) {
            self.complain(span, format!("`{name}` is built in"), "pick another name");
        }
        self.variables.push(Variable {
            name: name.clone(),
            fields,
        });
    }

    pub fn bind_at(&mut self, node: &Node, key: &str) -> Option<Name> {
        let name = self.text_at(node, key)?;
        self.bind(&name, node.get(key)?.span, None);
        Some(name)
    }

    /// `what` is the user's word for it: a variable or an actor.
    pub fn check_path(&mut self, path: &expr::Path, span: Span, what: &str) {
        let (name, field) = (&*path.name, path.first_key());
        match (
            name,
            field,
            self.variables.iter().rfind(|known| &*known.name == name),
        ) {
            ("env", Some(variable @ ("RELAY_API_URL" | "RELAY_AGENT_TOKEN")), _) => {
                self.complain(
                    span,
                    format!("{variable} is never read"),
                    "it tends to point at production; use another name",
                );
            }
            ("env", Some(variable), _) if path.segments.len() == 1 => {
                self.env.insert(variable.to_owned());
            }
            ("env", ..) => self.complain(span, "`$env` takes one name", "write $env.NAME"),
            ("row", ..) => self.complain(span, "`$row` outside a table", "give the case `rows`"),
            ("test_agent", ..) => self.uses_test_agent = true,
            ("unique" | "now" | "world" | "as", ..) => {}
            (
                _,
                Some(field),
                Some(Variable {
                    fields: Some(fields),
                    ..
                }),
            ) if !fields.contains(&field) => {
                let help = text::suggest(field, fields.iter().copied());
                self.complain(span, format!("`{name}` has no `{field}`"), help);
            }
            (_, _, Some(_)) => {}
            (_, _, None) => {
                let known = || self.variables.iter().map(|known| &*known.name);
                let help = match text::nearest(name, known())
                    .or_else(|| text::nearest(name, BUILT_IN).filter(|_| name.len() > 3))
                {
                    Some(other) => format!("did you mean `{other}`?"),
                    None => {
                        format!(
                            "name it in `given`, or `save` it in an earlier step; {}",
                            text::suggest(name, known())
                        )
                    }
                };
                self.complain(span, format!("unknown {what} `{name}`"), help);
            }
        }
    }
}
