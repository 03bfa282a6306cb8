//! The strategy language: from source text to the plan that the engines run.

pub mod fixed;
pub mod graph;
