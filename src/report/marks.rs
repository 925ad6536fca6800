//! A diff for people: each line labelled, and the words marked in which it differs from its opposite.

use similar::{ChangeTag, TextDiff};

use crate::outcome::{Diff, DiffLine, Side};

pub struct MarkedLine<'a> {
    pub side: Side,
    /// Each with whether it is marked.
    pub pieces: Vec<(bool, &'a str)>,
}

impl MarkedLine<'_> {
    pub fn label(&self) -> &'static str {
        match self.side {
            Side::Expected => "expected:",
            Side::Actual => "actual:",
            Side::Both => "",
        }
    }
}

impl Diff {
    pub fn marked(&self) -> Vec<MarkedLine<'_>> {
        let mut lines = Vec::new();
        let is_one_change = |a: &DiffLine, b: &DiffLine| {
            a.side == b.side || (a.side, b.side) == (Side::Expected, Side::Actual)
        };
        for change in self.0.chunk_by(is_one_change) {
            let (expected, actual) =
                change.split_at(change.partition_point(|line| line.side == Side::Expected));
            for (these, opposites) in [(expected, actual), (actual, expected)] {
                let opposite = |index: usize| {
                    opposites
                        .get(index)
                        .filter(|_| these.len() == opposites.len())
                };
                lines.extend(
                    these
                        .iter()
                        .enumerate()
                        .map(|(index, line)| mark(line, opposite(index))),
                );
            }
        }
        lines
    }
}

fn mark<'a>(line: &'a DiffLine, opposite: Option<&DiffLine>) -> MarkedLine<'a> {
    let mut rest = line.text.as_str();
    let Some(opposite) = opposite else {
        return MarkedLine {
            side: line.side,
            pieces: vec![(false, rest)],
        };
    };
    let words = TextDiff::from_words(rest, opposite.text.as_str());
    let own = words
        .iter_all_changes()
        .filter(|word| word.tag() != ChangeTag::Insert);
    let pieces = own.map(|word| {
        let piece;
        (piece, rest) = rest.split_at(word.value().len());
        (word.tag() == ChangeTag::Delete, piece)
    });
    MarkedLine {
        side: line.side,
        pieces: pieces.collect(),
    }
}
