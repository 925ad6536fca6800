//! `doctor`: the checklist of what a profile needs from a target, and how many cases each lack blocks.
//!
//! `uses` finds the parts that cases use, `probing` and `routes` try them, and `checklist` prints the result.

mod checklist;
mod probing;
mod routes;
mod status;
mod token;
mod uses;

use std::sync::Arc;

use anstyle::{AnsiColor, Style};

use self::checklist::{Checklist, Use};
use self::status::State;
use super::args::DoctorArgs;
use super::output::print;
use super::revision::Negotiation;
use crate::interrupt::Interrupt;
use crate::runner::{Run, run_probes};
use crate::source::Source;
use crate::suite::files::File;
use crate::suite::{Case, Inputs, Selector, Suite};
use crate::target::{CONTROL_TOKEN, Control, Pace, Request, Response};

const GOOD: Style = AnsiColor::Green.on_default();
const LACKING: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

pub async fn doctor(args: DoctorArgs) -> anyhow::Result<u8> {
    let (run, selected) = connect(&args).await?;
    if let Some(why) = why_hopeless(&run) {
        return Ok(give_up(&why));
    }
    print_control_api(&run).await;

    let (cases, probes): (Vec<_>, Vec<_>) = selected
        .into_iter()
        .partition(|case| case.profile.is_some());
    let uses: Vec<_> = cases
        .iter()
        .map(|case| Use {
            case,
            parts: uses::parts_of(&run, case),
        })
        .collect();
    let wanted = uses.iter().flat_map(|it| &it.parts).cloned().collect();
    let statuses = probing::try_parts(&run, &probes, wanted).await;
    let features = run_probes(&run, &safe_to_probe(&run, &cases)).await;
    // What was tried on a target that went away shows nothing.
    if let Some(why) = why_hopeless(&run) {
        return Ok(give_up(&why));
    }
    let real_time = args.connection.real_time;
    Ok(Checklist::new(&run, uses, statuses, &features, real_time).print())
}

/// The run, and the profile's cases followed by the probes.
async fn connect(args: &DoctorArgs) -> anyhow::Result<(Arc<Run>, Vec<Arc<Case>>)> {
    let url = args.whom.url()?;
    args.connection.addresses()?;
    let negotiation = Negotiation {
        suite: args.suite.folder.as_deref(),
        wanted: args.suite.revision.date.as_deref(),
        has_a_target: url.is_some(),
        report_dir: None,
    };
    let interrupt = Interrupt::on_signal()?;
    let prepare = async |revision: Option<&str>| {
        let suite = Suite::load(Inputs {
            revision,
            driver: args.connection.driver.as_deref(),
            extra: Some(File {
                name: "doctor.yaml".to_owned(),
                source: Source::new("doctor.yaml", include_str!("probes.yaml")),
            }),
            ..args.suite.inputs()
        })?;
        let selector = Selector {
            profiles: args.profiles.clone(),
            ..Selector::default()
        };
        let selected = selector.select(&suite)?;
        // Routes are judged by their exchanges, which only a trace keeps for a probe that passes.
        let trace = true;
        let meeting = args
            .connection
            .prepare(url.clone(), suite, &selected, trace, interrupt.clone())
            .await?;
        Ok((selected, meeting))
    };
    let (selected, run) = negotiation.settle(prepare).await?;
    Ok((run, selected))
}

fn why_hopeless(run: &Run) -> Option<String> {
    match (run.halted(), &run.capabilities.control) {
        (Some(why), _) => Some(shown(run, &why.to_string())),
        (None, Control::Broken(why)) => Some(shown(run, why)),
        (None, _) => None,
    }
}

fn give_up(why: &str) -> u8 {
    say(label(State::Broken), why);
    print("\nno case can run\n");
    1
}

async fn print_control_api(run: &Run) {
    let address = shown(run, run.target.control.as_str());
    let control_api = format!("the control API at {address}");
    if run.capabilities.control == Control::Served {
        say(label(State::Ok), control_api);
    } else if run.suite.driver.is_some() {
        say(label(State::Ok), "the driver");
    } else {
        say(label(State::Missing), control_api);
    }
    let unguarded = token::unguarded_calls(run).await.join(" and ");
    if !unguarded.is_empty() {
        say(
            (LACKING, "warning"),
            format_args!(
                "{CONTROL_TOKEN} is set, but the control API serves {unguarded} without it"
            ),
        );
    }
}

/// The cases whose features may be probed here. The runner holds back only the probes of the built-in suite.
fn safe_to_probe(run: &Run, cases: &[Arc<Case>]) -> Vec<Arc<Case>> {
    let is_safe = |case: &&Arc<Case>| {
        let mut features = case.features.iter();
        !may_be_live(run) || features.all(|name| run.suite.features[name].read_only)
    };
    cases.iter().filter(is_safe).cloned().collect()
}

/// Without a test build's routes this may be someone's live server, where nothing may change.
fn may_be_live(run: &Run) -> bool {
    run.capabilities.control != Control::Served && run.suite.driver.is_none()
}

/// Sends a request that belongs to no case. `None` if the target gave no answer of its own, or stayed busy.
async fn send(run: &Run, request: &Request) -> Option<Response> {
    let is_busy = |response: &Response| response.status == 429;
    let path = request.url.path();
    let sent = run
        .target
        .send(request, path, Pace::default(), is_busy, drop);
    let response = sent.await.ok()?;
    (!is_busy(&response) && !response.has_gateway_status()).then_some(response)
}

fn shown(run: &Run, words: &str) -> String {
    run.secrets.redactor().short_line(words, 400)
}

fn label(state: State) -> (Style, &'static str) {
    match state {
        State::Ok => (GOOD, "ok"),
        State::Missing => (LACKING, "missing"),
        State::Optional => (Style::new(), "optional"),
        State::Broken => (BAD, "broken"),
        State::Unusable => (BAD, "unusable"),
        State::Unknown => (LACKING, "unknown"),
    }
}

fn say((style, label): (Style, &str), words: impl std::fmt::Display) {
    print(format_args!("{style}{label:<8}{style:#} {words}\n"));
}
