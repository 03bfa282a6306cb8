//! The host's work before an engine starts.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use dsl::plan::{Request, Rows, Shortcuts, plan};
use warpsweep::Strategy;

const ROWS: u64 = 10_000;

pub fn compiler(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    let long: String = (2..2_000).map(|n| format!("buy when close > sma(close, {n})\n")).collect();
    let samples = dsl::samples::ALL.iter().map(|sample| (sample.name, sample.source));
    for (name, source) in samples.chain([("long", long.as_str())]) {
        group.throughput(Throughput::Bytes(source.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| dsl::compile(black_box(source)).unwrap())
        });
    }
}

pub fn rows(criterion: &mut Criterion) {
    let strategy = Strategy::sample("sma_cross").unwrap().range("stop", 0.001, 0.1, Some(0.001));
    let space = strategy.space().unwrap();
    let mut group = criterion.benchmark_group("rows");
    group.throughput(Throughput::Elements(ROWS));
    group.bench_function("grid", |bencher| {
        bencher.iter(|| space.grid().unwrap().values(0..ROWS).unwrap())
    });
    group.bench_function("random", |bencher| {
        bencher.iter(|| space.random(ROWS, black_box(7)).unwrap().values(0..ROWS).unwrap());
    });
}

pub fn planner(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("plan");
    group.throughput(Throughput::Elements(ROWS));
    let shortcuts = Shortcuts::default();
    let request = Request {
        bars: 100_000,
        trade: true,
        log: false,
        keep: &[],
        shortcuts,
        timeline: &dsl::timeline::UNKNOWN,
        table_words: usize::MAX,
        spare_accounts: 0,
        longest_tile: u32::MAX,
    };
    for sample in dsl::samples::ALL {
        let strategy = Strategy::sample(sample.name).unwrap();
        let values = strategy.space().unwrap().random(ROWS, 7).unwrap().values(0..ROWS).unwrap();
        let rows = Rows::of(strategy.program(), &values, ROWS as usize, None);
        group.bench_function(sample.name, |bencher| {
            bencher.iter(|| plan(&[rows], &request, Vec::new(), Default::default()).unwrap())
        });
    }
}
