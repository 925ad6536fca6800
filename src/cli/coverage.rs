//! `coverage`: the contract against the cases.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::output::print;
use crate::check::Route;
use crate::drift::lock::{Lock, SourceIndex};
use crate::suite::{Case, Expect, Kind, Requirement, Scope, Suite, files, visit_through_actions};
use crate::text;

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();

pub fn coverage(suite: &Suite, folder: Option<&Path>) -> anyhow::Result<u8> {
    let counts = Counts::of(suite);
    let mut table = Table::default();
    table.add_requirements(suite, &counts);

    table.add_heading("Routes and statuses");
    for (name, route) in &suite.contract.routes {
        for status in route.statuses() {
            let cases = counts.statuses.get(&(name.as_str(), status));
            table.add_row(
                &format!("{name} {status}"),
                cases,
                route.untestable.get(&status),
            );
        }
    }
    table.add_heading("Event types");
    for name in suite.contract.events.keys() {
        table.add_row(name, counts.events.get(name.as_str()), None);
    }
    table.add_heading("Invite transitions");
    for rule in suite.requirements.values() {
        if let Some([from, stimulus, to]) = &rule.transition {
            table.add_rule(&format!("{from} -> {to} on {stimulus}"), rule, &counts);
        }
    }
    table.add_heading("Out of scope");
    for (topic, routes) in &suite.contract.out_of_scope {
        table.text += &format!("  {topic}: {}\n", routes.join(", "));
    }
    table.add_totals(suite);

    let sources_found = check_sources(suite, folder, &mut table.text)?;
    print(table.text);
    Ok(u8::from(!table.gaps.is_empty() || !sources_found))
}

/// How many cases check each thing.
#[derive(Default)]
struct Counts<'a> {
    requirements: HashMap<&'a str, usize>,
    /// By route and status.
    statuses: HashMap<(&'a str, u16), usize>,
    events: HashMap<&'a str, usize>,
}

impl<'a> Counts<'a> {
    fn of(suite: &'a Suite) -> Self {
        let mut counts = Self::default();
        for case in &suite.cases {
            counts.add(suite, case);
        }
        counts
    }

    fn add(&mut self, suite: &'a Suite, case: &'a Case) {
        let mut statuses = HashSet::new();
        let mut events = HashSet::new();
        // A `resume` step gets the answer to the request that was held last.
        let mut held_route = None;
        visit_through_actions(
            &case.steps,
            &suite.actions,
            &mut |step, expect| match &step.kind {
                Kind::Request(request) => {
                    let path = request.sample_path();
                    let route = suite.contract.route(request.method.as_str(), &path);
                    if request.hold {
                        held_route = route;
                    }
                    statuses.extend(expected_statuses(route, expect));
                }
                Kind::Resume { .. } => statuses.extend(expected_statuses(held_route, expect)),
                Kind::Event { watch, .. } => events.extend(watch.types.iter().map(String::as_str)),
                _ => {}
            },
        );
        for status in statuses {
            *self.statuses.entry(status).or_default() += 1;
        }
        for event in events {
            *self.events.entry(event).or_default() += 1;
        }
        for rule in &case.covers {
            *self.requirements.entry(&rule.id).or_default() += 1;
        }
    }
}

/// The documented statuses of a route that a step expects, each with the route's name.
fn expected_statuses<'a>(
    route: Option<(&'a str, &Route)>,
    expect: Option<&Expect>,
) -> Vec<(&'a str, u16)> {
    if let Some((name, route)) = route
        && let Some(status) = expect.and_then(|expect| expect.status.as_ref())
        && let Ok(Some(pattern)) = status.pattern(&Scope::default())
    {
        let expected = pattern.into_status();
        let statuses = route.statuses().filter(|status| expected.names(*status));
        return statuses.map(|status| (name, status)).collect();
    }
    Vec::new()
}

#[derive(Default)]
struct Table {
    text: String,
    /// The rows with neither a case nor a reason.
    gaps: Vec<String>,
}

impl Table {
    fn add_heading(&mut self, heading: &str) {
        self.text += &format!("\n{BOLD}{heading}{BOLD:#}\n");
    }

    fn add_row(&mut self, name: &str, cases: Option<&usize>, untestable: Option<&String>) {
        let standing = match (cases, untestable) {
            (Some(cases), _) => text::count(*cases, "case"),
            (None, Some(why)) => format!("untestable: {why}"),
            (None, None) => {
                self.gaps.push(name.to_owned());
                format!("{RED}NO CASE{RED:#}")
            }
        };
        self.text += &format!("  {name:<58} {standing}\n");
    }

    fn add_rule(&mut self, name: &str, rule: &Requirement, counts: &Counts) {
        let cases = counts.requirements.get(rule.id.as_str());
        self.add_row(name, cases, rule.untestable.as_ref());
    }

    /// Each under the page that it cites.
    fn add_requirements(&mut self, suite: &Suite, counts: &Counts) {
        let mut pages: BTreeMap<&str, Vec<&Requirement>> = BTreeMap::new();
        for rule in suite.requirements.values() {
            let source = rule.source.as_deref().unwrap_or("(no page)");
            let page = source.split('#').next().unwrap_or(source);
            pages.entry(page).or_default().push(rule);
        }
        for (page, rules) in pages {
            self.text += &format!("{BOLD}{page}{BOLD:#}\n");
            for rule in rules {
                self.add_rule(&format!("{} ({})", rule.id, rule.level), rule, counts);
            }
        }
    }

    fn add_totals(&mut self, suite: &Suite) {
        let requirements = text::count(suite.requirements.len(), "requirement");
        let cases = text::count(suite.cases.len(), "case");
        let gaps = if self.gaps.is_empty() {
            "everything has a case or a reason".to_owned()
        } else {
            format!("with no case and no reason: {}", text::some(&self.gaps, 20))
        };
        self.text += &format!("\n{requirements}, {cases}; {gaps}\n");
    }
}

/// Says which sources the revision's lock does not have, and gives whether it has them all.
fn check_sources(suite: &Suite, folder: Option<&Path>, out: &mut String) -> anyhow::Result<bool> {
    let revision = suite.revisions.chosen();
    let path = suite.revisions.lock_of(revision);
    let lock = match Lock::newest(&files::of_suite(folder)?, &suite.revisions)? {
        Some((lock, locked_revision)) if locked_revision == revision => lock,
        _ => {
            *out += &format!(
                "{revision} has no lock yet, so no source was checked; `drift --accept` writes {path}\n"
            );
            return Ok(true);
        }
    };
    let index = SourceIndex::new(&lock);
    let mut all_found = true;
    for rule in suite.requirements.values() {
        if let Some(source) = &rule.source
            && let Some(why) = index.why_missing(source)
        {
            let id = &rule.id;
            *out += &format!("{RED}GONE{RED:#} {id} cites {source}: {why} in {path}\n");
            all_found = false;
        }
    }
    Ok(all_found)
}
