//! Text files that users write, and positions in them.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

pub const MAX_BYTES: u64 = 16 << 20;
/// How many problems [`refuse`] shows. It only counts the rest.
pub const PROBLEMS_SHOWN: usize = 200;

/// A file's text, with `\n` for every line end and no byte order mark.
pub struct Source {
    pub path: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: impl Into<String>, text: &str) -> Arc<Self> {
        let mut text = text.trim_start_matches('\u{feff}').to_owned();
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Arc::new(Self {
            path: path.into(),
            text,
            line_starts: OnceLock::new(),
        })
    }

    pub fn read(path: &Path) -> anyhow::Result<Arc<Self>> {
        Ok(Self::new(
            path.display().to_string(),
            &Self::read_exactly(path)?,
        ))
    }

    /// The text with its byte order mark and line ends as they are.
    pub fn read_exactly(path: &Path) -> anyhow::Result<String> {
        let name = path.display().to_string();
        let mut bytes = Vec::with_capacity(8 << 10);
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "{name} is larger than the limit of 16 MiB"
        );
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = memchr::memchr_iter(b'\n', valid).count() + 1;
            anyhow!("{name}:{line}: this is not UTF-8 text; save the file as UTF-8")
        })
    }

    /// The number of the line that holds a byte, from 1, and where that line starts.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }

    pub fn at(&self, span: Span) -> &str {
        self.text
            .get(span.start as usize..span.end as usize)
            .unwrap_or_default()
    }

    pub fn site(self: &Arc<Self>, span: Span) -> Site {
        Site {
            source: self.clone(),
            span,
            origin: None,
        }
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end.max(start) as u32,
        }
    }

    /// Some bytes inside this one.
    pub fn part(self, offset: usize, length: usize) -> Self {
        let start = self.start as usize + offset;
        Self::new(start, start + length)
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// From the start of this one to the end of both.
    pub fn to(self, other: Self) -> Self {
        Self {
            start: self.start,
            end: self.end.max(other.end),
        }
    }
}

/// A span together with its file. For a report it becomes a [`Location`].
#[derive(Clone)]
pub struct Site {
    pub source: Arc<Source>,
    pub span: Span,
    /// The anchor, row or helper in which this place's check is written.
    pub origin: Option<Arc<Site>>,
}

impl Site {
    pub fn contains(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.span.contains(other.span)
    }

    pub fn line(&self) -> usize {
        self.source.line_of(self.span.start as usize).0
    }

    /// `clean` sees each piece of the line whole, before it is cut to fit a terminal.
    pub fn locate(&self, clean: impl Fn(&str) -> String) -> Location {
        Location {
            origin: self
                .origin
                .as_ref()
                .map(|origin| Box::new(origin.locate_without_origin(&clean))),
            ..self.locate_without_origin(&clean)
        }
    }

    fn locate_without_origin(&self, clean: impl Fn(&str) -> String) -> Location {
        let all = &self.source.text;
        let start = all.floor_char_boundary(self.span.start as usize);
        let (line, line_start) = self.source.line_of(start);
        let line_end = all[start..]
            .find('\n')
            .map_or(all.len(), |length| start + length);
        let end = all
            .floor_char_boundary(self.span.end as usize)
            .min(line_end);
        let piece = |from: usize, to: usize| clean(&all[from..to].replace('\t', " "));
        Location {
            file: text::line(&self.source.path),
            line,
            column: all[line_start..start].chars().count() + 1,
            excerpt: [
                text::tail(&piece(line_start, start), 100),
                text::head(&piece(start, end), 100),
                text::head(&piece(end, line_end), 60),
            ],
            origin: None,
        }
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem {
            site: self.clone(),
            message: message.into(),
            help: None,
        }
    }
}

/// A place in a case file.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The line in three pieces: before the place, the place, and after it.
    pub excerpt: [String; 3],
    /// The anchor, row or helper in which this place's check is written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Box<Location>>,
}

impl Location {
    /// The line with the place underlined, as a compiler shows it.
    pub fn underlined(&self, label: &str) -> String {
        let [before, marked, after] = &self.excerpt;
        let gutter = " ".repeat(self.line.to_string().len());
        let indent = " ".repeat(before.chars().count());
        let carets = "^".repeat(marked.chars().count().max(1));
        let line = self.line;
        let shown = format!(
            "{gutter} |\n{line} | {before}{marked}{after}\n{gutter} | {indent}{carets} {label}"
        );
        match &self.origin {
            Some(origin) => format!(
                "{}\n  ::: {origin}\n{}",
                shown.trim_end(),
                origin.underlined("checked here")
            ),
            None => shown.trim_end().to_owned(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A mistake in a user's file.
pub struct Problem {
    pub site: Site,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |words: &str| text::head(&text::line(words), 400);
        let location = self.site.locate(text::line);
        let help = self.help.as_deref().map(short).unwrap_or_default();
        write!(
            f,
            "{}\n --> {location}\n{}",
            short(&self.message),
            location.underlined(&help)
        )
    }
}

/// Every mistake found in one pass, as one error.
pub fn refuse(mut problems: Vec<Problem>) -> anyhow::Result<()> {
    // Rows and aliases repeat a mistake that was written once.
    fn key(problem: &Problem) -> (&str, Span, &str) {
        (
            &problem.site.source.path,
            problem.site.span,
            &problem.message,
        )
    }
    problems.sort_by(|a, b| key(a).cmp(&key(b)));
    problems.dedup_by(|a, b| key(a) == key(b));
    let mut shown: Vec<String> = problems
        .iter()
        .take(PROBLEMS_SHOWN)
        .map(Problem::to_string)
        .collect();
    if problems.len() > PROBLEMS_SHOWN {
        shown.push(format!(
            "and at least {} more",
            problems.len() - PROBLEMS_SHOWN
        ));
    }
    ensure!(shown.is_empty(), shown.join("\n\nerror: "));
    Ok(())
}
