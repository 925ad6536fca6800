//! What a breach looks like, so that breaches with one cause can be shown together.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::check::{Contract, Expected, Mismatch, Root, Wire, any_field, type_name};
use crate::record::{Breach, BreachKind, Exchange};
use crate::target::BaseUrl;
use crate::text;

/// Fingerprints, with a space between them. `None` where the look is not telling: two requests that were
/// wrongly let through may have little in common.
pub fn of(breach: &Breach, contract: &Contract, base: &BaseUrl) -> Option<String> {
    let looks = match &breach.kind {
        BreachKind::MissingEvent(types) => vec![types.join(" ")],
        BreachKind::UnwantedEvent {
            event_type,
            is_repeat: true,
        } => vec![format!("twice {event_type}")],
        BreachKind::UnwantedEvent { event_type, .. } => {
            let data = breach.mismatches.first()?.actual.as_ref()?;
            vec![format!(
                "unwanted {event_type} {}",
                sort_of(data, &contract.wire)
            )]
        }
        BreachKind::Leak => Vec::new(),
        BreachKind::Step | BreachKind::Schema => {
            let of_answer = breach
                .exchange
                .as_ref()
                .and_then(|exchange| of_answer(exchange, &breach.mismatches, contract, base));
            of_answer.unwrap_or_else(|| Vec::from_iter(of_fields(&breach.mismatches)))
        }
    };
    let prints: Vec<_> = looks
        .iter()
        .map(|look| text::fingerprint([look], 6))
        .collect();
    (!prints.is_empty()).then(|| prints.join(" "))
}

/// For a refusal that is wrong in any way, and for a status that the route does not have.
fn of_answer(
    exchange: &Exchange,
    mismatches: &[Mismatch],
    contract: &Contract,
    base: &BaseUrl,
) -> Option<Vec<String>> {
    let (request, response) = (&exchange.request, exchange.response.as_ref()?);
    let (name, route) = contract.route(request.method.as_str(), base.path_of(&request.url)?)?;
    let (status, first) = (response.status, mismatches.first()?);
    let is_documented = route.has_status(status);
    if status < 400 {
        return (first.place.is(Root::Status) && !is_documented)
            .then(|| vec![format!("{name} {status}")]);
    }
    // A server's own words tell its refusals apart. Routes under one noun tend to share their code.
    let words = without_ids(&String::from_utf8_lossy(&response.body));
    let mut looks = vec![format!("{:?} {status} {words}", name.split('/').nth(2))];
    if !is_documented {
        looks.push(format!("{name} {status}"));
    }
    if status < 500
        && contract
            .routes
            .values()
            .all(|route| !route.has_status(status))
    {
        looks.push(status.to_string());
    }
    if let Some(code @ 400..) = status_expected(mismatches) {
        // One status in the place of another, whatever the route.
        looks.push(format!("{status} for {code} {words}"));
        looks.extend((!is_documented).then(|| format!("{status} for {code}")));
    }
    Some(looks)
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
    match &mismatches
        .iter()
        .find(|mismatch| mismatch.place.is(Root::Status))?
        .expected
    {
        Expected::Like(status) => status.as_u64(),
        Expected::Matcher(_) | Expected::Words(_) => None,
    }
}

/// The same field, wrong in the same way, in whichever answer or event.
fn of_fields(mismatches: &[Mismatch]) -> Option<String> {
    let Mismatch {
        place,
        expected,
        actual,
        ..
    } = mismatches
        .first()
        .filter(|first| !first.place.is_a_status() && !first.place.is(Root::Seconds))?;
    let place = place.to_string();
    let field = place
        .rsplit('.')
        .next()
        .filter(|key| key.parse::<usize>().is_err() && *key != "value")?;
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
fn sort_of(data: &Value, wire: &Wire) -> String {
    let mut words: BTreeSet<_> = data
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    any_field(data, &mut |key, value| {
        words.extend(value.as_str().filter(|_| key == wire.actor_kind));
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
