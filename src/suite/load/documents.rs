//! The case files of one load, and the definitions in them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::source::{Problem, Site, Source};
use crate::suite::files::File;
use crate::suite::read::{Names, Reader};
use crate::suite::yaml::{self, Data, Entry, Node};
use crate::suite::{Name, Revisions};
use crate::text;

pub struct Document<'a> {
    pub file: &'a File,
    /// It is the user's, and not the suite's.
    pub is_own: bool,
    pub root: Node,
    /// It is the user's, and may name a requirement, an action or a feature.
    pub uses_names: bool,
    /// What it defines only for other revisions.
    pub left_out: BTreeSet<String>,
}

impl<'a> Document<'a> {
    fn open(file: &'a File, is_own: bool, revisions: &Revisions) -> (Self, Vec<Problem>) {
        let (mut problems, mut left_out) = (Vec::new(), BTreeSet::new());
        let root = parse(&file.source, &mut problems);
        let root =
            revisions.apply_to_definitions(&root, &file.source, &mut left_out, &mut problems);
        (
            Self {
                file,
                is_own,
                uses_names: is_own && has_any_key(&root, &["covers", "do", "explains", "needs"]),
                root,
                left_out,
            },
            problems,
        )
    }

    pub fn source(&self) -> &'a Arc<Source> {
        &self.file.source
    }
}

pub fn open<'a>(
    files: Vec<&'a File>,
    is_own: bool,
    revisions: &Revisions,
    problems: &mut Vec<Problem>,
) -> Vec<Document<'a>> {
    let opened: Vec<_> = files
        .into_par_iter()
        .map(|file| Document::open(file, is_own, revisions))
        .collect();
    let mut documents = Vec::new();
    for (document, found) in opened {
        documents.push(document);
        problems.extend(found);
    }
    documents
}

/// One section of all files, by name. A user's own definition replaces the suite's.
pub fn definitions<'a>(
    documents: &'a [Document<'a>],
    section: &str,
    problems: &mut Vec<Problem>,
) -> BTreeMap<Name, (&'a Document<'a>, &'a Entry)> {
    let mut found = BTreeMap::new();
    let mut seen = HashMap::new();
    for document in documents {
        let Some(node) = document.root.get(section) else {
            continue;
        };
        let source = document.source();
        if !matches!(node.data, Data::Map(_) | Data::Null) {
            let problem = source
                .site(node.span)
                .problem(format!("`{section}` is a mapping"));
            problems.push(problem.help("write each name as a key"));
        }
        for entry in node.entries() {
            let site = source.site(entry.key_span);
            let earlier = seen.insert((document.is_own, &entry.key), (site.clone(), &entry.value));
            // Files that each stand alone may repeat a definition word for word.
            if let Some((first, value)) = earlier
                && !Arc::ptr_eq(&first.source, source)
                && value.to_json() != entry.value.to_json()
            {
                problems.push(duplicate(
                    section.trim_end_matches('s'),
                    &entry.key,
                    &site,
                    &first,
                ));
            } else {
                found.insert(entry.key.clone(), (document, entry));
            }
        }
    }
    found
}

/// A file that is not YAML counts as empty, so that the others are still checked.
pub fn parse(source: &Arc<Source>, problems: &mut Vec<Problem>) -> Node {
    yaml::parse(source, problems).unwrap_or_else(|problem| {
        problems.push(problem);
        Node::empty()
    })
}

pub fn read<T>(
    source: &Arc<Source>,
    names: &Names,
    problems: &mut Vec<Problem>,
    with: impl FnOnce(&mut Reader) -> T,
) -> T {
    let mut reader = Reader::new(source, names);
    let read = with(&mut reader);
    problems.append(&mut reader.problems);
    read
}

pub fn duplicate(what: &str, name: &str, site: &Site, first: &Site) -> Problem {
    site.problem(format!("duplicate {what} `{name}`"))
        .help(format!(
            "rename it: the first is at {}",
            first.locate(text::line)
        ))
}

fn has_any_key(node: &Node, keys: &[&str]) -> bool {
    match &node.data {
        Data::List(items) => items.iter().any(|item| has_any_key(item, keys)),
        Data::Map(entries) => entries
            .iter()
            .any(|entry| keys.contains(&&*entry.key) || has_any_key(&entry.value, keys)),
        _ => false,
    }
}
