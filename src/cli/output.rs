//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use clap::error::{ContextKind, ContextValue};

use crate::check::Wire;
use crate::secrets::Secrets;
use crate::text;

/// The first error in writing to standard output.
static LOST_OUTPUT: OnceLock<io::Error> = OnceLock::new();

pub fn print(text: impl Display) {
    let mut out = anstream::stdout().lock();
    note(
        out.write_all(text.to_string().as_bytes())
            .and_then(|()| out.flush()),
    );
}

/// A reader that has gone away, like `head`, is no error.
fn note(written: io::Result<()>) {
    if let Err(error) = written
        && error.kind() != ErrorKind::BrokenPipe
    {
        let _ = LOST_OUTPUT.set(error);
    }
}

/// Tells of output that could not be written, and gives whether there was any.
pub fn complain_of_lost_output() -> bool {
    LOST_OUTPUT
        .get()
        .inspect(|error| complain(format!("cannot write to standard output: {error}")))
        .is_some()
}

/// An error may quote an argument or a line of a file, so what looks like a secret is hidden.
pub fn complain(message: String) {
    let red = anstyle::AnsiColor::Red.on_default().bold();
    let message = Secrets::new(&Wire::default().secret_prefixes)
        .redactor()
        .redact(&message);
    let message = format!("error: {}\n", text::printable(&message));
    let lines = message.split_inclusive('\n').map(|line| {
        line.strip_prefix("error:")
            .map_or(line.to_owned(), |rest| format!("{red}error{red:#}:{rest}"))
    });
    let _ = anstream::stderr().write_all(lines.collect::<String>().as_bytes());
}

/// Prints help or a mistake in the arguments, and gives the exit code.
pub fn explain_usage(mut error: clap::Error) -> u8 {
    // The name of a flag is safe to repeat, and so is what is too short for a secret or was nearly right.
    let is_near_miss = [
        ContextKind::SuggestedValue,
        ContextKind::SuggestedSubcommand,
    ]
    .into_iter()
    .any(|kind| error.get(kind).is_some());
    let is_safe = |word: &str| {
        let is_flag = word.starts_with('-') || word.starts_with(['<', '[']);
        (is_flag && !word.contains("://")) || word.len() < 6 || is_near_miss
    };
    for kind in [
        ContextKind::InvalidArg,
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
    ] {
        if matches!(error.get(kind), Some(ContextValue::String(word)) if !is_safe(word)) {
            error.insert(kind, ContextValue::String("…".to_owned()));
        }
    }
    let printed = error.print().and_then(|()| io::stdout().flush());
    if error.use_stderr() {
        return 2;
    }
    note(printed);
    0
}
