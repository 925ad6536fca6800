//! Filling in a request: its URL, headers and body.

use std::borrow::Cow;

use base64::Engine;
use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderName, HeaderValue};
use serde_json::{Map, Value, json};
use url::Url;

use super::flow::Flow;
use super::steps::Here;
use crate::suite::{self, Encoding, Scope, Template, plain};
use crate::target::Request;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

fn path_segment(text: &str) -> Result<Cow<'_, str>, String> {
    match text {
        // No encoding keeps these from changing the route.
        "" | "." | ".." => Err(format!("\"{text}\" cannot be part of a path")),
        _ => Ok(utf8_percent_encode(text, RESERVED).into()),
    }
}

impl Here<'_> {
    /// The request, and its path as the docs would write it.
    pub fn compose(&self, written: &suite::Request, scope: &Scope) -> Flow<(Request, String)> {
        let unfilled = |unfilled| self.world.unfilled(self.context, self.step, unfilled);
        let path = scope
            .text(&written.path, self.step.span, path_segment)
            .map_err(unfilled)?;
        let path = path.ok_or_else(|| self.error("the path uses a parameter that is unset"))?;
        let target = &self.world.run.target;
        let base = scope.text(written.base.as_slice(), self.step.span, |text| {
            Ok(text.trim_end_matches('/').into())
        });
        let base = base.map_err(unfilled)?.filter(|base| !base.is_empty());
        let url = Url::parse(&[base.as_deref().unwrap_or(target.base.as_str()), &path].concat());
        let mut request = target.request(
            written.method.clone(),
            url.map_err(|error| self.error(format!("not a URL: {error}")))?,
        );
        set_query(
            &mut request.url,
            &self.mapping(written.query.as_ref(), scope)?,
        );

        if let Some((encoding, template)) = &written.body {
            request.body = Some(self.body(*encoding, template, scope)?);
            match encoding {
                Encoding::Json => request
                    .headers
                    .insert(CONTENT_TYPE, HeaderValue::from_static("application/json")),
                Encoding::Stream => request
                    .headers
                    .insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream")),
                Encoding::Text | Encoding::Base64 => None,
            };
        }
        request.split = written.split.map(|size| size as usize);

        match self
            .context
            .actor
            .as_ref()
            .and_then(|actor| actor.get("headers")?.as_object())
        {
            Some(credentials) => self.set_headers(&mut request, credentials)?,
            None => {
                if let Some(token) = self.context.actor_field("token") {
                    request.headers.insert(
                        AUTHORIZATION,
                        self.header_value("Authorization", &format!("Bearer {token}"))?,
                    );
                }
            }
        }
        self.set_headers(
            &mut request,
            &self.mapping(written.headers.as_ref(), scope)?,
        )?;
        Ok((request, path))
    }

    pub fn mapping(&self, template: Option<&Template>, scope: &Scope) -> Flow<Map<String, Value>> {
        match template.map_or(Ok(None), |template| self.value(template, scope))? {
            Some(Value::Object(fields)) => Ok(fields),
            None => Ok(Map::new()),
            Some(_) => Err(self.error("headers and queries are mappings")),
        }
    }

    fn set_headers(&self, request: &mut Request, headers: &Map<String, Value>) -> Flow<()> {
        for (name, value) in headers {
            let key = HeaderName::try_from(name)
                .map_err(|_| self.error(format!("`{name}` is not a header name")))?;
            match value {
                Value::Null => request.headers.remove(key),
                _ => request
                    .headers
                    .insert(key, self.header_value(name, &plain(value))?),
            };
        }
        Ok(())
    }

    fn header_value(&self, name: &str, text: &str) -> Flow<HeaderValue> {
        HeaderValue::from_str(text)
            .map_err(|_| self.error(format!("the header {name} cannot hold a control character")))
    }

    pub fn body(&self, encoding: Encoding, template: &Template, scope: &Scope) -> Flow<Bytes> {
        let value = self.value(template, scope)?;
        Ok(match (encoding, value) {
            (Encoding::Json, value) => value.unwrap_or(json!({})).to_string().into(),
            (_, None) => Bytes::new(),
            (Encoding::Text, Some(Value::String(text))) => text.into(),
            (Encoding::Text, Some(value)) => value.to_string().into(),
            (Encoding::Base64, Some(value)) => {
                let bytes = base64::engine::general_purpose::STANDARD
                    .decode(plain(&value).replace(char::is_whitespace, ""));
                bytes
                    .map_err(|error| self.error(format!("not base64: {error}")))?
                    .into()
            }
            (Encoding::Stream, Some(Value::Array(frames))) => {
                let frame = |frame| format!("data: {}\n\n", plain(frame).replace('\n', "\ndata: "));
                frames.iter().map(frame).collect::<String>().into()
            }
            (Encoding::Stream, Some(_)) => {
                return Err(self.error("`stream` takes a list of frames"));
            }
        })
    }
}

/// Sets parameters, in place of those of the same name. A null one is left out.
pub fn set_query(url: &mut Url, parameters: &Map<String, Value>) {
    if parameters.is_empty() {
        return;
    }
    let kept: Vec<_> = url
        .query_pairs()
        .into_owned()
        .filter(|(name, _)| !parameters.contains_key(name))
        .collect();
    let given = parameters
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name, plain(value)));
    url.query_pairs_mut()
        .clear()
        .extend_pairs(kept)
        .extend_pairs(given);
}
