//! Windows of the market, such as `sma`, `highest` and `wma`, in parallel over time.
//!
//! The windows that end in one run share a core of older bars. Each is that core, a suffix of the
//! bars before it, and a prefix of the run. A long core comes from tables of summaries, which all
//! lengths over one input share: level `k` has the summary of the `4^k` runs that end at each run.

use super::summary::{Extent, Sample, Summary, with_summary};
use super::{RUN, STRIP};
use crate::BLOCK;
use crate::job::{Slide, Summarise, words_of};
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::math::Divisor;
use crate::memory::{Memory, Span};

const BARS: i32 = RUN as i32;

/// Up to this length, reading the core's bars is cheaper than making tables.
const DIRECT: u32 = 64;

/// The levels of summaries that a window reads.
#[inline(always)]
pub const fn levels(length: u32) -> u32 {
    if length <= DIRECT { 0 } else { (33 - (length / RUN as u32 - 1).leading_zeros()) / 2 }
}

/// The bars that one summary of a level covers.
#[inline(always)]
pub const fn level_bars(level: u32) -> u32 {
    (RUN as u32) << (2 * level)
}

#[inline(always)]
fn of_run<S: Summary>(mut summary: S, run: [Sample; RUN]) -> S {
    for index in 0..RUN {
        summary = summary.with(run[index]);
    }
    summary
}

/// Adds the summary from `table` that ends before the bar `end`, unless the data starts there.
#[inline(always)]
fn absorb<S: Summary>(summary: S, table: Span, level: u32, end: i32) -> S {
    if end <= 0 {
        return summary;
    }
    summary.absorb(table.read(end - BARS), level_bars(level).min(end as u32), end)
}

/// A window's one or two series.
#[derive(Clone, Copy)]
struct Inputs([Span; 2]);

impl Inputs {
    #[inline(always)]
    fn new(memory: &Memory, [x, y]: [u32; 2]) -> Self {
        Self([memory.series(x), memory.series(y)])
    }

    #[inline(always)]
    fn one<S: Summary>(self, bar: i32, offset: i32) -> Sample {
        let x = self.0[0].at(bar).read(offset);
        let y = if S::PAIRED { self.0[1].at(bar).read(offset) } else { x };
        Sample { x, y, bar: bar + offset }
    }

    #[inline(always)]
    fn run<S: Summary>(self, bar: i32) -> [Sample; RUN] {
        let x: [f32; RUN] = self.0[0].read_wide(bar);
        let y = if S::PAIRED { self.0[1].read_wide(bar) } else { x };
        let mut run = [Sample { x: 0.0, y: 0.0, bar }; RUN];
        for index in 0..RUN {
            run[index] = Sample { x: x[index], y: y[index], bar: bar + index as i32 };
        }
        run
    }
}

#[inline(always)]
pub(crate) fn summarise<L: Lanes, const MORE: bool>(memory: &Memory, job: Job, block: i32) {
    let record: Summarise = job.record.read(0);
    let (inputs, output) = (Inputs::new(memory, record.inputs), memory.series(job.output));
    if const { !MORE } {
        with_summary!(record.kind, S => table::<L, S>(inputs, output, record.level, block));
    } else {
        with_summary!(more record.kind, S => table::<L, S>(inputs, output, record.level, block));
    }
}

#[inline(always)]
fn table<L: Lanes, S: Summary>(inputs: Inputs, output: Span, level: u32, block: i32) {
    const { assert!(words_of::<S>() <= RUN as u32) };
    for strip in 0..BLOCK as i32 / STRIP {
        L::for_each(
            #[inline(always)]
            |lane| {
                let bar = block + strip * STRIP + lane as i32 * BARS;
                let Some(below) = level.checked_sub(1) else {
                    let run = inputs.run::<S>(bar);
                    return output.write(bar, of_run(S::empty(run[0]), run));
                };
                let mut summary: S = inputs.0[0].read(bar);
                for back in 1..4 {
                    let end = bar + BARS - back * level_bars(below) as i32;
                    summary = absorb(summary, inputs.0[0], below, end);
                }
                output.write(bar, summary);
            },
        );
    }
}

#[inline(always)]
pub(crate) fn slide<L: Lanes, const WIDE: bool>(memory: &Memory, job: Job, block: i32) {
    let window = Windows::new(memory, job);
    with_summary!(window.kind, S => if const { (words_of::<S>() > 2) == WIDE } {
        window.slide::<L, S>(block);
    });
}

#[inline(always)]
pub(crate) fn slide_more<L: Lanes>(memory: &Memory, job: Job, block: i32) {
    let window = Windows::new(memory, job);
    with_summary!(more window.kind, S => window.slide::<L, S>(block));
}

/// The windows of one length. `EARLY` says that some of them reach before the first bar.
struct Windows<'a> {
    memory: &'a Memory,
    kind: u32,
    inputs: Inputs,
    output: Span,
    tables: Span,
    length: i32,
}

