//! The warm-up rule as an expression of the params, since the machine has none of its own.

use crate::graph::{Binary, Graph, Node, NodeId, Recurrence};
use crate::program::Program;

/// Adding this to a smaller number, and taking it away again, rounds to a whole one.
const ROUNDER: f32 = 8_388_608.0;

/// Adds the node of the first bar on which entries count, unless that is bar 0.
pub(super) fn first_bar(program: &Program, defaults: &[f32], graph: &mut Graph) -> Option<NodeId> {
    let reached = graph.reached(program.rules.nodes());
    let mut sums = Sums { zero: graph.number(0.0), graph, program, defaults };
    let mut formed = vec![sums.zero; reached.len()];
    for id in program.graph.ids().filter(|id| reached[id.index()]) {
        let of = |input: NodeId| formed[input.index()];
        formed[id.index()] = match *program.graph.node(id) {
            Node::Unary(_, x) => of(x),
            Node::Binary(_, a, b) => sums.binary(Binary::Max, of(a), of(b)),
            Node::Delay { input, by } => sums.after(of(input), by, 0.0, 0.0),
            Node::Window { input, length, .. } | Node::Alma { input, length, .. } => {
                sums.after(of(input), length, 1.0, 1.0)
            }
            Node::Recurrence { kind, ref inputs, length } => {
                sums.after(of(inputs[0]), length, 1.0, f32::from(kind == Recurrence::Ema))
            }
            // The rest are formed at once, or are refused.
            _ => sums.zero,
        };
    }
    let zero = sums.zero;
    let latest = |bar, node: NodeId| sums.binary(Binary::Max, bar, formed[node.index()]);
    Some(program.rules.nodes().fold(zero, latest)).filter(|&bar| bar != zero)
}

/// Arithmetic on counts of bars, with constants folded.
struct Sums<'a> {
    graph: &'a mut Graph,
    program: &'a Program,
    defaults: &'a [f32],
    zero: NodeId,
}

impl Sums<'_> {
    fn constant(&self, id: NodeId) -> Option<f32> {
        match *self.graph.node(id) {
            Node::Number(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    /// `Add` and `Max` are given nothing below 0.
    fn binary(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        match (op, self.constant(a), self.constant(b)) {
            (_, Some(a), Some(b)) => self.graph.number(op.of(a, b)),
            (Binary::Add | Binary::Max, Some(0.0), _) => b,
            (Binary::Add | Binary::Max | Binary::Sub, _, Some(0.0)) => a,
            (Binary::Max, ..) if a == b => a,
            _ => self.graph.binary(op, a, b),
        }
    }

    /// `formed + max(floor(length), least) - less`.
    fn after(&mut self, formed: NodeId, length: NodeId, least: f32, less: f32) -> NodeId {
        let whole = matches!(*self.graph.node(length), Node::Param(index)
            if self.program.params[usize::from(index)].whole
                && self.defaults[usize::from(index)].fract() == 0.0);
        let mut bars = match self.constant(length) {
            Some(length) => self.graph.number(length.max(least)),
            None => {
                let least = self.graph.number(least);
                self.graph.binary(Binary::Max, length, least)
            }
        };
        if !whole {
            let rounder = self.graph.number(ROUNDER);
            let raised = self.binary(Binary::Add, bars, rounder);
            let nearest = self.binary(Binary::Sub, raised, rounder);
            let excess = self.binary(Binary::Gt, nearest, bars);
            bars = self.binary(Binary::Sub, nearest, excess);
        }
        let less = self.graph.number(less);
        let wait = self.binary(Binary::Sub, bars, less);
        self.binary(Binary::Add, formed, wait)
    }
}
