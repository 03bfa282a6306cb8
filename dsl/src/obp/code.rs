//! From the graph to the stack machine's instructions.
//!
//! Each node is worked out once a bar, as an indicator's slot requires. Its code goes inside that
//! of its one user, or ahead into a local if it has several or the stack would grow too deep.

use super::file::{
    Fault, File, MAX_CAPACITY, MAX_INSTRUCTIONS, MAX_STACK, MAX_STATE_FLOATS, PARTS_A_UNIT, Slot,
    instruction, op,
};
use super::lacks::lacking;
use crate::fixed;
use crate::graph::{
    Binary, Column, Graph, Node, NodeId, Recurrence, Rules, TradeState, Unary, Varies, Window,
};
use crate::interval::{Interval, Intervals};
use crate::program::Program;
use crate::space::Axis;

const LACKING: &str = "what the machine lacks has been refused";
const ENTRY_PRICE: u32 = 2;
const EQUITY: u32 = 3;

/// Instructions that leave one value on the stack.
#[derive(Clone, Default)]
struct Fragment {
    code: Vec<u32>,
    peak_stack: u32,
}

/// What a node becomes: an opcode that takes `inputs` from the stack.
struct Form {
    inputs: Vec<NodeId>,
    opcode: u32,
    operand: Operand,
}

impl Form {
    /// Whether it reads prices or money from the machine, and so gives parts of a unit.
    fn is_in_parts(&self) -> bool {
        let is_price = |series: u32| series != Column::Volume as u32;
        match (self.opcode, &self.operand) {
            (op::SERIES, &Operand::Plain(series)) => is_price(series),
            (op::LAGGED_SERIES, &Operand::Plain(source))
            | (_, &Operand::Slot(Slot::Direct { source, .. })) => is_price(source >> 16),
            (op::CONTEXT, Operand::Plain(ENTRY_PRICE | EQUITY)) => true,
            (_, operand) => matches!(operand, Operand::Slot(Slot::Atr)),
        }
    }
}

enum Operand {
    Plain(u32),
    Constant(f32),
    Slot(Slot),
}

pub(super) struct Emitter<'a> {
    graph: &'a Graph,
    rules: &'a Rules,
    /// Over the declared ranges and the defaults.
    lengths: Intervals<'a>,
    file: File,
}

impl<'a> Emitter<'a> {
    pub fn new(program: &Program, defaults: &[f32], graph: &'a Graph, rules: &'a Rules) -> Self {
        let fixed = graph.ids().filter(|&id| graph.varies(id) == Varies::Row);
        let mut lengths = Intervals::new(graph, fixed);
        lengths.set_params(|index| {
            let axis = Axis::declared(&program.params[index]);
            let Interval { lo, hi } = axis.interval((0, axis.len() - 1));
            Interval { lo: lo.min(defaults[index]), hi: hi.max(defaults[index]) }
        });
        Self { graph, rules, lengths, file: File::default() }
    }