impl<'a> Windows<'a> {
    #[inline(always)]
    fn new(memory: &'a Memory, job: Job) -> Self {
        let record: Slide = job.record.read(0);
        Self {
            memory,
            kind: record.kind,
            inputs: Inputs::new(memory, record.inputs),
            output: memory.series(job.output),
            tables: job.record.at(words_of::<Slide>() as i32),
            length: record.length as i32,
        }
    }

    #[inline(always)]
    fn slide<L: Lanes, S: Summary>(&self, block: i32) {
        if block < self.length {
            self.block::<L, S, true>(block);
        } else {
            self.block::<L, S, false>(block);
        }
    }

    #[inline(always)]
    fn block<L: Lanes, S: Summary, const EARLY: bool>(&self, block: i32) {
        let full = Divisor::new(self.length.into());
        let mut strip = block;
        while strip < block + BLOCK as i32 {
            let cores = self.cores::<L, S, EARLY>(strip);
            L::for_each(
                #[inline(always)]
                |lane| {
                    let bar = strip + lane as i32 * BARS;
                    let summaries = if self.length < BARS {
                        self.short::<S, EARLY>(bar)
                    } else {
                        self.long::<S, EARLY>(L::own(&cores, lane), bar)
                    };
                    let mut values = [0.0; RUN];
                    for index in 0..RUN {
                        let seen = bar + index as i32 + 1;
                        let partial = EARLY && seen < self.length;
                        let count = if partial { Divisor::new(seen.into()) } else { full };
                        let window = Extent { kind: self.kind, count, bar: seen - 1 };
                        values[index] = summaries[index].value::<L>(window);
                    }
                    self.output.write_wide(bar, values);
                },
            );
            strip += STRIP;
        }
    }

    #[inline(always)]
    fn with<S: Summary, const EARLY: bool>(&self, summary: S, bar: i32, offset: i32) -> S {
        if EARLY && bar + offset < 0 {
            summary
        } else {
            summary.with(self.inputs.one::<S>(bar, offset))
        }
    }

    #[inline(always)]
    fn short<S: Summary, const EARLY: bool>(&self, bar: i32) -> [S; RUN] {
        let run = self.inputs.run::<S>(bar);
        let mut summaries = [S::zeroed(); RUN];
        for index in 0..RUN {
            summaries[index] = S::empty(run[index]).with(run[index]);
        }
        for back in 1..self.length {
            for index in 0..RUN {
                summaries[index] =
                    self.with::<S, EARLY>(summaries[index], bar - back, index as i32);
            }
        }
        summaries
    }

    #[inline(always)]
    fn long<S: Summary, const EARLY: bool>(&self, core: S, bar: i32) -> [S; RUN] {
        let run = self.inputs.run::<S>(bar);
        let mut summaries = [core; RUN];
        for index in (1..RUN).rev() {
            summaries[index - 1] =
                self.with::<S, EARLY>(summaries[index], bar - self.length, index as i32);
        }
        let mut newer = S::empty(run[0]);
        for index in 0..RUN {
            newer = newer.with(run[index]);
            summaries[index] = summaries[index].merge(newer);
        }
        summaries
    }

    /// For each lane's run, the bars before it that are in all of its windows. The lanes take each
    /// step together, since a CPU would otherwise wait on one lane's chain of additions.
    #[inline(always)]
    fn cores<L: Lanes, S: Summary, const EARLY: bool>(&self, strip: i32) -> L::Each<S> {
        let bar = |lane: u32| strip + lane as i32 * BARS;
        let empties = L::each(
            #[inline(always)]
            |lane| S::empty(self.inputs.one::<S>(bar(lane), 0)),
        );
        let (mut cores, mut taken) = (empties, 0);
        if self.length < BARS {
            return cores;
        }
        let runs = self.length / BARS - 1;
        if levels(self.length as u32) == 0 {
            for _ in 0..runs {
                taken += BARS;
                L::update(
                    &mut cores,
                    #[inline(always)]
                    |lane, core| match bar(lane) - taken {
                        ..0 if EARLY => core,
                        end => {
                            core.merge(of_run(L::own(&empties, lane), self.inputs.run::<S>(end)))
                        }
                    },
                );
            }
        }
        for level in 0..levels(self.length as u32) {
            let table = self.memory.series(self.tables.read(level as i32));
            for _ in 0..runs >> (2 * level) & 3 {
                L::update(
                    &mut cores,
                    #[inline(always)]
                    |lane, core| absorb(core, table, level, bar(lane) - taken),
                );
                taken += level_bars(level) as i32;
            }
        }
        for back in 0..self.length % BARS {
            L::update(
                &mut cores,
                #[inline(always)]
                |lane, core| self.with::<S, EARLY>(core, bar(lane) - taken, -1 - back),
            );
        }
        cores
    }
}
