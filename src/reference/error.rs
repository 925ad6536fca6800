//! Refusals, and the envelope that carries them.

use std::borrow::Cow;

use serde_json::{Value, json};

pub(super) type Outcome<T = Value> = Result<T, Refusal>;

pub(super) struct Refusal {
    pub(super) status: u16,
    code: &'static str,
    message: Cow<'static, str>,
    details: Option<Box<Value>>,
    pub(super) retry_after: Option<u64>,
}

impl Refusal {
    pub(super) fn new(
        status: u16,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self {
            status,
            code,
            message: message.into(),
            details: None,
            retry_after: None,
        }
    }

    pub(super) fn with_details(mut self, details: Value) -> Self {
        self.details = Some(Box::new(details));
        self
    }

    pub(super) fn with_retry_after(mut self, seconds: u64) -> Self {
        self.retry_after = Some(seconds);
        self
    }

    /// Refuses when the rule does not hold.
    pub(super) fn unless(self, holds: bool) -> Outcome<()> {
        if holds { Ok(()) } else { Err(self) }
    }

    pub(super) fn envelope(&self) -> Value {
        let mut error = json!({ "code": self.code, "message": self.message });
        if let Some(details) = &self.details {
            error["details"] = json!(details);
        }
        json!({ "error": error })
    }
}

pub(super) fn unauthorized() -> Refusal {
    Refusal::new(401, "unauthorized", "a valid bearer token is required")
}

pub(super) fn forbidden(message: &'static str) -> Refusal {
    Refusal::new(403, "forbidden", message)
}

pub(super) fn not_found(message: &'static str) -> Refusal {
    Refusal::new(404, "not_found", message)
}

pub(super) fn conflict(message: &'static str) -> Refusal {
    Refusal::new(409, "conflict", message)
}

pub(super) fn limit_exceeded(message: &'static str) -> Refusal {
    Refusal::new(409, "limit_exceeded", message)
}

pub(super) fn too_large(message: &'static str) -> Refusal {
    Refusal::new(413, "payload_too_large", message)
}

pub(super) fn invalid(message: impl Into<Cow<'static, str>>) -> Refusal {
    Refusal::new(422, "invalid_request", message)
}
