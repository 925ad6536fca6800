//! A statement, which is the smallest piece of the docs that can state a rule, and what the lock keeps of it.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::facts::Facts;
use super::place::split_place;
use crate::text;

pub struct Statement {
    pub place: String,
    pub kind: Kind,
    pub text: String,
    pub facts: Facts,
    /// For a sentence inside a schema, the path of its field.
    pub describes: Option<String>,
    /// Set where a lock of format 1 hashed more than this statement's text.
    pub hash_in_format_1: Option<String>,
}

impl Statement {
    pub fn new(place: &str, kind: Kind, text: &str) -> Self {
        Self {
            place: place.to_owned(),
            kind,
            text: text.to_owned(),
            facts: match kind {
                Kind::Example => Facts::of_example(text),
                Kind::Sentence | Kind::Row | Kind::Header => Facts::of_prose(text),
                Kind::Input | Kind::Response | Kind::Schema => Facts::default(),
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
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Sentence | Self::Row | Self::Header)
    }

    /// Whether it gives the shape of some JSON.
    pub fn is_shape(self) -> bool {
        matches!(self, Self::Input | Self::Response | Self::Schema)
    }
}

/// Enough of a statement to know it again, even if reworded, without its text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    pub hash: String,
    /// [`Self::word_bits`] in hex.
    pub words: String,
    pub kind: Kind,
    #[serde(rename = "at")]
    pub place: String,
    #[serde(default, skip_serializing_if = "Facts::is_empty")]
    pub facts: Facts,
    /// With none, it states no rule.
    pub requirements: Vec<String>,
}

impl Fingerprint {
    pub fn of(statement: &Statement) -> Self {
        let mut word_bits = 0u128;
        for word in statement.text.split(|c: char| !c.is_alphanumeric()) {
            if !word.is_empty() {
                word_bits |= 1 << (Sha256::digest(word.to_lowercase())[0] % 128);
            }
        }
        let hash = match &statement.describes {
            // The same sentence about another field says something else.
            Some(field) => text::fingerprint([&statement.place, field, &statement.text], 6),
            None => text::fingerprint([&statement.text], 6),
        };
        Self {
            hash,
            words: format!("{word_bits:x}"),
            kind: statement.kind,
            place: statement.place.clone(),
            facts: statement.facts.clone(),
            requirements: Vec::new(),
        }
    }

    /// Each word sets one bit, chosen by its hash. That tells a rewording from a new statement.
    pub fn word_bits(&self) -> u128 {
        u128::from_str_radix(&self.words, 16).unwrap_or(0)
    }

    pub fn section(&self) -> &str {
        split_place(&self.place).0
    }
}

/// Roughly, the percentage of words that two statements share, from their word bits.
pub fn likeness(a: u128, b: u128) -> u32 {
    (a & b).count_ones() * 100 / (a | b).count_ones().max(1)
}

/// One space between words, and plain quotes, which publishing may curl.
pub fn normalize(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(['‘', '’'], "'")
        .replace(['“', '”'], "\"")
}

pub fn sentences(prose: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (space, _) in prose.match_indices(' ') {
        let before = &prose[..space];
        let is_abbreviation = before.ends_with("e.g.") || before.ends_with("i.e.");
        if before.ends_with(['.', '!', '?']) && !is_abbreviation {
            sentences.push(prose[start..space].trim());
            start = space;
        }
    }
    sentences.push(prose[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}
