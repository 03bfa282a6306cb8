//! The stepping broker: bar by bar, one row a thread on the GPU and one a vector lane on the CPU.
//!
//! It runs whatever the scanning broker cannot: variables, and rules that read the account. The
//! common bar is a few `f32` operations for all rows at once ([`broker`], [`marks`]). A fill is the
//! rare branch, taken a row at a time ([`desk`]), and the only one that moves the `f64` ledger.
//!
//! The broker knows a strategy only as a [`Strategy`]: [`code`] that is either interpreted, or spliced
//! into the kernel by the host. Both do the same [`operate`]s, so they give the same bits.

mod across;
mod broker;
pub mod code;
mod crew;
mod desk;
mod indicator;
mod interpreter;
mod marks;
mod operate;
mod ring;

pub use across::Across;
pub use crew::{Crew, ROW_WORDS};
pub use indicator::{recurrence_size, window_size};
pub use operate::{Context, Operands, operate};

use crate::LANES;
use crate::job::Group;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::Memory;
use interpreter::Interpreter;

/// A strategy's code and slots, for `N` rows.
pub trait Strategy<L, const N: usize> {
    /// Whether it has any of these bits of [`code::uses`].
    fn uses(&self, bits: u32) -> bool;
    /// One of [`code::port`], in every row.
    fn port(&self, port: u32) -> Across<f32, N>;
    fn get(&self, lane: u32, port: u32) -> f32;
    fn set(&mut self, lane: u32, port: u32, bits: u32);
    /// Each runs its section of the [`code`].
    fn start_chunk(&mut self, bar: u32);
    fn close(&mut self, bar: u32, price: f32);
    /// `bar` is that of the last close.
    fn restate(&mut self, lane: u32, bar: u32);
}

/// Steps one row of a group, or all of its lanes. `load` is given a crew whose slots are ready.
#[inline(always)]
pub fn run<'a, L: Lanes, const N: usize, S: Strategy<L, N>>(
    crew: &Crew<'a>,
    load: impl FnOnce(&Crew<'a>) -> S,
) {
    L::apart(
        #[inline(always)]
        || {
            crew.prepare::<N>();
            broker::run::<L, N, S>(crew, &mut load(crew));
        },
    );
}

/// Steps a group with its code interpreted.
#[inline(always)]
pub(crate) fn interpret<L: Lanes>(memory: &Memory, job: Job) {
    let group: Group = job.record.read(0);
    if const { !L::THREADS } && group.pitch == LANES {
        let crew = Crew::new(memory, group, 0);
        return run::<L, { LANES as usize }, _>(&crew, Interpreter::new);
    }
    L::for_each(
        #[inline(always)]
        |lane| {
            if lane < group.rows {
                run::<L, 1, _>(&Crew::new(memory, group, lane), Interpreter::new);
            }
        },
    );
}
