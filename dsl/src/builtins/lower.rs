//! Turns a built-in into nodes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::indicators::PARTS;
use super::{Builtin, Definition, all, find_part};
use crate::graph::{Binary, Column, Graph, Interval, Node, NodeId, Recurrence, Unary, Window};
use crate::syntax::{ExprKind, Tree, parse_expression};

static SHORTHANDS: LazyLock<FxHashMap<&str, Tree>> = LazyLock::new(|| {
    let parsed = |builtin: &Builtin| match builtin.definition {
        Definition::Nodes(_) => None,
        Definition::Shorthand(text) => {
            Some((builtin.name, parse_expression(text).expect("a shorthand parses").0))
        }
    };
    all().chain(PARTS).filter_map(parsed).collect()
});

impl Builtin {
    /// What a shorthand stands for. The whole is the tree's last expression.
    pub fn shorthand(&self) -> Option<&'static Tree> {
        SHORTHANDS.get(self.name)
    }

    /// Adds the built-in's nodes, given one node an argument.
    pub fn lower(&self, graph: &mut Graph, arguments: &[NodeId]) -> NodeId {
        if let Definition::Nodes(add) = self.definition {
            return add(graph, arguments);
        }
        let builtin = |name: &str| find_part(name).expect("a shorthand names only built-ins");
        let mut nodes: Vec<NodeId> = Vec::new();
        for (_, expr) in SHORTHANDS[self.name].exprs() {
            let node = match &expr.kind {
                ExprKind::Number(value) => graph.number(*value),
                ExprKind::Name(name) => match self.arguments.iter().position(|a| a.name == name) {
                    Some(place) => arguments[place],
                    None => builtin(name).lower(graph, &[]),
                },
                ExprKind::Text(text) => {
                    graph.add(Node::Interval(text.parse().expect("a shorthand has only intervals")))
                }
                ExprKind::Group(inner) => nodes[inner.index()],
                ExprKind::Prefix(op, x) => graph.unary((*op).into(), nodes[x.index()]),
                ExprKind::Infix(op, a, b) => {
                    graph.infix((*op).into(), nodes[a.index()], nodes[b.index()])
                }
                ExprKind::Lag { input, by } => {
                    graph.add(Node::Delay { input: nodes[input.index()], by: nodes[by.index()] })
                }
                ExprKind::Call { function, arguments } => {
                    let inputs: Vec<_> = arguments.iter().map(|id| nodes[id.index()]).collect();
                    builtin(&function.text).lower(graph, &inputs)
                }
            };
            nodes.push(node);
        }
        nodes[nodes.len() - 1]
    }
}

pub(super) fn column(g: &mut Graph, column: Column) -> NodeId {
    g.add(Node::Column(column))
}

pub(super) fn window(g: &mut Graph, kind: Window, input: NodeId, length: NodeId) -> NodeId {
    g.add(Node::Window { kind, input, length })
}

pub(super) fn cross(g: &mut Graph, test: Binary, a: &[NodeId]) -> NodeId {
    let now = g.binary(test, a[0], a[1]);
    let before = g.previous(now);
    let not_before = g.unary(Unary::Not, before);
    g.binary(Binary::And, now, not_before)
}

pub(super) fn scan(g: &mut Graph, kind: Recurrence, inputs: &[NodeId]) -> NodeId {
    let length = g.number(1.0);
    g.add(Node::Recurrence { kind, inputs: inputs.to_vec(), length })
}

pub(super) fn interval(g: &Graph, id: NodeId) -> Interval {
    let &Node::Interval(interval) = g.node(id) else { unreachable!("the call has been checked") };
    interval
}

pub(super) fn on(g: &mut Graph, a: &[NodeId]) -> NodeId {
    g.add(Node::On { interval: interval(g, a[0]), input: a[1] })
}
