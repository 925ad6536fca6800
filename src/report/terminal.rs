//! Findings for a terminal, in the manner of a compiler.

use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};

use super::view::{Example, Holdup};
use crate::outcome::{CaseResult, Finding, Report, Side, Verdict};
use crate::text;

const IN_FULL: usize = 10;
const IN_BRIEF: usize = 30;
const DIFF_LINES: usize = 24;
const INDENT: &str = "      ";

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub struct Terminal<'a>(pub &'a Report);

fn heading(f: &mut impl Write, label: &str, words: impl Display) -> fmt::Result {
    let style = if matches!(label, "FAIL" | "ERROR" | "STALE") {
        RED
    } else {
        YELLOW
    }
    .bold();
    writeln!(f, "{style}{label:<5}{style:#} {words}")
}

fn and_more(others: usize) -> String {
    if others == 0 {
        String::new()
    } else {
        format!(" (and {others} more)")
    }
}

impl Display for Terminal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.0;
        let new: Vec<&Finding> = report.causes().filter(|finding| !finding.known).collect();
        let in_full = new
            .iter()
            .take(IN_FULL)
            .take_while(|finding| finding.fails_the_run() || new.len() <= 3)
            .count();
        for finding in &new[..in_full] {
            report
                .examples(finding)
                .take(1)
                .try_for_each(|example| write_finding(f, report, finding, example))?;
            let also = report.also_broken(finding);
            if !also.is_empty() {
                writeln!(
                    f,
                    "{INDENT}{DIM}it also breaks:{DIM:#} {}",
                    text::some(&also, 12)
                )?;
            }
            writeln!(f)?;
        }
        for finding in new.iter().skip(in_full).take(IN_BRIEF) {
            heading(
                f,
                finding.label(),
                format_args!(
                    "{BOLD}{}{BOLD:#}: {} {DIM}({}){DIM:#}",
                    finding.id,
                    finding.says,
                    finding.reach()
                ),
            )?;
        }
        if new.len() > in_full {
            writeln!(
                f,
                "{INDENT}{DIM}diff.md and report.json show these{} in full{DIM:#}\n",
                and_more(new.len().saturating_sub(in_full + IN_BRIEF))
            )?;
        }
        let holdups = report.holdups();
        holdups
            .iter()
            .take(IN_FULL)
            .try_for_each(|holdup| write_holdup(f, holdup))?;
        if holdups.len() > IN_FULL {
            writeln!(
                f,
                "{INDENT}{DIM}report.json has {} more reasons{DIM:#}\n",
                holdups.len() - IN_FULL
            )?;
        }
        report
            .warnings
            .iter()
            .try_for_each(|warning| heading(f, "WARN", format_args!("{warning}\n")))?;
        report
            .other_gaps()
            .iter()
            .try_for_each(|gap| heading(f, "ERROR", format_args!("{gap}\n")))?;
        report
            .stale()
            .try_for_each(|stale| heading(f, "STALE", format_args!("{stale}\n")))?;

        for (label, ids) in report.changes() {
            writeln!(
                f,
                "{BOLD}{label} ({}):{BOLD:#} {}",
                ids.len(),
                text::some(ids, 20)
            )?;
        }
        report
            .caveat()
            .iter()
            .try_for_each(|caveat| writeln!(f, "{DIM}{caveat}{DIM:#}"))?;
        writeln!(
            f,
            "{} {DIM}({} in {:.2} s){DIM:#}",
            report.tally(),
            text::count(report.requests as usize, "request"),
            report.seconds
        )?;
        if report.profiles.len() > 1 {
            let each: Vec<_> = report
                .profiles
                .iter()
                .map(|(profile, verdict)| format!("{profile}: {verdict}"))
                .collect();
            writeln!(f, "{}", each.join(", "))?;
        }
        let style = match report.verdict {
            Verdict::Certified | Verdict::Passed => GREEN,
            Verdict::Failed => RED,
            Verdict::Incomplete => YELLOW,
        }
        .bold();
        writeln!(
            f,
            "{style}{}{style:#}: {}",
            report.verdict,
            report.meaning()
        )
    }
}

