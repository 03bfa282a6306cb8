//! Finds a row's trades, visiting only the words in which something may happen.
//!
//! Each visit assumes that the position stays as it is to the end of the word, finds the first bar
//! that says otherwise, and goes on from there.

use bytemuck::{Pod, Zeroable};

use super::fill::Fill;
use super::guard::{Fractions, Guard, RUINOUS_RISE};
use super::live::{self, Slots};
use super::page::Page;
use super::stake::{Stake, slipped};
use super::{Account, PENDING, field, uses};
use crate::job::{NONE, Program, Row, words_of};
use crate::lanes::Lanes;
use crate::math::finite;
use crate::memory::column;
use crate::op::TradeState;
use crate::record::{Reason, Terms};
use crate::{PAGE, WORD};

const FLAT: u32 = 0;
const HOLDING: u32 = 1;
/// Holding, with an exit signal at the cursor and perhaps an order for the other side.
const LEAVING: u32 = 2;

/// How far the search has come.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Search {
    /// The equity before the open trade. Kept only for code that reads `equity`.
    cash: f64,
    /// The first bar that is not dealt with.
    cursor: u32,
    phase: u32,
    short: u32,
    entry_bar: u32,
    size: f32,
    /// Stop, target and trail, as the bar before the cursor set them.
    fractions: [f32; 3],
    guard: Guard,
    /// The trades found and not yet settled.
    pub pending: u32,
    /// The bar after the first order whose size was clipped, or 0.
    pub clipped: u32,
}

impl Search {
    #[inline(always)]
    pub fn new(terms: &Terms) -> Self {
        Self { cash: terms.cash, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn stop(&mut self) {
        self.cursor = u32::MAX;
    }

    /// The search runs ahead of the ledger, so it may have seen orders that a ruin forestalls.
    #[inline(always)]
    pub fn ruined_on(&mut self, bar: u32) {
        self.stop();
        if self.clipped > bar {
            self.clipped = 0;
        }
    }
}

pub struct Seeker<'a, L, const LIVE: bool> {
    account: Account<'a>,
    pub search: Search,
    uses: u32,
    /// The words of the page in which the open trade needs more than its exit mask.
    watched: u32,
    lanes: core::marker::PhantomData<L>,
}

impl<'a, L: Lanes, const LIVE: bool> Seeker<'a, L, LIVE> {
    #[inline(always)]
    pub fn new(account: Account<'a>, mut search: Search) -> Self {
        if account.memory.launch.start == 0 {
            search.fractions = field!(account.record, Row.fractions);
        }
        let uses = if LIVE { account.uses() } else { 0 };
        Self { account, search, uses, watched: 0, lanes: core::marker::PhantomData }
    }

