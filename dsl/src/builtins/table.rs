//! The table of built-ins. Each lowering is literal, since the order of operations decides bits.

use super::{Argument, Builtin, Kind, Topic};
use crate::graph::{Binary, Column, Graph, Node, NodeId, Recurrence, TradeState, Unary, Window};

pub const TOPICS: &[Topic] = &[
    Topic { title: "The bar", builtins: BAR },
    Topic { title: "Trade state", builtins: TRADE_STATE },
    Topic { title: "Arithmetic", builtins: ARITHMETIC },
    Topic { title: "Earlier bars", builtins: EARLIER_BARS },
    Topic { title: "Averages", builtins: AVERAGES },
    Topic { title: "Range and volatility", builtins: VOLATILITY },
    Topic { title: "Momentum", builtins: MOMENTUM },
];

const X: Argument = argument("x", Kind::Series);
const A: Argument = argument("a", Kind::Series);
const B: Argument = argument("b", Kind::Series);
const N: Argument = argument("n", Kind::Length);

const BAR: &[Builtin] = &[
    reserved("open", "The bar's first price.", |g, _| column(g, Column::Open)),
    reserved("high", "Its highest price.", |g, _| column(g, Column::High)),
    reserved("low", "Its lowest price.", |g, _| column(g, Column::Low)),
    reserved("close", "Its last price.", |g, _| column(g, Column::Close)),
    reserved("volume", "The amount traded in it.", |g, _| column(g, Column::Volume)),
    reserved("bar_index", "Its number. The file's first bar is 0.", |g, _| g.add(Node::BarIndex)),
];

const TRADE_STATE: &[Builtin] = &[
    reserved("position", "1 when long, -1 when short, 0 when flat.", |g, _| {
        g.add(Node::State(TradeState::Position))
    }),
    reserved("entry_price", "The open trade's fill, slippage included. 0 when flat.", |g, _| {
        g.add(Node::State(TradeState::EntryPrice))
    }),
    reserved("equity", "The account's worth at this bar's close.", |g, _| {
        g.add(Node::State(TradeState::Equity))
    }),
    reserved("bars_held", "Bars since the fill: 0 on its bar, and 0 when flat.", |g, _| {
        g.add(Node::State(TradeState::BarsHeld))
    }),
];

const ARITHMETIC: &[Builtin] = &[
    function("abs", &[X], "`x` without its sign.", |g, a| g.unary(Unary::Abs, a[0])),
    function("sqrt", &[X], "The square root. 0 if `x` is negative.", |g, a| {
        g.unary(Unary::Sqrt, a[0])
    }),
    function("log", &[X], "The natural logarithm. 0 unless `x` is above 0.", |g, a| {
        g.unary(Unary::Log, a[0])
    }),
    function("min", &[A, B], "The smaller of the two.", |g, a| g.binary(Binary::Min, a[0], a[1])),
    function("max", &[A, B], "The larger of the two.", |g, a| g.binary(Binary::Max, a[0], a[1])),
];

const EARLIER_BARS: &[Builtin] = &[
    function(
        "delay",
        &[X, argument("k", Kind::Delay)],
        "`x` as it was `k` bars ago, also written `x[k]`. The first bar stands in for any before \
         it. Needs `k` bars.",
        |g, a| g.add(Node::Delay { input: a[0], by: a[1] }),
    ),
    function("change", &[X], "`x - x[1]`.", |g, a| {
        let before = g.previous(a[0]);
        g.binary(Binary::Sub, a[0], before)
    }),
    function(
        "crossover",
        &[A, B],
        "1 if `a > b` on this bar and `a <= b` on the one before. Needs 1 bar.",
        |g, a| cross(g, Binary::Gt, a),
    ),
    function(
        "crossunder",
        &[A, B],
        "1 if `a < b` on this bar and `a >= b` on the one before. Needs 1 bar.",
        |g, a| cross(g, Binary::Lt, a),
    ),
];

const AVERAGES: &[Builtin] = &[
    function("sma", &[X, N], "The mean of the last `n` values. Needs `n - 1` bars.", |g, a| {
        window(g, Window::Sma, a[0], a[1])
    }),
    function(
        "ema",
        &[X, N],
        "The exponential average: the plain mean of the first `n` formed values, after which each \
         bar moves it `2 / (n + 1)` of the way to `x`. Needs `n - 1` bars.",
        |g, a| ema(g, a[0], a[1]),
    ),
    function(
        "alma",
        &[X, N, argument("offset", Kind::Number), argument("sigma", Kind::Positive)],
        "Arnaud Legoux's average of the last `n` values. The weights are a bell curve that peaks \
         `offset * (n - 1)` bars after the oldest, with a deviation of `n / sigma` bars; 0.85 and \
         6 are usual. The first bar stands in for any before it. Needs `n - 1` bars.",
        |g, a| g.add(Node::Alma { input: a[0], length: a[1], offset: a[2], sigma: a[3] }),
    ),
    function("vwap", &[N], "`sma(close * volume, n) / sma(volume, n)`.", |g, a| {
        let (close, volume) = (column(g, Column::Close), column(g, Column::Volume));
        let turnover = g.binary(Binary::Mul, close, volume);
        let [turnover, volume] = [turnover, volume].map(|x| window(g, Window::Sma, x, a[0]));
        g.binary(Binary::Div, turnover, volume)
    }),
];

const BAND: &[Argument] = &[X, N, argument("k", Kind::Series)];

