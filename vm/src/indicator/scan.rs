//! Recurrences in which each bar says how much of the running value to keep.

use super::recurrence::{Ema, Rule, Step, tile};
use crate::job::Smooth;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::Memory;
use crate::op::Recurrence;

/// Any of the scans. `KIND` is the number of its [`Recurrence`].
pub(crate) struct Scan<const KIND: u32>;

const CUM: u32 = Recurrence::Cum as u32;
const CUM_MID: u32 = Recurrence::CumMid as u32;
const CUM_LOW: u32 = Recurrence::CumLow as u32;
const BARS_SINCE: u32 = Recurrence::BarsSince as u32;
const VALUE_WHEN: u32 = Recurrence::ValueWhen as u32;
const SUM_SINCE: u32 = Recurrence::SumSince as u32;
const HIGHEST_SINCE: u32 = Recurrence::HighestSince as u32;
const AMA: u32 = Recurrence::Ama as u32;

impl<const KIND: u32> Rule<1> for Scan<KIND> {
    const INPUTS: usize = if KIND < VALUE_WHEN { 1 } else { 2 };
    const WEIGHTED: bool = false;

    #[inline(always)]
    fn value(running: [f64; 1]) -> f32 {
        match KIND {
            CUM_MID => Recurrence::CumMid.part_of(running[0]),
            CUM_LOW => Recurrence::CumLow.part_of(running[0]),
            _ => Ema::value(running),
        }
    }

    #[inline(always)]
    fn then<L: Lanes>(first: Step<1>, later: Step<1>) -> Step<1> {
        if KIND != HIGHEST_SINCE {
            return first.then::<L>(later);
        }
        let stays = (later.keep != 0.0) & (first.add[0] > later.add[0]);
        Step { keep: first.keep * later.keep, add: if stays { first.add } else { later.add } }
    }

    #[inline(always)]
    fn step([a, b, _]: [f32; 3], seen: i32, _: f64, opening: bool) -> Step<1> {
        let holds = (a != 0.0) & (seen > 0);
        let (keep, add) = match KIND {
            CUM | CUM_MID | CUM_LOW => (if seen > 1 { 1.0 } else { 0.0 }, f64::from(a)),
            BARS_SINCE if holds => (0.0, 0.0),
            BARS_SINCE => (1.0, 1.0),
            VALUE_WHEN if holds => (0.0, f64::from(b)),
            VALUE_WHEN => (1.0, 0.0),
            SUM_SINCE | HIGHEST_SINCE => {
                (if holds | (seen <= 1) { 0.0 } else { 1.0 }, f64::from(b))
            }
            _ => {
                let weight = if b < 0.0 { 0.0 } else { b };
                let weight = if (weight > 1.0) | (seen < 1) | opening { 1.0 } else { weight };
                return Ema::step([a, 0.0, 0.0], seen, weight.into(), opening);
            }
        };
        Step { keep, add: [add] }
    }
}

#[inline(always)]
pub(crate) fn run<L: Lanes>(memory: &Memory, job: Job) {
    let (output, record): (_, Smooth) = (job.output, job.record.read(0));
    match record.smoothing.kind {
        CUM => tile::<L, Scan<CUM>, 1>(memory, output, record),
        BARS_SINCE => tile::<L, Scan<BARS_SINCE>, 1>(memory, output, record),
        VALUE_WHEN => tile::<L, Scan<VALUE_WHEN>, 1>(memory, output, record),
        CUM_MID => tile::<L, Scan<CUM_MID>, 1>(memory, output, record),
        CUM_LOW => tile::<L, Scan<CUM_LOW>, 1>(memory, output, record),
        SUM_SINCE => tile::<L, Scan<SUM_SINCE>, 1>(memory, output, record),
        HIGHEST_SINCE => tile::<L, Scan<HIGHEST_SINCE>, 1>(memory, output, record),
        _ => tile::<L, Scan<AMA>, 1>(memory, output, record),
    }
}
