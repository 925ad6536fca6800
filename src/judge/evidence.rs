//! What counts as evidence. `tests` has this policy as a table.

use std::collections::HashSet;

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
    /// Why it is not judged.
    pub reason: Option<String>,
    /// Where it stopped, if it is not judged.
    pub stopped_at: Option<&'a Site>,
    /// The attempt that decided it.
    pub deciding: &'a Attempt,
    /// Its other attempts that are no evidence.
    pub spoilt_attempts: Vec<SpoiltAttempt<'a>>,
}

/// An attempt that is no evidence, though another one could be.
pub struct SpoiltAttempt<'a> {
    pub attempt: &'a Attempt,
    pub setback: Setback,
    pub reason: String,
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
    let did_not_apply =
        circumstances.in_precondition && matches!(attempt.stop, Some(Stop::NotApplicable));
    let is_server_error = breach
        .exchange
        .as_ref()
        .is_some_and(|exchange| exchange.status() >= 500);
    // Its author asked that it fail only if every try does.
    let excuses_anything = case.any_failure_may_be_timing;
    match breach.kind {
        BreachKind::Schema if did_not_apply => Weight::Void,
        BreachKind::Schema | BreachKind::Leak => Weight::Certain,
        _ if is_server_error && !excuses_anything => Weight::Certain,
        _ => match circumstances.past_limit {
            Some(limit) => Weight::TooSlow(limit),
            None if circumstances.named_as_timing || excuses_anything => Weight::BadTiming,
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

fn as_spoilt<'a>(case: &Case, attempt: &'a Attempt) -> Option<SpoiltAttempt<'a>> {
    let (setback, reason) = match &attempt.stop {
        Some(Stop::Busy { .. } | Stop::Refused(_) | Stop::Error { .. } | Stop::NotRun(_)) => {
            return None;
        }
        Some(Stop::NoAnswer(request)) => {
            let reason = format!("{}: {}", request.route, request.breach.message);
            if request.is_silence {
                (Setback::Silence, reason)
            } else {
                (Setback::Dropped, reason)
            }
        }
        Some(Stop::TooSlow(seconds)) => (
            Setback::TooSlow,
            format!("the target took more than {seconds} s"),
        ),
        Some(Stop::Breach { .. } | Stop::NotApplicable | Stop::Unserved) | None => {
            setback_in_breaches(case, attempt)?
        }
    };
    Some(SpoiltAttempt {
        attempt,
        setback,
        reason,
    })
}

/// A breach that came too late or that bad timing explains, with the reason in words.
fn setback_in_breaches(case: &Case, attempt: &Attempt) -> Option<(Setback, String)> {
    let in_words = |breach: &Breach| format!("{}: {}", breach.finding, breach.message);
    for breach in &attempt.breaches {
        if let Weight::TooSlow(limit) = weigh(case, attempt, breach) {
            let breach = in_words(breach);
            let reason = format!("the target took more than {limit} s, and then {breach}");
            return Some((Setback::TooSlow, reason));
        }
    }
    let worst = breaches(case, attempt, Weight::BadTiming).min_by_key(|breach| breach.level)?;
    Some((Setback::BadTiming, in_words(worst)))
}

fn setback_of(case: &Case, attempt: &Attempt) -> Option<Setback> {
    as_spoilt(case, attempt).map(|spoilt| spoilt.setback)
}

/// The request of the contract that was dropped in every attempt, if there were enough of them.
fn always_dropped(attempts: &[Attempt]) -> Option<&NoAnswer> {
    if attempts.len() < SAME_DROPS {
        return None;
    }
    let last = dropped_request(attempts.last()?)?;
    for attempt in attempts {
        let request = dropped_request(attempt)?;
        if request.position != last.position || request.route != last.route {
            return None;
        }
    }
    Some(last)
}

fn dropped_request(attempt: &Attempt) -> Option<&NoAnswer> {
    match &attempt.stop {
        Some(Stop::NoAnswer(request)) if !request.is_silence && !request.is_control => {
            Some(request)
        }
        _ => None,
    }
}

