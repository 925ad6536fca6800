//! What counts as evidence. `tests` has this policy as a table.

use crate::outcome::{Outcome, Setback};
use crate::record::{Attempt, Breach, BreachKind, CaseRecord, NoAnswer, Stop};
use crate::source::Site;
use crate::suite::{Case, Level};

/// A request is held against the target once it has been dropped in each of this many attempts.
const SAME_DROPS: usize = 4;
/// How many attempts may end in each of the other ways before the case is given up.
const MOST_DROPS: usize = 8;
const MOST_SILENCES: usize = 2;
const MOST_SLOW_ATTEMPTS: usize = 3;

/// What the record of one case shows.
pub struct Ruling<'a> {
    pub outcome: Outcome,
    pub level: Level,
    pub finished: bool,
    pub broken: Vec<Broken<'a>>,
    /// The finding that kept it from reaching its own point.
    pub blocked_by: Option<&'a str>,
    /// Why it is not judged, and where it stopped.
    pub reason: Option<(String, Option<&'a Site>)>,
    /// The attempt that decided it.
    pub deciding: &'a Attempt,
    /// Its other attempts, each with why it is no evidence.
    pub setbacks: Vec<(Setback, String, &'a Attempt)>,
}

/// A breach that counts.
pub struct Broken<'a> {
    pub breach: &'a Breach,
    pub level: Level,
    pub message: String,
    pub known: bool,
}

/// How far a breach can be trusted.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Certain,
    BadTiming,
    /// It came after this many seconds, the limit of its step.
    TooSlow(u32),
    /// It is about an answer from a route that turned out not to apply.
    Void,
}

fn weigh(case: &Case, attempt: &Attempt, breach: &Breach) -> Weight {
    let circumstances = breach.circumstances;
    let is_server_error = breach
        .exchange
        .as_ref()
        .is_some_and(|exchange| exchange.status() >= 500);
    match breach.kind {
        BreachKind::Schema
            if circumstances.in_precondition
                && matches!(attempt.stop, Some(Stop::NotApplicable)) =>
        {
            Weight::Void
        }
        BreachKind::Schema | BreachKind::Leak => Weight::Certain,
        // Its author asked that it fail only if every try does.
        _ if case.any_failure_may_be_timing => circumstances
            .past_limit
            .map_or(Weight::BadTiming, Weight::TooSlow),
        _ if is_server_error => Weight::Certain,
        _ => match circumstances.past_limit {
            Some(limit) => Weight::TooSlow(limit),
            None if circumstances.named_as_timing => Weight::BadTiming,
            None => Weight::Certain,
        },
    }
}

fn breaches<'a>(
    case: &'a Case,
    attempt: &'a Attempt,
    weight: Weight,
) -> impl Iterator<Item = &'a Breach> {
    attempt
        .breaches
        .iter()
        .filter(move |breach| weigh(case, attempt, breach) == weight)
}

/// Why an attempt is no evidence, if another one could be. It comes with the reason in words.
fn setback(case: &Case, attempt: &Attempt) -> Option<(Setback, String)> {
    let passed_limit =
        attempt
            .breaches
            .iter()
            .find_map(|breach| match weigh(case, attempt, breach) {
                Weight::TooSlow(limit) => Some((limit, breach)),
                _ => None,
            });
    match (&attempt.stop, passed_limit) {
        (Some(Stop::Busy { .. } | Stop::Refused(_) | Stop::Error { .. } | Stop::NotRun(_)), _) => {
            None
        }
        (Some(Stop::NoAnswer(request)), _) => {
            let setback = if request.is_silence {
                Setback::Silence
            } else {
                Setback::Dropped
            };
            Some((
                setback,
                format!("{}: {}", request.route, request.breach.message),
            ))
        }
        (Some(Stop::TooSlow(seconds)), _) => Some((
            Setback::TooSlow,
            format!("the target took more than {seconds} s"),
        )),
        (_, Some((limit, breach))) => Some((
            Setback::TooSlow,
            format!(
                "the target took more than {limit} s, and then {}: {}",
                breach.finding, breach.message
            ),
        )),
        _ => {
            let breach =
                breaches(case, attempt, Weight::BadTiming).min_by_key(|breach| breach.level)?;
            Some((
                Setback::BadTiming,
                format!("{}: {}", breach.finding, breach.message),
            ))
        }
    }
}

