//! What the brokers are given and what they give back.

use bytemuck::{Pod, Zeroable};

use crate::math::Math;

/// Below this share of the cash, the cash plus a loss has lost too many digits.
pub(crate) const COLLAPSED: f64 = 1.0 / 1024.0;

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

    /// With the drawdown, from the lowest ratio of the equity to its peak, and with no NaN.
    #[inline(always)]
    pub(crate) fn finished<M: Math>(self, worst: f32, terms: &Terms) -> Self {
        // That ratio is rounded, but the returns know whether the equity ever fell, and by at least
        // how much.
        let least = M::sqrt64(self.downside_squares / f64::from(terms.to - terms.from));
        // The bits of a NaN differ between targets.
        let plain = |x: f64| if x.is_nan() { f64::INFINITY } else { x };
        Self {
            final_equity: plain(self.final_equity),
            returns: plain(self.returns),
            squares: plain(self.squares),
            downside_squares: plain(self.downside_squares),
            gains: plain(self.gains),
            losses: plain(self.losses),
            max_drawdown: if least > 0.0 {
                (1.0 - f64::from(worst)).max(least).min(1.0)
            } else {
                0.0
            },
            ..self
        }
    }
}

/// Why an order filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Signal,
    Stop,
    Trail,
    Target,
    Ruin,
    End,
}

impl Reason {
    pub const ALL: [Self; 6] =
        [Self::Signal, Self::Stop, Self::Trail, Self::Target, Self::Ruin, Self::End];
}

/// An account between two fills.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Balance {
    /// The starting cash, with every fee and realised profit so far.
    pub cash: f64,
    /// The signed units held, and their mean cost. Both are 0 when flat.
    pub quantity: f64,
    pub entry: f64,
    /// The cash less what those units cost. It is exactly 0 after an order that stakes everything.
    pub free: f64,
}

impl Balance {
    #[inline(always)]
    pub fn flat(cash: f64) -> Self {
        Self { cash, quantity: 0.0, entry: 0.0, free: cash }
    }

    /// The equity at a price.
    #[inline(always)]
    pub fn equity(&self, price: f32) -> f64 {
        let equity = self.cash + self.quantity * (f64::from(price) - self.entry);
        if equity < COLLAPSED * self.cash { self.worth().at(price) } else { equity }
    }

    /// The price at which the units held are worth nothing.
    #[inline(always)]
    pub(crate) fn pivot(&self) -> f64 {
        if self.quantity < 0.0 { 2.0 * self.entry } else { 0.0 }
    }

    #[inline(always)]
    pub(crate) fn worth(&self) -> Worth {
        Worth { free: self.free, quantity: self.quantity, pivot: self.pivot() }
    }
}

/// The equity in a form that keeps its digits when nearly all is lost.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Worth {
    pub free: f64,
    pub quantity: f64,
    pub pivot: f64,
}

impl Worth {
    #[inline(always)]
    pub fn at(self, price: f32) -> f64 {
        self.free + self.quantity * (f64::from(price) - self.pivot)
    }
}

/// The same in `f32`, in some unit of money: `(close - pivot) * slope + base`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Line {
    pub pivot: f32,
    pub slope: f32,
    pub base: f32,
}

/// A purchase or a sale, and the equity from then on. Everything else is derived from these.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Fill {
    pub bar: u32,
    /// A [`Reason`].
    pub reason: u32,
    /// The price before slippage.
    pub market: f32,
    /// 1 if the bar also reached a better level, and the worse was assumed to come first.
    pub ambiguous: u32,
    /// Above 0 for a purchase.
    pub qty: f64,
    pub price: f64,
    pub fee: f64,
    /// What its trade has made so far, after fees.
    pub pnl: f64,
    pub after: Balance,
}

impl Fill {
    /// Whether it opens a position or adds to one.
    pub fn opens(&self) -> bool {
        !self.ends_trade() && (self.qty < 0.0) == (self.after.quantity < 0.0)
    }

    /// Whether it leaves the account flat.
    pub fn ends_trade(&self) -> bool {
        self.after.quantity == 0.0
    }
}

/// A closed trade, in money: the fills from flat to flat.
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
