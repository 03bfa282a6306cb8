//! The account's terms and the bars that are measured.

use std::ops::Range;

use clap::{Args, ValueEnum};
use warpsweep::{Bars, Bound, Costs, Settings};

use crate::{Caller, Result, units};

#[derive(Args)]
#[command(next_help_heading = "Bars")]
pub struct WindowArgs {
    /// The first bar measured: a date or time on the bars' own clock, or a number such as bar:2024
    #[arg(long, value_name = "WHEN")]
    from: Option<Bound>,
    /// The first bar no longer measured
    #[arg(long, value_name = "WHEN")]
    to: Option<Bound>,
}

impl WindowArgs {
    /// The bars chosen, with a note for a bar number that looks like a date.
    pub fn resolve(&self, caller: &dyn Caller, bars: &Bars) -> Result<Range<usize>> {
        let window = self.of(bars)?;
        for (option, bound) in [("from", self.from), ("to", self.to)] {
            bound
                .and_then(|bound| bound.note(option))
                .into_iter()
                .for_each(|note| caller.note(note));
        }
        Ok(window)
    }

    pub fn of(&self, bars: &Bars) -> Result<Range<usize>> {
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
    /// The usual fee and slippage of a market, unless they are given
    #[arg(long, value_name = "MARKET", help_heading = "Account", ignore_case = true)]
    costs: Option<Usual>,
    /// Paid on each fill, as 0.001, 0.1% or 10bp [default: 0.001]
    #[arg(long, value_name = "COST", help_heading = "Account", value_parser = units::cost)]
    #[arg(allow_hyphen_values = true)]
    fee: Option<f64>,
    /// How much worse than its price each fill is [default: 0.0005]
    #[arg(long, value_name = "COST", help_heading = "Account", value_parser = units::cost)]
    #[arg(allow_hyphen_values = true)]
    slippage: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Usual {
    Crypto,
    Stocks,
    Fx,
    None,
}

impl SettingsArgs {
    /// The settings, checked as far as they can be without the bars.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default().with_costs(match self.costs {
            Some(Usual::Crypto) => Costs::CRYPTO,
            Some(Usual::Stocks) => Costs::STOCKS,
            Some(Usual::Fx) => Costs::FX,
            Some(Usual::None) => Costs::NONE,
            None => Costs::DEFAULT,
        });
        settings.cash = self.cash.unwrap_or(settings.cash);
        settings.fee = self.fee.unwrap_or(settings.fee);
        settings.slippage = self.slippage.unwrap_or(settings.slippage);
        (settings.from, settings.to) = (self.window.from, self.window.to);
        (settings.warmup, settings.bars_per_year) = (self.warmup, self.bars_per_year);
        settings.validate()?;
        Ok(settings)
    }

    /// The bars measured. It may warn, so call it once.
    pub fn window(&self, caller: &dyn Caller, bars: &Bars) -> Result<Range<usize>> {
        self.window.resolve(caller, bars)
    }
}
