//! What a fill costs.

use std::fmt;

use crate::Settings;

/// The fee and the slippage of each side of a trade. It prints in basis points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// A share of the notional.
    pub fee: f64,
    /// A share of the price.
    pub slippage: f64,
}

impl Costs {
    /// Those of [`Settings::default`]. They are on the safe side for a liquid coin, and far too high
    /// for most else.
    pub const DEFAULT: Self = Self { fee: 0.001, slippage: 0.0005 };
    /// A taker of a liquid coin on a large spot exchange.
    pub const CRYPTO: Self = Self { fee: 0.001, slippage: 0.0002 };
    /// A large stock or fund at a discount broker.
    pub const STOCKS: Self = Self { fee: 0.0001, slippage: 0.0002 };
    /// A major pair at a broker with raw spreads.
    pub const FX: Self = Self { fee: 0.00003, slippage: 0.00005 };
    /// Trading is free.
    pub const NONE: Self = Self { fee: 0.0, slippage: 0.0 };

    /// What trading costs a side, as a share of the notional.
    pub(crate) fn a_side(&self) -> f64 {
        self.fee + self.slippage
    }

    /// Which of `fee` and `slippage` have their default values.
    pub fn defaults(&self) -> Vec<&'static str> {
        let both = [
            ("fee", self.fee == Self::DEFAULT.fee),
            ("slippage", self.slippage == Self::DEFAULT.slippage),
        ];
        both.into_iter().filter_map(|(name, is_default)| is_default.then_some(name)).collect()
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // An `f32` drops the digits that multiplying adds.
        let [fee, slippage] = [self.fee, self.slippage].map(|share| (share * 1e4) as f32);
        write!(f, "a fee of {fee} bp and slippage of {slippage} bp a side")?;
        match self.defaults()[..] {
            [] => Ok(()),
            [only] => write!(f, " (the default {only})"),
            _ => write!(f, " (the defaults)"),
        }
    }
}

impl Settings {
    /// The fee and the slippage.
    pub fn costs(&self) -> Costs {
        Costs { fee: self.fee, slippage: self.slippage }
    }

    /// The same settings with another fee and slippage, such as [`Costs::STOCKS`].
    #[must_use]
    pub fn with_costs(self, Costs { fee, slippage }: Costs) -> Self {
        Self { fee, slippage, ..self }
    }
}
