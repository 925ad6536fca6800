//! Printing a line of the checklist.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::status::State;
use crate::cli::output::print;
use crate::runner::Run;

const GOOD: Style = AnsiColor::Green.on_default();
const LACKING: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

pub fn print_state(state: State, words: impl Display) {
    let style = match state {
        State::Ok => GOOD,
        State::Optional => Style::new(),
        State::Missing | State::Unknown => LACKING,
        State::Broken | State::Unusable => BAD,
    };
    print_labelled(style, state.label(), words);
}

pub fn print_warning(words: impl Display) {
    print_labelled(LACKING, "warning", words);
}

fn print_labelled(style: Style, label: &str, words: impl Display) {
    print(format_args!("{style}{label:<8}{style:#} {words}\n"));
}

/// Words that may be a target's, made safe to print.
pub fn redacted(run: &Run, words: &str) -> String {
    run.secrets.redactor().short_line(words, 400)
}
