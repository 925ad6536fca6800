//! The server under test: HTTP to it, what it can do, and webhooks from it.

mod address;
mod capabilities;
mod client;
mod exchange;
mod http;
mod idle;
mod patience;
mod pieces;
mod receiver;
mod startup;
mod throttle;
mod tls;
mod trace;

pub use address::{BaseUrl, CONTROL_TOKEN, SecretHeader, TEST_AGENT_TOKEN, is_loopback, secret};
pub use capabilities::{Capabilities, Control};
pub use client::{Pace, Target};
pub use exchange::{Fault, Request, Response, headers_json, is_json_type, media_type};
pub use http::OpenRequest;
pub use patience::Patience;
pub use receiver::{MAX_EVENT_BYTES, MAX_EVENTS, Mailbox, Receiver};
pub use startup::{serves_one_connection, wait_until_up};
pub use trace::Trace;
