//! The reproduction scripts in a report's folder.

use std::path::Path;

use crate::disk;
use crate::outcome::{Finding, Report, SCRIPT_START};
use crate::source::Source;

pub fn save(report: &mut Report, folder: &Path) -> anyhow::Result<()> {
    discard_old(folder);
    for finding in &mut report.findings {
        // What is still there is the user's.
        finding
            .script
            .take_if(|path| folder.join(path).symlink_metadata().is_ok());
        let mut examples = finding.examples.iter();
        let script = examples
            .find_map(|&(case, failure)| report.cases[case].failures[failure].script.as_ref());
        if let Some((path, script)) = finding.script.as_ref().zip(script) {
            disk::replace(&folder.join(path), |out| out.write_all(script.as_bytes()))?;
            disk::make_executable(&folder.join(path));
        }
    }
    Ok(())
}

/// Takes in the scripts that lie beside a stored report. The paths that it names are not trusted.
pub fn load(report: &mut Report, folder: &Path) {
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.script.is_some())
    {
        let example = report
            .cases
            .iter_mut()
            .filter(|case| finding.cases.first() == Some(&case.name));
        for failure in example
            .flat_map(|case| &mut case.failures)
            .filter(|failure| failure.finding == finding.id)
        {
            failure.script = read(&folder.join(Finding::script_path(&finding.id)));
        }
    }
}

/// Files that the harness did not write stay.
pub fn discard_old(folder: &Path) {
    for entry in std::fs::read_dir(folder.join("repro"))
        .into_iter()
        .flatten()
        .flatten()
    {
        let is_script = entry
            .path()
            .extension()
            .is_some_and(|ending| ending == "sh");
        if is_script
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && read(&entry.path()).is_some()
        {
            disk::remove(&entry.path());
        }
    }
}

fn read(path: &Path) -> Option<String> {
    Source::read_exactly(path)
        .ok()
        .filter(|text| text.starts_with(SCRIPT_START))
}
