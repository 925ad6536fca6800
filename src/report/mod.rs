//! A small renderer for each format. They show what the judge decided, and decide nothing.

mod github;
mod html;
mod junit;
mod machine;
mod markdown;
mod marks;
mod merge;
mod scripts;
mod terminal;
mod view;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use github::Annotations;
pub use junit::Junit;

pub use markdown::Markdown;
pub use merge::{merge, read};

use rayon::prelude::*;
pub use terminal::{Terminal, Trace};

use crate::outcome::Report;
use crate::{disk, judge};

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
        write!(out, "{}", Markdown(report, 500))
    }),
    ("report.html", |report, out| {
        write!(out, "{}", html::Html::new(report))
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

    pub fn forget(self) {
        scripts::discard_old(self.folder);
    }
}

impl Report {
    /// A report that cannot be written makes the run incomplete, and the others then say so.
    pub fn save(&mut self, folder: &Path) {
        let write_all = |report: &Self| -> Vec<anyhow::Error> {
            FILES
                .par_iter()
                .filter_map(|(name, render)| {
                    disk::replace(&folder.join(name), |out| render(report, out)).err()
                })
                .collect()
        };
        self.folder = Some(folder.to_owned());
        let of_scripts = scripts::save(self, folder).err();
        if let Some(first) = write_all(self).first().or(of_scripts.as_ref()) {
            self.gaps.push(crate::text::line(&format!("{first:#}")));
            judge::conclude(self);

            write_all(self);
        }
    }
}
