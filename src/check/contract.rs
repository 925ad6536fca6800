//! `schemas/contract.json`: the documented routes and events, and the schema of each.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    pub revision: String,
    /// Where the pages of that revision can be read.
    docs: String,
    /// The schema of every error.
    error: String,
    /// The schema of every event's envelope.
    pub event: String,
    pub routes: BTreeMap<String, Route>,
    pub events: BTreeMap<String, String>,
    #[serde(default)]
    pub out_of_scope: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Successful statuses, each with its body's schema if it has one.
    bodies: BTreeMap<u16, Option<String>>,
    errors: Vec<u16>,
    /// The field of a successful body that lists events.
    pub events: Option<String>,
    /// Statuses that no case can provoke, with the reason.
    #[serde(default)]
    pub untestable: BTreeMap<u16, String>,
}

impl Route {
    pub fn statuses(&self) -> impl Iterator<Item = u16> {
        self.bodies.keys().chain(&self.errors).copied()
    }
}

impl Contract {
    pub fn route(&self, method: &str, path: &str) -> Option<(&str, &Route)> {
        let path = path.split('?').next()?;
        let fits = |name: &str| {
            let mut actual = path.split('/');
            name.strip_prefix(method)
                .and_then(|rest| rest.strip_prefix(' '))
                .is_some_and(|template| {
                    let fits = |word: &str| {
                        actual
                            .next()
                            .is_some_and(|given| word == given || word.starts_with('{'))
                    };
                    template.split('/').all(fits) && actual.next().is_none()
                })
        };
        self.routes
            .iter()
            .map(|(name, route)| (name.as_str(), route))
            .find(|(name, _)| fits(name))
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

    /// The address of a requirement's `source`.
    pub fn link(&self, source: &str) -> String {
        if source.starts_with("https://") {
            return source.to_owned();
        }
        let (page, section) = source.split_at(source.find('#').unwrap_or(source.len()));
        format!(
            "{}{page}{}{section}",
            self.docs,
            if page.contains('.') { "" } else { ".mdx" }
        )
    }
}
