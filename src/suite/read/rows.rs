//! Tables: one written case becomes one case per row, before anything else reads it.

use std::collections::BTreeSet;

use super::Reader;
use crate::source::Span;
use crate::suite::revision::is_a_date;
use crate::suite::values::expr::{self, Expr, Path, Piece, Segment};
use crate::suite::yaml::{Data, Entry, MAX_NODES, Node};
use crate::text;

struct Row {
    name: String,
    cells: Vec<Entry>,
}

/// A cell may use other cells, this many times over.
const MAX_HOPS: usize = 4;

/// The cells of all tables in a file, since its cases may share steps that only some of them fill in.
pub fn columns(cases: &[Node]) -> BTreeSet<&str> {
    let tables = cases
        .iter()
        .flat_map(versions)
        .filter_map(|case| case.get("rows"))
        .flat_map(Node::one_or_many);
    let rows = tables
        .flat_map(Node::entries)
        .flat_map(|row| versions(&row.value));
    rows.flat_map(Node::entries)
        .map(|cell| &*cell.key)
        .collect()
}

/// A mapping, and what each revision changes in it.
fn versions(node: &Node) -> impl Iterator<Item = &Node> {
    let changes = node.entries().iter().filter(|entry| is_a_date(&entry.key));
    std::iter::once(node).chain(changes.map(|entry| &entry.value))
}

impl Reader<'_> {
    /// The cases that a written one stands for, each with its name.
    pub fn rows_of(
        &mut self,
        case: &Node,
        name: &str,
        columns: &BTreeSet<&str>,
    ) -> Vec<(String, Node)> {
        let Some(tables) = case.get("rows") else {
            return vec![(name.to_owned(), case.clone())];
        };
        let rows = self.expand(case, name, tables, columns).into_iter();
        rows.map(|(row, filled)| (format!("{name}/{row}"), filled))
            .collect()
    }

    /// The case as each row fills it in.
    fn expand(
        &mut self,
        case: &Node,
        name: &str,
        tables: &Node,
        columns: &BTreeSet<&str>,
    ) -> Vec<(String, Node)> {
        let mut rows = vec![Row {
            name: String::new(),
            cells: Vec::new(),
        }];
        for table in tables.one_or_many() {
            let entries = self.entries(table);
            if entries.is_empty() || rows.len() * entries.len() * case.size().0.min(200) > MAX_NODES
            {
                self.complain(
                    table.span,
                    "this table is empty, or past the limit of size",
                    "map each row's name to its cells",
                );
                return Vec::new();
            }
            let entries = self.rows_in_revision(entries, name);
            let combine = |row: &Row, entry: &Entry| Row {
                name: if row.name.is_empty() {
                    entry.key.to_string()
                } else {
                    format!("{}-{}", row.name, entry.key)
                },
                cells: entry
                    .value
                    .entries()
                    .iter()
                    .chain(&row.cells)
                    .cloned()
                    .collect(),
            };
            let entries = &entries;
            rows = rows
                .iter()
                .flat_map(|row| entries.iter().map(move |entry| combine(row, entry)))
                .collect();
        }
        let body = case
            .entries()
            .iter()
            .filter(|entry| &*entry.key != "rows")
            .cloned()
            .collect();
        let body = Node {
            span: case.span,
            data: Data::Map(body),
        };
        let mut cases = Vec::new();
        for row in &rows {
            let filled = Filler {
                reader: self,
                row,
                columns,
            }
            .fill(&body, 0);
            if self.expanded > MAX_NODES {
                let message = format!("past the limit of {MAX_NODES} nodes, with rows expanded");
                self.complain(tables.span, message, "split the file");
                return Vec::new();
            }
            cases.extend(filled.map(|filled| (row.name.clone(), filled)));
        }
        cases
    }

    /// A cell may be called `since` or `until`, if the file uses it as one.
    fn rows_in_revision(&mut self, rows: &[Entry], case: &str) -> Vec<Entry> {
        let source = self.source;
        let mut kept = Vec::new();
        for row in rows {
            self.check_id(&row.key, row.key_span);
            let cells = self.entries(&row.value).iter().map(|cell| &*cell.key);
            let is_used = |cell: &&str| {
                ["since", "until"].contains(cell)
                    && [format!("row.{cell}"), format!("row[\"{cell}\"]")]
                        .iter()
                        .any(|path| source.text.contains(path))
            };
            match self.in_revision(&row.value, &cells.filter(is_used).collect::<Vec<_>>()) {
                Some(value) => kept.push(Entry {
                    value: value.into_owned(),
                    ..row.clone()
                }),
                None => self.left_out.push(format!("{case}/{}", row.key)),
            }
        }
        kept
    }
}

