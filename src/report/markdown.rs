//! `diff.md`, which is also the job summary on GitHub Actions.

use std::fmt::{self, Display, Formatter};

use crate::outcome::{Finding, Report};
use crate::text;

/// At most this many findings are shown in full.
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

fn codes<T: AsRef<str>>(items: &[T], limit: usize) -> String {
    let mut shown: Vec<String> = items
        .iter()
        .take(limit)
        .map(|item| code(item.as_ref()))
        .collect();
    shown.resize(items.len(), String::new());
    text::some(&shown, limit)
}

fn block(f: &mut Formatter, language: &str, text: &str) -> fmt::Result {
    let fence = ticks(text, 3);
    if text.is_empty() {
        Ok(())
    } else {
        writeln!(f, "{fence}{language}\n{}\n{fence}\n", text.trim_end())
    }
}

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(report, limit) = *self;
        writeln!(
            f,
            "# {}: {}\n\n{}.\n",
            report.verdict,
            prose(&report.meaning()),
            report.tally()
        )?;
        report
            .caveat()
            .iter()
            .try_for_each(|caveat| writeln!(f, "{caveat}\n"))?;
        for (label, ids) in report.changes() {
            writeln!(f, "**{label} ({}):** {}\n", ids.len(), codes(ids, 100))?;
        }
        report
            .stale()
            .try_for_each(|stale| writeln!(f, "**Stale:** {}\n", prose(&stale)))?;
        report
            .other_gaps()
            .iter()
            .try_for_each(|gap| writeln!(f, "**Error:** {}\n", prose(gap)))?;
        report
            .warnings
            .iter()
            .try_for_each(|warning| writeln!(f, "**Warning:** {}\n", prose(warning)))?;
        if !report.findings.is_empty() {
            writeln!(
                f,
                "In a diff, `-` is what the contract expects and `+` is what the target gave.\n"
            )?;
        }
        report
            .causes()
            .take(limit)
            .try_for_each(|finding| write_finding(f, report, finding))?;
        if report.causes().count() > limit {
            writeln!(
                f,
                "report.json has {} more findings.\n",
                report.causes().count() - limit
            )?;
        }
        for holdup in report.holdups().iter().take(limit) {
            writeln!(
                f,
                "## {}: {}\n\nCases: {}\n",
                holdup.label(),
                prose(holdup.reason),
                codes(&holdup.names(), 20)
            )?;
            if !holdup.rules().is_empty() {
                writeln!(f, "Not tested: {}\n", codes(&holdup.rules(), 500))?;
            }
        }
        Ok(())
    }
}

fn write_finding(f: &mut Formatter, report: &Report, finding: &Finding) -> fmt::Result {
    write!(
        f,
        "## {} {}\n\nRule: {}",
        finding.label(),
        code(&finding.id),
        prose(&finding.says)
    )?;
    let link = finding
        .link
        .as_deref()
        .and_then(|link| url::Url::parse(link).ok());
    link.iter()
        .try_for_each(|link| write!(f, " ([docs](<{link}>))"))?;
    writeln!(
        f,
        "\n\nIt touches {}: {}\n",
        finding.reach(),
        codes(&finding.cases, 20)
    )?;
    let also = report.also_broken(finding);
    if !also.is_empty() {
        writeln!(f, "It also breaks: {}\n", codes(&also, 100))?;
    }
    for example in report.examples(finding) {
        writeln!(
            f,
            "### {}{}\n",
            code(&example.case.name),
            example.how_often()
        )?;
        if let Some(trace) = &example.failure.trace {
            writeln!(f, "Trace id: {}\n", code(trace))?;
        }
        block(
            f,
            "text",
            &format!("{}\n{}", example.failure.location, example.excerpt()),
        )?;
        block(f, "text", &example.failure.numbered_story().join("\n"))?;
        block(f, "diff", &example.failure.diff.to_string())?;
        if let Some(names) = example.names() {
            writeln!(f, "There, {}.\n", prose(&names))?;
        }
        if let Some(exchange) = example.exchange() {
            let lines = |arrow: &str, body: &str| {
                body.lines()
                    .map(|line| format!("\n{arrow} {line}"))
                    .collect::<String>()
            };
            let [sent, got] =
                [&exchange.request_body, &exchange.response_body].map(|body| text::head(body, 600));
            block(
                f,
                "text",
                &format!("{exchange}{}{}", lines(">", &sent), lines("<", &got)),
            )?;
        }
        let script = report
            .script(finding, example)
            .map(|path| format!("sh {}", text::shell_word(&path)));
        let commands: Vec<_> = script.into_iter().chain([report.rerun(example)]).collect();
        block(f, "sh", &commands.join("\n"))?;
    }
    Ok(())
}
