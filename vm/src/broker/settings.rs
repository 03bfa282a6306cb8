//! A row's trail, stop, target and size.
//!
//! One that moves with the bars has a buffer in the row's memory: the block being scanned, after
//! the last chunk of the block before. Code fills a whole block at once, which spreads the
//! interpreter's cost.

use super::{Account, MOVING, Mode, field, uses};
use crate::code::FORMULA_SLOTS;
use crate::job::{NONE, Program, Row};
use crate::lanes::Lanes;
use crate::machine::{Machine, Slots};
use crate::memory::{Span, Stream};
use crate::stage::STRIP;
use crate::{BLOCK, CHUNK};

pub const TRAIL: u32 = 0;
pub const STOP: u32 = 1;
pub const TARGET: u32 = 2;
pub const SIZE: u32 = 3;

/// The words of one buffer. A look at the block's last bars runs on into a chunk that is ignored.
pub const SETTING_WORDS: u32 = CHUNK + BLOCK + CHUNK;

#[derive(Clone, Copy)]
pub struct Settings<'a, L: Lanes, const MODE: Mode> {
    /// The trail's buffer, a bar late.
    trail: Stream<L>,
    account: Account<'a>,
    fixed: [f32; 4],
    /// A bit for each that moves, and those below.
    bits: u32,
}

const TRAILS: u32 = 1 << 4;
const HAS_LEVELS: u32 = 1 << 5;

impl<'a, L: Lanes, const MODE: Mode> Settings<'a, L, MODE> {
    #[inline(always)]
    pub(super) fn new(account: Account<'a>) -> Self {
        let bits = if MODE < MOVING { 0 } else { account.uses() >> uses::MOVING & 15 };
        let trail = account.own().at(CHUNK as i32 - 1).stream();
        let mut settings =
            Self { trail, account, fixed: field!(account.record, Row.settings), bits };
        let on = |setting| settings.moves(setting) | (settings.fixed(setting) > 0.0);
        settings.bits |=
            (u32::from(on(TRAIL)) * TRAILS) | (u32::from(on(STOP) | on(TARGET)) * HAS_LEVELS);
        settings
    }

    /// Whether the trail may ever be on.
    #[inline(always)]
    pub fn trails(self) -> bool {
        MODE >= MOVING && self.bits & TRAILS != 0
    }

    /// Whether the stop or the target may.
    #[inline(always)]
    pub fn has_levels(self) -> bool {
        self.bits & HAS_LEVELS != 0
    }

    #[inline(always)]
    fn moves(self, setting: u32) -> bool {
        MODE >= MOVING && self.bits >> setting & 1 != 0
    }

    /// Whether the levels are the same on every bar of a trade.
    #[inline(always)]
    pub fn stand_still(self) -> bool {
        MODE < MOVING || self.bits & (TRAILS | 1 << STOP | 1 << TARGET) == 0
    }

    #[inline(always)]
    pub fn fixed(self, setting: u32) -> f32 {
        let [trail, stop, target, size] = self.fixed;
        match setting {
            TRAIL => trail,
            STOP => stop,
            TARGET => target,
            _ => size,
        }
    }

    /// A buffer, indexed from the block's first bar.
    #[inline(always)]
    fn buffer(self, setting: u32) -> Span {
        self.account.own().at((setting * SETTING_WORDS + CHUNK) as i32)
    }

    /// A setting's value as a bar of the block set it.
    #[inline(always)]
    pub fn at(self, setting: u32, bar: u32) -> f32 {
        match self.moves(setting) {
            true => self.buffer(setting).read((bar % BLOCK) as i32),
            false => self.fixed(setting),
        }
    }

    /// What is in force on the 32 bars from `bar`: each bar has what the one before it set.
    #[inline(always)]
    pub fn in_force(self, setting: u32, bar: u32) -> L {
        match self.moves(setting) {
            true => self.buffer(setting).load((bar % BLOCK) as i32 - 1),
            false => L::splat(self.fixed(setting)),
        }
    }

    /// As [`Settings::in_force`], for the trail.
    #[inline(always)]
    pub fn trail(self, bar: u32) -> L {
        if self.moves(TRAIL) { self.trail.load(bar % BLOCK) } else { L::splat(self.fixed(TRAIL)) }
    }

    /// Moves the buffers on to the block at `first`.
    #[inline(always)]
    pub fn load_block(self, first: u32) {
        if self.bits & 15 == 0 {
            return;
        }
        L::sync();
        for setting in 0..4 {
            if self.moves(setting) {
                let buffer = self.buffer(setting);
                buffer.store(-(CHUNK as i32), buffer.load::<L>((BLOCK - CHUNK) as i32));
            }
        }
        let (memory, code) = (self.account.memory, field!(self.account.program, Program.block));
        let mut slots = Slots::<_, { FORMULA_SLOTS as usize }>::new();
        let mut offset = if code == NONE { BLOCK } else { 0 };
        while offset < BLOCK {
            let (arguments, bar) = (self.account.arguments(), (first + offset) as i32);
            let mut machine = Machine::<L, STRIP>::new(memory.table(code), arguments, bar);
            // Such code ends right after the last value that it emits.
            while !machine.is_done() {
                let (_, place, _) = machine.run(memory, &mut slots);
                let buffer = self.account.own().at((place + CHUNK + offset) as i32);
                for chunk in 0..STRIP {
                    buffer.store(chunk as i32 * CHUNK as i32, machine.accumulator[chunk]);
                }
            }
            offset += STRIP as u32 * CHUNK;
        }
        L::sync();
    }
}
