//! Nodes to steps.

use std::time::Duration;

use super::grammar::{ANY_STEP, STEP_KINDS, TAKES, TIMING};
use super::{Reader, Variable};
use crate::suite::yaml::{Data, Node};
use crate::suite::{Form, Kind, Level, Rounds, Step, Takes, Template, Timing};
use crate::text;

pub const MAX_ROUNDS: u32 = 1000;
const MAX_AT_ONCE: u32 = 100;
/// The keys that say how a failure is judged, which is not for a driver to say.
const JUDGING_KEYS: [&str; 5] = ["covers", "precondition", "within", "timing", "takes"];

/// What the steps around a step provide.
#[derive(Clone, Copy)]
pub struct Around {
    pub has_actor: bool,
    /// Something else looks at the outcome, or nothing needs to.
    pub may_check_nothing: bool,
}

impl Around {
    /// Around the steps of an action, and those of `finally`.
    pub const UNCHECKED: Self = Self {
        has_actor: true,
        may_check_nothing: true,
    };
}

impl Reader<'_> {
    /// A list inside the list, from an anchor or a row, is spliced in.
    pub fn steps(&mut self, node: &Node, around: Around) -> Vec<Step> {
        let items = self.items(node);
        let mut steps = Vec::with_capacity(items.len());
        for item in items {
            if matches!(item.data, Data::List(_)) {
                for mut step in self.steps(item, around) {
                    if !item.span.contains(step.listed) {
                        step.listed = item.span;
                    }
                    steps.push(step);
                }
                continue;
            }
            // On `repeat`, `until` is the loop's and names no revision.
            let own_keys: &[&str] = if item.get("repeat").is_some() {
                &["until"]
            } else {
                &[]
            };
            if let Some(step) = self.in_revision(item, own_keys) {
                steps.extend(self.step(&step, around));
            }
        }
        steps
    }

    fn step(&mut self, node: &Node, around: Around) -> Option<Step> {
        let keys = STEP_KINDS
            .iter()
            .find(|keys| node.get(keys[0].name).is_some());
        let sound = match keys {
            Some(keys) => self.record(node, &[keys, ANY_STEP]),
            None => self.explain_kindless(node),
        };
        let actor = node.get("as").map(|actor| match actor.data {
            Data::Null => None,
            _ => self.reference(actor, "actor").map(Box::new),
        });
        let observed = [
            "expect",
            "matches",
            "save",
            "save_response",
            "hold",
            "takes",
        ]
        .iter()
        .any(|key| node.get(key).is_some());
        let around = Around {
            has_actor: node.get("as").is_some() || around.has_actor,
            may_check_nothing: around.may_check_nothing || observed || !sound,
        };
        let kind = keys.and_then(|keys| self.kind(keys[0].name, node, around));
        let site = self.source.site(
            keys.and_then(|keys| node.get(keys[0].name))
                .unwrap_or(node)
                .span,
        );
        let mut step = Step {
            listed: node.span,
            actor,
            filter: self.pattern_at(node, "where").map(Box::new),
            matches: self.pattern_at(node, "matches").map(Box::new),
            expect: node
                .get("expect")
                .map(|expect| Box::new(self.expect(expect))),
            save: self.bind_at(node, "save"),
            save_response: self.bind_at(node, "save_response"),
            ..Step::bare(site, Kind::Steps(Vec::new()))
        };
        if let Some(name) = self
            .bind_at(node, "canary")
            .or_else(|| self.bind_at(node, "receiver"))
        {
            step.save = Some(name);
        }
        if self.in_driver {
            self.ignored_keys.extend(
                JUDGING_KEYS
                    .into_iter()
                    .filter(|key| node.get(key).is_some()),
            );
        } else {
            self.judging_keys(node, &mut step);
        }
        step.kind = kind?;
        if let (Kind::Value(value), Some(name)) = (&step.kind, &step.save) {
            self.secret_sources.note_saved(name, value);
        }
        let only_filters =
            step.filter.is_some() && !matches!(step.kind, Kind::Event { .. } | Kind::NoEvent(_));
        if (only_filters || matches!(step.kind, Kind::Request(_) | Kind::Value(_)))
            && !around.may_check_nothing
        {
            self.complain(
                step.site.span,
                "this step checks nothing",
                "add `expect`, `matches` or `save`",
            );
        }
        Some(step)
    }

    fn judging_keys(&mut self, node: &Node, step: &mut Step) {
        step.covers = node
            .get("covers")
            .and_then(|covers| match covers.one_or_many() {
                [one] => self.requirement(one),
                _ => self.wrong(covers, "one requirement"),
            });
        step.precondition = self.flag_at(node, "precondition");
        if step.precondition
            && step
                .covers
                .as_ref()
                .is_none_or(|rule| rule.level == Level::Must)
        {
            self.complain(
                step.site.span,
                "a precondition has to cover a `should`",
                "add `covers` with one",
            );
        }
        step.within = self.count_at(node, "within", 1..=3600);
        step.timing = node
            .get("timing")
            .and_then(|timing| self.timing(timing))
            .map(Box::new);
        step.takes = node.get("takes").and_then(|takes| self.takes(takes));
    }

    fn timing(&mut self, node: &Node) -> Option<Timing> {
        if let Data::Bool(marked) = node.data {
            // No status is ruled out, nor the lack of a response.
            let no_tests = Template {
                span: node.span,
                form: Form::List([].into()),
            };
            let anything = Template {
                span: node.span,
                form: Form::Matcher("$all_of", Box::new(no_tests)),
            };
            return marked.then_some(Timing {
                status: Some(anything),
                slower_than: None,
            });
        }
        if self.record(node, &[TIMING]) && node.entries().is_empty() {
            self.complain(
                node.span,
                "`timing` names no outcome",
                "give it `status` or `slower_than`",
            );
        }
        Some(Timing {
            status: node.get("status").map(|status| self.status(status)),
            slower_than: self.count_at(node, "slower_than", 1..=3600),
        })
    }

    fn takes(&mut self, node: &Node) -> Option<Takes> {
        self.record(node, &[TAKES]);
        let takes: Takes = self.data(node)?;
        let (least, most) = (
            takes.at_least.unwrap_or(0.0),
            takes.at_most.unwrap_or(3600.0),
        );
        if node.entries().is_empty() || !(0.0..=most).contains(&least) || most > 3600.0 {
            self.complain(
                node.span,
                "`takes` needs bounds from 0 to 3600 seconds",
                "write { at_least: 1, at_most: 3 }",
            );
        }
        Some(takes)
    }

    fn explain_kindless(&mut self, node: &Node) -> bool {
        let kinds = || STEP_KINDS.iter().map(|keys| keys[0].name);
        let is_known = |name: &str| {
            ANY_STEP
                .iter()
                .chain(STEP_KINDS.iter().copied().flatten())
                .any(|key| key.name == name)
        };
        let entries = self.entries(node);
        match entries.iter().find(|entry| !is_known(&entry.key)) {
            Some(entry) => self.complain(
                entry.key_span,
                format!("unknown key `{}`", entry.key),
                text::suggest(&entry.key, kinds()),
            ),
            None if matches!(node.data, Data::Map(_)) => {
                self.complain(
                    node.span,
                    "this step does nothing",
                    format!("add one of {}", kinds().collect::<Vec<_>>().join(", ")),
                );
            }
            None => {}
        }
        false
    }

    fn kind(&mut self, key: &str, step: &Node, around: Around) -> Option<Kind> {
        let node = step.get(key)?;
        Some(match key {
            "request" => Kind::Request(Box::new(self.request(node, step)?)),
            "do" => self.call(node, step, around)?,
            "event" => Kind::Event {
                watch: self.watch(node, step, around),
                once: self.flag_at(step, "once"),
            },
            "no_event" => Kind::NoEvent(self.watch(node, step, around)),
            "canary" => {
                let actors = step.get("hidden_from")?;
                if actors.one_or_many().is_empty() {
                    self.complain(
                        actors.span,
                        "this canary checks nothing",
                        "name who must not see it",
                    );
                }
                Kind::Canary {
                    hidden_from: actors
                        .one_or_many()
                        .iter()
                        .filter_map(|actor| self.reference(actor, "actor"))
                        .collect(),
                }
            }
            "value" => Kind::Value(self.value(node)),
            "each" => Kind::Each(
                self.value(node),
                self.rounds(step, &["item", "index"], around),
            ),
            "repeat" => {
                if node.text().is_none_or(|text| !text.starts_with('$')) {
                    self.count(node, 1..=MAX_ROUNDS);
                }
                let until = self.pattern_at(step, "until").map(Box::new);
                let around = Around {
                    may_check_nothing: around.may_check_nothing || until.is_some(),
                    ..around
                };
                Kind::Repeat {
                    times: self.value(node),
                    until,
                    rounds: self.rounds(step, &["index"], around),
                }
            }
            "pause" => Kind::Pause(self.pause(node)?),
            "race" => Kind::Race(self.steps(node, around)),
            "resume" if self.flag_at(step, "hold") => self.feed(node, step)?,
            "resume" => Kind::Resume {
                held: self.reference(node, "variable")?,
                frames: self.value_at(step, "stream").map(Box::new),
            },
            "drop" => Kind::Drop(self.reference(node, "variable")?),
            "receiver" => Kind::Receiver {
                answers: step
                    .get("answers")
                    .map_or_else(Vec::new, |answers| self.answers(answers)),
            },
            _ => Kind::Steps(self.steps(node, around)),
        })
    }

    fn feed(&mut self, held: &Node, step: &Node) -> Option<Kind> {
        if step.get("stream").is_none()
            || ["expect", "save_response"]
                .iter()
                .any(|key| step.get(key).is_some())
        {
            self.complain(
                held.span,
                "with `hold`, this only sends more frames",
                "give it `stream`, and check the answer in a later `resume`",
            );
        }
        Some(Kind::Feed {
            held: self.reference(held, "variable")?,
            frames: Box::new(self.value_at(step, "stream")?),
        })
    }

    fn pause(&mut self, node: &Node) -> Option<Duration> {
        match self.data(node)? {
            seconds @ 0.0..=60.0 => Some(Duration::from_secs_f32(seconds)),
            _ => self.wrong(node, "a number of seconds from 0 to 60"),
        }
    }

    fn rounds(&mut self, step: &Node, binds: &[&str], around: Around) -> Rounds {
        let at_once = self.count_at(step, "at_once", 1..=MAX_AT_ONCE).unwrap_or(1);
        if let Some(until) = step.get("until").filter(|_| at_once > 1) {
            self.complain(
                until.span,
                "`until` needs one round at a time",
                "put this loop inside one that has `until`",
            );
        }
        let Some(steps) = step.get("steps") else {
            self.complain(
                step.span,
                "`steps` is missing",
                "add the steps to run each time",
            );
            return Rounds {
                steps: Vec::new(),
                at_once,
            };
        };
        let outer = self.variables.len();
        self.variables.extend(binds.iter().map(|name| Variable {
            name: (*name).into(),
            fields: None,
        }));
        let steps = self.steps(steps, around);
        self.variables.drain(outer..outer + binds.len());
        Rounds { steps, at_once }
    }
}
