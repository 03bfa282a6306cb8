//! Collects the limits on lengths and other fixed arguments, and checks the declared params.

use crate::builtins::{Builtin, Kind};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::fixed::Fixed;
use crate::graph::{Graph, Node, NodeId, Varies, Window};
use crate::limits::{Bound, Limit};
use crate::program::Program;
use crate::space::{Axis, Search, complaint, search};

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
            | Node::Past { by: length, .. }
            | Node::Window { length, .. }
            | Node::Covariance { length, .. }
            | Node::Recurrence { length, .. } => match graph.varies(id) {
                Varies::Variable | Varies::Trading => (length, Limit::StateLength),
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
                let error = Diagnostic::error(bound.span, complaint(program, bound, &row, value));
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
