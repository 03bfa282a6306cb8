//! One row with every expression's values in view.

use std::cell::OnceCell;
use std::collections::HashMap;

use data::Bars;
use dsl::graph::{Graph, Input, Node, NodeId, Rules};
use dsl::plan::Rows;
use dsl::syntax::{Infix, Prefix};
use dsl::timeline::Frame;
use dsl::{Program, builtins, words};
use vm::record::Terms;

use super::finding::{Difference, Tie};
use super::{accuracy, ledger};
use crate::steps::{Op, Steps};
use crate::{Cell, rounded, run_steps};
use engine::{EngineError, Resident, Runtime, Trace};

/// When each frame's bars close, worked out once there is anything to report.
type Closings = OnceCell<Vec<Vec<u32>>>;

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
        let outer: HashMap<_, _> = steps.outer.iter().rev().map(|&(id, step)| (step, id)).collect();
        for (index, step) in steps.list.iter().enumerate() {
            own.push(match outer.get(&index) {
                Some(&expr) => program.node(expr),
                None => {
                    let inputs: Vec<_> = step.inputs.iter().map(|&input| own[input]).collect();
                    node(&steps, &step.op, &inputs, &mut graph)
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
        self.nodes.len() + self.steps.frames.iter().map(|frame| frame.steps.len()).sum::<usize>()
    }

    pub fn trace(
        &self,
        engine: &Runtime,
        bars: &Resident,
        backtest: Backtest,
    ) -> Result<Trace, EngineError> {
        let Backtest { row: values, terms, warmup, .. } = backtest;
        let row =
            Rows { graph: &self.graph, rules: self.program.rules(), values, count: 1, warmup };
        let mut trace = engine.trace(bars, &row, terms, &self.nodes)?;
        for frame in &self.steps.frames {
            let grouping = Frame::of(&self.graph, frame.interval);
            let (longer, closed) = engine.longer(bars, &grouping, terms.to - 1)?;
            let node = |&step: &usize| self.nodes[self.places[step]];
            let nodes: Vec<_> = frame.steps.iter().map(node).collect();
            let terms = Terms { from: 0, to: closed.max(2) as u32, ..*terms };
            let row = Rows { rules: &Rules::default(), ..row };
            let mut series = engine.trace(&longer, &row, &terms, &nodes)?.series;
            series.iter_mut().for_each(|values| values.truncate(closed));
            trace.longer.push(series);
        }
        Ok(trace)
    }

    /// The first place at which two traces differ in any bit.
    pub fn identical(&self, a: &Trace, b: &Trace, backtest: Backtest) -> Result<(), Difference> {
        let frames = self.steps.frames.iter().enumerate();
        let longer = frames.flat_map(|(at, frame)| frame.steps.iter().map(move |&s| (Some(at), s)));
        let all = longer.chain((0..self.places.len()).map(|step| (None, step)));
        let closings = Closings::default();
        let differences = all.filter_map(|(frame, step)| {
            let (a, b) = (self.series(a, frame, step), self.series(b, frame, step));
            let bar = a.iter().zip(b).position(|(a, b)| a.to_bits() != b.to_bits())?;
            let (shown, what) =
                self.locate(Cell { frame, bar, step, slack: 0.0 }, backtest.bars, &closings);
            Some(Difference::of_values(shown, what, a[bar], b[bar]))
        });
        earliest(differences.chain(ledger::identical(a, b, backtest.terms).err()))
    }

    /// Holds a trace to the contract, and gives the decisions that rounding settled.
    ///
    /// The reference works out each step from the engine's values of its inputs, and trades on the
    /// engine's signals. So one rounding cannot grow into a difference, and none can hide one.
    pub fn faithful(&self, trace: &Trace, backtest: Backtest) -> Result<Vec<Tie>, Difference> {
        let Backtest { bars, row, terms, warmup } = backtest;
        let (mut first, mut rounded_otherwise) = (None, false);
        let outcome = run_steps(&self.steps, bars, row, terms, warmup, |cell, exact| {
            let (own, step) = (rounded(exact), &self.steps.list[cell.step]);
            let series = |step| self.series(trace, cell.frame, step);
            // Trade state ends at a ruin.
            let Some(&found) = series(cell.step).get(cell.bar) else { return own };
            if found != own && first.is_none() {
                rounded_otherwise = true;
                let inputs: Vec<_> = step.inputs.iter().map(|&i| &series(i)[..=cell.bar]).collect();
                let excused = cell.slack > 0.0 && f64::from(found - own).abs() <= cell.slack;
                if !excused && !accuracy::allows(&step.op, &inputs, exact, found) {
                    let (bar, what) = self.locate(cell, bars, &Closings::default());
                    first = Some(Difference::of_values(bar, what, found, own));
                }
            }
            found
        });
        let planned = warmup.unwrap_or_else(|| {
            self.program.warmup_on(row, bars).expect("an engine has run on these bars")
        });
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

        let (mut ties, closings) = (Vec::new(), Closings::default());
        run_steps(&self.steps, bars, row, terms, warmup, |cell, exact| {
            let (own, Cell { frame, bar, step, .. }) = (rounded(exact), cell);
            let found = self.series(trace, frame, step).get(bar).filter(|_| overruled[step]);
            let found = found.copied().unwrap_or(own);
            if decides[step] && (found != 0.0) != (own != 0.0) {
                let (bar, what) = self.locate(cell, bars, &closings);
                ties.push(Tie { bar, what, holds: found != 0.0 });
            }
            found
        });
        ties.retain(|tie| tie.bar >= terms.from as usize);
        ties.sort_by_key(|tie| tie.bar);
        ties
    }

    fn series<'t>(&self, trace: &'t Trace, frame: Option<usize>, step: usize) -> &'t [f32] {
        let Some(frame) = frame else { return &trace.series[self.places[step]] };
        &trace.longer[frame][self.steps.frames[frame].steps.partition_point(|&other| other < step)]
    }

    /// The bar of the data at whose close a cell is known, and its expression.
    fn locate(&self, cell: Cell, bars: &Bars, closings: &Closings) -> (usize, String) {
        let what = self.describe(cell.step);
        let Some(frame) = cell.frame else { return (cell.bar, what) };
        let each = (0..self.steps.frames.len()).map(|frame| self.steps.group(frame, bars).closings);
        let bar = closings.get_or_init(|| each.collect())[frame][cell.bar];
        (bar as usize, format!("{what}, on bars of {}", self.steps.frames[frame].interval))
    }

    fn describe(&self, step: usize) -> String {
        let (step, source) = (&self.steps.list[step], self.program.source());
        let span = self.program.tree()[step.expr].span;
        let part = match &step.op {
            Op::Var(_) => "the variable that starts as ".into(),
            Op::Assign => "the assignment of ".into(),
            _ if !step.inner => String::new(),
            Op::Builtin(name) => format!("one `{}` inside ", name.trim_start_matches('_')),
            Op::Infix(op) => format!("one `{}` inside ", op.symbol()),
            _ => "a part of ".into(),
        };
        format!("{part}`{}` on line {}", words::clip(span.of(source)), span.position(source).0)
    }
}

