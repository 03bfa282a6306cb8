//! Warpsweep.

#[doc(hidden)]
pub mod reference;
