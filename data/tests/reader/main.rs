//! The reader from outside: bytes in, and bars or a message out.

mod adjusted;
mod archives;
#[cfg(feature = "full")]
mod binary;
mod calendar;
mod common;
mod fuzz;
mod properties;
mod reshape;
mod rows;
#[cfg(feature = "full")]
mod shared;
mod spellings;
mod unclear;
mod volumes;
