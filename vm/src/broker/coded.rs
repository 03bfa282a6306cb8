//! The scan for rows that have code of trade state, a chunk at a time.
//!
//! The interpreter is called from one place only. More copies of it would not fit the GPU's
//! instruction cache, and the scan would then wait for instructions half of the time.

use super::block::{Block, chunk_of, first_in, onward};
use super::live::OpenTrade;
use super::scanner::{FLAT, HOLDING, LEAVING, Order, Scan, TradeScanner};
use super::settings::SIZE;
use super::{Mode, field, uses};
use crate::CHUNK;
use crate::job::{NONE, Program};
use crate::lanes::Lanes;
use crate::record::Reason;

/// What is known of the open trade in this block.
#[derive(Clone, Copy)]
struct Outlook {
    signal: u32,
    /// The chunks in which a level may be reached.
    near: u32,
}

impl<L: Lanes, const MODE: Mode> TradeScanner<'_, '_, L, MODE> {
    /// Goes on to the end of the block, or until 32 trades are pending.
    #[inline(always)]
    pub fn follow_code(&mut self, block: &Block<L>) {
        let [watch, order]: [u32; 2] = field!(self.account.program, Program.watch);
        let (mut outlook, mut stale) = (Outlook { signal: 0, near: 0 }, true);
        while self.can_go_on(block) {
            let (mut code, mut settings, mut orders) = (watch, 0, 0);
            if self.scan.phase == HOLDING {
                (code, settings) =
                    (field!(self.account.program, Program.hold[self.scan.short]), SIZE);
                if stale {
                    outlook = Outlook { signal: self.next_signal(block), near: self.arm(block) };
                }
                if code == NONE {
                    let near = first_in(outlook.near, self.scan.cursor);
                    self.scan.cursor = near.min(outlook.signal).min(block.end() - 1);
                }
            } else {
                // Indicators of trade state must see every bar.
                if watch == NONE {
                    self.scan.cursor = block.next_order(self.scan.cursor).min(block.end());
                    if self.scan.cursor == block.end() {
                        return;
                    }
                }
                orders = block.orders(self.scan.cursor);
                if orders != 0 {
                    (code, settings) = (order, SIZE + 1);
                }
            }
            if code != NONE {
                self.run(code, settings);
            }
            stale = self.scan.phase != HOLDING;
            if !stale {
                self.hold_chunk(block, outlook, order != NONE);
            } else if orders == 0 {
                self.scan.cursor = self.scan.cursor / CHUNK * CHUNK + CHUNK;
            } else {
                self.order_chunk(block, orders);
            }
        }
    }

    /// Runs code on the cursor's chunk. The first so many settings are among what it works out.
    #[inline(always)]
    fn run(&mut self, code: u32, settings: u32) {
        let Scan { cash, cursor, phase, entry_bar, size, stops, .. } = self.scan;
        let position = OpenTrade { short: self.short(), entry_bar, price: stops.entry.abs(), size };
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

    /// Follows the open trade through the cursor's chunk.
    #[inline(always)]
    fn hold_chunk(
        &mut self,
        block: &Block<L>,
        Outlook { mut signal, near }: Outlook,
        coded_orders: bool,
    ) {
        let cursor = self.scan.cursor;
        let chunk = cursor / CHUNK * CHUNK;
        let exits = self.truths(uses::EXIT + self.scan.short, 0) & onward(cursor);
        signal = signal.min(chunk + exits.trailing_zeros());
        if near >> chunk_of(cursor) & 1 != 0
            && self.visit(self.short(), self.bars(chunk), cursor % CHUNK, signal + 1 - chunk)
        {
            return;
        }
        self.scan.cursor = chunk + CHUNK;
        if signal < chunk + CHUNK {
            self.leave(block, signal, coded_orders);
        }
    }

    /// Looks among the masks' `orders` for a flat account's first, or for a reversal.
    #[inline(always)]
    fn order_chunk(&mut self, block: &Block<L>, mut orders: u32) {
        let cursor = self.scan.cursor;
        let shorts = block.entries(true, cursor) & self.truths(uses::ENTER + 1, !0);
        orders &= block.entries(false, cursor) & self.truths(uses::ENTER, !0) ^ shorts;
        self.scan.cursor = cursor / CHUNK * CHUNK + CHUNK;
        if self.scan.phase == LEAVING {
            orders &= 1 << (cursor % CHUNK) & if self.short() { !shorts } else { shorts };
            let reversed = orders != 0 && self.settings.at(SIZE, cursor) > 0.0;
            self.close(cursor + 1, Reason::Signal, 0.0, reversed);
        }
        if orders != 0 {
            let lane = orders.trailing_zeros();
            self.place(Order {
                bar: cursor / CHUNK * CHUNK + lane,
                short: shorts >> lane & 1 != 0,
            });
        }
    }
}
