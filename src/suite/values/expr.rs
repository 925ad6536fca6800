//! The `$name.path` and `${name.path}` syntax.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Whole(Path),
    Text(Vec<Piece>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Value(Path),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub name: Box<str>,
    pub segments: Box<[Segment]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    /// A field, or in a list an index.
    Key(Box<str>),
    Each,
    Slice(usize, usize),
}

fn starts_name(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(in_name)
}

pub fn parse(text: &str) -> Result<Expr, String> {
    if let Some(path) = text.strip_prefix('$').and_then(Path::parse) {
        return Ok(Expr::Whole(path));
    }
    let mut pieces = Vec::new();
    let mut literal = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        literal.push_str(before);
        if let Some(braced) = after.strip_prefix('{') {
            let (path, after) = Path::parse_start(braced)
                .filter(|(_, after)| after.starts_with('}'))
                .ok_or_else(|| match braced.split_once('}') {
                    Some((inside, _)) => format!(
                        "`{inside}` is not a path such as name.field.0, or name[\"any field\"]"
                    ),
                    None => "`${` has no closing `}`".to_owned(),
                })?;
            pieces.extend((!literal.is_empty()).then(|| Piece::Text(std::mem::take(&mut literal))));
            pieces.push(Piece::Value(path));
            rest = &after[1..];
        } else if after.starts_with(starts_name) {
            let word = after
                .split(|c| !in_name(c) && c != '.')
                .next()
                .unwrap_or(after);
            return Err(format!(
                "inside text, write `${{{word}}}` for a value, or `$$` for a dollar sign"
            ));
        } else {
            literal.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    literal.push_str(rest);
    pieces.extend((!literal.is_empty()).then_some(Piece::Text(literal)));
    Ok(Expr::Text(pieces))
}

impl Expr {
    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Whole(path) => vec![path],
            Self::Text(pieces) => pieces.iter().filter_map(Piece::path).collect(),
        }
    }
}

impl Piece {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Value(path) => Some(path),
            Self::Text(_) => None,
        }
    }
}

impl Path {
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_start(text)
            .filter(|(_, rest)| rest.is_empty())
            .map(|(path, _)| path)
    }

    /// The path that a text starts with, and the rest of the text.
    fn parse_start(text: &str) -> Option<(Self, &str)> {
        fn word(text: &str) -> (&str, &str) {
            text.split_at(text.find(|c| !in_name(c)).unwrap_or(text.len()))
        }
        let (name, mut rest) = Some(word(text)).filter(|(name, _)| is_name(name))?;
        let mut segments = Vec::new();
        loop {
            let segment;
            (segment, rest) = if let Some(quoted) = rest.strip_prefix('[') {
                let mut key = serde_json::Deserializer::from_str(quoted).into_iter::<Box<str>>();
                (
                    Segment::Key(key.next()?.ok()?),
                    quoted[key.byte_offset()..].strip_prefix(']')?,
                )
            } else if let Some(after) = rest.strip_prefix(".*") {
                (Segment::Each, after)
            } else if let Some(after) = rest.strip_prefix('.') {
                let (key, after) = Some(word(after)).filter(|(key, _)| !key.is_empty())?;
                match after.strip_prefix("..").map(word) {
                    Some((end, after)) => {
                        (Segment::Slice(key.parse().ok()?, end.parse().ok()?), after)
                    }
                    None => (Segment::Key(key.into()), after),
                }
            } else {
                return Some((
                    Self {
                        name: name.into(),
                        segments: segments.into(),
                    },
                    rest,
                ));
            };
            segments.push(segment);
        }
    }

    /// Its last field, leaving aside indexes.
    pub fn last_field(&self) -> Option<&str> {
        self.segments
            .iter()
            .rev()
            .find_map(|segment| match segment {
                Segment::Key(key) if key.parse::<isize>().is_err() => Some(&**key),
                _ => None,
            })
    }

    pub fn has_key(&self, wanted: &str) -> bool {
        self.segments
            .iter()
            .any(|segment| matches!(segment, Segment::Key(key) if **key == *wanted))
    }

    pub fn first_key(&self) -> Option<&str> {
        match self.segments.first() {
            Some(Segment::Key(key)) => Some(key),
            _ => None,
        }
    }
}

