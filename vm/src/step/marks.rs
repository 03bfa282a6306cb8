//! Marks a row to market at each close, in `f32`: its returns and its drawdown.
//!
//! Equity here is a *level*: the money times a scale, which a fill changes when the level has strayed
//! far from 1. That keeps it in `f32`'s range however much the row has made or lost.

use core::mem::{replace, take};

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Lanes, least, reciprocal_of};
use crate::record::{Balance, Fill, Line};

/// The levels of a flat account that need no new scale.
const LEVELS: core::ops::Range<f32> = 1.0 / 256.0..256.0;

/// A level above this is not ruin, however it was rounded.
const NEAR_RUIN: f32 = 1e-9;

/// The sums of some returns, of their squares, and of the squares of those below 0.
pub type Sums = [f64; 3];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Marks {
    line: Line,
    /// The latest close or fill, and the level's move from the last close up to there.
    price: f32,
    moved: f32,
    /// One over the level at the last close, and over the highest that it has been.
    inverse: f32,
    inverse_peak: f32,
    /// The lowest ratio of the level to its peak.
    pub worst: f32,
    /// The latest return, which is in no sum yet.
    latest: f32,
    /// The sums of this chunk's other returns.
    recent: [f32; 3],
}

impl Marks {
    /// Of a flat account whose level is 1.
    #[inline(always)]
    pub fn new() -> Self {
        let line = Line { pivot: 0.0, slope: 0.0, base: 1.0 };
        Self { line, inverse: 1.0, inverse_peak: 1.0, worst: 1.0, ..Self::zeroed() }
    }

    #[inline(always)]
    fn level<L: Lanes>(&self, close: f32) -> f32 {
        L::fma32(close - self.line.pivot, self.line.slope, self.line.base)
    }

    #[inline(always)]
    pub fn is_near_ruin<L: Lanes>(&self, close: f32) -> bool {
        self.level::<L>(close) < NEAR_RUIN
    }

    /// Takes in a close. The return comes from the move, since a ratio of levels would lose a small one.
    #[inline(always)]
    pub fn close<L: Lanes>(&mut self, close: f32) {
        let moved = L::fma32(close - self.price, self.line.slope, self.moved);
        let r = replace(&mut self.latest, moved * self.inverse);
        let (loss, [returns, squares, downside]) = (least::<L>(r, 0.0), self.recent);
        self.recent = [returns + r, L::fma32(r, r, squares), L::fma32(loss, loss, downside)];
        let level = self.level::<L>(close);
        (self.price, self.moved, self.inverse) = (close, 0.0, reciprocal_of::<L>(level));
        self.inverse_peak = least::<L>(self.inverse, self.inverse_peak);
        self.worst = least::<L>(level * self.inverse_peak, self.worst);
    }

    /// Adds the latest return to `sums`, unrounded. Fills do so too: where one follows another the
    /// returns may be nearly equal, and rounded squares would hide how little they vary.
    #[inline(always)]
    pub fn flush_latest<L: Lanes>(&mut self, sums: &mut Sums) {
        let r = take(&mut self.latest);
        let (r, loss) = (f64::from(r), f64::from(least::<L>(r, 0.0)));
        *sums = [sums[0] + r, L::fma64(r, r, sums[1]), L::fma64(loss, loss, sums[2])];
    }

    /// Adds all of the chunk's returns.
    #[inline(always)]
    pub fn flush<L: Lanes>(&mut self, sums: &mut Sums) {
        self.flush_latest::<L>(sums);
        for (sum, recent) in sums.iter_mut().zip(take(&mut self.recent)) {
            *sum += f64::from(recent);
        }
    }

    /// Takes in a fill.
    #[inline(always)]
    pub fn fill<L: Lanes>(&mut self, fill: &Fill, scale: &mut f64) {
        let costs = L::fma64(fill.qty, fill.price - f64::from(fill.market), fill.fee);
        let moved = L::fma32(fill.market - self.price, self.line.slope, self.moved);
        (self.price, self.moved) = (fill.market, moved - (costs * *scale) as f32);
        if !LEVELS.contains(&((fill.after.cash * *scale) as f32)) {
            core::hint::cold_path();
            if fill.after.cash == 0.0 {
                // Ruin: this bar loses everything, and later ones nothing.
                (self.moved, self.inverse, self.worst) = (-1.0, 1.0, 0.0);
                self.line = Line { pivot: 0.0, slope: 0.0, base: 1.0 };
                return;
            }
            let (level, rescaled) = (fill.after.cash * *scale, 1.0 / fill.after.cash);
            self.moved *= reciprocal_of::<L>(level as f32);
            (self.inverse, self.inverse_peak) =
                (self.inverse * level as f32, self.inverse_peak * level as f32);
            *scale = rescaled;
        }
        self.line = match fill.after.quantity {
            0.0 => Line { pivot: 0.0, slope: 0.0, base: (fill.after.cash * *scale) as f32 },
            _ => line::<L>(fill.after, *scale),
        };
    }
}

/// A position's level as a line in the close, whose two terms never cancel.
#[inline(always)]
fn line<L: Lanes>(balance: Balance, scale: f64) -> Line {
    let worth = balance.worth();
    let (slope, base) = ((worth.quantity * scale) as f32, (worth.free * scale) as f32);
    if worth.quantity > 0.0 {
        return Line { pivot: 0.0, slope, base };
    }
    // A short is measured from about the price that would ruin it.
    let pivot = L::fma32(base, reciprocal_of::<L>(-slope), worth.pivot as f32).min(f32::MAX);
    Line { pivot, slope, base: (worth.at(pivot) * scale) as f32 }
}
