//! The code that the broker runs: whatever reads trade state, and settings that move with the bars.

use rustc_hash::FxHashMap;
use vm::CHUNK;
use vm::broker::uses;
use vm::code::{LIVE_SLOTS, action, from};
use vm::indicator::recurrence::RUNNING_WORDS;
use vm::job::NONE;

use super::code::{Arguments, Code, Operand, Scratch};
use super::field::{Field, fields};
use super::flat::Flat;
use super::market::Market;
use super::rules::Outcome;
use crate::graph::{Node, NodeId, TradeState, Varies, Window};

/// When a stretch of code runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// On the chunks that no other code sees.
    Watch,
    /// Where there may be an order, which may be a reversal.
    Order,
    Hold,
}

/// What all of a strategy's code shares.
pub struct Live {
    pub arguments: Arguments,
    /// The values of trade state that it reads, as bits of [`uses`].
    pub states: u32,
    /// The words of each row's memory.
    pub words: u32,
    first_spill: u32,
    leaves: FxHashMap<NodeId, Operand>,
    /// The action and argument of each indicator of trade state.
    indicators: FxHashMap<NodeId, (u32, u32)>,
    /// What is done with a node's value besides: it may go to a ring, or to a series.
    effects: FxHashMap<NodeId, Vec<(u32, u32)>>,
}

impl Live {
    /// Lays out the memory of every indicator of trade state, `after` so many words. `traced` nodes
    /// go to their series.
    pub fn new(
        market: &mut Market,
        after: u32,
        traced: impl Iterator<Item = (NodeId, Field)>,
    ) -> Self {
        let mut live = Self {
            arguments: Arguments::default(),
            states: 0,
            words: after,
            first_spill: 0,
            leaves: FxHashMap::default(),
            indicators: FxHashMap::default(),
            effects: FxHashMap::default(),
        };
        let (graph, needs) = (market.graph, market.needs);
        let trading =
            graph.ids().filter(|&id| needs.of(id).reached && graph.varies(id) == Varies::Trading);
        let mut looks = Vec::new();
        for id in trading {
            match *graph.node(id) {
                Node::Delay { input, by } => {
                    looks.push((id, vec![input], action::RECALL, [0.into(), market.delay(by)]))
                }
                Node::Window { kind, input, length } => {
                    let look = [(kind as u32).into(), market.length(length)];
                    looks.push(match Window::is_basic(kind as u32) {
                        true => (id, vec![input], action::WINDOW, look),
                        false => (id, vec![input; 2], action::SURVEY, look),
                    });
                }
                Node::Covariance { inputs, length } => {
                    let look = [(Window::Covariance as u32).into(), market.length(length)];
                    looks.push((id, inputs.to_vec(), action::SURVEY, look));
                }
                Node::Held(kind, _) => {
                    let place = live.arguments.add(fields![kind as u32, live.words]);
                    live.indicators.insert(id, (action::HOLD, place));
                    live.words += RUNNING_WORDS;
                    for state in [TradeState::Position, TradeState::BarsHeld] {
                        live.states |= 1 << uses::state_slot(state);
                    }
                }
                Node::Alma { input, length, offset, sigma } => {
                    looks.push((
                        id,
                        vec![input],
                        action::FILTER,
                        market.taps([length, offset, sigma]),
                    ));
                }
                Node::Recurrence { kind, ref inputs, length } => {
                    let smoothing = market.smoothing(kind, inputs, length);
                    let place =
                        live.arguments.add(smoothing.into_iter().chain(fields![live.words]));
                    let action = if kind.is_scan() { action::SCAN } else { action::ADVANCE };
                    live.indicators.insert(id, (action, place));
                    live.words += RUNNING_WORDS;
                }
                _ => {}
            }
        }
        live.words = live.words.next_multiple_of(CHUNK);

        let mut reaches = FxHashMap::default();
        for (_, inputs, _, [_, length]) in &looks {
            for &input in inputs {
                let reach = reaches.entry(input).or_insert(0);
                *reach = length.max().max(*reach);
            }
        }
        let mut rings = FxHashMap::default();
        for (id, inputs, action, look) in looks {
            // A second input's ring follows the look.
            let (place, mut look) = (live.arguments.fields.len() as u32, Some(look));
            for input in inputs {
                let ring = *rings.entry(input).or_insert_with(|| {
                    let record = (action::RECORD, live.arguments.fields.len() as u32);
                    live.effects.entry(input).or_default().push(record);
                    // The chunk being worked out, and the one that a look from it may straddle.
                    let (at, capacity) =
                        (live.words, (reaches[&input] + 2 * CHUNK).next_power_of_two());
                    live.words += capacity + CHUNK;
                    [at, capacity - 1]
                });
                live.arguments.add(
                    ring.map(Field::from).into_iter().chain(look.take().into_iter().flatten()),
                );
            }
            live.indicators.insert(id, (action, place));
        }
        for (id, series) in traced {
            let place = live.arguments.add([series]);
            live.effects.entry(id).or_default().push((action::EMIT, place));
        }
        live.first_spill = live.words / CHUNK;
        live
    }

