//! Trying the parts of a target, with the cases of `probes.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use super::requests::may_be_live;
use super::routes;
use super::status::{State, Status};
use super::uses::{Part, parts_of};
use crate::assemble::Assembly;
use crate::outcome::Outcome;
use crate::record::{Exchange, Obstacle, Record};
use crate::runner::{Run, obstacle, run_cases};
use crate::suite::{Case, Transport, builtin};
use crate::target::Control;

pub type Statuses = BTreeMap<Part, Status>;

struct Probe<'a> {
    case: &'a Arc<Case>,
    subject: Part,
    /// What has to work before a failure can be blamed on the subject.
    set_up: BTreeSet<Part>,
}

impl<'a> Probe<'a> {
    /// `None` if the suite does not have its subject.
    fn new(run: &Run, case: &'a Arc<Case>) -> Option<Self> {
        let id = case.name.trim_start_matches("doctor/");
        let name = id.trim_end_matches(" again");
        let mut set_up = parts_of(run, case);
        let subject = set_up.iter().find(|part| part.name() == name)?.clone();
        set_up.remove(&subject);
        if matches!(subject, Part::Route(_)) {
            // A receiver only lends it an address, and transports are tried after routes.
            set_up.retain(|part| !matches!(part, Part::Transport(_)));
        }
        Some(Self {
            case,
            subject,
            set_up,
        })
    }
}

/// Finds the status of each wanted part, and of those that it takes to try them.
pub async fn try_parts(
    run: &Arc<Run>,
    probes: &[Arc<Case>],
    mut wanted: BTreeSet<Part>,
) -> Statuses {
    let probes: Vec<_> = probes
        .iter()
        .filter_map(|case| Probe::new(run, case))
        .collect();
    // Backwards, since a probe comes after those of the parts that set it up.
    for probe in probes.iter().rev() {
        if wanted.contains(&probe.subject) {
            wanted.extend(probe.set_up.iter().cloned());
        }
    }
    let mut statuses: Statuses = wanted
        .iter()
        .filter_map(|part| Some((part.clone(), not_offered(run, part)?)))
        .collect();
    // The parts whose probes passed. A route that is `Ok` only by `try_without_set_up` is not among them.
    let mut working = BTreeSet::new();
    for probe in probes.iter().filter(|it| wanted.contains(&it.subject)) {
        let is_optional = |part: &Part| {
            statuses
                .get(part)
                .is_some_and(|it| it.state == State::Optional)
        };
        let mut set_up = probe.set_up.iter();
        let lacking = set_up.find(|part| !working.contains(*part) && !is_optional(part));
        // A part may have a further probe, named `… again`, which runs only if the first passed.
        let is_second_look = working.contains(&probe.subject) && lacking.is_none();
        if statuses.contains_key(&probe.subject) && !is_second_look {
            continue;
        }
        let mut status = match lacking {
            Some(part) => State::Unknown.because(format!("trying it needs {part}")),
            None => try_one(run, probe).await,
        };
        if status.state == State::Ok {
            working.insert(probe.subject.clone());
        } else {
            working.remove(&probe.subject);
        }
        if status.state == State::Unknown {
            status = try_without_set_up(run, &probe.subject, status).await;
        }
        statuses.insert(probe.subject.clone(), status);
    }
    // A changed suite may have more than the probes know.
    wanted.retain(|part| !statuses.contains_key(part));
    for part in wanted {
        let untried = State::Unknown.because("doctor has no probe for it");
        let status = try_without_set_up(run, &part, untried).await;
        statuses.insert(part, status);
    }
    statuses
}

/// What the capabilities alone tell.
fn not_offered(run: &Run, part: &Part) -> Option<Status> {
    let is_declared = |name: &str| {
        let mut transports = run.capabilities.transports.iter();
        transports.any(|transport: &Transport| transport.to_string() == name)
    };
    match part {
        Part::Action(name) if name == builtin::SETTLE && !run.serves(name) => {
            Some(State::Optional.because("a run waits for late events in its place"))
        }
        Part::Action(name) if !run.serves(name) => Some(State::Missing.because("")),
        Part::Transport(name)
            if run.capabilities.control == Control::Served && !is_declared(name) =>
        {
            Some(State::Missing.because(""))
        }
        _ => None,
    }
}

/// A route that could not be tried properly may still show whether it is there.
async fn try_without_set_up(run: &Run, part: &Part, untried: Status) -> Status {
    let Part::Route(name) = part else {
        return untried;
    };
    let mut status = routes::without_set_up(run, name).await;
    if status.state == State::Unknown {
        status.why = format!("{}; {}", untried.why, status.why);
    }
    status
}

async fn try_one(run: &Arc<Run>, probe: &Probe<'_>) -> Status {
    match obstacle(run, probe.case) {
        Some(Obstacle::NoTransport(transport)) if probe.subject == Part::transport(transport) => {
            return State::Missing.because("");
        }
        Some(why) => return State::Unknown.because(format!("trying it {why}")),
        None if may_be_live(run) && !probe.case.read_only => {
            return State::Unknown.because("trying it needs a control API");
        }
        None => {}
    }
    let cases = std::slice::from_ref(probe.case);
    let record = run_cases(run, cases, |_| ControlFlow::Continue(())).await;
    let result = Assembly::default().report(run, &record).cases.remove(0);
    let failure = result.failures.into_iter().next();
    let why = failure.map(|failure| failure.message).or(result.reason);
    let why = why.unwrap_or_default();
    let Part::Route(name) = &probe.subject else {
        return match (result.outcome, result.exchanges.last()) {
            (Outcome::Passed, _) => State::Ok.because(""),
            (_, Some(last)) => {
                State::Broken.because(format!("{why}; {last} {}", last.response_body))
            }
            (_, None) => State::Broken.because(why),
        };
    };
    match request_to(run, name, &record) {
        Some(Exchange {
            request,
            response: Some(answer),
            ..
        }) => routes::after_valid_request(run, name, request, answer).await,
        Some(_) => State::Unusable.because(why),
        None => State::Unknown.because(format!("its set-up failed: {why}")),
    }
}

/// The last request that a probe made to a route.
fn request_to<'r>(run: &Run, name: &str, record: &'r Record) -> Option<&'r Exchange> {
    let route_of = |exchange: &Exchange| {
        let request = &exchange.request;
        let path = run.target.base.path_of(&request.url)?;
        Some(run.suite.contract.route(request.method.as_str(), path)?.0)
    };
    let exchanges = &record.cases.first()?.attempts.last()?.exchanges;
    let mut exchanges = exchanges.iter().map(Arc::as_ref);
    exchanges.rfind(|exchange| route_of(exchange) == Some(name))
}