/// The request of the contract that was dropped in every attempt, if there were enough of them.
fn always_dropped(attempts: &[Attempt]) -> Option<&NoAnswer> {
    fn dropped(attempt: &Attempt) -> Option<&NoAnswer> {
        match &attempt.stop {
            Some(Stop::NoAnswer(request)) if !request.is_silence && !request.is_control => {
                Some(request)
            }
            _ => None,
        }
    }
    let last = dropped(attempts.last()?)?;
    let is_same = |other: &NoAnswer| (other.position, &other.route) == (last.position, &last.route);
    (attempts.len() >= SAME_DROPS
        && attempts
            .iter()
            .all(|attempt| dropped(attempt).is_some_and(is_same)))
    .then_some(last)
}

pub fn wants_another_attempt(CaseRecord { case, attempts, .. }: &CaseRecord) -> bool {
    let kind = |attempt: &Attempt| setback(case, attempt).map(|(kind, _)| kind);
    let Some((last, last_kind)) = attempts.last().and_then(|last| Some((last, kind(last)?))) else {
        return false;
    };
    let so_far = attempts
        .iter()
        .filter(|attempt| kind(attempt) == Some(last_kind))
        .count();
    // With `tries`, its author has said that it can run again.
    let can_run_again = !last.left_traces || case.tries > 1;
    match last_kind {
        Setback::BadTiming => so_far < case.tries as usize,
        Setback::TooSlow => so_far < MOST_SLOW_ATTEMPTS,
        Setback::Silence => can_run_again && so_far < MOST_SILENCES,
        Setback::Dropped => {
            can_run_again && so_far < MOST_DROPS && always_dropped(attempts).is_none()
        }
    }
}

/// Judges a whole record. `is_known` tells whether a finding in this case is a known failure.
pub fn rule_on<'a>(record: &'a CaseRecord, is_known: impl Fn(&str) -> bool) -> Ruling<'a> {
    // A case that a probe kept from running is judged by that probe.
    let unfinished = record.probes.iter().filter(|probe| !probe.finished());
    let tried = match unfinished.min_by_key(|probe| !probe.is_unserved()) {
        Some(probe) if record.attempts.is_empty() => probe,
        _ => record,
    };
    let deciding = deciding_attempt(tried);
    let setback = setback(&tried.case, deciding);
    let dropped = always_dropped(&tried.attempts);

    let mut broken = Vec::new();
    let mut count = |breach: &'a Breach, level, message| {
        if !broken
            .iter()
            .any(|other: &Broken| other.breach.finding == breach.finding && other.level <= level)
        {
            broken.retain(|other| other.breach.finding != breach.finding);
            broken.push(Broken {
                breach,
                level,
                message,
                known: is_known(&breach.finding),
            });
        }
    };
    for CaseRecord { case, attempts, .. } in
        std::iter::once(record).chain(record.probes.iter().map(|probe| &**probe))
    {
        // The last attempt is the one that a report shows.
        for breach in attempts
            .iter()
            .rev()
            .flat_map(|attempt| breaches(case, attempt, Weight::Certain))
        {
            count(breach, breach.level, breach.message.clone());
        }
    }
    let every_try_failed = matches!(setback, Some((Setback::BadTiming, _)));
    for breach in breaches(&tried.case, deciding, Weight::BadTiming).filter(|_| every_try_failed) {
        count(breach, breach.level, breach.message.clone());
    }
    if let Some(NoAnswer { breach, .. }) = dropped {
        count(
            breach,
            Level::Must,
            format!(
                "no answer in each of {} attempts: {}",
                tried.attempts.len(),
                breach.message
            ),
        );
    }

    let reason = match &setback {
        _ if every_try_failed || dropped.is_some() => None,
        Some((_, why)) => Some((format!("not judged: {why}"), stopped_at(deciding))),
        None => deciding
            .stop
            .as_ref()
            .and_then(why_stopped)
            .map(|why| (why, stopped_at(deciding))),
    };
    let case = &record.case;
    // Whatever the case is about, a server has to answer.
    let is_unanswered = match &deciding.stop {
        Some(Stop::NoAnswer(request)) => !request.is_control,
        stop => matches!(stop, Some(Stop::Busy { status: 503, .. })),
    };
    let others = record
        .attempts
        .iter()
        .filter(|attempt| !std::ptr::eq(*attempt, deciding));
    Ruling {
        outcome: outcome(&broken, reason.is_some(), deciding),
        level: if is_unanswered {
            Level::Must
        } else {
            case.level()
        },
        finished: deciding.stop.is_none() && reason.is_none(),
        blocked_by: blocker(case, deciding, dropped).filter(|_| reason.is_none()),
        setbacks: others
            .filter_map(|attempt| {
                self::setback(case, attempt).map(|(kind, why)| (kind, why, attempt))
            })
            .collect(),
        broken,
        reason,
        deciding,
    }
}

