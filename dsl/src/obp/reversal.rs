//! Whether a strategy can reverse on one bar, which OBP1's machine never does: while it holds a
//! position it heeds only that side's exit.
//!
//! This is a small satisfiability search. It knows `position`, the logic of `and`, `or` and `not`,
//! and that some comparisons exclude each other. Anything else may go either way.

use rustc_hash::FxHashMap;

use crate::graph::{Binary, Graph, Node, NodeId, Rules, TradeState, Unary};
use crate::syntax::Signal;

/// Past this many cases, a reversal counts as possible.
const MAX_CASES: usize = 256;
const BELOW: u8 = 1;
const EQUAL: u8 = 2;
const ABOVE: u8 = 4;

/// The entry signals that can hold together with the other side's exit, each with that side.
pub(super) fn reversing_sides(graph: &Graph, rules: &Rules) -> Vec<(Signal, &'static str)> {
    let reverses = |position: f32, exit: Option<NodeId>, [entry, rival]: [Option<NodeId>; 2]| {
        let (Some(exit), Some(entry)) = (exit, entry) else { return false };
        // Two entries at once cancel out.
        let goals =
            rival.map(|rival| (rival, false)).into_iter().chain([(exit, true), (entry, true)]);
        Search { graph, constants: constants(graph, position) }.is_satisfiable(goals.collect())
    };
    let Rules { enter_long, exit_long, enter_short, exit_short, .. } = *rules;
    let sides = [
        reverses(1.0, exit_long, [enter_short, enter_long]).then_some((Signal::EnterShort, "long")),
        reverses(-1.0, exit_short, [enter_long, enter_short])
            .then_some((Signal::EnterLong, "short")),
    ];
    sides.into_iter().flatten().collect()
}

/// The value of each node that reads only numbers and `position`.
fn constants(graph: &Graph, position: f32) -> Vec<Option<f32>> {
    let mut values: Vec<Option<f32>> = Vec::new();
    for id in graph.ids() {
        let of = |id: NodeId| values[id.index()];
        values.push(match *graph.node(id) {
            Node::Number(bits) => Some(f32::from_bits(bits)),
            Node::State(TradeState::Position) => Some(position),
            Node::Unary(op, x) => of(x).map(|x| op.of(x)),
            Node::Binary(op, a, b) => of(a).zip(of(b)).map(|(a, b)| op.of(a, b)),
            _ => None,
        });
    }
    values
}

/// One way in which the goals might be met.
#[derive(Clone, Default)]
struct Case {
    /// Nodes, with the truth that each must have.
    goals: Vec<(NodeId, bool)>,
    assumed: FxHashMap<NodeId, bool>,
    /// For a node, others that it is compared with, and the orders that are left for the two.
    orders: FxHashMap<NodeId, Vec<(NodeId, u8)>>,
}

struct Search<'a> {
    graph: &'a Graph,
    constants: Vec<Option<f32>>,
}

impl Search<'_> {
    fn is_satisfiable(&self, goals: Vec<(NodeId, bool)>) -> bool {
        let (mut cases, mut tried) = (vec![Case { goals, ..Case::default() }], 0);
        while let Some(case) = cases.pop() {
            tried += 1;
            if self.is_consistent(case, &mut cases) || tried + cases.len() > MAX_CASES {
                return true;
            }
        }
        false
    }

    /// Follows one case to its end. Where a goal leaves a choice, the other goes into `others`.
    fn is_consistent(&self, mut case: Case, others: &mut Vec<Case>) -> bool {
        while let Some((id, wanted)) = case.goals.pop() {
            let constant = self.constants[id.index()].map(|value| value != 0.0);
            match (constant.or_else(|| case.assumed.insert(id, wanted)), self.graph.node(id)) {
                (Some(known), _) if known != wanted => return false,
                (Some(_), _) => {}
                (_, &Node::Unary(Unary::Not, x)) => case.goals.push((x, !wanted)),
                (_, &Node::Binary(op @ (Binary::And | Binary::Or), a, b)) => {
                    if (op == Binary::And) == wanted {
                        case.goals.extend([(a, wanted), (b, wanted)]);
                    } else if others.len() <= MAX_CASES {
                        let mut other = case.clone();
                        other.goals.push((b, wanted));
                        others.push(other);
                        case.goals.push((a, wanted));
                    }
                }
                (_, &Node::Binary(op, a, b)) => {
                    let outcomes = [(BELOW, 0.0, 1.0), (EQUAL, 0.0, 0.0), (ABOVE, 1.0, 0.0)];
                    let orders = |is_swapped: bool| {
                        let fits = |&(_, a, b): &(u8, f32, f32)| {
                            (if is_swapped { op.of(b, a) } else { op.of(a, b) } != 0.0) == wanted
                        };
                        outcomes.into_iter().filter(fits).map(|(order, ..)| order).sum()
                    };
                    use Binary::{Eq, Ge, Gt, Le, Lt, Ne};
                    if matches!(op, Gt | Lt | Ge | Le | Eq | Ne)
                        && !(self.compare(&mut case, a, b, orders(false))
                            && self.compare(&mut case, b, a, orders(true)))
                    {
                        return false;
                    }
                }
                _ => {}
            }
        }
        true
    }

    /// Takes `a` to be in one of these `orders` to `b`. False if the case says otherwise.
    fn compare(&self, case: &mut Case, a: NodeId, b: NodeId, orders: u8) -> bool {
        let known = case.orders.entry(a).or_default();
        let excludes = |&(other, its_orders): &(NodeId, u8)| match self.constants[other.index()]
            .zip(self.constants[b.index()])
        {
            _ if other == b => orders & its_orders == 0,
            Some((low, high)) if low < high => its_orders & ABOVE == 0 && orders & BELOW == 0,
            Some((high, low)) if low < high => orders & ABOVE == 0 && its_orders & BELOW == 0,
            _ => false,
        };
        let is_excluded = known.iter().any(excludes);
        known.push((b, orders));
        !is_excluded
    }
}
