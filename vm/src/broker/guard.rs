//! Protective exits: the stop, the trail and the target, 32 bars at a time.
//!
//! A short is a long on negated prices, and negation is exact, so one set of rules serves both.

use bytemuck::{Pod, Zeroable};

use crate::WORD;
use crate::lanes::Lanes;
use crate::memory::{Memory, column};
use crate::record::Reason;

/// A short cannot be ruined until the price has doubled.
pub const RUINOUS_RISE: f32 = 1.99;

const NEVER: f32 = f32::NEG_INFINITY;

/// The protection of one open trade. Prices here are negated for a short.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Guard {
    /// 1 or -1.
    sign: f32,
    /// The entry price, not negated.
    pub entry: f32,
    /// The best price of the finished bars.
    anchor: f32,
    /// The highest level that the trail has had.
    trail: f32,
}

/// The stop, target and trail fractions in force on each bar.
pub struct Fractions<L> {
    pub each: [L; 3],
    /// Whether each may be on at all.
    pub used: [bool; 3],
}

/// The levels of one word, and the bars that reach any of them.
pub struct Levels<L> {
    stop: L,
    trail: L,
    target: L,
    pub reached: u32,
}

/// The level that lies `fraction` of `price` below it. An overflow is never reached.
#[inline(always)]
fn below(price: f32, fraction: f32) -> f32 {
    if fraction > 0.0 { price - price.abs() * fraction } else { NEVER }
}

#[inline(always)]
fn above(price: f32, fraction: f32) -> f32 {
    -below(-price, fraction)
}

impl Guard {
    #[inline(always)]
    pub fn new(short: bool, entry: f64) -> Self {
        let (sign, entry) = (if short { -1.0 } else { 1.0 }, (entry as f32).min(f32::MAX));
        Self { sign, entry, anchor: sign * entry, trail: NEVER }
    }

    /// The prices between which fixed fractions, and ruin, leave the trade alone.
    #[inline(always)]
    pub fn band(&self, stop: f32, target: f32) -> (f32, f32) {
        if self.sign > 0.0 {
            (below(self.entry, stop), above(self.entry, target))
        } else {
            (below(self.entry, target), above(self.entry, stop).min(RUINOUS_RISE * self.entry))
        }
    }

    /// The levels of the word at `bar`, in the lanes from `first` on. The trail moves on to the
    /// word's end, as it must if the trade outlasts the word.
    #[inline(always)]
    pub fn advance<L: Lanes>(
        &mut self,
        memory: &Memory,
        bar: i32,
        first: u32,
        fractions: Fractions<L>,
    ) -> Levels<L> {
        let (sign, entry, never) = (L::splat(self.sign), self.sign * self.entry, L::splat(NEVER));
        let (worst, best) =
            if self.sign > 0.0 { (column::LOW, column::HIGH) } else { (column::HIGH, column::LOW) };
        let worst = memory.column(worst).load::<L>(bar) * sign;
        let best = memory.column(best).load::<L>(bar) * sign;
        let [stop, target, trail] = fractions.each;
        let mut levels = Levels { stop: never, trail: never, target: L::splat(-NEVER), reached: 0 };
        if fractions.used[0] {
            levels.stop = stop.map(|fraction| below(entry, fraction));
        }
        if fractions.used[1] {
            levels.target = target.map(|fraction| above(entry, fraction));
            levels.reached = !levels.target.above(best);
        }
        if fractions.used[2] {
            let anchor = L::splat(self.anchor);
            let anchors = never.first(first as i32, best).prefix_max().max(anchor);
            let own = anchor.first(1, anchors.previous()).zip(trail, below);
            let highest = never.first(first as i32, own).prefix_max().max(L::splat(self.trail));
            levels.trail = highest.zip(trail, |level, on| if on > 0.0 { level } else { NEVER });
            self.anchor = anchors.get(WORD - 1);
            self.trail = highest.get(WORD - 1);
        }
        levels.reached |= !worst.above(levels.stop.max(levels.trail));
        levels
    }

    /// The price, before slippage, and the reason of the exit on a bar that reaches a level.
    #[inline(always)]
    pub fn exit<L: Lanes>(&self, memory: &Memory, bar: u32, levels: &Levels<L>) -> (f32, Reason) {
        let lane = bar % WORD;
        let (stop, trail, target) =
            (levels.stop.get(lane), levels.trail.get(lane), levels.target.get(lane));
        let price = |column| self.sign * memory.column(column).read::<f32>(bar as i32);
        let open = price(column::OPEN);
        let worst = price(if self.sign > 0.0 { column::LOW } else { column::HIGH });
        let (guard, reason) =
            if trail > stop { (trail, Reason::Trail) } else { (stop, Reason::Stop) };
        let (price, reason) = if open <= guard {
            (open, reason)
        } else if open >= target {
            (open, Reason::Target)
        } else if worst <= guard {
            (guard, reason)
        } else {
            (target, Reason::Target)
        };
        (self.sign * price, reason)
    }
}
