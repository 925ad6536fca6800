//! One result from those of a case that `--repeat` ran several times.

use crate::outcome::{CaseResult, Failure, Outcome, Repeats, Waits};

/// The worst result stands for all, and gains what only the others showed. `results` are of one case.
pub fn worst_of(mut results: Vec<CaseResult>) -> Option<CaseResult> {
    let runs = results.len();
    results.sort_by_key(|result| std::cmp::Reverse(severity(result.outcome)));
    let mut results = results.into_iter();
    let mut worst = results.next()?;
    if runs == 1 {
        return Some(worst);
    }
    let once = Some(Repeats {
        failed: 1,
        of: runs,
    });
    for failure in &mut worst.failures {
        failure.repeats = once;
    }
    for other in results {
        for failure in other.failures {
            let same = worst
                .failures
                .iter_mut()
                .find(|it| it.finding == failure.finding);
            match same.and_then(|same| same.repeats.as_mut()) {
                Some(repeats) => repeats.failed += 1,
                None => worst.failures.push(Failure {
                    // The exchanges that are shown are those of another run.
                    exchange: None,
                    repeats: once,
                    ..failure
                }),
            }
        }
        worst.finished &= other.finished;
        worst.seconds += other.seconds;
        worst.waits = Waits::total([worst.waits, other.waits].into_iter());
        worst.earlier_attempts.extend(other.earlier_attempts);
    }
    Some(worst)
}

fn severity(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Passed => 0,
        Outcome::Warned => 1,
        Outcome::KnownFailure => 2,
        Outcome::NotRun => 3,
        Outcome::Error => 4,
        Outcome::Failed => 5,
    }
}
