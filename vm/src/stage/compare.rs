//! Turns two series into two masks, from which every comparison and cross of the pair follows.

use super::STRIP;
use crate::job::Compare;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::{Memory, Span};
use crate::{PAGE, WORD};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job, page: i32) {
    let record: Compare = job.record.read(0);
    let (a, b) = (memory.lagged(record.a).at(page), memory.lagged(record.b).at(page));
    let masks = [memory.mask(job.output).at(page >> 5), memory.mask(job.output + 1).at(page >> 5)];
    for strip in 0..PAGE as usize / WORD as usize / STRIP {
        let bar = (strip * STRIP) as i32 * WORD as i32;
        let (mut left, mut right) = ([L::splat(0.0); STRIP], [L::splat(0.0); STRIP]);
        for word in 0..STRIP {
            left[word] = a.load(bar + word as i32 * WORD as i32);
            right[word] = b.load(bar + word as i32 * WORD as i32);
        }
        write(masks, bar, &left, &right);
    }
}

/// Writes where `a > b` and where `a < b`, for the strip at `bar`.
#[inline(always)]
pub(super) fn write<L: Lanes>(masks: [Span; 2], bar: i32, a: &[L; STRIP], b: &[L; STRIP]) {
    let (mut above, mut below) = ([0; STRIP], [0; STRIP]);
    for word in 0..STRIP {
        above[word] = a[word].above(b[word]);
        below[word] = b[word].above(a[word]);
    }
    masks[0].write_wide(bar >> 5, above);
    masks[1].write_wide(bar >> 5, below);
}
