//! What a target can do: its control API's word, with a driver's on top.

use std::collections::BTreeSet;

use reqwest::Method;
use serde::Deserialize;

use super::address::CONTROL_TOKEN;
use super::client::{Pace, Target};
use super::exchange::Response;
use crate::check::Wire;
use crate::suite::{Clock, Declared, Implementation, Suite, Transport, builtin};

pub struct Capabilities {
    pub control: Control,
    pub actions: BTreeSet<String>,
    pub implementation: Option<Implementation>,
    pub clock: Clock,
    pub transports: Vec<Transport>,
    /// `None` if neither a control API nor a driver has a word on it.
    pub revisions: Option<Vec<String>>,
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

async fn announced(target: &Target, wire: &Wire) -> Result<Announced, Control> {
    let request = target.control_request(Method::GET, "capabilities");
    let is_busy = |response: &Response| {
        response.status == 429
            || (response.status == 503 && wire.is_error(response.json().as_ref()))
    };
    let ask = || target.send(&request, "capabilities", Pace::default(), is_busy, drop);
    // One lost answer should not cost the whole run.
    let answer = match ask().await {
        Ok(response) if is_busy(&response) || !response.has_gateway_status() => Ok(response),
        _ => ask().await,
    };
    let response = answer.map_err(|fault| Control::Broken(fault.to_string()))?;
    let broken = |why: String| {
        Control::Broken(format!(
            "the control API is broken: GET {} {why}",
            request.url
        ))
    };
    match response.status {
        200 => {}
        404 => return Err(Control::Absent),
        401 => {
            return Err(broken(format!(
                "answered 401; set {CONTROL_TOKEN} to its token"
            )));
        }
        429 => return Err(broken("keeps answering 429".to_owned())),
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

impl Capabilities {
    /// Without `ask`, the target counts as one with no control API.
    pub async fn of(target: &Target, suite: &Suite, ask: bool) -> Self {
        let (control, announced) = match if ask {
            announced(target, &suite.contract.wire).await
        } else {
            Err(Control::Absent)
        } {
            Ok(announced) => (Control::Served, announced),
            // Servers that need a driver answer an unknown path in all sorts of ways.
            Err(_) if suite.driver.is_some() && target.control_token.is_none() => {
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
        let unlisted = || (control == Control::Served).then(|| suite.revisions.all[..1].to_vec());
        Self {
            revisions: driver.revisions.or(declared.revisions).or_else(unlisted),
            control,
            actions,
            implementation: driver.implementation.or(declared.implementation),
            clock,
            transports,
        }
    }
}
