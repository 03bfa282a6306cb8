//! What follows from a row's fills: its trades and its equity. Nothing here knows what a fill costs.

use std::ops::Range;

use vm::record::{Balance, Fill, Reason, Terms, Trade};

/// The units of some fills, and their mean price.
fn mean<'a>(fills: impl Iterator<Item = &'a Fill>) -> (f64, f64) {
    fills.fold((0.0, 0.0), |(units, mean), fill| {
        let all = units + fill.qty.abs();
        (all, mean + (fill.price - mean) * (fill.qty.abs() / all))
    })
}

/// The fills of each trade, from flat to flat.
pub fn round_trips(fills: &[Fill]) -> impl Iterator<Item = &[Fill]> {
    fills.split_inclusive(Fill::ends_trade)
}

pub fn trades(fills: &[Fill]) -> Vec<Trade> {
    let trade = |fills: &[Fill]| {
        let (first, last) = (fills[0], fills[fills.len() - 1]);
        let (qty, entry_price) = mean(fills.iter().filter(|fill| fill.opens()));
        Trade {
            short: first.qty < 0.0,
            entry_bar: first.bar,
            exit_bar: last.bar,
            entry_price,
            exit_price: mean(fills.iter().filter(|fill| !fill.opens())).1,
            qty,
            pnl: last.pnl,
            reason: Reason::ALL[last.reason as usize],
        }
    };
    round_trips(fills).map(trade).collect()
}

/// Follows a row's balance through its fills.
#[derive(Clone, Copy)]
pub struct Curve {
    /// The first close that has not been handed over.
    bar: u32,
    balance: Balance,
}

impl Curve {
    pub fn new(terms: &Terms) -> Self {
        Self { bar: terms.from, balance: Balance::flat(terms.cash) }
    }

    /// Takes in a fill. Gives the closes since the last, and the balance at those.
    pub fn fill(&mut self, fill: &Fill) -> (Range<u32>, Balance) {
        let stretch = self.until(fill.bar);
        *self = Self { bar: fill.bar, balance: fill.after };
        stretch
    }

    /// The same, where nothing more fills before `end`.
    pub fn until(&self, end: u32) -> (Range<u32>, Balance) {
        (self.bar..end, self.balance)
    }
}

/// The equity at the close of each measured bar.
pub fn equity(fills: &[Fill], terms: &Terms, closes: &[f32]) -> Vec<f64> {
    let (mut curve, mut all) =
        (Curve::new(terms), Vec::with_capacity((terms.to - terms.from) as usize));
    let mut extend = |(bars, balance): (Range<u32>, Balance)| {
        let closes = &closes[bars.start as usize..bars.end as usize];
        all.extend(closes.iter().map(|&close| balance.equity(close)));
    };
    fills.iter().for_each(|fill| extend(curve.fill(fill)));
    extend(curve.until(terms.to));
    all
}
