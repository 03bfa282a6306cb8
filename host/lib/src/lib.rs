//! Warpsweep.
