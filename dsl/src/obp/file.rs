//! The format's numbers, its loader's limits, and its layout.

use crate::diagnostic::{Diagnostic, Span};
use crate::program::Param;
use crate::words::{amount, thousands};

pub const MAX_INSTRUCTIONS: usize = 6144;
pub const MAX_STATE_FLOATS: u32 = 8192;
pub const MAX_CAPACITY: u32 = 4096;
pub const MAX_STACK: u32 = 32;
/// The machine counts prices and money in parts of a unit, and a strategy in whole units.
pub const PARTS_A_UNIT: f32 = 10_000.0;

/// The opcodes that are not an operation of the graph.
pub mod op {
    pub const CONSTANT: u32 = 0;
    pub const PARAM: u32 = 1;
    pub const SERIES: u32 = 2;
    pub const LAGGED_SERIES: u32 = 3;
    pub const CONTEXT: u32 = 4;
    pub const LOAD: u32 = 5;
    pub const STORE: u32 = 6;
    /// The four signals and the four settings follow, in the order of [`crate::graph::Rules`].
    pub const FIRST_RULE: u32 = 41;
    pub const HALT: u32 = 49;
}

pub fn instruction(opcode: u32, operand: u32) -> u32 {
    opcode << 24 | operand
}

/// The memory of one indicator.
#[derive(Clone, Copy)]
pub enum Slot {
    Ema,
    Atr,
    Rsi,
    /// A window or a delay over a computed value.
    Ring {
        capacity: u32,
    },
    Cross,
    /// The same straight over a series, which `source` names with its lag.
    Direct {
        capacity: u32,
        source: u32,
    },
}

impl Slot {
    /// Its kind, its state floats, its capacity and its aux.
    fn fields(self) -> [u32; 4] {
        match self {
            Self::Ema => [0, 2, 0, 0],
            Self::Atr => [1, 2, 0, 0],
            Self::Rsi => [2, 4, 0, 0],
            Self::Ring { capacity } => [3, 1 + capacity, capacity, 0],
            Self::Cross => [4, 3, 0, 0],
            Self::Direct { capacity, source } => [5, 0, capacity, source],
        }
    }

    pub fn floats(self) -> u32 {
        self.fields()[1]
    }
}

#[derive(Default)]
pub struct File {
    pub code: Vec<u32>,
    pub constants: Vec<f32>,
    pub slots: Vec<Slot>,
    pub locals: u32,
    pub state_floats: u32,
    pub peak_stack: u32,
}

impl File {
    pub fn bytes(&self, params: &[Param], defaults: &[f32]) -> Vec<u8> {
        let counts = [self.code.len(), self.constants.len(), self.slots.len(), params.len()];
        let field = |index: usize| self.slots.iter().map(move |slot| slot.fields()[index]);
        let offsets =
            field(1).scan(0, |next, floats| Some(std::mem::replace(next, *next + floats)));

        let mut words = vec![u32::from_le_bytes(*b"OBP1"), 1];
        words.extend(counts.map(|count| count as u32));
        words.extend([self.locals, self.state_floats, self.peak_stack]);
        words.extend(&self.code);
        words.extend(self.constants.iter().map(|value| value.to_bits()));
        words.extend(field(0).chain(offsets).chain(field(2)).chain(field(3)));
        words.extend(defaults.iter().map(|value| value.to_bits()));

        let mut bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        for Param { name, .. } in params {
            bytes.extend((name.len() as u16).to_le_bytes());
            bytes.extend(name.as_bytes());
        }
        bytes
    }
}

/// Why a node cannot be written.
pub enum Fault {
    Lacks { name: &'static str, advice: &'static str },
    Capacity(f32),
    State,
    Instructions,
}

impl Fault {
    pub fn at(self, span: Span) -> Diagnostic {
        let past = |limit: u64, what| {
            format!("here the strategy passes OBP1's limit of {} {what}", thousands(limit))
        };
        let (message, help) = match self {
            Self::Lacks { name, advice } => (format!("OBP1 has no `{name}`"), advice),
            Self::Capacity(bars) => (
                format!(
                    "this can need {} bars of memory, and OBP1's limit is {}",
                    amount(bars.into()),
                    thousands(MAX_CAPACITY.into())
                ),
                "shorten it, or narrow the ranges of its params: the file has room for all of them",
            ),
            Self::State => (
                past(MAX_STATE_FLOATS.into(), "remembered values"),
                "shorten the windows over computed values; those straight over a price take none",
            ),
            Self::Instructions => (past(MAX_INSTRUCTIONS as u64, "instructions"), "simplify it"),
        };
        Diagnostic::error(span, message).help(help)
    }
}
