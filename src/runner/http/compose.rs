//! Filling in a request. It goes out as it is written, or the case is in error.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderName, HeaderValue};
use serde_json::{Map, Value, json};
use url::{Url, form_urlencoded};

use crate::check::type_name;
use crate::runner::context::{Flow, StepContext};
use crate::runner::world::Credentials;
use crate::secrets::SecretFields;
use crate::suite::{
    Cause, Encoding, Form, Scope, Template, Unfilled, WrittenRequest, as_text, check_address,
    fill_text,
};
use crate::target::{Request, is_json_type, media_type};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The request, and its path as the docs would write it.
pub fn request(
    context: StepContext<'_>,
    written: &WrittenRequest,
    scope: &Scope,
) -> Flow<(Request, String)> {
    let (mut url, path) = address(context, written, scope)?;
    set_query(
        context,
        &mut url,
        &parameters(context, written.query.as_ref(), scope)?,
    )?;
    let mut request = context
        .world
        .run
        .target
        .request(written.method.clone(), url);
    request.trace = Some(context.world.trace.clone());
    request.split = written.split.map(|size| size as usize);

    let content_type = match written.body {
        Some((Encoding::Json, _)) => Some("application/json"),
        Some((Encoding::Stream, _)) => Some("text/event-stream"),
        _ => None,
    };
    request
        .headers
        .extend(content_type.map(|name| (CONTENT_TYPE, HeaderValue::from_static(name))));
    authorize(context, &mut request)?;
    set_headers(
        context,
        &mut request,
        &parameters(context, written.headers.as_ref(), scope)?,
    )?;
    if let Some((encoding, template)) = &written.body {
        let value = context.value(template, scope)?;
        if let Some(value) = &value {
            context
                .world
                .run
                .secrets
                .learn_fields(value, &SecretFields::default());
        }
        request.body = Some(body(context, *encoding, value, &request)?);
    }

    // A held body is not whole yet.
    let length = request.body.as_ref().map_or(0, Bytes::len);
    if request
        .headers
        .get(CONTENT_LENGTH)
        .is_some_and(|declared| !written.hold && *declared != length.to_string())
    {
        return Err(context.error(format!(
            "Content-Length differs from the {length} bytes of the body; that needs `hold`"
        )));
    }
    Ok((request, path))
}

fn address(
    context: StepContext<'_>,
    written: &WrittenRequest,
    scope: &Scope,
) -> Flow<(Url, String)> {
    let span = context.step.span;
    let path = fill_text(&written.path, span, scope, path_segment)
        .map_err(|unfilled| context.explain(unfilled))?;
    let path = path.ok_or_else(|| context.error("the path uses a parameter that is unset"))?;
    let base = fill_text(written.base.as_slice(), span, scope, |text| {
        Ok(text.trim_end_matches('/').into())
    });
    let base = base
        .map_err(|unfilled| context.explain(unfilled))?
        .filter(|base| !base.is_empty());
    let address = [
        base.as_deref()
            .unwrap_or(context.world.run.target.base.as_str()),
        &path,
    ]
    .concat();
    check_address(&address)
        .map_err(|why| context.error(format!("this path would not go out as written: {why}")))?;
    let url = Url::parse(&address).map_err(|error| context.error(format!("not a URL: {error}")))?;
    Ok((url, path))
}

fn path_segment(text: &str) -> Result<Cow<'_, str>, String> {
    match text {
        // No encoding keeps these from changing the route.
        "" | "." | ".." => Err(format!("\"{text}\" cannot be part of a path")),
        _ => Ok(utf8_percent_encode(text, RESERVED).into()),
    }
}

/// Sets parameters, in place of those of the same name. A null one is left out, and the others keep their spelling.
pub fn set_query(
    context: StepContext<'_>,
    url: &mut Url,
    parameters: &Map<String, Value>,
) -> Flow<()> {
    if parameters.is_empty() {
        return Ok(());
    }
    let is_kept = |pair: &&str| {
        form_urlencoded::parse(pair.as_bytes()).any(|(name, _)| !parameters.contains_key(&*name))
    };
    let kept: Vec<_> = url
        .query()
        .unwrap_or_default()
        .split('&')
        .filter(is_kept)
        .collect();
    let mut query = form_urlencoded::Serializer::for_suffix(kept.join("&"), 0);
    for (name, value) in parameters.iter().filter(|(_, value)| !value.is_null()) {
        query.append_pair(name, &text_of(context, name, value)?);
    }
    url.set_query(
        Some(query.finish())
            .filter(|query| !query.is_empty())
            .as_deref(),
    );
    Ok(())
}