    /// Goes on until 32 trades are pending or the tile ends.
    #[inline(always)]
    pub fn seek(&mut self, slots: &mut Slots<L>) {
        let launch = &self.account.memory.launch;
        let exact = !self.uses(uses::ENTER) && !self.uses(uses::ENTER + 1);
        // Indicators of trade state must see every bar.
        let remembers = LIVE && self.code(field!(self.account.program, Program.watch));
        let always = if remembers { u32::MAX } else { 0 };
        while self.search.cursor < launch.end.min(launch.terms.to) {
            let first = self.search.cursor / PAGE * PAGE;
            let page = Page::<L>::load(self.account, first, exact);
            if self.search.phase != FLAT {
                self.watch(&page);
            }
            while self.search.cursor < first + PAGE {
                let words = match self.search.phase {
                    FLAT => page.order_words | always,
                    _ => page.exit_words(self.short()) | self.watched,
                };
                let word = self.search.cursor / WORD;
                let ahead = words >> (word % WORD);
                if ahead == 0 {
                    self.search.cursor = first + PAGE;
                    break;
                }
                self.search.cursor = self.search.cursor.max((word + ahead.trailing_zeros()) * WORD);
                self.visit(&page, slots);
                if self.search.pending == WORD {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    fn uses(&self, bit: u32) -> bool {
        LIVE && self.uses >> bit & 1 != 0
    }

    #[inline(always)]
    fn code(&self, at: u32) -> bool {
        at != NONE
    }

    #[inline(always)]
    fn short(&self) -> bool {
        self.search.short != 0
    }

    #[inline(always)]
    fn terms(&self) -> &'a Terms {
        &self.account.memory.launch.terms
    }

    #[inline(always)]
    fn price(&self, column: u32, bar: u32) -> f32 {
        self.account.memory.column(column).read(bar as i32)
    }

    #[inline(always)]
    fn stake(&self) -> Stake {
        let open = self.price(column::OPEN, self.search.entry_bar);
        Stake::new(self.terms(), self.short(), open, self.search.size)
    }

    /// Whether anything but a signal can end the open trade.
    #[inline(always)]
    fn guarded(&self) -> bool {
        let [stop, target, trail] = self.search.fractions;
        LIVE || self.short() || stop.max(target).max(trail) > 0.0
    }

    #[inline(always)]
    fn watch(&mut self, page: &Page<L>) {
        let [stop, target, trail] = self.search.fractions;
        let coded =
            LIVE && self.code(field!(self.account.program, Program.hold[self.search.short]));
        self.watched = if !self.guarded() {
            0
        } else if coded || trail > 0.0 {
            u32::MAX
        } else {
            let (floor, ceiling) = self.search.guard.band(stop, target);
            page.touching(floor, ceiling)
        };
    }

    /// Deals with the cursor's word, up to its next event.
    #[inline(always)]
    fn visit(&mut self, page: &Page<L>, slots: &mut Slots<L>) {
        let (cursor, phase) = (self.search.cursor, self.search.phase);
        let word = cursor / WORD % WORD;
        let orders =
            if phase == HOLDING { 0 } else { page.orders(word) & u32::MAX << (cursor % WORD) };
        if LIVE {
            let program = self.account.program;
            let code = match phase {
                HOLDING => field!(program, Program.hold[self.search.short]),
                _ if orders == 0 => field!(program, Program.watch),
                _ => field!(program, Program.order),
            };
            if self.code(code) {
                self.describe(slots);
                live::run(self.account, slots, code, (cursor / WORD * WORD) as i32);
            }
        }
        match phase {
            HOLDING => self.hold(page, slots),
            _ => self.order(page, slots, orders),
        }
    }

    /// Sets the trade state from the cursor on. The lanes before it keep what truly happened.
    #[inline(always)]
    fn describe(&self, slots: &mut Slots<L>) {
        let Search { cursor, entry_bar, cash, guard, .. } = self.search;
        let (bar, open) = (cursor / WORD * WORD, self.search.phase != FLAT);
        let mut set = |state, values: L| {
            let slot = uses::state_slot(state);
            slots.set(slot, [slots.get(slot)[0].first((cursor % WORD) as i32, values)]);
        };
        let reads = |state| self.uses(uses::state_slot(state));
        if reads(TradeState::Position) {
            let side = if self.short() { -1.0 } else { 1.0 };
            set(TradeState::Position, L::splat(if open { side } else { 0.0 }));
        }
        if reads(TradeState::EntryPrice) {
            set(TradeState::EntryPrice, L::splat(if open { guard.entry } else { 0.0 }));
        }
        if reads(TradeState::BarsHeld) {
            let first = bar as i32 - entry_bar as i32;
            let held = L::from_fn(|lane| if open { (first + lane as i32) as f32 } else { 0.0 });
            set(TradeState::BarsHeld, held);
        }
        if reads(TradeState::Equity) {
            let mut equity = L::splat(finite(cash as f32));
            if open {
                let closes: L = self.account.memory.column(column::CLOSE).load(bar as i32);
                let stake = self.stake();
                equity = closes.map(|close| finite((cash * stake.worth::<L>(close)) as f32));
            }
            set(TradeState::Equity, equity);
        }
    }

    /// Looks for an order among `orders`: from a flat account, or with an exit as a reversal.
    #[inline(always)]
    fn order(&mut self, page: &Page<L>, slots: &Slots<L>, mut orders: u32) {
        let cursor = self.search.cursor;
        let word = cursor / WORD % WORD;
        let mut shorts = 0;
        if orders != 0 {
            shorts = page.entries(true, word);
            if self.uses(uses::ENTER) || self.uses(uses::ENTER + 1) {
                let truths = |slot| if self.uses(slot) { slots.get(slot)[0].truths() } else { !0 };
                shorts &= truths(uses::ENTER + 1);
                orders &= page.entries(false, word) & truths(uses::ENTER) ^ shorts;
            }
        }
        let leaving = self.search.phase == LEAVING;
        if leaving {
            orders &= 1 << (cursor % WORD) & if self.short() { !shorts } else { shorts };
        }
        let lane = orders.trailing_zeros() % WORD;
        let mut size = 0.0;
        if orders != 0 {
            size = match self.uses(uses::SIZE) {
                true => slots.get(uses::SIZE)[0].get(lane),
                false => field!(self.account.record, Row.size),
            };
            if !(0.0..=1.0).contains(&size) && self.search.clipped == 0 {
                self.search.clipped = cursor / WORD * WORD + lane + 1;
            }
        }
        if leaving {
            self.close(cursor + 1, Reason::Signal, 0.0, size > 0.0);
        } else {
            self.search.cursor = cursor / WORD * WORD + if orders == 0 { WORD } else { lane + 1 };
        }
        if size > 0.0 {
            for index in 0..3 {
                if self.uses(uses::STOP + index as u32) {
                    self.search.fractions[index] =
                        slots.get(uses::STOP + index as u32)[0].get(lane);
                }
            }
            self.open(page, shorts >> lane & 1, size.min(1.0));
        }
    }

    /// Opens a trade at the cursor.
    #[inline(always)]
    fn open(&mut self, page: &Page<L>, short: u32, size: f32) {
        let entry_bar = self.search.cursor;
        self.search = Search { phase: HOLDING, short, entry_bar, size, ..self.search };
        if self.guarded() {
            let entry = slipped(self.terms(), short == 0, self.price(column::OPEN, entry_bar));
            self.search.guard = Guard::new(short != 0, entry);
        }
        self.watch(page);
    }

    /// Looks for the end of the open trade.
    #[inline(always)]
    fn hold(&mut self, page: &Page<L>, slots: &Slots<L>) {
        let (cursor, memory) = (self.search.cursor, self.account.memory);
        let (bar, word, first) = (cursor / WORD * WORD, cursor / WORD % WORD, cursor % WORD);
        let ahead = u32::MAX << first;
        let mut signals = page.exits(self.short(), word);
        if self.uses(uses::EXIT + self.search.short) {
            signals |= slots.get(uses::EXIT + self.search.short)[0].truths();
        }
        signals &= ahead;

        if self.watched >> word & 1 != 0 {
            let fractions = self.fractions(slots, first);
            let levels = self.search.guard.advance(memory, bar as i32, first, fractions);
            // On the bar of a signal, a level or ruin comes first.
            let until = signals ^ signals.wrapping_sub(1);
            let events = (levels.reached | self.ruinous(bar)) & ahead & until;
            if events != 0 {
                let lane = events.trailing_zeros();
                if levels.reached >> lane & 1 == 0 {
                    return self.finish(bar + lane, Reason::Ruin);
                }
                let (price, reason) = self.search.guard.exit(memory, bar + lane, &levels);
                return self.close(bar + lane, reason, price, false);
            }
        }

        if signals == 0 {
            self.search.cursor = bar + WORD;
            return;
        }
        let lane = signals.trailing_zeros();
        if bar + lane + 1 == self.terms().to {
            self.finish(bar + lane, Reason::End);
        } else if page.entries(!self.short(), word) >> lane & 1 != 0 {
            self.search.cursor = bar + lane;
            self.search.phase = LEAVING;
            self.watched |= 1 << word;
        } else {
            self.close(bar + lane + 1, Reason::Signal, 0.0, false);
        }
    }

    /// The fractions in force in the cursor's word. Those that it sets last are kept for the next.
    #[inline(always)]
    fn fractions(&mut self, slots: &Slots<L>, first: u32) -> Fractions<L> {
        let mut fractions = Fractions { each: [L::splat(0.0); 3], used: [true; 3] };
        for index in 0..3 {
            let before = self.search.fractions[index];
            fractions.each[index] = L::splat(before);
            if self.uses(uses::STOP + index as u32) {
                let [set] = slots.get(uses::STOP + index as u32);
                fractions.each[index] = L::splat(before).first(first as i32 + 1, set.previous());
                self.search.fractions[index] = set.get(WORD - 1);
            } else {
                fractions.used[index] = before > 0.0;
            }
        }
        fractions
    }

    /// The bars of the word at `bar` whose close would leave the open trade with nothing.
    #[inline(always)]
    fn ruinous(&self, bar: u32) -> u32 {
        if !self.short() {
            return 0;
        }
        let closes: L = self.account.memory.column(column::CLOSE).load(bar as i32);
        if L::splat(RUINOUS_RISE * self.search.guard.entry).above(closes) == u32::MAX {
            return 0;
        }
        let (stake, closes) = (self.stake(), closes.unpack());
        L::vote(|lane| stake.worth::<L>(L::own(&closes, lane)) <= 0.0)
    }

    /// Closes the row's last trade at the close of `bar`.
    #[inline(always)]
    fn finish(&mut self, bar: u32, reason: Reason) {
        self.close(bar, reason, self.price(column::CLOSE, bar), false);
        self.search.stop();
    }

    #[inline(always)]
    fn close(&mut self, bar: u32, reason: Reason, price: f32, reversed: bool) {
        let Search { entry_bar, size, pending, .. } = self.search;
        let fill =
            Fill::new(self.short(), [entry_bar, bar], reason, price, size).reversed(reversed);
        let place = PENDING + (pending * words_of::<Fill>()) as i32;
        L::once(|| self.account.state.write_wide(place, fill));
        if self.uses(uses::state_slot(TradeState::Equity)) {
            let price =
                if reason == Reason::Signal { self.price(column::OPEN, bar) } else { price };
            self.search.cash *= self.stake().close::<L>(self.terms(), price).worth;
        }
        self.search = Search { cursor: bar, phase: FLAT, pending: pending + 1, ..self.search };
    }
}
