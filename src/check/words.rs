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
        _ => format!("a signature made with {shown}"),
    })
}
