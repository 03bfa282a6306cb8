//! Results as files for programs.

mod account;
mod file;
mod in_use;
pub mod table;

pub use account::AccountFiles;
pub use file::{Destination, TableFile, write_whole};
pub use in_use::{InUse, check_writable};
