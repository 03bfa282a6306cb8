//! The table's indicators.

use super::entry::*;
use super::lower::{column, scan, window};
use super::{Builtin, Kind};
use crate::graph::{Column, Node, Path, Recurrence, Window};

pub const AVERAGES: &[Builtin] = &[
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
        "rma",
        &[X, N],
        "Wilder's average: as `ema`, but each bar moves it `1 / n` of the way. Needs `n - 1` bars.",
        |g, a| g.add(Node::Recurrence { kind: Recurrence::Rma, inputs: vec![a[0]], length: a[1] }),
    ),
    function(
        "wma",
        &[X, N],
        "The average of the last `n` values, weighted from 1 for the oldest to `n`. Needs `n - 1` bars.",
        |g, a| window(g, Window::Wma, a[0], a[1]),
    ),
    shorthand("hma", &[X, N], "Hull's average.", "wma(2 * wma(x, n / 2) - wma(x, n), sqrt(n))"),
    function(
        "ama",
        &[X, K],
        "An adaptive average: each bar moves it `k` of the way to `x`, with `k` held between 0 and \
         1. It is `x` on the first bar, and before both are formed.",
        |g, a| scan(g, Recurrence::Ama, a),
    ),
    shorthand(
        "kama",
        &[X, N],
        "Kaufman's adaptive average: `ama` whose `k` is the square of a weight that goes from \
         `2 / 31` to `2 / 3` as `efficiency(x, n)` goes from 0 to 1. Needs `n` bars.",
        "ama(x, _square(efficiency(x, n) * (2 / 3 - 2 / 31) + 2 / 31))",
    ),
    function("sum", &[X, N], "The sum of the last `n` values. Needs `n - 1` bars.", |g, a| {
        window(g, Window::Sum, a[0], a[1])
    }),
    function(
        "linreg",
        &[X, N],
        "The least-squares line through the last `n` values, at this bar. Needs `n - 1` bars.",
        |g, a| window(g, Window::Linreg, a[0], a[1]),
    ),
    function("slope", &[X, N], "That line's rise in one bar. Needs `n - 1` bars.", |g, a| {
        window(g, Window::Slope, a[0], a[1])
    }),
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

pub const VOLATILITY: &[Builtin] = &[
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
        "highest_bars",
        &[X, N],
        "How many bars ago `highest(x, n)` was, the latest on a tie. Needs `n - 1` bars.",
        |g, a| window(g, Window::HighestBars, a[0], a[1]),
    ),
    shorthand("lowest_bars", &[X, N], "The same for `lowest`.", "highest_bars(-x, n)"),
    function(
        "stddev",
        &[X, N],
        "The population standard deviation of the last `n` values. Needs `n - 1` bars.",
        |g, a| window(g, Window::Stddev, a[0], a[1]),
    ),
    function(
        "covariance",
        &[A, B, N],
        "The population covariance of the last `n` pairs. Needs `n - 1` bars.",
        |g, a| g.add(Node::Covariance { inputs: [a[0], a[1]], length: a[2] }),
    ),
    shorthand(
        "correl",
        &[A, B, N],
        "Pearson's correlation. 0 if either is flat.",
        "clamp(covariance(a, b, n) / stddev(a, n) / stddev(b, n), -1, 1)",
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
    shorthand("keltner_upper", &[N, K], "The upper Keltner channel.", "ema(hlc3, n) + k * atr(n)"),
    shorthand("keltner_lower", &[N, K], "The lower Keltner channel.", "ema(hlc3, n) - k * atr(n)"),
];

