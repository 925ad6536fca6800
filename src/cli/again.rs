//! The command that a finding gives for running its cases again.

use std::fmt::Display;
use std::path::Path;

use super::args::{Choice, Connection};
use crate::suite::Suite;
use crate::target::BaseUrl;
use crate::text;

struct CommandLine(String);

impl CommandLine {
    fn switch(&mut self, flag: &str, is_set: bool) {
        if is_set {
            self.0 += &format!(" {flag}");
        }
    }

    /// Adds the flag once for each value.
    fn flag(&mut self, flag: &str, values: impl IntoIterator<Item: Display>) {
        for value in values {
            self.0 += &format!(" {flag} {}", text::shell_word(&value.to_string()));
        }
    }
}

impl Connection {
    /// The command that reaches the same target and cases in the same way, and leaves the reports in `report_dir` alone.
    pub fn again(
        &self,
        url: Option<&BaseUrl>,
        choice: &Choice,
        suite: &Suite,
        report_dir: &Path,
    ) -> String {
        let mut line = CommandLine("relay-conformance run".to_owned());
        line.switch("--reference", url.is_none());
        line.switch("--real-time", self.real_time);
        line.flag("--target", url.map(BaseUrl::as_str));
        let revision = choice.suite.revision.date.as_deref();
        line.flag("--revision", revision.or(suite.revisions.chosen_later()));
        line.flag("--control-url", &self.control_url);
        line.flag("--driver", self.driver.as_deref().map(Path::display));
        line.flag("--events", self.events);
        line.flag("--webhook-listen", self.webhook_listen);
        line.flag("--webhook-url", &self.webhook_url);
        line.flag("--ca-cert", self.ca_cert.as_deref().map(Path::display));
        line.flag("--header-env", &self.header_env);
        line.flag("--cases", choice.cases.iter().map(|path| path.display()));
        line.flag("--suite", choice.suite.folder.as_deref().map(Path::display));
        // Beside --cases, a profile is what loads the built-in cases.
        if !choice.cases.is_empty() {
            line.flag("--profile", &choice.profiles);
        }
        let aside = if report_dir.ends_with("again") {
            report_dir.to_owned()
        } else {
            report_dir.join("again")
        };
        line.flag("--report-dir", [aside.display()]);
        line.0
    }
}
