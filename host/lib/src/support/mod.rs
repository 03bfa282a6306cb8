//! Plumbing that the programs of this workspace share with the library.
#![allow(missing_docs)]

mod cells;
pub mod charts;
mod engine_keys;
pub mod outputs;
mod search_folder;
mod search_json;
pub mod table;

#[cfg(feature = "claude")]
pub use ::data::http::is_loopback;
pub use ::data::{AtomicFile, write_atomically};
#[cfg(feature = "formats")]
pub use ::data::{ParquetWriter, Values};
pub use cells::Cells;
pub use dsl::limits::{MAX_ROWS, MAX_SOURCE_BYTES};
pub use dsl::space::{Overrides, ParamRange, Space};
pub use dsl::syntax::KEYWORDS;
pub use dsl::{Program, Severity, builtins, compile, words};
pub use engine_keys::EngineKeys;
pub use search_folder::SearchFolder;
pub use search_json::SearchJson;

pub use crate::plots::Plot;

/// The defaults of options that the library takes as plain arguments.
pub mod defaults {
    pub const SHUFFLES: usize = 200;
    pub const CLAUDE_EVERY: usize = 3;
    pub const CLAUDE_CALLS: u64 = 10;
}
