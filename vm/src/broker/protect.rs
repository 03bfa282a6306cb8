//! The scan for what ends a trade before its masks do: a level, or ruin.

use bytemuck::Zeroable;

use super::Mode;
use super::block::{Block, first_in};
use super::position::Position;
use super::scanner::TradeScanner;
use super::settings::{STOP, TARGET};
use super::stops::Bars;
use crate::CHUNK;
use crate::lanes::Lanes;
use crate::ledger::slipped;
use crate::levels::StopLevels;
use crate::memory::column;
use crate::record::{Reason, Terms};

impl<L: Lanes, const MODE: Mode> TradeScanner<'_, L, MODE> {
    /// Sets the stops for this block, and returns the chunks in which one may be reached.
    #[inline(always)]
    pub fn arm(&mut self, block: &Block<L>) -> u32 {
        let (short, settings) = (self.short(), self.settings);
        if self.scan.cursor == self.scan.entry_bar {
            let entry = slipped(self.terms(), !short, self.price(column::OPEN, self.scan.cursor));
            self.scan.stops = StopLevels::new(short, entry);
        }
        if !settings.stand_still() {
            return u32::MAX;
        }
        let (floor, ceiling) =
            self.scan.stops.band(short, settings.fixed(STOP), settings.fixed(TARGET));
        block.touching(floor, ceiling)
    }

    /// Closes the trade if a level or ruin comes in this block no later than `signal`, and says so.
    #[inline(always)]
    pub fn protect(&mut self, block: &Block<L>, signal: u32) -> bool {
        let (mut bar, end) = (self.scan.cursor, block.end().min(signal + 1));
        if !self.settings.stand_still() {
            // The first bars are on their way while the stops wait for the entry's price.
            let bars = self.bars(bar);
            self.arm(block);
            // A loop for each side, since the choice costs a fifth of a visit.
            return if self.short() {
                self.visit_all(bars, end, true)
            } else {
                self.visit_all(bars, end, false)
            };
        }
        let near = self.arm(block);
        loop {
            bar = first_in(near, bar);
            if bar >= end {
                return false;
            }
            if self.visit(self.short(), self.bars(bar), end - bar) {
                return true;
            }
            bar += CHUNK;
        }
    }

    /// Visits 32 bars at a time from the entry itself, so that a short trade takes one visit and not
    /// the two chunks that it straddles.
    #[inline(always)]
    fn visit_all(&mut self, mut bars: Bars<L>, end: u32, short: bool) -> bool {
        while !self.visit(short, bars, end - bars.first) {
            if bars.first + CHUNK >= end {
                return false;
            }
            bars = self.bars(bars.first + CHUNK);
        }
        true
    }

    #[inline(always)]
    pub fn bars(&self, first: u32) -> Bars<L> {
        let (high, low) = (self.highs.load(first), self.lows.load(first));
        Bars { first, high, low, trail: self.settings.trail(first) }
    }

    /// Looks at the first `end` of 32 bars, and says whether the trade ended.
    #[inline(always)]
    pub fn visit(&mut self, short: bool, bars: Bars<L>, end: u32) -> bool {
        let (memory, bar, end) = (self.account.memory, bars.first, end.min(CHUNK));
        let levels = self.scan.stops.of_chunk::<L, MODE>(bars, self.settings, short);
        let ruins = if levels.doubled { self.ruinous(bar) } else { 0 };
        let lane = L::lowest_bit(levels.reached | ruins);
        if lane >= end {
            if self.settings.trails() {
                self.scan.stops.outlast(&levels, end - 1);
            }
            return false;
        }
        if short && levels.reached >> lane & 1 == 0 {
            self.finish(bar + lane, Reason::Ruin);
        } else {
            let (level, reason, ambiguous) = levels.exit(memory, short, bar + lane, lane);
            self.note(bar + lane, self.trip(bar + lane, reason, level).ambiguous(ambiguous));
        }
        true
    }

    /// Which of the 32 closes from `bar` would leave the open trade with nothing.
    #[inline(always)]
    fn ruinous(&self, bar: u32) -> u32 {
        let closes = self.account.memory.column(column::CLOSE).load::<L>(bar as i32).unpack();
        let (terms, open) = (self.terms(), self.price(column::OPEN, self.scan.entry_bar));
        let size = self.scan.size;
        L::vote(|lane| ruins::<L>(terms.fee, terms.slippage, open, size, L::own(&closes, lane)))
    }
}

/// Whether a close leaves a short with nothing. Out of line, since the compiler would otherwise
/// start on it for every trade.
#[inline(never)]
fn ruins<L: Lanes>(fee: f64, slippage: f64, open: f32, size: f32, close: f32) -> bool {
    let terms = Terms { fee, slippage, ..Terms::zeroed() };
    Position::new(&terms, true, open, size.min(1.0)).worth::<L>(close) <= 0.0
}
