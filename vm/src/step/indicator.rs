//! Windows and recurrences of a stepped value, one bar at a time.
//!
//! They use the summaries and the rules of the market's indicators. Their inputs are `a` and `b`,
//! and the operands from `c` on are what is fixed for a row and then a state, which starts as zeros.

use bytemuck::{Pod, Zeroable, cast};

use super::across::{Across, lanes_where};
use super::code::{A, B, C, op};
use super::operate::Operands;
use super::ring::Ring;
use crate::indicator::moments::{Joint, Peak, Ramp, Total};
use crate::indicator::recurrence::{Ema, Rsi, Rule, Step};
use crate::indicator::scan::Scan;
use crate::indicator::summary::{Extent, Highest, Lowest, Sample, Spread, Sum, Summary};
use crate::job::words_of;
use crate::lanes::Lanes;
use crate::math::Divisor;
use crate::op::{Recurrence, Window};

/// Calls a macro with each window and its summary.
macro_rules! with_windows {
    ($apply:ident) => {
        $apply!(
            Sma Sum, Highest Highest, Lowest Lowest, Stddev Spread, Sum Total, HighestBars Peak,
            Covariance Joint, Wma Ramp, Linreg Ramp, Slope Ramp
        )
    };
}

/// The operands of a window: where its ring is, and its length. Its state follows.
const RING: u32 = C;
const LENGTH: u32 = C + 1;
const CURSOR: u32 = C + 2;
const SUMMARIES: u32 = C + 3;

/// The slots of a window's state, and the words of its ring.
pub fn window_size(kind: Window, length: u32) -> (u32, u32) {
    macro_rules! sizes {
        ($($window:ident $summary:ident),*) => {
            match kind {
                $(Window::$window => (words_of::<$summary>(), $summary::DIVIDES),)*
                Window::Cci => (0, false),
            }
        };
    }
    let (words, divides) = with_windows!(sizes);
    (1 + 3 * words + u32::from(divides) * words_of::<Divisor>(), length.max(2) * words)
}

#[inline(always)]
pub fn window<L: Lanes, const N: usize, const OP: u32>(o: &mut impl Operands<N>) {
    macro_rules! choose {
        ($($window:ident $summary:ident),*) => {$(
            if const { OP == op::WINDOW + Window::$window as u32 } {
                slide::<L, N, $summary>(o, Window::$window as u32);
            }
        )*};
    }
    with_windows!(choose);
}

/// The van Herk method, with its backward pass spread over the bars so that no row ever waits for
/// another. Bars come in stretches of half a window. A window is a prefix of this stretch, the whole
/// of the one before, and a suffix of the one before that. While a stretch's values go into one half
/// of the ring, those in the other half are turned into suffixes, from the last.
#[inline(always)]
fn slide<L: Lanes, const N: usize, S: Summary>(o: &mut impl Operands<N>, kind: u32) {
    let (bar, length, cursor) = (o.context().bar, o.word(LENGTH), o.word(CURSOR));
    let ring = Ring::<S, N>::new(o.context(), o.word(RING).at(0));
    let half = |lane| (length.at(lane) / 2).max(1);
    let mirror = Across::from_fn(|lane| 2 * half(lane) - 1 - cursor.at(lane));
    let (x, y) = (o.get::<f32>(A), o.get::<f32>(B));
    let older = ring.read::<L, S>(cursor);
    let inputs = if S::PAIRED {
        ring.write::<L, _>(cursor, Across::from_fn(|lane| [x.at(lane), y.at(lane)]));
        ring.read::<L, [f32; 2]>(mirror)
    } else {
        ring.write::<L, _>(cursor, x);
        let x = ring.read::<L, f32>(mirror);
        Across::from_fn(|lane| [x.at(lane); 2])
    };

    let [first, second, third] = [0, 1, 2].map(|index| SUMMARIES + index * words_of::<S>());
    let (mut prefixes, mut wholes) = (o.get::<S>(first), o.get::<S>(second));
    let (mut suffixes, mut stored, mut windows) = (o.get::<S>(third), older, older);
    prefixes.update(
        #[inline(always)]
        |lane, prefix| {
            let (mut whole, mut suffix) = (wholes.at(lane), suffixes.at(lane));
            let (length, half, cursor) = (length.at(lane), half(lane), cursor.at(lane));
            let place = cursor.min(cursor.wrapping_sub(half));
            let start = (bar - place) as i32;
            let sample = Sample { x: x.at(lane), y: y.at(lane), bar: bar as i32 };
            let [x, y] = inputs.at(lane);
            let mirrored = Sample { x, y, bar: start - 1 - place as i32 };
            if place == 0 {
                (whole, *prefix, suffix) = (*prefix, S::empty(sample), S::empty(mirrored));
            }
            *prefix = prefix.with(sample);
            // An even window has lost the value in whose place it finds its suffix.
            let longer = suffix.with(mirrored);
            stored.set(lane, if length % 2 == 1 { longer } else { suffix });
            suffixes.set(lane, longer);
            wholes.set(lane, whole);

            let (mut window, count) = (*prefix, length.wrapping_sub(half + place + 1));
            if (length > 1) & (bar >= half) {
                window = window.absorb(whole, half, start);
                if bar >= 2 * half {
                    window = window.absorb(older.at(lane), count, start - half as i32);
                }
            }
            windows.set(lane, window);
        },
    );
    ring.write::<L, _>(mirror, stored);
    o.set(first, prefixes);
    o.set(second, wholes);
    o.set(third, suffixes);
    o.set(
        CURSOR,
        Across::from_fn(|lane| if mirror.at(lane) == 0 { 0 } else { cursor.at(lane) + 1 }),
    );

    let (place, mut counts) = (SUMMARIES + words_of::<[S; 3]>(), Across::<Divisor, N>::zeroed());
    if S::DIVIDES {
        if lanes_where::<L, N>(|lane| bar < length.at(lane)) != 0 {
            o.set(place, Across::from_fn(|lane| Divisor::new(length.at(lane).min(bar + 1).into())));
        }
        counts = o.get(place);
    }
    o.give(
        #[inline(always)]
        |lane| {
            windows.at(lane).value::<L>(Extent { kind, count: counts.at(lane), bar: bar as i32 })
        },
    );
}

