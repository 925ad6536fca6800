//! Reading every page of a list.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::check::send_and_check;
use super::compose::set_query;
use super::send::Outgoing;
use crate::check::{Mismatch, Place, Root};
use crate::record::Breach;
use crate::runner::context::{Flow, StepContext};
use crate::runner::world::Output;
use crate::suite::{MAX_ROUNDS, Pages, Scope, Size, Template};

const MAX_ITEMS: usize = 100 * MAX_ROUNDS as usize;

pub async fn read_all(
    context: StepContext<'_>,
    mut outgoing: Outgoing<'_>,
    pages: &Pages,
    scope: &Scope,
) -> Flow<Output> {
    let field = &*pages.items;
    let (mut items, mut size, mut asked) = (Vec::new(), Size::default(), HashSet::new());
    let mut start_of_last_page = 0;
    loop {
        let page = send_and_check(context.nth(asked.len()), outgoing.clone()).await?;
        let fail = |message: String, explains: &dyn Fn(&Mismatch) -> bool| {
            let known = context.log.violation(page.exchange.as_ref(), explains);
            Err(known
                .unwrap_or_else(|| context.fail(context.breach(message, page.exchange.as_ref()))))
        };
        let Some(found) = page.value[field].as_array() else {
            if page
                .response()
                .is_some_and(|response| response.status >= 400)
            {
                return Ok(page);
            }
            return fail(format!("a page has no list `{field}`"), &|known| {
                known.field().is_none_or(|key| key == field)
            });
        };
        size = size
            .plus(Size::of(&page.value[field]))
            .check()
            .map_err(|why| context.error(why))?;
        if pages.covers.is_some() {
            let paging = StepContext {
                named_rule: pages.covers.as_ref(),
                ..context
            };
            check_for_repeats(paging, field, &items[start_of_last_page..], &page)?;
        }
        start_of_last_page = items.len();
        items.extend(found.iter().cloned());
        let Some(query) = next_query(&pages.next, &page, scope).filter(|_| !found.is_empty())
        else {
            return Ok(page.with_value(items));
        };
        set_query(context, &mut outgoing.request.url, &query)?;
        if !asked.insert(outgoing.request.url.clone())
            || asked.len() >= MAX_ROUNDS as usize
            || items.len() > MAX_ITEMS
        {
            return fail("the pages never end".to_owned(), &|_| true);
        }
    }
}

fn check_for_repeats(
    context: StepContext<'_>,
    field: &str,
    last_page: &[Value],
    page: &Output,
) -> Flow<()> {
    let last_page: HashSet<_> = last_page.iter().collect();
    let mut items = page.value[field]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate();
    let Some((index, repeated)) = items.find(|(_, item)| last_page.contains(item)) else {
        return Ok(());
    };
    let place = Place::new(Root::Body, vec![field.to_owned(), index.to_string()]);
    let expected = "nothing that the page before had";
    let breach = context.breach(
        "a page repeats an item of the one before".to_owned(),
        page.exchange.as_ref(),
    );
    Err(context.fail(Breach {
        mismatches: vec![Mismatch::in_words(place, expected, Some(repeated.clone()))],
        ..breach
    }))
}

/// `None` if this page leads to no other.
fn next_query(next: &Template, page: &Output, scope: &Scope) -> Option<Map<String, Value>> {
    let mut scope = scope.clone();
    scope.set("page", Some(page.value.clone()));
    match next.value(&scope) {
        Ok(Some(Value::Object(query))) if !query.values().any(Value::is_null) => Some(query),
        _ => None,
    }
}
