//! `and`, `or`, `not` and delays of masks, at one operation for 32 bars.

use crate::job::{Logic, Term, words_of};
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::Memory;
use crate::{BLOCK, CHUNK};

/// The blocks in one task. A block is only one chunk a lane, too little to pay for a task.
const BLOCKS: usize = 8;
pub const PART: u32 = BLOCKS as u32 * BLOCK;

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job) {
    let record: Logic = job.record.read(0);
    let first = memory.launch.start + job.part * PART;
    let blocks = ((memory.launch.end - first) / BLOCK) as usize;
    let chunk = (first / CHUNK) as i32;
    let mut all = [L::each(|_| u32::MAX); BLOCKS];
    for index in 0..record.count {
        let term: Term = job.record.read((words_of::<Logic>() + index * words_of::<Term>()) as i32);
        let mask = memory.mask(term.mask.id).at(chunk - (term.mask.lag / CHUNK) as i32);
        let shift = term.mask.lag % CHUNK;
        for block in 0..BLOCKS {
            if block < blocks {
                all[block] = L::each(|lane| {
                    let at = (block as u32 * CHUNK + lane) as i32;
                    let earlier = mask.read::<u32>(at - 1) >> 1 >> (CHUNK - 1 - shift);
                    L::own(&all[block], lane)
                        & ((mask.read::<u32>(at) << shift | earlier) ^ term.flip)
                });
            }
        }
    }
    let output = memory.mask(job.output).at(chunk);
    for block in 0..BLOCKS {
        if block < blocks {
            L::for_each(|lane| {
                let bits = L::own(&all[block], lane) ^ record.flip;
                output.write((block as u32 * CHUNK + lane) as i32, bits);
            });
        }
    }
}
