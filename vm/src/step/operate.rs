//! Each operation of a stepped strategy, written once.
//!
//! The interpreter calls [`operate`] with operands in memory. For a compiled kernel, each operation
//! is built alone with operands in named registers, and the host pastes those bodies together.

use core::hint::select_unpredictable;

use bytemuck::Pod;

use super::across::{Across, gather};
use super::code::{A, B, C, TO, op};
use super::{indicator, ring};
use crate::CHUNK;
use crate::lanes::Lanes;
use crate::math::finite;
use crate::memory::{Memory, Span};
use crate::op::{Binary, Unary};
use crate::record::Worth;

/// Where and when some rows' code runs.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(super) memory: &'a Memory,
    pub(super) bar: u32,
    /// The first row's rings.
    pub(super) rings: Span,
    /// The words from one of a row's words to the next. Those between are its neighbours'.
    pub(super) pitch: u32,
    /// The lanes that have rows.
    pub(super) rows: u32,
}

impl<'a> Context<'a> {
    /// Of one row.
    ///
    /// # Safety
    /// Its rings must start at `rings`, with their words `pitch` apart.
    #[inline(always)]
    pub unsafe fn new(memory: &'a Memory, bar: u32, rings: *mut u32, pitch: u32) -> Self {
        // SAFETY: the caller's promise.
        Self { memory, bar, rings: unsafe { Span::unbounded(rings) }, pitch, rows: 1 }
    }
}

/// The slots of one instruction, for `N` rows.
pub trait Operands<const N: usize> {
    fn context(&self) -> Context<'_>;
    fn word(&self, operand: u32) -> Across<u32, N>;
    fn set_word(&mut self, operand: u32, values: Across<u32, N>);

    /// A value of several words takes as many operands.
    #[inline(always)]
    fn get<T: Pod>(&self, operand: u32) -> Across<T, N> {
        Across::from_words(
            #[inline(always)]
            |word| self.word(operand + word),
        )
    }

    #[inline(always)]
    fn set<T: Pod>(&mut self, operand: u32, values: Across<T, N>) {
        values.for_words(
            #[inline(always)]
            |word, values| self.set_word(operand + word, values),
        );
    }

    /// Sets each row's result.
    #[inline(always)]
    fn give<T: Pod>(&mut self, f: impl FnMut(u32) -> T) {
        self.set(TO, Across::from_fn(f));
    }
}

/// Does the operation with the number `OP`.
#[inline(always)]
pub fn operate<L: Lanes, const N: usize, const OP: u32>(o: &mut impl Operands<N>) {
    let (a, b, bar) = (o.get::<f32>(A), o.get::<f32>(B), o.context().bar);
    if const { OP < op::UNARY } {
        let op = const { Binary::ALL[(OP % Binary::COUNT) as usize] };
        o.give(
            #[inline(always)]
            |lane| op.value::<L>(a.at(lane), b.at(lane)),
        );
    } else if const { OP < op::COPY } {
        let op = const { Unary::ALL[(OP.saturating_sub(op::UNARY) % Unary::COUNT) as usize] };
        o.give(
            #[inline(always)]
            |lane| op.value::<L>(a.at(lane), 0.0),
        );
    } else if const { OP == op::COPY } {
        o.set(TO, a);
    } else if const { OP == op::SELECT } {
        let test = o.get::<f32>(C);
        o.give(|lane| {
            select_unpredictable(test.at(lane) != 0.0, a.at(lane).to_bits(), b.at(lane).to_bits())
        });
    } else if const { OP == op::FROM } {
        // `a` from the bar `c` on, and `b` before.
        let first = o.word(C);
        o.give(|lane| if bar >= first.at(lane) { a.at(lane) } else { b.at(lane) });
    } else if const { OP == op::BOTH } {
        o.give(|lane| a.at(lane).to_bits() & b.at(lane).to_bits());
    } else if const { OP == op::EITHER } {
        o.give(|lane| a.at(lane).to_bits() | b.at(lane).to_bits());
    } else if const { OP == op::OPPOSITE } {
        o.give(|lane| a.at(lane).to_bits() ^ 1f32.to_bits());
    } else if const { OP == op::SCALE } {
        o.give(|lane| a.at(lane) * b.at(lane));
    } else if const { OP == op::BARS_HELD } {
        let entry_bar = o.word(A);
        o.give(|lane| bar.saturating_sub(entry_bar.at(lane)) as i32 as f32);
    } else if const { OP == op::PREVIOUS } {
        let before = o.get::<f32>(C);
        o.set(C, a);
        o.give(|lane| if bar == 0 { a.at(lane) } else { before.at(lane) });
    } else if const { OP == op::EQUITY } {
        // At the price `a`.
        let worth = o.get::<Worth>(C);
        o.give(|lane| finite(worth.at(lane).at(a.at(lane)) as f32));
    } else if const { OP <= op::EMIT } {
        market::<L, N, OP>(o);
    } else if const { OP == op::RECORD } {
        ring::record(o);
    } else if const { OP == op::RECALL } {
        ring::recall::<L, N>(o);
    } else if const { OP == op::FILTER } {
        ring::filter::<L, N>(o);
    } else if const { OP < op::RECURRENCE } {
        indicator::window::<L, N, OP>(o);
    } else if const { OP < op::END } {
        indicator::recurrence::<L, N, OP>(o);
    }
}

/// The operations on the bars, series and masks. `a` says which.
#[inline(always)]
fn market<L: Lanes, const N: usize, const OP: u32>(o: &mut impl Operands<N>) {
    let (Context { memory, bar, rows, .. }, id) = (o.context(), o.word(A));
    let values = match OP {
        op::BAR_INDEX => Across::from_fn(|_| (bar as i32 as f32).to_bits()),
        op::COLUMN => {
            let price: u32 = memory.column(id.at(0)).read(bar as i32);
            Across::from_fn(|_| price)
        }
        op::SERIES => {
            let lag = o.word(B);
            let place = |lane| memory.series_place(id.at(lane), bar.wrapping_sub(lag.at(lane)));
            load::<L, N>(memory, Across::from_fn(place))
        }
        op::MASK => {
            load::<L, N>(memory, Across::from_fn(|lane| memory.mask_place(id.at(lane), bar)))
        }
        // Here `a` is the chunk of a mask.
        op::BIT => Across::from_fn(|lane| (id.at(lane) >> (bar % CHUNK) & 1) * 1f32.to_bits()),
        _ => {
            let values = o.word(B);
            for lane in 0..if N == 1 { 1 } else { rows } {
                memory
                    .words()
                    .past(memory.series_place(id.at(lane), bar))
                    .write(0, values.at(lane));
            }
            return;
        }
    };
    o.set_word(TO, values);
}

#[inline(always)]
fn load<L: Lanes, const N: usize>(memory: &Memory, places: Across<u32, N>) -> Across<u32, N> {
    if places.is_uniform::<L>() {
        let word = memory.words().past(places.at(0)).read(0);
        return Across::from_fn(|_| word);
    }
    gather::<L, N>(memory.words(), places)
}
