//! Putting the files together: definitions first, then actions, then cases.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, ensure};
use rayon::prelude::*;
use serde_json::Value;

use super::files::{self, File, YAML};
use super::grammar::CASE_FILE;
use super::model::{Case, Name};
use super::reader::{Names, Reader};
use super::revision::{CONTRACT, Revisions};
use super::yaml::{self, Entry, Node};
use super::{Suite, needs};
use crate::check::{Contract, Schemas};
use crate::model::Revision;
use crate::source::{self, Problem, Site, Source};
use crate::text;

pub const DEFINITIONS: [&str; 4] = ["requirements", "actions", "schemas", "features"];

#[derive(Default)]
pub struct Inputs<'a> {
    pub suite: Option<&'a Path>,
    /// `None` is the suite's first.
    pub revision: Option<&'a str>,
    pub own: &'a [PathBuf],
    /// One more file of own cases, which is not on disk.
    pub extra: Option<File>,
    pub driver: Option<&'a Path>,
    /// Leaves out the suite's cases, though not what it defines.
    pub only_own: bool,
}

struct Document<'a> {
    file: &'a File,
    own: bool,
    /// Parsed ahead only if it may define something, so that many files are never in memory at once.
    root: Option<Node>,
    /// What it defines only for other revisions.
    left_out: BTreeSet<String>,
}

impl Suite {
    pub fn load(inputs: Inputs) -> anyhow::Result<Self> {
        let mut suite = files::of_suite(inputs.suite)?;
        let revisions = Revisions::of(&suite, inputs.revision)?;
        let built_in = inputs.suite.is_none() || files::are_built_in(&suite)?;
        if let Some(revision) = Revision::with_date(revisions.chosen()).filter(|_| built_in) {
            // An export has the walks of every revision. Without those that are not loaded, its hash is the binary's.
            let is_loaded = |walks| walks == revision && !inputs.only_own;
            suite.retain(|file| files::revision_of_walks(file).is_none_or(is_loaded));
            if !inputs.only_own {
                files::add_walks(&mut suite, revision);
            }
        }

        let mut own = files::read(inputs.own, YAML)?;
        own.extend(inputs.extra);
        let case_files = suite
            .iter()
            .filter(|file| files::has_extension(Path::new(&file.name), YAML));
        // The profiles matter to a user's own cases only for the names that they define.
        let borrows = || {
            own.iter().any(|file| {
                ["covers", "do", "needs"]
                    .iter()
                    .any(|key| has_key(&file.source.text, key))
            })
        };
        let profiles =
            !inputs.only_own || inputs.suite.is_some() || inputs.driver.is_some() || borrows();
        let case_files = case_files.filter(|file| profiles || profile_of(file).is_none());
        let all: Vec<_> = case_files
            .map(|file| (file, false))
            .chain(own.iter().map(|file| (file, true)))
            .collect();

        let (documents, problems): (Vec<_>, Vec<_>) = all
            .into_par_iter()
            .map(|(file, own)| {
                let mut problems = Vec::new();
                let defines = DEFINITIONS.iter().any(|key| file.source.text.contains(key));
                let mut left_out = BTreeSet::new();
                let root = defines.then(|| {
                    let root = parse(&file.source, &mut problems);
                    revisions.apply_to_definitions(
                        &root,
                        &file.source,
                        &mut left_out,
                        &mut problems,
                    )
                });
                (
                    Document {
                        file,
                        own,
                        root,
                        left_out,
                    },
                    problems,
                )
            })
            .unzip();
        let mut problems: Vec<Problem> = problems.into_iter().flatten().collect();

        let mut names = read_names(
            &suite,
            revisions,
            &documents,
            inputs.suite.is_some(),
            &mut problems,
        )?;
        let mut actions = BTreeMap::new();
        for (source, entry) in definitions(&documents, "actions", &mut problems).into_values() {
            let action = read(source, &names, &mut problems, |reader| reader.action(entry));
            actions.insert(entry.key.clone(), action);
        }
        let driver = inputs.driver.map(Source::read).transpose()?;
        let driver = driver.map(|source| {
            let root = parse(&source, &mut problems);
            let root = names.revisions.apply_to_definitions(
                &root,
                &source,
                &mut BTreeSet::new(),
                &mut problems,
            );
            read(&source, &names, &mut problems, |reader| {
                reader.driver(&root, &mut actions)
            })
        });
        for name in needs::too_deep(&actions) {
            let removed = actions.remove(&name);
            problems.extend(removed.map(|action| {
                action
                    .site
                    .problem(format!("`{name}` calls itself, or nests past 16 actions"))
            }));
        }

        for (name, (source, entry)) in definitions(&documents, "features", &mut problems) {
            let defined_in = suite.iter().find(|file| Arc::ptr_eq(&file.source, source));
            let mut probe = read(source, &names, &mut problems, |reader| {
                reader.in_suite = defined_in.is_some();
                reader.feature(entry, &actions)
            });
            probe.profile = defined_in.map(|file| profile_of(file).unwrap_or_default().to_owned());
            names.features.insert(name, Arc::new(probe));
        }

        let (cases, (left_out, more)): (Vec<_>, (Vec<_>, Vec<_>)) = documents
            .into_par_iter()
            .filter(|document| document.own || !inputs.only_own)
            .map(
                |Document {
                     file, own, root, ..
                 }| {
                    let mut problems = Vec::new();
                    let root = root.unwrap_or_else(|| parse(&file.source, &mut problems));
                    let prefix = if own {
                        file.stem()
                    } else {
                        file.stem().trim_start_matches("cases/")
                    };
                    let (mut cases, left_out) =
                        read(&file.source, &names, &mut problems, |reader| {
                            reader.in_suite = !own;
                            reader.record(&root, &[CASE_FILE]);
                            let cases = root
                                .get("cases")
                                .map(|cases| reader.cases(cases, prefix, &actions));
                            (
                                cases.unwrap_or_default(),
                                std::mem::take(&mut reader.left_out),
                            )
                        });
                    if !own {
                        cases.iter_mut().for_each(|case| {
                            case.profile = Some(profile_of(file).unwrap_or(prefix).to_owned())
                        });
                    }
                    (cases, (left_out, problems))
                },
            )
            .unzip();
        problems.extend(more.into_iter().flatten());
        let cases: Vec<_> = cases.into_iter().flatten().map(Arc::new).collect();
        let mut seen = HashMap::new();
        for case in cases.iter().filter(|case| !case.name.is_empty()) {
            problems.extend(
                seen.insert(&case.name, &case.site)
                    .map(|first| duplicate("case id", &case.name, &case.site, first)),
            );
        }
        let profiles: BTreeSet<_> = cases
            .iter()
            .filter_map(|case| case.profile.as_deref())
            .collect();
        for case in &cases {
            let is_wrong = |name: &&String| {
                !profiles.contains(name.as_str()) || case.profile.as_ref() == Some(name)
            };
            problems.extend(case.also_in.iter().filter(is_wrong).map(|name| {
                case.site
                    .problem(format!("`{name}` is no other profile"))
                    .help(text::suggest(name, profiles.iter().copied()))
            }));
        }
        source::refuse(problems)?;

        names.left_out.extend(left_out.into_iter().flatten());
        let Names {
            revisions,
            left_out,
            contract,
            schemas,
            requirements,
            features,
            signatures,
            ..
        } = names;
        Ok(Self {
            revisions,
            left_out,
            contract,
            schemas,
            requirements,
            actions,
            cases,
            features,
            driver,
            hash: files::hash(suite.iter().chain(&own)),
            built_in,
            signatures,
        })
    }

