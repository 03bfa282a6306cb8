//! Keeps the bars before a tile readable, so that a delay is only an offset.
//!
//! On the first tile this runs after the series is made, and repeats its first value. On the
//! others it runs before, and moves the end of the last tile. A tile is never shorter than a history.

use crate::WORD;
use crate::job::History;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::Memory;

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job) {
    let record: History = job.record.read(0);
    let (start, layout) = (memory.launch.start, memory.launch.layout);
    let (values, words, tile, filler);
    if record.is_mask == 0 {
        values = memory.series(job.output).at(start as i32);
        words = record.bars;
        tile = layout.series_stride - layout.series_history;
        filler = values.read::<u32>(0);
    } else {
        values = memory.mask(job.output).at((start / WORD) as i32);
        words = record.bars.div_ceil(WORD);
        tile = layout.mask_stride - layout.mask_history;
        filler = (values.read::<u32>(0) & 1).wrapping_neg();
    }
    let (mut first, tile) = (-(words as i32), tile as i32);
    while first < 0 {
        L::for_each(|lane| {
            let at = first + lane as i32;
            if at < 0 {
                values.write(at, if start == 0 { filler } else { values.read(at + tile) });
            }
        });
        first += WORD as i32;
    }
}
