//! The libraries for binary formats can panic on a damaged file. The user gets an error instead.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use crate::error::input;
use crate::text::printable;
use crate::{Error, Result};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread is about to become an error. A program's panic hook can ask, and
/// keep quiet.
pub fn is_panic_caught() -> bool {
    IS_CATCHING.get()
}

/// Makes one call into the library for `format`. This crate's own code stays outside, so that its
/// faults are not hidden.
pub fn catch_panic<T, E: Display>(format: &str, call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    IS_CATCHING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(false);
    let outcome = outcome.map_err(|_| unreadable(format, "its parts do not fit together"))?;
    outcome.map_err(|cause| unreadable(format, cause))
}

pub fn unreadable(format: &str, cause: impl Display) -> Error {
    let cause: String = printable(&cause.to_string()).chars().take(200).collect();
    input!("cannot read it as {format} ({cause}); it may be damaged or cut short")
}
