//! Acts in plain words. Each function gives the context for what is done inside the act.

use serde_json::Value;

use super::context::StepContext;
use super::world::ActNumber;
use crate::secrets::KEPT_BYTES;
use crate::suite::{Action, Kind, Piece, Scope};
use crate::target::Request;

/// How many items of a list are named.
const MOST_ITEMS: usize = 4;

/// An action with no words of its own leaves the telling to its steps, unless it is done in the app.
pub fn tell_action<'a>(
    context: StepContext<'a>,
    action: &Action,
    scope: &Scope,
) -> StepContext<'a> {
    match (action.says.is_empty(), action.control) {
        (true, true) => untold(context),
        (true, false) => context,
        (false, _) => tell(context, || {
            let phrases = action
                .says
                .iter()
                .filter_map(|pieces| phrase(context, pieces, scope));
            phrases.collect::<Vec<_>>().join(&" ".to_owned())
        }),
    }
}

pub fn tell_request<'a>(
    context: StepContext<'a>,
    request: &Request,
    path: &str,
) -> StepContext<'a> {
    tell(context, || {
        let nobody = if context.actor.is_none() {
            "a client "
        } else {
            ""
        };
        // One word, since a secret may span several segments.
        let mut address = String::new();
        for segment in path.split('/').skip(1) {
            let name = context.log.story.name_of(segment);
            address += &name.map_or_else(|| format!("/{segment}"), |name| format!("/{{{name}}}"));
        }
        address.extend(request.url.query().map(|query| format!("?{query}")));
        vec![format!("{nobody}calls {} ", request.method), address]
    })
}

/// For the steps that are neither a request nor an action.
pub fn tell_step<'a>(context: StepContext<'a>, kind: &Kind) -> StepContext<'a> {
    let words = match kind {
        Kind::Event { watch, .. } => format!("waits for {}", watch.types.join(" or ")),
        Kind::NoEvent(_) => "reads all its events".to_owned(),
        Kind::Resume { .. } => "finishes the open request".to_owned(),
        Kind::Feed { .. } => "sends more of the open request".to_owned(),
        Kind::Drop(_) => "cuts the open request off".to_owned(),
        _ => return context,
    };
    tell(context, || vec![words])
}

pub fn untold(context: StepContext<'_>) -> StepContext<'_> {
    StepContext {
        act: context.act.or(Some(ActNumber::UNTOLD)),
        ..context
    }
}

fn tell<'a>(context: StepContext<'a>, words: impl FnOnce() -> Vec<String>) -> StepContext<'a> {
    if context.act.is_some() {
        return context;
    }
    let together = context.in_burst.then(|| "at once, ".to_owned());
    let actor = context
        .actor
        .and_then(|actor| Some(format!("{} ", actor.name()?)));
    let words = together.into_iter().chain(actor).chain(words()).collect();
    StepContext {
        act: Some(context.log.story.add(words)),
        ..context
    }
}

/// `None` if it uses a value that is unset or an empty list.
fn phrase(context: StepContext<'_>, pieces: &[Piece], scope: &Scope) -> Option<Vec<String>> {
    let mut words = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Text(text) => words.push(text.clone()),
            Piece::Value(path) => match &*scope.look_up(path).ok()?? {
                Value::Array(items) if items.is_empty() => return None,
                Value::Array(items) => {
                    let shown = items
                        .iter()
                        .take(MOST_ITEMS)
                        .map(|item| vec![in_words(context, item)]);
                    words.extend(shown.collect::<Vec<_>>().join(&", ".to_owned()));
                    if items.len() > MOST_ITEMS {
                        words.push(format!(" and {} more", items.len() - MOST_ITEMS));
                    }
                }
                value => words.push(in_words(context, value)),
            },
        }
    }
    Some(words)
}

/// The name of an id, or of what has that id. Any other value is written as JSON.
fn in_words(context: StepContext<'_>, value: &Value) -> String {
    let id = value.get("id").unwrap_or(value).as_str();
    id.and_then(|id| context.log.story.name_of(id))
        .unwrap_or_else(|| {
            let json = value.to_string();
            json[..json.floor_char_boundary(KEPT_BYTES)].to_owned()
        })
}
