//! Requests that stay open while other steps run.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::actors::Actor;
use crate::target::OpenRequest;

pub struct HeldRequest {
    pub open: OpenRequest,
    /// The documented route that it went to.
    pub route: Option<String>,
    pub actor: Option<Arc<Actor>>,
}

#[derive(Default)]
pub struct HeldRequests(Mutex<Vec<Option<HeldRequest>>>);

impl HeldRequests {
    /// Gives the value by which a case refers to it.
    pub fn add(&self, request: HeldRequest) -> Value {
        let mut all = self.0.lock().unwrap();
        all.push(Some(request));
        json!({ "held": all.len() - 1 })
    }

    /// `None` if it is no longer held.
    pub fn with<T>(&self, handle: &Value, act: impl FnOnce(&mut OpenRequest) -> T) -> Option<T> {
        let mut all = self.0.lock().unwrap();
        Some(act(&mut all
            .get_mut(handle["held"].as_u64()? as usize)?
            .as_mut()?
            .open))
    }

    pub fn take(&self, handle: &Value) -> Option<HeldRequest> {
        self.0
            .lock()
            .unwrap()
            .get_mut(handle["held"].as_u64()? as usize)?
            .take()
    }

    /// Whether the target has yet to answer one.
    pub fn any_open(&self) -> bool {
        self.0
            .lock()
            .unwrap()
            .iter()
            .flatten()
            .any(|held| !held.open.is_answered())
    }

    pub fn cut_off_all(&self) {
        self.0.lock().unwrap().clear();
    }
}
