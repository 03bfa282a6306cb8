//! Finds a row's trades, visiting only the words in which something may happen.
//!
//! Each visit assumes that the position stays as it is to the end of the word, finds the first bar
//! that says otherwise, and goes on from there.

use bytemuck::{Pod, Zeroable};

use super::fill::Fill;
use super::guard::Guard;
use super::live::Live;
use super::page::Page;
use super::settings::{SIZE, Settings};
use super::stake::Stake;
use super::{Account, LIVE, MOVING, Mode, PENDING, SIGNALS, field, uses};
use crate::job::{Row, words_of};
use crate::lanes::Lanes;
use crate::memory::{Stream, column};
use crate::op::TradeState;
use crate::record::{Reason, Terms};
use crate::{PAGE, WORD};

pub const FLAT: u32 = 0;
pub const HOLDING: u32 = 1;
/// Holding, with an exit signal at the cursor. Code must say whether that is a reversal.
pub const LEAVING: u32 = 2;

/// The failures after which a page is searched one trade at a time.
const LATCH_TRIES: u32 = 3;

/// How far the search has come.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Search {
    /// The equity before the open trade. Kept only for code that reads `equity`.
    pub cash: f64,
    /// The first bar that is not dealt with.
    pub cursor: u32,
    pub phase: u32,
    pub short: u32,
    pub entry_bar: u32,
    pub size: f32,
    pub guard: Guard,
    /// The end of the page that the settings' buffers hold.
    pub turned: u32,
    /// The trades found and not yet settled.
    pub pending: u32,
    /// The bar of the first order whose size was below 0. It starts past the last bar.
    pub negative: u32,
    /// It moves in accesses of 16 bytes.
    pub padding: [u32; 3],
}

