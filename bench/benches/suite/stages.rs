//! The engine's stages, each by a job that leaves the others almost nothing to do.

use criterion::{Criterion, Throughput};
use warpsweep::{Bound, Indicator, Market, Rows, Settings, Strategy, SweepOptions, ToDevice};

use crate::slow_group;

const BARS: usize = 100_000;
const SERIES: u32 = 200;
const ROWS: u64 = 2_000;

pub fn series(criterion: &mut Criterion, market: &Market) {
    let mut group = slow_group(criterion, "series", market);
    group.throughput(Throughput::Elements(u64::from(SERIES) * BARS as u64));
    for (name, source) in [
        ("sma", "sma(close, n)"),
        ("stddev", "stddev(close, n)"),
        ("highest", "highest(high, n)"),
        ("ema", "ema(close, n)"),
        ("rsi", "rsi(close, n)"),
        ("alma", "alma(close, n, 0.85, 6)"),
        ("arithmetic", "(close - open) * n / (high + low)"),
    ] {
        let indicator = Indicator::compile(source)
            .unwrap()
            .range("n", 1.0, SERIES.into(), Some(1.0))
            .bars(0..BARS);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                market.engine().forget();
                market.indicator(&indicator, ToDevice).unwrap()
            });
        });
    }
}

pub fn broker(criterion: &mut Criterion, market: &Market) {
    let mut group = slow_group(criterion, "sweep", market);
    let mut options = SweepOptions::default();
    options.rows = Rows::random(ROWS, 7);
    let entry = "buy when crossover(close, sma(close, 200))";
    for (name, bars, rules) in [
        // Prices are above 1, so nothing trades and only the signals cost anything.
        ("signals", BARS, "buy when close < f and open > f".into()),
        ("broker", BARS, format!("{entry}\nset stop_loss = f\nset take_profit = f")),
        ("trail", BARS, format!("{entry}\nset trail_stop = f")),
        ("trade state", BARS, format!("{entry}\nsell when bars_held > f * 20000")),
        (
            "indicator of equity",
            BARS,
            format!("{entry}\nsell when equity < (1 - f) * ema(equity, 50)"),
        ),
        // With two bars, all that is left is to draw, plan and rank the rows.
        ("overhead", 2, format!("{entry}\nset stop_loss = f")),
    ] {
        let strategy =
            Strategy::compile(&format!("param f = 0.01 in [0.002, 0.02]\n{rules}")).unwrap();
        let mut settings = Settings::default();
        settings.to = Some(Bound::Bar(bars));
        group.throughput(Throughput::Elements(ROWS * bars as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                market.engine().forget();
                market.sweep(&strategy, &settings, &options).unwrap()
            });
        });
    }
}
