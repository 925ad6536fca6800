//! Text as one word of a POSIX shell, with variables for what differs from run to run and for secrets.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::issued::{Issued, Origin};
use crate::secrets::{Piece, Redactor};
use crate::text;

pub struct Words<'a> {
    pub issued: &'a Issued,
    pub redactor: &'a Redactor,
    /// Texts that a variable stands for in every request, each with that variable.
    pub standing: Vec<(String, String)>,
    /// A file whose made-up tokens are no secret.
    pub public: &'a str,
    /// The variable of each issued value that has been used.
    pub variables: HashMap<&'a Origin, String>,
    /// Those of `standing` that have been used.
    pub used: BTreeSet<String>,
}

/// Where a text goes out: the index of its call, and who makes that.
pub type At<'a> = (usize, &'a Option<String>);

impl Words<'_> {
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
        Some(if word.is_empty() {
            "''".to_owned()
        } else {
            word
        })
    }

    /// The parts of a text that variables stand for, in order.
    fn places(&mut self, text: &str, (index, actor): At) -> Vec<(Range<usize>, String)> {
        let mut places = Vec::new();
        for (range, origin) in self.issued.uses(text, index, actor) {
            let name = origin
                .field
                .replace(|c: char| !c.is_ascii_alphabetic(), "_");
            let fresh = format!("{name:.40}_{}", self.variables.len() + 1);
            places.push((range, self.variables.entry(origin).or_insert(fresh).clone()));
        }
        for (variable, value) in &self.standing {
            for (start, _) in text.match_indices(value) {
                places.push((start..start + value.len(), variable.clone()));
                self.used.insert(variable.clone());
            }
        }
        places.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        places
    }

    fn plain(&self, text: &str, spell: fn(&str) -> String) -> Option<String> {
        let is_secret = |piece: &Piece| matches!(piece, Piece::Secret { text, .. } if !self.public.contains(text));
        match text {
            "" => Some(String::new()),
            _ if self.redactor.split(text).iter().any(is_secret) => None,
            _ => Some(format!("'{}'", spell(text))),
        }
    }
}

/// Whether a body can stand in a script as it is.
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
