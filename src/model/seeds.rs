//! The walks of the `groups` profile.

use rayon::prelude::*;

use super::{Abilities, Purpose, Revision, Walk};

/// From the `choose_seeds` tests below.
fn seeds(revision: Revision) -> &'static [u64] {
    match revision {
        Revision::July31 => &[
            445, 999, 886, 194, 35, 1617, 202, 1704, 448, 1115, 26, 373, 423, 1480, 792, 705, 990,
            1478, 1041, 503, 882, 460, 263, 1206, 1542, 932, 621, 344, 772, 742, 1771, 541, 1240,
            530, 1419, 1877,
        ],
        Revision::August22 => &[
            4638, 4328, 5321, 4516, 5991, 5011, 4884, 4597, 5273, 4766, 4565, 5699, 4260, 4989,
            5963, 4028, 5999, 5202, 4459, 4222, 4409, 5536, 4876, 4544, 5399, 4332, 4532, 4417,
            4736, 4148, 5718, 4318, 4791, 4987,
        ],
    }
}

/// What the names of a revision's walks start with. It is also the path of their case file.
pub fn fixed_walks_name(revision: Revision) -> String {
    match revision {
        Revision::July31 => "groups/walks".to_owned(),
        later => format!("groups/walks/{}", later.date()),
    }
}

/// The walk with an id such as `walk-1`. An id stays when the seeds are chosen anew.
pub fn fixed_walk(revision: Revision, id: &str) -> Option<Walk> {
    let number: usize = id.strip_prefix("walk-")?.parse().ok()?;
    let seed = seeds(revision).get(number.checked_sub(1)?)?;
    Some(Walk::from_seed(*seed, revision, Abilities::OF_FIXED_WALKS))
}

/// The text of their case file.
pub fn fixed_walks_file(revision: Revision) -> String {
    let ids = (1..=seeds(revision).len())
        .into_par_iter()
        .map(|number| format!("walk-{number}"));
    let cases: Vec<_> = ids
        .filter_map(|id| fixed_walk(revision, &id)?.to_yaml(&id, Purpose::Search))
        .collect();
    format!(
        "# Written by relay-conformance from its model of groups.\n\ncases:\n{}",
        cases.join("\n")
    )
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, BinaryHeap, HashSet};
    use std::ops::RangeInclusive;

    use super::*;
    use crate::model::World;
    use crate::source::Source;
    use crate::suite::{Inputs, Suite};

    /// Up to three outcomes. A shorter one starts with empty strings.
    type Sequence = [&'static str; 3];

    fn play(revision: Revision, seed: u64) -> World {
        Walk::from_seed(seed, revision, Abilities::OF_FIXED_WALKS).play()
    }

    /// The outcomes of one, two or three acts in that order, with no act in another group among them.
    fn sequences(revision: Revision, seed: u64) -> HashSet<Sequence> {
        let outcomes = play(revision, seed).outcomes;
        let mut found = HashSet::new();
        for (end, (last, group)) in outcomes.iter().enumerate() {
            let earlier = outcomes[..end]
                .iter()
                .filter(|(_, other)| other.is_none() || other == group);
            let earlier: Vec<_> = earlier.map(|(outcome, _)| *outcome).collect();
            found.insert(["", "", last]);
            for (index, middle) in earlier.iter().enumerate() {
                found.insert(["", middle, last]);
                found.extend(earlier[..index].iter().map(|first| [*first, middle, last]));
            }
        }
        found
    }

    /// Run these after a change to the model: `cargo test --lib choose_seeds -- --ignored --nocapture`.
    #[test]
    #[ignore = "prints new seeds"]
    fn choose_seeds_of_july_31() {
        print_best_seeds(Revision::July31, 1..=2000, 36);
    }

    #[test]
    #[ignore = "prints new seeds"]
    fn choose_seeds_of_august_22() {
        print_best_seeds(Revision::August22, 4001..=6000, 34);
    }

    fn print_best_seeds(revision: Revision, among: RangeInclusive<u64>, wanted: usize) {
        let candidates: Vec<_> = among
            .into_par_iter()
            .map(|seed| (seed, sequences(revision, seed)))
            .collect();
        let worth = |sequence: &Sequence| match sequence {
            ["", "", _] => 5000,
            ["", _, _] => 30,
            _ => 1,
        };
        let (mut covered, mut seeds) = (HashSet::new(), Vec::new());
        // Most have to run on a target with no optional feature.
        for (must_be_plain, count) in [(true, wanted * 2 / 3), (false, wanted)] {
            let fits = |index: &usize| {
                !must_be_plain || play(revision, candidates[*index].0).needs().is_empty()
            };
            // A gain only ever falls, so a stale one is an upper bound.
            let mut gains: BinaryHeap<_> = (0..candidates.len())
                .filter(fits)
                .map(|index| (usize::MAX, index))
                .collect();
            while seeds.len() < count {
                let (_, index) = gains.pop().unwrap();
                let (seed, found) = &candidates[index];
                let gain = found.difference(&covered).map(worth).sum();
                if gains.peek().is_some_and(|(next, _)| gain < *next) {
                    gains.push((gain, index));
                } else {
                    covered.extend(found);
                    seeds.push(seed);
                }
            }
        }
        let all = candidates
            .iter()
            .flat_map(|(_, found)| found)
            .copied()
            .collect();
        for length in 1..=3 {
            let (some, all) = (
                count_of_length(&covered, length),
                count_of_length(&all, length),
            );
            println!("{some} of {all} sequences of {length}");
        }
        println!("{}: {seeds:?}", revision.date());
    }

    fn count_of_length(sequences: &HashSet<Sequence>, length: usize) -> usize {
        let length_of = |sequence: &Sequence| sequence.iter().filter(|it| !it.is_empty()).count();
        sequences
            .iter()
            .filter(|it| length_of(it) == length)
            .count()
    }

    #[test]
    fn any_walk_and_any_part_of_it_is_a_valid_case() {
        for revision in Revision::ALL {
            read_parts_of_walks(revision);
        }
    }

    fn read_parts_of_walks(revision: Revision) {
        let inputs = Inputs {
            revision: Some(revision.date()),
            ..Inputs::default()
        };
        let suite = Suite::load(inputs).unwrap();
        assert_eq!(suite.revisions.all, Revision::ALL.map(Revision::date));
        (9000..9060).into_par_iter().for_each(|seed| {
            let walk = Walk::from_seed(seed, revision, Abilities::OF_FIXED_WALKS);
            let start = seed as usize % 30;
            let parts = [
                walk.without(start..start + 15),
                walk.without(start..walk.len() - 10),
                walk,
            ];
            for case in parts
                .iter()
                .filter_map(|part| part.to_yaml("part", Purpose::Search))
            {
                let source = Source::new(seed.to_string(), &format!("cases:\n{case}"));
                assert_eq!(suite.read_walks(&source, "test").unwrap().len(), 1);
            }
        });
    }

    #[test]
    fn the_fixed_walks_meet_every_outcome_that_others_do() {
        for revision in Revision::ALL {
            let outcomes = |seeds: Vec<u64>| -> BTreeSet<_> {
                let trails = seeds
                    .into_iter()
                    .flat_map(|seed| play(revision, seed).outcomes);
                trails.map(|(outcome, _)| outcome).collect()
            };
            let missed: Vec<_> = outcomes((5000..5200).collect())
                .difference(&outcomes(seeds(revision).to_vec()))
                .copied()
                .collect();
            assert_eq!(
                missed,
                [""; 0],
                "choose the seeds of {} anew",
                revision.date()
            );
        }
    }
}
