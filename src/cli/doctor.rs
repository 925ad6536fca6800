//! `doctor`: what a target has, what it lacks, and how many cases that costs.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};

use super::args::DoctorArgs;
use super::output::print;
use crate::assemble::Assembly;
use crate::interrupt::Interrupt;
use crate::outcome::Outcome;
use crate::runner::{obstacle, run_cases, run_probes};
use crate::source::Source;
use crate::suite::files::File;
use crate::suite::{Case, Inputs, Level, Selector, Suite};
use crate::target::Control;
use crate::text;

const GOOD: Style = AnsiColor::Green.on_default();
const LACKING: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

fn say(style: Style, label: &str, words: impl std::fmt::Display) {
    print(format_args!("{style}{label:<8}{style:#} {words}\n"));
}

pub async fn doctor(args: DoctorArgs) -> anyhow::Result<u8> {
    let url = args.whom.url()?;
    args.connection.addresses()?;
    let extra = Some(File {
        name: "doctor.yaml".to_owned(),
        source: Source::new("doctor.yaml", include_str!("doctor.yaml")),
    });
    let inputs = Inputs {
        suite: args.suite.folder.as_deref(),
        driver: args.connection.driver.as_deref(),
        extra,
        ..Inputs::default()
    };
    let suite = Suite::load(inputs)?;
    let selected = Selector {
        profiles: args.profiles.clone(),
        ..Selector::default()
    }
    .select(&suite)?;
    let run = args
        .connection
        .prepare(url, suite, &selected, false, Interrupt::on_signal()?)
        .await?
        .await;
    let (cases, probes): (Vec<_>, Vec<_>) =
        selected.iter().partition(|case| case.profile.is_some());

    let shown = |words: &str| run.secrets.redactor().short_line(words, 400);
    match (&run.capabilities.control, run.halted()) {
        (_, Some(why)) => return Ok(hopeless(&shown(&why.to_string()))),
        (Control::Broken(why), _) => return Ok(hopeless(&shown(why))),
        (Control::Served, _) => say(
            GOOD,
            "ok",
            format_args!("the control API at {}", shown(run.target.control.as_str())),
        ),
        (Control::Absent, _) if run.suite.driver.is_some() => say(GOOD, "ok", "the driver"),
        (Control::Absent, _) => say(
            LACKING,
            "missing",
            format_args!("the control API at {}", shown(run.target.control.as_str())),
        ),
    }
    let mut broken: Vec<&str> = Vec::new();
    let uses = |case: &Case, name: &str| {
        let reads = case
            .events
            .or(run.transport.filter(|_| case.needs.inbox))
            .is_some_and(|transport| transport.to_string() == name);
        case.needs.actions.contains(name) || reads || (case.needs.receiver && name == "webhook")
    };
    for probe in probes {
        let name = probe.name.trim_start_matches("doctor/");
        let cost = text::count(cases.iter().filter(|case| uses(case, name)).count(), "case");
        if let Some(first) = broken.iter().find(|first| uses(probe, first)) {
            say(
                LACKING,
                "untried",
                format_args!("{name}, which needs {first}"),
            );
            continue;
        }
        let record = run_cases(&run, std::slice::from_ref(probe), |_| {
            ControlFlow::Continue(())
        })
        .await;
        let result = Assembly::default().report(&run, &record).cases.remove(0);
        let why = result
            .failures
            .first()
            .map(|failure| failure.message.clone())
            .or(result.reason);
        match result.outcome {
            Outcome::Passed => say(GOOD, "ok", name),
            Outcome::NotRun => say(LACKING, "missing", format_args!("{name}, used by {cost}")),
            _ => {
                say(
                    BAD,
                    "broken",
                    format_args!("{name}, used by {cost}: {}", why.unwrap_or_default()),
                );
                result.exchanges.last().iter().for_each(|last| {
                    say(
                        BAD,
                        "",
                        format_args!("{last} {}", text::line(&last.response_body)),
                    )
                });
                broken.push(name);
            }
        }
    }

    let features = run_probes(&run, &selected).await;
    let is_about_the_unserved = |case: &Case| {
        let mut unserved = features.iter().filter(|probe| probe.is_unserved());
        unserved.any(|probe| case.features.iter().any(|name| **name == probe.case.name))
    };
    let (optional, cases): (Vec<_>, Vec<_>) = cases
        .into_iter()
        .partition(|case| is_about_the_unserved(case));
    let redactor = run.secrets.redactor();
    let mut lost: BTreeMap<String, Vec<&Arc<Case>>> = BTreeMap::new();
    for case in &cases {
        let unmet = || {
            broken
                .iter()
                .find(|name| uses(case, name))
                .map(|name| format!("needs {name}, which is broken"))
        };
        if let Some(why) = obstacle(&run, case)
            .map(|why| redactor.short_line(&why.to_string(), 400))
            .or_else(unmet)
        {
            lost.entry(why).or_default().push(case);
        }
    }
    print("\n");
    lost.iter().for_each(|(why, cases)| {
        print(format_args!(
            "{}: {why}\n",
            text::count(cases.len(), "case")
        ))
    });
    if !optional.is_empty() {
        print(format_args!(
            "{}: about optional features that are not served\n",
            text::count(optional.len(), "case")
        ));
    }
    print(format_args!(
        "{} of {} can run\n",
        cases.len() - lost.values().map(Vec::len).sum::<usize>(),
        text::count(cases.len(), "case")
    ));
    Ok(u8::from(
        !broken.is_empty()
            || lost
                .values()
                .flatten()
                .any(|case| case.level() == Level::Must),
    ))
}

fn hopeless(why: &str) -> u8 {
    say(BAD, "broken", why);
    print("\nno case can run\n");
    1
}
