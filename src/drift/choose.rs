//! Which lines a report keeps when it has no room for all.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::facts::Rank;
use super::lines::{Line, Sign};
use super::sections::Section;
use super::statement::likeness;

/// With this likeness to a chosen line, a sentence is a repeat. The docs say most things in several places.
const REPEAT: u32 = 60;

/// For each section, the indexes of its lines to show. A section with any takes a line for its heading.
pub fn lines(sections: &[Section], mut room: usize) -> Vec<BTreeSet<usize>> {
    let mut chosen = vec![BTreeSet::new(); sections.len()];
    // The section and the words of each chosen line.
    let mut said: Vec<(usize, u128)> = Vec::new();
    for (section, index) in weightiest_first(sections) {
        let line = &sections[section].lines[index];
        let cost = if chosen[section].is_empty() { 2 } else { 1 };
        let least_likeness = match line.rank {
            // Rows that differ only in a number are no repeats.
            Rank::Status | Rank::Number => 100,
            _ => REPEAT,
        };
        let is_repeated = |&(other_section, word_bits): &(usize, u128)| {
            // The OpenAPI file has the last word, so only its own section can make a line of it a repeat.
            let may_repeat = other_section == section || !sections[section].page.is_openapi();
            may_repeat && likeness(word_bits, line.word_bits) >= least_likeness
        };
        if cost <= room && !said.iter().any(is_repeated) {
            room -= cost;
            said.push((section, line.word_bits));
            chosen[section].insert(index);
        }
    }
    chosen
}

/// Each line with any weight, as the indexes of its section and of itself.
fn weightiest_first(sections: &[Section]) -> impl Iterator<Item = (usize, usize)> {
    let mut all = Vec::new();
    for (section_index, section) in sections.iter().enumerate() {
        let weights = section.lines.iter().map(|line| weight(section, line));
        let mut weights: Vec<_> = weights.enumerate().collect();
        weights.retain(|(_, weight)| *weight > 0);
        weights.sort_by_key(|(_, weight)| Reverse(*weight));
        // Each further line of a section counts for less, so that no section crowds out the others.
        for (lines_before, (index, weight)) in weights.into_iter().enumerate() {
            let weight = weight as usize / (20 + lines_before);
            all.push((Reverse(weight), section_index, index));
        }
    }
    all.sort_unstable();
    all.into_iter().map(|(_, section, index)| (section, index))
}

/// Shapes come first, then hard facts, then the prose that says the most. The OpenAPI file and the
/// sections that requirements rest on count for more.
fn weight(section: &Section, line: &Line) -> u32 {
    if line.sign == Sign::Shape {
        return u32::MAX;
    }
    let has_rules = !section.touched.is_empty() || !section.citing.is_empty();
    let for_place = match (section.page.is_openapi(), has_rules) {
        (true, true) => 8,
        (true, false) => 6,
        (false, true) => 4,
        (false, false) => 3,
    };
    let for_facts = match line.rank {
        Rank::Route | Rank::Status | Rank::Number => 25,
        Rank::Field => 10,
        Rank::Quote => 3,
        Rank::Prose => 0,
    };
    (line.novelty.min(25) + for_facts) * for_place * 100
}
