//! The interpreter of formulas. Each instruction works on `N` chunks of bars, which spreads its cost.

use core::mem::MaybeUninit;

use crate::CHUNK;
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
    code: Span,
    /// Read a step ahead, so that the wait for it passes while the one before runs.
    next: Instruction,
    arguments: Span,
    /// The first bar of the first chunk.
    bar: i32,
    pub accumulator: [L; N],
}

impl<L: Lanes, const N: usize> Machine<L, N> {
    /// A word must follow the last instruction of `code`.
    #[inline(always)]
    pub fn new(code: Span, arguments: Span, bar: i32) -> Self {
        let (next, accumulator) = (Instruction(code.read(0)), [L::splat(0.0); N]);
        Self { code, next, arguments, bar, accumulator }
    }

    /// Runs up to an instruction that the kernel must handle. Returns its action, its argument and
    /// its operand.
    #[inline(always)]
    pub fn run<const SLOTS: usize>(
        &mut self,
        memory: &Memory,
        slots: &mut Slots<[L; N], SLOTS>,
    ) -> (u32, u32, [L; N]) {
        loop {
            let instruction = self.next;
            self.code = self.code.at(1);
            self.next = Instruction(self.code.read(0));
            let (argument, operand) =
                (instruction.argument(), self.fetch(memory, slots, instruction));
            // An arm for each number makes this and the kernel's own choice one jump.
            macro_rules! choose {
                ($($code:literal)*) => {{
                    const { assert!(action::COUNT as usize <= [$($code),*].len()) };
                    match instruction.action() {
                        $($code if const { $code < action::LOAD } => self.operate::<$code>(&operand),)*
                        $($code if const { $code == action::LOAD } => self.accumulator = operand,)*
                        $($code if const { $code == action::STORE } => slots.set(argument, self.accumulator),)*
                        $($code if const { $code < action::COUNT } => return ($code, argument, operand),)*
                        _ => return (action::END, argument, operand),
                    }
                }};
            }
            choose!(
                0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
                32 33 34 35 36 37 38 39 40 41 42 43 44
            );
        }
    }

    /// Whether only the end is left, which is then not worth a dispatch.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.next.action() == action::END
    }

    #[inline(always)]
    fn operate<const CODE: u32>(&mut self, operand: &[L; N]) {
        if const { CODE < action::LOAD } {
            for chunk in 0..N {
                self.accumulator[chunk] = self.accumulator[chunk].zip(
                    operand[chunk],
                    #[inline(always)]
                    |a, b| operation::<L, CODE>(a, b),
                );
            }
        }
    }

    #[inline(always)]
    fn fetch<const SLOTS: usize>(
        &self,
        memory: &Memory,
        slots: &Slots<[L; N], SLOTS>,
        instruction: Instruction,
    ) -> [L; N] {
        let (kind, argument) = (instruction.from(), instruction.argument());
        let (arguments, place) = (self.arguments, argument as i32);
        let mut operand = [L::splat(0.0); N];
        if kind == from::SLOT {
            return slots.get(argument);
        } else if kind < from::SERIES {
            if kind & from::SCALAR != 0 {
                operand = [L::splat(arguments.read(place)); N];
            }
            return operand;
        }
        let series = if kind == from::SERIES {
            memory.lagged(arguments.read(place)).at(self.bar)
        } else if kind == from::COLUMN {
            memory.column(argument).at(self.bar)
        } else if kind == from::MASK {
            let mask = memory.mask(arguments.read(place)).at(self.bar >> 5);
            for chunk in 0..N {
                operand[chunk] = L::splat(1.0).select(mask.read(chunk as i32), L::splat(0.0));
            }
            return operand;
        } else {
            for chunk in 0..N {
                // The argument is 0. Adding it keeps this from being done ahead for all code.
                let first = self.bar + place + chunk as i32 * CHUNK as i32;
                operand[chunk] = L::from_fn(|lane| (first + lane as i32) as f32);
            }
            return operand;
        };
        for chunk in 0..N {
            operand[chunk] = series.load(chunk as i32 * CHUNK as i32);
        }
        operand
    }
}

/// The operation with this action, of the accumulator and the operand.
#[inline(always)]
fn operation<L: Lanes, const CODE: u32>(accumulator: f32, operand: f32) -> f32 {
    if const { CODE >= action::UNARY } {
        let op = const { Unary::ALL[(CODE.saturating_sub(action::UNARY) % Unary::COUNT) as usize] };
        return op.value::<L>(accumulator, operand);
    }
    let (a, b) =
        if CODE < action::FLIPPED { (accumulator, operand) } else { (operand, accumulator) };
    const { Binary::ALL[(CODE % Binary::COUNT) as usize] }.value::<L>(a, b)
}
