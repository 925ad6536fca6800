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
    // This is asked of every field, and the last letter rules out most endings.
    let last = name
        .bytes()
        .next_back()
        .map(|byte| byte.to_ascii_lowercase());
    let ends_in = |end: &str| {
        name.len()
            .checked_sub(end.len())
            .is_some_and(|start| name.as_bytes()[start..].eq_ignore_ascii_case(end.as_bytes()))
    };
    NAME_ENDINGS
        .iter()
        .any(|end| end.bytes().next_back() == last && ends_in(end))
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
