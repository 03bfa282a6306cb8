//! `sar` and `supertrend`, whose steps do not compose.
//!
//! They do forget: two walks from different starts soon fall into the same state. So on a GPU each
//! lane walks a stretch of the tile from a guess, and again from where the lane before it ended,
//! until no start changes. That is the one true walk, and mostly takes two passes.

use bytemuck::{Pod, Zeroable};

use super::RUN;
use crate::WORD;
use crate::job::Follow;
use crate::kernel::Job;
use crate::lanes::{Lanes, unrolled};
use crate::memory::{Memory, Span};
use crate::op::Path;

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
    let carry = memory.mask(record.carry).at((start / WORD) as i32);
    let [a, b, c] = record.inputs;
    let inputs = [memory.series(a), memory.series(b), memory.series(c)];
    let output = memory.series(output);
    let carried = if start == 0 { W::zeroed() } else { carry.read(0) };
    let last = if L::THREADS {
        let bars = (end - start) / WORD;
        relay::<L, W>(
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

/// The state after all 32 stretches. Each one's last walk is from its true start.
#[inline(always)]
fn relay<L: Lanes, W: Pod + PartialEq>(carried: W, stretch: impl Fn(u32, W) -> W) -> W {
    let mut starts = L::each(|lane| if lane == 0 { carried } else { W::zeroed() });
    // Each pass makes at least one more lane right.
    let mut passes = WORD;
    loop {
        let ends = L::each(
            #[inline(always)]
            |lane| stretch(lane, L::own(&starts, lane)),
        );
        let before = L::up(&ends, 1);
        let next = L::each(|lane| if lane == 0 { carried } else { L::own(&before, lane) });
        passes -= 1;
        if L::vote(|lane| L::own(&next, lane) != L::own(&starts, lane)) == 0 || passes == 0 {
            return L::pick(&ends, WORD - 1);
        }
        starts = next;
    }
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

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::*;
    use crate::cpu::Portable;

    /// The last state, each stretch's last start, and the number of passes.
    fn relayed(stretch: fn(u32, u32) -> u32) -> (u32, [u32; 32], u32) {
        let (starts, walks) = ([const { Cell::new(0) }; 32], Cell::new(0));
        let last = relay::<Portable, u32>(7, |lane, state| {
            starts[lane as usize].set(state);
            walks.set(walks.get() + 1);
            stretch(lane, state)
        });
        (last, starts.map(Cell::into_inner), walks.get() / WORD)
    }

    #[test]
    fn a_relay_is_the_plain_walk_however_long_it_remembers() {
        let forgets: fn(u32, u32) -> u32 = |lane, _| lane + 1;
        let lingers: fn(u32, u32) -> u32 = |lane, state| if lane % 4 == 0 { 9 } else { state + 1 };
        for (stretch, passes) in [(forgets, 2), (lingers, 5), (|lane, state| state + lane + 1, 32)]
        {
            let mut state = 7;
            let starts = core::array::from_fn(|lane| {
                let end = stretch(lane as u32, state);
                core::mem::replace(&mut state, end)
            });
            assert_eq!(relayed(stretch), (state, starts, passes));
        }
    }
}
