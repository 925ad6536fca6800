//! Counting the attempts that were no evidence, so that no doubt is lost.

use std::collections::BTreeMap;

use crate::outcome::{CaseResult, Waits};
use crate::text;

const NAMED: usize = 5;

pub fn of(cases: &[CaseResult]) -> impl Iterator<Item = String> {
    let Waits {
        gateway_pages,
        outages,
    } = Waits::total(cases.iter().map(|case| case.waits));
    let counted = |count: u32, noun: &str, rest: &str| {
        (count > 0).then(|| format!("{} {rest}", text::count(count as usize, noun)))
    };
    [
        unanswered(cases),
        flaky(cases),
        counted(
            gateway_pages,
            "429 response",
            "had no error envelope, and counted as a gateway's throttling",
        ),
        counted(outages, "request", "got 503, and had to be sent again"),
    ]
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
