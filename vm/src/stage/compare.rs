//! Turns two series into two masks, from which every comparison and cross of the pair follows.

use super::STRIP;
use crate::job::Compare;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::{Memory, Span};
use crate::{BLOCK, CHUNK};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job, block: i32) {
    let record: Compare = job.record.read(0);
    let (a, b) = (memory.lagged(record.a).at(block), memory.lagged(record.b).at(block));
    let masks =
        [memory.mask(job.output).at(block >> 5), memory.mask(job.output + 1).at(block >> 5)];
    for strip in 0..BLOCK as usize / CHUNK as usize / STRIP {
        let bar = (strip * STRIP) as i32 * CHUNK as i32;
        let (mut left, mut right) = ([L::splat(0.0); STRIP], [L::splat(0.0); STRIP]);
        for chunk in 0..STRIP {
            left[chunk] = a.load(bar + chunk as i32 * CHUNK as i32);
            right[chunk] = b.load(bar + chunk as i32 * CHUNK as i32);
        }
        write(masks, bar, &left, &right);
    }
}

/// Writes where `a > b` and where `a < b`, for the strip at `bar`.
#[inline(always)]
pub(super) fn write<L: Lanes>(masks: [Span; 2], bar: i32, a: &[L; STRIP], b: &[L; STRIP]) {
    let (mut above, mut below) = ([0; STRIP], [0; STRIP]);
    for chunk in 0..STRIP {
        above[chunk] = a[chunk].above(b[chunk]);
        below[chunk] = b[chunk].above(a[chunk]);
    }
    masks[0].write_wide(bar >> 5, above);
    masks[1].write_wide(bar >> 5, below);
}
