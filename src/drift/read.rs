//! Reading a file or a folder of docs, each file by its format.

use std::path::Path;

use anyhow::bail;
use rayon::prelude::*;

use super::page::Page;
use super::{markdown, openapi};
use crate::source;
use crate::suite::files::{self, File};
use crate::suite::yaml;

const MARKDOWN: &[&str] = &["md", "mdx"];
const EXTENSIONS: &[&str] = &["md", "mdx", "yaml", "yml", "json"];

pub struct DocsFile {
    pub file: File,
    /// Its absolute path with `/`, and without the extension if it is Markdown.
    pub path: String,
    /// A mistake in it matters only if it states contract.
    pub page: anyhow::Result<Page>,
}

impl DocsFile {
    /// Every way to name it, longest first: `docs/guides/a`, `guides/a`, `a`.
    pub fn possible_names(&self) -> impl Iterator<Item = &str> {
        self.path
            .match_indices('/')
            .map(|(at, _)| &self.path[at + 1..])
    }

    pub fn extension(&self) -> &str {
        &self.file.name[self.file.stem().len()..]
    }
}

/// With `/` between its parts, and none at its end.
pub fn absolute(path: &Path) -> anyhow::Result<String> {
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

/// The file that the user named, or the docs in a folder.
pub fn files(given: &Path) -> anyhow::Result<Vec<DocsFile>> {
    let files = files::read(&[given.to_owned()], EXTENSIONS)?;
    let is_named = !given.is_dir();
    let given = absolute(given)?;
    let folder_name = given.rsplit('/').next().unwrap_or_default();
    let read_one = |file: File| {
        // A folder above the given one does not make a file a schema or an example.
        let (mut path, visible_path) = if is_named {
            (given.clone(), file.source.path.clone())
        } else {
            let name = &file.name;
            (format!("{given}/{name}"), format!("{folder_name}/{name}"))
        };
        if files::has_extension(Path::new(&file.name), MARKDOWN) {
            path.truncate(path.rfind('.').unwrap_or(path.len()));
        }
        let page = read_page(&file, Path::new(&visible_path), is_named).transpose()?;
        Some(DocsFile { file, path, page })
    };
    Ok(files.into_par_iter().filter_map(read_one).collect())
}

/// `None` for a file in a folder that is no part of the docs.
fn read_page(file: &File, path: &Path, is_named: bool) -> anyhow::Result<Option<Page>> {
    if files::has_extension(path, MARKDOWN) {
        let stem = file.stem().rsplit('/').next().unwrap_or_default();
        // README, AGENTS and their kind are about the repository.
        let is_docs = is_named || stem.len() <= 3 || stem != stem.to_uppercase();
        return Ok(is_docs.then(|| markdown::read(&file.source.text)));
    }
    if file.source.text.contains("openapi") {
        let document = yaml::parse(&file.source, &mut Vec::new())
            .or_else(|problem| source::refuse(vec![problem]).map(|()| yaml::Node::empty()))?;
        if document.get("openapi").is_some() {
            return Ok(Some(openapi::read(&document, &file.source)));
        }
    }
    let is_under = |folder: &str| path.iter().any(|part| part == folder);
    let is_json = files::has_extension(path, &["json"]);
    if is_json && is_under("schemas") {
        Ok(Some(openapi::read_schema(&file.json()?)))
    } else if is_json && is_under("examples") {
        Ok(Some(openapi::read_example(&file.json()?)))
    } else if is_named {
        bail!(
            "{} is neither a docs page (.md, .mdx), an OpenAPI file, nor JSON under schemas/ or examples/",
            file.source.path
        )
    } else {
        Ok(None)
    }
}
