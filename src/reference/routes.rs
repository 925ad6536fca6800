//! Which rule answers which request.

use std::sync::Arc;

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, get, on, post};
use axum::{Json, Router};

use super::app::App;
use super::attachments::DOWNLOAD_PATH;
use super::call::{Call, Payload};
use super::error::{Outcome, Refusal, not_found};
use super::ids::Actor;
use super::receipts::Receipt;
use super::revision::Revision;
use super::state::Relay;
use super::{control, transfers};

/// A method, and the status of its success.
type Verb = (MethodFilter, StatusCode);

const GET: Verb = (MethodFilter::GET, StatusCode::OK);
const POST: Verb = (MethodFilter::POST, StatusCode::OK);
const PATCH: Verb = (MethodFilter::PATCH, StatusCode::OK);
const DELETE: Verb = (MethodFilter::DELETE, StatusCode::OK);
const POST_201: Verb = (MethodFilter::POST, StatusCode::CREATED);
const POST_204: Verb = (MethodFilter::POST, StatusCode::NO_CONTENT);
const DELETE_204: Verb = (MethodFilter::DELETE, StatusCode::NO_CONTENT);

pub(super) fn router(app: Arc<App>) -> Router {
    let revision = app.with(|relay| relay.revision);
    Router::new()
        .merge(conversation_routes())
        .merge(receipt_routes(revision))
        .merge(message_routes())
        .merge(invite_routes())
        .merge(event_routes())
        .merge(reconcile_routes(revision))
        .route("/_conformance/v1/capabilities", get(capabilities))
        .route("/_conformance/v1/{action}", post(perform_action))
        .fallback(|body: Body| refuse(body, not_found("no such route")))
        .method_not_allowed_fallback(|body: Body| {
            refuse(
                body,
                Refusal::new(405, "method_not_allowed", "no such method on this route"),
            )
        })
        .with_state(app)
}

fn conversation_routes() -> Router<Arc<App>> {
    let by_agent = Relay::authenticate_agent;
    let me = handler(GET, by_agent, |relay, agent, _, _| {
        Ok(relay.agent_profile(agent))
    });
    let user = handler(GET, by_agent, |relay, agent, call, _| {
        relay.user_profile(agent, &call.id)
    });
    let list = handler(GET, by_agent, |relay, agent, call, _| {
        relay.list_conversations(
            agent,
            call.query_text("cursor"),
            call.parsed_query("limit")?,
        )
    });
    let one = handler(GET, by_agent, |relay, agent, call, _| {
        relay.get_conversation(agent, &call.id)
    });
    let history = handler(GET, by_agent, |relay, agent, call, _| {
        relay.history(
            agent,
            &call.id,
            call.parsed_query("before_sequence")?,
            call.parsed_query("limit")?,
        )
    });
    let typing = handler(POST_204, by_agent, |relay, agent, call, body| {
        relay.set_typing(agent, &call.id, &body.json()?)
    });
    Router::new()
        .route("/v1/agents/me", me)
        .route("/v1/users/{id}", user)
        .route("/v1/conversations", list)
        .route("/v1/conversations/{id}", one)
        .route("/v1/conversations/{id}/messages", history)
        .route("/v1/conversations/{id}/typing", typing)
}

fn receipt_routes(revision: Revision) -> Router<Arc<App>> {
    let by_agent = Relay::authenticate_agent;
    let read = handler(POST, by_agent, |relay, agent, call, body| {
        relay.send_receipt(Actor::Agent(agent), &call.id, Receipt::Read, &body.json()?)
    });
    let routes = Router::new().route("/v1/conversations/{id}/read", read);
    if !revision.has_receipt_routes() {
        return routes;
    }
    let delivered = handler(POST, by_agent, |relay, agent, call, body| {
        let reader = Actor::Agent(agent);
        relay.send_receipt(reader, &call.id, Receipt::Delivered, &body.json()?)
    });
    let responding = handler(POST, by_agent, |relay, agent, call, body| {
        relay.begin_responding(agent, &call.id, &body.json()?)
    });
    routes
        .route("/v1/conversations/{id}/delivered", delivered)
        .route("/v1/conversations/{id}/responding", responding)
}

