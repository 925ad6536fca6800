//! What a step gives.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::record::Exchange;
use crate::target::Response;

/// A step's value, and the last exchange behind it.
#[derive(Clone, Default)]
pub struct Output {
    pub value: Arc<Value>,
    pub exchange: Option<Arc<Exchange>>,
}

impl Output {
    pub fn response(&self) -> Option<&Response> {
        self.exchange.as_ref()?.response.as_ref()
    }

    /// The same exchange behind another value.
    pub fn with_value(self, value: impl Into<Value>) -> Self {
        Self {
            value: Arc::new(value.into()),
            ..self
        }
    }

    /// `{status, headers, cookies, body}` of its last response.
    pub fn response_json(&self) -> Value {
        match &self.exchange {
            Some(exchange) => exchange.response_json(),
            None => json!({ "body": *self.value }),
        }
    }
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        Self::default().with_value(value)
    }
}
