//! Requests that stay open while other steps run.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::assess::{Expectation, is_patient};
use super::flow::{Context, Flow};
use super::request::held_for;
use super::steps::{Here, Yield};
use crate::suite::{Encoding, Scope, Template};
use crate::target::{Held, Pace, Request};

impl Here<'_> {
    pub async fn hold(&self, request: Request, path: String) -> Flow<Yield> {
        let held = self
            .world
            .run
            .target
            .http
            .hold(request)
            .map_err(|fault| self.error(fault.message))?;
        let index = {
            let state = &mut *self.world.state();
            state.acts += 1;
            state.held.push(Some(held));
            state.held.len() - 1
        };
        self.give_a_moment().await;
        Ok(json!({ "held": index, "path": path, "by": self.context.actor.as_deref() }).into())
    }

    /// Nothing tells a client that a target has noticed an open or a cut connection.
    async fn give_a_moment(&self) {
        let usual = (self.world.state().slowest * 2)
            .clamp(Duration::from_millis(50), Duration::from_secs(2));
        tokio::time::sleep(usual * (1 + 3 * self.world.attempt)).await;
    }

    fn take_held(&self, handle: &Template, scope: &Scope) -> Flow<(Held, Value)> {
        let handle = self.value(handle, scope)?.unwrap_or_default();
        let held = handle["held"]
            .as_u64()
            .and_then(|index| self.world.state().held.get_mut(index as usize)?.take());
        Ok((
            held.ok_or_else(|| self.error("this is not a request that is still held"))?,
            handle,
        ))
    }

    pub async fn resume(
        &self,
        handle: &Template,
        frames: Option<&Template>,
        scope: &Scope,
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let rest = frames
            .map(|frames| self.body(Encoding::Stream, frames, scope))
            .transpose()?
            .unwrap_or_default();
        let (mut held, handle) = self.take_held(handle, scope)?;
        let route = self.route(&held.request, handle["path"].as_str().unwrap_or_default());
        let longer = held_for(&held.request, route).unwrap_or_default();
        let http = &self.world.run.target.http;
        let mut answer = http.resume(&mut held, rest, longer).await;
        if is_patient(expect) && answer.as_ref().is_ok_and(|response| response.status == 429) {
            answer = http.send(&held.request, Pace::Free(longer), true).await;
        }
        let context = Context {
            actor: Some(Arc::new(handle["by"].clone())),
            ..self.context.clone()
        };
        let here = Here {
            context: &context,
            ..*self
        };
        let (exchange, body) = here.take_in(held.request.clone(), answer, false)?;
        here.assess(exchange, body, route, expect)
    }

    pub async fn cut_off(&self, handle: &Template, scope: &Scope) -> Flow<Yield> {
        drop(self.take_held(handle, scope)?);
        self.world.state().acts += 1;
        self.give_a_moment().await;
        Ok(Yield::default())
    }
}
