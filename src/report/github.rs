//! Annotations for GitHub Actions.

use std::fmt::{self, Display};

use crate::outcome::Report;

/// GitHub shows ten of each kind for a step.
const SHOWN: usize = 10;

pub struct Annotations<'a>(pub &'a Report);

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

impl Display for Annotations<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.0;
        for (label, command) in [("FAIL", "error"), ("WARN", "warning")] {
            for finding in report
                .causes()
                .filter(|finding| finding.label() == label)
                .take(SHOWN)
            {
                for example in report.examples(finding).take(1) {
                    let (failure, at) = (example.failure, &example.failure.location);
                    let message = format!(
                        "{}\n{}: {}\n{}",
                        finding.says,
                        example.case.name,
                        failure.message,
                        crate::text::head(&failure.diff.to_string(), 2000)
                    );
                    let (file, title) = (property(&at.file), property(&finding.id));
                    writeln!(
                        f,
                        "::{command} file={file},line={},col={},title={title}::{}",
                        at.line,
                        at.column,
                        data(message.trim_end())
                    )?;
                }
            }
        }
        for warning in report.warnings.iter().take(SHOWN) {
            writeln!(f, "::warning title=relay-conformance::{}", data(warning))?;
        }
        let holdups = report
            .holdups()
            .into_iter()
            .map(|holdup| holdup.reason.to_owned());
        let command = if report.verdict.exit_code() == 0 {
            "warning"
        } else {
            "error"
        };
        let all = report.stale().chain(report.other_gaps()).chain(holdups);
        all.take(SHOWN).try_for_each(|message| {
            writeln!(f, "::{command} title=relay-conformance::{}", data(&message))
        })
    }
}
