//! What `doctor` can say of an action, a route or a transport.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Ok,
    Missing,
    /// It is not served, and the profile does without it.
    Optional,
    /// It is there, and does not work.
    Broken,
    /// A valid request fails, in a way that does not show whether the route is there.
    Unusable,
    /// It could not be tried, or the answers do not tell.
    Unknown,
}

pub struct Status {
    pub state: State,
    /// The evidence. It may hold a target's words, and is not redacted yet.
    pub why: String,
}

impl State {
    pub fn because(self, why: impl Into<String>) -> Status {
        Status {
            state: self,
            why: why.into(),
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Missing => "missing",
            Self::Optional => "optional",
            Self::Broken => "broken",
            Self::Unusable => "unusable",
            Self::Unknown => "unknown",
        }
    }

    /// Whether the cases that use it are known not to pass.
    pub fn blocks(self) -> bool {
        matches!(self, Self::Missing | Self::Broken | Self::Unusable)
    }
}
