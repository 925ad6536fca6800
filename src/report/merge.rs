//! One report from those of a run's partitions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::judge;
use crate::outcome::{Report, Selection, VERSION};
use crate::suite::Partition;
use crate::text;

pub fn read(path: &Path) -> anyhow::Result<Report> {
    parse(path).with_context(|| format!("cannot use {} as a report.json", path.display()))
}

fn parse(path: &Path) -> anyhow::Result<Report> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let file = std::fs::File::open(path)?;
    ensure!(
        file.metadata()?.len() <= 1 << 30,
        "it is larger than the limit of 1 GiB"
    );
    let text = std::io::read_to_string(file)?;
    let text = text.trim_start_matches('\u{feff}');
    let report = serde_json::from_str::<Report>(text);
    let version = report
        .as_ref()
        .map(|report| report.version)
        .or_else(|_| serde_json::from_str(text).map(|header: Header| header.version))?;
    ensure!(
        version == VERSION,
        "it has format version {version}, and this harness reads version {VERSION}"
    );
    Ok(report?)
}

/// A part whose target was down never learned what it is.
fn met_its_target(part: &Report) -> bool {
    part.implementation.is_some()
        || part.gaps.is_empty()
        || !part.cases.iter().all(|case| case.undecided())
}

pub fn merge(paths: &[PathBuf]) -> anyhow::Result<Report> {
    let parts = paths.par_iter().map(|path| {
        let mut part = read(path)?;
        super::scripts::load(&mut part, path.parent().unwrap_or(path));
        Ok(part)
    });
    let mut parts = paths.iter().zip(parts.collect::<anyhow::Result<Vec<_>>>()?);
    let (first, mut whole) = parts.next().context("name the reports to merge")?;
    let partition = |report: &Report| {
        report
            .selection
            .partition
            .unwrap_or(Partition { index: 1, of: 1 })
    };
    let unpartitioned = |report: &Report| Selection {
        partition: None,
        ..report.selection.clone()
    };
    let entries = |report: &Report| {
        report
            .known_failures
            .iter()
            .map(|known| known.entry.clone())
            .collect::<BTreeSet<_>>()
    };
    let mut has_met_target = met_its_target(&whole);
    let of = partition(&whole).of;
    let mut present = BTreeSet::from([partition(&whole).index]);
    for (path, mut part) in parts {
        let both_met_it = has_met_target && met_its_target(&part);
        let differences = [
            ("revision", part.revision != whole.revision),
            (
                "suite",
                (&part.suite_hash, &part.harness) != (&whole.suite_hash, &whole.harness),
            ),
            ("driver", part.driver_hash != whole.driver_hash),
            ("selection", unpartitioned(&part) != unpartitioned(&whole)),
            ("number of partitions", partition(&part).of != of),
            ("list of known failures", entries(&part) != entries(&whole)),
            (
                "implementation",
                both_met_it && part.implementation != whole.implementation,
            ),
            ("transport", both_met_it && part.events != whole.events),
            (
                "set of served features",
                part.features
                    .iter()
                    .any(|(name, served)| whole.features.get(name) == Some(&!served)),
            ),
        ];
        if let Some((what, _)) = differences.iter().find(|(_, differs)| *differs) {
            bail!(
                "{} and {} are not parts of one run: the {what} differs",
                first.display(),
                path.display()
            );
        }
        ensure!(
            present.insert(partition(&part).index),
            "{} repeats partition {}/{of}",
            path.display(),
            partition(&part).index
        );
        if !has_met_target {
            has_met_target = met_its_target(&part);
            (whole.implementation, whole.events) = (part.implementation, part.events);
        }
        whole.features.append(&mut part.features);
        whole.notices.append(&mut part.notices);
        whole.started_at = whole.started_at.min(part.started_at);
        whole.seconds = whole.seconds.max(part.seconds);
        whole.requests = whole.requests.saturating_add(part.requests);
        for known in &mut whole.known_failures {
            known.met |= part
                .known_failures
                .iter()
                .any(|other| other.entry == known.entry && other.met);
        }
        whole.gaps.append(&mut part.gaps);
        whole.cases.append(&mut part.cases);
        whole.requirements.append(&mut part.requirements);
    }
    whole.cases.sort_by(|a, b| a.name.cmp(&b.name));
    whole
        .requirements
        .sort_by(|a, b| a.requirement.id.cmp(&b.requirement.id));
    whole
        .requirements
        .dedup_by(|a, b| a.requirement.id == b.requirement.id);
    for list in [&mut whole.gaps, &mut whole.notices] {
        list.sort();
        list.dedup();
    }
    let missing: Vec<String> = (1..=of)
        .filter(|index| !present.contains(index))
        .take(100)
        .map(|index| format!("{index}/{of}"))
        .collect();
    if !missing.is_empty() {
        whole
            .gaps
            .push(format!("partition {} is missing", text::some(&missing, 10)));
    } else if Selection::hash_of(whole.cases.iter().map(|case| case.name.as_str()))
        != whole.selection.hash
    {
        whole
            .gaps
            .push("the parts do not hold the cases that were selected".to_owned());
    }
    (whole.selection.partition, whole.comparison) = (None, None);
    judge::conclude(&mut whole);
    Ok(whole)
}
