//! Runs the rules for concurrent requests, keeps their time and sends their webhooks.

use std::convert::Infallible;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use super::deliveries::{ATTEMPT_TIMEOUT, Attempt};
use super::error::{Outcome, unauthorized};
use super::revision::Revision;
use super::state::Relay;

const TICK: Duration = Duration::from_millis(50);
/// A replay of a thousand events must not use up the file descriptors.
const MAX_CONCURRENT_DELIVERIES: usize = 128;

pub(super) struct App {
    relay: Mutex<Relay>,
    control_token: Option<String>,
    client: reqwest::Client,
    delivery_slots: Semaphore,
}

impl App {
    pub(super) fn new(
        revision: Revision,
        control_token: Option<String>,
    ) -> reqwest::Result<Arc<Self>> {
        // This fails only if a provider is installed already.
        #[expect(
            deprecated,
            reason = "reqwest needs a provider, but this client never speaks TLS"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let loopback: [SocketAddr; 2] = [
            (Ipv4Addr::LOCALHOST, 0).into(),
            (Ipv6Addr::LOCALHOST, 0).into(),
        ];
        let client = reqwest::Client::builder()
            .tls_certs_only([])
            .no_proxy()
            .resolve_to_addrs("localhost", &loopback)
            .redirect(reqwest::redirect::Policy::none())
            // A kept connection that the receiver has closed would cost a delivery an attempt.
            .pool_max_idle_per_host(0)
            .timeout(ATTEMPT_TIMEOUT)
            .build()?;
        let delivery_slots = Semaphore::new(MAX_CONCURRENT_DELIVERIES);
        Ok(Arc::new(Self {
            relay: Mutex::new(Relay::new(revision)),
            control_token,
            client,
            delivery_slots,
        }))
    }

    /// Applies a rule atomically, with nothing overdue before it or after it.
    pub(super) fn with<T>(self: &Arc<Self>, rule: impl FnOnce(&mut Relay) -> T) -> T {
        let mut relay = self.relay.lock().unwrap_or_else(PoisonError::into_inner);
        relay.run_due_timers();
        let result = rule(&mut relay);
        relay.run_due_timers();
        let outbox = std::mem::take(&mut relay.outbox);
        drop(relay);
        for attempt in outbox {
            tokio::spawn(Arc::clone(self).deliver(attempt));
        }
        result
    }

    /// Lets things come due while no request is made.
    pub(super) async fn keep_time(self: Arc<Self>) -> Infallible {
        loop {
            tokio::time::sleep(TICK).await;
            self.with(|_| ());
        }
    }

    pub(super) fn check_control_token(&self, given: &str) -> Outcome<()> {
        // Comparing digests keeps the time taken from telling how much of a guess was right.
        let is_given = |token: &String| Sha256::digest(token) == Sha256::digest(given);
        unauthorized().unless(self.control_token.as_ref().is_none_or(is_given))
    }

    async fn deliver(self: Arc<Self>, attempt: Attempt) {
        let _slot = self.delivery_slots.acquire().await;
        let mut request = self.client.post(&attempt.url).body(attempt.body.clone());
        for (name, value) in &attempt.headers {
            request = request.header(*name, value);
        }
        let status = request
            .send()
            .await
            .ok()
            .map(|response| response.status().as_u16());
        self.with(|relay| relay.finish_attempt(&attempt, status));
    }
}
