//! The rare, slow branch of a bar: one row's fills, in `f64`.
//!
//! Every fill goes through [`Desk::post`], which tells the marks, the log and the strategy's ports.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable, cast};

use super::broker::Row;
use super::code::{port, uses};
use super::marks::Sums;
use super::{Crew, Strategy};
use crate::lanes::Lanes;
use crate::ledger::{Ledger, Touch};
use crate::levels::StopLevels;
use crate::log::Log;
use crate::math::finite;
use crate::memory::column;
use crate::record::{Fill, Reason, Terms, Totals};

/// What only a fill needs of a row. It waits in memory, and takes no registers from the other bars.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Book {
    pub ledger: Ledger,
    /// Turns money into the levels of [`super::marks`].
    pub scale: f64,
    pub sums: Sums,
    /// The first series of the row's log.
    pub log: u32,
    pub padding: u32,
}

pub struct Desk<'a, L, const N: usize, S> {
    crew: &'a Crew<'a>,
    strategy: &'a mut S,
    lane: u32,
    pub row: Row,
    book: &'a mut Book,
    lanes: PhantomData<L>,
}

impl<'a, L: Lanes, const N: usize, S: Strategy<L, N>> Desk<'a, L, N, S> {
    #[inline(always)]
    pub fn new(
        crew: &'a Crew,
        strategy: &'a mut S,
        lane: u32,
        mut row: Row,
        book: &'a mut Book,
    ) -> Self {
        row.marks.flush_latest::<L>(&mut book.sums);
        Self { crew, strategy, lane, row, book, lanes: PhantomData }
    }

    #[inline(always)]
    fn terms(&self) -> &'a Terms {
        &self.crew.memory.launch.terms
    }

    #[inline(always)]
    fn get(&self, port: u32) -> f32 {
        self.strategy.get(self.lane, port)
    }

    #[inline(always)]
    fn set(&mut self, port: u32, value: f32) {
        self.strategy.set(self.lane, port, value.to_bits());
    }

    /// Fills the orders that a close has left, at the next open: the exit, and then the entry.
    #[inline(always)]
    pub fn fill_orders(&mut self, bar: u32) {
        let touch = Touch::new(bar + 1, self.crew.price(column::OPEN, bar + 1), Reason::Signal);
        let [long, short] = [self.get(port::ENTER) != 0.0, self.get(port::ENTER + 1) != 0.0];
        let (side, size) = (if short { -1.0 } else { 1.0 }, self.get(port::SIZE));
        let enters = (long != short) & (side != self.row.side) & (bar >= self.row.first);
        if self.row.side != 0.0 {
            self.exit(touch);
        }
        if !enters {
            return;
        }
        if !(0.0..=1.0).contains(&size) {
            self.book.ledger.flags |= Totals::SIZE_CLIPPED;
        }
        let stake = self.book.ledger.balance.cash * f64::from(size.min(1.0));
        if stake > 0.0 {
            let fill = self.book.ledger.add(self.terms(), touch, short, stake);
            (self.row.side, self.row.stops) = (side, StopLevels::new(short, fill.price));
            self.post(fill);
            if self.strategy.uses(uses::RESTATE) {
                self.strategy.restate(self.lane, bar);
            }
        }
    }

    /// Exits at the level that a bar has reached.
    #[inline(always)]
    pub fn protect(&mut self, bar: u32) {
        let price = |column| self.crew.price(column, bar);
        let prices = [price(column::OPEN), price(column::HIGH), price(column::LOW)];
        let fractions =
            [self.get(port::SETTINGS), self.get(port::SETTINGS + 1), self.get(port::SETTINGS + 2)];
        self.exit(self.row.stops.exit::<L>(bar, self.row.side < 0.0, prices, fractions));
    }

    /// Ends everything if a close leaves the position with nothing.
    #[inline(always)]
    pub fn test_ruin(&mut self, bar: u32) {
        let close = self.crew.price(column::CLOSE, bar);
        if (self.row.side != 0.0) & (self.book.ledger.balance.worth().at(close) <= 0.0) {
            self.exit(Touch::new(bar, close, Reason::Ruin));
        }
    }

    /// Closes the position at the last close.
    #[inline(always)]
    pub fn end(&mut self, bar: u32) {
        self.exit(Touch::new(bar, self.crew.price(column::CLOSE, bar), Reason::End));
    }

    #[inline(always)]
    fn exit(&mut self, touch: Touch) {
        let (terms, ledger) = (self.terms(), &mut self.book.ledger);
        let fill = ledger.reduce(terms, touch, ledger.balance.quantity.abs());
        self.row.side = 0.0;
        if ledger.is_ruined() {
            self.row.first = u32::MAX;
        }
        self.set(port::LAST_PNL, finite(fill.pnl as f32));
        self.post(fill);
    }

    #[inline(always)]
    fn post(&mut self, fill: Fill) {
        self.row.marks.fill::<L>(&fill, &mut self.book.scale);
        if let Some(log) = Log::at(self.crew.memory, self.book.log) {
            core::hint::cold_path();
            log.push(fill);
        }
        self.set(port::LAST_FILL, finite(fill.price as f32));
        self.publish();
    }

    /// Shows the strategy the account as it stands.
    #[inline(always)]
    pub fn publish(&mut self) {
        let Ledger { balance, entry_bar, entries, exits, trades, .. } = self.book.ledger;
        self.set(port::POSITION, self.row.side);
        self.set(port::ENTRY_PRICE, finite(balance.entry as f32));
        self.set(port::QUANTITY, finite(balance.quantity as f32));
        self.set(port::ENTRIES, entries as f32);
        self.set(port::EXITS, exits as f32);
        self.set(port::CLOSED_TRADES, trades as f32);
        self.strategy.set(
            self.lane,
            port::ENTRY_BAR,
            if entries == 0 { u32::MAX } else { entry_bar },
        );
        let worth: [u32; 6] = cast(balance.worth());
        for word in 0..6 {
            self.strategy.set(self.lane, port::WORTH + word as u32, worth[word]);
        }
    }
}
