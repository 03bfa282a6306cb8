//! Turns a list of operations into bytecode, with as few stores as an accumulator allows.

use vm::code::{FORMULA_SLOTS, Instruction, action, from};

use super::field::Field;
use crate::graph::{Binary, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// One of [`from`], and its argument.
    Leaf(u32, u32),
    /// The result of the operation with this number.
    Result(usize),
}

/// The words that follow a job's record, for its code to read.
#[derive(Default)]
pub struct Arguments {
    pub fields: Vec<Field>,
    /// The stage after which everything that they name is ready.
    pub stage: u32,
    /// The places of the series among them.
    pub series: Vec<usize>,
    pub reads_mask: bool,
}

impl Arguments {
    /// Adds some words, and returns the place of the first.
    pub fn add(&mut self, fields: impl IntoIterator<Item = Field>) -> u32 {
        let place = self.fields.len() as u32;
        self.fields.extend(fields);
        place
    }
}

struct Operation {
    action: u32,
    /// For an action that names something other than its operand.
    argument: u32,
    accumulator: Option<Operand>,
    operand: Option<Operand>,
}

impl Operation {
    fn reads(&self) -> impl Iterator<Item = Operand> {
        self.accumulator.into_iter().chain(self.operand)
    }

    fn keeps_accumulator(&self) -> bool {
        self.action == action::EMIT
    }
}

#[derive(Default)]
pub struct Code(Vec<Operation>);

impl Code {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn push(&mut self, action: u32, argument: u32, inputs: &[Operand]) -> Operand {
        let (accumulator, operand) = (inputs.first().copied(), inputs.get(1).copied());
        self.0.push(Operation { action, argument, accumulator, operand });
        Operand::Result(self.0.len() - 1)
    }

    pub fn unary(&mut self, op: Unary, x: Operand) -> Operand {
        self.push(action::UNARY + op as u32, 0, &[x])
    }

    pub fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        self.push(action::BINARY + op as u32, 0, &[a, b])
    }

    /// Writes a value to the buffer at `place`.
    pub fn emit(&mut self, place: u32, value: Operand) {
        self.push(action::EMIT, place, &[value]);
    }

    /// The action that ends the code.
    pub fn end(&mut self, action: u32, inputs: &[Operand]) {
        self.push(action, 0, inputs);
    }

    pub fn assemble(&self) -> Vec<u32> {
        let mut last_reader = vec![0; self.0.len()];
        for (index, operation) in self.0.iter().enumerate() {
            for operand in operation.reads() {
                if let Operand::Result(result) = operand {
                    last_reader[result] = index;
                }
            }
        }
        let (mut free, mut homes) =
            (Vec::from_iter((0..FORMULA_SLOTS).rev()), vec![None; self.0.len()]);
        let (mut code, mut held) = (Vec::new(), None);
        for (index, operation) in self.0.iter().enumerate() {
            let reading = |action, operand| {
                let (from, argument) = match operand {
                    Operand::Leaf(from, argument) => (from, argument),
                    Operand::Result(result) => {
                        (from::SLOT, homes[result].expect("a result is stored or held"))
                    }
                };
                Instruction::new(action, from, argument)
            };
            let (mut accumulator, mut operand) = (operation.accumulator, operation.operand);
            let swapped = operand.is_some() && held == operand && held != accumulator;
            if swapped {
                (accumulator, operand) = (operand, accumulator);
            }
            if let Some(wanted) = accumulator.filter(|_| accumulator != held) {
                code.push(reading(action::LOAD, wanted));
            }
            let action = match operation.action {
                action if !swapped => action,
                action::COMPARE => action::COMPARE + 1,
                binary => binary - action::BINARY + action::FLIPPED,
            };
            let alone = Instruction::new(action, from::NOTHING, operation.argument);
            code.push(operand.map_or(alone, |operand| reading(action, operand)));

            for operand in operation.reads() {
                if let Operand::Result(result) = operand
                    && last_reader[result] == index
                {
                    free.extend(homes[result].take());
                }
            }
            held = if operation.keeps_accumulator() {
                accumulator
            } else {
                Some(Operand::Result(index))
            };
            if !self.stays_held(index, last_reader[index]) {
                let slot = free.pop().expect("fusing stops at a depth that fits the slots");
                code.push(Instruction::new(action::STORE, from::NOTHING, slot));
                homes[index] = Some(slot);
            }
        }
        // The machine reads one instruction ahead.
        code.into_iter().map(|instruction| instruction.0).chain([0]).collect()
    }

    /// Whether every reader of a result finds it in the accumulator.
    fn stays_held(&self, result: usize, last_reader: usize) -> bool {
        let own = Some(Operand::Result(result));
        let passes =
            |between: &Operation| between.keeps_accumulator() && between.accumulator == own;
        let last = &self.0[last_reader];
        last_reader <= result
            || self.0[result + 1..last_reader].iter().all(passes)
                && last.accumulator != last.operand
    }
}
