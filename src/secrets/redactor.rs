//! Finding secrets in text, in time and memory linear in that text.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::escapes::Reading;
use crate::text;

/// The search is for this many bytes at the end of each secret, so that long ones cost no more than short ones.
const ENDING: usize = 12;
/// A shorter secret counts only as a whole word.
const SHORTEST_INSIDE_WORDS: usize = 8;

pub struct Redactor {
    /// Each reading of each secret, with its variable.
    variables: HashMap<Vec<u8>, String>,
    endings: AhoCorasick,
    /// For each ending, the lengths of the secrets that have it.
    lengths: Vec<BTreeSet<usize>>,
}

pub enum Piece<'a> {
    Text(&'a str),
    /// The name of the variable that stands for a secret.
    Secret(&'a str),
}

impl Redactor {
    pub fn new<'s>(secrets: impl Iterator<Item = (&'s str, &'s str)>) -> Self {
        let mut variables = HashMap::new();
        for (secret, variable) in secrets {
            variables
                .extend(Reading::all(secret).map(|reading| (reading.bytes, variable.to_owned())));
        }
        let mut by_ending: HashMap<&[u8], BTreeSet<usize>> = HashMap::new();
        for secret in variables.keys() {
            by_ending
                .entry(&secret[secret.len().saturating_sub(ENDING)..])
                .or_default()
                .insert(secret.len());
        }
        let (endings, lengths): (Vec<_>, Vec<_>) = by_ending.into_iter().unzip();
        let mut builder = AhoCorasick::builder();
        let endings = builder
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .dense_depth(1)
            .build(endings);
        Self {
            endings: endings.expect("the endings fit, since their secrets fit in memory"),
            variables,
            lengths,
        }
    }

    /// Where each secret is, in order. They may overlap.
    fn find(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let mut found = Vec::new();
        for reading in Reading::all(text) {
            let bytes = &reading.bytes;
            for ending in self.endings.find_overlapping_iter(bytes) {
                let starts = self.lengths[ending.pattern()]
                    .iter()
                    .filter_map(|length| ending.end().checked_sub(*length));
                for range in starts
                    .map(|start| start..ending.end())
                    .filter(|range| stands_out(bytes, range))
                {
                    let variable = self.variables.get(&bytes[range.clone()]);
                    found.extend(
                        variable.map(|variable| (reading.in_original(range), variable.as_str())),
                    );
                }
            }
        }
        found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        found
    }

    pub fn split<'a>(&'a self, text: &'a str) -> Vec<Piece<'a>> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (range, variable) in self.find(text) {
            let (start, end) = (
                text.floor_char_boundary(range.start),
                text.ceil_char_boundary(range.end),
            );
            if start >= done {
                pieces.extend([Piece::Text(&text[done..start]), Piece::Secret(variable)]);
            }
            done = done.max(end);
        }
        pieces.push(Piece::Text(&text[done..]));
        pieces
    }

    /// The text with `${VARIABLE}` for each secret.
    pub fn redact(&self, text: &str) -> String {
        self.split(text)
            .into_iter()
            .fold(String::new(), |out, piece| match piece {
                Piece::Text(text) => out + text,
                Piece::Secret(variable) => out + "${" + variable + "}",
            })
    }

    /// Redacted, then made printable on one line.
    pub fn line(&self, words: &str) -> String {
        text::line(&self.redact(words))
    }

    /// The same, and then cut.
    pub fn short_line(&self, words: &str, limit: usize) -> String {
        text::head(&self.line(words), limit)
    }
}

fn stands_out(bytes: &[u8], range: &Range<usize>) -> bool {
    let mut neighbours = bytes[..range.start]
        .last()
        .into_iter()
        .chain(bytes.get(range.end));
    range.len() >= SHORTEST_INSIDE_WORDS || !neighbours.any(u8::is_ascii_alphanumeric)
}
