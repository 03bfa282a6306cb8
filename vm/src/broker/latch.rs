//! Finds many of a block's trades at once, for a strategy of one side whose levels stand still.
//!
//! An entry signal sets the position and an exit signal clears it, just as bits make and stop a
//! carry. So one addition shows where the position is open, and each lane notes its own chunk's trades.
//! The trades are kept up to the first that a stop, a target or a time limit may cut short.

use bytemuck::cast;

use super::block::{Block, chunk_of, from_bar};
use super::round_trip::RoundTrip;
use super::scanner::TradeScanner;
use super::settings::{SIZE, STOP, TARGET};
use super::{Mode, PENDING, SIGNALS, field};
use crate::job::{NONE, Program, words_of};
use crate::lanes::{Lanes, prefix};
use crate::ledger::slipped;
use crate::levels::StopLevels;
use crate::memory::column;
use crate::record::Reason;
use crate::{CHUNK, LANES};

/// With orders in fewer chunks than this, one trade at a time is quicker.
const BUSY: u32 = 3;

/// The carry into each bit, where `set` makes one and `clear` stops it.
#[inline(always)]
fn carries(set: u32, clear: u32, carry: u32) -> u32 {
    (!clear).wrapping_add(set).wrapping_add(carry) ^ !clear ^ set
}

impl<L: Lanes, const MODE: Mode> TradeScanner<'_, L, MODE> {
    /// Takes the trades that open and close in the rest of the block, if it can, and says so.
    #[inline(always)]
    pub fn latch(&mut self, block: &Block<L>) -> bool {
        let (cursor, short, size) = (self.scan.cursor, self.may_short(), self.settings.fixed(SIZE));
        let ahead = block.order_chunks & u32::MAX << chunk_of(cursor);
        if self.is_two_sided() || size <= 0.0 || ahead.count_ones() < BUSY {
            return false;
        }
        let (first, last) = (|lane| block.first + lane * CHUNK, self.terms().to - 1);
        let set = L::each(|lane| L::own(&block.orders, lane) & from_bar(cursor, first(lane)));
        let clear = L::either(&block.exit, short, |exits| {
            L::each(|lane| L::own(exits, lane) & !from_bar(last, first(lane)))
        });
        // Both signals on one bar would flip the position, which a carry cannot do.
        if L::vote(|lane| L::own(&set, lane) & L::own(&clear, lane) != 0) != 0 {
            return false;
        }

        // The later of a chunk's two kinds of signal is the greater number.
        let opens = L::vote(|lane| L::own(&set, lane) > L::own(&clear, lane));
        let open = carries(opens, L::vote(|lane| L::own(&set, lane) < L::own(&clear, lane)), 0);
        let events = L::each(|lane| {
            let (set, clear) = (L::own(&set, lane), L::own(&clear, lane));
            let held = carries(set, clear, open >> lane & 1);
            set & !held | clear & held
        });
        let through =
            prefix::<L, u32>(L::each(|lane| L::own(&events, lane).count_ones()), |a, b| a + b);
        let (pending, state) = (self.scan.pending, self.account.state);
        let trades = (L::pick(&through, LANES - 1) / 2).min(LANES - pending);
        if trades == 0 {
            return false;
        }

        // Entries and exits alternate, and each writes its half of a trip.
        let trips = state.at(PENDING + (pending * words_of::<RoundTrip>()) as i32);
        L::for_each(
            #[inline(always)]
            |lane| {
                let mut events = L::own(&events, lane);
                let mut number = L::own(&through, lane) - events.count_ones();
                while (events != 0) & (number < 2 * trades) {
                    let bar = first(lane) + events.trailing_zeros() + 1;
                    let halves: [[u32; 2]; 2] =
                        cast(RoundTrip::new(short, [bar, bar], Reason::Signal, 0.0, size));
                    trips.write(
                        2 * number as i32,
                        if number % 2 == 0 { halves[0] } else { halves[1] },
                    );
                    (events, number) = (events & (events - 1), number + 1);
                }
            },
        );
        L::sync();
        let trip =
            |index: u32| trips.read_wide::<RoundTrip>((index * words_of::<RoundTrip>()) as i32);
        let doubtful = match MODE {
            SIGNALS => 0,
            _ => L::vote(
                #[inline(always)]
                |lane| lane < trades && !self.is_clear(block, trip(lane)),
            ),
        };
        let trades = trades.min(doubtful.trailing_zeros());
        if trades > 0 {
            (self.scan.cursor, self.scan.pending) = (trip(trades - 1).exit_bar(), pending + trades);
        }
        trades > 0
    }

    /// Whether the extremes of its chunks show that a trade lasts until its signal.
    #[inline(always)]
    fn is_clear(&self, block: &Block<L>, trip: RoundTrip) -> bool {
        let (short, entry_bar, signal) = (trip.is_short(), trip.entry_bar(), trip.exit_bar() - 1);
        let extremes: u32 = field!(self.account.program, Program.extremes);
        if extremes == NONE || signal - entry_bar > self.max_hold_bars(short) {
            return false;
        }
        let stops = StopLevels::new(
            short,
            slipped(self.terms(), !short, self.price(column::OPEN, entry_bar)),
        );
        let (floor, ceiling) =
            stops.band(short, self.settings.fixed(STOP), self.settings.fixed(TARGET));
        let of = |id| self.account.memory.mask_block(id, block.first);
        let (lows, highs, mut clear) = (of(extremes), of(extremes + 1), true);
        for chunk in chunk_of(entry_bar) as i32..chunk_of(signal) as i32 + 1 {
            clear &= (lows.read::<f32>(chunk) > floor) & (highs.read::<f32>(chunk) < ceiling);
        }
        clear
    }
}
