//! One backtest's curves and trades, kept so that its charts can be zoomed and its trades paged.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use app::output::table::{trade_cells, trade_columns};
use dsl::words::{clip, either};
use warpsweep::Plot;
use warpsweep::charts::{self, Columns, seconds};
use warpsweep::{Bars, Trade};

use crate::datasets::Holding;
use crate::fault::{Result, fault};
use crate::lock;
use crate::wire::{Charted, NumberedTrade, PlotLines, TradePage};

/// A plot is drawn over the prices if most of its values are within this factor of them.
const NEAR_PRICES: f32 = 1.5;
const SAMPLES: usize = 64;

pub struct Account {
    window: Range<usize>,
    equity: Vec<f64>,
    holding: Arc<Holding>,
    pub trades: Vec<Trade>,
    plots: Vec<Plot>,
    /// The latest column sorted by and its rising order, for the next page.
    order: Mutex<Option<(usize, Arc<[usize]>)>>,
}

impl Account {
    pub fn new(account: app::Account, holding: Arc<Holding>, plots: Vec<Plot>) -> Self {
        let (window, equity, trades) =
            (account.bars.clone(), account.equity.into(), account.trades.into());
        Self { window, equity, holding, trades, plots, order: Mutex::default() }
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        let plots: usize = self.plots.iter().map(|plot| size_of_val(&plot.values[..])).sum();
        2 * size_of_val(&self.equity[..]) + size_of_val(&self.trades[..]) + plots
    }

    /// The bars between two times in seconds, and one more at each end, so that lines leave the picture.
    pub fn chart(&self, bars: &Bars, [from, to]: [f64; 2], columns: usize) -> Charted {
        let (first, time) = (self.window.start, &bars.time()[self.window.clone()]);
        let start = time.partition_point(|&time| seconds(time) < from);
        let end = time.partition_point(|&time| seconds(time) <= to).max(start);
        let view = first + start.saturating_sub(1)..first + time.len().min(end + 1);
        let chart = Columns::new(bars, view.clone(), columns);

        let curves = [&self.equity, &self.holding.equity].map(|curve| &curve[..view.end - first]);
        let [own, held] = curves.map(charts::drawdown);
        // Trades follow one another, so both their entries and their exits are in order.
        let later =
            &self.trades[self.trades.partition_point(|trade| trade.exit_bar < view.start)..];
        let trades = &later[..later.partition_point(|trade| trade.entry_bar < view.end)];
        let plot = |plot: &Plot| PlotLines {
            label: clip(&plot.label).into(),
            overlay: is_near_prices(plot, bars),
            lines: chart.lines(plot.first, &[&plot.values]),
        };
        Charted {
            whole: [time[0], time[time.len() - 1]].map(seconds),
            clock: charts::Clock::of(bars),
            bars: end - start,
            candles: chart.candles(),
            equity: chart.lines(first, &curves),
            drawdown: chart.lines(first, &[&own, &held]),
            plots: self.plots.iter().map(plot).collect(),
            marks: charts::marks(bars, trades),
            trades: trades.len(),
        }
    }

    /// The trades at these places of the order by `key`.
    pub fn page(
        &self,
        bars: &Bars,
        key: &str,
        descending: bool,
        places: Range<usize>,
    ) -> Result<TradePage> {
        let total = self.trades.len();
        let order = (key != "number").then(|| self.order(bars, key)).transpose()?;
        let trades = (places.start.min(total)..places.end.min(total)).map(|place| {
            let place = if descending { total - 1 - place } else { place };
            let index = order.as_ref().map_or(place, |order| order[place]);
            NumberedTrade::new(index + 1, &self.trades[index], bars)
        });
        Ok(TradePage { total, trades: trades.collect() })
    }

    fn order(&self, bars: &Bars, key: &str) -> Result<Arc<[usize]>> {
        let names = trade_columns().map(|column| column.name);
        let column = names.iter().position(|name| name == key).ok_or_else(|| {
            let names: Vec<_> =
                ["number"].into_iter().chain(names.iter().map(String::as_str)).collect();
            fault!(Input, "expected to sort by {}, found `{}`", either(&names), clip(key))
        })?;
        let mut latest = lock(&self.order);
        if let Some((_, order)) = latest.as_ref().filter(|(sorted, _)| *sorted == column) {
            return Ok(order.clone());
        }
        let keys: Vec<_> =
            self.trades.iter().map(|trade| trade_cells(trade, bars)[column]).collect();
        let mut order: Vec<_> = (0..keys.len()).collect();
        order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).expect("cells are finite"));
        Ok(latest.insert((column, order.into())).1.clone())
    }
}

fn is_near_prices(plot: &Plot, bars: &Bars) -> bool {
    let closes = bars.close().iter().skip(plot.first);
    let ratios = plot.values.iter().zip(closes).step_by(plot.values.len() / SAMPLES + 1);
    let near: Vec<_> = ratios
        .map(|(value, close)| (1.0 / NEAR_PRICES..NEAR_PRICES).contains(&(value / close)))
        .collect();
    near.iter().filter(|&&near| near).count() * 10 > near.len() * 9
}
