//! Calling actions: the suite's helpers, a driver's steps, or the control API.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde_json::{Map, Value};

use super::assess::Expectation;
use super::evidence::summary;
use super::flow::{Context, Flow, Stop};
use super::steps::{Here, Yield};
use crate::suite::{Action, Clock, Name, Refusal, Scope, Template, Transport, builtin, plain};
use crate::target::Pace;

const LONGEST_REAL_WAIT: Duration = Duration::from_secs(15 * 60);

pub fn arguments<const N: usize>(pairs: [(&str, Value); N]) -> Map<String, Value> {
    pairs
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

impl Here<'_> {
    /// A `do` step.
    pub async fn act(
        &self,
        name: &str,
        with: &[(Name, Template)],
        refused: Refusal,
        scope: &Scope,
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let mut given = Map::new();
        for (key, template) in with {
            given.extend(
                self.value(template, scope)?
                    .map(|value| (key.to_string(), value)),
            );
        }
        let action = self.action(name)?;
        let context = Context {
            named: self
                .context
                .named
                .clone()
                .or_else(|| action.covers.clone().filter(|_| refused == Refusal::No)),
            ..self.context.clone()
        };
        let fail = |message, exchange| {
            Err(self
                .world
                .fail(&context, self.site(), message, Vec::new(), exchange))
        };
        match (
            Here {
                context: &context,
                ..*self
            }
            .call(name, given, expect)
            .await,
            refused,
        ) {
            (Err(Stop::Refused(exchange)), Refusal::Yes | Refusal::Either) => Ok(Yield {
                exchange,
                ..Yield::default()
            }),
            (Err(Stop::Refused(exchange)), Refusal::No) if !context.control => {
                fail(format!("the app refused {name}"), exchange)
            }
            (Ok(done), Refusal::Yes) => fail(format!("the app allowed {name}"), done.exchange),
            (outcome, _) => outcome,
        }
    }

    fn action(&self, name: &str) -> Flow<&Action> {
        self.world
            .run
            .suite
            .actions
            .get(name)
            .ok_or_else(|| self.error(format!("the suite defines no action `{name}`")))
    }

    /// An action that the runner needs for its own ends, whatever the step is about.
    pub async fn errand(&self, name: &str, given: Map<String, Value>) -> Flow<Yield> {
        let context = Context {
            named: self.action(name)?.covers.clone(),
            passive: true,
            urgent: false,
            ..self.context.clone()
        };
        match Box::pin(
            Here {
                context: &context,
                ..*self
            }
            .call(name, given, None),
        )
        .await
        {
            Err(Stop::Refused(_)) => {
                Err(self.error(format!("the app refused {name}, which sets the case up")))
            }
            outcome => outcome,
        }
    }

    pub async fn call(
        &self,
        name: &str,
        mut given: Map<String, Value>,
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let action = self.action(name)?;
        let world = self.world;
        if let Some(id) = self
            .context
            .actor_field("id")
            .filter(|_| action.params.iter().any(|param| &**param == "user_id"))
        {
            given.entry("user_id").or_insert_with(|| id.into());
        }
        if name == builtin::ADVANCE {
            // A `Retry-After` header is text.
            let seconds = given
                .get("seconds")
                .and_then(|seconds| plain(seconds).parse::<u64>().ok());
            let seconds = seconds.ok_or_else(|| self.error("`seconds` is a whole number"))?;
            given.insert("seconds".to_owned(), seconds.into());
            if world.run.capabilities.clock == Clock::None {
                return self.really_wait(Duration::from_secs(seconds)).await;
            }
        }

        let mut context = self.context.clone();
        context.caller.get_or_insert_with(|| self.step.clone());
        context.passive |= action.read_only;
        if action.control {
            let acting = given
                .get("user_id")
                .or(given.get("agent_id"))
                .and_then(Value::as_str);
            context.actor = acting.and_then(|id| world.state().actors.get(id).cloned());
            context.control = action.steps.is_some();
        }
        let here = Here {
            world,
            context: &context,
            step: &action.site,
        };
        let mut scope = world.scope(&context);
        for param in &action.params {
            scope.set(param.clone(), given.get(&**param).cloned().map(Arc::new));
        }
        for (param, default) in &action.optional {
            if let Some(default) = default.as_ref().filter(|_| !given.contains_key(&**param)) {
                given.extend(
                    here.value(default, &scope)?
                        .map(|value| (param.to_string(), value)),
                );
            }
            scope.set(param.clone(), given.get(&**param).cloned().map(Arc::new));
        }

        let mut done = match &action.steps {
            Some(steps) => world.steps(steps, &mut scope, &context, expect).await?,
            None => here.call_control_api(name, given.clone()).await?,
        };
        if let Some(result) = &action.result {
            done.value = Arc::new(here.value(result, &scope)?.unwrap_or_default());
        }
        let wrong = here
            .pattern(action.returns.as_ref(), &scope)?
            .map(|shape| shape.mismatches("result", Some(&done.value)));
        if let Some(wrong) = wrong.filter(|wrong| !wrong.is_empty()) {
            return Err(here.error(format!(
                "{name} gave a result of the wrong shape: {}",
                summary(&wrong)
            )));
        }
        if matches!(
            name,
            builtin::CREATE_USER | builtin::CREATE_AGENT | builtin::ROTATE_TOKEN
        ) {
            Box::pin(self.enrol(name, given, &done.value)).await?;
        }
        Ok(done)
    }

    async fn call_control_api(&self, name: &str, mut given: Map<String, Value>) -> Flow<Yield> {
        let target = &self.world.run.target;
        given.insert("world".to_owned(), self.world.label.as_str().into());
        let mut request = target.control_request(Method::POST, name);
        request
            .headers
            .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        request.body = Some(Value::Object(given).to_string().into());
        let pace = if self.context.urgent {
            Pace::Free(Duration::ZERO)
        } else {
            Pace::Throttled
        };
        let answer = target.http.send(&request, pace, true).await;
        let (exchange, body) = self.take_in(request, answer, true)?;
        match (
            exchange
                .response
                .as_ref()
                .map_or(0, |response| response.status),
            body,
        ) {
            (200, Some(body @ Value::Object(_))) => Ok(Yield {
                value: Arc::new(body),
                exchange: Some(exchange),
            }),
            (403 | 404 | 409 | 422, Some(body)) if body["error"].is_object() => {
                Err(Stop::Refused(Some(exchange)))
            }
            (200, _) => Err(self.error(format!(
                "the control API is broken: {name} gave no JSON object"
            ))),
            (status @ (403 | 404 | 409 | 422), _) => Err(self.error(format!(
                "the control API is broken: {name} answered {status} without an error envelope"
            ))),
            (status, _) => Err(self.error(format!(
                "the control API is broken: {name} answered {status}"
            ))),
        }
    }

    /// Remembers a new person or agent, or an agent's new token.
    async fn enrol(&self, action: &str, given: Map<String, Value>, result: &Value) -> Flow<()> {
        let id = ["user_id", "agent_id"].iter().find_map(|key| {
            result
                .get(key)
                .filter(|_| (*key == "user_id") == (action == builtin::CREATE_USER))
        });
        let id = id
            .or(given.get("agent_id"))
            .map(plain)
            .unwrap_or_default()
            .into_owned();
        let actor = {
            let mut state = self.world.state();
            let mut fields = state
                .actors
                .get(&id)
                .and_then(|known| known.as_object().cloned())
                .unwrap_or(given);
            fields.extend(result.as_object().cloned().unwrap_or_default());
            fields.insert("id".to_owned(), id.as_str().into());
            let actor = Arc::new(Value::Object(fields));
            state.secrets.learn_actor(&actor);
            state.actors.insert(id, actor.clone());
            actor
        };
        // Registering late would lean on replay. A case about webhooks starts its agents with none.
        let case = &self.world.case;
        if action == builtin::CREATE_AGENT
            && case.needs.inbox
            && case.events.is_none()
            && self.world.transport() == Some(Transport::Webhook)
        {
            let context = Context {
                actor: Some(actor),
                ..self.context.clone()
            };
            Here {
                context: &context,
                ..*self
            }
            .inbox()
            .await?;
        }
        Ok(())
    }

    async fn really_wait(&self, time: Duration) -> Flow<Yield> {
        let in_all = {
            let state = &mut *self.world.state();
            state.acts += 1;
            state.really_waited = state.really_waited.saturating_add(time);
            state.really_waited
        };
        if in_all > LONGEST_REAL_WAIT {
            return Err(Stop::NotRun(format!(
                "needs {}, since --real-time waits at most 15 minutes a case",
                builtin::ADVANCE
            )));
        }
        self.world.idle(tokio::time::sleep(time)).await?;
        Ok(Yield::default())
    }
}
