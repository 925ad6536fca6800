//! From a case's record and its ruling to what the reports show. This is the one place where its text is
//! redacted, made printable and cut, in that order, so that no report can leak or be misread.

mod diff;
mod script;
mod story;
mod symptom;

pub use self::script::Script;
use crate::check::{Contract, Root, Route};
use crate::judge::{Broken, Ruling, SpoiltAttempt};
use crate::outcome::{CaseResult, EarlierAttempt, Failure, ShownExchange, Waits};
use crate::record::{Breach, CaseRecord, Exchange, NoReplay, Stop};
use crate::secrets::Redactor;
use crate::source::{Location, Site};
use crate::target::{BaseUrl, Request};
use crate::text;

/// How many characters of a body are shown, for an exchange that failed and for one that led up to it.
const LONG_BODY: usize = 3000;
const SHORT_BODY: usize = 400;
const LONGEST_REASON: usize = 400;

pub struct Describer<'a> {
    pub contract: &'a Contract,
    pub base: &'a BaseUrl,
    pub redactor: &'a Redactor,
    /// Every exchange is shown at the length of one that failed.
    pub shows_long_bodies: bool,
}

impl Describer<'_> {
    pub fn case(&self, record: &CaseRecord, ruling: &Ruling) -> CaseResult {
        let (case, redactor) = (&record.case, self.redactor);
        let shown = exchanges_to_show(ruling);
        let failures: Vec<_> = ruling
            .broken
            .iter()
            .map(|broken| self.failure(broken, &shown))
            .collect();
        let mut exchanges = Vec::new();
        for (index, exchange) in shown.iter().enumerate() {
            let has_failed = failures.iter().any(|it| it.exchange == Some(index));
            let is_long = has_failed || self.shows_long_bodies;
            exchanges.push(self.exchange(exchange, if is_long { LONG_BODY } else { SHORT_BODY }));
        }
        let milliseconds: u128 = record.attempts.iter().map(|it| it.took.as_millis()).sum();
        CaseResult {
            name: case.name.clone(),
            outcome: ruling.outcome,
            level: ruling.level,
            profile: case.profile.clone(),
            also_in: case.also_in.clone(),
            file: text::line(&case.site.source.path),
            line: case.site.line(),
            seconds: milliseconds as f64 / 1000.0,
            covers: case.covers.iter().map(|rule| rule.id.clone()).collect(),
            finished: ruling.finished,
            found: record
                .found
                .as_ref()
                .map(|found| redactor.line(&found.source.path)),
            blocked_by: ruling.blocked_by.map(str::to_owned),
            reason: ruling
                .reason
                .as_ref()
                .map(|why| redactor.short_line(why, LONGEST_REASON)),
            stopped_at: ruling.stopped_at.map(|site| self.location(site)),
            earlier_attempts: ruling
                .spoilt_attempts
                .iter()
                .map(|spoilt| self.earlier_attempt(spoilt))
                .collect(),
            waits: Waits::total(record.attempts.iter().map(|attempt| attempt.waits)),
            exchanges,
            failures,
        }
    }

    fn location(&self, site: &Site) -> Location {
        site.locate(|piece| self.redactor.line(piece))
    }

    fn earlier_attempt(&self, spoilt: &SpoiltAttempt) -> EarlierAttempt {
        EarlierAttempt {
            setback: spoilt.setback,
            reason: self.redactor.short_line(&spoilt.reason, LONGEST_REASON),
            route: match &spoilt.attempt.stop {
                Some(Stop::NoAnswer(request)) => {
                    Some(self.redactor.short_line(&request.route, 200))
                }
                _ => None,
            },
        }
    }

    fn failure(&self, broken: &Broken, shown: &[&Exchange]) -> Failure {
        let breach = broken.breach;
        let diff = diff::of(&breach.mismatches, self.redactor);
        Failure {
            finding: breach.finding.clone(),
            level: broken.level,
            known: broken.known,
            message: self.redactor.short_line(&broken.message, 300),
            symptom: self.symptom(breach),
            location: self.location(&breach.site),
            names: self.names_in(&diff, breach),
            diff,
            shows_answer: diff_leaves_out_answer(breach),
            exchange: shown.iter().position(|it| is_about(breach, it)),
            trace: Some(format!("{:032x}", breach.trace_id)),
            repeats: None,
            was_turned_away: symptom::was_turned_away(breach),
            story: self.story(breach),
            earlier_acts: breach.story.left_out,
            depends_on_timing: matches!(breach.replay, Err(NoReplay::Timing)),
            can_be_replayed: breach.replay.is_ok(),
            record_index: 0,
            script: None,
            curl: None,
        }
    }

    fn exchange(&self, exchange: &Exchange, longest_body: usize) -> ShownExchange {
        let (request, response) = (&exchange.request, exchange.response.as_ref());
        let redactor = self.redactor;
        let body = |bytes: &[u8]| {
            let redacted = redactor.redact_start(&String::from_utf8_lossy(bytes));
            text::head(&text::printable(&redacted), longest_body)
        };
        let path = self
            .base
            .path_of(&request.url)
            .unwrap_or(request.url.as_str());
        ShownExchange {
            actor: exchange
                .actor
                .as_deref()
                .map(|name| redactor.short_line(name, 60)),
            request: redactor.short_line(&format!("{} {path}", request.method), 300),
            request_body: request.body.as_deref().map(body).unwrap_or_default(),
            status: response.map(|response| response.status),
            response_body: response.map(|it| body(&it.body)).unwrap_or_default(),
            milliseconds: response.map_or(0, |response| response.took.as_millis() as u64),
        }
    }

    /// The route of the contract that a request went to, with its name.
    fn route_of(&self, request: &Request) -> Option<(&str, &Route)> {
        let path = self.base.path_of(&request.url)?;
        self.contract.route(request.method.as_str(), path)
    }
}

fn is_about(breach: &Breach, exchange: &Exchange) -> bool {
    breach
        .exchange
        .as_ref()
        .is_some_and(|wrong| wrong.id == exchange.id)
}

/// A diff of the status, or of a field that is missing, does not show what the target said.
fn diff_leaves_out_answer(breach: &Breach) -> bool {
    breach.mismatches.first().is_none_or(|first| {
        first.place.is(Root::Status) || (first.place.is(Root::Body) && first.actual.is_none())
    })
}

/// The deciding attempt's last exchanges, after any others that went wrong.
fn exchanges_to_show<'a>(ruling: &Ruling<'a>) -> Vec<&'a Exchange> {
    let mut shown: Vec<_> = ruling.deciding.exchanges.iter().map(|it| &**it).collect();
    for broken in ruling.broken.iter().rev() {
        if let Some(exchange) = &broken.breach.exchange
            && !shown.iter().any(|other| other.id == exchange.id)
        {
            shown.insert(0, exchange);
        }
    }
    shown
}
