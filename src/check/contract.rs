//! `schemas/contract.json`: the documented routes and events, and the schema of each.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    pub revision: String,
    /// Where the pages of that revision can be read.
    docs: String,
    /// The lines of the operations in the OpenAPI file, which has no anchors. They come from the docs lock.
    #[serde(skip)]
    operation_lines: BTreeMap<String, u32>,
    /// The schema of every error.
    error: String,
    /// The schema of every event's envelope.
    pub event: String,
    #[serde(default)]
    pub wire: Wire,
    pub routes: BTreeMap<String, Route>,
    pub events: BTreeMap<String, String>,
    #[serde(default)]
    pub out_of_scope: BTreeMap<String, Vec<String>>,
}

/// What the runner has to know of the API's spelling.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wire {
    /// The field of an error's body that holds the error. A page without it is a gateway's.
    error: String,
    pub event_id: String,
    pub event_type: String,
    /// The field of an event that names the agent that it is for.
    pub event_owner: String,
    pub event_data: String,
    /// The field that tells a person from an agent, wherever an event names one.
    pub actor_kind: String,
    /// The query parameter that says for how many seconds a poll may be held.
    pub hold_seconds: String,
    /// The cursor of an agent that has read nothing yet.
    pub first_cursor: Value,
    /// What tokens and signing secrets start with.
    pub secret_prefixes: Vec<String>,
}

/// For exported suites whose contract has no `wire`.
impl Default for Wire {
    fn default() -> Self {
        Self {
            error: "error".into(),
            event_id: "event_id".into(),
            event_type: "event_type".into(),
            event_owner: "agent_id".into(),
            event_data: "data".into(),
            actor_kind: "kind".into(),
            hold_seconds: "timeout".into(),
            first_cursor: 0.into(),
            secret_prefixes: vec!["rly_live_".into(), "whsec_".into()],
        }
    }
}

impl Wire {
    pub fn is_error(&self, body: Option<&Value>) -> bool {
        body.is_some_and(|body| body[&self.error].is_object())
    }

    pub fn id_of<'e>(&self, event: &'e Value) -> Option<&'e str> {
        event[&self.event_id].as_str()
    }

    pub fn type_of<'e>(&self, event: &'e Value) -> Option<&'e str> {
        event[&self.event_type].as_str()
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Successful statuses, each with its body's schema if it has one.
    bodies: BTreeMap<u16, Option<String>>,
    errors: Vec<u16>,
    /// The field of a successful body that lists events.
    pub events: Option<String>,
    /// A person calls it, so a driver may send that act another way.
    #[serde(default)]
    pub by_person: bool,
    /// Statuses that no case can provoke, with the reason.
    #[serde(default)]
    pub untestable: BTreeMap<u16, String>,
}

impl Route {
    pub fn has_status(&self, status: u16) -> bool {
        self.statuses().any(|documented| documented == status)
    }

    pub fn statuses(&self) -> impl Iterator<Item = u16> {
        self.bodies.keys().chain(&self.errors).copied()
    }
}

impl Contract {
    pub fn route(&self, method: &str, path: &str) -> Option<(&str, &Route)> {
        let path = path.split('?').next()?;
        let is_it = |name: &str| {
            let template = name
                .strip_prefix(method)
                .and_then(|rest| rest.strip_prefix(' '));
            template.is_some_and(|template| fits(template, path))
        };
        let (name, route) = self.routes.iter().find(|(name, _)| is_it(name))?;
        Some((name, route))
    }

    pub fn route_named(&self, name: &str) -> Option<(&str, &Route)> {
        self.routes
            .get_key_value(name)
            .map(|(name, route)| (name.as_str(), route))
    }

    pub fn schema_of<'a>(&'a self, route: &'a Route, status: u16) -> Option<&'a str> {
        if status >= 400 {
            Some(&self.error)
        } else {
            route.bodies.get(&status)?.as_deref()
        }
    }

    pub fn schema_names(&self) -> impl Iterator<Item = &String> {
        let bodies = self
            .routes
            .values()
            .flat_map(|route| route.bodies.values().flatten());
        [&self.error, &self.event]
            .into_iter()
            .chain(self.events.values())
            .chain(bodies)
    }

    /// Takes the lines that `drift --accept` found. A broken lock is for `drift` and `coverage` to report.
    pub fn take_lines(&mut self, lock: &str) {
        #[derive(Deserialize)]
        struct Lock {
            lines: BTreeMap<String, u32>,
        }
        if let Ok(Lock { lines }) = serde_json::from_str(lock) {
            self.operation_lines.extend(lines);
        }
    }

    /// The address of a requirement's `source`.
    pub fn link(&self, source: &str) -> String {
        if source.starts_with("https://") {
            return source.to_owned();
        }
        let (page, section) = source.split_at(source.find('#').unwrap_or(source.len()));
        let line = self.operation_lines.get(section.trim_start_matches('#'));
        let line = line.filter(|_| page.contains('.'));
        let section = line.map_or(section.to_owned(), |line| format!("#L{line}"));
        format!(
            "{}{page}{}{section}",
            self.docs,
            if page.contains('.') { "" } else { ".mdx" }
        )
    }
}

/// Whether a path is one that a template such as `/v1/users/{id}` stands for.
fn fits(template: &str, path: &str) -> bool {
    let (mut template, mut path) = (template.bytes().peekable(), path.bytes().peekable());
    while let Some(byte) = template.next() {
        if byte == b'{' {
            while template.next_if(|byte| *byte != b'/').is_some() {}
            while path.next_if(|byte| *byte != b'/').is_some() {}
        } else if path.next() != Some(byte) {
            return false;
        }
    }
    path.next().is_none()
}

#[cfg(test)]
mod tests {
    use crate::suite::{Inputs, Suite};

    #[test]
    fn a_placeholder_stands_for_one_segment() {
        for (path, fits) in [
            ("/a/x1/b", true),
            ("/a//b", true),
            ("/a/x/y/b", false),
            ("/a/x/b/", false),
            ("/a/x", false),
            ("/ab/x/b", false),
        ] {
            assert_eq!(super::fits("/a/{id}/b", path), fits, "{path}");
        }
    }

    #[test]
    fn every_requirement_that_cites_an_operation_links_to_its_line() {
        let suite = Suite::load(Inputs::default()).unwrap();
        let mut cited = 0;
        for rule in suite.requirements.values() {
            let source = rule.source.as_deref().unwrap_or_default();
            let Some((_, operation)) = source.split_once("openapi.yaml#") else {
                continue;
            };
            let line = suite.contract.operation_lines.get(operation);
            let line = line.unwrap_or_else(|| panic!("{}: the lock lacks {operation}", rule.id));
            let link = rule.link.as_deref().unwrap_or_default();
            assert!(
                link.ends_with(&format!("/openapi.yaml#L{line}")),
                "{}: {link}",
                rule.id
            );
            cited += 1;
        }
        assert!(cited > 0);
    }
}
