//! `and`, `or`, `not` and delays of masks, at one operation for 32 bars.

use crate::job::{Logic, Term, words_of};
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::Memory;
use crate::{PAGE, WORD};

/// The pages in one task. A page is only one word a lane, too little to pay for a task.
const PAGES: usize = 8;
pub const PART: u32 = PAGES as u32 * PAGE;

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job, part: u32) {
    let record: Logic = job.record.read(0);
    let first = memory.launch.start + part * PART;
    let pages = ((memory.launch.end - first) / PAGE) as usize;
    let word = (first / WORD) as i32;
    let mut all = [L::each(|_| u32::MAX); PAGES];
    for index in 0..record.count {
        let term: Term = job.record.read((words_of::<Logic>() + index * words_of::<Term>()) as i32);
        let mask = memory.mask(term.mask.id).at(word - (term.mask.lag / WORD) as i32);
        let shift = term.mask.lag % WORD;
        for page in 0..PAGES {
            if page < pages {
                all[page] = L::each(|lane| {
                    let at = (page as u32 * WORD + lane) as i32;
                    let earlier = mask.read::<u32>(at - 1) >> 1 >> (WORD - 1 - shift);
                    L::own(&all[page], lane)
                        & ((mask.read::<u32>(at) << shift | earlier) ^ term.flip)
                });
            }
        }
    }
    let output = memory.mask(job.output).at(word);
    for page in 0..PAGES {
        if page < pages {
            L::for_each(|lane| {
                let bits = L::own(&all[page], lane) ^ record.flip;
                output.write((page as u32 * WORD + lane) as i32, bits);
            });
        }
    }
}
