//! What OBP1's machine cannot express.

use super::file::Fault;
use crate::graph::{Binary, Clock, Held, Node, Path, Recurrence, TradeState, Unary, Window};

const AVERAGE: &str = "use `sma` or `ema` instead";
const INDICATOR: &str =
    "its indicators are `sma`, `ema`, `rsi`, `atr`, `highest`, `lowest` and `stddev`";
const ARITHMETIC: &str = "its functions are `abs`, `sqrt`, `log`, `min` and `max`";
const BARS: &str = "its machine sees only the prices and the volume of its own bars";
const VARIABLES: &str = "its machine carries nothing from bar to bar but its own indicators";
const TRADE: &str = "its trade state is `position`, `entry_price` and `equity`";

pub(super) fn lacking(node: &Node) -> Option<Fault> {
    let (name, advice) = match *node {
        Node::Number(_)
        | Node::Param(_)
        | Node::Column(_)
        | Node::BarIndex
        | Node::Delay { .. } => return None,
        Node::State(TradeState::BarsHeld) => ("bars_held", "leave on a signal or a stop instead"),
        Node::State(TradeState::Quantity) => ("quantity", TRADE),
        Node::State(TradeState::Entries) => ("entries", TRADE),
        Node::State(TradeState::Exits) => ("exits", TRADE),
        Node::State(TradeState::LastFill) => ("last_fill", TRADE),
        Node::State(TradeState::LastPnl) => ("last_pnl", TRADE),
        Node::State(TradeState::ClosedTrades) => ("closed_trades", TRADE),
        Node::State(TradeState::Positions) => ("positions", TRADE),
        Node::Unary(Unary::Exp, _) => ("exp", ARITHMETIC),
        Node::Unary(Unary::Floor, _) => ("floor", ARITHMETIC),
        Node::Unary(Unary::Round, _) => ("round", ARITHMETIC),
        Node::Binary(Binary::Pow, ..) => ("pow", ARITHMETIC),
        Node::State(_) | Node::Unary(..) | Node::Binary(..) => return None,
        Node::Var { .. } | Node::Assign { .. } | Node::Past { .. } => ("var", VARIABLES),
        Node::Input(_) => ("input", BARS),
        Node::Interval(_) | Node::On { .. } => ("on", BARS),
        Node::Clock(Clock::Minute) => ("minute", BARS),
        Node::Clock(Clock::Hour) => ("hour", BARS),
        Node::Clock(Clock::Weekday) => ("weekday", BARS),
        Node::Clock(Clock::Day) => ("day", BARS),
        Node::Clock(Clock::Month) => ("month", BARS),
        Node::Clock(Clock::Year) => ("year", BARS),
        Node::Clock(Clock::IsFirst(_)) => ("is_first", BARS),
        Node::Clock(Clock::IsLast(_)) => ("is_last", BARS),
        Node::Held(Held::AtEntry, _) => ("at_entry", TRADE),
        Node::Held(Held::Highest, _) => ("highest_since_entry", TRADE),
        Node::Held(Held::Lowest, _) => ("lowest_since_entry", TRADE),
        Node::Alma { .. } => ("alma", AVERAGE),
        Node::Covariance { .. } => ("covariance", INDICATOR),
        Node::Path { kind: Path::Sar, .. } => ("sar", INDICATOR),
        Node::Path { kind: Path::Supertrend, .. } => ("supertrend", INDICATOR),
        Node::Window { kind, .. } => match kind {
            Window::Sma | Window::Highest | Window::Lowest | Window::Stddev => return None,
            Window::Sum => ("sum", "write `n * sma(x, n)` instead"),
            Window::Wma => ("wma", AVERAGE),
            Window::Linreg => ("linreg", AVERAGE),
            Window::Slope => ("slope", INDICATOR),
            Window::HighestBars => ("highest_bars", INDICATOR),
            Window::Cci => ("cci", INDICATOR),
            Window::Covariance => ("covariance", INDICATOR),
        },
        Node::Recurrence { kind, .. } => match kind {
            Recurrence::Ema | Recurrence::Rsi | Recurrence::Atr => return None,
            Recurrence::Rma => ("rma", "`ema(x, 2 * n - 1)` has the same weights"),
            Recurrence::Ama => ("ama", AVERAGE),
            Recurrence::Cum | Recurrence::CumMid | Recurrence::CumLow => ("cum", INDICATOR),
            Recurrence::SumSince => ("sum_since", INDICATOR),
            Recurrence::HighestSince => ("highest_since", INDICATOR),
            Recurrence::BarsSince => ("bars_since", INDICATOR),
            Recurrence::ValueWhen => ("value_when", INDICATOR),
        },
    };
    Some(Fault::Lacks { name, advice })
}
