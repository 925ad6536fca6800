//! What a breach looks like, so that breaches with one cause can be shown together.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Describer;
use crate::check::{Expected, Mismatch, Root, Wire, any_field, type_name};
use crate::outcome::Symptom;
use crate::record::{Breach, BreachKind};
use crate::text;

impl Describer<'_> {
    /// It is empty where the look is not telling: two requests that were wrongly let through may have little in common.
    pub(super) fn symptom(&self, breach: &Breach) -> Symptom {
        let looks = self.looks(breach).unwrap_or_default();
        Symptom(
            looks
                .iter()
                .map(|look| text::fingerprint([look], 6))
                .collect(),
        )
    }

    /// Descriptions of a breach, in words that are the same in every world.
    fn looks(&self, breach: &Breach) -> Option<Vec<String>> {
        let look = match &breach.kind {
            BreachKind::MissingEvent(types) => types.join(" "),
            BreachKind::UnwantedEvent {
                event_type,
                is_repeat: true,
            } => format!("twice {event_type}"),
            BreachKind::UnwantedEvent { event_type, .. } => {
                let data = breach.mismatches.first()?.actual.as_ref()?;
                let shape = shape_of_event(data, &self.contract.wire);
                format!("unwanted {event_type} {shape}")
            }
            BreachKind::Leak => return None,
            BreachKind::Step | BreachKind::Schema => match self.looks_of_answer(breach) {
                Some(looks) => return Some(looks),
                None => look_of_field(breach.mismatches.first()?)?,
            },
        };
        Some(vec![look])
    }

    /// For a refusal that is wrong in any way, and for a status that the route does not have.
    fn looks_of_answer(&self, breach: &Breach) -> Option<Vec<String>> {
        let exchange = breach.exchange.as_ref()?;
        let response = exchange.response.as_ref()?;
        let (name, route) = self.route_of(&exchange.request)?;
        let first = breach.mismatches.first()?;
        let status = response.status;
        let is_documented = route.has_status(status);
        if status < 400 {
            let is_telling = first.place.is(Root::Status) && !is_documented;
            return is_telling.then(|| vec![format!("{name} {status}")]);
        }
        // A server's own words tell its refusals apart. Routes under one noun tend to share their code.
        let words = without_ids(&String::from_utf8_lossy(&response.body));
        let noun = name.split('/').nth(2);
        let mut looks = vec![format!("{noun:?} {status} {words}")];
        if !is_documented {
            looks.push(format!("{name} {status}"));
        }
        let mut routes = self.contract.routes.values();
        if status < 500 && !routes.any(|route| route.has_status(status)) {
            looks.push(status.to_string());
        }
        if let Some(expected @ 400..) = status_expected(&breach.mismatches) {
            // One status in the place of another, whatever the route.
            looks.push(format!("{status} for {expected} {words}"));
            if !is_documented {
                looks.push(format!("{status} for {expected}"));
            }
        }
        Some(looks)
    }
}

pub fn was_turned_away(breach: &Breach) -> bool {
    let is_refused = breach
        .exchange
        .as_ref()
        .is_some_and(|exchange| exchange.status() >= 400);
    is_refused && matches!(status_expected(&breach.mismatches), Some(200..300))
}

/// The one status that would have been right, if another came.
fn status_expected(mismatches: &[Mismatch]) -> Option<u64> {
    let of_status = mismatches.iter().find(|it| it.place.is(Root::Status))?;
    match &of_status.expected {
        Expected::Like(status) => status.as_u64(),
        Expected::Matcher(_) | Expected::Words(_) => None,
    }
}

/// The same field, wrong in the same way, in whichever answer or event.
fn look_of_field(mismatch: &Mismatch) -> Option<String> {
    let Mismatch {
        place,
        expected,
        actual,
        ..
    } = mismatch;
    if place.is_a_status() || place.is(Root::Seconds) {
        return None;
    }
    let place = place.to_string();
    let field = place.rsplit('.').next()?;
    // An index, or the `value` of a step, names no field.
    if field.parse::<usize>().is_ok() || field == "value" {
        return None;
    }
    let actual = match actual {
        // Whatever was expected of it, it is not there.
        None | Some(Value::Null) => return Some(format!("no {field}")),
        Some(Value::Array(items)) if items.is_empty() => return Some(format!("no {field}")),
        Some(value) => constant(value)?,
    };
    let expected = match expected {
        Expected::Like(value) => constant(value).unwrap_or(type_name(value).to_owned()),
        Expected::Matcher(_) | Expected::Words(_) => without_ids(&expected.to_string()),
    };
    Some(format!("{field} {expected} {actual}"))
}

/// The fields of an event's data, and who is behind it.
fn shape_of_event(data: &Value, wire: &Wire) -> String {
    let mut words = BTreeSet::new();
    if let Value::Object(fields) = data {
        words.extend(fields.keys().map(String::as_str));
    }
    any_field(data, &mut |key, value| {
        if key == wire.actor_kind
            && let Some(kind) = value.as_str()
        {
            words.insert(kind);
        }
        false
    });
    Vec::from_iter(words).join(" ")
}

/// A value that is the same in every world.
fn constant(value: &Value) -> Option<String> {
    let written = value.to_string();
    match value {
        Value::Array(_) | Value::Object(_) => None,
        Value::String(_) if without_ids(&written) != written => None,
        _ => Some(written),
    }
}

/// Leaves out each long word with a digit in it.
fn without_ids(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    words
        .filter(|word| word.len() < 10 || !word.contains(|c: char| c.is_ascii_digit()))
        .collect()
}