/// The last attempt. But where bad timing spoilt every try, one in which the musts held shows that they can.
fn deciding_attempt(CaseRecord { case, attempts, .. }: &CaseRecord) -> &Attempt {
    let had_bad_timing =
        |attempt: &&Attempt| matches!(setback(case, attempt), Some((Setback::BadTiming, _)));
    let musts_held = |attempt: &&Attempt| {
        attempt.stop.is_none()
            && breaches(case, attempt, Weight::BadTiming)
                .all(|breach| breach.level == Level::Should)
    };
    let last = attempts.last().expect("a whole record has an attempt");
    if !had_bad_timing(&last) {
        return last;
    }
    attempts
        .iter()
        .filter(had_bad_timing)
        .rfind(musts_held)
        .unwrap_or(last)
}

fn outcome(broken: &[Broken], is_unjudged: bool, deciding: &Attempt) -> Outcome {
    let musts = || broken.iter().filter(|broken| broken.level == Level::Must);
    if musts().any(|broken| !broken.known) {
        Outcome::Failed
    } else if matches!(deciding.stop, Some(Stop::NotRun(_))) {
        Outcome::NotRun
    } else if is_unjudged {
        Outcome::Error
    } else if musts().next().is_some() {
        Outcome::KnownFailure
    } else if broken.is_empty() {
        Outcome::Passed
    } else {
        Outcome::Warned
    }
}

/// A finding blocks a case if it is not the case's own, or if it is a `should` that leaves a `must` untested.
fn blocker<'a>(
    case: &Case,
    deciding: &'a Attempt,
    dropped: Option<&'a NoAnswer>,
) -> Option<&'a str> {
    let (finding, level) = match (&deciding.stop, dropped) {
        (Some(Stop::Breach { finding, level }), _) => (finding, *level),
        (_, Some(request)) => (&request.breach.finding, Level::Must),
        _ => return None,
    };
    let is_its_own = case.spot_check
        || *finding == case.name
        || case.covers.iter().any(|rule| rule.id == *finding);
    (!is_its_own || level > case.level()).then_some(finding)
}

/// For the stops that are neither a setback nor a breach.
fn why_stopped(stop: &Stop) -> Option<String> {
    match stop {
        Stop::Busy { route, status, .. } => Some(format!(
            "not judged: {route} keeps answering {status}; lower --jobs or raise --timeout"
        )),
        Stop::Refused(_) => Some("the app refused an act".to_owned()),
        Stop::Error { message, .. } => Some(message.clone()),
        Stop::NotRun(obstacle) => Some(obstacle.to_string()),
        Stop::Breach { .. }
        | Stop::NotApplicable
        | Stop::Unserved
        | Stop::TooSlow(_)
        | Stop::NoAnswer(_) => None,
    }
}

fn stopped_at(attempt: &Attempt) -> Option<&Site> {
    match attempt.stop.as_ref()? {
        Stop::NoAnswer(request) => Some(&request.breach.site),
        Stop::Busy { site, .. } => Some(site),
        Stop::Error { site, .. } => site.as_ref(),
        _ => None,
    }
}
