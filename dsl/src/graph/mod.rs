//! A strategy's meaning as a graph of operations, with common subexpressions merged.
//!
//! The front end lowers every function of the language to these nodes, and the planner reads
//! nothing else. A node's inputs always come before it. The only back edges are those that carry
//! a variable from one bar to the next.

mod node;
mod totals;
mod variables;

pub use data::{Clock, Interval, Timezone};
pub use node::{Column, Input, Node, NodeId, Variable};
use rustc_hash::FxHashMap;
pub use variables::AfterFill;
pub use vm::op::{Binary, Held, Path, Recurrence, TradeState, Unary, Window};

/// What a value changes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    /// Numbers and params only.
    Row,
    /// The bars too.
    Market,
    /// A variable too, so each bar must wait for the one before.
    Variable,
    /// The row's own trading too.
    Trading,
}

/// The nodes that drive the broker. Repeated rules are already ORed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    pub enter_long: Option<NodeId>,
    pub exit_long: Option<NodeId>,
    pub enter_short: Option<NodeId>,
    pub exit_short: Option<NodeId>,
    pub stop_loss: Option<NodeId>,
    pub take_profit: Option<NodeId>,
    pub trail_stop: Option<NodeId>,
    pub size: Option<NodeId>,
}

impl Rules {
    /// The rules and settings that the strategy has.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        let signals = [self.enter_long, self.exit_long, self.enter_short, self.exit_short];
        let settings = [self.stop_loss, self.take_profit, self.trail_stop, self.size];
        signals.into_iter().chain(settings).flatten()
    }
}

#[derive(Clone, Debug)]
struct Entry {
    node: Node,
    reads: Reads,
    /// It is a running total.
    total: bool,
}

/// What a node depends on, at any depth.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Reads {
    varies: Varies,
    params: u32,
    longer_bars: bool,
    /// It reads trade state with no indicator or lag between.
    fills: bool,
}

impl Reads {
    /// The same for a `node` that also reads `input`.
    fn with(self, input: Self, node: &Node) -> Self {
        let plain = matches!(
            node,
            Node::Unary(..) | Node::Binary(..) | Node::Var { .. } | Node::Assign { .. }
        );
        // Longer bars are worked out beforehand, whatever they read.
        let most = if matches!(node, Node::On { .. }) { Varies::Market } else { Varies::Trading };
        Self {
            varies: self.varies.max(input.varies.min(most)),
            params: self.params | input.params,
            longer_bars: self.longer_bars || input.longer_bars,
            fills: self.fills || plain && input.fills,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    entries: Vec<Entry>,
    known: FxHashMap<Node, NodeId>,
    /// For each variable, the node whose value a bar leaves in it.
    lasts: Vec<NodeId>,
    /// The running totals that have been taken apart.
    parts: FxHashMap<NodeId, totals::Parts>,
    /// The time zone of the clock and of longer bars. UTC if there is none.
    pub zone: Option<Timezone>,
}

impl Graph {
    /// Adds a node, or finds its equal.
    pub fn add(&mut self, node: Node) -> NodeId {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let (id, reads) = (NodeId(self.entries.len() as u32), self.reads(&node));
        self.known.insert(node.clone(), id);
        self.entries.push(Entry { total: self.makes_total(&node), node, reads });
        id
    }

    /// What a node depends on through its inputs.
    fn reads(&self, node: &Node) -> Reads {
        let (varies, params) = match *node {
            Node::Param(index) => (Varies::Row, 1 << index),
            Node::Number(_) | Node::Interval(_) | Node::Unary(..) | Node::Binary(..) => {
                (Varies::Row, 0)
            }
            Node::Var { .. } => (Varies::Variable, 0),
            Node::State(_) | Node::Held(..) => (Varies::Trading, 0),
            _ => (Varies::Market, 0),
        };
        let longer_bars = matches!(node, Node::On { .. });
        let own = Reads { varies, params, longer_bars, fills: varies == Varies::Trading };
        let inputs = node.inputs().into_iter().map(|input| self.entries[input.index()].reads);
        inputs.fold(own, |all, input| all.with(input, node))
    }

    pub fn number(&mut self, value: f32) -> NodeId {
        self.add(Node::Number(value.to_bits()))
    }

    pub fn unary(&mut self, op: Unary, x: NodeId) -> NodeId {
        self.add(Node::Unary(op, x))
    }

    pub fn binary(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        self.add(Node::Binary(op, a, b))
    }

    /// `input` a bar ago.
    pub fn previous(&mut self, input: NodeId) -> NodeId {
        let by = self.number(1.0);
        self.add(Node::Delay { input, by })
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.entries[id.index()].node
    }

    pub fn varies(&self, id: NodeId) -> Varies {
        self.entries[id.index()].reads.varies
    }

    /// The params that a node reads at any depth, a bit each.
    pub fn params(&self, id: NodeId) -> u32 {
        self.entries[id.index()].reads.params
    }

    /// Whether a node is an `On`, or reads one at any depth.
    pub fn reads_longer_bars(&self, id: NodeId) -> bool {
        self.entries[id.index()].reads.longer_bars
    }

    /// Every node, inputs first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.entries.len() as u32).map(NodeId)
    }

    /// For each node, whether any of `roots` reads it, or it is one of them.
    pub fn reached(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut reached = vec![false; self.entries.len()];
        let mut open: Vec<_> = roots.into_iter().collect();
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) {
                open.extend(self.node(id).inputs().into_iter().chain(self.carried(id)));
            }
        }
        reached
    }
}
