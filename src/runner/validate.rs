//! Checking responses and events against their schemas, which no step has to ask for.

use std::sync::Arc;

use serde_json::Value;

use super::context::StepContext;
use crate::check::{Expected, Lapse, Mismatch, Place, Root, Route, Violation, summary};
use crate::record::{Breach, BreachKind, Exchange};
use crate::suite::Level;
use crate::target::{Response, is_json_type};

pub fn response(
    context: StepContext<'_>,
    route: &Route,
    exchange: &Arc<Exchange>,
    body: Option<&Value>,
) {
    let run = &context.world.run;
    if let Some(schema) = run
        .suite
        .contract
        .schema_of(route, exchange.status())
        .and_then(|name| run.suite.schemas.get(name))
    {
        record(
            context,
            run.validate(schema, Root::Body, body),
            Some(exchange),
        );
    }
    let labelled = exchange.response.as_ref().and_then(Response::media_type);
    if body.is_some() && !labelled.as_deref().is_some_and(is_json_type) {
        let place = Place::new(Root::Headers, vec!["content-type".to_owned()]);
        let mismatches = vec![Mismatch::in_words(
            place,
            "application/json",
            labelled.map(Value::from),
        )];
        let breach = context.breach(summary(&mismatches), Some(exchange));
        warn(
            context,
            Lapse::ContentType,
            Breach {
                mismatches,
                ..breach
            },
        );
    }
    if let (Some(field), Some(body)) = (&route.events, body)
        && let Value::Array(events) = &body[field]
    {
        for listed in events {
            event(context, listed, Some(exchange));
        }
    }
}

/// Clients differ in which value of a repeated key they keep.
pub fn keys(
    context: StepContext<'_>,
    repeated_key: Option<String>,
    exchange: Option<&Arc<Exchange>>,
) {
    if let Some(key) = repeated_key {
        warn(
            context,
            Lapse::DuplicateKeys,
            context.breach(
                format!("an object has the key {} twice", Value::from(key)),
                exchange,
            ),
        );
    }
}

fn warn(context: StepContext<'_>, lapse: Lapse, breach: Breach) {
    context.log.add_breach(Breach {
        kind: BreachKind::Schema,
        finding: lapse.id().to_owned(),
        level: Level::Should,
        ..breach
    });
}

pub fn event(context: StepContext<'_>, event: &Value, exchange: Option<&Arc<Exchange>>) {
    let run = &context.world.run;
    let contract = &run.suite.contract;
    let payload = match contract
        .wire
        .type_of(event)
        .map(|name| contract.events.get(name))
    {
        // New types may appear, and nothing is known of them.
        Some(None) => return,
        known => known.flatten(),
    };
    for schema in [Some(&contract.event), payload]
        .into_iter()
        .flatten()
        .filter_map(|name| run.suite.schemas.get(name))
    {
        record(
            context,
            run.validate(schema, Root::Event, Some(event)),
            exchange,
        );
    }
    let field = &contract.wire.event_owner;
    if let Some((reader, owner)) = context.actor_id().zip(event[field].as_str())
        && reader != owner
    {
        let mismatch = Mismatch {
            place: Place::new(Root::Event, vec![field.clone()]),
            span: None,
            expected: Expected::Like(reader.into()),
            actual: Some(owner.into()),
        };
        record(
            context,
            vec![Violation {
                id: Violation::id(&contract.event, field),
                mismatch,
            }],
            exchange,
        );
    }
}

fn record(context: StepContext<'_>, violations: Vec<Violation>, exchange: Option<&Arc<Exchange>>) {
    for violation in violations {
        let mismatches = vec![violation.mismatch.clone()];
        let breach = context.breach(summary(&mismatches), exchange);
        context.log.add_breach(Breach {
            kind: BreachKind::Schema,
            finding: violation.id.clone(),
            level: Level::Must,
            mismatches,
            ..breach
        });
        context.log.add_violation(violation, exchange);
    }
}
