//! The public library, used as a program would use it.

mod chain;
mod ranking;
mod refusals;
mod reuse;
mod shards;
mod split;

use warpsweep::{
    Bars, Engine, EngineKind, EngineOptions, Market, Metrics, Progress, Rows, Series, Settings,
    Strategy, ToHost,
};

/// Declares a test for each engine, of functions that take its kind.
macro_rules! on_each_kind {
    ($($property:ident),*) => {$(
        mod $property {
            #[test]
            fn cpu() {
                super::$property(warpsweep::EngineKind::Cpu);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() {
                super::$property(warpsweep::EngineKind::Gpu);
            }
        }
    )*};
}
use on_each_kind;

const BARS: usize = 3_000;

fn open_with(kind: EngineKind, memory: Option<u64>) -> Engine {
    let mut options = EngineOptions::default();
    (options.kind, options.memory) = (Some(kind), memory);
    Engine::open(&options).unwrap()
}

fn open(kind: EngineKind) -> Engine {
    open_with(kind, None)
}

fn bars() -> Bars {
    warpsweep::synthetic_bars(BARS, 3).unwrap()
}

fn market(kind: EngineKind) -> Market {
    open(kind).upload(&bars()).unwrap()
}

fn all_rows(market: &Market, strategy: &Strategy, rows: &Rows) -> Vec<Metrics> {
    market.sweep_rows(strategy, &Settings::default(), rows, &Progress::default(), ToHost).unwrap()
}

/// The bits of each row where it is valid.
fn valid_bits(series: &Series) -> Vec<Vec<Option<u32>>> {
    let row = |row| series.bars().map(|bar| series.get(row, bar).map(f32::to_bits)).collect();
    (0..series.rows()).map(row).collect()
}
