//! Calling actions: the suite's helpers, a driver's steps, or the control API.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::clock::Move;
use super::context::{Flow, StepContext};
use super::expectation::Expectation;
use super::world::{Actor, Credentials, Output};
use super::{http, story};
use crate::check::{Root, summary, type_name};
use crate::record::{Exchange, NoReplay, Obstacle, Stop};
use crate::suite::{
    Action, Cause, Clock, Name, Refusal, Scope, Template, Unfilled, as_text, builtin,
};
use crate::target::Response;

const LONGEST_REAL_WAIT: Duration = Duration::from_secs(15 * 60);

pub type Arguments = Map<String, Value>;

pub fn arguments<const N: usize>(pairs: [(&str, Value); N]) -> Arguments {
    pairs
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

/// A `do` step.
pub async fn act(
    context: StepContext<'_>,
    name: &str,
    with: &[(Name, Template)],
    refused: Refusal,
    scope: &Scope,
    expect: Option<&Expectation>,
) -> Flow<Output> {
    let mut arguments = Map::new();
    for (key, template) in with {
        if let Some(value) = context.value(template, scope)? {
            arguments.insert(key.to_string(), value);
        }
    }
    let action = find(context, name)?;
    // An action's rule says that it works, which is not the point where it may be refused.
    let own_rule = action.covers.as_ref().filter(|_| refused == Refusal::No);
    let context = StepContext {
        named_rule: context.named_rule.or(own_rule),
        ..context
    };
    match (call(context, name, arguments, expect).await, refused) {
        (Err(Stop::Refused(exchange)), Refusal::Yes | Refusal::Either) => Ok(Output {
            exchange: Some(exchange),
            ..Output::default()
        }),
        (Err(Stop::Refused(exchange)), Refusal::No) if !context.in_control_action => {
            Err(context.fail(context.breach(format!("the app refused {name}"), Some(&exchange))))
        }
        (Ok(done), Refusal::Yes) => {
            Err(context
                .fail(context.breach(format!("the app allowed {name}"), done.exchange.as_ref())))
        }
        (outcome, _) => outcome,
    }
}

/// Calls an action that the runner needs for its own ends, whatever the step is about.
pub async fn call_action(
    context: StepContext<'_>,
    name: &str,
    arguments: Arguments,
) -> Flow<Output> {
    let action = find(context, name)?;
    let context = if action.says.is_empty() {
        story::untold(context)
    } else {
        context
    };
    let context = StepContext {
        named_rule: action.covers.as_ref(),
        timing: None,
        value_is_used: true,
        is_passive: true,
        skips_throttle: context.in_burst,
        ..context
    };
    match Box::pin(call(context, name, arguments, None)).await {
        Err(Stop::Refused(_)) => {
            Err(context.error(format!("the app refused {name}, which sets the case up")))
        }
        outcome => outcome,
    }
}

/// The actor that `user.create` or `agent.create` made.
pub fn made_by(context: StepContext<'_>, action: &str, made: &Output) -> Option<Arc<Actor>> {
    context
        .world
        .actors
        .get(made.value[id_field(action)?].as_str()?)
}

fn id_field(action: &str) -> Option<&'static str> {
    match action {
        builtin::CREATE_USER => Some("user_id"),
        builtin::CREATE_AGENT | builtin::ROTATE_TOKEN => Some("agent_id"),
        _ => None,
    }
}

fn find<'a>(context: StepContext<'a>, name: &str) -> Flow<&'a Action> {
    context
        .world
        .run
        .suite
        .actions
        .get(name)
        .ok_or_else(|| context.error(format!("the suite defines no action `{name}`")))
}

async fn call(
    outer: StepContext<'_>,
    name: &str,
    mut arguments: Arguments,
    expect: Option<&Expectation>,
) -> Flow<Output> {
    let action = find(outer, name)?;
    if let Some(id) = outer.actor_id()
        && action.params.iter().any(|param| &**param == "user_id")
    {
        arguments.entry("user_id").or_insert_with(|| id.into());
    }
    if name == builtin::ADVANCE {
        return Box::pin(advance_clock(outer, action, arguments)).await;
    }
    run_action(outer, name, action, arguments, expect).await
}

async fn run_action(
    outer: StepContext<'_>,
    name: &str,
    action: &Action,
    mut arguments: Arguments,
    expect: Option<&Expectation>,
) -> Flow<Output> {
    check_arguments(outer, name, action, &arguments)?;
    let named_actor = arguments
        .get("user_id")
        .or(arguments.get("agent_id"))
        .and_then(Value::as_str);
    let named_actor = named_actor.and_then(|id| outer.world.actors.get(id));
    let context = StepContext {
        step: &action.site,
        caller: outer.caller.or(Some(outer.step)),
        actor: if action.control {
            named_actor.as_ref()
        } else {
            outer.actor
        },
        in_control_action: if action.control {
            action.driven
        } else {
            outer.in_control_action
        },
        in_driver: outer.in_driver || action.driven,
        is_passive: outer.is_passive || action.read_only,
        secret_fields: &action.secret_fields,
        value_is_used: action.result.is_none() && (outer.value_is_used || action.returns.is_some()),
        ..outer
    };
    let mut scope = bind_arguments(context, action, &mut arguments)?;
    let context = story::tell_action(context, action, &scope);
    let output = match &action.steps {
        Some(steps) => context.run_steps(steps, &mut scope, expect).await?,
        None => http::call_control_api(context, name, arguments.clone()).await?,
    };
    let output = with_result(context, action, output, &scope, expect.is_some())?;
    if let Some(shape) = context.pattern(action.returns.as_ref(), &scope)? {
        let wrong = shape.mismatches(Root::Result, Some(&output.value));
        if !wrong.is_empty() {
            return Err(context.error(format!(
                "{name} gave a result of the wrong shape: {}",
                summary(&wrong)
            )));
        }
    }
    remember_actor(context, name, arguments, &output.value);
    Ok(output)
}

