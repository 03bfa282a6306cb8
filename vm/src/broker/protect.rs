//! The search for what ends a trade before its masks do: a level, or ruin.

use bytemuck::Zeroable;

use super::Mode;
use super::guard::{Bars, Guard};
use super::page::{Page, first_in, onward};
use super::search::Seeker;
use super::settings::{STOP, TARGET, TRAIL};
use super::stake::{Stake, slipped};
use crate::WORD;
use crate::lanes::Lanes;
use crate::memory::column;
use crate::record::{Reason, Terms};

impl<L: Lanes, const MODE: Mode> Seeker<'_, '_, L, MODE> {
    /// Readies the guard for this page, and returns the words in which it may be reached.
    #[inline(always)]
    pub fn arm(&mut self, page: &Page<L>) -> u32 {
        let (short, settings) = (self.short(), self.settings);
        if self.search.cursor == self.search.entry_bar {
            let entry = slipped(self.terms(), !short, self.search.open);
            self.search.guard = Guard::new(short, entry);
        }
        if !settings.stand_still() {
            return u32::MAX;
        }
        let (floor, ceiling) =
            self.search.guard.band(short, settings.fixed(STOP), settings.fixed(TARGET));
        page.touching(floor, ceiling)
    }

    /// Closes the trade if a level or ruin comes in this page no later than `signal`, and says so.
    #[inline(always)]
    pub fn protect(&mut self, page: &Page<L>, signal: u32) -> bool {
        let (mut bar, end) = (self.search.cursor, page.end().min(signal + 1));
        // Starting at the entry, and not at its word, saves many a visit. Each visit's bars are
        // asked for a step ahead.
        let mut bars = self.bars(bar);
        let near = self.arm(page);
        loop {
            if near != u32::MAX {
                bar = first_in(near, bar);
                if bar >= end {
                    return false;
                }
                bars = self.bars(bar);
            }
            let ahead = self.bars(bar + WORD);
            if self.visit(bars, 0, end - bar) {
                return true;
            }
            (bar, bars) = (bar + WORD, ahead);
            if bar >= end {
                return false;
            }
        }
    }

    /// The 32 bars from `first`.
    #[inline(always)]
    pub fn bars(&self, first: u32) -> Bars<L> {
        let prices = |column| self.account.memory.column(column).load(first as i32);
        let trail = self.settings.in_force(TRAIL, first);
        Bars { first, high: prices(column::HIGH), low: prices(column::LOW), trail }
    }

    /// Looks at the bars in the lanes from `first` to before `end`, and says whether the trade ended.
    #[inline(always)]
    pub fn visit(&mut self, bars: Bars<L>, first: u32, end: u32) -> bool {
        let (memory, bar, short, end) =
            (self.account.memory, bars.first, self.short(), end.min(WORD));
        let levels = self.search.guard.levels::<L, MODE>(bars, self.settings, short, first as i32);
        let ruins = if levels.doubled { self.ruinous(bar) } else { 0 };
        let lane = ((levels.reached | ruins) & onward(first)).trailing_zeros();
        if lane >= end {
            if self.settings.trails() {
                self.search.guard.outlast(&levels, end - 1);
            }
            return false;
        }
        if levels.reached >> lane & 1 == 0 {
            self.finish(bar + lane, Reason::Ruin);
        } else {
            let (level, reason) = levels.exit(memory, short, bar + lane, lane);
            self.close(bar + lane, reason, level, false);
        }
        true
    }

    /// Which of the 32 closes from `bar` would leave the open trade with nothing.
    #[inline(always)]
    fn ruinous(&self, bar: u32) -> u32 {
        let closes = self.account.memory.column(column::CLOSE).load::<L>(bar as i32).unpack();
        let (terms, open) = (self.terms(), self.search.open);
        let size = self.search.size;
        L::vote(|lane| ruins::<L>(terms.fee, terms.slippage, open, size, L::own(&closes, lane)))
    }
}

/// Whether a close leaves a short with nothing. Out of line, since the compiler would otherwise
/// start on it for every trade.
#[inline(never)]
fn ruins<L: Lanes>(fee: f64, slippage: f64, open: f32, size: f32, close: f32) -> bool {
    let terms = Terms { fee, slippage, ..Terms::zeroed() };
    Stake::new(&terms, true, open, size.min(1.0)).worth::<L>(close) <= 0.0
}
