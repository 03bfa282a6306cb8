//! Each chunk's lowest low and highest high, by which the broker skips chunks that no level is near.

use crate::CHUNK;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::{Memory, column};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job, block: i32) {
    L::for_each(|lane| {
        let bar = block + (lane * CHUNK) as i32;
        let (mut lowest, mut highest) = (f32::MAX, 0f32);
        for quad in 0..CHUNK as i32 / 4 {
            let lows: [f32; 4] = memory.column(column::LOW).read_wide(bar + 4 * quad);
            let highs: [f32; 4] = memory.column(column::HIGH).read_wide(bar + 4 * quad);
            for index in 0..4 {
                lowest = lowest.min(lows[index]);
                highest = highest.max(highs[index]);
            }
        }
        memory.mask(job.output).write(bar >> 5, lowest);
        memory.mask(job.output + 1).write(bar >> 5, highest);
    });
}
