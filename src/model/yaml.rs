//! Writing a case as a person would: a step on one line where it fits.

use serde_json::Value;

const WIDTH: usize = 120;

/// An item of a block list, at this depth of indentation.
pub fn list_item(item: &Value, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    on_one_line(format!("{indent}- "), item)
        .unwrap_or_else(|| format!("{indent}- {}", block(item, depth + 1).trim_start()))
}

fn block(value: &Value, depth: usize) -> String {
    let indent = "  ".repeat(depth);

    match value {
        Value::Array(items) => items.iter().map(|item| list_item(item, depth)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| block_field(key, field, depth))
            .collect(),
        _ => format!("{indent}{value}\n"),
    }
}

/// Steps go one to a line even if they would all fit on one.
fn block_field(key: &str, value: &Value, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    if key != "steps"
        && let Some(line) = on_one_line(format!("{indent}{key}: "), value)
    {
        return line;
    }
    format!("{indent}{key}:\n{}", block(value, depth + 1))
}

/// `None` if it does not fit.
fn on_one_line(mut line: String, value: &Value) -> Option<String> {
    append(&mut line, value)?;
    Some(line + "\n")
}

fn append(line: &mut String, value: &Value) -> Option<()> {
    match value {
        Value::String(text) if needs_no_quotes(text) => line.push_str(text),
        Value::Array(items) => {
            line.push('[');
            for (index, item) in items.iter().enumerate() {
                line.push_str(if index == 0 { "" } else { ", " });
                append(line, item)?;
            }
            line.push(']');
        }
        Value::Object(fields) => {
            line.push('{');
            for (index, (key, field)) in fields.iter().enumerate() {
                line.extend([if index == 0 { " " } else { ", " }, key, ": "]);
                append(line, field)?;
            }
            line.push_str(" }");
        }
        _ => line.push_str(&value.to_string()),
    }
    (line.len() <= WIDTH).then_some(())
}

fn needs_no_quotes(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '$')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"$._-* ".contains(&byte))
}
