//! Seeded cases: a strategy, awkward bars, an account's terms and some rows.

pub mod bars;
pub mod source;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use data::Bars;
use dsl::Program;
use dsl::space::{Overrides, Space};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use vm::record::Terms;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.0.next_u64() % end as u64) as usize
    }

    /// In [0, 1).
    pub fn uniform(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

pub struct Case {
    pub program: Program,
    pub bars: Bars,
    pub terms: Terms,
    pub warmup: Option<u32>,
    /// How many rows `values` has.
    pub count: usize,
    pub values: Vec<f32>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        Self::without(seed, &[])
    }

    /// A case whose strategy names none of the `banned` built-ins.
    pub fn without(seed: u64, banned: &[&str]) -> Self {
        let dice = &mut Dice::new(seed);
        let source = source::strategy(dice, banned);
        let program = dsl::compile(&source).unwrap_or_else(|errors| panic!("{errors}"));
        let bars = bars::awkward(dice);
        let all = bars.len();
        let from = if dice.chance(0.25) { dice.below(all - 1) } else { 0 };
        let to = if dice.chance(0.25) { from + 2 + dice.below(all - from - 1) } else { all };
        let terms = Terms {
            cash: dice.pick(&[10_000.0, 10_000.0, 1.0, 1e-6, 1e12]),
            fee: dice.pick(&[0.0, 0.0, 0.0001, 0.001, 0.001, 0.3]),
            slippage: dice.pick(&[0.0, 0.0, 0.0005, 0.0005, 0.02]),
            from: from as u32,
            to: to as u32,
        };
        // Few bars would mostly be over before the strategy's own warm-up.
        let warmup = dice
            .chance(if to < 100 { 0.8 } else { 0.3 })
            .then(|| dice.pick(&[0, 0, 0, 0, 0, 0, 1, 31, 32, 1024]));
        let count = dice.pick(&[2, 3, 5, 9, 33, 70]);
        let space = Space::new(&program, &Overrides::default()).unwrap();
        let values = space.random(count as u64, seed).unwrap().values(0..count as u64).unwrap();
        Self { program, bars, terms, warmup, count, values }
    }

    /// One row of a given strategy, or its defaults, on ordinary bars.
    pub fn on_synthetic_bars(source: &str, row: Option<Vec<f32>>) -> Self {
        let program = dsl::compile(source).unwrap();
        let terms = Terms { cash: 1e4, fee: 0.001, slippage: 0.0, from: 0, to: 4000 };
        let (values, bars) = (row.unwrap_or(program.defaults()), data::synthetic(4000, 1).unwrap());
        Self { program, bars, terms, warmup: None, count: 1, values }
    }

    pub fn row(&self, index: usize) -> &[f32] {
        let width = self.program.params().len();
        &self.values[index * width..][..width]
    }
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("expected {name} to be a count, found `{text}`")))
}

/// Runs `test` on `usual` seeds, or on those that the environment names, and gives its results.
/// It fails only once all have run, with the seeds that failed.
pub fn each_seed<T: Send>(usual: u64, test: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let first = setting("WARPSWEEP_SEED").unwrap_or(0);
    let (next, end) =
        (AtomicU64::new(first), first + setting("WARPSWEEP_PROGRAMS").unwrap_or(usual));
    let attempt = |seed| {
        catch_unwind(AssertUnwindSafe(|| test(seed))).map_err(|_| {
            println!("that was seed {seed}");
            seed
        })
    };
    let work = || -> Vec<_> {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        seeds.take_while(|&seed| seed < end).map(attempt).collect()
    };
    // Not rayon: a worker that waits for an engine's pool takes on the next case, on the same stack.
    let results: Vec<_> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let failed: Vec<u64> = results.iter().filter_map(|r| r.as_ref().err().copied()).collect();
    if let Some(&seed) = failed.first() {
        panic!(
            "{} of {} seeds failed: {:?}\nrepeat one with WARPSWEEP_SEED={seed} WARPSWEEP_PROGRAMS=1",
            failed.len(),
            results.len(),
            &failed[..failed.len().min(40)],
        );
    }
    results.into_iter().flatten().collect()
}

/// Guards against a generator that has drifted into cases which show nothing. A few cases picked
/// out by hand are not held to it.
#[track_caller]
pub fn assert_common(outcomes: &[bool], share: f64, what: &str) {
    let (found, all) = (outcomes.iter().filter(|&&outcome| outcome).count(), outcomes.len());
    println!("{found} of {all} cases {what}");
    assert!(all < 50 || found as f64 >= share * all as f64, "only {found} of {all} cases {what}");
}

#[test]
fn random_strategies_cover_the_language() {
    let sources: Vec<_> =
        (0..200).map(|seed| source::strategy(&mut Dice::new(seed), &[])).collect();
    let sources = sources.concat();
    let words: std::collections::HashSet<&str> =
        sources.split(|c: char| c.is_whitespace() || "()[],".contains(c)).collect();
    let wanted = (dsl::builtins::all().map(|builtin| builtin.name))
        .chain(dsl::syntax::Infix::ALL.map(|infix| infix.symbol()))
        .chain(dsl::syntax::Setting::ALL.map(|setting| setting.name()))
        .chain(dsl::syntax::Signal::ALL.into_iter().flat_map(|signal| signal.names()))
        .chain(["not", "param", "step", "require", "let", "plot", "input", "timezone"])
        .chain(["var", ":=", "def", "return"]);
    for word in wanted {
        assert!(words.contains(word), "no strategy has `{word}`");
    }
}
