//! `alma`: the latest value less a weighted sum of the latest steps.
//!
//! A step's weight is the share of the window that is older than it. Summed this way in `f32`, a
//! flat window gives exactly its value, and the error follows the moves and not the price's level.
//! Every sum runs from the oldest step to the newest, in one multiply-add each.

use crate::job::Filter;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::math::finite;
use crate::memory::{Memory, Span};
use crate::{PAGE, WORD};

/// Weights come in groups of this many, padded with zeros at the old end.
pub const TAP_GROUP: u32 = 16;
const GROUP: usize = TAP_GROUP as usize;

/// The weights that a window of `length` takes, padding included.
pub const fn tap_count(length: u32) -> u32 {
    (length - 1).next_multiple_of(TAP_GROUP)
}

/// Works out the weights of `alma`. `shape` has `length` places, and `taps` has [`tap_count`].
pub fn alma_taps(offset: f32, sigma: f32, shape: &mut [f64], taps: &mut [f32]) {
    let last = shape.len() as f64 - 1.0;
    let centre = f64::from(offset) * last;
    let width = shape.len() as f64 / f64::from(sigma);
    let curve = 0.5 / (width * width);
    // Outward from the heaviest bar, so that a narrow bell cannot vanish. Along a bell the ratio of
    // neighbours changes by a constant factor, which saves an `exp` for each weight.
    let peak = libm::round(centre).clamp(0.0, last);
    let factor = libm::exp(-2.0 * curve);
    let fill = |side: &mut dyn Iterator<Item = &mut f64>, distance: f64| {
        let (mut weight, mut ratio) = (1.0, libm::exp(-curve * (2.0 * distance + 1.0)));
        for place in side {
            *place = weight;
            weight *= ratio;
            ratio *= factor;
        }
    };
    fill(&mut shape[peak as usize..].iter_mut(), peak - centre);
    fill(&mut shape[..=peak as usize].iter_mut().rev(), centre - peak);

    let share = 1.0 / shape.iter().sum::<f64>();
    let (padding, taps) = taps.split_at_mut(taps.len() + 1 - shape.len());
    padding.fill(0.0);
    let mut older = 0.0;
    for (tap, weight) in taps.iter_mut().zip(shape) {
        older += *weight;
        // Subnormal weights add nothing that matters, and some CPUs crawl on them.
        *tap = if older * share < 1e-20 { 0.0 } else { (older * share) as f32 };
    }
}

/// The filter's value, from the latest input and the weighted sum of steps.
#[inline(always)]
pub(super) fn value(latest: f32, steps: f32) -> f32 {
    finite(latest - steps)
}

#[inline(always)]
pub(crate) fn run<L: Lanes>(memory: &Memory, job: Job, page: i32) {
    let record: Filter = job.record.read(0);
    let count = record.taps.count as i32;
    let sums = Sums {
        input: memory.series(record.input),
        output: memory.series(job.output),
        // The weight at `tap` goes with the step at `bar + tap + 1` in this.
        steps: memory.series(record.steps).at(-count),
        taps: memory.table(record.taps.at),
        count,
    };
    // The same sums, laid over the lanes as each target loads best.
    let strip = if L::THREADS { TAP_GROUP * WORD } else { WORDS as u32 * WORD };
    let mut bar = page;
    while bar < page + PAGE as i32 {
        if L::THREADS {
            L::for_each(|lane| sums.run::<L>(bar + (lane * TAP_GROUP) as i32));
        } else {
            sums.words::<L>(bar);
        }
        bar += strip as i32;
    }
}

/// Enough independent sums to hide a multiply-add's latency.
const WORDS: usize = 2;

struct Sums {
    input: Span,
    output: Span,
    steps: Span,
    taps: Span,
    count: i32,
}

impl Sums {
    /// Consecutive bars in one lane, so that each step loaded serves all of them.
    #[inline(always)]
    fn run<L: Lanes>(&self, bar: i32) {
        let mut sums = [0.0; GROUP];
        let steps = self.steps.at(bar);
        let mut older: [f32; GROUP] = steps.read_wide(0);
        let mut group = 0;
        while group < self.count {
            let newer: [f32; GROUP] = steps.read_wide(group + GROUP as i32);
            let taps: [f32; GROUP] = self.taps.read_wide(group);
            for tap in 0..GROUP {
                for index in 0..GROUP {
                    let at = index + tap + 1;
                    let step = if at < GROUP { older[at] } else { newer[at - GROUP] };
                    sums[index] = L::fma32(taps[tap], step, sums[index]);
                }
            }
            older = newer;
            group += GROUP as i32;
        }
        let latest: [f32; GROUP] = self.input.read_wide(bar);
        for index in 0..GROUP {
            sums[index] = value(latest[index], sums[index]);
        }
        self.output.write_wide(bar, sums);
    }

    /// Consecutive bars across the lanes.
    #[inline(always)]
    fn words<L: Lanes>(&self, bar: i32) {
        let mut sums = [L::splat(0.0); WORDS];
        for tap in 0..self.count {
            let (weight, steps) = (L::splat(self.taps.read(tap)), self.steps.at(bar + tap + 1));
            for word in 0..WORDS {
                sums[word] = weight.mul_add(steps.load(word as i32 * WORD as i32), sums[word]);
            }
        }
        for word in 0..WORDS {
            let at = bar + word as i32 * WORD as i32;
            self.output.store(at, self.input.load::<L>(at).zip(sums[word], value));
        }
    }
}
