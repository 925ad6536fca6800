//! How `run`, `explore` and `merge` end: reports, the list of known failures, and the exit code.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::output::{complain, print};
use crate::disk;
use crate::outcome::Report;
use crate::report::{self, Annotations, Markdown, Terminal};

/// A job summary holds 1 MiB.
const FINDINGS_IN_SUMMARY: usize = 10;

pub fn publish(report: &mut Report, folder: &Path) -> u8 {
    report.save(folder);
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|set| set == "true") {
        // The runner obeys `##[command]` anywhere in a line.
        print(format!("{}{}", Annotations(report), Terminal(report)).replace("##[", "## ["));
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY")
            && let Err(error) = disk::append(
                Path::new(&path),
                &Markdown(report, FINDINGS_IN_SUMMARY).to_string(),
            )
        {
            complain(format!("{error:#}"));
        }
    } else {
        print(Terminal(report));
    }
    report.verdict.exit_code()
}

pub fn refuse_to_overwrite<'a>(
    inputs: impl Iterator<Item = &'a PathBuf>,
    report_dir: &Path,
) -> anyhow::Result<()> {
    for input in inputs {
        ensure!(
            !report::paths(report_dir).any(|report| disk::is_same_file(input, &report)),
            "{} would be replaced by a report; choose another --report-dir",
            input.display()
        );
    }
    Ok(())
}

pub fn write_known_failures(path: &Path, text: &str, stopped_early: bool) -> anyhow::Result<()> {
    // A run that stopped early has not seen every failure.
    ensure!(
        !stopped_early,
        "cannot write {}: the run did not finish",
        path.display()
    );
    disk::replace(path, |out| out.write_all(text.as_bytes()))
}

/// Connections may use up every file descriptor. Dropping this frees a few for the reports.
pub fn spare_descriptors() -> impl Sized {
    [(); 4].map(|()| std::io::pipe())
}
