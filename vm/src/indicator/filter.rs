//! `alma`: the latest value less a weighted sum of the latest steps.
//!
//! A step's weight is the share of the window that is older than it. Summed this way in `f32`, a
//! flat window gives exactly its value, and the error follows the moves and not the price's level.
//! Every sum runs from the oldest step to the newest, in one multiply-add each.

use crate::job::Filter;
use crate::kernel::Job;
use crate::lanes::{Lanes, unrolled};
use crate::math::finite;
use crate::memory::{Memory, Span};
use crate::{BLOCK, CHUNK, LANES};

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
    let side = |distance: f64| {
        let (mut weight, mut ratio) = (1.0, libm::exp(-curve * (2.0 * distance + 1.0)));
        move |place: &mut f64| (*place, weight, ratio) = (weight, weight * ratio, ratio * factor)
    };
    shape[peak as usize..].iter_mut().for_each(side(peak - centre));
    shape[..=peak as usize].iter_mut().rev().for_each(side(centre - peak));

    let mut all = 0.0;
    for weight in shape.iter_mut() {
        all += *weight;
        *weight = all;
    }
    let (padding, taps) = taps.split_at_mut(taps.len() + 1 - shape.len());
    padding.fill(0.0);
    let share = 1.0 / all;
    for (tap, older) in taps.iter_mut().zip(shape) {
        // Subnormal weights add nothing that matters, and some CPUs crawl on them.
        *tap = if *older * share < 1e-20 { 0.0 } else { (*older * share) as f32 };
    }
}

/// The filter's value, from the latest input and the weighted sum of steps.
#[inline(always)]
pub(crate) fn value(latest: f32, steps: f32) -> f32 {
    finite(latest - steps)
}

#[inline(always)]
pub(crate) fn run<L: Lanes>(memory: &Memory, job: Job, block: i32) {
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
    let strip = if L::THREADS { TAP_GROUP * LANES } else { CHUNKS as u32 * CHUNK };
    let mut bar = block;
    while bar < block + BLOCK as i32 {
        if const { L::THREADS } {
            sums.runs::<L>(bar);
        } else {
            sums.chunks::<L>(bar);
        }
        bar += strip as i32;
    }
}

/// Enough independent sums to hide a multiply-add's latency.
const CHUNKS: usize = 2;

type Runs<L> = <L as Lanes>::Each<[f32; GROUP]>;

struct Sums {
    input: Span,
    output: Span,
    steps: Span,
    taps: Span,
    count: i32,
}

impl Sums {
    /// Consecutive bars in each lane, so that a step serves all of them. A lane's next steps are its
    /// neighbour's last ones: loading them again would take longer than the arithmetic.
    #[inline(always)]
    fn runs<L: Lanes>(&self, first: i32) {
        let bar = |lane: u32| first + (lane * TAP_GROUP) as i32;
        let mut sums = L::each(|_| [0.0; GROUP]);
        let mut older = L::each(|lane| self.steps.read_wide::<[f32; GROUP]>(bar(lane)));
        if self.count > 0 {
            older = self.group::<L, true>(bar(LANES), 0, &older, &mut sums);
        }
        let mut group = GROUP as i32;
        // Twice a turn, so that the two sets of steps swap roles without being copied.
        while group < self.count {
            let newer = self.group::<L, false>(bar(LANES), group, &older, &mut sums);
            if group + (GROUP as i32) >= self.count {
                break;
            }
            older = self.group::<L, false>(bar(LANES), group + GROUP as i32, &newer, &mut sums);
            group += 2 * GROUP as i32;
        }
        L::for_each(
            #[inline(always)]
            |lane| {
                let (mut values, sums) =
                    (self.input.read_wide::<[f32; GROUP]>(bar(lane)), L::own(&sums, lane));
                for index in 0..GROUP {
                    values[index] = value(values[index], sums[index]);
                }
                self.output.write_wide(bar(lane), values);
            },
        );
    }

    /// Adds one group of weights to runs that end before `end`. Returns the next group's steps.
    #[inline(always)]
    fn group<L: Lanes, const PADDED: bool>(
        &self,
        end: i32,
        group: i32,
        older: &Runs<L>,
        sums: &mut Runs<L>,
    ) -> Runs<L> {
        let passed = L::down(older, 1);
        let newer = L::each(
            #[inline(always)]
            |lane| match lane < LANES - 1 {
                true => L::own(&passed, lane),
                false => self.steps.read_wide(end + group),
            },
        );
        let taps: [f32; GROUP] = self.taps.read_wide(group);
        *sums = L::each(
            #[inline(always)]
            |lane| {
                let (mut sums, older, newer) =
                    (L::own(sums, lane), L::own(older, lane), L::own(&newer, lane));
                unrolled!(|quarter| in [0 1 2 3] {
                    // Weights only rise, so one that is 0 has nothing but padding before it.
                    if !PADDED || quarter == 3 || taps[4 * quarter + 3] != 0.0 {
                        unrolled!(|tap| in [0 1 2 3] {
                            let tap = 4 * quarter + tap;
                            for index in 0..GROUP {
                                let at = index + tap + 1;
                                let step = if at < GROUP { older[at] } else { newer[at - GROUP] };
                                sums[index] = L::fma32(taps[tap], step, sums[index]);
                            }
                        });
                    }
                });
                sums
            },
        );
        newer
    }

    /// Consecutive bars across the lanes.
    #[inline(always)]
    fn chunks<L: Lanes>(&self, bar: i32) {
        let mut sums = [L::splat(0.0); CHUNKS];
        for tap in 0..self.count {
            let (weight, steps) = (L::splat(self.taps.read(tap)), self.steps.at(bar + tap + 1));
            for chunk in 0..CHUNKS {
                sums[chunk] = weight.mul_add(steps.load(chunk as i32 * CHUNK as i32), sums[chunk]);
            }
        }
        for chunk in 0..CHUNKS {
            let at = bar + chunk as i32 * CHUNK as i32;
            self.output.store(at, self.input.load::<L>(at).zip(sums[chunk], value));
        }
    }
}
