//! Groups of flags that several commands share, each with the step that acts on it.

mod data;
mod engine;
mod rows;
mod settings;
mod strategy;
pub mod units;

pub use data::{DataArgs, ReadArgs};
pub use engine::{EngineArgs, ResourceArgs};
pub use rows::RowArgs;
pub use settings::{SettingsArgs, WindowArgs};
pub use strategy::{RangeArgs, SetArgs, StrategyArg};
