//! The table of built-ins. Each lowering is literal, since the order of operations decides bits.

use super::lower::{column, cross, window};
use super::{Argument, Builtin, Definition, Kind, Topic};
use crate::graph::{Binary, Column, Graph, Node, NodeId, Recurrence, TradeState, Unary, Window};

pub const TOPICS: &[Topic] = &[
    Topic { title: "The bar", builtins: BAR },
    Topic { title: "Trade state", builtins: TRADE_STATE },
    Topic { title: "Arithmetic and logic", builtins: ARITHMETIC },
    Topic { title: "Earlier bars", builtins: EARLIER_BARS },
    Topic { title: "Averages", builtins: AVERAGES },
    Topic { title: "Range and volatility", builtins: VOLATILITY },
    Topic { title: "Momentum", builtins: MOMENTUM },
    Topic { title: "Volume", builtins: VOLUME },
];

const X: Argument = argument("x", Kind::Series);
const A: Argument = argument("a", Kind::Series);
const B: Argument = argument("b", Kind::Series);
const N: Argument = argument("n", Kind::Length);
const M: Argument = argument("m", Kind::Length);
const K: Argument = argument("k", Kind::Series);
const FAST: Argument = argument("fast", Kind::Length);
const SLOW: Argument = argument("slow", Kind::Length);
const SIGNAL: Argument = argument("signal", Kind::Length);
const BARS_AGO: Argument = argument("n", Kind::Delay);

const BAR: &[Builtin] = &[
    reserved("open", "The bar's first price.", |g, _| column(g, Column::Open)),
    reserved("high", "Its highest price.", |g, _| column(g, Column::High)),
    reserved("low", "Its lowest price.", |g, _| column(g, Column::Low)),
    reserved("close", "Its last price.", |g, _| column(g, Column::Close)),
    reserved("volume", "The amount traded in it.", |g, _| column(g, Column::Volume)),
    reserved("bar_index", "Its number. The file's first bar is 0.", |g, _| g.add(Node::BarIndex)),
    shorthand("hl2", &[], "The middle of its range.", "(high + low) / 2"),
    shorthand("hlc3", &[], "Its typical price.", "(high + low + close) / 3"),
    shorthand("ohlc4", &[], "The mean of its prices.", "(open + high + low + close) / 4"),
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
    shorthand(
        "clamp",
        &[X, argument("lo", Kind::Series), argument("hi", Kind::Series)],
        "`x` held between `lo` and `hi`.",
        "min(max(x, lo), hi)",
    ),
    shorthand("sign", &[X], "1, 0 or -1.", "(x > 0) - (x < 0)"),
    shorthand(
        "if",
        &[argument("c", Kind::Series), A, B],
        "`a` where `c` is true, and `b` elsewhere. Both are worked out on every bar.",
        "(c != 0) * a + (c == 0) * b",
    ),
    shorthand("true", &[], "A test that holds.", "1"),
    shorthand("false", &[], "A test that fails.", "0"),
];

