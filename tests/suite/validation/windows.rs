//! Windows that share one pass over the bars have the bits of backtests of their own.

use engine::{Limits, Runtime};
use vm::record::Terms;
use warpsweep::{EngineKind, Rows, Split, Strategy, SweepOptions, WalkOptions};

use super::{costing, engine};

const BARS: u32 = 6_000;

/// One for each mode of the broker, with series that never forget and values on longer bars.
const STRATEGIES: [&str; 4] = [
    "buy when close > ema(close, n)\nsell when close < ema(close, n) and cum(change(close)) > 0",
    "buy when crossover(close, on(\"15m\", sma(close, n)))\nshort when rsi(close, n) > 60
     cover when bars_held > n\nset stop_loss = 0.002\nset take_profit = 0.003",
    "buy when close > highest(close, n)[1]\nset trail_stop = 3 * atr(n) / close\nset size = 0.5",
    "buy when close > sma(close, n) and equity >= sma(equity, n) - 20
     sell when close < highest_since_entry(close) - 30 or ema(position, n) > 0.9",
];

fn strategies() -> impl Iterator<Item = Strategy> {
    let compile = |rules| Strategy::compile(&format!("param n = 5 in [5, 200] step 5\n{rules}"));
    STRATEGIES.into_iter().map(move |rules| compile(rules).unwrap())
}

/// They start and end on the edges of tiles and beside them, nest, overlap and share their starts.
fn windows() -> Vec<std::ops::Range<u32>> {
    let starts = [0, 7, 1_023, 1_024, 2_049, 2_060, 4_100];
    let ends = |from: u32| [from + 2, from + 40, 3_072, 3_073, 5_000, BARS].map(|to| from..to);
    starts.into_iter().flat_map(ends).filter(|bars| bars.start < bars.end).collect()
}

fn each_window_has_its_own_bits(open: impl Fn(&Limits) -> Runtime) {
    let (bars, windows) = (warpsweep::synthetic_bars(BARS as usize, 3).unwrap(), windows());
    let terms = costing(1e-5, 1e-5).terms(&bars).unwrap();
    let within = |bars: &std::ops::Range<u32>| Terms { from: bars.start, to: bars.end, ..terms };
    // No row has two windows from one bar, and the last row has none.
    let traced: Vec<_> =
        windows.iter().cloned().enumerate().map(|(at, bars)| (at % 6, bars)).collect();
    let values: Vec<_> = (1..=12u8).map(|step| 5.0 * f32::from(step)).collect();
    for (tile_bars, memory) in [(Some(1_024), None), (None, None), (None, Some(900_000))] {
        let runtime = open(&Limits { tile_bars, memory, threads: Some(1), ..Limits::default() });
        let resident = runtime.upload(&bars).unwrap();
        for strategy in strategies() {
            let rows = dsl::plan::Rows::of(strategy.program(), &values, values.len(), None);
            let found = runtime.totals_within(&resident, &rows, (&terms, &windows), &()).unwrap();
            assert!(found.iter().flatten().any(|totals| totals.trades > 32));
            for (bars, found) in
                windows.iter().zip(found).step_by(if memory.is_some() { 5 } else { 1 })
            {
                let expected = runtime.totals(&resident, &[rows], &within(bars), &()).unwrap();
                assert!(found == expected, "{bars:?} of {}", strategy.source());
            }
            let mut left = traced.len();
            let compare = |window: usize, found| {
                let (row, bars) = &traced[window];
                let expected = runtime.trace(&resident, &rows.part(*row, 1), &within(bars), &[]);
                assert!(found == expected.unwrap(), "{bars:?} of {}", strategy.source());
                left -= 1;
            };
            runtime
                .traces_within(&resident, &rows.part(0, 7), (&terms, &traced), &(), compare)
                .unwrap();
            assert_eq!(left, 0);
        }
    }
}

#[test]
fn on_the_cpu_each_window_has_its_own_bits() {
    each_window_has_its_own_bits(|limits| Runtime::cpu(limits).unwrap());
}

#[test]
#[ignore = "needs a GPU"]
fn on_the_gpu_each_window_has_its_own_bits() {
    each_window_has_its_own_bits(|limits| Runtime::gpu(0, limits).unwrap());
}

#[test]
fn joined_engines_and_the_reference_walk_forward_as_one_engine_does() {
    let (bars, settings) = (warpsweep::synthetic_bars(2_500, 3).unwrap(), costing(0.0, 1e-6));
    let (strategy, mut options) = (strategies().next().unwrap(), SweepOptions::default());
    let mut walk = WalkOptions::default();
    (options.rows, walk.split) = (Rows::random(7, 1), Split::Folds(4));
    let cpu = || engine(EngineKind::Cpu, 1, None);
    let engines = [
        cpu(),
        warpsweep::Engine::join(&[cpu(), cpu()]).unwrap(),
        engine(EngineKind::Reference, 1, None),
    ];
    let [one, joined, plain] = engines.map(|engine| {
        engine.upload(&bars).unwrap().walkforward(&strategy, &settings, &options, &walk).unwrap()
    });
    assert!(format!("{one:?}") == format!("{joined:?}"));
    assert!(one.equity.iter().zip(&plain.equity).all(|(a, b)| (a / b - 1.0).abs() < 1e-9));
}
