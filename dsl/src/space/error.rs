//! Why a set of rows is refused. Each of these is the input's fault.

use super::RangeError;
use crate::limits::MAX_ROWS;
use crate::words::{amount, thousands};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpaceError {
    #[error("there is no param `{name}`: {help}")]
    UnknownParam { name: String, help: String },
    #[error("`{name}` has no value: {help}")]
    NoValue { name: String, help: String },
    #[error("`{0}` is given both a value and a range: keep one")]
    SetAndRange(String),
    #[error("`{name}` is {value:?}, which is not a finite 32-bit number")]
    NotFinite { name: String, value: f64 },
    #[error("the range of `{name}`: {fault}")]
    Range { name: String, fault: RangeError },
    #[error("--points is 0, and must be at least 1")]
    NoPoints,
    #[error("line {line} of the strategy: {complaint}")]
    Limit { line: usize, complaint: String },
    #[error("{require} fails{when}: choose other values with --set")]
    Require { require: String, when: String },
    #[error("the sweep has no rows: ask for at least 1")]
    NoRows,
    #[error(
        "the sweep has no row left: none of its {} passes {requires}; \
         change the ranges or the `require`",
        thousands(*tried)
    )]
    NoRowLeft { tried: u64, requires: String },
    #[error(
        "too few rows pass {requires} to draw them at random: {passed} of {} tried; \
         narrow the ranges, or loosen the `require`",
        thousands(*tried)
    )]
    TooNarrow { passed: u64, tried: u64, requires: String },
    #[error(
        "the grid has {} rows, and the limit is {}: sample it with --random N, or use larger steps",
        amount(*.0),
        thousands(MAX_ROWS)
    )]
    GridTooLarge(f64),
    #[error("a sweep of {} rows is past the limit of {}", thousands(*.0), thousands(MAX_ROWS))]
    TooManyRows(u64),
    #[error("row {}: {fault}", index + 1)]
    InRow { index: usize, fault: Box<SpaceError> },
}
