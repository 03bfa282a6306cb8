//! What the broker is given and what it gives back.

use bytemuck::{Pod, Zeroable};

/// The account's terms, and the bars that are traded and measured.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Terms {
    pub cash: f64,
    pub fee: f64,
    pub slippage: f64,
    /// The first bar measured.
    pub from: u32,
    /// One past the last bar measured: at least `from + 2`.
    pub to: u32,
}

/// The sums over a row's measured bars from which every metric follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Totals {
    pub final_equity: f64,
    /// The sum of the bars' returns.
    pub returns: f64,
    /// The sum of their squares.
    pub squares: f64,
    /// The sum of the squares of those below 0.
    pub downside_squares: f64,
    /// The sum of `pnl` over the winning trades.
    pub gains: f64,
    /// The sum of `-pnl` over the losing trades.
    pub losses: f64,
    pub max_drawdown: f64,
    pub trades: u32,
    pub wins: u32,
    /// Bars on which a position was open when the strategy ran.
    pub exposed_bars: u32,
    /// [`Totals::RUINED`] and [`Totals::SIZE_CLIPPED`].
    pub flags: u32,
}

impl Totals {
    pub const RUINED: u32 = 1;
    /// An order's `size` was outside 0..1.
    pub const SIZE_CLIPPED: u32 = 2;
}

/// Why a trade ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Signal,
    Stop,
    Trail,
    Target,
    Ruin,
    End,
}

/// A closed trade, in money.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trade {
    pub short: bool,
    pub entry_bar: u32,
    pub exit_bar: u32,
    pub entry_price: f64,
    pub exit_price: f64,
    pub qty: f64,
    pub pnl: f64,
    pub reason: Reason,
}