pub fn wants_another_attempt(CaseRecord { case, attempts, .. }: &CaseRecord) -> bool {
    let Some(last) = attempts.last() else {
        return false;
    };
    let Some(setback) = setback_of(case, last) else {
        return false;
    };
    let so_far = attempts
        .iter()
        .filter(|attempt| setback_of(case, attempt) == Some(setback))
        .count();
    // With `tries`, its author has said that it can run again.
    let can_run_again = !last.left_traces || case.tries > 1;
    match setback {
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
    let case = &record.case;
    let tried = record_that_ran(record);
    let deciding = deciding_attempt(tried);
    let dropped = always_dropped(&tried.attempts);

    let mut broken = broken_rules(record, tried, deciding);
    for broken in &mut broken {
        broken.known = is_known(&broken.breach.finding);
    }
    let reason = why_unjudged(tried, deciding);
    let is_judged = reason.is_none();
    Ruling {
        outcome: outcome(&broken, is_judged, deciding),
        // Whatever the case is about, a server has to answer.
        level: if is_unanswered(deciding) {
            Level::Must
        } else {
            case.level()
        },
        finished: is_judged && deciding.stop.is_none(),
        blocked_by: if is_judged {
            blocker(case, deciding, dropped)
        } else {
            None
        },
        stopped_at: if is_judged {
            None
        } else {
            stopped_at(deciding)
        },
        spoilt_attempts: other_spoilt_attempts(record, deciding),
        broken,
        reason,
        deciding,
    }
}

/// A case that a probe kept from running is judged by that probe.
fn record_that_ran(record: &CaseRecord) -> &CaseRecord {
    let unfinished = record.probes.iter().filter(|probe| !probe.finished());
    match unfinished.min_by_key(|probe| !probe.is_unserved()) {
        Some(probe) if record.attempts.is_empty() => probe,
        _ => record,
    }
}

/// The last attempt. But where bad timing spoilt every try, one in which the musts held shows that they can.
fn deciding_attempt(CaseRecord { case, attempts, .. }: &CaseRecord) -> &Attempt {
    let had_bad_timing = |attempt: &Attempt| setback_of(case, attempt) == Some(Setback::BadTiming);
    let musts_held = |attempt: &Attempt| {
        attempt.stop.is_none()
            && breaches(case, attempt, Weight::BadTiming)
                .all(|breach| breach.level == Level::Should)
    };
    let last = attempts.last().expect("a whole record has an attempt");
    if !had_bad_timing(last) {
        return last;
    }
    attempts
        .iter()
        .rfind(|attempt| had_bad_timing(attempt) && musts_held(attempt))
        .unwrap_or(last)
}

fn other_spoilt_attempts<'a>(record: &'a CaseRecord, deciding: &Attempt) -> Vec<SpoiltAttempt<'a>> {
    let others = record
        .attempts
        .iter()
        .filter(|attempt| !std::ptr::eq(*attempt, deciding));
    others
        .filter_map(|attempt| as_spoilt(&record.case, attempt))
        .collect()
}

/// The breaches that count, none of them marked as known yet. `tried` is the record or one of its probes.
fn broken_rules<'a>(
    record: &'a CaseRecord,
    tried: &'a CaseRecord,
    deciding: &'a Attempt,
) -> Vec<Broken<'a>> {
    let as_recorded = |breach: &'a Breach| Broken {
        breach,
        level: breach.level,
        message: breach.message.clone(),
        known: false,
    };
    let mut broken = Vec::new();
    let probes = record.probes.iter().map(|probe| &**probe);
    for CaseRecord { case, attempts, .. } in std::iter::once(record).chain(probes) {
        // The last attempt comes first, since it is the one that a report shows.
        for attempt in attempts.iter().rev() {
            broken.extend(breaches(case, attempt, Weight::Certain).map(as_recorded));
        }
    }
    // Bad timing decides only once it has spoilt every try.
    if setback_of(&tried.case, deciding) == Some(Setback::BadTiming) {
        broken.extend(breaches(&tried.case, deciding, Weight::BadTiming).map(as_recorded));
    }
    if let Some(NoAnswer { breach, .. }) = always_dropped(&tried.attempts) {
        let count = tried.attempts.len();
        broken.push(Broken {
            breach,
            level: Level::Must,
            message: format!("no answer in each of {count} attempts: {}", breach.message),
            known: false,
        });
    }
    keep_one_per_finding(&mut broken);
    broken
}

/// Keeps a finding's first `must`, or else its first `should`.
fn keep_one_per_finding(broken: &mut Vec<Broken>) {
    let musts = broken.iter().filter(|it| it.level == Level::Must);
    let musts: HashSet<_> = musts.map(|it| &it.breach.finding).collect();
    let mut seen = HashSet::new();
    broken.retain(|it| {
        let finding = &it.breach.finding;
        (it.level == Level::Must || !musts.contains(finding)) && seen.insert(finding)
    });
}

fn why_unjudged(tried: &CaseRecord, deciding: &Attempt) -> Option<String> {
    let Some(spoilt) = as_spoilt(&tried.case, deciding) else {
        return why_stopped(deciding.stop.as_ref()?);
    };
    // These two setbacks break a rule once they have come in every attempt.
    if spoilt.setback == Setback::BadTiming || always_dropped(&tried.attempts).is_some() {
        return None;
    }
    Some(format!("not judged: {}", spoilt.reason))
}

fn is_unanswered(attempt: &Attempt) -> bool {
    match &attempt.stop {
        Some(Stop::NoAnswer(request)) => !request.is_control,
        Some(Stop::Busy { status, .. }) => *status == 503,
        _ => false,
    }
}

fn outcome(broken: &[Broken], is_judged: bool, deciding: &Attempt) -> Outcome {
    let musts = || broken.iter().filter(|broken| broken.level == Level::Must);
    if musts().any(|broken| !broken.known) {
        Outcome::Failed
    } else if matches!(deciding.stop, Some(Stop::NotRun(_))) {
        Outcome::NotRun
    } else if !is_judged {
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
