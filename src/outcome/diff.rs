//! Expected against actual. `report.json` holds it as text, with a sign before each line.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Diff(pub Vec<DiffLine>);

#[derive(Clone)]
pub struct DiffLine {
    pub side: Side,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Expected,
    Actual,
    Both,
}

impl fmt::Display for DiffLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.side {
            Side::Expected => '-',
            Side::Actual => '+',
            Side::Both => ' ',
        };
        write!(f, "{sign} {}", self.text)
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(DiffLine::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl From<Diff> for String {
    fn from(diff: Diff) -> Self {
        diff.to_string()
    }
}

impl From<String> for Diff {
    fn from(stored: String) -> Self {
        let line = |line: &str| {
            let (side, text) = match line.split_at_checked(2) {
                Some(("- ", text)) => (Side::Expected, text),
                Some(("+ ", text)) => (Side::Actual, text),
                _ => (Side::Both, line.strip_prefix("  ").unwrap_or(line)),
            };
            DiffLine {
                side,
                text: text.to_owned(),
            }
        };
        Self(stored.lines().map(line).collect())
    }
}
