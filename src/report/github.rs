//! Annotations for GitHub Actions.

use std::fmt::{self, Display};

use super::view::Example;
use crate::outcome::{Finding, Report};
use crate::text;

/// GitHub shows ten of each kind for a step.
const SHOWN: usize = 10;

pub struct Annotations<'a>(pub &'a Report);

fn escape_message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

impl Display for Annotations<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.0;
        for (label, command) in [("FAIL", "error"), ("WARN", "warning")] {
            let findings = report.causes().filter(|finding| finding.label() == label);
            for finding in findings.take(SHOWN) {
                annotate_finding(f, command, finding, report.first_example(finding))?;
            }
        }
        for warning in report.warnings.iter().take(SHOWN) {
            annotate_run(f, "warning", warning)?;
        }
        let mut problems: Vec<_> = report.stale().collect();
        problems.extend(report.other_gaps());
        problems.extend(report.holdups().iter().map(|it| it.reason.to_owned()));
        let has_passed = report.verdict.exit_code() == 0;
        for problem in problems.iter().take(SHOWN) {
            annotate_run(f, if has_passed { "warning" } else { "error" }, problem)?;
        }
        Ok(())
    }
}

fn annotate_finding(
    f: &mut fmt::Formatter,
    command: &str,
    finding: &Finding,
    Example { case, failure }: Example,
) -> fmt::Result {
    let diff = text::head(&failure.diff.to_string(), 2000);
    let message = format!(
        "{}\n{}: {}\n{diff}",
        finding.says, case.name, failure.message
    );
    writeln!(
        f,
        "::{command} file={},line={},col={},title={}::{}",
        escape_property(&failure.location.file),
        failure.location.line,
        failure.location.column,
        escape_property(&finding.id),
        escape_message(message.trim_end())
    )
}

fn annotate_run(f: &mut fmt::Formatter, command: &str, message: &str) -> fmt::Result {
    let message = escape_message(message);
    writeln!(f, "::{command} title=relay-conformance::{message}")
}
