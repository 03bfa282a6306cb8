//! Goes through a strategy's nodes, inputs first, and makes each in the form that is needed.

mod indicator;
mod longer;
mod signal;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vm::code::{action, from};
use vm::kernel::Kernel;

use crate::fixed;
use crate::graph::{Graph, Interval, Node, NodeId, Varies, Window};
use crate::plan::classes::Classifier;
use crate::plan::code::{Arguments, Code, Operand};
use crate::plan::field::{Field, fields};
use crate::plan::needs::Needs;
use crate::plan::outside::Feed;
use crate::plan::request::Rows;
use crate::plan::table::{Makes, Output, Table};
use crate::timeline::Timeline;
use signal::Test;

/// A series or a mask, as it was some bars ago.
#[derive(Clone, Debug)]
pub struct Lagged {
    pub made: Output,
    pub lag: Field,
}

impl From<Output> for Lagged {
    fn from(made: Output) -> Self {
        Self { made, lag: 0.into() }
    }
}

/// What is known of a node so far.
#[derive(Clone, Default)]
pub struct Forms {
    /// The bits of a value that is fixed for a row.
    fixed: Option<Field>,
    formed: Option<Field>,
    series: Option<Lagged>,
    pub test: Option<Test>,
}

pub struct Market<'a> {
    pub graph: &'a Graph,
    pub classifier: &'a Classifier<'a>,
    pub needs: &'a Needs,
    pub timeline: &'a Timeline,
    /// A copy of the graph, for the work on longer bars.
    pub shared_graph: Option<Arc<Graph>>,
    /// Where the plan has that work, by its interval and the params that it reads.
    pub longer: FxHashMap<(Interval, u32), usize>,
    pub table: &'a mut Table,
    pub forms: Vec<Forms>,
    /// The masks of each pair that has been compared.
    pub compared: FxHashMap<(NodeId, NodeId), Output>,
}

impl<'a> Market<'a> {
    pub fn new(
        graph: &'a Graph,
        classifier: &'a Classifier<'a>,
        needs: &'a Needs,
        timeline: &'a Timeline,
        table: &'a mut Table,
    ) -> Self {
        let forms = vec![Forms::default(); graph.ids().len()];
        Self {
            graph,
            classifier,
            needs,
            timeline,
            shared_graph: None,
            longer: FxHashMap::default(),
            table,
            forms,
            compared: FxHashMap::default(),
        }
    }

    /// Plans every node that reads no variable and no trade state. `None` if the table fills up.
    pub fn compute(&mut self) -> Option<()> {
        for (id, formed) in self.formed_by_timeline() {
            self.forms[id.index()].formed = Some(formed);
        }
        for id in self.graph.ids().filter(|&id| self.needs.of(id).reached) {
            let need = self.needs.of(id);
            if self.graph.varies(id) == Varies::Row {
                self.forms[id.index()].fixed = Some(self.evaluate(id));
            }
            if self.forms[id.index()].formed.is_none() {
                self.forms[id.index()].formed = Some(self.first_formed(id));
            }
            if need.logical && need.test {
                self.forms[id.index()].test = Some(self.logical(id));
            }
            if need.series {
                self.forms[id.index()].series = Some(self.materialise(id));
            }
            if need.test && !need.logical {
                self.forms[id.index()].test = Some(self.nonzero(id));
            }
            if self.table.is_full() {
                return None;
            }
        }
        Some(())
    }

    /// The series that holds a node's values. The stepping broker fills that of one of its own.
    pub fn keep(&mut self, id: NodeId) -> Field {
        match self.graph.varies(id) {
            Varies::Variable | Varies::Trading => self.row_series(1),
            _ => self.unlagged(id).id,
        }
    }

    /// The first of `count` series that each row has to itself.
    pub fn row_series(&mut self, count: u32) -> Field {
        let each = self.classifier.each();
        let ids = (0..each.count()).map(|_| self.table.series.add(count, u32::MAX)).collect();
        Field::new(each, ids)
    }

