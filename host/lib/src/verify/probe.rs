//! One row with every expression's values in view.

use data::Bars;
use dsl::graph::{Graph, Node, NodeId};
use dsl::plan::Rows;
use dsl::syntax::{Infix, Prefix};
use dsl::{Program, builtins, words};
use vm::record::Terms;

use super::finding::{Difference, Tie};
use super::{accuracy, ledger};
use crate::reference::steps::{Op, Steps};
use crate::reference::{rounded, run_steps};
use crate::staged::{EngineError, Resident, Staged, Trace};

/// What a row is run on.
#[derive(Clone, Copy)]
pub struct Backtest<'a> {
    pub bars: &'a Bars,
    pub row: &'a [f32],
    pub terms: &'a Terms,
    pub warmup: Option<u32>,
}

/// A strategy, with each step of the reference tied to a node that the engines can show.
pub struct Probe<'a> {
    program: &'a Program,
    steps: Steps,
    graph: Graph,
    /// The distinct nodes of the steps, in rising order.
    nodes: Vec<NodeId>,
    /// For each step, its node's place in `nodes`.
    places: Vec<usize>,
}

impl<'a> Probe<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (steps, mut graph) = (Steps::of(program), program.graph().clone());
        let mut own: Vec<NodeId> = Vec::new();
        for step in &steps.list {
            // The parts of a shorthand have no expression, but adding a node finds its equal.
            let inputs: Vec<_> = step.inputs.iter().map(|&input| own[input]).collect();
            own.push(match &step.op {
                _ if !step.inner => program.node(step.expr),
                Op::Number(value) => graph.number(*value),
                Op::Param(index) => graph.add(Node::Param(*index as u8)),
                Op::Prefix(op) => graph.unary((*op).into(), inputs[0]),
                Op::Infix(op) => graph.binary((*op).into(), inputs[0], inputs[1]),
                Op::Builtin(name) => {
                    builtins::find(name).expect("steps name built-ins").lower(&mut graph, &inputs)
                }
            });
        }
        let mut nodes = own.clone();
        nodes.sort_unstable();
        nodes.dedup();
        let places = own.iter().map(|node| nodes.partition_point(|other| other < node)).collect();
        Self { program, steps, graph, nodes, places }
    }

    /// How many series a trace has.
    pub fn width(&self) -> usize {
        self.nodes.len()
    }

    pub fn trace(
        &self,
        engine: &Staged,
        bars: &Resident,
        backtest: Backtest,
    ) -> Result<Trace, EngineError> {
        let Backtest { row: values, terms, warmup, .. } = backtest;
        let row =
            Rows { graph: &self.graph, rules: self.program.rules(), values, count: 1, warmup };
        engine.trace(bars, &row, terms, &self.nodes)
    }

    /// The first place at which two traces differ in any bit.
    pub fn identical(&self, a: &Trace, b: &Trace, terms: &Terms) -> Result<(), Difference> {
        let differences = self.places.iter().enumerate().filter_map(|(step, &place)| {
            let (a, b) = (&a.series[place], &b.series[place]);
            let bar = a.iter().zip(b).position(|(a, b)| a.to_bits() != b.to_bits())?;
            Some(Difference::of_values(bar, self.describe(step), a[bar], b[bar]))
        });
        earliest(differences.chain(ledger::identical(a, b, terms).err()))
    }

    /// Holds a trace to the contract, and gives the decisions that rounding settled.
    ///
    /// The reference works out each step from the engine's values of its inputs, and trades on the
    /// engine's signals. So one rounding cannot grow into a difference, and none can hide one.
    pub fn faithful(&self, trace: &Trace, backtest: Backtest) -> Result<Vec<Tie>, Difference> {
        let Backtest { bars, row, terms, warmup } = backtest;
        let (mut first, mut rounded_otherwise) = (None, false);
        let outcome = run_steps(&self.steps, bars, row, terms, warmup, |t, index, exact| {
            let (own, step) = (rounded(exact), &self.steps.list[index]);
            // Trade state ends at a ruin.
            let Some(&found) = self.series(trace, index).get(t) else { return own };
            if found != own && first.is_none() {
                rounded_otherwise = true;
                let inputs: Vec<_> =
                    step.inputs.iter().map(|&i| &self.series(trace, i)[..=t]).collect();
                if !accuracy::allows(&step.op, &inputs, exact, found) {
                    first = Some(Difference::of_values(t, self.describe(index), found, own));
                }
            }
            found
        });
        let planned = warmup.unwrap_or_else(|| self.program.warmup(row));
        let warmup = (planned != outcome.warmup).then(|| Difference {
            bar: Some(planned.min(outcome.warmup) as usize),
            what: "the warm-up".into(),
            values: [planned, outcome.warmup].map(|bars| bars.to_string()),
        });
        earliest(
            [warmup, first, ledger::faithful(trace, &outcome, terms).err()].into_iter().flatten(),
        )?;
        Ok(if rounded_otherwise { self.ties(trace, backtest) } else { Vec::new() })
    }

    /// The reference keeps its own numbers this time, and is overruled only where it decides
    /// otherwise, so that each tie is found and not only the first.
    fn ties(&self, trace: &Trace, backtest: Backtest) -> Vec<Tie> {
        let Backtest { bars, row, terms, warmup } = backtest;
        let list = &self.steps.list;
        let mut decides: Vec<bool> = list.iter().map(|step| is_test(&step.op)).collect();
        self.steps.rules.iter().for_each(|&(_, step)| decides[step] = true);
        let mut overruled = decides.clone();
        self.steps.drivers().for_each(|step| overruled[step] = true);

        let mut ties = Vec::new();
        run_steps(&self.steps, bars, row, terms, warmup, |t, index, exact| {
            let own = rounded(exact);
            let found = self.series(trace, index).get(t).filter(|_| overruled[index]);
            let found = found.copied().unwrap_or(own);
            if decides[index] && (found != 0.0) != (own != 0.0) && t >= terms.from as usize {
                ties.push(Tie { bar: t, what: self.describe(index), holds: found != 0.0 });
            }
            found
        });
        ties
    }

    fn series<'t>(&self, trace: &'t Trace, step: usize) -> &'t [f32] {
        &trace.series[self.places[step]]
    }

    fn describe(&self, step: usize) -> String {
        let (step, source) = (&self.steps.list[step], self.program.source());
        let span = self.program.tree()[step.expr].span;
        let part = match &step.op {
            _ if !step.inner => String::new(),
            Op::Builtin(name) => format!("one `{name}` inside "),
            Op::Infix(op) => format!("one `{}` inside ", op.symbol()),
            _ => "a part of ".into(),
        };
        format!("{part}`{}` on line {}", words::clip(span.of(source)), span.position(source).0)
    }
}

fn is_test(op: &Op) -> bool {
    match op {
        Op::Infix(op) => op.compares() || matches!(op, Infix::And | Infix::Or),
        Op::Prefix(op) => *op == Prefix::Not,
        Op::Builtin(name) => matches!(name.as_str(), "crossover" | "crossunder"),
        Op::Number(_) | Op::Param(_) => false,
    }
}

/// Of differences on one bar, the first given is the cause of the others.
fn earliest(differences: impl Iterator<Item = Difference>) -> Result<(), Difference> {
    differences.min_by_key(|difference| difference.bar.unwrap_or(usize::MAX)).map_or(Ok(()), Err)
}
