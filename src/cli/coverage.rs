//! `coverage`: the contract against the cases.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::output::print;
use crate::drift::lock::Lock;
use crate::suite::{Kind, Scope, Suite, files, visit_through_actions};
use crate::text;

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();

/// How many cases check each thing.
#[derive(Default)]
struct Counts<'a> {
    requirements: HashMap<&'a str, usize>,
    statuses: HashMap<(&'a str, u16), usize>,
    events: HashMap<&'a str, usize>,
}

fn count(suite: &Suite) -> Counts<'_> {
    let mut counts = Counts::default();
    for case in &suite.cases {
        let (mut statuses, mut events, mut held) = (Vec::new(), Vec::new(), None);
        visit_through_actions(&case.steps, &suite.actions, &mut |step, expect| {
            let route = match &step.kind {
                Kind::Request(request) => suite
                    .contract
                    .route(request.method.as_str(), &request.sample_path()),
                Kind::Resume { .. } => held,
                Kind::Event { watch, .. } => {
                    return events.extend(watch.types.iter().map(String::as_str));
                }
                _ => return,
            };
            if matches!(&step.kind, Kind::Request(request) if request.hold) {
                held = route;
            }
            let expected = expect
                .and_then(|expect| expect.status.as_ref()?.pattern(&Scope::default()).ok()?)
                .map(|status| status.into_status());
            if let Some(((name, route), expected)) = route.zip(expected) {
                statuses.extend(
                    route
                        .statuses()
                        .filter(|status| expected.names(*status))
                        .map(|status| (name, status)),
                );
            }
        });
        statuses.sort_unstable();
        statuses.dedup();
        events.sort_unstable();
        events.dedup();
        statuses
            .into_iter()
            .for_each(|status| *counts.statuses.entry(status).or_default() += 1);
        events
            .into_iter()
            .for_each(|event| *counts.events.entry(event).or_default() += 1);
        case.covers
            .iter()
            .for_each(|rule| *counts.requirements.entry(&rule.id).or_default() += 1);
    }
    counts
}

/// Says which sources the revision's lock does not have, and gives whether it has them all.
fn check_sources(suite: &Suite, folder: Option<&Path>, out: &mut String) -> anyhow::Result<bool> {
    let revision = suite.revisions.chosen();
    let path = suite.revisions.lock_of(revision);
    let lock = Lock::newest(&files::of_suite(folder)?, &suite.revisions)?;
    let Some((lock, _)) = lock.filter(|(_, locked)| *locked == revision) else {
        writeln!(
            out,
            "{revision} has no lock yet, so no source was checked; `drift --accept` writes {path}"
        )?;
        return Ok(true);
    };
    let mut all_found = true;
    for rule in suite.requirements.values() {
        if let Some(source) = &rule.source
            && let Some(why) = lock.lacks(source)
        {
            writeln!(
                out,
                "{RED}GONE{RED:#} {} cites {source}: {why} in {path}",
                rule.id
            )?;
            all_found = false;
        }
    }
    Ok(all_found)
}

pub fn coverage(suite: &Suite, folder: Option<&Path>) -> anyhow::Result<u8> {
    let counts = count(suite);
    let (mut out, mut gaps) = (String::new(), Vec::new());
    let mut row =
        |out: &mut String, name: &str, cases: Option<&usize>, excuse: Option<&String>| match (
            cases, excuse,
        ) {
            (Some(cases), _) => writeln!(out, "  {name:<58} {}", text::count(*cases, "case")),
            (None, Some(why)) => writeln!(out, "  {name:<58} untestable: {why}"),
            (None, None) => {
                gaps.push(name.to_owned());
                writeln!(out, "  {name:<58} {RED}NO CASE{RED:#}")
            }
        };

    let mut pages: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for rule in suite.requirements.values() {
        pages
            .entry(
                rule.source
                    .as_deref()
                    .and_then(|source| source.split('#').next())
                    .unwrap_or("(no page)"),
            )
            .or_default()
            .push(rule);
    }
    for (page, rules) in pages {
        writeln!(out, "{BOLD}{page}{BOLD:#}")?;
        for rule in rules {
            row(
                &mut out,
                &format!("{} ({})", rule.id, rule.level),
                counts.requirements.get(rule.id.as_str()),
                rule.untestable.as_ref(),
            )?;
        }
    }
    writeln!(out, "\n{BOLD}Routes and statuses{BOLD:#}")?;
    for (name, route) in &suite.contract.routes {
        for status in route.statuses() {
            row(
                &mut out,
                &format!("{name} {status}"),
                counts.statuses.get(&(name.as_str(), status)),
                route.untestable.get(&status),
            )?;
        }
    }
    writeln!(out, "\n{BOLD}Event types{BOLD:#}")?;
    for name in suite.contract.events.keys() {
        row(&mut out, name, counts.events.get(name.as_str()), None)?;
    }
    writeln!(out, "\n{BOLD}Invite transitions{BOLD:#}")?;
    for rule in suite.requirements.values() {
        if let Some([from, stimulus, to]) = &rule.transition {
            row(
                &mut out,
                &format!("{from} -> {to} on {stimulus}"),
                counts.requirements.get(rule.id.as_str()),
                rule.untestable.as_ref(),
            )?;
        }
    }
    writeln!(out, "\n{BOLD}Out of scope{BOLD:#}")?;
    for (topic, routes) in &suite.contract.out_of_scope {
        writeln!(out, "  {topic}: {}", routes.join(", "))?;
    }
    let totals = format!(
        "{}, {}",
        text::count(suite.requirements.len(), "requirement"),
        text::count(suite.cases.len(), "case")
    );
    match gaps.as_slice() {
        [] => writeln!(out, "\n{totals}; everything has a case or a reason")?,
        gaps => writeln!(
            out,
            "\n{totals}; with no case and no reason: {}",
            text::some(gaps, 20)
        )?,
    }
    let sources_found = check_sources(suite, folder, &mut out)?;
    print(out);
    Ok(u8::from(!gaps.is_empty() || !sources_found))
}
