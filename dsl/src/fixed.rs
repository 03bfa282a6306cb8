//! What is fixed for a row: the values of nodes that read only params, and each node's warm-up.

use crate::graph::{Graph, Interval, Node, NodeId, Path, Varies};
use crate::timeline::{Timeline, UNKNOWN};

/// The warm-up of what is not formed on any of the bars.
pub const NEVER: u32 = u32::MAX;

/// A length argument as it is used: cut toward zero, and at least 1.
pub fn length(value: f32) -> u32 {
    (value as u32).max(1)
}

/// A delay as it is used: cut toward zero, and at least 0.
pub fn delay(value: f32) -> u32 {
    value as u32
}

/// Works out chosen nodes for one row after another, without allocating.
#[derive(Clone, Debug)]
pub struct Fixed<'a> {
    graph: &'a Graph,
    /// Each with the nodes that it reads bar by bar.
    needed: Vec<(NodeId, Vec<NodeId>)>,
    values: Vec<f32>,
    formed: Vec<u32>,
    timeline: &'a Timeline,
    /// The same on the longer bars of each interval.
    longer: Vec<(Interval, Fixed<'a>)>,
}

impl<'a> Fixed<'a> {
    /// Covers `roots` and everything that they read.
    pub fn new(graph: &'a Graph, roots: impl IntoIterator<Item = NodeId>) -> Self {
        Self::on(graph, roots, &UNKNOWN)
    }

    /// The same, with the warm-ups that hold on some bars.
    pub fn on(
        graph: &'a Graph,
        roots: impl IntoIterator<Item = NodeId>,
        timeline: &'a Timeline,
    ) -> Self {
        let reached = graph.reached(roots);
        let needed = graph.ids().filter(|id| reached[id.index()]);
        let needed: Vec<_> = needed.map(|id| (id, graph.node(id).series_inputs())).collect();
        let ons = needed.iter().filter_map(|&(id, _)| match *graph.node(id) {
            Node::On { interval, input } => Some((interval, input)),
            _ => None,
        });
        let (ons, mut longer): (Vec<_>, Vec<(_, _)>) = (ons.collect(), Vec::new());
        for &(interval, _) in &ons {
            if longer.iter().all(|&(known, _)| known != interval) {
                let roots: Vec<_> =
                    ons.iter().filter(|on| on.0 == interval).map(|on| on.1).collect();
                let timeline = timeline.frame(graph, interval).map_or(&UNKNOWN, |frame| frame.1);
                longer.push((interval, Self::on(graph, roots, timeline)));
            }
        }
        let (values, formed) = (vec![0.0; reached.len()], vec![0; reached.len()]);
        Self { graph, needed, values, formed, timeline, longer }
    }

    /// Moves to a row: its params in their declared order.
    pub fn set_row(&mut self, row: &[f32]) {
        self.longer.iter_mut().for_each(|(_, fixed)| fixed.set_row(row));
        for &(id, ref inputs) in &self.needed {
            let node = self.graph.node(id);
            if self.graph.varies(id) == Varies::Row {
                self.values[id.index()] = value(node, |index| row[index], |x| self.value(x));
            } else {
                let first = match *node {
                    Node::Input(ref input) => self.timeline.start(input),
                    Node::On { interval, input } => self.first_seen(interval, input),
                    _ => inputs.iter().map(|&x| self.formed(x)).max().unwrap_or(0),
                };
                let bars = lookback(node).map_or(0, |(argument, bars)| bars(self.value(argument)));
                self.formed[id.index()] = first.saturating_add(bars);
            }
        }
    }

    /// The bar on which the longer bar that forms `input` closes. If none does, that is never.
    fn first_seen(&self, interval: Interval, input: NodeId) -> u32 {
        let inner = self.longer.iter().find(|&&(known, _)| known == interval);
        let formed = inner.map_or(0, |(_, fixed)| fixed.formed(input));
        match self.timeline.frame(self.graph, interval) {
            Some((longer, _)) => longer.closings.get(formed as usize).copied().unwrap_or(NEVER),
            None => formed,
        }
    }

    /// The value of a node that is fixed for the row.
    pub fn value(&self, id: NodeId) -> f32 {
        self.values[id.index()]
    }

    /// The first bar on which a node is fully formed.
    pub fn formed(&self, id: NodeId) -> u32 {
        self.formed[id.index()]
    }
}

/// The value of a node that is fixed for a row, from those of its inputs.
#[inline]
pub(crate) fn value(node: &Node, param: impl Fn(usize) -> f32, of: impl Fn(NodeId) -> f32) -> f32 {
    match *node {
        Node::Number(bits) => f32::from_bits(bits),
        Node::Interval(_) => 0.0,
        Node::Param(index) => param(index.into()),
        Node::Unary(op, x) => op.of(of(x)),
        Node::Binary(op, a, b) => op.of(of(a), of(b)),
        _ => unreachable!("only numbers, params and operations on them are fixed for a row"),
    }
}

/// How many bars later than its inputs a node is formed, from the value of one argument.
pub(crate) type Lookback = (NodeId, fn(f32) -> u32);

pub(crate) fn lookback(node: &Node) -> Option<Lookback> {
    match *node {
        Node::Delay { by, .. } => Some((by, delay)),
        Node::Window { length: n, .. }
        | Node::Alma { length: n, .. }
        | Node::Covariance { length: n, .. }
        | Node::Recurrence { length: n, .. } => Some((n, |n| length(n) - 1)),
        Node::Path { kind: Path::Sar, ref settings, .. } => Some((settings[0], |_| 1)),
        _ => None,
    }
}
