//! What any case file may refer to: the contract, schemas, requirements and the signatures of actions.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{bail, ensure};

use super::documents::{Document, definitions, read};
use crate::check::{Contract, Schemas};
use crate::source::Problem;
use crate::suite::Revisions;
use crate::suite::files::File;
use crate::suite::read::Names;
use crate::suite::revision::CONTRACT;
use crate::text;

/// `checks_suite` looks for mistakes in the suite's files as well, which tests have done for the built-in ones.
pub fn read_names(
    suite: &[File],
    revisions: Revisions,
    documents: &[Document],
    checks_suite: bool,
    problems: &mut Vec<Problem>,
) -> anyhow::Result<Names> {
    let mut schema_files = revisions.schema_files(suite);
    let contract_file = schema_files
        .remove(CONTRACT)
        .expect("each revision has a contract");
    let contract = read_contract(contract_file, suite, &revisions)?;
    let schemas = read_schemas(&schema_files, documents, checks_suite, problems)?;
    for name in contract.schema_names() {
        ensure!(
            schemas.get(name).is_some(),
            "{}: unknown schema `{name}`; {}",
            contract_file.source.path,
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
    let (of_suite, own) =
        documents.split_at(documents.partition_point(|document| !document.is_own));
    // The suite's come first, so that those which the user's replace can be kept for its own cases.
    add_requirements(of_suite, &mut names, problems);
    add_requirements(own, &mut names, problems);
    // The built-in files may name rules of a profile that is not loaded.
    let checked = if checks_suite { documents } else { own };
    for (document, entry) in definitions(checked, "requirements", &mut Vec::new()).into_values() {
        read(document.source(), &names, problems, |reader| {
            reader.check_explained(&entry.value)
        });
    }
    for (name, (document, entry)) in definitions(documents, "actions", problems) {
        let signature = read(document.source(), &names, problems, |reader| {
            reader.signature(&entry.value)
        });
        names.signatures.insert(name, signature);
    }
    Ok(names)
}

fn read_contract(file: &File, suite: &[File], revisions: &Revisions) -> anyhow::Result<Contract> {
    let mut contract: Contract = file.json()?;
    ensure!(
        contract.revision == revisions.chosen(),
        "{}: `revision` has to be {}, like its folder",
        file.source.path,
        revisions.chosen()
    );
    let lock = revisions.lock_of(revisions.chosen());
    if let Some(lock) = suite.iter().find(|file| file.name == lock) {
        contract.take_lines(&lock.source.text);
    }
    Ok(contract)
}

/// The schemas in files of their own, and those that case files define.
fn read_schemas(
    files: &BTreeMap<&str, &File>,
    documents: &[Document],
    checks_suite: bool,
    problems: &mut Vec<Problem>,
) -> anyhow::Result<Schemas> {
    let name_of = |path: &str| {
        path.rsplit_once('.')
            .map_or(path, |(stem, _)| stem)
            .to_owned()
    };
    let mut all = BTreeMap::new();
    for (path, file) in files {
        all.insert(name_of(path), file.json()?);
    }
    let written = definitions(documents, "schemas", problems);
    for (name, (_, entry)) in &written {
        all.insert(name.to_string(), entry.value.to_json());
    }
    let schemas = Schemas::new(all);

    let fault = |name: &str| schemas.get(name)?.compile().err();
    for (name, (document, entry)) in &written {
        problems.extend(fault(name).map(|why| document.source().site(entry.key_span).problem(why)));
    }
    for (path, file) in files.iter().filter(|_| checks_suite) {
        if let Some(why) = fault(&name_of(path)) {
            bail!("{}: {why}", file.source.path);
        }
    }
    Ok(schemas)
}

fn add_requirements(documents: &[Document], names: &mut Names, problems: &mut Vec<Problem>) {
    for (document, entry) in definitions(documents, "requirements", problems).into_values() {
        let requirement = read(document.source(), names, problems, |reader| {
            reader.requirement_definition(entry)
        });
        let replaced = names
            .requirements
            .insert(requirement.id.clone(), Arc::new(requirement));
        names.replaced.extend(replaced);
    }
}
