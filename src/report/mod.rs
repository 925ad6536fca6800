//! A small renderer for each format. They show what the judge decided, and decide nothing.

mod files;
mod github;
mod html;
mod junit;
mod markdown;
mod marks;
mod merge;
mod scripts;
mod state_chart;
mod summary;
mod terminal;
mod view;

pub use files::{OldReports, paths, read};
pub use github::Annotations;
pub use junit::Junit;
pub use markdown::Markdown;
pub use merge::merge;
pub use terminal::{Terminal, Trace};
