//! What a failure shows: a summary, a diff, and a curl command.

use std::fmt::Write;

use serde_json::Value;
use similar::TextDiff;

use super::redact::{Redactor, Run};
use crate::check::{Expected, Mismatch, is_matcher, type_name};
use crate::target::Request;
use crate::text;

const MAX_DIFF_LINES: usize = 200;
const MAX_CURL_BODY: usize = 64 << 10;

/// The first mismatch in a few words. Long values are left to the diff, which can cut them after redaction.
pub fn summary(mismatches: &[Mismatch]) -> String {
    let Some(first) = mismatches.first() else {
        return String::new();
    };
    let got = match &first.actual {
        None if first.path == "body" => "is not JSON".to_owned(),
        None => "is missing".to_owned(),
        Some(Value::Array(items)) => format!("has {}", text::count(items.len(), "item")),
        Some(Value::Object(_)) => "is an object that does not match".to_owned(),
        Some(Value::String(text)) if text.len() > 80 => "is other text".to_owned(),
        Some(value) => format!("is {value}"),
    };
    let summary = match &first.actual {
        Some(status) if first.path == "status" => format!("got {status}"),
        _ => format!("{} {got}", first.path),
    };
    match mismatches.len() - 1 {
        0 => summary,
        more => format!("{summary} (and {more} more)"),
    }
}

/// Where in some JSON a text is.
pub fn find_text(bytes: &[u8], wanted: &str) -> Option<Mismatch> {
    fn search<'v>(value: &'v Value, wanted: &str, path: String) -> Option<(String, &'v Value)> {
        match value {
            Value::String(text) if text.contains(wanted) => Some((path, value)),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| search(item, wanted, format!("{path}.{index}"))),
            Value::Object(fields) => fields
                .iter()
                .find_map(|(key, item)| search(item, wanted, format!("{path}.{key}"))),
            _ => None,
        }
    }
    let body = serde_json::from_slice(bytes)
        .unwrap_or_else(|_| Value::from(String::from_utf8_lossy(bytes)));
    let (path, found) = search(&body, wanted, "received".to_owned())?;
    Some(Mismatch {
        path,
        span: None,
        expected: Expected::Words(format!("nothing with \"{wanted}\"")),
        actual: Some(found.clone()),
    })
}

/// Expected (`-`) against actual (`+`), for the fields that differ.
pub fn diff(mismatches: &[Mismatch], redactor: &Redactor) -> String {
    let mut lines = Vec::new();
    for Mismatch {
        path,
        expected,
        actual,
        ..
    } in mismatches.iter().take(MAX_DIFF_LINES)
    {
        let retyped = matches!((expected, actual), (Expected::Like(a), Some(b)) if type_name(a) != type_name(b) && !is_matcher(a));
        let show = |value: &Value| match value {
            Value::Null => "null".to_owned(),
            _ if retyped => format!("{} ({})", pretty(value), type_name(value)),
            _ => pretty(value),
        };
        let expected = match expected {
            Expected::Like(value) => show(value),
            Expected::Words(words) => words.clone(),
        };
        let sides = [expected, actual.as_ref().map_or("missing".to_owned(), show)];
        let [old, new] =
            sides.map(|side| text::printable(&redactor.redact(&format!("{path}: {side}\n"))));
        let changes = TextDiff::configure()
            .timeout(std::time::Duration::from_secs(1))
            .diff_lines(&old, &new);
        for (index, group) in changes.grouped_ops(3).iter().enumerate() {
            let skipped_start = group.first().is_some_and(|op| op.old_range().start > 0);
            lines.extend(
                (index > 0 || skipped_start).then(|| {
                    text::head(&format!("  {}: …", text::line(&redactor.redact(path))), 200)
                }),
            );
            let each = group.iter().flat_map(|op| changes.iter_changes(op));
            lines.extend(each.take(MAX_DIFF_LINES).map(|change| {
                text::head(
                    &format!("{} {}", change.tag(), change.value().trim_end()),
                    300,
                )
            }));
        }
    }
    if lines.len() > MAX_DIFF_LINES {
        lines.truncate(MAX_DIFF_LINES);
        lines.push("  …".to_owned());
    }
    lines.join("\n")
}

/// JSON with each list item or field on a line of its own only where one line would be long.
fn pretty(value: &Value) -> String {
    let flat = value.to_string();
    let indented = |lines: Vec<String>| lines.join(",\n").replace('\n', "\n  ");
    match value {
        _ if flat.len() <= 90 => flat,
        Value::Array(items) => format!("[\n  {}\n]", indented(items.iter().map(pretty).collect())),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| {
                format!("{}: {}", Value::from(key.as_str()), pretty(value))
            };
            format!("{{\n  {}\n}}", indented(fields.iter().map(field).collect()))
        }
        _ => flat,
    }
}

/// A command for a POSIX shell that sends the same bytes, with variables for the secrets.
pub fn curl(request: &Request, redactor: &Redactor) -> Option<String> {
    let quoted = |text: &str| {
        let word = |run| match run {
            Run::Text("") => String::new(),
            Run::Text(text) => format!("'{}'", text.replace('\'', r"'\''")),
            Run::Variable(name) => format!("\"${name}\""),
        };
        Some(
            redactor
                .split(text)
                .into_iter()
                .map(word)
                .collect::<String>(),
        )
        .filter(|word| !word.is_empty())
        .unwrap_or("''".to_owned())
    };
    let method = if request.method == "HEAD" {
        "--head".to_owned()
    } else {
        format!("-X {}", request.method)
    };
    let mut command = format!(
        "curl -sS --globoff {method} {}",
        quoted(request.url.as_str())
    );
    for (name, value) in &request.headers {
        let value = String::from_utf8_lossy(value.as_bytes());
        let header = if value.is_empty() {
            format!("{name};")
        } else {
            format!("{name}: {value}")
        };
        let _ = write!(command, " -H {}", text::line(&quoted(&header)));
    }
    let Some(body) = &request.body else {
        return Some(command);
    };
    if !request.headers.contains_key("content-type") {
        command.push_str(" -H content-type:");
    }
    match str::from_utf8(body) {
        _ if body.len() > MAX_CURL_BODY => None,
        Ok(text) if !text.contains(|c| c == '\n' || c == '\t' || text::is_hidden(c)) => {
            Some(format!("{command} --data-raw {}", quoted(text)))
        }
        _ => {
            let escape = |bytes: &[u8]| -> String {
                let byte = |byte: &u8| match byte {
                    b'\n' => r"\n".to_owned(),
                    b' '..=b'~' if !br"'\".contains(byte) => char::from(*byte).to_string(),
                    _ => format!(r"\0{byte:03o}"),
                };
                bytes.iter().map(byte).collect()
            };
            let mut data = String::new();
            for chunk in body.utf8_chunks() {
                for run in redactor.split(chunk.valid()) {
                    data += &match run {
                        Run::Text(text) => escape(text.as_bytes()),
                        Run::Variable(name) => format!("'\"${name}\"'"),
                    };
                }
                data += &escape(chunk.invalid());
            }
            Some(format!("printf %b '{data}' | {command} --data-binary @-"))
        }
    }
}
