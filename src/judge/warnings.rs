//! Counting the attempts that were no evidence, so that no doubt is lost.

use std::collections::BTreeMap;

use crate::outcome::CaseResult;
use crate::text;

const NAMED: usize = 5;

pub fn of(cases: &[CaseResult]) -> impl Iterator<Item = String> {
    [unanswered(cases), flaky(cases), gateway_pages(cases)]
        .into_iter()
        .flatten()
}

fn unanswered(cases: &[CaseResult]) -> Option<String> {
    let mut by_route: BTreeMap<&str, usize> = BTreeMap::new();
    for route in cases
        .iter()
        .flat_map(|case| &case.earlier_attempts)
        .filter_map(|attempt| attempt.route.as_ref())
    {
        *by_route.entry(route).or_default() += 1;
    }
    let total: usize = by_route.values().sum();
    let routes: Vec<_> = by_route
        .iter()
        .map(|(route, count)| format!("{route} ({count})"))
        .collect();
    (total > 0).then(|| {
        format!(
            "{} got no answer, and each one's case ran again: {}",
            text::count(total, "request"),
            text::some(&routes, NAMED)
        )
    })
}

fn flaky(cases: &[CaseResult]) -> Option<String> {
    let names: Vec<_> = cases
        .iter()
        .filter(|case| case.is_flaky())
        .map(|case| &case.name)
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "{} passed only on a later try: {}",
            text::count(names.len(), "flaky case"),
            text::some(&names, NAMED)
        )
    })
}

fn gateway_pages(cases: &[CaseResult]) -> Option<String> {
    let total: usize = cases.iter().map(|case| case.gateway_pages as usize).sum();
    (total > 0).then(|| {
        format!(
            "{} had no error envelope, and counted as a gateway's throttling",
            text::count(total, "429 response")
        )
    })
}
