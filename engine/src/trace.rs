//! One row in full: its fills, its trades, its equity, and the values of chosen nodes.

use bytemuck::Zeroable;
use data::Bars;
use dsl::graph::{NodeId, Varies};
use dsl::plan::{Request, Rows};
use vm::log::LOG_START;
use vm::record::{Fill, Terms, Totals, Trade};

use crate::batch::{ArenaSlot, Run};
use crate::{Resident, Result, Runtime, statement};

#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub totals: Totals,
    pub fills: Vec<Fill>,
    pub trades: Vec<Trade>,
    /// At the close of each measured bar.
    pub equity: Vec<f64>,
    /// Each node's values from the file's first bar. Trade state ends before the bar of a ruin.
    pub series: Vec<Vec<f32>>,
    /// The same on the closed bars of each longer interval, where a probe has added them.
    pub longer: Vec<Vec<Vec<f32>>>,
}

impl Runtime {
    /// Runs the first of `rows`, with the same kernels as a sweep.
    pub fn trace(
        &self,
        resident: &Resident,
        rows: &Rows,
        terms: &Terms,
        nodes: &[NodeId],
    ) -> Result<Trace> {
        let request = Request { trade: true, log: true, keep: nodes, ..self.request(terms.to) };
        let mut series = vec![vec![0.0; terms.to as usize]; nodes.len()];
        let (mut totals, mut logged) = ([Totals::default()], Vec::new());
        self.in_batches(resident, &[rows.part(0, 1)], request, ArenaSlot::Main, |run| {
            run.tiles(terms, &(), |run, tile| {
                for (&id, values) in run.plan.kept.iter().zip(&mut series) {
                    run.series(id, 0, &mut values[tile.start as usize..tile.end as usize])?;
                }
                run.read_log(0, &mut logged)
            })?;
            run.totals(&mut totals)
        })?;

        let trace = Trace::of(totals[0], logged, terms, resident.bars());
        if let Some(last) = trace.trades.last().filter(|_| totals[0].flags & Totals::RUINED != 0) {
            let trading = |&(&node, _): &(&NodeId, _)| rows.graph.varies(node) == Varies::Trading;
            for (_, values) in nodes.iter().zip(&mut series).filter(trading) {
                values.truncate(last.exit_bar as usize);
            }
        }
        Ok(Trace { series, ..trace })
    }
}

impl Run<'_> {
    /// Appends what a row logged in its last launch.
    pub(super) fn read_log(&self, row: usize, logged: &mut Vec<Fill>) -> Result<()> {
        let (log, first, mut count) = (self.plan.logs[row], logged.len(), [0u32]);
        self.scratch(log, 0, &mut count)?;
        logged.resize(first + count[0] as usize, Fill::zeroed());
        self.scratch(log, LOG_START, &mut logged[first..])
    }
}

impl Trace {
    /// From a row's whole log, with no series.
    pub(super) fn of(totals: Totals, fills: Vec<Fill>, terms: &Terms, bars: &Bars) -> Self {
        let (trades, equity) =
            (statement::trades(&fills), statement::equity(&fills, terms, bars.close()));
        Self { totals, fills, trades, equity, series: Vec::new(), longer: Vec::new() }
    }
}
