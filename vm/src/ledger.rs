//! The account in money: what a fill costs, and the ledger that adds fills up.

use bytemuck::{Pod, Zeroable};

use crate::record::{Balance, COLLAPSED, Fill, Reason, Terms, Totals};

/// An exit that leaves at most this share of the starting cash is ruin.
const RUIN: f64 = 1e-30;

#[inline(always)]
pub(crate) fn is_ruin(terms: &Terms, equity: f64) -> bool {
    equity <= RUIN * terms.cash
}

/// The price at which an order fills.
#[inline(always)]
pub(crate) fn slipped(terms: &Terms, buy: bool, price: f32) -> f64 {
    f64::from(price) * if buy { 1.0 + terms.slippage } else { 1.0 - terms.slippage }
}

/// What it takes to open one unit at a fill's price.
#[inline(always)]
pub(crate) fn unit_cost(terms: &Terms, price: f64) -> f64 {
    price * (1.0 + terms.fee)
}

/// The fee on a fill of `qty` units, bought or sold.
#[inline(always)]
pub(crate) fn fee(terms: &Terms, qty: f64, price: f64) -> f64 {
    qty.abs() * price * terms.fee
}

/// When, where and why an order meets the market.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub bar: u32,
    /// The price before slippage.
    pub market: f32,
    pub reason: Reason,
    pub ambiguous: bool,
}

impl Touch {
    #[inline(always)]
    pub fn new(bar: u32, market: f32, reason: Reason) -> Self {
        Self { bar, market, reason, ambiguous: false }
    }

    /// The record of its fill.
    #[inline(always)]
    pub fn filled(self, terms: &Terms, qty: f64, price: f64, pnl: f64, after: Balance) -> Fill {
        let Self { bar, market, reason, ambiguous } = self;
        let (reason, ambiguous, fee) = (reason as u32, ambiguous.into(), fee(terms, qty, price));
        Fill { bar, reason, market, ambiguous, qty, price, fee, pnl, after }
    }
}

/// One row's account. It moves only on a fill.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Ledger {
    pub balance: Balance,
    /// What the open trade has made so far, after fees.
    pnl: f64,
    gains: f64,
    losses: f64,
    /// The bar of the open trade's first fill.
    pub entry_bar: u32,
    /// The open trade's opening and closing fills.
    pub entries: u32,
    pub exits: u32,
    pub trades: u32,
    wins: u32,
    exposed_bars: u32,
    /// As [`Totals::flags`].
    pub flags: u32,
    padding: u32,
}

impl Ledger {
    #[inline(always)]
    pub fn new(terms: &Terms) -> Self {
        Self { balance: Balance::flat(terms.cash), ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn is_ruined(&self) -> bool {
        self.flags & Totals::RUINED != 0
    }

    /// Opens a position, or adds to it, with as many units as `stake` pays for.
    #[inline(always)]
    pub fn add(&mut self, terms: &Terms, touch: Touch, short: bool, stake: f64) -> Fill {
        let Balance { cash, quantity, mut entry, free } = self.balance;
        let price = slipped(terms, !short, touch.market);
        let units = stake / unit_cost(terms, price);
        let qty = if short { -units } else { units };
        if self.entries == 0 {
            (self.pnl, self.entry_bar, entry) = (0.0, touch.bar, price);
        } else {
            entry = (quantity * entry + qty * price) / (quantity + qty);
        }
        let fee = fee(terms, qty, price);
        self.balance =
            Balance { cash: cash - fee, quantity: quantity + qty, entry, free: free - stake };
        (self.pnl, self.entries) = (self.pnl - fee, self.entries + 1);
        touch.filled(terms, qty, price, self.pnl, self.balance)
    }

    /// Closes `units` of the position, which may be all of it. The reason becomes ruin if nothing
    /// is left.
    #[inline(always)]
    pub fn reduce(&mut self, terms: &Terms, mut touch: Touch, units: f64) -> Fill {
        let Balance { cash, quantity, entry, free } = self.balance;
        let short = quantity < 0.0;
        let (price, held) =
            (slipped(terms, short, touch.market), if short { -units } else { units });
        let fee = fee(terms, held, price);
        let made = held * (price - entry) - fee;
        let free = free + (held * (price - self.balance.pivot()) - fee);
        self.balance = Balance { cash: cash + made, quantity: quantity - held, entry, free };
        let staked = cash - self.pnl;
        (self.pnl, self.exits) = (self.pnl + made, self.exits + 1);
        if units == quantity.abs() {
            let mut left = if cash + made < COLLAPSED * cash { free } else { cash + made };
            self.exposed_bars +=
                touch.bar - self.entry_bar + u32::from(touch.reason == Reason::End);
            if (touch.reason == Reason::Ruin) | is_ruin(terms, left) {
                (touch.reason, self.pnl, left) = (Reason::Ruin, -staked, 0.0);
                self.flags |= Totals::RUINED;
            }
            self.end_trade(left);
        }
        touch.filled(terms, -held, price, self.pnl, self.balance)
    }

    #[inline(always)]
    fn end_trade(&mut self, cash: f64) {
        (self.balance, self.entries, self.exits) = (Balance::flat(cash), 0, 0);
        self.trades += 1;
        if self.pnl > 0.0 {
            (self.gains, self.wins) = (self.gains + self.pnl, self.wins + 1);
        } else {
            self.losses -= self.pnl;
        }
    }

    /// Its part of a row's totals, once the account is flat.
    #[inline(always)]
    pub fn totals(&self) -> Totals {
        let Self { gains, losses, trades, wins, exposed_bars, flags, .. } = *self;
        let final_equity = self.balance.cash;
        Totals {
            final_equity,
            gains,
            losses,
            trades,
            wins,
            exposed_bars,
            flags,
            ..Totals::zeroed()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TERMS: Terms = Terms { cash: 10_000.0, fee: 0.25, slippage: 0.0, from: 0, to: 9 };

    fn at(bar: u32, market: f32) -> Touch {
        Touch::new(bar, market, Reason::Signal)
    }

    #[test]
    fn adds_and_partial_exits_sum_to_one_trade() {
        let mut ledger = Ledger::new(&TERMS);
        assert_eq!(ledger.add(&TERMS, at(1, 100.0), false, 1250.0).qty, 10.0);
        assert_eq!(ledger.add(&TERMS, at(2, 200.0), false, 7500.0).qty, 30.0);
        assert_eq!((ledger.balance.entry, ledger.balance.equity(200.0)), (175.0, 9250.0));
        assert_eq!(ledger.reduce(&TERMS, at(3, 400.0), 10.0).pnl, -500.0);
        assert_eq!((ledger.entries, ledger.exits, ledger.trades), (2, 1, 0));
        let last = ledger.reduce(&TERMS, at(5, 300.0), 30.0);
        assert_eq!((last.qty, last.fee, last.pnl), (-30.0, 2250.0, 1000.0));
        let totals = ledger.totals();
        assert_eq!((totals.final_equity, totals.gains), (11_000.0, 1000.0));
        assert_eq!((totals.trades, totals.wins, totals.exposed_bars), (1, 1, 4));
    }

    #[test]
    fn a_collapse_keeps_its_digits() {
        let mut ledger = Ledger::new(&TERMS);
        let qty = ledger.add(&TERMS, at(1, 3.0), false, TERMS.cash).qty;
        let price = 1e-20f32;
        assert_eq!(ledger.balance.equity(price), qty * f64::from(price));
        let left = ledger.reduce(&TERMS, at(2, price), qty).after.cash;
        assert!((left / (0.75 * qty * f64::from(price)) - 1.0).abs() < 1e-15);
    }
}