    pub fn fixed(&self, id: NodeId) -> &Field {
        self.forms[id.index()].fixed.as_ref().expect("a length or a setting is fixed for a row")
    }

    pub fn length(&self, id: NodeId) -> Field {
        self.fixed(id).map(|bits| fixed::length(f32::from_bits(bits)))
    }

    /// A delay past the last bar only ever sees the first, so it is cut there.
    pub fn delay(&self, id: NodeId) -> Field {
        self.fixed(id).map(|bits| fixed::delay(f32::from_bits(bits)).min(self.table.bars))
    }

    /// The first bar on which all of `ids` are formed.
    pub fn formed(&self, ids: impl IntoIterator<Item = NodeId>) -> Field {
        let each = ids.into_iter().filter_map(|id| self.forms[id.index()].formed.as_ref());
        each.fold(0.into(), |all, formed| match (&all, formed) {
            (Field::Same(0), only) | (only, Field::Same(0)) => only.clone(),
            _ => all.zip(formed, self.classifier, u32::max),
        })
    }

    /// The first bar whose entry signals count.
    pub fn warmup(&self, rows: &Rows) -> Field {
        rows.warmup.map_or_else(|| self.formed(rows.rules.nodes()), Field::from)
    }

    fn first_formed(&self, id: NodeId) -> Field {
        let node = self.graph.node(id);
        let inputs = self.formed(node.series_inputs());
        match fixed::lookback(node) {
            None => inputs,
            Some((argument, bars)) => {
                let later = self.fixed(argument).map(|bits| bars(f32::from_bits(bits)));
                inputs.zip(&later, self.classifier, u32::saturating_add)
            }
        }
    }

    fn evaluate(&self, id: NodeId) -> Field {
        let number = f32::from_bits;
        match *self.graph.node(id) {
            Node::Number(bits) => bits.into(),
            Node::Interval(_) => 0.into(),
            Node::Param(index) => Field::param(self.classifier, index),
            Node::Unary(op, x) => self.fixed(x).map(|x| op.of(number(x)).to_bits()),
            Node::Binary(op, a, b) => {
                let of = |a, b| op.of(number(a), number(b)).to_bits();
                self.fixed(a).zip(self.fixed(b), self.classifier, of)
            }
            _ => unreachable!("only numbers, params and operations on them are fixed for a row"),
        }
    }

    fn materialise(&mut self, id: NodeId) -> Lagged {
        let plain = self.needs.of(id).logical || self.graph.varies(id) == Varies::Row;
        match *self.graph.node(id) {
            Node::Delay { input, by } if !plain => self.delayed(self.series(input), by),
            Node::Window { kind, input, length } => self.window(kind, [input; 2], length).into(),
            Node::Covariance { inputs, length } => {
                self.window(Window::Covariance, inputs, length).into()
            }
            Node::Path { kind, ref inputs, ref settings } => {
                self.follow(kind, inputs, settings).into()
            }
            Node::On { interval, input } => self.gather(interval, input).into(),
            Node::Recurrence { kind, ref inputs, length } => {
                self.smooth(kind, inputs, length).into()
            }
            Node::Alma { input, length, offset, sigma } => {
                self.filter(input, [length, offset, sigma]).into()
            }
            _ => {
                let (mut code, mut arguments) = (Code::default(), Arguments::default());
                let value = match self.graph.node(id) {
                    Node::Unary(..) | Node::Binary(..) if !plain => {
                        self.expand(id, &mut code, &mut arguments)
                    }
                    _ => self.leaf(id, &mut arguments),
                };
                code.end(action::END, &[value]);
                self.formula(&code, arguments, Makes::Series).into()
            }
        }
    }

    pub fn delayed(&self, value: &Lagged, by: NodeId) -> Lagged {
        let sum = |a: u32, b: u32| (a + b).min(self.table.bars);
        Lagged { lag: value.lag.zip(&self.delay(by), self.classifier, sum), ..value.clone() }
    }

