//! Keeps the trade that a reversal closes out of the new trade's settings.
//!
//! On the bar of a reversal the old trade is still open, and `at_entry` and its like describe that.
//! The new trade's settings take their arguments instead, as they do for any other order.

use rustc_hash::FxHashMap;
use vm::broker::uses;

use super::code::{Code, Operand};
use super::rules::Outcome;
use crate::graph::{Graph, Node, NodeId};

pub struct Flat<'a> {
    graph: &'a Graph,
    /// The nodes that a setting reads with no indicator between.
    read: Vec<bool>,
    /// Those of them that differ from their true values.
    values: FxHashMap<NodeId, Operand>,
}

fn is_setting(outcome: &Outcome) -> bool {
    outcome.slot < uses::ENTER
}

impl<'a> Flat<'a> {
    pub fn new<'o>(graph: &'a Graph, outcomes: impl Iterator<Item = &'o Outcome>) -> Self {
        let mut read = vec![false; graph.ids().len()];
        let settings = outcomes.filter(|outcome| is_setting(outcome));
        settings.flat_map(|outcome| &outcome.nodes).for_each(|id| read[id.index()] = true);
        for id in graph.ids().rev() {
            let node = graph.node(id);
            if read[id.index()]
                && matches!(node, Node::Unary(..) | Node::Binary(..) | Node::Held(..))
            {
                node.inputs().into_iter().for_each(|input| read[input.index()] = true);
            }
        }
        Self { graph, read, values: FxHashMap::default() }
    }

    /// Adds a node's code, where it has any. `inputs` are the true values that it reads.
    pub fn follow(&mut self, id: NodeId, inputs: &[Operand], code: &mut Code) {
        let differs = |input| self.values.contains_key(&input);
        let of = |input, place: usize| self.values.get(&input).copied().unwrap_or(inputs[place]);
        let value = match *self.graph.node(id) {
            _ if !self.read[id.index()] => return,
            Node::Held(_, x) => of(x, 0),
            Node::Unary(op, x) if differs(x) => code.unary(op, of(x, 0)),
            Node::Binary(op, a, b) if differs(a) || differs(b) => {
                code.binary(op, of(a, 0), of(b, 1))
            }
            _ => return,
        };
        self.values.insert(id, value);
    }

    /// The value that an outcome takes in place of a node's own.
    pub fn setting(&self, outcome: &Outcome, id: NodeId) -> Option<Operand> {
        self.values.get(&id).copied().filter(|_| is_setting(outcome))
    }
}
