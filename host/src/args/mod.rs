//! Groups of flags that several commands share, each with the step that acts on it.

pub mod claude;
mod data;
mod engine;
mod report;
mod rows;
mod settings;
mod strategy;
mod study;

pub use data::{DataArgs, ReadArgs};
pub use engine::{EngineArgs, ResourceArgs};
pub use report::ReportArg;
pub use rows::RowArgs;
pub use settings::{SettingsArgs, WindowArgs};
pub use strategy::{RangeArgs, SetArgs, StrategyArg};
pub use study::{Study, StudyArgs};
pub use warpsweep::units;