    pub fn needs_full_broker(&self) -> bool {
        self.indicators.values().any(|&(action, _)| action >= action::SURVEY)
    }

    /// Writes code that keeps the indicators current and works out `outcomes`. Returns its place.
    pub fn section(&mut self, market: &mut Market, role: Role, outcomes: &[Outcome]) -> u32 {
        let graph = market.graph;
        let computed = |id| graph.varies(id) == Varies::Trading || market.needs.of(id).fused;
        let mut wanted = vec![false; graph.ids().len()];
        let roots = outcomes.iter().flat_map(|outcome| &outcome.nodes);
        // What only reads a ring has no state, so it can wait until it is wanted.
        let running = self.indicators.iter().filter(|(_, (action, _))| match *action {
            action::HOLD => role != Role::Watch,
            action => matches!(action, action::ADVANCE | action::SCAN),
        });
        for id in roots.chain(running.map(|(id, _)| id)).chain(self.effects.keys()) {
            wanted[id.index()] = true;
        }
        let mut order = Vec::new();
        for id in graph.ids().rev() {
            // A covariance may keep a ring of the market, whose values are only passed on.
            if wanted[id.index()] && !computed(id) && self.effects.contains_key(&id) {
                order.push((id, false));
            } else if wanted[id.index()] && computed(id) {
                order.push((id, true));
                graph.node(id).series_inputs().into_iter().for_each(|x| wanted[x.index()] = true);
            }
        }

        let (mut code, mut values) = (Code::default(), FxHashMap::default());
        let mut waiting: Vec<_> = outcomes.iter().collect();
        let mut flat = Flat::new(graph, outcomes.iter().filter(|_| role == Role::Order));
        for (id, computed) in order.into_iter().rev() {
            let inputs = if computed { graph.node(id).series_inputs() } else { Vec::new() };
            let inputs: Vec<_> =
                inputs.into_iter().map(|x| self.operand(market, &values, x)).collect();
            let value = match *graph.node(id) {
                _ if !computed => self.operand(market, &values, id),
                Node::State(state) => {
                    self.states |= 1 << uses::state_slot(state);
                    Operand::Leaf(from::SLOT, uses::state_slot(state))
                }
                Node::Unary(op, _) => code.unary(op, inputs[0]),
                Node::Binary(op, ..) => code.binary(op, inputs[0], inputs[1]),
                _ => {
                    let (action, place) = self.indicators[&id];
                    let runs = matches!(action, action::ADVANCE | action::SCAN | action::HOLD);
                    if let (true, &[earlier, _]) = (runs, &inputs[..]) {
                        code.act(action::STORE, uses::EARLIER, Some(earlier));
                    }
                    code.act(action, place, inputs.last().copied().filter(|_| runs))
                }
            };
            values.insert(id, value);
            for &(action, place) in self.effects.get(&id).into_iter().flatten() {
                code.act(action, place, Some(value));
            }
            flat.follow(id, &inputs, &mut code);
            // An outcome is stored as soon as it can be, while its last value is at hand.
            let due = |outcome: &mut &Outcome| outcome.nodes.iter().all(|&node| node <= id);
            for outcome in waiting.extract_if(.., due) {
                self.store(market, &mut code, &values, &flat, outcome);
            }
        }
        waiting
            .into_iter()
            .for_each(|outcome| self.store(market, &mut code, &values, &flat, outcome));
        if code.is_empty() {
            return NONE;
        }
        code.end(action::END, &[]);
        let scratch = Scratch { slots: uses::FREE..LIVE_SLOTS, spills: self.first_spill };
        let (code, spills) = code.assemble(&scratch);
        self.words = self.words.max(spills * CHUNK);
        market.table.constant(code)
    }

    fn store(
        &mut self,
        market: &mut Market,
        code: &mut Code,
        values: &FxHashMap<NodeId, Operand>,
        flat: &Flat,
        outcome: &Outcome,
    ) {
        let operand =
            |&id| flat.setting(outcome, id).unwrap_or_else(|| self.operand(market, values, id));
        let operands = outcome.nodes.iter().map(operand);
        if let Some(value) = operands.reduce(|a, b| code.binary(outcome.join, a, b)) {
            code.act(action::STORE, outcome.slot, Some(value));
        }
    }

    fn operand(
        &mut self,
        market: &mut Market,
        values: &FxHashMap<NodeId, Operand>,
        id: NodeId,
    ) -> Operand {
        let leaf =
            || *self.leaves.entry(id).or_insert_with(|| market.leaf(id, &mut self.arguments));
        values.get(&id).copied().unwrap_or_else(leaf)
    }
}
