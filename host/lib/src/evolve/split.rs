//! Splits the bars into those that a search may see, and the holdout.

use std::ops::Range;

use data::message;

use super::genome::MeanBar;
use crate::error::{Error, Result, input};
use crate::settings::Resolved;
use crate::{Bars, Market, Run, Settings, Strategy};

/// The holdout is the last of so many parts of the chosen bars.
const PARTS: usize = 5;
const MIN_PERIOD_BARS: usize = 10;

/// The search's own market. It ends where the holdout begins, so not even the spacing of the later
/// bars can reach a result.
#[derive(Debug)]
pub(super) struct HoldoutSplit {
    pub market: Market,
    pub settings: Settings,
    pub bars: Range<usize>,
    pub holdout: Range<usize>,
    pub bar: MeanBar,
}

/// Where the holdout of these bars begins.
pub fn holdout_start(chosen: &Range<usize>) -> usize {
    chosen.end - chosen.len() / PARTS
}

impl HoldoutSplit {
    pub fn new(whole: &Market, settings: &Settings) -> Result<Self> {
        let chosen = settings.resolve(whole.bars())?.window();
        let split = holdout_start(&chosen);
        let market = whole.engine().upload(&first(whole.bars(), split)?)?;
        let (settings, bar) = (settings.clone(), MeanBar::of(market.bars(), chosen.start..split));
        Ok(Self { market, settings, bars: chosen.start..split, holdout: split..chosen.end, bar })
    }

    pub fn periods(&self, count: usize) -> Result<Vec<Resolved>> {
        let Range { start, end } = self.bars;
        if end - start < count * MIN_PERIOD_BARS {
            return Err(input!(
                "expected at least {} bars before the holdout, for {count} periods, found {}; \
                 choose more bars",
                count * MIN_PERIOD_BARS,
                end - start
            ));
        }
        Ok(self.settings.within(&self.bars).resolve(self.market.bars())?.periods(count))
    }

    /// Refuses a strategy that reads what these bars lack.
    pub fn check(&self, strategy: &Strategy) -> Result<()> {
        let program = strategy.program();
        self.market.check_columns(strategy.name(), |column| program.reads(column))?;
        let named = |why| match why {
            Error::Options(why) => message!(strategy.name(), ": ", why).into(),
            why => input!("{}: {why}", strategy.name()),
        };
        self.market.check_outside(program).map_err(named)
    }

    pub fn run(&self, strategy: &Strategy) -> Result<Run> {
        self.market.run(strategy, &self.settings.within(&self.bars))
    }
}

fn first(bars: &Bars, count: usize) -> Result<Bars> {
    let cut = |values: &[f32]| values[..count].to_vec();
    let [open, high, low, close] = [bars.open(), bars.high(), bars.low(), bars.close()].map(cut);
    let mut columns = bars.columns().to_vec();
    columns.iter_mut().for_each(|column| column.values.truncate(count));
    let (time, volume) = (bars.time()[..count].to_vec(), bars.volume().map(cut));
    let first = Bars::new(time, open, high, low, close, volume)?.with_columns(columns)?;
    Ok(first.with_calendar(bars.calendar().clone()))
}

impl Market {
    /// Backtests a strategy on the bars that a [`Search`](super::Search) would see: the first 80%
    /// of those chosen. Its figures say nothing of the holdout.
    pub fn run_before_holdout(&self, strategy: &Strategy, settings: &Settings) -> Result<Run> {
        self.check_unbound(strategy.program(), "cut")?;
        HoldoutSplit::new(self, settings)?.run(strategy)
    }
}
