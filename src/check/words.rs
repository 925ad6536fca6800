//! A pattern in plain words, so that no reader has to know the matchers.

use serde_json::Value;

use super::matcher::Matcher;

/// `None` unless the sketch is a matcher. `show` writes the patterns inside it.
pub fn matcher_in_words(sketch: &Value, show: fn(&Value) -> String) -> Option<String> {
    let (key, operand) = sketch
        .as_object()
        .filter(|fields| fields.len() == 1)?
        .iter()
        .next()?;
    // Plain data may have such a key too, and showing it twice at each level would take exponential time.
    Matcher::KEYS.iter().find(|(known, _)| known == key)?;
    let joined = |word: &str| {
        Some(
            operand
                .as_array()?
                .iter()
                .map(show)
                .collect::<Vec<_>>()
                .join(word),
        )
    };
    let shown = show(operand);
    Some(match key.as_str() {
        "$absent" if operand == true => "absent".to_owned(),
        "$absent" => "present".to_owned(),
        "$type" => format!("any {}", operand.as_str()?),
        "$equals" => format!("exactly {shown}"),
        "$not" => format!("anything but {shown}"),
        "$any_of" => joined(" or ")?,
        "$all_of" => joined(" and ")?,
        "$regex" => format!("text that matches /{}/", operand.as_str()?),
        "$mentions" => format!("something that holds {shown}"),
        "$contains" => format!("a list that has {shown}"),
        "$each" => format!("a list of only {shown}"),
        "$unordered" => format!("in any order, {shown}"),
        "$length" => format!("a length of {shown}"),
        "$gt" => format!("more than {shown}"),
        "$gte" => format!("at least {shown}"),
        "$lt" => format!("less than {shown}"),
        "$lte" => format!("at most {shown}"),
        "$after" if operand["seconds"].is_null() => format!("the time {}", operand["time"]),
        "$after" => format!("{} s after {}", operand["seconds"], operand["time"]),
        "$signed_with" => format!("a signature made with {shown}"),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::check::Pattern;
    use crate::source::Span;

    #[test]
    fn data_under_a_key_that_is_no_matcher_is_not_shown_here() {
        let show = |value: &Value| panic!("{value} was shown");
        assert_eq!(
            matcher_in_words(&json!({ "$ref": { "$ref": 1 } }), show),
            None
        );
    }

    /// A new key needs an arm in `Matcher::new`, and one here.
    #[test]
    fn every_key_makes_a_matcher_that_has_words_of_its_own() {
        let operands = [
            json!("string"),
            json!(true),
            json!(1),
            json!([1, 2]),
            json!({ "time": 0 }),
        ];
        let mut seen = std::collections::HashSet::new();
        for (key, _) in Matcher::KEYS {
            let make = |operand: &Value| {
                Matcher::new(key, Pattern::of(operand.clone(), Span::default())).ok()
            };
            let sketch = operands.iter().find_map(make).expect(key).sketch();
            assert!(sketch.get(key).is_some(), "{key}: {sketch}");
            let words = matcher_in_words(&sketch, Value::to_string).expect(key);
            assert!(seen.insert(words), "{key}");
        }
    }
}
