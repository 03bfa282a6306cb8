//! Decides, from the rules backwards, the form that each node of the market must take.

use rustc_hash::FxHashSet;

use super::classes::Classifier;
use super::request::{Request, Rows};
use super::rules::Brokers;
use crate::graph::{Binary, Graph, Node, NodeId, Unary, Varies};

/// Arithmetic is fused unless that repeats it more than this many times over.
const REPEATS: usize = 2;

/// A fused tree this deep fits [`vm::code::FORMULA_SLOTS`].
const DEPTH: u32 = vm::code::FORMULA_SLOTS - 1;

#[derive(Clone, Copy, Default)]
pub struct Need {
    /// It is read at all.
    pub reached: bool,
    /// As a series in memory.
    pub series: bool,
    /// As a test, of masks.
    pub test: bool,
    /// It is computed inside the code of those who read it.
    pub fused: bool,
    /// The stepping broker works it out.
    pub stepped: bool,
    /// It is 1 or 0 and made of masks.
    pub logical: bool,
    /// The jobs whose code reads it, and how deep in that code it is at most.
    readers: usize,
    depth: u32,
}

pub struct Needs(Vec<Need>);

pub fn is_comparison(op: Binary) -> bool {
    matches!(op, Binary::Gt | Binary::Lt | Binary::Ge | Binary::Le | Binary::Eq | Binary::Ne)
}

/// Whether it gives 1 or 0.
pub fn is_logical(op: Binary) -> bool {
    is_comparison(op) || matches!(op, Binary::And | Binary::Or)
}

impl Needs {
    pub fn new(rows: &Rows, classifier: &Classifier, brokers: &Brokers, request: &Request) -> Self {
        let graph = rows.graph;
        let mut needs = Self(vec![Need::default(); graph.ids().len()]);
        let rules = rows.rules.nodes().filter(|_| request.trade);
        let reached = graph.reached(rules.chain(request.keep.iter().copied()));
        for id in graph.ids() {
            let logical = match *graph.node(id) {
                Node::Unary(op, _) => op == Unary::Not,
                Node::Binary(op, ..) => is_logical(op),
                Node::Delay { input, .. } => needs.of(input).logical,
                _ => false,
            };
            needs.at(id).logical = logical && graph.varies(id) == Varies::Market;
            needs.at(id).reached = reached[id.index()];
        }
        let all = || brokers.scanned.iter().chain([&brokers.stepped]);
        all().flat_map(|parts| parts.masked()).for_each(|id| needs.at(id).test = true);
        let moving = brokers.scanned.iter().flat_map(|parts| parts.coded());
        moving.for_each(|id| needs.read(id, rows.count, 0));
        let (stepped, kept): (Vec<_>, Vec<_>) =
            request.keep.iter().partition(|&&id| graph.varies(id) > Varies::Market);
        kept.into_iter().for_each(|id: NodeId| needs.at(id).series = true);

        // A few rows do better to leave arithmetic on the market to a formula, with a bar a lane.
        let readers = if rows.count < vm::LANES as usize { usize::MAX } else { rows.count };
        let mut open: Vec<_> = brokers.stepped.coded().chain(stepped).collect();
        while let Some(id) = open.pop() {
            if graph.varies(id) <= Varies::Market {
                needs.read(id, readers, 0);
            } else if !std::mem::replace(&mut needs.at(id).stepped, true) {
                open.extend(graph.node(id).series_inputs().into_iter().chain(graph.carried(id)));
            }
        }

        let mut compared = FxHashSet::default();
        for id in graph.ids().rev().filter(|&id| graph.varies(id) == Varies::Market) {
            let need = needs.of(id);
            if need.series || need.test || need.readers > 0 {
                needs.market(graph, id, classifier, request, &mut compared);
            }
        }
        needs
    }

    pub fn of(&self, id: NodeId) -> Need {
        self.0[id.index()]
    }

    fn at(&mut self, id: NodeId) -> &mut Need {
        &mut self.0[id.index()]
    }

    fn read(&mut self, id: NodeId, jobs: usize, depth: u32) {
        let need = self.at(id);
        need.readers = need.readers.saturating_add(jobs);
        need.depth = need.depth.max(depth);
    }

    fn market(
        &mut self,
        graph: &Graph,
        id: NodeId,
        classifier: &Classifier,
        request: &Request,
        compared: &mut FxHashSet<(NodeId, NodeId)>,
    ) {
        let jobs = classifier.of(graph.params(id)).count();
        if self.of(id).logical {
            self.at(id).test = true;
        } else if self.of(id).test {
            // It is compared with 0.
            self.read(id, jobs, 0);
        }
        let (need, node) = (self.of(id), graph.node(id));
        match *node {
            Node::Column(_) | Node::BarIndex | Node::Input(_) | Node::Clock(_) => {}
            Node::Binary(op, a, b) if is_comparison(op) => {
                if compared.insert((a.min(b), a.max(b))) {
                    [a, b].into_iter().for_each(|x| self.read(x, jobs, 0));
                }
            }
            Node::Delay { input, .. } if need.logical => self.at(input).test = true,
            _ if need.logical => node.inputs().into_iter().for_each(|x| self.at(x).test = true),
            Node::Unary(..) | Node::Binary(..) => {
                let worthwhile = need.readers <= REPEATS * jobs && need.depth < DEPTH;
                let fused = request.shortcuts.fuse && !need.series && worthwhile;
                (self.at(id).fused, self.at(id).series) = (fused, !fused);
                let (jobs, depth) = if fused { (need.readers, need.depth + 1) } else { (jobs, 1) };
                node.inputs().into_iter().for_each(|x| self.read(x, jobs, depth));
            }
            _ => {
                self.at(id).series = true;
                node.series_inputs().iter().for_each(|&x| self.at(x).series = true);
            }
        }
    }
}
