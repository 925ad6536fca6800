//! Whether a target has what a case needs, and if not, what to add.

use super::Run;
use crate::suite::{Case, Clock, Transport, builtin};
use crate::target::{Control, TEST_AGENT_TOKEN};

impl Run {
    pub fn serves(&self, action: &str) -> bool {
        match action {
            builtin::ADVANCE => self.capabilities.clock != Clock::None,
            _ => self.capabilities.actions.contains(action),
        }
    }

    /// Why a case cannot run on this target.
    pub fn obstacle(&self, case: &Case) -> Option<String> {
        let (needs, capabilities) = (&case.needs, &self.capabilities);
        let built_in = self.suite.carries(case);
        // Without a test build's routes this may be someone's live server.
        let unguarded = capabilities.control != Control::Served && self.suite.driver.is_none();
        match &capabilities.control {
            Control::Broken(why) if built_in || !needs.actions.is_empty() => {
                return Some(self.presentable(why));
            }
            _ if unguarded && (!needs.actions.is_empty() || built_in && !case.read_only) => {
                let control = self.target.control.as_str();
                return Some(format!(
                    "needs a control API at {control}; serve one, name it with --control-url, or map your own routes with --driver"
                ));
            }
            _ => {}
        }
        if needs.test_agent
            && self.test_agent_token.is_none()
            && !self.serves(builtin::CREATE_AGENT)
        {
            return Some(format!(
                "needs an agent; set {TEST_AGENT_TOKEN}, or serve {}",
                builtin::CREATE_AGENT
            ));
        }
        let waited_out = |action: &str| action == builtin::ADVANCE && self.settings.real_time;
        match needs
            .actions
            .iter()
            .filter(|action| !self.serves(action) && !waited_out(action))
            .min_by_key(|action| &***action == builtin::ADVANCE)
        {
            Some(action) if &**action == builtin::ADVANCE => {
                return Some(format!(
                    "needs the action {action}; serve it, or wait instead with --real-time"
                ));
            }
            Some(action) => {
                return Some(format!(
                    "needs the action {action}; serve it, or map it with --driver"
                ));
            }
            None => {}
        }
        let reads = case.events.or(needs
            .inbox
            .then(|| self.transport.unwrap_or(Transport::Poll)));
        // Where nothing says which transports there are, the user's choice is taken at its word.
        let chosen = self
            .settings
            .transport
            .filter(|_| capabilities.control != Control::Served);
        let offered = |transport: &Transport| {
            capabilities.transports.contains(transport) || chosen == Some(*transport)
        };
        match reads
            .into_iter()
            .chain(needs.receiver.then_some(Transport::Webhook))
            .find(|transport| !offered(transport))?
        {
            Transport::Poll => {
                Some("needs long polling; add \"poll\" to `events` in the target's capabilities".to_owned())
            }
            Transport::Webhook => Some(
                "needs webhooks to the harness; add \"webhook\" to `events` in the target's capabilities".to_owned(),
            ),
        }
    }
}
