//! A driver file. It can change how an act is done, and never what is checked.

use std::collections::{BTreeMap, BTreeSet};

use super::Reader;
use super::grammar::{CAPABILITIES, DRIVER_FILE};
use crate::check::{Contract, Route};
use crate::suite::visit_steps;
use crate::suite::yaml::{Entry, Node};
use crate::suite::{Action, Declared, Kind, Name, Step, Transport};
use crate::text;

/// What a driver file says of its target, beside its actions.
#[derive(Default)]
pub struct Driver {
    pub hash: String,
    pub capabilities: Declared,
    pub env: BTreeSet<String>,
    /// It sends a request of an agent another way, so the documented route goes untested.
    pub reroutes_an_agent: bool,
    /// What in the file is not used, or keeps a run from being certified.
    pub warnings: BTreeSet<String>,
}

impl Reader<'_> {
    /// Gives actions the driver's steps. What they take and return stays the suite's word.
    pub fn driver(&mut self, root: &Node, actions: &mut BTreeMap<Name, Action>) -> Driver {
        self.in_driver = true;
        self.record(root, &[DRIVER_FILE]);
        let says = |section| {
            root.get(section)
                .is_some_and(|node| !node.entries().is_empty())
        };
        if self.problems.is_empty() && !says("actions") && !says("capabilities") {
            self.complain(
                root.span,
                "this driver is empty",
                "give it `actions` or `capabilities`",
            );
        }
        let mut driver = Driver {
            hash: text::fingerprint([&self.source.text], 16),
            ..Driver::default()
        };
        if let Some(node) = root.get("capabilities") {
            self.record(node, &[CAPABILITIES]);
            node.get("events")
                .and_then(|events| self.data::<Vec<Transport>>(events));
            driver.capabilities = self.data(node).unwrap_or_default();
        }
        let app_acts: BTreeSet<Name> = actions
            .keys()
            .filter(|name| acts_in_the_app(&actions[*name], actions))
            .cloned()
            .collect();
        for entry in self.entries_at(root, "actions") {
            let name = &entry.key;
            let Some(action) = actions.get_mut(name) else {
                let help = text::suggest(name, self.names.signatures.keys().map(|name| &**name));
                self.complain(entry.key_span, format!("unknown action `{name}`"), help);
                continue;
            };
            let mut mapped = self.mapped_action(entry);
            if !app_acts.contains(name) {
                let Some(route) = hand_over_checks(action, &mut mapped, &self.names.contract)
                else {
                    driver.warnings.insert(format!(
                        "the driver's `{name}` is not used, since it would change what is checked; the suite's own steps run"
                    ));
                    continue;
                };
                if !route.by_person {
                    driver.reroutes_an_agent = true;
                    driver.warnings.insert(format!(
                        "the driver replaces `{name}`, which is an agent's request, so the run cannot certify"
                    ));
                }
            }
            driver.env.extend(mapped.env);
            (action.site, action.steps, action.result) = (mapped.site, mapped.steps, mapped.result);
            (action.driven, action.secret_fields) = (true, mapped.secret_fields);
        }
        let ignored = self.ignored_keys.iter();
        driver
            .warnings
            .extend(ignored.map(|key| format!("`{key}` has no effect in a driver")));
        driver
    }

    fn mapped_action(&mut self, entry: &Entry) -> Action {
        const THE_SUITES: [&str; 7] = [
            "says",
            "params",
            "optional",
            "accepts",
            "returns",
            "covers",
            "read_only",
        ];
        for Entry { key, key_span, .. } in entry.value.entries() {
            if THE_SUITES.contains(&&**key) {
                self.complain(
                    *key_span,
                    format!("`{key}` is the suite's to say"),
                    "a driver gives only `steps` and `result`",
                );
            }
        }
        let mapped = self.action(entry);
        if mapped.steps.is_none() {
            self.complain(
                entry.key_span,
                "`steps` is missing",
                "add the requests that do this on your target",
            );
        }
        mapped
    }
}

/// Whether it is a control action, or a helper that calls only those and checks nothing.
fn acts_in_the_app(action: &Action, actions: &BTreeMap<Name, Action>) -> bool {
    let mut only_acts = true;
    visit_steps(action.steps.as_deref().unwrap_or_default(), |step| {
        only_acts &= step.matches.is_none()
            && match &step.kind {
                Kind::Do { action, .. } => actions.get(action).is_some_and(|action| action.control),
                Kind::Value(_) => true,
                _ => false,
            };
    });
    only_acts
}

/// For a helper that is one plain request: moves its `expect` and its route to the last request of
/// the driver's version, and gives that route. `None` if the checks cannot be moved.
fn hand_over_checks<'c>(
    helper: &mut Action,
    mapped: &mut Action,
    contract: &'c Contract,
) -> Option<&'c Route> {
    let [
        Step {
            kind: Kind::Request(original),
            expect,
            matches: None,
            filter: None,
            ..
        },
    ] = helper.steps.as_deref_mut()?
    else {
        return None;
    };
    let last = mapped.steps.as_mut()?.last_mut()?;
    let Kind::Request(request) = &mut last.kind else {
        return None;
    };
    let is_plain = [&**original, &**request]
        .iter()
        .all(|request| request.pages.is_none() && !request.hold);
    if !is_plain || helper.result.is_some() || mapped.result.is_some() {
        return None;
    }
    let (name, route) = contract.route(original.method.as_str(), &original.sample_path())?;
    request.stands_for = Some(name.to_owned());
    last.expect = expect.take();
    Some(route)
}
