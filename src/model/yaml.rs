//! Writing a case as a person would: a step on one line where it fits.

use serde_json::Value;

const WIDTH: usize = 120;

/// `$a.b` as `${a.b}`.
pub fn inside_text(variable: &str) -> String {
    format!("${{{}}}", variable.trim_start_matches('$'))
}

/// An item of a block list, at this depth of indentation.
pub fn list_item(item: &Value, depth: usize) -> String {
    let (indent, line) = ("  ".repeat(depth), one_line(item));
    if indent.len() + 2 + line.len() <= WIDTH || !item.is_object() {
        return format!("{indent}- {line}\n");
    }
    format!("{indent}- {}", block(item, depth + 1).trim_start())
}

fn block(value: &Value, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let field = |(key, value): (&String, &Value)| {
        let line = format!("{indent}{key}: {}\n", one_line(value));
        if line.len() <= WIDTH && key != "steps" {
            line
        } else {
            format!("{indent}{key}:\n{}", block(value, depth + 1))
        }
    };
    match value {
        Value::Array(items) => items.iter().map(|item| list_item(item, depth)).collect(),
        Value::Object(fields) => fields.iter().map(field).collect(),
        _ => format!("{indent}{}\n", one_line(value)),
    }
}

fn one_line(value: &Value) -> String {
    let is_plain = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '$')
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "$._-* ".contains(c))
    };
    match value {
        Value::String(text) if is_plain(text) => text.clone(),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(one_line).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(fields) => {
            let fields: Vec<_> = fields
                .iter()
                .map(|(key, value)| format!("{key}: {}", one_line(value)))
                .collect();
            format!("{{ {} }}", fields.join(", "))
        }
        _ => value.to_string(),
    }
}