    pub(super) fn names(&self) -> Names {
        Names {
            revisions: self.revisions.clone(),
            left_out: self.left_out.clone(),
            contract: self.contract.clone(),
            schemas: self.schemas.clone(),
            requirements: self.requirements.clone(),
            replaced: Vec::new(),
            signatures: self.signatures.clone(),
            features: self.features.clone(),
        }
    }

    /// Reads cases that the model has written during a run.
    pub fn read_walks(&self, source: &Arc<Source>, prefix: &str) -> anyhow::Result<Vec<Case>> {
        let names = self.names();
        let mut problems = Vec::new();
        let root = parse(source, &mut problems);
        let mut cases = read(source, &names, &mut problems, |reader| {
            root.get("cases")
                .map_or_else(Vec::new, |cases| reader.cases(cases, prefix, &self.actions))
        });
        source::refuse(problems)?;
        for case in &mut cases {
            case.profile = Some(prefix.to_owned());
        }
        Ok(cases)
    }
}

/// Whether a word stands before a colon. It may say yes too often, but never too seldom.
fn has_key(text: &str, key: &str) -> bool {
    text.match_indices(key).any(|(at, _)| {
        text[at + key.len()..]
            .trim_start_matches(['"', '\'', ' ', '\t', '\r', '\n'])
            .starts_with(':')
    })
}

fn profile_of(file: &File) -> Option<&str> {
    Some(file.name.strip_prefix("cases/")?.split_once('/')?.0)
}

/// A file that is not YAML counts as empty, so that the others are still checked.
fn parse(source: &Arc<Source>, problems: &mut Vec<Problem>) -> Node {
    yaml::parse(source, problems).unwrap_or_else(|problem| {
        problems.push(problem);
        Node::empty()
    })
}

