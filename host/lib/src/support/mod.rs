//! Plumbing that the programs of this workspace share with the library.
#![allow(missing_docs)]

mod cells;
pub mod charts;
mod glossary;
pub mod table;

pub use ::data::{AtomicFile, write_atomically};
#[cfg(feature = "formats")]
pub use ::data::{ParquetWriter, Values};
pub use cells::Cells;
pub use dsl::limits::{MAX_ROWS, MAX_SOURCE_BYTES};
pub use dsl::space::{Overrides, ParamRange, Space};
pub use dsl::syntax::KEYWORDS;
pub use dsl::{Program, Severity, builtins, compile, words};
pub use glossary::Gloss;

pub use crate::plots::Plot;
