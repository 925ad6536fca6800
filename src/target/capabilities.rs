//! What a target can do: its control API's word, with a driver's on top.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde::Deserialize;

use super::{CONTROL_TOKEN, Pace, Request, Target};
use crate::suite::{Clock, Declared, Implementation, Suite, Transport, builtin};

pub struct Capabilities {
    pub control: Control,
    pub actions: BTreeSet<String>,
    pub implementation: Option<Implementation>,
    pub clock: Clock,
    pub transports: Vec<Transport>,
}

#[derive(Clone, PartialEq)]
pub enum Control {
    Served,
    Absent,
    Broken(String),
}

#[derive(Default, Deserialize)]
struct Announced {
    protocol: u32,
    actions: BTreeSet<String>,
    #[serde(flatten)]
    declared: Declared,
}

impl Target {
    /// Waits until the target answers anything but a gateway's excuse.
    pub async fn wait_until_up(&self, longest: Duration) {
        let started = Instant::now();
        let up = async |request: Request| {
            let answer = self.http.once(&request, Duration::ZERO).await;
            answer.is_ok_and(|response| !matches!(response.status, 502..=504))
        };
        let sidecar = self.base.0.origin() != self.control.0.origin();
        let both_up = async || {
            up(self.control_request(Method::GET, "capabilities")).await
                && (!sidecar || up(self.request(Method::GET, self.base.0.clone())).await)
        };
        while let Some(left) = longest.checked_sub(started.elapsed()) {
            if tokio::time::timeout(left, both_up()).await != Ok(false) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    async fn announced(&self) -> Result<Announced, Control> {
        let request = self.control_request(Method::GET, "capabilities");
        let broken = |why: String| {
            Control::Broken(format!(
                "the control API is broken: GET {} {why}",
                request.url
            ))
        };
        let response = self
            .http
            .send(&request, Pace::Throttled, true)
            .await
            .map_err(|fault| Control::Broken(fault.message))?;
        match response.status {
            200 => {}
            404 => return Err(Control::Absent),
            401 => {
                return Err(broken(format!(
                    "answered 401; set {CONTROL_TOKEN} to its token"
                )));
            }
            status => return Err(broken(format!("answered {status}"))),
        }
        let announced: Announced = serde_json::from_slice(&response.body)
            .map_err(|error| broken(format!("gave no JSON capabilities: {error}")))?;
        match announced.protocol {
            1 => Ok(announced),
            other => Err(broken(format!(
                "speaks protocol {other}, and this harness speaks 1"
            ))),
        }
    }

    /// Without `ask`, the target counts as one with no control API.
    pub async fn capabilities(&self, suite: &Suite, ask: bool) -> Capabilities {
        let (control, announced) = match if ask {
            self.announced().await
        } else {
            Err(Control::Absent)
        } {
            Ok(announced) => (Control::Served, announced),
            // Servers that need a driver answer an unknown path in all sorts of ways.
            Err(_) if suite.driver.is_some() && self.control_token.is_none() => {
                (Control::Absent, Announced::default())
            }
            Err(control) => (control, Announced::default()),
        };
        let Announced {
            mut actions,
            declared,
            ..
        } = announced;
        let driver = suite
            .driver
            .as_ref()
            .map(|driver| driver.capabilities.clone())
            .unwrap_or_default();
        let mapped = suite
            .actions
            .iter()
            .filter(|(_, action)| action.control && action.steps.is_some());
        actions.extend(mapped.map(|(name, _)| name.to_string()));
        let driven_clock = suite
            .actions
            .get(builtin::ADVANCE)
            .is_some_and(|action| action.steps.is_some());
        // A clock of unknown reach is treated as shared, which is safe for either kind.
        let clock = driver
            .clock
            .or(declared.clock.filter(|_| !driven_clock))
            .unwrap_or(Clock::Shared);
        let clock = if actions.contains(builtin::ADVANCE) {
            clock
        } else {
            Clock::None
        };
        let transports = match driver.events.or(declared.events) {
            Some(names) => names
                .into_iter()
                .filter_map(|name| serde_json::from_value(name.into()).ok())
                .collect(),
            None => vec![Transport::Poll],
        };
        Capabilities {
            control,
            actions,
            implementation: driver.implementation.or(declared.implementation),
            clock,
            transports,
        }
    }
}