fn read<T>(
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

fn duplicate(what: &str, name: &str, site: &Site, first: &Site) -> Problem {
    site.problem(format!("duplicate {what} `{name}`"))
        .help(format!(
            "rename it: the first is at {}",
            first.locate(text::line)
        ))
}

/// One section of all files, by name. A user's own definition replaces the suite's.
fn definitions<'a>(
    documents: &'a [Document],
    section: &str,
    problems: &mut Vec<Problem>,
) -> BTreeMap<Name, (&'a Arc<Source>, &'a Entry)> {
    let mut found = BTreeMap::new();
    let mut seen = HashMap::new();
    for Document {
        file, own, root, ..
    } in documents
    {
        let Some(node) = root.as_ref().and_then(|root| root.get(section)) else {
            continue;
        };
        if !matches!(node.data, yaml::Data::Map(_) | yaml::Data::Null) {
            problems.push(
                file.source
                    .site(node.span)
                    .problem(format!("`{section}` is a mapping"))
                    .help("write each name as a key"),
            );
        }
        for entry in node.entries() {
            let site = file.source.site(entry.key_span);
            match seen.insert((own, &entry.key), (site.clone(), &entry.value)) {
                // Files that each stand alone may repeat a definition word for word.
                Some((first, value))
                    if !Arc::ptr_eq(&first.source, &site.source)
                        && value.to_json() != entry.value.to_json() =>
                {
                    problems.push(duplicate(
                        section.trim_end_matches('s'),
                        &entry.key,
                        &site,
                        &first,
                    ));
                }
                _ => drop(found.insert(entry.key.clone(), (&file.source, entry))),
            }
        }
    }
    found
}

fn read_names(
    suite: &[File],
    revisions: Revisions,
    documents: &[Document],
    check_all: bool,
    problems: &mut Vec<Problem>,
) -> anyhow::Result<Names> {
    let mut files = revisions.schema_files(suite);
    let contract_file = files
        .remove(CONTRACT)
        .expect("each revision has a contract");
    let (mut contract, contract_path): (Contract, _) =
        (contract_file.json()?, &contract_file.source.path);
    ensure!(
        contract.revision == revisions.chosen(),
        "{contract_path}: `revision` has to be {}, like its folder",
        revisions.chosen()
    );
    let lock = revisions.lock_of(revisions.chosen());
    if let Some(lock) = suite.iter().find(|file| file.name == lock) {
        contract.take_lines(&lock.source.text);
    }
    let schema_files = || {
        files
            .iter()
            .map(|(path, file)| (path.rsplit_once('.').map_or(*path, |(stem, _)| stem), file))
    };
    let mut schemas = schema_files()
        .map(|(name, file)| Ok((name.to_owned(), file.json()?)))
        .collect::<anyhow::Result<BTreeMap<_, Value>>>()?;
    let written = definitions(documents, "schemas", problems);
    schemas.extend(
        written
            .iter()
            .map(|(name, (_, entry))| (name.to_string(), entry.value.to_json())),
    );
    let schemas = Schemas::new(schemas);
    let fault = |name: &str| schemas.get(name)?.compile().err();
    for (name, (source, entry)) in &written {
        problems.extend(fault(name).map(|why| source.site(entry.key_span).problem(why)));
    }
    for (name, file) in schema_files().filter(|_| check_all) {
        fault(name).map_or(Ok(()), |why| Err(anyhow!("{}: {why}", file.source.path)))?;
    }
    for name in contract.schema_names() {
        ensure!(
            schemas.get(name).is_some(),
            "{contract_path}: unknown schema `{name}`; {}",
            text::suggest(name, schemas.names())
        );
    }

    let mut names = Names {
        revisions,
        left_out: documents
            .iter()
            .flat_map(|document| document.left_out.clone())
            .collect(),
        contract,
        schemas,
        requirements: BTreeMap::new(),
        replaced: Vec::new(),
        signatures: BTreeMap::new(),
        features: BTreeMap::new(),
    };
    // The suite's come first, so that those which the user's replace can be kept for its own cases.
    for documents in documents.chunk_by(|a, b| a.own == b.own) {
        for (source, entry) in definitions(documents, "requirements", problems).into_values() {
            let requirement = Arc::new(read(source, &names, problems, |reader| {
                reader.requirement_definition(entry)
            }));
            names.replaced.extend(
                names
                    .requirements
                    .insert(requirement.id.clone(), requirement),
            );
        }
    }
    // The built-in files may name rules of a profile that is not loaded.
    let first_checked = documents.partition_point(|document| !document.own && !check_all);
    for (source, entry) in
        definitions(&documents[first_checked..], "requirements", &mut Vec::new()).into_values()
    {
        read(source, &names, problems, |reader| {
            reader.check_explained(&entry.value)
        });
    }
    for (name, (source, entry)) in definitions(documents, "actions", problems) {
        let signature = read(source, &names, problems, |reader| {
            reader.signature(&entry.value)
        });
        names.signatures.insert(name, signature);
    }
    Ok(names)
}