    /// The file, which is whole only if there are no faults.
    pub fn emit(mut self) -> (File, Vec<(NodeId, Fault)>) {
        let (mut faults, mut forms) = (Vec::new(), Vec::new());
        let mut users = vec![0; self.graph.ids().len()];
        self.rules.nodes().for_each(|root| users[root.index()] += 1);
        for id in self.graph.ids().rev() {
            if users[id.index()] == 0 {
                continue;
            }
            let form = self.form(id).unwrap_or_else(|fault| {
                faults.push((id, fault));
                Form { inputs: self.graph.node(id).inputs(), opcode: 0, operand: Operand::Plain(0) }
            });
            form.inputs.iter().for_each(|input| users[input.index()] += 1);
            forms.push((id, form));
        }

        let mut fragments = vec![Fragment::default(); users.len()];
        // The rules and the halt.
        let mut instructions = self.rules.nodes().count() + 1;
        for (id, form) in forms.into_iter().rev() {
            let mut fragment = Fragment { code: Vec::new(), peak_stack: 1 };
            for (below, input) in (0..).zip(&form.inputs) {
                let input = &fragments[input.index()];
                fragment.code.extend(&input.code);
                fragment.peak_stack = fragment.peak_stack.max(below + input.peak_stack);
            }
            let is_in_parts = form.is_in_parts();
            fragment.code.push(instruction(form.opcode, self.operand(form.operand)));
            if is_in_parts {
                let parts =
                    instruction(op::CONSTANT, self.operand(Operand::Constant(PARTS_A_UNIT)));
                fragment.code.extend([parts, instruction(binary_opcode(Binary::Div), 0)]);
                fragment.peak_stack = fragment.peak_stack.max(2);
                instructions += 2;
            }
            let users = users[id.index()];
            if fragment.code.len() > 1 && (users > 1 || fragment.peak_stack == MAX_STACK) {
                fragment = self.set_aside(&fragment);
                instructions += 2;
            }
            instructions += if fragment.code.len() == 1 { users } else { 1 };
            fragments[id.index()] = fragment;

            if self.file.state_floats > MAX_STATE_FLOATS {
                faults.push((id, Fault::State));
            } else if instructions > MAX_INSTRUCTIONS {
                faults.push((id, Fault::Instructions));
            } else {
                continue;
            }
            break;
        }

        let Rules { enter_long, exit_long, enter_short, exit_short, .. } = *self.rules;
        let Rules { stop_loss, take_profit, trail_stop, size, .. } = *self.rules;
        let rules = [
            enter_long,
            exit_long,
            enter_short,
            exit_short,
            stop_loss,
            take_profit,
            trail_stop,
            size,
        ];
        for (opcode, rule) in (op::FIRST_RULE..).zip(rules) {
            if let Some(node) = rule {
                self.statement(&fragments[node.index()], instruction(opcode, 0));
            }
        }
        self.file.code.push(instruction(op::HALT, 0));
        (self.file, faults)
    }

    fn statement(&mut self, value: &Fragment, consumer: u32) {
        self.file.code.extend(value.code.iter().chain([&consumer]));
        self.file.peak_stack = self.file.peak_stack.max(value.peak_stack);
    }

    /// Stores a value in a new local, and gives the code that loads it.
    fn set_aside(&mut self, value: &Fragment) -> Fragment {
        let local = self.file.locals;
        self.file.locals += 1;
        self.statement(value, instruction(op::STORE, local));
        Fragment { code: vec![instruction(op::LOAD, local)], peak_stack: 1 }
    }

