//! Turns the nodes that read variables or trade state into the code of a close.

use rustc_hash::FxHashMap;
use vm::step::code::{Slot, op, port};

use super::code::{Code, Slots, UNUSED, Value};
use crate::graph::{Binary, Column, Held, Node, NodeId, TradeState, Unary, Variable, Varies};
use crate::plan::field::Field;
use crate::plan::market::Market;

pub struct Lowering<'m, 'a> {
    pub market: &'m mut Market<'a>,
    pub slots: Slots,
    pub chunk: Code,
    pub close: Code,
    /// The words of each row's rings.
    pub ring_words: u64,
    /// The taps of its filters, which cost as operations do.
    pub taps: u32,
    /// The params that choose the masks that it reads.
    pub choosing: u32,
    /// The operands that name the ring of each node whose past is read, once that is laid out.
    pub(super) rings: FxHashMap<NodeId, Value>,
    /// How far back each of those is read.
    pub(super) reaches: FxHashMap<NodeId, u32>,
    values: Vec<Option<Value>>,
    /// The slot of what the bar before left in each variable.
    lefts: FxHashMap<Variable, u32>,
    /// Slots that take a value once the close is worked out.
    pub stores: Vec<(u32, Value)>,
}

impl<'m, 'a> Lowering<'m, 'a> {
    /// Writes the code of every stepped node.
    pub fn new(market: &'m mut Market<'a>) -> Self {
        let (graph, needs) = (market.graph, market.needs);
        let mut lowering = Self {
            market,
            slots: Slots::new(),
            chunk: Code::default(),
            close: Code::default(),
            ring_words: 0,
            taps: 0,
            choosing: 0,
            rings: FxHashMap::default(),
            reaches: FxHashMap::default(),
            values: vec![None; graph.ids().len()],
            lefts: FxHashMap::default(),
            stores: Vec::new(),
        };
        let stepped = || graph.ids().filter(|&id| needs.of(id).stepped);
        stepped().for_each(|id| lowering.note_reach(id));
        for id in stepped() {
            lowering.value(id);
        }
        for variable in graph.variables() {
            let last = graph.last(variable);
            if let Some(&left) = lowering.lefts.get(&variable) {
                let value = lowering.value(last);
                lowering.stores.push((left, value));
            }
        }
        lowering
    }

    /// A node's value at the close. One that reads only the market is loaded where it is first wanted.
    pub fn value(&mut self, id: NodeId) -> Value {
        if let Some(value) = self.values[id.index()] {
            return value;
        }
        let need = self.market.needs.of(id);
        let value = if need.stepped || need.fused { self.compute(id) } else { self.leaf(id) };
        self.values[id.index()] = Some(value);
        if self.reaches.contains_key(&id) {
            let ring = self.ring(id);
            self.close.push(op::RECORD, [value, UNUSED, ring]);
        }
        value
    }

    /// The value of a node that has one already.
    pub fn known(&self, id: NodeId) -> Value {
        self.values[id.index()].expect("inputs come first")
    }

    /// The kind of slot for a word that is worked out from the params that `id` reads.
    pub fn kind(&self, id: NodeId, field: &Field) -> Slot {
        match self.market.graph.params(id) {
            0 => Slot::Literal(field.at(0)),
            _ => Slot::Given,
        }
    }

    /// A slot with such a word.
    pub fn fixed(&mut self, id: NodeId, field: Field) -> Value {
        match self.kind(id, &field) {
            Slot::Literal(bits) => self.slots.literal(bits),
            _ => self.given(field),
        }
    }

    /// A slot with a word that may differ between rows or between batches.
    pub fn given(&mut self, field: Field) -> Value {
        Value::Slot(self.slots.add(Slot::Given, field))
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.close.binary(op, a, b, &self.slots)
    }

    /// 1 where a mask has this bar, and 0 elsewhere.
    pub fn bit(&mut self, mask: Field) -> Value {
        self.choosing |= mask.params();
        let (mask, chunk) = (self.given(mask), self.slots.add(Slot::Temporary, 0.into()));
        let loaded = self.chunk.push(op::MASK, [mask, UNUSED, UNUSED]);
        self.chunk.store(chunk, loaded);
        self.close.push(op::BIT, [Value::Slot(chunk), UNUSED, UNUSED])
    }

    fn leaf(&mut self, id: NodeId) -> Value {
        let graph = self.market.graph;
        match *graph.node(id) {
            Node::Column(Column::Close) => Value::Slot(port::CLOSE),
            Node::Column(column) => {
                self.close.push(op::COLUMN, [self.slots.literal(column as u32), UNUSED, UNUSED])
            }
            Node::BarIndex => self.close.push(op::BAR_INDEX, [UNUSED; 3]),
            _ if graph.varies(id) == Varies::Row => self.fixed(id, self.market.fixed(id).clone()),
            _ if self.market.needs.of(id).logical => {
                let mask = self.market.mask_of(id).id;
                self.bit(mask)
            }
            _ => {
                let series = self.market.source(id);
                let [series, lag] = self.market.read(&series);
                let lag = if lag.max() == 0 { self.slots.literal(0) } else { self.given(lag) };
                let series = self.given(series);
                self.close.push(op::SERIES, [series, lag, UNUSED])
            }
        }
    }

