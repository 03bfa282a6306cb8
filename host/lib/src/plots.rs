//! The values of a strategy's expressions in one run.

use dsl::Program;
use dsl::fixed::Fixed;
use dsl::graph::{Node, NodeId};
use dsl::plan::Rows;

use crate::settings::Resolved;
use crate::{Market, Result, Run, Settings, Strategy};
use reference::steps::Steps;

/// What a `plot` line shows.
#[derive(Debug)]
pub struct Plot {
    /// The expression's text.
    pub label: String,
    /// The bar of the first value.
    pub first: usize,
    /// None if it is never formed.
    pub values: Vec<f32>,
}

impl Market {
    /// Each expression's values from the first bar. Trade state ends before the bar of a ruin.
    pub(crate) fn series_of(
        &self,
        program: &Program,
        nodes: &[NodeId],
        values: &[f32],
        &Resolved { terms, warmup, .. }: &Resolved,
    ) -> Result<Vec<Vec<f32>>> {
        if let Some(resident) = self.resident() {
            let row = Rows::of(program, values, 1, warmup);
            return Ok(self.engine().runtime().trace(resident, &row, &terms, nodes)?.series);
        }
        let (steps, mut all) = (Steps::of(program), vec![Vec::new(); nodes.len()]);
        let step_of = |&node: &NodeId| {
            steps.outer.iter().find(|&&(expr, _)| program.node(expr) == node).map(|&(_, step)| step)
        };
        let wanted: Vec<_> = nodes.iter().map(step_of).collect();
        reference::run_steps(&steps, self.bars(), values, &terms, warmup, |cell, exact| {
            for (series, &wanted) in all.iter_mut().zip(&wanted) {
                let own = cell.frame.is_none() && Some(cell.step) == wanted;
                series.extend(own.then(|| reference::rounded(exact)));
            }
            reference::rounded(exact)
        });
        Ok(all)
    }

    /// The first `most` of a run's plots, each on the measured bars on which it is formed.
    #[doc(hidden)]
    pub fn plots(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        run: &Run,
        most: usize,
    ) -> Result<Vec<Plot>> {
        let (program, settings) = (strategy.program(), settings.resolve(self.bars())?);
        let (mut plots, mut nodes) = (Vec::new(), Vec::new());
        for &dsl::Plot { node, span } in program.plots().iter().take(most) {
            let label = span.of(program.source());
            self.check_columns(&format!("`plot {}`", dsl::words::clip(label)), |column| {
                program.reaches([node], &Node::Column(column))
            })?;
            let timeline = self.timeline(program, [node])?;
            let mut fixed = Fixed::on(program.graph(), [node], &timeline);
            fixed.set_row(&run.params);
            let first = run.bars.start.max(fixed.formed(node) as usize);
            plots.push(Plot { label: label.into(), first, values: Vec::new() });
            nodes.push(node);
        }
        if !nodes.is_empty() {
            let series = self.series_of(program, &nodes, &run.params, &settings)?;
            for (plot, mut values) in plots.iter_mut().zip(series) {
                values.drain(..plot.first.min(values.len()));
                plot.values = values;
            }
        }
        Ok(plots)
    }
}
