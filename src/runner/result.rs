//! From a world to its case's result. This is the one place where text is redacted,
//! made printable and cut, in that order, so that no report can leak or be misread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::breach::Breach;
use super::evidence;
use super::flow::{Flow, Stop};
use super::redact::{Redactor, is_secret_name};
use super::world::{Exchange, World};
use crate::report::{self, CaseResult, Failure, Outcome};
use crate::suite::{Case, Level};
use crate::text;

/// Later cases keep only the exchanges that failed, so that reports stay small enough to open.
const CASES_WITH_TIMELINES: usize = 200;

impl CaseResult {
    pub fn not_run(case: &Case, reason: String) -> Self {
        Self {
            outcome: Outcome::NotRun,
            finished: false,
            reason: Some(reason),
            ..Self::passed(case)
        }
    }

    fn passed(case: &Case) -> Self {
        Self {
            name: case.name.clone(),
            outcome: Outcome::Passed,
            level: case.level(),
            profile: case.profile.clone(),
            file: text::line(&case.site.source.path),
            line: case.site.line(),
            seconds: 0.0,
            covers: case.covers.iter().map(|rule| rule.id.clone()).collect(),
            finished: true,
            blocked_by: None,
            reason: None,
            stopped_at: None,
            failures: Vec::new(),
            exchanges: Vec::new(),
        }
    }
}

impl World {
    pub fn result(&self, outcome: Flow<()>, took: Duration) -> CaseResult {
        let mut result = CaseResult {
            seconds: took.as_millis() as f64 / 1000.0,
            ..CaseResult::passed(&self.case)
        };
        let mut state = std::mem::take(&mut *self.state());
        let trace = self.run.settings.trace;
        if outcome.is_ok() && state.breaches.is_empty() && !trace {
            return result;
        }

        let mut shown: Vec<Arc<Exchange>> = state.exchanges.into();
        if !trace && self.run.timelines.fetch_add(1, Relaxed) >= CASES_WITH_TIMELINES {
            shown.clear();
        }
        for exchange in state
            .breaches
            .iter()
            .rev()
            .filter_map(|breach| breach.exchange.as_ref())
        {
            if !shown.iter().any(|known| Arc::ptr_eq(known, exchange)) {
                shown.insert(0, exchange.clone());
            }
        }
        for (name, value) in shown
            .iter()
            .flat_map(|exchange| &exchange.request.headers)
            .filter(|(name, _)| is_secret_name(name.as_str()))
        {
            let secret = value
                .to_str()
                .unwrap_or_default()
                .trim_start_matches("Bearer ");
            if !self.run.secrets.contains(secret) {
                state.secrets.learn(name.as_str(), secret);
            }
        }
        let own = (!state.secrets.is_empty()).then(|| self.run.secrets.redactor(&state.secrets));
        let redactor = own.as_ref().unwrap_or_else(|| self.run.redactor());
        let line = |words: &str| text::line(&redactor.redact(words));

        result.finished = outcome.is_ok();
        match outcome {
            Ok(()) | Err(Stop::Refused(_)) => {}
            Err(Stop::Breach { finding, .. }) => {
                result.blocked_by =
                    Some(finding).filter(|id| *id != result.name && !result.covers.contains(id));
            }
            Err(Stop::Moot | Stop::TooSlow(_))
                if state
                    .breaches
                    .iter()
                    .any(|breach| breach.level == Level::Must) => {}
            Err(Stop::Moot) => result.outcome = Outcome::Warned,
            Err(Stop::TooSlow(limit)) => {
                (result.outcome, result.reason) = (
                    Outcome::Warned,
                    Some(format!("not judged: the target took more than {limit} s")),
                )
            }
            Err(Stop::NotRun(reason)) => {
                (result.outcome, result.reason) = (Outcome::NotRun, Some(reason))
            }
            Err(Stop::Error { message, site, .. }) => {
                (result.outcome, result.reason) =
                    (Outcome::Error, Some(text::head(&line(&message), 400)));
                result.stopped_at = site.map(|site| site.locate(line));
            }
        }
        let position =
            |exchange: &Arc<Exchange>| shown.iter().position(|known| Arc::ptr_eq(known, exchange));
        for breach in &state.breaches {
            result.failures.push(Failure {
                finding: breach.finding.clone(),
                level: breach.level,
                known: false,
                message: text::head(&line(&breach.message), 300),
                symptom: self.symptom(breach),
                location: breach.site.locate(line),
                diff: evidence::diff(&breach.mismatches, redactor),
                exchange: breach.exchange.as_ref().and_then(position),
                curl: breach
                    .exchange
                    .as_ref()
                    .and_then(|exchange| evidence::curl(&exchange.request, redactor)),
            });
        }
        for (index, exchange) in shown.iter().enumerate() {
            let central = trace
                || result
                    .failures
                    .iter()
                    .any(|failure| failure.exchange == Some(index));
            result
                .exchanges
                .push(self.show(exchange, redactor, if central { 3000 } else { 400 }));
        }
        match result.failures.iter().map(|failure| failure.level).min() {
            Some(Level::Must) => result.outcome = Outcome::Failed,
            Some(Level::Should) if result.outcome == Outcome::Passed => {
                result.outcome = Outcome::Warned
            }
            _ => {}
        }
        result
    }

    /// What a breach looks like, where that is telling. Two requests that were wrongly let through may have little in common.
    fn symptom(
        &self,
        Breach {
            message,
            mismatches,
            exchange,
            ..
        }: &Breach,
    ) -> Option<String> {
        if let Some((missing, _)) = message
            .split_once(" within ")
            .filter(|_| message.starts_with("no "))
        {
            return Some(text::fingerprint([missing], 6));
        }
        let (
            first,
            Exchange {
                request, response, ..
            },
        ) = (mismatches.first()?, &**exchange.as_ref()?);
        let response = response.as_ref()?;
        let path = request
            .url
            .as_str()
            .strip_prefix(self.run.target.base.as_str())?;
        let (name, route) = self
            .run
            .suite
            .contract
            .route(request.method.as_str(), path)?;
        let differences = || {
            mismatches
                .iter()
                .map(|it| format!("{} {:?} {:?}", it.path, it.expected, it.actual))
                .collect()
        };
        let look: String = match (first.path == "status", response.status) {
            // A server's own words tell its refusals apart.
            (true, status @ 400..) => {
                format!(
                    "{status} {} {:?}",
                    String::from_utf8_lossy(&response.body),
                    first.expected
                )
            }
            (true, status) if route.statuses().any(|documented| documented == status) => {
                return None;
            }
            (true, status) => format!("{name} {status}"),
            (false, _) => differences(),
        };
        Some(text::fingerprint([look], 6))
    }

    fn show(
        &self,
        Exchange {
            actor,
            request,
            response,
        }: &Exchange,
        redactor: &Redactor,
        limit: usize,
    ) -> report::Exchange {
        let body = |bytes: &[u8]| {
            text::head(
                &text::printable(&redactor.redact(&String::from_utf8_lossy(bytes))),
                limit,
            )
        };
        let url = request.url.as_str();
        let path = url
            .strip_prefix(self.run.target.base.as_str())
            .filter(|path| path.starts_with('/'))
            .unwrap_or(url);
        report::Exchange {
            actor: actor
                .as_deref()
                .map(|name| text::head(&text::line(&redactor.redact(name)), 60)),
            request: text::head(&redactor.redact(&format!("{} {path}", request.method)), 300),
            request_body: request.body.as_deref().map(body).unwrap_or_default(),
            status: response
                .as_ref()
                .map(|response| response.status)
                .filter(|status| *status != 0),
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
