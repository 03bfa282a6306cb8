//! Protective exits: the stop, the trail and the target, 32 bars at a time.

use super::Mode;
use super::settings::{STOP, Settings, TARGET};
use crate::lanes::Lanes;
use crate::levels::{NEVER, StopLevels, above, below, first_reached};
use crate::memory::{Memory, column};
use crate::record::Reason;

/// A short cannot be ruined until the price has doubled.
const RUINOUS_RISE: f32 = 1.99;

/// What a visit reads of 32 bars.
#[derive(Clone, Copy)]
pub struct Bars<L> {
    pub first: u32,
    pub high: L,
    pub low: L,
    pub trail: L,
}

/// The levels of one chunk, and the bars that reach them.
pub struct ChunkLevels<L> {
    stop: L,
    /// The guard: the nearer of the stop and the trail.
    guard: L,
    target: L,
    anchors: L,
    highest: L,
    guarded: u32,
    targeted: u32,
    /// The bars that reach the stop.
    stopped: u32,
    /// The bars that reach the guard or the target.
    pub reached: u32,
    /// Whether a short may be ruined in this chunk.
    pub doubled: bool,
}

impl StopLevels {
    /// The prices between which fixed fractions, and ruin, leave the trade alone.
    #[inline(always)]
    pub fn band(&self, short: bool, stop: f32, target: f32) -> (f32, f32) {
        let (stop, target) = (below(self.entry, stop), above(self.entry, target));
        if short { (-target, -stop.max(RUINOUS_RISE * self.entry)) } else { (stop, target) }
    }

    /// The levels of some bars.
    #[inline(always)]
    pub(super) fn of_chunk<L: Lanes, const MODE: Mode>(
        &self,
        Bars { first: bar, high, low, trail }: Bars<L>,
        settings: Settings<L, MODE>,
        short: bool,
    ) -> ChunkLevels<L> {
        let (entry, never) = (self.entry, L::splat(NEVER));
        let (worst, best) = if short { (high.map(|x| -x), low.map(|x| -x)) } else { (low, high) };
        let (mut stop, mut target, mut targeted, mut stopped) = (never, never, 0, 0);
        if settings.has_levels() {
            stop = settings.in_force(STOP, bar).map(|fraction| below(entry, fraction));
            target = settings.in_force(TARGET, bar).map(|fraction| above(entry, fraction));
            (targeted, stopped) = (!target.above(best), !worst.above(stop));
        }
        let (mut guard, mut anchors, mut highest) = (stop, never, never);
        if settings.trails() {
            let anchor = L::splat(self.anchor);
            anchors = best.prefix_max().max(anchor);
            let own = anchor.first(1, anchors.previous()).zip(trail, below);
            highest = own.prefix_max().max(L::splat(self.trail));
            guard = highest.zip(trail, |level, on| if on > 0.0 { level } else { NEVER }).max(stop);
        }
        let guarded = !worst.above(guard);
        let doubled = short && worst.above(L::splat(RUINOUS_RISE * entry)) != u32::MAX;
        ChunkLevels {
            stop,
            guard,
            target,
            anchors,
            highest,
            guarded,
            targeted,
            stopped,
            reached: guarded | targeted,
            doubled,
        }
    }

    /// Moves the trail past the bars that the trade outlasts, up to this lane.
    #[inline(always)]
    pub fn outlast<L: Lanes>(&mut self, levels: &ChunkLevels<L>, lane: u32) {
        self.anchor = levels.anchors.get(lane);
        self.trail = levels.highest.get(lane);
    }
}

impl<L: Lanes> ChunkLevels<L> {
    /// The level at which the trade ends on a bar that reaches one, the reason, and whether
    /// the bar is ambiguous.
    #[inline(always)]
    pub fn exit(&self, memory: &Memory, short: bool, bar: u32, lane: u32) -> (f32, Reason, bool) {
        let sign = if short { -1.0 } else { 1.0 };
        if (self.targeted | self.stopped) == 0 {
            return (sign * self.guard.get(lane), Reason::Trail, false);
        }
        let (mut guarded, mut ambiguous) = (self.guarded >> lane & 1 != 0, false);
        if (self.guarded & self.targeted) >> lane & 1 != 0 {
            let open = sign * memory.column(column::OPEN).read::<f32>(bar as i32);
            let levels = [self.guard.get(lane), self.target.get(lane)];
            (guarded, ambiguous) = first_reached(open, levels, [true; 2]);
        }
        let trailed = self.guard.above(self.stop) >> lane & 1 != 0;
        let reason = if trailed { Reason::Trail } else { Reason::Stop };
        let (levels, reason) =
            if guarded { (self.guard, reason) } else { (self.target, Reason::Target) };
        (sign * levels.get(lane), reason, ambiguous)
    }
}