/// The node of a step inside a function or a shorthand. Adding it to the graph finds its equal.
fn node(steps: &Steps, op: &Op, inputs: &[NodeId], graph: &mut Graph) -> NodeId {
    let variable = |at| graph.variables().nth(at).expect("both number the variables in order");
    let node = match *op {
        Op::Number(value) => return graph.number(value),
        Op::Prefix(op) => return graph.unary(op.into(), inputs[0]),
        Op::Infix(op) => return graph.infix(op.into(), inputs[0], inputs[1]),
        Op::Builtin(ref name) => {
            return builtins::find_part(name).expect("steps name built-ins").lower(graph, inputs);
        }
        Op::Interval(interval) => Node::Interval(interval),
        Op::Edge(part) => Node::Clock(part),
        Op::Param(index) => Node::Param(index as u8),
        Op::Input(ref name, empty) => {
            Node::Input(Input { name: name.clone(), empty: empty.map(f32::to_bits) })
        }
        Op::On(frame) => Node::On { interval: steps.frames[frame].interval, input: inputs[0] },
        Op::Var(at) => Node::Var { variable: variable(at), start: inputs[0] },
        Op::Assign => Node::Assign { before: inputs[0], value: inputs[1], when: inputs[2] },
        Op::Past(at) => {
            Node::Past { variable: variable(at), start: inputs[0], now: inputs[1], by: inputs[2] }
        }
    };
    graph.add(node)
}

fn is_test(op: &Op) -> bool {
    match op {
        Op::Infix(op) => op.compares() || matches!(op, Infix::And | Infix::Or),
        Op::Prefix(op) => *op == Prefix::Not,
        Op::Builtin(name) => matches!(name.as_str(), "crossover" | "crossunder"),
        _ => false,
    }
}

/// Of differences on one bar, the first given is the cause of the others.
fn earliest(differences: impl Iterator<Item = Difference>) -> Result<(), Difference> {
    differences.min_by_key(|difference| difference.bar.unwrap_or(usize::MAX)).map_or(Ok(()), Err)
}
