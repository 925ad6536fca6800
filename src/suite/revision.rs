//! Several revisions of the contract in one suite: which there are, and what a node says in one of them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::files::File;
use super::yaml::{Data, Entry, Node};
use crate::source::{Problem, Source};
use crate::text;

pub const CONTRACT: &str = "contract.json";

/// The revisions of a suite, and the one that is loaded.
#[derive(Clone)]
pub struct Revisions {
    /// Oldest first. The first is that of `schemas/contract.json`, and each other has a folder beside that.
    pub all: Vec<String>,
    chosen: usize,
}

impl Revisions {
    /// With none `wanted`, the first is chosen.
    pub fn of(suite: &[File], wanted: Option<&str>) -> anyhow::Result<Self> {
        let first = suite
            .iter()
            .find(|file| file.name == format!("schemas/{CONTRACT}"));
        let first: serde_json::Value = first
            .context("the suite has no schemas/contract.json")?
            .json()?;
        let mut all = vec![first["revision"].as_str().unwrap_or_default().to_owned()];
        let folders = suite
            .iter()
            .filter_map(|file| file.name.strip_prefix("schemas/")?.split_once('/'));
        all.extend(
            folders
                .filter(|(_, name)| *name == CONTRACT)
                .map(|(folder, _)| folder.to_owned()),
        );
        let chosen = wanted.map_or(Some(0), |wanted| {
            all.iter().rposition(|known| known == wanted)
        });
        let chosen = chosen.with_context(|| {
            format!(
                "--revision names none that the suite has: {}",
                all.join(", ")
            )
        })?;
        ensure!(
            all[1..].iter().all(|folder| is_a_date(folder)),
            "a folder of schemas with a {CONTRACT} is named for its revision, as in 2026-08-22"
        );
        Ok(Self { all, chosen })
    }

    pub fn chosen(&self) -> &str {
        &self.all[self.chosen]
    }

    /// `None` for the first, which needs no flag.
    pub fn chosen_later(&self) -> Option<&str> {
        (self.chosen > 0).then(|| self.chosen())
    }

    /// The path of a revision's lock, which `drift` writes.
    pub fn lock_of(&self, revision: &str) -> String {
        if revision == self.all[0] {
            "cases/docs.lock".to_owned()
        } else {
            format!("cases/docs.{revision}.lock")
        }
    }

    /// The newest one that a target lists, or else the first.
    pub fn newest_of(&self, listed: &[String]) -> &str {
        self.all
            .iter()
            .rfind(|revision| listed.contains(revision))
            .unwrap_or(&self.all[0])
    }

