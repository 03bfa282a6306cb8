//! Results as text for people, and as files for programs.

mod csv;
pub mod file;
pub mod json;
mod number;
mod parquet;
pub mod table;
pub mod text;
