//! Setting up a case's world. What does not depend on anything else is made at once.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::actions::{arguments, call_action, made_by};
use super::context::{Flow, StepContext, side_by_side};
use super::events::inbox;
use crate::suite::{Given, Name, Scope, builtin};

/// The actors behind each name: one, or a crowd.
type Cast<'a> = HashMap<&'a Name, Vec<Arc<Value>>>;

pub async fn set_up(context: StepContext<'_>, scope: &mut Scope) -> Flow<()> {
    let case = &context.world.case;
    if case.needs.test_agent {
        scope.set("test_agent", Some(test_agent(context).await?));
    }
    let cast = create_actors(context, &case.given, scope).await?;
    install_agents(context, &case.given, &cast, scope).await?;
    create_groups(context, &case.given, &cast, scope).await
}

async fn test_agent(context: StepContext<'_>) -> Flow<Arc<Value>> {
    let run = &context.world.run;
    match &run.test_agent_token {
        Some(token) if !run.serves(builtin::CREATE_AGENT) => {
            Ok(Arc::new(json!({ "name": "test_agent", "token": token })))
        }
        _ => create_actor(context, builtin::CREATE_AGENT, "test_agent".to_owned()).await,
    }
}

async fn create_actor(context: StepContext<'_>, action: &str, name: String) -> Flow<Arc<Value>> {
    let made = call_action(context, action, arguments([("name", name.into())])).await?;
    inbox::open_for_new_agent(context, action, &made).await?;
    let actor = made_by(context, action, &made)
        .ok_or_else(|| context.error(format!("{action} gave no actor")))?;
    Ok(actor.fields().clone())
}

async fn create_actors<'g>(
    context: StepContext<'_>,
    given: &'g Given,
    scope: &mut Scope,
) -> Flow<Cast<'g>> {
    let mut wanted = Vec::new();
    wanted.extend(
        given
            .people
            .iter()
            .map(|name| (name, builtin::CREATE_USER, name.to_string())),
    );
    wanted.extend(
        given
            .agents
            .iter()
            .map(|name| (name, builtin::CREATE_AGENT, name.to_string())),
    );
    for (name, size) in &given.crowds {
        wanted.extend(
            (0..*size).map(|number| (name, builtin::CREATE_USER, format!("{name}-{number}"))),
        );
    }
    let making = wanted
        .iter()
        .map(|(_, action, name)| create_actor(context, action, name.clone()))
        .collect();
    let mut cast = Cast::new();
    for ((name, ..), actor) in wanted.iter().zip(side_by_side(making).await?) {
        cast.entry(name).or_default().push(actor);
    }
    for name in given.people.iter().chain(&given.agents) {
        scope.set(name.clone(), Some(cast[name][0].clone()));
    }
    for (name, _) in &given.crowds {
        let crowd = cast
            .get(name)
            .into_iter()
            .flatten()
            .map(|actor| (**actor).clone());
        scope.set(name.clone(), Some(Arc::new(crowd.collect())));
    }
    Ok(cast)
}

/// For each direct conversation, and for each agent in a group by that group's creator.
async fn install_agents(
    context: StepContext<'_>,
    given: &Given,
    cast: &Cast<'_>,
    scope: &mut Scope,
) -> Flow<()> {
    let mut pairs: Vec<_> = given
        .direct
        .iter()
        .map(|(_, person, agent)| (person, agent))
        .collect();
    for (_, members) in &given.groups {
        pairs.extend(
            members
                .iter()
                .filter(|name| given.agents.contains(name))
                .map(|agent| (&members[0], agent)),
        );
    }
    pairs.sort();
    pairs.dedup();
    let install = |(person, agent): &(&Name, &Name)| {
        let ids = [
            ("user_id", cast[person][0]["id"].clone()),
            ("agent_id", cast[agent][0]["id"].clone()),
        ];
        call_action(context, builtin::INSTALL, arguments(ids))
    };
    let installed = side_by_side(pairs.iter().map(install).collect()).await?;
    for (name, person, agent) in &given.direct {
        let chat = &installed[pairs.partition_point(|pair| *pair < (person, agent))].value;
        bind(
            context,
            scope,
            name,
            json!({ "id": chat["conversation_id"] }),
        );
    }
    Ok(())
}

async fn create_groups(
    context: StepContext<'_>,
    given: &Given,
    cast: &Cast<'_>,
    scope: &mut Scope,
) -> Flow<()> {
    let ids = |names: Vec<&Name>| {
        names
            .into_iter()
            .filter_map(|name| cast.get(name))
            .flatten()
            .map(|actor| actor["id"].clone())
            .collect()
    };
    let create = |(title, members): &(Name, Vec<Name>)| {
        let (agents, people) = members[1..]
            .iter()
            .partition(|name| given.agents.contains(name));
        let group = [
            ("user_id", cast[&members[0]][0]["id"].clone()),
            ("title", (**title).into()),
            ("user_ids", ids(people)),
            ("agent_ids", ids(agents)),
        ];
        call_action(context, builtin::CREATE_GROUP, arguments(group))
    };
    let created = side_by_side(given.groups.iter().map(create).collect()).await?;
    for ((title, _), group) in given.groups.iter().zip(created) {
        let group = json!({ "id": group.value["conversation_id"], "title": **title });
        bind(context, scope, title, group);
    }
    Ok(())
}

fn bind(context: StepContext<'_>, scope: &mut Scope, name: &Name, conversation: Value) {
    context.log.story.name_id_in(&conversation, name);
    scope.set(name.clone(), Some(Arc::new(conversation)));
}
