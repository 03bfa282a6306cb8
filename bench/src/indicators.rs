//! Every indicator of the language, each over 250 lengths.

use super::{Task, Workload};

const fn each(name: &'static str, expression: &'static str) -> Workload {
    Workload {
        name,
        about: expression,
        bars: 1_000_000,
        task: Task::Indicator(expression, 10, 259),
    }
}

/// All of an indicator's lengths move with `n`, so that its rows share little. The few that have no
/// length or setting have one row.
pub const INDICATORS: &[Workload] = &[
    each("on", r#"on("15m", sma(close, n))"#),
    each("bars_since", "bars_since(close > sma(close, n))"),
    each("value_when", "value_when(close > sma(close, n), close)"),
    each("cum", "cum(mom(close, n))"),
    each("sma", "sma(close, n)"),
    each("ema", "ema(close, n)"),
    each("rma", "rma(close, n)"),
    each("wma", "wma(close, n)"),
    each("hma", "hma(close, n)"),
    each("ama", "ama(close, 2 / n)"),
    each("kama", "kama(close, n)"),
    each("sum", "sum(close, n)"),
    each("linreg", "linreg(close, n)"),
    each("slope", "slope(close, n)"),
    each("alma", "alma(close, n, 0.85, 6)"),
    each("dema", "dema(close, n)"),
    each("tema", "tema(close, n)"),
    each("trima", "trima(close, n)"),
    each("zlema", "zlema(close, n)"),
    each("highest", "highest(high, n)"),
    each("lowest", "lowest(low, n)"),
    each("highest_bars", "highest_bars(high, n)"),
    each("lowest_bars", "lowest_bars(low, n)"),
    each("stddev", "stddev(close, n)"),
    each("covariance", "covariance(close, volume, n)"),
    each("correl", "correl(close, volume, n)"),
    each("atr", "atr(n)"),
    each("true_range", "true_range"),
    each("natr", "natr(n)"),
    each("zscore", "zscore(close, n)"),
    each("bb_upper", "bb_upper(close, n, 2)"),
    each("bb_lower", "bb_lower(close, n, 2)"),
    each("keltner_upper", "keltner_upper(n, 2)"),
    each("keltner_lower", "keltner_lower(n, 2)"),
    each("rsi", "rsi(close, n)"),
    each("cci", "cci(n)"),
    each("efficiency", "efficiency(close, n)"),
    each("mom", "mom(close, n)"),
    each("roc", "roc(close, n)"),
    each("cmo", "cmo(close, n)"),
    each("macd", "macd(close, n, 2 * n)"),
    each("macd_signal", "macd_signal(close, n, 2 * n, n)"),
    each("macd_hist", "macd_hist(close, n, 2 * n, n)"),
    each("ppo", "ppo(close, n, 2 * n)"),
    each("trix", "trix(close, n)"),
    each("tsi", "tsi(close, n, n / 2)"),
    each("stoch_k", "stoch_k(n)"),
    each("stoch_d", "stoch_d(n, n / 4)"),
    each("stoch_rsi", "stoch_rsi(close, n, n)"),
    each("willr", "willr(n)"),
    each("ultosc", "ultosc(n, 2 * n, 4 * n)"),
    each("plus_di", "plus_di(n)"),
    each("minus_di", "minus_di(n)"),
    each("adx", "adx(n)"),
    each("aroon_up", "aroon_up(n)"),
    each("aroon_down", "aroon_down(n)"),
    each("supertrend", "supertrend(n, 3)"),
    each("sar", "sar(n / 5000, 0.2)"),
    each("vwma", "vwma(close, n)"),
    each("vwap", "vwap(n)"),
    each("obv", "obv"),
    each("ad", "ad"),
    each("adosc", "adosc(n, 3 * n)"),
    each("mfi", "mfi(n)"),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_indicator_is_left_out() {
        let topics = dsl::builtins::TOPICS.iter().skip_while(|topic| topic.title != "Averages");
        let names: Vec<_> = topics.flat_map(|topic| topic.builtins).map(|b| b.name).collect();
        let timed: Vec<_> = INDICATORS.iter().map(|workload| workload.name).collect();
        assert_eq!(timed[4..], names);
    }
}
