//! The values of a case: `$variables`, the templates that use them, and their limits.

pub mod expr;
mod scope;
mod size;
mod template;

pub use expr::Piece;
pub use scope::{Cause, Scope, unique_ending};
pub use size::Size;
pub use template::{Form, Template, Unfilled, as_text, fill_text};

/// Of a variable, an action or a feature.
pub type Name = std::sync::Arc<str>;
