//! The parts that several requests share, and the library's options that they stand for.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Deserialize;
use utoipa::ToSchema;
use warpsweep::data::ReadOptions;
use warpsweep::{Strategy, SweepOptions};

use crate::fault::{Fault, Result, fault};

/// An option's text, read as the command line reads its flag.
pub fn parsed<T>(option: &str, text: &Option<String>) -> Result<Option<T>>
where
    T: FromStr<Err: Into<Fault>>,
{
    let value = text.as_deref().map(str::parse).transpose();
    value.map_err(|why: T::Err| why.into().of_option(option))
}

/// Which bars, and how to read them. The options are the command line's.
#[derive(Clone, Default, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DataRef {
    /// One of `GET /data`. Without it, synthetic minutes.
    pub name: Option<String>,
    /// How many synthetic minutes: 100,000 by default.
    pub bars: Option<usize>,
    resample: Option<String>,
    #[serde(default)]
    adjust: bool,
    #[serde(default)]
    repair: bool,
    symbol: Option<String>,
    timezone: Option<String>,
    date_format: Option<String>,
    decimal: Option<String>,
    columns: Option<String>,
    interval: Option<String>,
    sheet: Option<String>,
}

impl DataRef {
    pub fn options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        (options.adjust, options.repair) = (self.adjust, self.repair);
        (options.symbol, options.sheet) = (self.symbol.clone(), self.sheet.clone());
        options.resample = parsed("resample", &self.resample)?;
        options.timezone = parsed("timezone", &self.timezone)?;
        options.date_format = parsed("date_format", &self.date_format)?;
        options.decimal = parsed("decimal", &self.decimal)?;
        options.columns = parsed("columns", &self.columns)?;
        options.interval = parsed("interval", &self.interval)?;
        Ok(options)
    }

    pub fn check_synthetic(&self) -> Result<()> {
        let Self { bars, resample, timezone, .. } = self.clone();
        match *self == (Self { bars, resample, timezone, ..Self::default() }) {
            true => Ok(()),
            false => Err(fault!(
                Input,
                "synthetic bars take only `bars`, `resample` and `timezone`; `name` chooses a file"
            )),
        }
    }
}

/// The account's terms, and the bars that are measured.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// 10,000 by default.
    cash: Option<f64>,
    /// A fraction of each fill: 0.001 by default.
    fee: Option<f64>,
    /// A fraction of each price: 0.0005 by default.
    slippage: Option<f64>,
    /// A UTC date or time, or digits for a bar number.
    from: Option<String>,
    /// The first bar that is no longer measured.
    to: Option<String>,
    warmup: Option<u32>,
    bars_per_year: Option<f64>,
}

impl Settings {
    pub fn checked(&self) -> Result<warpsweep::Settings> {
        let mut settings = warpsweep::Settings::default();
        settings.cash = self.cash.unwrap_or(settings.cash);
        settings.fee = self.fee.unwrap_or(settings.fee);
        settings.slippage = self.slippage.unwrap_or(settings.slippage);
        (settings.from, settings.to) = (parsed("from", &self.from)?, parsed("to", &self.to)?);
        (settings.warmup, settings.bars_per_year) = (self.warmup, self.bars_per_year);
        settings.validate()?;
        Ok(settings)
    }
}

/// Which rows a sweep tries, and how it ranks them.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rows {
    /// Other ranges for some params.
    #[serde(default)]
    range: BTreeMap<String, ParamRange>,
    /// The values of a range with no step: 10 by default.
    points: Option<u32>,
    /// So many random rows, in place of the grid.
    random: Option<u64>,
    /// Of random rows, the verdict's sample and shuffles.
    #[serde(default)]
    pub seed: u64,
    /// A metric, an expression of metrics, or `plateau`. `sharpe` by default.
    by: Option<String>,
    /// Only rows that pass it are ranked.
    #[serde(rename = "where")]
    filter: Option<String>,
    #[serde(default)]
    min_trades: u32,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ParamRange {
    lo: f64,
    hi: f64,
    step: Option<f64>,
}

impl Rows {
    pub fn apply(&self, mut strategy: Strategy) -> Result<(Strategy, SweepOptions)> {
        for (name, &ParamRange { lo, hi, step }) in &self.range {
            strategy = strategy.range(name, lo, hi, step);
        }
        if let Some(points) = self.points {
            strategy = strategy.points(points);
        }
        let mut options = SweepOptions::default();
        let random = self.random.map(|count| warpsweep::Rows::random(count, self.seed));
        (options.rows, options.min_trades) = (random.unwrap_or_default(), self.min_trades);
        options.by = parsed("by", &self.by)?.unwrap_or_default();
        options.filter = parsed("where", &self.filter)?;
        options.validate(&strategy)?;
        Ok((strategy, options))
    }
}
