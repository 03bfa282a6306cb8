//! The bars that a search may see, apart from those that it may not.

use std::ops::Range;

use data::Column;

use crate::error::{Result, input};
use crate::settings::Resolved;
use crate::{Bars, Bound, Market, Run, Settings, Strategy};

/// The holdout is the last of so many parts of the chosen bars.
const PARTS: usize = 5;
const LEAST_PERIOD_BARS: usize = 10;

/// The search's own market. It ends where the holdout begins, so not even the spacing of the later
/// bars can reach a result.
#[derive(Debug)]
pub(super) struct Ground {
    pub market: Market,
    /// With the bars a year settled, so that every window is annualised alike.
    settings: Settings,
    pub bars: Range<usize>,
    pub holdout: Range<usize>,
}

/// Where the holdout of these bars begins.
pub(crate) fn holdout_start(chosen: &Range<usize>) -> usize {
    chosen.end - chosen.len() / PARTS
}

impl Ground {
    pub fn new(whole: &Market, settings: &Settings) -> Result<Self> {
        let chosen = settings.resolve(whole.bars())?.window();
        let split = holdout_start(&chosen);
        let market = whole.engine().upload(&first(whole.bars(), split)?)?;
        let year = settings.bars_per_year.unwrap_or_else(|| market.bars().bars_per_year());
        let settings = Settings { bars_per_year: Some(year), ..settings.clone() };
        Ok(Self { market, settings, bars: chosen.start..split, holdout: split..chosen.end })
    }

    pub fn within(&self, bars: &Range<usize>) -> Settings {
        let (from, to) = (Some(Bound::Bar(bars.start)), Some(Bound::Bar(bars.end)));
        Settings { from, to, ..self.settings.clone() }
    }

    pub fn periods(&self, count: usize) -> Result<Vec<Resolved>> {
        let Range { start, end } = self.bars;
        if end - start < count * LEAST_PERIOD_BARS {
            return Err(input!(
                "expected at least {} bars before the holdout, for {count} periods, found {}; \
                 choose more bars",
                count * LEAST_PERIOD_BARS,
                end - start
            ));
        }
        Ok(self.within(&self.bars).resolve(self.market.bars())?.periods(count))
    }

    /// Refuses a strategy that reads what these bars lack.
    pub fn check(&self, strategy: &Strategy) -> Result<()> {
        let program = strategy.program();
        self.market.check_columns(strategy.name(), |column| program.reads(column))?;
        self.market.check_outside(program).map_err(|why| input!("{}: {why}", strategy.name()))
    }

    pub fn run(&self, strategy: &Strategy) -> Result<Run> {
        self.market.run(strategy, &self.within(&self.bars))
    }
}

fn first(bars: &Bars, count: usize) -> Result<Bars> {
    let [open, high, low, close] =
        [bars.open(), bars.high(), bars.low(), bars.close()].map(|prices| prices[..count].to_vec());
    let volume = bars.volume().map(|volume| volume[..count].to_vec());
    let cut = |Column { name, values }: &Column| Column {
        name: name.clone(),
        values: values[..count].to_vec(),
    };
    let cut_bars = Bars::new(bars.time()[..count].to_vec(), open, high, low, close, volume)?;
    Ok(cut_bars.with_columns(bars.columns().iter().map(cut).collect())?)
}

impl Market {
    /// Backtests a strategy on the bars that a [`Search`](super::Search) would see: the first 80%
    /// of those chosen. Its figures say nothing of the holdout.
    pub fn run_before_holdout(&self, strategy: &Strategy, settings: &Settings) -> Result<Run> {
        self.check_unbound(strategy.program(), "cut")?;
        Ground::new(self, settings)?.run(strategy)
    }
}
