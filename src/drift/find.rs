//! Which page each file is, and which locked pages a folder no longer has.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use super::ignore::Ignore;
use super::lock::Lock;
use super::page::{Page, State};
use super::read::{self, DocsFile};

/// The pages that state contract, the deleted ones among them, and how many others there are.
pub fn pages(
    paths: &[PathBuf],
    lock: &Lock,
    ignore: &Ignore,
) -> anyhow::Result<(Vec<Page>, usize)> {
    let namer = Namer::new(lock, ignore);
    let mut pages = Vec::new();
    let mut ignored = 0;
    let mut seen_files = HashSet::new();
    let mut file_of_page: HashMap<String, String> = HashMap::new();
    // The locked pages that the given folders should hold.
    let mut expected = HashSet::new();
    for path in paths {
        let files = read::files(path)?;
        let mut root = None;
        if path.is_dir() {
            let folder = read::absolute(path)? + "/";
            root = namer.root_of(&files, &folder);
            if let Some(root) = &root {
                let is_inside = |name: &&String| format!("{root}{name}").starts_with(&folder);
                expected.extend(lock.pages.keys().filter(is_inside));
            }
        }
        for found in files {
            if !seen_files.insert((found.path.clone(), found.extension().to_owned())) {
                continue;
            }
            let name = namer.name(&found, root.as_deref()).to_owned();
            if ignore.leaves_out(&name) {
                ignored += 1;
                continue;
            }
            let file = &found.file.source.path;
            if let Some(other) = file_of_page.insert(name.clone(), file.clone()) {
                bail!("{other} and {file} are both the page {name}; give one of them");
            }
            let state = if lock.pages.contains_key(&name) {
                State::Locked
            } else if !path.is_dir() || ignore.states_contract(&name).is_some() {
                State::New
            } else {
                State::Undecided
            };
            pages.push(Page {
                name,
                state,
                ..found.page?
            });
        }
    }
    ensure!(
        pages.len() + ignored > 0,
        "there is no docs page or OpenAPI file among those"
    );
    for name in expected {
        if !file_of_page.contains_key(name) && !ignore.leaves_out(name) {
            pages.push(Page {
                name: name.clone(),
                state: State::Deleted,
                ..Page::default()
            });
        }
    }
    pages.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((pages, ignored))
}

/// Gives files the names by which the lock knows them.
struct Namer<'a> {
    lock: &'a Lock,
    ignore: &'a Ignore,
    /// The locked pages, by their file name without its extension.
    by_stem: HashMap<&'a OsStr, Vec<&'a str>>,
    /// The locked pages, once for each statement that has the hash.
    by_hash: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Namer<'a> {
    fn new(lock: &'a Lock, ignore: &'a Ignore) -> Self {
        let mut by_stem: HashMap<&OsStr, Vec<&str>> = HashMap::new();
        let mut by_hash: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, fingerprints) in &lock.pages {
            by_stem.entry(stem(name)).or_default().push(name);
            for fingerprint in fingerprints {
                by_hash.entry(&fingerprint.hash).or_default().push(name);
            }
        }
        Self {
            lock,
            ignore,
            by_stem,
            by_hash,
        }
    }

    /// Where the docs start: the place from which most files have the path of a locked page. That may
    /// be above or below the folder. `None` if the folder holds loose copies and not a tree of docs.
    fn root_of(&self, files: &[DocsFile], folder: &str) -> Option<String> {
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        let mut loose_copies = 0;
        for found in files {
            let is_at_top = !found.file.name.contains('/');
            let mut names = found.possible_names();
            if let Some(name) = names.find(|name| self.lock.pages.contains_key(*name)) {
                let root = &found.path[..found.path.len() - name.len()];
                *votes.entry(root).or_default() += 1;
            } else if is_at_top && self.by_stem.contains_key(stem(&found.file.name)) {
                loose_copies += 1;
            }
        }
        let best = votes.into_iter().rev().max_by_key(|(_, votes)| *votes);
        let (root, votes) = best.unwrap_or((folder, 0));
        (loose_copies == 0 || votes > loose_copies).then(|| root.to_owned())
    }

    /// Its path below the root of the docs. Without one, the best guess from its folders, and then from its text.
    fn name<'n>(&'n self, found: &'n DocsFile, root: Option<&str>) -> &'n str {
        if let Some(root) = root
            && let Some(name) = found.path.strip_prefix(root)
        {
            return name;
        }
        let file_name = found.possible_names().last().unwrap_or(&found.path);
        for name in found.possible_names().filter(|name| *name != file_name) {
            let folder = &name[..name.len() - file_name.len()];
            if self.is_locked_folder(folder) || self.ignore.states_contract(name).is_some() {
                return name;
            }
        }
        match &found.page {
            Ok(page) => self.most_alike(file_name, page).unwrap_or(file_name),
            Err(_) => file_name,
        }
    }

    fn is_locked_folder(&self, folder: &str) -> bool {
        let next = self.lock.pages.range(folder.to_owned()..).next();
        next.is_some_and(|(name, _)| name.starts_with(folder))
    }

    /// The locked page that a file is a version of: by its file name, or else by what it says.
    fn most_alike(&self, file_name: &str, page: &Page) -> Option<&'a str> {
        let mut shared_statements: HashMap<&str, usize> = HashMap::new();
        for name in self.by_stem.get(stem(file_name)).into_iter().flatten() {
            shared_statements.insert(name, 0);
        }
        let hashes: HashSet<&str> = page.fingerprints.iter().map(|it| &*it.hash).collect();
        for name in hashes
            .iter()
            .filter_map(|it| self.by_hash.get(it))
            .flatten()
        {
            *shared_statements.entry(name).or_default() += 1;
        }
        let mut best = None;
        for (name, shared) in shared_statements {
            // Many folders have an index, so that name alone says nothing.
            let same_name = stem(name) == stem(file_name) && (shared > 0 || file_name != "index");
            let size = self.lock.pages[name].len().max(page.fingerprints.len());
            if same_name || shared * 2 > size {
                best = best.max(Some((same_name, shared, name)));
            }
        }
        best.map(|(.., name)| name)
    }
}

fn stem(name: &str) -> &OsStr {
    Path::new(name).file_stem().unwrap_or_default()
}