const VOLATILITY: &[Builtin] = &[
    function(
        "highest",
        &[X, N],
        "The largest of the last `n` values. Needs `n - 1` bars.",
        |g, a| window(g, Window::Highest, a[0], a[1]),
    ),
    function(
        "lowest",
        &[X, N],
        "The smallest of the last `n` values. Needs `n - 1` bars.",
        |g, a| window(g, Window::Lowest, a[0], a[1]),
    ),
    function(
        "stddev",
        &[X, N],
        "The population standard deviation of the last `n` values. Needs `n - 1` bars.",
        |g, a| window(g, Window::Stddev, a[0], a[1]),
    ),
    function(
        "atr",
        &[N],
        "Wilder's average of the true range, which is the bar's range stretched to take in the \
         close before. `high - low` on the first bar. Needs `n` bars.",
        |g, a| {
            let [high, low, close] =
                [Column::High, Column::Low, Column::Close].map(|c| column(g, c));
            let inputs = vec![high, low, g.previous(close)];
            g.add(Node::Recurrence { kind: Recurrence::Atr, inputs, length: a[0] })
        },
    ),
    function(
        "bb_upper",
        BAND,
        "The upper Bollinger band, `sma(x, n) + k * stddev(x, n)`.",
        |g, a| band(g, Binary::Add, a),
    ),
    function(
        "bb_lower",
        BAND,
        "The lower Bollinger band, `sma(x, n) - k * stddev(x, n)`.",
        |g, a| band(g, Binary::Sub, a),
    ),
];

const MOMENTUM: &[Builtin] = &[
    function(
        "rsi",
        &[X, N],
        "The relative strength index, `100 * G / (G + D)`, where `G` and `D` are Wilder's averages \
         of the rises and the falls of `x`. 50 while both are 0. Needs `n` bars.",
        |g, a| {
            let inputs = vec![a[0], g.previous(a[0])];
            g.add(Node::Recurrence { kind: Recurrence::Rsi, inputs, length: a[1] })
        },
    ),
    function(
        "roc",
        &[X, argument("n", Kind::Delay)],
        "The rate of change as a fraction, `(x - x[n]) / x[n]`.",
        |g, a| {
            let before = g.add(Node::Delay { input: a[0], by: a[1] });
            let change = g.binary(Binary::Sub, a[0], before);
            g.binary(Binary::Div, change, before)
        },
    ),
    function(
        "macd",
        &[X, argument("fast", Kind::Length), argument("slow", Kind::Length)],
        "`ema(x, fast) - ema(x, slow)`.",
        |g, a| {
            let (fast, slow) = (ema(g, a[0], a[1]), ema(g, a[0], a[2]));
            g.binary(Binary::Sub, fast, slow)
        },
    ),
    function(
        "stoch_k",
        &[N],
        "The stochastic %K, `100 * (close - lowest(low, n)) / (highest(high, n) - lowest(low, n))`.",
        |g, a| place_in_range(g, Window::Lowest, a[0]),
    ),
    function(
        "willr",
        &[N],
        "Williams %R, `100 * (close - highest(high, n)) / (highest(high, n) - lowest(low, n))`.",
        |g, a| place_in_range(g, Window::Highest, a[0]),
    ),
];

type Lower = fn(&mut Graph, &[NodeId]) -> NodeId;

const fn argument(name: &'static str, kind: Kind) -> Argument {
    Argument { name, kind }
}

const fn function(
    name: &'static str,
    arguments: &'static [Argument],
    help: &'static str,
    lower: Lower,
) -> Builtin {
    Builtin { name, arguments, reserved: false, help, lower }
}

const fn reserved(name: &'static str, help: &'static str, lower: Lower) -> Builtin {
    Builtin { name, arguments: &[], reserved: true, help, lower }
}

fn column(g: &mut Graph, column: Column) -> NodeId {
    g.add(Node::Column(column))
}

fn window(g: &mut Graph, kind: Window, input: NodeId, length: NodeId) -> NodeId {
    g.add(Node::Window { kind, input, length })
}

fn ema(g: &mut Graph, input: NodeId, length: NodeId) -> NodeId {
    g.add(Node::Recurrence { kind: Recurrence::Ema, inputs: vec![input], length })
}

fn cross(g: &mut Graph, test: Binary, a: &[NodeId]) -> NodeId {
    let now = g.binary(test, a[0], a[1]);
    let before = g.previous(now);
    let not_before = g.unary(Unary::Not, before);
    g.binary(Binary::And, now, not_before)
}

fn band(g: &mut Graph, side: Binary, a: &[NodeId]) -> NodeId {
    let [mean, deviation] = [Window::Sma, Window::Stddev].map(|kind| window(g, kind, a[0], a[1]));
    let width = g.binary(Binary::Mul, a[2], deviation);
    g.binary(side, mean, width)
}

/// How far the close is from one end of the last `n` bars' range, in per cent of that range.
fn place_in_range(g: &mut Graph, end: Window, n: NodeId) -> NodeId {
    let [high, low, close] = [Column::High, Column::Low, Column::Close].map(|c| column(g, c));
    let (top, bottom) = (window(g, Window::Highest, high, n), window(g, Window::Lowest, low, n));
    let distance = g.binary(Binary::Sub, close, if end == Window::Highest { top } else { bottom });
    let hundred = g.number(100.0);
    let scaled = g.binary(Binary::Mul, hundred, distance);
    let range = g.binary(Binary::Sub, top, bottom);
    g.binary(Binary::Div, scaled, range)
}
