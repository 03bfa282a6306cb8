//! Interval arithmetic: bounds on the nodes that are fixed for a row, over many rows at once.
//!
//! Rounding keeps order, so the language's own `f32` operations at the ends of their operands'
//! intervals give safe ends for the result. Single values give a single, exact result.

use crate::graph::{Binary, Graph, Node, NodeId, Unary};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Interval {
    pub lo: f32,
    pub hi: f32,
}

impl Interval {
    const ANY: Self = Self { lo: f32::MIN, hi: f32::MAX };

    fn point(value: f32) -> Self {
        Self { lo: value, hi: value }
    }

    /// Around `values`, or anything at all if one overflows, since an overflow gives 0.
    fn around<const N: usize>(values: [f32; N]) -> Self {
        let lo = values.into_iter().fold(f32::MAX, f32::min);
        let hi = values.into_iter().fold(f32::MIN, f32::max);
        if values.iter().all(|value| value.is_finite()) { Self { lo, hi } } else { Self::ANY }
    }

    fn test(truth: Option<bool>) -> Self {
        truth.map_or(Self { lo: 0.0, hi: 1.0 }, |truth| Self::point(truth.into()))
    }

    /// Whether every value is true, or every value false.
    fn truth(self) -> Option<bool> {
        decided(self.lo > 0.0 || self.hi < 0.0, self.lo == 0.0 && self.hi == 0.0)
    }

    fn unary(self, op: Unary) -> Self {
        let (at_lo, at_hi) = (op.of(self.lo), op.of(self.hi));
        match op {
            _ if self.lo == self.hi => Self::point(at_lo),
            Unary::Not => Self::test(self.truth().map(|truth| !truth)),
            Unary::Abs if self.truth().is_none() => Self::around([0.0, at_lo, at_hi]),
            Unary::Neg | Unary::Abs | Unary::Sqrt | Unary::Floor | Unary::Round => {
                Self::around([at_lo, at_hi])
            }
            // The logarithm is not exactly rounded, so it may be a step out of order.
            Unary::Log if self.lo > 0.0 => Self::around([at_lo.next_down(), at_hi.next_up()]),
            // The same goes for this, which overflows a little later.
            Unary::Exp if self.hi < 88.0 => Self::around([at_lo.next_down(), at_hi.next_up()]),
            Unary::Log | Unary::Exp => Self::ANY,
        }
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        let (a, b) = (self, other);
        let corners = |f: fn(f32, f32) -> f32| {
            Self::around([f(a.lo, b.lo), f(a.lo, b.hi), f(a.hi, b.lo), f(a.hi, b.hi)])
        };
        let apart = a.hi < b.lo || b.hi < a.lo;
        let either_is = |truth| a.truth() == Some(truth) || b.truth() == Some(truth);
        let both_are = |truth| a.truth() == Some(truth) && b.truth() == Some(truth);
        match op {
            _ if a.lo == a.hi && b.lo == b.hi => Self::point(op.of(a.lo, b.lo)),
            Binary::Add => corners(|a, b| a + b),
            Binary::Sub => corners(|a, b| a - b),
            Binary::Mul => corners(|a, b| a * b),
            Binary::Div => match b.truth() {
                Some(true) => corners(|a, b| a / b),
                Some(false) => Self::point(0.0),
                None => Self::ANY,
            },
            Binary::Pow => Self::ANY,
            Binary::Min => corners(f32::min),
            Binary::Max => corners(f32::max),
            Binary::Gt => Self::test(decided(a.lo > b.hi, a.hi <= b.lo)),
            Binary::Ge => Self::test(decided(a.lo >= b.hi, a.hi < b.lo)),
            Binary::Lt => b.binary(Binary::Gt, a),
            Binary::Le => b.binary(Binary::Ge, a),
            Binary::Eq => Self::test(decided(false, apart)),
            Binary::Ne => Self::test(decided(apart, false)),
            Binary::And => Self::test(decided(both_are(true), either_is(false))),
            Binary::Or => Self::test(decided(either_is(true), both_are(false))),
        }
    }
}

fn decided(always: bool, never: bool) -> Option<bool> {
    (always || never).then_some(always)
}

/// Works out the intervals of chosen nodes, for one box of params after another.
pub(crate) struct Intervals<'a> {
    graph: &'a Graph,
    needed: Vec<NodeId>,
    values: Vec<Interval>,
}

impl<'a> Intervals<'a> {
    /// Covers `roots`, which are fixed for a row, and all that they read.
    pub fn new(graph: &'a Graph, roots: impl IntoIterator<Item = NodeId>) -> Self {
        let reached = graph.reached(roots);
        let needed = graph.ids().filter(|id| reached[id.index()]).collect();
        Self { graph, needed, values: vec![Interval::default(); reached.len()] }
    }

    /// How many nodes are covered.
    pub fn len(&self) -> usize {
        self.needed.len()
    }

    pub fn set_params(&mut self, param: impl Fn(usize) -> Interval) {
        for &id in &self.needed {
            self.values[id.index()] = match *self.graph.node(id) {
                Node::Number(bits) => Interval::point(f32::from_bits(bits)),
                Node::Param(index) => param(index.into()),
                Node::Unary(op, x) => self.of(x).unary(op),
                Node::Binary(op, a, b) => self.of(a).binary(op, self.of(b)),
                _ => Interval::ANY,
            };
        }
    }

    pub fn of(&self, id: NodeId) -> Interval {
        self.values[id.index()]
    }

    /// Whether all the `tests` hold in every row of the box, or one of them fails in every row.
    pub fn all_true(&self, tests: impl Iterator<Item = NodeId>) -> Option<bool> {
        tests.fold(Interval::point(1.0), |all, test| all.binary(Binary::And, self.of(test))).truth()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_within_its_interval() {
        let values = [f32::MIN, -1e20, -3.0, -1e-40, 0.0, 1e-40, 0.5, 1.0, 3.0, 1e20, f32::MAX];
        let stretches = || {
            let ends = (0..values.len()).flat_map(|i| (i..values.len()).map(move |j| (i, j)));
            ends.map(|(i, j)| (Interval { lo: values[i], hi: values[j] }, &values[i..=j]))
        };
        let holds = |within: Interval, value| within.lo <= value && value <= within.hi;
        for (a, xs) in stretches() {
            for &op in Unary::ALL {
                assert!(xs.iter().all(|&x| holds(a.unary(op), op.of(x))), "{op:?} {a:?}");
            }
            for (b, ys) in stretches() {
                for &op in Binary::ALL {
                    let within = a.binary(op, b);
                    let all = xs.iter().all(|&x| ys.iter().all(|&y| holds(within, op.of(x, y))));
                    assert!(all, "{op:?} {a:?} {b:?}");
                }
            }
        }
    }
}
