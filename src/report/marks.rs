//! A diff for people: each line labelled, and the words marked in which it differs from its opposite.

use similar::{DiffTag, DiffableStr};

use crate::difference;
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
                // Lines pair up only if both sides have as many.
                let are_paired = these.len() == opposites.len();
                for (index, line) in these.iter().enumerate() {
                    let pieces = if are_paired {
                        mark_words(&line.text, &opposites[index].text)
                    } else {
                        vec![(false, line.text.as_str())]
                    };
                    lines.push(MarkedLine {
                        side: line.side,
                        pieces,
                    });
                }
            }
        }
        lines
    }
}

/// The words of a line, each with whether its opposite lacks it.
fn mark_words<'a>(line: &'a str, opposite: &str) -> Vec<(bool, &'a str)> {
    let (words, others) = (line.tokenize_words(), opposite.tokenize_words());
    let mut pieces = Vec::new();
    for operation in difference::between(&words, &others) {
        let is_marked = operation.tag() != DiffTag::Equal;
        pieces.extend(
            words[operation.old_range()]
                .iter()
                .map(|word| (is_marked, *word)),
        );
    }
    pieces
}
