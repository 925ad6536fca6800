//! How a stream that was held open ends.

use serde_json::{Value, json};

use super::act::{Invocation, Label, Reply};
use super::state::{InvocationState, OpenStream, World};

/// Within the 30 s for which a stream may be silent.
const LONGEST_SILENCE_SECONDS: u32 = 25;

impl World {
    pub fn finish_stream(&mut self, opened: Label) -> Option<()> {
        let OpenStream { name, words, reply } = self.open_streams.remove(&opened)?;
        let invoking = self.message(reply.invocation.message)?;
        let mut step = finishing_step(&name, &reply);
        let group = Some(invoking.group);
        if !invoking.is_witnessed_by(reply.agent) {
            step["expect"] = json!({ "status": ["4xx", 0] });
            self.write_act_covering("invocation.checked-at-commit", group, step);
        } else if invoking.invocations[reply.agent] == InvocationState::Unsure {
            let step = json!({ "drop": step["with"]["held"] });
            self.write_act("drop-stream", group, step);
        } else {
            let rule = "invocation.streamed-reply";
            self.commit(opened, name, &reply, words, rule, step)?;
        }
        self.note_end_of_stream();
        Some(())
    }

    /// Once the clock has moved, each open stream has been silent too long, and its claim has lapsed.
    pub fn time_out_streams(&mut self) -> Option<()> {
        for OpenStream { name, reply, .. } in std::mem::take(&mut self.open_streams).into_values() {
            let invoking = self.message(reply.invocation.message)?;
            let group = invoking.group;
            let is_live = invoking.invocations[reply.agent] == InvocationState::Streaming;
            let mut step = finishing_step(&name, &reply);
            step["expect"] = if is_live && invoking.is_witnessed_by(reply.agent) {
                json!({ "status": [408, 0] })
            } else {
                json!({ "status": ["4xx", 0] })
            };
            // The target may not have started on the stream before the clock moved.
            step["timing"] = json!({ "status": 202 });
            step["covers"] = "stream.idle-deadline".into();
            self.timed_out.insert(Invocation {
                message: invoking.batch,
                agent: reply.agent,
            });
            self.write_act("idle-stream", Some(group), step);
            if is_live {
                self.set_invocation_state(reply.invocation, InvocationState::Pending);
            }
        }
        self.note_end_of_stream();
        Some(())
    }

    fn note_end_of_stream(&mut self) {
        if self.open_streams.is_empty()
            && let Some(start) = self.streaming_since.take()
        {
            self.streaming_spans.push(start..self.steps.len());
        }
    }

    /// The steps, such that a target is not judged if it is so slow that an open stream times out.
    pub fn steps_with_idle_limits(&self) -> Vec<Value> {
        let mut steps = self.steps.clone();
        if self.revision.ends_idle_streams() {
            for span in self.streaming_spans.iter().rev() {
                let limited = json!({
                    "timing": { "slower_than": LONGEST_SILENCE_SECONDS },
                    "steps": self.steps[span.clone()],
                });
                steps.splice(span.clone(), [limited]);
            }
        }
        steps
    }
}

fn finishing_step(name: &str, reply: &Reply) -> Value {
    json!({
        "as": reply.agent,
        "do": "finish-stream",
        "with": { "held": format!("${name}_stream") },
    })
}
