//! `ema`, `rma`, `rsi` and `atr`: running means that keep a share of themselves and add the rest.
//!
//! Such steps compose, so each lane works out what its run does to any starting value, and a scan
//! across the lanes gives every run its start.

use bytemuck::{Pod, Zeroable, cast};

use super::{RUN, STRIP};
use crate::LANES;
use crate::job::{Smooth, Smoothing};
use crate::kernel::Job;
use crate::lanes::{Lanes, prefix, scalar_loop};
use crate::math::finite;
use crate::memory::Memory;
use crate::op::Recurrence;

/// The bits of the weight of a bar once `length` bars are in.
pub fn weight(kind: Recurrence, length: u32) -> [u32; 2] {
    cast(match kind {
        Recurrence::Ema => 2.0 / (f64::from(length) + 1.0),
        _ => 1.0 / f64::from(length),
    })
}

/// A recurrence with `C` running means.
pub(crate) trait Rule<const C: usize> {
    const INPUTS: usize;
    /// Whether the bars' weights follow from the length.
    const WEIGHTED: bool = true;
    /// What each mean is a mean of, on one bar.
    #[inline(always)]
    fn drive([x, ..]: [f32; 3], _formed: bool) -> [f64; C] {
        [x.into(); C]
    }

    fn value(means: [f64; C]) -> f32;

    /// What two steps do, one after the other.
    #[inline(always)]
    fn then<L: Lanes>(first: Step<C>, later: Step<C>) -> Step<C> {
        first.then::<L>(later)
    }

    /// What a bar does. `seen` counts the bars with formed inputs, up to and including it, and
    /// `opening` is whether it is the first of the data.
    #[inline(always)]
    fn step(inputs: [f32; 3], seen: i32, weight: f64, _opening: bool) -> Step<C> {
        // The two shares sum to exactly 1, so a flat input stays where it is.
        let (keep, mut add) = (1.0 - weight, Self::drive(inputs, seen > 0));
        for mean in 0..C {
            add[mean] *= 1.0 - keep;
        }
        Step { keep, add }
    }
}

pub(crate) struct Ema;

impl Rule<1> for Ema {
    const INPUTS: usize = 1;

    #[inline(always)]
    fn value([mean]: [f64; 1]) -> f32 {
        finite(mean as f32)
    }
}

pub(crate) struct Rsi;

impl Rule<2> for Rsi {
    const INPUTS: usize = 2;

    #[inline(always)]
    fn drive([x, before, _]: [f32; 3], formed: bool) -> [f64; 2] {
        let change = if formed { f64::from(x) - f64::from(before) } else { 0.0 };
        if x > before { [change, 0.0] } else { [0.0, 0.0 - change] }
    }

    #[inline(always)]
    fn value([rise, fall]: [f64; 2]) -> f32 {
        let both = rise + fall;
        if both == 0.0 { 50.0 } else { (100.0 * rise / both) as f32 }
    }
}

struct Atr;

impl Rule<1> for Atr {
    const INPUTS: usize = 3;

    #[inline(always)]
    fn drive([high, low, close]: [f32; 3], _: bool) -> [f64; 1] {
        let top = if close > high { close } else { high };
        let bottom = if close < low { close } else { low };
        [f64::from(top) - f64::from(bottom)]
    }

    #[inline(always)]
    fn value(means: [f64; 1]) -> f32 {
        Ema::value(means)
    }
}

/// Takes each mean `m` to `keep * m + add`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Step<const C: usize> {
    pub keep: f64,
    pub add: [f64; C],
}

// SAFETY: it is only `f64`s, with no padding.
unsafe impl<const C: usize> Zeroable for Step<C> {}
// SAFETY: as above.
unsafe impl<const C: usize> Pod for Step<C> {}

impl<const C: usize> Step<C> {
    /// Sets the means, whatever they were.
    #[inline(always)]
    fn to(means: [f64; C]) -> Self {
        Self { keep: 0.0, add: means }
    }