    fn operand(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Plain(operand) => operand,
            Operand::Constant(value) => {
                self.file.constants.push(value);
                self.file.constants.len() as u32 - 1
            }
            Operand::Slot(slot) => {
                self.file.state_floats += slot.floats();
                self.file.slots.push(slot);
                self.file.slots.len() as u32 - 1
            }
        }
    }

    fn form(&self, id: NodeId) -> Result<Form, Fault> {
        let form =
            |inputs: &[NodeId], opcode, operand| Form { inputs: inputs.to_vec(), opcode, operand };
        let leaf = |opcode, operand| form(&[], opcode, Operand::Plain(operand));
        if let Some(fault) = lacking(self.graph.node(id)) {
            return Err(fault);
        }
        if let Some((opcode, inputs)) = self.cross(id) {
            return Ok(form(&inputs, opcode, Operand::Slot(Slot::Cross)));
        }
        Ok(match *self.graph.node(id) {
            Node::Number(bits) => form(&[], op::CONSTANT, Operand::Constant(f32::from_bits(bits))),
            Node::Param(index) => leaf(op::PARAM, index.into()),
            Node::Column(column) => leaf(op::SERIES, column as u32),
            Node::BarIndex => leaf(op::CONTEXT, 0),
            Node::State(TradeState::Position) => leaf(op::CONTEXT, 1),
            Node::State(TradeState::EntryPrice) => leaf(op::CONTEXT, ENTRY_PRICE),
            Node::State(TradeState::Equity) => leaf(op::CONTEXT, EQUITY),
            Node::Unary(unary, x) => form(&[x], unary_opcode(unary), Operand::Plain(0)),
            Node::Binary(binary, a, b) => form(&[a, b], binary_opcode(binary), Operand::Plain(0)),
            Node::Delay { input, by } => match self.series(id) {
                Some(source) => leaf(op::LAGGED_SERIES, source),
                None => self.window([33, 40], input, by, 1.0)?,
            },
            Node::Window { kind, input, length } => {
                let opcodes = match kind {
                    Window::Sma => [26, 36],
                    Window::Highest => [30, 37],
                    Window::Lowest => [31, 38],
                    Window::Stddev => [32, 39],
                    _ => unreachable!("{LACKING}"),
                };
                self.window(opcodes, input, length, 0.0)?
            }
            Node::Recurrence { kind, ref inputs, length } => match kind {
                Recurrence::Ema => form(&[inputs[0], length], 27, Operand::Slot(Slot::Ema)),
                Recurrence::Rsi => form(&[inputs[0], length], 28, Operand::Slot(Slot::Rsi)),
                Recurrence::Atr => form(&[length], 29, Operand::Slot(Slot::Atr)),
                _ => unreachable!("{LACKING}"),
            },
            _ => unreachable!("{LACKING}"),
        })
    }

    /// `opcodes` are for a computed input, and for a series. `extra` is the room beyond `length`.
    fn window(
        &self,
        opcodes: [u32; 2],
        input: NodeId,
        length: NodeId,
        extra: f32,
    ) -> Result<Form, Fault> {
        let bars = (self.lengths.of(length).hi.ceil() + extra).max(1.0);
        if bars > MAX_CAPACITY as f32 {
            return Err(Fault::Capacity(bars));
        }
        let capacity = bars as u32;
        let (inputs, opcode, slot) = match self.series(input) {
            Some(source) => (vec![length], opcodes[1], Slot::Direct { capacity, source }),
            None => (vec![input, length], opcodes[0], Slot::Ring { capacity }),
        };
        Ok(Form { inputs, opcode, operand: Operand::Slot(slot) })
    }

    /// `series * 65536 + lag`, if the node is a column with a constant lag.
    fn series(&self, id: NodeId) -> Option<u32> {
        let (input, lag) = match *self.graph.node(id) {
            Node::Delay { input, by } => match *self.graph.node(by) {
                Node::Number(bits) => (input, fixed::delay(f32::from_bits(bits))),
                _ => return None,
            },
            _ => (id, 0),
        };
        match *self.graph.node(input) {
            Node::Column(column) if lag < MAX_CAPACITY => Some((column as u32) << 16 | lag),
            _ => None,
        }
    }

    /// The opcode and operands, if the node is `test and not test[1]` for `>` or `<`.
    fn cross(&self, id: NodeId) -> Option<(u32, [NodeId; 2])> {
        let node = |id| self.graph.node(id);
        let &Node::Binary(Binary::And, test, not_before) = node(id) else { return None };
        let &Node::Unary(Unary::Not, before) = node(not_before) else { return None };
        let &Node::Delay { input, by } = node(before) else { return None };
        match *node(test) {
            _ if input != test || *node(by) != Node::Number(1f32.to_bits()) => None,
            Node::Binary(Binary::Gt, a, b) => Some((34, [a, b])),
            Node::Binary(Binary::Lt, a, b) => Some((35, [a, b])),
            _ => None,
        }
    }
}

fn unary_opcode(op: Unary) -> u32 {
    match op {
        Unary::Neg => 11,
        Unary::Abs => 12,
        Unary::Sqrt => 15,
        Unary::Log => 16,
        Unary::Not => 25,
        Unary::Exp | Unary::Floor | Unary::Round => unreachable!("{LACKING}"),
    }
}

fn binary_opcode(op: Binary) -> u32 {
    match op {
        Binary::Add => 7,
        Binary::Sub => 8,
        Binary::Mul => 9,
        Binary::Div => 10,
        Binary::Min => 13,
        Binary::Max => 14,
        Binary::Gt => 17,
        Binary::Lt => 18,
        Binary::Ge => 19,
        Binary::Le => 20,
        Binary::Eq => 21,
        Binary::Ne => 22,
        Binary::And => 23,
        Binary::Or => 24,
        Binary::Pow => unreachable!("{LACKING}"),
    }
}
