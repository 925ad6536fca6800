//! Which page each file is, and which locked pages a folder no longer has.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use rayon::prelude::*;

use super::lock::{Lock, Print};
use super::{Ignore, Page, State, openapi, page};
use crate::source;
use crate::suite::files::{self, File};
use crate::suite::yaml;

const PROSE: &[&str] = &["md", "mdx"];
const READ: &[&str] = &["md", "mdx", "yaml", "yml", "json"];

struct Found {
    file: File,
    /// Its whole path with `/`, and without the extension of a prose page.
    path: String,
    /// A mistake in it matters only if it states contract.
    page: anyhow::Result<Page>,
}

impl Found {
    /// Every way to name it, longest first: `docs/guides/a`, `guides/a`, `a`.
    fn endings(&self) -> impl Iterator<Item = &str> {
        self.path
            .match_indices('/')
            .map(|(at, _)| &self.path[at + 1..])
    }
}

/// The pages that state contract, the deleted ones among them, and how many others there are.
pub fn pages(
    paths: &[PathBuf],
    lock: &Lock,
    ignore: &Ignore,
) -> anyhow::Result<(Vec<Page>, usize)> {
    let mut pages: BTreeMap<String, (File, Page)> = BTreeMap::new();
    let (mut seen, mut expected, mut ignored) = (HashSet::new(), HashSet::new(), 0);
    for path in paths {
        let mut found = read(path)?;
        let folder = whole_path(path)? + "/";
        let root = root_of(&found, &folder, lock).filter(|_| path.is_dir());
        if let Some(root) = &root {
            let is_inside = |name: &&String| format!("{root}{name}").starts_with(&folder);
            expected.extend(lock.pages.keys().filter(is_inside));
        }
        found.retain(|it| seen.insert((it.path.clone(), extension(&it.file))));
        for it in found {
            let name = match root.as_ref().and_then(|root| it.path.strip_prefix(root)) {
                Some(name) => name,
                None => name_alone(&it, lock, ignore),
            };
            let name = name.to_owned();
            if ignore.has(&name) {
                ignored += 1;
                continue;
            }
            if let Some((other, _)) = pages.get(&name) {
                let (first, second) = (&other.source.path, &it.file.source.path);
                bail!("{first} and {second} are both the page {name}; give one of them");
            }
            let state = if lock.pages.contains_key(&name) {
                State::Locked
            } else if !path.is_dir() || ignore.states_contract(&name).is_some() {
                State::New
            } else {
                State::Undecided
            };
            let page = Page {
                name: name.clone(),
                state,
                ..it.page?
            };
            pages.insert(name, (it.file, page));
        }
    }
    ensure!(
        pages.len() + ignored > 0,
        "there is no docs page or OpenAPI file among those"
    );
    expected.retain(|name| !pages.contains_key(*name) && !ignore.has(name));
    let mut pages: Vec<Page> = pages.into_values().map(|(_, page)| page).collect();
    pages.extend(expected.into_iter().map(|name| Page {
        name: name.clone(),
        state: State::Deleted,
        ..Page::default()
    }));
    pages.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((pages, ignored))
}

fn extension(file: &File) -> String {
    file.name[file.stem().len()..].to_owned()
}

fn whole_path(path: &Path) -> anyhow::Result<String> {
    let whole = if path.is_dir() {
        path.canonicalize()?
    } else {
        let folder = path.parent().filter(|it| it.is_dir());
        let folder = folder.unwrap_or(Path::new(".")).canonicalize()?;
        folder.join(path.file_name().unwrap_or_default())
    };
    let whole = whole
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    Ok(crate::text::line(whole.trim_end_matches('/')))
}

fn read(path: &Path) -> anyhow::Result<Vec<Found>> {
    let files = files::read(&[path.to_owned()], READ)?;
    let (whole, is_named) = (whole_path(path)?, !path.is_dir());
    let last_part = whole.rsplit('/').next().unwrap_or_default();
    let read_one = |file: File| {
        let (mut path, shown) = if is_named {
            (whole.clone(), file.source.path.clone())
        } else {
            let name = &file.name;
            (format!("{whole}/{name}"), format!("{last_part}/{name}"))
        };
        if files::has_extension(Path::new(&file.name), PROSE) {
            path.truncate(path.rfind('.').unwrap_or(path.len()));
        }
        let page = read_page(&file, Path::new(&shown), is_named).transpose()?;
        let page = page.map(|page| Page {
            prints: page.statements.iter().map(Print::of).collect(),
            ..page
        });
        Some(Found { file, path, page })
    };
    Ok(files.into_par_iter().filter_map(read_one).collect())
}