/// Headers or a query. A case leaves one out by writing null, and not by finding it in an answer.
fn parameters(
    context: StepContext<'_>,
    template: Option<&Template>,
    scope: &Scope,
) -> Flow<Map<String, Value>> {
    let Some(template) = template else {
        return Ok(Map::new());
    };
    let fields = match context.value(template, scope)? {
        Some(Value::Object(fields)) => fields,
        None => Map::new(),
        Some(_) => return Err(context.error("headers and queries are mappings")),
    };
    if let Form::Map(entries) = &template.form {
        for (name, entry) in entries {
            if matches!(&entry.form, Form::Variable(path) if !path.segments.is_empty())
                && let Some(found) = fields.get(&**name)
            {
                text_of(context, name, found)?;
            }
        }
    }
    Ok(fields)
}

fn text_of<'v>(context: StepContext<'_>, what: &str, value: &'v Value) -> Flow<Cow<'v, str>> {
    as_text(value).ok_or_else(|| {
        let why = format!(
            "`{what}` has to be text, a number or a boolean, and is {}",
            type_name(value)
        );
        context.explain(Unfilled {
            span: context.step.span,
            cause: Cause::Misuse(why),
        })
    })
}

/// With the user and password of a driver's URL, or else as the actor.
fn authorize(context: StepContext<'_>, request: &mut Request) -> Flow<()> {
    let url = &mut request.url;
    if !url.username().is_empty() || url.password().is_some() {
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let basic = format!(
            "Basic {}",
            STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>())
        );
        context
            .world
            .run
            .secrets
            .add("RELAY_URL_PASSWORD", url.password().unwrap_or_default());
        let _ = (url.set_username(""), url.set_password(None));
        request.headers.insert(
            AUTHORIZATION,
            header_value(context, "Authorization", &basic)?,
        );
        return Ok(());
    }
    match context.actor.and_then(|actor| actor.credentials()) {
        Some(Credentials::Headers(headers)) => set_headers(context, request, headers)?,
        Some(Credentials::Token(token)) => {
            request.headers.insert(
                AUTHORIZATION,
                header_value(context, "Authorization", &format!("Bearer {token}"))?,
            );
        }
        None => {}
    }
    Ok(())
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
            _ => request.headers.insert(
                key,
                header_value(context, name, &text_of(context, name, value)?)?,
            ),
        };
    }
    Ok(())
}

fn header_value(context: StepContext<'_>, name: &str, text: &str) -> Flow<HeaderValue> {
    HeaderValue::from_bytes(text.as_bytes())
        .map_err(|_| context.error(format!("the header {name} cannot hold a control character")))
}

fn body(
    context: StepContext<'_>,
    encoding: Encoding,
    value: Option<Value>,
    request: &Request,
) -> Flow<Bytes> {
    let says_json = || media_type(&request.headers).is_some_and(|name| is_json_type(&name));
    Ok(match (encoding, value) {
        (Encoding::Json, value) => value.unwrap_or(json!({})).to_string().into(),
        (Encoding::Stream, value) => frames(context, value)?,
        (_, None) => Bytes::new(),
        (Encoding::Text, Some(Value::String(text))) => text.into(),
        (Encoding::Text, Some(value)) if says_json() => value.to_string().into(),
        (Encoding::Text, Some(value)) => text_of(context, "body", &value)?.into_owned().into(),
        (Encoding::Base64, Some(value)) => {
            let bytes = STANDARD
                .decode(text_of(context, "base64", &value)?.replace(char::is_whitespace, ""));
            bytes
                .map_err(|error| context.error(format!("not base64: {error}")))?
                .into()
        }
    })
}

/// Server-sent events. A frame is text, or else JSON.
pub fn frames(context: StepContext<'_>, value: Option<Value>) -> Flow<Bytes> {
    let frame = |frame: &Value| {
        let data = frame.as_str().map_or_else(
            || frame.to_string(),
            |text| text.replace("\r\n", "\n").replace(['\n', '\r'], "\ndata: "),
        );
        format!("data: {data}\n\n")
    };
    match value {
        Some(Value::Array(frames)) => Ok(frames.iter().map(frame).collect::<String>().into()),
        Some(_) => Err(context.error("`stream` takes a list of frames")),
        None => Ok(Bytes::new()),
    }
}
