//! Findings for a terminal, in the manner of a compiler.

use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};

use super::view::{Example, Holdup};
use crate::outcome::{CaseResult, Diff, Finding, Report, Side, Verdict};
use crate::text;

/// How many findings are shown in full, and how many more get a line each.
const IN_FULL: usize = 10;
const IN_BRIEF: usize = 30;
/// Warnings are shown in full only if there are no more findings than this.
const FEW_FINDINGS: usize = 3;
const DIFF_LINES: usize = 24;
const INDENT: &str = "      ";

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub struct Terminal<'a>(pub &'a Report);

fn write_heading(f: &mut dyn Write, label: &str, words: &str) -> fmt::Result {
    let is_bad = matches!(label, "FAIL" | "ERROR" | "STALE");
    let style = if is_bad { RED.bold() } else { YELLOW.bold() };
    writeln!(f, "{style}{label:<5}{style:#} {words}")
}

fn write_field(f: &mut dyn Write, label: &str, value: &str) -> fmt::Result {
    writeln!(f, "{INDENT}{DIM}{label}:{DIM:#} {value}")
}

fn title(finding: &Finding) -> String {
    format!("{BOLD}{}{BOLD:#}: {}", finding.id, finding.says)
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
        write_findings(f, report)?;
        let holdups = report.holdups();
        for holdup in holdups.iter().take(IN_FULL) {
            write_holdup(f, holdup)?;
        }
        if holdups.len() > IN_FULL {
            let more = holdups.len() - IN_FULL;
            writeln!(
                f,
                "{INDENT}{DIM}report.json has {more} more reasons{DIM:#}\n"
            )?;
        }
        for warning in &report.warnings {
            write_heading(f, "WARN", &format!("{warning}\n"))?;
        }
        for gap in report.other_gaps() {
            write_heading(f, "ERROR", &format!("{gap}\n"))?;
        }
        for stale in report.stale() {
            write_heading(f, "STALE", &format!("{stale}\n"))?;
        }
        write_summary(f, report)
    }
}

fn write_findings(f: &mut dyn Write, report: &Report) -> fmt::Result {
    let new: Vec<&Finding> = report.causes().filter(|finding| !finding.known).collect();
    let count_in_full = new
        .iter()
        .take(IN_FULL)
        .take_while(|finding| finding.fails_the_run() || new.len() <= FEW_FINDINGS)
        .count();
    let (in_full, rest) = new.split_at(count_in_full);
    for finding in in_full {
        let mut other_cases = and_more(finding.cases.len() - 1);
        if !finding.blocked.is_empty() {
            other_cases += &format!("; it blocks {}", text::count(finding.blocked.len(), "case"));
        }
        let example = report.first_example(finding);
        write_finding(f, report, finding, example, &other_cases)?;
        let also = report.also_broken(finding);
        if !also.is_empty() {
            write_field(f, "it also breaks", &text::some(&also, 12))?;
        }
        writeln!(f)?;
    }
    for finding in rest.iter().take(IN_BRIEF) {
        let line = format!("{} {DIM}({}){DIM:#}", title(finding), finding.reach());
        write_heading(f, finding.label(), &line)?;
    }
    if !rest.is_empty() {
        let more = and_more(rest.len().saturating_sub(IN_BRIEF));
        writeln!(
            f,
            "{INDENT}{DIM}diff.md and report.json show these{more} in full{DIM:#}\n"
        )?;
    }
    Ok(())
}

fn write_summary(f: &mut dyn Write, report: &Report) -> fmt::Result {
    for (label, ids) in report.changes() {
        let list = text::some(ids, 20);
        writeln!(f, "{BOLD}{label} ({}):{BOLD:#} {list}", ids.len())?;
    }
    if let Some(caveat) = report.caveat() {
        writeln!(f, "{DIM}{caveat}{DIM:#}")?;
    }
    let requests = text::count(report.requests as usize, "request");
    let (tally, seconds) = (report.tally(), report.seconds);
    writeln!(f, "{tally} {DIM}({requests} in {seconds:.2} s){DIM:#}")?;
    if report.profiles.len() > 1 {
        let each: Vec<_> = report
            .profiles
            .iter()
            .map(|(profile, verdict)| format!("{profile}: {verdict}"))
            .collect();
        writeln!(f, "{}", each.join(", "))?;
    }
    let verdict = report.verdict;
    let style = match verdict {
        Verdict::Certified | Verdict::Passed => GREEN.bold(),
        Verdict::Failed => RED.bold(),
        Verdict::Incomplete => YELLOW.bold(),
    };
    writeln!(f, "{style}{verdict}{style:#}: {}", report.meaning())
}

/// `other_cases` follows the name of the example's case.
fn write_finding(
    f: &mut dyn Write,
    report: &Report,
    finding: &Finding,
    example: Example,
    other_cases: &str,
) -> fmt::Result {
    let Example { case, failure } = example;
    write_heading(f, finding.label(), &title(finding))?;
    if let Some(link) = &finding.link {
        write_field(f, "docs", link)?;
    }
    let (at, how_often) = (&failure.location, example.how_often());
    writeln!(f, "  --> {at}   {}{how_often}{other_cases}", case.name)?;
    writeln!(f, "{}\n", example.excerpt())?;
    for line in example.story() {
        writeln!(f, "{INDENT}{line}")?;
    }
    write_diff(f, &failure.diff)?;
    if let Some(names) = example.who_is_who() {
        writeln!(f, "{INDENT}   {DIM}where:    {names}{DIM:#}")?;
    }
    if let Some(answer) = example.answer() {
        writeln!(f, "{INDENT}   {DIM}answer:{DIM:#}   {answer}")?;
    }
    writeln!(f)?;
    if let Some(trace) = &failure.trace {
        write_field(f, "trace", trace)?;
    }
    if let Some(path) = report.script_path(finding, example) {
        write_field(f, "script", &path)?;
    }
    write_field(f, "again", &report.again_command(example))
}

fn write_diff(f: &mut dyn Write, diff: &Diff) -> fmt::Result {
    let diff = diff.marked();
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
    Ok(())
}

fn write_holdup(f: &mut dyn Write, holdup: &Holdup) -> fmt::Result {
    write_heading(f, holdup.label(), holdup.reason)?;
    let Some(case) = holdup.cases.first() else {
        return Ok(());
    };
    let cases = format!("{}{}", case.name, and_more(holdup.cases.len() - 1));
    match &case.stopped_at {
        Some(location) => writeln!(f, "  --> {location}   {cases}\n{}", location.underlined(""))?,
        None => write_field(f, "cases", &cases)?,
    }
    if let Some(exchange) = case.exchanges.last() {
        let answer = text::head(&text::line(&exchange.response_body), 200);
        writeln!(f, "{}", format!("{INDENT}{exchange} {answer}").trim_end())?;
    }
    let rules = holdup.rules();
    if !rules.is_empty() && !holdup.is_gap {
        write_field(f, "not tested", &text::some(&rules, 40))?;
    }
    writeln!(f)
}

/// One failure without colour, for a test runner or a JUnit file.
pub fn explain(report: &Report, finding: &Finding, example: Example) -> String {
    let mut out = String::new();
    let _ = write_finding(&mut out, report, finding, example, "");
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
                for line in body.lines().filter(|line| !line.is_empty()) {
                    writeln!(f, "    {DIM}{arrow}{DIM:#} {line}")?;
                }
            }
        }
        writeln!(f)
    }
}
