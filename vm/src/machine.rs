//! The interpreter. Each instruction works on `N` words of bars, which spreads its cost.

use core::mem::{MaybeUninit, swap};

use crate::WORD;
use crate::code::{Instruction, action, from};
use crate::lanes::Lanes;
use crate::memory::{Memory, Span};
use crate::op::{Binary, Unary};

/// Values set aside. `SLOTS` is a power of two.
pub(crate) struct Slots<T, const SLOTS: usize>([MaybeUninit<T>; SLOTS]);

impl<T: Copy, const SLOTS: usize> Slots<T, SLOTS> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([MaybeUninit::uninit(); SLOTS])
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> T {
        // SAFETY: the planner's code stores to a slot before it reads it.
        unsafe { self.0[slot as usize % SLOTS].assume_init() }
    }

    #[inline(always)]
    pub fn set(&mut self, slot: u32, value: T) {
        self.0[slot as usize % SLOTS] = MaybeUninit::new(value);
    }
}

pub(crate) struct Machine<L, const N: usize> {
    /// The next instruction.
    pub code: Span,
    pub arguments: Span,
    /// Where slots spill.
    pub spills: Span,
    /// The first bar of the first word.
    pub bar: i32,
    pub accumulator: [L; N],
    pub operand: [L; N],
}

impl<L: Lanes, const N: usize> Machine<L, N> {
    #[inline(always)]
    pub fn new(code: Span, arguments: Span, spills: Span, bar: i32) -> Self {
        let zero = [L::splat(0.0); N];
        Self { code, arguments, spills, bar, accumulator: zero, operand: zero }
    }

    /// Runs up to an instruction that the kernel must handle, and returns it.
    #[inline(always)]
    pub fn run<const SLOTS: usize>(
        &mut self,
        memory: &Memory,
        slots: &mut Slots<[L; N], SLOTS>,
    ) -> Instruction {
        loop {
            let instruction = Instruction(self.code.read(0));
            self.code = self.code.at(1);
            self.fetch(memory, slots, instruction);
            if instruction.is_swapped() {
                swap(&mut self.accumulator, &mut self.operand);
            }
            match instruction.action() {
                action::LOAD => self.accumulator = self.operand,
                action::FETCH => {}
                action::STORE => slots.set(instruction.argument(), self.accumulator),
                code @ ..action::UNARY => Binary::apply(code, &mut self.accumulator, &self.operand),
                code @ ..action::LOAD => {
                    Unary::apply(code - action::UNARY, &mut self.accumulator, &self.operand);
                }
                _ => return instruction,
            }
        }
    }

    #[inline(always)]
    fn fetch<const SLOTS: usize>(
        &mut self,
        memory: &Memory,
        slots: &Slots<[L; N], SLOTS>,
        instruction: Instruction,
    ) {
        let argument = instruction.argument();
        let (arguments, place) = (self.arguments, argument as i32);
        let series = match instruction.from() {
            from::NOTHING => return,
            from::SCALAR => return self.operand = [L::splat(arguments.read(place)); N],
            from::SLOT => return self.operand = slots.get(argument),
            from::MASK => {
                let mask = memory.mask(arguments.read(place)).at(self.bar >> 5);
                for word in 0..N {
                    self.operand[word] =
                        L::splat(1.0).select(mask.read(word as i32), L::splat(0.0));
                }
                return;
            }
            from::BAR_INDEX => {
                for word in 0..N {
                    let first = self.bar + word as i32 * WORD as i32;
                    self.operand[word] = L::from_fn(|lane| (first + lane as i32) as f32);
                }
                return;
            }
            from::SERIES => memory.lagged(arguments.read(place)).at(self.bar),
            from::SPILL => self.spills.at(place * WORD as i32),
            _ => memory.column(argument).at(self.bar),
        };
        for word in 0..N {
            self.operand[word] = series.load(word as i32 * WORD as i32);
        }
    }
}
