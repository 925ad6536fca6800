//! A small renderer for each format. They show what the judge decided, and decide nothing.

mod github;
mod html;
mod junit;

mod machine;
mod markdown;
mod merge;

mod terminal;

mod view;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
pub use github::Annotations;
pub use junit::Junit;

pub use markdown::Markdown;
pub use merge::merge;

use rayon::prelude::*;
pub use terminal::{Terminal, Trace};

use crate::judge;
use crate::outcome::Report;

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

/// Removes an earlier run's reports, so that one which dies cannot leave them looking current.
pub fn clear(folder: &Path) {
    for (name, _) in FILES {
        // Whatever prevents this also prevents writing, and is reported then.
        let _ = std::fs::remove_file(folder.join(name));
    }
}

/// Replaces a file whole, or leaves it alone.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let attempt = || {
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        let mut out = BufWriter::with_capacity(64 << 10, &mut file);
        write(&mut out)?;
        out.into_inner()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

impl Report {
    /// A report that cannot be written makes the run incomplete, and the others then say so.
    pub fn save(&mut self, folder: &Path) {
        let write_all = |report: &Self| -> Vec<anyhow::Error> {
            FILES
                .par_iter()
                .filter_map(|(name, render)| {
                    replace(&folder.join(name), |out| render(report, out)).err()
                })
                .collect()
        };
        if let Some(first) = write_all(self).first() {
            self.gaps.push(crate::text::line(&format!("{first:#}")));
            judge::conclude(self);
            write_all(self);
        }
    }
}
