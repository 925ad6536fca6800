//! `cases/docs.lock`: a fingerprint of everything that the docs say, and none of their text.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{anyhow, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Kind, Statement};
use crate::source::Source;
use crate::text;

pub const PATH: &str = "cases/docs.lock";
const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
pub struct Lock {
    #[serde(default)]
    version: u32,
    pub pages: BTreeMap<String, Vec<Print>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Print {
    pub hash: String,
    /// A bit for each word, in hex. It tells a rewording from a new statement.
    words: String,
    pub kind: Kind,
    /// A section of a page, or a route or component of an OpenAPI file.
    pub at: String,
    /// With none, it states no rule.
    pub requirements: Vec<String>,
}

impl Print {
    pub(super) fn of(statement: &Statement) -> Self {
        let words = statement
            .text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let bits = words.fold(0u128, |bits, word| {
            bits | 1 << (Sha256::digest(word.to_lowercase())[0] % 128)
        });
        Self {
            hash: text::fingerprint([&statement.text], 6),
            words: format!("{bits:x}"),
            kind: statement.kind,
            at: statement.place.clone(),
            requirements: Vec::new(),
        }
    }

    /// Roughly, the percentage of words that two statements share.
    pub fn likeness(&self, other: &Self) -> u32 {
        let [a, b] = [self, other].map(|print| u128::from_str_radix(&print.words, 16).unwrap_or(0));
        (a & b).count_ones() * 100 / (a | b).count_ones().max(1)
    }
}

impl Lock {
    pub fn read(source: &Source) -> anyhow::Result<Self> {
        let lock: Self = serde_json::from_str(&source.text)
            .map_err(|error| anyhow!("{}: {error}", source.path))?;
        ensure!(
            lock.version == VERSION,
            "{} has format version {}, and this harness reads version {VERSION}",
            source.path,
            lock.version
        );
        Ok(lock)
    }

    /// A line for each statement, so that a change to it reads well in a diff.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let page = |(name, prints): (&String, &Vec<Print>)| {
            let lines = prints
                .iter()
                .map(serde_json::to_string)
                .collect::<Result<Vec<_>, _>>()?;
            Ok(format!(
                "{}: [\n{}\n]",
                serde_json::to_string(name)?,
                lines.join(",\n")
            ))
        };
        let pages = self
            .pages
            .iter()
            .map(page)
            .collect::<io::Result<Vec<_>>>()?;
        writeln!(
            out,
            "{{\"version\": {VERSION}, \"pages\": {{\n{}\n}}}}",
            pages.join(",\n")
        )
    }
}
