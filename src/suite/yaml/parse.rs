//! YAML text to nodes, within limits of size and depth.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use granit_parser::{Event, Marker, Parser, ScalarStyle};
use serde_json::Number;

use super::node::{Data, Entry, Node};
use crate::source::{Problem, Source, Span};

const MAX_DEPTH: usize = 64;
pub const MAX_NODES: usize = 2_000_000;

/// Reads one document. Mistakes that leave the rest readable go to `problems`.
pub fn parse(source: &Arc<Source>, problems: &mut Vec<Problem>) -> Result<Node, Problem> {
    let mut builder = Builder {
        source,
        problems,
        open: Vec::new(),
        done: Vec::new(),
        anchors: HashMap::default(),
        texts: HashSet::with_capacity(64),
        nodes: 0,
    };
    for next in Parser::new_from_str(&source.text) {
        let (event, at) = next.map_err(|error| {
            syntax_problem(source, builder.offset(error.marker()), &error.info())
        })?;
        let span = Span::new(builder.offset(&at.start), builder.offset(&at.end));
        builder
            .take(event, span)
            .map_err(|message| source.site(span).problem(message))?;
    }
    let mut documents = builder
        .done
        .into_iter()
        .filter(|node| !matches!(node.data, Data::Null));
    let first = documents.next().unwrap_or_else(Node::empty);
    match documents.next() {
        Some(second) => Err(source
            .site(second.span)
            .problem("a second YAML document")
            .help("use one per file")),
        None => Ok(first),
    }
}

/// The parser's complaint at an offset, or its likely cause.
fn syntax_problem(source: &Arc<Source>, at: usize, complaint: &str) -> Problem {
    // The parser notices an odd space on the line after, or some lines later.
    let (_, line_start) = source.line_of(at);
    let start = source
        .text
        .floor_char_boundary(line_start.saturating_sub(300));
    let line_end = source.text[at..]
        .find('\n')
        .map_or(source.text.len(), |length| at + length);
    if let Some(cause) = odd_space(source, Span::new(start, line_end)) {
        return cause;
    }
    let problem = source
        .site(Span::new(at, at))
        .problem(format!("invalid YAML: {complaint}"));
    if source.text[..at].ends_with('$') {
        problem.help("inside { } or [ ], quote text that has `${`")
    } else {
        problem
    }
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    problems: &'a mut Vec<Problem>,
    /// Collections that have begun: where, their anchor, and where their children start in `done`.
    open: Vec<(Span, usize, usize)>,
    done: Vec<Node>,
    anchors: HashMap<usize, Node>,
    /// Keys and values repeat, and live as long as the cases do.
    texts: HashSet<Arc<str>>,
    nodes: usize,
}