pub const MOMENTUM: &[Builtin] = &[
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
    shorthand(
        "cci",
        &[N],
        "The commodity channel index: `hlc3` less its mean over `n` bars, divided by 0.015 times \
         their mean distance from that mean. Needs `n - 1` bars.",
        "_cci(hlc3, n)",
    ),
    shorthand(
        "efficiency",
        &[X, N],
        "Kaufman's efficiency ratio: the size of the move over `n` bars, divided by the sum of the \
         sizes of its steps. 1 where `x` is flat. Needs `n` bars.",
        "_share(abs(x - x[_whole(n)]), sum(abs(change(x)), n))",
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

pub const VOLUME: &[Builtin] = &[
    shorthand(
        "vwma",
        &[X, N],
        "The average weighted by volume.",
        "sma(x * volume, n) / sma(volume, n)",
    ),
    shorthand("vwap", &[N], "The same of the close.", "vwma(close, n)"),
    shorthand(
        "session_vwap",
        &[],
        "The typical price weighted by volume, since the trading day began.",
        "sum_since(is_first(\"1d\"), hlc3 * volume) / sum_since(is_first(\"1d\"), volume)",
    ),
    shorthand(
        "obv",
        &[],
        "On-balance volume.",
        "value_when(bar_index == 0, volume) + cum(sign(change(close)) * volume)",
    ),
    shorthand(
        "ad",
        &[],
        "Chaikin's accumulation and distribution line: the running sum of \
         `((close - low) - (high - close)) / (high - low) * volume`.",
        "cum(_flow)",
    ),
    shorthand(
        "adosc",
        &[FAST, SLOW],
        "Chaikin's oscillator, `ema(ad, fast) - ema(ad, slow)`; 3 and 10 are usual. It is worked \
         out from the steps of `ad`, so it stays accurate however large that grows.",
        "_ad_lead(slow) - _ad_lead(fast)",
    ),
    shorthand(
        "mfi",
        &[N],
        "The money flow index.",
        "100 * sma((change(hlc3) > 0) * hlc3 * volume, n) \
         / sma((change(hlc3) != 0) * hlc3 * volume, n)",
    ),
];

pub const TREND: &[Builtin] = &[
    shorthand(
        "plus_di",
        &[N],
        "Wilder's positive directional indicator.",
        "100 * rma((change(high) > -change(low)) * max(change(high), 0), n) / atr(n)",
    ),
    shorthand(
        "minus_di",
        &[N],
        "The negative one.",
        "100 * rma((-change(low) > change(high)) * max(-change(low), 0), n) / atr(n)",
    ),
    shorthand(
        "adx",
        &[N],
        "The average directional index.",
        "rma(100 * abs(plus_di(n) - minus_di(n)) / (plus_di(n) + minus_di(n)), n)",
    ),
    shorthand(
        "aroon_up",
        &[N],
        "`100 * (n - highest_bars(high, n + 1)) / n`: 100 on a new high. Needs `n` bars.",
        "100 * (_whole(n) - highest_bars(high, _whole(n) + 1)) / _whole(n)",
    ),
    shorthand(
        "aroon_down",
        &[N],
        "The same of `lowest_bars(low, n + 1)`.",
        "100 * (_whole(n) - lowest_bars(low, _whole(n) + 1)) / _whole(n)",
    ),
    shorthand(
        "supertrend",
        &[N, argument("width", Kind::Number)],
        "The line that trails the trend; 10 and 3 are usual. Two bands lie `width * atr(n)` from \
         `hl2`, and each only tightens until a close passes it. The line is the lower band at \
         first, the upper from a close below the lower, and the lower again from a close above \
         the upper. So the trend is up while `close` is above it. Needs `n` bars.",
        "_supertrend(hl2 - width * atr(n), hl2 + width * atr(n), close)",
    ),
    shorthand(
        "sar",
        &[argument("step", Kind::Positive), argument("most", Kind::Positive)],
        "Wilder's parabolic stop and reverse. Its pace starts at `step`, and grows by that with \
         each new extreme, up to `most`; 0.02 and 0.2 are usual. Needs 1 bar.",
        "_sar(high, low, step, most)",
    ),
];

/// What only shorthands can name. Their help says what they come to.
pub const PARTS: &[Builtin] = &[
    shorthand("_whole", &[N], "A length as it is used.", "max(floor(n), 1)"),
    shorthand("_square", &[X], "`x` times itself.", "x * x"),
    shorthand("_share", &[A, B], "`a / b`, or 1 where `b` is 0.", "a / b + (b == 0)"),
    shorthand(
        "_flow",
        &[],
        "A step of `ad`.",
        "((close - low) - (high - close)) / (high - low) * volume",
    ),
    shorthand(
        "_ad_lead",
        &[N],
        "`ad - ema(ad, n)`, once the start has faded.",
        "(_whole(n) - 1) / 2 * ema(_flow, n)",
    ),
    function("_cci", &[X, N], "`cci` of `x`.", |g, a| window(g, Window::Cci, a[0], a[1])),
    function("_supertrend", &[A, B, X], "`supertrend` from its bands and the close.", |g, a| {
        g.add(Node::Path { kind: Path::Supertrend, inputs: a.to_vec(), settings: Vec::new() })
    }),
    function("_sar", &[A, B, K, K], "`sar` from the high, the low and its settings.", |g, a| {
        g.add(Node::Path { kind: Path::Sar, inputs: a[..2].to_vec(), settings: a[2..].to_vec() })
    }),
];
