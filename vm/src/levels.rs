//! The stop, the trail and the target of one trade.
//!
//! A short is a long on negated prices, and negation is exact, so one set of rules serves both.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Lanes, most};
use crate::ledger::Touch;
use crate::record::Reason;

/// A level that no price reaches from above.
pub const NEVER: f32 = f32::NEG_INFINITY;

/// The protection of one open trade. Prices here are negated for a short.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StopLevels {
    pub entry: f32,
    /// The best price of the finished bars.
    pub anchor: f32,
    /// The highest level that the trail has had.
    pub trail: f32,
}

/// The level that lies `fraction` of `price` below it. An overflow is never reached.
#[inline(always)]
pub fn below(price: f32, fraction: f32) -> f32 {
    if fraction > 0.0 { price - price.abs() * fraction } else { NEVER }
}

#[inline(always)]
pub fn above(price: f32, fraction: f32) -> f32 {
    -below(-price, fraction)
}

/// A bar's worst price and its best.
#[inline(always)]
fn extremes(short: bool, [high, low]: [f32; 2]) -> (f32, f32) {
    if short { (-high, -low) } else { (low, high) }
}

impl StopLevels {
    #[inline(always)]
    pub fn new(short: bool, entry: f64) -> Self {
        let entry = (entry as f32).min(f32::MAX);
        let entry = if short { -entry } else { entry };
        Self { entry, anchor: entry, trail: NEVER }
    }

    /// The stop, the guard and the target, from the fractions of the trail, the stop and the target.
    #[inline(always)]
    fn levels<L: Lanes>(&self, [trail, stop, target]: [f32; 3]) -> [f32; 3] {
        let stop = below(self.entry, stop);
        [
            stop,
            if trail > 0.0 { most::<L>(self.trail, stop) } else { stop },
            above(self.entry, target),
        ]
    }

    /// Moves the trail on to a bar with this high and low, and says whether that reaches a level.
    #[inline(always)]
    pub fn advance<L: Lanes>(&mut self, short: bool, range: [f32; 2], fractions: [f32; 3]) -> bool {
        let (worst, best) = extremes(short, range);
        self.trail = most::<L>(below(self.anchor, fractions[0]), self.trail);
        self.anchor = most::<L>(best, self.anchor);
        let [_, guard, target] = self.levels::<L>(fractions);
        (worst <= guard) | (best >= target)
    }

    /// How the trade ends on a bar that reaches a level, given its open, high and low.
    #[inline(always)]
    pub fn exit<L: Lanes>(
        &self,
        bar: u32,
        short: bool,
        prices: [f32; 3],
        fractions: [f32; 3],
    ) -> Touch {
        let (sign, [open, high, low]) = (if short { -1.0 } else { 1.0 }, prices);
        let ([stop, guard, target], open) = (self.levels::<L>(fractions), sign * open);
        let (worst, best) = extremes(short, [high, low]);
        let (guarded, ambiguous) =
            first_reached(open, [guard, target], [worst <= guard, best >= target]);
        let (price, reason) = match guarded {
            true => (open.min(guard), if guard > stop { Reason::Trail } else { Reason::Stop }),
            false => (open.max(target), Reason::Target),
        };
        Touch { bar, market: sign * price, reason, ambiguous }
    }
}

/// Whether the guard comes before the target, and whether that is only assumed: where both are
/// reached the loss counts, unless the open settles it.
#[inline(always)]
pub fn first_reached(open: f32, [guard, target]: [f32; 2], reached: [bool; 2]) -> (bool, bool) {
    let ambiguous = reached[0] & reached[1] & (open > guard) & (open < target);
    (reached[0] & (!reached[1] | (open <= guard) | ambiguous), ambiguous)
}
