//! Cases whose answers come from another implementation of the contract, on every engine.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use warpsweep::{Bars, Bound, Engine, EngineKind, EngineOptions, Metric, Run, Settings, Strategy};

use crate::random::bars::from_columns;

/// The cases of `trading_*.json` that wait for anything else are left out.
const BUILT: [&str; 1] = ["variables"];
/// The real cases are for this many of the file's first bars.
const REAL_BARS: usize = 30_000;

#[derive(Deserialize)]
struct Case {
    name: String,
    strategy: String,
    #[serde(default)]
    params: BTreeMap<String, f32>,
    bars: Option<Columns>,
    #[serde(default)]
    options: Options,
    trades: Vec<Trade>,
    metrics: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Columns {
    Untimed(BTreeMap<String, Vec<f64>>),
    /// With times in seconds.
    BySymbol(BTreeMap<String, BTreeMap<String, Vec<f64>>>),
}

impl Columns {
    fn bars(&self) -> Bars {
        let columns = match self {
            Self::Untimed(columns) => columns,
            Self::BySymbol(symbols) => symbols.values().next().unwrap(),
        };
        let values = ["open", "high", "low", "close", "volume"]
            .map(|name| columns[name].iter().map(|&value| value as f32).collect());
        let Some(seconds) = columns.get("time") else { return from_columns(values) };
        let [open, high, low, close, volume] = values;
        let time = seconds.iter().map(|&time| time as i64 * 1_000_000).collect();
        Bars::new(time, open, high, low, close, Some(volume)).unwrap()
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    fee: Option<f64>,
    slippage: Option<f64>,
    bars_per_year: Option<f64>,
    warmup: Option<u32>,
    from_bar: Option<usize>,
    to_bar: Option<usize>,
}

#[derive(Deserialize)]
struct Trade {
    side: String,
    entry_bar: usize,
    exit_bar: usize,
    entry_price: f64,
    exit_price: f64,
    qty: f64,
    pnl: f64,
    reason: String,
}

impl Case {
    fn run(&self, engine: &Engine, real: Option<&Bars>) -> Run {
        let mut settings = Settings::default();
        let Options { fee, slippage, bars_per_year, warmup, from_bar, to_bar } = self.options;
        settings.fee = fee.unwrap_or(settings.fee);
        settings.slippage = slippage.unwrap_or(settings.slippage);
        (settings.bars_per_year, settings.warmup) = (bars_per_year, warmup);
        (settings.from, settings.to) =
            (from_bar.map(Bound::Bar), to_bar.or(real.map(|_| REAL_BARS)).map(Bound::Bar));

        let own = || self.bars.as_ref().unwrap().bars();
        let strategy = Strategy::compile(&self.strategy).unwrap();
        let strategy = self.params.iter().fold(strategy, |s, (name, &value)| s.set(name, value));
        engine
            .upload(&real.cloned().unwrap_or_else(own))
            .unwrap()
            .run(&strategy, &settings)
            .unwrap()
    }

    fn check(&self, run: &Run) {
        let near = |what: &str, found: f64, expected: f64, slack: f64| {
            assert!(
                (found - expected).abs() <= slack,
                "{}: {what} is {found}, not {expected}",
                self.name
            );
        };
        let mut equity = Settings::default().cash;
        for (found, expected) in run.trades.iter().zip(&self.trades) {
            assert_eq!(
                (found.side.name(), found.entry_bar, found.exit_bar, found.reason.name()),
                (&*expected.side, expected.entry_bar, expected.exit_bar, &*expected.reason),
                "{}",
                self.name
            );
            near(
                "entry_price",
                found.entry_price,
                expected.entry_price,
                1e-12 * expected.entry_price,
            );
            near("exit_price", found.exit_price, expected.exit_price, 1e-12 * expected.exit_price);
            near("qty", found.qty, expected.qty, 1e-9 * expected.qty);
            near("pnl", found.pnl, expected.pnl, 1e-9 * equity);
            equity += expected.pnl;
        }
        assert_eq!(run.trades.len(), self.trades.len(), "{}", self.name);

        let given = |metric: Metric| {
            let value = &self.metrics[metric.name()];
            value.as_f64().or(value.as_bool().map(f64::from))
        };
        // An error in the equity is raised to this power in the yearly rate.
        let compounding = 1e-9 * (run.bars_per_year / (run.bars.len() - 1) as f64).max(1.0);
        for &metric in Metric::ALL {
            let (Some(found), Some(expected)) = (run.metrics.get(metric), given(metric)) else {
                assert_eq!(run.metrics.get(metric), given(metric), "{}: {metric}", self.name);
                continue;
            };
            let slack = match metric {
                Metric::FinalEquity | Metric::ProfitFactor => 1e-9 * expected,
                Metric::TotalReturn => 1e-9 * (1.0 + expected),
                Metric::Cagr => compounding * (1.0 + expected) + f64::EPSILON,
                Metric::Sharpe | Metric::Sortino => {
                    (1e-4 * expected.abs()).max(1e-6 * run.bars_per_year.sqrt())
                }
                Metric::MaxDrawdown => 1e-5,
                Metric::Calmar => expected.abs() * 1e-5 / given(Metric::MaxDrawdown).unwrap(),
                _ => f64::EPSILON,
            };
            near(metric.name(), found, expected, slack);
        }
    }
}

fn check_all(kind: EngineKind, json: &str, real: Option<&Bars>) {
    let mut options = EngineOptions::default();
    options.kind = Some(kind);
    let engine = Engine::open(&options).unwrap_or_else(|error| panic!("{error}"));
    let mut cases: Vec<Value> = serde_json::from_str(json).unwrap();
    cases.retain(|case| case["needs"].as_str().is_none_or(|needs| BUILT.contains(&needs)));
    assert!(!cases.is_empty());
    for case in cases {
        let case: Case = serde_json::from_value(case).unwrap();
        case.check(&case.run(&engine, real));
    }
}

fn small(kind: EngineKind) {
    check_all(kind, include_str!("small.json"), None);
    check_all(kind, include_str!("trading.json"), None);
}

/// The path of a file of the reference material.
pub fn shared(file: &str) -> PathBuf {
    let beside_the_repository = || concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared").into();
    let folder: PathBuf =
        std::env::var_os("WARPSWEEP_SHARED").map_or_else(beside_the_repository, Into::into);
    let path = folder.join(file);
    assert!(path.exists(), "no {}; set WARPSWEEP_SHARED to the reference material", path.display());
    path
}

fn real(kind: EngineKind) {
    let bars = warpsweep::read_bars(shared("data/btcusdt_1m.csv.gz")).unwrap();
    for file in ["conformance/btcusdt.json", "conformance/trading_real.json"] {
        check_all(kind, &std::fs::read_to_string(shared(file)).unwrap(), Some(&bars));
    }
}

#[test]
fn small_cases_on_the_reference() {
    small(EngineKind::Reference);
}

#[test]
fn small_cases_on_the_cpu() {
    small(EngineKind::Cpu);
}

#[test]
#[ignore = "needs a GPU"]
fn small_cases_on_the_gpu() {
    small(EngineKind::Gpu);
}

#[test]
#[ignore = "needs the reference material"]
fn shared_cases_on_the_reference() {
    real(EngineKind::Reference);
}

#[test]
#[ignore = "needs the reference material"]
fn shared_cases_on_the_cpu() {
    real(EngineKind::Cpu);
}

#[test]
#[ignore = "needs a GPU and the reference material"]
fn shared_cases_on_the_gpu() {
    real(EngineKind::Gpu);
}
