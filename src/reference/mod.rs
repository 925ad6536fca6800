//! An in-memory Relay server, written from Relay's docs and sharing nothing with the checker.
//!
//! The rules are synchronous methods of [`state::Relay`], one topic to a file. Only `app`, `call`,
//! `routes`, `stream_body` and `transfers` touch the network. `revision` names each way in which
//! the revisions of the docs differ.

mod accounts;
mod app;
mod attachments;
mod batches;
mod call;
mod clock;
mod components;
mod contact_cards;
mod control;
mod conversations;
mod deliveries;
mod edits;
mod error;
mod events;
mod groups;
mod history;
mod idempotency;
mod ids;
mod input;
mod invites;
mod invocations;
mod media;
mod messages;
mod parts;
mod polls;
mod rates;
mod reactions;
mod receipts;
mod revision;
mod routes;
mod sending;
mod sse;
mod state;
mod stream_body;
mod text;
mod transfers;
mod typing;
mod ui_stream;
mod webhooks;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;

pub use self::revision::Revision;

/// The agent API of one revision, and the control API.
#[derive(Clone)]
pub struct Server(Arc<app::App>);

impl Server {
    /// With a `control_token`, every control call must carry it as its bearer token.
    pub fn new(revision: Revision, control_token: Option<String>) -> std::io::Result<Self> {
        app::App::new(revision, control_token)
            .map(Self)
            .map_err(std::io::Error::other)
    }

    /// Serves in the background of the current runtime, on a free loopback port. Gives its base URL.
    pub fn start(&self) -> std::io::Result<String> {
        let socket = tokio::net::TcpSocket::new_v4()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let listener = socket.listen(1024)?;
        let url = format!("http://{}", listener.local_addr()?);
        tokio::spawn(self.clone().serve(listener));
        Ok(url)
    }

    /// Serves until the future is dropped.
    pub async fn serve(self, listener: tokio::net::TcpListener) -> std::io::Result<()> {
        let listener = listener.tap_io(|connection| {
            // This fails only on a connection that is already gone.
            let _ = connection.set_nodelay(true);
        });
        tokio::select! {
            result = axum::serve(listener, routes::router(self.0.clone())) => result,
            never = self.0.keep_time() => match never {},
        }
    }

    /// Frees all that it holds. No request may be in progress.
    pub async fn forget_everything(&self) {
        // A stream that was cut off, or a webhook on its way, still has to be wound up.
        tokio::time::sleep(Duration::from_millis(200)).await;
        self.0
            .with(|relay| *relay = state::Relay::new(relay.revision));
    }
}
