//! Typed ids, the tables that they index, and secrets.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::ops::{Index, IndexMut};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Serialize, Serializer};

const CROCKFORD: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

type Digits = [u8; 26];

pub(super) trait Id: Copy + Eq + Hash {
    fn random() -> Self;
    fn parse(text: &str) -> Option<Self>;
}

macro_rules! ids {
    ($($name:ident $prefix:literal,)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(super) struct $name(Digits);

        impl Id for $name {
            fn random() -> Self {
                Self(std::array::from_fn(|_| CROCKFORD[fastrand::usize(..CROCKFORD.len())]))
            }

            fn parse(text: &str) -> Option<Self> {
                let digits = Digits::try_from(text.strip_prefix($prefix)?.as_bytes()).ok()?;
                digits.iter().all(|digit| CROCKFORD.contains(digit)).then_some(Self(digits))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}{}", $prefix, String::from_utf8_lossy(&self.0))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}

ids! {
    AgentId "agt_",
    AttachmentId "att_",
    ConversationId "cnv_",
    EventId "evt_",
    InviteId "inv_",
    InvocationId "ivk_",
    MessageId "msg_",
    UserId "usr_",
    WebhookId "wh_",
}

/// A person or an agent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(tag = "kind", content = "id", rename_all = "lowercase")]
pub(super) enum Actor {
    User(UserId),
    Agent(AgentId),
}

impl Actor {
    pub(super) fn agent(self) -> Option<AgentId> {
        match self {
            Self::Agent(agent) => Some(agent),
            Self::User(_) => None,
        }
    }

    pub(super) fn id(self) -> String {
        match self {
            Self::User(user) => user.to_string(),
            Self::Agent(agent) => agent.to_string(),
        }
    }
}

/// Rows are never removed, so an id that came from the table always indexes it.
pub(super) struct Table<K, V>(HashMap<K, V>);

impl<K: Id, V> Table<K, V> {
    pub(super) fn add(&mut self, row: V) -> K {
        let id = K::random();
        self.0.insert(id, row);
        id
    }

    pub(super) fn find(&self, text: &str) -> Option<K> {
        K::parse(text).filter(|id| self.0.contains_key(id))
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Id, V> Index<K> for Table<K, V> {
    type Output = V;

    fn index(&self, id: K) -> &V {
        &self.0[&id]
    }
}

impl<K: Id, V> IndexMut<K> for Table<K, V> {
    fn index_mut(&mut self, id: K) -> &mut V {
        self.0.get_mut(&id).expect("the id came from this table")
    }
}

pub(super) type Secret = [u8; 32];

pub(super) fn new_secret() -> Secret {
    let mut secret = Secret::default();
    getrandom::fill(&mut secret).expect("the system has a source of randomness");
    secret
}

pub(super) fn new_token(prefix: &str) -> String {
    format!("{prefix}{}", URL_SAFE_NO_PAD.encode(new_secret()))
}
