//! Calls to the control API.

use std::sync::Arc;

use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde_json::{Map, Value};

use super::send::{Answer, Outgoing, send};
use crate::record::Stop;
use crate::runner::context::{Flow, StepContext};
use crate::runner::world::Output;
use crate::target::Request;

/// With an error envelope, these say that the app refused the act.
const REFUSALS: [u16; 4] = [403, 404, 409, 422];

pub fn control_request(
    context: StepContext<'_>,
    action: &str,
    mut arguments: Map<String, Value>,
) -> Request {
    let world = context.world;
    arguments.insert("world".to_owned(), world.label.as_str().into());
    let mut request = world.run.target.control_request(Method::POST, action);
    request
        .headers
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    request.trace = Some(world.trace.clone());
    request.body = Some(Value::Object(arguments).to_string().into());
    request
}

pub async fn call_control_api(
    context: StepContext<'_>,
    action: &str,
    arguments: Map<String, Value>,
) -> Flow<Output> {
    let run = &context.world.run;
    let outgoing = Outgoing {
        request: control_request(context, action, arguments),
        route: None,
        expect: None,
        refusals: &[],
    };
    let Answer { exchange, body, .. } = send(context, outgoing).await.map_err(|mut stop| {
        if let Stop::NoAnswer(unanswered) = &mut stop {
            unanswered.is_control = true;
        }
        stop
    })?;
    let broken =
        |how: String| Err(context.error(format!("the control API is broken: {action} {how}")));
    match (exchange.status(), body) {
        (200, Some(body @ Value::Object(_))) => Ok(Output {
            value: Arc::new(body),
            exchange: Some(exchange),
        }),
        (200, _) => broken("gave no JSON object".to_owned()),
        (status, _) if !REFUSALS.contains(&status) => broken(format!("answered {status}")),
        (_, body) if run.suite.contract.wire.is_error(body.as_ref()) => {
            Err(Stop::Refused(exchange))
        }
        (status, _) => broken(format!("answered {status} without an error envelope")),
    }
}
