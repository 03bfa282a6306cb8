//! Groups of options that several requests share, each with the step that acts on it.

mod claude;
mod data;
mod engine;
mod report;
mod rows;
mod rows_file;
mod settings;
mod strategy;
mod study;

pub use claude::{ClaudeArgs, DraftArgs};
pub use data::{DataArgs, ReadArgs, Reading};
pub use engine::{EngineArgs, ResourceArgs};
pub use report::{JsonArg, ReportArg, write_report};
pub use rows::RowArgs;
pub use settings::{SettingsArgs, WindowArgs};
pub use strategy::{RangeArgs, SetArgs, StrategyArg};
pub use study::{RankArgs, StudyArgs};
