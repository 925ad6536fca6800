//! Finding secrets in text, in time and memory linear in that text.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use super::escapes::Reading;
use super::names::NAME_ENDINGS;
use crate::text;

/// The search is for this many bytes at the end of each secret, so that long ones cost no more than short ones.
const ENDING_BYTES: usize = 12;
/// A shorter secret counts only as a whole word.
const SHORTEST_INSIDE_WORDS: usize = 8;

/// The variable for a secret that is known only by its shape.
const UNNAMED: &str = "SECRET";
/// How much of a long text has to be kept until it is redacted.
pub const KEPT_BYTES: usize = 64 << 10;

pub struct Redactor {
    /// Each reading of each secret, with its variable.
    variables: HashMap<Vec<u8>, String>,
    endings: AhoCorasick,
    /// For each ending, the lengths of the secrets that have it.
    lengths: Vec<BTreeSet<usize>>,
    /// For what looks like a secret.
    shapes: Regex,
}

pub enum Piece<'a> {
    Text(&'a str),
    Secret {
        /// What stands for it in a report.
        variable: &'a str,
        text: &'a str,
    },
}

impl Redactor {
    pub fn new<'s>(secrets: impl Iterator<Item = (&'s str, &'s str)>, prefixes: &[String]) -> Self {
        let mut variables = HashMap::new();
        for (secret, variable) in secrets {
            variables
                .extend(Reading::all(secret).map(|reading| (reading.bytes, variable.to_owned())));
        }
        let mut by_ending: HashMap<&[u8], BTreeSet<usize>> = HashMap::new();
        for secret in variables.keys() {
            by_ending
                .entry(&secret[secret.len().saturating_sub(ENDING_BYTES)..])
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
            shapes: shapes(prefixes),
        }
    }

    /// Where each secret is, in order. They may overlap.
    fn find(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let mut found = Vec::new();
        let mut by_shape = Vec::new();
        for reading in Reading::all(text) {
            for (range, variable) in self.find_known(&reading.bytes) {
                found.push((reading.in_original(range), variable));
            }
            for range in self.find_shapes(&reading.bytes) {
                by_shape.push((reading.in_original(range), UNNAMED));
            }
        }
        // Where a known secret starts at the same place as a shape, its name is the one that is shown.
        found.sort_by_key(|(range, _)| Reverse(range.end));
        found.append(&mut by_shape);
        found.sort_by_key(|(range, _)| range.start);
        found
    }

    fn find_known(&self, bytes: &[u8]) -> Vec<(Range<usize>, &str)> {
        let mut found = Vec::new();
        for ending in self.endings.find_overlapping_iter(bytes) {
            let end = ending.end();
            for length in self.lengths[ending.pattern()].range(..=end) {
                let range = end - length..end;
                if is_long_or_whole_word(bytes, &range)
                    && let Some(variable) = self.variables.get(&bytes[range.clone()])
                {
                    found.push((range, variable.as_str()));
                }
            }
        }
        found
    }

    fn find_shapes(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for shape in self.shapes.captures_iter(bytes) {
            if let Some(secret) = shape.iter().skip(1).flatten().next() {
                found.push(secret.range());
            }
        }
        found
    }

    pub fn split<'a>(&'a self, text: &'a str) -> Vec<Piece<'a>> {
        self.split_until(text, text.len())
    }

    fn split_until<'a>(&'a self, text: &'a str, until: usize) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for (range, variable) in self.find(text) {
            if range.start >= until {
                break;
            }
            let start = text.floor_char_boundary(range.start);
            let end = text.ceil_char_boundary(range.end);
            if start >= done {
                let secret = Piece::Secret {
                    variable,
                    text: &text[start..end],
                };
                pieces.extend([Piece::Text(&text[done..start]), secret]);
            }
            done = done.max(end);
        }
        pieces.push(Piece::Text(&text[done..until.max(done)]));
        pieces
    }

    /// The text with `${VARIABLE}` for each secret.
    pub fn redact(&self, text: &str) -> String {
        join(self.split(text))
    }

    /// Redacted, then made printable on one line.
    pub fn line(&self, words: &str) -> String {
        text::line(&self.redact(words))
    }

    /// The same, and then cut.
    pub fn short_line(&self, words: &str, limit: usize) -> String {
        text::head(&text::line(&self.redact_start(words)), limit)
    }

    /// Redacts the start of a text that may have been cut at [`KEPT_BYTES`]. It stops well before that,
    /// where the cut could have left half of a secret.
    pub fn redact_start(&self, text: &str) -> String {
        let text = &text[..text.floor_char_boundary(KEPT_BYTES)];
        let pieces = self.split_until(text, text.floor_char_boundary(KEPT_BYTES / 2));
        let mut redacted = join(pieces);
        if text.len() > KEPT_BYTES / 2 {
            redacted.push('…');
        }
        redacted
    }
}

fn join(pieces: Vec<Piece>) -> String {
    let mut out = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(text) => out += text,
            Piece::Secret { variable, .. } => out.extend(["${", variable, "}"]),
        }
    }
    out
}

/// For lower-case text. Each alternative has one group, which is the secret.
fn shapes(prefixes: &[String]) -> Regex {
    let names = NAME_ENDINGS.join("|");
    let mut shapes = vec![
        // The password in a URL.
        r#"://[^\s/:@"]*:([^\s/"$][^\s/"]*)@"#.to_owned(),
        // Not a short plain word, as in "bearer token".
        r"\bbearer ([a-z0-9._~+/=-]*[0-9._~+/=-][a-z0-9._~+/=-]{5,}|[a-z]{16,})".to_owned(),
        r"authorization\W{1,4}basic ([a-z0-9+/=]{8,})".to_owned(),
        // A field of JSON, and then one of a query or a form.
        format!(r#"(?:{names})["']\s*:\s*(?:["']([^"'$][^"']{{5,}})|([0-9]{{8,}}))"#),
        format!(r#"(?:{names})=([^\s&;"'`$][^\s&;"'`]{{5,}})"#),
    ];
    shapes.extend(prefixes.iter().map(|prefix| {
        format!(
            "({}[a-z0-9_+/=-]{{8,}})",
            regex::escape(&prefix.to_lowercase())
        )
    }));
    RegexBuilder::new(&shapes.join("|"))
        .unicode(false)
        .build()
        .expect("the shapes are valid")
}

fn is_long_or_whole_word(bytes: &[u8], range: &Range<usize>) -> bool {
    let is_in_a_word = |neighbour: Option<&u8>| neighbour.is_some_and(u8::is_ascii_alphanumeric);
    range.len() >= SHORTEST_INSIDE_WORDS
        || !(is_in_a_word(bytes[..range.start].last()) || is_in_a_word(bytes.get(range.end)))
}
