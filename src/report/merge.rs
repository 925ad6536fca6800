//! One report from those of a run's partitions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use super::model::{Report, Selection, VERSION};
use crate::suite::Partition;
use crate::text;

fn read(path: &Path) -> anyhow::Result<Report> {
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

pub fn merge(paths: &[PathBuf]) -> anyhow::Result<Report> {
    let parts = paths.par_iter().map(|path| {
        read(path).with_context(|| format!("cannot use {} as a report.json", path.display()))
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
    let of = partition(&whole).of;
    let mut present = BTreeSet::from([partition(&whole).index]);
    for (path, mut part) in parts {
        let differences = [
            (
                "suite",
                (&part.suite_hash, &part.harness) != (&whole.suite_hash, &whole.harness),
            ),
            ("selection", unpartitioned(&part) != unpartitioned(&whole)),
            ("number of partitions", partition(&part).of != of),
            ("list of known failures", entries(&part) != entries(&whole)),
            // A part whose target was down never learned what it is.
            (
                "implementation",
                part.implementation
                    .as_ref()
                    .zip(whole.implementation.as_ref())
                    .is_some_and(|(a, b)| a != b),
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
        whole.implementation = whole.implementation.or(part.implementation);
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
    whole.gaps.sort();
    whole.gaps.dedup();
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
    whole.selection.partition = None;
    whole.conclude();
    Ok(whole)
}

impl Selection {
    pub fn hash_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_unstable();
        text::fingerprint(names, 16)
    }
}
