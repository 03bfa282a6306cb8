//! `host check --explain`: how often a sweep has to compute each part of a strategy.

use dsl::Program;
use dsl::graph::Varies;
use dsl::syntax::{ExprId, ExprKind};
use dsl::words::{amount, clip};
use serde::Serialize;

use crate::output::text;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    /// It reads only params and numbers.
    Fixed,
    /// It reads the market, and several rows have the same series.
    Shared,
    PerRow,
    /// It reads the row's own trading, so the broker works it out as it goes.
    BarByBar,
}

#[derive(Serialize)]
pub struct Step {
    stage: Stage,
    line: usize,
    expression: String,
    /// At most so many different ones over the grid.
    distinct: f64,
}

/// The calls, lags and whole statements that a rule or a setting depends on, each once.
pub fn steps(program: &Program, shape: &[u64], rows: f64) -> Vec<Step> {
    let (tree, graph, source) = (program.tree(), program.graph(), program.source());
    let mut wanted = graph.reached(program.rules().nodes());
    // In rising order, as the statements are.
    let statements: Vec<ExprId> = tree.statements.iter().filter_map(|s| s.kind.expr()).collect();
    let mut steps = Vec::new();
    for (id, expr) in tree.exprs() {
        let listed = match expr.kind {
            ExprKind::Call { .. } | ExprKind::Lag { .. } => true,
            ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Text(_) => false,
            _ => statements.binary_search(&id).is_ok(),
        };
        let node = program.node(id);
        if !listed || !std::mem::take(&mut wanted[node.index()]) {
            continue;
        }
        let read =
            shape.iter().enumerate().filter(|(param, _)| graph.params(node) >> param & 1 == 1);
        let distinct = rows.min(read.map(|(_, &values)| values as f64).product());
        let (stage, distinct) = match graph.varies(node) {
            Varies::Row => (Stage::Fixed, distinct),
            Varies::Market if distinct < rows || graph.params(node) == 0 => {
                (Stage::Shared, distinct)
            }
            Varies::Market => (Stage::PerRow, rows),
            Varies::Trading => (Stage::BarByBar, rows),
        };
        let expression = clip(expr.span.of(source)).into_owned();
        steps.push(Step { stage, line: expr.span.position(source).0, expression, distinct });
    }
    steps.sort_by_key(|step| step.stage);
    steps
}

pub fn text(steps: &[Step]) -> String {
    let rows = steps.iter().map(|step| {
        let stage = match step.stage {
            Stage::Fixed => "fixed for a row",
            Stage::Shared => "shared",
            Stage::PerRow => "per row",
            Stage::BarByBar => "bar by bar",
        };
        vec![stage.into(), step.expression.clone(), step.line.to_string(), amount(step.distinct)]
    });
    text::table(["stage", "expression", "line", "distinct, at most"], 2, rows)
}
