//! Finding the fields that a case or an action will make secrets of, so that they are hidden from the start.

use std::collections::BTreeSet;

use crate::secrets::{SecretFields, is_secret_name};
use crate::suite::Name;
use crate::suite::Template;
use crate::suite::values::expr::Path;

#[derive(Default)]
pub struct SecretSources {
    /// The variables that are used as secrets.
    used: Vec<Path>,
    /// What each `value` step saved.
    saved: Vec<(Name, Vec<Path>)>,
}

impl SecretSources {
    /// An actor's `headers` are its credentials, whatever their names.
    pub fn note_field(&mut self, key: &str, value: &Template) {
        if is_secret_name(key) || key == "headers" {
            self.used.extend(value.paths().into_iter().cloned());
        }
    }

    pub fn note_saved(&mut self, name: &Name, value: &Template) {
        self.saved
            .push((name.clone(), value.paths().into_iter().cloned().collect()));
    }

    pub fn into_fields(mut self) -> SecretFields {
        let (mut fields, mut followed) = (SecretFields::default(), BTreeSet::new());
        while let Some(path) = self.used.pop() {
            let sources: Vec<_> = self
                .saved
                .iter()
                .filter(|(name, _)| **name == *path.name)
                .flat_map(|(_, paths)| paths)
                .collect();
            match path.last_field() {
                _ if ["env", "unique", "now", "world"].contains(&&*path.name) => {}
                Some("headers" | "cookies") => {}
                None if !sources.is_empty() => {
                    if followed.insert(path.name.clone()) {
                        self.used.extend(sources.into_iter().cloned());
                    }
                }
                None | Some("body") => fields.whole_body = true,
                Some(field) if !is_secret_name(field) => fields.names.push(field.into()),
                Some(_) => {}
            }
        }
        fields
    }
}
