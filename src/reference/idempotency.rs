//! What each `Idempotency-Key` was used for, and what came of it.

use std::collections::HashMap;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::error::{Outcome, Refusal};

type Fingerprint = [u8; 32];

/// Holds successes only, so a refused request leaves its key free.
pub(super) struct Ledger<T>(HashMap<String, (Fingerprint, T)>);

impl<T> Ledger<T> {
    pub(super) fn new() -> Self {
        Self(HashMap::new())
    }

    pub(super) fn knows(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(super) fn replay(&self, key: &str, request: &Value) -> Outcome<Option<&T>> {
        let Some((first, result)) = self.0.get(key) else {
            return Ok(None);
        };
        Refusal::new(
            409,
            "idempotency_conflict",
            "this key was used for a different request",
        )
        .unless(*first == fingerprint(request))?;
        Ok(Some(result))
    }

    pub(super) fn record(&mut self, key: &str, request: &Value, result: T) {
        self.0
            .insert(key.to_owned(), (fingerprint(request), result));
    }
}

fn fingerprint(request: &Value) -> Fingerprint {
    let mut request = request.clone();
    request.sort_all_objects();
    Sha256::digest(request.to_string()).into()
}
