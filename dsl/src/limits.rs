//! The limits on a strategy and on a sweep.

use crate::diagnostic::Span;
use crate::graph::NodeId;

pub const MAX_SOURCE_BYTES: usize = 100 * 1024;
/// Brackets within brackets, and calls of functions within functions.
pub const MAX_NESTING: usize = 100;
pub const MAX_PARAMS: usize = 32;
/// With each call's own counted.
pub const MAX_VARIABLES: usize = 256;
/// The values and operations that writing out the calls of functions may add.
pub const MAX_WRITTEN_OUT: usize = 50_000;
/// The length of a window or a delay.
pub const MAX_LENGTH: u32 = 1_000_000;
/// A length that is paid for on every bar, or whose history each row keeps for itself.
pub const MAX_COSTLY_LENGTH: u32 = 4096;
pub const MAX_ROWS: u64 = 1_000_000_000;
/// The different intervals in a strategy's `on`s.
pub const MAX_INTERVALS: usize = 16;

/// A limit on an argument of `function` that is fixed for a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub node: NodeId,
    pub span: Span,
    pub function: &'static str,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Limit {
    Length,
    /// The function reads its whole window on every bar.
    CostlyLength,
    /// Each row keeps its own history of trade state and of variables.
    StateLength,
    /// Of the argument with this name.
    Positive(&'static str),
}

impl Bound {
    pub fn longest(&self) -> u32 {
        if self.limit == Limit::Length { MAX_LENGTH } else { MAX_COSTLY_LENGTH }
    }

    pub fn allows(&self, value: f32) -> bool {
        match self.limit {
            Limit::Positive(_) => value > 0.0,
            _ => value as u32 <= self.longest(),
        }
    }
}
