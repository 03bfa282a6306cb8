//! How far one backtest can be trusted: its spread, its margin over costs, and its close calls.

use dsl::fixed::Fixed;
use dsl::graph::Varies;
use serde::Serialize;

use super::{Bootstrap, Evidence};
use crate::error::{Result, input};
use crate::settings::Resolved;
use crate::{Bars, Market, Reason, Run, Settings, Side, Strategy, Trade};

/// The result of [`Market::robustness`]. [`points`](Self::points) puts it in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Robustness {
    /// Intervals for the return and the drawdown, given trades and enough bars.
    pub bootstrap: Option<Bootstrap>,
    /// What the run paid on each side: the fee and the slippage.
    pub cost: f64,
    /// The cost a side at which the same trades would make nothing, if they profit at no cost.
    pub break_even_cost: Option<f64>,
    /// The bars that reached both a stop and the target, on which the loss was assumed.
    pub ambiguous_bars: usize,
    /// What stands behind its profit, had no other row been tried.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// How far the price went for and against a trade, as fractions of its entry price.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Excursion {
    /// The maximum favourable excursion, 0 or more.
    pub mfe: f64,
    /// The maximum adverse excursion, 0 or less.
    pub mae: f64,
}

impl Trade {
    fn sign(&self) -> f64 {
        if self.side == Side::Long { 1.0 } else { -1.0 }
    }

    /// Its excursions on the `bars` that it traded. The order of prices in a bar is unknown, so of
    /// a bar that it left before the close, only the open and the fill count.
    pub fn excursion(&self, bars: &Bars) -> Excursion {
        let held = self.entry_bar..self.exit_bar + usize::from(self.reason == Reason::End);
        let open = bars.open()[self.exit_bar];
        let high = bars.high()[held.clone()].iter().copied().fold(open, f32::max);
        let low = bars.low()[held].iter().copied().fold(open, f32::min);
        let gains = [high.into(), low.into(), self.exit_price]
            .map(|price: f64| self.sign() * (price / self.entry_price - 1.0));
        let extreme = |pick: fn(f64, f64) -> f64| gains.into_iter().fold(0.0, pick) + 0.0;
        Excursion { mfe: extreme(f64::max), mae: extreme(f64::min) }
    }
}

impl Market {
    /// Examines a run. `strategy` and `settings` are its own, and `seed` is for the bootstrap
    /// and the shuffles.
    pub fn robustness(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        run: &Run,
        seed: u64,
    ) -> Result<Robustness> {
        let resolved = settings.resolve(self.bars())?;
        if resolved.window() != run.bars || strategy.params().len() != run.params.len() {
            return Err(input!("a run must be examined with its own strategy and bars"));
        }
        let break_even_cost = break_even_cost(&run.trades, settings);
        let evidence = self.weigh_alone((strategy, settings, run), seed)?;
        Ok(Robustness {
            evidence: evidence.with_costs(&run.metrics, break_even_cost),
            bootstrap: run.trades.first().and_then(|_| Bootstrap::of(&run.equity, seed)),
            cost: settings.costs().a_side(),
            break_even_cost,
            ambiguous_bars: self.ambiguous_bars(strategy, &resolved, run)?,
        })
    }

    fn ambiguous_bars(&self, strategy: &Strategy, settings: &Resolved, run: &Run) -> Result<usize> {
        let bars = self.bars();
        // A stop that the open had already passed came first for certain.
        let inside_its_bar = |trade: &&Trade| {
            let level = trade.exit_price / (1.0 - trade.sign() * settings.terms.slippage);
            matches!(trade.reason, Reason::Stop | Reason::Trail)
                && level as f32 != bars.open()[trade.exit_bar]
        };
        let stopped: Vec<_> = run.trades.iter().filter(inside_its_bar).collect();
        let set_on: Vec<_> = stopped.iter().map(|trade| trade.exit_bar - 1).collect();
        let fractions = self.take_profit(strategy, settings, &run.params, &set_on)?;
        let reached = |&(trade, fraction): &(&&Trade, f32)| {
            let (entry, bar) = (trade.entry_price as f32, trade.exit_bar);
            fraction > 0.0
                && match trade.side {
                    Side::Long => bars.high()[bar] >= entry + entry * fraction,
                    Side::Short => bars.low()[bar] <= entry - entry * fraction,
                }
        };
        Ok(stopped.iter().zip(fractions).filter(reached).count())
    }

    /// The row's `take_profit` on each of the bars `at`, or nothing if it sets none.
    fn take_profit(
        &self,
        strategy: &Strategy,
        settings: &Resolved,
        values: &[f32],
        at: &[usize],
    ) -> Result<Vec<f32>> {
        let program = strategy.program();
        let (graph, rules) = (program.graph(), program.rules());
        let Some(node) = rules.take_profit.filter(|_| !at.is_empty()) else {
            return Ok(Vec::new());
        };
        if graph.varies(node) == Varies::Row {
            let mut fixed = Fixed::new(graph, [node]);
            fixed.set_row(values);
            return Ok(vec![fixed.value(node); at.len()]);
        }
        let series = self.series_of(program, &[node], values, settings)?.remove(0);
        Ok(at.iter().map(|&bar| series[bar]).collect())
    }
}

/// The fee at which these trades, with no slippage, would end where they began.
pub(super) fn break_even_cost(trades: &[Trade], settings: &Settings) -> Option<f64> {
    let mut cash = settings.cash;
    let returns = trades.iter().map(|trade| {
        let (sign, slip) = (trade.sign(), trade.sign() * settings.slippage);
        let size = trade.qty * trade.entry_price * (1.0 + settings.fee) / cash;
        cash += trade.pnl;
        let ratio = trade.exit_price / (1.0 - slip) / (trade.entry_price / (1.0 + slip));
        (trade.reason != Reason::Ruin)
            .then_some((size * sign * (ratio - 1.0), size * (ratio + 1.0)))
    });
    let returns: Vec<_> = returns.collect::<Option<_>>()?;
    let profits = |cost: f64| {
        let growth = |&(gain, turnover): &(f64, f64)| (gain - turnover * cost) / (1.0 + cost);
        returns.iter().map(|trade| libm::log1p(growth(trade))).sum::<f64>() > 0.0
    };
    profits(0.0).then(|| super::bisect(0.0..1.0, 44, profits).end)
}
