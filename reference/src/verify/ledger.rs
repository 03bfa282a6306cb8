//! Compares the broker's trades, equity and totals: bit for bit, or within the contract.

use vm::metric::{Basis, kind};
use vm::record::{Fill, Terms, Totals, Trade};

use super::finding::Difference;
use crate::Run;
use engine::Trace;

/// For equity, and for `pnl` as a share of the equity.
const MONEY: f64 = 1e-9;
const DRAWDOWN: f64 = 1e-5;
/// For `sharpe` and `sortino` before they are annualised: relative, or else absolute.
const RATIO: f64 = 1e-4;
const RATIO_FLOOR: f64 = 1e-6;

type Checked = Result<(), Difference>;

/// Whether two numbers agree, given how far apart the contract lets them be.
type Agree = fn(f64, f64, f64) -> bool;

const SAME_BITS: Agree = |a, b, _| a.to_bits() == b.to_bits();
const NEAR: Agree = |a, b, slack| a == b || (a - b).abs() <= slack;

pub(super) fn identical(a: &Trace, b: &Trace, terms: &Terms) -> Checked {
    records([&a.trades, &b.trades], [&a.equity, &b.equity], terms, SAME_BITS)?;
    fills([&a.fills, &b.fills], SAME_BITS)?;
    same_totals(&a.totals, &b.totals)
}

/// The first of two rows' sums that differs in any bit.
pub fn same_totals(a: &Totals, b: &Totals) -> Checked {
    let sums = |t: &Totals| {
        [
            ("the final equity", t.final_equity),
            ("the sum of returns", t.returns),
            ("the sum of squared returns", t.squares),
            ("the sum of squared losing returns", t.downside_squares),
            ("the sum of gains", t.gains),
            ("the sum of losses", t.losses),
            ("the largest drawdown", t.max_drawdown),
        ]
    };
    counts(a, b)?;
    let mut pairs = sums(a).into_iter().zip(sums(b));
    pairs.try_for_each(|((what, a), (_, b))| total(what, a, b, SAME_BITS(a, b, 0.0)))
}

pub(super) fn faithful(trace: &Trace, outcome: &Run, terms: &Terms) -> Checked {
    records([&trace.trades, &outcome.trades], [&trace.equity, &outcome.equity], terms, NEAR)?;
    fills([&trace.fills, &outcome.fills], NEAR)?;
    let (a, b) = (trace.totals, outcome.totals);
    counts(&a, &b)?;
    let staked: f64 = outcome.trades.iter().map(|trade| scale(trade, &outcome.equity, terms)).sum();
    for (what, a, b, slack) in [
        ("the final equity", a.final_equity, b.final_equity, MONEY * b.final_equity),
        ("the sum of gains", a.gains, b.gains, MONEY * staked),
        ("the sum of losses", a.losses, b.losses, MONEY * staked),
        ("the largest drawdown", a.max_drawdown, b.max_drawdown, DRAWDOWN),
    ] {
        total(what, a, b, NEAR(a, b, slack))?;
    }
    for (metric, kind) in [("sharpe", kind::SHARPE), ("sortino", kind::SORTINO)] {
        let ratio = |totals| Basis::new(terms, 1.0).metric(kind, &totals, f64::sqrt);
        let agree = match (ratio(a), ratio(b)) {
            (Some(a), Some(b)) => NEAR(a, b, RATIO_FLOOR.max(RATIO * b.abs())),
            (a, b) => a == b,
        };
        let [a, b] = [a, b].map(|totals| ratio(totals).unwrap_or(f64::NAN));
        total(&format!("`{metric}` for one bar"), a, b, agree)?;
    }
    Ok(())
}

fn total(what: &str, a: f64, b: f64, agree: bool) -> Checked {
    if agree { Ok(()) } else { Err(Difference::of_sums(None, what.into(), a, b)) }
}

fn counts(a: &Totals, b: &Totals) -> Checked {
    for (what, a, b) in [
        ("the number of trades", a.trades, b.trades),
        ("the number of wins", a.wins, b.wins),
        ("the number of bars in a position", a.exposed_bars, b.exposed_bars),
        ("the flags of ruin (1) and a clipped size (2)", a.flags, b.flags),
    ] {
        if a != b {
            return Err(Difference {
                bar: None,
                what: what.into(),
                values: [a, b].map(|n| n.to_string()),
            });
        }
    }
    Ok(())
}

/// What a trade's `pnl` is measured against: the equity before it, or the `pnl` if that is larger.
fn scale(trade: &Trade, equity: &[f64], terms: &Terms) -> f64 {
    equity[(trade.entry_bar - terms.from - 1) as usize].max(trade.pnl.abs())
}

fn records(trades: [&[Trade]; 2], equity: [&[f64]; 2], terms: &Terms, agree: Agree) -> Checked {
    for index in 0..trades[0].len().max(trades[1].len()) {
        let pair = trades.map(|trades| trades.get(index));
        let outline = |trade: &Trade| (trade.short, trade.entry_bar, trade.exit_bar, trade.reason);
        let (a, b) = match pair {
            [Some(a), Some(b)] if outline(a) == outline(b) => (a, b),
            _ => return Err(other_trade(index, pair)),
        };
        for (name, bar, a, b, slack) in [
            ("entry_price", b.entry_bar, a.entry_price, b.entry_price, 0.0),
            ("qty", b.entry_bar, a.qty, b.qty, MONEY * b.qty),
            ("exit_price", b.exit_bar, a.exit_price, b.exit_price, 0.0),
            ("pnl", b.exit_bar, a.pnl, b.pnl, MONEY * scale(b, equity[1], terms)),
        ] {
            if !agree(a, b, slack) {
                let what = format!("`{name}` of trade {}", index + 1);
                return Err(Difference::of_sums(Some(bar as usize), what, a, b));
            }
        }
    }
    for (bar, (&a, &b)) in (terms.from as usize..).zip(equity[0].iter().zip(equity[1])) {
        if !agree(a, b, MONEY * b) {
            return Err(Difference::of_sums(Some(bar), "the equity".into(), a, b));
        }
    }
    Ok(())
}

/// What the trades, which agree, do not show of their fills.
fn fills([a, b]: [&[Fill]; 2], agree: Agree) -> Checked {
    for (number, (a, b)) in (1..).zip(a.iter().zip(b)) {
        for (name, x, y, slack) in [
            ("the price before slippage", a.market.into(), b.market.into(), 0.0),
            ("the fee", a.fee, b.fee, MONEY * b.fee),
            ("the flag of an ambiguous bar", a.ambiguous.into(), b.ambiguous.into(), 0.0),
        ] {
            if !agree(x, y, slack) {
                let what = format!("{name} of fill {number}");
                return Err(Difference::of_sums(Some(b.bar as usize), what, x, y));
            }
        }
    }
    Ok(())
}

fn other_trade(index: usize, pair: [Option<&Trade>; 2]) -> Difference {
    let same_entry =
        matches!(pair, [Some(a), Some(b)] if (a.short, a.entry_bar) == (b.short, b.entry_bar));
    let bars = pair.iter().flatten().map(|t| if same_entry { t.exit_bar } else { t.entry_bar });
    let describe = |&Trade { short, entry_bar, exit_bar, reason, .. }: &Trade| {
        let (side, reason) =
            (if short { "short" } else { "long" }, format!("{reason:?}").to_lowercase());
        format!("{side} from bar {entry_bar} to {exit_bar} ({reason})")
    };
    Difference {
        bar: bars.min().map(|bar| bar as usize),
        what: format!("trade {}", index + 1),
        values: pair.map(|trade| trade.map_or("none".into(), describe)),
    }
}
