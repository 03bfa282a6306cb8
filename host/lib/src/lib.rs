//! Backtests and parameter sweeps, on the CPU or an NVIDIA GPU, with the same bits on both.
//!
//! Compile a [`Strategy`], put [`Bars`] on an [`Engine`], and use the [`Market`] that this gives to
//! [`run`](Market::run) one row of params or to [`sweep`](Market::sweep) many.
//!
//! ```
//! use warpsweep::{Engine, Metric, Settings, Strategy, SweepOptions};
//!
//! let strategy = Strategy::compile(
//!     "param n = 50 in [20, 200] step 20
//!      enter_long when close > sma(close, n)
//!      exit_long when close < sma(close, n)",
//! )?;
//! let market = Engine::cpu()?.upload(&warpsweep::synthetic_bars(5_000, 1)?)?;
//! let settings = Settings::default();
//!
//! let sweep = market.sweep(&strategy, &settings, &SweepOptions::default())?;
//! let best = &sweep.top[0];
//! let run = market.run(&strategy.set("n", best.params[0]), &settings)?;
//! assert_eq!(run.metrics.get(Metric::Sharpe), best.metrics.get(Metric::Sharpe));
//! # Ok::<(), warpsweep::Error>(())
//! ```

mod bars;
mod dice;
mod engine;
mod error;
mod indicator;
mod market;
mod metrics;
mod progress;
mod report;
mod run;
mod settings;
mod strategy;
mod sweep;
mod validation;

#[doc(hidden)]
pub mod reference;
#[doc(hidden)]
pub mod staged;
#[doc(hidden)]
pub mod verify;
#[doc(hidden)]
pub mod workloads;

pub use bars::{read_bars, read_bars_with, synthetic_bars};
#[cfg(feature = "formats")]
pub use data::fetch;
pub use data::{Bars, Bound, Interval, Loaded, ReadOptions, Timezone};
pub use engine::{Device, Engine, EngineKind, EngineOptions, devices};
pub use error::{Error, Result};
pub use indicator::{Indicator, Series};
pub use market::Market;
pub use metrics::{Metric, Metrics};
pub use progress::Progress;
pub use report::Report;
pub use run::{Reason, Run, Side, Trade};
pub use settings::Settings;
pub use strategy::Strategy;
pub use sweep::{Batch, Filter, HeatMap, Objective, Row, Rows, Spread, Sweep, SweepOptions};
pub use validation::{
    Bootstrap, Choice, Conclusion, Deflated, Excursion, Finding, Fold, Length, Neighbours,
    Permutation, Robustness, Split, Trials, Verdict, WalkForward, WalkOptions,
};
