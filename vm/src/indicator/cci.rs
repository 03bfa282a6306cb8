//! The commodity channel index.
//!
//! A mean distance from the mean has no summary, so each window is read twice. A lane takes a run
//! of windows, and every value that it loads serves all of them.

use super::{RUN, STRIP};
use crate::BLOCK;
use crate::job::Slide;
use crate::kernel::Job;
use crate::lanes::{Lanes, unrolled};
use crate::math::finite;
use crate::memory::{Memory, Span};

const BARS: i32 = RUN as i32;

/// Lambert's scale, which puts most values within 100 of 0.
const SCALE: f64 = 0.015;

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job, block: i32) {
    let record: Slide = job.record.read(0);
    let (input, output) = (memory.series(record.inputs[0]), memory.series(job.output));
    let length = record.length as i32;
    let mut strip = block;
    while strip < block + BLOCK as i32 {
        L::for_each(
            #[inline(always)]
            |lane| {
                let bar = strip + lane as i32 * BARS;
                let count = |index: usize| f64::from(length.min(bar + index as i32 + 1));
                let mut means = sums::<false>(input, bar, length, &[0.0; RUN]);
                unrolled!(|index| in [0 1 2 3 4 5 6 7] { means[index] /= count(index); });
                let distances = sums::<true>(input, bar, length, &means);
                let mut values: [f32; RUN] = input.read_wide(bar);
                unrolled!(|index| in [0 1 2 3 4 5 6 7] {
                    let usual = SCALE * (distances[index] / count(index));
                    values[index] = finite(((f64::from(values[index]) - means[index]) / usual) as f32);
                });
                output.write_wide(bar, values);
            },
        );
        strip += STRIP;
    }
}

/// For each window that ends in the run at `bar`, the sum of its values, or with `DISTANCES` of
/// their distances from its centre.
#[inline(always)]
fn sums<const DISTANCES: bool>(
    input: Span,
    bar: i32,
    length: i32,
    centres: &[f64; RUN],
) -> [f64; RUN] {
    let term = |x: f32, index: usize| match DISTANCES {
        true => (f64::from(x) - centres[index]).abs(),
        false => f64::from(x),
    };
    let (mut sums, mut shared) = ([0.0; RUN], 0.0);
    let mut offset = (1 - length) & -BARS;
    while offset <= 0 {
        if bar + offset < 0 {
        } else if offset < 0 && offset >= BARS - length {
            // This run is inside all of the windows.
            let run: [f32; RUN] = input.read_wide(bar + offset);
            unrolled!(|at| in [0 1 2 3 4 5 6 7] {
                if DISTANCES {
                    for index in 0..RUN {
                        sums[index] += term(run[at], index);
                    }
                } else {
                    shared += term(run[at], 0);
                }
            });
        } else {
            for at in offset..offset + BARS {
                let x = input.read(bar + at);
                for index in 0..RUN {
                    let inside = ((index as i32 - at) as u32) < length as u32;
                    sums[index] += if inside { term(x, index) } else { 0.0 };
                }
            }
        }
        offset += BARS;
    }
    for index in 0..RUN {
        sums[index] += shared;
    }
    sums
}
