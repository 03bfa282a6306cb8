//! Runs a stepped strategy's code an instruction at a time, with its slots in the rows' accounts.

use super::across::Across;
use super::code::{Instruction, op, port};
use super::operate::{Context, Operands, operate};
use super::{Crew, Strategy};
use crate::job::{StepProgram, field, words_of};
use crate::lanes::Lanes;
use crate::memory::Span;

pub struct Interpreter<'a> {
    context: Context<'a>,
    program: Span,
    slots: Span,
    uses: u32,
    /// Where the next close starts. The chunk's code runs on into that of the close.
    entry: u32,
}

struct InMemory<'a, const N: usize> {
    context: &'a Context<'a>,
    slots: Span,
    instruction: Instruction,
}

impl<const N: usize> InMemory<'_, N> {
    #[inline(always)]
    fn place(&self, operand: u32) -> Span {
        self.slots.past(self.instruction.place(operand, self.context().pitch))
    }
}

impl<const N: usize> Operands<N> for InMemory<'_, N> {
    #[inline(always)]
    fn context(&self) -> Context<'_> {
        Context { pitch: if N == 1 { self.context.pitch } else { N as u32 }, ..*self.context }
    }

    #[inline(always)]
    fn word(&self, operand: u32) -> Across<u32, N> {
        self.place(operand).read(0)
    }

    #[inline(always)]
    fn set_word(&mut self, operand: u32, values: Across<u32, N>) {
        self.place(operand).write(0, values);
    }
}

/// Runs the code at `entry`, all of whose operations are below `LIMIT`.
#[inline(always)]
fn interpret<L: Lanes, const N: usize, const LIMIT: u32>(
    context: &Context,
    slots: Span,
    entry: u32,
) {
    L::apart(
        #[inline(always)]
        move || dispatch::<L, N, LIMIT>(context, slots, entry),
    );
}

#[inline(always)]
fn dispatch<L: Lanes, const N: usize, const LIMIT: u32>(
    context: &Context,
    slots: Span,
    entry: u32,
) {
    let mut code = context.memory.table(entry);
    // A GPU reads a step ahead, so that the wait for it passes while the one before runs.
    let mut next: Instruction = code.read_wide(0);
    loop {
        let instruction = if L::THREADS { next } else { code.read(0) };
        code = code.past(words_of::<Instruction>());
        next = code.read_wide(0);
        macro_rules! choose {
            ($($op:literal)*) => {
                match instruction.op() {
                    $($op if const { $op < LIMIT } => {
                        if const { $op < LIMIT } {
                            execute::<L, N, $op>(context, slots, instruction)
                        }
                    })*
                    _ => return,
                }
            };
        }
        crate::with_operations!(choose);
    }
}

/// Indicators are functions of their own: one that held them all would take minutes to compile.
#[inline(always)]
fn execute<L: Lanes, const N: usize, const OP: u32>(
    context: &Context,
    slots: Span,
    instruction: Instruction,
) {
    if const { OP < op::RECALL } {
        operate::<L, N, OP>(&mut InMemory::<N> { context, slots, instruction });
    } else {
        L::apart(
            #[inline(always)]
            move || operate::<L, N, OP>(&mut InMemory::<N> { context, slots, instruction }),
        );
    }
}

impl<'a> Interpreter<'a> {
    #[inline(always)]
    pub fn new(crew: &Crew<'a>) -> Self {
        let (context, program) = (crew.context(), crew.program);
        let (slots, uses) = (crew.memory.account(crew.slots()), field!(program, StepProgram.uses));
        Self { context, program, slots, uses, entry: 0 }
    }

    #[inline(always)]
    fn place<const N: usize>(&self, port: u32) -> Span {
        self.slots.past(port * if N == 1 { self.context.pitch } else { N as u32 })
    }
}

impl<L: Lanes, const N: usize> Strategy<L, N> for Interpreter<'_> {
    #[inline(always)]
    fn uses(&self, bits: u32) -> bool {
        self.uses & bits != 0
    }

    #[inline(always)]
    fn port(&self, port: u32) -> Across<f32, N> {
        self.place::<N>(port).read(0)
    }

    #[inline(always)]
    fn get(&self, lane: u32, port: u32) -> f32 {
        self.place::<N>(port).read(lane as i32)
    }

    #[inline(always)]
    fn set(&mut self, lane: u32, port: u32, bits: u32) {
        self.place::<N>(port).write(lane as i32, bits);
    }

    #[inline(always)]
    fn start_chunk(&mut self, _: u32) {
        self.entry = field!(self.program, StepProgram.chunk);
    }

    #[inline(always)]
    fn close(&mut self, bar: u32, price: f32) {
        self.place::<N>(port::CLOSE).write(0, Across::<f32, N>::from_fn(|_| price));
        self.context.bar = bar;
        interpret::<L, N, { op::END }>(&self.context, self.slots, self.entry);
        self.entry = field!(self.program, StepProgram.close);
    }

    #[inline(always)]
    fn restate(&mut self, lane: u32, bar: u32) {
        let (context, slots) = (&Context { bar, ..self.context }, self.slots.past(lane));
        interpret::<L, 1, { op::PREVIOUS }>(
            context,
            slots,
            field!(self.program, StepProgram.restate),
        );
    }
}
