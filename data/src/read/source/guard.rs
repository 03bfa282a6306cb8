//! The libraries for binary formats can panic on a damaged file. The user gets an error instead.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::Result;
use crate::error::input;
use crate::text::printable;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Makes one call into the library for `format`. This crate's own code stays outside, so that its
/// faults are not hidden.
pub fn guarded<T, E: Display>(format: &str, call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(false);
    let cause = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => printable(&cause.to_string()).chars().take(200).collect(),
        Err(_) => String::from("its parts do not fit together"),
    };
    Err(input!("cannot read it as {format} ({cause}); it may be damaged or cut short"))
}
