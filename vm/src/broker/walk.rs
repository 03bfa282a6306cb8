//! The returns and the drawdown of the bars inside trades, 32 bars at a time, in `f32`.
//!
//! Equity here is a *level*: a multiple of the cash at the start of the batch. That keeps it in
//! `f32`'s range however much the row has lost.

use bytemuck::{Pod, Zeroable};

use super::Account;
use super::settle::Sums;
use crate::lanes::{Lanes, reciprocal};
use crate::memory::{Span, Stream, column};
use crate::record::Line;
use crate::{CHUNK, LANES};

/// Levels are held below this, so that their ratios stay finite.
pub const LEVELS: f32 = 1e36;

/// In a long trade, the `f32` sums move to `f64` this often, in bars.
const FLUSH: i32 = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Leg {
    /// The bar of the entry.
    pub bar: u32,
    /// The closes at which the trade is open.
    pub closes: u32,
    pub line: Line,
    /// The level before the entry, and at the next close after those.
    pub before: f32,
    pub after: f32,
}

pub struct Walk<L> {
    state: Span,
    closes: Stream<L>,
    returns: L,
    squares: L,
    downside_squares: L,
    peak: f32,
    /// The lowest level since the peak last rose.
    lowest: L,
    worst: L,
}

/// A trade's worth at the first of each pair of closes, and its return from there to the second.
#[inline(always)]
fn step<L: Lanes>([now, next]: [L; 2], line: Line) -> (L, L) {
    let slope = L::splat(line.slope);
    let worth = (now - L::splat(line.pivot)).mul_add(slope, L::splat(line.base));
    (worth, (next - now) * slope * reciprocal(worth))
}

impl<L: Lanes> Walk<L> {
    #[inline(always)]
    pub fn new(account: Account, peak: f32) -> Self {
        let zero = L::splat(0.0);
        Self {
            state: account.state,
            closes: account.memory.column(column::CLOSE).stream(),
            returns: zero,
            squares: zero,
            downside_squares: zero,
            peak,
            lowest: L::splat(peak),
            worst: L::splat(1.0),
        }
    }

    /// Takes in the first `count` trades.
    #[inline(always)]
    pub fn trades(&mut self, legs: &L::Each<Leg>, count: u32) {
        let first = |lane| L::ask(lane, |lane| L::own(legs, lane).bar);
        let mut bar = first(0);
        let mut ahead = self.pair(bar);
        for lane in 0..count {
            // The next trade's first closes are on their way while this one is taken in.
            let next = first((lane + 1) % LANES);
            let own = core::mem::replace(&mut ahead, self.pair(next));
            self.trade(L::pick(legs, lane), bar, own);
            bar = next;
        }
    }

    /// The 32 closes from `bar`, and the one after each.
    #[inline(always)]
    fn pair(&self, bar: u32) -> [L; 2] {
        [self.closes.load(bar), self.closes.load_past(bar, 1)]
    }

    #[inline(always)]
    fn trade(&mut self, leg: Leg, mut bar: u32, mut own: [L; 2]) {
        const BARS: i32 = CHUNK as i32;
        let (mut left, before) = (leg.closes as i32, L::splat(leg.before));
        // Two whole chunks at a time, which halves the loop's own cost.
        while left > 2 * BARS {
            let past =
                |bars| [self.closes.load_past(bar, bars), self.closes.load_past(bar, bars + 1)];
            let (second, third) = (past(CHUNK), past(2 * CHUNK));
            let (worth, returns) = step::<L>(core::mem::replace(&mut own, third), leg.line);
            let (more, later) = step::<L>(second, leg.line);
            self.add(returns);
            self.add(later);
            let (levels, more) = (worth * before, more * before);
            if levels.max(more).above(L::splat(self.peak)) == 0 {
                self.lowest = levels.min(more).min(self.lowest);
            } else {
                self.rise(levels);
                self.rise(more);
            }
            (bar, left) = (bar + 2 * CHUNK, left - 2 * BARS);
            if left & (FLUSH - 2 * BARS) == FLUSH - 2 * BARS {
                self.flush();
            }
        }
        loop {
            let (worth, returns) = step::<L>(own, leg.line);
            self.add(returns.first(left - 1, L::splat(0.0)));
            let levels = (worth * before).first(left, L::splat(leg.after));
            if levels.above(L::splat(self.peak)) == 0 {
                self.lowest = levels.min(self.lowest);
            } else {
                self.rise(levels);
            }
            if left < BARS {
                return;
            }
            (bar, left) = (bar + CHUNK, left - BARS);
            own = self.pair(bar);
        }
    }

    #[inline(always)]
    fn add(&mut self, returns: L) {
        let losses = returns.min(L::splat(0.0));
        self.returns = self.returns + returns;
        self.squares = returns.mul_add(returns, self.squares);
        self.downside_squares = losses.mul_add(losses, self.downside_squares);
    }

    /// Takes in the next 32 levels. Only a new peak needs this scan and its division.
    #[inline(always)]
    fn rise(&mut self, levels: L) {
        let peak = L::splat(self.peak);
        let levels = levels.min(L::splat(LEVELS));
        let peaks = levels.prefix_max().max(peak);
        self.worst = (levels * reciprocal(peaks)).min(self.fall());
        self.peak = peaks.get(LANES - 1);
        self.lowest = L::splat(self.peak);
    }

    #[inline(always)]
    fn fall(&self) -> L {
        (self.lowest * reciprocal(L::splat(self.peak))).min(self.worst)
    }

    #[inline(always)]
    fn flush(&mut self) {
        let (returns, squares) = (self.returns.unpack(), self.squares.unpack());
        let (downside_squares, worst) = (self.downside_squares.unpack(), self.fall().unpack());
        let state = self.state;
        L::for_each(
            #[inline(always)]
            |lane| {
                Sums::update(state, lane, |sums| {
                    sums.returns += f64::from(L::own(&returns, lane));
                    sums.squares += f64::from(L::own(&squares, lane));
                    sums.downside_squares += f64::from(L::own(&downside_squares, lane));
                    sums.worst = sums.worst.min(L::own(&worst, lane));
                });
            },
        );
        let zero = L::splat(0.0);
        (self.returns, self.squares, self.downside_squares) = (zero, zero, zero);
    }

    /// Adds the sums to the row's, and returns the peak.
    #[inline(always)]
    pub fn finish(mut self) -> f32 {
        self.flush();
        self.peak
    }
}
