//! The code and the rings of stepped delays, windows, filters and recurrences.

use vm::indicator::filter::tap_count;
use vm::step::code::op;
use vm::step::{recurrence_size, window_size};

use super::code::{UNUSED, Value};
use super::lower::Lowering;
use crate::fixed;
use crate::graph::{Node, NodeId, Variable, Window};

impl Lowering<'_, '_> {
    /// A lag that is the same in every row of every batch.
    pub(super) fn literal_lag(&self, by: NodeId) -> Option<u32> {
        let lag = fixed::delay(f32::from_bits(self.market.fixed(by).at(0)));
        (self.market.graph.params(by) == 0).then_some(lag)
    }

    /// Notes how much of another node's past this one reads. One bar needs no ring.
    pub(super) fn note_reach(&mut self, id: NodeId) {
        let graph = self.market.graph;
        let (input, bars) = match *graph.node(id) {
            Node::Delay { by, .. } | Node::Past { by, .. }
                if matches!(self.literal_lag(by), Some(0 | 1)) =>
            {
                return;
            }
            Node::Delay { input, by } => (input, self.market.delay(by).max()),
            Node::Past { variable, by, .. } => (graph.last(variable), self.market.delay(by).max()),
            Node::Alma { input, length, .. } => {
                (input, tap_count(self.market.length(length).max()))
            }
            _ => return,
        };
        let reach = self.reaches.entry(input).or_insert(0);
        *reach = bars.max(*reach);
    }

    /// The first of so many new words in each row's rings, in a slot.
    fn reserve(&mut self, words: u32) -> Value {
        self.ring_words += u64::from(words);
        // An arena that this overflows is refused when it is laid out.
        self.given(((self.ring_words - u64::from(words)) as u32).into())
    }

    /// The operands that name the ring of a node's latest values.
    pub(super) fn ring(&mut self, id: NodeId) -> Value {
        if !self.rings.contains_key(&id) {
            let capacity = (self.reaches[&id] + 1).next_power_of_two();
            let first = self.reserve(capacity);
            self.given((capacity - 1).into());
            self.rings.insert(id, first);
        }
        self.rings[&id]
    }

    pub(super) fn previous(&mut self, x: Value) -> Value {
        self.close.push(op::PREVIOUS, [x, UNUSED, Value::Slot(self.slots.carried(1))])
    }

    fn recall(&mut self, input: NodeId, by: NodeId) -> Value {
        let inputs = [self.given(self.market.delay(by)), UNUSED, self.ring(input)];
        self.close.push(op::RECALL, inputs)
    }

    /// What an earlier bar left in a variable. `now` is the variable at this line.
    pub(super) fn past(
        &mut self,
        variable: Variable,
        [start, by]: [NodeId; 2],
        now: Value,
    ) -> Value {
        let (lag, classifier) = (self.market.delay(by), self.market.classifier);
        let first = self.market.formed([start]).zip(&lag, classifier, u32::saturating_add);
        let left = self.recall(self.market.graph.last(variable), by);
        let inputs = [left, self.value(start), self.given(first)];
        let past = self.close.push(op::FROM, inputs);
        if self.literal_lag(by).is_some() {
            return past;
        }
        let lags = self.given(lag.map(|lag| (lag as f32).to_bits()));
        self.close.select(lags, past, now)
    }

    pub(super) fn indicator(&mut self, id: NodeId, inputs: &[Value]) -> Value {
        let (a, b) = (inputs[0], inputs[inputs.len() - 1]);
        match *self.market.graph.node(id) {
            Node::Delay { input, by } => match self.literal_lag(by) {
                Some(0) => a,
                Some(1) => self.previous(a),
                _ => self.recall(input, by),
            },
            Node::Window { kind, length, .. } => self.window(kind, [a, b], length),
            Node::Covariance { length, .. } => self.window(Window::Covariance, [a, b], length),
            Node::Alma { input, length, offset, sigma } => {
                let [place, count] = self.market.taps([length, offset, sigma]);
                self.taps += count.max();
                let inputs = [self.given(place), self.given(count), self.ring(input)];
                self.close.push(op::FILTER, inputs)
            }
            Node::Recurrence { kind, ref inputs, length } => {
                let [_, first, bars, weight @ ..] = self.market.smoothing(kind, inputs, length);
                let first = first.map(|first| first.min(1 << 29));
                let seeded = first.zip(&bars, self.market.classifier, u32::saturating_add);
                let first = self.given(first);
                self.given(seeded);
                for field in weight {
                    self.slots.add(self.kind(length, &field), field);
                }
                self.slots.carried(recurrence_size(kind));
                self.close.push(op::RECURRENCE + kind as u32, [a, b, first])
            }
            ref node => unreachable!("{node:?} reads only the market"),
        }
    }

    fn window(&mut self, kind: Window, [a, b]: [Value; 2], length: NodeId) -> Value {
        let lengths = self.market.length(length);
        let (state, words) = window_size(kind, lengths.max());
        let first = self.reserve(words);
        self.slots.add(self.kind(length, &lengths), lengths);
        self.slots.carried(state);
        self.close.push(op::WINDOW + kind as u32, [a, b, first])
    }
}
