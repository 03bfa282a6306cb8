//! The parts from which the host builds a kernel for one strategy: the stepping broker with marks
//! where its code goes, and each operation alone. They meet in registers that have fixed names.

use core::arch::asm;
use core::arch::nvptx::{_block_idx_x, _thread_idx_x};

use vm::memory::{Launch, Memory};
use vm::step::code::port;
use vm::step::{Across, Context, Crew, Operands, Strategy, operate, run};

use crate::warp::Warp;

/// Runs a line of PTX, in its order among the others.
macro_rules! ptx {
    ($($line:tt)*) => {
        // SAFETY: these lines, and what the host puts in place of a mark, touch only named registers
        // and memory that the Rust around them leaves alone.
        unsafe { asm!($($line)*, options(nomem, nostack)) }
    };
}

macro_rules! read {
    ($($register:tt)*) => {{
        let bits: u32;
        ptx!(concat!("mov.b32 {}, %", $($register)*, ";"), out(reg32) bits);
        bits
    }};
}

macro_rules! write {
    ($bits:expr => $($register:tt)*) => {
        ptx!(concat!("mov.b32 %", $($register)*, ", {};"), in(reg32) $bits)
    };
}

/// Reads and writes numbered registers. The number is a constant once they are inlined.
macro_rules! registers {
    ($($number:literal)*) => {
        const REGISTERS: u32 = [$($number),*].len() as u32;

        #[inline(always)]
        fn get(number: u32) -> u32 {
            match number {
                $($number => read!("slot", $number),)*
                _ => 0,
            }
        }

        #[inline(always)]
        fn set(number: u32, bits: u32) {
            match number {
                $($number => write!(bits => "slot", $number),)*
                _ => {}
            }
        }
    };
}
vm::with_operations!(registers);
const _: () = assert!(port::COUNT <= REGISTERS);

#[inline(always)]
fn declare() {
    ptx!(".reg .b32 %slot<{}>, %uses, %bar, %pitch, %stride; .reg .b64 %rings;", const REGISTERS);
}

struct Spliced;

impl Strategy<Warp, 1> for Spliced {
    #[inline(always)]
    fn uses(&self, bits: u32) -> bool {
        read!("uses") & bits != 0
    }

    #[inline(always)]
    fn port(&self, port: u32) -> Across<f32, 1> {
        Across::from_fn(|lane| self.get(lane, port))
    }

    #[inline(always)]
    fn get(&self, _: u32, port: u32) -> f32 {
        f32::from_bits(get(port))
    }

    #[inline(always)]
    fn set(&mut self, _: u32, port: u32, bits: u32) {
        set(port, bits);
    }

    #[inline(always)]
    fn start_chunk(&mut self, bar: u32) {
        write!(bar => "bar");
        ptx!(".pragma \"splice chunk\";");
    }

    #[inline(always)]
    fn close(&mut self, bar: u32, price: f32) {
        set(port::CLOSE, price.to_bits());
        write!(bar => "bar");
        ptx!(".pragma \"splice close\";");
    }

    #[inline(always)]
    fn restate(&mut self, _: u32, bar: u32) {
        write!(bar => "bar");
        ptx!(".pragma \"splice restate\";");
    }
}

/// # Safety
/// As for the kernel `step`, once the host has filled in the code of the jobs' strategy.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn step_spliced(
    arena: *mut u32,
    table: *const u32,
    bars: *const f32,
    launch: Launch,
    _turns: u32,
) {
    declare();
    // SAFETY: the caller's promise, and the others only read registers.
    let (memory, job, lane) = unsafe {
        (Memory::new(arena, table, bars, launch), _block_idx_x() as u32, _thread_idx_x() as u32)
    };
    let crew = Crew::of_lane(&memory, job, lane);
    if crew.is_empty() {
        return;
    }
    let slots = arena.wrapping_add((launch.layout.accounts + crew.slots()) as usize);
    run::<Warp, 1, _>(
        &crew,
        #[inline(always)]
        |crew| {
            write!(crew.pitch() => "pitch");
            // SAFETY: the host's code reads this row's slots.
            unsafe { asm!(".pragma \"splice load {}\";", in(reg64) slots, options(nostack)) };
            Spliced
        },
    );
    // SAFETY: the host's code writes this row's slots.
    unsafe { asm!(".pragma \"splice save {}\";", in(reg64) slots, options(nostack)) };
}

/// Operands whose numbers are those of their registers.
struct InRegisters<'a>(Context<'a>);

impl Operands<1> for InRegisters<'_> {
    #[inline(always)]
    fn context(&self) -> Context<'_> {
        self.0
    }

    #[inline(always)]
    fn word(&self, operand: u32) -> Across<u32, 1> {
        Across::from_fn(|_| get(operand))
    }

    #[inline(always)]
    fn set_word(&mut self, operand: u32, values: Across<u32, 1>) {
        set(operand, values.at(0));
    }
}

/// Each has the parameters of `step_spliced`, so that its body reads the same ones there.
macro_rules! operations {
    ($($op:literal)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("operation_", $op))]
            unsafe extern "ptx-kernel" fn operation(
                arena: *mut u32,
                table: *const u32,
                bars: *const f32,
                launch: Launch,
            ) {
                declare();
                let rings: *mut u32;
                ptx!("mov.b64 {}, %rings;", out(reg64) rings);
                // SAFETY: it runs only inside `step_spliced`, where the host has set these registers.
                let memory = &unsafe { Memory::new(arena, table, bars, launch) };
                let (bar, stride) = (read!("bar"), read!("stride"));
                // SAFETY: as above.
                let context = unsafe { Context::new(memory, bar, rings, stride) };
                operate::<Warp, 1, $op>(&mut InRegisters(context));
            }
        };
    )*};
}
vm::with_operations!(operations);
