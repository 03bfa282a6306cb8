//! Results as text for people, and as files for programs.

pub mod file;
pub mod text;

pub use warpsweep::support::table::{self, json};
