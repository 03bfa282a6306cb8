//! A strategy's meaning as a graph of operations, with common subexpressions merged.
//!
//! The front end lowers every function of the language to these nodes, and the planner reads
//! nothing else. A node's inputs always come before it.

pub use data::{Clock, Interval, Timezone};
use rustc_hash::FxHashMap;
pub use vm::op::{Binary, Held, Path, Recurrence, TradeState, Unary, Window};

/// A node's place in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A column of the bars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Open,
    High,
    Low,
    Close,
    Volume,
}

/// One operation. `length`, `by`, `offset` and `sigma` name nodes that are fixed for a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bits of a finite `f32`.
    Number(u32),
    /// The param at this place in the declared order.
    Param(u8),
    Column(Column),
    BarIndex,
    /// Another column of the data, by the name that the strategy gives.
    Input(String),
    /// In the graph's zone.
    Clock(Clock),
    /// The text that an `on` starts with. It stands for no value.
    Interval(Interval),
    State(TradeState),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Delay {
        input: NodeId,
        by: NodeId,
    },
    Window {
        kind: Window,
        input: NodeId,
        length: NodeId,
    },
    Recurrence {
        kind: Recurrence,
        inputs: Vec<NodeId>,
        length: NodeId,
    },
    Alma {
        input: NodeId,
        length: NodeId,
        offset: NodeId,
        sigma: NodeId,
    },
    Covariance {
        inputs: [NodeId; 2],
        length: NodeId,
    },
    /// Its inputs do not read trade state.
    Path {
        kind: Path,
        inputs: Vec<NodeId>,
        settings: Vec<NodeId>,
    },
    Held(Held, NodeId),
    /// `input`, with all that it reads, on longer bars. It reads no trade state and no other `On`.
    On {
        interval: Interval,
        input: NodeId,
    },
}

impl Node {
    /// Every node that this one reads.
    pub fn inputs(&self) -> Vec<NodeId> {
        let mut inputs = self.series_inputs();
        match *self {
            Self::Delay { by: x, .. }
            | Self::Window { length: x, .. }
            | Self::Covariance { length: x, .. }
            | Self::On { input: x, .. }
            | Self::Recurrence { length: x, .. } => inputs.push(x),
            Self::Alma { length, offset, sigma, .. } => inputs.extend([length, offset, sigma]),
            Self::Path { ref settings, .. } => inputs.extend(settings),
            _ => {}
        }
        inputs
    }

    /// The nodes that it reads bar by bar: all but settings, and what is on longer bars.
    pub fn series_inputs(&self) -> Vec<NodeId> {
        match *self {
            Self::Number(_)
            | Self::Param(_)
            | Self::Column(_)
            | Self::BarIndex
            | Self::Input(_)
            | Self::Clock(_)
            | Self::Interval(_)
            | Self::On { .. }
            | Self::State(_) => Vec::new(),
            Self::Unary(_, input)
            | Self::Held(_, input)
            | Self::Delay { input, .. }
            | Self::Window { input, .. }
            | Self::Alma { input, .. } => vec![input],
            Self::Binary(_, a, b) | Self::Covariance { inputs: [a, b], .. } => vec![a, b],
            Self::Recurrence { ref inputs, .. } | Self::Path { ref inputs, .. } => inputs.clone(),
        }
    }
}

/// What a value changes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    /// Numbers and params only.
    Row,
    /// The bars too.
    Market,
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
    varies: Varies,
    params: u32,
    longer: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    entries: Vec<Entry>,
    known: FxHashMap<Node, NodeId>,
    /// The time zone of the clock and of longer bars. UTC if there is none.
    pub zone: Option<Timezone>,
}

impl Graph {
    /// Adds a node, or finds its equal.
    pub fn add(&mut self, node: Node) -> NodeId {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let (mut varies, mut params) = match node {
            Node::Param(index) => (Varies::Row, 1 << index),
            Node::Number(_) | Node::Interval(_) | Node::Unary(..) | Node::Binary(..) => {
                (Varies::Row, 0)
            }
            Node::State(_) | Node::Held(..) => (Varies::Trading, 0),
            _ => (Varies::Market, 0),
        };
        let mut longer = matches!(node, Node::On { .. });
        for input in node.inputs() {
            longer |= self.reads_longer_bars(input);
            varies = varies.max(self.varies(input));
            params |= self.params(input);
        }
        let id = NodeId(self.entries.len() as u32);
        self.known.insert(node.clone(), id);
        self.entries.push(Entry { node, varies, params, longer });
        id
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
        self.entries[id.index()].varies
    }

    /// The params that a node reads at any depth, a bit each.
    pub fn params(&self, id: NodeId) -> u32 {
        self.entries[id.index()].params
    }

    /// Whether a node is an `On`, or reads one at any depth.
    pub fn reads_longer_bars(&self, id: NodeId) -> bool {
        self.entries[id.index()].longer
    }

    /// Every node, inputs first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.entries.len() as u32).map(NodeId)
    }

    /// For each node, whether any of `roots` reads it, or it is one of them.
    pub fn reached(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut reached = vec![false; self.entries.len()];
        for root in roots {
            reached[root.index()] = true;
        }
        for id in self.ids().rev() {
            if reached[id.index()] {
                for input in self.node(id).inputs() {
                    reached[input.index()] = true;
                }
            }
        }
        reached
    }
}
