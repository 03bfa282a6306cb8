//! The account's terms and the bars that are measured.

use std::ops::Range;

use clap::Args;
use warpsweep::{Bars, Bound, Settings};

use super::units;
use crate::console;
use crate::failure::Result;

#[derive(Args)]
#[command(next_help_heading = "Bars")]
pub struct WindowArgs {
    /// The first bar measured: a UTC date or time, or a bar number
    #[arg(long, value_name = "WHEN")]
    from: Option<Bound>,
    /// The first bar no longer measured
    #[arg(long, value_name = "WHEN")]
    to: Option<Bound>,
}

impl WindowArgs {
    /// The bars chosen, with a note for a bar number that looks like a date.
    pub fn resolve(&self, bars: &Bars) -> Result<Range<usize>> {
        for (flag, bound) in [("from", self.from), ("to", self.to)] {
            bound.and_then(|bound| bound.note(flag)).into_iter().for_each(console::note);
        }
        Ok(bars.window(self.from, self.to)?)
    }
}

#[derive(Args)]
pub struct SettingsArgs {
    #[command(flatten)]
    window: WindowArgs,
    /// Drop entry signals before this bar [default: until the row's indicators are formed]
    #[arg(long, value_name = "N", help_heading = "Bars", value_parser = units::whole::<u32>)]
    warmup: Option<u32>,
    /// For annualising [default: from the bars' times]
    #[arg(long, value_name = "N", help_heading = "Bars", value_parser = units::number)]
    #[arg(allow_hyphen_values = true)]
    bars_per_year: Option<f64>,
    /// The starting equity [default: 10000]
    #[arg(long, value_name = "AMOUNT", help_heading = "Account", value_parser = units::number)]
    #[arg(allow_hyphen_values = true)]
    cash: Option<f64>,
    /// Paid on each fill, as 0.001, 0.1% or 10bp [default: 0.001]
    #[arg(long, value_name = "COST", help_heading = "Account", value_parser = units::cost)]
    #[arg(allow_hyphen_values = true)]
    fee: Option<f64>,
    /// How much worse than its price each fill is [default: 0.0005]
    #[arg(long, value_name = "COST", help_heading = "Account", value_parser = units::cost)]
    #[arg(allow_hyphen_values = true)]
    slippage: Option<f64>,
}

impl SettingsArgs {
    /// The settings, checked as far as they can be without the bars.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        settings.cash = self.cash.unwrap_or(settings.cash);
        settings.fee = self.fee.unwrap_or(settings.fee);
        settings.slippage = self.slippage.unwrap_or(settings.slippage);
        (settings.from, settings.to) = (self.window.from, self.window.to);
        (settings.warmup, settings.bars_per_year) = (self.warmup, self.bars_per_year);
        settings.validate()?;
        Ok(settings)
    }

    /// The bars measured. It prints any notes and warnings, so call it once.
    pub fn window(&self, bars: &Bars) -> Result<Range<usize>> {
        self.window.resolve(bars)
    }
}
