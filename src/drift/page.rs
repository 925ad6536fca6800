//! A docs page as its sentences, table rows and examples, whatever their layout.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

use super::{Kind, Page, Statement, squeeze};

/// Code spans, which stay, and then MDX comments, imports and tags, which go.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let attributes = r#"(?:\s+[\w-]+(?:=(?:"[^"]*"|'[^']*'|\{[^<>]*\}))?)*"#;
    let pattern = format!(
        r#"(`[^`]+`)|\{{/\*(?s:.*?)\*/\}}|(?m:^import .* from ["'].*$)|</?[A-Za-z][\w.]*{attributes}\s*/?>"#
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub fn read(page: &str) -> Page {
    let markdown = plain_markdown(page);
    let mut out = Page::default();
    // A heading with no statement of its own stands for the next section that has one.
    let mut headings: Vec<String> = Vec::new();
    let (mut section, mut words) = (String::new(), String::new());
    // The published page opens with two quotes and a title, where the source has front matter.
    let (mut in_preamble, mut quoted, mut in_diagram) = (true, 0, false);
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for event in Parser::new_ext(&markdown, options) {
        let mut push = |kind, text: &str| {
            if !text.is_empty() {
                out.statements.push(Statement::new(&section, kind, text));
                out.anchors
                    .extend(headings.drain(..).map(|it| (it, section.clone())));
            }
        };
        match event {
            Event::Text(text) => words.push_str(&text),
            Event::Code(code) => words.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            Event::Start(Tag::BlockQuote(_)) => quoted += 1,
            Event::End(TagEnd::BlockQuote(_)) => quoted -= 1,
            Event::End(TagEnd::TableCell) => words.push_str(" | "),
            Event::End(TagEnd::MetadataBlock(_) | TagEnd::Heading(HeadingLevel::H1)) => {
                words.clear()
            }
            Event::End(TagEnd::Heading(_)) => {
                in_preamble &= quoted > 0;
                section = if in_preamble {
                    String::new()
                } else {
                    slug(&words)
                };
                headings.extend((!section.is_empty()).then(|| section.clone()));
                words.clear();
            }
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => push(
                if end == TagEnd::TableHead {
                    Kind::Header
                } else {
                    Kind::Row
                },
                squeeze(&std::mem::take(&mut words)).trim_end_matches([' ', '|']),
            ),
            Event::End(TagEnd::CodeBlock) if in_diagram => words.clear(),
            Event::End(TagEnd::CodeBlock) => {
                push(Kind::Example, &squeeze(&std::mem::take(&mut words)))
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item)
            | Event::Start(Tag::List(_) | Tag::CodeBlock(_) | Tag::Table(_)) => {
                in_diagram = matches!(&event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if info.starts_with("mermaid"));
                in_preamble &= quoted > 0;
                let prose = squeeze(&std::mem::take(&mut words));
                sentences(&prose)
                    .filter(|_| !in_preamble)
                    .for_each(|sentence| push(Kind::Sentence, sentence));
            }
            _ => {}
        }
    }
    out.anchors
        .extend(headings.into_iter().map(|it| (it.clone(), it)));
    out
}

/// Without tags, and without the indentation inside them, which Markdown would read as code.
fn plain_markdown(page: &str) -> String {
    let strip = |prose: &str| {
        let replace =
            |found: &Captures| found.get(1).map_or("\n\n", |code| code.as_str()).to_owned();
        MARKUP
            .replace_all(prose, replace)
            .lines()
            .flat_map(|line| [line.trim_start(), "\n"])
            .collect::<String>()
    };
    let (mut out, mut prose, mut fence) = (String::new(), String::new(), None);
    for line in page.trim_start().lines().map(str::trim) {
        let marks = line
            .split(|c| c != '`' && c != '~')
            .next()
            .filter(|marks| marks.len() >= 3);
        match fence {
            None if marks.is_none() => {
                prose.extend([line, "\n"]);
                continue;
            }
            None => {
                out += &strip(&std::mem::take(&mut prose));
                fence = marks;
            }
            Some(opening) if marks == Some(line) && line.starts_with(opening) => fence = None,
            Some(_) => {}
        }
        out.extend([line, "\n"]);
    }
    out + &strip(&prose)
}

pub fn sentences(prose: &str) -> impl Iterator<Item = &str> {
    let ends = prose.match_indices(' ').map(|(at, _)| at).filter(|at| {
        let before = &prose[..*at];
        before.ends_with(['.', '!', '?'])
            && !["e.g.", "i.e."].iter().any(|short| before.ends_with(short))
    });
    let mut start = 0;
    ends.chain([prose.len()])
        .map(move |end| prose[std::mem::replace(&mut start, end)..end].trim())
}

/// A heading's anchor, as GitHub makes it.
fn slug(heading: &str) -> String {
    heading
        .trim()
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}
