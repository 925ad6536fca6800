//! Each change as a line of text, ranked by the facts that came or went with it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::compare::Change;
use super::facts::{Fact, Facts, Rank, join};
use super::lock::Print;
use super::schema_changes::SchemaChanges;
use super::{Kind, Page, openapi, render};
use crate::text;

/// With fewer new words than this, and no new fact, a statement was only reworded.
const NEW_WORDS: u32 = 5;

pub struct Line {
    pub rank: Rank,
    /// `+` is new, `~` changed, `-` removed, and `*` the shape of an operation or schema.
    pub sign: char,
    pub text: String,
    /// The facts that it no longer has.
    pub was: Vec<String>,
    /// How much it says that was not said before. 0 for a rewording.
    pub news: u32,
    /// Those of its statement, as bits.
    pub words: u128,
}

/// What one state of the docs has.
#[derive(Default)]
pub struct Known<'a> {
    sections: HashMap<(&'a str, &'a str), HashSet<Fact<'a>>>,
    anywhere: HashSet<Fact<'a>>,
    /// The routes of the operations in either state. One that comes or goes is told once, by its operation.
    pub operations: Facts,
}

impl<'a> Known<'a> {
    pub fn has_section(&self, page: &str, place: &str) -> bool {
        self.sections.contains_key(&(page, place))
    }

    pub fn add(&mut self, page: &'a str, prints: &'a [Print]) {
        for print in prints {
            let section = self.sections.entry((page, print.section())).or_default();
            section.extend(print.facts.iter());
            self.anywhere.extend(print.facts.iter());
            if print.kind.is_data() {
                let facts = print.facts.iter().map(|(_, fact)| fact);
                let names = facts
                    .chain([&*print.at])
                    .flat_map(|it| it.split([' ', '.', '\'']));
                self.anywhere.extend(names.map(|name| (Rank::Field, name)));
            }
        }
    }

    /// The facts of a statement that this state lacks. Names recur all over the docs, so one is news
    /// only if no page has it, or if it takes the place of another.
    fn lacks<'p>(&self, page: &str, print: &'p Print, twin: Option<&Print>) -> Vec<Fact<'p>> {
        let section = self.sections.get(&(page, print.section()));
        let is_replaced = |rank| {
            let mut facts = twin.iter().flat_map(|twin| twin.facts.iter());
            print.kind != Kind::Example && facts.any(|it| it.0 == rank && !print.facts.has(it))
        };
        let replaced = [
            Rank::Route,
            Rank::Status,
            Rank::Field,
            Rank::Number,
            Rank::Quote,
        ];
        let replaced: Vec<Rank> = replaced.into_iter().filter(|it| is_replaced(*it)).collect();
        let is_news = |fact: &Fact| {
            let is_in_section = section.is_some_and(|it| it.contains(fact));
            match fact.0 {
                _ if twin.is_some_and(|twin| twin.facts.has(*fact)) => false,
                Rank::Status | Rank::Number => !is_in_section || replaced.contains(&fact.0),
                rank if replaced.contains(&rank) && !is_in_section => true,
                _ => !self.anywhere.contains(fact) && !self.operations.has(*fact),
            }
        };
        print.facts.iter().filter(is_news).collect()
    }
}

impl Line {
    pub fn shape(rank: Rank, text: String) -> Self {
        Self {
            rank,
            sign: '*',
            text,
            was: Vec::new(),
            news: u32::MAX,
            words: 0,
        }
    }
}

/// The lines of one section. `known` is the docs before and after.
pub fn of(page: &Page, changes: &[&Change], known: [&Known; 2], has_facts: bool) -> Vec<Line> {
    let (mut out, mut shapes, mut removed) = (Vec::new(), SchemaChanges::default(), Vec::new());
    for change in changes {
        let (now, was) = (change.now.map(|it| &page.prints[it]), change.was.as_ref());
        let is_data = now.or(was).is_some_and(|print| print.kind.is_data());
        // Format 1 does not know what a schema held, so all of a changed one is shown.
        if is_data && (has_facts || now.is_none() || was.is_none()) && shapes.add(now, was) {
            continue;
        }
        match change.now {
            Some(index) => out.push(statement_line(page, index, was, known)),
            None => removed.extend(was),
        }
    }
    let (rank, phrases) = shapes.phrases();
    let wrapped = render::wrap(phrases, "; ");
    out.extend(wrapped.into_iter().map(|text| Line::shape(rank, text)));
    if !removed.is_empty() {
        out.push(removal_line(page, &removed, known[1]));
    }
    out
}

fn statement_line(page: &Page, index: usize, was: Option<&Print>, known: [&Known; 2]) -> Line {
    let (print, statement) = (&page.prints[index], &page.statements[index]);
    let gained = known[0].lacks(&page.name, print, was);
    let lost = was.map_or(Vec::new(), |was| {
        known[1].lacks(&page.name, was, Some(print))
    });
    let rank = gained.iter().chain(&lost).map(|fact| fact.0).min();
    // An example only illustrates.
    let rank = rank.filter(|_| print.kind != Kind::Example || was.is_some());
    let new_words = (print.words() & !was.map_or(0, Print::words)).count_ones();
    let part = openapi::split_place(&print.at).1;
    let text = match statement.describes.as_deref() {
        None if print.kind == Kind::Example && !gained.is_empty() => {
            format!(
                "example with {}: {}",
                text::some(&named(gained), 12),
                statement.text
            )
        }
        None if print.kind == Kind::Example => format!("example: {}", statement.text),
        Some("") if !part.is_empty() => format!("{part}: {}", statement.text),
        Some(path) if !path.is_empty() => format!("{}: {}", join(part, path), statement.text),
        _ => statement.text.clone(),
    };
    let is_news = was.is_none() || (new_words >= NEW_WORDS && print.kind.is_prose());
    Line {
        rank: rank.unwrap_or(Rank::Prose),
        sign: if was.is_some() { '~' } else { '+' },
        text,
        was: named(lost),
        words: print.words(),
        news: match print.kind {
            _ if print.kind.is_data() => NEW_WORDS,
            _ if !is_news && rank.is_none() => 0,
            // A lead-in says little without what follows it.
            Kind::Sentence if statement.text.ends_with(':') => 1,
            Kind::Example => 1,
            _ => new_words.max(1),
        },
    }
}

/// The lock has no text, so what was removed is told by its facts and its requirements.
fn removal_line(page: &Page, removed: &[&Print], after: &Known) -> Line {
    let lost = removed
        .iter()
        .flat_map(|it| after.lacks(&page.name, it, None));
    let lost: BTreeSet<Fact> = lost.collect();
    let ids: BTreeSet<&String> = removed.iter().flat_map(|it| &it.requirements).collect();
    let stated = match Vec::from_iter(&ids).as_slice() {
        [] => "no rule".to_owned(),
        ids => text::some(ids, 4),
    };
    Line {
        rank: lost.first().map_or(Rank::Prose, |fact| fact.0),
        sign: '-',
        words: 0,
        text: format!(
            "{} that stated {stated}",
            text::count(removed.len(), "statement")
        ),
        news: if ids.is_empty() {
            0
        } else {
            NEW_WORDS + removed.len() as u32
        },
        was: named(lost),
    }
}

fn named<'a>(facts: impl IntoIterator<Item = Fact<'a>>) -> Vec<String> {
    let name = |(rank, fact): Fact| match rank {
        Rank::Quote => "a quoted string".to_owned(),
        _ => fact.to_owned(),
    };
    let mut names: Vec<String> = facts.into_iter().map(name).collect();
    names.dedup();
    names
}
