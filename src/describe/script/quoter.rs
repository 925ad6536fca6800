//! Text as one word of a POSIX shell, with variables for what differs from run to run and for secrets.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::issued::{At, Issued, Origin};
use crate::secrets::{Piece, Redactor};
use crate::text;

pub struct Quoter<'a> {
    pub issued: &'a Issued,
    pub redactor: &'a Redactor,
    /// Each variable that is set before the first request, with the text that it stands for.
    pub presets: Vec<(String, String)>,
    /// The text of a file whose made-up tokens are no secret.
    pub public_text: &'a str,
    /// The variable of each issued value that has been used.
    pub issued_variables: HashMap<&'a Origin, String>,
    pub used_presets: BTreeSet<String>,
}

impl Quoter<'_> {
    /// `None` if it holds a secret that neither the user nor an answer can give the script.
    pub fn quote(&mut self, text: &str, at: At) -> Option<String> {
        self.quote_with(text, at, |plain| plain.replace('\'', r"'\''"))
    }

    /// For `printf %b`, which can write any byte.
    pub fn quote_bytes(&mut self, bytes: &[u8], at: At) -> Option<String> {
        let mut word = String::new();
        for chunk in bytes.utf8_chunks() {
            word += &self.quote_with(chunk.valid(), at, |plain| escape(plain.as_bytes()))?;
            word += &format!("'{}'", escape(chunk.invalid()));
        }
        Some(word)
    }

    fn quote_with(&mut self, text: &str, at: At, spell: fn(&str) -> String) -> Option<String> {
        let (mut word, mut done) = (String::new(), 0);
        for (range, variable) in self.places(text, at) {
            if range.start >= done {
                word += &self.plain(&text[done..range.start], spell)?;
                word += &format!("\"${variable}\"");
                done = range.end;
            }
        }
        word += &self.plain(&text[done..], spell)?;
        if word.is_empty() {
            word += "''";
        }
        Some(word)
    }

    /// The parts of a text that variables stand for, in order.
    fn places(&mut self, text: &str, at: At) -> Vec<(Range<usize>, String)> {
        let mut places = Vec::new();
        for (range, origin) in self.issued.places_in(text, at) {
            let name = origin
                .field
                .to_ascii_lowercase()
                .replace(|c: char| !c.is_ascii_alphabetic(), "_");
            // No other variable of a script ends in `_` and a number.
            let unused = format!("{name:.40}_{}", self.issued_variables.len() + 1);
            let variable = self.issued_variables.entry(origin).or_insert(unused);
            places.push((range, variable.clone()));
        }
        for (variable, value) in &self.presets {
            for (start, _) in text.match_indices(value) {
                places.push((start..start + value.len(), variable.clone()));
                self.used_presets.insert(variable.clone());
            }
        }
        places.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        places
    }

    fn plain(&self, text: &str, spell: fn(&str) -> String) -> Option<String> {
        if text.is_empty() {
            return Some(String::new());
        }
        for piece in self.redactor.split(text) {
            if let Piece::Secret { text: secret, .. } = piece
                && !self.public_text.contains(secret)
            {
                return None;
            }
        }
        Some(format!("'{}'", spell(text)))
    }
}

/// A body as text, if it can stand in a script as it is.
pub fn as_plain_text(body: &[u8]) -> Option<&str> {
    str::from_utf8(body)
        .ok()
        .filter(|text| !text.contains(text::is_hidden))
}

fn escape(bytes: &[u8]) -> String {
    let spell = |byte: &u8| match byte {
        b' '..=b'~' if !br"'\".contains(byte) => char::from(*byte).to_string(),
        _ => format!(r"\0{byte:03o}"),
    };
    bytes.iter().map(spell).collect()
}
