//! What a breach looks like, so that breaches with one cause can be shown together.

use crate::check::{Contract, Root};
use crate::record::{Breach, BreachKind, Exchange};
use crate::target::BaseUrl;
use crate::text;

/// `None` where the look is not telling: two requests that were wrongly let through may have little in common.
pub fn of(breach: &Breach, contract: &Contract, base: &BaseUrl) -> Option<String> {
    if let BreachKind::MissingEvent(types) = &breach.kind {
        return Some(text::fingerprint(types, 6));
    }
    let first = breach.mismatches.first()?;
    let Exchange {
        request, response, ..
    } = &**breach.exchange.as_ref()?;
    let response = response.as_ref()?;
    let (name, route) = contract.route(request.method.as_str(), base.path_of(&request.url)?)?;
    let look: String = match (first.place.is(Root::Status), response.status) {
        // A server's own words tell its refusals apart.
        (true, status @ 400..) => format!(
            "{status} {} {:?}",
            String::from_utf8_lossy(&response.body),
            first.expected
        ),
        (true, status) if route.statuses().any(|documented| documented == status) => return None,
        (true, status) => format!("{name} {status}"),
        (false, _) => breach
            .mismatches
            .iter()
            .map(|it| format!("{} {:?} {:?}", it.place, it.expected, it.actual))
            .collect(),
    };
    Some(text::fingerprint([look], 6))
}
