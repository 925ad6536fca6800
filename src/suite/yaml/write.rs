//! Nodes back to YAML that reads as the same nodes, with each on one line where it fits.

use super::node::{Data, Entry, Node};
use crate::source::Source;
use crate::text;

const WIDTH: usize = 120;

/// Writes the nodes of one file, which has the spelling of their numbers.
pub struct YamlWriter<'a>(pub &'a Source);

impl YamlWriter<'_> {
    /// An item of a block list, at this depth of indentation.
    pub fn item(&self, node: &Node, depth: usize) -> String {
        let start = format!("{}- ", "  ".repeat(depth));
        match self.on_one_line(&start, node) {
            Some(line) => line,
            None => start + self.block(node, depth + 1).trim_start(),
        }
    }

    /// An entry of a block mapping, at this depth of indentation.
    pub fn field(&self, entry: &Entry, depth: usize) -> String {
        let start = format!("{}{}:", "  ".repeat(depth), scalar(&entry.key));
        self.on_one_line(&format!("{start} "), &entry.value)
            .filter(|_| !is_steps(entry))
            .unwrap_or_else(|| format!("{start}\n{}", self.block(&entry.value, depth + 1)))
    }

    /// `None` for a list or a mapping that reads better as a block.
    fn on_one_line(&self, start: &str, node: &Node) -> Option<String> {
        let line = format!("{start}{}\n", self.flow(node));
        let is_too_long = line.chars().count() > WIDTH;
        let is_block = match &node.data {
            Data::List(items) => is_too_long && !items.is_empty(),
            Data::Map(entries) => {
                entries.iter().any(is_steps) || (is_too_long && !entries.is_empty())
            }
            _ => false,
        };
        (!is_block).then_some(line)
    }

    fn block(&self, node: &Node, depth: usize) -> String {
        match &node.data {
            Data::List(items) => items.iter().map(|item| self.item(item, depth)).collect(),
            _ => {
                let fields = node.entries().iter();
                fields.map(|entry| self.field(entry, depth)).collect()
            }
        }
    }

    fn flow(&self, node: &Node) -> String {
        match &node.data {
            Data::Null => "null".to_owned(),
            // In a header or a query, `1.10` goes out as it is spelt.
            Data::Bool(_) | Data::Number(_) => self.0.at(node.span).to_owned(),
            Data::Text(text) => scalar(text),
            Data::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.flow(item)).collect();
                format!("[{}]", items.join(", "))
            }
            Data::Map(entries) if entries.is_empty() => "{}".to_owned(),
            Data::Map(entries) => {
                let field =
                    |entry: &Entry| format!("{}: {}", scalar(&entry.key), self.flow(&entry.value));
                let fields: Vec<_> = entries.iter().map(field).collect();
                format!("{{ {} }}", fields.join(", "))
            }
        }
    }
}

/// Steps get a line each, however short they are.
fn is_steps(entry: &Entry) -> bool {
    &*entry.key == "steps" && matches!(&entry.value.data, Data::List(steps) if !steps.is_empty())
}

/// Text, in quotes unless it is sure to read back the same without them.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '$')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "$._-*/ ".contains(c))
        && !text.ends_with(' ')
        && !["null", "true", "false"].contains(&&*text.to_ascii_lowercase());
    if is_plain {
        return text.to_owned();
    }
    let escape = |c: char| {
        if text::is_hidden(c) {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    let quoted = serde_json::Value::from(text).to_string();
    quoted.chars().map(escape).collect()
}
