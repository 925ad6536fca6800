//! One report from those of a run's partitions.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use super::{files, scripts};
use crate::judge;
use crate::outcome::{Report, Selection};
use crate::suite::Partition;
use crate::text;

pub fn merge(paths: &[PathBuf]) -> anyhow::Result<Report> {
    let mut parts = Vec::new();
    for path in paths {
        let mut part = files::read(path)?;
        scripts::load(&mut part, path.parent().unwrap_or(path));
        parts.push((path.display(), part));
    }
    let mut parts = parts.into_iter();
    let (first_path, mut whole) = parts.next().context("name the reports to merge")?;
    let Partition { index, of } = partition(&whole);
    let mut present = BTreeSet::from([index]);
    let mut has_met_target = met_its_target(&whole);
    for (path, part) in parts {
        if let Some(what) = first_difference(&whole, &part, has_met_target) {
            bail!("{first_path} and {path} are not parts of one run: the {what} differs");
        }
        let index = partition(&part).index;
        ensure!(
            present.insert(index),
            "{path} repeats partition {index}/{of}"
        );
        if !has_met_target {
            has_met_target = met_its_target(&part);
            whole.implementation = part.implementation.clone();
            whole.events = part.events;
        }
        add_part(&mut whole, part);
    }
    sort_and_dedup(&mut whole);
    if let Some(gap) = what_is_missing(&whole, &present, of) {
        whole.gaps.push(gap);
    }
    whole.selection.partition = None;
    whole.comparison = None;
    judge::conclude(&mut whole);
    Ok(whole)
}

fn partition(report: &Report) -> Partition {
    let only = Partition { index: 1, of: 1 };
    report.selection.partition.unwrap_or(only)
}

/// A part whose target was down never learned what it is.
fn met_its_target(part: &Report) -> bool {
    part.implementation.is_some()
        || part.gaps.is_empty()
        || !part.cases.iter().all(|case| case.is_unjudged())
}

/// What shows that a part is of another run than those merged so far.
fn first_difference(whole: &Report, part: &Report, whole_met_target: bool) -> Option<&'static str> {
    let selection = |report: &Report| Selection {
        partition: None,
        ..report.selection.clone()
    };
    let known_failures = |report: &Report| -> BTreeSet<String> {
        let entries = report.known_failures.iter();
        entries.map(|known| known.entry.clone()).collect()
    };
    let both_met_target = whole_met_target && met_its_target(part);
    let suite_differs = part.suite_hash != whole.suite_hash || part.harness != whole.harness;
    let features_differ = part
        .features
        .iter()
        .any(|(name, served)| whole.features.get(name) == Some(&!served));
    let checks = [
        ("revision", part.revision != whole.revision),
        ("suite", suite_differs),
        ("driver", part.driver_hash != whole.driver_hash),
        ("selection", selection(part) != selection(whole)),
        (
            "number of partitions",
            partition(part).of != partition(whole).of,
        ),
        (
            "list of known failures",
            known_failures(part) != known_failures(whole),
        ),
        (
            "implementation",
            both_met_target && part.implementation != whole.implementation,
        ),
        ("transport", both_met_target && part.events != whole.events),
        ("set of served features", features_differ),
    ];
    let (what, _) = checks.into_iter().find(|(_, differs)| *differs)?;
    Some(what)
}

fn add_part(whole: &mut Report, part: Report) {
    if part.started_at < whole.started_at {
        whole.started_at = part.started_at;
    }
    whole.seconds = whole.seconds.max(part.seconds);
    whole.requests = whole.requests.saturating_add(part.requests);
    let met = part.known_failures.iter().filter(|known| known.met);
    let met: BTreeSet<_> = met.map(|known| &known.entry).collect();
    for known in &mut whole.known_failures {
        known.met |= met.contains(&known.entry);
    }
    whole.features.extend(part.features);
    whole.notices.extend(part.notices);
    whole.gaps.extend(part.gaps);
    whole.cases.extend(part.cases);
    whole.requirements.extend(part.requirements);
}

/// A case that is in two parts stays twice, so that `what_is_missing` notices.
fn sort_and_dedup(whole: &mut Report) {
    whole.cases.sort_by(|a, b| a.name.cmp(&b.name));
    let rules = &mut whole.requirements;
    rules.sort_by(|a, b| a.requirement.id.cmp(&b.requirement.id));
    rules.dedup_by(|a, b| a.requirement.id == b.requirement.id);
    for list in [&mut whole.gaps, &mut whole.notices] {
        list.sort();
        list.dedup();
    }
}

/// `present` has the indexes of the partitions that were merged, out of `of`.
fn what_is_missing(whole: &Report, present: &BTreeSet<usize>, of: usize) -> Option<String> {
    let missing: Vec<String> = (1..=of)
        .filter(|index| !present.contains(index))
        .take(100)
        .map(|index| format!("{index}/{of}"))
        .collect();
    let names = whole.cases.iter().map(|case| case.name.as_str());
    if !missing.is_empty() {
        Some(format!("partition {} is missing", text::some(&missing, 10)))
    } else if Selection::hash_of(names) != whole.selection.hash {
        Some("the parts do not hold the cases that were selected".to_owned())
    } else {
        None
    }
}
