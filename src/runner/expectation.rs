//! An `expect`, filled in where it was written.

use std::sync::Arc;

use serde_json::Value;

use crate::check::{Mismatch, Pattern, Root, Schema};
use crate::source::Site;
use crate::target::{Response, headers_json};

pub struct Expectation {
    pub status: Option<Pattern>,
    pub headers: Option<Pattern>,
    pub body: Option<Pattern>,
    pub schema: Option<Arc<Schema>>,
    /// The step that has it, and the case's step that called that one.
    pub step: Site,
    pub caller: Option<Site>,
    /// Only the status is of interest, since the route may not be served at all.
    pub is_probe: bool,
}

impl Expectation {
    pub fn of_probe(step: Site) -> Self {
        Self {
            status: None,
            headers: None,
            body: None,
            schema: None,
            step,
            caller: None,
            is_probe: true,
        }
    }

    /// For all but the status. A body that is not JSON is matched as text.
    pub fn mismatches(&self, response: &Response, json: Option<&Value>) -> Vec<Mismatch> {
        let mut found = Vec::new();
        if let Some(pattern) = &self.headers {
            found.extend(pattern.mismatches(Root::Headers, Some(&headers_json(&response.headers))));
        }
        if let Some(pattern) = &self.body {
            let text = json.is_none().then(|| response.text());
            found.extend(pattern.mismatches(Root::Body, json.or(text.as_ref())));
        }
        if let Some(schema) = &self.schema {
            found.extend(
                schema
                    .violations(Root::Body, json)
                    .into_iter()
                    .map(|violation| violation.mismatch),
            );
        }
        found
    }
}