struct Filler<'a, 'r> {
    reader: &'a mut Reader<'r>,
    row: &'a Row,
    columns: &'a BTreeSet<&'a str>,
}

impl Filler<'_, '_> {
    /// `None` if the node stands for a cell that this row lacks.
    fn fill(&mut self, node: &Node, hops: usize) -> Option<Node> {
        self.reader.expanded += 1 + node.text().map_or(0, |text| text.len() / 64);
        if self.reader.expanded > MAX_NODES {
            return None;
        }
        let data = match &node.data {
            Data::List(items) => Data::List(
                items
                    .iter()
                    .filter_map(|item| self.fill(item, hops))
                    .collect(),
            ),
            Data::Map(entries) => {
                let fill = |entry: &Entry| {
                    Some(Entry {
                        value: self.fill(&entry.value, hops)?,
                        ..entry.clone()
                    })
                };
                Data::Map(entries.iter().filter_map(fill).collect())
            }
            Data::Text(text) if text.contains("row") => match expr::parse(text) {
                Ok(Expr::Whole(path)) if &*path.name == "row" => {
                    return self.cell(&path, node.span, hops);
                }
                Ok(Expr::Text(pieces)) => {
                    let written = pieces
                        .iter()
                        .map(|piece| self.write(piece, node.span, hops));
                    Data::Text(written.collect::<Option<String>>()?.into())
                }
                _ => node.data.clone(),
            },
            other => other.clone(),
        };
        Some(Node {
            span: node.span,
            data,
        })
    }

    /// A piece of text as it would be written with the cell in its place.
    fn write(&mut self, piece: &Piece, span: Span, hops: usize) -> Option<String> {
        Some(match piece {
            Piece::Text(text) => text.replace('$', "$$"),
            Piece::Value(path) if &*path.name != "row" => format!("${{{path}}}"),
            Piece::Value(path) => {
                let cell = self.cell(path, span, hops)?;
                let Some(cell) = self.reader.as_written(&cell) else {
                    return self.reader.wrong(&cell, "a cell that can go inside text");
                };
                match expr::parse(&cell) {
                    Ok(Expr::Whole(path)) => format!("${{{path}}}"),
                    _ => cell,
                }
            }
        })
    }

    fn cell(&mut self, path: &Path, span: Span, hops: usize) -> Option<Node> {
        let column = path.first_key().unwrap_or_default();
        if !self.columns.contains(column) {
            let help = text::suggest(column, self.columns.iter().copied());
            self.reader
                .complain(span, format!("no row has the cell `{column}`"), help);
            return None;
        }
        if hops == MAX_HOPS {
            self.reader.complain(
                span,
                "cells refer to each other in a circle",
                "write the value out",
            );
            return None;
        }
        let cell = self.row.cells.iter().find(|cell| &*cell.key == column)?;
        let mut node = self.fill(&cell.value, hops + 1)?;
        for segment in &path.segments[1..] {
            node = match (&node.data, segment) {
                (Data::Map(_), Segment::Key(key)) => node.get(key)?.clone(),
                (Data::List(items), Segment::Key(index)) => expr::item(items, index)?.clone(),
                // The cell names a variable, and the path goes on inside that.
                (Data::Text(text), _) if text.starts_with('$') => Node {
                    span,
                    data: Data::Text(format!("{text}{}", segment.as_suffix()).into()),
                },
                _ => {
                    self.reader.complain(
                        span,
                        format!("`{segment}` leads nowhere in the cell `{column}`"),
                        "shorten the path",
                    );
                    return None;
                }
            };
        }
        Some(node)
    }
}
