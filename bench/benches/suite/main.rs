//! `cargo bench`: the workloads on each engine present, the compiler, and each stage of a sweep.

mod front;
mod stages;

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use warpsweep::{Engine, EngineKind, Market, Progress};
use warpsweep_bench as workloads;

/// Criterion takes ten samples or more, and the whole of a large workload can take a core a minute.
const CPU_ROWS: u64 = 1_000;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    front::compiler(&mut criterion);
    front::rows(&mut criterion);
    front::planner(&mut criterion);

    let longest = workloads::all().map(|workload| workload.bars).max().unwrap();
    let bars = warpsweep::synthetic_bars(longest, 1).unwrap();
    let gpu = Engine::gpu().inspect_err(|why| eprintln!("no GPU benchmarks: {why}"));
    for engine in [Engine::cpu().unwrap()].into_iter().chain(gpu) {
        let market = engine.upload(&bars).unwrap();
        whole_workloads(&mut criterion, &market);
        stages::series(&mut criterion, &market);
        stages::broker(&mut criterion, &market);
    }
    criterion.final_summary();
}

fn whole_workloads(criterion: &mut Criterion, market: &Market) {
    let mut group = slow_group(criterion, "workload", market);
    let max_rows = (market.engine().kind() == EngineKind::Cpu).then_some(CPU_ROWS);
    for workload in workloads::all().chain([&workloads::SEARCH]) {
        let job = workload.job(market.bars().len(), max_rows).unwrap();
        group.throughput(Throughput::Elements(job.rows * job.bars as u64));
        group.bench_function(workload.name, |bencher| {
            bencher.iter(|| job.time(market, &Progress::default()).unwrap());
        });
    }
}

/// A group for work that takes milliseconds or more, named for its engine.
fn slow_group<'a>(
    criterion: &'a mut Criterion,
    name: &str,
    market: &Market,
) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(format!("{}/{name}", market.engine().kind()));
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .warm_up_time(Duration::from_millis(500));
    group
}
