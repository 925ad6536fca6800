//! `diff.md`, which is also the job summary on GitHub Actions.

use std::fmt::{self, Display, Formatter};

use super::view::{Example, Holdup};
use crate::outcome::{Finding, Report, ShownExchange};
use crate::text;

/// A report, and how many of its findings are shown at most.
pub struct Markdown<'a>(pub &'a Report, pub usize);

/// Text that Markdown will not read as anything else.
fn prose(text: &str) -> String {
    let mut out = String::new();
    let mut previous = ' ';
    for c in text.chars() {
        // An underscore inside a word opens no emphasis.
        if "\\`*[]<>&|~$".contains(c) || (c == '_' && !previous.is_alphanumeric()) {
            out.push('\\');
        }
        out.push(c);
        previous = c;
    }
    out
}

/// More backticks than the text has in a row.
fn ticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn code(text: &str) -> String {
    let (ticks, pad) = (ticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// The first few of a list as code, and how many more there are.
fn code_list<T: AsRef<str>>(items: &[T], limit: usize) -> String {
    let mut shown: Vec<String> = items
        .iter()
        .take(limit)
        .map(|item| code(item.as_ref()))
        .collect();
    // The rest are only counted.
    shown.resize(items.len(), String::new());
    text::some(&shown, limit)
}

fn block(f: &mut Formatter, language: &str, text: &str) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    let fence = ticks(text, 3);
    writeln!(f, "{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(report, limit) = *self;
        write_summary(f, report)?;
        if !report.findings.is_empty() {
            writeln!(
                f,
                "In a diff, `-` is what the contract expects and `+` is what the target gave.\n"
            )?;
        }
        for finding in report.causes().take(limit) {
            write_finding(f, report, finding)?;
        }
        let left_out = report.causes().count().saturating_sub(limit);
        if left_out > 0 {
            writeln!(f, "report.json has {left_out} more findings.\n")?;
        }
        for holdup in report.holdups().iter().take(limit) {
            write_holdup(f, holdup)?;
        }
        Ok(())
    }
}

fn write_summary(f: &mut Formatter, report: &Report) -> fmt::Result {
    writeln!(f, "# {}: {}\n", report.verdict, prose(&report.meaning()))?;
    writeln!(f, "{}.\n", report.tally())?;
    if let Some(caveat) = report.caveat() {
        writeln!(f, "{caveat}\n")?;
    }
    for (label, ids) in report.changes() {
        writeln!(f, "**{label} ({}):** {}\n", ids.len(), code_list(ids, 100))?;
    }
    for stale in report.stale() {
        writeln!(f, "**Stale:** {}\n", prose(&stale))?;
    }
    for gap in report.other_gaps() {
        writeln!(f, "**Error:** {}\n", prose(&gap))?;
    }
    for warning in &report.warnings {
        writeln!(f, "**Warning:** {}\n", prose(warning))?;
    }
    Ok(())
}

fn write_finding(f: &mut Formatter, report: &Report, finding: &Finding) -> fmt::Result {
    writeln!(f, "## {} {}\n", finding.label(), code(&finding.id))?;
    write!(f, "Rule: {}", prose(&finding.says))?;
    if let Some(link) = &finding.link
        && let Ok(link) = url::Url::parse(link)
    {
        write!(f, " ([docs](<{link}>))")?;
    }
    let cases = code_list(&finding.cases, 20);
    writeln!(f, "\n\nIt touches {}: {cases}\n", finding.reach())?;
    let also = report.also_broken(finding);
    if !also.is_empty() {
        writeln!(f, "It also breaks: {}\n", code_list(&also, 100))?;
    }
    for example in report.examples(finding) {
        write_example(f, example)?;
        let mut commands = String::new();
        if let Some(path) = report.script_path(finding, example) {
            commands += &format!("sh {}\n", text::shell_word(&path));
        }
        commands += &report.again_command(example);
        block(f, "sh", &commands)?;
    }
    Ok(())
}

fn write_example(f: &mut Formatter, example: Example) -> fmt::Result {
    let Example { case, failure } = example;
    writeln!(f, "### {}{}\n", code(&case.name), example.how_often())?;
    if let Some(trace) = &failure.trace {
        writeln!(f, "Trace id: {}\n", code(trace))?;
    }
    let place = format!("{}\n{}", failure.location, example.excerpt());
    block(f, "text", &place)?;
    block(f, "text", &failure.numbered_story().join("\n"))?;
    block(f, "diff", &failure.diff.to_string())?;
    if let Some(names) = example.who_is_who() {
        writeln!(f, "There, {}.\n", prose(&names))?;
    }
    if let Some(exchange) = example.exchange() {
        block(f, "text", &with_bodies(exchange))?;
    }
    Ok(())
}

fn with_bodies(exchange: &ShownExchange) -> String {
    let mut shown = exchange.to_string();
    for (arrow, body) in [
        ('>', &exchange.request_body),
        ('<', &exchange.response_body),
    ] {
        for line in text::head(body, 600).lines() {
            shown += &format!("\n{arrow} {line}");
        }
    }
    shown
}

fn write_holdup(f: &mut Formatter, holdup: &Holdup) -> fmt::Result {
    writeln!(f, "## {}: {}\n", holdup.label(), prose(holdup.reason))?;
    writeln!(f, "Cases: {}\n", code_list(&holdup.case_names(), 20))?;
    let rules = holdup.rules();
    if !rules.is_empty() {
        writeln!(f, "Not tested: {}\n", code_list(&rules, 500))?;
    }
    Ok(())
}
