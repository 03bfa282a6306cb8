//! The tests for luck, on random walks with and without an edge planted in them.

mod calibration;
mod causes;
mod selection;
mod walkforward;
mod walks;
mod windows;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use warpsweep::{
    Bars, Bound, Engine, EngineKind, EngineOptions, Market, Settings, Strategy, SweepOptions,
    SweepVerdict, WalkOptions,
};

/// Each row bets that a bar will move as the one `lag` + 1 bars before it did.
const ECHO: &str = "param lag = 1 in [1, 20] step 1
    let rose = delay(close > open, lag)
    enter_long when rose
    exit_long when not rose
    enter_short when not rose
    exit_short when rose";
const PLANTED_LAG: usize = 7;

fn echo() -> Strategy {
    Strategy::compile(ECHO).unwrap()
}

/// Daily moves of about 1%, each with a share `edge` of the one that [`PLANTED_LAG`] bets on.
fn moves(count: usize, edge: f64, seed: u64) -> Vec<f64> {
    let (mut dice, mut moves) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    for bar in 0..count {
        let mut uniform = || f64::from(dice.next_u32()) / f64::from(u32::MAX) - 0.5;
        let earlier = bar.checked_sub(PLANTED_LAG + 1).map_or(0.0, |earlier| moves[earlier]);
        moves.push(0.02 * (uniform() + uniform() + uniform()) + edge * earlier);
    }
    moves
}

fn bars_of(moves: &[f64]) -> Bars {
    let mut prices = vec![100.0f32];
    for step in moves {
        prices.push(prices[prices.len() - 1] * (1.0 + step) as f32);
    }
    let (open, close) = (prices[..moves.len()].to_vec(), prices[1..].to_vec());
    let [high, low] =
        [f32::max, f32::min].map(|pick| prices.windows(2).map(|p| pick(p[0], p[1])).collect());
    let time = (0..moves.len() as i64).map(|day| day * 86_400_000_000).collect();
    Bars::new(time, open, high, low, close, None).unwrap()
}

fn engine(kind: EngineKind, threads: usize, memory: Option<u64>) -> Engine {
    let mut options = EngineOptions::default();
    (options.kind, options.threads, options.memory) = (Some(kind), Some(threads), memory);
    Engine::open(&options).unwrap()
}

fn upload(bars: &Bars) -> Market {
    engine(EngineKind::Cpu, 1, None).upload(bars).unwrap()
}

fn market(moves: &[f64]) -> Market {
    upload(&bars_of(moves))
}

fn free_of_costs() -> Settings {
    costing(0.0, 0.0)
}

fn within(bars: &std::ops::Range<usize>) -> Settings {
    let mut settings = free_of_costs();
    (settings.from, settings.to) = (Some(Bound::Bar(bars.start)), Some(Bound::Bar(bars.end)));
    settings
}

fn costing(fee: f64, slippage: f64) -> Settings {
    let mut settings = Settings::default();
    (settings.fee, settings.slippage) = (fee, slippage);
    settings
}

/// Of a sweep of the whole grid.
fn verdict(market: &Market, strategy: &Strategy, settings: &Settings) -> SweepVerdict {
    let options = SweepOptions::default();
    let sweep = market.sweep(strategy, settings, &options).unwrap();
    market.verdict(strategy, settings, &options, &sweep, 0).unwrap()
}

/// Every figure of every test, to the last bit.
fn everything(engine: &Engine, bars: usize, seed: u64) -> String {
    let market = engine.upload(&warpsweep::synthetic_bars(bars, 2).unwrap()).unwrap();
    let source = "param n = 20 in [5, 200]\nparam k = 2 in [1, 4]
        buy when crossover(close, ema(close, n))\nshort when crossunder(close, ema(close, n))
        set stop_loss = 0.0005\nset take_profit = k * atr(9) / close / 4";
    let (strategy, settings) = (Strategy::compile(source).unwrap(), free_of_costs());
    let mut options = SweepOptions::default();
    options.rows = warpsweep::Rows::latin(300, 1);
    let sweep = market.sweep(&strategy, &settings, &options).unwrap();
    let verdict = market.verdict(&strategy, &settings, &options, &sweep, seed).unwrap();
    assert!(verdict.pbo.is_some() && verdict.pbo_rows < 300 && verdict.evidence.p_value.is_some());

    options.rows = warpsweep::Rows::random(20, 1);
    let walk = market.walkforward(&strategy, &settings, &options, &WalkOptions::default());
    let shuffled = market.permute(&strategy, &settings, &options, 7, seed).unwrap();
    let run = market.run(&strategy, &settings).unwrap();
    let robustness = market.robustness(&strategy, &settings, &run, seed).unwrap();
    assert!(robustness.ambiguous_bars > 0);
    format!("{verdict:?} {:?} {shuffled:?} {robustness:?}", walk.unwrap())
}

#[test]
fn only_the_seed_changes_a_figure() {
    let first = everything(&engine(EngineKind::Cpu, 1, None), 3_000, 5);
    assert!(first == everything(&engine(EngineKind::Cpu, 3, Some(2_000_000)), 3_000, 5));
    assert!(first != everything(&engine(EngineKind::Cpu, 1, None), 3_000, 6));
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_gives_every_figure_the_bits_of_the_cpu() {
    let expected = everything(&Engine::cpu().unwrap(), 60_000, 5);
    for memory in [None, Some(64_000_000)] {
        assert!(
            everything(&engine(EngineKind::Gpu, 4, memory), 60_000, 5) == expected,
            "{memory:?}"
        );
    }
}
