//! Counting the attempts that were no evidence, so that no doubt is lost.

use std::collections::BTreeMap;

use crate::outcome::{CaseResult, Waits};
use crate::text;

/// How many routes or cases a warning names.
const MOST_NAMED: usize = 5;

pub fn of(cases: &[CaseResult]) -> Vec<String> {
    let mut warnings = Vec::new();
    warnings.extend(unanswered(cases));
    warnings.extend(flaky(cases));
    let waits = Waits::total(cases.iter().map(|case| case.waits));
    if waits.gateway_pages > 0 {
        let responses = text::count(waits.gateway_pages as usize, "429 response");
        warnings.push(format!(
            "{responses} had no error envelope, and counted as a gateway's throttling"
        ));
    }
    if waits.outages > 0 {
        let requests = text::count(waits.outages as usize, "request");
        warnings.push(format!("{requests} got 503, and had to be sent again"));
    }
    warnings
}

fn unanswered(cases: &[CaseResult]) -> Option<String> {
    let mut by_route: BTreeMap<&str, usize> = BTreeMap::new();
    for attempt in cases.iter().flat_map(|case| &case.earlier_attempts) {
        if let Some(route) = &attempt.route {
            *by_route.entry(route).or_default() += 1;
        }
    }
    if by_route.is_empty() {
        return None;
    }
    let routes: Vec<_> = by_route
        .iter()
        .map(|(route, count)| format!("{route} ({count})"))
        .collect();
    Some(format!(
        "{} got no answer, and each one's case ran again: {}",
        text::count(by_route.values().sum(), "request"),
        text::some(&routes, MOST_NAMED)
    ))
}

fn flaky(cases: &[CaseResult]) -> Option<String> {
    let flaky = cases.iter().filter(|case| case.is_flaky());
    let names: Vec<_> = flaky.map(|case| &case.name).collect();
    if names.is_empty() {
        return None;
    }
    Some(format!(
        "{} passed only on a later try: {}",
        text::count(names.len(), "flaky case"),
        text::some(&names, MOST_NAMED)
    ))
}
