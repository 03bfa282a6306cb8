//! `sar` and `supertrend`, whose steps do not compose.
//!
//! Two walks from different starting states soon reach the same state, so a GPU runs them
//! speculatively: see [`speculate`]. The result is that of the sequential walk.

use bytemuck::{Pod, Zeroable};

use super::RUN;
use crate::job::Follow;
use crate::kernel::Job;
use crate::lanes::{Lanes, speculate, unrolled};
use crate::memory::{Memory, Span};
use crate::op::Path;
use crate::{CHUNK, LANES};

/// All zeros is the state before the first bar.
trait Walker: Pod + PartialEq {
    /// Takes in a bar, and gives its value.
    fn step(&mut self, record: &Follow, bar: u32, inputs: [f32; 3]) -> f32;
}

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job) {
    let record: Follow = job.record.read(0);
    if record.kind == Path::Sar as u32 {
        tile::<L, Sar>(memory, job.output, record);
    } else {
        tile::<L, Supertrend>(memory, job.output, record);
    }
}

#[inline(always)]
fn tile<L: Lanes, W: Walker>(memory: &Memory, output: u32, record: Follow) {
    let (start, end) = (memory.launch.start, memory.launch.end);
    let carry = memory.mask(record.carry).at((start / CHUNK) as i32);
    let [a, b, c] = record.inputs;
    let inputs = [memory.series(a), memory.series(b), memory.series(c)];
    let output = memory.series(output);
    let carried = if start == 0 { W::zeroed() } else { carry.read(0) };
    let last = if L::THREADS {
        let bars = (end - start) / LANES;
        speculate::<L, W>(
            carried,
            #[inline(always)]
            |lane, walker| walk(walker, &record, inputs, output, start + lane * bars, bars),
        )
    } else {
        walk(carried, &record, inputs, output, start, end - start)
    };
    L::sync();
    carry.write(0, last);
}

#[inline(always)]
fn walk<W: Walker>(
    mut walker: W,
    record: &Follow,
    inputs: [Span; 3],
    output: Span,
    first: u32,
    bars: u32,
) -> W {
    let mut bar = first;
    while bar < first + bars {
        let read = |input: usize| inputs[input].read_wide::<[f32; RUN]>(bar as i32);
        let (a, b, c, mut values) = (read(0), read(1), read(2), [0.0; RUN]);
        unrolled!(|index| in [0 1 2 3 4 5 6 7] {
            values[index] = walker.step(record, bar + index as u32, [a[index], b[index], c[index]]);
        });
        output.write_wide(bar as i32, values);
        bar += RUN as u32;
    }
    walker
}

#[inline(always)]
fn least<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Wilder's stop and reverse. A short's prices are negated, so that one rule serves both sides.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Sar {
    stop: f64,
    pace: f64,
    /// 1 or -1, and 0 until the second bar.
    side: f32,
    /// The best price since the last reversal.
    extreme: f32,
    /// Those of the bar before.
    best: f32,
    worst: f32,
}

impl Sar {
    /// The first bar only notes its prices. The second chooses a side, and stands in for the first.
    #[inline(always)]
    fn begin(&mut self, high: f32, low: f32, step: f64) {
        let rise = f64::from(high) - f64::from(self.best);
        let fall = f64::from(self.worst) - f64::from(low);
        let (side, stop, best, worst) = match fall > 0.0 && fall > rise {
            true => (-1.0, -self.best, -low, -high),
            false => (1.0, self.worst, high, low),
        };
        *self = Self { stop: stop.into(), pace: step, side, extreme: best, best, worst };
    }
}

impl Walker for Sar {
    #[inline(always)]
    fn step(&mut self, record: &Follow, _: u32, [high, low, _]: [f32; 3]) -> f32 {
        let most = f64::from(record.settings[1]);
        let step = least(record.settings[0].into(), most);
        if self.side == 0.0 {
            // Prices are above 0.
            if self.best == 0.0 {
                (self.best, self.worst) = (high, low);
                return low;
            }
            self.begin(high, low, step);
        }
        let (mut best, mut worst) = if self.side > 0.0 { (high, low) } else { (-low, -high) };
        if f64::from(worst) <= self.stop {
            (best, worst, self.worst) = (-worst, -best, -self.best);
            self.stop = least(-self.extreme, least(worst, self.worst)).into();
            (self.side, self.extreme, self.pace) = (-self.side, best, step);
        } else {
            let (further, faster) = (best > self.extreme, least(self.pace + step, most));
            self.extreme = if further { best } else { self.extreme };
            self.pace = if further { faster } else { self.pace };
        }
        let value = self.side * self.stop as f32;
        let moved = self.stop + self.pace * (f64::from(self.extreme) - self.stop);
        self.stop = least(moved, least(worst, self.worst).into());
        (self.best, self.worst) = (best, worst);
        value
    }
}

/// Two bands that only tighten until a close passes them, and the one that trails the trend.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Supertrend {
    lower: f32,
    upper: f32,
    close: f32,
    rising: u32,
}

impl Walker for Supertrend {
    #[inline(always)]
    fn step(&mut self, record: &Follow, bar: u32, [lower, upper, close]: [f32; 3]) -> f32 {
        let fresh = bar <= record.first;
        let lower = if fresh | (lower > self.lower) | (self.close < self.lower) {
            lower
        } else {
            self.lower
        };
        let upper = if fresh | (upper < self.upper) | (self.close > self.upper) {
            upper
        } else {
            self.upper
        };
        let rising = fresh | if self.rising != 0 { close >= lower } else { close > upper };
        *self = Self { lower, upper, close, rising: rising.into() };
        if rising { lower } else { upper }
    }
}
