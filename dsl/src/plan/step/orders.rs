//! What the code leaves for the broker: the rules and settings at a close, and again after a fill.

use rustc_hash::FxHashMap;
use vm::step::code::{Slot, op, port, uses};

use super::code::{Code, UNUSED, Value};
use super::lower::Lowering;
use crate::graph::{AfterFill, Binary, Graph, Node, NodeId, TradeState, Varies};
use crate::plan::rules::{Parts, Rule};

/// The nodes that `roots` read through those that `passes`, inputs first.
fn through(graph: &Graph, roots: &[NodeId], passes: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    let mut read = vec![false; graph.ids().len()];
    roots.iter().for_each(|root| read[root.index()] = true);
    for id in graph.ids().rev() {
        if read[id.index()] && passes(id) {
            graph.node(id).inputs().into_iter().for_each(|input| read[input.index()] = true);
        }
    }
    graph.ids().filter(|id| read[id.index()]).collect()
}

impl Lowering<'_, '_> {
    /// Fills the ports of the rules and the settings. Gives the bits of [`uses`], and the code that
    /// follows a fill.
    pub fn orders(&mut self, parts: &Parts) -> (u32, Code) {
        for side in 0..2 {
            self.rule(port::ENTER + side, &parts.enter[side as usize], Binary::And);
            self.rule(port::EXIT + side, &parts.exit[side as usize], Binary::Or);
        }
        let mut restated = Vec::new();
        for (port, setting) in (port::SETTINGS..).zip(parts.settings) {
            let unset = if port == port::SIZE { 1f32 } else { 0.0 }.to_bits();
            let (kind, initial) = match setting {
                None => (Slot::Literal(unset), unset.into()),
                Some((id, Varies::Row)) => {
                    let field = self.market.fixed(id).clone();
                    (self.kind(id, &field), field)
                }
                Some((id, _)) => {
                    let value =
                        if port == port::SIZE { self.as_if_flat(id) } else { self.value(id) };
                    self.stores.push((port, value));
                    let keeps = self.market.graph.after_fill(id) == AfterFill::Keeps;
                    restated.extend((port != port::SIZE && !keeps).then_some((port, id)));
                    (Slot::Carried, 0.into())
                }
            };
            (self.slots.kinds[port as usize], self.slots.initial[port as usize]) = (kind, initial);
        }
        let features = [
            (!parts.enter[1].is_empty(), uses::SHORTS),
            (parts.settings[..3].iter().any(Option::is_some), uses::LEVELS),
            (!restated.is_empty(), uses::RESTATE),
        ];
        let used = features.into_iter().filter_map(|(used, bit)| used.then_some(bit));
        (used.sum(), self.restate(&restated))
    }

    fn rule(&mut self, port: u32, rule: &Rule, join: Binary) {
        let mut parts: Vec<_> = rule.coded.iter().map(|&id| self.value(id)).collect();
        if !rule.masked.is_empty() {
            let mask = match join {
                Binary::And => self.market.mask_of_all(&rule.masked),
                _ => self.market.mask_of_any(&rule.masked),
            };
            parts.push(self.bit(mask.id));
        }
        match parts.into_iter().reduce(|a, b| self.binary(join, a, b)) {
            Some(value) => self.stores.push((port, value)),
            None => self.slots.kinds[port as usize] = Slot::Literal(0),
        }
    }

    /// A node with `at_entry` and its kin replaced by their arguments. On the bar of a reversal they
    /// describe the old trade, which must not size the new one.
    fn as_if_flat(&mut self, root: NodeId) -> Value {
        let graph = self.market.graph;
        let plain = |id| {
            graph.varies(id) == Varies::Trading
                && matches!(graph.node(id), Node::Unary(..) | Node::Binary(..) | Node::Held(..))
        };
        let mut flat = FxHashMap::<NodeId, Value>::default();
        for id in through(graph, &[root], plain) {
            let differs = |x: NodeId| flat[&x] != self.known(x);
            let value = match *graph.node(id) {
                Node::Held(_, x) => flat[&x],
                Node::Unary(op, x) if plain(id) && differs(x) => self.close.unary(op, flat[&x]),
                Node::Binary(op, a, b) if plain(id) && (differs(a) || differs(b)) => {
                    self.binary(op, flat[&a], flat[&b])
                }
                _ => self.value(id),
            };
            flat.insert(id, value);
        }
        flat[&root]
    }

    /// The code that works some settings out again, each into its port.
    fn restate(&mut self, settings: &[(u32, NodeId)]) -> Code {
        let (graph, mut code) = (self.market.graph, Code::default());
        let roots: Vec<_> = settings.iter().map(|&(_, id)| id).collect();
        let mut values = FxHashMap::<NodeId, Value>::default();
        for id in through(graph, &roots, |id| graph.after_fill(id) == AfterFill::Again) {
            let value = match (graph.after_fill(id), graph.node(id)) {
                (AfterFill::Keeps, _) => self.kept(id),
                (AfterFill::Takes(other), _) => self.kept(other),
                (_, &Node::State(TradeState::BarsHeld)) => {
                    code.push(op::BARS_HELD, [Value::Slot(port::ENTRY_BAR), UNUSED, UNUSED])
                }
                (_, &Node::State(state)) => self.state(state),
                (_, &Node::Unary(op, x)) => code.unary(op, values[&x]),
                (_, &Node::Binary(op, a, b)) => {
                    code.binary(op, values[&a], values[&b], &self.slots)
                }
                (_, node) => {
                    let inputs: Vec<_> = node.inputs().iter().map(|x| values[x]).collect();
                    self.assign(&mut code, id, &inputs)
                }
            };
            values.insert(id, value);
        }
        settings.iter().for_each(|(port, id)| code.store(*port, values[id]));
        code
    }

    /// A slot that has a node's value of the last close.
    fn kept(&mut self, id: NodeId) -> Value {
        let value = self.value(id);
        if self.slots.is_fixed(value) {
            return value;
        }
        let slot = self.slots.carried(1);
        self.stores.push((slot, value));
        Value::Slot(slot)
    }
}
