//! The kernels that work bar by bar on the market, apart from the indicators.

pub mod clean;
pub mod compare;
pub mod extremes;
pub mod formula;
pub mod gather;
pub mod history;
pub mod logic;

/// The chunks that one step of a formula or a comparison covers.
pub const STRIP: usize = 8;
