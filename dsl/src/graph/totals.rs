//! Differences of running totals, worked out from all 64 bits of each.
//!
//! A total is a `cum`, a lag or a `value_when` of a total, or a total plus something that is none,
//! as `obv` is. The engines give a `cum` as three series that add up to it exactly. Those go through
//! the lags one by one, and are subtracted one by one.

use super::{Binary, Graph, Node, NodeId, Recurrence};

/// A running total as a sum of nodes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parts {
    /// Of its `cum`, the largest first.
    sum: [NodeId; 3],
    /// What has been added to that.
    offset: Option<NodeId>,
}

impl Graph {
    /// An operator of the language.
    pub fn infix(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        if op != Binary::Sub || !self.is_total(a) || !self.is_total(b) {
            return self.binary(op, a, b);
        }
        let (a, b) = (self.take_apart(a), self.take_apart(b));
        let [high, middle, low] = [0, 1, 2].map(|at| self.binary(op, a.sum[at], b.sum[at]));
        let most = self.binary(Binary::Add, high, middle);
        let sums = self.binary(Binary::Add, most, low);
        if a.offset.or(b.offset).is_none() {
            return sums;
        }
        let [a, b] = [a, b].map(|parts| parts.offset.unwrap_or_else(|| self.number(0.0)));
        let offsets = self.binary(op, a, b);
        self.binary(Binary::Add, sums, offsets)
    }

    pub(super) fn makes_total(&self, node: &Node) -> bool {
        matches!(node, Node::Recurrence { kind: Recurrence::Cum, .. })
            || self.inner_total(node).is_some()
    }

    fn is_total(&self, id: NodeId) -> bool {
        self.entries[id.index()].total
    }

    /// The total that a node passes on.
    fn inner_total(&self, node: &Node) -> Option<NodeId> {
        let inner = match *node {
            Node::Delay { input, .. } => input,
            Node::Recurrence { kind: Recurrence::ValueWhen, ref inputs, .. } => inputs[1],
            Node::Binary(Binary::Add, a, b) if !self.is_total(b) => a,
            Node::Binary(Binary::Add, a, b) if !self.is_total(a) => b,
            _ => return None,
        };
        self.is_total(inner).then_some(inner)
    }

    fn take_apart(&mut self, total: NodeId) -> Parts {
        let chain = std::iter::successors(Some(total), |&id| self.inner_total(self.node(id)));
        let chain: Vec<_> = chain.take_while(|id| !self.parts.contains_key(id)).collect();
        for id in chain.into_iter().rev() {
            let parts = self.parts_of(id);
            self.parts.insert(id, parts);
        }
        self.parts[&total]
    }

    /// The parts of a total, once its inner one has been taken apart.
    fn parts_of(&mut self, id: NodeId) -> Parts {
        let node = self.node(id).clone();
        let inner = self.inner_total(&node).map(|inner| (inner, self.parts[&inner]));
        match (node, inner) {
            (Node::Recurrence { inputs, length, .. }, None) => {
                let kinds = [Recurrence::Cum, Recurrence::CumMid, Recurrence::CumLow];
                let part = |kind| Node::Recurrence { kind, inputs: inputs.clone(), length };
                Parts { sum: kinds.map(|kind| self.add(part(kind))), offset: None }
            }
            (Node::Delay { by, .. }, Some((_, parts))) => {
                parts.map(|input| self.add(Node::Delay { input, by }))
            }
            (Node::Recurrence { kind, inputs, length }, Some((inner, parts))) => {
                // The test counts once the whole is formed, which may be later than one part is.
                let mut test = inputs[0];
                if parts.offset.is_some() {
                    let formed = self.binary(Binary::Eq, inner, inner);
                    test = self.binary(Binary::And, test, formed);
                }
                parts.map(|x| self.add(Node::Recurrence { kind, inputs: vec![test, x], length }))
            }
            (Node::Binary(add, a, b), Some((inner, parts))) => {
                let more = if inner == a { b } else { a };
                let offset = parts.offset.map_or(more, |offset| self.binary(add, offset, more));
                Parts { offset: Some(offset), ..parts }
            }
            _ => unreachable!("nothing else is a total"),
        }
    }
}

impl Parts {
    fn map(self, mut change: impl FnMut(NodeId) -> NodeId) -> Self {
        Self { sum: self.sum.map(&mut change), offset: self.offset.map(change) }
    }
}
