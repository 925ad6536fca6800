//! `merge`.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::publish::{publish, refuse_to_overwrite, write_known_failures};
use crate::known::KnownFailures;
use crate::suite::{Inputs, Suite};
use crate::{disk, report};

pub fn merge(
    parts: &[PathBuf],
    known_failures: Option<&Path>,
    folder: &Path,
) -> anyhow::Result<u8> {
    let mut report = report::merge(parts)?;
    if let Some(path) = known_failures {
        refuse_to_overwrite([&path.to_owned()].into_iter(), folder)?;
        ensure!(
            !parts.iter().any(|part| disk::is_same_file(part, path)),
            "{} is a report, and no list of known failures",
            path.display()
        );
        // The report may be of a suite of the user's, with a revision of its own.
        let of_its_revision = Suite::load(Inputs {
            revision: Some(&report.revision),
            ..Inputs::default()
        });
        let suite = of_its_revision.or_else(|_| Suite::load(Inputs::default()))?;
        let list = KnownFailures::read_to_update(path, &suite, &Vec::from_iter(&suite.cases))?;
        // A report does not tell which fields its run met.
        let updated = list.updated(&KnownFailures::default(), &report, &list.schema_entries());
        write_known_failures(path, &updated, !report.gaps.is_empty())?;
    }
    Ok(publish(&mut report, folder))
}
