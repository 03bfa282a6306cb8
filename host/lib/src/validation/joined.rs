//! A walk-forward's account: stretches of the chosen rows' own runs, compounded one on another.

use std::ops::Range;

use vm::record::Totals;

use super::returns::bar_return;
use crate::metrics::Basis;
use crate::windows::Traced;
use crate::{Metrics, Reason, Settings, Side, Trade};

/// A run on one test window, in multiples of its equity at the close before.
#[derive(Clone, Default)]
pub(super) struct Leg {
    equity: Vec<f64>,
    /// One that is open at either end is cut there, at the close.
    trades: Vec<Trade>,
    /// The signed share of the equity in a position, at the close before and at the last.
    held: [f64; 2],
    exposed_bars: u32,
    flags: u32,
}

impl Leg {
    pub fn flat(bars: usize) -> Self {
        Self { equity: vec![1.0; bars], ..Self::default() }
    }

    /// What cuts windows out of `run`, which must start before any of them.
    pub fn cutter(run: &Traced, closes: &[f32]) -> impl Fn(&Range<usize>) -> Self {
        let (equity, cash) = (|bar: usize| run.equity[bar - run.bars.start], cash_between(run));
        move |&Range { start, end }| {
            let unit = equity(start - 1);
            if unit <= 0.0 {
                return Self::flat(end - start);
            }
            let mut leg = Self {
                equity: (start..end).map(|bar| equity(bar) / unit).collect(),
                flags: run.totals.flags & Totals::SIZE_CLIPPED,
                ..Self::default()
            };
            let first = run.trades.partition_point(|trade| trade.exit_bar < start);
            for (whole, at) in
                run.trades[first..].iter().zip(first..).take_while(|(t, _)| t.entry_bar < end)
            {
                let (mut trade, mut worth) = (*whole, [cash[at], cash[at + 1]]);
                let units = if trade.side == Side::Long { trade.qty } else { -trade.qty };
                let held = |bar: usize| units * f64::from(closes[bar]) / equity(bar);
                if whole.entry_bar < start {
                    (trade.entry_bar, trade.entry_price) = (start, closes[start - 1].into());
                    (worth[0], leg.held[0]) = (unit, held(start - 1));
                }
                if whole.exit_bar >= end {
                    (trade.exit_bar, trade.exit_price) = (end - 1, closes[end - 1].into());
                    (trade.reason, worth[1], leg.held[1]) =
                        (Reason::End, equity(end - 1), held(end - 1));
                }
                let pnl = if trade == *whole { trade.pnl } else { worth[1] - worth[0] };
                let closes_held =
                    trade.exit_bar - trade.entry_bar + usize::from(trade.reason == Reason::End);
                leg.exposed_bars += closes_held as u32;
                leg.trades.push(Trade { qty: trade.qty / unit, pnl: pnl / unit, ..trade });
            }
            leg
        }
    }
}

/// The equity before each trade, and after the last.
fn cash_between(run: &Traced) -> Vec<f64> {
    let mut cash = vec![run.equity[0]];
    for (at, trade) in run.trades.iter().enumerate() {
        let is_flat_at_close =
            run.trades.get(at + 1).is_none_or(|next| next.entry_bar > trade.exit_bar);
        let at_close = run.equity[trade.exit_bar - run.bars.start];
        cash.push(if is_flat_at_close { at_close } else { cash[at] + trade.pnl });
    }
    cash
}

pub(super) struct Joined {
    /// The starting cash, and then the equity at each close.
    pub equity: Vec<f64>,
    pub trades: Vec<Trade>,
    /// What it costs to trade, as a share of the notional.
    cost: f64,
    held: f64,
    exposed_bars: u32,
    flags: u32,
}

impl Joined {
    pub fn new(settings: &Settings) -> Self {
        let (equity, cost) = (vec![settings.cash], settings.costs().a_side());
        Self { equity, trades: Vec::new(), cost, held: 0.0, exposed_bars: 0, flags: 0 }
    }

    /// A fresh account that holds what `leg` ends with.
    pub fn holding(self, leg: Option<&Leg>) -> Self {
        Self { held: leg.map_or(0.0, |leg| leg.held[1]), ..self }
    }

    fn last(&self) -> f64 {
        self.equity[self.equity.len() - 1]
    }

    /// Compounds a leg. Unless the last one's run `goes_on`, it first trades into the leg's position.
    pub fn add(&mut self, leg: &Leg, goes_on: bool) {
        let paid = self.last() * (self.cost * (leg.held[0] - self.held).abs()).min(1.0);
        let scale = self.last() - paid;
        let is_ruined = self.last() <= 0.0;
        self.equity.extend(leg.equity.iter().map(|equity| equity * scale));
        if is_ruined {
            return;
        }
        let mut trades =
            leg.trades.iter().map(|t| Trade { qty: t.qty * scale, pnl: t.pnl * scale, ..*t });
        let taken_over = if leg.held[0] == 0.0 { None } else { trades.next() };
        match (taken_over, self.trades.last_mut()) {
            (Some(rest), Some(open)) if goes_on => {
                let Trade { exit_bar, exit_price, reason, pnl, .. } = rest;
                *open = Trade { exit_bar, exit_price, reason, pnl: open.pnl + pnl, ..*open };
            }
            (Some(trade), _) => self.trades.push(Trade { pnl: trade.pnl - paid, ..trade }),
            (None, Some(closed)) => closed.pnl -= paid,
            (None, None) => {}
        }
        self.trades.extend(trades);
        self.held = leg.held[1];
        self.exposed_bars += leg.exposed_bars;
        self.flags |= leg.flags;
    }

    pub fn metrics(&self, basis: Basis) -> Metrics {
        let (cash, final_equity, exposed_bars) = (self.equity[0], self.last(), self.exposed_bars);
        let flags = self.flags | if final_equity > 0.0 { 0 } else { Totals::RUINED };
        let (mut totals, mut peak) =
            (Totals { final_equity, exposed_bars, flags, ..Totals::default() }, cash);
        for pair in self.equity.windows(2) {
            let r = bar_return(pair[0], pair[1]);
            totals.returns += r;
            totals.squares += r * r;
            totals.downside_squares += r.min(0.0) * r.min(0.0);
            peak = peak.max(pair[1]);
            totals.max_drawdown = totals.max_drawdown.max(1.0 - pair[1] / peak);
        }
        for &Trade { pnl, .. } in &self.trades {
            totals.trades += 1;
            totals.wins += u32::from(pnl > 0.0);
            totals.gains += pnl.max(0.0);
            totals.losses -= pnl.min(0.0);
        }
        Metrics::new(totals, basis)
    }
}
