//! Finds a row's trades, visiting only the chunks in which something may happen.
//!
//! Each visit assumes that the position stays as it is to the end of the chunk, finds the first bar
//! that says otherwise, and goes on from there.

use bytemuck::{Pod, Zeroable};

use super::block::Block;
use super::round_trip::RoundTrip;
use super::settings::{SIZE, Settings};
use super::{Account, MOVING, Mode, PENDING, SIGNALS, field, uses};
use crate::job::{Row, words_of};
use crate::lanes::Lanes;
use crate::levels::StopLevels;
use crate::memory::{Stream, column};
use crate::record::{Reason, Terms};
use crate::{BLOCK, CHUNK, LANES};

pub const FLAT: u32 = 0;
pub const HOLDING: u32 = 1;

/// The failures after which a block is scanned one trade at a time.
const LATCH_TRIES: u32 = 3;

/// How far the scan has come.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Scan {
    /// The first bar that is not dealt with.
    pub cursor: u32,
    pub phase: u32,
    pub short: u32,
    pub entry_bar: u32,
    pub size: f32,
    pub stops: StopLevels,
    /// The end of the block that the settings' buffers hold.
    pub loaded: u32,
    /// The trades found and not yet settled.
    pub pending: u32,
    /// The bar of the first order whose size was below 0. It starts past the last bar.
    pub negative: u32,
    /// To a multiple of 16 bytes, for wide loads and stores.
    pub padding: u32,
}

impl Scan {
    #[inline(always)]
    pub fn new() -> Self {
        Self { negative: u32::MAX, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn stop(&mut self) {
        self.cursor = u32::MAX;
    }
}

/// An order that a bar's signals place.
#[derive(Clone, Copy)]
pub struct Order {
    pub bar: u32,
    pub short: bool,
}

pub struct TradeScanner<'a, L: Lanes, const MODE: Mode> {
    pub account: Account<'a>,
    pub scan: Scan,
    pub settings: Settings<'a, L, MODE>,
    pub highs: Stream<L>,
    pub lows: Stream<L>,
    pub uses: u32,
    max_hold_bars: [u32; 2],
}

impl<'a, L: Lanes, const MODE: Mode> TradeScanner<'a, L, MODE> {
    #[inline(always)]
    pub fn new(account: Account<'a>, scan: Scan) -> Self {
        let (uses, max_hold_bars) = (account.uses(), field!(account.record, Row.max_hold_bars));
        let prices = |column| account.memory.column(column).stream();
        let (highs, lows) = (prices(column::HIGH), prices(column::LOW));
        Self { account, scan, settings: Settings::new(account), highs, lows, uses, max_hold_bars }
    }

    /// Goes on until 32 trades are pending or the tile ends.
    #[inline(always)]
    pub fn scan_tile(&mut self) {
        let launch = &self.account.memory.launch;
        while self.scan.cursor < launch.end.min(launch.terms.to) && self.scan.pending < LANES {
            let block = Block::<L>::load::<MODE>(self.account, self.scan.cursor / BLOCK * BLOCK);
            let busy = self.scan.phase != FLAT || block.order_chunks != 0;
            if MODE >= MOVING && busy && self.scan.loaded != block.end() {
                self.settings.load_block(block.first);
                self.scan.loaded = block.end();
                // Reloading the masks is cheaper than keeping them in registers meanwhile.
                continue;
            }
            let mut tries = LATCH_TRIES;
            while (self.scan.phase == HOLDING || self.order(&block, &mut tries))
                && self.hold(&block)
            {}
        }
    }

    /// Whether the scan can go on in this block.
    #[inline(always)]
    pub fn can_go_on(&self, block: &Block<L>) -> bool {
        (self.scan.cursor < block.end()) & (self.scan.pending < LANES)
    }

    #[inline(always)]
    pub fn may_short(&self) -> bool {
        MODE != SIGNALS && self.uses >> uses::SHORTS & 1 != 0
    }

    #[inline(always)]
    pub fn is_two_sided(&self) -> bool {
        MODE != SIGNALS && self.uses >> uses::BOTH_SIDES & 1 != 0
    }

    #[inline(always)]
    pub fn short(&self) -> bool {
        MODE != SIGNALS && self.scan.short != 0
    }

    #[inline(always)]
    pub fn terms(&self) -> &'a Terms {
        &self.account.memory.launch.terms
    }