impl Builder<'_> {
    fn offset(&self, marker: &Marker) -> usize {
        marker.byte_offset().unwrap_or(self.source.text.len())
    }

    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), String> {
        let (node, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                self.grow(1, 0)?;
                let data = match tag {
                    None if matches!(style, ScalarStyle::Plain { .. }) => self.plain(&value, span),
                    Some(tag) if !tag.is_yaml_core_schema_tag("str") => {
                        return Err("YAML tags are not supported".into());
                    }
                    _ => self.text(&value),
                };
                (Node { span, data }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = self
                    .anchors
                    .get(&anchor_id)
                    .ok_or("an alias inside its own anchor")?
                    .clone();
                let (nodes, depth) = node.size();
                self.grow(nodes, depth)?;
                // A number or a boolean keeps its own place, where its spelling is.
                let is_spelt = matches!(node.data, Data::Number(_) | Data::Bool(_));
                (
                    if is_spelt {
                        node
                    } else {
                        Node { span, ..node }
                    },
                    0,
                )
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.grow(1, 1)?;
                self.open.push((span, anchor_id, self.done.len()));
                return Ok(());
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let (start, anchor, first) = self
                    .open
                    .pop()
                    .ok_or("a collection ends that never began")?;
                let data = match event {
                    Event::SequenceEnd { .. } => Data::List(self.done.drain(first..).collect()),
                    _ => self.mapping(first),
                };
                (
                    Node {
                        span: start.to(span),
                        data,
                    },
                    anchor,
                )
            }
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        self.done.push(node);
        Ok(())
    }

    fn grow(&mut self, nodes: usize, depth: usize) -> Result<(), String> {
        self.nodes += nodes;
        if self.nodes > MAX_NODES {
            return Err(format!(
                "past the limit of {MAX_NODES} nodes, with aliases expanded"
            ));
        }
        if self.open.len() + depth > MAX_DEPTH {
            return Err(format!("nested past the limit of {MAX_DEPTH} levels"));
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Data {
        Data::Text(self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::<str>::from(text);
            self.texts.insert(text.clone());
            text
        }))
    }

    fn plain(&mut self, text: &str, span: Span) -> Data {
        if !text.is_ascii() {
            self.problems.extend(odd_space(self.source, span));
        }
        match text {
            "" | "~" | "null" | "Null" | "NULL" => return Data::Null,
            "true" | "True" | "TRUE" => return Data::Bool(true),
            "false" | "False" | "FALSE" => return Data::Bool(false),
            _ if !is_yaml_number(text) => return self.text(text),
            _ => {}
        }
        match text.parse::<Number>() {
            // A whole number past 64 bits would lose digits.
            Ok(number) if !number.is_f64() || text.contains(['.', 'e', 'E']) => {
                Data::Number(number)
            }
            _ => {
                let problem = self
                    .source
                    .site(span)
                    .problem(format!("`{text}` would change on its way to JSON"));
                self.problems
                    .push(problem.help(format!("quote it, \"{text}\", or write a plain number")));
                Data::Text(text.into())
            }
        }
    }

    fn mapping(&mut self, first: usize) -> Data {
        let mut entries = Vec::with_capacity((self.done.len() - first) / 2);
        let mut merged = Vec::new();
        let mut children = self.done.drain(first..);
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            let mut complain =
                |span, message| self.problems.push(self.source.site(span).problem(message));
            let name = match key.data {
                Data::Text(name) => name,
                Data::List(_) | Data::Map(_) => {
                    complain(
                        key.span,
                        "a key must be text; inside { } or [ ], quote text that has `${`",
                    );
                    continue;
                }
                _ => self.source.at(key.span).into(),
            };
            if &*name != "<<" {
                entries.push(Entry {
                    key: name,
                    key_span: key.span,
                    value,
                });
            } else if value
                .one_or_many()
                .iter()
                .all(|node| matches!(node.data, Data::Map(_)))
            {
                merged.extend(value.one_or_many().iter().flat_map(Node::entries).cloned());
            } else {
                complain(value.span, "`<<` takes a mapping or a list of them");
            }
        }
        drop(children);
        if entries.len() + merged.len() > 1 {
            let mut seen = HashSet::with_capacity(entries.len());
            for entry in entries.iter().filter(|entry| !seen.insert(&*entry.key)) {
                let problem = self
                    .source
                    .site(entry.key_span)
                    .problem(format!("duplicate key `{}`", entry.key));
                self.problems.push(problem.help("keep one of the two"));
            }
            let inherited: Vec<Entry> = merged
                .iter()
                .filter(|entry| seen.insert(&*entry.key))
                .cloned()
                .collect();
            merged = inherited;
        }
        Data::Map(merged.into_iter().chain(entries).collect())
    }
}

/// A character that looks like a space, at a place where YAML needs a real one or would trim it.
fn odd_space(source: &Arc<Source>, span: Span) -> Option<Problem> {
    let text = source.at(span);
    let is_odd = |c: char| {
        !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}'))
    };
    let is_structural = |at: usize, c: char| {
        let before = text[..at]
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_matches(' ');
        let after = &text[at + c.len_utf8()..];
        before.is_empty()
            || before == "-"
            || before.ends_with(':')
            || after.is_empty()
            || after.starts_with('\n')
    };
    let (at, c) = text
        .char_indices()
        .filter(|(_, c)| is_odd(*c))
        .take(100)
        .find(|(at, c)| is_structural(*at, *c))?;
    let name = if c == '\u{a0}' {
        "a no-break space"
    } else {
        "an unusual space"
    };
    let problem = source.site(span.part(at, c.len_utf8())).problem(format!(
        "{name} (U+{:04X}) is no space to YAML",
        u32::from(c)
    ));
    Some(problem.help("type a plain space here, or put the text in quotes"))
}

/// Whether YAML 1.2's core schema reads this as a number.
fn is_yaml_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let radix = |prefix, base| {
        text.strip_prefix(prefix).is_some_and(|digits: &str| {
            !digits.is_empty() && digits.chars().all(|c| c.is_digit(base))
        })
    };
    unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (text.parse::<f64>().is_ok()
            || radix("0x", 16)
            || radix("0o", 8)
            || [".inf", ".nan"]
                .iter()
                .any(|word| unsigned.eq_ignore_ascii_case(word)))
}
