//! Relay's docs against the requirements: what has changed since the cases were written.
//!
//! 1. `find` names the pages, and `read` cuts each into statements, with `markdown` or `openapi`.
//! 2. `compare` pairs those statements with the ones in the `lock`, which gives the changes.
//! 3. `sections` groups the changes, and `lines` words and ranks them.
//! 4. `render` writes the report, `skeleton` a case file to fill in, and `accept` the next lock.

mod accept;
mod choose;
mod compare;
mod fact_index;
mod facts;
mod find;
mod ignore;
mod lines;
pub mod lock;
mod markdown;
mod openapi;
mod page;
mod place;
mod read;
mod render;
mod schema_changes;
mod sections;
mod skeleton;
mod statement;

use std::collections::HashSet;
use std::path::PathBuf;

use self::compare::Change;
pub use self::ignore::Ignore;
use self::lock::Lock;
use self::page::{Page, State};
use self::place::{join_source, split_source};
use crate::suite::Suite;

pub struct Drift<'a> {
    suite: &'a Suite,
    lock: Lock,
    pages: Vec<Page>,
    changes: Vec<Change>,
    /// How many of the given pages state no contract.
    ignored: usize,
}

impl<'a> Drift<'a> {
    pub fn measure(
        suite: &'a Suite,
        mut lock: Lock,
        ignore: &Ignore,
        paths: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let (mut pages, ignored) = find::pages(paths, &lock, ignore)?;
        let is_kept = |page: &str, place: &str| !ignore.leaves_out(&join_source(page, place));
        lock.anchors.retain(|name, _| !ignore.leaves_out(name));
        lock.pages.retain(|name, fingerprints| {
            fingerprints.retain(|fingerprint| is_kept(name, &fingerprint.place));
            !ignore.leaves_out(name)
        });
        let sources = suite.requirements.values().flat_map(|rule| &rule.source);
        let cited: HashSet<&str> = sources.map(|source| split_source(source).0).collect();
        for page in &mut pages {
            page.statements.retain(|it| is_kept(&page.name, &it.place));
            page.fingerprints
                .retain(|it| is_kept(&page.name, &it.place));
            if page.state == State::Undecided && cited.contains(page.name.as_str()) {
                page.state = State::New;
            }
            lock.migrate(page);
        }
        let changes = compare::compare(&lock, &mut pages);
        Ok(Self {
            suite,
            lock,
            pages,
            changes,
            ignored,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.pages.iter().all(|page| page.state == State::Locked)
    }
}
