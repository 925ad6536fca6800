//! Relay's docs against the requirements: what has changed since the cases were written.
//!
//! `find` names the pages, and `page` and `openapi` cut them into statements. `compare` pairs those
//! with the lock's. `sections` groups the changes, `lines` words and ranks them, `choose` picks the
//! weightiest, and `render` and `skeleton` show them. `accept` makes the next lock.

mod accept;
mod choose;
mod compare;
mod facts;
mod find;
mod ignore;
mod lines;
pub mod lock;
mod openapi;
mod page;
mod render;
mod schema_changes;
mod sections;
mod skeleton;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::compare::Change;
use self::facts::Facts;
pub use self::ignore::Ignore;
use self::lock::{Anchors, Lock, Print, join_source, split_source};
use crate::suite::Suite;

/// The smallest piece of the docs that can state a rule.
struct Statement {
    place: String,
    kind: Kind,
    text: String,
    facts: Facts,
    /// For a sentence inside a schema, the path of its field.
    describes: Option<String>,
    /// If it is not that of its text.
    hash_in_format_1: Option<String>,
}

impl Statement {
    fn new(place: &str, kind: Kind, text: &str) -> Self {
        Self {
            place: place.to_owned(),
            kind,
            text: text.to_owned(),
            facts: match kind {
                Kind::Example => Facts::of_example(text),
                Kind::Sentence | Kind::Row | Kind::Header => Facts::of_prose(text),
                _ => Facts::default(),
            },
            describes: None,
            hash_in_format_1: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Sentence,
    Row,
    /// The first row of a table.
    Header,
    Example,
    Input,
    Response,
    Schema,
}

impl Kind {
    fn is_prose(self) -> bool {
        matches!(self, Self::Sentence | Self::Row | Self::Header)
    }

    fn is_data(self) -> bool {
        !self.is_prose() && self != Self::Example
    }
}

#[derive(Default)]
struct Page {
    /// As the lock and the requirements know it.
    name: String,
    state: State,
    statements: Vec<Statement>,
    prints: Vec<Print>,
    anchors: Anchors,
    lines: BTreeMap<String, u32>,
}

impl Page {
    fn is_openapi(&self) -> bool {
        !self.lines.is_empty()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Locked,
    New,
    /// New, and nobody has said whether it states contract.
    Undecided,
    Deleted,
}

pub struct Drift<'a> {
    suite: &'a Suite,
    lock: Lock,
    pages: Vec<Page>,
    changes: Vec<Change>,
    /// How many of the given pages state no contract.
    ignored: usize,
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
    pub fn measure(
        suite: &'a Suite,
        mut lock: Lock,
        ignore: &Ignore,
        paths: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let (mut pages, ignored) = find::pages(paths, &lock, ignore)?;
        let counts = |page: &str, at: &str| !ignore.has(&join_source(page, at));
        lock.anchors.retain(|name, _| !ignore.has(name));
        lock.pages.retain(|name, prints| {
            prints.retain(|print| counts(name, &print.at));
            !ignore.has(name)
        });
        let sources = suite.requirements.values().flat_map(|rule| &rule.source);
        let cited: HashSet<&str> = sources.map(|source| split_source(source).0).collect();
        for page in &mut pages {
            page.statements.retain(|it| counts(&page.name, &it.place));
            page.prints.retain(|it| counts(&page.name, &it.at));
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
