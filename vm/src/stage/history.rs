//! Keeps a halo of earlier bars before each tile, so that a delay is only an offset.
//!
//! On the first tile this runs after the series is made, and repeats its first value. On the
//! others it runs before, and moves the end of the last tile. A tile is never shorter than a history.

use crate::job::History;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::Memory;
use crate::{CHUNK, LANES};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job) {
    let record: History = job.record.read(0);
    let (start, layout) = (memory.launch.start, memory.launch.layout);
    let (mut first, all) = (0, record.count * record.words);
    while first < all {
        L::for_each(|lane| {
            let index = first + lane;
            if index >= all {
                return;
            }
            // `max` only shows the compiler that the division cannot fail.
            let words = record.words.max(1);
            let (id, at) = (job.output + index / words, -1 - (index % words) as i32);
            if record.is_mask == 0 {
                let values = memory.series(id).at(start as i32);
                let tile = (layout.series_stride - layout.series_history) as i32;
                values.write(at, values.read::<u32>(if start == 0 { 0 } else { at + tile }));
            } else {
                let bits = memory.mask(id).at((start / CHUNK) as i32);
                let tile = (layout.mask_stride - layout.mask_history) as i32;
                let filler = (bits.read::<u32>(0) & 1).wrapping_neg();
                bits.write(at, if start == 0 { filler } else { bits.read(at + tile) });
            }
        });
        first += LANES;
    }
}
