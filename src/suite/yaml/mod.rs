//! YAML text to nodes, and back.

mod node;
mod parse;
mod write;

pub use node::{Data, Entry, Node};
pub use parse::{MAX_NODES, parse};
pub use write::YamlWriter;
