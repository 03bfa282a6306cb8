//! Delays, windows and filters of trade state, over a ring of the latest values.
//!
//! A chunk is worked out as if nothing fills, and again after each fill. Each time it overwrites its
//! own places in the ring, so only its last, true, values remain. A ring's first chunk is repeated
//! after its last, so that any 32 bars are one load.

use super::filter;
use super::summary::{Extent, Sample, Summary, with_summary};
use crate::CHUNK;
use crate::job::{Look, Ring};
use crate::lanes::{Lanes, prefix, reduce, suffix};
use crate::math::{Divisor, finite};
use crate::memory::{Memory, Span};

const BARS: i32 = CHUNK as i32;

#[derive(Clone, Copy)]
pub struct Past {
    values: Span,
    wrap: i32,
}

impl Past {
    #[inline(always)]
    pub fn new(ring: Ring, row: Span) -> Self {
        Self { values: row.at(ring.at as i32), wrap: ring.wrap as i32 }
    }

    /// Stores the chunk at `bar`. The first also fills the bars before it with its first value.
    #[inline(always)]
    pub fn record<L: Lanes>(self, bar: i32, values: L) {
        L::sync();
        if bar == 0 {
            let (first, mut at) = (L::splat(values.get(0)), BARS);
            while at < self.wrap {
                self.values.store(at, first);
                at += BARS;
            }
        }
        self.values.store(bar & self.wrap, values);
        if bar & self.wrap == 0 {
            self.values.store(self.wrap + 1, values);
        }
        L::sync();
    }

    /// The 32 values from `bar` on.
    #[inline(always)]
    pub fn chunk<L: Lanes>(self, bar: i32) -> L {
        self.values.load(bar & self.wrap)
    }

    #[inline(always)]
    pub fn window<L: Lanes>(self, look: Look, bar: i32) -> L {
        with_summary!(look.detail, S => Pasts([self, self]).window::<L, S>(look, bar))
    }

    /// A window that is not basic. `other` has its second input.
    #[inline(always)]
    pub fn survey<L: Lanes>(self, other: Self, look: Look, bar: i32) -> L {
        with_summary!(more look.detail, S => Pasts([self, other]).window::<L, S>(look, bar))
    }

    #[inline(always)]
    pub fn filter<L: Lanes>(self, memory: &Memory, look: Look, bar: i32) -> L {
        let (taps, count) = (memory.table(look.detail), look.length as i32);
        let (mut sum, mut before) = (L::splat(0.0), self.chunk::<L>(bar - count));
        for tap in 0..count {
            let now = self.chunk::<L>(bar - count + tap + 1);
            sum = L::splat(taps.read(tap)).mul_add((now - before).map(finite), sum);
            before = now;
        }
        before.zip(sum, filter::value)
    }
}

/// A window's one or two rings.
#[derive(Clone, Copy)]
struct Pasts([Past; 2]);

impl Pasts {
    #[inline(always)]
    fn samples<L: Lanes, S: Summary>(self, first: i32) -> L::Each<Sample> {
        let x = self.0[0].chunk::<L>(first).unpack();
        let y = if S::PAIRED { self.0[1].chunk::<L>(first).unpack() } else { x };
        L::each(
            #[inline(always)]
            |lane| Sample { x: L::own(&x, lane), y: L::own(&y, lane), bar: first + lane as i32 },
        )
    }

    /// Adds the 32 values from `first` on, one to each lane's summary, where they are bars in
    /// `0..end`.
    #[inline(always)]
    fn add<L: Lanes, S: Summary>(self, to: L::Each<S>, first: i32, end: i32) -> L::Each<S> {
        let values = self.samples::<L, S>(first);
        L::each(
            #[inline(always)]
            |lane| {
                let (summary, bar) = (L::own(&to, lane), first + lane as i32);
                if (bar as u32) < end as u32 {
                    summary.with(L::own(&values, lane))
                } else {
                    summary
                }
            },
        )
    }

    #[inline(always)]
    fn summaries<L: Lanes, S: Summary>(self, bar: i32, length: i32) -> L::Each<S> {
        let pivots = self.samples::<L, S>(bar);
        if length < BARS {
            let mut summaries = L::each(|lane| S::empty(L::own(&pivots, lane)));
            for back in 0..length {
                summaries = self.add::<L, S>(summaries, bar - back, i32::MAX);
            }
            return summaries;
        }
        // A prefix of this chunk, a suffix of the oldest 32 bars, and the core between them.
        let empty = S::empty(L::pick(&pivots, 0));
        let (empty, oldest) = (L::each(|_| empty), bar - length + 1);
        let newer = prefix::<L, S>(self.add::<L, S>(empty, bar, i32::MAX), S::merge);
        let older = suffix::<L, S>(self.add::<L, S>(empty, oldest, bar), S::merge);
        let (mut core, mut first) = (empty, oldest + BARS);
        while first < bar {
            core = self.add::<L, S>(core, first, bar);
            first += BARS;
        }
        let core = reduce::<L, S>(core, S::merge);
        L::each(|lane| L::own(&older, lane).merge(core).merge(L::own(&newer, lane)))
    }

    #[inline(always)]
    fn window<L: Lanes, S: Summary>(self, look: Look, bar: i32) -> L {
        let length = look.length as i32;
        let summaries = self.summaries::<L, S>(bar, length);
        L::from_fn(
            #[inline(always)]
            |lane| {
                let bar = bar + lane as i32;
                let count = Divisor::new(length.min(bar + 1).into());
                L::own(&summaries, lane).value::<L>(Extent { kind: look.detail, count, bar })
            },
        )
    }
}
