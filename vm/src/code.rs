//! The bytecode: an accumulator machine whose instructions each take one operand.
//!
//! Code is shared by every job of one expression. What differs between rows, such as a param's
//! value or which average to read, is in each job's arguments, and an instruction names its place.

/// The slots that a formula may use.
pub const FORMULA_SLOTS: u32 = 8;

/// The slots that the broker's code keeps close at hand. The rest spill to the row's memory.
pub const LIVE_SLOTS: u32 = 32;

/// Where an instruction's operand comes from.
pub mod from {
    /// There is none, and the argument is the instruction's own.
    pub const NOTHING: u32 = 0;
    /// One argument: the bits of an `f32`.
    pub const SCALAR: u32 = 1;
    /// Two arguments: a series, and the bars by which it lags.
    pub const SERIES: u32 = 2;
    /// One argument: a mask, read as 1 or 0.
    pub const MASK: u32 = 3;
    pub const SLOT: u32 = 4;
    /// A slot in the row's memory, at this many words of lanes.
    pub const SPILL: u32 = 5;
    /// The column of the bars with this number.
    pub const COLUMN: u32 = 6;
    pub const BAR_INDEX: u32 = 7;
}

/// What an instruction does.
pub mod action {
    /// Plus a [`crate::op::Binary`]: combines the accumulator and the operand.
    pub const BINARY: u32 = 0;
    /// Plus a [`crate::op::Unary`]: changes the accumulator.
    pub const UNARY: u32 = 32;
    pub const LOAD: u32 = 48;
    /// Copies the accumulator to a slot.
    pub const STORE: u32 = 49;
    /// Only sets the operand, for an action that has an argument of its own.
    pub const FETCH: u32 = 50;
    /// This and all later actions hand control back to the kernel.
    pub const END: u32 = 51;
    /// Ends a formula by comparing the accumulator with the operand.
    pub const COMPARE: u32 = 52;
    /// Copies the accumulator to a slot in the row's memory.
    pub const SPILL: u32 = 53;
    /// Writes the accumulator to the series named by an argument.
    pub const EMIT: u32 = 54;
    /// Adds the accumulator to a [`crate::job::Ring`].
    pub const RECORD: u32 = 55;
    /// Loads a ring's earlier values.
    pub const RECALL: u32 = 56;
    /// Loads a window over a ring.
    pub const WINDOW: u32 = 57;
    /// Loads a filter over a ring.
    pub const FILTER: u32 = 58;
    /// Advances a [`crate::job::Running`] value by its inputs, and loads it.
    pub const ADVANCE: u32 = 59;
}

/// An action in 7 bits, a flag, the operand's kind in 3 bits, and an argument in 21.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction(pub u32);

impl Instruction {
    const SWAPPED: u32 = 1 << 7;
    /// The largest argument. A strategy of 100 KB stays far below it.
    pub const MAX_ARGUMENT: u32 = (1 << 21) - 1;

    pub const fn new(action: u32, from: u32, argument: u32) -> Self {
        Self(action | from << 8 | argument << 11)
    }

    /// The same with the operand on the left.
    pub const fn swapped(self) -> Self {
        Self(self.0 | Self::SWAPPED)
    }

    #[inline(always)]
    pub const fn action(self) -> u32 {
        self.0 & 0x7f
    }

    #[inline(always)]
    pub const fn is_swapped(self) -> bool {
        self.0 & Self::SWAPPED != 0
    }

    #[inline(always)]
    pub const fn from(self) -> u32 {
        self.0 >> 8 & 7
    }

    #[inline(always)]
    pub const fn argument(self) -> u32 {
        self.0 >> 11
    }
}
