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
//!
//! To keep data on a GPU between steps, name [`ToDevice`] as the target of an
//! [`indicator`](Market::indicator) or a [sweep](Market::sweep_rows), and pass [`View`]s along.
//! [`Engine::usage`] shows what has moved.
#![warn(missing_docs)]

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

mod bars;
mod basis;
#[cfg(feature = "claude")]
mod claude;
mod costs;
pub mod data;
mod engine;
mod error;
mod evolve;
mod indicator;
mod market;
mod metrics;
mod plots;
mod progress;
mod report;
mod rng;
mod run;
mod series;
mod settings;
mod strategy;
mod sweep;
mod target;
mod validation;
mod windows;

#[doc(hidden)]
#[allow(missing_docs)]
pub mod charts;
#[doc(hidden)]
pub mod shards;
#[doc(hidden)]
pub mod verify;

pub use ::data::{Bars, Bound, Mention, Message, Offer};
pub use bars::{read_bars, read_bars_with, synthetic_bars};
#[cfg(feature = "claude")]
pub use claude::{Claude, ClaudeError, ClaudeOptions};
pub use costs::Costs;
pub use engine::{Device, Engine, EngineKind, EngineOptions, Usage, devices};
pub use error::{Error, Result};
#[cfg(feature = "claude")]
pub use evolve::Advice;
pub use evolve::{Evolution, EvolveOptions, Generation, Search, Spent};
#[doc(hidden)]
pub use evolve::{State, holdout_start};
pub use indicator::Indicator;
pub use market::Market;
#[doc(hidden)]
pub use metrics::Unit;
pub use metrics::{Metric, Metrics};
#[doc(hidden)]
pub use plots::Plot;
pub use progress::Progress;
pub use report::Report;
pub use run::{Reason, Run, Side, Trade};
pub use series::{DeviceSeries, Series, View};
pub use settings::Settings;
pub use strategy::{Broker, Export, Outline, Param, Stage, Step, Strategy};
pub use sweep::{
    Batch, DeviceSweep, Filter, HeatMap, Objective, Row, Rows, Spread, Sweep, SweepOptions,
};
pub use target::{Target, ToDevice, ToHost};
pub use validation::{
    Baseline, Bootstrap, Cause, Choice, Conclusion, Deflated, Evidence, Excursion, Fold, Length,
    Neighbours, NextRow, Permutation, Robustness, Split, SweepVerdict, Trials, Validation, Verdict,
    WalkForward, WalkOptions,
};
