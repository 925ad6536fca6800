//! Each change as a line of text, ranked by the facts that came or went with it.

use std::collections::BTreeSet;

use super::compare::Change;
use super::fact_index::{BeforeAndAfter, FactIndex};
use super::facts::{Fact, Rank, join_path};
use super::page::Page;
use super::place::split_place;
use super::schema_changes::SchemaChanges;
use super::statement::{Fingerprint, Kind, Statement};
use crate::text;

/// With fewer new words than this, and no new fact, a statement was only reworded.
const NEW_WORDS: u32 = 5;

pub struct Line {
    pub rank: Rank,
    pub sign: Sign,
    pub text: String,
    pub lost_facts: Vec<String>,
    /// How much it says that was not said before, roughly in words. 0 for a rewording.
    pub novelty: u32,
    /// Those of its statement.
    pub word_bits: u128,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// The shape of an operation or schema changed.
    Shape,
    New,
    Changed,
    Removed,
}

impl Line {
    pub fn shape(rank: Rank, text: String) -> Self {
        Self {
            rank,
            sign: Sign::Shape,
            text,
            lost_facts: Vec::new(),
            novelty: u32::MAX,
            word_bits: 0,
        }
    }

    pub fn show(&self, most_characters: usize) -> String {
        let sign = match self.sign {
            Sign::Shape => '*',
            Sign::New => '+',
            Sign::Changed => '~',
            Sign::Removed => '-',
        };
        let mut shown = format!("{sign} {}", text::head(&self.text, most_characters));
        if !self.lost_facts.is_empty() {
            let lost = text::some(&self.lost_facts, most_characters / 25);
            shown += &format!(" [had: {lost}]");
        }
        text::line(&shown)
    }
}

/// The lines of one section.
pub fn of(
    page: &Page,
    changes: &[&Change],
    docs: &BeforeAndAfter,
    lock_has_facts: bool,
) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut shapes = SchemaChanges::default();
    let mut removed = Vec::new();
    for change in changes {
        let now = change.now.map(|index| &page.fingerprints[index]);
        let was = change.was.as_ref();
        let is_shape = change.latest(page).is_some_and(|it| it.kind.is_shape());
        // Format 1 does not know what a schema held, so all of a changed one is shown.
        let can_compare = lock_has_facts || now.is_none() || was.is_none();
        if is_shape && can_compare && shapes.add(now, was) {
            continue;
        }
        if let Some(index) = change.now {
            lines.push(statement_line(page, index, was, docs));
        } else if let Some(was) = was {
            removed.push(was);
        }
    }
    let (rank, phrases) = shapes.phrases();
    for text in text::wrap(&phrases, "; ") {
        lines.push(Line::shape(rank, text));
    }
    if !removed.is_empty() {
        lines.push(removal_line(page, &removed, &docs.after));
    }
    lines
}

fn statement_line(
    page: &Page,
    index: usize,
    was: Option<&Fingerprint>,
    docs: &BeforeAndAfter,
) -> Line {
    let statement = &page.statements[index];
    let now = &page.fingerprints[index];
    let gained = docs.before.lacks(&page.name, now, was);
    let lost = match was {
        Some(was) => docs.after.lacks(&page.name, was, Some(now)),
        None => Vec::new(),
    };
    let rank = if now.kind == Kind::Example && was.is_none() {
        // A new example only illustrates.
        None
    } else {
        gained.iter().chain(&lost).map(|(rank, _)| *rank).min()
    };
    let new_words = (now.word_bits() & !was.map_or(0, Fingerprint::word_bits)).count_ones();
    let has_new_prose = now.kind.is_prose() && new_words >= NEW_WORDS;
    // A lead-in says little without what follows it.
    let is_lead_in = now.kind == Kind::Sentence && statement.text.ends_with(':');
    let novelty = if now.kind.is_shape() {
        NEW_WORDS
    } else if was.is_some() && rank.is_none() && !has_new_prose {
        0
    } else if is_lead_in || now.kind == Kind::Example {
        1
    } else {
        new_words.max(1)
    };
    Line {
        rank: rank.unwrap_or(Rank::Prose),
        sign: if was.is_some() {
            Sign::Changed
        } else {
            Sign::New
        },
        text: with_subject(statement, gained),
        lost_facts: names_of(lost),
        novelty,
        word_bits: now.word_bits(),
    }
}

/// A statement's text, after what it is an example or a description of.
fn with_subject(statement: &Statement, gained: Vec<Fact>) -> String {
    let (_, part) = split_place(&statement.place);
    let is_example = statement.kind == Kind::Example;
    let subject = match statement.describes.as_deref() {
        Some("") => part.to_owned(),
        Some(field) => join_path(part, field),
        None if is_example && gained.is_empty() => "example".to_owned(),
        None if is_example => format!("example with {}", text::some(&names_of(gained), 12)),
        None => String::new(),
    };
    if subject.is_empty() {
        statement.text.clone()
    } else {
        format!("{subject}: {}", statement.text)
    }
}

/// The lock has no text, so what was removed is told by its facts and its requirements.
fn removal_line(page: &Page, removed: &[&Fingerprint], after: &FactIndex) -> Line {
    let mut lost = BTreeSet::new();
    let mut ids = BTreeSet::new();
    for fingerprint in removed {
        lost.extend(after.lacks(&page.name, fingerprint, None));
        ids.extend(&fingerprint.requirements);
    }
    let statements = text::count(removed.len(), "statement");
    Line {
        rank: lost.first().map_or(Rank::Prose, |(rank, _)| *rank),
        sign: Sign::Removed,
        text: format!("{statements} that stated {}", some_rules(&ids, 4)),
        lost_facts: names_of(lost),
        novelty: if ids.is_empty() {
            0
        } else {
            NEW_WORDS + removed.len() as u32
        },
        word_bits: 0,
    }
}

/// The first few ids, or `no rule`.
pub fn some_rules(ids: &BTreeSet<&String>, limit: usize) -> String {
    if ids.is_empty() {
        "no rule".to_owned()
    } else {
        text::some(&Vec::from_iter(ids), limit)
    }
}

fn names_of<'a>(facts: impl IntoIterator<Item = Fact<'a>>) -> Vec<String> {
    let name = |(rank, fact): Fact| match rank {
        Rank::Quote => "a quoted string".to_owned(),
        _ => fact.to_owned(),
    };
    let mut names: Vec<String> = facts.into_iter().map(name).collect();
    names.dedup();
    names
}
