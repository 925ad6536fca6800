//! The files in a report folder: writing them, reading `report.json`, and clearing away an earlier run's.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use super::html::Html;
use super::junit::Junit;
use super::markdown::Markdown;
use super::scripts;
use crate::outcome::{Report, VERSION};
use crate::{disk, judge, text};

const MOST_FINDINGS_IN_MARKDOWN: usize = 500;

type Render = fn(&Report, &mut dyn Write) -> io::Result<()>;

const FILES: [(&str, Render); 4] = [
    ("report.json", |report, out| {
        serde_json::to_writer_pretty(&mut *out, report)?;
        writeln!(out)
    }),
    ("junit.xml", |report, out| {
        write!(out, "{}", Junit::new(report))
    }),
    ("diff.md", |report, out| {
        write!(out, "{}", Markdown(report, MOST_FINDINGS_IN_MARKDOWN))
    }),
    ("report.html", |report, out| {
        write!(out, "{}", Html::new(report))
    }),
];

/// Where a run's reports go.
pub fn paths(folder: &Path) -> impl Iterator<Item = PathBuf> {
    FILES.iter().map(move |(name, _)| folder.join(name))
}

/// The reports of an earlier run. They are off the disk, but a mistake in the input can still bring them back.
pub struct OldReports<'a> {
    folder: &'a Path,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl<'a> OldReports<'a> {
    pub fn take(folder: &'a Path) -> Self {
        let files =
            paths(folder).filter_map(|path| disk::take(&path).map(|content| (path, content)));
        Self {
            folder,
            files: files.collect(),
        }
    }

    pub fn put_back(&self) {
        for (path, content) in &self.files {
            let _ = disk::replace(path, |out| out.write_all(content));
        }
    }

    /// Once the run is sure to start, the old scripts go too, so that none is left if it dies.
    pub fn forget(self) {
        scripts::discard_old(self.folder);
    }
}

impl Report {
    /// A report that cannot be written makes the run incomplete, and the others then say so.
    pub fn save(&mut self, folder: &Path) {
        self.folder = Some(folder.to_owned());
        if let Err(error) = write_all(self, folder) {
            self.gaps.push(text::line(&format!("{error:#}")));
            judge::conclude(self);
            let _ = write_all(self, folder);
        }
    }
}

/// Writes every file that it can, and gives the first error.
fn write_all(report: &mut Report, folder: &Path) -> anyhow::Result<()> {
    // The scripts come first, since the reports name those that were written.
    let scripts_saved = scripts::save(report, folder);
    let results: Vec<_> = FILES
        .par_iter()
        .map(|(name, render)| disk::replace(&folder.join(name), |out| render(report, out)))
        .collect();
    for result in results {
        result?;
    }
    scripts_saved
}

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
    // A report of another version may not parse, and then its version is the better complaint.
    let version = match &report {
        Ok(report) => report.version,
        Err(_) => serde_json::from_str::<Header>(text)?.version,
    };
    ensure!(
        version == VERSION,
        "it has format version {version}, and this harness reads version {VERSION}"
    );
    Ok(report?)
}
