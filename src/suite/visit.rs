//! Visiting steps without running them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Expect, Kind, Name, Step};

/// Visits steps and those nested in them, in the order of the file.
pub fn visit_steps<'a>(steps: &'a [Step], mut visit: impl FnMut(&'a Step)) {
    static NO_ACTIONS: BTreeMap<Name, Action> = BTreeMap::new();
    visit_through_actions(steps, &NO_ACTIONS, &mut |step, _| visit(step));
}

/// Also visits the steps of the helpers that they call. Each step comes with the `expect` in force.
pub fn visit_through_actions<'a>(
    steps: &'a [Step],
    actions: &'a BTreeMap<Name, Action>,
    visit: &mut impl FnMut(&'a Step, Option<&'a Expect>),
) {
    let mut called = BTreeSet::new();
    // Steps still to visit, each list with a caller's `expect` for its last step.
    let mut pending = vec![(steps, None)];
    while let Some((steps, imposed)) = pending.pop() {
        let Some((step, rest)) = steps.split_first() else {
            continue;
        };
        pending.push((rest, imposed));
        let expect = imposed
            .filter(|_| rest.is_empty())
            .or(step.expect.as_deref());
        visit(step, expect);
        match &step.kind {
            Kind::Do { action, .. } => {
                let helper = actions.get(action).filter(|action| !action.control);
                if let Some(steps) = helper.and_then(|helper| helper.steps.as_deref())
                    && called.insert((action, expect.map(std::ptr::from_ref)))
                {
                    pending.push((steps, expect));
                }
            }
            kind => pending.push((kind.nested(), None)),
        }
    }
}
