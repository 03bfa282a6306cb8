//! A round trip as the scanner finds it, and as the host turns it back into money.

use bytemuck::{Pod, Zeroable};

use super::position::Position;
use crate::math::Soft;
use crate::record::{Reason, Terms, Trade};

const BAR: u32 = (1 << 27) - 1;
const FLAG: u32 = 1 << 31;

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

    /// The same exit, with ruin as its reason.
    #[inline(always)]
    pub fn ruined(self, open: f32) -> Self {
        Self {
            exit: self.exit_bar() | (Reason::Ruin as u32) << 27,
            level: self.price(open),
            ..self
        }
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
}

/// A settled trade, with the equity around it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Logged {
    pub(super) trip: RoundTrip,
    pub(super) before: f64,
    pub(super) after: f64,
}

/// A logged trade in money.
pub struct Replay {
    pub trade: Trade,
    /// The equity once it has closed.
    pub after: f64,
    before: f64,
    position: Position,
}

impl Replay {
    pub fn new(logged: Logged, terms: &Terms, opens: &[f32]) -> Self {
        use Reason::*;
        let Logged { trip, before, after } = logged;
        let position =
            Position::new(terms, trip.is_short(), opens[trip.entry_bar() as usize], trip.size());
        let closed = position.close::<Soft>(terms, trip.price(opens[trip.exit_bar() as usize]));
        let reasons = [Stop, Trail, Target, Ruin, End];
        let reason = reasons.into_iter().find(|&reason| trip.ended_by(reason)).unwrap_or(Signal);
        let trade = Trade {
            short: trip.is_short(),
            entry_bar: trip.entry_bar(),
            exit_bar: trip.exit_bar(),
            entry_price: position.entry,
            exit_price: closed.exit,
            qty: before * position.units::<Soft>(),
            pnl: if reason == Ruin { -before } else { before * closed.gain },
            reason,
        };
        Self { trade, after, before, position }
    }

    /// The equity at a close inside the trade.
    pub fn equity(&self, close: f32) -> f64 {
        self.before * self.position.worth::<Soft>(close)
    }
}
