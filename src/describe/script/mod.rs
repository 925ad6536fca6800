//! A shell script that sends the requests of a failed attempt again, in a fresh world.

mod issued;
mod quoter;
mod secrets;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use self::issued::{At, Call, Issued, Poll};
use self::quoter::{Quoter, as_plain_text};
use self::secrets::UserSecrets;
use super::{Describer, is_about};
use crate::outcome::{Failure, Finding, SCRIPT_START, Side};
use crate::record::{Breach, BreachKind, Replay};
use crate::runner::Run;
use crate::suite::{Case, unique_ending};
use crate::target::{Request, is_loopback};
use crate::text;

/// How many answers are shown for a failure that is about no one exchange.
const LAST_ANSWERS: usize = 3;
const PRELUDE: &str = include_str!("prelude.sh");
const NEXT_LINE: &str = " \\\n  ";

pub struct Script<'a> {
    pub run: &'a Run,
    pub describer: &'a Describer<'a>,
    pub case: &'a Case,
    pub finding: &'a Finding,
    pub failure: &'a Failure,
    pub breach: &'a Breach,
}

impl Script<'_> {
    /// `None` where no script can work.
    pub fn write(&self) -> Option<String> {
        let replay = self.breach.replay.as_ref().ok()?;
        let Describer {
            contract, redactor, ..
        } = self.describer;
        let mut calls = self.calls(replay);
        let issued = Issued::find(&mut calls, &contract.wire, redactor);
        let secrets = UserSecrets::new(self.run.secrets.given());
        let mut quoter = self.quoter(&issued, &secrets, replay);

        let shown = self.calls_to_show(&calls)?;
        let mut commands = Vec::new();
        for index in 0..calls.len() {
            commands.push(self.command(&calls, index, shown.contains(&index), &mut quoter)?);
        }
        let ending = self.ending(&mut quoter, calls.len());
        // Only now is it known which issued values and which secrets the script needs.
        self.add_picks(&mut commands, &quoter)?;
        let parts = [
            self.heading(),
            secrets.lines_to_read(&quoter.used_presets) + &self.settings(),
            format!("{PRELUDE}world=reproduction00$fresh\n"),
            commands.join("\n"),
            ending,
        ];
        Some(parts.join("\n"))
    }

    fn quoter<'q>(
        &'q self,
        issued: &'q Issued,
        secrets: &UserSecrets,
        replay: &Replay,
    ) -> Quoter<'q> {
        let run = self.run;
        let mut presets = vec![
            ("base".to_owned(), run.target.base.as_str().to_owned()),
            ("control".to_owned(), run.target.control.as_str().to_owned()),
            ("world".to_owned(), replay.world.clone()),
            ("fresh".to_owned(), unique_ending().to_owned()),
        ];
        presets.extend(secrets.variables());
        let is_built_in = run.suite.carries(self.case);
        Quoter {
            issued,
            redactor: self.describer.redactor,
            presets,
            public_text: if is_built_in {
                &self.case.site.source.text
            } else {
                ""
            },
            issued_variables: HashMap::new(),
            used_presets: BTreeSet::new(),
        }
    }

    /// Of several polls in a row that differ in no more than their answers, the last stands for all.
    fn calls<'e>(&'e self, replay: &'e Replay) -> Vec<Call<'e>> {
        let mut calls: Vec<Call> = Vec::new();
        for exchange in &replay.exchanges {
            let mut poll = None;
            if exchange.status() == 200
                && let Some((_, route)) = self.describer.route_of(&exchange.request)
                && let Some(field) = &route.events
            {
                poll = Some(Poll {
                    field,
                    events_so_far: 0,
                });
                calls.pop_if(|last| {
                    last.poll.is_some()
                        && last.exchange.actor == exchange.actor
                        && last.exchange.request.url == exchange.request.url
                        && !is_about(self.breach, last.exchange)
                });
            }
            calls.push(Call { exchange, poll });
        }
        calls
    }

    /// The one that went wrong with the pages before it, or else the last few.
    fn calls_to_show(&self, calls: &[Call]) -> Option<RangeInclusive<usize>> {
        let last = calls.len().checked_sub(1)?;
        let is_wrong = |call: &Call| is_about(self.breach, call.exchange);
        let Some(wrong) = calls.iter().position(is_wrong) else {
            let count = if calls[last].poll.is_some() {
                1
            } else {
                LAST_ANSWERS
            };
            return Some(calls.len().saturating_sub(count)..=last);
        };
        let mut first = wrong;
        while first > 0 && are_pages_of_one_list(&calls[first - 1], &calls[wrong]) {
            first -= 1;
        }
        Some(first..=wrong)
    }

    fn command(
        &self,
        calls: &[Call],
        index: usize,
        is_shown: bool,
        quoter: &mut Quoter,
    ) -> Option<String> {
        let Call { exchange, poll } = &calls[index];
        let request = &exchange.request;
        let at = At {
            call: index,
            actor: exchange.actor.as_deref(),
        };
        let path = self.describer.base.path_of(&request.url);
        let mut label = format!("{} {}", request.method, path.unwrap_or(request.url.path()));
        if let Some(actor) = at.actor {
            label += &format!(" as {actor}");
        }
        let label = quoter.quote(&text::line(&label), at)?;
        let (set_up, arguments) = self.curl_arguments(request, quoter, at)?;
        let Some(poll) = poll else {
            let mut command = format!("{set_up}send {label} {} {arguments}\n", exchange.status());
            if is_shown {
                command += "actual=$actual$answer\n";
            }
            return Some(command);
        };

        let mut count = poll.events_so_far;
        if matches!(self.breach.kind, BreachKind::MissingEvent(_)) && index + 1 == calls.len() {
            // On a mended server, the event that was missing is one more.
            count += 1;
        }
        // An actor's events are kept in a variable that is named after its first poll.
        let is_by_actor =
            |call: &Call| call.poll.is_some() && call.exchange.actor == exchange.actor;
        let first_poll = calls.iter().position(is_by_actor)?;
        let inbox = format!("inbox{first_poll}");
        let earlier_events = if first_poll == index {
            String::new()
        } else {
            format!("${inbox}")
        };
        let field = text::shell_word(poll.field);
        let mut command = format!("events={earlier_events} event_list={field}\n");
        command += &format!("poll {label} {count} {arguments}\n{inbox}=$events\n");
        if is_shown {
            command += "actual=$events$answer\n";
        }
        Some(command)
    }

    /// Any line that has to come before the command, and the arguments.
    fn curl_arguments(
        &self,
        request: &Request,
        quoter: &mut Quoter,
        at: At,
    ) -> Option<(String, String)> {
        let url = quoter.quote(request.url.as_str(), at)?;
        let mut arguments = vec![match request.method.as_str() {
            "HEAD" => format!("--head {url}"),
            method => format!("-X {} {url}", text::shell_word(method)),
        }];
        if is_loopback(&request.url) {
            arguments[0] += " --noproxy '*'";
        }
        for (name, value) in &request.headers {
            // To curl, `name:` would mean that the header is left out.
            let header = match as_plain_text(value.as_bytes())? {
                "" => format!("{name};"),
                value => format!("{name}: {value}"),
            };
            arguments.push(format!("-H {}", quoter.quote(&header, at)?));
        }
        let mut set_up = String::new();
        if let Some(body) = &request.body {
            if !request.headers.contains_key("content-type") {
                arguments.push("-H content-type:".to_owned());
            }
            if let Some(text) = as_plain_text(body) {
                arguments.push(format!("--data-raw {}", quoter.quote(text, at)?));
            } else {
                set_up = format!("bytes={}\n", quoter.quote_bytes(body, at)?);
                arguments.push("--data-binary @-".to_owned());
            }
        }
        Some((set_up, arguments.join(NEXT_LINE)))
    }

    /// Adds to each command the lines that read, from its answer, the values that later commands use.
    fn add_picks(&self, commands: &mut [String], quoter: &Quoter) -> Option<()> {
        let variables = quoter.issued_variables.iter();
        let by_name: BTreeMap<_, _> = variables.map(|(origin, name)| (name, origin)).collect();
        for (variable, origin) in by_name {
            // A field may have a secret for its name.
            if self.describer.redactor.line(&origin.filter) != origin.filter {
                return None;
            }
            let json = if origin.in_events { "events" } else { "answer" };
            let filter = text::shell_word(&origin.filter);
            commands[origin.call] +=
                &format!("{variable}=$(pick \"${json}\" {filter}) || exit 2\n");
        }
        Some(())
    }

    /// The comment that tells of the finding.
    fn heading(&self) -> String {
        let (finding, failure) = (self.finding, self.failure);
        let mut lines = vec![format!("{}: {}", finding.id, finding.says)];
        lines.extend(finding.link.clone());
        lines.push(String::new());
        lines.extend(failure.numbered_story());
        lines.push(format!("and then: {}", failure.message));
        lines.push(String::new());
        lines.push("It needs curl and jq. Usage: sh THIS_FILE [BASE_URL [CONTROL_URL]]".to_owned());
        let mut heading = SCRIPT_START.to_owned();
        for line in lines {
            heading += format!("# {}", text::line(&line)).trim_end();
            heading += "\n";
        }
        heading
    }

    /// Sets the two URLs, which the script's arguments can replace, and the variables that the prelude reads.
    fn settings(&self) -> String {
        let target = &self.run.target;
        let word = |url: &str| text::shell_word(&self.describer.redactor.line(url));
        let base = word(target.base.as_str());
        let control = match target.control.as_str().strip_prefix(target.base.as_str()) {
            Some(path) if path.starts_with('/') => format!("\"$base\"{}", word(path)),
            _ => word(target.control.as_str()),
        };
        let event_id = text::shell_word(&self.describer.contract.wire.event_id);
        format!(
            "base={base}\n\
             base=${{1:-$base}}\n\
             base=${{base%/}}\n\
             control={control}\n\
             control=${{2:-$control}}\n\
             control=${{control%/}}\n\
             event_id={event_id} actual=\n"
        )
    }

    /// Prints what was expected, and the answers that were kept.
    fn ending(&self, quoter: &mut Quoter, call_count: usize) -> String {
        let mut expected = vec![&self.finding.says];
        for line in &self.failure.diff.0 {
            if line.side != Side::Actual {
                expected.push(&line.text);
            }
        }
        let at = At {
            call: call_count,
            actor: None,
        };
        let words: Vec<_> = expected
            .iter()
            .filter_map(|line| quoter.quote(&format!("  {line}"), at))
            .collect();
        let words = words.join(NEXT_LINE);
        format!("printf '%s\\n' '' expected: {words} actual:\nprintf %s \"$actual\" | jq .\n")
    }
}

fn are_pages_of_one_list(a: &Call, b: &Call) -> bool {
    let is_a_page = |call: &Call| call.exchange.request.method.is_safe() && call.poll.is_none();
    is_a_page(a) && is_a_page(b) && a.exchange.request.url.path() == b.exchange.request.url.path()
}
