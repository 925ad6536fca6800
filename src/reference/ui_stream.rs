//! Turns the AI SDK's UI message stream, version 1, into the parts of one send.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::error::{Outcome, Refusal, invalid};
use super::input::check_public_url;
use super::parts::Part;
use super::revision::Revision;
use super::sse::malformed;

#[derive(Default)]
pub(super) struct UiStream {
    revision: Revision,
    start: Option<Value>,
    finish: Option<Value>,
    parts: Vec<Part>,
    // These map the stream's own ids to places in `parts`.
    open_texts: HashMap<String, usize>,
    tool_calls: HashMap<String, usize>,
    custom_data: HashMap<(String, String), usize>,
    open_reasoning: HashSet<String>,
}

/// What a stream that ended well amounts to.
pub(super) struct Finished {
    pub(super) parts: Value,
    /// The `stream` field of the response.
    pub(super) summary: Value,
}

fn out_of_order() -> Refusal {
    invalid("the stream's chunks are out of order")
}

fn field<'a>(chunk: &'a Value, name: &str) -> Outcome<&'a str> {
    chunk[name]
        .as_str()
        .ok_or_else(|| invalid(format!("a stream chunk lacks {name}")))
}

/// Copies those fields that the chunk has, under Relay's names for them.
fn copy_fields(chunk: &Value, into: &mut Value, names: &[(&str, &str)]) {
    for &(from, to) in names {
        if let Some(value) = chunk.get(from) {
            into[to] = value.clone();
        }
    }
}

impl UiStream {
    pub(super) fn new(revision: Revision) -> Self {
        Self {
            revision,
            ..Self::default()
        }
    }

    /// Takes the data of one server-sent event, and returns the result at `[DONE]`.
    pub(super) fn accept(&mut self, data: &[u8]) -> Outcome<Option<Finished>> {
        if data == b"[DONE]" {
            return self.close().map(Some);
        }
        let chunk = serde_json::from_slice(data)
            .or(Err(malformed(self.revision, "a stream chunk is not JSON")))?;
        out_of_order().unless(self.finish.is_none())?;
        match field(&chunk, "type")? {
            "abort" | "error" => return Err(invalid("the stream was aborted or failed")),
            // A backend may write chunks of its own and then merge a model's stream, whose `start`
            // comes late, or is the second.
            "start" if self.start.is_some() && !chunk["messageId"].is_string() => {}
            "start" => self.start = Some(chunk),
            "finish" => self.finish = Some(chunk),
            kind if kind.starts_with("data-") => self.accept_custom_data(kind, &chunk),
            kind => self.accept_content(kind, &chunk)?,
        }
        Ok(None)
    }

    fn close(&mut self) -> Outcome<Finished> {
        let (Some(start), Some(finish)) = (&self.start, &self.finish) else {
            return Err(invalid("the stream closed without start or finish"));
        };
        out_of_order().unless(self.open_texts.is_empty())?;
        let mut summary = json!({ "protocol": "vercel-ai-ui-message-stream-v1" });
        if let Some(id) = start["messageId"].as_str() {
            summary["source_message_id"] = json!(id);
        }
        if let Some(reason) = finish["finishReason"].as_str() {
            summary["finish_reason"] = json!(reason);
        }
        self.parts
            .retain(|part| part.as_text().is_none_or(|it| !it.text.is_empty()));
        let is_readable = |part: &Part| part.as_text().is_none_or(|it| !it.text.trim().is_empty());
        invalid("the stream has nothing that a person can read").unless(
            self.parts.iter().any(is_readable) || !self.revision.requires_readable_streams(),
        )?;
        Ok(Finished {
            parts: json!(self.parts),
            summary,
        })
    }