    fn compute(&mut self, id: NodeId) -> Value {
        let node = self.market.graph.node(id);
        let inputs: Vec<_> = node.series_inputs().into_iter().map(|x| self.value(x)).collect();
        match *node {
            Node::State(state) => self.state(state),
            Node::Unary(op, _) => self.close.unary(op, inputs[0]),
            Node::Binary(op, ..) => self.binary(op, inputs[0], inputs[1]),
            Node::Held(kind, _) => self.held(kind, inputs[0]),
            Node::Var { variable, start } => self.left(variable, start),
            Node::Assign { .. } => {
                let mut close = std::mem::take(&mut self.close);
                let value = self.assign(&mut close, id, &inputs);
                self.close = close;
                value
            }
            Node::Past { variable, start, by, .. } => match self.literal_lag(by) {
                Some(0) => inputs[1],
                Some(1) => self.left(variable, start),
                _ => self.past(variable, [start, by], inputs[1]),
            },
            _ => self.indicator(id, &inputs),
        }
    }

    /// A port that the broker writes, and code reads.
    fn port(&mut self, first: u32, end: u32) -> Value {
        self.slots.kinds[first as usize..end as usize].fill(Slot::Carried);
        Value::Slot(first)
    }

    pub fn state(&mut self, state: TradeState) -> Value {
        let port = match state {
            TradeState::Position | TradeState::Positions => port::POSITION,
            TradeState::EntryPrice => port::ENTRY_PRICE,
            TradeState::BarsHeld => port::ENTRY_BAR,
            TradeState::Quantity => port::QUANTITY,
            TradeState::Entries => port::ENTRIES,
            TradeState::Exits => port::EXITS,
            TradeState::LastFill => port::LAST_FILL,
            TradeState::LastPnl => port::LAST_PNL,
            TradeState::ClosedTrades => port::CLOSED_TRADES,
            TradeState::Equity => {
                let inputs =
                    [Value::Slot(port::CLOSE), UNUSED, self.port(port::WORTH, port::CLOSE)];
                return self.close.push(op::EQUITY, inputs);
            }
        };
        let value = self.port(port, port + 1);
        match state {
            TradeState::BarsHeld => self.close.push(op::BARS_HELD, [value, UNUSED, UNUSED]),
            TradeState::Positions => self.close.unary(Unary::Abs, value),
            _ => value,
        }
    }

    /// `at_entry` and its kin.
    fn held(&mut self, kind: Held, x: Value) -> Value {
        let (before, bars_held) = (self.slots.carried(1), self.state(TradeState::BarsHeld));
        let (later, first) = match kind {
            Held::Highest => (self.binary(Binary::Max, Value::Slot(before), x), x),
            Held::Lowest => (self.binary(Binary::Min, Value::Slot(before), x), x),
            Held::AtEntry => {
                let (on_signal, open) = (self.previous(x), self.state(TradeState::Position));
                (Value::Slot(before), self.close.select(open, on_signal, x))
            }
        };
        let value = self.close.select(bars_held, later, first);
        self.stores.push((before, value));
        value
    }

    /// What the bar before left in a variable, or its start if that was not formed by then.
    fn left(&mut self, variable: Variable, start: NodeId) -> Value {
        let left = *self.lefts.entry(variable).or_insert_with(|| self.slots.carried(1));
        let first = self.market.formed([start]).map(|formed| formed.saturating_add(1));
        let inputs = [Value::Slot(left), self.value(start), self.bar(first)];
        self.close.push(op::FROM, inputs)
    }

    /// A slot with a bar's number.
    pub fn bar(&mut self, bar: Field) -> Value {
        if bar.max() <= 1 && bar.params() == 0 {
            self.slots.literal(bar.max())
        } else {
            self.given(bar)
        }
    }

    /// Adds an assignment to `code`, from the variable before it, its value and its test.
    pub fn assign(&mut self, code: &mut Code, id: NodeId, inputs: &[Value]) -> Value {
        let (&[before, value, when], &Node::Assign { value: a, when: b, .. }) =
            (inputs, self.market.graph.node(id))
        else {
            unreachable!("it is an assignment");
        };
        let always = self.slots.number(when).is_some_and(|when| when != 0.0);
        let value = if always { value } else { code.select(when, value, before) };
        match self.market.formed([a, b]) {
            formed if formed.max() == 0 => value,
            formed => code.push(op::FROM, [value, before, self.bar(formed)]),
        }
    }
}
