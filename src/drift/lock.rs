//! A revision's lock: a fingerprint of everything that its docs say, and none of their sentences.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anyhow::{anyhow, ensure};
use serde::Deserialize;

use super::page::{Anchors, Page};
use super::place::split_source;
use super::statement::Fingerprint;
use crate::suite::Revisions;
use crate::suite::files::File;

const VERSION: u32 = 2;

#[derive(Default, Deserialize)]
pub struct Lock {
    #[serde(default)]
    version: u32,
    /// Where each operation and component is in the OpenAPI file, for links.
    #[serde(default, rename = "lines")]
    pub line_numbers: BTreeMap<String, u32>,
    /// By page. A page that was locked in format 1 has no entry, and its fingerprints have no facts.
    #[serde(default)]
    pub anchors: BTreeMap<String, Anchors>,
    pub pages: BTreeMap<String, Vec<Fingerprint>>,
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

    /// Empty for a page that is not locked.
    pub(super) fn fingerprints_of(&self, page: &str) -> &[Fingerprint] {
        self.pages.get(page).map_or(&[], Vec::as_slice)
    }

    /// Whether a page was locked with its facts and anchors, which format 1 did not keep.
    pub(super) fn has_facts_of(&self, page: &str) -> bool {
        self.anchors.contains_key(page)
    }

    /// Brings what is unchanged in a page of format 1 up to date. That format had no facts, and
    /// one fingerprint for a schema together with its descriptions.
    pub(super) fn migrate(&mut self, page: &Page) {
        if self.has_facts_of(&page.name) {
            return;
        }
        let Some(locked) = self.pages.get_mut(&page.name) else {
            return;
        };
        let mut successors: HashMap<(&str, &str), Vec<&Fingerprint>> = HashMap::new();
        for (statement, fingerprint) in page.statements.iter().zip(&page.fingerprints) {
            let hash = statement
                .hash_in_format_1
                .as_ref()
                .unwrap_or(&fingerprint.hash);
            let fingerprints = successors.entry((hash, &fingerprint.place)).or_default();
            if fingerprints.is_empty() || statement.describes.is_some() {
                fingerprints.push(fingerprint);
            }
        }
        for old in std::mem::take(locked) {
            match successors.get(&(old.hash.as_str(), old.place.as_str())) {
                Some(fingerprints) => {
                    locked.extend(fingerprints.iter().map(|&fingerprint| Fingerprint {
                        requirements: old.requirements.clone(),
                        ..fingerprint.clone()
                    }))
                }
                None => locked.push(old),
            }
        }
    }

    /// A line for each statement, so that a change to it reads well in a diff.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut pages = Vec::new();
        for (name, fingerprints) in &self.pages {
            let lines: Vec<String> = fingerprints
                .iter()
                .map(serde_json::to_string)
                .collect::<Result<_, _>>()?;
            let name = serde_json::to_string(name)?;
            pages.push(format!("{name}: [\n{}\n]", lines.join(",\n")));
        }
        writeln!(
            out,
            "{{\"version\": {VERSION},\n\"lines\": {},\n\"anchors\": {},\n\"pages\": {{\n{}\n}}}}",
            serde_json::to_string_pretty(&self.line_numbers)?,
            serde_json::to_string_pretty(&self.anchors)?,
            pages.join(",\n")
        )
    }
}

/// Looks up the `source` of requirements in a lock.
pub struct SourceIndex<'a> {
    lock: &'a Lock,
    /// By page and by place or section, indexes into the page's fingerprints.
    statements: HashMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> SourceIndex<'a> {
    pub fn new(lock: &'a Lock) -> Self {
        let mut statements: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        for (page, fingerprints) in &lock.pages {
            for (index, fingerprint) in fingerprints.iter().enumerate() {
                let (place, section) = (fingerprint.place.as_str(), fingerprint.section());
                statements.entry((page, place)).or_default().push(index);
                if section != place {
                    statements.entry((page, section)).or_default().push(index);
                }
            }
        }
        Self { lock, statements }
    }

    /// The statements that a `source` cites, as indexes into its page's fingerprints.
    pub fn cited_by(&self, source: &str) -> Vec<usize> {
        let (page, anchor) = split_source(source);
        let place = self.lock.anchors.get(page).and_then(|it| it.get(anchor));
        let place = place.map_or(anchor, String::as_str);
        match self.statements.get(&(page, place)) {
            Some(cited) => cited.clone(),
            // A page with no anchor stands for its opening, or else for all of it.
            None if anchor.is_empty() => (0..self.lock.fingerprints_of(page).len()).collect(),
            None => Vec::new(),
        }
    }

    /// `None` if the `source` is in the lock, or is a URL, which no lock can check.
    pub fn why_missing(&self, source: &str) -> Option<&'static str> {
        if source.contains("://") {
            return None;
        }
        let (page, anchor) = split_source(source);
        if !self.lock.pages.contains_key(page) {
            return Some("no such page");
        }
        // Of a page in format 1, the anchors are not known.
        let anchors = self.lock.anchors.get(page)?;
        let is_known = anchor.is_empty()
            || anchors.contains_key(anchor)
            || self.statements.contains_key(&(page, anchor));
        (!is_known).then_some("no such anchor")
    }
}
