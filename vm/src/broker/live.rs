//! Runs a row's code of trade state on one chunk.

use super::position::Position;
use super::{Account, FULL, Mode, uses};
use crate::CHUNK;
use crate::code::{LIVE_SLOTS, action};
use crate::indicator::ring::Past;
use crate::indicator::{held, recurrence, scan};
use crate::job::{Look, words_of};
use crate::lanes::Lanes;
use crate::machine::{Machine, Slots};
use crate::math::finite;
use crate::memory::column;
use crate::op::TradeState;

/// An open trade, as its code sees it.
#[derive(Clone, Copy)]
pub struct OpenTrade {
    pub short: bool,
    pub entry_bar: u32,
    pub price: f32,
    pub size: f32,
}

pub struct Live<L>(Slots<[L; 1], { LIVE_SLOTS as usize }>);

impl<L: Lanes> Live<L> {
    /// `used` is whether any code will run.
    #[inline(always)]
    pub fn new(used: bool) -> Self {
        let mut slots = Slots::new();
        for slot in 0..if used { uses::FREE } else { 0 } {
            slots.set(slot, [L::splat(0.0)]);
        }
        Self(slots)
    }

    #[inline(always)]
    pub fn slot(&self, slot: u32) -> L {
        self.0.get(slot)[0]
    }

    /// Sets the trade state from `bar` on. The lanes before it keep what truly happened.
    #[inline(always)]
    pub fn describe(
        &mut self,
        account: Account,
        uses: u32,
        bar: u32,
        cash: f64,
        open: Option<OpenTrade>,
    ) {
        let chunk = bar / CHUNK * CHUNK;
        let reads = |state| uses >> uses::state_slot(state) & 1 != 0;
        let mut set = |state, values: L| {
            let slot = uses::state_slot(state);
            self.0.set(slot, [self.slot(slot).first((bar % CHUNK) as i32, values)]);
        };
        if reads(TradeState::Position) {
            let side = open.map_or(0.0, |trade| if trade.short { -1.0 } else { 1.0 });
            set(TradeState::Position, L::splat(side));
        }
        if reads(TradeState::EntryPrice) {
            set(TradeState::EntryPrice, L::splat(open.map_or(0.0, |trade| trade.price)));
        }
        if reads(TradeState::BarsHeld) {
            let held =
                |lane| open.map_or(0, |trade| (chunk + lane) as i32 - trade.entry_bar as i32);
            set(TradeState::BarsHeld, L::from_fn(|lane| held(lane) as f32));
        }
        if reads(TradeState::Equity) {
            let mut equity = L::splat(finite(cash as f32));
            if let Some(OpenTrade { short, entry_bar, size, .. }) = open {
                let memory = account.memory;
                let open = memory.column(column::OPEN).read(entry_bar as i32);
                let position = Position::new(&memory.launch.terms, short, open, size.min(1.0));
                let closes: L = memory.column(column::CLOSE).load(chunk as i32);
                equity = closes.map(|close| finite((cash * position.worth::<L>(close)) as f32));
            }
            set(TradeState::Equity, equity);
        }
    }

    /// Runs the code at `code` on the chunk of `bar`. Its results are left in their slots.
    #[inline(always)]
    pub fn run<const MODE: Mode>(&mut self, account: Account, code: u32, bar: u32) {
        let (memory, arguments, row) = (account.memory, account.arguments(), account.own());
        let bar = (bar / CHUNK * CHUNK) as i32;
        let mut machine = Machine::<L, 1>::new(memory.table(code), arguments, row, bar);
        loop {
            let (wanted, place, _) = machine.run(memory, &mut self.0);
            let (place, [value]) = (place as i32, machine.accumulator);
            let past = || Past::new(arguments.read(place), row);
            let look = || arguments.read::<Look>(place);
            machine.accumulator[0] = match wanted {
                action::END => return,
                action::RECORD => {
                    past().record(bar, value);
                    value
                }
                action::RECALL => past().chunk(bar - look().length as i32),
                action::WINDOW => past().window(look(), bar),
                action::FILTER => past().filter(memory, look(), bar),
                action::ADVANCE => recurrence::live(
                    arguments.read(place),
                    row,
                    bar,
                    self.slot(uses::EARLIER),
                    value,
                ),
                action::SURVEY if const { MODE == FULL } => {
                    let other = Past::new(arguments.read(place + words_of::<Look>() as i32), row);
                    past().survey(other, look(), bar)
                }
                action::SCAN if const { MODE == FULL } => {
                    scan::live(arguments.read(place), row, bar, self.slot(uses::EARLIER), value)
                }
                action::HOLD if const { MODE == FULL } => {
                    let position = self.slot(uses::state_slot(TradeState::Position));
                    let bars_held = self.slot(uses::state_slot(TradeState::BarsHeld));
                    held::live(arguments.read(place), row, bar, value, position, bars_held)
                }
                action::SPILL => {
                    row.store(place * CHUNK as i32, value);
                    value
                }
                _ => {
                    memory.series(arguments.read(place)).store(bar, value);
                    value
                }
            };
        }
    }
}
