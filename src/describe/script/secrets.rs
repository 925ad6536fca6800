//! The user's secrets, which a script reads from their environment variables.

use std::collections::BTreeSet;

/// The name of each environment variable, with its value.
pub struct UserSecrets(Vec<(String, String)>);

impl UserSecrets {
    pub fn new(mut given: Vec<(String, String)>) -> Self {
        given.retain(|(name, _)| is_shell_name(name));
        Self(given)
    }

    /// The script's variable for each, with its value.
    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.0
            .iter()
            .map(|(name, value)| (variable_for(name), value.clone()))
    }

    /// The lines that check and copy the used ones. They have to come before any other variable is set.
    pub fn lines_to_read(&self, used_variables: &BTreeSet<String>) -> String {
        let names: BTreeSet<_> = self.0.iter().map(|(name, _)| name).collect();
        let mut lines = String::new();
        // In reverse order, a user's `key_secret` is read before the copy of `key` replaces it.
        for name in names.into_iter().rev() {
            let variable = variable_for(name);
            if !used_variables.contains(&variable) {
                continue;
            }
            let value = format!("\"${{{name}:?has to be set, as it was for the run}}\"");
            if variable == *name {
                lines += &format!(": {value}\n");
            } else {
                lines += &format!("{variable}={value}\n");
            }
        }
        lines
    }
}

/// None of a script's own variables starts with a capital or ends in `_secret`. So a name such as `GATE` is safe
/// as it is, and one such as `base` or `status` is copied.
fn variable_for(name: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_uppercase()) {
        name.to_owned()
    } else {
        format!("{name}_secret")
    }
}

fn is_shell_name(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