const EARLIER_BARS: &[Builtin] = &[
    function(
        "delay",
        &[X, argument("k", Kind::Delay)],
        "`x` as it was `k` bars ago, also written `x[k]`. The first bar stands in for any before \
         it. Needs `k` bars.",
        |g, a| g.add(Node::Delay { input: a[0], by: a[1] }),
    ),
    shorthand("change", &[X], "The move since the bar before.", "x - x[1]"),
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
        |g, a| g.add(Node::Recurrence { kind: Recurrence::Ema, inputs: vec![a[0]], length: a[1] }),
    ),
    function(
        "alma",
        &[X, N, argument("offset", Kind::Number), argument("sigma", Kind::Positive)],
        "Arnaud Legoux's average of the last `n` values. The weights are a bell curve that peaks \
         `offset * (n - 1)` bars after the oldest, with a deviation of `n / sigma` bars; 0.85 and \
         6 are usual. The first bar stands in for any before it. Needs `n - 1` bars.",
        |g, a| g.add(Node::Alma { input: a[0], length: a[1], offset: a[2], sigma: a[3] }),
    ),
    shorthand(
        "dema",
        &[X, N],
        "The double exponential average.",
        "2 * ema(x, n) - ema(ema(x, n), n)",
    ),
    shorthand(
        "tema",
        &[X, N],
        "The triple exponential average.",
        "3 * (ema(x, n) - ema(ema(x, n), n)) + ema(ema(ema(x, n), n), n)",
    ),
    shorthand("trima", &[X, N], "The triangular average.", "sma(sma(x, (n + 1) / 2), n / 2 + 1)"),
    shorthand(
        "zlema",
        &[X, N],
        "The zero-lag exponential average.",
        "ema(x + (x - x[(n - 1) / 2]), n)",
    ),
];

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
    shorthand(
        "true_range",
        &[],
        "The bar's range, stretched to take in the close before.",
        "max(high, close[1]) - min(low, close[1])",
    ),
    shorthand("natr", &[N], "`atr` in per cent of the close.", "100 * atr(n) / close"),
    shorthand(
        "zscore",
        &[X, N],
        "How many deviations `x` is from its mean.",
        "(x - sma(x, n)) / stddev(x, n)",
    ),
    shorthand("bb_upper", &[X, N, K], "The upper Bollinger band.", "sma(x, n) + k * stddev(x, n)"),
    shorthand("bb_lower", &[X, N, K], "The lower Bollinger band.", "sma(x, n) - k * stddev(x, n)"),
    shorthand("keltner_upper", &[N, K], "The upper Keltner channel.", "ema(close, n) + k * atr(n)"),
    shorthand("keltner_lower", &[N, K], "The lower Keltner channel.", "ema(close, n) - k * atr(n)"),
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
    shorthand("mom", &[X, BARS_AGO], "The move over `n` bars.", "x - x[n]"),
    shorthand("roc", &[X, BARS_AGO], "The rate of change, as a fraction.", "(x - x[n]) / x[n]"),
    shorthand(
        "cmo",
        &[X, N],
        "Chande's momentum oscillator, smoothed as TA-Lib's is.",
        "2 * rsi(x, n) - 100",
    ),
    shorthand("macd", &[X, FAST, SLOW], "The MACD line.", "ema(x, fast) - ema(x, slow)"),
    shorthand(
        "macd_signal",
        &[X, FAST, SLOW, SIGNAL],
        "Its signal line.",
        "ema(macd(x, fast, slow), signal)",
    ),
    shorthand(
        "macd_hist",
        &[X, FAST, SLOW, SIGNAL],
        "Its histogram.",
        "macd(x, fast, slow) - macd_signal(x, fast, slow, signal)",
    ),
    shorthand(
        "ppo",
        &[X, FAST, SLOW],
        "The percentage price oscillator.",
        "100 * macd(x, fast, slow) / ema(x, slow)",
    ),
    shorthand(
        "trix",
        &[X, N],
        "One bar's change of a triple average, in per cent.",
        "100 * roc(ema(ema(ema(x, n), n), n), 1)",
    ),
    shorthand(
        "tsi",
        &[X, N, M],
        "The true strength index; 25 and 13 are usual.",
        "100 * ema(ema(change(x), n), m) / ema(ema(abs(change(x)), n), m)",
    ),
    shorthand(
        "stoch_k",
        &[N],
        "The stochastic %K.",
        "100 * (close - lowest(low, n)) / (highest(high, n) - lowest(low, n))",
    ),
    shorthand("stoch_d", &[N, M], "The stochastic %D.", "sma(stoch_k(n), m)"),
    shorthand(
        "stoch_rsi",
        &[X, N, M],
        "Where `rsi` is in its range of the last `m` bars, from 0 to 100.",
        "100 * (rsi(x, n) - lowest(rsi(x, n), m)) / (highest(rsi(x, n), m) - lowest(rsi(x, n), m))",
    ),
    shorthand(
        "willr",
        &[N],
        "Williams %R.",
        "100 * (close - highest(high, n)) / (highest(high, n) - lowest(low, n))",
    ),
    shorthand(
        "ultosc",
        &[FAST, N, SLOW],
        "The ultimate oscillator; 7, 14 and 28 are usual.",
        "100 * (4 * sma(close - min(low, close[1]), fast) / sma(true_range, fast) \
         + 2 * sma(close - min(low, close[1]), n) / sma(true_range, n) \
         + sma(close - min(low, close[1]), slow) / sma(true_range, slow)) / 7",
    ),
];

const VOLUME: &[Builtin] = &[
    shorthand(
        "vwma",
        &[X, N],
        "The average weighted by volume.",
        "sma(x * volume, n) / sma(volume, n)",
    ),
    shorthand("vwap", &[N], "The same of the close.", "vwma(close, n)"),
    shorthand(
        "mfi",
        &[N],
        "The money flow index.",
        "100 * sma((change(hlc3) > 0) * hlc3 * volume, n) \
         / sma((change(hlc3) != 0) * hlc3 * volume, n)",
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
    Builtin { name, arguments, reserved: false, help, definition: Definition::Nodes(lower) }
}

const fn reserved(name: &'static str, help: &'static str, lower: Lower) -> Builtin {
    Builtin { reserved: true, ..function(name, &[], help, lower) }
}

const fn shorthand(
    name: &'static str,
    arguments: &'static [Argument],
    help: &'static str,
    text: &'static str,
) -> Builtin {
    Builtin { name, arguments, reserved: false, help, definition: Definition::Shorthand(text) }
}
