//! The limits on lengths and other fixed arguments, and the search for a row that breaks one.

use crate::builtins::{Builtin, Kind};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::fixed::Fixed;
use crate::graph::{Graph, Node, NodeId, Varies, Window};
use crate::interval::{Interval, Intervals};
use crate::limits::{MAX_COSTLY_LENGTH, MAX_LENGTH};
use crate::program::Program;
use crate::space::{Axis, describe_row};
use crate::words::{amount, thousands};

/// The search gives up after this many boxes, or sooner in a large strategy.
const MAX_BOXES: usize = 4000;
const MAX_NODE_VISITS: usize = 2_000_000;

/// A limit on a node that is fixed for a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub node: NodeId,
    pub span: Span,
    function: &'static str,
    limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Limit {
    Length,
    /// The function reads its whole window on every bar.
    CostlyLength,
    /// Each row keeps its own history of trade state.
    StateLength,
    /// Of the argument with this name.
    Positive(&'static str),
}

impl Bound {
    fn longest(&self) -> u32 {
        if self.limit == Limit::Length { MAX_LENGTH } else { MAX_COSTLY_LENGTH }
    }

    pub fn allows(&self, value: f32) -> bool {
        match self.limit {
            Limit::Positive(_) => value > 0.0,
            _ => crate::fixed::delay(value) <= self.longest(),
        }
    }

    /// What is wrong with a row that gives the node this `value`.
    pub fn complaint(&self, program: &Program, row: &[f32], value: f32) -> String {
        let Self { function, limit, .. } = *self;
        let when = match describe_row(program, row, program.graph.params(self.node)) {
            values if values.is_empty() => values,
            values => format!(" when {values}"),
        };
        let reason = match limit {
            Limit::Positive(name) => {
                return format!("`{name}` of `{function}` is {value}{when}, and must be above 0");
            }
            Limit::Length => "",
            Limit::CostlyLength => " for a function that reads its whole window on every bar",
            Limit::StateLength => " where the input reads trade state",
        };
        let (found, longest) = (amount(value.into()), thousands(self.longest().into()));
        format!("`{function}` has a length of {found}{when}, and the limit is {longest}{reason}")
    }
}

/// Adds the bounds of a call, whose nodes are those after the first `known` of the graph.
///
/// Lengths are read from the nodes, so a function built from others inherits their limits.
pub(super) fn collect(
    graph: &Graph,
    known: usize,
    builtin: &Builtin,
    arguments: &[(NodeId, Span)],
    call: Span,
    bounds: &mut Vec<Bound>,
) {
    let (function, first) = (builtin.name, bounds.len());
    let typed = || builtin.arguments.iter().zip(arguments);
    for id in graph.ids().rev().take(graph.ids().len() - known) {
        let (node, limit) = match *graph.node(id) {
            Node::Alma { length, .. } | Node::Window { kind: Window::Cci, length, .. } => {
                (length, Limit::CostlyLength)
            }
            Node::Delay { by: length, .. }
            | Node::Window { length, .. }
            | Node::Covariance { length, .. }
            | Node::Recurrence { length, .. } => match graph.varies(id) {
                Varies::Trading => (length, Limit::StateLength),
                _ => (length, Limit::Length),
            },
            _ => continue,
        };
        if !bounds[first..].iter().any(|bound| bound.node == node && bound.limit == limit) {
            let written =
                typed().find(|(wanted, given)| wanted.kind != Kind::Series && given.0 == node);
            let span = written.map_or(call, |(_, given)| given.1);
            bounds.push(Bound { node, span, function, limit });
        }
    }
    for (argument, &(node, span)) in typed().filter(|(wanted, _)| wanted.kind == Kind::Positive) {
        bounds.push(Bound { node, span, function, limit: Limit::Positive(argument.name) });
    }
}

/// Reports the bounds that the defaults break, or any row within the declared ranges.
pub(super) fn check_declared(program: &Program, errors: &mut Diagnostics) {
    let free = program.params.iter().any(|param| param.free);
    let mut bounds = program.bounds.clone();
    bounds.retain(|bound| !free || program.graph.params(bound.node) == 0);

    let axes: Vec<Axis> = program.params.iter().map(Axis::declared).collect();
    let mut fixed = Fixed::new(&program.graph, bounds.iter().map(|bound| bound.node));
    let mut row = program.defaults();
    // A few rounds find several faults at once, and many would make a large strategy slow.
    for _ in 0..5 {
        fixed.set_row(&row);
        bounds.retain(|bound| {
            let value = fixed.value(bound.node);
            if !bound.allows(value) {
                let error = Diagnostic::error(bound.span, bound.complaint(program, &row, value));
                errors.push(match program.graph.params(bound.node) {
                    0 => error,
                    _ => error.help("narrow the range, or leave such rows out with `require`"),
                });
            }
            bound.allows(value)
        });
        match search(program, &bounds, &axes) {
            Search::Broken(found) => row = found,
            Search::Sound | Search::Unsure => break,
        }
    }
}

pub(crate) enum Search {
    /// No row that passes `require` breaks a bound.
    Sound,
    /// This row does.
    Broken(Vec<f32>),
    /// Each row must be checked as it is made.
    Unsure,
}

/// Halves the params' ranges until intervals show a part to be sound, or one row is left.
///
/// Intervals alone would refuse sound strategies, such as one with a length of `100 / k` where
/// `k` steps through 0, so only an actual row counts against a strategy.
pub(crate) fn search(program: &Program, bounds: &[Bound], axes: &[Axis]) -> Search {
    let graph = &program.graph;
    let requires = || program.requires.iter().map(|require| require.node);
    let required = requires().fold(0, |params, node| params | graph.params(node));
    let mut intervals = Intervals::new(graph, bounds.iter().map(|b| b.node).chain(requires()));

    let mut boxes: Vec<Vec<(u64, u64)>> = vec![axes.iter().map(|a| (0, a.len() - 1)).collect()];
    for _ in 0..MAX_BOXES.min(MAX_NODE_VISITS / (intervals.len() + bounds.len() + 1)) {
        let Some(mut ends) = boxes.pop() else { return Search::Sound };
        intervals.set_params(|param| axes[param].interval(ends[param]));
        let passes = intervals.all_true(requires());
        let doubtful = bounds.iter().find(|bound| {
            let Interval { lo, hi } = intervals.of(bound.node);
            !bound.allows(lo) || !bound.allows(hi)
        });
        let Some(bound) = doubtful.filter(|_| passes != Some(false)) else { continue };

        let read = graph.params(bound.node) | if passes.is_none() { required } else { 0 };
        let open = (0..axes.len().min(32)).filter(|&p| read >> p & 1 == 1 && ends[p].0 < ends[p].1);
        let Some(widest) = open.max_by_key(|&p| ends[p].1 - ends[p].0) else {
            return Search::Broken(axes.iter().zip(&ends).map(|(a, e)| a.value(e.1)).collect());
        };
        let (first, last) = ends[widest];
        ends[widest] = (first, first.midpoint(last));
        boxes.push(ends.clone());
        ends[widest] = (first.midpoint(last) + 1, last);
        boxes.push(ends);
    }
    Search::Unsure
}