    /// The files under `schemas/`, by their path there. Those of a revision replace the earlier ones of the same name.
    pub fn schema_files<'f>(&self, suite: &'f [File]) -> BTreeMap<&'f str, &'f File> {
        let mut found = Vec::new();
        for file in suite {
            let Some(path) = file.name.strip_prefix("schemas/") else {
                continue;
            };
            let in_folder = path.split_once('/').and_then(|(folder, rest)| {
                Some((
                    self.all[1..]
                        .iter()
                        .position(|revision| revision == folder)?
                        + 1,
                    rest,
                ))
            });
            let (index, path) = in_folder.unwrap_or((0, path));
            if index <= self.chosen {
                found.push((index, path, file));
            }
        }
        found.sort_by_key(|(index, ..)| *index);
        found
            .into_iter()
            .map(|(_, path, file)| (path, file))
            .collect()
    }

    /// A mapping as it stands in the chosen revision. `None` if its `since` or `until` leaves it out.
    /// The keys in `own` are not about revisions here.
    pub fn apply<'n>(
        &self,
        node: &'n Node,
        own: &[&str],
        source: &Arc<Source>,
        problems: &mut Vec<Problem>,
    ) -> Option<Cow<'n, Node>> {
        let is_ours = |entry: &Entry| {
            (matches!(&*entry.key, "since" | "until") || is_a_date(&entry.key))
                && !own.contains(&&*entry.key)
        };
        if !node.entries().iter().any(is_ours) {
            return Some(Cow::Borrowed(node));
        }
        let (mut ours, mut entries): (Vec<_>, Vec<_>) =
            node.entries().iter().cloned().partition(is_ours);
        ours.sort_by(|a, b| a.key.cmp(&b.key));
        let mut holds = true;
        for Entry {
            key,
            key_span,
            value,
        } in &ours
        {
            let (named, span) = match &**key {
                "since" | "until" => (value.text().map_or("", |date| date), value.span),
                date => (date, *key_span),
            };
            if is_a_date(key) && !matches!(value.data, Data::Map(_)) {
                let problem = source.site(value.span).problem("expected a mapping");
                problems.push(problem.help("give the keys that change in this revision"));
                continue;
            }
            let Some(index) = self.index_of(named) else {
                let problem = source.site(span).problem("unknown revision");
                problems.push(problem.help(format!("the suite has {}", self.all.join(", "))));
                continue;
            };
            match &**key {
                "since" => holds &= index <= self.chosen,
                "until" => holds &= index >= self.chosen,
                _ if index <= self.chosen => replace(&mut entries, value.entries()),
                _ => {}
            }
        }
        holds.then(|| {
            Cow::Owned(Node {
                span: node.span,
                data: Data::Map(entries.into()),
            })
        })
    }

    /// A file with only the definitions of the chosen revision. The names of the others go to `left_out`.
    pub fn apply_to_definitions(
        &self,
        root: &Node,
        source: &Arc<Source>,
        left_out: &mut BTreeSet<String>,
        problems: &mut Vec<Problem>,
    ) -> Node {
        let mut sections = root.entries().to_vec();
        for section in &mut sections {
            if let (Data::Map(definitions), "requirements" | "actions" | "features") =
                (&section.value.data, &*section.key)
            {
                let mut kept = Vec::new();
                for entry in definitions.iter() {
                    match self.apply(&entry.value, &[], source, problems) {
                        Some(value) => kept.push(Entry {
                            value: value.into_owned(),
                            ..entry.clone()
                        }),
                        None => {
                            left_out.insert(entry.key.to_string());
                        }
                    }
                }
                section.value.data = Data::Map(kept.into());
            }
        }
        match root.data {
            Data::Map(_) => Node {
                span: root.span,
                data: Data::Map(sections.into()),
            },
            _ => root.clone(),
        }
    }

    /// What to tell someone who names a rule or a case of another revision.
    pub fn hint(&self, name: &str) -> String {
        format!(
            "`{}` belongs to another revision than {}",
            text::line(name),
            self.chosen()
        )
    }

    /// Whether the chosen one is an exported suite's first, to which a user has given a new date. No target lists it.
    pub fn is_the_users_own(&self) -> bool {
        self.chosen == 0 && self.all[1..].iter().all(|later| *later < self.all[0])
    }

    fn index_of(&self, revision: &str) -> Option<usize> {
        if let Some(index) = self.all.iter().rposition(|known| known == revision) {
            return Some(index);
        }
        // After a user has given the first revision a new date, its files still name the old one.
        let second = self.all.get(1)?;
        (is_a_date(revision) && revision < second.as_str() && self.all[0] > *second).then_some(0)
    }
}

/// `null` takes a key away.
fn replace(entries: &mut Vec<Entry>, changes: &[Entry]) {
    for change in changes {
        entries.retain(|entry| entry.key != change.key);
        if !matches!(change.value.data, Data::Null) {
            entries.push(change.clone());
        }
    }
}

pub fn is_a_date(text: &str) -> bool {
    let fits = |(index, byte): (usize, u8)| {
        if matches!(index, 4 | 7) {
            byte == b'-'
        } else {
            byte.is_ascii_digit()
        }
    };
    text.len() == 10 && text.bytes().enumerate().all(fits)
}
