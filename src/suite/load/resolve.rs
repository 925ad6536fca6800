//! Cases as the loader saw them, with anchors, merges and rows resolved.
//! A loaded case keeps no nodes, to save memory, so its file is expanded again.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;

use crate::source::Source;
use crate::suite::read::{Names, Reader, columns};
use crate::suite::yaml::{self, Node};
use crate::suite::{Case, Suite};

impl Suite {
    /// The node of each case, in the same order.
    pub fn resolve(&self, cases: &[Arc<Case>]) -> anyhow::Result<Vec<Node>> {
        let names = self.names();
        let mut files = HashMap::new();
        let mut nodes = Vec::new();
        for case in cases {
            let source = &case.site.source;
            if !files.contains_key(&source.path) {
                files.insert(&source.path, cases_of(source, &names)?);
            }
            // The name starts with the file's path, and an id may have a `/` too.
            let mut tails = case.name.match_indices('/');
            let node = tails.find_map(|(at, _)| {
                files[&source.path]
                    .get(&case.name[at + 1..])
                    .filter(|node| node.get("id").is_some_and(|id| id.span == case.site.span))
            });
            let node = node.with_context(|| format!("cannot find {} in its file", case.name))?;
            nodes.push(node.clone());
        }
        Ok(nodes)
    }
}

/// Parses a file that has already loaded.
pub fn parse_again(source: &Arc<Source>) -> anyhow::Result<Node> {
    let root = yaml::parse(source, &mut Vec::new()).ok();
    root.with_context(|| format!("{} has changed", source.path))
}

/// The cases of a file, by `id` or `id/row`.
fn cases_of(source: &Arc<Source>, names: &Names) -> anyhow::Result<HashMap<String, Node>> {
    let root = parse_again(source)?;
    let written = root.list_at("cases");
    let (mut reader, columns) = (Reader::new(source, names), columns(written));
    let mut cases = HashMap::new();
    for case in written {
        let Some(case) = &reader.in_revision(case, &[]) else {
            continue;
        };
        let id = case.get("id").and_then(|id| reader.case_id(id));
        cases.extend(reader.rows_of(case, &id.unwrap_or_default(), &columns));
    }
    Ok(cases)
}
