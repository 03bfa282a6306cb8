//! The returns and the drawdown of the bars inside trades, 32 bars at a time, in `f32`.
//!
//! Equity here is a *level*: a multiple of the cash at the start of the batch. That keeps it in
//! `f32`'s range however much the row has lost.

use bytemuck::{Pod, Zeroable};

use super::Account;
use super::settle::Sums;
use super::stake::Line;
use crate::WORD;
use crate::lanes::{Lanes, reciprocal};
use crate::memory::{Span, column};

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
    closes: Span,
    returns: L,
    squares: L,
    downside_squares: L,
    peak: f32,
    /// The lowest level since the peak last rose.
    lowest: L,
    worst: L,
}

impl<L: Lanes> Walk<L> {
    #[inline(always)]
    pub fn new(account: Account, peak: f32) -> Self {
        let zero = L::splat(0.0);
        Self {
            state: account.state,
            closes: account.memory.column(column::CLOSE),
            returns: zero,
            squares: zero,
            downside_squares: zero,
            peak,
            lowest: L::splat(peak),
            worst: L::splat(1.0),
        }
    }

    #[inline(always)]
    pub fn trade(&mut self, leg: Leg) {
        let (mut closes, mut left) = (self.closes.at(leg.bar as i32), leg.closes as i32);
        let (zero, slope) = (L::splat(0.0), L::splat(leg.line.slope));
        loop {
            let (now, next) = (closes.load::<L>(0), closes.load::<L>(1));
            let worth = (now - L::splat(leg.line.pivot)).mul_add(slope, L::splat(leg.line.base));
            let returns = ((next - now) * slope * reciprocal(worth)).first(left - 1, zero);
            let losses = returns.min(zero);
            self.returns = self.returns + returns;
            self.squares = returns.mul_add(returns, self.squares);
            self.downside_squares = losses.mul_add(losses, self.downside_squares);
            self.draw((worth * L::splat(leg.before)).first(left, L::splat(leg.after)));
            if left < WORD as i32 {
                return;
            }
            if left % FLUSH < WORD as i32 {
                self.flush();
            }
            (closes, left) = (closes.at(WORD as i32), left - WORD as i32);
        }
    }

    /// Takes in the next 32 levels. Only a new peak needs a scan and a division.
    #[inline(always)]
    fn draw(&mut self, levels: L) {
        let peak = L::splat(self.peak);
        if levels.above(peak) == 0 {
            self.lowest = levels.min(self.lowest);
            return;
        }
        let levels = levels.min(L::splat(LEVELS));
        let peaks = levels.prefix_max().max(peak);
        self.worst = (levels * reciprocal(peaks)).min(self.fall());
        self.peak = peaks.get(WORD - 1);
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