fn message_routes() -> Router<Arc<App>> {
    let by_anyone = Relay::authenticate;
    let edit = handler(PATCH, by_anyone, |relay, sender, call, body| {
        relay.edit_message(sender, &call.id, &body.json()?)
    });
    let unsend = handler(DELETE, by_anyone, |relay, sender, call, _| {
        relay.unsend_message(sender, &call.id)
    });
    let react = handler(
        POST,
        Relay::authenticate_agent,
        |relay, agent, call, body| relay.react(Actor::Agent(agent), &call.id, &body.json()?),
    );
    let attachment = handler(GET, by_anyone, |relay, owner, call, _| {
        relay.get_attachment(owner, &call.id)
    });
    Router::new()
        .route("/v1/messages", post(transfers::send_message))
        .route("/v1/messages/{id}", edit.merge(unsend))
        .route("/v1/messages/{id}/reactions", react)
        .route("/v1/attachments", post(transfers::upload))
        .route("/v1/attachments/{id}", attachment)
        .route(
            &format!("{DOWNLOAD_PATH}/{{secret}}"),
            get(transfers::download),
        )
}

fn invite_routes() -> Router<Arc<App>> {
    let (by_agent, by_user) = (Relay::authenticate_agent, Relay::authenticate_user);
    let propose = handler(POST_201, by_agent, |relay, agent, call, body| {
        relay.propose_group(agent, call.idempotency_key()?, &body.json()?)
    });
    let one = handler(GET, by_agent, |relay, agent, call, _| {
        relay.get_invite(agent, &call.id)
    });
    let accept = handler(POST, by_user, |relay, user, call, _| {
        relay.accept_invite(user, &call.id)
    });
    let decline = handler(POST, by_user, |relay, user, call, _| {
        relay.decline_invite(user, &call.id)
    });
    Router::new()
        .route("/v1/groups/invites", propose)
        .route("/v1/groups/invites/{id}", one)
        .route("/v1/groups/invites/{id}/accept", accept)
        .route("/v1/groups/invites/{id}/decline", decline)
}

fn event_routes() -> Router<Arc<App>> {
    let by_agent = Relay::authenticate_agent;
    let list = handler(GET, by_agent, |relay, agent, _, _| {
        Ok(relay.list_webhooks(agent))
    });
    let register = handler(POST_201, by_agent, |relay, agent, _, body| {
        relay.register_webhook(agent, &body.json()?)
    });
    let update = handler(PATCH, by_agent, |relay, agent, call, body| {
        relay.update_webhook(agent, &call.id, &body.json()?)
    });
    let delete = handler(DELETE_204, by_agent, |relay, agent, call, _| {
        relay.delete_webhook(agent, &call.id)
    });
    let rotate = handler(POST, by_agent, |relay, agent, call, _| {
        relay.rotate_webhook_secret(agent, &call.id)
    });
    Router::new()
        .route("/v1/events", get(transfers::poll_events))
        .route("/v1/webhooks", list.merge(register))
        .route("/v1/webhooks/{id}", update.merge(delete))
        .route("/v1/webhooks/{id}/rotate-secret", rotate)
}

fn reconcile_routes(revision: Revision) -> Router<Arc<App>> {
    if !revision.reconciles_cursors() {
        return Router::new();
    }
    let by_agent = Relay::authenticate_agent;
    let reconcile = handler(POST, by_agent, |relay, agent, call, body| {
        relay.reconcile(agent, call.idempotency_key()?, &body.json()?)
    });
    Router::new().route("/v1/events/reconcile", reconcile)
}

/// A route that reads its request whole and answers it in one step.
fn handler<Caller: 'static>(
    (method, status): Verb,
    authenticate: fn(&Relay, &str) -> Outcome<Caller>,
    apply: fn(&mut Relay, Caller, &Call, &Payload) -> Outcome,
) -> MethodRouter<Arc<App>> {
    on(method, move |call: Call, body: Body| async move {
        let body = Payload::read(body).await;
        let answer = call.app.with(|relay| {
            let caller = authenticate(relay, call.token())?;
            apply(relay, caller, &call, &body)
        });
        answer.map(|answer| match status {
            StatusCode::NO_CONTENT => status.into_response(),
            _ => (status, Json(answer)).into_response(),
        })
    })
}

/// Reads the body first, since one left unread ends the connection.
async fn refuse(body: Body, refusal: Refusal) -> Refusal {
    Payload::read(body).await;
    refusal
}

async fn capabilities(call: Call) -> Outcome<Response> {
    call.app.check_control_token(call.token())?;
    Ok(Json(call.app.with(control::capabilities)).into_response())
}

async fn perform_action(call: Call, body: Body) -> Outcome<Response> {
    let body = Payload::read(body).await;
    call.app.check_control_token(call.token())?;
    let answer = call
        .app
        .with(|relay| control::perform(relay, &call.id, body.bytes()?))?;
    Ok(Json(answer).into_response())
}