impl Search {
    #[inline(always)]
    pub fn new(terms: &Terms) -> Self {
        Self { cash: terms.cash, negative: u32::MAX, ..Self::zeroed() }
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

pub struct Seeker<'a, 'b, L: Lanes, const MODE: Mode> {
    pub account: Account<'a>,
    pub search: Search,
    pub settings: Settings<'a, L, MODE>,
    pub highs: Stream<L>,
    pub lows: Stream<L>,
    pub uses: u32,
    patience: [u32; 2],
    pub live: &'b mut Live<L>,
}

impl<'a, 'b, L: Lanes, const MODE: Mode> Seeker<'a, 'b, L, MODE> {
    #[inline(always)]
    pub fn new(account: Account<'a>, search: Search, live: &'b mut Live<L>) -> Self {
        let (uses, patience) = (account.uses(), field!(account.record, Row.patience));
        let prices = |column| account.memory.column(column).stream();
        let (highs, lows) = (prices(column::HIGH), prices(column::LOW));
        Self {
            account,
            search,
            settings: Settings::new(account),
            highs,
            lows,
            uses,
            patience,
            live,
        }
    }

    /// Goes on until 32 trades are pending or the tile ends.
    #[inline(always)]
    pub fn seek(&mut self) {
        let launch = &self.account.memory.launch;
        let exact = !self.coded(uses::ENTER) && !self.coded(uses::ENTER + 1);
        while self.search.cursor < launch.end.min(launch.terms.to) && self.search.pending < WORD {
            let page =
                Page::<L>::load::<MODE>(self.account, self.search.cursor / PAGE * PAGE, exact);
            let busy = self.search.phase != FLAT || page.order_words != 0;
            if MODE >= MOVING && busy && self.search.turned != page.end() {
                self.settings.turn_page(page.first);
                self.search.turned = page.end();
                // Loading the page again is cheaper than holding it through that.
                continue;
            }
            if const { MODE >= LIVE } {
                self.follow_code(&page);
            } else {
                let mut tries = LATCH_TRIES;
                while (self.search.phase == HOLDING || self.order(&page, &mut tries))
                    && self.hold(&page)
                {}
            }
        }
    }

    /// Whether the search can go on in this page.
    #[inline(always)]
    pub fn has_room(&self, page: &Page<L>) -> bool {
        (self.search.cursor < page.end()) & (self.search.pending < WORD)
    }

    /// Whether code of trade state reads or works out what a bit of [`uses`] stands for.
    #[inline(always)]
    pub fn coded(&self, bit: u32) -> bool {
        MODE >= LIVE && self.uses >> bit & 1 != 0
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
        MODE != SIGNALS && self.search.short != 0
    }

    #[inline(always)]
    pub fn terms(&self) -> &'a Terms {
        &self.account.memory.launch.terms
    }

    #[inline(always)]
    pub fn price(&self, column: u32, bar: u32) -> f32 {
        self.account.memory.column(column).read(bar as i32)
    }

    #[inline(always)]
    pub fn stake(&self) -> Stake {
        let open = self.price(column::OPEN, self.search.entry_bar);
        Stake::new(self.terms(), self.short(), open, self.search.size.min(1.0))
    }

    /// Goes on until a trade opens. Returns whether it can be followed in this page.
    #[inline(always)]
    fn order(&mut self, page: &Page<L>, tries: &mut u32) -> bool {
        if const { MODE < MOVING } && *tries > 0 {
            *tries -= u32::from(!self.latch(page));
            if !self.has_room(page) {
                return false;
            }
        }
        loop {
            let bar = page.next_order(self.search.cursor);
            if bar >= page.end() {
                self.search.cursor = page.end();
                return false;
            }
            let short = self.may_short() && page.entries(true, bar) >> (bar % WORD) & 1 != 0;
            if self.place(Order { bar, short }) | (bar + 1 == page.end()) {
                return bar + 1 < page.end();
            }
        }
    }

    /// Moves past an order, and says whether it opened a trade.
    #[inline(always)]
    pub fn place(&mut self, Order { bar, short }: Order) -> bool {
        let size = self.settings.at(SIZE, bar);
        self.search.cursor = bar + 1;
        if size > 0.0 {
            self.search = Search {
                phase: HOLDING,
                short: short.into(),
                entry_bar: bar + 1,
                size,
                ..self.search
            };
        } else if size < 0.0 {
            self.search.negative = self.search.negative.min(bar);
        }
        size > 0.0
    }

    /// The first exit signal of the masks and the clock. The last bar counts as one.
    #[inline(always)]
    pub fn next_signal(&self, page: &Page<L>) -> u32 {
        let signal = page.next_exit(self.short(), self.search.cursor).min(self.terms().to - 1);
        if MODE == SIGNALS {
            signal
        } else {
            signal.min(self.search.entry_bar + self.patience(self.short()))
        }
    }

    #[inline(always)]
    pub fn patience(&self, short: bool) -> u32 {
        if short { self.patience[1] } else { self.patience[0] }
    }

    /// Looks for the end of the open trade. Returns whether the search can go on in this page.
    #[inline(always)]
    fn hold(&mut self, page: &Page<L>) -> bool {
        let signal = self.next_signal(page);
        if MODE == SIGNALS || !self.protect(page, signal) {
            self.leave(page, signal, false);
        }
        self.has_room(page)
    }

    /// Goes on to a signal that nothing came before, or to the end of the page. With `coded`, only
    /// code can tell whether it is a reversal.
    #[inline(always)]
    pub fn leave(&mut self, page: &Page<L>, signal: u32, coded: bool) {
        let last = self.terms().to - 1;
        if signal >= page.end().min(last) {
            self.search.cursor = page.end();
            if last < page.end() {
                self.finish(last, Reason::End);
            }
        } else if !(self.is_two_sided() && page.has_order(!self.short(), signal)) {
            self.close(signal + 1, Reason::Signal, 0.0, false);
        } else if coded {
            (self.search.cursor, self.search.phase) = (signal, LEAVING);
        } else {
            self.close(signal + 1, Reason::Signal, 0.0, self.settings.at(SIZE, signal) > 0.0);
            // The order is then found like any other.
            self.search.cursor = signal;
        }
    }

    /// Closes the row's last trade at the close of `bar`.
    #[inline(always)]
    pub fn finish(&mut self, bar: u32, reason: Reason) {
        self.close(bar, reason, self.price(column::CLOSE, bar), false);
        self.search.stop();
    }

    #[inline(always)]
    pub fn close(&mut self, bar: u32, reason: Reason, level: f32, reversed: bool) {
        let Search { entry_bar, size, pending, .. } = self.search;
        let fill =
            Fill::new(self.short(), [entry_bar, bar], reason, level, size).reversed(reversed);
        let place = PENDING + (pending * words_of::<Fill>()) as i32;
        self.account.state.write_wide(place, fill);
        if self.coded(uses::state_slot(TradeState::Equity)) {
            let price = fill.price(self.price(column::OPEN, bar));
            self.search.cash *= self.stake().close::<L>(self.terms(), price).worth;
        }
        self.search = Search { cursor: bar, phase: FLAT, pending: pending + 1, ..self.search };
    }
}
