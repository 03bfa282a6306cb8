//! The bytecode of formulas: an accumulator machine whose instructions each take one operand.
//!
//! Code is shared by every job of one expression. What differs between rows, such as a param's
//! value or which average to read, is in each job's arguments, and an instruction names its place.

/// The slots that a formula may use.
pub const FORMULA_SLOTS: u32 = 8;

/// Where an instruction's operand comes from. The two commonest have a bit each.
pub mod from {
    /// There is none, and the argument is the instruction's own.
    pub const NOTHING: u32 = 0;
    /// One argument: the bits of an `f32`.
    pub const SCALAR: u32 = 1;
    pub const SLOT: u32 = 2;
    /// Two arguments: a series, and the bars by which it lags.
    pub const SERIES: u32 = 4;
    /// The column of the bars with this number.
    pub const COLUMN: u32 = 8;
    /// One argument: a mask, read as 1 or 0.
    pub const MASK: u32 = 12;
    pub const BAR_INDEX: u32 = 16;
}

/// What an instruction does. The numbers are dense, so that one jump finds any of them.
pub mod action {
    use crate::op::{Binary, Unary};

    /// Plus a [`Binary`]: combines the accumulator and the operand.
    pub const BINARY: u32 = 0;
    /// The same, with the operand on the left.
    pub const FLIPPED: u32 = BINARY + Binary::COUNT;
    /// Plus a [`Unary`]: changes the accumulator.
    pub const UNARY: u32 = FLIPPED + Binary::COUNT;
    pub const LOAD: u32 = UNARY + Unary::COUNT;
    /// Copies the accumulator to a slot.
    pub const STORE: u32 = LOAD + 1;
    /// This and all later actions hand control back to the kernel.
    pub const END: u32 = LOAD + 2;
    /// Ends a formula by comparing the accumulator with the operand. The next is the same, flipped.
    pub const COMPARE: u32 = END + 1;
    /// Writes the accumulator to a setting's buffer.
    pub const EMIT: u32 = END + 3;
    pub const COUNT: u32 = EMIT + 1;
}

/// An action in 7 bits, the operand's kind in 5, and an argument in 20. A strategy of 100 KB stays
/// far below the largest argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction(pub u32);

impl Instruction {
    pub const fn new(action: u32, from: u32, argument: u32) -> Self {
        assert!(action < 1 << 6 && argument < 1 << 20);
        Self(action | from << 7 | argument << 12)
    }

    #[inline(always)]
    pub const fn action(self) -> u32 {
        self.0 & 0x3f
    }

    #[inline(always)]
    pub const fn from(self) -> u32 {
        self.0 >> 7 & 0x1f
    }

    #[inline(always)]
    pub const fn argument(self) -> u32 {
        self.0 >> 12
    }
}
