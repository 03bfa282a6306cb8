//! Backtests and parameter sweeps, on the CPU or an NVIDIA GPU, with the same bits on both.

mod bars;
mod error;
mod metrics;
mod progress;
mod settings;
mod strategy;

#[doc(hidden)]
pub mod reference;
#[doc(hidden)]
pub mod staged;

pub use bars::{read_bars, synthetic_bars};
pub use data::{Bars, Bound};
pub use error::{Error, Result};
pub use metrics::{Metric, Metrics};
pub use progress::Progress;
pub use settings::Settings;
pub use strategy::Strategy;
