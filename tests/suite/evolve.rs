//! The search for strategies, on random walks with and without a pattern planted in them.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use warpsweep::{
    Bars, Conclusion, Engine, EngineKind, EngineOptions, Evolution, EvolveOptions, Metric, Search,
    Settings, Strategy,
};

const EDGE: f64 = 0.012;

#[derive(Clone, Copy)]
struct Day {
    /// With fewer, a stop would fill at prices that were jumped over, which is an edge.
    steps: [f64; 16],
    volume: f32,
}

/// Days that move about 1%, of which one in ten has heavy volume. After a heavy day that ends five
/// with a fall of 1%, the next three each gain `edge` more. After such a rise they lose as much.
fn walk(count: usize, edge: f64, seed: u64) -> Vec<Day> {
    let (mut dice, mut moves) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    let (mut push, mut until) = (0.0, 0);
    let day = |bar: usize| {
        let drift = if bar < until { push / 16.0 } else { 0.0 };
        let steps = [(); 16].map(|()| drift + [0.0025, -0.0025][dice.next_u32() as usize % 2]);
        moves.push(steps.iter().sum::<f64>());
        let (lately, is_heavy) =
            (moves.iter().rev().take(5).sum::<f64>(), dice.next_u32() % 10 == 0);
        if is_heavy && lately.abs() > 0.01 {
            (push, until) = (edge.copysign(-lately), bar + 4);
        }
        Day { steps, volume: (100 + dice.next_u32() % 50 + 500 * u32::from(is_heavy)) as f32 }
    };
    (0..count).map(day).collect()
}

fn bars_at(days: &[Day], date: impl Fn(i64) -> i64) -> Bars {
    let (mut price, mut columns) = (100.0, [(); 4].map(|()| Vec::new()));
    for day in days {
        let (open, mut high, mut low) = (price, price, price);
        for step in day.steps {
            price *= 1.0 + step;
            (high, low) = (f64::max(high, price), f64::min(low, price));
        }
        columns
            .iter_mut()
            .zip([open, high, low, price])
            .for_each(|(all, one)| all.push(one as f32));
    }
    let [open, high, low, close] = columns;
    let time = (0..days.len() as i64).map(|bar| date(bar) * 86_400_000_000).collect();
    let volume = days.iter().map(|day| day.volume).collect();
    Bars::new(time, open, high, low, close, Some(volume)).unwrap()
}

fn bars_of(days: &[Day]) -> Bars {
    bars_at(days, |bar| bar)
}

fn engine(kind: EngineKind, threads: usize, memory: Option<u64>) -> Engine {
    let mut options = EngineOptions::default();
    (options.kind, options.threads, options.memory) = (Some(kind), Some(threads), memory);
    Engine::open(&options).unwrap()
}

fn options(population: usize, generations: usize, rows: usize, seed: u64) -> EvolveOptions {
    let mut options = EvolveOptions::default();
    (options.population, options.generations) = (population, generations);
    (options.rows_each, options.seed) = (rows, seed);
    options
}

fn evolve(engine: &Engine, bars: &Bars, options: &EvolveOptions) -> Evolution {
    engine.upload(bars).unwrap().evolve(&Settings::default(), options).unwrap()
}

fn on_cpu(bars: &Bars, options: &EvolveOptions) -> Evolution {
    evolve(&engine(EngineKind::Cpu, 1, None), bars, options)
}

/// To the last bit, all that the holdout must not touch.
fn before_holdout(found: &Evolution) -> String {
    let Evolution { strategy, fitness, generations, trials, search, deflated, .. } = found;
    let holding = found.search_buy_and_hold;
    format!("{:?}", (strategy.source(), fitness, generations, trials, search, deflated, holding))
}

fn everything(found: &Evolution) -> String {
    format!("{} {:?} {:?}", before_holdout(found), found.holdout, found.verdict())
}

/// One holdout is too short to rank two good strategies, so their Sharpe ratios are summed.
fn beats_random_search(engine: &Engine, mut options: EvolveOptions, seeds: u64) {
    let mut lead = 0.0;
    for seed in 0..seeds {
        let bars = bars_of(&walk(4_000, EDGE, seed));
        let [bred, random] = [true, false].map(|breed| {
            (options.seed, options.breeding) = (seed, breed);
            evolve(engine, &bars, &options)
        });
        let [own, other] = [&bred, &random].map(|found| {
            let held = |metric| found.holdout.metrics.get(metric).unwrap();
            (found.fitness, held(Metric::Sharpe), held(Metric::TotalReturn))
        });
        println!("seed {seed}: fitness, Sharpe, return: bred {own:.2?}, random {other:.2?}");
        assert_eq!(bred.trials.count(), random.trials.count());
        assert_eq!(bred.verdict().conclusion, Conclusion::LikelyReal, "seed {seed}");
        assert!(own.0 > other.0 && own.2 > 0.0, "seed {seed}");
        lead += own.1 - other.1;
    }
    assert!(lead > 0.0, "{lead}");
}