/// Gives the output of an action's last step the value of its `result`.
fn with_result(
    context: StepContext<'_>,
    action: &Action,
    output: Output,
    scope: &Scope,
    caller_expects: bool,
) -> Flow<Output> {
    let Some(result) = &action.result else {
        return Ok(output);
    };
    let is_refused = caller_expects
        && output
            .response()
            .is_none_or(|response| response.status >= 400);
    match result.value(scope) {
        Ok(value) => Ok(output.with_value(value.unwrap_or_default())),
        // An answer that the caller allowed to be an error has none of the fields that a result is made of.
        Err(_) if is_refused => Ok(output),
        Err(unfilled) => Err(context.explain(unfilled)),
    }
}

/// A wrong argument is the case's mistake, which the control API must not be blamed for.
fn check_arguments(
    context: StepContext<'_>,
    name: &str,
    action: &Action,
    arguments: &Arguments,
) -> Flow<()> {
    for (param, given) in arguments {
        if let Some((_, wanted)) = action.accepts.iter().find(|(known, _)| **known == **param)
            && let Some(wrong) = wanted.mismatches(Root::Value, Some(given)).first()
        {
            let why = format!(
                "`{param}` of {name} takes {}, and the case gave it {}",
                wrong.expected,
                type_name(given)
            );
            return Err(context.explain(Unfilled {
                span: context.step.span,
                cause: Cause::Misuse(why),
            }));
        }
    }
    Ok(())
}

/// The scope of an action's steps. The defaults of optional parameters are added to `arguments`.
fn bind_arguments(
    context: StepContext<'_>,
    action: &Action,
    arguments: &mut Arguments,
) -> Flow<Scope> {
    let mut scope = context.fresh_scope();
    for param in &action.params {
        scope.set(
            param.clone(),
            arguments.get(&**param).cloned().map(Arc::new),
        );
    }
    for (param, default) in &action.optional {
        if !arguments.contains_key(&**param)
            && let Some(default) = default
            && let Some(value) = context.value(default, &scope)?
        {
            arguments.insert(param.to_string(), value);
        }
        scope.set(
            param.clone(),
            arguments.get(&**param).cloned().map(Arc::new),
        );
    }
    Ok(scope)
}

/// Notes a new person or agent, or an agent's new token.
fn remember_actor(context: StepContext<'_>, action: &str, arguments: Arguments, result: &Value) {
    let Some(id) = id_field(action).and_then(|field| result.get(field).or(arguments.get(field)))
    else {
        return;
    };
    let id = as_text(id).unwrap_or_default().into_owned();
    let Some(actor) = context.world.actors.update(&id, arguments, result) else {
        return;
    };
    let (secrets, name) = (&context.world.run.secrets, actor.name().unwrap_or_default());
    context.log.story.name(&id, name);
    secrets.add(
        &format!("RELAY_TOKEN_{name}"),
        actor.token().unwrap_or_default(),
    );
    if let Some(Credentials::Headers(headers)) = actor.credentials() {
        for (header, value) in headers {
            secrets.add(
                &format!("RELAY_{header}_{name}"),
                value.as_str().unwrap_or_default(),
            );
        }
    }
}

/// Lets time pass: on the world's own clock, on one that is shared, or for real.
async fn advance_clock(
    context: StepContext<'_>,
    action: &Action,
    mut given: Arguments,
) -> Flow<Output> {
    let scope = bind_arguments(context, action, &mut given)?;
    let context = story::tell_action(
        StepContext {
            actor: None,
            ..context
        },
        action,
        &scope,
    );
    // It may come from a header, which is text.
    let seconds = given
        .get("seconds")
        .and_then(|seconds| as_text(seconds)?.parse::<u64>().ok());
    let seconds = seconds.ok_or_else(|| context.error("`seconds` is a whole number"))?;
    let only = |seconds: u64| arguments([("seconds", seconds.into())]);
    let move_by =
        |context, seconds| run_action(context, builtin::ADVANCE, action, only(seconds), None);
    let world = context.world;
    if world.run.capabilities.clock == Clock::None {
        return really_wait(context, Duration::from_secs(seconds)).await;
    }
    let Some(clock) = &world.shared_clock else {
        return move_by(context, seconds).await;
    };
    // A script has the clock to itself, and moves it all the way.
    if action.driven {
        context.log.replay.give_up(NoReplay::Incomplete);
    }
    let request = http::control_request(context, builtin::ADVANCE, only(seconds));
    let moved = Response {
        status: 200,
        ..Response::default()
    };
    context
        .log
        .replay
        .add(&Arc::new(Exchange::new(None, request, Some(moved))));

    let started = Instant::now();
    let turn = context.idle(clock.wait(seconds)).await?;
    world.pacing.note_wait_for_others(if turn.is_disturbed {
        Duration::MAX
    } else {
        started.elapsed()
    });
    world.count_act();
    if let Some(Move { seconds, done }) = turn.task {
        move_by(
            StepContext {
                is_for_others: true,
                ..context
            },
            seconds,
        )
        .await?;
        let _ = done.send(());
    }
    Ok(Value::Object(Map::new()).into())
}

async fn really_wait(context: StepContext<'_>, time: Duration) -> Flow<Output> {
    context.world.count_act();
    context.log.replay.give_up(NoReplay::Incomplete);
    if context.world.pacing.note_real_wait(time) > LONGEST_REAL_WAIT {
        return Err(Stop::NotRun(Obstacle::RealWaitTooLong));
    }
    context.idle(tokio::time::sleep(time)).await?;
    Ok(Output::default())
}
