//! Sorts a strategy's rules and settings by how a broker can follow them, and chooses the broker.

use rustc_hash::FxHashSet;

use super::request::{Request, Rows};
use crate::graph::{Binary, Graph, Node, NodeId, Rules, TradeState, Varies};

/// An exit once `bars_held` is above a value that is fixed for the row, or has reached it.
#[derive(Clone, Copy)]
pub struct TimeLimit {
    pub limit: NodeId,
    inclusive: bool,
}

impl TimeLimit {
    /// More bars than any data has.
    pub const NEVER: u32 = 1 << 27;

    fn of(graph: &Graph, id: NodeId) -> Option<Self> {
        let (op, held, limit) = match *graph.node(id) {
            Node::Binary(op @ (Binary::Gt | Binary::Ge), held, limit)
            | Node::Binary(op @ (Binary::Lt | Binary::Le), limit, held) => (op, held, limit),
            _ => return None,
        };
        let timed = *graph.node(held) == Node::State(TradeState::BarsHeld);
        let inclusive = matches!(op, Binary::Ge | Binary::Le);
        (timed && graph.varies(limit) == Varies::Row).then_some(Self { limit, inclusive })
    }

    /// The fewest bars held at which it holds.
    pub fn bars(self, limit: f32) -> u32 {
        let holds = |bars: u32| bars as f32 > limit || self.inclusive && bars as f32 == limit;
        // Past 2^24, some counts below the limit round up to it.
        let whole = (limit as u32).min(Self::NEVER);
        let near = whole - (whole >> 23)..Self::NEVER;
        near.into_iter().find(|&bars| holds(bars)).unwrap_or(Self::NEVER)
    }
}

/// A rule, cut at its outermost `and`s or `or`s.
#[derive(Default)]
pub struct Rule {
    pub masked: Vec<NodeId>,
    /// Only for the scanning broker.
    pub timed: Vec<TimeLimit>,
    pub coded: Vec<NodeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Cut {
    Whole,
    Masked,
    /// With time limits too.
    Timed,
}

impl Rule {
    fn new(graph: &Graph, root: Option<NodeId>, join: Binary, cut: Cut) -> Self {
        let (mut rule, mut seen) = (Self::default(), FxHashSet::default());
        let mut open: Vec<_> = root.into_iter().collect();
        while let Some(id) = open.pop() {
            let time_limit =
                TimeLimit::of(graph, id).filter(|_| cut == Cut::Timed && join == Binary::Or);
            match (graph.node(id), time_limit) {
                _ if !seen.insert(id) => {}
                _ if graph.varies(id) <= Varies::Market => rule.masked.push(id),
                (_, Some(time_limit)) => rule.timed.push(time_limit),
                (&Node::Binary(op, a, b), _) if op == join && cut != Cut::Whole => {
                    open.extend([a, b])
                }
                _ => rule.coded.push(id),
            }
        }
        rule
    }

    pub fn is_empty(&self) -> bool {
        self.masked.is_empty() && self.timed.is_empty() && self.coded.is_empty()
    }
}

/// A strategy's rules and settings, as the broker takes them. Sides are long, then short.
#[derive(Default)]
pub struct Parts {
    pub enter: [Rule; 2],
    pub exit: [Rule; 2],
    /// Trail, stop, target and size.
    pub settings: [Option<(NodeId, Varies)>; 4],
}

impl Parts {
    fn new(graph: &Graph, rules: &Rules, cut: Cut) -> Self {
        let rule = |join| move |root| Rule::new(graph, root, join, cut);
        let settings = [rules.trail_stop, rules.stop_loss, rules.take_profit, rules.size];
        Self {
            enter: [rules.enter_long, rules.enter_short].map(rule(Binary::And)),
            exit: [rules.exit_long, rules.exit_short].map(rule(Binary::Or)),
            settings: settings.map(|id| id.map(|id| (id, graph.varies(id)))),
        }
    }

    /// The settings that are not fixed, each with its number.
    pub fn moving(&self) -> impl Iterator<Item = (u32, NodeId, Varies)> {
        let all =
            (0..).zip(self.settings).filter_map(|(number, set)| Some((number, set?.0, set?.1)));
        all.filter(|&(_, _, varies)| varies != Varies::Row)
    }

    /// The nodes that are wanted as tests.
    pub fn masked(&self) -> impl Iterator<Item = NodeId> {
        self.enter.iter().chain(&self.exit).flat_map(|rule| rule.masked.iter().copied())
    }

    /// The nodes that the broker's code works out.
    pub fn coded(&self) -> impl Iterator<Item = NodeId> {
        let rules = self.enter.iter().chain(&self.exit).flat_map(|rule| rule.coded.iter().copied());
        rules.chain(self.moving().map(|(_, id, _)| id))
    }
}

/// The first part of a rule or a setting that the scanning broker cannot follow, if there is one.
/// Rows and engines have no say in this, so that a run has the bits of its sweep.
pub fn cause_of_stepping(graph: &Graph, rules: &Rules) -> Option<NodeId> {
    Parts::new(graph, rules, Cut::Timed)
        .coded()
        .filter(|&id| graph.varies(id) > Varies::Market)
        .min()
}

/// What each broker is to follow.
#[derive(Default)]
pub struct Brokers {
    pub scanned: Option<Parts>,
    /// Scanned rows are stepped too where a kept node reads their trade state.
    pub stepped: Parts,
}

impl Brokers {
    pub fn new(&Rows { graph, rules, .. }: &Rows, request: &Request) -> Self {
        if !request.trade {
            return Self::default();
        }
        let scans = cause_of_stepping(graph, rules).is_none();
        let steps = !scans || request.keep.iter().any(|&id| graph.varies(id) == Varies::Trading);
        let cut = if request.shortcuts.split_rules { Cut::Masked } else { Cut::Whole };
        Self {
            scanned: scans.then(|| Parts::new(graph, rules, Cut::Timed)),
            stepped: if steps { Parts::new(graph, rules, cut) } else { Parts::default() },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_limit_is_the_first_count_for_which_its_comparison_holds() {
        let limit = Graph::default().number(0.0);
        let bars = |inclusive, value| TimeLimit { limit, inclusive }.bars(value);
        assert_eq!([-3.0, 0.0, 2.5, 3.0].map(|value| bars(false, value)), [0, 1, 3, 4]);
        assert_eq!([-3.0, 0.0, 2.5, 3.0].map(|value| bars(true, value)), [0, 0, 3, 3]);
        assert_eq!([false, true].map(|inclusive| bars(inclusive, 9e7)), [90_000_005, 89_999_996]);
        assert_eq!(bars(false, 1e30), TimeLimit::NEVER);
    }
}
