//! What a job came to, in each of the shapes that a front end may want.

use std::ops::Range;

use warpsweep::{Conclusion, Metrics, Report, Run, Trade};

use crate::output::table::{Cell, Column};
use crate::{Backtest, Caller, Failure, JobResult, Result, Study, input};

pub trait Outcome: Send + Sync {
    /// Its JSON.
    fn result(&self, caller: &dyn Caller) -> JobResult;

    /// What the command line prints.
    fn text(&self) -> String;

    /// What was traded, if anything was.
    fn backtest(&self) -> Option<&Backtest> {
        None
    }

    /// Its web page. `report` is that of the [`backtest`](Self::backtest).
    fn page(&self, _report: Report) -> Result<String> {
        Err(input!("this result has no report"))
    }

    /// The equity and trades that the IDE charts and Python returns.
    fn account(&self) -> Option<Account<'_>> {
        None
    }

    /// The sweep whose rows the IDE can export.
    fn rows(&self) -> Option<&Study> {
        None
    }

    /// Its line in the IDE's history, if it belongs there.
    fn headline(&self) -> Option<Headline> {
        None
    }

    /// What Python takes as frames, and not as JSON.
    fn tables(&self) -> Vec<Table<'_>> {
        Vec::new()
    }
}

pub struct Done {
    pub outcome: Box<dyn Outcome>,
    /// What went wrong once there was something to show.
    pub trouble: Option<Failure>,
}

impl Done {
    pub fn new(outcome: impl Outcome + 'static, ending: Result) -> Self {
        Self { outcome: Box::new(outcome), trouble: ending.err() }
    }
}

#[derive(Clone, Copy)]
pub struct Account<'a> {
    pub bars: &'a Range<usize>,
    pub equity: &'a [f64],
    pub trades: &'a [Trade],
    /// The lone run whose `plot` lines go with it.
    pub plotted: Option<&'a Run>,
}

impl<'a> From<&'a Run> for Account<'a> {
    fn from(run: &'a Run) -> Self {
        Self { bars: &run.bars, equity: &run.equity, trades: &run.trades, plotted: None }
    }
}

pub struct Headline {
    pub metrics: Option<Metrics>,
    pub conclusion: Option<Conclusion>,
}

pub struct Table<'a> {
    pub name: &'static str,
    pub columns: Vec<Column>,
    pub lines: Box<dyn Iterator<Item = Vec<Cell<'a>>> + Send + 'a>,
}
