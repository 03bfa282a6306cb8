//! Whether a job is worth the time that it takes to open a GPU.
//!
//! The engines give the same bits, so a wrong guess costs only time, and only near the point at
//! which the two take equally long. Rough figures do.

use std::thread::available_parallelism;

use dsl::Program;
use dsl::fixed::{self, Fixed};
use dsl::graph::{Node, NodeId, Varies, Window};
use dsl::plan::cause_of_stepping;

use super::EngineOptions;

const GPU_OPENING_SECONDS: f64 = 0.4;
/// How many CPU cores a GPU is worth: an H100 is about 200, and most cards are less.
const GPU_CORES: f64 = 100.0;

// Seconds of one core for each bar.
const BROKER: f64 = 0.5e-9;
const OPERATION: f64 = 0.05e-9;
const INDICATOR: f64 = 2e-9;
const PATH: f64 = 6e-9;
const DISTANCE: f64 = 0.3e-9;
const FILTER_TAP: f64 = 0.04e-9;
/// The stepping broker, and how much more an operation costs there.
const STEPPER: f64 = 1e-9;
const STEPPED_FACTOR: f64 = 2.0;
/// Seconds of one core for each row, however few its bars.
const ROW: f64 = 1.5e-6;

/// Why the CPU is the better engine for this work, if it is.
pub(super) fn why_not_gpu(options: &EngineOptions) -> Option<String> {
    let work = options.work?;
    (cpu_seconds(options, work) < GPU_OPENING_SECONDS + work / GPU_CORES)
        .then(|| "this job is too small to be worth opening a GPU".into())
}

pub(super) fn why_gpu(options: &EngineOptions) -> String {
    match options.work {
        Some(work) => format!("the CPU would take roughly {:.1} s", cpu_seconds(options, work)),
        None => "there is a usable GPU".into(),
    }
}

fn cpu_seconds(options: &EngineOptions, work: f64) -> f64 {
    let cores = available_parallelism().map_or(1, usize::from);
    work / options.threads.unwrap_or(cores).clamp(1, cores) as f64
}

/// The seconds that one core would take for a sweep. `shape` is each param's number of values.
pub(crate) fn sweep_work(
    program: &Program,
    shape: &[f64],
    row: &[f32],
    rows: f64,
    bars: f64,
) -> f64 {
    let roots: Vec<_> = program.rules().nodes().collect();
    let broker = cause_of_stepping(program.graph(), program.rules()).map_or(BROKER, |_| STEPPER);
    (ROW + broker * bars) * rows + series_work(program, &roots, shape, row, rows, bars)
}

/// The same for the series that `roots` read. `row` is a typical one.
pub(crate) fn series_work(
    program: &Program,
    roots: &[NodeId],
    shape: &[f64],
    row: &[f32],
    rows: f64,
    bars: f64,
) -> f64 {
    let graph = program.graph();
    let reached = graph.reached(roots.iter().copied());
    let mut fixed = Fixed::new(graph, roots.iter().copied());
    fixed.set_row(row);
    let cost = |id: NodeId| {
        let each = match *graph.node(id) {
            Node::Alma { length, .. } => FILTER_TAP * f64::from(fixed::length(fixed.value(length))),
            Node::Window { kind: Window::Cci, length, .. } => {
                DISTANCE * f64::from(fixed::length(fixed.value(length)))
            }
            Node::Window { .. } | Node::Covariance { .. } | Node::Recurrence { .. } => INDICATOR,
            Node::Path { .. } => PATH,
            _ => OPERATION,
        };
        let read = shape.iter().enumerate().filter(|(param, _)| graph.params(id) >> param & 1 == 1);
        match graph.varies(id) {
            Varies::Row => 0.0,
            Varies::Market => each * rows.min(read.map(|(_, values)| values).product()),
            Varies::Variable | Varies::Trading => STEPPED_FACTOR * each * rows,
        }
    };
    graph.ids().filter(|id| reached[id.index()]).map(cost).sum::<f64>() * bars
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EngineKind, Rows, Strategy};

    fn work(rule: &str, rows: u64) -> f64 {
        let source =
            format!("param n = 9 in [2, 20]\nparam w = 1 in [0, 1]\nenter_long when {rule}");
        Strategy::compile(&source).unwrap().work(&Rows::random(rows, 1), 100_000).unwrap()
    }

    #[test]
    fn only_large_jobs_want_a_gpu() {
        let wants_gpu = |kind, work| {
            EngineOptions { kind, work, threads: Some(1), ..EngineOptions::default() }.wants_gpu()
        };
        assert!(!wants_gpu(None, Some(work("sma(close, n) > w", 100))));
        assert!(wants_gpu(None, Some(work("sma(close, n) > w", 100_000))));
        assert!(wants_gpu(None, None));
        assert!(wants_gpu(Some(EngineKind::Gpu), Some(0.0)));
        assert!(!wants_gpu(Some(EngineKind::Cpu), Some(1e9)));
    }

    #[test]
    fn an_indicator_that_rows_cannot_share_counts_for_more() {
        let shared = work("sma(close, n) > w", 10_000);
        assert!(work("sma(close * w, n) > 1", 10_000) > 2.0 * shared);
        assert!(work("sma(equity, n) > w", 10_000) > 2.0 * shared);
    }
}
