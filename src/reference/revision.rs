//! The revisions of Relay's docs that the reference can serve.

use std::str::FromStr;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Revision {
    #[default]
    July31,
    August22,
}

impl Revision {
    pub const ALL: [Self; 2] = [Self::July31, Self::August22];

    pub fn date(self) -> &'static str {
        match self {
            Self::July31 => "2026-07-31",
            Self::August22 => "2026-08-22",
        }
    }
}

impl FromStr for Revision {
    type Err = String;

    fn from_str(date: &str) -> Result<Self, String> {
        let found = Self::ALL
            .into_iter()
            .find(|revision| revision.date() == date);
        found.ok_or_else(|| {
            format!(
                "the reference serves {}",
                Self::ALL.map(Self::date).join(" and ")
            )
        })
    }
}
