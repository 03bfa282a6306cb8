//! Finds many of a page's trades at once, for a strategy of one side whose levels stand still.
//!
//! An entry signal sets the position and an exit signal clears it, just as bits make and stop a
//! carry. So one addition shows where the position is open, and each lane notes its own word's trades.
//! Those count up to the first that a level or a deadline may cut short.

use bytemuck::cast;

use super::fill::Fill;
use super::guard::Guard;
use super::page::{Page, from_bar, word_of};
use super::search::Seeker;
use super::settings::{SIZE, STOP, TARGET};
use super::stake::slipped;
use super::{Mode, PENDING, SIGNALS, field};
use crate::WORD;
use crate::job::{NONE, Program, words_of};
use crate::lanes::{Lanes, prefix};
use crate::memory::column;
use crate::record::Reason;

/// With orders in fewer words than this, one trade at a time is quicker.
const BUSY: u32 = 3;

/// The carry into each bit, where `set` makes one and `clear` stops it.
#[inline(always)]
fn carries(set: u32, clear: u32, carry: u32) -> u32 {
    (!clear).wrapping_add(set).wrapping_add(carry) ^ !clear ^ set
}

impl<L: Lanes, const MODE: Mode> Seeker<'_, '_, L, MODE> {
    /// Takes the trades that open and close in the rest of the page, if it can, and says so.
    #[inline(always)]
    pub fn latch(&mut self, page: &Page<L>) -> bool {
        let (cursor, short, size) =
            (self.search.cursor, self.may_short(), self.settings.fixed(SIZE));
        let ahead = page.order_words & u32::MAX << word_of(cursor);
        if self.is_two_sided() || size <= 0.0 || ahead.count_ones() < BUSY {
            return false;
        }
        let (first, last) = (|lane| page.first + lane * WORD, self.terms().to - 1);
        let set = L::each(|lane| L::own(&page.orders, lane) & from_bar(cursor, first(lane)));
        let clear = L::either(&page.exit, short, |exits| {
            L::each(|lane| L::own(exits, lane) & !from_bar(last, first(lane)))
        });
        // Both signals on one bar would flip the position, which a carry cannot do.
        if L::vote(|lane| L::own(&set, lane) & L::own(&clear, lane) != 0) != 0 {
            return false;
        }

        // The later of a word's two kinds of signal is the greater number.
        let opens = L::vote(|lane| L::own(&set, lane) > L::own(&clear, lane));
        let open = carries(opens, L::vote(|lane| L::own(&set, lane) < L::own(&clear, lane)), 0);
        let events = L::each(|lane| {
            let (set, clear) = (L::own(&set, lane), L::own(&clear, lane));
            let held = carries(set, clear, open >> lane & 1);
            set & !held | clear & held
        });
        let through =
            prefix::<L, u32>(L::each(|lane| L::own(&events, lane).count_ones()), |a, b| a + b);
        let (pending, state) = (self.search.pending, self.account.state);
        let trades = (L::pick(&through, WORD - 1) / 2).min(WORD - pending);
        if trades == 0 {
            return false;
        }

        // Entries and exits alternate, and each writes its half of a fill.
        let fills = state.at(PENDING + (pending * words_of::<Fill>()) as i32);
        L::for_each(
            #[inline(always)]
            |lane| {
                let mut events = L::own(&events, lane);
                let mut number = L::own(&through, lane) - events.count_ones();
                while (events != 0) & (number < 2 * trades) {
                    let bar = first(lane) + events.trailing_zeros() + 1;
                    let halves: [[u32; 2]; 2] =
                        cast(Fill::new(short, [bar, bar], Reason::Signal, 0.0, size));
                    fills.write(
                        2 * number as i32,
                        if number % 2 == 0 { halves[0] } else { halves[1] },
                    );
                    (events, number) = (events & (events - 1), number + 1);
                }
            },
        );
        L::sync();
        let fill = |index: u32| fills.read_wide::<Fill>((index * words_of::<Fill>()) as i32);
        let doubtful = match MODE {
            SIGNALS => 0,
            _ => L::vote(
                #[inline(always)]
                |lane| lane < trades && !self.is_clear(page, fill(lane)),
            ),
        };
        let trades = trades.min(doubtful.trailing_zeros());
        if trades > 0 {
            (self.search.cursor, self.search.pending) =
                (fill(trades - 1).exit_bar(), pending + trades);
        }
        trades > 0
    }

    /// Whether the extremes of its words show that a trade lasts until its signal.
    #[inline(always)]
    fn is_clear(&self, page: &Page<L>, fill: Fill) -> bool {
        let (short, entry_bar, signal) = (fill.is_short(), fill.entry_bar(), fill.exit_bar() - 1);
        let extremes: u32 = field!(self.account.program, Program.extremes);
        if extremes == NONE || signal - entry_bar > self.patience(short) {
            return false;
        }
        let guard =
            Guard::new(short, slipped(self.terms(), !short, self.price(column::OPEN, entry_bar)));
        let (floor, ceiling) =
            guard.band(short, self.settings.fixed(STOP), self.settings.fixed(TARGET));
        let of = |id| self.account.memory.mask_page(id, page.first);
        let (lows, highs, mut clear) = (of(extremes), of(extremes + 1), true);
        for word in word_of(entry_bar) as i32..word_of(signal) as i32 + 1 {
            clear &= (lows.read::<f32>(word) > floor) & (highs.read::<f32>(word) < ceiling);
        }
        clear
    }
}
