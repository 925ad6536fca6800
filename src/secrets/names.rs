//! Telling by its name that a field holds a secret.

/// A name that ends in one of these, in any case, is that of a secret.
pub const NAME_ENDINGS: [&str; 12] = [
    "token",
    "tokens",
    "secret",
    "secrets",
    "password",
    "session",
    "cookie",
    "authorization",
    "api_key",
    "api-key",
    "apikey",
    "credentials",
];

pub fn is_secret_name(name: &str) -> bool {
    let name = name.as_bytes();
    NAME_ENDINGS.iter().any(|end| {
        name.len() >= end.len()
            && name[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    })
}

/// The parts of a response from which a case or an action takes a secret, as `token: $made.key` does from `key`.
#[derive(Default)]
pub struct SecretFields {
    pub names: Vec<Box<str>>,
    /// The whole body is the secret, since it has no fields.
    pub whole_body: bool,
}

impl SecretFields {
    pub fn has(&self, name: &str) -> bool {
        self.names
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name))
    }
}
