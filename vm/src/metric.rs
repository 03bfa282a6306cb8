//! The figures by which a backtest is judged, from the broker's sums.
//!
//! Everything here is `libm` or a single IEEE operation, so equal sums give equal bits on any
//! machine. `docs/broker.md` has the definitions.

use bytemuck::{Pod, Zeroable};

use crate::record::{Terms, Totals};

/// Returns are added up in `f32` over short stretches, so a variance below this share of the sum
/// of squares cannot be told from 0.
const VARIANCE_FLOOR: f64 = 1e-6;

/// The metrics' numbers.
pub mod kind {
    pub const FINAL_EQUITY: u32 = 0;
    pub const TOTAL_RETURN: u32 = 1;
    pub const CAGR: u32 = 2;
    pub const SHARPE: u32 = 3;
    pub const SORTINO: u32 = 4;
    pub const MAX_DRAWDOWN: u32 = 5;
    pub const CALMAR: u32 = 6;
    pub const TRADES: u32 = 7;
    pub const WIN_RATE: u32 = 8;
    pub const PROFIT_FACTOR: u32 = 9;
    pub const EXPOSURE: u32 = 10;
    pub const RUINED: u32 = 11;
}

/// What turns sums into metrics, and is the same for every row of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Basis {
    pub cash: f64,
    pub bars: f64,
    pub bars_per_year: f64,
}

impl Basis {
    pub fn new(terms: &Terms, bars_per_year: f64) -> Self {
        Self { cash: terms.cash, bars: f64::from(terms.to - terms.from), bars_per_year }
    }

    /// Nothing can fill on the first bar, so its close is the starting point.
    #[inline(always)]
    fn returns(&self) -> f64 {
        self.bars - 1.0
    }

    /// A metric of one row, unless it is undefined or not finite. `sqrt` is the target's own.
    #[inline(always)]
    pub fn metric(&self, kind: u32, totals: &Totals, sqrt: impl Fn(f64) -> f64) -> Option<f64> {
        let (returns, growth) = (self.returns(), totals.final_equity / self.cash);
        let value = match kind {
            kind::FINAL_EQUITY => totals.final_equity,
            kind::TOTAL_RETURN => growth - 1.0,
            kind::CAGR | kind::CALMAR => {
                let rate = libm::pow(growth, self.bars_per_year / returns) - 1.0;
                if kind == kind::CAGR { rate } else { rate / totals.max_drawdown }
            }
            kind::SHARPE => self.sharpe_a_bar(totals, &sqrt)? * sqrt(self.bars_per_year),
            kind::SORTINO => {
                let ratio = totals.returns / returns / sqrt(totals.downside_squares / returns);
                ratio * sqrt(self.bars_per_year)
            }
            kind::MAX_DRAWDOWN => totals.max_drawdown,
            kind::TRADES => totals.trades.into(),
            kind::WIN_RATE => f64::from(totals.wins) / f64::from(totals.trades),
            kind::PROFIT_FACTOR => totals.gains / totals.losses,
            kind::EXPOSURE => f64::from(totals.exposed_bars) / self.bars,
            _ => (totals.flags & Totals::RUINED).into(),
        };
        value.is_finite().then_some(value)
    }

    /// The Sharpe ratio before it is annualised.
    #[inline(always)]
    pub fn sharpe_a_bar(&self, totals: &Totals, sqrt: impl Fn(f64) -> f64) -> Option<f64> {
        let returns = self.returns();
        let spread = totals.squares - totals.returns * totals.returns / returns;
        let ratio = totals.returns / returns / sqrt(spread / (returns - 1.0));
        (returns >= 2.0 && spread > VARIANCE_FLOOR * totals.squares).then_some(ratio)
    }
}

const SIGN: u64 = 1 << 63;

/// A score, of which more is better, as an integer that sorts the best first.
#[inline(always)]
pub fn sort_key(score: f64) -> u64 {
    // Adding 0 makes the two zeros tie.
    let cost = -score + 0.0;
    if cost < 0.0 { !cost.to_bits() } else { cost.to_bits() | SIGN }
}

/// Undoes [`sort_key`].
pub fn score_of(key: u64) -> f64 {
    -f64::from_bits(if key & SIGN == 0 { !key } else { key ^ SIGN })
}
