//! Putting the files together: names first, then actions and features, then cases.

mod documents;
mod names;
mod resolve;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::documents::{Document, definitions, duplicate, parse, read};
pub use self::resolve::parse_again;
use super::files::{self, File, YAML};
use super::read::{Names, Reader};
use super::{Action, Case, Driver, Name, Revisions, Suite, needs};
use crate::model::Revision;
use crate::source::{self, Problem, Source};
use crate::text;

pub const DEFINITIONS: [&str; 4] = ["requirements", "actions", "schemas", "features"];

type Actions = BTreeMap<Name, Action>;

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

impl Inputs<'_> {
    /// The profiles matter to a user's own cases only for the names that they define. Parsing them would
    /// double the time that a run of a few cases takes.
    fn need_profiles(&self, own: &[Document]) -> bool {
        !self.only_own
            || self.suite.is_some()
            || self.driver.is_some()
            || own.iter().any(|document| document.uses_names)
    }
}

impl Suite {
    pub fn load(mut inputs: Inputs) -> anyhow::Result<Self> {
        let mut suite = files::of_suite(inputs.suite)?;
        let revisions = Revisions::of(&suite, inputs.revision)?;
        let built_in = inputs.suite.is_none() || files::are_built_in(&suite)?;
        if let Some(revision) = Revision::with_date(revisions.chosen()).filter(|_| built_in) {
            files::keep_walks_of(&mut suite, (!inputs.only_own).then_some(revision));
        }
        let mut own = files::read(inputs.own, YAML)?;
        own.extend(inputs.extra.take());

        let mut problems = Vec::new();
        let own_documents = documents::open(own.iter().collect(), true, &revisions, &mut problems);
        let needs_profiles = inputs.need_profiles(&own_documents);
        let suite_cases = suite
            .iter()
            .filter(|file| files::has_extension(Path::new(&file.name), YAML))
            .filter(|file| needs_profiles || file.profile().is_none());
        let mut documents =
            documents::open(suite_cases.collect(), false, &revisions, &mut problems);
        documents.extend(own_documents);
        let checks_suite = inputs.suite.is_some();
        let mut names =
            names::read_names(&suite, revisions, &documents, checks_suite, &mut problems)?;

        let mut actions = read_actions(&documents, &names, &mut problems);
        let driver = inputs.driver.map(Source::read).transpose()?;
        let driver = driver.map(|source| read_driver(&source, &names, &mut actions, &mut problems));
        remove_endless(&mut actions, &mut problems);
        read_features(&documents, &mut names, &actions, &mut problems);

        documents.retain(|document| document.is_own || !inputs.only_own);
        let ((cases, left_out), hash) = rayon::join(
            || read_cases(documents, &names, &actions, &mut problems),
            || files::hash(suite.iter().chain(&own)),
        );
        check_names_differ(&cases, &mut problems);
        check_other_profiles(&cases, &mut problems);
        source::refuse(problems)?;

        names.left_out.extend(left_out);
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
            hash,
            built_in,
            signatures,
        })
    }

    fn names(&self) -> Names {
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
            reader.cases(&root, prefix, &self.actions)
        });
        source::refuse(problems)?;
        for case in &mut cases {
            case.profile = Some(prefix.to_owned());
        }
        Ok(cases)
    }
}

fn read_actions(documents: &[Document], names: &Names, problems: &mut Vec<Problem>) -> Actions {
    let mut actions = Actions::new();
    for (name, (document, entry)) in definitions(documents, "actions", problems) {
        let action = read(document.source(), names, problems, |reader| {
            reader.action(entry)
        });
        actions.insert(name, action);
    }
    actions
}

fn read_driver(
    source: &Arc<Source>,
    names: &Names,
    actions: &mut Actions,
    problems: &mut Vec<Problem>,
) -> Driver {
    let root = parse(source, problems);
    let root = names
        .revisions
        .apply_to_definitions(&root, source, &mut BTreeSet::new(), problems);
    read(source, names, problems, |reader| {
        reader.driver(&root, actions)
    })
}

/// Takes out the actions that nothing could follow to their end.
fn remove_endless(actions: &mut Actions, problems: &mut Vec<Problem>) {
    for name in needs::too_deep(actions) {
        if let Some(action) = actions.remove(&name) {
            problems.push(
                action
                    .site
                    .problem(format!("`{name}` calls itself, or nests past 16 actions")),
            );
        }
    }
}

fn read_features(
    documents: &[Document],
    names: &mut Names,
    actions: &Actions,
    problems: &mut Vec<Problem>,
) {
    for (name, (document, entry)) in definitions(documents, "features", problems) {
        let mut probe = read(document.source(), names, problems, |reader| {
            reader.in_suite = !document.is_own;
            reader.feature(entry, actions)
        });
        if !document.is_own {
            probe.profile = Some(document.file.profile().unwrap_or_default().to_owned());
        }
        names.features.insert(name, Arc::new(probe));
    }
}

/// Gives the cases of this revision, and the names of those that it leaves out.
fn read_cases(
    documents: Vec<Document>,
    names: &Names,
    actions: &Actions,
    problems: &mut Vec<Problem>,
) -> (Vec<Arc<Case>>, Vec<String>) {
    let by_file: Vec<_> = documents
        .into_par_iter()
        .map(|document| CasesOfFile::read(document, names, actions))
        .collect();
    let (mut cases, mut left_out) = (Vec::new(), Vec::new());
    for file in by_file {
        cases.extend(file.cases.into_iter().map(Arc::new));
        left_out.extend(file.left_out);
        problems.extend(file.problems);
    }
    (cases, left_out)
}

struct CasesOfFile {
    cases: Vec<Case>,
    left_out: Vec<String>,
    problems: Vec<Problem>,
}

impl CasesOfFile {
    fn read(document: Document, names: &Names, actions: &Actions) -> Self {
        let Document {
            file, is_own, root, ..
        } = document;
        let prefix = if is_own {
            file.stem()
        } else {
            file.stem().trim_start_matches("cases/")
        };
        let mut reader = Reader::new(&file.source, names);
        reader.in_suite = !is_own;
        let mut cases = reader.cases(&root, prefix, actions);
        if !is_own {
            for case in &mut cases {
                case.profile = Some(file.profile().unwrap_or(prefix).to_owned());
            }
        }
        Self {
            cases,
            left_out: reader.left_out,
            problems: reader.problems,
        }
    }
}

fn check_names_differ(cases: &[Arc<Case>], problems: &mut Vec<Problem>) {
    let mut seen = HashMap::new();
    for case in cases.iter().filter(|case| !case.name.is_empty()) {
        if let Some(first) = seen.insert(&case.name, &case.site) {
            problems.push(duplicate("case id", &case.name, &case.site, first));
        }
    }
}

fn check_other_profiles(cases: &[Arc<Case>], problems: &mut Vec<Problem>) {
    let profiles: BTreeSet<_> = cases
        .iter()
        .filter_map(|case| case.profile.as_deref())
        .collect();
    for case in cases {
        for name in &case.also_in {
            if !profiles.contains(name.as_str()) || case.profile.as_ref() == Some(name) {
                let problem = case.site.problem(format!("`{name}` is no other profile"));
                problems.push(problem.help(text::suggest(name, profiles.iter().copied())));
            }
        }
    }
}
