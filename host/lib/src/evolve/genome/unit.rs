//! What a value measures. A branch is only ever replaced by one of the same unit.

use dsl::builtins::{self, Builtin};

use super::{COMPARISONS, Expr, Head};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Test,
    Price,
    /// A difference of prices, of either sign.
    Move,
    /// A distance between prices.
    Range,
    /// An oscillator from 0 to 100.
    Percent,
    /// Deviations from a mean.
    Score,
    Volume,
    /// Only params and numbers. Its meaning depends on where it stands, so it is never moved.
    Fixed,
    /// Anything else. It is never moved either, though its arguments may change.
    Other,
}

/// Whether a function's result is in the unit of its first argument.
fn keeps_unit(name: &str) -> bool {
    let names = "sma ema rma wma hma kama alma dema tema trima zlema linreg vwma highest lowest \
                 bb_upper bb_lower highest_since_entry lowest_since_entry";
    names.split(' ').any(|keeper| keeper == name)
}

impl Expr {
    pub(super) fn unit(&self) -> Unit {
        use Unit::*;
        let name = match self.head {
            Head::Number(_) | Head::Param(_) | Head::Text(_) => return Fixed,
            Head::Input(..) | Head::Variable(_) | Head::Function(_) | Head::Local(_) => {
                return Other;
            }
            Head::Let(_) => return self.args[0].unit(),
            Head::Call(name) => name,
        };
        let args: Vec<_> = self.args.iter().map(Self::unit).collect();
        match (name, &args[..]) {
            ("open" | "high" | "low" | "close" | "hl2" | "hlc3" | "ohlc4", _)
            | ("entry_price" | "last_fill" | "vwap" | "session_vwap" | "sar" | "supertrend", _)
            | ("keltner_upper" | "keltner_lower", _) => Price,
            ("atr" | "true_range", _) => Range,
            ("volume", _) => Volume,
            ("rsi" | "stoch_k" | "stoch_d" | "stoch_rsi" | "mfi" | "ultosc", _)
            | ("aroon_up" | "aroon_down", _) => Percent,
            ("zscore", _) => Score,
            ("+" | "-" | "*" | "/" | "neg" | "min" | "max", [Fixed] | [Fixed, Fixed]) => Fixed,
            ("is_first" | "is_last", _) => Test,
            // A test of params alone may stand where a series may not.
            (_, [Fixed] | [Fixed, Fixed]) => Other,
            ("and" | "or" | "not", _) => Test,
            _ if COMPARISONS.contains(&name) => Test,
            ("delay" | "at_entry", [unit, ..]) | ("on" | "value_when", [_, unit]) => *unit,
            (_, [unit @ (Price | Move | Range | Percent | Score | Volume), ..])
                if keeps_unit(name) =>
            {
                *unit
            }
            ("change" | "mom" | "slope" | "macd" | "macd_signal" | "macd_hist", [Price, ..])
            | ("-", [Price, Price])
            | ("+" | "-", [Move, Move])
            | ("neg", [Move | Range])
            | ("*", [Fixed, Move] | [Move, Fixed]) => Move,
            ("stddev", [Price, _]) | ("abs", [Move]) | ("*", [Fixed, Range] | [Range, Fixed]) => {
                Range
            }
            ("+" | "-", [Price, Move | Range]) => Price,
            ("*", [Fixed, Volume] | [Volume, Fixed]) => Volume,
            ("min" | "max", [a, b]) if a == b => *a,
            _ => Other,
        }
    }

    pub(super) fn is_test(&self) -> bool {
        self.unit() == Unit::Test
    }

    /// Whether it can go anywhere. Trade state and longer bars cannot, and a variable or a function
    /// may read those.
    pub(super) fn is_portable(&self) -> bool {
        let is_bound = |node: &Self| {
            let is_state = builtins::find(node.name()).is_some_and(Builtin::is_trade_state);
            is_state || node.name() == "on" || node.line().is_some()
        };
        !self.nodes().any(is_bound)
    }
}
