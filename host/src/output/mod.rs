//! Results as text for people, and as files for programs.

pub mod file;
mod parquet;
pub mod text;

pub use warpsweep::support::table::{self, csv, json};
