//! The reproduction scripts in a report's folder.

use std::collections::HashMap;
use std::path::Path;

use crate::disk;
use crate::outcome::{Finding, Report, SCRIPT_START};
use crate::source::Source;

/// Writes the script of each finding's first example, and sets `Finding::script` to its path.
pub fn save(report: &mut Report, folder: &Path) -> anyhow::Result<()> {
    // A run has done so at its start, but `merge` and a second try at saving have not.
    discard_old(folder);
    for finding in &mut report.findings {
        let (case, failure) = finding.examples[0];
        let Some(script) = &report.cases[case].failures[failure].script else {
            continue;
        };
        let name = Finding::script_path(&finding.id);
        let path = folder.join(&name);
        let is_a_users_file = path.symlink_metadata().is_ok();
        if !is_a_users_file {
            disk::replace(&path, |out| out.write_all(script.as_bytes()))?;
            disk::make_executable(&path);
            finding.script = Some(name);
        }
    }
    Ok(())
}

/// Takes in the scripts that lie beside a stored report. The paths that it names are not trusted.
pub fn load(report: &mut Report, folder: &Path) {
    let mut first_cases = HashMap::new();
    for finding in &report.findings {
        if finding.script.is_some()
            && let Some(case) = finding.cases.first()
        {
            first_cases.insert(&finding.id, case);
        }
    }
    for case in &mut report.cases {
        for failure in &mut case.failures {
            if first_cases.get(&failure.finding) == Some(&&case.name) {
                failure.script = read(&folder.join(Finding::script_path(&failure.finding)));
            }
        }
    }
}

/// Files that the harness did not write stay.
pub fn discard_old(folder: &Path) {
    let Ok(entries) = std::fs::read_dir(folder.join("repro")) else {
        return;
    };
    for entry in entries.flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|ending| ending == "sh")
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && read(&path).is_some()
        {
            disk::remove(&path);
        }
    }
}

/// `None` unless the harness wrote the file.
fn read(path: &Path) -> Option<String> {
    Source::read_exactly(path)
        .ok()
        .filter(|text| text.starts_with(SCRIPT_START))
}
