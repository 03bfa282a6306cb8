//! What a job needs from the front end that asked for it.

use std::path::Path;
use std::time::{Duration, Instant};

use warpsweep::shards::Shard;
use warpsweep::{Bars, Market, Metrics, Progress, Settings, Strategy};

use crate::args::{DataArgs, EngineArgs, Reading};
use crate::{Instrument, Mention, Message, Outcome, Result, Study};

/// The front ends. They differ in a few options, and in how much of a result they take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Terminal,
    Ide,
    Python,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    /// How the work is going. Only a terminal shows it.
    Log,
    /// Something was done to the input.
    Note,
    /// The result may be wrong.
    Warning,
}

/// Shows a stage of the work until it is dropped.
pub type Stage = Option<Box<dyn Send>>;

/// Checks a job against each instrument's name and bars, and gives its size in seconds of one core.
pub type Work<'a> = &'a mut dyn FnMut(&[(&str, &Bars)]) -> Result<f64>;

pub trait Caller: Sync {
    fn form(&self) -> Form;

    /// An option, as this front end's user writes it.
    fn spell(&self, mention: &Mention) -> String;

    fn say(&self, level: Level, message: Message);

    /// Counts the job's rows, and cancels it.
    fn progress(&self) -> Progress;

    /// From now on, Ctrl-C cancels the work and does not end the program.
    fn catch_interrupts(&self) {}

    /// What the job is doing, and how many rows' worth of work it has left, if that is known.
    fn doing(&self, label: &str, rows_left: Option<f64>) -> Stage;

    /// How far a download is.
    fn downloaded(&self, _files: usize, _planned: usize, _bytes: u64) {}

    /// How long a part of the job took.
    fn took(&self, _part: &'static str, _start: Instant, _length: Duration) {}

    /// Compiles the next strategy that the request names.
    fn strategy(&self, name: &Path) -> Result<Strategy>;

    /// Params' names and one row's values after another's, in place of the file of `rows`.
    fn listed_rows(&self) -> Option<(Vec<String>, Vec<f32>)> {
        None
    }

    /// The first instrument's bars, on no engine.
    fn read(&self, data: &DataArgs) -> Result<Reading> {
        data.read(data.path())
    }

    /// The bars, on an engine that suits the `work`.
    fn instruments(&self, data: &DataArgs, on: &EngineArgs, work: Work) -> Result<Vec<Instrument>>;

    /// That of the job's bars, which the IDE keeps with each result.
    fn fingerprint(&self) -> Option<String> {
        None
    }

    fn buy_and_hold(&self, market: &Market, settings: &Settings) -> Result<Metrics> {
        Ok(market.buy_and_hold(settings)?)
    }

    /// Shows a result while the work goes on.
    fn publish(&self, _outcome: &dyn Outcome) {}

    fn cluster(&self) -> Option<&dyn Cluster> {
        None
    }

    /// The command that repeats the job, for a report.
    fn command(&self) -> String {
        String::new()
    }
}

/// Does a study's backtests on other machines.
pub trait Cluster {
    /// Every row, which it also writes to `out`.
    fn sweep(&self, study: &Study, out: Option<&Path>) -> Result<Shard>;

    /// The best score on each shuffled history.
    fn scores(&self, study: &Study, shuffles: usize) -> Result<Vec<Option<f64>>>;
}

impl dyn Caller + '_ {
    pub fn is_ide(&self) -> bool {
        self.form() == Form::Ide
    }

    pub fn log(&self, message: impl Into<Message>) {
        self.say(Level::Log, message.into());
    }

    pub fn note(&self, message: impl Into<Message>) {
        self.say(Level::Note, message.into());
    }

    pub fn warn(&self, message: impl Into<Message>) {
        self.say(Level::Warning, message.into());
    }

    pub fn worded(&self, message: &Message) -> String {
        message.worded(|mention| self.spell(mention))
    }

    /// The handle that Ctrl-C cancels from now on.
    pub fn interruptible(&self) -> Progress {
        self.catch_interrupts();
        self.progress()
    }

    pub fn timed<T>(&self, part: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.took(part, start, start.elapsed());
        result
    }

    /// The instruments, where `work` checks and sizes the job for one instrument's bars.
    pub fn open(
        &self,
        data: &DataArgs,
        engine: &EngineArgs,
        mut work: impl FnMut(&Bars) -> Result<f64>,
    ) -> Result<Vec<Instrument>> {
        self.instruments(data, engine, &mut |all| match all {
            [(_, only)] => work(only),
            _ => all.iter().map(|(name, bars)| work(bars).map_err(|fault| fault.at(name))).sum(),
        })
    }
}
