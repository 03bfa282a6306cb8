//! Runs a row's own code on one word: rules on trade state, and settings that move with the bars.

use super::{ACCOUNT_WORDS, Account, uses};
use crate::WORD;
use crate::code::{LIVE_SLOTS, action};
use crate::indicator::recurrence;
use crate::indicator::ring::Past;
use crate::job::{Look, Row, words_of};
use crate::lanes::Lanes;
use crate::machine::{self, Machine};

pub type Slots<L> = machine::Slots<[L; 1], { LIVE_SLOTS as usize }>;

#[inline(always)]
pub fn slots<L: Lanes>() -> Slots<L> {
    let mut slots = Slots::new();
    for slot in 0..uses::STOP {
        slots.set(slot, [L::splat(0.0)]);
    }
    slots
}

/// Runs the code at `code` on the word at `bar`. Its results are left in their slots.
#[inline(always)]
pub fn run<L: Lanes>(account: Account, slots: &mut Slots<L>, code: u32, bar: i32) {
    let memory = account.memory;
    let arguments = account.record.at(words_of::<Row>() as i32);
    let row = account.state.at(ACCOUNT_WORDS as i32);
    let mut machine = Machine::<L, 1>::new(memory.table(code), arguments, row, bar);
    loop {
        let instruction = machine.run(memory, slots);
        let (place, [value]) = (instruction.argument() as i32, machine.accumulator);
        let past = || Past::new(arguments.read(place), row);
        let look = || arguments.read::<Look>(place);
        machine.accumulator[0] = match instruction.action() {
            action::END => return,
            action::RECORD => {
                past().record(bar, value);
                value
            }
            action::RECALL => past().word(bar - look().length as i32),
            action::WINDOW => past().window(look(), bar),
            action::FILTER => past().filter(memory, look(), bar),
            action::ADVANCE => {
                recurrence::live(arguments.read(place), row, bar, machine.operand[0], value)
            }
            action::SPILL => {
                row.store(place * WORD as i32, value);
                value
            }
            _ => {
                memory.series(arguments.read(place)).store(bar, value);
                value
            }
        };
    }
}