/// The operands of a recurrence: the first bar on which its inputs are formed, the first on which its
/// weight is steady, and the two words of that weight. Neither bar is past 2^30. Its state follows.
const FIRST: u32 = C;
const SEEDED: u32 = C + 1;
const STEADY: u32 = C + 2;
const WEIGHT: u32 = C + 4;
const MEANS: u32 = C + 6;

/// The slots of a recurrence's state.
pub fn recurrence_size(kind: Recurrence) -> u32 {
    if kind == Recurrence::Rsi { 6 } else { 4 }
}

#[inline(always)]
pub fn recurrence<L: Lanes, const N: usize, const OP: u32>(o: &mut impl Operands<N>) {
    macro_rules! choose {
        ($($kind:ident $(as $rule:ident $means:literal)?),*) => {$(
            if const { OP == op::RECURRENCE + Recurrence::$kind as u32 } {
                choose!(@ $kind $($rule $means)?);
            }
        )*};
        (@ $kind:ident $rule:ident $means:literal) => { advance::<L, N, $rule, $means>(o) };
        (@ $kind:ident) => { advance::<L, N, Scan<{ Recurrence::$kind as u32 }>, 1>(o) };
    }
    // `atr` reads only the market.
    choose!(Ema as Ema 1, Rma as Ema 1, Rsi as Rsi 2, Cum, CumMid, CumLow, BarsSince, ValueWhen, SumSince, HighestSince, Ama);
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Means<const M: usize>([f64; M]);

// SAFETY: it is only `f64`s.
unsafe impl<const M: usize> Zeroable for Means<M> {}
// SAFETY: as above.
unsafe impl<const M: usize> Pod for Means<M> {}

#[inline(always)]
fn advance<L: Lanes, const N: usize, R: Rule<M>, const M: usize>(o: &mut impl Operands<N>) {
    let (bar, first, seeded) = (o.context().bar, o.word(FIRST), o.word(SEEDED));
    let seen = |lane| bar as i32 - first.at(lane) as i32 + 1;
    // The first bars are a plain mean.
    if R::WEIGHTED && lanes_where::<L, N>(|lane| bar <= seeded.at(lane)) != 0 {
        core::hint::cold_path();
        let steady = o.get::<[u32; 2]>(STEADY);
        let weight = |lane| match bar < seeded.at(lane) {
            true => 1.0 / f64::from(seen(lane).max(1)),
            false => cast(steady.at(lane)),
        };
        o.set(WEIGHT, Across::<f64, N>::from_fn(weight));
    }
    let (a, b, weights) = (o.get::<f32>(A), o.get::<f32>(B), o.get::<f64>(WEIGHT));
    let mut means = o.get::<Means<M>>(MEANS);
    means.update(
        #[inline(always)]
        |lane, Means(means)| {
            let step =
                R::step([a.at(lane), b.at(lane), 0.0], seen(lane), weights.at(lane), bar == 0);
            *means = R::then::<L>(Step { keep: 0.0, add: *means }, step).add;
        },
    );
    o.set(MEANS, means);
    o.give(|lane| R::value(means.at(lane).0));
}
