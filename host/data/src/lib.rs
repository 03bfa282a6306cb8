//! Price bars.