    fn accept_content(&mut self, kind: &str, chunk: &Value) -> Outcome<()> {
        let id = || field(chunk, "id");
        match kind {
            "text-start" => {
                let place = self.push(Part::plain_text(String::new()));
                out_of_order().unless(self.open_texts.insert(id()?.to_owned(), place).is_none())
            }
            "text-delta" => {
                let open = self
                    .open_texts
                    .get(id()?)
                    .map(|&place| &mut self.parts[place]);
                let Some(Part::Text(part)) = open else {
                    return Err(out_of_order());
                };
                part.text.push_str(field(chunk, "delta")?);
                Ok(())
            }
            "text-end" => out_of_order().unless(self.open_texts.remove(id()?).is_some()),
            "reasoning-start" => out_of_order().unless(self.open_reasoning.insert(id()?.into())),
            "reasoning-delta" => out_of_order().unless(self.open_reasoning.contains(id()?)),
            "reasoning-end" => out_of_order().unless(self.open_reasoning.remove(id()?)),
            _ if kind.starts_with("tool-") && !self.revision.keeps_tool_calls() => Ok(()),
            "tool-input-start" | "tool-input-available" | "tool-input-error" => {
                self.open_tool_call(chunk)?;
                self.update_tool_call(kind, chunk)
            }
            "tool-input-delta"
            | "tool-approval-request"
            | "tool-output-available"
            | "tool-output-error"
            | "tool-output-denied" => self.update_tool_call(kind, chunk),
            "source-url" | "file" => self.accept_link(kind, chunk),
            "source-document" => {
                self.push(artifact(chunk));
                Ok(())
            }
            "start-step"
            | "finish-step"
            | "message-metadata"
            | "reasoning-file"
            | "custom"
            | "tool-approval-response" => Ok(()),
            _ => Err(invalid("a stream chunk has an unknown type")),
        }
    }

    /// A URL that no client could open, such as a data URL, is left out.
    fn accept_link(&mut self, kind: &str, chunk: &Value) -> Outcome<()> {
        let url = field(chunk, "url")?;
        if check_public_url(url).is_err() {
            return Ok(());
        }
        let part = match kind {
            "file" => artifact(chunk),
            _ => Part::LinkPreview {
                url: url.to_owned(),
                title: None,
                description: None,
            },
        };
        self.push(part);
        Ok(())
    }

    fn open_tool_call(&mut self, chunk: &Value) -> Outcome<()> {
        let (id, name) = (field(chunk, "toolCallId")?, field(chunk, "toolName")?);
        if !self.tool_calls.contains_key(id) {
            let data = json!({ "kind": "tool_call", "tool_call_id": id, "tool_name": name });
            let place = self.push(Part::Data { data });
            self.tool_calls.insert(id.to_owned(), place);
        }
        Ok(())
    }

    fn update_tool_call(&mut self, kind: &str, chunk: &Value) -> Outcome<()> {
        let place = self.tool_calls.get(field(chunk, "toolCallId")?);
        let Some(Part::Data { data }) = place.map(|&place| &mut self.parts[place]) else {
            return Err(out_of_order());
        };
        data["state"] = json!(kind.trim_start_matches("tool-"));
        copy_fields(
            chunk,
            data,
            &[
                ("input", "input"),
                ("output", "output"),
                ("errorText", "error"),
            ],
        );
        Ok(())
    }

    /// A chunk with the type and id of an earlier one replaces it.
    fn accept_custom_data(&mut self, kind: &str, chunk: &Value) {
        if chunk["transient"] == true {
            return;
        }
        let part = Part::Data {
            data: json!({ "kind": kind, "data": chunk["data"] }),
        };
        let key = chunk["id"]
            .as_str()
            .map(|id| (kind.to_owned(), id.to_owned()));
        match key.as_ref().and_then(|key| self.custom_data.get(key)) {
            Some(&place) => self.parts[place] = part,
            None => {
                let place = self.push(part);
                if let Some(key) = key {
                    self.custom_data.insert(key, place);
                }
            }
        }
    }

    fn push(&mut self, part: Part) -> usize {
        let place = self.parts.len();
        self.parts.push(part);
        place
    }
}

fn artifact(chunk: &Value) -> Part {
    let mut data = json!({ "kind": "artifact" });
    let names = [
        ("url", "url"),
        ("mediaType", "media_type"),
        ("title", "title"),
        ("filename", "filename"),
    ];
    copy_fields(chunk, &mut data, &names);
    Part::Data { data }
}