    #[inline(always)]
    pub fn then<L: Lanes>(self, mut later: Self) -> Self {
        for mean in 0..C {
            later.add[mean] = L::fma64(later.keep, self.add[mean], later.add[mean]);
        }
        Self { keep: self.keep * later.keep, add: later.add }
    }
}

/// The values of the `32 * N` bars from `start`, `N` a lane. `means` moves to their end.
#[inline(always)]
fn advance<L: Lanes, R: Rule<C>, const C: usize, const N: usize>(
    smoothing: Smoothing,
    start: i32,
    means: &mut [f64; C],
    inputs: impl Fn(u32, i32) -> [f32; 3],
) -> L::Each<[f32; N]> {
    // The first `length` bars are a plain mean.
    let first = smoothing.first.min(1 << 30) as i32;
    let seeding = R::WEIGHTED && start - first < smoothing.length as i32;
    let steps = L::each(
        #[inline(always)]
        |lane| {
            scalar_loop::<L>();
            let mut steps = [Step::<C>::zeroed(); N];
            for index in 0..N {
                let bar = start + (lane as usize * N + index) as i32;
                let seen = bar - first + 1;
                let mut weight: f64 = cast(smoothing.weight);
                if seeding && seen <= smoothing.length as i32 {
                    weight = 1.0 / f64::from(seen.max(1));
                }
                let step = R::step(inputs(lane, bar), seen, weight, bar == 0);
                steps[index] = if index == 0 { step } else { R::then::<L>(steps[index - 1], step) };
            }
            steps
        },
    );
    let runs = L::each(|lane| L::own(&steps, lane)[N - 1]);
    let through = prefix::<L, _>(runs, R::then::<L>);
    let carried = Step::to(*means);
    let ends = L::each(|lane| R::then::<L>(carried, L::own(&through, lane)));
    *means = L::pick(&ends, LANES - 1).add;
    let starts = L::up(&ends, 1);
    L::each(
        #[inline(always)]
        |lane| {
            scalar_loop::<L>();
            let before = if lane == 0 { carried } else { L::own(&starts, lane) };
            let (steps, mut values) = (L::own(&steps, lane), [0.0; N]);
            for index in 0..N - 1 {
                values[index] = R::value(R::then::<L>(before, steps[index]).add);
            }
            values[N - 1] = R::value(L::own(&ends, lane).add);
            values
        },
    )
}

#[inline(always)]
pub(crate) fn run<L: Lanes>(memory: &Memory, job: Job) {
    let record: Smooth = job.record.read(0);
    match record.smoothing.kind {
        kind if kind <= Recurrence::Rma as u32 => tile::<L, Ema, 1>(memory, job.output, record),
        kind if kind == Recurrence::Rsi as u32 => tile::<L, Rsi, 2>(memory, job.output, record),
        _ => tile::<L, Atr, 1>(memory, job.output, record),
    }
}

#[inline(always)]
pub(super) fn tile<L: Lanes, R: Rule<C>, const C: usize>(
    memory: &Memory,
    output: u32,
    record: Smooth,
) {
    let (mut start, end) = (memory.launch.start as i32, memory.launch.end as i32);
    let carry = memory.mask(record.carry).at(start >> 5);
    let (inputs, output) = (record.inputs.map(|input| memory.lagged(input)), memory.series(output));
    let mut means = if start == 0 { [0.0; C] } else { carry.read::<Step<C>>(0).add };
    while start < end {
        let values = advance::<L, R, C, RUN>(
            record.smoothing,
            start,
            &mut means,
            #[inline(always)]
            |_, bar| {
                let mut values = [0.0; 3];
                for index in 0..R::INPUTS {
                    values[index] = inputs[index].read(bar);
                }
                values
            },
        );
        L::for_each(|lane| {
            output.write_wide(start + lane as i32 * RUN as i32, L::own(&values, lane))
        });
        start += STRIP;
    }
    carry.write(0, Step::to(means));
}