fn write_finding(
    f: &mut impl Write,
    report: &Report,
    finding: &Finding,
    example: Example,
) -> fmt::Result {
    heading(
        f,
        finding.label(),
        format_args!("{BOLD}{}{BOLD:#}: {}", finding.id, finding.says),
    )?;
    finding
        .link
        .iter()
        .try_for_each(|link| writeln!(f, "{INDENT}{DIM}docs:{DIM:#} {link}"))?;
    let blocked = if finding.blocked.is_empty() {
        String::new()
    } else {
        format!("; it blocks {}", text::count(finding.blocked.len(), "case"))
    };
    writeln!(
        f,
        "  --> {}   {}{}{}{blocked}",
        example.failure.location,
        example.case.name,
        example.how_often(),
        and_more(finding.cases.len() - 1)
    )?;
    writeln!(f, "{}\n", example.excerpt())?;
    for line in example.story() {
        writeln!(f, "{INDENT}{line}")?;
    }
    let diff = example.failure.diff.marked();
    for line in diff.iter().take(DIFF_LINES) {
        let style = match line.side {
            Side::Expected => GREEN,
            Side::Actual => RED,
            Side::Both => DIM,
        };
        write!(f, "{INDENT}   {style}{:<9}{style:#} ", line.label())?;
        for (is_marked, piece) in &line.pieces {
            let style = if *is_marked {
                style.bold().underline()
            } else {
                Style::new()
            };
            write!(f, "{style}{piece}{style:#}")?;
        }
        writeln!(f)?;
    }
    if diff.len() > DIFF_LINES {
        writeln!(f, "{INDENT}{DIM}  … the rest is in diff.md{DIM:#}")?;
    }
    if let Some(names) = example.names() {
        writeln!(f, "{INDENT}   {DIM}where:    {names}{DIM:#}")?;
    }
    if let Some(answer) = example.answer() {
        writeln!(f, "{INDENT}   {DIM}answer:{DIM:#}   {answer}")?;
    }
    writeln!(f)?;
    if let Some(trace) = &example.failure.trace {
        writeln!(f, "{INDENT}{DIM}trace:{DIM:#} {trace}")?;
    }
    if let Some(script) = report.script(finding, example) {
        writeln!(f, "{INDENT}{DIM}script:{DIM:#} {script}")?;
    }
    writeln!(f, "{INDENT}{DIM}again:{DIM:#} {}", report.rerun(example))
}

fn write_holdup(f: &mut impl Write, holdup: &Holdup) -> fmt::Result {
    heading(f, holdup.label(), holdup.reason)?;
    let Some(case) = holdup.cases.first() else {
        return Ok(());
    };
    let cases = format!("{}{}", case.name, and_more(holdup.cases.len() - 1));
    match &case.stopped_at {
        Some(location) => writeln!(f, "  --> {location}   {cases}\n{}", location.underlined(""))?,
        None => writeln!(f, "{INDENT}{DIM}cases:{DIM:#} {cases}")?,
    }
    if let Some(exchange) = case.exchanges.last() {
        writeln!(
            f,
            "{}",
            format!(
                "{INDENT}{exchange} {}",
                text::head(&text::line(&exchange.response_body), 200)
            )
            .trim_end()
        )?;
    }
    match holdup.rules().as_slice() {
        rules if rules.is_empty() || holdup.is_gap => writeln!(f),
        rules => writeln!(
            f,
            "{INDENT}{DIM}not tested:{DIM:#} {}\n",
            text::some(rules, 40)
        ),
    }
}

/// One failure without colour, for a test runner or a JUnit file.
pub fn explain(report: &Report, finding: &Finding, example: Example) -> String {
    let alone = Finding {
        id: finding.id.clone(),
        says: finding.says.clone(),
        link: finding.link.clone(),
        cases: vec![String::new()],
        blocked: Vec::new(),
        examples: Vec::new(),
        same_cause_as: None,
        script: finding.script.clone(),
        ..*finding
    };
    let mut out = String::new();
    let _ = write_finding(&mut out, report, &alone, example);
    anstream::adapter::strip_str(&out).to_string()
}

/// Every exchange of a case.
pub struct Trace<'a>(pub &'a CaseResult);

impl Display for Trace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{BOLD}{}{BOLD:#}: {}", self.0.name, self.0.outcome)?;
        for exchange in &self.0.exchanges {
            writeln!(f, "  {exchange} {DIM}({} ms){DIM:#}", exchange.milliseconds)?;
            for (arrow, body) in [
                ('>', &exchange.request_body),
                ('<', &exchange.response_body),
            ] {
                body.lines()
                    .filter(|line| !line.is_empty())
                    .try_for_each(|line| writeln!(f, "    {DIM}{arrow}{DIM:#} {line}"))?;
            }
        }
        writeln!(f)
    }
}
