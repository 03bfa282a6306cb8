//! The table of built-ins. Each lowering is literal, since the order of operations decides bits.

use super::entry::*;
use super::indicators::{AVERAGES, MOMENTUM, TREND, VOLATILITY, VOLUME};
use super::lower::{column, cross, interval, on, scan};
use super::{Builtin, Kind, Topic};
use crate::graph::{Binary, Clock, Column, Held, Node, Recurrence, TradeState, Unary};

pub const TOPICS: &[Topic] = &[
    Topic { title: "The bar", builtins: BAR },
    Topic { title: "Time", builtins: TIME },
    Topic { title: "Trade state", builtins: TRADE_STATE },
    Topic { title: "Arithmetic and logic", builtins: ARITHMETIC },
    Topic { title: "Earlier bars", builtins: EARLIER_BARS },
    Topic { title: "Averages", builtins: AVERAGES },
    Topic { title: "Range and volatility", builtins: VOLATILITY },
    Topic { title: "Momentum", builtins: MOMENTUM },
    Topic { title: "Trend", builtins: TREND },
    Topic { title: "Volume", builtins: VOLUME },
];

const BAR: &[Builtin] = &[
    reserved("open", "The bar's first price.", |g, _| column(g, Column::Open)),
    reserved("high", "Its highest price.", |g, _| column(g, Column::High)),
    reserved("low", "Its lowest price.", |g, _| column(g, Column::Low)),
    reserved("close", "Its last price.", |g, _| column(g, Column::Close)),
    reserved("volume", "The amount traded in it.", |g, _| column(g, Column::Volume)),
    reserved(
        "bar_index",
        "Its number, from 0. Refused on over 16,777,216 bars, where it would be rounded.",
        |g, _| g.add(Node::BarIndex),
    ),
    shorthand("hl2", &[], "The middle of its range.", "(high + low) / 2"),
    shorthand("hlc3", &[], "Its typical price.", "(high + low + close) / 3"),
    shorthand("ohlc4", &[], "The mean of its prices.", "(open + high + low + close) / 4"),
];

const TIME: &[Builtin] = &[
    function("minute", &[], "Of the bar's opening time, from 0 to 59.", |g, _| {
        g.add(Node::Clock(Clock::Minute))
    }),
    function("hour", &[], "From 0 to 23.", |g, _| g.add(Node::Clock(Clock::Hour))),
    function("weekday", &[], "Of its trading day, from 1 for Monday to 7.", |g, _| {
        g.add(Node::Clock(Clock::Weekday))
    }),
    function("day", &[], "Of the month, from 1.", |g, _| g.add(Node::Clock(Clock::Day))),
    function("month", &[], "From 1 for January.", |g, _| g.add(Node::Clock(Clock::Month))),
    function("year", &[], "Such as 2024.", |g, _| g.add(Node::Clock(Clock::Year))),
    function(
        "is_first",
        &[INTERVAL],
        "1 on the first bar of each period, such as `\"1d\"` or `\"1mo\"`, and else 0.",
        |g, a| g.add(Node::Clock(Clock::IsFirst(interval(g, a[0])))),
    ),
    function(
        "is_last",
        &[INTERVAL],
        "1 on its last bar, which the next bar's time shows, and else 0.",
        |g, a| g.add(Node::Clock(Clock::IsLast(interval(g, a[0])))),
    ),
    function(
        "on",
        &[INTERVAL, X],
        "`x` worked out on longer bars, such as `\"1h\"`, as it was on the last one that has closed.",
        on,
    ),
];

pub(super) const TRADE_STATE: &[Builtin] = &[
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
    function("quantity", &[], "The units held: below 0 when short, and 0 when flat.", |g, _| {
        g.add(Node::State(TradeState::Quantity))
    }),
    function("entries", &[], "The open trade's opening fills so far. 0 when flat.", |g, _| {
        g.add(Node::State(TradeState::Entries))
    }),
    function("exits", &[], "Its closing fills so far. 0 when flat.", |g, _| {
        g.add(Node::State(TradeState::Exits))
    }),
    function(
        "last_fill",
        &[],
        "The price of the latest fill, slippage included. 0 before any.",
        |g, _| g.add(Node::State(TradeState::LastFill)),
    ),
    function(
        "last_pnl",
        &[],
        "The profit of the latest closed trade, after its costs. 0 before any.",
        |g, _| g.add(Node::State(TradeState::LastPnl)),
    ),
    function("closed_trades", &[], "How many trades have closed.", |g, _| {
        g.add(Node::State(TradeState::ClosedTrades))
    }),
    function(
        "positions",
        &[],
        "How many positions the account has open at this bar's close.",
        |g, _| g.add(Node::State(TradeState::Positions)),
    ),
    function(
        "at_entry",
        &[X],
        "`x` as it was on the bar whose signal opened the trade. `x` itself when flat.",
        |g, a| g.add(Node::Held(Held::AtEntry, a[0])),
    ),
    function(
        "highest_since_entry",
        &[X],
        "The largest `x` from the bar of the fill on. `x` itself when flat.",
        |g, a| g.add(Node::Held(Held::Highest, a[0])),
    ),
    function("lowest_since_entry", &[X], "The smallest, likewise.", |g, a| {
        g.add(Node::Held(Held::Lowest, a[0]))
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
    function("exp", &[X], "e to the power of `x`.", |g, a| g.unary(Unary::Exp, a[0])),
    function(
        "pow",
        &[A, B],
        "`a` to the power of `b`. 0 where that is not a real number.",
        |g, a| g.binary(Binary::Pow, a[0], a[1]),
    ),
    function("floor", &[X], "The largest whole number that is not above `x`.", |g, a| {
        g.unary(Unary::Floor, a[0])
    }),
    function("round", &[X], "The nearest whole number. Halves go away from 0.", |g, a| {
        g.unary(Unary::Round, a[0])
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
        &[C, A, B],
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
    function(
        "bars_since",
        &[C],
        "The bars since `c` was last true: 0 where it is true now. Until it has been, \
         `bar_index + 1`. `c` counts only once it is formed.",
        |g, a| scan(g, Recurrence::BarsSince, a),
    ),
    function(
        "value_when",
        &[C, X],
        "`x` on the last bar where `c` was true, this one included. Until it has been, 0. `c` \
         counts only once both are formed.",
        |g, a| scan(g, Recurrence::ValueWhen, a),
    ),
    function("cum", &[X], "The sum of `x` from its first formed bar on.", |g, a| {
        scan(g, Recurrence::Cum, a)
    }),
    function(
        "sum_since",
        &[C, X],
        "The sum of `x` from the last bar where `c` was true, that bar included. Until it has been, \
         from the first bar on which both are formed.",
        |g, a| scan(g, Recurrence::SumSince, a),
    ),
    function("highest_since", &[C, X], "The largest `x` over the same bars.", |g, a| {
        scan(g, Recurrence::HighestSince, a)
    }),
    shorthand("lowest_since", &[C, X], "The smallest.", "-highest_since(c, -x)"),
];
