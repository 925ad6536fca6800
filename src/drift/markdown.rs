//! A docs page as its sentences, table rows and examples, whatever their layout.

use std::mem::take;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

use super::page::{Anchors, Page};
use super::statement::{Kind, Statement, normalize, sentences};

/// Code spans, which stay, and then MDX comments, imports and tags, which go.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let attributes = r#"(?:\s+[\w-]+(?:=(?:"[^"]*"|'[^']*'|\{[^<>]*\}))?)*"#;
    let pattern = format!(
        r#"(`[^`]+`)|\{{/\*(?s:.*?)\*/\}}|(?m:^import .* from ["'].*$)|</?[A-Za-z][\w.]*{attributes}\s*/?>"#
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub fn read(page: &str) -> Page {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = Reader::default();
    for event in Parser::new_ext(&plain_markdown(page), options) {
        reader.handle(event);
    }
    for heading in reader.empty_headings {
        reader.anchors.insert(heading.clone(), heading);
    }
    Page {
        anchors: reader.anchors,
        ..Page::new(reader.statements)
    }
}

#[derive(Default)]
struct Reader {
    statements: Vec<Statement>,
    anchors: Anchors,
    /// The slug of the last heading.
    section: String,
    /// Headings with no statement yet. Each stands for the next section that has one.
    empty_headings: Vec<String>,
    /// Of the block that is being read.
    text: String,
    /// The published page opens with two quotes and a title, where the source has front matter.
    is_past_preamble: bool,
    quote_depth: usize,
    is_in_diagram: bool,
}

impl Reader {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Text(text) => self.text.push_str(&text),
            Event::Code(code) => self.text.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            Event::Start(Tag::BlockQuote(_)) => self.quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quote_depth -= 1,
            Event::End(TagEnd::MetadataBlock(_) | TagEnd::Heading(HeadingLevel::H1)) => {
                self.text.clear()
            }
            Event::End(TagEnd::Heading(_)) => self.end_heading(),
            Event::End(TagEnd::TableCell) => self.text.push_str(" | "),
            Event::End(TagEnd::TableHead) => self.end_row(Kind::Header),
            Event::End(TagEnd::TableRow) => self.end_row(Kind::Row),
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_prose();
                self.is_in_diagram =
                    matches!(kind, CodeBlockKind::Fenced(info) if info.starts_with("mermaid"));
            }
            Event::End(TagEnd::CodeBlock) => {
                let code = take(&mut self.text);
                if !self.is_in_diagram {
                    self.add(Kind::Example, &normalize(&code));
                }
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item)
            | Event::Start(Tag::List(_) | Tag::Table(_)) => self.end_prose(),
            _ => {}
        }
    }

    fn end_heading(&mut self) {
        let heading = take(&mut self.text);
        self.is_past_preamble |= self.quote_depth == 0;
        if self.is_past_preamble {
            self.section = slug(&heading);
            if !self.section.is_empty() {
                self.empty_headings.push(self.section.clone());
            }
        }
    }

    fn end_row(&mut self, kind: Kind) {
        let row = normalize(&take(&mut self.text));
        self.add(kind, row.trim_end_matches([' ', '|']));
    }

    fn end_prose(&mut self) {
        let prose = normalize(&take(&mut self.text));
        self.is_past_preamble |= self.quote_depth == 0;
        if self.is_past_preamble {
            for sentence in sentences(&prose) {
                self.add(Kind::Sentence, sentence);
            }
        }
    }

    fn add(&mut self, kind: Kind, text: &str) {
        if text.is_empty() {
            return;
        }
        self.statements
            .push(Statement::new(&self.section, kind, text));
        for heading in self.empty_headings.drain(..) {
            self.anchors.insert(heading, self.section.clone());
        }
    }
}

/// Without MDX markup, except in code blocks, and without indentation, which Markdown would read as code.
fn plain_markdown(page: &str) -> String {
    let mut out = String::new();
    let mut prose = String::new();
    let mut open_fence = None;
    for line in page.trim_start().lines().map(str::trim) {
        let fence = fence_at_start(line);
        if let Some(opening) = open_fence {
            out.extend([line, "\n"]);
            if fence == Some(line) && line.starts_with(opening) {
                open_fence = None;
            }
        } else if fence.is_some() {
            out += &without_markup(&take(&mut prose));
            out.extend([line, "\n"]);
            open_fence = fence;
        } else {
            prose.extend([line, "\n"]);
        }
    }
    out + &without_markup(&prose)
}

/// The three or more backticks or tildes that open or close a code block.
fn fence_at_start(line: &str) -> Option<&str> {
    let length = line.len() - line.trim_start_matches(['`', '~']).len();
    (length >= 3).then(|| &line[..length])
}

fn without_markup(prose: &str) -> String {
    let replace = |found: &Captures| found.get(1).map_or("\n\n", |code| code.as_str()).to_owned();
    MARKUP
        .replace_all(prose, replace)
        .lines()
        .flat_map(|line| [line.trim_start(), "\n"])
        .collect()
}

/// A heading's anchor, as GitHub makes it.
fn slug(heading: &str) -> String {
    heading
        .trim()
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}
