//! Filling in a request: its URL, headers and body.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderName, HeaderValue};
use serde_json::{Map, Value, json};
use url::Url;

use crate::runner::context::{Flow, StepContext};
use crate::runner::world::Credentials;
use crate::suite::{self, Encoding, Scope, Template, plain};
use crate::target::Request;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The request, and its path as the docs would write it.
pub fn request(
    context: StepContext<'_>,
    written: &suite::WrittenRequest,
    scope: &Scope,
) -> Flow<(Request, String)> {
    let (mut url, path) = address(context, written, scope)?;
    set_query(&mut url, &mapping(context, written.query.as_ref(), scope)?);
    let mut request = context
        .world
        .run
        .target
        .request(written.method.clone(), url);

    if let Some((encoding, template)) = &written.body {
        request.body = Some(body(context, *encoding, template, scope)?);
        let content_type = match encoding {
            Encoding::Json => Some("application/json"),
            Encoding::Stream => Some("text/event-stream"),
            Encoding::Text | Encoding::Base64 => None,
        };
        request
            .headers
            .extend(content_type.map(|name| (CONTENT_TYPE, HeaderValue::from_static(name))));
    }
    request.split = written.split.map(|size| size as usize);

    match context.actor.and_then(|actor| actor.credentials()) {
        Some(Credentials::Headers(headers)) => set_headers(context, &mut request, headers)?,
        Some(Credentials::Token(token)) => {
            request.headers.insert(
                AUTHORIZATION,
                header_value(context, "Authorization", &format!("Bearer {token}"))?,
            );
        }
        None => {}
    }
    set_headers(
        context,
        &mut request,
        &mapping(context, written.headers.as_ref(), scope)?,
    )?;
    Ok((request, path))
}

fn address(
    context: StepContext<'_>,
    written: &suite::WrittenRequest,
    scope: &Scope,
) -> Flow<(Url, String)> {
    let span = context.step.span;
    let path = scope
        .text(&written.path, span, path_segment)
        .map_err(|unfilled| context.explain(unfilled))?;
    let path = path.ok_or_else(|| context.error("the path uses a parameter that is unset"))?;
    let base = scope.text(written.base.as_slice(), span, |text| {
        Ok(text.trim_end_matches('/').into())
    });
    let base = base
        .map_err(|unfilled| context.explain(unfilled))?
        .filter(|base| !base.is_empty());
    let base = base
        .as_deref()
        .unwrap_or(context.world.run.target.base.as_str());
    let url = Url::parse(&[base, &path].concat())
        .map_err(|error| context.error(format!("not a URL: {error}")))?;
    Ok((url, path))
}

fn path_segment(text: &str) -> Result<Cow<'_, str>, String> {
    match text {
        // No encoding keeps these from changing the route.
        "" | "." | ".." => Err(format!("\"{text}\" cannot be part of a path")),
        _ => Ok(utf8_percent_encode(text, RESERVED).into()),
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

fn mapping(
    context: StepContext<'_>,
    template: Option<&Template>,
    scope: &Scope,
) -> Flow<Map<String, Value>> {
    match template.map_or(Ok(None), |template| context.value(template, scope))? {
        Some(Value::Object(fields)) => Ok(fields),
        None => Ok(Map::new()),
        Some(_) => Err(context.error("headers and queries are mappings")),
    }
}

fn set_headers(
    context: StepContext<'_>,
    request: &mut Request,
    headers: &Map<String, Value>,
) -> Flow<()> {
    for (name, value) in headers {
        let key = HeaderName::try_from(name)
            .map_err(|_| context.error(format!("`{name}` is not a header name")))?;
        match value {
            Value::Null => request.headers.remove(key),
            _ => request
                .headers
                .insert(key, header_value(context, name, &plain(value))?),
        };
    }
    Ok(())
}

fn header_value(context: StepContext<'_>, name: &str, text: &str) -> Flow<HeaderValue> {
    HeaderValue::from_str(text)
        .map_err(|_| context.error(format!("the header {name} cannot hold a control character")))
}

pub fn body(
    context: StepContext<'_>,
    encoding: Encoding,
    template: &Template,
    scope: &Scope,
) -> Flow<Bytes> {
    Ok(match (encoding, context.value(template, scope)?) {
        (Encoding::Json, value) => value.unwrap_or(json!({})).to_string().into(),
        (_, None) => Bytes::new(),
        (Encoding::Text, Some(Value::String(text))) => text.into(),
        (Encoding::Text, Some(value)) => value.to_string().into(),
        (Encoding::Base64, Some(value)) => {
            let bytes = STANDARD.decode(plain(&value).replace(char::is_whitespace, ""));
            bytes
                .map_err(|error| context.error(format!("not base64: {error}")))?
                .into()
        }
        (Encoding::Stream, Some(Value::Array(frames))) => {
            let frame = |frame| format!("data: {}\n\n", plain(frame).replace('\n', "\ndata: "));
            frames.iter().map(frame).collect::<String>().into()
        }
        (Encoding::Stream, Some(_)) => return Err(context.error("`stream` takes a list of frames")),
    })
}
