//! A stepped strategy as three-address code over slots, each a word for every row.
//!
//! The code has three sections. One loads the masks before the first close of each chunk. One works
//! out the rules and the settings at each close. One *restates* the settings after a fill, with plain
//! operations alone.
//!
//! The first slots are ports, through which the code and the broker talk. An operation that needs
//! more than three operands, or has a state, takes consecutive slots from its `c` on.

use bytemuck::{Pod, Zeroable};

/// What a strategy asks of the broker. A compiled kernel leaves out the rest.
pub mod uses {
    /// Its totals and fills are wanted, and not only its series.
    pub const REPORT: u32 = 1;
    pub const SHORTS: u32 = 2;
    /// A stop, a trail or a target.
    pub const LEVELS: u32 = 4;
    /// Some setting is restated.
    pub const RESTATE: u32 = 8;
    /// It trades or reads the close. Code over inputs alone may have no bars.
    pub const BARS: u32 = 16;
}

/// The slots that the broker knows. All hold an `f32` unless they say otherwise.
pub mod port {
    /// The code's rules, each for a long and then for a short.
    pub const ENTER: u32 = 0;
    pub const EXIT: u32 = 2;
    /// The code's trail, stop, target and size.
    pub const SETTINGS: u32 = 4;
    pub const SIZE: u32 = 7;
    /// From here on the broker writes them, after each fill.
    pub const POSITION: u32 = 8;
    pub const ENTRY_PRICE: u32 = 9;
    pub const QUANTITY: u32 = 10;
    pub const ENTRIES: u32 = 11;
    pub const EXITS: u32 = 12;
    pub const LAST_FILL: u32 = 13;
    pub const LAST_PNL: u32 = 14;
    pub const CLOSED_TRADES: u32 = 15;
    /// A `u32`, which is past any bar while the account is flat.
    pub const ENTRY_BAR: u32 = 16;
    /// The words of a [`crate::record::Worth`].
    pub const WORTH: u32 = 17;
    /// The bar's close, which the broker writes just before the code runs.
    pub const CLOSE: u32 = WORTH + crate::job::words_of::<crate::record::Worth>();
    pub const COUNT: u32 = CLOSE + 1;
}

/// The operations' numbers. What each does with its operands is in [`super::operate`].
pub mod op {
    use crate::op::{Binary, Recurrence, Unary, Window};

    /// Plus a [`Binary`].
    pub const BINARY: u32 = 0;
    /// Plus a [`Unary`].
    pub const UNARY: u32 = BINARY + Binary::COUNT;
    pub const COPY: u32 = UNARY + Unary::COUNT;
    pub const SELECT: u32 = COPY + 1;
    pub const FROM: u32 = COPY + 2;
    /// `and`, `or` and `not` of values that are known to be 1 or 0.
    pub const BOTH: u32 = COPY + 3;
    pub const EITHER: u32 = COPY + 4;
    pub const OPPOSITE: u32 = COPY + 5;
    /// A product that is known not to overflow.
    pub const SCALE: u32 = COPY + 6;
    pub const BARS_HELD: u32 = COPY + 7;
    /// The operations before this one are plain: they touch nothing but their operands.
    pub const PREVIOUS: u32 = COPY + 8;
    pub const EQUITY: u32 = PREVIOUS + 1;
    pub const BAR_INDEX: u32 = PREVIOUS + 2;
    pub const COLUMN: u32 = PREVIOUS + 3;
    pub const SERIES: u32 = PREVIOUS + 4;
    pub const MASK: u32 = PREVIOUS + 5;
    pub const BIT: u32 = PREVIOUS + 6;
    pub const EMIT: u32 = PREVIOUS + 7;
    pub const RECORD: u32 = PREVIOUS + 8;
    pub const RECALL: u32 = PREVIOUS + 9;
    pub const FILTER: u32 = PREVIOUS + 10;
    /// Plus a [`Window`].
    pub const WINDOW: u32 = FILTER + 1;
    /// Plus a [`Recurrence`].
    pub const RECURRENCE: u32 = WINDOW + Window::Cci as u32;
    pub const END: u32 = RECURRENCE + Recurrence::COUNT;
}

/// Calls a macro with every number that an operation may have.
#[macro_export]
macro_rules! with_operations {
    ($apply:ident) => {
        $apply! {
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
            32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60
            61 62 63 64
        }
    };
}
const _: () = assert!(op::END <= 64);

/// The operands by which an operation names the slots of its instruction. Those after [`C`] are
/// the slots that follow `c`.
pub const TO: u32 = 0;
pub const A: u32 = 1;
pub const B: u32 = 2;
pub const C: u32 = 3;

/// `to = op(a, b, c)`. `to` is written last, so it may be one of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Instruction {
    /// The operation in 8 bits, and then `to`.
    head: u32,
    inputs: [u32; 3],
}

impl Instruction {
    /// The slots, or the words, that it can name.
    pub const REACH: u32 = 1 << 24;

    pub const fn new(op: u32, to: u32, inputs: [u32; 3]) -> Self {
        assert!(op <= op::END && to < Self::REACH);
        Self { head: op | to << 8, inputs }
    }

    #[inline(always)]
    pub const fn op(self) -> u32 {
        self.head & 0xff
    }

    /// Where an operand is, if consecutive slots are `pitch` apart.
    #[inline(always)]
    pub const fn place(self, operand: u32, pitch: u32) -> u32 {
        match operand {
            TO => self.head >> 8,
            A => self.inputs[0],
            B => self.inputs[1],
            _ => self.inputs[2] + (operand - C) * pitch,
        }
    }

    /// With words in place of slots, as the interpreter reads it.
    pub const fn spread(self, pitch: u32) -> Self {
        let [a, b, c] = self.inputs;
        Self::new(self.op(), (self.head >> 8) * pitch, [a * pitch, b * pitch, c * pitch])
    }
}

/// How long a slot's value lasts, which tells a compiled kernel what to load and to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// These bits, in every row of every batch.
    Literal(u32),
    /// Fixed for a row.
    Given,
    /// From bar to bar.
    Carried,
    /// No longer than a chunk.
    Temporary,
}
