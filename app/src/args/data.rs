//! Where the bars come from, and how to read them.

use std::path::{Path, PathBuf};

use clap::Args;
use data::{
    Columns, DateFormat, Decimal, Interval, Loaded, ReadOptions, Remark, Report, Session, Stamps,
    Timezone,
};
use warpsweep::Bars;

use crate::{Caller, Level, Mention, Result, input, text, units};

const SYNTHETIC_BARS: usize = 100_000;
const SYNTHETIC_SEED: u64 = 1;

#[derive(Args)]
#[command(next_help_heading = "Bars")]
pub struct DataArgs {
    /// A file or folder of bars, or fetched ones such as BTCUSDT:1m, in place of synthetic ones
    // Only `sweep` lets it be repeated.
    #[arg(long, value_name = "FILE", action = clap::ArgAction::Set)]
    pub(crate) data: Vec<PathBuf>,
    /// How many synthetic bars to make
    #[arg(long, value_name = "N", value_parser = units::count::<usize>)]
    pub(crate) bars: Option<usize>,
    #[command(flatten)]
    pub(crate) reading: ReadArgs,
}

/// Bars, with what was made of their file.
#[derive(Clone)]
pub struct Reading {
    pub bars: Bars,
    pub report: Report,
    pub remarks: Vec<Remark>,
}

impl From<Loaded> for Reading {
    fn from(Loaded { bars, report, remarks, .. }: Loaded) -> Self {
        Self { bars, report, remarks }
    }
}

impl Reading {
    pub fn tell(self, caller: &dyn Caller) -> Self {
        for Remark { is_warning, message, .. } in &self.remarks {
            caller.say(if *is_warning { Level::Warning } else { Level::Note }, message.clone());
        }
        self
    }
}

impl DataArgs {
    pub fn path(&self) -> Option<&Path> {
        self.paths().next()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.data.iter().map(PathBuf::as_path)
    }

    /// The name and the bars of each instrument. Without a file, there are so many `synthetic` ones.
    pub fn load(
        &self,
        caller: &dyn Caller,
        synthetic: Option<usize>,
    ) -> Result<Vec<(String, Bars)>> {
        if !self.data.is_empty() {
            let named = |path: &Path| {
                Ok((path.display().to_string(), self.read(Some(path))?.tell(caller).bars))
            };
            return self.paths().map(named).collect();
        }
        let count = self.bars.or(synthetic).unwrap_or(SYNTHETIC_BARS);
        let Reading { bars, report, .. } = self.reading.synthetic(count)?;
        let count = text::count(count as u64);
        let data = Mention::example("data", "FILE");
        caller.note(crate::message!("using {count} synthetic bars; ", data, " reads real ones"));
        Ok(vec![(report.format, bars)])
    }

    /// The bars at `path`, or else synthetic ones.
    pub fn read(&self, path: Option<&Path>) -> Result<Reading> {
        match (path, self.bars) {
            (Some(_), Some(_)) => {
                let [bars, data] = ["bars", "data"].map(Mention::named);
                Err(input!(bars, " counts synthetic bars, so it cannot go with ", data))
            }
            (Some(path), None) => self.reading.read(path),
            (None, count) => self.reading.synthetic(count.unwrap_or(SYNTHETIC_BARS)),
        }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Reading bars")]
pub struct ReadArgs {
    /// Build longer bars, such as 15m, 1h, 1d, 1w or 1mo
    #[arg(long, value_name = "INTERVAL")]
    resample: Option<Interval>,
    /// Insist on an adjusted close. Without this, prices are scaled by one wherever there is one
    #[arg(long)]
    adjust: bool,
    /// Leave the prices as printed, though there is an adjusted close
    #[arg(long, conflicts_with = "adjust")]
    no_adjust: bool,
    /// Drop faulty bars, keep the last of two for one time, and accept holes in fetched bars
    #[arg(long)]
    repair: bool,
    /// The symbol to read, where there are several
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
    /// The zone of times that name none, and the bars' own clock, such as America/New_York or +02:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    timezone: Option<Timezone>,
    /// The hours of a trading day, such as 09:30-16:00 or 18:00-17:00. Other bars are dropped
    #[arg(long, value_name = "HOURS")]
    session: Option<Session>,
    /// Which end of its bar a time gives: start or end [default: start]
    #[arg(long, value_name = "END")]
    stamps: Option<Stamps>,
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
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.resample = self.resample;
        (options.adjust, options.no_adjust) = (self.adjust, self.no_adjust);
        options.repair = self.repair;
        options.symbol.clone_from(&self.symbol);
        options.timezone.clone_from(&self.timezone);
        (options.session, options.stamps) = (self.session, self.stamps);
        options.date_format.clone_from(&self.date_format);
        options.decimal = self.decimal;
        options.columns.clone_from(&self.columns);
        options.interval = self.interval;
        options.sheet.clone_from(&self.sheet);
        options
    }

    pub fn read(&self, path: &Path) -> Result<Reading> {
        Ok(data::read(path, &self.options())?.into())
    }

    pub fn synthetic(&self, count: usize) -> Result<Reading> {
        if let Some(option) = self.option_for_a_file() {
            let [option, data] = [option, "data"].map(Mention::named);
            return Err(input!(
                option,
                " says how to read bars, so it needs ",
                data,
                " to name a file"
            ));
        }
        let mut loaded = data::read_made(data::synthetic(count, SYNTHETIC_SEED)?, &self.options())?;
        (loaded.report.format, loaded.report.timezone) = ("synthetic minutes".into(), "UTC".into());
        Ok(loaded.into())
    }

    /// An option that was given and means nothing for synthetic bars.
    fn option_for_a_file(&self) -> Option<&'static str> {
        let options = [
            ("adjust", self.adjust),
            ("repair", self.repair),
            ("symbol", self.symbol.is_some()),
            ("stamps", self.stamps.is_some()),
            ("date_format", self.date_format.is_some()),
            ("decimal", self.decimal.is_some()),
            ("columns", self.columns.is_some()),
            ("interval", self.interval.is_some()),
            ("sheet", self.sheet.is_some()),
        ];
        options.into_iter().find(|&(_, is_given)| is_given).map(|(option, _)| option)
    }
}