    #[inline(always)]
    pub fn price(&self, column: u32, bar: u32) -> f32 {
        self.account.memory.column(column).read(bar as i32)
    }

    /// Goes on until a trade opens. Returns whether it can be followed in this block.
    #[inline(always)]
    fn order(&mut self, block: &Block<L>, tries: &mut u32) -> bool {
        if const { MODE < MOVING } && *tries > 0 {
            *tries -= u32::from(!self.latch(block));
            if !self.can_go_on(block) {
                return false;
            }
        }
        loop {
            let bar = block.next_order(self.scan.cursor);
            if bar >= block.end() {
                self.scan.cursor = block.end();
                return false;
            }
            let short = self.may_short() && block.entries(true, bar) >> (bar % CHUNK) & 1 != 0;
            if self.place(Order { bar, short }) | (bar + 1 == block.end()) {
                return bar + 1 < block.end();
            }
        }
    }

    /// Moves past an order, and says whether it opened a trade.
    #[inline(always)]
    pub fn place(&mut self, Order { bar, short }: Order) -> bool {
        let size = self.settings.at(SIZE, bar);
        self.scan.cursor = bar + 1;
        if size > 0.0 {
            self.scan =
                Scan { phase: HOLDING, short: short.into(), entry_bar: bar + 1, size, ..self.scan };
        } else if size < 0.0 {
            self.scan.negative = self.scan.negative.min(bar);
        }
        size > 0.0
    }

    /// The first exit signal of the masks and the clock. The last bar counts as one.
    #[inline(always)]
    pub fn next_signal(&self, block: &Block<L>) -> u32 {
        let signal = block.next_exit(self.short(), self.scan.cursor).min(self.terms().to - 1);
        if MODE == SIGNALS {
            signal
        } else {
            signal.min(self.scan.entry_bar + self.max_hold_bars(self.short()))
        }
    }

    #[inline(always)]
    pub fn max_hold_bars(&self, short: bool) -> u32 {
        if short { self.max_hold_bars[1] } else { self.max_hold_bars[0] }
    }

    /// Looks for the end of the open trade. Returns whether the scan can go on in this block.
    #[inline(always)]
    fn hold(&mut self, block: &Block<L>) -> bool {
        let signal = self.next_signal(block);
        if MODE == SIGNALS || !self.protect(block, signal) {
            self.leave(block, signal);
        }
        self.can_go_on(block)
    }

    /// Goes on to a signal that nothing came before, or to the end of the block.
    #[inline(always)]
    pub fn leave(&mut self, block: &Block<L>, signal: u32) {
        let last = self.terms().to - 1;
        if signal >= block.end().min(last) {
            self.scan.cursor = block.end();
            if last < block.end() {
                self.finish(last, Reason::End);
            }
        } else if !(self.is_two_sided() && block.has_order(!self.short(), signal)) {
            self.close(signal + 1, Reason::Signal, 0.0, false);
        } else {
            self.close(signal + 1, Reason::Signal, 0.0, self.settings.at(SIZE, signal) > 0.0);
            // The order is then found like any other.
            self.scan.cursor = signal;
        }
    }

    /// Closes the row's last trade at the close of `bar`.
    #[inline(always)]
    pub fn finish(&mut self, bar: u32, reason: Reason) {
        self.close(bar, reason, self.price(column::CLOSE, bar), false);
        self.scan.stop();
    }

    #[inline(always)]
    pub fn close(&mut self, bar: u32, reason: Reason, level: f32, reversed: bool) {
        self.note(bar, self.trip(bar, reason, level).reversed(reversed));
    }

    /// The open trade, if it ends on `bar`.
    #[inline(always)]
    pub fn trip(&self, bar: u32, reason: Reason, level: f32) -> RoundTrip {
        RoundTrip::new(self.short(), [self.scan.entry_bar, bar], reason, level, self.scan.size)
    }

    /// Ends the open trade, and leaves it to be settled.
    #[inline(always)]
    pub fn note(&mut self, bar: u32, trip: RoundTrip) {
        let pending = self.scan.pending;
        let place = PENDING + (pending * words_of::<RoundTrip>()) as i32;
        self.account.state.write_wide(place, trip);
        self.scan = Scan { cursor: bar, phase: FLAT, pending: pending + 1, ..self.scan };
    }
}
