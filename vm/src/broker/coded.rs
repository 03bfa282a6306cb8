//! The search for rows that have code of trade state, a word at a time.
//!
//! The interpreter is called from one place only. More copies of it would not fit the GPU's
//! instruction cache, and the search would then wait for instructions half of the time.

use super::live::Position;
use super::page::{Page, first_in, onward, word_of};
use super::search::{FLAT, HOLDING, LEAVING, Order, Search, Seeker};
use super::settings::SIZE;
use super::{Mode, field, uses};
use crate::WORD;
use crate::job::{NONE, Program};
use crate::lanes::Lanes;
use crate::record::Reason;

/// What is known of the open trade in this page.
#[derive(Clone, Copy)]
struct Outlook {
    signal: u32,
    /// The words in which a level may be reached.
    near: u32,
}

impl<L: Lanes, const MODE: Mode> Seeker<'_, '_, L, MODE> {
    /// Goes on to the end of the page, or until 32 trades are pending.
    #[inline(always)]
    pub fn follow_code(&mut self, page: &Page<L>) {
        let [watch, order]: [u32; 2] = field!(self.account.program, Program.watch);
        let (mut outlook, mut stale) = (Outlook { signal: 0, near: 0 }, true);
        while self.has_room(page) {
            let (mut code, mut settings, mut orders) = (watch, 0, 0);
            if self.search.phase == HOLDING {
                (code, settings) =
                    (field!(self.account.program, Program.hold[self.search.short]), SIZE);
                if stale {
                    outlook = Outlook { signal: self.next_signal(page), near: self.arm(page) };
                }
                if code == NONE {
                    let near = first_in(outlook.near, self.search.cursor);
                    self.search.cursor = near.min(outlook.signal).min(page.end() - 1);
                }
            } else {
                // Indicators of trade state must see every bar.
                if watch == NONE {
                    self.search.cursor = page.next_order(self.search.cursor).min(page.end());
                    if self.search.cursor == page.end() {
                        return;
                    }
                }
                orders = page.orders(self.search.cursor);
                if orders != 0 {
                    (code, settings) = (order, SIZE + 1);
                }
            }
            if code != NONE {
                self.run(code, settings);
            }
            stale = self.search.phase != HOLDING;
            if !stale {
                self.hold_word(page, outlook, order != NONE);
            } else if orders == 0 {
                self.search.cursor = self.search.cursor / WORD * WORD + WORD;
            } else {
                self.order_word(page, orders);
            }
        }
    }

    /// Runs code on the cursor's word. The first so many settings are among what it works out.
    #[inline(always)]
    fn run(&mut self, code: u32, settings: u32) {
        let Search { cash, cursor, phase, entry_bar, size, guard, .. } = self.search;
        let position = Position { short: self.short(), entry_bar, price: guard.entry.abs(), size };
        self.live.describe(
            self.account,
            self.uses,
            cursor,
            cash,
            (phase != FLAT).then_some(position),
        );
        self.live.run::<MODE>(self.account, code, cursor);
        let mut worked = self.uses >> uses::SETTINGS & ((1 << settings) - 1);
        while worked != 0 {
            let setting = worked.trailing_zeros();
            self.settings.set(setting, cursor, self.live.slot(uses::SETTINGS + setting));
            worked &= worked - 1;
        }
    }

    /// Where the code's rule in a slot holds, or `otherwise` if it has no such rule.
    #[inline(always)]
    fn truths(&self, slot: u32, otherwise: u32) -> u32 {
        if self.coded(slot) { self.live.slot(slot).truths() } else { otherwise }
    }

    /// Follows the open trade through the cursor's word.
    #[inline(always)]
    fn hold_word(
        &mut self,
        page: &Page<L>,
        Outlook { mut signal, near }: Outlook,
        coded_orders: bool,
    ) {
        let cursor = self.search.cursor;
        let word = cursor / WORD * WORD;
        let exits = self.truths(uses::EXIT + self.search.short, 0) & onward(cursor);
        signal = signal.min(word + exits.trailing_zeros());
        if near >> word_of(cursor) & 1 != 0
            && self.visit(self.short(), self.bars(word), cursor % WORD, signal + 1 - word)
        {
            return;
        }
        self.search.cursor = word + WORD;
        if signal < word + WORD {
            self.leave(page, signal, coded_orders);
        }
    }

    /// Looks among the masks' `orders` for a flat account's first, or for a reversal.
    #[inline(always)]
    fn order_word(&mut self, page: &Page<L>, mut orders: u32) {
        let cursor = self.search.cursor;
        let shorts = page.entries(true, cursor) & self.truths(uses::ENTER + 1, !0);
        orders &= page.entries(false, cursor) & self.truths(uses::ENTER, !0) ^ shorts;
        self.search.cursor = cursor / WORD * WORD + WORD;
        if self.search.phase == LEAVING {
            orders &= 1 << (cursor % WORD) & if self.short() { !shorts } else { shorts };
            let reversed = orders != 0 && self.settings.at(SIZE, cursor) > 0.0;
            self.close(cursor + 1, Reason::Signal, 0.0, reversed);
        }
        if orders != 0 {
            let lane = orders.trailing_zeros();
            self.place(Order { bar: cursor / WORD * WORD + lane, short: shorts >> lane & 1 != 0 });
        }
    }
}
