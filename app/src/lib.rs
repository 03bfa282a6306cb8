//! What the command line, the IDE's server and Python share: each job's request and result, once.
//!
//! A request is a struct of flags, with their defaults, help and checks. The command line parses
//! it from its arguments, and the others from words, through [`keys`]. A [`Job`] does the work for
//! a [`Caller`], which supplies the strategy and the bars and shows the progress. Its [`Outcome`]
//! gives the JSON, the text, the tables and the report.

pub mod args;
mod backtest;
mod caller;
mod failure;
pub mod figures;
pub mod jobs;
pub mod keys;
mod outcome;
pub mod output;
pub mod text;
pub mod units;

pub use backtest::{Backtest, Instrument, Study};
pub use caller::{Caller, Cluster, Form, Level, Stage, Work};
pub use data::{Mention, Message, Offer, message};
pub use failure::{Failure, Result};
pub use jobs::{Job, JobResult, Kind, Pace};
pub use outcome::{Account, Done, Headline, Outcome, Table};
