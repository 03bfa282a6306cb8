//! Where the bars come from, and how to read them.

use std::path::{Path, PathBuf};

use clap::Args;
use warpsweep::Bars;
use warpsweep::data::{Columns, DateFormat, Decimal, Interval, Loaded, ReadOptions, Timezone};

use super::units;
use crate::console;
use crate::failure::{Result, input};
use crate::output::text;

const SYNTHETIC_BARS: usize = 100_000;
const SYNTHETIC_SEED: u64 = 1;

#[derive(Args)]
#[command(next_help_heading = "Bars")]
pub struct DataArgs {
    /// A file or folder of bars, or fetched ones such as BTCUSDT:1m, in place of synthetic ones
    // Only `sweep` lets it be repeated.
    #[arg(long, value_name = "FILE", action = clap::ArgAction::Set)]
    data: Vec<PathBuf>,
    /// How many synthetic bars to make
    #[arg(long, value_name = "N", conflicts_with = "data", value_parser = units::count::<usize>)]
    bars: Option<usize>,
    #[command(flatten)]
    reading: ReadArgs,
}

impl DataArgs {
    pub fn path(&self) -> Option<&Path> {
        self.paths().next()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.data.iter().map(PathBuf::as_path)
    }

    /// What to call each of [`load_all`](Self::load_all).
    pub fn names(&self) -> Vec<String> {
        let synthetic = self.data.is_empty().then(|| "synthetic minutes".into());
        self.paths().map(|path| path.display().to_string()).chain(synthetic).collect()
    }

    /// The bars of each instrument.
    pub fn load_all(&self) -> Result<Vec<Bars>> {
        let others = self.paths().skip(1).map(|path| Ok(self.reading.read(path)?.bars));
        [self.load()].into_iter().chain(others).collect()
    }

    pub fn load(&self) -> Result<Bars> {
        self.load_or_make(SYNTHETIC_BARS)
    }

    /// As [`load`](Self::load), with another default for the number of synthetic bars.
    pub fn load_or_make(&self, synthetic: usize) -> Result<Bars> {
        if let Some(path) = self.path() {
            return Ok(self.reading.read(path)?.bars);
        }
        if let Some(flag) = self.reading.flag_for_a_file() {
            return Err(input!("{flag} says how to read a file, so it needs --data FILE"));
        }
        let bars = warpsweep::synthetic_bars(self.bars.unwrap_or(synthetic), SYNTHETIC_SEED)?;
        let count = text::count(bars.len() as u64);
        console::note(format_args!("using {count} synthetic bars; --data FILE reads real ones"));
        match self.reading.resample {
            Some(interval) => Ok(bars.resample(interval, self.reading.timezone.as_ref())?),
            None => Ok(bars),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading bars")]
pub struct ReadArgs {
    /// Build longer bars, such as 15m, 1h, 1d, 1w or 1mo
    #[arg(long, value_name = "INTERVAL")]
    resample: Option<Interval>,
    /// Scale prices by the adjusted close
    #[arg(long)]
    adjust: bool,
    /// Drop faulty bars and keep the last of two for one time, instead of refusing the file
    #[arg(long)]
    repair: bool,
    /// The symbol to read, where there are several
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
    /// The zone of times that name none, such as America/New_York or +02:00 [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    timezone: Option<Timezone>,
    /// How times are written: dmy, mdy, ymd, a pattern such as %d.%m.%Y, or s, ms, us, ns, days, excel
    #[arg(long, value_name = "FORMAT")]
    date_format: Option<DateFormat>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// Which column is which: pairs such as close=Last,volume=7, or all in order, as time,open,high,low,close
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    columns: Option<Columns>,
    /// The length of a bar, for a file with no times
    #[arg(long)]
    interval: Option<Interval>,
    /// The sheet to read, where a workbook has bars on several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl ReadArgs {
    /// Reads bars, and prints the notes and warnings about them.
    pub fn read(&self, path: &Path) -> Result<Loaded> {
        let mut options = ReadOptions::default();
        options.resample = self.resample;
        options.adjust = self.adjust;
        options.repair = self.repair;
        options.symbol.clone_from(&self.symbol);
        options.timezone.clone_from(&self.timezone);
        options.date_format.clone_from(&self.date_format);
        options.decimal = self.decimal;
        options.columns.clone_from(&self.columns);
        options.interval = self.interval;
        options.sheet.clone_from(&self.sheet);
        let loaded = warpsweep::read_bars_with(path, &options)?;
        loaded.notes.iter().for_each(console::note);
        loaded.warnings.iter().for_each(console::warn);
        Ok(loaded)
    }

    /// A flag that was given and means nothing for synthetic bars.
    fn flag_for_a_file(&self) -> Option<&'static str> {
        let flags = [
            ("--adjust", self.adjust),
            ("--repair", self.repair),
            ("--symbol", self.symbol.is_some()),
            ("--timezone", self.timezone.is_some() && self.resample.is_none()),
            ("--date-format", self.date_format.is_some()),
            ("--decimal", self.decimal.is_some()),
            ("--columns", self.columns.is_some()),
            ("--interval", self.interval.is_some()),
            ("--sheet", self.sheet.is_some()),
        ];
        flags.into_iter().find(|&(_, is_given)| is_given).map(|(flag, _)| flag)
    }
}
