//! A shell script that sends the requests of a failed attempt again, in a fresh world.

mod issued;
mod words;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use self::issued::{Call, Issued};
use self::words::{At, Words, as_plain_text};
use crate::outcome::{Failure, Finding, SCRIPT_START, Side};
use crate::record::{Breach, BreachKind, Exchange};
use crate::runner::Run;
use crate::secrets::Redactor;
use crate::suite::{Case, unique_ending};
use crate::target::Request;
use crate::text;

/// How many answers are shown for a failure that is about no one exchange.
const LAST_ANSWERS: usize = 3;

pub struct Script<'a> {
    pub run: &'a Run,
    pub redactor: &'a Redactor,
    pub case: &'a Case,
    pub finding: &'a Finding,
    pub failure: &'a Failure,
    pub breach: &'a Breach,
}

impl Script<'_> {
    /// `None` where no script can work.
    pub fn write(&self) -> Option<String> {
        let (run, replay) = (self.run, self.breach.replay.as_ref().ok()?);
        let mut calls = self.calls(&replay.exchanges);
        let issued = Issued::find(&mut calls, &run.suite.contract.wire, self.redactor);
        let given: Vec<_> = run
            .secrets
            .given()
            .into_iter()
            .filter(|(name, _)| is_shell_name(name))
            .collect();
        let own = [
            ("base", run.target.base.as_str()),
            ("control", run.target.control.as_str()),
            ("world", &replay.world),
            ("fresh", unique_ending()),
        ];
        let mut words = Words {
            issued: &issued,
            redactor: self.redactor,
            standing: own
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .into_iter()
                .chain(given.clone())
                .collect(),
            public: if run.suite.carries(self.case) {
                &self.case.site.source.text
            } else {
                ""
            },
            variables: HashMap::new(),
            used: BTreeSet::new(),
        };

        let shown = self.calls_to_show(&calls)?;
        let mut commands = Vec::new();
        for index in 0..calls.len() {
            commands.push(self.command(&calls, index, shown.contains(&index), &mut words)?);
        }
        let ending = self.ending(&mut words, (calls.len(), &None));
        let picks: BTreeMap<_, _> = words
            .variables
            .iter()
            .map(|(origin, name)| (name, origin))
            .collect();
        for (variable, origin) in picks {
            let json = if origin.in_events { "events" } else { "answer" };
            // A field may have a secret for its name.
            let filter =
                Some(&origin.filter).filter(|filter| self.redactor.line(filter) == **filter)?;
            let filter = text::shell_word(filter);
            commands[origin.call] +=
                &format!("{variable}=$(pick \"${json}\" {filter}) || exit 2\n");
        }
        let needed = given.iter().filter(|(name, _)| words.used.contains(name));
        let needed: String = needed
            .map(|(name, _)| format!(": \"${{{name}:?has to be set, as it was for the run}}\"\n"))
            .collect();
        let prelude = include_str!("prelude.sh");
        Some(format!(
            "{}{needed}\n{prelude}world=reproduction00$fresh\n\n{}\n{ending}",
            self.beginning(),
            commands.join("\n")
        ))
    }

    /// Of several polls in a row that differ in no more than their answers, the last stands for all.
    fn calls<'e>(&'e self, exchanges: &'e [std::sync::Arc<Exchange>]) -> Vec<Call<'e>> {
        let mut calls: Vec<Call> = Vec::new();
        for exchange in exchanges {
            let Request { method, url, .. } = &exchange.request;
            let path = self
                .run
                .target
                .base
                .path_of(url)
                .filter(|_| exchange.status() == 200);
            let route = path.and_then(|path| self.run.suite.contract.route(method.as_str(), path));
            let polled = route.and_then(|(_, route)| Some((route.events.as_deref()?, 0)));
            calls.pop_if(|last| {
                let is_same =
                    (&last.exchange.actor, &last.exchange.request.url) == (&exchange.actor, url);
                is_same && polled.is_some() && last.polled.is_some() && !self.is_at_fault(last)
            });
            calls.push(Call { exchange, polled });
        }
        calls
    }

    fn is_at_fault(&self, call: &Call) -> bool {
        self.breach
            .exchange
            .as_ref()
            .is_some_and(|wrong| wrong.id == call.exchange.id)
    }

    /// The one that went wrong with the pages before it, or else the last few.
    fn calls_to_show(&self, calls: &[Call]) -> Option<std::ops::RangeInclusive<usize>> {
        let last = calls.len().checked_sub(1)?;
        let Some(wrong) = calls.iter().position(|call| self.is_at_fault(call)) else {
            let count = if calls[last].polled.is_some() {
                1
            } else {
                LAST_ANSWERS
            };
            return Some(calls.len().saturating_sub(count)..=last);
        };
        let page = |call: &Call| {
            let Request { method, url, .. } = &call.exchange.request;
            (method.is_safe() && call.polled.is_none()).then(|| url.path().to_owned())
        };
        let is_a_page = |call: &&Call| page(call).is_some() && page(call) == page(&calls[wrong]);
        Some(wrong - calls[..wrong].iter().rev().take_while(is_a_page).count()..=wrong)
    }

    fn command(
        &self,
        calls: &[Call],
        index: usize,
        is_shown: bool,
        words: &mut Words,
    ) -> Option<String> {
        let Call { exchange, polled } = &calls[index];
        let (request, at) = (&exchange.request, (index, &exchange.actor));
        let path = self
            .run
            .target
            .base
            .path_of(&request.url)
            .unwrap_or(request.url.path());
        let actor = exchange
            .actor
            .as_deref()
            .map(|name| format!(" as {name}"))
            .unwrap_or_default();
        let what = words.quote(
            &text::line(&format!("{} {path}{actor}", request.method)),
            at,
        )?;
        let (before, arguments) = self.curl_arguments(request, words, at)?;
        let Some((field, count)) = polled else {
            let keep = if is_shown {
                "actual=$actual$answer\n"
            } else {
                ""
            };
            return Some(format!(
                "{before}send {what} {} {arguments}\n{keep}",
                exchange.status()
            ));
        };
        // On a mended server, the event that was missing is one more.
        let is_missing =
            matches!(self.breach.kind, BreachKind::MissingEvent(_)) && index + 1 == calls.len();
        let inbox = calls
            .iter()
            .position(|call| call.exchange.actor == exchange.actor)?;
        let keep = if is_shown {
            "actual=$events$answer\n"
        } else {
            ""
        };
        Some(format!(
            "events=$inbox_{inbox} event_list={}\npoll {what} {} {arguments}\ninbox_{inbox}=$events\n{keep}",
            text::shell_word(field),
            count + usize::from(is_missing),
        ))
    }

    /// The arguments, after any line that has to come before them.
    fn curl_arguments(
        &self,
        request: &Request,
        words: &mut Words,
        at: At,
    ) -> Option<(String, String)> {
        let mut arguments = vec![match request.method.as_str() {
            "HEAD" => format!("--head {}", words.quote(request.url.as_str(), at)?),
            method => format!(
                "-X {} {}",
                text::shell_word(method),
                words.quote(request.url.as_str(), at)?
            ),
        }];
        if crate::target::is_loopback(&request.url) {
            arguments[0] += " --noproxy '*'";
        }
        for (name, value) in &request.headers {
            let header = match str::from_utf8(value.as_bytes()).ok()? {
                "" => format!("{name};"),
                value => format!("{name}: {value}"),
            };
            arguments.push(format!(
                "-H {}",
                words.quote(as_plain_text(header.as_bytes())?, at)?
            ));
        }
        let mut before = String::new();
        if let Some(body) = &request.body {
            if !request.headers.contains_key("content-type") {
                arguments.push("-H content-type:".to_owned());
            }
            arguments.push(match as_plain_text(body) {
                Some(text) => format!("--data-raw {}", words.quote(text, at)?),
                None => {
                    before = format!("bytes={}\n", words.quote_bytes(body, at)?);
                    "--data-binary @-".to_owned()
                }
            });
        }
        Some((before, arguments.join(" \\\n  ")))
    }

    fn beginning(&self) -> String {
        let Self {
            finding, failure, ..
        } = self;
        let target = &self.run.target;
        let mut about = vec![format!("{}: {}", finding.id, finding.says)];
        about.extend(finding.link.clone());
        about.push(String::new());
        about.extend(failure.numbered_story());
        about.push(format!("and then: {}", failure.message));
        about.push(String::new());
        about.push("It needs curl and jq. Usage: sh THIS_FILE [BASE_URL [CONTROL_URL]]".to_owned());
        let about: String = about
            .iter()
            .map(|line| format!("# {}", text::line(line)).trim_end().to_owned() + "\n")
            .collect();
        let word = |url: &str| text::shell_word(&self.redactor.line(url));
        let control = match target.control.as_str().strip_prefix(target.base.as_str()) {
            Some(path) if path.starts_with('/') => format!("\"$base\"{}", word(path)),
            _ => word(target.control.as_str()),
        };
        format!(
            "{SCRIPT_START}{about}\nbase={}\nbase=${{1:-$base}}\nbase=${{base%/}}\ncontrol={control}\ncontrol=${{2:-$control}}\ncontrol=${{control%/}}\nevent_id={} actual=\n",
            word(target.base.as_str()),
            text::shell_word(&self.run.suite.contract.wire.event_id),
        )
    }

    fn ending(&self, words: &mut Words, at: At) -> String {
        let expected = self
            .failure
            .diff
            .0
            .iter()
            .filter(|line| line.side != Side::Actual);
        let lines = [self.finding.says.as_str()]
            .into_iter()
            .chain(expected.map(|line| line.text.as_str()));
        let lines: Vec<_> = lines
            .filter_map(|line| words.quote(&format!("  {line}"), at))
            .collect();
        format!(
            "printf '%s\\n' '' expected: {} actual:\nprintf %s \"$actual\" | jq .\n",
            lines.join(" \\\n  ")
        )
    }
}

fn is_shell_name(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
