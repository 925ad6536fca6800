//! Events: reading them, waiting for one, and showing that one did not come.

pub mod claims;
pub mod inbox;
pub mod wait;
