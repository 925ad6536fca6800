//! Relay's docs against the requirements: what has changed since the cases were written.

mod compare;
pub mod lock;
mod openapi;
mod page;
mod render;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::compare::Change;
use self::lock::{Lock, Print};
use crate::source;
use crate::suite::files::{self, File};
use crate::suite::{Suite, yaml};

const PROSE: &[&str] = &["md", "mdx"];

/// The smallest piece of the docs that can state a rule.
struct Statement {
    place: String,
    kind: Kind,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Sentence,
    Row,
    Example,
    Input,
    Response,
    Schema,
}

struct Page {
    /// As the lock and the requirements know it.
    name: String,
    statements: Vec<Statement>,
    prints: Vec<Print>,
}

pub struct Drift<'a> {
    suite: &'a Suite,
    lock: Lock,
    pages: Vec<Page>,
    changes: Vec<Change>,
}

/// One space between words, and plain quotes, which publishing may curl.
fn squeeze(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(['‘', '’'], "'")
        .replace(['“', '”'], "\"")
}

impl<'a> Drift<'a> {
    pub fn measure(suite: &'a Suite, lock: Lock, paths: &[PathBuf]) -> anyhow::Result<Self> {
        let files = files::read(paths, &["md", "mdx", "yaml", "yml", "json"])?;
        let read = |file: &File| {
            read_page(
                file,
                paths
                    .iter()
                    .any(|path| path == Path::new(&file.source.path)),
                &lock,
            )
        };
        let mut pages: Vec<Page> = files
            .par_iter()
            .filter_map(|file| read(file).transpose())
            .collect::<anyhow::Result<_>>()?;
        ensure!(
            !pages.is_empty(),
            "there is no docs page or OpenAPI file among those"
        );
        let changes = compare::compare(&lock, &mut pages);
        Ok(Self {
            suite,
            lock,
            pages,
            changes,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The lock with these pages in it. A new statement is tied to the requirements that cite its
    /// section and have no statement yet, and otherwise marked as stating no rule.
    pub fn accepted(mut self) -> Lock {
        let all = self
            .lock
            .pages
            .values()
            .flatten()
            .chain(self.pages.iter().flat_map(|page| &page.prints));
        let tied: HashSet<String> = all.flat_map(|print| print.requirements.clone()).collect();
        for Change { page, now, .. } in &self.changes {
            let Page { name, prints, .. } = &mut self.pages[*page];
            let Some(print) = now.map(|now| &mut prints[now]) else {
                continue;
            };
            let source = render::source(name, &print.at);
            let citing =
                self.suite.requirements.values().filter(|rule| {
                    rule.source.as_ref() == Some(&source) && !tied.contains(&rule.id)
                });
            print
                .requirements
                .extend(citing.map(|rule| rule.id.clone()));
        }
        self.lock
            .pages
            .extend(self.pages.into_iter().map(|page| (page.name, page.prints)));
        let prints = self.lock.pages.values_mut().flatten();
        prints.for_each(|print| {
            print
                .requirements
                .retain(|id| self.suite.requirements.contains_key(id))
        });
        self.lock
    }
}

/// `None` for a file in a folder that is no part of the docs.
fn read_page(file: &File, named: bool, lock: &Lock) -> anyhow::Result<Option<Page>> {
    let (name, statements) = if files::has_extension(Path::new(&file.name), PROSE) {
        let stem = file.stem().rsplit('/').next().unwrap_or_default();
        // README, AGENTS and their kind are about the repository.
        if !named && stem.len() > 3 && stem == stem.to_uppercase() {
            return Ok(None);
        }
        (file.stem(), page::statements(&file.source.text))
    } else if file.source.text.contains("openapi") {
        let document = yaml::parse(&file.source, &mut Vec::new())
            .or_else(|problem| source::refuse(vec![problem]).map(|()| yaml::Node::empty()))?;
        match document.get("openapi") {
            Some(_) => (file.name.as_str(), openapi::statements(&document.to_json())),
            None => return not_docs(file, named),
        }
    } else {
        return not_docs(file, named);
    };
    let prints: Vec<Print> = statements.iter().map(Print::of).collect();
    let name = identify(name, &file.source.path, named, &prints, lock)
        .unwrap_or(name)
        .to_owned();
    Ok(Some(Page {
        name,
        statements,
        prints,
    }))
}

fn not_docs(file: &File, named: bool) -> anyhow::Result<Option<Page>> {
    if named {
        bail!(
            "{} is neither a docs page (.md, .mdx) nor an OpenAPI file",
            file.source.path
        );
    }
    Ok(None)
}

/// The locked page that a file is a version of: by its path, its file name, or else what it says.
fn identify<'l>(
    name: &str,
    path: &str,
    named: bool,
    prints: &[Print],
    lock: &'l Lock,
) -> Option<&'l str> {
    if let Some((exact, _)) = lock.pages.get_key_value(name).filter(|_| !named) {
        return Some(exact);
    }
    let hashes: HashSet<&str> = prints.iter().map(|print| print.hash.as_str()).collect();
    let last = |name: &str| Path::new(name).file_stem().map(ToOwned::to_owned);
    let score = |(known, locked): (&'l String, &Vec<Print>)| {
        let shared = locked
            .iter()
            .filter(|print| hashes.contains(print.hash.as_str()))
            .count();
        // Many folders have an index, so that name alone says nothing.
        let same_name = last(known) == last(path)
            && (shared > 0 || last(known).is_none_or(|stem| stem != "index"));
        (same_name || shared * 2 > locked.len().max(prints.len())).then_some((
            same_name,
            shared,
            known.as_str(),
        ))
    };
    lock.pages
        .iter()
        .filter_map(score)
        .max()
        .map(|(.., known)| known)
}