/// `None` for a file in a folder that is no part of the docs.
fn read_page(file: &File, path: &Path, is_named: bool) -> anyhow::Result<Option<Page>> {
    if files::has_extension(path, PROSE) {
        let stem = file.stem().rsplit('/').next().unwrap_or_default();
        // README, AGENTS and their kind are about the repository.
        let is_docs = is_named || stem.len() <= 3 || stem != stem.to_uppercase();
        return Ok(is_docs.then(|| page::read(&file.source.text)));
    }
    if file.source.text.contains("openapi") {
        let document = yaml::parse(&file.source, &mut Vec::new())
            .or_else(|problem| source::refuse(vec![problem]).map(|()| yaml::Node::empty()))?;
        if document.get("openapi").is_some() {
            return Ok(Some(openapi::read(&document, &file.source)));
        }
    }
    let is_under = |folder: &str| path.iter().any(|part| part == folder);
    match files::has_extension(path, &["json"]) {
        true if is_under("schemas") => Ok(Some(openapi::read_schema(&file.json()?))),
        true if is_under("examples") => Ok(Some(openapi::read_example(&file.json()?))),
        _ if is_named => bail!(
            "{} is neither a docs page (.md, .mdx), an OpenAPI file, nor JSON under schemas/ or examples/",
            file.source.path
        ),
        _ => Ok(None),
    }
}

/// Where the docs start: the place from which most files have the path of a locked page. That may
/// be above or below the folder. `None` if the folder holds loose copies and not a tree of docs.
fn root_of(found: &[Found], folder: &str, lock: &Lock) -> Option<String> {
    let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
    let stems: HashSet<_> = lock
        .pages
        .keys()
        .map(Path::new)
        .map(Path::file_stem)
        .collect();
    let mut loose = 0;
    for it in found {
        match it.endings().find(|name| lock.pages.contains_key(*name)) {
            Some(name) => {
                *votes
                    .entry(&it.path[..it.path.len() - name.len()])
                    .or_default() += 1
            }
            None if it.file.name.contains('/') => {}
            None => loose += usize::from(stems.contains(&Path::new(&it.file.name).file_stem())),
        }
    }
    let best = votes.into_iter().rev().max_by_key(|(_, votes)| *votes);
    let (root, votes) = best.unwrap_or((folder, 0));
    (loose == 0 || votes > loose).then(|| root.to_owned())
}

/// The name of a file that comes without its tree.
fn name_alone<'a>(it: &'a Found, lock: &'a Lock, ignore: &Ignore) -> &'a str {
    let own = it.endings().last().unwrap_or(&it.path);
    let is_in_a_locked_folder = |name: &&str| {
        let folder = &name[..name.len() - own.len()];
        let next = lock.pages.range(folder.to_owned()..).next();
        !folder.is_empty() && next.is_some_and(|(locked, _)| locked.starts_with(folder))
    };
    let is_listed = |name: &&str| ignore.states_contract(name).is_some();
    let by_path = |name: &&str| lock.pages.contains_key(*name) || is_in_a_locked_folder(name);
    it.endings()
        .find(|name| *name != own && (by_path(name) || is_listed(name)))
        .or_else(|| most_alike(own, &it.page.as_ref().ok()?.prints, lock))
        .unwrap_or(own)
}

/// The locked page that a file is a version of: by its file name, or else by what it says.
fn most_alike<'l>(name: &str, prints: &[Print], lock: &'l Lock) -> Option<&'l str> {
    let hashes: HashSet<&str> = prints.iter().map(|print| print.hash.as_str()).collect();
    let stem = Path::new(name).file_stem();
    let score = |(known, locked): (&'l String, &Vec<Print>)| {
        let is_shared = |print: &&Print| hashes.contains(print.hash.as_str());
        let shared = locked.iter().filter(is_shared).count();
        // Many folders have an index, so that name alone says nothing.
        let same_name = Path::new(known).file_stem() == stem && (shared > 0 || name != "index");
        let fits = same_name || shared * 2 > locked.len().max(prints.len());
        fits.then_some((same_name, shared, known.as_str()))
    };
    let (.., known) = lock.pages.iter().filter_map(score).max()?;
    Some(known)
}
