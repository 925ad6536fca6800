//! Whether the control API asks for the token that the user has set.

use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde_json::json;

use super::requests::send;
use crate::runner::Run;
use crate::suite::builtin;
use crate::target::{Control, Request};
use crate::text;

/// The calls that work without it. A server may guard its actions and not its capabilities, or the reverse.
pub async fn unguarded_calls(run: &Run) -> Vec<&'static str> {
    if run.target.control_token.is_none() || run.capabilities.control != Control::Served {
        return Vec::new();
    }
    let without_token = |method: Method, call| {
        let Request { url, .. } = run.target.control_request(method.clone(), call);
        (call, run.target.request(method, url))
    };
    let mut calls = vec![without_token(Method::GET, "capabilities")];
    if run.serves(builtin::CREATE_USER) {
        let (call, mut request) = without_token(Method::POST, builtin::CREATE_USER);
        let body = json!({ "world": text::random(16), "name": "doctor" });
        request.body = Some(body.to_string().into());
        let json = HeaderValue::from_static("application/json");
        request.headers.insert(CONTENT_TYPE, json);
        calls.push((call, request));
    }
    let mut unguarded = Vec::new();
    for (call, request) in calls {
        if send(run, &request).await.is_some_and(|it| it.status == 200) {
            unguarded.push(call);
        }
    }
    unguarded
}
