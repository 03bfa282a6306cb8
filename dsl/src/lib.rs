//! The strategy language: from source text to the plan that the engines run.
//!
//! [`compile`] parses and checks a strategy, and gives a [`Program`]. [`space`] makes the rows of
//! params to run it with.

pub mod builtins;
mod check;
pub mod diagnostic;
mod fit;
pub mod fixed;
pub mod graph;
mod interval;
pub mod limits;
pub mod obp;
pub mod plan;
mod program;
mod range;
pub mod samples;
pub mod space;
pub mod syntax;
pub mod timeline;
pub mod words;

pub use check::{compile, compile_expression, compile_expression_with};
pub use diagnostic::{Diagnostic, Diagnostics, Severity, Span};
pub use program::{Expression, Param, Passage, Plot, Program, Require};
