//! What a round trip is worth, as a multiple of the equity before it, so that 32 can be settled at once.

use crate::ledger::{slipped, unit_cost};
use crate::math::{Divisor, Math};
use crate::record::{COLLAPSED, Line, Terms};

#[derive(Clone, Copy, Debug)]
pub struct Position {
    short: bool,
    pub entry: f64,
    size: f64,
    fee: f64,
    /// What one unit costs to open.
    cost: Divisor,
}

/// A closed position.
#[derive(Clone, Copy, Debug)]
pub struct Closed {
    pub exit: f64,
    /// The `pnl`.
    pub gain: f64,
    /// The equity afterwards.
    pub worth: f64,
}

impl Position {
    /// A position opened at `open`, before slippage.
    #[inline(always)]
    pub fn new(terms: &Terms, short: bool, open: f32, size: f32) -> Self {
        let entry = slipped(terms, !short, open);
        let cost = Divisor::new(unit_cost(terms, entry));
        Self { short, entry, size: size.into(), fee: terms.fee, cost }
    }

    /// The quantity, and how much the worth moves with the price.
    #[inline(always)]
    pub fn units<M: Math>(&self) -> f64 {
        self.cost.divide::<M>(self.size)
    }

    /// The gain and the worth at `price`, after a fee on `notional` a unit.
    #[inline(always)]
    fn at<M: Math>(&self, price: f64, notional: f64, kept: f64) -> (f64, f64) {
        let moved = if self.short { self.entry - price } else { price - self.entry };
        let gain = self.size * self.cost.divide::<M>(moved - notional * self.fee);
        let mut worth = 1.0 + gain;
        if worth < COLLAPSED {
            // A short's entry fee cancels here, so a price that exactly doubles leaves exactly 0.
            let left =
                if self.short { 2.0 * self.entry - price * (2.0 - kept) } else { price * kept };
            worth = (1.0 - self.size) + self.units::<M>() * left;
        }
        (gain, worth)
    }

    /// The equity while the position is open.
    #[inline(always)]
    pub fn worth<M: Math>(&self, close: f32) -> f64 {
        self.at::<M>(close.into(), self.entry, 1.0).1
    }

    /// Closes the position at `price`, before slippage.
    #[inline(always)]
    pub fn close<M: Math>(&self, terms: &Terms, price: f32) -> Closed {
        let exit = slipped(terms, self.short, price);
        let (gain, worth) = self.at::<M>(exit, self.entry + exit, 1.0 - self.fee);
        Closed { exit, gain, worth }
    }

    /// The worth as a line in the close, whose two terms never cancel in `f32`.
    #[inline(always)]
    pub fn line<M: Math>(&self) -> Line {
        let units = self.units::<M>();
        if !self.short {
            return Line { pivot: 0.0, slope: units as f32, base: (1.0 - self.size) as f32 };
        }
        // A short is measured from the price that would ruin it.
        let ruinous = (1.0 / units + self.entry * (1.0 - self.fee)).min(f32::MAX.into()) as f32;
        Line { pivot: ruinous, slope: -units as f32, base: self.worth::<M>(ruinous) as f32 }
    }
}
