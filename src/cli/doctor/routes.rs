//! Whether a route is served.
//!
//! One answer seldom tells. A 404 may be about the id, and a 401 may come before routing. So an answer is compared
//! with that of a *decoy*: the same request, to a path below the route's that no server has.

use reqwest::Method;

use super::requests::{may_be_live, send};
use super::status::{State, Status};
use crate::check::{Contract, Root, Route};
use crate::runner::Run;
use crate::target::{Request, Response};

/// Several segments, so that no route takes it for an id.
const DECOY: [&str; 4] = ["conformance", "no", "such", "route"];
const MADE_UP_ID: &str = "conformance-no-such-id";

fn is_unserved(status: u16) -> bool {
    matches!(status, 404 | 405 | 501)
}

/// Judges a route by a valid request with real ids.
pub async fn after_valid_request(
    run: &Run,
    name: &str,
    request: &Request,
    answer: &Response,
) -> Status {
    let status = answer.status;
    let got = format!("a valid request got {status}");
    if is_unserved(status) {
        let is_served = status == 404 && without_set_up(run, name).await.state == State::Ok;
        return if is_served {
            State::Broken.because(format!("it is served, but {got}"))
        } else {
            State::Missing.because(got)
        };
    }
    let route = &run.suite.contract.routes[name];
    let is_success = status < 300 && is_documented(route, status);
    // A server may answer every path with a page or `{}`, but not with this route's own body.
    let is_like_decoy = !(is_success && has_its_body(run, route, answer))
        && decoy_status(run, request).await == Some(status);
    if is_like_decoy {
        State::Unusable.because(format!(
            "{got}, as does a path that does not exist, so it may or may not be served"
        ))
    } else if is_success {
        // A wrong body is for `run` to explain.
        State::Ok.because("")
    } else {
        State::Broken.because(format!("{got} {}", String::from_utf8_lossy(&answer.body)))
    }
}

/// Judges a route by a request with no token and a made-up id.
pub async fn without_set_up(run: &Run, name: &str) -> Status {
    let contract = &run.suite.contract;
    let Some(request) = bare_request(run, name) else {
        return State::Unknown.because("its name is not a method and a path");
    };
    // Reading events acknowledges them.
    let may_change = !request.method.is_safe() || contract.routes[name].events.is_some();
    if may_change && may_be_live(run) {
        return State::Unknown.because("a request to it could change something");
    }
    let answer = send(run, &request).await;
    match (answer, decoy_status(run, &request).await) {
        (Some(answer), Some(decoy)) => read_bare_answer(contract, name, answer.status, decoy),
        _ => State::Unknown.because("a request with no token got no answer"),
    }
}

fn read_bare_answer(contract: &Contract, name: &str, status: u16, decoy: u16) -> Status {
    let route = &contract.routes[name];
    let got = format!("a request with no token got {status}");
    if status == 404 && (name.contains('{') || is_documented(route, 404)) {
        State::Unknown.because(format!("{got}, which may be about the id"))
    } else if is_unserved(status) {
        State::Missing.because(got)
    } else if status == decoy {
        State::Unknown.because(format!("{got}, as does a path that does not exist"))
    } else if !is_documented(route, status) || !is_unserved(decoy) {
        State::Unknown.because(format!("{got}, and a path that does not exist {decoy}"))
    } else if status >= 400 && shares_its_path(contract, name) {
        State::Unknown.because(format!(
            "{got}, which may be for another method of its path"
        ))
    } else {
        State::Ok.because(format!("{got}, and a path that does not exist {decoy}"))
    }
}

fn is_documented(route: &Route, status: u16) -> bool {
    route.statuses().any(|documented| documented == status)
}

fn has_its_body(run: &Run, route: &Route, answer: &Response) -> bool {
    let name = run.suite.contract.schema_of(route, answer.status);
    let schema = name.and_then(|name| run.suite.schemas.get(name));
    let body = answer.json();
    schema.is_some_and(|schema| schema.violations(Root::Body, body.as_ref()).is_empty())
}

fn shares_its_path(contract: &Contract, name: &str) -> bool {
    let path = name.split(' ').nth(1);
    let mut others = contract.routes.keys().filter(|other| *other != name);
    others.any(|other| other.split(' ').nth(1) == path)
}

fn bare_request(run: &Run, name: &str) -> Option<Request> {
    let (method, path) = name.split_once(" /")?;
    let segments = path.split('/').map(|segment| {
        if segment.starts_with('{') {
            MADE_UP_ID
        } else {
            segment
        }
    });
    let mut url = run.target.base.url().clone();
    url.path_segments_mut()
        .ok()?
        .pop_if_empty()
        .extend(segments);
    Some(run.target.request(method.parse::<Method>().ok()?, url))
}

async fn decoy_status(run: &Run, request: &Request) -> Option<u16> {
    let mut decoy = request.clone();
    decoy.url.path_segments_mut().ok()?.extend(DECOY);
    Some(send(run, &decoy).await?.status)
}
