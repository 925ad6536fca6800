//! From a case's record and its ruling to what the reports show. This is the one place where its text is
//! redacted, made printable and cut, in that order, so that no report can leak or be misread.

mod diff;
mod script;
mod story;
mod symptom;

use std::sync::Arc;

pub use self::script::Script;
use crate::check::{Contract, Root};
use crate::judge::{Broken, Ruling};
use crate::outcome::{CaseResult, EarlierAttempt, Failure, ShownExchange, Waits};
use crate::record::{CaseRecord, Exchange, NoReplay, Stop};
use crate::secrets::Redactor;
use crate::target::BaseUrl;
use crate::text;

/// How many characters of a body are shown, for an exchange that failed and for one that led up to it.
const CENTRAL_BODY: usize = 3000;
const OTHER_BODY: usize = 400;

pub struct Describer<'a> {
    pub contract: &'a Contract,
    pub base: &'a BaseUrl,
    pub redactor: &'a Redactor,
    /// Every exchange is shown as if it were central.
    pub trace: bool,
}

impl Describer<'_> {
    pub fn case(&self, record: &CaseRecord, ruling: &Ruling) -> CaseResult {
        let (case, redactor) = (&record.case, self.redactor);
        let exchanges = exchanges_to_show(ruling);
        let failures: Vec<_> = ruling
            .broken
            .iter()
            .map(|broken| self.failure(broken, &exchanges))
            .collect();
        let show = |(index, exchange): (usize, &&Arc<Exchange>)| {
            let is_central = self.trace
                || failures
                    .iter()
                    .any(|failure| failure.exchange == Some(index));
            self.exchange(exchange, if is_central { CENTRAL_BODY } else { OTHER_BODY })
        };
        CaseResult {
            name: case.name.clone(),
            outcome: ruling.outcome,
            level: ruling.level,
            profile: case.profile.clone(),
            also_in: case.also_in.clone(),
            file: text::line(&case.site.source.path),
            line: case.site.line(),
            seconds: record
                .attempts
                .iter()
                .map(|attempt| attempt.took.as_millis())
                .sum::<u128>() as f64
                / 1000.0,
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
                .map(|(why, _)| redactor.short_line(why, 400)),
            stopped_at: ruling
                .reason
                .as_ref()
                .and_then(|(_, site)| *site)
                .map(|site| site.locate(|piece| redactor.line(piece))),
            earlier_attempts: self.earlier_attempts(ruling),
            waits: Waits::total(record.attempts.iter().map(|attempt| attempt.waits)),
            exchanges: exchanges.iter().enumerate().map(show).collect(),
            failures,
        }
    }

    fn earlier_attempts(&self, ruling: &Ruling) -> Vec<EarlierAttempt> {
        let each = ruling
            .setbacks
            .iter()
            .map(|(setback, why, attempt)| EarlierAttempt {
                setback: *setback,
                reason: self.redactor.short_line(why, 400),
                route: match &attempt.stop {
                    Some(Stop::NoAnswer(request)) => {
                        Some(self.redactor.short_line(&request.route, 200))
                    }
                    _ => None,
                },
            });
        each.collect()
    }

    fn failure(
        &self,
        Broken {
            breach,
            level,
            message,
            known,
        }: &Broken,
        shown: &[&Arc<Exchange>],
    ) -> Failure {
        let (redactor, exchange) = (self.redactor, breach.exchange.as_ref());
        let diff = diff::of(&breach.mismatches, redactor);
        Failure {
            finding: breach.finding.clone(),
            level: *level,
            known: *known,
            message: redactor.short_line(message, 300),
            symptom: symptom::of(breach, self.contract, self.base),
            location: breach.site.locate(|piece| redactor.line(piece)),
            names: self.names_in(&diff, breach),
            diff,
            shows_answer: breach.mismatches.first().is_none_or(|first| {
                first.place.is(Root::Status)
                    || (first.place.is(Root::Body) && first.actual.is_none())
            }),
            exchange: exchange
                .and_then(|exchange| shown.iter().position(|other| other.id == exchange.id)),
            trace: Some(format!("{:032x}", breach.trace_id)),
            repeats: None,
            was_turned_away: symptom::was_turned_away(breach),
            story: self.story(breach),
            earlier_acts: breach.story.left_out,
            depends_on_timing: matches!(breach.replay, Err(NoReplay::Timing)),
            can_be_replayed: breach.replay.is_ok(),
            script: None,
            curl: None,
        }
    }

    fn exchange(
        &self,
        Exchange {
            actor,
            request,
            response,
            ..
        }: &Exchange,
        limit: usize,
    ) -> ShownExchange {
        let redactor = self.redactor;
        let body = |bytes: &[u8]| {
            text::head(
                &text::printable(&redactor.redact_start(&String::from_utf8_lossy(bytes))),
                limit,
            )
        };
        let path = self
            .base
            .path_of(&request.url)
            .unwrap_or(request.url.as_str());
        ShownExchange {
            actor: actor.as_deref().map(|name| redactor.short_line(name, 60)),
            request: redactor.short_line(&format!("{} {path}", request.method), 300),
            request_body: request.body.as_deref().map(body).unwrap_or_default(),
            status: response.as_ref().map(|response| response.status),
            response_body: response
                .as_ref()
                .map(|response| body(&response.body))
                .unwrap_or_default(),
            milliseconds: response
                .as_ref()
                .map_or(0, |response| response.took.as_millis() as u64),
        }
    }
}

/// The deciding attempt's last exchanges, after any others that went wrong.
fn exchanges_to_show<'a>(ruling: &Ruling<'a>) -> Vec<&'a Arc<Exchange>> {
    let mut shown: Vec<_> = ruling.deciding.exchanges.iter().collect();
    for exchange in ruling
        .broken
        .iter()
        .rev()
        .filter_map(|broken| broken.breach.exchange.as_ref())
    {
        if !shown.iter().any(|other| other.id == exchange.id) {
            shown.insert(0, exchange);
        }
    }
    shown
}
