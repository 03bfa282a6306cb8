//! A round trip as the scanner finds it, and the two fills that it stands for.

use bytemuck::{Pod, Zeroable};

use super::position::Position;
use crate::ledger::{Touch, fee};
use crate::math::Math;
use crate::record::{Balance, Fill, Reason, Terms};

const BAR: u32 = (1 << 27) - 1;
const FLAG: u32 = 1 << 31;
const AMBIGUOUS: u32 = 1 << 30;

/// A trade's bars and size. The top bits of each bar hold its side and its reason.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RoundTrip {
    entry: u32,
    /// As the strategy set it, which may be above 1.
    size: f32,
    exit: u32,
    /// The level that was reached, or the close that ends the trade. A signal has none.
    level: f32,
}

impl RoundTrip {
    #[inline(always)]
    pub fn new(short: bool, bars: [u32; 2], reason: Reason, level: f32, size: f32) -> Self {
        let entry = bars[0] | if short { FLAG } else { 0 };
        Self { entry, exit: bars[1] | (reason as u32) << 27, level, size }
    }

    /// Notes that the next trade opens on the bar where this one closes.
    #[inline(always)]
    pub fn reversed(self, reversed: bool) -> Self {
        Self { exit: self.exit | if reversed { FLAG } else { 0 }, ..self }
    }

    /// Notes that its last bar reached the target too.
    #[inline(always)]
    pub fn ambiguous(self, ambiguous: bool) -> Self {
        Self { exit: self.exit | if ambiguous { AMBIGUOUS } else { 0 }, ..self }
    }

    /// The exit's price before slippage, on a bar with this open. A level that it gaps past is missed.
    #[inline(always)]
    pub fn price(self, open: f32) -> f32 {
        let falling = self.is_short() == self.ended_by(Reason::Target);
        let gapped = if falling { open < self.level } else { open > self.level };
        let at_close = self.ended_by(Reason::End) | self.ended_by(Reason::Ruin);
        if self.ended_by(Reason::Signal) | gapped & !at_close { open } else { self.level }
    }

    #[inline(always)]
    pub fn size(self) -> f32 {
        self.size.min(1.0)
    }

    #[inline(always)]
    pub fn is_clipped(self) -> bool {
        self.size > 1.0
    }

    #[inline(always)]
    pub fn is_short(self) -> bool {
        self.entry & FLAG != 0
    }

    #[inline(always)]
    pub fn is_reversed(self) -> bool {
        self.exit & FLAG != 0
    }

    #[inline(always)]
    pub fn ended_by(self, reason: Reason) -> bool {
        self.exit >> 27 & 7 == reason as u32
    }

    #[inline(always)]
    pub fn entry_bar(self) -> u32 {
        self.entry & BAR
    }

    #[inline(always)]
    pub fn exit_bar(self) -> u32 {
        self.exit & BAR
    }

    /// Its entry and its exit, from the opens of their bars and the equity before and after it.
    #[inline(always)]
    pub fn fills<M: Math>(
        self,
        terms: &Terms,
        opens: [f32; 2],
        [before, after]: [f64; 2],
    ) -> [Fill; 2] {
        let position = Position::new(terms, self.is_short(), opens[0], self.size());
        let (units, entry) = (before * position.units::<M>(), position.entry);
        let quantity = if self.is_short() { -units } else { units };
        let (fee, free) = (fee(terms, quantity, entry), before * (1.0 - f64::from(self.size())));
        let open = Balance { cash: before - fee, quantity, entry, free };
        let entered = Touch::new(self.entry_bar(), opens[0], Reason::Signal);

        let market = self.price(opens[1]);
        let closed = position.close::<M>(terms, market);
        let exited = Touch::new(self.exit_bar(), market, Reason::Ruin);
        let mut exit = exited.filled(terms, -quantity, closed.exit, -before, Balance::flat(after));
        if after != 0.0 {
            (exit.reason, exit.pnl) = (self.exit >> 27 & 7, before * closed.gain);
            exit.ambiguous = (self.exit & AMBIGUOUS != 0).into();
        }
        [entered.filled(terms, quantity, entry, -fee, open), exit]
    }
}
