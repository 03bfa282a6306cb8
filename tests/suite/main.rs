//! The suites that span crates, as one binary that needs no files beside it.
//!
//! Tests with `gpu` in their name need a GPU, and those with `shared` need the reference material.
//! Both are ignored unless asked for, and fail if what they need is missing.
//!
//! | variable | sets |
//! |---|---|
//! | `WARPSWEEP_PROGRAMS` | how many random cases each test takes |
//! | `WARPSWEEP_SEED` | the seed of the first; a failure prints its own |
//! | `WARPSWEEP_SHARED` | the folder of the reference material |

mod conformance;
mod corners;
mod engines;
mod equivalence;
mod evolve;
mod fuzz;
mod library;
mod obp;
mod properties;
mod random;
mod totals;
mod validation;
mod variables;
mod worked;
