//! The engines under test, and all that one of them makes of a case.

use std::fmt::Display;
use std::sync::LazyLock;

use dsl::graph::{NodeId, Varies};
use dsl::plan::Rows;
use engine::{EngineError, Limits, Runtime, SeriesBlock, Trace, Wanted};
use reference::verify::{Backtest, Probe, same_totals};
use vm::record::Totals;

use crate::random::Case;

/// Opens an engine. That of the GPU panics where there is none.
pub type Open = fn(&Limits) -> Runtime;

pub const OPEN_CPU: Open = |limits| Runtime::cpu(limits).unwrap();
pub const OPEN_GPU: Open =
    |limits| Runtime::gpu(0, limits).unwrap_or_else(|error| panic!("{error}"));

/// Declares a test for each engine.
macro_rules! on_both_engines {
    ($($property:ident),*) => {$(
        mod $property {
            #[test]
            fn cpu() {
                super::$property(crate::engines::OPEN_CPU);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() {
                super::$property(crate::engines::OPEN_GPU);
            }
        }
    )*};
}
pub(crate) use on_both_engines;

/// The cases run side by side, so each needs only one thread.
pub fn usual() -> Limits {
    Limits { threads: Some(1), ..Limits::default() }
}

pub static CPU: LazyLock<Runtime> = LazyLock::new(|| OPEN_CPU(&Limits::default()));

impl Case {
    pub fn rows(&self) -> Rows<'_> {
        let (graph, rules) = (self.program.graph(), self.program.rules());
        Rows { graph, rules, values: &self.values, count: self.count, warmup: self.warmup }
    }

    pub fn backtest(&self, row: usize) -> Backtest<'_> {
        Backtest { bars: &self.bars, row: self.row(row), terms: &self.terms, warmup: self.warmup }
    }

    pub fn totals(&self, engine: &Runtime, batch: &[Rows]) -> Vec<Totals> {
        self.expect(
            engine
                .upload(&self.bars)
                .and_then(|bars| engine.totals(&bars, batch, &self.terms, &())),
        )
    }

    /// One row, with every expression's values.
    pub fn probe(&self, engine: &Runtime, row: usize) -> Trace {
        let bars = self.expect(engine.upload(&self.bars));
        self.expect(Probe::new(&self.program).trace(engine, &bars, self.backtest(row)))
    }

    /// One row as `run` does it, which leaves the planner all of its shortcuts.
    pub fn run(&self, engine: &Runtime, row: usize) -> Trace {
        let bars = self.expect(engine.upload(&self.bars));
        self.expect(engine.trace(&bars, &self.rows().part(row, 1), &self.terms, &[]))
    }

    /// The last node that reads the market and not the account.
    pub fn market_node(&self) -> Option<NodeId> {
        let graph = self.program.graph();
        graph.ids().rfind(|&id| matches!(graph.varies(id), Varies::Market | Varies::Variable))
    }

    /// Each row's bits of a node on the measured bars. What the engine leaves out is `None`.
    pub fn series(
        &self,
        engine: &Runtime,
        node: NodeId,
    ) -> Result<Vec<Vec<Option<u32>>>, EngineError> {
        let bars = self.terms.from..self.terms.to;
        let mut rows = vec![vec![None; bars.len()]; self.count];
        let mut sink = |block: SeriesBlock| {
            for (row, values) in
                rows[block.rows].iter_mut().zip(block.values.chunks(block.bars.len()))
            {
                let places = &mut row[(block.bars.start - self.terms.from) as usize..];
                places
                    .iter_mut()
                    .zip(values)
                    .for_each(|(place, value)| *place = Some(value.to_bits()));
            }
        };
        let (resident, graph) = (engine.upload(&self.bars)?, self.program.graph());
        let wanted = Wanted { graph, node, values: &self.values, count: self.count, bars };
        engine.series(&resident, &wanted, &mut sink, &())?;
        Ok(rows)
    }

    /// Fails with the error and all that is needed to read it.
    #[track_caller]
    pub fn expect<T>(&self, result: Result<T, impl Display>) -> T {
        match result {
            Ok(value) => value,
            Err(error) => panic!(
                "{error}\n{}{} bars, {:?}, warm-up {:?}, first row {:?}",
                self.program.source(),
                self.bars.len(),
                self.terms,
                self.warmup,
                self.row(0)
            ),
        }
    }

    #[track_caller]
    pub fn assert_same_totals(&self, what: &str, a: &[Totals], b: &[Totals]) {
        assert_eq!(a.len(), b.len());
        for (row, (a, b)) in a.iter().zip(b).enumerate() {
            self.expect(same_totals(a, b).map_err(|found| format!("{what}, row {row}: {found}")));
        }
    }
}

/// What an engine gives for a case, by each of its three calls.
pub struct Results {
    pub probe: Trace,
    pub totals: Vec<Totals>,
    series: Option<Vec<Vec<Option<u32>>>>,
}

impl Results {
    pub fn of(case: &Case, engine: &Runtime) -> Self {
        Self {
            probe: case.probe(engine, 0),
            totals: case.totals(engine, &[case.rows()]),
            series: case.market_node().map(|node| case.expect(case.series(engine, node))),
        }
    }

    #[track_caller]
    pub fn assert_identical(&self, other: &Self, case: &Case, what: &str) {
        let traces =
            Probe::new(&case.program).identical(&self.probe, &other.probe, case.backtest(0));
        case.expect(traces.map_err(|found| format!("{what}: {found}")));
        case.assert_same_totals(what, &self.totals, &other.totals);
        let same = self.series == other.series;
        case.expect(same.then_some(()).ok_or_else(|| format!("{what}: the rows' series differ")));
    }
}
