//! The project's own pages, and the examples in them.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::project_file;

/// The text and the path of each.
pub fn pages() -> Vec<(String, String)> {
    let docs = std::fs::read_dir(project_file("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path().display().to_string());
    let paths = docs
        .chain([project_file("README.md")])
        .filter(|path| path.ends_with(".md"));
    paths
        .map(|path| (std::fs::read_to_string(&path).unwrap(), path))
        .collect()
}

/// The code blocks of one language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let events: Vec<_> = pulldown_cmark::TextMergeStream::new(Parser::new(page)).collect();
    let block = |pair: &[Event]| match pair {
        [
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))),
            Event::Text(text),
        ] if **info == *language => Some(text.to_string()),
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}
