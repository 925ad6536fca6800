//! A request as a curl command.

use std::fmt::Write;

use crate::secrets::{KEPT_BYTES, Piece, Redactor};
use crate::target::Request;
use crate::text;

/// A command for a POSIX shell that sends the same bytes, with variables for the secrets.
pub fn command(request: &Request, redactor: &Redactor) -> Option<String> {
    let quoted = |text: &str| {
        let word = |piece| match piece {
            Piece::Text("") => String::new(),
            Piece::Text(text) => format!("'{}'", text.replace('\'', r"'\''")),
            Piece::Secret(name) => format!("\"${name}\""),
        };
        Some(
            redactor
                .split(text)
                .into_iter()
                .map(word)
                .collect::<String>(),
        )
        .filter(|word| !word.is_empty())
        .unwrap_or("''".to_owned())
    };
    let method = if request.method == "HEAD" {
        "--head".to_owned()
    } else {
        format!("-X {}", request.method)
    };
    let mut command = format!(
        "curl -sS --globoff {method} {}",
        quoted(request.url.as_str())
    );
    for (name, value) in &request.headers {
        let value = String::from_utf8_lossy(value.as_bytes());
        let header = if value.is_empty() {
            format!("{name};")
        } else {
            format!("{name}: {value}")
        };
        let _ = write!(command, " -H {}", text::line(&quoted(&header)));
    }
    let Some(body) = &request.body else {
        return Some(command);
    };
    if !request.headers.contains_key("content-type") {
        command.push_str(" -H content-type:");
    }
    match str::from_utf8(body) {
        _ if body.len() > KEPT_BYTES => None,
        Ok(text) if !text.contains(|c| c == '\n' || c == '\t' || text::is_hidden(c)) => {
            Some(format!("{command} --data-raw {}", quoted(text)))
        }
        _ => {
            let escape = |bytes: &[u8]| -> String {
                let byte = |byte: &u8| match byte {
                    b'\n' => r"\n".to_owned(),
                    b' '..=b'~' if !br"'\".contains(byte) => char::from(*byte).to_string(),
                    _ => format!(r"\0{byte:03o}"),
                };
                bytes.iter().map(byte).collect()
            };
            let mut data = String::new();
            for chunk in body.utf8_chunks() {
                for piece in redactor.split(chunk.valid()) {
                    data += &match piece {
                        Piece::Text(text) => escape(text.as_bytes()),
                        Piece::Secret(name) => format!("'\"${name}\"'"),
                    };
                }
                data += &escape(chunk.invalid());
            }
            Some(format!("printf %b '{data}' | {command} --data-binary @-"))
        }
    }
}
