//! A stepped strategy's code under construction: values first, and slots for them at the end.

use rustc_hash::FxHashMap;
use vm::step::code::{Instruction, Slot, op, port};

use crate::graph::{Binary, Unary};
use crate::plan::field::Field;
use crate::plan::needs::is_logical;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Slot(u32),
    /// The result of the line with this number.
    Line(usize),
}

/// For an operand that an operation does not read.
pub const UNUSED: Value = Value::Slot(0);

/// The slots that outlast an instruction, and what each starts as.
pub struct Slots {
    pub kinds: Vec<Slot>,
    pub initial: Vec<Field>,
    literals: FxHashMap<u32, u32>,
}

impl Slots {
    /// Only the ports, which are temporary until something says otherwise.
    pub fn new() -> Self {
        let count = port::COUNT as usize;
        let (kinds, initial) = (vec![Slot::Temporary; count], vec![0.into(); count]);
        Self { kinds, initial, literals: FxHashMap::default() }
    }

    pub fn add(&mut self, kind: Slot, initial: Field) -> u32 {
        self.kinds.push(kind);
        self.initial.push(initial);
        self.kinds.len() as u32 - 1
    }

    pub fn literal(&mut self, bits: u32) -> Value {
        let known = self.literals.get(&bits).copied();
        let slot = known.unwrap_or_else(|| self.add(Slot::Literal(bits), bits.into()));
        self.literals.insert(bits, slot);
        Value::Slot(slot)
    }

    /// The first of `count` slots of state.
    pub fn carried(&mut self, count: u32) -> u32 {
        let first = self.kinds.len() as u32;
        (0..count).for_each(|_| _ = self.add(Slot::Carried, 0.into()));
        first
    }

    /// Whether a value is the same on every bar.
    pub fn is_fixed(&self, value: Value) -> bool {
        matches!(value, Value::Slot(slot) if matches!(self.kinds[slot as usize], Slot::Literal(_) | Slot::Given))
    }

    /// The number that a value is in every row, if it is one.
    pub fn number(&self, value: Value) -> Option<f32> {
        let Value::Slot(slot) = value else { return None };
        let Slot::Literal(bits) = self.kinds[slot as usize] else { return None };
        Some(f32::from_bits(bits))
    }
}

struct Line {
    op: u32,
    inputs: [Value; 3],
    /// The slot that must take its result.
    home: Option<u32>,
    /// Its result is 1 or 0.
    is_test: bool,
}

#[derive(Default)]
pub struct Code {
    lines: Vec<Line>,
    /// The last line that reads each slot.
    last_reads: FxHashMap<u32, usize>,
}

impl Code {
    pub fn push(&mut self, op: u32, inputs: [Value; 3]) -> Value {
        for input in inputs.into_iter().filter(|&input| input != UNUSED) {
            if let Value::Slot(slot) = input {
                self.last_reads.insert(slot, self.lines.len());
            }
        }
        let is_test = match op {
            op::BIT | op::BOTH | op::EITHER | op::OPPOSITE => true,
            op::PREVIOUS => self.is_test(inputs[0]),
            _ if op < op::UNARY => is_logical(Binary::ALL[op as usize]),
            _ => op == op::UNARY + Unary::Not as u32,
        };
        self.lines.push(Line { op, inputs, home: None, is_test });
        Value::Line(self.lines.len() - 1)
    }

    fn is_test(&self, value: Value) -> bool {
        matches!(value, Value::Line(line) if self.lines[line].is_test)
    }

    pub fn unary(&mut self, op: Unary, x: Value) -> Value {
        let flips = op == Unary::Not && self.is_test(x);
        self.push(if flips { op::OPPOSITE } else { op::UNARY + op as u32 }, [x, UNUSED, UNUSED])
    }

    /// In the cheapest form that has its value. The arithmetic that `if` stands for is one selection.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value, slots: &Slots) -> Value {
        let arm = |value, test: Binary| {
            let [holds, taken] = self.inputs(value, op::SCALE)?;
            let [tested, zero] = self.inputs(holds, op::BINARY + test as u32)?;
            (slots.number(zero) == Some(0.0)).then_some((tested, taken))
        };
        if let (Binary::Add, Some((test, a)), Some((same, b))) =
            (op, arm(a, Binary::Ne), arm(b, Binary::Eq))
            && test == same
        {
            return self.select(test, a, b);
        }
        let tests = self.is_test(a) && self.is_test(b);
        let is_small = |x| self.is_test(x) || slots.number(x).is_some_and(|x| x.abs() <= 1.0);
        let op = match op {
            Binary::And if tests => op::BOTH,
            Binary::Or if tests => op::EITHER,
            Binary::Mul if is_small(a) || is_small(b) => op::SCALE,
            _ => op::BINARY + op as u32,
        };
        self.push(op, [a, b, UNUSED])
    }

    /// The operands of a value, if it is the result of `op`.
    fn inputs(&self, value: Value, op: u32) -> Option<[Value; 2]> {
        let Value::Line(line) = value else { return None };
        let Line { op: found, inputs: [a, b, _], .. } = self.lines[line];
        (found == op).then_some([a, b])
    }

    pub fn select(&mut self, test: Value, a: Value, b: Value) -> Value {
        self.push(op::SELECT, [a, b, test])
    }

    /// Leaves a value in a slot, once every line so far has read what was there.
    pub fn store(&mut self, slot: u32, value: Value) {
        let unread = |line| self.last_reads.get(&slot).is_none_or(|&last| last <= line);
        let line = match value {
            Value::Line(line) if self.lines[line].home.is_none() && unread(line) => line,
            _ => {
                self.push(op::COPY, [value, UNUSED, UNUSED]);
                self.lines.len() - 1
            }
        };
        self.lines[line].home = Some(slot);
    }

    /// The instructions that matter. Results with no home share temporary slots, added to `slots`.
    pub fn assemble(&self, slots: &mut Slots) -> Vec<Instruction> {
        let has_effect = |line: &Line| matches!(line.op, op::RECORD | op::EMIT);
        let mut last_reader = vec![None; self.lines.len()];
        for (index, line) in self.lines.iter().enumerate().rev() {
            if line.home.is_some() || has_effect(line) || last_reader[index].is_some() {
                last_reader[index].get_or_insert(index);
                for input in line.inputs {
                    if let Value::Line(read) = input {
                        last_reader[read].get_or_insert(index);
                    }
                }
            }
        }
        let (mut places, mut free) = (vec![0; self.lines.len()], Vec::new());
        let mut code = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            if last_reader[index].is_none() {
                continue;
            }
            let inputs = line.inputs.map(|input| match input {
                Value::Slot(slot) => slot,
                Value::Line(read) => {
                    let done = last_reader[read].take_if(|last| *last == index).is_some();
                    free.extend((done && self.lines[read].home.is_none()).then_some(places[read]));
                    places[read]
                }
            });
            places[index] = match line.home {
                Some(home) => home,
                None if has_effect(line) => 0,
                None => free.pop().unwrap_or_else(|| slots.add(Slot::Temporary, 0.into())),
            };
            code.push(Instruction::new(line.op, places[index], inputs));
        }
        code
    }
}
