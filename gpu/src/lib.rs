//! Device memory and launches.
