//! How a stream that was held open ends.

use serde_json::{Value, json};

use super::act::{Label, Reply};
use super::state::{Invoked, World};

/// Within the 30 s for which a stream may be silent.
const LONGEST_SILENCE_SECONDS: u32 = 25;

impl World {
    pub fn finish_stream(&mut self, opened: Label) -> Option<()> {
        let (name, words, reply) = self.open_streams.remove(&opened)?;
        let asked = self.message(reply.asked.0)?;
        let mut step = finishing_step(&name, &reply);
        let group = Some(asked.group);
        if !asked.is_witnessed_by(reply.agent) {
            step["expect"] = json!({ "status": ["4xx", 0] });
            self.act_under("invocation.checked-at-commit", group, step);
        } else if asked.invocations[reply.agent] == Invoked::Unsure {
            let step = json!({ "drop": step["with"]["held"] });
            self.act("drop-stream", group, step);
        } else {
            let rule = "invocation.streamed-reply";
            self.commit(opened, name, &reply, words, rule, step)?;
        }
        self.note_end_of_stream();
        Some(())
    }

    /// Once the clock has moved, each open stream has been silent too long, and its claim has lapsed.
    pub fn time_out_streams(&mut self) -> Option<()> {
        for (name, _, reply) in std::mem::take(&mut self.open_streams).into_values() {
            let asked = self.message(reply.asked.0)?;
            let (group, is_live) = (
                asked.group,
                asked.invocations[reply.agent] == Invoked::Streaming,
            );
            let mut step = finishing_step(&name, &reply);
            step["expect"] = if is_live && asked.is_witnessed_by(reply.agent) {
                json!({ "status": [408, 0] })
            } else {
                json!({ "status": ["4xx", 0] })
            };
            // The target may not have started on the stream before the clock moved.
            step["timing"] = json!({ "status": 202 });
            step["covers"] = "stream.idle-deadline".into();
            self.timed_out.insert((asked.batch, reply.agent));
            self.act("idle-stream", Some(group), step);
            if is_live {
                self.set_invoked(reply.asked, Invoked::Pending);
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
                let limited = json!({ "timing": { "slower_than": LONGEST_SILENCE_SECONDS }, "steps": self.steps[span.clone()] });
                steps.splice(span.clone(), [limited]);
            }
        }
        steps
    }
}

fn finishing_step(name: &str, reply: &Reply) -> Value {
    json!({ "as": reply.agent, "do": "finish-stream", "with": { "held": format!("${name}_stream") } })
}
