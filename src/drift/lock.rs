//! A revision's lock: a fingerprint of everything that its docs say, and none of their sentences.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anyhow::{anyhow, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::facts::Facts;
use super::{Kind, Page, Statement, openapi};
use crate::suite::Revisions;
use crate::suite::files::File;
use crate::text;

const VERSION: u32 = 2;

/// What a `source` may name after its `#`, and the section that this stands for.
pub type Anchors = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
pub struct Lock {
    #[serde(default)]
    version: u32,
    /// Where each operation and component is in the OpenAPI file, for links.
    #[serde(default)]
    pub lines: BTreeMap<String, u32>,
    /// By page. A page that was locked in format 1 has no entry, and its prints have no facts.
    #[serde(default)]
    pub anchors: BTreeMap<String, Anchors>,
    pub pages: BTreeMap<String, Vec<Print>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Print {
    pub hash: String,
    /// A bit for each word, in hex. It tells a rewording from a new statement.
    words: String,
    pub kind: Kind,
    /// A section of a page, or a part of an operation or component of an OpenAPI file.
    pub at: String,
    #[serde(default, skip_serializing_if = "Facts::is_empty")]
    pub facts: Facts,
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
        let owner = statement
            .describes
            .iter()
            .flat_map(|it| [&statement.place, it]);
        Self {
            hash: text::fingerprint(owner.chain([&statement.text]), 6),
            words: format!("{bits:x}"),
            kind: statement.kind,
            at: statement.place.clone(),
            facts: statement.facts.clone(),
            requirements: Vec::new(),
        }
    }

    pub fn words(&self) -> u128 {
        u128::from_str_radix(&self.words, 16).unwrap_or(0)
    }

    pub fn section(&self) -> &str {
        openapi::split_place(&self.at).0
    }
}

impl Lock {
    /// The newest lock up to the chosen revision, and the revision that it is of.
    pub fn newest<'r>(
        suite: &[File],
        revisions: &'r Revisions,
    ) -> anyhow::Result<Option<(Self, &'r str)>> {
        let newest_first = revisions.all.iter().rev();
        for revision in newest_first.skip_while(|it| *it != revisions.chosen()) {
            let path = revisions.lock_of(revision);
            if let Some(file) = suite.iter().find(|file| file.name == path) {
                return Ok(Some((Self::read(file)?, revision)));
            }
        }
        Ok(None)
    }

    fn read(File { source, .. }: &File) -> anyhow::Result<Self> {
        let lock: Self = serde_json::from_str(&source.text)
            .map_err(|error| anyhow!("{}: {error}", source.path))?;
        ensure!(
            (1..=VERSION).contains(&lock.version),
            "{} has format version {}, and this harness reads versions 1 to {VERSION}",
            source.path,
            lock.version
        );
        Ok(lock)
    }

    /// Brings what is unchanged in a page of format 1 up to date. That format had no facts, and
    /// one print for a schema together with its descriptions.
    pub(super) fn migrate(&mut self, page: &Page) {
        let is_old = !self.anchors.contains_key(&page.name);
        let Some(locked) = self.pages.get_mut(&page.name).filter(|_| is_old) else {
            return;
        };
        let mut successors: HashMap<(&str, &str), Vec<&Print>> = HashMap::new();
        for (statement, print) in page.statements.iter().zip(&page.prints) {
            let hash = statement.hash_in_format_1.as_ref().unwrap_or(&print.hash);
            let prints = successors.entry((hash, &print.at)).or_default();
            if prints.is_empty() || statement.describes.is_some() {
                prints.push(print);
            }
        }
        for old in std::mem::take(locked) {
            match successors.get(&(old.hash.as_str(), old.at.as_str())) {
                Some(prints) => locked.extend(prints.iter().map(|&print| Print {
                    requirements: old.requirements.clone(),
                    ..print.clone()
                })),
                None => locked.push(old),
            }
        }
    }

    /// Why a `source` leads nowhere. Of a page in format 1, not every anchor is known.
    pub fn lacks(&self, source: &str) -> Option<&'static str> {
        let (page, anchor) = split_source(source);
        if source.contains("://") {
            return None;
        }
        let Some(prints) = self.pages.get(page) else {
            return Some("no such page");
        };
        let is_known = anchor.is_empty()
            || self
                .anchors
                .get(page)
                .is_none_or(|it| it.contains_key(anchor))
            || prints
                .iter()
                .any(|it| it.at == anchor || it.section() == anchor);
        (!is_known).then_some("no such anchor")
    }

    /// A line for each statement, so that a change to it reads well in a diff.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut pages = Vec::new();
        for (name, prints) in &self.pages {
            let lines: Vec<String> = prints
                .iter()
                .map(serde_json::to_string)
                .collect::<Result<_, _>>()?;
            let name = serde_json::to_string(name)?;
            pages.push(format!("{name}: [\n{}\n]", lines.join(",\n")));
        }
        writeln!(
            out,
            "{{\"version\": {VERSION},\n\"lines\": {},\n\"anchors\": {},\n\"pages\": {{\n{}\n}}}}",
            serde_json::to_string_pretty(&self.lines)?,
            serde_json::to_string_pretty(&self.anchors)?,
            pages.join(",\n")
        )
    }
}

/// Roughly, the percentage of words that two statements share.
pub fn likeness(a: u128, b: u128) -> u32 {
    (a & b).count_ones() * 100 / (a | b).count_ones().max(1)
}

/// The page and the anchor of a requirement's `source`.
pub fn split_source(source: &str) -> (&str, &str) {
    source.split_once('#').unwrap_or((source, ""))
}

pub fn join_source(page: &str, anchor: &str) -> String {
    let mark = if anchor.is_empty() { "" } else { "#" };
    format!("{page}{mark}{anchor}")
}
