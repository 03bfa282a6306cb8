//! Tests of the market as bit masks. Logic is put off until a mask is wanted, so that a whole
//! chain of `and`, `not` and delays is one job.

use vm::code::{action, from};
use vm::kernel::Kernel;

use super::{Lagged, Market};
use crate::graph::{Binary, Node, NodeId, Unary};
use crate::plan::code::{Arguments, Code, Operand};
use crate::plan::field::fields;
use crate::plan::table::{Makes, Output};

/// A longer chain is made into a mask, so that reusing it stays cheap.
const MAX_TERMS: usize = 8;

#[derive(Clone, Debug)]
struct Term {
    mask: Lagged,
    negated: bool,
}

/// Whether all of the terms hold, or if `negated`, whether any fails.
#[derive(Clone, Debug, Default)]
pub struct Test {
    terms: Vec<Term>,
    negated: bool,
}

impl Test {
    fn of(mask: Output) -> Self {
        Self { terms: vec![Term { mask: mask.into(), negated: false }], negated: false }
    }

    fn not(mut self) -> Self {
        match &mut self.terms[..] {
            [term] => term.negated ^= true,
            _ => self.negated ^= true,
        }
        self
    }
}

/// Where the first of a pair is above the second, and where it is below.
fn sides(pair: Output) -> [Test; 2] {
    let below = Output { id: pair.id.map(|id| id + 1), ..pair };
    [Test::of(pair), Test::of(below)]
}

fn flip(negated: bool) -> u32 {
    if negated { u32::MAX } else { 0 }
}

impl Market<'_> {
    fn test(&self, id: NodeId) -> Test {
        self.forms[id.index()].test.clone().expect("the needs ask for every test that is read")
    }

    /// The test of a node that is made of comparisons.
    pub fn logical(&mut self, id: NodeId) -> Test {
        match *self.graph.node(id) {
            Node::Unary(Unary::Not, x) => self.test(x).not(),
            Node::Binary(Binary::And, a, b) => self.all([self.test(a), self.test(b)]),
            Node::Binary(Binary::Or, a, b) => self.any([self.test(a), self.test(b)]),
            Node::Binary(op, a, b) => {
                let [above, below] = self.compare(a, b);
                match op {
                    Binary::Gt => above,
                    Binary::Lt => below,
                    Binary::Ge => below.not(),
                    Binary::Le => above.not(),
                    Binary::Ne => self.any([above, below]),
                    _ => self.any([above, below]).not(),
                }
            }
            Node::Delay { input, by } => {
                let mut test = self.test(input);
                test.terms.iter_mut().for_each(|term| term.mask = self.delayed(&term.mask, by));
                test
            }
            _ => unreachable!("only operations and delays are logical"),
        }
    }

    /// The test of any other node.
    pub fn nonzero(&mut self, id: NodeId) -> Test {
        let (mut code, mut arguments) = (Code::default(), Arguments::default());
        let value = self.operand(id, &mut code, &mut arguments);
        let zero = Operand::Leaf(from::SCALAR, arguments.add(fields![0]));
        code.end(action::COMPARE, &[value, zero]);
        let pair = self.formula(&code, arguments, Makes::Masks(2));
        self.any(sides(pair))
    }

    fn compare(&mut self, a: NodeId, b: NodeId) -> [Test; 2] {
        let pair = (a.min(b), a.max(b));
        if !self.compared.contains_key(&pair) {
            let masks = self.comparison(pair.0, pair.1);
            self.compared.insert(pair, masks);
        }
        let [above, below] = sides(self.compared[&pair].clone());
        if a <= b { [above, below] } else { [below, above] }
    }

    fn comparison(&mut self, a: NodeId, b: NodeId) -> Output {
        if let (Some(a), Some(b)) = (self.stored(a).cloned(), self.stored(b).cloned()) {
            let record = [self.read(&a), self.read(&b)].concat();
            let after = a.made.stage.max(b.made.stage);
            let (classifier, makes) = (self.classifier, Makes::Masks(2));
            return self.table.add_near(
                classifier,
                Kernel::Compare,
                &record,
                makes,
                after,
                &[0, 2],
            );
        }
        let (mut code, mut arguments) = (Code::default(), Arguments::default());
        let operands = [a, b].map(|x| self.operand(x, &mut code, &mut arguments));
        code.end(action::COMPARE, &operands);
        self.formula(&code, arguments, Makes::Masks(2))
    }

    fn all(&mut self, tests: impl IntoIterator<Item = Test>) -> Test {
        let mut tests: Vec<_> = tests.into_iter().collect();
        if tests.len() == 1 {
            return tests.remove(0);
        }
        let mut all = Test::default();
        for test in tests {
            let test = if test.negated { Test::of(self.mask(&test)) } else { test };
            all.terms.extend(test.terms);
            if all.terms.len() > MAX_TERMS {
                all = Test::of(self.mask(&all));
            }
        }
        all
    }

    fn any(&mut self, tests: impl IntoIterator<Item = Test>) -> Test {
        self.all(tests.into_iter().map(Test::not)).not()
    }

    /// The mask of where all of `ids` hold.
    pub fn mask_of_all(&mut self, ids: &[NodeId]) -> Output {
        let test = self.all(ids.iter().map(|&id| self.test(id)).collect::<Vec<_>>());
        self.mask(&test)
    }

    /// The mask of where any of `ids` holds.
    pub fn mask_of_any(&mut self, ids: &[NodeId]) -> Output {
        let test = self.any(ids.iter().map(|&id| self.test(id)).collect::<Vec<_>>());
        self.mask(&test)
    }

    /// A node's mask, which then stands in for its chain.
    pub fn mask_of(&mut self, id: NodeId) -> Output {
        let mask = self.mask(&self.test(id));
        self.forms[id.index()].test = Some(Test::of(mask.clone()));
        mask
    }

    fn mask(&mut self, test: &Test) -> Output {
        if let [Term { mask, negated: false }] = &test.terms[..]
            && mask.lag.max() == 0
        {
            return mask.made.clone();
        }
        let (mut record, mut after) =
            (fields![test.terms.len() as u32, flip(test.negated)].to_vec(), 0);
        for Term { mask, negated } in &test.terms {
            self.table.masks.reach(&mask.made.id, mask.lag.max());
            record.extend(fields![&mask.made.id, &mask.lag, flip(*negated)]);
            after = after.max(mask.made.stage);
        }
        self.table.add(self.classifier, Kernel::Logic, &record, Makes::Masks(1), after)
    }
}
