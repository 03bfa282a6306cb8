//! The limits on a strategy and on a sweep.

pub const MAX_SOURCE_BYTES: usize = 100 * 1024;
/// Brackets within brackets.
pub const MAX_NESTING: usize = 100;
pub const MAX_PARAMS: usize = 32;
/// The length of a window or a delay.
pub const MAX_LENGTH: u32 = 1_000_000;
/// A length that is paid for on every bar, or whose history each row keeps for itself.
pub const MAX_COSTLY_LENGTH: u32 = 4096;
pub const MAX_ROWS: u64 = 1_000_000_000;
/// The different intervals in a strategy's `on`s.
pub const MAX_INTERVALS: usize = 16;
