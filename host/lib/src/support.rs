//! Plumbing that the programs of this workspace share with the library.

pub use ::data::{AtomicFile, write_atomically};
#[cfg(feature = "formats")]
pub use ::data::{ParquetWriter, Values};
pub use dsl::limits::MAX_ROWS;
pub use dsl::space::{Overrides, ParamRange};
pub use dsl::words;
