//! The people and agents of a walk.

pub type Person = &'static str;
pub type Agent = &'static str;
/// A person or an agent.
pub type Actor = &'static str;

pub const PEOPLE: [Person; 4] = ["alice", "bob", "cara", "dan"];
pub const AGENTS: [Agent; 2] = ["bot", "rival"];

pub fn is_agent(actor: Actor) -> bool {
    AGENTS.contains(&actor)
}

/// The variable that holds an actor's id.
pub fn id_of(actor: Actor) -> String {
    format!("${actor}.id")
}

pub fn ids_of(actors: &[Actor]) -> Vec<String> {
    actors.iter().copied().map(id_of).collect()
}