#[test]
fn a_planted_pattern_is_found_and_breeding_beats_random_search() {
    let mut options = options(48, 18, 4, 0);
    options.periods = 2;
    beats_random_search(&engine(EngineKind::Cpu, 1, None), options, 3);
}

#[test]
#[ignore = "needs a GPU"]
fn a_default_search_on_the_gpu_beats_random_search() {
    beats_random_search(&Engine::gpu().unwrap(), EvolveOptions::default(), 5);
}

#[test]
fn on_a_random_walk_nothing_is_found() {
    for seed in 0..5 {
        let found = on_cpu(&bars_of(&walk(4_000, 0.0, seed)), &options(32, 6, 16, seed));
        let (verdict, dsr) = (found.verdict(), found.deflated.unwrap().dsr);
        let sharpe = [&found.search, &found.holdout].map(|run| run.metrics.get(Metric::Sharpe));
        println!("seed {seed}: {sharpe:.2?}, deflated {dsr:.3}, {:?}", verdict.conclusion);
        assert!(verdict.headline.starts_with("Nothing was found") && dsr < 0.95, "{verdict:?}");
    }
}

#[test]
fn other_bars_in_the_holdout_change_only_its_figures() {
    let (mut days, mut options) = (walk(2_000, EDGE, 1), options(16, 3, 8, 1));
    options.starts.push(
        Strategy::compile("buy when on(\"1w\", close > open)\nsell when bars_held > 3").unwrap(),
    );
    let first = on_cpu(&bars_of(&days), &options);
    days[1_600..].copy_from_slice(&walk(400, 0.0, 2));
    // Their times too, from which the bars in a year would follow.
    let second = on_cpu(&bars_at(&days, |bar| bar + 9 * (bar - 1_599).max(0)), &options);
    assert!(before_holdout(&first) == before_holdout(&second));
    assert_ne!(first.holdout.metrics, second.holdout.metrics);

    days[1_599].steps[0] += 0.05;
    assert!(before_holdout(&first) != before_holdout(&on_cpu(&bars_of(&days), &options)));
}

#[test]
fn only_the_seed_changes_a_result() {
    let bars = warpsweep::synthetic_bars(3_000, 1).unwrap();
    let first = on_cpu(&bars, &options(16, 3, 8, 1));
    let parts = [engine(EngineKind::Cpu, 3, Some(2_000_000)), engine(EngineKind::Cpu, 1, None)];
    let joined = evolve(&Engine::join(&parts).unwrap(), &bars, &options(16, 3, 8, 1));
    assert!(everything(&first) == everything(&joined));
    assert!(everything(&first) != everything(&on_cpu(&bars, &options(16, 3, 8, 2))));
    assert_eq!((first.strategies, first.trials.count()), (16 * 3, 16 * 3 * 8));
}

#[test]
fn a_batch_gives_each_strategy_the_score_that_the_reference_gives_it_alone() {
    let (bars, mut options) = (bars_of(&walk(500, EDGE, 3)), options(12, 1, 4, 1));
    options.min_trades = 2;
    let [fast, plain] = [EngineKind::Cpu, EngineKind::Reference]
        .map(|kind| evolve(&engine(kind, 1, None), &bars, &options));
    assert_eq!(fast.strategy.source(), plain.strategy.source());
    let [fast, plain] = [fast, plain].map(|found| found.generations[0].mean.unwrap());
    assert!((fast - plain).abs() < 1e-3, "{fast} {plain}");
}

#[test]
fn a_cancelled_generation_leaves_no_trace() {
    let market = Engine::cpu().unwrap().upload(&bars_of(&walk(1_000, EDGE, 1))).unwrap();
    let mut options = options(8, 2, 4, 1);
    options.min_trades = 1;
    let mut search = Search::new(&market, &Settings::default(), &options).unwrap();
    let first = search.step().unwrap();
    options.progress.cancel();
    assert!(matches!(search.step(), Err(warpsweep::Error::Cancelled)));
    assert_eq!(search.generations(), [first]);
    assert_eq!(search.finish().unwrap().trials.count(), 8 * 4);
}

#[test]
#[ignore = "needs a GPU"]
fn one_seed_gives_one_result_on_the_cpu_and_the_gpu() {
    let (bars, options) = (warpsweep::synthetic_bars(30_000, 1).unwrap(), options(120, 5, 64, 3));
    let expected = everything(&evolve(&Engine::cpu().unwrap(), &bars, &options));
    for memory in [None, Some(64_000_000)] {
        let found = evolve(&engine(EngineKind::Gpu, 8, memory), &bars, &options);
        assert!(everything(&found) == expected, "{memory:?}");
    }
}
