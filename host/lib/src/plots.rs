//! The values of a strategy's expressions in one run.

use dsl::Program;
use dsl::fixed::Fixed;
use dsl::graph::{Node, NodeId};
use dsl::plan::Rows;

use crate::reference::{self, steps::Steps};
use crate::settings::Resolved;
use crate::{Market, Result, Run, Settings, Strategy};

/// What a `plot` line shows.
pub(crate) struct Plotted<'a> {
    pub label: &'a str,
    /// The bar of the first value.
    pub first: usize,
    pub values: Vec<f64>,
}

impl Market {
    /// An expression's values from the first bar. Trade state ends before the bar of a ruin.
    pub(crate) fn values_of(
        &self,
        program: &Program,
        node: NodeId,
        values: &[f32],
        &Resolved { terms, warmup, .. }: &Resolved,
    ) -> Result<Vec<f32>> {
        if let Some(resident) = self.resident() {
            let row =
                Rows { graph: program.graph(), rules: program.rules(), values, count: 1, warmup };
            return Ok(self
                .engine()
                .staged()
                .trace(resident, &row, &terms, &[node])?
                .series
                .remove(0));
        }
        let (steps, mut series) = (Steps::of(program), Vec::new());
        let wanted =
            steps.list.iter().position(|step| !step.inner && program.node(step.expr) == node);
        reference::run_steps(&steps, self.bars(), values, &terms, warmup, |cell, exact| {
            let own = cell.frame.is_none() && Some(cell.step) == wanted;
            series.extend(own.then(|| reference::rounded(exact)));
            reference::rounded(exact)
        });
        Ok(series)
    }

    /// The first `most` of a run's plots, each on the measured bars on which it is formed.
    pub(crate) fn plots<'a>(
        &self,
        strategy: &'a Strategy,
        settings: &Settings,
        run: &Run,
        most: usize,
    ) -> Result<Vec<Plotted<'a>>> {
        let (program, settings) = (strategy.program(), settings.resolve(self.bars())?);
        let plotted = program.plots().iter().take(most).map(|&dsl::Plot { node, span }| {
            let (graph, label) = (program.graph(), span.of(program.source()));
            let reached = graph.reached([node]);
            self.check_columns(&format!("`plot {}`", dsl::words::clip(label)), |column| {
                graph.ids().any(|id| reached[id.index()] && *graph.node(id) == Node::Column(column))
            })?;
            let timeline = match self.resident() {
                Some(resident) => resident.timeline(graph, [node])?,
                None => program.timeline([node], self.bars())?,
            };
            let mut fixed = Fixed::on(graph, [node], &timeline);
            fixed.set_row(&run.params);
            let first = run.bars.start.max(fixed.formed(node) as usize);
            let values = self.values_of(program, node, &run.params, &settings)?;
            let values = values.into_iter().skip(first).map(f64::from).collect();
            Ok(Plotted { label, first, values })
        });
        plotted.collect()
    }
}
