//! The routes that take time or carry raw bytes: streams, long polls, uploads and downloads.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, BodyDataStream};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::app::App;
use super::attachments::Upload;
use super::call::{Call, Payload};
use super::error::{Outcome, Refusal, invalid};
use super::invocations::Claim;
use super::stream_body::read_stream;
use super::ui_stream::Finished;

/// How long the rest of a body is read after its request has been answered.
const LINGER: Duration = Duration::from_secs(5);

pub(super) async fn send_message(call: Call, body: Body) -> Outcome<Response> {
    let answer = if call.query_text("stream") == Some("true") {
        let mut body = body.into_data_stream();
        let answer = send_stream(&call, &mut body).await;
        discard(body);
        answer?
    } else {
        let body = Payload::read(body).await;
        call.app.with(|relay| {
            let agent = relay.authenticate_agent(call.token())?;
            call.parsed_query::<bool>("stream")?;
            relay.send_as_agent(agent, call.idempotency_key()?, &body.json()?)
        })?
    };
    Ok((StatusCode::ACCEPTED, Json(answer)).into_response())
}

/// Releases the claim however the stream ends, even if its handler is dropped.
struct HeldClaim<'a> {
    app: &'a Arc<App>,
    claim: Claim,
}

impl Drop for HeldClaim<'_> {
    fn drop(&mut self) {
        self.app.with(|relay| relay.release(&self.claim));
    }
}

async fn send_stream(call: &Call, body: &mut BodyDataStream) -> Outcome {
    let agent = call
        .app
        .with(|relay| relay.authenticate_agent(call.token()))?;
    let key = call.idempotency_key()?;
    let mut request = stream_request(call)?;
    let claim = call
        .app
        .with(|relay| relay.open_stream(agent, key, &request))?;
    let _held = claim.map(|claim| HeldClaim {
        app: &call.app,
        claim,
    });

    let Finished { parts, summary } = read_stream(&call.app, agent, body).await?;
    request["parts"] = parts;
    // Anything may have changed while the stream was open, so every check is made again.
    let mut answer = call.app.with(|relay| {
        relay.send_as_agent(relay.authenticate_agent(call.token())?, key, &request)
    })?;
    answer["stream"] = summary;
    Ok(answer)
}

/// What the headers and the query of a stream ask for, as the JSON of a send that has no parts yet.
fn stream_request(call: &Call) -> Outcome {
    let content_type = call
        .header("content-type")
        .unwrap_or_default()
        .to_ascii_lowercase();
    invalid("a stream is sent as text/event-stream")
        .unless(content_type.starts_with("text/event-stream"))?;
    invalid("x-vercel-ai-ui-message-stream must be v1")
        .unless(call.header("x-vercel-ai-ui-message-stream") == Some("v1"))?;
    let part_index = if call.app.with(|relay| relay.revision.has_replies_to_parts()) {
        call.parsed_query::<usize>("reply_to_part_index")?
    } else {
        None
    };
    let reply_to = match (call.query_text("reply_to"), part_index) {
        (None, None) => None,
        (message, part) => Some(json!({ "message_id": message, "part_index": part })),
    };
    Ok(json!({
        "conversation_id": call.query_text("conversation_id").unwrap_or_default(),
        "invocation_id": call.query_text("invocation_id"),
        "reply_to": reply_to,
    }))
}

/// Closing a socket with unread bytes resets it, which could cost the client an early answer.
fn discard(body: BodyDataStream) {
    let rest = body
        .take_while(|bytes| std::future::ready(bytes.is_ok()))
        .count();
    tokio::spawn(timeout(LINGER, rest));
}

pub(super) async fn poll_events(call: Call) -> Outcome<Response> {
    let mut poll = call.app.with(|relay| {
        let agent = relay.authenticate_agent(call.token())?;
        let (cursor, limit) = (call.parsed_query("cursor")?, call.parsed_query("limit")?);
        relay.begin_poll(agent, cursor, call.parsed_query("timeout")?, limit)
    })?;
    let deadline = Instant::now() + poll.hold;
    loop {
        let page = call
            .app
            .with(|relay| relay.read_page(relay.authenticate_agent(call.token())?, &poll))?;
        let may_wait = page.is_empty && !poll.hold.is_zero();
        if !may_wait || timeout_at(deadline, poll.changed.changed()).await.is_err() {
            return Ok(([(CONTENT_TYPE, "application/json")], page.json).into_response());
        }
    }
}

pub(super) async fn upload(call: Call, body: Body) -> Outcome<Response> {
    let admitted = call.app.with(|relay| {
        let uploader = relay.authenticate(call.token())?;
        let size = relay.admit_upload(uploader, call.header("content-length"))?;
        Ok((uploader, size))
    });
    let (uploader, size) = match admitted {
        Ok(admitted) => admitted,
        // The point of refusing on the declared size is to read none of it.
        Err(refusal @ Refusal { status: 413, .. }) => return Err(refusal),
        Err(refusal) => {
            discard(body.into_data_stream());
            return Err(refusal);
        }
    };
    let bytes = axum::body::to_bytes(body, size).await;
    let upload = Upload {
        // A copy, as a slice of the connection's buffer would keep all of that buffer alive.
        bytes: bytes
            .or(Err(invalid("the body is shorter than Content-Length")))?
            .to_vec()
            .into(),
        content_type: call
            .header("content-type")
            .unwrap_or("application/octet-stream")
            .to_owned(),
        filename: call.header("x-relay-filename").map(str::to_owned),
    };
    let host = call.header("host").unwrap_or_default();
    let reached_at = Url::parse(&format!("http://{host}")).or(Err(invalid("Host is invalid")))?;
    let origin = reached_at.origin().ascii_serialization();
    let answer = call
        .app
        .with(|relay| relay.store_attachment(uploader, &origin, upload))?;
    Ok((StatusCode::CREATED, Json(answer)).into_response())
}

pub(super) async fn download(call: Call) -> Outcome<Response> {
    call.app.with(|relay| {
        let upload = relay.download(&call.id)?;
        let filename = upload
            .filename
            .as_deref()
            .unwrap_or("attachment")
            .replace(['"', '\\'], "_");
        let headers = [
            (CONTENT_TYPE, upload.content_type.clone()),
            (
                CONTENT_DISPOSITION,
                format!("attachment; filename=\"{filename}\""),
            ),
        ];
        Ok((headers, upload.bytes.clone()).into_response())
    })
}
