//! `doctor`: the checklist of what a profile needs from a target, and how many cases each lack blocks.
//!
//! `uses` finds the parts that cases use, `probing` and `routes` try them, and `checklist` prints the result.

mod checklist;
mod lines;
mod probing;
mod requests;
mod routes;
mod status;
mod token;
mod uses;

use std::sync::Arc;

use self::checklist::{CaseParts, Checklist};
use self::lines::{print_state, print_warning, redacted};
use self::requests::may_be_live;
use self::status::State;
use super::args::DoctorArgs;
use super::output::print;
use super::revision::Negotiation;
use crate::interrupt::Interrupt;
use crate::runner::{Run, run_probes};
use crate::source::Source;
use crate::suite::files::File;
use crate::suite::{Case, Inputs, Selector, Suite};
use crate::target::{CONTROL_TOKEN, Control};

pub async fn doctor(args: DoctorArgs) -> anyhow::Result<u8> {
    let (run, selected) = connect(&args).await?;
    if let Some(why) = why_no_case_can_run(&run) {
        return Ok(give_up(&why));
    }
    print_control_api(&run).await;

    let (cases, probes): (Vec<_>, Vec<_>) = selected
        .into_iter()
        .partition(|case| case.profile.is_some());
    let uses: Vec<_> = cases
        .iter()
        .map(|case| CaseParts {
            case,
            parts: uses::parts_of(&run, case),
        })
        .collect();
    let wanted = uses.iter().flat_map(|it| &it.parts).cloned().collect();
    let statuses = probing::try_parts(&run, &probes, wanted).await;
    let features = run_probes(&run, &safe_to_probe(&run, &cases)).await;
    // What was tried on a target that went away shows nothing.
    if let Some(why) = why_no_case_can_run(&run) {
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
        let connecting = args
            .connection
            .prepare(url.clone(), suite, &selected, trace, interrupt.clone())
            .await?;
        Ok((selected, connecting))
    };
    let (selected, run) = negotiation.settle(prepare).await?;
    Ok((run, selected))
}

fn why_no_case_can_run(run: &Run) -> Option<String> {
    match (run.halted(), &run.capabilities.control) {
        (Some(why), _) => Some(redacted(run, &why.to_string())),
        (None, Control::Broken(why)) => Some(redacted(run, why)),
        (None, _) => None,
    }
}

fn give_up(why: &str) -> u8 {
    print_state(State::Broken, why);
    print("\nno case can run\n");
    1
}

async fn print_control_api(run: &Run) {
    let address = redacted(run, run.target.control.as_str());
    let control_api = format!("the control API at {address}");
    if run.capabilities.control == Control::Served {
        print_state(State::Ok, control_api);
    } else if run.suite.driver.is_some() {
        print_state(State::Ok, "the driver");
    } else {
        print_state(State::Missing, control_api);
    }
    let unguarded = token::unguarded_calls(run).await.join(" and ");
    if !unguarded.is_empty() {
        print_warning(format_args!(
            "{CONTROL_TOKEN} is set, but the control API serves {unguarded} without it"
        ));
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