/// Follows segments into a value. The error is the segment that led nowhere.
pub fn follow<'v, 's>(
    value: &'v Value,
    segments: &'s [Segment],
) -> Result<Cow<'v, Value>, &'s Segment> {
    let Some((segment, rest)) = segments.split_first() else {
        return Ok(Cow::Borrowed(value));
    };
    match (segment, value) {
        (Segment::Key(key), Value::Object(fields)) => {
            follow(fields.get(&**key).ok_or(segment)?, rest)
        }
        (Segment::Key(key), Value::Array(items)) => follow(item(items, key).ok_or(segment)?, rest),
        (Segment::Each, Value::Array(items)) => items
            .iter()
            .map(|item| follow(item, rest).map(Cow::into_owned))
            .collect::<Result<_, _>>()
            .map(Cow::Owned),
        (Segment::Slice(from, to), Value::Array(items)) => {
            let slice = Value::from(items.get(*from..*to).ok_or(segment)?);
            Ok(Cow::Owned(follow(&slice, rest)?.into_owned()))
        }
        _ => Err(segment),
    }
}

/// The item at an index, which counts from the end if it is negative.
pub fn item<'a, T>(items: &'a [T], index: &str) -> Option<&'a T> {
    let index: isize = index.parse().ok()?;
    items.get(if index < 0 {
        items.len().checked_add_signed(index)?
    } else {
        index.unsigned_abs()
    })
}

impl Segment {
    /// As it is written after the start of a path.
    pub fn as_suffix(&self) -> String {
        match self {
            Self::Key(key) if key.is_empty() || !key.chars().all(in_name) => {
                format!("[{}]", Value::from(&**key))
            }
            _ => format!(".{self}"),
        }
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => f.write_str(key),
            Self::Each => f.write_str("*"),
            Self::Slice(from, to) => write!(f, "{from}..{to}"),
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.segments
            .iter()
            .try_for_each(|segment| f.write_str(&segment.as_suffix()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn sample() -> Value {
        json!({"list": [{"id": 1}, {"id": 2}, {"id": 3}], "7": "key"})
    }

    fn at(path: &str) -> Option<Value> {
        follow(&sample(), &Path::parse(path).unwrap().segments)
            .ok()
            .map(Cow::into_owned)
    }

    #[test]
    fn paths_index_slice_and_map() {
        assert_eq!(at("v.list.0.id"), Some(json!(1)));
        assert_eq!(at("v.list.-1.id"), Some(json!(3)));
        assert_eq!(at("v.list.1..3.*.id"), Some(json!([2, 3])));
        assert_eq!(at("v.7"), Some(json!("key")));
        for nowhere in [
            "v.list.3",
            "v.list.-4",
            "v.list.2..1",
            "v.list.0..4",
            "v.list.*.name",
            "v.7.x",
        ] {
            assert_eq!(at(nowhere), None, "{nowhere}");
        }
    }

    #[test]
    fn a_dollar_with_no_name_is_text() {
        assert_eq!(
            parse("Bo's $5 $$x $"),
            Ok(Expr::Text(vec![Piece::Text("Bo's $5 $x $".into())]))
        );
        assert!(
            parse("/v1/users/$alice.id")
                .unwrap_err()
                .contains("${alice.id}")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn whatever_parses_prints_back_to_the_same(text in r"(\$|\$\{|\}|\.|\.\.|\*|-|[0-9]{1,21}|list|é| ){0,10}") {
            for path in parse(&text).iter().flat_map(Expr::paths) {
                prop_assert_eq!(parse(&format!("${path}")), Ok(Expr::Whole(path.clone())));
            }
        }

        #[test]
        fn keys_and_indexes_find_what_a_json_pointer_finds(keys in prop::collection::vec("list|id|7|[0-3]|[1-9][0-9]{19}", 0..4)) {
            let joined = |separator: &str| keys.iter().map(|key| format!("{separator}{key}")).collect::<String>();
            prop_assert_eq!(at(&format!("v{}", joined("."))), sample().pointer(&joined("/")).cloned());
        }

        #[test]
        fn a_slice_has_the_items_from_its_start_to_before_its_end(from in 0..5_usize, to in 0..5_usize) {
            let ids = (from <= to && to <= 3).then(|| Value::from_iter(from + 1..=to));
            prop_assert_eq!(at(&format!("v.list.{from}..{to}.*.id")), ids);
        }

        #[test]
        fn doubling_dollars_keeps_any_text(text in r"[$a{}.é ]{1,12}") {
            prop_assert_eq!(parse(&text.replace('$', "$$")), Ok(Expr::Text(vec![Piece::Text(text)])));
        }
    }
}