    pub fn stored(&self, id: NodeId) -> Option<&Lagged> {
        self.forms[id.index()].series.as_ref()
    }

    pub fn series(&self, id: NodeId) -> &Lagged {
        self.stored(id).expect("the needs ask for every series that is read")
    }

    /// The two words by which a job reads a series.
    pub fn read(&mut self, series: &Lagged) -> [Field; 2] {
        self.table.series.reach(&series.made.id, series.lag.max());
        fields![&series.made.id, &series.lag]
    }

    pub fn series_operand(&mut self, series: &Lagged, arguments: &mut Arguments) -> Operand {
        arguments.stage = arguments.stage.max(series.made.stage);
        arguments.series.push(arguments.fields.len());
        Operand::Leaf(from::SERIES, arguments.add(self.read(series)))
    }

    /// A node's series with no lag, for kernels that read whole aligned runs.
    pub fn unlagged(&mut self, id: NodeId) -> Output {
        let series = self.series(id).clone();
        if series.lag.max() == 0 {
            return series.made;
        }
        let (mut code, mut arguments) = (Code::default(), Arguments::default());
        let value = self.series_operand(&series, &mut arguments);
        code.end(action::END, &[value]);
        self.formula(&code, arguments, Makes::Series)
    }

    /// How code reads a node that it does not compute itself.
    pub fn leaf(&mut self, id: NodeId, arguments: &mut Arguments) -> Operand {
        match *self.graph.node(id) {
            Node::Column(column) => Operand::Leaf(from::COLUMN, column as u32),
            Node::BarIndex => Operand::Leaf(from::BAR_INDEX, 0),
            _ if self.graph.varies(id) == Varies::Row => {
                Operand::Leaf(from::SCALAR, arguments.add(fields![self.fixed(id)]))
            }
            _ if self.needs.of(id).logical => {
                let mask = self.mask_of(id);
                arguments.stage = arguments.stage.max(mask.stage);
                arguments.reads_mask = true;
                Operand::Leaf(from::MASK, arguments.add([mask.id]))
            }
            _ => {
                let series = self.source(id);
                self.series_operand(&series, arguments)
            }
        }
    }

    /// The series from which code loads a node.
    pub fn source(&mut self, id: NodeId) -> Lagged {
        match *self.graph.node(id) {
            Node::Input(ref name) => self.feed(Feed::Input(name.clone())).into(),
            Node::Clock(part) => self.feed(Feed::Clock(part, self.graph.zone.clone())).into(),
            _ => self.series(id).clone(),
        }
    }

    /// A node in a formula: computed there if it is fused, and read if not.
    pub fn operand(&mut self, id: NodeId, code: &mut Code, arguments: &mut Arguments) -> Operand {
        if self.needs.of(id).fused {
            self.expand(id, code, arguments)
        } else {
            self.leaf(id, arguments)
        }
    }

    fn expand(&mut self, id: NodeId, code: &mut Code, arguments: &mut Arguments) -> Operand {
        match *self.graph.node(id) {
            Node::Unary(op, x) => {
                let x = self.operand(x, code, arguments);
                code.unary(op, x)
            }
            Node::Binary(op, a, b) => {
                let [a, b] = [a, b].map(|x| self.operand(x, code, arguments));
                code.binary(op, a, b)
            }
            _ => unreachable!("only arithmetic is fused"),
        }
    }

    pub fn formula(&mut self, code: &Code, arguments: Arguments, makes: Makes) -> Output {
        let code = code.assemble();
        self.table.weigh(arguments.stage + 1, Kernel::Formula, code.len() as u32);
        let computed = makes == Makes::Series && !arguments.reads_mask;
        let makes = if computed { Makes::Computed(code.len() as u32) } else { makes };
        let mut record = arguments.fields;
        record.insert(0, self.table.constant(code).into());
        let reads: Vec<_> = arguments.series.iter().map(|place| place + 1).collect();
        self.table.add_near(
            self.classifier,
            Kernel::Formula,
            &record,
            makes,
            arguments.stage,
            &reads,
        )
    }
}
