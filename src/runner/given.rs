//! Setting up a case's world. What does not depend on anything else is made at once.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::action::arguments;
use super::flow::{Context, Flow, all_of};
use super::steps::Here;
use super::world::World;
use crate::suite::{Name, Scope, builtin};

async fn all<T>(making: impl IntoIterator<Item = impl Future<Output = Flow<T>>>) -> Flow<Vec<T>> {
    all_of(join_all(making).await)
}

impl World {
    /// The variables that every case and action starts with.
    pub fn scope(&self, context: &Context) -> Scope {
        let mut scope = Scope::default();
        scope.set("world", Some(Arc::new(self.label.as_str().into())));
        scope.set("as", context.actor.clone());
        scope
    }
}

impl Here<'_> {
    async fn create(&self, action: &str, name: String) -> Flow<Arc<Value>> {
        let made = self
            .errand(action, arguments([("name", name.into())]))
            .await?
            .value;
        let id = made[if action == builtin::CREATE_USER {
            "user_id"
        } else {
            "agent_id"
        }]
        .as_str()
        .unwrap_or_default();
        Ok(self
            .world
            .state()
            .actors
            .get(id)
            .cloned()
            .unwrap_or_default())
    }

    pub async fn set_up(&self, scope: &mut Scope) -> Flow<()> {
        let (run, case) = (&self.world.run, &self.world.case);
        let given = &case.given;
        if case.needs.test_agent {
            let agent = match &run.test_agent_token {
                Some(token) if !run.serves(builtin::CREATE_AGENT) => {
                    Arc::new(json!({ "name": "test_agent", "token": token }))
                }
                _ => {
                    self.create(builtin::CREATE_AGENT, "test_agent".to_owned())
                        .await?
                }
            };
            scope.set("test_agent", Some(agent));
        }

        let people = given
            .people
            .iter()
            .map(|name| (name, builtin::CREATE_USER, name.to_string()));
        let agents = given
            .agents
            .iter()
            .map(|name| (name, builtin::CREATE_AGENT, name.to_string()));
        let crowds = given.crowds.iter().flat_map(|(name, size)| {
            (0..*size).map(move |n| (name, builtin::CREATE_USER, format!("{name}-{n}")))
        });
        let wanted: Vec<_> = people.chain(agents).chain(crowds).collect();
        let making: Vec<_> = wanted
            .iter()
            .map(|(_, action, name)| self.create(action, name.clone()))
            .collect();
        let mut actors: HashMap<&Name, Vec<Arc<Value>>> = HashMap::new();
        for ((name, ..), actor) in wanted.iter().zip(all(making).await?) {
            actors.entry(name).or_default().push(actor);
        }
        for name in given.people.iter().chain(&given.agents) {
            scope.set(name.clone(), Some(actors[name][0].clone()));
        }
        for (name, _) in &given.crowds {
            scope.set(
                name.clone(),
                Some(Arc::new(
                    actors
                        .get(name)
                        .into_iter()
                        .flatten()
                        .map(|actor| (**actor).clone())
                        .collect(),
                )),
            );
        }
        let id = |name: &Name| actors[name][0]["id"].clone();

        let is_agent = |name: &Name| given.agents.contains(name);
        let by_creators = given.groups.iter().flat_map(|(_, members)| {
            members
                .iter()
                .filter(|name| is_agent(name))
                .map(|agent| (&members[0], agent))
        });
        let mut pairs: Vec<_> = given
            .direct
            .iter()
            .map(|(_, person, agent)| (person, agent))
            .chain(by_creators)
            .collect();
        pairs.sort();
        pairs.dedup();
        let install = |(person, agent): &(&Name, &Name)| {
            self.errand(
                builtin::INSTALL,
                arguments([("user_id", id(person)), ("agent_id", id(agent))]),
            )
        };
        let installed = all(pairs.iter().map(install).collect::<Vec<_>>()).await?;
        for (name, person, agent) in &given.direct {
            let chat = &installed[pairs.partition_point(|pair| *pair < (person, agent))].value;
            scope.set(
                name.clone(),
                Some(Arc::new(json!({ "id": chat["conversation_id"] }))),
            );
        }

        let create = |(title, members): &(Name, Vec<Name>)| {
            let ids = |agents: bool| {
                let named = members[1..].iter().filter(|name| is_agent(name) == agents);
                named
                    .filter_map(|name| actors.get(name))
                    .flatten()
                    .map(|actor| actor["id"].clone())
                    .collect()
            };
            let group = [
                ("user_id", id(&members[0])),
                ("title", (**title).into()),
                ("user_ids", ids(false)),
                ("agent_ids", ids(true)),
            ];
            self.errand(builtin::CREATE_GROUP, arguments(group))
        };
        for ((title, _), group) in given
            .groups
            .iter()
            .zip(all(given.groups.iter().map(create).collect::<Vec<_>>()).await?)
        {
            scope.set(
                title.clone(),
                Some(Arc::new(
                    json!({ "id": group.value["conversation_id"], "title": **title }),
                )),
            );
        }
        Ok(())
    }
}
