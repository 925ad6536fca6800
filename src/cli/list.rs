//! `list`: the selected cases as lines, as JSON, or written out as a case file.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::args::ListArgs;
use super::output::print;
use crate::suite::files::{self, File};
use crate::suite::yaml::{Data, Entry, Node, YamlWriter};
use crate::suite::{Case, DEFINITIONS, Suite, parse_again};
use crate::text;

pub fn list(args: &ListArgs) -> anyhow::Result<()> {
    let plan = args.choice.plan(None)?;
    if args.steps {
        let own = files::read(&args.choice.cases, files::YAML)?;
        print(definitions(&own)? + &as_case_file(&plan.suite, &plan.cases)?);
    } else if args.json {
        let entries: Value = plan.cases.iter().map(|case| as_json(case)).collect();
        print(format_args!("{entries:#}\n"));
    } else {
        print(
            plan.cases
                .iter()
                .map(|case| as_line(case))
                .collect::<String>(),
        );
    }
    Ok(())
}

fn covers(case: &Case) -> Vec<&str> {
    case.covers.iter().map(|rule| rule.id.as_str()).collect()
}

fn as_line(case: &Case) -> String {
    let line = format!("{}  {}", case.name, covers(case).join(", "));
    format!("{}\n", line.trim_end())
}

fn as_json(case: &Case) -> Value {
    json!({
        "name": case.name,
        "profile": case.profile,
        "also_in": case.also_in,
        "level": case.level(),
        "covers": covers(case),
        "file": case.site.source.path,
        "line": case.site.line(),
    })
}

/// What the user's own files define, without which their cases would not load again.
fn definitions(own: &[File]) -> anyhow::Result<String> {
    // By name, since several files may repeat a definition.
    let mut sections: BTreeMap<&str, BTreeMap<Arc<str>, String>> = BTreeMap::new();
    for File { source, .. } in own {
        let root = parse_again(source)?;
        for section in DEFINITIONS {
            for entry in root.get(section).map_or(&[][..], Node::entries) {
                let written = YamlWriter(source).field(entry, 1);
                let section = sections.entry(section).or_default();
                section.insert(entry.key.clone(), written);
            }
        }
    }
    let mut out = String::new();
    for (section, entries) in sections {
        let entries: String = entries.into_values().collect();
        out += &format!("{section}:\n{entries}\n");
    }
    Ok(out)
}

fn as_case_file(suite: &Suite, cases: &[Arc<Case>]) -> anyhow::Result<String> {
    let mut written = Vec::new();
    for (case, node) in cases.iter().zip(suite.resolve(cases)?) {
        let source = &case.site.source;
        written.push(format!(
            "  # {}:{}\n{}",
            text::line(&source.path),
            case.site.line(),
            YamlWriter(source).item(&with_id(&node, &case.name), 1)
        ));
    }
    Ok(format!("cases:\n{}", written.join("\n")))
}

/// The case with its whole name as its id, since rows share an id, and so may the cases of two files.
fn with_id(case: &Node, name: &str) -> Node {
    let mut entries: Vec<Entry> = case.entries().to_vec();
    entries.sort_by_key(|entry| &*entry.key != "id");
    if let Some(id) = entries.first_mut() {
        id.value.data = Data::Text(name.into());
    }
    Node {
        span: case.span,
        data: Data::Map(entries.into()),
    }
}
