//! An in-memory Relay server, written from Relay's docs and sharing nothing with the checker.
//!
//! The rules are synchronous methods of [`state::Relay`], one topic to a file. Only `app`, `call`,
//! `routes` and `transfers` touch the network.

mod accounts;
mod app;
mod attachments;
mod call;
mod clock;
mod components;
mod control;
mod conversations;
mod deliveries;
mod edits;
mod error;
mod events;
mod groups;
mod idempotency;
mod ids;
mod input;
mod invites;
mod invocations;
mod messages;
mod parts;
mod reactions;
mod receipts;
mod routes;
mod sending;
mod sse;
mod state;
mod transfers;
mod ui_stream;
mod webhooks;

use axum::serve::ListenerExt;

/// Serves the agent API and the control API until the future is dropped.
///
/// With a `control_token`, every control call must carry it as its bearer token.
pub async fn serve(
    listener: tokio::net::TcpListener,
    control_token: Option<String>,
) -> std::io::Result<()> {
    let app = app::App::new(control_token).map_err(std::io::Error::other)?;
    let listener = listener.tap_io(|connection| {
        // This fails only on a connection that is already gone.
        let _ = connection.set_nodelay(true);
    });
    tokio::select! {
        result = axum::serve(listener, routes::router(app.clone())) => result,
        never = app.keep_time() => match never {},
    }
}
