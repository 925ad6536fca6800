//! Finding the files of a suite: embedded, in a folder, or a user's own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use crate::model::{self, Revision};
use crate::source::Source;
use crate::text;

static BUILT_IN: [(&str, Dir); 2] = [
    ("cases", include_dir!("$CARGO_MANIFEST_DIR/cases")),
    ("schemas", include_dir!("$CARGO_MANIFEST_DIR/schemas")),
];

pub struct File {
    /// Its path inside the suite, or inside the folder that was named, with `/`.
    pub name: String,
    pub source: Arc<Source>,
}

impl File {
    pub fn json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        let at = |error: serde_json::Error| {
            anyhow!(
                "{}:{}:{}: {error}",
                self.source.path,
                error.line(),
                error.column()
            )
        };
        serde_json::from_str(&self.source.text).map_err(at)
    }

    /// For a file of the suite, the folder under `cases/` that it is in.
    pub fn profile(&self) -> Option<&str> {
        Some(self.name.strip_prefix("cases/")?.split_once('/')?.0)
    }

    pub fn stem(&self) -> &str {
        self.name
            .rsplit_once('.')
            .map_or(&self.name, |(stem, _)| stem)
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| {
        extensions
            .iter()
            .any(|wanted| found.eq_ignore_ascii_case(wanted))
    })
}

pub const YAML: &[&str] = &["yaml", "yml"];

/// `cases/` and `schemas/`, from a folder or from the binary.
pub fn of_suite(folder: Option<&Path>) -> anyhow::Result<Vec<File>> {
    let mut files = Vec::new();
    if let Some(folder) = folder {
        for (part, extensions) in [
            ("cases", &["yaml", "yml", "lock", "ignore"][..]),
            ("schemas", &["json"]),
        ] {
            let found = read(&[folder.join(part)], extensions)
                .context("--suite needs a folder with cases/ and schemas/")?;
            files.extend(found.into_iter().map(|file| File {
                name: format!("{part}/{}", file.name),
                ..file
            }));
        }
    } else {
        for (part, folder) in &BUILT_IN {
            add_embedded(&mut files, part, folder);
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

fn add_embedded(files: &mut Vec<File>, part: &str, folder: &Dir) {
    for file in folder.files() {
        let name = format!("{part}/{}", file.path().display());
        let text = file.contents_utf8().expect("the suite is text");
        files.push(File {
            source: Source::new(&name, text),
            name,
        });
    }
    for inner in folder.dirs() {
        add_embedded(files, part, inner);
    }
}

/// Adds the case file of a revision's fixed walks, unless it is there.
pub fn add_walks(files: &mut Vec<File>, revision: Revision) {
    let name = walks_path(revision);
    if let Err(index) = files.binary_search_by(|file| file.name.cmp(&name)) {
        let source = Source::new(&name, &model::fixed_walks_file(revision));
        files.insert(index, File { name, source });
    }
}

/// Leaves the fixed walks of one revision, or of none. An export has those of every revision, and without
/// the others its hash is the binary's.
pub fn keep_walks_of(files: &mut Vec<File>, revision: Option<Revision>) {
    files.retain(|file| revision_of_walks(file).is_none_or(|its| Some(its) == revision));
    if let Some(revision) = revision {
        add_walks(files, revision);
    }
}

fn walks_path(revision: Revision) -> String {
    format!("cases/{}.yaml", model::fixed_walks_name(revision))
}

/// The revision whose fixed walks a file of the suite holds, going by its name.
pub fn revision_of_walks(file: &File) -> Option<Revision> {
    let mut revisions = Revision::ALL.into_iter();
    revisions.find(|revision| file.name == walks_path(*revision))
}

/// Whether a suite is the binary's own, with its walks written out or not.
pub fn are_built_in(files: &[File]) -> anyhow::Result<bool> {
    let mut built_in = of_suite(None)?;
    for revision in files.iter().filter_map(revision_of_walks) {
        add_walks(&mut built_in, revision);
    }
    Ok(hash(files) == hash(&built_in))
}

/// The files that are named, and those with these extensions under the folders that are.
pub fn read(paths: &[PathBuf], extensions: &[&str]) -> anyhow::Result<Vec<File>> {
    let mut found = Vec::new();
    for root in paths {
        let before = found.len();
        let visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in walkdir::WalkDir::new(root)
            .follow_links(true)
            // This is the order of their names, without parsing each path for every comparison.
            .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
            .into_iter()
            .filter_entry(visible)
        {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(root).display();
                anyhow!(
                    "cannot read {path}: {}",
                    error
                        .io_error()
                        .map_or_else(|| error.to_string(), ToString::to_string)
                )
            })?;
            if !entry.file_type().is_dir()
                && (entry.depth() == 0 || has_extension(entry.path(), extensions))
            {
                let parts: Vec<_> = entry
                    .path()
                    .iter()
                    .map(|part| part.to_string_lossy())
                    .collect();
                let name = text::line(
                    &parts[parts.len().saturating_sub(entry.depth().max(1))..].join("/"),
                );
                found.push((name, entry.into_path()));
            }
        }
        ensure!(
            found.len() > before,
            "{} holds no .{} file",
            root.display(),
            extensions.join(" or .")
        );
    }
    if paths.len() > 1 {
        // A folder and a file inside it may both be named.
        let mut seen = std::collections::HashSet::new();
        found.retain(|(_, path)| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    }
    let read: Vec<_> = found
        .into_par_iter()
        .map(|(name, path)| Source::read(&path).map(|source| File { name, source }))
        .collect();
    let unreadable: Vec<String> = read
        .iter()
        .filter_map(|file| Some(format!("{:#}", file.as_ref().err()?)))
        .collect();
    ensure!(unreadable.is_empty(), unreadable.join("\nerror: "));
    read.into_iter().collect()
}

/// The same for the same suite, whatever line ends its checkout has.
pub fn hash<'a>(files: impl IntoIterator<Item = &'a File>) -> String {
    let judging = files
        .into_iter()
        .filter(|file| !has_extension(Path::new(&file.name), &["lock", "ignore"]));
    text::fingerprint(judging.flat_map(|file| [&file.name, &file.source.text]), 16)
}
