//! Plain operations on series, fused so that only the last one's result reaches memory.

use super::{STRIP, compare};
use crate::code::{FORMULA_SLOTS, action};
use crate::job::{Formula, words_of};
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::machine::{Machine, Slots};
use crate::memory::Memory;
use crate::{BLOCK, CHUNK};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job, block: i32) {
    let code = memory.table(job.record.read::<Formula>(0).code);
    let arguments = job.record.at(words_of::<Formula>() as i32);
    let mut slots = Slots::<_, { FORMULA_SLOTS as usize }>::new();
    let mut bar = block;
    while bar < block + BLOCK as i32 {
        let mut machine = Machine::<L, STRIP>::new(code, arguments, bar);
        let (last, _, operand) = machine.run(memory, &mut slots);
        if last != action::END {
            let flipped = last - action::COMPARE;
            let masks = [memory.mask(job.output + flipped), memory.mask(job.output + 1 - flipped)];
            compare::write(masks, bar, &machine.accumulator, &operand);
        } else {
            let output = memory.series(job.output).at(bar);
            for chunk in 0..STRIP {
                output.store(chunk as i32 * CHUNK as i32, machine.accumulator[chunk]);
            }
        }
        bar += STRIP as i32 * CHUNK as i32;
    }
}
