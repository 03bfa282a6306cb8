//! The operations that a graph is made of.

use data::{Clock, Interval};
use vm::op::{Binary, Held, Path, Recurrence, TradeState, Unary, Window};

/// A node's place in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A variable's place among those of its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub(super) u32);

impl Variable {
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

/// Another column of the data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// As the strategy gives it.
    pub name: String,
    /// The bits of what an empty cell reads as. Without them it repeats the last value.
    pub empty: Option<u32>,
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
    Input(Input),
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
    /// A variable at its `var` line: `start` up to and including the bar on which that is formed,
    /// and then what the bar before left.
    Var {
        variable: Variable,
        start: NodeId,
    },
    /// A variable after a `:=` line: `value` if it and `when` are formed and `when` holds, and else
    /// `before`.
    Assign {
        before: NodeId,
        value: NodeId,
        when: NodeId,
    },
    /// What the bar `by` bars ago left in a variable, or this bar's `start` if that was not formed
    /// by then. It is `now`, the variable at this line, if `by` is 0, and is formed when that is.
    Past {
        variable: Variable,
        start: NodeId,
        now: NodeId,
        by: NodeId,
    },
}

impl Node {
    /// Every node that this one reads on the same bar. See also [`Graph::carried`](super::Graph::carried).
    pub fn inputs(&self) -> Vec<NodeId> {
        let mut inputs = self.series_inputs();
        match *self {
            Self::Delay { by: x, .. }
            | Self::Past { by: x, .. }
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
            | Self::Var { start: input, .. }
            | Self::Delay { input, .. }
            | Self::Window { input, .. }
            | Self::Alma { input, .. } => vec![input],
            Self::Binary(_, a, b) | Self::Covariance { inputs: [a, b], .. } => vec![a, b],
            Self::Past { start, now, .. } => vec![start, now],
            Self::Assign { before, value, when } => vec![before, value, when],
            Self::Recurrence { ref inputs, .. } | Self::Path { ref inputs, .. } => inputs.clone(),
        }
    }
}
