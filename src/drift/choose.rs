//! Which lines a report keeps when it has no room for all.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::facts::Rank;
use super::lines::Line;
use super::lock::likeness;
use super::sections::Section;

/// With this likeness to a chosen line, a sentence is a repeat. The docs say most things in several places.
const REPEAT: u32 = 60;

/// For each section, the indexes of its lines to show. A section with any takes a line for its heading.
pub fn lines(sections: &[Section], mut room: usize) -> Vec<BTreeSet<usize>> {
    let mut candidates = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        let mut weights: Vec<(u32, usize)> = (section.lines.iter().enumerate())
            .map(|(at, line)| (weight(section, line), at))
            .collect();
        weights.sort_by_key(|(weight, _)| Reverse(*weight));
        // Each further line of a section counts for less, so that no section crowds out the others.
        for (before, (weight, at)) in weights.into_iter().enumerate().filter(|it| it.1.0 > 0) {
            candidates.push((Reverse(weight as usize / (20 + before)), index, at));
        }
    }
    candidates.sort_unstable();

    let (mut chosen, mut said) = (vec![BTreeSet::new(); sections.len()], Vec::new());
    for (_, index, at) in candidates {
        let line = &sections[index].lines[at];
        let cost = 1 + usize::from(chosen[index].is_empty());
        // Rows that differ only in a number are no repeats.
        let least = if matches!(line.rank, Rank::Status | Rank::Number) {
            100
        } else {
            REPEAT
        };
        // The OpenAPI file has the last word, so only its own section can make a line of it a repeat.
        let counts = |other: usize| other == index || !sections[index].page.is_openapi();
        let repeats =
            |&(other, words): &(usize, u128)| counts(other) && likeness(words, line.words) >= least;
        if cost <= room && !said.iter().any(repeats) {
            room -= cost;
            said.push((index, line.words));
            chosen[index].insert(at);
        }
    }
    chosen
}

/// Shapes come first, then hard facts, then the prose that says the most. The OpenAPI file and the
/// sections that requirements rest on count for more.
fn weight(section: &Section, line: &Line) -> u32 {
    let has_rules = !section.touched.is_empty() || !section.citing.is_empty();
    let for_place = match (section.page.is_openapi(), has_rules) {
        (true, true) => 8,
        (true, false) => 6,
        (false, true) => 4,
        (false, false) => 3,
    };
    let for_facts = match line.rank {
        _ if line.sign == '*' => return u32::MAX,
        Rank::Route | Rank::Status | Rank::Number => 25,
        Rank::Field => 10,
        Rank::Quote => 3,
        Rank::Prose => 0,
    };
    (line.news.min(25) + for_facts) * for_place * 100
}
