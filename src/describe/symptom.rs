//! What a breach looks like, so that breaches with one cause can be shown together.

use serde_json::Value;

use crate::check::{Contract, Expected, Mismatch, Root, type_name};
use crate::record::{Breach, BreachKind, Exchange};
use crate::target::BaseUrl;
use crate::text;

/// Fingerprints, with a space between them. `None` where the look is not telling: two requests that were
/// wrongly let through may have little in common.
pub fn of(breach: &Breach, contract: &Contract, base: &BaseUrl) -> Option<String> {
    let looks = match &breach.kind {
        BreachKind::MissingEvent(types) => vec![types.join(" ")],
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
    let is_documented = route.statuses().any(|documented| documented == status);
    if status < 400 {
        return (first.place.is(Root::Status) && !is_documented)
            .then(|| vec![format!("{name} {status}")]);
    }
    // A server's own words tell its refusals apart. Routes under one noun tend to share their code.
    let words = without_ids(&String::from_utf8_lossy(&response.body));
    let mut looks = vec![format!("{:?} {status} {words}", name.split('/').nth(2))];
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
    } = mismatches.first()?;
    let field = place
        .keys
        .last()
        .filter(|key| key.parse::<usize>().is_err())?;
    let actual = actual
        .as_ref()
        .map_or(Some("missing".to_owned()), constant)?;
    let expected = match expected {
        Expected::Like(value) => constant(value).unwrap_or(type_name(value).to_owned()),
        Expected::Matcher(_) | Expected::Words(_) => without_ids(&expected.to_string()),
    };
    Some(format!("{field} {expected} {actual}"))
}

/// A value that is the same in every world.
fn constant(value: &Value) -> Option<String> {
    let written = value.to_string();
    match value {
        Value::Array(items) if !items.is_empty() => None,
        Value::Object(_) => None,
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
