//! People and agents.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};

/// Someone who acts. A case sees it as a mapping, which a driver may give fields of its own.
pub struct Actor(Arc<Value>);

pub enum Credentials<'a> {
    Token(&'a str),
    Headers(&'a Map<String, Value>),
}

impl Actor {
    /// `None` unless it has credentials.
    pub fn new(fields: Arc<Value>) -> Option<Arc<Self>> {
        Some(Arc::new(Self(fields))).filter(|actor| actor.credentials().is_some())
    }

    /// An agent that the user named by its token has none.
    pub fn id(&self) -> Option<&str> {
        self.0["id"].as_str()
    }

    pub fn name(&self) -> Option<&str> {
        self.0["name"].as_str()
    }

    pub fn token(&self) -> Option<&str> {
        self.0["token"].as_str()
    }

    pub fn is_person(&self) -> bool {
        self.0.get("user_id").is_some()
    }

    pub fn credentials(&self) -> Option<Credentials<'_>> {
        self.0["headers"]
            .as_object()
            .map(Credentials::Headers)
            .or(self.token().map(Credentials::Token))
    }

    pub fn fields(&self) -> &Arc<Value> {
        &self.0
    }
}

/// The actors that an attempt has made, with their newest credentials.
#[derive(Default)]
pub struct Actors {
    by_id: Mutex<HashMap<String, Arc<Actor>>>,
}

impl Actors {
    pub fn get(&self, id: &str) -> Option<Arc<Actor>> {
        self.by_id.lock().unwrap().get(id).cloned()
    }

    /// The actor with the token that it has now, which may have been rotated.
    pub fn newest(&self, actor: &Arc<Actor>) -> Arc<Actor> {
        actor
            .id()
            .and_then(|id| self.get(id))
            .unwrap_or_else(|| actor.clone())
    }

    /// Makes an actor from an action's arguments and its result, or adds the result to a known one.
    pub fn update(
        &self,
        id: &str,
        arguments: Map<String, Value>,
        result: &Value,
    ) -> Option<Arc<Actor>> {
        let mut fields = self
            .get(id)
            .and_then(|known| known.0.as_object().cloned())
            .unwrap_or(arguments);
        fields.extend(result.as_object().cloned().unwrap_or_default());
        fields.insert("id".to_owned(), id.into());
        let actor = Actor::new(Arc::new(fields.into()))?;
        self.by_id
            .lock()
            .unwrap()
            .insert(id.to_owned(), actor.clone());
        Some(actor)
    }
}
