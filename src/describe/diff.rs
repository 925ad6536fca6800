//! Expected against actual, for the fields that differ.

use serde_json::Value;
use similar::{Change, ChangeTag, group_diff_ops};

use crate::check::{Expected, Mismatch, matcher_in_words, type_name};
use crate::outcome::{Diff, DiffLine, Side};
use crate::secrets::Redactor;
use crate::{difference, text};

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 300;
/// Longer JSON is spread over several lines.
const LONGEST_FLAT_VALUE: usize = 90;

pub fn of(mismatches: &[Mismatch], redactor: &Redactor) -> Diff {
    let mut lines: Vec<_> = mismatches
        .iter()
        .flat_map(|mismatch| lines(mismatch, redactor))
        .take(MOST_LINES + 1)
        .collect();
    if lines.len() > MOST_LINES {
        lines[MOST_LINES] = DiffLine {
            side: Side::Both,
            text: "…".to_owned(),
        };
    }
    Diff(lines)
}

fn lines(mismatch: &Mismatch, redactor: &Redactor) -> Vec<DiffLine> {
    let place = &mismatch.place;
    let [expected, actual] = sides(mismatch)
        .map(|side| text::printable(&redactor.redact(&format!("{place}: {side}\n"))));
    let [expected, actual] = [&expected, &actual].map(|side| Vec::from_iter(side.lines()));
    let mut lines = Vec::new();
    for group in group_diff_ops(difference::between(&expected, &actual), 3) {
        let skips_the_start = group.first().is_some_and(|it| it.old_range().start > 0);
        if skips_the_start {
            lines.push(DiffLine {
                side: Side::Both,
                text: redactor.short_line(&format!("{place}: …"), LONGEST_LINE),
            });
        }
        for operation in &group {
            let changed: Vec<_> = operation
                .iter_changes(&expected[..], &actual[..])
                .take(MOST_LINES)
                .collect();
            add_changed_lines(&changed, &mut lines);
        }
    }
    lines
}

fn add_changed_lines(changes: &[Change<&str>], lines: &mut Vec<DiffLine>) {
    let tagged = |tag| -> Vec<&str> {
        let tagged = changes.iter().filter(|change| change.tag() == tag);
        tagged.map(|change| change.value().trim_end()).collect()
    };
    let mut add = |side, texts: &[&str], opposites: &[&str]| {
        for (index, line) in texts.iter().enumerate() {
            let text = cut(line, opposites.get(index).copied());
            lines.push(DiffLine { side, text });
        }
    };
    let (expected, actual) = (tagged(ChangeTag::Delete), tagged(ChangeTag::Insert));
    add(Side::Both, &tagged(ChangeTag::Equal), &[]);
    add(Side::Expected, &expected, &actual);
    add(Side::Actual, &actual, &expected);
}

/// Cuts a long line so that the place where it differs from its opposite stays.
fn cut(line: &str, opposite: Option<&str>) -> String {
    let (shared, rest) =
        line.split_at(opposite.map_or(0, |opposite| text::shared_start(line, opposite)));
    let third = LONGEST_LINE / 3;
    if shared.chars().count() <= 2 * third {
        return text::head(line, LONGEST_LINE);
    }
    let (start, middle) = shared.split_at(shared.char_indices().nth(third).map_or(0, |(at, _)| at));
    format!(
        "{start}{}{}",
        text::tail(middle, third / 2),
        text::head(rest, third)
    )
}

/// Expected and actual, as text. Where the two differ in type, each side says its own.
fn sides(mismatch: &Mismatch) -> [String; 2] {
    let Mismatch {
        expected, actual, ..
    } = mismatch;
    let is_retyped =
        matches!((expected, actual), (Expected::Like(a), Some(b)) if type_name(a) != type_name(b));
    let with_type = |value: &Value, shown: String| match value {
        Value::Null => shown,
        _ if is_retyped => format!("{shown} ({})", type_name(value)),
        _ => shown,
    };
    let expected = match expected {
        Expected::Like(sketch) | Expected::Matcher(sketch) => {
            with_type(sketch, show_pattern(sketch))
        }
        Expected::Words(words) => words.clone(),
    };
    let actual = match actual {
        _ if mismatch.is_no_answer() => "no answer".to_owned(),
        Some(value) => with_type(value, show_value(value)),
        None => "missing".to_owned(),
    };
    [expected, actual]
}

fn show_pattern(sketch: &Value) -> String {
    matcher_in_words(sketch, show_pattern).unwrap_or_else(|| lay_out(sketch, show_pattern))
}

fn show_value(value: &Value) -> String {
    lay_out(value, show_value)
}

/// As JSON, on one line if it is short. `show` writes what is inside it.
fn lay_out(value: &Value, show: fn(&Value) -> String) -> String {
    let (open, parts, close): (_, Vec<_>, _) = match value {
        Value::Array(items) => ('[', items.iter().map(show).collect(), ']'),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| {
                format!("{}: {}", Value::from(key.as_str()), show(value))
            };
            ('{', fields.iter().map(field).collect(), '}')
        }
        _ => return value.to_string(),
    };
    if parts.iter().map(|part| part.len() + 2).sum::<usize>() <= LONGEST_FLAT_VALUE {
        format!("{open}{}{close}", parts.join(", "))
    } else {
        format!(
            "{open}\n  {}\n{close}",
            parts.join(",\n").replace('\n', "\n  ")
        )
    }
}
